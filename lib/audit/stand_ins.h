// Finds the files that could serve in place of a DLL that is absent or falls short. Such a file
// shows the cause of the fault: an old copy, a wrong folder, a new name.

#pragma once

#include "load/load_graph.h"

namespace defsmith {

bool servesAll(const ImageFile &dll, const DllUse &use);

class StandIns {
public:
  /// Nothing in `baseline`, which may be empty, is offered: to ship that would undo the release.
  StandIns(LoadGraph &graph, StringRef baseline);

  /// Other images with the name of the DLL of `use`, for the machine of `image`.
  std::vector<const ImageFile *> copiesOf(const LoadedImage &image, const DllUse &use);

  /// One of those that has all that any image takes from the copy that the loader found.
  const ImageFile *betterCopyOf(const LoadedImage &image, const DllUse &use);

  /// The first image beside `image` that fits, and that is neither it nor the DLL of `use`.
  const ImageFile *findNeighbour(const LoadedImage &image, const DllUse &use,
                                 llvm::function_ref<bool(const ImageFile &)> fits);

  /// Whether some image imports from the file, so that to replace it would break that one.
  bool isImported(const ImageFile &file) const { return usesOf.contains(&file); }

private:
  bool canStandIn(const ImageFile &file, const LoadedImage &image, const DllUse &use) const;

  DllSearch &search;
  std::string baseline;
  llvm::StringMap<std::vector<const ImageFile *>> givenByName;
  llvm::DenseMap<const ImageFile *, std::vector<const DllUse *>> usesOf;
  llvm::DenseMap<const ImageFile *, const ImageFile *> betterCopies;
  /// By scope and name. Each image that imports a DLL of Windows asks, even in a sound folder.
  std::map<std::pair<const SearchScope *, std::string>, std::vector<const ImageFile *>>
      nearbyCopies;
};

} // namespace defsmith
