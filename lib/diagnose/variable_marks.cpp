#include "diagnose/variable_marks.h"

#include "diagnose/routing.h"
#include "headers/variables.h"
#include "support/read_file.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// A folder above the sources may be a home folder.
constexpr size_t mostFolders = 50000;

/// An object that the build compiles, and what it has to do with the variables.
struct CompiledObject {
  const InputFile *file;
  uint32_t member;
  const Compilation *compilation;
  std::set<std::string> defined;
  /// Those that it needs, or whose name its source has.
  std::set<std::string> used;
  std::set<std::string> readDirectly;
};

// What a source would write of a name.
std::string identifierOf(StringRef name, Machine machine) {
  std::optional<Shape> shape = shapeOfName(name, machine);
  Tokens identifiers = shape ? identifiersOf(shape->name) : Tokens();
  return identifiers.empty() ? name.str() : identifiers.back();
}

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
    TRY_SET(compilations, readCompilations(build.project));
    TRY(findUsers());
    VariableRequest request{.macro = macro};
    for (const CompiledObject &object : objects)
      request.sources.push_back(*object.compilation);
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
      for (const auto &[define, sources] : marked.defines) {
        NeededDefine needed{index, define};
        for (size_t source : sources)
          if (!request.sources[source].hasDefine(define))
            needed.objects.insert(request.sources[source].object);
        if (!needed.objects.empty())
          marks.defines.push_back(std::move(needed));
      }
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

  Error findUsers() {
    // By name, what a source would write of it.
    std::map<std::string, std::string, std::less<>> words;
    for (const auto &[dll, name] : llvm::make_first_range(variables))
      words[name] = identifierOf(name, modules[dll].machine);
    ObjectSet all(files);
    std::vector<ObjectId> ids;
    for (ObjectId id : all.all()) {
      const InputFile &file = all.fileOf(id);
      auto found = compilations.find(
          realPath(file.isLooseObject() ? file.path : pathOfMember(file, id.member)));
      if (found == compilations.end())
        continue;
      ids.push_back(id);
      objects.push_back({&file, id.member, &found->second});
    }
    TRY(all.forEachObject(ids, {.internal = false}, [&](size_t position, const Object &read) {
      CompiledObject &object = objects[position];
      for (const Definition &definition : read.definitions)
        if (definition.linkage != Linkage::Internal &&
            words.contains(std::string_view(definition.name)))
          object.used.insert(*object.defined.emplace(definition.name).first);
      for (StringRef name : read.references) {
        bool isDirect = !consumeImportPrefix(name);
        if (words.contains(std::string_view(name)))
          (isDirect ? object.readDirectly : object.used).emplace(name);
      }
      object.used.insert(object.readDirectly.begin(), object.readDirectly.end());
      // A constant that holds its address, and that nothing uses, leaves no trace in the object.
      std::string text = llvm::expectedToOptional(readTextFile(object.compilation->source))
                             .value_or(Text())
                             .content;
      for (const auto &[name, word] : words)
        if (StringRef(text).contains(word))
          object.used.insert(name);
    }));
    std::erase_if(objects, [](const CompiledObject &object) { return object.used.empty(); });
    return Error::success();
  }

  bool isPartOf(const CompiledObject &object, size_t module) const {
    if (modules[module].kind == ModuleKind::StaticLibrary)
      return std::ranges::count(modules[module].inputs.files, object.file->archive,
                                &InputFile::archive) > 0;
    const LinkOutcome &outcome = build.links[module].outcome;
    for (auto [position, file] : llvm::enumerate(outcome.files))
      if (file.archive == object.file->archive &&
          outcome.linked.contains({static_cast<uint32_t>(position), object.member}))
        return true;
    return false;
  }

  std::optional<VariablesOfDll::Variable> sourcesOf(const std::string &name,
                                                    const SharedVariable &variable) const {
    std::optional<size_t> definer;
    SourceSet readers;
    std::set<ObjectRef> unfound = variable.readers;
    for (auto [position, object] : llvm::enumerate(objects)) {
      ObjectRef ref = object.file->refOf(object.member);
      if (object.defined.contains(name) && ref == variable.definer)
        definer = position;
      if (object.readDirectly.contains(name) && variable.readers.contains(ref)) {
        readers.insert(position);
        unfound.erase(ref);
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
                       .takesDefines = isCMakeTarget,
                       .takesIncludes = target.system != BuildSystem::Bazel};
    SourceSet definers;
    for (const auto &[key, variable] : variables) {
      if (auto sources = key.first == index ? sourcesOf(key.second, variable) : std::nullopt) {
        definers.insert(sources->definer);
        dll.variables[key.second] = std::move(*sources);
      }
    }
    if (dll.variables.empty())
      return dll;

    auto hasAny = [&](const std::set<std::string> &names) {
      return llvm::any_of(names, [&](auto &name) { return dll.variables.contains(name); });
    };
    std::set<size_t> holders;
    for (const CompiledObject &object : objects)
      for (size_t other : llvm::seq(modules.size()))
        if (hasAny(object.defined) && isPartOf(object, other))
          holders.insert(other);
    for (auto [position, object] : llvm::enumerate(objects)) {
      auto isHeld = [&, &object = object](size_t holder) { return isPartOf(object, holder); };
      if (hasAny(object.used))
        (definers.contains(position) || isPartOf(object, index) ? dll.inside
         : llvm::any_of(holders, isHeld)                        ? dll.withOwnCopy
                                                                : dll.others)
            .insert(position);
    }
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
  std::map<std::string, Compilation> compilations;
  /// Only those that use a variable. A request's sources are theirs, in this order.
  std::vector<CompiledObject> objects;
};

} // namespace

Expected<VariableMarks> planVariableMarks(const BuildModel &build,
                                          const std::map<VariableKey, SharedVariable> &variables,
                                          const std::string &macro) {
  return Gatherer(build, variables).plan(macro);
}

Expected<std::map<std::string, Compilation>> readCompilations(const Project &project) {
  std::map<std::string, Compilation> byObject;
  for (const CompilationReader &read : project.compilationReaders) {
    TRY_SET(std::vector<Compilation> compilations, read());
    for (Compilation &compilation : compilations) {
      std::string object = compilation.object;
      byObject.try_emplace(std::move(object), std::move(compilation));
    }
  }
  return byObject;
}

} // namespace defsmith
