// A module for each step of the builds. What one step writes and another reads is taken as the next
// build will write it, and not as it lies on the disk: a DLL's import library is left for the link
// model to fill in, and a static library that is out of date is put together from its objects.

#include "discover/build_project.h"

#include "binary/import_library.h"
#include "buildtree/shell_line.h"
#include "discover/logs.h"
#include "link/export_file.h"
#include "link/recorded_options.h"
#include "support/path.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/Path.h>

#include <deque>

namespace defsmith {
namespace {

Machine machineOfFirstObject(const LinkCommand &command) {
  for (const std::string &argument : command.arguments) {
    if (!isNamedLikeAnObject(argument) || asLinkerOption(argument))
      continue;
    // Whatever is wrong with the file is reported when the inputs are opened.
    std::optional<FileBytes> bytes =
        llvm::expectedToOptional(mapFile(findIgnoringCase(command.folder, argument).value_or("")));
    if (auto header = bytes ? llvm::expectedToOptional(readObjectHeader((*bytes)->getBuffer()))
                            : std::nullopt)
      return header->machine;
  }
  return Machine::Unknown;
}

bool isCalled(const Module &module, StringRef target) {
  std::string file = fileNameOf(module.outputs.image);
  StringRef label = module.target->label;
  return label == target || label.split(':').second == target || target.equals_insensitive(file) ||
         target.equals_insensitive(llvm::sys::path::stem(file)) ||
         pathKey(target) == pathKey(module.outputs.image);
}

class ProjectBuilder {
public:
  /// `start` is empty, or has a DLL that is built apart. That one is whole already.
  explicit ProjectBuilder(Project start) : project(std::move(start)) {
    project.isWholeBuild = true;
    for (const Module &dll : modules) {
      writers[pathKey(dll.outputs.image)] = 0;
      origins.push_back({&builds.emplace_back(), &noStep});
      for (const InputFile &file : dll.inputs.files)
        files[pathKey(file.path)] = file;
    }
  }

  void addBuild(Build build) {
    const Build &kept = builds.emplace_back(std::move(build));
    if (!kept.otherConfigurations.empty())
      project.notes.emplace_back(Msg::ReadOneConfiguration, kept.configuration,
                                 kept.otherConfigurations);
    if (kept.regenerate)
      project.regenerations.push_back(*kept.regenerate);
    if (kept.readCompilations)
      project.compilationReaders.push_back(kept.readCompilations);
    project.staleObjects.insert(kept.staleObjects.begin(), kept.staleObjects.end());
    for (const BuildStep &step : kept.steps)
      addModule(kept, step);
  }

  Expected<Project> finish(const BuildSources &sources, const BuildChoice &choice, bool relinks,
                           Diagnostics &diagnostics) {
    project.logs = sources.logs;
    claimImportLibraries();
    for (size_t i : llvm::seq(modules.size()))
      if (!modules[i].isBuiltApart)
        findInputsOf(i);
    TRY(select(choice));
    TRY(openFiles());
    for (auto [module, origin] : llvm::zip(modules, origins)) {
      if (module.kind == ModuleKind::StaticLibrary || module.isBuiltApart)
        continue;
      TRY(takeInputs(module));
      TRY(restoreCaseOfSymbols(module));
      if (module.unbuiltInputs.empty())
        TRY(findExportList(module, *origin.build, *origin.step, project));
      if (relinks && module.kind == ModuleKind::Dll)
        module.outputs.previous = llvm::expectedToOptional(readImageFile(module.outputs.image));
    }
    if (project.isTensorFlow)
      TRY(meetConsumers(project, librariesOfDllApart, diagnostics));
    markSharedLists();
    markRecentFailures();
    TRY(recoverLoggedNames(project.logs, llvm::to_vector<0>(llvm::make_second_range(files)),
                           modules.front().machine));
    takeLoggedSymbols(sources);
    return std::move(project);
  }

private:
  struct Origin {
    const Build *build;
    const BuildStep *step;
  };

  void addModule(const Build &build, const BuildStep &step) {
    const LinkCommand &command = step.command;
    // A log repeats the links of the build that it came from.
    if (!writers.try_emplace(pathKey(command.output), modules.size()).second)
      return;
    Module module{.name = fileNameOf(command.output), .link = command, .kind = step.kind};
    module.outputs = {command.output, command.importLibrary};
    if (step.kind == ModuleKind::Dll && command.importLibrary.empty())
      module.outputs.importLibrary = withExtension(command.output, "lib");
    module.target = {.label = step.target,
                     .configuration = build.configuration,
                     .command = build.compile,
                     .system = build.system,
                     .sourceFolder = build.sourceFolder,
                     .buildFile = step.projectFile};
    if (build.system == BuildSystem::CMake && !step.targetFolder.empty())
      module.target->buildFile = shortPath(joinPath(step.targetFolder, "CMakeLists.txt"));
    module.isOutOfDate = step.isOutOfDate;
    modules.push_back(std::move(module));
    origins.push_back({&build, &step});
  }

  // CMake names an import library for every program, though few write one. kit.lib beside kit.exe
  // may then be a static library or a DLL's, so programs come last.
  void claimImportLibraries() {
    for (ModuleKind kind : {ModuleKind::Dll, ModuleKind::Program})
      for (auto [index, module] : llvm::enumerate(modules))
        if (std::string &path = module.outputs.importLibrary;
            module.kind == kind && !path.empty() &&
            !writers.try_emplace(pathKey(path), index).second)
          path.clear();
  }

  void markSharedLists() {
    std::map<std::string, Module *> firstUsers;
    for (Module &module : modules) {
      if (!module.list.feedsLink)
        continue;
      Module *first = firstUsers.try_emplace(realPath(module.list.path), &module).first->second;
      if (first != &module) {
        first->list.otherUser = module.name;
        module.list.otherUser = first->name;
      }
    }
  }

  void markRecentFailures() {
    if (llvm::none_of(origins,
                      [](const Origin &origin) { return origin.step->failedAt.has_value(); }))
      return;
    FileTime lastChange;
    for (auto [module, origin] : llvm::zip(modules, origins))
      lastChange =
          std::max({lastChange, origin.build->lastEdit, modificationTime(module.list.path)});
    // The build goes on compiling other projects after a link has failed.
    for (auto [module, origin] : llvm::zip(modules, origins))
      module.hasJustFailed |= origin.step->failedAt >= lastChange &&
                              llvm::none_of(module.link->inputs, [&](const LinkInput &input) {
                                return modificationTime(input.path) > origin.step->failedAt;
                              });
  }

  Module *writerOf(StringRef path) {
    auto writer = writers.find(pathKey(path));
    return writer == writers.end() ? nullptr : &modules[writer->second];
  }

  void findInputsOf(size_t i) {
    Module &module = modules[i];
    LinkCommand &link = *module.link;
    const Build &build = *origins[i].build;
    if (link.machine == Machine::Unknown)
      link.machine = machineOfFirstObject(link);
    module.machine = link.machine;
    ToolChoice tools = link.tools.value_or(ToolChoice());
    tools.machine = link.machine;
    auto [installed, isNew] = installedFolders.try_emplace(tools);
    if (isNew && (link.tools || foldersOfLibVariable().empty()))
      installed->second = findInstalledTools(tools).libraryFolders;
    findInputs(link, [&](StringRef path) { return writerOf(path); }, installed->second);

    for (const LinkInput &input : link.inputs)
      if (build.staleObjects.contains(pathKey(input.path)))
        module.unbuiltInputs.push_back(input.path);
    // Without a build to ask, any file that is gone may have been a temporary one.
    std::erase_if(link.filesNotFound, [&](const std::string &name) {
      std::string path = joinPath(link.folder, name);
      // A solution's folder is also that of its sources.
      bool isAmongOutputs = build.system != BuildSystem::MsBuild &&
                            (isWithin(link.folder, path) || isWithin(build.folder, path));
      bool isUnbuilt =
          !build.compile || isAmongOutputs || build.generatedFiles.contains(pathKey(path));
      if (isUnbuilt)
        module.unbuiltInputs.push_back(tidyPath(path));
      return isUnbuilt;
    });
  }

  void selectWithInputs(Module &module) {
    if (std::exchange(module.isSelected, true))
      return;
    for (const LinkInput &input : module.link->inputs)
      if (Module *writer = writerOf(input.path))
        selectWithInputs(*writer);
  }

  // The others stay in the project, since they may define what a selected link lacks.
  Error select(const BuildChoice &choice) {
    for (auto [module, origin] : llvm::zip(modules, origins)) {
      // Bazel compiles a cc_library's objects whether or not it ever links them as a DLL.
      bool wasBuilt = module.unbuiltInputs.empty() && origin.build->system != BuildSystem::Bazel;
      StringRef target = choice.target.empty() ? origin.build->onlyTarget : choice.target;
      if (target.empty() ? !origin.step->isOptional || wasBuilt : isCalled(module, target))
        selectWithInputs(module);
    }
    // A DLL that is built apart is always selected, and so does not show that --target was found.
    if (llvm::any_of(modules, [&](const Module &module) {
          return module.isSelected && (!module.isBuiltApart || modules.size() == 1);
        }))
      return Error::success();
    std::vector<std::string> names;
    names.reserve(modules.size());
    for (const Module &module : modules)
      names.push_back(module.target->label.empty() ? module.name : module.target->label);
    return fail(choice.target.empty() ? Msg::NoDefaultLinks : Msg::NoSuchTarget, choice.target,
                names);
  }

  Error openFiles() {
    std::vector<InputPath> paths;
    for (auto [module, origin] : llvm::zip(modules, origins)) {
      if (!module.isSelected && origin.build->system == BuildSystem::Bazel &&
          origin.step->isOptional && module.kind == ModuleKind::Dll)
        module.link->inputs.clear();
      if (module.kind == ModuleKind::StaticLibrary) {
        TRY(prepareArchive(module, paths));
        continue;
      }
      for (const LinkInput &input : module.link->inputs)
        if (!module.isBuiltApart && !writerOf(input.path) &&
            files.try_emplace(pathKey(input.path)).second)
          paths.push_back({input.path});
    }
    TRY_SET(std::vector<InputFile> opened, openInputFiles(paths));
    for (InputFile &file : opened) {
      std::string key = pathKey(file.path);
      files[key] = std::move(file);
    }
    for (Module &module : modules)
      if (auto file = files.find(pathKey(module.outputs.image));
          module.kind == ModuleKind::StaticLibrary && file != files.end())
        module.inputs.files = {file->second};
    return Error::success();
  }

  Error prepareArchive(Module &library, std::vector<InputPath> &paths) {
    const std::string &path = library.outputs.image;
    if (!library.unbuiltInputs.empty()) {
      library.isOutOfDate = false;
      return Error::success();
    }
    std::vector<std::string> objects;
    for (const LinkInput &input : library.link->inputs)
      objects.push_back(input.path);
    library.isOutOfDate |= !pathExists(path) || llvm::any_of(objects, [&](StringRef object) {
      return isNewer(object, path);
    });
    if (library.isOutOfDate) {
      TRY_SET(files[pathKey(path)], archiveOf(path, objects));
    } else {
      paths.push_back({path});
    }
    return Error::success();
  }

  // A build may copy an import library, and link with the copy.
  Expected<Module *> originalOf(const InputFile &file) {
    bool isInBuild = llvm::any_of(builds, [&](const Build &build) {
      return !build.folder.empty() && isWithin(build.folder, file.path);
    });
    if (file.contents != Contents::ImportLibrary || (!isInBuild && !project.isTensorFlow))
      return nullptr;
    TRY_SET(ExportTable table, readImportLibrary(*file.archive, file.path));
    for (Module &dll : modules)
      if (dll.kind == ModuleKind::Dll && isSameModule(dll.name, table.module) &&
          canLinkTogether(dll.machine, file.machine) &&
          (dll.isBuiltApart ? mayBeCopyOfImportLibrary(table, dll) : isInBuild))
        return &dll;
    return nullptr;
  }

  Error takeInput(Module &module, const LinkInput &input) {
    Module *writer = writerOf(input.path);
    auto file = files.find(pathKey(input.path));
    if (!writer) {
      TRY_SET(writer, originalOf(file->second));
      if (writer && !writer->isBuiltApart)
        writer->outputs.importLibraryCopy = input.path;
    }
    if (writer && writer->isBuiltApart)
      librariesOfDllApart.insert(input.path);
    // What is unknown or missing of a library that is yet to make is so of this link too.
    if (writer && writer->isOutOfDate) {
      LinkCommand &link = *module.link;
      link.doubts.insert(writer->link->doubts.begin(), writer->link->doubts.end());
      llvm::append_range(link.librariesNotFound, writer->link->librariesNotFound);
      llvm::append_range(link.filesNotFound, writer->link->filesNotFound);
    }
    if (writer && writer->kind != ModuleKind::StaticLibrary) {
      if (pathKey(input.path) == pathKey(writer->outputs.image))
        return fail(Msg::ImageIsNoInput, input.path, module.name, writer->outputs.importLibrary);
      module.inputs.files.push_back(importLibraryOf(writer->outputs.importLibrary, {}));
      module.inputs.files.back().machine = writer->machine;
    } else if (file == files.end()) {
      llvm::append_range(module.unbuiltInputs, writer->unbuiltInputs);
    } else if (file->second.contents == Contents::NotForWindows || file->second.image) {
      // A rule must write each of its outputs, so one that has nothing to say writes an empty file.
      if (file->second.kind != FileKind::Empty || module.target->system != BuildSystem::Bazel)
        return fail(Msg::NotAnInputOfLink, input.path, module.name, whyNotAnInput(file->second));
    } else {
      module.inputs.files.push_back(file->second);
      module.inputs.files.back().isWholeArchive = input.isWholeArchive;
    }
    return Error::success();
  }

  Error takeInputs(Module &module) {
    // A linker reads a file once, however often it is named.
    llvm::MapVector<std::string, LinkInput, std::map<std::string, unsigned>> inputs;
    for (const LinkInput &input : module.link->inputs)
      inputs.try_emplace(pathKey(input.path), input).first->second.isWholeArchive |=
          input.isWholeArchive;
    for (const auto &[key, input] : inputs)
      TRY(takeInput(module, input));
    for (const InputFile &file : module.inputs.files)
      if (module.machine == Machine::Unknown)
        module.machine = file.machine;
    return Error::success();
  }

  // A log has a link's errors after its command, and before the next.
  void takeLoggedSymbols(const BuildSources &sources) {
    std::map<std::pair<size_t, unsigned>, Module *> byPlace;
    for (const BuildStep &step : sources.steps)
      if (auto log = sources.logOfStep.find(pathKey(step.command.output));
          log != sources.logOfStep.end())
        byPlace[{log->second, step.line}] = writerOf(step.command.output);
    for (auto [number, log] : llvm::enumerate(project.logs))
      for (const LoggedSymbol &symbol : log.symbols)
        if (auto next = byPlace.upper_bound({number, symbol.line});
            next != byPlace.begin() && std::prev(next)->first.first == number)
          std::prev(next)->second->loggedSymbols.push_back(symbol);
  }

  Project project;
  std::vector<Module> &modules = project.modules;
  std::deque<Build> builds;
  const BuildStep noStep;
  /// One for each module.
  std::vector<Origin> origins;
  /// Both are by pathKey: the module that writes each output, and the files that have been opened.
  std::map<std::string, size_t> writers;
  std::map<std::string, InputFile> files;
  std::map<ToolChoice, std::vector<std::string>> installedFolders;
  /// The import libraries through which the links take the DLL that is built apart.
  std::set<std::string> librariesOfDllApart;
};

} // namespace

Expected<Project> discoverBuilds(const BuildSources &sources, const BuildChoice &choice,
                                 bool relinks, Diagnostics &diagnostics) {
  std::vector<Build> builds;
  for (const std::string &path : sources.builds) {
    TRY_SET(builds.emplace_back(), readBuild(path, choice));
    if (choice.staleObjects)
      builds.back().staleObjects = *choice.staleObjects;
  }
  builds.push_back({.steps = sources.steps});
  Project start;
  if (auto checkout = sources.checkout ? sources.checkout : checkoutAmong(builds, choice)) {
    TRY_SET(start, discoverCheckout(*checkout, builds, relinks, diagnostics));
  }
  ProjectBuilder builder(std::move(start));
  for (Build &build : builds)
    builder.addBuild(std::move(build));
  return builder.finish(sources, choice, relinks, diagnostics);
}

} // namespace defsmith
