// The DLL against its export list and its import library. One link makes the DLL and the import
// library from the list, so any disagreement means that one of the three is from another build.

#include "audit/checks.h"
#include "diagnose/list_check.h"
#include "support/path.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

// COM's entry points, which link.exe asks to have PRIVATE.
bool isPrivateByCustom(StringRef name) {
  return llvm::is_contained<StringRef>({"DllCanUnloadNow", "DllGetClassObject",
                                        "DllGetClassFactoryFromClassString", "DllGetDocumentation",
                                        "DllGetActivationFactory", "DllGetVersion", "DllInitialize",
                                        "DllInstall", "DllMain", "DllRegisterServer",
                                        "DllRegisterServerEx", "DllUnload", "DllUnregisterServer"},
                                       name);
}

std::optional<Message> disagreement(const Subject &subject, const Export &entry,
                                    const Export &exported) {
  auto fault = [&](Msg id, const auto &listed, const auto &actual) {
    return Message(id, demangle(entry.name), listed, actual, subject.path());
  };
  if (entry.noName && !exported.noName)
    return fault(Msg::NamelessEntryHasName, *entry.ordinal, demangle(exported.name));
  if (entry.ordinal && entry.ordinal != exported.ordinal)
    return fault(Msg::EntryHasOtherOrdinal, *entry.ordinal, *exported.ordinal);
  if (!entry.forwarder.empty() &&
      !StringRef(entry.forwarder).equals_insensitive(exported.forwarder))
    return fault(exported.forwarder.empty() ? Msg::EntryIsNotForwarded
                                            : Msg::EntryForwardsElsewhere,
                 entry.forwarder, exported.forwarder);
  if (entry.isPrivate && subject.importOf(exported))
    return Message(Msg::PrivateEntryIsOffered, demangle(entry.name), subject.importLibrary->path);
  return std::nullopt;
}

std::optional<Finding> checkEntry(Context &context, const Export &entry) {
  const Subject &subject = context.subject;
  Finding drift{.id = FindingId::ImplibDrift,
                .more = {Msg::RelinkWithList},
                .symbol = objectSpelling(entry.name, subject.machine())};
  const Export *exported = subject.reachedBy(entry, ExportSource::List);
  if (!exported) {
    drift.message = {Msg::ListedNotExported, demangle(entry.name), subject.path()};
    context.twins.mentionTwins(drift);
    return drift;
  }
  if (std::optional<Message> fault = disagreement(subject, entry, *exported)) {
    drift.message = *fault;
    return drift;
  }
  if (entry.isPrivate)
    return std::nullopt;
  return checkKind(drift.symbol, entry.kind == SymbolKind::Data, exported->kind, subject.machine());
}

std::optional<Finding> checkImportedKind(Context &context, const Export &import,
                                         const Export &exported) {
  const Subject &subject = context.subject;
  std::optional<Finding> finding =
      checkKind(import.symbol, import.kind == SymbolKind::Data, exported.kind, subject.machine());
  const Export *entry = subject.entryOf(exported);
  if (!finding || !entry)
    return finding;
  // The list's own finding covers a fault that the import library only inherits.
  if (entry->kind == import.kind)
    return std::nullopt;
  finding->more.emplace_back(Msg::ListHasItRight, subject.list->path);
  return finding;
}

std::optional<Finding> checkImport(Context &context, const Export &import) {
  const Subject &subject = context.subject;
  Finding drift{
      .id = FindingId::ImplibDrift, .more = {Msg::UseMatchingPair}, .symbol = import.symbol};
  if (StringRef weak = weakNameOfBody(import.symbol);
      !weak.empty() && !subject.withName(import.symbol)) {
    drift.message = {Msg::WeakImportIsMisnamed, import.symbol, demangle(weak)};
    drift.more = {Msg::AvoidWeakDefinition};
    drift.symbol = weak;
    return drift;
  }
  const Export *exported = subject.reachedBy(import, ExportSource::ImportLibrary);
  if (!exported) {
    drift.message = {import.noName ? Msg::OrdinalOfferedNotExported : Msg::OfferedNotExported,
                     demangle(import.symbol), subject.path(), import.ordinal.value_or(0)};
    context.twins.mentionTwins(drift);
    return drift;
  }
  const Export *named = exported->noName ? subject.entryOf(*exported) : exported;
  if (import.noName && named && !isSpellingOf(named->name, import.symbol, subject.machine()) &&
      named->symbol != listSpelling(import.symbol, subject.machine())) {
    if (exported->noName) {
      drift.message = {Msg::OrdinalIsDisputed, *import.ordinal,         demangle(named->name),
                       subject.list->path,     demangle(import.symbol), subject.path()};
      drift.more.clear();
      return drift;
    }
    drift.message = {Msg::OrdinalReachesOtherExport, demangle(import.symbol), *import.ordinal,
                     subject.path(), demangle(named->name)};
    return drift;
  }
  return checkImportedKind(context, import, *exported);
}

// A DLL does not record what is PRIVATE. That is for GetProcAddress, and so for plain names.
void checkUnofferedExports(Context &context, bool isKnownStale) {
  const Subject &subject = context.subject;
  bool offersAny = llvm::any_of(subject.exports(), [&](const Export &exported) {
    return subject.importOf(exported) || subject.isMisnamed(exported);
  });
  for (const Export &exported : subject.exports()) {
    const Export *entry = subject.entryOf(exported);
    if (subject.importOf(exported) || subject.isMisnamed(exported) ||
        (entry ? entry->isPrivate : isPrivateByCustom(exported.name)) ||
        context.privateByOption.contains(&exported))
      continue;
    Finding finding{
        .id = FindingId::ImplibDrift,
        .message = {Msg::ExportedNotOffered, subject.describe(exported), subject.path()},
        .more = {subject.list ? Msg::UseMatchingPair : Msg::UseMatchingPairOrList},
        .symbol = context.factsOf(exported).symbol,
        .file = subject.importLibrary->path};
    if (!offersAny) {
      finding.message = {Msg::NothingOffered, subject.path(), subject.exports().size()};
      finding.more = {{Msg::RemakeImportLibrary, subject.path(), subject.importLibrary->path}};
      finding.symbol.clear();
      return context.add(std::move(finding));
    }
    if (!subject.list && !isKnownStale && !isMsvcMangled(exported.name))
      finding.severity = Severity::Warning;
    context.add(std::move(finding));
  }
}

} // namespace

void checkListAgainstDll(Context &context) {
  const Subject &subject = context.subject;
  const ExportTable &list = *subject.list;
  // LIBRARY and NAME supply the extension where there is none.
  if (std::string module = fileNameOf(list.module);
      !module.empty() && !subject.isCalled(module) && !subject.isCalled(module + ".exe"))
    context.add({.id = FindingId::ImplibDrift,
                 .message = {Msg::ListOfOtherDll, list.module, fileNameOf(subject.path())},
                 .file = list.path});
  for (const Export &entry : list.exports) {
    if (context.faultyLines.contains(entry.line))
      continue;
    if (std::optional<Finding> finding = checkEntry(context, entry)) {
      finding->file = list.path;
      finding->line = entry.line;
      context.add(std::move(*finding));
    }
  }
}

void checkImportLibrary(Context &context) {
  const Subject &subject = context.subject;
  const ExportTable &library = *subject.importLibrary;
  std::string file = fileNameOf(subject.path());
  if (!library.module.empty() && !subject.isCalled(library.module))
    context.add({.id = FindingId::ImplibDrift,
                 .message = {Msg::ImportLibraryOfOtherDll, library.module, file},
                 .more = {Msg::UseMatchingPair},
                 .file = library.path});
  else if (!library.module.empty() && !isSameModule(library.module, file))
    context.diagnostics.note(Msg::RunTimeNameDiffers, file, library.module);

  bool isStale = false;
  for (const Export &import : library.exports) {
    if (std::optional<Finding> finding = checkImport(context, import)) {
      isStale |= finding->id == FindingId::ImplibDrift;
      finding->file = library.path;
      context.add(std::move(*finding));
    }
  }
  checkUnofferedExports(context, isStale);
}

} // namespace defsmith
