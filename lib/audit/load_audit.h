// Whether some programs and DLLs will load, and whether they keep an earlier release's exports.

#pragma once

#include "audit/release.h"
#include "load/load_graph.h"

namespace defsmith {

struct LoadAudit {
  std::unique_ptr<LoadGraph> graph;
  /// Set if there is a baseline.
  std::optional<ReleaseChanges> release;
};

/// Fails, with the file's name, unless the loader could read it.
Error checkIsImage(StringRef path);

/// `paths` are files, and folders that stand for all the files below them. `searchPath` has folders
/// and single DLLs. `baseline` may be empty.
Expected<LoadAudit> auditLoading(ArrayRef<std::string> paths, ArrayRef<std::string> searchPath,
                                 StringRef baseline, Diagnostics &diagnostics);

} // namespace defsmith
