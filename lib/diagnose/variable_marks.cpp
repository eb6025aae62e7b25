#include "diagnose/variable_marks.h"

#include "diagnose/routing.h"
#include "headers/variables.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// A folder above the sources may be a home folder.
constexpr size_t mostFolders = 50000;

/// What an object of some link has to do with the variables.
struct ObjectUse {
  ObjectRef ref;
  size_t source = 0;
  std::set<std::string> defined;
  std::set<std::string> readDirectly;
  std::set<std::string> imported;
};

// Without what the builds in it generate, which an edit would not outlast.
std::vector<std::string> projectFilesBelow(StringRef root) {
  size_t folders = 0;
  auto skips = [&](StringRef folder) {
    StringRef name = llvm::sys::path::filename(folder);
    return name.starts_with(".") || name.starts_with("bazel-") || name == "CMakeFiles" ||
           name == "node_modules" || name == "vcpkg_installed" || isBuildFolder(folder) ||
           ++folders > mostFolders;
  };
  return llvm::expectedToOptional(filesBelow(root, skips)).value_or(std::vector<std::string>());
}

class Gatherer {
public:
  Gatherer(const BuildModel &build, const std::map<VariableKey, SharedVariable> &variables)
      : build(build), modules(build.project.modules), variables(variables),
        files(objectFilesOf(build)) {}

  Expected<VariableMarks> plan(const std::string &macro) {
    VariableRequest request{.macro = macro};
    TRY_SET(request.sources, readCompilations(build.project));
    TRY(findUses(request.sources));
    std::vector<size_t> dlls;
    std::set<std::string> roots;
    for (size_t index : llvm::seq(modules.size())) {
      VariablesOfDll dll = variablesOf(index);
      if (dll.variables.empty())
        continue;
      for (const auto &[name, variable] : dll.variables)
        roots.insert(rootOf(modules[index], request.sources[variable.definer].source));
      dlls.push_back(index);
      request.dlls.push_back(std::move(dll));
    }
    if (dlls.empty())
      return VariableMarks();
    for (const std::string &root : roots)
      llvm::append_range(request.files, projectFilesBelow(root));

    TRY_SET(VariablePatch planned, planVariablePatch(request));
    VariableMarks marks{std::move(planned.patch)};
    for (auto [index, marked] : llvm::zip(dlls, planned.dlls)) {
      for (const auto &[name, isExported] : marked.variables)
        marks.variables[{index, name}] = isExported;
      for (const auto &[define, targets] : marked.defines)
        marks.defines.push_back({index, define, targets});
    }
    return marks;
  }

private:
  // An archive has the path of a member as its librarian was given it, or only the file's name.
  std::string pathOfMember(const InputFile &file, uint32_t member) const {
    std::string name = llvm::sys::path::convert_to_slash(file.archive->members[member].name,
                                                         llvm::sys::path::Style::windows);
    std::string found;
    for (const Module &library : modules)
      if (library.kind == ModuleKind::StaticLibrary &&
          std::ranges::count(library.inputs.files, file.archive, &InputFile::archive) > 0)
        for (const LinkInput &input : library.link->inputs)
          if (fileNameOf(input.path) == fileNameOf(name) &&
              (found.empty() || StringRef(pathKey(input.path)).ends_with_insensitive(name)))
            found = input.path;
    return found;
  }

  Error findUses(ArrayRef<Compilation> compilations) {
    std::map<std::string, size_t> byObject;
    for (auto [source, compilation] : llvm::enumerate(compilations))
      byObject.try_emplace(compilation.object, source);
    ObjectSet all(files);
    std::vector<ObjectId> ids;
    for (ObjectId id : all.all()) {
      const InputFile &file = all.fileOf(id);
      auto found =
          byObject.find(realPath(file.isLooseObject() ? file.path : pathOfMember(file, id.member)));
      if (found == byObject.end())
        continue;
      ids.push_back(id);
      uses.push_back({all.refOf(id), found->second});
      sourcesByFile[file.archive.get()].insert(found->second);
    }
    NameSet names;
    for (const VariableKey &key : llvm::make_first_range(variables))
      names.insert(key.second);
    return all.forEachObject(ids, {.internal = false}, [&](size_t position, const Object &object) {
      ObjectUse &use = uses[position];
      for (const Definition &definition : object.definitions)
        if (definition.linkage != Linkage::Internal && names.contains(definition.name))
          use.defined.emplace(definition.name);
      for (StringRef name : object.references)
        if (bool isImported = consumeImportPrefix(name); names.contains(name))
          (isImported ? use.imported : use.readDirectly).emplace(name);
    });
  }

  // Those of its objects, and of all the members of its static libraries.
  SourceSet sourcesOf(size_t module) const {
    SourceSet sources;
    for (const InputFile &file : llvm::concat<const InputFile>(modules[module].inputs.files,
                                                               build.links[module].outcome.files))
      if (auto found = sourcesByFile.find(file.archive.get()); found != sourcesByFile.end())
        sources.insert(found->second.begin(), found->second.end());
    return sources;
  }

  // Whether its link takes a definition, or it is a library that has one.
  bool hasOwnCopy(size_t module, const std::set<ObjectRef> &definers) const {
    const LinkOutcome &outcome = build.links[module].outcome;
    if (modules[module].kind == ModuleKind::StaticLibrary)
      return std::ranges::count(definers, modules[module].outputs.image, &ObjectRef::file) > 0;
    return llvm::any_of(outcome.linked, [&](ObjectId id) {
      return definers.contains(outcome.objects().refOf(id));
    });
  }

  std::optional<VariablesOfDll::Variable> sourcesOf(const std::string &name,
                                                    const SharedVariable &variable) const {
    std::optional<size_t> definer;
    SourceSet readers;
    std::set<ObjectRef> unfound = variable.readers;
    for (const ObjectUse &use : uses) {
      if (use.defined.contains(name) && use.ref == variable.definer)
        definer = use.source;
      if (use.readDirectly.contains(name) && variable.readers.contains(use.ref)) {
        readers.insert(use.source);
        unfound.erase(use.ref);
      }
    }
    if (!definer || !unfound.empty())
      return std::nullopt;
    return VariablesOfDll::Variable{*definer, std::move(readers)};
  }

  VariablesOfDll variablesOf(size_t index) const {
    const Module &module = modules[index];
    const BuildTarget &target = *module.target;
    bool isCMakeTarget = target.system == BuildSystem::CMake && !target.label.empty();
    VariablesOfDll dll{.library = isCMakeTarget ? target.label : withExtension(module.name, ""),
                       .machine = module.machine,
                       .isCMakeTarget = isCMakeTarget,
                       .takesIncludes = target.system != BuildSystem::Bazel};
    for (const auto &[key, variable] : variables)
      if (auto sources = key.first == index ? sourcesOf(key.second, variable) : std::nullopt)
        dll.variables[key.second] = std::move(*sources);
    if (dll.variables.empty())
      return dll;

    auto hasAny = [&](const std::set<std::string> &names) {
      return llvm::any_of(names, [&](auto &name) { return dll.variables.contains(name); });
    };
    std::set<ObjectRef> definers;
    for (const ObjectUse &use : uses) {
      if (hasAny(use.defined))
        definers.insert(use.ref);
      if (hasAny(use.defined) || hasAny(use.readDirectly) || hasAny(use.imported))
        dll.users.insert(use.source);
    }
    dll.inside = sourcesOf(index);
    for (size_t other : llvm::seq(modules.size())) {
      if (other != index && hasOwnCopy(other, definers))
        dll.withOwnCopy.merge(sourcesOf(other));
      if (llvm::is_contained(build.links[other].providers, index))
        dll.linkingDll.merge(sourcesOf(other));
    }
    std::erase_if(dll.withOwnCopy, [&](size_t source) { return dll.inside.contains(source); });
    return dll;
  }

  // The build's files may lie in a folder of their own, as in build/vs2022, beside the sources.
  static std::string rootOf(const Module &dll, StringRef source) {
    std::string root = realPath(dll.target->sourceFolder);
    if (isWithin(realPath(dll.link->folder), source))
      return root;
    while (!isWithin(root, source) && llvm::sys::path::has_relative_path(parentOf(root)))
      root = parentOf(root);
    return root;
  }

  const BuildModel &build;
  const std::vector<Module> &modules;
  const std::map<VariableKey, SharedVariable> &variables;
  std::vector<InputFile> files;
  std::vector<ObjectUse> uses;
  std::map<const LoadedArchive *, SourceSet> sourcesByFile;
};

} // namespace

Expected<VariableMarks> planVariableMarks(const BuildModel &build,
                                          const std::map<VariableKey, SharedVariable> &variables,
                                          const std::string &macro) {
  return Gatherer(build, variables).plan(macro);
}

Expected<std::vector<Compilation>> readCompilations(const Project &project) {
  std::vector<Compilation> all;
  for (const CompilationReader &read : project.compilationReaders) {
    TRY_SET(std::vector<Compilation> compilations, read());
    std::ranges::move(compilations, std::back_inserter(all));
  }
  return all;
}

} // namespace defsmith
