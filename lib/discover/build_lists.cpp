// The export list of each module of a build: the one that its link takes, or a new one.

#include "buildtree/build_file.h"
#include "buildtree/wiring.h"
#include "discover/build_project.h"
#include "discover/file_set.h"
#include "msbuild/project_edit.h"
#include "support/path.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// The build files are edited as text, whatever encoding they are saved in.
BuildFileEdit editOfText(StringRef path, TextEdit edit) {
  return {tidyPath(path), [edit = std::move(edit)](StringRef bytes) -> Expected<std::string> {
            TRY_SET(Text text, decodeText(bytes));
            TRY_SET(std::string edited, edit(text.content));
            return encodeText(edited, text.encoding);
          }};
}

std::vector<BuildFileEdit> editsOfCMakeExports(StringRef sourceFolder, TextEdit edit) {
  return {editOfText(joinPath(sourceFolder, cmakeExportsFile), std::move(edit)),
          editOfText(joinPath(sourceFolder, "CMakeLists.txt"), includeCMakeExports)};
}

// Among the sources, only a rule that writes it or a template beside it shows that a list is made.
bool isOutputOf(const Build &build, StringRef path) {
  auto isInside = [&](StringRef other) {
    return isWithin(build.folder, other) || isWithin(realPath(build.folder), realPath(other));
  };
  return (!build.folder.empty() && isInside(path) && !isInside(build.sourceFolder)) ||
         build.generatedFiles.contains(pathKey(path)) ||
         build.configurationInputs.contains(fileNameOf(path) + ".in") ||
         build.configurationInputs.contains(fileNameOf(path) + ".cmake");
}

class ListFinder {
public:
  ListFinder(Module &module, const Build &build, const BuildStep &step, Project &project)
      : module(module), list(module.list), build(build), step(step), project(project) {}

  Error find() {
    std::string own = module.link->list;
    if (step.listGenerator && step.listGenerator->arguments[1] != "def") {
      TRY_SET(own, runCMakeGenerator(*step.listGenerator));
    } else if (step.listGenerator) {
      TRY_SET(bool hasRun, runOwnGenerator(*step.listGenerator));
      if (hasRun)
        return Error::success();
    }
    if (own.empty())
      return proposeList();
    list = {.path = tidyPath(own), .feedsLink = true, .isGenerated = isOutputOf(build, own)};
    TRY(readList(list));
    list.isAheadOfImage = step.ignoresListChanges && pathExists(module.outputs.image) &&
                          isNewer(list.path, module.outputs.image);
    llvm::copy_if(
        step.otherLists, std::back_inserter(list.otherConfigurations),
        [&](const OtherList &other) { return other.isBuilt && isSameFile(other.path, own); });
    if (list.bytes)
      return Error::success();
    (list.isGenerated ? module.unbuiltInputs : module.link->filesNotFound).push_back(list.path);
    // MSBuild may write it just before the link, which only a whole build reaches.
    if (build.system == BuildSystem::MsBuild)
      std::erase_if(module.target->command->arguments, [](StringRef argument) {
        return argument.starts_with("-t:") || argument.starts_with("-p:Build");
      });
    return Error::success();
  }

private:
  // For WINDOWS_EXPORT_ALL_SYMBOLS, or several lists, CMake merges a list just before the link. The
  // one in the build folder may be old or absent. This makes it anew without the user's own list,
  // whose path it returns.
  Expected<std::string> runCMakeGenerator(Command command) {
    TRY_SET(Text inputs, readTextFile(joinPath(command.folder, command.arguments[4])));
    std::string own;
    std::string others;
    for (StringRef line : splitLines(inputs.content)) {
      std::string path = joinPath(command.folder, line.trim());
      if (own.empty() && line.trim().ends_with_insensitive(".def") && !isOutputOf(build, path))
        own = path;
      else
        others += line;
    }
    TRY_SET(std::string generated, scratchList());
    command.arguments[3] = generated;
    command.arguments[4] = generated + ".objs";
    TRY(replaceFile(command.arguments[4], others));
    TRY_SET(CommandResult result, runCommand(command));
    if (result.exitCode != 0)
      return fail("{}: CMake cannot make its list of exports: {}", module.name,
                  StringRef(result.errors).trim());
    TRY(takeAsExports(generated));
    return own;
  }

  // The build runs `defsmith def` only once the DLLs below this one have been linked. If it cannot
  // run now, the list on the disk is all that there is.
  Expected<bool> runOwnGenerator(Command command) {
    std::string &output = *std::next(llvm::find(command.arguments, "--def"));
    std::string path = joinPath(command.folder, output);
    TRY_SET(std::string generated, scratchList());
    TRY_SET(std::optional<std::string> old, readIfPresent(path));
    TRY(replaceFile(output = generated, old.value_or("")));
    std::optional<CommandResult> result = llvm::expectedToOptional(runCommand(command));
    if (!result || result->exitCode > 1)
      return false;
    list = {.path = tidyPath(path), .isGenerated = true};
    TRY(takeAsExports(generated));
    return true;
  }

  Expected<std::string> scratchList() {
    if (!project.scratch) {
      TRY_SET(TemporaryFolder folder, TemporaryFolder::create());
      project.scratch = std::make_shared<TemporaryFolder>(std::move(folder));
    }
    return joinPath(project.scratch->path(),
                    fmt::format("{}.def", &module - project.modules.data()));
  }

  Error takeAsExports(const std::string &path) {
    TRY_SET(ExportList content, readExportList(path));
    module.exports.push_back(exportTableOf(content, path));
    return Error::success();
  }

  // A file of the user's that this link does not take is for some other build, and is left alone.
  Error proposeList() {
    StringRef name = StringRef(step.target).rsplit(':').second;
    std::string stem = build.system == BuildSystem::CMake && !step.target.empty()
                           ? step.target
                           : withExtension(name.empty() ? module.name : name, "");
    std::string folder = step.target.empty() ? build.sourceFolder : step.targetFolder;
    std::string opening =
        fmt::format("; defsmith export list, format 1, for {}", machineName(module.machine));
    std::string variant = build.system == BuildSystem::MsBuild
                              ? step.projectConfiguration
                              : machineName(module.machine).lower();
    std::ranges::replace(variant, '|', '.');
    for (unsigned tries = 0;; ++tries) {
      std::string suffix = tries == 0   ? ""
                           : tries == 1 ? "." + variant
                                        : fmt::format(".{}.{}", variant, tries);
      list.path = tidyPath(joinPath(folder, stem + suffix + ".def"));
      TRY_SET(std::optional<std::string> bytes, readIfPresent(list.path));
      std::string text =
          llvm::expectedToOptional(decodeText(bytes.value_or(""))).value_or(Text()).content;
      bool isAnothers = llvm::any_of(project.modules, [&](const Module &other) {
        return &other != &module && other.list.path == list.path;
      });
      // Debug may define what Release does not, so each configuration gets a list of its own.
      if (isAnothers || llvm::any_of(step.otherLists, [&](const OtherList &other) {
            return pathKey(other.path) == pathKey(list.path);
          }))
        continue;
      if (!bytes || StringRef(text).split('\n').first.rtrim() == opening)
        break;
    }
    list.format.edit = [opening](StringRef bytes, const ListEdit &edit) {
      return editExportList(bytes.empty() ? opening + "\nEXPORTS\n" : bytes.str(), edit);
    };
    planWiring();
    return readList(list);
  }

  void planWiring() {
    std::string relative = relativePath(build.sourceFolder, list.path);
    list.howToWire = {Msg::WireByOption, relativePath(module.link->folder, list.path), module.name};
    if (build.system == BuildSystem::Meson)
      list.howToWire = {Msg::WireInMeson, relative, module.name};
    if (build.system == BuildSystem::Gn)
      list.howToWire = {Msg::WireInGn, relative, module.name};
    if (build.system == BuildSystem::CMake && !step.target.empty())
      wireIntoCMake(relative);
    if (build.system == BuildSystem::Bazel)
      wireIntoBazel();
    if (build.system == BuildSystem::MsBuild)
      wireIntoProject();
  }

  void wireIntoProject() {
    std::string relative = relativePath(step.targetFolder, list.path);
    list.howToWire = {Msg::WireInMsBuild, relative, step.target, step.projectConfiguration};
    list.wiring = {editOfText(
        step.projectFile, [configuration = step.projectConfiguration, relative](StringRef text) {
          return setModuleDefinitionFile(text, configuration, relative);
        })};
  }

  void wireIntoCMake(const std::string &relative) {
    list.howToWire = {Msg::WireInCMake, step.target, relative};
    list.wiring = editsOfCMakeExports(
        build.sourceFolder, [target = step.target, machine = module.machine, relative](auto text) {
          return addListToCMakeExports(text, target, machine, relative);
        });
  }

  // A rule that a macro makes, or another repository has, is left to the user.
  void wireIntoBazel() {
    std::string rule = StringRef(step.target).rsplit(':').second.str();
    std::string relative = relativePath(step.targetFolder, list.path);
    list.howToWire = {Msg::WireInBazel, relative, step.target};
    std::string file = step.targetFolder.empty() ? "" : buildFileIn(step.targetFolder);
    std::optional<Text> content = llvm::expectedToOptional(readTextFile(file));
    if (content && canTakeWinDefFile(content->content, rule))
      list.wiring = {editOfText(
          file, [rule, relative](StringRef text) { return addWinDefFile(text, rule, relative); })};
  }

  Module &module;
  ExportListFile &list;
  const Build &build;
  const BuildStep &step;
  Project &project;
};

} // namespace

Error findExportList(Module &module, const Build &build, const BuildStep &step, Project &project) {
  return ListFinder(module, build, step, project).find();
}

std::vector<BuildFileEdit> wiringOfDefine(const Module &dll, const std::string &define,
                                          const std::set<std::string> &targets) {
  return editsOfCMakeExports(dll.target->sourceFolder,
                             [target = dll.target->label, define, targets](StringRef text) {
                               return addDefineToCMakeExports(text, target, define, targets);
                             });
}

} // namespace defsmith
