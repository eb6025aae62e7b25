#include "diagnose/diagnose.h"

#include "diagnose/evidence.h"
#include "diagnose/resolve.h"
#include "link/current_exports.h"
#include "support/path.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

// A stale entry is reported at its line in the list where that is known, and else at the log's.
void reportLoggedEntries(const Module &dll, const Demand &demand, Diagnostics &diagnostics) {
  llvm::StringSet<> listed;
  if (dll.hasObjects() && !demand.staleEntries.empty()) {
    for (const ListEntry &entry : dll.list.content.entries) {
      listed.insert(objectSpelling(entry.definedName(), dll.machine));
      listed.insert(demangle(entry.definedName()));
    }
  }
  for (const auto &[name, where] : demand.staleEntries)
    if (!listed.contains(name))
      diagnostics.add({.id = FindingId::StaleEntry,
                       .message = {Msg::LoggedStaleEntry, demangle(name)},
                       .symbol = name,
                       .file = where.file,
                       .line = where.line});
}

// Corrects `exports` by what each entry turns out to mean. Returns whether the list is ahead of the
// import library.
bool applyEntries(const Module &dll, ArrayRef<ListEntry> entries, ArrayRef<Evidence> ofEntries,
                  const ListEdit &repair, CurrentExports &exports) {
  bool hasImportLibrary = !dll.exportFile(ExportSource::ImportLibrary).empty();
  bool isAhead = false;
  for (auto [entry, evidence] : llvm::zip(entries, ofEntries)) {
    const SymbolDefinition *bound = boundDefinition(entry, evidence);
    if (bound && !evidence.definition)
      exports.addBoundEntry(bound->name, entry);
    if (!bound && (repair.remove.contains(entry.name) || repair.rename.contains(entry.name)))
      exports.withdraw(entry.name);
    if (bound && !entry.isPrivate && entry.target.empty() && hasImportLibrary)
      isAhead |= exports.find(bound->name).importKind !=
                 (entry.isData ? SymbolKind::Data : SymbolKind::Code);
  }
  return isAhead;
}

} // namespace

Expected<Diagnosis> diagnose(const Dependency &use, Demand demand, Diagnostics &diagnostics) {
  const auto &[project, consumer, dll] = use;
  if (!dll.list.isRegenerated)
    reportLoggedEntries(dll, demand, diagnostics);
  ArrayRef<ListEntry> entries;
  if (dll.hasObjects() && !dll.list.isRegenerated && !machinesDiffer(consumer, dll))
    entries = dll.list.content.entries;
  TRY_SET(GatheredEvidence gathered, gatherEvidence(use, demand.take(), entries));
  ArrayRef<Evidence> ofEntries = ArrayRef(gathered.evidence).drop_front(gathered.consumerNeeds);
  Diagnosis diagnosis{.list = checkEntries(entries, ofEntries, dll), .headers = demand.headers};

  CurrentExports exports(dll);
  TRY(exports.addMemberDirectives(gathered.definitions));
  diagnosis.listIsAhead = applyEntries(dll, entries, ofEntries, diagnosis.list.repair, exports);
  for (size_t i = 0; i < gathered.consumerNeeds; ++i)
    gathered.evidence[i].exported = exports.find(gathered.needs[i].name);
  for (StringRef name : exports.allNames())
    diagnosis.exported.push_back(name.str());

  TRY(addHeaderEvidence(use, gathered, diagnosis.headers));
  if (diagnosis.headers)
    reportUnreadParts(*diagnosis.headers,
                      demand.isFromHeaders ? Severity::Error : Severity::Warning, diagnostics);

  diagnosis.symbols.reserve(gathered.consumerNeeds);
  for (size_t i = 0; i < gathered.consumerNeeds; ++i)
    diagnosis.symbols.push_back(
        resolve(std::move(gathered.needs[i]), std::move(gathered.evidence[i]), consumer, dll));
  return diagnosis;
}

Expected<ListCheck> checkList(const Dependency &use, ArrayRef<ListEntry> entries) {
  TRY_SET(GatheredEvidence gathered, gatherEvidence(use, {}, entries));
  return checkEntries(entries, gathered.evidence, use.dll);
}

void reportUnreadParts(const ParsedHeaders &headers, Severity severity, Diagnostics &diagnostics) {
  for (const ParseFailure &failure : headers.failures)
    diagnostics.add({.id = FindingId::UnparsedHeader,
                     .message = Msg::HeaderDoesNotParse,
                     .file = shortPath(failure.header),
                     .quote = failure.error,
                     .severity = severity});
  for (const auto &[name, place] : headers.unmangled)
    diagnostics.add({.id = FindingId::UnmangledDeclaration,
                     .message = {Msg::DeclarationIsNotMangled, name},
                     .file = shortPath(place.file),
                     .line = place.line});
  const auto &[database, unknown, foreignFolder] = headers.unapplied;
  if (!foreignFolder.empty())
    diagnostics.add({.id = FindingId::UnappliedFlag,
                     .message = {Msg::FolderOfFlagsIsAway, foreignFolder},
                     .file = database});
  // Nearly all are for another compiler's warnings or code generation.
  if (!unknown.empty())
    diagnostics.add({.id = FindingId::UnappliedFlag,
                     .message = {Msg::FlagsAreUnknown, std::vector(unknown.begin(), unknown.end())},
                     .file = database,
                     .severity = Severity::Note});
}

} // namespace defsmith
