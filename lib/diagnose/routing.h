// Where in a build each unresolved symbol should come from.
//
// A DLL on the link line comes first, since an export is then the whole cure. After that come a
// static library on the link line, a DLL elsewhere in the build, another library, and last an
// object of another program. Nothing that is in a DLL is ever offered for linking a second time.

#pragma once

#include "link/build_model.h"

namespace defsmith {

struct Route {
  NeededSymbol need;
  /// Without what the DLL exports, which is for the caller to add.
  Evidence evidence;
  /// The module whose list should have it.
  std::optional<size_t> exporter;
  /// Something in the build defines it.
  bool isFound = false;
  /// The caller has planned an edit that supplies it.
  bool isCured = false;
};

/// For each module, its unresolved symbols by name. It leaves out the modules that are not
/// selected, and the names that only an export list asks for.
Expected<std::vector<std::map<std::string, Route>>> routeUnresolved(const BuildModel &build);

/// The distinct files of all the links and static libraries that hold objects.
std::vector<InputFile> objectFilesOf(const BuildModel &build);

} // namespace defsmith
