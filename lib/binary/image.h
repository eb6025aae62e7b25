// The export and import tables of a DLL or an EXE.

#pragma once

#include "binary/directives.h"
#include "symbol/export_table.h"

namespace defsmith {

struct Import {
  std::string module;
  /// Empty for an import by ordinal.
  std::string name;
  uint16_t ordinal = 0;
  bool isDelayed = false;
};

struct Image {
  /// By ordinal. It also holds the image's path and machine.
  ExportTable table;
  std::vector<Import> imports;
  bool isDll = false;
  bool hasEntryPoint = false;
  /// A manifest that names no other assembly or file does not count. link.exe embeds one by
  /// default.
  bool hasResources = false;
  /// The options of its link that it shows, and that are no linker's default, such as /GUARD:CF.
  std::vector<std::string> options;
  /// The path by which it names its PDB; empty if it names none.
  std::string pdb;
};

/// The result keeps no reference to `bytes`. Errors do not name the file.
Expected<Image> readImage(StringRef bytes, StringRef path);

/// The runtime as the imports show it. One that is linked statically does not show.
Runtime runtimeOf(const Image &image);

/// Whether two names are of the same module, as the loader sees it: `Core` and `core.DLL` are.
bool isSameModule(StringRef first, StringRef second);

} // namespace defsmith
