#include "explain/surroundings.h"

#include "buildtree/visual_studio.h"
#include "headers/source_scan.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace defsmith {
namespace {

namespace paths = llvm::sys::path;

// The current folder may be a home folder or a whole drive.
constexpr size_t mostFolders = 5000;

StringRef windowsFileName(StringRef path) { return paths::filename(path, paths::Style::windows); }

bool hasExtension(StringRef path, std::initializer_list<StringRef> extensions) {
  return llvm::is_contained(extensions, path.rsplit('.').second.lower());
}

// Meson names its objects so, and CMake's lie in a folder like their source's.
std::string stemWithFolder(StringRef path) {
  return stemOf(paths::parent_path(path, paths::Style::windows)) + "_" + stemOf(path);
}

bool isObjectPath(StringRef path) { return hasExtension(path, {"obj", "o"}); }

std::string environment(StringRef name) { return llvm::sys::Process::GetEnv(name).value_or(""); }

std::vector<std::string> libraryFoldersOf(const Module &module) {
  std::vector<std::string> folders =
      module.link ? module.link->libraryFolders : foldersOfLibVariable();
  if (foldersOfLibVariable().empty())
    llvm::append_range(folders, findInstalledTools({module.machine}).libraryFolders);
  return folders;
}

// Each is a pattern for the libraries that a package manager has installed.
std::vector<std::string> packagePatterns() {
  std::vector<std::string> patterns;
  auto add = [&](StringRef root, std::initializer_list<const char *> folders) {
    for (const char *folder : folders)
      if (!root.empty())
        patterns.push_back(joinPath(joinPath(root, folder), "*.lib"));
  };
  for (const char *variable : {"VCPKG_ROOT", "VCPKG_INSTALLATION_ROOT"})
    add(environment(variable), {"installed/*/lib", "installed/*/lib/manual-link",
                                "installed/*/debug/lib", "installed/*/debug/lib/manual-link"});
  llvm::SmallString<128> home;
  paths::home_directory(home);
  std::string conan = environment("CONAN_HOME");
  add(conan.empty() ? joinPath(home, ".conan2") : conan, {"p/*/p/lib", "p/b/*/p/lib"});
  add(joinPath(home, ".conan"), {"data/*/*/*/*/package/*/lib"});
  return patterns;
}

// Nobody asked for these folders, so one that cannot be listed is no error.
std::vector<std::string> orNone(Expected<std::vector<std::string>> files) {
  return llvm::expectedToOptional(std::move(files)).value_or(std::vector<std::string>());
}

std::vector<std::string> filesOfTree(StringRef root) {
  size_t folders = 0;
  auto skips = [&](StringRef folder) {
    StringRef name = paths::filename(folder);
    // CMake keeps the programs of its own checks in the folders that start with a version.
    bool isOfCMake =
        paths::filename(paths::parent_path(folder)) == "CMakeFiles" && !name.ends_with(".dir");
    return name.starts_with(".") || name.starts_with("bazel-") || name == "node_modules" ||
           isOfCMake || ++folders > mostFolders;
  };
  if (!isFolder(root))
    return {root.str()};
  return orNone(filesBelow(root, skips));
}

// A build knows all its own objects and libraries, so any other object, and any namesake of one of
// its outputs, is left from an earlier build or another configuration.
std::vector<std::string> withoutLeftovers(std::vector<std::string> files, const Project &project) {
  llvm::StringSet<> outputs;
  for (const Module &module : project.modules)
    if (project.isWholeBuild && module.target->command)
      outputs.insert(libraryNameOf(module.outputs.image));
  bool dropsObjects = !outputs.empty() || awaitsObjectsOfDll(project);
  std::erase_if(files, [&](StringRef path) {
    return isObjectPath(path)
               ? dropsObjects
               : hasExtension(path, {"lib", "dll"}) && outputs.contains(libraryNameOf(path));
  });
  return files;
}

class Surveyor {
public:
  Surroundings run(const Project &project, ArrayRef<const FailedLink *> links,
                   ArrayRef<ObjectRef> referrers) {
    for (const FailedLink *link : links)
      addOpened(link->files, Origin::Link);
    for (const Module &module : project.modules)
      addModule(module);
    addOpened(project.unlinked.files, Origin::Given);
    for (const std::string &path :
         llvm::concat<const std::string>(project.searchPaths, project.dll().headers.paths))
      addFiles(filesOfTree(path), Origin::Given);

    std::set<std::string> folders;
    std::set<std::string> roots;
    for (const FailedLink *link : links) {
      const Module &module = link->module;
      for (const std::string &folder : libraryFoldersOf(module))
        if (folders.insert(pathKey(folder)).second)
          addLibraryFolder(folder);
      roots.insert(absolutePath(module.link ? module.link->folder : "."));
      if (module.target && !module.target->sourceFolder.empty())
        roots.insert(absolutePath(module.target->sourceFolder));
    }
    for (const std::string &root : roots)
      if (std::vector<std::string> files = filesOfTree(root); holdsOneOf(files, referrers))
        addFiles(withoutLeftovers(files, project), Origin::Project);
    for (const std::string &pattern : packagePatterns())
      addFiles(orNone(expandWildcards(pattern)), Origin::Package);
    markSystemFolders();
    for (const std::string &path : found.sources)
      found.sourceStems[stemOf(path)] += hasExtension(path, {"c", "cc", "cpp", "cxx"}) ? 1 : 0;
    return std::move(found);
  }

private:
  static bool holdsOneOf(ArrayRef<std::string> files, ArrayRef<ObjectRef> referrers) {
    llvm::StringSet<> stems;
    for (const ObjectRef &referrer : referrers)
      stems.insert(stemOf(referrer.file));
    return referrers.empty() || llvm::any_of(files, [&](StringRef path) {
             return stems.contains(stemOf(path)) &&
                    (isSourceOrHeader(path) || hasExtension(path, {"obj", "o", "lib"}));
           });
  }

  void addBuilt(StringRef path) {
    found.builtStems.insert(stemOf(path));
    found.builtStems.insert(stemWithFolder(path));
  }

  void addBinary(StringRef path, Origin origin, const InputFile *opened = nullptr) {
    if (origin != Origin::LibraryFolder && origin != Origin::Package)
      addBuilt(path);
    if (!path.empty() && known.insert(pathKey(path)).second)
      found.binaries.push_back({shortPath(path), origin, opened});
  }

  void addOpened(ArrayRef<InputFile> files, Origin origin) {
    for (const InputFile &file : files) {
      addBinary(file.path, origin, &file);
      if (file.contents == Contents::Objects && !file.isLooseObject())
        for (const ArchiveMember &member : file.archive->members)
          addBuilt(member.name);
    }
  }

  // A DLL without objects is known only by its exports, and the consumer is meant to link with it.
  void addModule(const Module &module) {
    addOpened(module.inputs.files, Origin::Diagnosed);
    for (const ExportTable &table : module.exports)
      if (table.source != ExportSource::List)
        addBinary(table.path, module.hasObjects() ? Origin::Diagnosed : Origin::Link);
    for (const std::string *path : {&module.outputs.image, &module.outputs.importLibrary})
      if (pathExists(*path))
        addBinary(*path, Origin::Diagnosed);
  }

  void addFiles(ArrayRef<std::string> files, Origin origin) {
    for (const std::string &path : files) {
      if (hasExtension(path, {"lib", "a", "dll", "obj", "o"}))
        addBinary(path, hasPathPart(path, "vcpkg_installed") ? Origin::Package : origin);
      else if (isSourceOrHeader(path) && known.insert(pathKey(path)).second)
        found.sources.push_back(shortPath(path));
    }
  }

  void addLibraryFolder(StringRef folder) {
    for (const std::string &name : namesInFolder(folder))
      if (hasExtension(name, {"lib", "a"}))
        addBinary(joinPath(folder, name), Origin::LibraryFolder);
  }

  // However they were reached, the system's folders are told by what they hold.
  void markSystemFolders() {
    llvm::StringSet<> folders;
    for (const NearbyFile &file : found.binaries) {
      std::string stem = stemOf(file.path);
      found.hasSdk |= stem == "kernel32";
      if (llvm::is_contained<StringRef>({"kernel32", "ucrt", "libcmt"}, stem))
        folders.insert(paths::parent_path(file.path));
    }
    // A folder that holds the project's objects too is no SDK.
    for (const NearbyFile &file : found.binaries)
      if (file.origin == Origin::Link && isObjectPath(file.path))
        folders.erase(paths::parent_path(file.path));
    for (NearbyFile &file : found.binaries)
      if (file.origin != Origin::Link && folders.contains(paths::parent_path(file.path)))
        file.origin = Origin::System;
  }

  llvm::StringSet<> known;
  Surroundings found;
};

} // namespace

bool FailedLink::takes(StringRef path) const {
  return llvm::any_of(files, [&](const InputFile &file) {
    return windowsFileName(file.path) == windowsFileName(path) && isSameFile(file.path, path);
  });
}

bool FailedLink::namesLibrary(StringRef path) const {
  auto isNamed = [&](StringRef other) { return libraryNameOf(other) == libraryNameOf(path); };
  return llvm::any_of(otherLibraries, isNamed) || llvm::any_of(files, [&](const InputFile &file) {
           return !file.isLooseObject() && isNamed(file.path);
         });
}

bool FailedLink::findsByName(StringRef path) const {
  for (const std::string &folder : libraryFoldersOf(module))
    if (std::optional<std::string> first = findIgnoringCase(folder, fileNameOf(path)))
      return isSameFile(*first, path);
  return false;
}

StringRef FailedLink::runtime() const {
  for (const InputFile &file : files)
    if (file.isAlwaysLinked() && !file.runtime.library.empty())
      return file.runtime.library;
  return module.runtime.library;
}

bool Surroundings::isCompiled(StringRef source) const {
  std::string stem = stemOf(source);
  return builtStems.contains(stemWithFolder(absolutePath(source))) ||
         (builtStems.contains(stem) && sourceStems.lookup(stem) <= 1);
}

bool awaitsObjectsOfDll(const Project &project) {
  const Module &dll = project.dll();
  return !project.isWholeBuild && !dll.hasObjects() &&
         (!dll.exportFile(ExportSource::List).empty() || !dll.headers.paths.empty());
}

Surroundings lookAround(const Project &project, ArrayRef<const FailedLink *> links,
                        ArrayRef<ObjectRef> referrers) {
  return Surveyor().run(project, links, referrers);
}

std::map<ObjectRef, std::vector<std::string>> guessSourcesOf(const std::set<ObjectRef> &objects) {
  std::set<std::string> files;
  if (!objects.empty())
    for (const std::string &path : filesOfTree("."))
      files.insert(absolutePath(path));
  for (const ObjectRef &object : objects)
    for (const std::string &name : namesInFolder(parentOf(absolutePath(object.file))))
      files.insert(joinPath(parentOf(absolutePath(object.file)), name));
  std::multimap<std::string, StringRef> byStem;
  for (const std::string &path : files)
    if (hasExtension(path, {"c", "cc", "cpp", "cxx"}))
      byStem.emplace(stemOf(path), path);

  std::map<ObjectRef, std::vector<std::string>> sources;
  for (const ObjectRef &object : objects) {
    // CMake's object for a.c is a.c.obj, in a folder named after the target.
    std::string own = absolutePath(object.file) + "/" + object.member;
    auto distance = [&](StringRef source) {
      return std::pair(!StringRef(own).contains(fileNameOf(source) + ".o"),
                       std::count_if(paths::begin(source), paths::end(source), [&](StringRef part) {
                         return !StringRef(own).contains(part) && part != paths::filename(source);
                       }));
    };
    auto named = llvm::make_second_range(llvm::make_range(byStem.equal_range(stemOf(object))));
    std::vector<std::string> &found = sources[object];
    for (StringRef source : named)
      if (llvm::none_of(named, [&](StringRef other) { return distance(other) < distance(source); }))
        found.push_back(source.str());
  }
  return sources;
}

std::string stemOf(StringRef path) { return windowsFileName(path).split('.').first.lower(); }

std::string libraryNameOf(StringRef path) {
  StringRef name = windowsFileName(path);
  return (hasExtension(name, {"lib", "dll"}) ? name.rsplit('.').first : name).lower();
}

std::optional<bool> isInDebugFolder(StringRef path) {
  StringRef folder = paths::parent_path(path, paths::Style::windows);
  for (StringRef part :
       llvm::make_range(paths::rbegin(folder, paths::Style::windows), paths::rend(folder))) {
    if (part.equals_insensitive("debug"))
      return true;
    if (llvm::is_contained<StringRef>({"release", "relwithdebinfo", "minsizerel"}, part.lower()))
      return false;
  }
  return std::nullopt;
}

} // namespace defsmith
