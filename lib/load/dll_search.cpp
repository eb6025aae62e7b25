#include "load/dll_search.h"

#include "support/path.h"
#include "support/read_file.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// How far above a plug-in its program is looked for, if no program is given.
constexpr int mostFoldersUp = 3;

size_t sharedFolderCount(StringRef first, StringRef second) {
  namespace paths = llvm::sys::path;
  auto parted = std::mismatch(paths::begin(first), paths::end(first), paths::begin(second),
                              paths::end(second));
  return std::distance(paths::begin(first), parted.first);
}

// The manifest is in the program's resources, or in a file beside it.
bool manifestNames(const ImageFile &program, StringRef assembly) {
  return llvm::any_of(std::array{program.path, program.path + ".manifest"}, [&](StringRef path) {
    std::optional<FileBytes> bytes = llvm::expectedToOptional(mapFile(path));
    return bytes && llvm::any_of(StringRef("\"'"), [&](char quote) {
             return (*bytes)->getBuffer().contains(fmt::format("name={0}{1}{0}", quote, assembly));
           });
  });
}

} // namespace

DllSearch::DllSearch(ImageFiles &files, ArrayRef<std::string> searchPath) : files(files) {
  for (const std::string &path : searchPath)
    this->searchPath.push_back(isFolder(path) ? Place{path}
                                              : Place{parentOf(path), &files.open(path)});
}

SearchScope &DllSearch::scopeFor(StringRef folder, Machine machine,
                                 std::vector<SearchScope *> hosts, bool isHostCertain) {
  SearchScope *&scope = byKey[{pathKey(folder), machine, hosts, isHostCertain}];
  if (!scope)
    scope = &scopes.emplace_back(SearchScope{.folder = folder.str(),
                                             .machine = machine,
                                             .hosts = std::move(hosts),
                                             .isHostCertain = isHostCertain});
  return *scope;
}

SearchScope &DllSearch::scopeOfProgram(const ImageFile &program) {
  SearchScope &scope = scopeFor(parentOf(program.path), program.machine());
  if (scope.programs.empty())
    programScopes.push_back(&scope);
  if (!llvm::is_contained(scope.programs, &program))
    scope.programs.push_back(&program);
  return scope;
}

// With a name, only a program of that name counts, and one of another machine is the last resort.
// Without, only one for the DLL's machine counts.
std::vector<SearchScope *> DllSearch::nearestPrograms(const ImageFile &dll, StringRef name) {
  auto isCalledSo = [&](const ImageFile *program) {
    return name.equals_insensitive(fileNameOf(program->path));
  };
  std::string folder = pathKey(parentOf(dll.path));
  std::vector<SearchScope *> nearest;
  std::tuple<bool, size_t, bool> best;
  for (SearchScope *scope : programScopes) {
    bool fits = canLinkTogether(scope->machine, dll.machine());
    if (name.empty() ? !fits : llvm::none_of(scope->programs, isCalledSo))
      continue;
    // A folder above the DLL is nearer than one that branches off there.
    std::tuple closeness(fits, sharedFolderCount(folder, pathKey(scope->folder)),
                         isWithin(scope->folder, folder));
    if (closeness > best)
      nearest.clear();
    if (closeness >= best)
      nearest.push_back(scope);
    best = std::max(best, closeness);
  }
  return nearest;
}

SearchScope *DllSearch::namedHostOf(const ImageFile &dll) {
  auto named = llvm::find_if(dll.image->imports, [](const ImportRef &import) {
    return import.module.ends_with_insensitive(".exe");
  });
  if (named == dll.image->imports.end())
    return nullptr;
  std::vector<SearchScope *> given = nearestPrograms(dll, named->module);
  if (!programScopes.empty() || originOfDll(moduleKey(named->module)).isWindows() ||
      files.findIn(parentOf(dll.path), named->module))
    return given.empty() ? nullptr : given.front();
  std::string folder = pathKey(parentOf(dll.path));
  for (int up = 0; up < mostFoldersUp && !parentOf(folder).empty(); ++up) {
    folder = parentOf(folder);
    const ImageFile *program =
        files.findIn(isSameFile(folder, ".") ? "" : shortPath(folder), named->module);
    if (program && program->isProgram())
      return &scopeFor(parentOf(program->path), program->machine());
  }
  return nullptr;
}

SearchScope &DllSearch::scopeOfPlugIn(const ImageFile &dll) {
  std::string folder = parentOf(dll.path);
  SearchScope &plain = scopeFor(folder, dll.machine());
  SearchScope *named = namedHostOf(dll);
  if (!named && !plain.programs.empty())
    return plain;
  std::vector<SearchScope *> hosts = named ? std::vector{named} : nearestPrograms(dll);
  if (hosts.empty() || hosts.front() == &plain)
    return plain;
  bool isCertain =
      hosts.front()->machine == dll.machine() && (named || isWithin(hosts.front()->folder, folder));
  return scopeFor(folder, dll.machine(), std::move(hosts), isCertain);
}

const ImageFile *DllSearch::findIn(const Place &place, StringRef name) {
  if (!place.only)
    return files.findIn(place.folder, name);
  return name.equals_insensitive(fileNameOf(place.only->path)) ? place.only : nullptr;
}

// A private assembly is a folder beside the program, which has a manifest of the folder's own name.
const ImageFile *DllSearch::findInAssembly(const SearchScope &scope, StringRef name) {
  if (scope.programs.empty())
    return nullptr;
  for (const std::string &folder : files.foldersIn(scope.folder)) {
    std::string assembly = fileNameOf(folder);
    const ImageFile *file =
        files.findIn(folder, assembly + ".manifest") ? files.findIn(folder, name) : nullptr;
    if (file && llvm::any_of(scope.programs,
                             [&](const ImageFile *one) { return manifestNames(*one, assembly); }))
      return file;
  }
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
  if (scope.isHostCertain && scope.hosts.front()->loadedAtStart.contains(key))
    return locate(*scope.hosts.front(), module);

  auto endsAt = [&](const ImageFile *file, SearchScope &owner) {
    if (file && file->image && !canLinkTogether(file->machine(), scope.machine)) {
      location.ofOtherMachine = location.ofOtherMachine ? location.ofOtherMachine : file;
    } else if (file) {
      location.file = file;
      location.scope = &owner;
    }
    return location.file != nullptr;
  };
  if (!isPinnedByWindows(key))
    for (SearchScope *owner : llvm::concat<SearchScope *const>(std::array{&scope}, scope.hosts))
      if (endsAt(findInAssembly(*owner, name), *owner) ||
          endsAt(files.findIn(owner->folder, name), *owner))
        return location;
  for (const Place &place : searchPath)
    if (endsAt(findIn(place, name), scope))
      break;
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
