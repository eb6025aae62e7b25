// What the Windows loader would do with some programs and DLLs.
//
// Each image is bound once for each scope in which it loads: its DLLs are located, and its imports
// are looked up in them, through any forwarders. The programs go first, with all that they need in
// order to start. Then come the given DLLs that no program needed, and last whatever is reached
// only by a delay import or by a forwarder that nothing uses. All three are breadth first, so the
// chain that leads to an image is a shortest one.

#pragma once

#include "load/dll_search.h"

namespace defsmith {

struct LoadedImage;

enum class Binding { AtLoad, Delayed, Forwarded };

/// All that one image takes from one DLL, in one way.
struct DllUse {
  /// As the image spells it.
  std::string name;
  Binding binding = Binding::AtLoad;
  std::vector<const ImportRef *> imports;
  DllLocation location;
  /// Set if the location has a sound image.
  LoadedImage *target = nullptr;
  /// The imports that `target` does not export.
  std::vector<const ImportRef *> missing;
  /// The forwarders that lead only to further forwarders.
  std::vector<const ImportRef *> endless;

  bool isBroken() const { return !location.canLoad() || !missing.empty() || !endless.empty(); }
};

struct LoadedImage {
  const ImageFile &file;
  SearchScope &scope;
  /// It is one of the files that the question is about.
  bool isGiven = false;
  /// It is a DLL of Windows from the search path. Its exports count, and it is trusted to load.
  bool isTrusted = false;
  /// A given file cannot load without it.
  bool isRequired = false;
  bool fails = false;
  std::vector<DllUse> uses;
  /// The image that first led to it, and the one whose forwarder lay between the two, if any.
  const LoadedImage *importer = nullptr;
  const LoadedImage *forwarder = nullptr;
  /// For each of its forwarders that an image needs at load time, the first such image.
  std::map<const ImportRef *, const LoadedImage *> forwarderUsers;

  /// The image that cannot load if `import` fails, or without one, if the whole DLL does. Null if
  /// that would show only once a function is called.
  const LoadedImage *victimOf(const DllUse &use, const ImportRef *import = nullptr) const;

  /// Whether a given file cannot load then.
  bool stopsLoading(const DllUse &use, const ImportRef *import = nullptr) const {
    const LoadedImage *victim = victimOf(use, import);
    return victim && victim->isRequired;
  }

  /// Whether one of the two is a Debug build and the other a Release build.
  bool mixesRuntimes(const DllUse &use) const;
};

class LoadGraph {
public:
  /// Each of `given` is meant to be an image, though it may not be readable. `searchPath` has
  /// folders and single DLLs.
  LoadGraph(ImageFiles opened, std::vector<const ImageFile *> given,
            ArrayRef<std::string> searchPath);
  LoadGraph(const LoadGraph &) = delete;

  /// A given file that is damaged, or that a program needs for another machine, fails too.
  bool fails(const ImageFile &file) const { return failing.contains(&file); }

  ImageFiles files;
  const std::vector<const ImageFile *> given;
  DllSearch search;
  /// In the order in which they were bound.
  std::vector<const LoadedImage *> images;

private:
  friend class Loader;
  std::deque<LoadedImage> storage;
  llvm::DenseSet<const ImageFile *> failing;
};

/// The paths from a given file down to `image`.
std::vector<std::string> chainTo(const LoadedImage &image);

} // namespace defsmith
