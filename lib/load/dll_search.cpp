#include "load/dll_search.h"

#include "support/path.h"
#include "support/read_file.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// How far above a plug-in its program is looked for, if no program is given.
constexpr int mostFoldersUp = 3;

// Unlike parentOf, it goes on above the start of a relative path.
std::string folderAbove(StringRef folder) {
  llvm::SmallString<256> above(joinPath(folder, ".."));
  llvm::sys::path::remove_dots(above, /*remove_dot_dot=*/true);
  return above.str().str();
}

size_t sharedFolderCount(StringRef first, StringRef second) {
  namespace paths = llvm::sys::path;
  auto parted = std::mismatch(paths::begin(first), paths::end(first), paths::begin(second),
                              paths::end(second));
  return std::distance(paths::begin(first), parted.first);
}

// Whether the manifest in a file has an element of this name. A program has its own as text among
// its resources.
bool manifestNames(StringRef path, StringRef name) {
  std::optional<FileBytes> bytes = llvm::expectedToOptional(mapFile(path));
  constexpr llvm::StringLiteral attribute = "name=";
  for (StringRef rest = bytes ? (*bytes)->getBuffer() : ""; !rest.empty();) {
    rest = rest.split(attribute).second;
    if (StringRef value = rest.substr(1);
        rest.size() > 1 && value.consume_front_insensitive(name) && value.starts_with(rest.front()))
      return true;
  }
  return false;
}

} // namespace

DllSearch::DllSearch(ImageFiles &files, ArrayRef<std::string> searchPath) : files(files) {
  for (const std::string &path : searchPath)
    this->searchPath.push_back(isFolder(path) ? Place{path}
                                              : Place{parentOf(path), &files.open(path)});
}

SearchScope &DllSearch::scopeFor(StringRef folder, Machine machine,
                                 std::vector<SearchScope *> hosts, bool isHostNamed) {
  SearchScope *&scope = byKey[{pathKey(folder), machine, hosts, isHostNamed}];
  if (!scope)
    scope = &scopes.emplace_back(SearchScope{.folder = folder.str(),
                                             .machine = machine,
                                             .hosts = std::move(hosts),
                                             .isHostNamed = isHostNamed});
  return *scope;
}

SearchScope &DllSearch::scopeOfProgram(const ImageFile &program) {
  SearchScope &scope = scopeFor(parentOf(program.path), program.machine());
  if (scope.programs.empty())
    programScopes[pathKey(scope.folder)].push_back(&scope);
  scope.programs.push_back(&program);
  return scope;
}

// Those in the folder itself come first.
std::vector<SearchScope *> DllSearch::programsAbove(StringRef folder) const {
  std::vector<SearchScope *> above;
  for (std::string key = pathKey(folder); !key.empty(); key = parentOf(key))
    if (auto here = programScopes.find(key); here != programScopes.end())
      llvm::append_range(above, here->second);
  return above;
}

SearchScope *DllSearch::nearestProgramsWith(StringRef name, StringRef folder, Machine machine) {
  if (programScopesWith.empty())
    for (const auto &[key, here] : programScopes)
      for (SearchScope *scope : here)
        for (StringRef file : files.namesIn(scope->folder))
          programScopesWith[{scope->machine, file.str()}][key] = scope;
  const auto &having = programScopesWith[{machine, name.lower()}];
  if (having.empty())
    return nullptr;
  // The path that shares the most folders with another sorts next to it.
  std::string key = pathKey(folder);
  auto after = having.lower_bound(key);
  if (after == having.begin())
    return after->second;
  auto before = std::prev(after);
  bool isAfterNearer = after != having.end() &&
                       sharedFolderCount(key, after->first) > sharedFolderCount(key, before->first);
  return (isAfterNearer ? after : before)->second;
}

// A program of another machine is the last resort, which shows a plug-in that was built wrongly.
SearchScope *DllSearch::findHost(const ImageFile &dll, StringRef name) {
  std::string folder = parentOf(dll.path);
  std::vector<SearchScope *> above = programsAbove(folder);
  llvm::erase_if(above, [&](SearchScope *scope) { return !files.findIn(scope->folder, name); });
  for (SearchScope *scope : above)
    if (scope->machine == dll.machine())
      return scope;
  if (SearchScope *other = nearestProgramsWith(name, folder, dll.machine()))
    return other;
  if (!programScopes.empty())
    return above.empty() ? nullptr : above.front();

  for (int up = 0; up <= mostFoldersUp; ++up, folder = folderAbove(folder)) {
    const ImageFile *program = files.findIn(folder, name);
    if (program && program->isProgram())
      return &scopeFor(parentOf(program->path), program->machine());
  }
  return nullptr;
}

SearchScope &DllSearch::scopeOfPlugIn(const ImageFile &dll) {
  std::string folder = parentOf(dll.path);
  auto fromProgram = llvm::find_if(dll.image->imports, [](const ImportRef &import) {
    return import.module.ends_with_insensitive(".exe") &&
           !originOfDll(moduleKey(import.module)).isWindows();
  });
  SearchScope *named =
      fromProgram == dll.image->imports.end() ? nullptr : findHost(dll, fromProgram->module);
  std::vector<SearchScope *> hosts = named ? std::vector{named} : programsAbove(folder);
  if (!named)
    llvm::erase_if(hosts, [&](SearchScope *host) { return host->machine != dll.machine(); });
  SearchScope &plain = scopeFor(folder, dll.machine());
  return hosts.empty() || hosts == std::vector{&plain}
             ? plain
             : scopeFor(folder, dll.machine(), std::move(hosts), named != nullptr);
}

const ImageFile *DllSearch::findIn(const Place &place, StringRef name) {
  if (!place.only)
    return files.findIn(place.folder, name);
  return name.equals_insensitive(fileNameOf(place.only->path)) ? place.only : nullptr;
}

// A private assembly is a folder beside the program, which has a manifest of the folder's own name.
const ImageFile *DllSearch::findInAssembly(SearchScope &scope, StringRef name) {
  auto manifestOf = [&](StringRef folder) {
    return files.findIn(folder, fileNameOf(folder) + ".manifest");
  };
  auto isNamedByAProgram = [&](StringRef folder) {
    return manifestOf(folder) && llvm::any_of(scope.programs, [&](const ImageFile *program) {
             return manifestNames(program->path, fileNameOf(folder)) ||
                    manifestNames(program->path + ".manifest", fileNameOf(folder));
           });
  };
  if (scope.programs.empty())
    return nullptr;
  if (!scope.assemblies)
    llvm::copy_if(files.foldersIn(scope.folder), std::back_inserter(scope.assemblies.emplace()),
                  isNamedByAProgram);
  for (const std::string &folder : *scope.assemblies)
    if (manifestNames(manifestOf(folder)->path, name))
      return files.findIn(folder, name);
  return nullptr;
}

DllLocation DllSearch::search(SearchScope &scope, StringRef module) {
  // A proxy DLL forwards to the system's by its whole path, past any copy of the same name.
  size_t slash = module.find_last_of("\\/");
  bool hasFolder = slash != StringRef::npos;
  module = module.substr(slash + 1);
  std::string key = moduleKey(module);
  std::string name = fileNameOfModule(module);
  DllLocation location{originOfDll(key)};
  if (location.origin.source == DllSource::ApiSet || (hasFolder && location.origin.isWindows()))
    return location;
  if (SearchScope *host = scope.onlyHost();
      host && host->machine == scope.machine && host->loadedAtStart.contains(key))
    return locate(*host, module);

  auto endsAt = [&](const ImageFile *file, SearchScope &owner) {
    if (file && file->image && !canLinkTogether(file->machine(), scope.machine)) {
      location.ofOtherMachine = location.ofOtherMachine ? location.ofOtherMachine : file;
    } else if (file) {
      location.file = file;
      location.scope = &owner;
    }
    return location.file != nullptr;
  };
  // A plug-in that lies beside programs shares their DLLs.
  std::vector<SearchScope *> owners = scope.hosts;
  if (owners.empty() || owners.front()->folder != scope.folder ||
      owners.front()->machine != scope.machine)
    owners.insert(owners.begin(), &scope);
  if (!isPinnedByWindows(key))
    for (SearchScope *owner : owners)
      if (endsAt(findInAssembly(*owner, name), *owner) ||
          endsAt(files.findIn(owner->folder, name), *owner))
        return location;
  for (const Place &place : searchPath) {
    if (endsAt(findIn(place, name), scope)) {
      location.isOnPath = true;
      location.isInSystemFolder =
          location.origin.isWindows() && files.findIn(place.folder, "ntdll.dll");
      return location;
    }
  }
  if (scope.programs.empty() && !scope.isHostNamed && !location.origin.isWindows())
    if (SearchScope *other = nearestProgramsWith(name, scope.folder, scope.machine))
      endsAt(files.findIn(other->folder, name), *other);
  return location;
}

const DllLocation &DllSearch::locate(SearchScope &scope, StringRef module) {
  auto [entry, isNew] = scope.locations.try_emplace(moduleKey(module));
  DllLocation &location = entry->second;
  if (isNew)
    location = search(scope, module);
  return location;
}

std::vector<const ImageFile *> DllSearch::copiesOf(const SearchScope &scope, StringRef module) {
  std::string name = fileNameOfModule(module);
  std::vector<const ImageFile *> copies{files.findIn(scope.folder, name)};
  for (const SearchScope *host : scope.hosts)
    copies.push_back(files.findIn(host->folder, name));
  for (const Place &place : searchPath)
    copies.push_back(findIn(place, name));
  for (const std::string &folder : files.foldersIn(scope.folder))
    copies.push_back(files.findIn(folder, name));
  llvm::erase_if(copies, [](const ImageFile *file) { return !file || !file->image; });
  return copies;
}

std::vector<const ImageFile *> DllSearch::imagesNear(const SearchScope &scope) {
  std::vector<const ImageFile *> images = files.imagesIn(scope.folder);
  for (const SearchScope *host : scope.hosts)
    llvm::append_range(images, files.imagesIn(host->folder));
  return images;
}

} // namespace defsmith
