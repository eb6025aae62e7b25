// def: generate a whole export list.

#include "commands/commands.h"
#include "symbol/c_runtime.h"

namespace defsmith {
namespace {

Error checkAllIsReadable(const Module &dll) {
  ObjectSet library(dll);
  std::vector<ObjectId> opaque = library.opaqueObjects();
  if (opaque.empty())
    return Error::success();
  return fail(Msg::ListWouldBeShort, library.nameOf(opaque[0]), library.whyOpaque(opaque[0]));
}

std::optional<Message> refusalOf(const Dependency &use, const DefResult &result) {
  const Diagnosis &diagnosis = result.diagnosis;
  auto isWantedMismatch = [&](const Resolution &symbol) {
    return result.selection.isWantedMismatch(symbol, use.consumer.machine);
  };
  if (result.list.exports.size() > exportLimit)
    return Message(Msg::TooManyExports, result.list.exports.size());
  if (machinesDiffer(use.consumer, use.dll))
    return Msg::ListIsForOtherMachine;
  if (diagnosis.headers && !diagnosis.headers->failures.empty())
    return Msg::ListWouldLackHeader;
  if (result.list.entries == 0 && llvm::any_of(diagnosis.symbols, isWantedMismatch))
    return Msg::ListWouldBeEmpty;
  if (diagnosis.headers && result.list.exports.empty() && !use.dll.list.content.entries.empty())
    return Msg::HeadersWouldEmptyList;
  return std::nullopt;
}

} // namespace

SelectionOptions withAllImplied(SelectionOptions selection, const ProjectRequest &project) {
  selection.all |= selection.keepInline || !project.saysWhatIsNeeded();
  return selection;
}

Expected<DefResult> def(const DefRequest &request) {
  DefResult result;
  Diagnostics &diagnostics = result.diagnostics;
  TRY_SET(result.project, discoverProject(request.project, {.regeneratesList = true}, diagnostics));
  Dependency use = dependencyOf(result.project);
  const Module &dll = use.dll;
  TRY(checkAllIsReadable(dll));

  TRY_SET(Demand demand, collectConsumerDemand(use, diagnostics));

  if (!dll.headers.paths.empty())
    TRY(addHeaderDemand(dll, demand, diagnostics));
  TRY_SET(result.diagnosis, diagnose(use, std::move(demand), diagnostics));

  TRY_SET(result.selection, selectNames(dll, withAllImplied(request.selection, request.project),
                                        result.diagnosis.symbols));
  const std::optional<ParsedHeaders> &headers = result.diagnosis.headers;
  result.mayBeShort = dll.inputs.hasDamagedFiles || use.consumer.inputs.hasDamagedFiles ||
                      (headers && !headers->unmangled.empty());
  // A library that was not found is most often another DLL's, and then defines nothing to list.
  bool lacksLibrary = dll.link && !llvm::all_of(dll.link->librariesNotFound, isSystemLibrary);
  TRY_SET(result.list,
          planRegeneration(use, result.selection, result.mayBeShort || lacksLibrary, diagnostics));
  result.mayBeShort |= result.list.spared > 0;
  TRY(checkRegeneration(dll, result.selection, result.list, diagnostics));
  result.refusal = refusalOf(use, result);
  if (result.refusal)
    return result;

  TRY_SET(result.plan.lists.emplace_back(), planListChange(dll.list, result.list.edit));
  if (!request.isDryRun && !dll.list.path.empty())
    result.applied = applyPlan(result.plan, diagnostics);
  return result;
}

} // namespace defsmith
