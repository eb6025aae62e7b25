#include "diagnose/demand.h"

#include "diagnose/link_advice.h"
#include "support/path.h"
#include "symbol/c_runtime.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

// As far as its name shows. lib/explain looks for the file.
Message whyNotOpened(StringRef file) {
  if (file.ends_with_insensitive(":\\Program.obj"))
    return {Msg::PathWasSplit, file};
  if (!file.ends_with_insensitive(".lib"))
    return {Msg::CannotOpenObject, file};
  if (isSystemLibrary(file))
    return {Msg::CannotOpenSystemLibrary, file};
  return {Msg::CannotOpenLibrary, file};
}

// Of a runtime mismatch between Debug and Release: whether its file is the Debug one.
std::optional<bool> isDebugAmongRelease(const LoggedFault &fault) {
  auto [own, other] = StringRef(fault.detail).split(" against ");
  auto isDebug = [](StringRef value) { return value.ends_with("Debug") || value.ends_with("2"); };
  auto isRelease = [](StringRef value) {
    return value.ends_with("Release") || value.ends_with("0");
  };
  if ((isDebug(own) && isRelease(other)) || (isRelease(own) && isDebug(other)))
    return isDebug(own);
  return std::nullopt;
}

void addLoggedSymbol(const LoggedSymbol &symbol, const LinkLog &log, Demand &demand) {
  StringRef key = symbol.name.empty() ? symbol.text : symbol.name;
  if (symbol.fromExportList && !isPythonModuleInit(key)) {
    demand.staleEntries.emplace_back(key, SourceLine{log.path, symbol.line});
    return;
  }
  NeededSymbol &need = demand[key];
  for (StringRef origin : symbol.origins) {
    size_t open = startOfMember(origin);
    ObjectRef from{origin.take_front(open).str(),
                   origin.slice(open, origin.size() - 1).substr(1).str()};
    need.references.push_back({std::move(from), !symbol.imported});
  }
  if (symbol.origins.empty())
    need.references.push_back({.from = {log.path}, .isDirect = !symbol.imported, .isLog = true});
  need.name = symbol.name;
  need.loggedText = symbol.text;
  need.isFromLog = true;
  need.needsImport |= symbol.imported;
  need.isInferred = false;
  if (symbol.usedAt)
    need.usedAt = shortened(*symbol.usedAt);
  need.clues.merge(symbol.clues);
  need.isRecovered |= symbol.recovered;
  // A build may make any name for a module, such as one with a slash.
  need.isDamaged |= symbol.damaged && !isPythonModuleInit(key);
}

void reportGaps(const LinkLog &log, Diagnostics &diagnostics) {
  bool saysNothing = log.symbols.empty() && log.faults.empty() && !log.gaps.otherErrors.empty();
  if (log.incomplete || saysNothing)
    diagnostics.add({.id = FindingId::IncompleteLog,
                     .message = log.incomplete ? Msg::LogIsIncomplete : Msg::LogHasNoSymbols,
                     .file = log.path});
}

} // namespace

NeededSymbol &Demand::operator[](StringRef name) {
  auto found = needs.find(std::string_view(name));
  if (found == needs.end())
    found = needs.emplace(name, NeededSymbol{.name = name.str()}).first;
  return found->second;
}

NeededSymbol &Demand::add(StringRef name, Reference reference) {
  NeededSymbol &need = (*this)[name];
  need.references.push_back(std::move(reference));
  return need;
}

std::vector<NeededSymbol> Demand::take() {
  std::vector<NeededSymbol> sorted;
  sorted.reserve(needs.size());
  for (auto &[name, need] : std::exchange(needs, {})) {
    llvm::sort(need.references);
    need.references.erase(llvm::unique(need.references), need.references.end());
    sorted.push_back(std::move(need));
  }
  return sorted;
}

Finding findingFor(const LoggedFault &fault, StringRef log) {
  auto finding = [&](FindingId id, Message message) {
    return Finding{.id = id,
                   .message = std::move(message),
                   .file = log.str(),
                   .line = fault.line,
                   .severity = Severity::Error,
                   .isLikely = id == FindingId::LockedFile};
  };
  auto inLinkersWords = [&](Msg id) {
    return Message(id, fault.file.empty() ? Message() : Message(Msg::InFile, fault.file),
                   fault.detail.empty() ? "" : ": " + fault.detail);
  };
  switch (fault.kind) {
  case LoggedFault::Kind::RuntimeMismatch:
    if (std::optional<bool> isDebug = isDebugAmongRelease(fault); isDebug && !fault.file.empty())
      return finding(FindingId::RuntimeMismatch,
                     {Msg::LoggedOtherConfiguration, fault.file, *isDebug ? "Debug" : "Release",
                      *isDebug ? "Release" : "Debug", fault.detail});
    return finding(FindingId::RuntimeMismatch, inLinkersWords(Msg::LoggedOtherRuntime));
  case LoggedFault::Kind::MachineMismatch:
    return finding(FindingId::MachineMismatch, inLinkersWords(Msg::LoggedOtherMachine));
  case LoggedFault::Kind::CannotOpen:
    return finding(FindingId::MissingInput, whyNotOpened(fault.file));
  case LoggedFault::Kind::CannotWrite:
    return finding(FindingId::LockedFile, {Msg::CannotWriteOutput, fault.file});
  case LoggedFault::Kind::DllAsInput:
    return finding(FindingId::NoImportLibrary,
                   {Msg::DllGivenAsInput, fault.file,
                    implibCommand(fault.file, withExtension(fault.file, "lib"))});
  case LoggedFault::Kind::ExportLimit:
    break;
  }
  return finding(FindingId::ExportLimit, inLinkersWords(Msg::LoggedExportLimit));
}

Expected<Demand> collectConsumerDemand(const Dependency &use, Diagnostics &diagnostics) {
  Demand demand;
  TRY(addObjectDemand(use, demand, diagnostics));
  for (const LinkLog &log : use.project.logs) {
    for (const LoggedSymbol &symbol : log.symbols)
      addLoggedSymbol(symbol, log, demand);
    // The linker reports a Debug file twice: for its runtime, and for its iterators.
    llvm::StringSet<> ofOtherConfiguration;
    for (const LoggedFault &fault : log.faults)
      if (fault.kind != LoggedFault::Kind::RuntimeMismatch || !isDebugAmongRelease(fault) ||
          ofOtherConfiguration.insert(fault.file).second)
        diagnostics.add(findingFor(fault, log.path));
    for (const std::string &note : log.notes)
      diagnostics.note(Msg::Verbatim, note);
    // The objects, where they are given, show all that the log leaves out.
    if (use.consumer.inputs.files.empty())
      reportGaps(log, diagnostics);
  }
  return demand;
}

Expected<Demand> collectDemand(const Dependency &use, Diagnostics &diagnostics) {
  TRY_SET(Demand demand, collectConsumerDemand(use, diagnostics));
  if (!use.dll.headers.paths.empty() && use.consumer.inputs.files.empty() &&
      use.project.logs.empty())
    TRY(addHeaderDemand(use.dll, demand, diagnostics));
  return demand;
}

} // namespace defsmith
