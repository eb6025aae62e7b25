// The files around a failed link, in which a missing name or an absent library might be.

#pragma once

#include "model/project.h"

namespace defsmith {

/// A link, as far as it is known.
struct FailedLink {
  const Module &module;
  std::vector<InputFile> files;
  /// The libraries that it asks for, and that are not among `files`.
  std::vector<std::string> otherLibraries;
  /// Those two are all its inputs. A log or a consumer's objects show only some.
  bool isWhole = false;

  bool takes(StringRef path) const;
  /// Whether it asks for a library with the file name of `path`, from whatever folder.
  bool namesLibrary(StringRef path) const;
  /// Whether its linker finds `path` by the file name alone.
  bool findsByName(StringRef path) const;
  /// "/MD" and so on; empty if no object shows it.
  StringRef runtime() const;
};

/// Why a file is looked at. The earlier, the more likely it is meant.
enum class Origin {
  /// A failed link takes it.
  Link,
  /// The user pointed to it.
  Given,
  /// It lies in the build folder or among the sources.
  Project,
  LibraryFolder,
  /// Of vcpkg or Conan.
  Package,
  /// Of the toolset or the Windows SDK.
  System,
  /// An input or an output of the project's own modules. The diagnosis has searched those.
  Diagnosed,
};

struct NearbyFile {
  std::string path;
  Origin origin;
  /// Null if the file is yet to open.
  const InputFile *opened = nullptr;
};

struct Surroundings {
  /// Objects, libraries and DLLs, each once.
  std::vector<NearbyFile> binaries;
  /// C and C++ files, with the headers.
  std::vector<std::string> sources;
  /// The stems of the project's objects, loose or in its archives, and of its libraries. Each is
  /// there by itself, and after its folder's name and an underscore.
  llvm::StringSet<> builtStems;
  /// How many source files, headers apart, have each stem.
  llvm::StringMap<size_t> sourceStems;
  bool hasSdk = false;

  /// Whether anything seems to have been built from it.
  bool isCompiled(StringRef source) const;
};

/// Whether the run is about a DLL whose list or headers were given, and not its objects. Objects
/// that lie around are then likely to be that DLL's, and no cure for its consumer.
bool awaitsObjectsOfDll(const Project &project);

/// `links` are all for one machine. A log may come from anywhere, so if there are `referrers`, the
/// current folder counts only if it holds one of them or its source.
Surroundings lookAround(const Project &project, ArrayRef<const FailedLink *> links,
                        ArrayRef<ObjectRef> referrers);

/// For each of `objects`, the source files below the current folder, or beside it, that it is most
/// likely compiled from: those with its stem, in the folders whose names are most like its own.
std::map<ObjectRef, std::vector<std::string>> guessSourcesOf(const std::set<ObjectRef> &objects);

/// What a source file and its objects share: the file name up to its first dot, in lower case.
std::string stemOf(StringRef path);
inline std::string stemOf(const ObjectRef &object) {
  return stemOf(object.member.empty() ? object.file : object.member);
}

/// The file name without `.lib` or `.dll`, in lower case. Either slash ends a folder.
std::string libraryNameOf(StringRef path);

/// Whether a folder of the path is named for a debug configuration or for another; else nothing.
std::optional<bool> isInDebugFolder(StringRef path);

} // namespace defsmith
