// The DLL against an earlier release: what would stop a program that was linked against that.

#include "audit/checks.h"
#include "support/path.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

class Comparison {
public:
  Comparison(Context &context, const ExportTable &baseline, BaselineDoubts &doubts)
      : context(context), subject(context.subject), baseline(baseline), doubts(doubts) {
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
  }

private:
  void compareModuleNames() {
    std::string module = fileNameOf(baseline.module);
    std::string file = fileNameOf(subject.path());
    // NAME supplies the extension where there is none.
    if (module.empty() || isSameModule(module, file) || isSameModule(module + ".exe", file) ||
        (baseline.source == ExportSource::Image && isSameModule(fileNameOf(baseline.path), file)))
      return;
    if (subject.isCalled(module) || subject.isCalled(module + ".exe"))
      context.diagnostics.note(Msg::MustKeepBaselineName, file, module);
    else
      context.add({.id = FindingId::RemovedExport,
                   .message = {Msg::DllWasRenamed, module, file},
                   .file = baseline.path});
  }

  // The same name or number can stand for another function: `s` is `_s@4` as well as `_s@8`.
  void compareIdentity(const Export &old, const Export &now) {
    if (old.noName && (symbolOf(old).empty() || context.factsOf(now).symbol.empty())) {
      ++doubts.anonymous;
      return;
    }
    if (baseline.source != ExportSource::ImportLibrary || importable.contains(old.symbol))
      return;
    const Export *import = subject.importOf(now);
    if (!import) {
      doubts.undecorated += !subject.importLibrary && !old.noName && old.name != old.symbol &&
                            old.name != listSpelling(old.symbol, subject.machine());
      return;
    }
    Finding finding = findingFor(old, Msg::ExportMeansOtherSymbol, demangle(old.symbol),
                                 demangle(import->symbol), subject.importLibrary->path);
    finding.candidates = {import->symbol};
    context.add(std::move(finding));
  }

  std::string symbolOf(const Export &old) const {
    return symbolOfExport(old, baseline.source, subject.machine());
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

  // The message gets the export's name, and then `facts`.
  template <typename... Facts>
  Finding findingFor(const Export &old, Msg id, const Facts &...facts) const {
    StringRef name = old.name.empty() ? old.symbol : old.name;
    return {.id = FindingId::RemovedExport,
            .message = {id, name.empty() ? fmt::format("Ordinal {}", *old.ordinal) : demangle(name),
                        facts...},
            .symbol = symbolOf(old),
            .file = baseline.path,
            .line = old.line,
            .module = fileNameOf(subject.path()),
            .exportName = old.name.empty() && old.symbol.empty() ? fmt::format("#{}", *old.ordinal)
                                                                 : old.name};
  }

  void compare(const Export &old, const Export &now) {
    // A mangled name holds its kind: there, a difference is a wrong DATA tag in the baseline.
    bool kindsAreKnown = old.kind != SymbolKind::Unknown && now.kind != SymbolKind::Unknown &&
                         old.forwarder.empty() && !old.isPrivate;
    if (kindsAreKnown && old.kind != now.kind && !isMsvcMangled(symbolOf(old)))
      context.add(findingFor(old, Msg::ExportChangedKind, kindName(old.kind), kindName(now.kind),
                             subject.path()));
    if (!old.ordinal || old.ordinal == now.ordinal)
      return;

    // A DLL does not record which of its named exports had a fixed ordinal.
    if (baseline.source == ExportSource::Image) {
      const Export *entry = subject.entryOf(now);
      if (!entry || !entry->ordinal) {
        ++doubts.movedOrdinals;
        return;
      }
    }
    context.add(
        findingFor(old, Msg::ExportChangedOrdinal, *old.ordinal, *now.ordinal, subject.path()));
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
      context.add(findingFor(old, Msg::ExportIsGone, subject.path()));
      return;
    }
    Finding finding = findingFor(old, Msg::ExportBecameTwin, causeId(twin->likeness.cause),
                                 subject.path(), demangle(twin->name));
    finding.candidates = {twin->name};
    context.add(std::move(finding));
    if (const Export *replacement = subject.serving(twin->name))
      context.factsOf(*replacement).isNew = false;
  }

  Context &context;
  const Subject &subject;
  const ExportTable &baseline;
  BaselineDoubts &doubts;
  /// The symbols of the DLL's import library.
  llvm::DenseSet<StringRef> importable;
};

} // namespace

void checkBaseline(Context &context, ExportFile baseline, BaselineDoubts &doubts) {
  ExportTable &table = baseline.table;
  if (auto mismatch = checkMachine(context.subject.dll().table, table.path, table.machine)) {
    context.add(std::move(*mismatch));
    return;
  }
  context.audit.baseline = table.path;
  if (baseline.list)
    table = entriesAsExported(*baseline.list, context.audit.baseline, context.subject);
  Comparison(context, table, doubts).run();
}

void noteBaselineDoubts(const BaselineDoubts &doubts, StringRef release, StringRef baseline,
                        Diagnostics &diagnostics) {
  if (doubts.anonymous > 0)
    diagnostics.note(Msg::OnlyOrdinalsCompared, doubts.anonymous);
  if (doubts.undecorated > 0)
    diagnostics.note(Msg::ParametersNotCompared, release, doubts.undecorated);
  if (doubts.movedOrdinals > 0)
    diagnostics.note(Msg::OrdinalsMoved, doubts.movedOrdinals, baseline);
  diagnostics.note(Msg::OnlyNamesCompared);
}

} // namespace defsmith
