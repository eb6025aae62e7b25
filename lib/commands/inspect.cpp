// audit and exports: the commands that look at a DLL that exists.

#include "commands/commands.h"
#include "discover/file_set.h"

namespace defsmith {

Expected<AuditResult> audit(const AuditRequest &request) {
  AuditResult result;
  TRY_SET(AuditedProject audited,
          discoverAuditedProject(request.project, request.image, request.importLibrary,
                                 result.diagnostics));
  TRY_SET(result.audit, auditImage(std::move(audited), request.baseline, result.diagnostics));
  return result;
}

Expected<std::vector<ExportTable>> exports(const ExportsRequest &request) {
  TRY_SET(std::vector<ExportFile> files, readExportFiles(request.files));
  std::vector<ExportTable> tables;
  for (ExportFile &file : files)
    tables.push_back(std::move(file.table));
  return tables;
}

} // namespace defsmith
