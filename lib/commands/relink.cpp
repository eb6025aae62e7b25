// relink: link the DLL again with an export list, and verify it.

#include "commands/commands.h"

namespace defsmith {

Expected<ProjectResult> relink(const RelinkRequest &request) {
  ProjectResult result;
  Intent intent{.relinks = true, .isDryRun = request.isDryRun};
  TRY_SET(result.project, discoverProject(request.project, intent, result.diagnostics));
  const Module &dll = result.project.dll();
  if (!dll.list.bytes)
    return fail("{}: no such file or folder", dll.list.path);

  TRY_SET(result.plan.links.emplace_back(),
          request.project.bazel.relinks ? planBuild(dll) : planReplay(dll, request.relink));
  if (!dll.list.content.entries.empty())
    TRY(planWiring(dll.list.wiring, result.plan));
  if (!request.isDryRun)
    result.applied = applyPlan(result.plan, result.diagnostics);
  return result;
}

} // namespace defsmith
