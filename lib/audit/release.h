// Many DLLs against an earlier release of them.

#pragma once

#include "audit/audit.h"
#include "link/export_file.h"
#include "load/image_files.h"

namespace defsmith {

struct ReleaseChanges {
  /// One for each DLL or program that the baseline has too.
  std::vector<Audit> compared;
  /// The paths of the DLLs that it lacks.
  std::vector<std::string> newDlls;
};

/// `baseline` is a folder or one file. If `release` came from `folders`, it is all that will ship,
/// so a DLL that only the baseline has is a finding.
Expected<ReleaseChanges> compareRelease(ArrayRef<const ImageFile *> release,
                                        ArrayRef<std::string> folders, StringRef baseline,
                                        Diagnostics &diagnostics);

/// Reads `baseline`, or if that is a folder, the file in it that stands for `dll`.
Expected<ExportFile> readBaselineOf(const ExportTable &dll, StringRef baseline);

} // namespace defsmith
