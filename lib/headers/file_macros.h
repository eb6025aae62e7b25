// The export macro for each header of one library's patch. The flags at hand may be the library's,
// a consumer's, or none. Only the first show which macro exports.

#pragma once

#include "headers/export_macro.h"

namespace defsmith::headers {

struct FileMacro {
  MacroChoice choice;
  /// The flags are seen to be the library's, so a macro that is not dllexport marks nothing.
  bool flagsAreLibrarys = false;
  /// They have a define such as `kit_EXPORTS`, which a consumer that is a DLL has too.
  bool hasExportDefine = false;
  Attributes attributes;
};

struct FileMacros {
  std::map<std::string, FileMacro> byFile;
  /// What the user must know of a new export header; else empty.
  std::string note;
};

/// `headers` has a parse of each. If they need an export header, that is added to `macros`.
Expected<FileMacros> chooseFileMacros(const Survey &survey,
                                      const std::map<std::string, const Unit *> &headers,
                                      const PatchContext &context, ExportMacros &macros);

} // namespace defsmith::headers
