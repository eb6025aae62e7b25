#include "generate/regenerate.h"

#include "diagnose/diagnose.h"
#include "diagnose/export_limit.h"
#include "link/new_entries.h"
#include "support/path.h"
#include "symbol/demangle.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

Finding lostOrdinal(const ListEntry &entry, const Module &dll) {
  return {.id = FindingId::RemovedExport,
          .message = {Msg::OrdinalIsLost, demangle(entry.name), *entry.ordinal},
          .symbol = objectSpelling(entry.name, dll.machine),
          .file = dll.list.path,
          .line = entry.line,
          .severity = Severity::Warning};
}

// A loose object counts towards its folder.
std::vector<Share> sharesByLibrary(const Module &dll, const Selection &selection) {
  std::map<std::string, size_t> counts;
  for (auto [candidate, choice] : llvm::zip(selection.candidates.all, selection.choices)) {
    const InputFile &file = dll.inputs.files[candidate.file];
    bool countsAsFolder = file.isLooseObject() && !parentOf(file.path).empty();
    if (keeps(choice.rule) || choice.rule == Rule::Dllexport)
      ++counts[countsAsFolder ? joinPath(parentOf(file.path), "*") : file.path];
  }
  return sortedShares(counts);
}

class Planner {
public:
  Planner(const Dependency &use, const Selection &selection, bool isPartial,
          Diagnostics &diagnostics)
      : use(use), dll(use.dll), selection(selection), isPartial(isPartial),
        diagnostics(diagnostics), machine(dll.machine), isListed(selection.choices.size()) {}

  Expected<Regeneration> plan() {
    names.reserve(selection.choices.size());
    std::vector<const ListEntry *> unbound;
    for (auto [entry, bound] : llvm::zip(dll.list.content.entries, selection.entries)) {
      if (isPartial && mayBeMissed(entry, bound)) {
        names.insert(entry.name);
        ++result.spared;
      } else if (bound) {
        reviewBound(entry, *bound);
      } else {
        unbound.push_back(&entry);
      }
    }
    TRY(reviewUnbound(unbound));
    addTheRest();
    result.entries = names.size();
    for (const auto &name : selection.candidates.dllexports)
      names.insert(listSpelling(name.getKey(), machine));
    result.exports.assign(names.begin(), names.end());
    return std::move(result);
  }

private:
  // Whether what was not read could define the entry, or ask for it.
  bool mayBeMissed(const ListEntry &entry, std::optional<size_t> bound) const {
    return bound ? llvm::is_contained({Rule::InlineCopy, Rule::NotNeeded},
                                      selection.choices[*bound].rule)
                 : entry.target.empty();
  }

  void reviewBound(const ListEntry &entry, size_t position) {
    if (!keeps(selection.choices[position].rule)) {
      result.edit.remove.insert(entry.name);
      return;
    }
    isListed[position] = true;
    names.insert(entry.name);
    const Candidate &candidate = selection.candidates.all[position];
    SymbolKind kind = candidate.kind;
    // PRIVATE would keep it from the consumer's link.
    if (entry.isPrivate && candidate.isNeededByConsumer)
      result.edit.add[entry.name] = kind == SymbolKind::Data;
    if (kind != SymbolKind::Unknown && entry.isData != (kind != SymbolKind::Code))
      result.edit.retag[entry.name] = !entry.isData;
  }

  // Whether a linker could make something of an entry that names no definition as it stands. It
  // may be an alias, an undecorated spelling, or a name that the DLL imports and exports again.
  bool mayBeByHand(const ListEntry &entry) const {
    if (!entry.target.empty() || entry.ordinal || entry.isPrivate)
      return true;
    return (!isMsvcMangled(entry.name) || dll.link) &&
           !isRuntimeName(objectSpelling(entry.name, machine), machine);
  }

  Error reviewUnbound(ArrayRef<const ListEntry *> entries) {
    std::vector<ListEntry> byHand;
    for (const ListEntry *entry : entries) {
      if (mayBeByHand(*entry))
        byHand.push_back(*entry);
      else
        result.edit.remove.insert(entry->name);
    }
    if (byHand.empty())
      return Error::success();
    TRY_SET(ListCheck check, checkList(use, byHand));
    llvm::StringMap<const Finding *> faults;
    for (const Finding &finding : check.findings)
      faults[finding.symbol] = &finding;

    for (const ListEntry *entry : entries) {
      if (result.edit.remove.contains(entry->name))
        continue;
      const Finding *fault = faults.lookup(objectSpelling(entry->name, machine));
      if (fault && fault->id == FindingId::StaleEntry && entry->target.empty()) {
        result.edit.remove.insert(entry->name);
        if (entry->ordinal)
          diagnostics.findings.push_back(lostOrdinal(*entry, dll));
        continue;
      }
      names.insert(entry->name);
      if (fault)
        diagnostics.findings.push_back(*fault);
    }
    return Error::success();
  }

  void addTheRest() {
    std::vector<std::string> ofUnknownKind;
    for (auto [position, candidate] : llvm::enumerate(selection.candidates.all)) {
      StringRef spelling = listSpelling(candidate.name, machine);
      if (!keeps(selection.choices[position].rule) || isListed[position] ||
          !names.insert(spelling).second)
        continue;
      result.edit.add.emplace_hint(result.edit.add.end(), spelling,
                                   candidate.kind == SymbolKind::Data);
      if (candidate.kind == SymbolKind::Unknown)
        ofUnknownKind.push_back(spelling.str());
    }
    if (!ofUnknownKind.empty())
      diagnostics.findings.push_back({.id = FindingId::UnreadableMember,
                                      .message = {Msg::ListedAsFunctions, ofUnknownKind},
                                      .file = dll.list.path});
  }

  const Dependency &use;
  const Module &dll;
  const Selection &selection;
  bool isPartial;
  Diagnostics &diagnostics;
  Machine machine;
  /// For each candidate, whether an entry that stays names it.
  std::vector<bool> isListed;
  llvm::DenseSet<StringRef> names;
  Regeneration result;
};

} // namespace

Expected<Regeneration> planRegeneration(const Dependency &use, const Selection &selection,
                                        bool isPartial, Diagnostics &diagnostics) {
  return Planner(use, selection, isPartial, diagnostics).plan();
}

Error checkRegeneration(const Module &dll, const Selection &selection, const Regeneration &list,
                        Diagnostics &diagnostics) {
  if (std::optional<Finding> limit = checkExportLimit(list.exports, dll.list.path)) {
    limit->more.emplace_back(Msg::SharesByLibrary, labelsOf(sharesByLibrary(dll, selection)));
    diagnostics.add(std::move(*limit));
  }
  std::vector<std::string> listed;
  std::vector<std::string> weak;
  for (auto [candidate, choice] : llvm::zip(selection.candidates.all, selection.choices)) {
    // Only a known link shows which members the entries bring in.
    if (keeps(choice.rule) && dll.link)
      listed.push_back(candidate.name.str());
    if (keeps(choice.rule) && candidate.isWeakExternal)
      weak.push_back(candidate.name.str());
  }
  reportWeakEntries(dll, weak, diagnostics);
  return checkNewMembers(dll, listed, Msg::DropWithExclude, diagnostics);
}

} // namespace defsmith
