// Files that say what is exported: DLLs, EXEs, import libraries and export lists.

#pragma once

#include "binary/image.h"
#include "deffile/export_list.h"

namespace defsmith {

struct ExportFile {
  ExportTable table;
  /// If the file is a DLL or an EXE: all of it but `table`.
  std::optional<Image> image;
  std::optional<ExportList> list;
};

Expected<ExportFile> readExportFile(StringRef path);

/// Reads a DLL or an EXE, and fails on any other kind of file.
Expected<Image> readImageFile(StringRef path);

} // namespace defsmith
