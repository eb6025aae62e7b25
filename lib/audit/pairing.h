// Which file of a release stands for which file of its baseline.

#pragma once

#include "symbol/machine.h"

namespace defsmith {

struct ReleasedFile {
  /// From the release's own folder. Its last part is the name by which programs load the DLL.
  std::string path;
  Machine machine = Machine::Unknown;
  /// The name that it was linked under, where that is known.
  std::string linkedName;
};

/// For each of `old`, the position of its successor in `now`. No two have the same one.
///
/// Files at the same path pair first. Then those of one name, the more of whose folders agree the
/// sooner: Debug/kit.dll and bin/Debug/kit.dll. Then files of one name but not of one machine, and
/// last a baseline's file that was renamed, such as kit-1.0.dll.
std::vector<std::optional<size_t>> pairFiles(ArrayRef<ReleasedFile> old,
                                             ArrayRef<ReleasedFile> now);

} // namespace defsmith
