// Where the Windows loader finds a DLL of some name.
//
// For a program it looks in the program's folder, then in the search path, and then among the DLLs
// of Windows. A DLL that no program imports is a plug-in: something loads it at run time. Its own
// folder comes first, and then that of the programs nearest to it.

#pragma once

#include "load/image_files.h"
#include "load/known_dlls.h"

#include <deque>

namespace defsmith {

struct SearchScope;

struct DllLocation {
  DllOrigin origin;
  /// The file at which the search ends, which need not be a sound image; null if there is none.
  const ImageFile *file = nullptr;
  /// The scope in which that file's own imports are looked for.
  SearchScope *scope = nullptr;
  /// The first file of the name that was passed over, since it is for another machine.
  const ImageFile *ofOtherMachine = nullptr;

  /// Nothing here has it, but the machine that runs the program will.
  bool isInstalled() const {
    return !file && (origin.isWindows() || origin.source == DllSource::Redistributable);
  }
  bool canLoad() const { return file ? file->image.has_value() : isInstalled(); }
};

/// What the programs of one folder share, or the plug-ins of one folder.
struct SearchScope {
  std::string folder;
  Machine machine = Machine::Unknown;
  std::vector<const ImageFile *> programs;
  /// For plug-ins, the scopes of the programs that may load them.
  std::vector<SearchScope *> hosts;
  /// The plug-ins import from their host, or lie below its folder. So a DLL that the host has
  /// loaded already is the one that they get, whatever lies beside them.
  bool isHostCertain = false;
  /// The DLLs that the programs load as they start, by moduleKey.
  llvm::StringSet<> loadedAtStart;
  llvm::StringMap<DllLocation> locations;
};

class DllSearch {
public:
  /// `searchPath` has folders and single DLLs.
  DllSearch(ImageFiles &files, ArrayRef<std::string> searchPath);

  SearchScope &scopeOfProgram(const ImageFile &program);

  /// Ask for the scope of each program first.
  SearchScope &scopeOfPlugIn(const ImageFile &dll);

  const DllLocation &locate(SearchScope &scope, StringRef module);

  /// The images of this name that lie in the places of the search, or one folder below a program.
  std::vector<const ImageFile *> copiesOf(const SearchScope &scope, StringRef module);

  /// Every image in the scope's own folder and in its hosts'.
  std::vector<const ImageFile *> imagesNear(const SearchScope &scope);

private:
  struct Place {
    std::string folder;
    /// Set if only this file of the folder was named.
    const ImageFile *only = nullptr;
  };

  SearchScope &scopeFor(StringRef folder, Machine machine, std::vector<SearchScope *> hosts = {},
                        bool isHostCertain = false);
  std::vector<SearchScope *> nearestPrograms(const ImageFile &dll, StringRef name = {});
  SearchScope *namedHostOf(const ImageFile &dll);
  DllLocation search(SearchScope &scope, StringRef module);
  const ImageFile *findIn(const Place &place, StringRef name);
  const ImageFile *findInAssembly(const SearchScope &scope, StringRef name);

  ImageFiles &files;
  std::vector<Place> searchPath;
  std::deque<SearchScope> scopes;
  std::vector<SearchScope *> programScopes;
  std::map<std::tuple<std::string, Machine, std::vector<SearchScope *>, bool>, SearchScope *> byKey;
};

} // namespace defsmith
