// Discovery that starts from an existing DLL. Whatever is built for another machine is a finding,
// and of no use to any other check.

#include "discover/build_settings.h"
#include "discover/steps.h"
#include "support/path.h"

namespace defsmith {
namespace {

void dropLibraryOfOtherMachine(const ExportTable &image, Module &dll, Diagnostics &diagnostics) {
  if (llvm::any_of(dll.inputs.files, [&](const InputFile &file) {
        return file.contents == Contents::Objects && file.machine != Machine::Unknown &&
               canLinkTogether(file.machine, image.machine);
      }))
    return;
  BuildSettings build = settingsOf(dll.inputs);
  if (std::optional<Finding> mismatch = checkMachine(image, build.machineFile, build.machine)) {
    diagnostics.add(std::move(*mismatch));
    dll.inputs = {};
    dll.link.reset();
  }
}

Expected<std::optional<ExportTable>> readImports(const ExportTable &image, StringRef path,
                                                 Diagnostics &diagnostics) {
  if (path.empty())
    return std::nullopt;
  TRY_SET(ExportFile file, readExportFile(path));
  if (file.table.source != ExportSource::ImportLibrary)
    return fail(file.list ? Msg::ListAsImportLibrary : Msg::ImageAsImportLibrary, path);
  if (std::optional<Finding> mismatch = checkMachine(image, path, file.table.machine)) {
    diagnostics.add(std::move(*mismatch));
    return std::nullopt;
  }
  return std::move(file.table);
}

Error checkIsList(StringRef path) {
  TRY_SET(std::string start, readFileStart(path, bytesToIdentify));
  if (FileKind kind = identifyFile(start); kind != FileKind::Text && kind != FileKind::Empty)
    return fail(Msg::NotAList, path, describeFile(kind));
  return Error::success();
}

// A linked consumer is judged by its own imports and its own runtime, so each is a module.
void splitOffLinkedConsumers(Project &project, Diagnostics &diagnostics) {
  std::vector<Module> linked;
  Module &consumer = project.modules[1];
  for (InputFile &file : std::exchange(consumer.inputs.files, {}))
    (file.image ? linked.emplace_back() : consumer).inputs.files.push_back(std::move(file));
  if (!consumer.hasObjects())
    llvm::erase_if(diagnostics.findings, [](const Finding &finding) {
      return finding.message.id == Msg::BuiltForOtherMachine ||
             finding.message.id == Msg::BuiltWithOtherRuntime;
    });
  // The names of another machine's objects say nothing about this DLL.
  if (machinesDiffer(consumer, project.dll()))
    consumer = {.machine = project.dll().machine};
  llvm::move(linked, std::back_inserter(project.modules));
}

} // namespace

std::optional<Finding> checkMachine(const ExportTable &dll, StringRef file, Machine machine) {
  if (canLinkTogether(dll.machine, machine))
    return std::nullopt;
  return Finding{
      .id = FindingId::MachineMismatch,
      .message = {Msg::NotCompared, file, machineName(machine), dll.path, machineName(dll.machine)},
      .file = file.str()};
}

Expected<AuditedProject> discoverAuditedProject(const ProjectRequest &request, StringRef image,
                                                StringRef importLibrary, Diagnostics &diagnostics) {
  AuditedProject audited;
  TRY_SET(audited.image, readImageFile(image));
  const ExportTable &table = audited.image.table;
  Discovery discovery{request, {.searchesBuildTree = true}, diagnostics};
  discovery.request.exports = {image.str()};
  TRY(useBuildTree(discovery));
  TRY(openInputs(discovery));

  // The link that made the DLL names its list and its import library.
  Module &dll = discovery.dll;
  std::string imports = importLibrary.str();
  if (dll.link && isSameFile(dll.link->output, image))
    for (auto [given, ofLink] : {std::pair(&dll.list.path, &dll.link->list),
                                 std::pair(&imports, &dll.link->importLibrary)})
      if (given->empty() && hasContent(*ofLink))
        *given = shortPath(*ofLink);
  dropLibraryOfOtherMachine(table, dll, diagnostics);
  TRY_SET(audited.importLibrary, readImports(table, imports, diagnostics));
  if (!dll.list.path.empty())
    TRY(checkIsList(dll.list.path));

  std::vector<ExportFile> exports{{table, Image{.imports = audited.image.imports}}};
  if (audited.importLibrary)
    exports.push_back({*audited.importLibrary});
  TRY(completeProject(discovery, std::move(exports)));
  audited.headers = std::exchange(dll.headers, {});
  audited.headers.machine = table.machine;
  splitOffLinkedConsumers(discovery.project, diagnostics);
  audited.project = std::move(discovery.project);
  return audited;
}

} // namespace defsmith
