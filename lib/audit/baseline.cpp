// The DLL against an earlier release: what would stop a program that was linked against that.

#include "audit/checks.h"
#include "inputs/export_files.h"
#include "support/path.h"
#include "symbol/demangle.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace defsmith {
namespace {

constexpr const char *restoreAdvice = "Restore it, or release the DLL as incompatible.";

class Comparison {
public:
  Comparison(Context &context, const ExportTable &baseline)
      : context(context), subject(context.subject), baseline(baseline) {
    if (subject.importLibrary)
      for (const Export &import : subject.importLibrary->exports)
        importable.insert(import.symbol);
  }

  void run() {
    compareModuleNames();
    for (ExportFacts &facts : context.audit.facts)
      facts.isNew = true;
    std::vector<const Export *> gone;
    for (const Export &old : baseline.exports) {
      if (const Export *now = successorOf(old)) {
        context.factsOf(*now).isNew = false;
        compareIdentity(old, *now);
        compare(old, *now);
      } else {
        gone.push_back(&old);
      }
    }
    std::vector<std::optional<NamedTwin>> twins = pairWithAdded(gone);
    for (auto [old, twin] : llvm::zip(gone, twins))
      reportGone(*old, twin);
    noteWhatIsUnknown();
  }

private:
  void noteWhatIsUnknown() {
    if (anonymous > 0)
      context.report.notes.push_back(
          fmt::format("Only the number of {} was checked, not what it stands for. That takes "
                      "a list or an import library as the baseline, and --def or --implib.",
                      counted(anonymous, "ordinal-only export")));
    if (undecorated > 0)
      context.report.notes.push_back(
          fmt::format("{} has {} without the decoration that shows the parameters. Give --implib "
                      "to have those compared.",
                      subject.path(), counted(undecorated, "export")));
    if (moved > 0)
      context.report.notes.push_back(
          fmt::format("The ordinal of {} differs from {}'s, which matters only to a program that "
                      "imports by ordinal. A list or an import library as the baseline shows "
                      "which were fixed.",
                      counted(moved, "named export"), baseline.path));
  }

  void compareModuleNames() {
    std::string module = fileNameOf(baseline.module);
    std::string file = fileNameOf(subject.path());
    // NAME supplies the extension where there is none.
    if (module.empty() || isSameModule(module, file) || isSameModule(module + ".exe", file) ||
        (baseline.source == ExportSource::Image && isSameModule(fileNameOf(baseline.path), file)))
      return;
    if (subject.isCalled(module) || subject.isCalled(module + ".exe"))
      context.report.notes.push_back(fmt::format(
          "Programs that were linked against the baseline find {} only if it is called {}.", file,
          module));
    else
      context.add({.id = FindingId::RemovedExport,
                   .message = fmt::format("Programs that were linked against the baseline load {}, "
                                          "and will not find {}.",
                                          module, file),
                   .advice = "Keep the old name, ship a DLL of that name that forwards to this "
                             "one, or make this release the baseline.",
                   .file = baseline.path});
  }

  // The same name or number can stand for another function: `s` is `_s@4` as well as `_s@8`.
  void compareIdentity(const Export &old, const Export &now) {
    if (old.noName && (symbolOf(old).empty() || context.factsOf(now).symbol.empty())) {
      ++anonymous;
      return;
    }
    if (baseline.source != ExportSource::ImportLibrary || importable.contains(old.symbol))
      return;
    const Export *import = subject.importOf(now);
    if (!import) {
      undecorated += !subject.importLibrary && !old.noName && old.name != old.symbol &&
                     old.name != listSpelling(old.symbol, subject.machine());
      return;
    }
    Finding finding =
        findingFor(old, fmt::format("has changed: it was {} in the baseline, and is {} in {}.",
                                    demangle(old.symbol), demangle(import->symbol),
                                    subject.importLibrary->path));
    finding.advice = "Keep the old form under this name, or release the DLL as incompatible.";
    finding.candidates = {import->symbol};
    context.add(std::move(finding));
  }

  std::string symbolOf(const Export &old) const {
    if (baseline.source == ExportSource::ImportLibrary)
      return old.symbol;
    return old.name.empty() ? "" : objectSpelling(old.name, subject.machine());
  }

  std::string describe(const Export &old) const {
    StringRef name = old.name.empty() ? old.symbol : old.name;
    return name.empty() ? fmt::format("Ordinal {}", *old.ordinal) : demangle(name);
  }

  // An ordinal that now belongs to a name known to be another is no successor.
  const Export *successorOf(const Export &old) const {
    const Export *now = subject.reachedBy(old, baseline.source);
    std::string symbol = symbolOf(old);
    if (!old.noName || symbol.empty())
      return now;
    if (const Export *sameName = subject.serving(symbol))
      return sameName;
    if (!now)
      return nullptr;
    StringRef current = context.factsOf(*now).symbol;
    return current.empty() ||
                   isSpellingOf(listSpelling(current, subject.machine()), symbol,
                                subject.machine()) ||
                   isSpellingOf(old.name, current, subject.machine())
               ? now
               : nullptr;
  }

  Finding findingFor(const Export &old, StringRef fault) const {
    return {.id = FindingId::RemovedExport,
            .message = fmt::format("{} {}", describe(old), fault),
            .advice = restoreAdvice,
            .symbol = symbolOf(old),
            .file = baseline.path,
            .line = old.line};
  }

  void compare(const Export &old, const Export &now) {
    // A mangled name holds its kind: there, a difference is a wrong DATA tag in the baseline.
    bool kindsAreKnown = old.kind != SymbolKind::Unknown && now.kind != SymbolKind::Unknown &&
                         old.forwarder.empty() && !old.isPrivate;
    if (kindsAreKnown && old.kind != now.kind && !isMsvcMangled(symbolOf(old)))
      context.add(
          findingFor(old, fmt::format("was {} in the baseline, and is {} in {}.",
                                      kindName(old.kind), kindName(now.kind), subject.path())));
    if (!old.ordinal || old.ordinal == now.ordinal)
      return;
    Finding finding =
        findingFor(old, fmt::format("had ordinal {} in the baseline, and has {} in {}.",
                                    *old.ordinal, *now.ordinal, subject.path()));
    finding.advice = fmt::format("Give its entry @{} again.", *old.ordinal);
    // A DLL does not record which of its named exports had a fixed ordinal.
    if (baseline.source == ExportSource::Image) {
      const Export *entry = subject.entryOf(now);
      if (!entry || !entry->ordinal) {
        ++moved;
        return;
      }
    }
    context.add(std::move(finding));
  }

  // Each added export stands in for at most one that is gone: the closest.
  std::vector<std::optional<NamedTwin>> pairWithAdded(ArrayRef<const Export *> gone) const {
    std::vector<std::string> added;
    for (const ExportFacts &facts : context.audit.facts)
      if (facts.isNew)
        added.push_back(facts.symbol);
    ExportTwins index(std::move(added), subject.machine());
    std::multimap<Likeness, std::pair<size_t, std::string>> pairs;
    for (size_t i = 0; i < gone.size(); ++i)
      for (NamedTwin &twin : index.twinsOf(symbolOf(*gone[i])))
        pairs.emplace(twin.likeness, std::pair(i, std::move(twin.name)));

    std::vector<std::optional<NamedTwin>> twins(gone.size());
    llvm::StringSet<> taken;
    for (const auto &[likeness, pair] : pairs)
      if (!twins[pair.first] && taken.insert(pair.second).second)
        twins[pair.first] = {pair.second, likeness};
    return twins;
  }

  void reportGone(const Export &old, const std::optional<NamedTwin> &twin) {
    if (!twin) {
      context.add(
          findingFor(old, fmt::format("is in the baseline, and not in {}.", subject.path())));
      return;
    }
    Finding finding =
        findingFor(old, fmt::format("has changed ({}): {} has {}.", causeId(twin->likeness.cause),
                                    subject.path(), demangle(twin->name)));
    finding.advice = "Keep the old form beside the new one, or release the DLL as incompatible.";
    finding.candidates = {twin->name};
    context.add(std::move(finding));
    if (const Export *replacement = subject.serving(twin->name))
      context.factsOf(*replacement).isNew = false;
  }

  Context &context;
  const Subject &subject;
  const ExportTable &baseline;
  /// The symbols of the DLL's import library.
  llvm::DenseSet<StringRef> importable;
  size_t moved = 0;
  size_t anonymous = 0;
  size_t undecorated = 0;
};

} // namespace

Error checkBaseline(Context &context, StringRef path) {
  TRY_SET(ExportFile file, readExportFile(path));
  ExportTable &baseline = file.table;
  if (auto mismatch = checkMachine(context.subject.dll().table, path, baseline.machine)) {
    context.add(std::move(*mismatch));
    return Error::success();
  }
  if (file.list)
    baseline = entriesAsExported(*file.list, path, context.subject);
  context.audit.hasBaseline = true;
  context.audit.comparedWith.push_back(path.str());
  Comparison(context, baseline).run();
  return Error::success();
}

} // namespace defsmith
