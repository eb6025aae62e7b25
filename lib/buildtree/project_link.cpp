#include "buildtree/project_link.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

namespace defsmith {
namespace {

namespace paths = llvm::sys::path;

// A setting of Link, and the option that it gives if it has this value. Without a value, the option
// is given once for each of the setting's parts, which follows it.
struct OptionRule {
  StringRef setting;
  StringRef value;
  StringRef option;
};

constexpr OptionRule optionRules[] = {
    {"IgnoreAllDefaultLibraries", "true", "/NODEFAULTLIB"},
    {"IgnoreSpecificDefaultLibraries", "", "/NODEFAULTLIB:"},
    {"ForceSymbolReferences", "", "/INCLUDE:"},
    {"DelayLoadDLLs", "", "/DELAYLOAD:"},
    {"EntryPointSymbol", "", "/ENTRY:"},
    {"NoEntryPoint", "true", "/NOENTRY"},
    {"SubSystem", "Console", "/SUBSYSTEM:CONSOLE"},
    {"SubSystem", "Windows", "/SUBSYSTEM:WINDOWS"},
    {"SubSystem", "Native", "/SUBSYSTEM:NATIVE"},
    {"ForceFileOutput", "Enabled", "/FORCE"},
    {"ForceFileOutput", "MultiplyDefinedSymbolOnly", "/FORCE:MULTIPLE"},
    {"ForceFileOutput", "UndefinedSymbolOnly", "/FORCE:UNRESOLVED"},
    {"TreatLinkerWarningAsErrors", "true", "/WX"},
    {"OptimizeReferences", "true", "/OPT:REF"},
    {"EnableCOMDATFolding", "true", "/OPT:ICF"},
    {"ImageHasSafeExceptionHandlers", "true", "/SAFESEH"},
    {"ImageHasSafeExceptionHandlers", "false", "/SAFESEH:NO"},
    {"LargeAddressAware", "true", "/LARGEADDRESSAWARE"},
    {"RandomizedBaseAddress", "false", "/DYNAMICBASE:NO"},
    {"CETCompat", "true", "/CETCOMPAT"},
    {"BaseAddress", "", "/BASE:"},
    {"StackReserveSize", "", "/STACK:"},
};

bool isLinkable(StringRef path) {
  return llvm::is_contained({".obj", ".res", ".lib"}, paths::extension(path).lower());
}

// A module keeps its extension. So does a header, in the versions that take it for a header unit.
std::string objectNameOf(StringRef source, StringRef folder) {
  std::string whole = paths::filename(source, paths::Style::windows).str() + ".obj";
  std::string extension = paths::extension(source, paths::Style::windows).lower();
  bool keepsExtension = extension == ".ixx" || extension == ".cppm" ||
                        (extension.starts_with(".h") && findIgnoringCase(folder, whole));
  return keepsExtension ? whole : paths::stem(source, paths::Style::windows).str() + ".obj";
}

void addDoubtsAbout(StringRef type, const EvaluatedProject &project, Doubts &doubts) {
  if (auto found = project.doubtsByType.find(type.lower()); found != project.doubtsByType.end())
    doubts.insert(found->second.begin(), found->second.end());
}

// The items of a type that this configuration builds.
std::vector<const ProjectItem *> builtItems(const EvaluatedProject &project, StringRef type,
                                            Doubts &doubts) {
  addDoubtsAbout(type, project, doubts);
  std::vector<const ProjectItem *> items;
  for (const ProjectItem &item : project.items(type)) {
    Value isExcluded = item.get("ExcludedFromBuild");
    addOpenDoubts(doubts, isExcluded.doubts);
    if (!isExcluded.is("true"))
      items.push_back(&item);
  }
  return items;
}

// One that could not be evaluated only matters if a library is then not found, which is reported.
std::vector<std::string> libraryPathOptions(const EvaluatedProject &project, const Value &folders) {
  std::vector<std::string> options;
  for (StringRef folder : folders.list())
    if (!folder.contains("$("))
      options.push_back("/LIBPATH:" + project.resolve(folder.trim('"')));
  return options;
}

class LinkBuilder {
public:
  LinkBuilder(const EvaluatedProject &project, ModuleKind kind, ProjectFinder find)
      : project(project), kind(kind), find(find),
        tool(kind == ModuleKind::StaticLibrary ? "Lib" : "Link"),
        link{.source = shortPath(project.path),
             .folder = parentOf(project.path),
             .doubts = project.doubts} {}

  LinkCommand build() {
    add("/OUT:" + project.resolve(setting("OutputFile").plain()));
    std::string machine = setting("TargetMachine").plain();
    add("/MACHINE:" + (machine.starts_with("Machine")
                           ? machine.substr(std::strlen("Machine"))
                           : project.property("PlatformTarget").plain()));
    addLibraryFolders();
    addDependencies();
    if (kind != ModuleKind::StaticLibrary)
      addLinkerOptions();
    addWords(setting("AdditionalOptions").plain());
    for (const CompiledFile &file : compiledFilesOf(project, link.doubts))
      add(file.path);
    for (StringRef type : {StringRef("Object"), StringRef("Library"), StringRef("Resource"), tool})
      for (const ProjectItem *item : builtItems(project, type, link.doubts))
        add(item->path);
    addReferences(project);
    std::erase_if(link.arguments, [](StringRef argument) { return argument.contains("$("); });
    readPathOptions(link);
    return std::move(link);
  }

private:
  void add(std::string argument) { link.arguments.push_back(std::move(argument)); }

  Value take(Value value) {
    link.doubts.insert(value.doubts.begin(), value.doubts.end());
    return value;
  }
  Value setting(StringRef name) { return take(project.setting(tool, name)); }

  void addWords(StringRef text) {
    llvm::BumpPtrAllocator storage;
    llvm::StringSaver saver(storage);
    llvm::SmallVector<StringRef> words;
    llvm::cl::TokenizeWindowsCommandLineNoCopy(text, saver, words);
    for (StringRef word : words)
      add(word.str());
  }

  void addLibraryFolders() {
    for (const Value &folders :
         {project.setting(tool, "AdditionalLibraryDirectories"), project.property("LibraryPath")}) {
      llvm::append_range(link.arguments, libraryPathOptions(project, folders));
      llvm::copy_if(folders.doubts, std::inserter(link.doubts, link.doubts.end()),
                    [](const Doubt &doubt) { return doubt.kind == Doubt::Kind::Unset; });
    }
  }

  void addDependencies() {
    for (StringRef entry : setting("AdditionalDependencies").list()) {
      StringRef path = entry.trim('"');
      if (asLinkerOption(entry)) {
        addWords(entry);
      } else if (path.contains('*') &&
                 isFolder(project.resolve(paths::parent_path(path, paths::Style::windows)))) {
        llvm::append_range(link.arguments, expandProjectWildcards(link.folder, path));
      } else {
        bool isSought =
            !paths::has_root_path(path, paths::Style::windows) && !path.starts_with(".");
        add(isSought ? path.str() : project.resolve(path));
      }
    }
  }

  void addLinkerOptions() {
    if (kind == ModuleKind::Dll)
      add("/DLL");
    if (project.property("ApplicationType").is("Windows Store"))
      link.doubts.insert({Doubt::Kind::Expression, "the defaults of a Store app", {project.path}});
    add("/IMPLIB:" + importLibraryOf(project));
    if (std::string list = setting("ModuleDefinitionFile").plain(); !list.empty())
      add("/DEF:" + project.resolve(StringRef(list).trim('"')));
    for (const OptionRule &rule : optionRules) {
      if (!rule.value.empty() && setting(rule.setting).is(rule.value))
        add(rule.option.str());
      if (rule.value.empty())
        for (const std::string &part : setting(rule.setting).list())
          add(rule.option.str() + part);
    }
    if (hasLinkerOption(link.arguments, "delayload"))
      add("delayimp.lib");
    if (!project.setting(tool, "GenerateDebugInformation").is("false")) {
      add("/DEBUG");
      add("/PDB:" + project.resolve(project.setting(tool, "ProgramDatabaseFile").plain()));
    }
    if (!project.property("GenerateManifest").is("false"))
      add("/MANIFEST:EMBED");
    // MFC's library has the wWinMain, where a linker does not look when it chooses how to start.
    Value mfc = project.property("UseOfMfc");
    if (kind == ModuleKind::Program && (mfc.is("Dynamic") || mfc.is("Static")) &&
        project.property("CharacterSet").is("Unicode") && setting("SubSystem").is("Windows") &&
        !hasLinkerOption(link.arguments, "entry"))
      add("/ENTRY:wWinMainCRTStartup");
  }

  std::string importLibraryOf(const EvaluatedProject &owner) {
    std::string path = take(owner.setting("Link", "ImportLibrary")).plain();
    if (path.empty())
      path = withExtension(owner.setting("Link", "OutputFile").plain(), "lib");
    return owner.resolve(path);
  }

  // A static library that does not take in what it refers to leaves that to whatever links with it.
  void addReferences(const EvaluatedProject &referrer) {
    for (const ProjectItem *reference : builtItems(referrer, "ProjectReference", link.doubts)) {
      const EvaluatedProject *other = find(reference->path);
      bool isTaken = !take(reference->get("LinkLibraryDependencies")).is("false");
      if (!other || isTaken != (&referrer == &project) || !referred.insert(other).second ||
          other->property("IgnoreImportLibrary").is("true") || !kindOfProject(*other))
        continue;
      if (kindOfProject(*other) != ModuleKind::StaticLibrary) {
        add(importLibraryOf(*other));
        continue;
      }
      if (reference->get("UseLibraryDependencyInputs").is("true"))
        for (const CompiledFile &file : compiledFilesOf(*other, link.doubts))
          add(file.path);
      else
        add(other->resolve(take(other->setting("Lib", "OutputFile")).plain()));
      if (kind != ModuleKind::StaticLibrary)
        addReferences(*other);
    }
  }

  const EvaluatedProject &project;
  ModuleKind kind;
  ProjectFinder find;
  /// The type of item whose settings count.
  StringRef tool;
  LinkCommand link;
  std::set<const EvaluatedProject *> referred{&project};
};

} // namespace

std::optional<ModuleKind> kindOfProject(const EvaluatedProject &project) {
  if (Value system = project.property("ApplicationType");
      system.is("Linux") || system.is("Android"))
    return std::nullopt;
  Value type = project.property("ConfigurationType");
  if (type.is("DynamicLibrary"))
    return ModuleKind::Dll;
  if (type.is("StaticLibrary"))
    return ModuleKind::StaticLibrary;
  return type.is("Application") ? std::optional(ModuleKind::Program) : std::nullopt;
}

std::vector<CompiledFile> compiledFilesOf(const EvaluatedProject &project, Doubts &doubts) {
  std::vector<CompiledFile> files;
  for (StringRef type : {"ClCompile", "MASM", "MARMASM", "ResourceCompile"}) {
    for (const ProjectItem *item : builtItems(project, type, doubts)) {
      Value name =
          item->get(type == "ResourceCompile" ? "ResourceOutputFileName" : "ObjectFileName");
      doubts.merge(name.doubts);
      std::string path = name.plain();
      if (path == withFinalSlash(path))
        path += objectNameOf(item->include, project.resolve(path));
      files.push_back({project.resolve(path), item->path, type == "ClCompile" ? item : nullptr});
    }
  }
  for (const ProjectItem *item : builtItems(project, "CustomBuild", doubts))
    for (const std::string &output : item->get("Outputs").list())
      if (isLinkable(output) && !item->get("LinkObjects").is("false"))
        files.push_back({project.resolve(output), item->path});
  std::map<std::string, std::string> sources;
  for (const CompiledFile &file : files)
    if (StringRef first = sources.try_emplace(pathKey(file.path), file.source).first->second;
        first != file.source)
      doubts.insert({Doubt::Kind::Collision,
                     fmt::format("{} and {}", shortPath(first), shortPath(file.source)),
                     {project.path}});
  // MSBuild then compiles files of its own making, each of which includes several sources.
  if (project.property("EnableUnitySupport").is("true"))
    doubts.insert({Doubt::Kind::Expression, "the files of a unity build", {project.path}});
  return files;
}

std::vector<std::string> customOutputsOf(const EvaluatedProject &project) {
  std::vector<std::string> outputs;
  for (const ProjectItem &item : project.items("CustomBuild"))
    for (const std::string &output : item.get("Outputs").list())
      outputs.push_back(project.resolve(output));
  return outputs;
}

std::vector<std::string> libraryPathOptionsOf(const EvaluatedProject &project) {
  return libraryPathOptions(project, project.property("LibraryPath"));
}

LinkCommand linkOfProject(const EvaluatedProject &project, ModuleKind kind, ProjectFinder find) {
  return LinkBuilder(project, kind, find).build();
}

} // namespace defsmith
