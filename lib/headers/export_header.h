// The header that defsmith writes for a library that has no export macro.

#pragma once

#include "headers/export_macro.h"

namespace defsmith::headers {

struct ExportHeader {
  /// What the header's name and its macros are made from, such as `kit`.
  std::string library;
  /// The define that only the library's own sources have.
  std::string exportDefine;
  /// The build can be given a define that says when the library is a DLL, and the macro is empty
  /// without it. Otherwise it takes a define to make the macro empty on Windows.
  bool isSwitchedOn = false;
  /// False where the declarations are dllexport already, which cl.exe warns of seeing twice.
  bool exports = true;
  /// These are chosen by useExportHeader if they are empty.
  std::string path;
  std::string macro;

  /// The define that turns the macro on or off.
  std::string switchDefine() const;
};

/// The `X_EXPORTS` among some defines, if there is just one.
std::string exportsDefineAmong(const std::set<std::string> &defines);

/// `name` with an underscore for each character that an identifier cannot have.
std::string asIdentifier(StringRef name);

/// Makes the header's macro the stated one. The header is the library's from an earlier run, or
/// else a new one beside the most public of `users`.
Error useExportHeader(ExportHeader &header, const Survey &survey,
                      const std::set<std::string> &users, ExportMacros &macros);

} // namespace defsmith::headers
