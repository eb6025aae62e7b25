// A TensorFlow checkout as one more build of `defsmith fix PATH...`. Only its DLL becomes a module:
// the rest of the checkout has thousands of links that nobody has asked Bazel for.

#include "discover/build_project.h"
#include "discover/build_settings.h"
#include "link/current_exports.h"
#include "link/export_file.h"
#include "tensorflow/checkout.h"

namespace defsmith {

std::optional<ProjectRequest> checkoutAmong(ArrayRef<Build> builds, const BuildChoice &choice) {
  for (const Build &build : builds) {
    if (build.system != BuildSystem::Bazel || !tensorflow::isCheckout(build.sourceFolder))
      continue;
    for (const BuildStep &step : build.steps)
      if (step.kind == ModuleKind::Dll && tensorflow::namesOwnDll(step.target) &&
          pathExists(step.command.output))
        return ProjectRequest{
            .bazel = {.configuration = build.configuration, .flags = choice.bazelFlags},
            .tensorflow = build.sourceFolder};
  }
  return std::nullopt;
}

bool mayBeCopyOfImportLibrary(const ExportTable &library, const Module &dll) {
  CurrentExports exports(dll);
  return llvm::all_of(library.exports, [&](const Export &entry) {
    ExportState state = exports.find(entry.symbol);
    return state.inImage || state.inImportLibrary || state.inList || state.inDirective;
  });
}

Expected<Project> discoverCheckout(ProjectRequest request, ArrayRef<Build> builds, bool relinks,
                                   Diagnostics &diagnostics) {
  for (const Build &build : builds)
    for (const BuildStep &step : build.steps)
      llvm::append_range(request.linkedLibraries, librariesNamedBy(step.command));
  Intent intent{.searchesBuildTree = true,
                .extendsList = true,
                .relinks = relinks,
                .modelsLink = true,
                .isDryRun = !relinks};
  TRY_SET(Project project, discoverProject(request, intent, diagnostics));
  project.modules.resize(1);
  Module &dll = project.modules.front();
  if (dll.name.empty())
    dll.name = fileNameOf(dll.outputs.image);
  dll.isBuiltApart = dll.isSelected = true;
  // Bazel deletes the outputs of a link that fails.
  dll.hasJustFailed = !pathExists(dll.outputs.image);
  return project;
}

Error meetConsumers(Project &project, const std::set<std::string> &paths,
                    Diagnostics &diagnostics) {
  Module &dll = project.modules.front();
  if (llvm::any_of(paths, pathExists))
    std::erase_if(dll.exports, [](const ExportTable &table) {
      return table.source == ExportSource::ImportLibrary;
    });
  for (const std::string &path : llvm::make_filter_range(paths, pathExists)) {
    TRY_SET(ExportFile file, readExportFile(path));
    dll.exports.push_back(std::move(file.table));
  }

  BuildSettings ofDll{dll.machine, dll.outputs.image, dll.runtime, dll.outputs.image};
  for (const Module &consumer : llvm::drop_begin(project.modules))
    if (consumer.isSelected &&
        std::ranges::count(consumer.inputs.files, dll.outputs.importLibrary, &InputFile::path) > 0)
      if (std::optional<Finding> mismatch = compareBuilds(settingsOf(consumer.inputs), ofDll))
        diagnostics.add(std::move(*mismatch));
  return Error::success();
}

} // namespace defsmith
