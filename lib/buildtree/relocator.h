// MSBuild's records have each path in upper case, and where the file lay when it was built. This
// finds them in a tree that may have been moved since, perhaps off Windows. One input is found by
// its tail, below a folder above the record; every other path is placed relative to that.

#pragma once

#include "support/error.h"

namespace defsmith {

class Relocator {
public:
  /// `inputs` are some of the paths that `tlog` records.
  Relocator(StringRef tlog, ArrayRef<StringRef> inputs);

  /// In the letter case that it has on disk.
  std::optional<std::string> find(StringRef path) const;

  /// Where a file belongs that need not exist; nothing if that is on a drive that is not here.
  std::optional<std::string> place(StringRef path) const;

private:
  using Parts = llvm::SmallVector<StringRef>;

  /// Takes the input as the anchor if it shows more of the trees to agree than any so far.
  void tryAnchor(const Parts &input, const std::string &start);
  size_t levelsUp(const Parts &path) const;
  /// A folder here, and the rest of the path from there.
  std::pair<std::string, Parts> split(StringRef path) const;

  /// One folder, as recorded and as it is here.
  Parts recorded;
  std::string local;
  /// How far above that folder the two trees are seen to agree.
  size_t levelsKnown = 0;
};

} // namespace defsmith
