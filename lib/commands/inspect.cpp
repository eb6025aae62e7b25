// audit and exports: the commands that look at a DLL that exists.

#include "commands/commands.h"
#include "discover/file_set.h"

namespace defsmith {

Expected<AuditResult> audit(const AuditRequest &request) {
  AuditResult result;
  TRY_SET(AuditedProject audited,
          discoverAuditedProject(request.project, request.image, request.importLibrary,
                                 result.diagnostics));
  TRY_SET(result.audit, auditImage(audited, request.baseline, result.diagnostics));
  result.project = std::move(audited.project);
  result.diagnosis.symbols = std::move(result.audit.unlinkableSymbols);
  return result;
}

Expected<std::vector<ExportFile>> exports(const ExportsRequest &request) {
  return readExportFiles(request.files);
}

} // namespace defsmith
