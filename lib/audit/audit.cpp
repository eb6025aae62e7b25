// Runs the checks that apply.

#include "audit/checks.h"
#include "audit/release.h"
#include "diagnose/diagnose.h"
#include "diagnose/duplicated_state.h"

namespace defsmith {
namespace {

// Without a consumer's objects there is no symbol to judge, and only the list to check.
Expected<Diagnosis> diagnoseObjects(const Dependency &use, Diagnostics &diagnostics) {
  if (!use.consumer.hasObjects()) {
    TRY_SET(ListCheck list, checkList(use, use.dll.list.content.entries));
    return Diagnosis{.list = std::move(list)};
  }
  TRY_SET(Demand demand, collectConsumerDemand(use, diagnostics));
  return diagnose(use, std::move(demand), diagnostics);
}

Error checkObjects(Context &context, const Dependency &use) {
  TRY_SET(Diagnosis diagnosis, diagnoseObjects(use, context.diagnostics));
  for (Finding &finding : diagnosis.list.findings) {
    context.faultyLines.insert(finding.line);
    context.add(std::move(finding));
  }
  if (use.dll.hasObjects())
    TRY(checkLibrary(context, use.dll));
  checkCompiledConsumers(context, use, std::move(diagnosis.symbols));
  return reportDuplicatedState(use, context.diagnostics);
}

Context startAudit(Subject &subject, Audit &audit, Diagnostics &diagnostics) {
  std::vector<std::string> symbols;
  for (const Export &exported : subject.exports())
    audit.facts.push_back({.symbol = symbols.emplace_back(subject.symbolOf(exported))});
  return {subject, ExportTwins(std::move(symbols), subject.machine()), audit, diagnostics};
}

} // namespace

Audit compareWithBaseline(ExportTable dll, ExportFile baseline, BaselineDoubts &doubts,
                          Diagnostics &diagnostics) {
  Subject subject({.table = dll}, std::nullopt, {});
  Audit audit{.table = std::move(dll)};
  Context context = startAudit(subject, audit, diagnostics);
  checkBaseline(context, std::move(baseline), doubts);
  return audit;
}

Expected<Audit> auditImage(AuditedProject &audited, StringRef baseline, Diagnostics &diagnostics) {
  const Project &project = audited.project;
  const Module &dll = project.dll();
  Subject subject(std::move(audited.image), std::move(audited.importLibrary), dll.list);
  TRY_SET(FileBytes bytes, mapFile(subject.path()));
  Audit audit{.isDll = subject.dll().isDll,
              .runtime = runtimeOf(subject.dll()),
              .hasImports = !subject.dll().imports.empty(),
              .provenance = readProvenance(bytes->getBuffer())};
  Context context = startAudit(subject, audit, diagnostics);

  // The objects come first: they know most about code and data, and about what is PRIVATE.
  if (dll.hasObjects() || project.consumer().hasObjects())
    TRY(checkObjects(context, dependencyOf(project)));
  checkLinkedConsumers(context, ArrayRef(project.modules).drop_front(2));
  if (subject.list)
    checkListAgainstDll(context);
  if (subject.importLibrary)
    checkImportLibrary(context);
  checkExports(context);
  if (!baseline.empty()) {
    TRY_SET(ExportFile old, readBaselineOf(subject.dll().table, baseline));
    BaselineDoubts doubts;
    checkBaseline(context, std::move(old), doubts);
    if (!audit.baseline.empty())
      noteBaselineDoubts(doubts, subject.path(), audit.baseline, diagnostics);
  }
  if (!audited.headers.paths.empty()) {
    TRY_SET(ParsedHeaders headers, parseHeaders(audited.headers, {.readsDemand = true}));
    reportUnreadParts(headers, Severity::Error, diagnostics);
    checkDeclarations(context, headers);
  }
  reviewEntryFindings(context);
  audit.table = subject.dll().table;
  audit.importLibrary = subject.importLibrary ? subject.importLibrary->path : "";

  return audit;
}

} // namespace defsmith
