// Opens what an audit was given, and runs the checks that apply.

#include "audit/checks.h"
#include "inputs/export_files.h"
#include "inputs/survey.h"
#include "support/path.h"

#include <llvm/ADT/STLExtras.h>

namespace defsmith {
namespace {

// The link that made the DLL names its list and its import library. Bazel leaves either empty.
Error takeOutputsOfLink(const LinkCommand &link, AuditRequest &request) {
  if (!isSameFile(link.output, request.dll))
    return Error::success();
  for (auto [given, ofLink] : {std::pair(&request.paths.list, &link.list),
                               std::pair(&request.importLibrary, &link.importLibrary)}) {
    if (!given->empty() || !pathExists(*ofLink))
      continue;
    TRY_SET(std::string start, readFileStart(*ofLink, 1));
    if (!start.empty())
      *given = shortPath(*ofLink);
  }
  return Error::success();
}

bool hasLibrary(const AuditRequest &request) {
  return !request.paths.libraries.empty() || request.paths.link;
}

// Objects of another machine are a finding, and of no use to any other check.
Error previewLibrary(const ExportTable &dll, AuditRequest &request, Report &report) {
  Remarks repeatedLater;
  TRY_SET(Side library,
          openSide("--library", request.paths.libraries, repeatedLater, request.paths.link));
  if (library.link)
    TRY(takeOutputsOfLink(*library.link, request));
  if (llvm::any_of(library.files, [&](const InputFile &file) {
        return file.role == FileRole::Objects && file.machine != Machine::Unknown &&
               canLinkTogether(file.machine, dll.machine);
      }))
    return Error::success();
  Build build = buildOf(library);
  if (std::optional<Finding> mismatch = checkMachine(dll, build.machineFile, build.machine)) {
    report.findings.push_back(std::move(*mismatch));
    request.paths.libraries.clear();
    request.paths.link.reset();
  }
  return Error::success();
}

Expected<std::optional<ExportTable>> readImports(const ExportTable &dll, StringRef path,
                                                 Report &report) {
  if (path.empty())
    return std::nullopt;
  TRY_SET(ExportFile file, readExportFile(path));
  if (file.table.source != ExportSource::ImportLibrary)
    return fail("{}: --implib takes an import library, and this is {}", path,
                file.table.source == ExportSource::List ? "an export list" : "a DLL or an EXE");
  if (std::optional<Finding> mismatch = checkMachine(dll, path, file.table.machine)) {
    report.findings.push_back(std::move(*mismatch));
    return std::nullopt;
  }
  return std::move(file.table);
}

Expected<std::optional<ExportList>> readEntries(StringRef path) {
  if (path.empty())
    return std::nullopt;
  TRY_SET(std::string start, readFileStart(path, bytesToIdentify));
  if (FileKind kind = identifyFile(start); kind != FileKind::Text && kind != FileKind::Empty)
    return fail("{}: {}; --def takes an export list", path, describeFile(kind));
  TRY_SET(ExportList list, readExportList(path));
  return list;
}

// Linked consumers are judged by their imports, one by one, and not as one side of a link.
std::vector<InputFile> takeImages(Side &consumer) {
  auto firstImage = std::stable_partition(consumer.files.begin(), consumer.files.end(),
                                          [](const InputFile &file) { return !file.image; });
  std::vector<InputFile> images(std::make_move_iterator(firstImage),
                                std::make_move_iterator(consumer.files.end()));
  consumer.files.erase(firstImage, consumer.files.end());
  return images;
}

Error checkBuildFiles(Context &context, InputPaths paths) {
  const Subject &subject = context.subject;
  Report &report = context.report;
  paths.exports = {subject.path()};
  if (subject.importLibrary)
    paths.exports.push_back(subject.importLibrary->path);
  Remarks opening;
  TRY_SET(Inputs inputs, openInputs(paths, opening));
  std::vector<InputFile> images = takeImages(inputs.consumer);
  bool hasObjects = !ObjectSet(inputs.consumer.files).units().empty();
  for (Finding &finding : opening.findings)
    if (hasObjects ||
        (finding.id != FindingId::MachineMismatch && finding.id != FindingId::RuntimeMismatch))
      context.add(std::move(finding));
  llvm::append_range(report.notes, opening.notes);

  if (inputs.setting.machinesDiffer()) {
    // Their names say nothing about this DLL, but the list can still be checked.
    inputs.consumer.files.clear();
    inputs.setting.consumerMachine = inputs.setting.libraryMachine;
  }
  TRY_SET(Demand demand, collectDemand(inputs, report));
  TRY_SET(Survey survey, surveyDemand(inputs, std::move(demand), report));
  for (Finding &finding : survey.list.findings) {
    context.faultyLines.insert(finding.line);
    context.add(std::move(finding));
  }
  if (inputs.setting.hasLibrary)
    TRY(checkLibrary(context, inputs));
  checkCompiledConsumers(context, inputs, std::move(survey.symbols));
  checkLinkedConsumers(context, images);
  return Error::success();
}

std::vector<std::string> namesOfComparands(const AuditRequest &request, const Subject &subject) {
  std::vector<std::string> names;
  if (subject.importLibrary)
    names.push_back(request.importLibrary);
  if (subject.list)
    names.push_back(request.paths.list);
  if (hasLibrary(request))
    names.emplace_back("its objects");
  if (!request.paths.consumers.empty())
    names.emplace_back("its consumers");
  if (request.readHeaders)
    names.emplace_back("its headers");
  return names;
}

} // namespace

std::optional<Finding> checkMachine(const ExportTable &dll, StringRef file, Machine machine) {
  if (canLinkTogether(dll.machine, machine))
    return std::nullopt;
  return Finding{.id = FindingId::MachineMismatch,
                 .message =
                     fmt::format("{} is built for {}, and {} for {}, so the two were not "
                                 "compared.",
                                 file, machineName(machine), dll.path, machineName(dll.machine)),
                 .advice = fmt::format("Give the files of the {} build.", machineName(dll.machine)),
                 .file = file.str()};
}

Expected<Audit> auditImage(AuditRequest request, Report &report) {
  TRY_SET(Image image, readImageFile(request.dll));
  report.machine = image.table.machine;
  if (hasLibrary(request))
    TRY(previewLibrary(image.table, request, report));
  TRY_SET(auto importLibrary, readImports(image.table, request.importLibrary, report));
  TRY_SET(auto list, readEntries(request.paths.list));
  Subject subject(std::move(image), std::move(importLibrary), std::move(list), request.paths.list);

  TRY_SET(FileBytes bytes, mapFile(request.dll));
  Audit audit{.isDll = subject.dll().isDll,
              .runtime = runtimeOf(subject.dll()),
              .provenance = readProvenance(bytes->getBuffer()),
              .comparedWith = namesOfComparands(request, subject)};
  std::vector<std::string> symbols;
  for (const Export &exported : subject.exports())
    audit.facts.push_back({.symbol = symbols.emplace_back(subject.symbolOf(exported))});
  Context context{subject, ExportTwins(std::move(symbols), subject.machine()), audit, report};

  // The objects come first: they know most about code and data, and about what is PRIVATE.
  if (hasLibrary(request) || !request.paths.consumers.empty())
    TRY(checkBuildFiles(context, request.paths));
  if (subject.list)
    checkListAgainstDll(context);
  if (subject.importLibrary)
    checkImportLibrary(context);
  checkExports(context);
  if (!request.baseline.empty())
    TRY(checkBaseline(context, request.baseline));
  if (request.readHeaders) {
    TRY_SET(HeaderIndex headers, request.readHeaders(subject.machine()));
    checkDeclarations(context, headers);
  }
  audit.table = subject.dll().table;
  return audit;
}

} // namespace defsmith
