#include "generate/selection.h"

#include "support/parallel.h"
#include "support/read_file.h"

namespace defsmith {
namespace {

// Handing out names one at a time would cost more than choosing them.
constexpr size_t namesPerStep = 256;

Expected<std::unique_ptr<NameFilter>> readFilter(const SelectionOptions &options) {
  auto filter = std::make_unique<NameFilter>();
  filter->addWildcards(options.include, options.exclude);
  for (const std::string &path : options.versionScripts) {
    TRY_SET(std::string bytes, readTextBytes(path));
    TRY_SET(std::vector<VersionPattern> script, inFile(path, parseVersionScript(bytes)));
    filter->addVersionScript(script, path);
  }
  return filter;
}

// A verdict that found the definition, and no reason why an export could not serve.
bool canBeServed(const Resolution &symbol) {
  return symbol.needsEntry || symbol.verdict == Verdict::Exported ||
         symbol.verdict == Verdict::NeedsDllimport ||
         (symbol.verdict == Verdict::Unverified && symbol.definition);
}

void markNeeds(ArrayRef<Resolution> symbols, Candidates &candidates) {
  for (const Resolution &symbol : symbols) {
    Candidate *candidate = candidates.find(symbol.need.name);
    if (!candidate || !canBeServed(symbol))
      continue;
    candidate->isNeededByConsumer = symbol.need.isNeededByConsumer();
    candidate->isNeededByHeader = symbol.need.isNeededByHeader;
    if (candidate->kind == SymbolKind::Unknown)
      candidate->kind = symbol.kind;
  }
}

// On x86, a list may have `f` or `f@8` for `_f@8`.
llvm::DenseMap<StringRef, size_t> byOtherSpellings(ArrayRef<Candidate> all, Machine machine) {
  llvm::DenseMap<StringRef, size_t> positions;
  for (auto [position, candidate] : llvm::enumerate(all))
    for (StringRef spelling : llvm::drop_begin(exportSpellings(candidate.name, machine)))
      positions.try_emplace(spelling, position);
  return positions;
}

void bindEntries(const ExportList &list, Machine machine, Selection &selection) {
  if (list.entries.empty())
    return;
  std::vector<Candidate> &all = selection.candidates.all;
  llvm::DenseMap<StringRef, size_t> others = byOtherSpellings(all, machine);
  for (const ListEntry &entry : list.entries) {
    std::optional<size_t> &bound = selection.entries.emplace_back();
    if (!entry.target.empty())
      continue;
    if (const Candidate *exact = selection.candidates.find(objectSpelling(entry.name, machine)))
      bound = exact - all.data();
    else if (auto other = others.find(entry.name); other != others.end())
      bound = other->second;
    if (bound)
      all[*bound].isPinned |= entry.ordinal || entry.isPrivate || !entry.exportedAs.empty();
  }
}

Expected<Selection> select(const Module &dll, const SelectionOptions &options,
                           ArrayRef<Resolution> symbols, ArrayRef<ObjectId> ids) {
  Machine machine = dll.machine;
  Selection selection;
  TRY_SET(selection.filter, readFilter(options));

  std::vector<std::string> listed;
  listed.reserve(dll.list.content.entries.size());
  for (const ListEntry &entry : dll.list.content.entries)
    listed.push_back(objectSpelling(entry.name, machine));
  NameSet wanted;
  for (const std::string &name : listed)
    wanted.insert(name);
  for (const Resolution &symbol : symbols)
    wanted.insert(symbol.need.name);
  TRY_SET(selection.candidates, gatherCandidates(dll, ids, options, wanted));
  markNeeds(symbols, selection.candidates);
  bindEntries(dll.list.content, machine, selection);

  ArrayRef<Candidate> all = selection.candidates.all;
  selection.choices.resize(all.size());
  runInParallel(llvm::divideCeil(all.size(), namesPerStep), "Applying rules", [&](size_t step) {
    for (size_t i = step * namesPerStep; i < std::min(all.size(), (step + 1) * namesPerStep); ++i)
      selection.choices[i] = choose(all[i], options, *selection.filter, machine);
  });
  return selection;
}

} // namespace

Choice Selection::choiceFor(StringRef name) const {
  const Candidate *candidate = candidates.find(name);
  return candidate ? choices[candidate - candidates.all.data()] : Choice();
}

bool Selection::isWantedMismatch(const Resolution &symbol, Machine machine) const {
  return symbol.verdict == Verdict::Mismatch &&
         (symbol.need.isNeededByConsumer() || filter->apply(symbol.need.name, machine).passes);
}

Expected<Selection> selectNames(const Module &dll, const SelectionOptions &options,
                                ArrayRef<Resolution> symbols) {
  return select(dll, options, symbols, ObjectSet(dll).all());
}

Expected<Selection> selectAmong(const Module &dll, const SelectionOptions &options,
                                ArrayRef<Resolution> symbols) {
  // Any object may ask for an inline copy.
  if (options.all && llvm::any_of(symbols, [](const Resolution &symbol) {
        return symbol.definition && symbol.definition->linkage == Linkage::Inline;
      }))
    return selectNames(dll, options, symbols);
  NameSet names;
  for (const Resolution &symbol : symbols)
    names.insert(symbol.need.name);
  TRY_SET(std::vector<Hit> hits, ObjectSet(dll).search(names));
  return select(dll, options, symbols, objectsOf(hits));
}

} // namespace defsmith
