// audit, exports and imports: the commands that look at DLLs and programs that exist.

#include "commands/commands.h"
#include "discover/file_set.h"
#include "support/path.h"

namespace defsmith {
namespace {

// Whether an option compares the exports of one image with something other than a baseline.
bool describesOneImage(const AuditRequest &request) {
  const ProjectRequest &project = request.project;
  return !request.importLibrary.empty() || !project.list.empty() || !project.libraries.empty() ||
         !project.consumers.empty() || !project.headers.paths.empty();
}

std::vector<std::string> searchPathOf(const ProjectRequest &project) {
  std::vector<std::string> places = project.unlinked;
  llvm::append_range(places, project.otherLibraries);
  return places;
}

Error auditOneImage(const AuditRequest &request, const std::string &path, AuditResult &result) {
  // Beside objects, --search and --with hold their symbols. Otherwise they hold DLLs.
  ProjectRequest project = request.project;
  std::vector<std::string> searchPath = searchPathOf(project);
  bool mayHaveObjects = !project.libraries.empty() || !project.consumers.empty();
  if (!mayHaveObjects)
    project.unlinked = project.otherLibraries = {};
  TRY_SET(AuditedProject audited,
          discoverAuditedProject(project, path, request.importLibrary, result.diagnostics));
  if (!searchPath.empty() && project.libraries.empty() && audited.project.modules.size() > 2 &&
      !audited.project.consumer().hasObjects())
    return fail(Msg::SearchWithoutObjects);

  TRY_SET(result.audit, auditImage(audited, request.baseline, result.diagnostics));
  result.project = std::move(audited.project);
  result.diagnosis.symbols = std::move(result.audit->unlinkableSymbols);

  // A build's test of a program's exports must not fail because its DLLs are in other folders.
  bool isProgramAlone =
      !result.audit->isDll && !describesOneImage(request) && request.baseline.empty();
  if (isProgramAlone || (!searchPath.empty() && !mayHaveObjects)) {
    TRY_SET(result.loading, auditLoading(path, searchPath, "", result.diagnostics));
  }
  return Error::success();
}

} // namespace

Expected<AuditResult> audit(const AuditRequest &request) {
  AuditResult result;
  TRY_SET(std::vector<std::string> paths, expandFileValues(request.paths));
  if (paths.size() == 1 && !isFolder(paths.front())) {
    TRY(auditOneImage(request, paths.front(), result));
    return result;
  }
  if (describesOneImage(request))
    return fail(Msg::OptionsAreForOneImage);
  TRY_SET(result.loading,
          auditLoading(paths, searchPathOf(request.project), request.baseline, result.diagnostics));
  return result;
}

Expected<std::vector<ExportFile>> exports(const ExportsRequest &request) {
  return readExportFiles(request.files);
}

Expected<ImportsResult> imports(const ImportsRequest &request) {
  TRY_SET(std::vector<std::string> paths, expandFileValues(request.files));
  for (const std::string &path : paths)
    TRY(checkIsImage(path));
  ImportsResult result;
  TRY_SET(result.loading, auditLoading(paths, request.searchPath, "", result.diagnostics));
  return result;
}

} // namespace defsmith
