// Where the Windows loader finds a DLL of some name.
//
// For a program it looks in the program's folder, then in the search path, and then among the DLLs
// of Windows.
//
// A DLL that no program imports is a plug-in: something loads it at run time. Its own folder comes
// first, and then that of its program. Unless it imports from that program, the files do not show
// which one that is. So those in the folders above it count, and last the nearest other that has
// the DLL beside it, as bin/app.exe may for plugins/tool.dll.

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

  /// The file is in the search path, and not beside a program or a plug-in.
  bool isOnPath = false;
  /// It is one of Windows' own, in a copy of the system's folder.
  bool isInSystemFolder = false;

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
  /// For plug-ins, the scopes of the programs that may load them, the nearest first.
  std::vector<SearchScope *> hosts;
  /// The plug-ins import from their one host, so no other program can load them.
  bool isHostNamed = false;
  /// The DLLs that the programs load as they start, by moduleKey.
  llvm::StringSet<> loadedAtStart;
  llvm::StringMap<DllLocation> locations;
  /// The folders of the private assemblies that the programs' manifests name, once looked for.
  std::optional<std::vector<std::string>> assemblies;

  /// Null if several programs' folders come into question, or none.
  SearchScope *onlyHost() const { return hosts.size() == 1 ? hosts.front() : nullptr; }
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
                        bool isHostNamed = false);
  std::vector<SearchScope *> programsAbove(StringRef folder) const;
  SearchScope *nearestProgramsWith(StringRef name, StringRef folder, Machine machine);
  SearchScope *findHost(const ImageFile &dll, StringRef name);
  DllLocation search(SearchScope &scope, StringRef module);
  const ImageFile *findIn(const Place &place, StringRef name);
  const ImageFile *findInAssembly(SearchScope &scope, StringRef name);

  ImageFiles &files;
  std::vector<Place> searchPath;
  std::deque<SearchScope> scopes;
  /// By the pathKey of their folder.
  std::map<std::string, std::vector<SearchScope *>> programScopes;
  /// The same, for each machine and each name of a file beside the programs. Filled when first
  /// asked.
  std::map<std::pair<Machine, std::string>, std::map<std::string, SearchScope *>> programScopesWith;
  std::map<std::tuple<std::string, Machine, std::vector<SearchScope *>, bool>, SearchScope *> byKey;
};

} // namespace defsmith
