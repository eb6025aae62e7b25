// What a project's .tlog folder says of its last build, beside the command of its link.

#pragma once

#include "buildtree/visual_studio.h"
#include "support/path.h"

namespace defsmith {

struct LastBuild {
  /// Such as `Release|Win32`.
  std::string configuration;
  /// Without the machine.
  ToolChoice tools;
  FileTime time;
  bool hasFailed = false;
  bool usedVcpkg = false;
};

/// Nothing if the project has never been built.
std::optional<LastBuild> readLastBuild(StringRef tlogFolder);

/// The folders, of those that are here, from which the last link took a library. A project's
/// Library Directories show nowhere else in the records.
std::vector<std::string> foldersOfLibrariesRead(StringRef tlogFolder);

/// For each source, by pathKey: when the newest of the project's headers that it includes was
/// written.
std::map<std::string, FileTime> timesOfIncludedFiles(StringRef tlogFolder);

} // namespace defsmith
