#include "actions/link_plan.h"

#include "actions/linker.h"
#include "link/export_file.h"
#include "link/object_set.h"
#include "support/path.h"
#include "symbol/c_runtime.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// A guessed name must never cost the user a file: mylib.lib may be the static library itself.
Error checkReplaceable(const Module &dll, const std::string &path, ExportSource kind) {
  if (!hasContent(path) || isSameFile(path, dll.exportFile(kind)))
    return Error::success();
  std::optional<ExportFile> old = llvm::expectedToOptional(readExportFile(path));
  if (old && old->table.source == kind)
    return Error::success();
  return fail(Msg::OutputIsOtherFile, path, kind == ExportSource::Image ? "DLL" : "import library");
}

// Leaves out the options that name outputs, and works out where the PDB goes.
void takeArguments(ArrayRef<std::string> arguments, LinkPlan &plan) {
  StringRef folder = plan.linker.folder;
  for (const std::string &argument : arguments) {
    std::optional<LinkerOption> option = asLinkerOption(argument);
    if (option && option->name == "debug")
      plan.pdb = option->value.equals_insensitive("none") ? ""
                 : plan.pdb.empty()                       ? withExtension(plan.dll, "pdb")
                                                          : plan.pdb;
    if (!option || !llvm::is_contained<StringRef>({"out", "implib", "def", "pdb", "ilk", "map",
                                                   "incremental", "manifestfile", "ltcgout"},
                                                  option->name))
      plan.linker.arguments.push_back(argument);
  }
  for (const std::string &argument : arguments)
    if (auto option = asLinkerOption(argument);
        option && option->name == "pdb" && !plan.pdb.empty())
      plan.pdb = findIgnoringCase(folder, option->value).value_or(joinPath(folder, option->value));
}

// As the user wrote it, unless the linker runs elsewhere or would take it for something else.
std::string asLinkerInput(StringRef path, const LinkPlan &plan) {
  bool isPlain = plan.linker.folder.empty() && !path.starts_with("-") && !path.starts_with("@");
  return isPlain ? path.str() : absolutePath(path);
}

// The files that were given beside the argument file, or without one.
void addOtherFiles(const Module &dll, LinkPlan &plan) {
  std::set<std::string> replayed;
  if (dll.link)
    for (const LinkInput &input : dll.link->inputs)
      replayed.insert(input.path);
  for (const InputFile &file : dll.inputs.files) {
    bool isLinkable = file.contents == Contents::Objects ||
                      file.contents == Contents::ImportLibrary || file.kind == FileKind::Resource;
    if (isLinkable && !replayed.contains(file.path))
      plan.linker.arguments.push_back(asLinkerInput(file.path, plan));
  }
}

// The entry point comes from the C runtime. Objects that ask for no runtime have none.
Expected<bool> lacksEntryPoint(const Module &dll, const LinkPlan &plan) {
  if (hasLinkerOption(plan.linker.arguments, "entry") ||
      hasLinkerOption(plan.linker.arguments, "noentry"))
    return false;
  if (dll.outputs.previous)
    return !dll.outputs.previous->hasEntryPoint;
  TRY_SET(std::vector<Hit> entryPoints,
          ObjectSet(dll).search([](StringRef name) { return name.contains("DllMain"); }));
  return entryPoints.empty() && dll.runtime.library.empty() && !dll.inputs.hasOpaqueCode();
}

// A build names the system's libraries in its options. Without those, the old DLL shows which.
void addSystemLibraries(const Image &old, std::vector<std::string> folders, LinkPlan &plan) {
  llvm::append_range(folders, foldersOfLibVariable());
  std::set<std::string> libraries;
  for (const Import &import : old.imports)
    libraries.insert(StringRef(withExtension(import.module, "lib")).lower());
  for (const std::string &library : libraries)
    if (isSystemLibrary(library) && library != "msvcrt.lib" &&
        llvm::any_of(folders, [&](StringRef folder) {
          return findIgnoringCase(folder, library).has_value();
        }))
      plan.linker.arguments.push_back("/DEFAULTLIB:" + library);
}

// Without the build's options, the old DLL shows some of them. The user's own come later, and win.
std::vector<std::string> optionsShownBy(const Image &old, StringRef dll) {
  std::vector<std::string> options = old.options;
  std::string pdb =
      joinPath(parentOf(dll), llvm::sys::path::filename(old.pdb, llvm::sys::path::Style::windows));
  if (StringRef(pdb).ends_with_insensitive(".pdb"))
    options.push_back("/PDB:" + absolutePath(pdb));
  return options;
}

LinkerKind linkerFor(const FileSet &library) {
  LinkerKind kind = LinkerKind::Either;
  for (const InputFile &file : library.files) {
    for (const ArchiveMember &member : file.archive->members) {
      if (member.kind == FileKind::LtcgObject)
        kind = LinkerKind::Microsoft;
      if (member.kind == FileKind::Bitcode)
        kind = LinkerKind::Lld;
    }
  }
  return kind;
}

// A /GL object links only with the very toolset that compiled it.
ToolChoice toolsOf(const Module &module) {
  ToolChoice tools = module.link ? module.link->tools.value_or(ToolChoice()) : ToolChoice();
  tools.machine = module.machine;
  for (const InputFile &file : module.inputs.files)
    for (const Object &object : file.archive->objects)
      if (StringRef version = toolsetVersionIn(object.directives.compiler); !version.empty())
        tools.toolset = version;
  return tools;
}

Expected<std::string> findLinkerOf(const Module &module, StringRef chosen) {
  return findLinker(chosen, linkerFor(module.inputs), toolsOf(module));
}

// A link that ran on Windows may spell a file in any letter case, which lld-link elsewhere will
// not.
std::vector<std::string> argumentsOf(const LinkCommand &link) {
  std::vector<std::string> arguments = link.arguments;
  for (std::string &argument : arguments)
    if (!onWindows && link.tools && !asLinkerOption(argument))
      if (std::optional<std::string> found = findLinkInput(link, argument))
        argument = absolutePath(*found);
  return arguments;
}

// Consumers may link with other copies of the import library, which must not go stale.
void addCopiesAndLists(const Module &dll, LinkPlan &plan) {
  for (const ExportTable &table : dll.exports) {
    if (table.source == ExportSource::ImportLibrary &&
        !isSameFile(table.path, plan.importLibrary) && isSameModule(table.module, dll.name) &&
        !llvm::is_contained(plan.importLibraryCopies, table.path))
      plan.importLibraryCopies.push_back(table.path);
    if (table.source == ExportSource::List && table.path != dll.list.path) {
      bool isTheLinks = dll.link && isSameFile(table.path, dll.link->list);
      plan.otherLists.insert(isTheLinks ? plan.otherLists.begin() : plan.otherLists.end(),
                             table.path);
    }
  }
}

LinkPlan planOutputs(const Module &dll) {
  LinkPlan plan{.module = &dll,
                .dll = dll.outputs.image,
                .importLibrary = dll.outputs.importLibrary,
                .dropped = dll.list.formerEntries};
  if (!dll.outputs.importLibraryCopy.empty())
    plan.importLibraryCopies = {dll.outputs.importLibraryCopy};
  return plan;
}

// The program that the build names, unless that is not on this machine and another will do.
Expected<std::string> findToolOf(const Module &module, const RelinkOptions &options) {
  const LinkCommand &link = *module.link;
  bool isLibrarian = module.kind == ModuleKind::StaticLibrary;
  if (!isLibrarian && !options.linker.empty())
    return findLinkerOf(module, options.linker);
  bool isBare = fileNameOf(link.program) == link.program;
  // A bare `link` may be coreutils' on PATH.
  if (isBare && link.isMicrosofts())
    return findLinkerOf(module, onWindows ? "link.exe" : "");
  std::string program = isBare ? link.program : joinPath(link.folder, link.program);
  if (std::optional<std::string> found = program.empty() ? std::nullopt : findProgram(program))
    return *found;
  return link.program.empty() && module.target->command ? findLinker("", LinkerKind::Lld, {})
                                                        : findLinkerOf(module, "");
}

Expected<LinkPlan> planOwnCommand(const Module &module, const DiagnosedLink &diagnosed,
                                  const RelinkOptions &options) {
  const LinkCommand &link = *module.link;
  LinkPlan plan = planOutputs(module);
  TRY_SET(std::string tool, findToolOf(module, options));
  plan.linker = {{tool}, link.folder, link.environment};
  std::vector<std::string> arguments = argumentsOf(link);
  if (module.kind == ModuleKind::StaticLibrary) {
    if (!StringRef(toolName(tool)).ends_with("lib") && !hasLinkerOption(link.arguments, "lib"))
      plan.linker.arguments.emplace_back("/lib");
    takeArguments(arguments, plan);
    return plan;
  }
  llvm::append_range(arguments, options.flags);
  takeArguments(arguments, plan);
  plan.linker.arguments.emplace_back("/INCREMENTAL:NO");
  for (const std::string &folder : link.libraryFolders)
    plan.linker.arguments.push_back("/LIBPATH:" + absolutePath(folder));
  plan.usesList = module.list.feedsLink || !diagnosed.edit.empty();
  addCopiesAndLists(module, plan);
  return plan;
}

// Such a link takes minutes, and proves nothing unless the DLL has to change.
bool isLeftAlone(const Module &module, const DiagnosedLink &diagnosed) {
  bool hasList = module.list.bytes || !diagnosed.edit.empty();
  return module.isBuiltApart && (!hasList || (diagnosed.edit.empty() && !diagnosed.awaitsRelink &&
                                              pathExists(module.outputs.image)));
}

Expected<LinkPlan> planLinkApart(const Module &dll, const DiagnosedLink &diagnosed,
                                 const RelinkOptions &options, bool runsBuild) {
  TRY_SET(LinkPlan plan, runsBuild ? planBuild(dll) : planReplay(dll, options));
  plan.dropped.merge(diagnosed.edit.droppedNames());
  plan.keepsOldExports = true;
  return plan;
}

// Plans each link once, after those whose outputs it reads.
struct BuildLinkPlanner {
  Expected<std::optional<size_t>> add(size_t index) {
    const Module &module = project.modules[index];
    const DiagnosedLink &diagnosed = diagnosis.links[index];
    if (!positions.try_emplace(index).second)
      return positions[index];
    std::vector<size_t> needed = diagnosed.providers;
    std::erase_if(needed, [&](size_t other) {
      return isLeftAlone(project.modules[other], diagnosis.links[other]);
    });
    for (auto [other, library] : llvm::enumerate(project.modules))
      if (library.isOutOfDate && module.kind != ModuleKind::StaticLibrary &&
          std::ranges::count(module.inputs.files, library.inputs.files.front().archive,
                             &InputFile::archive) > 0)
        needed.push_back(other);
    TRY_SET(LinkPlan plan, module.isBuiltApart
                               ? planLinkApart(module, diagnosed, options, runsBuild)
                               : planOwnCommand(module, diagnosed, options));
    bool canRun =
        module.unbuiltInputs.empty() && !diagnosed.isPastExportLimit && !diagnosed.awaitsCompile;
    for (size_t other : needed) {
      TRY_SET(std::optional<size_t> position, add(other));
      canRun &= position.has_value();
      plan.prerequisites.push_back(position.value_or(0));
    }
    if (canRun) {
      positions[index] = plans.size();
      plans.push_back(std::move(plan));
    }
    return positions[index];
  }

  const Project &project;
  const BuildDiagnosis &diagnosis;
  const RelinkOptions &options;
  bool runsBuild;
  std::vector<LinkPlan> plans;
  /// For each module that has been looked at, its place in `plans`; nothing if it cannot run.
  std::map<size_t, std::optional<size_t>> positions;
};

} // namespace

Expected<std::vector<LinkPlan>> planBuildLinks(const Project &project,
                                               const BuildDiagnosis &diagnosis,
                                               const RelinkOptions &options, bool runsBuild) {
  BuildLinkPlanner planner{project, diagnosis, options, runsBuild};
  for (auto [index, module] : llvm::enumerate(project.modules))
    if (module.isSelected && module.kind != ModuleKind::StaticLibrary &&
        !isLeftAlone(module, diagnosis.links[index]))
      TRY(planner.add(index).takeError());
  return std::move(planner.plans);
}

Expected<LinkPlan> planReplay(const Module &dll, const RelinkOptions &options) {
  bool isFromBazel = dll.target && !dll.link->program.empty();
  TRY_SET(std::string linker,
          isFromBazel ? findToolOf(dll, options) : findLinkerOf(dll, options.linker));
  if (dll.outputs.ambiguity)
    return makeError(*dll.outputs.ambiguity);
  LinkPlan plan = planOutputs(dll);
  const std::optional<Image> &old = dll.outputs.previous;
  if (old ? !old->isDll : StringRef(plan.dll).ends_with_insensitive(".exe"))
    return fail("{}: is a program, and defsmith relinks only DLLs", plan.dll);
  addCopiesAndLists(dll, plan);

  plan.linker = {
      {linker, "/NOLOGO", "/DLL", "/INCREMENTAL:NO", "/MACHINE:" + machineName(dll.machine).str()}};
  plan.isGuessed = !dll.link || dll.link->output.empty() || dll.link->lacksOptions;
  std::vector<std::string> arguments;
  if (plan.isGuessed && old)
    arguments = optionsShownBy(*old, plan.dll);
  if (dll.link) {
    plan.linker.folder = dll.link->folder;
    plan.linker.environment = dll.link->environment;
    llvm::append_range(arguments, argumentsOf(*dll.link));
  }
  llvm::append_range(arguments, options.flags);
  takeArguments(arguments, plan);
  addOtherFiles(dll, plan);
  // These come before LIB, which the default developer prompt fills with x86's.
  std::vector<std::string> folders;
  if (llvm::none_of(plan.linker.environment, [](StringRef one) { return one.starts_with("LIB="); }))
    folders = findInstalledTools(toolsOf(dll)).libraryFolders;
  if (plan.isGuessed && old)
    addSystemLibraries(*old, folders, plan);
  TRY_SET(bool noEntry, lacksEntryPoint(dll, plan));
  if (noEntry)
    plan.linker.arguments.emplace_back("/NOENTRY");
  for (const std::string &folder : folders)
    plan.linker.arguments.push_back("/LIBPATH:" + folder);

  if (!options.outFolder.empty()) {
    for (std::string *output : {&plan.dll, &plan.importLibrary, &plan.pdb})
      if (!output->empty())
        *output = joinPath(options.outFolder, fileNameOf(*output));
    plan.importLibraryCopies.clear();
  }
  TRY(checkReplaceable(dll, plan.dll, ExportSource::Image));
  TRY(checkReplaceable(dll, plan.importLibrary, ExportSource::ImportLibrary));
  return plan;
}

LinkPlan planBuild(const Module &dll) {
  LinkPlan plan = planOutputs(dll);
  plan.build = dll.target->command;
  return plan;
}

} // namespace defsmith
