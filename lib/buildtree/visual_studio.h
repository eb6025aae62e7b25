// Visual Studio's tools and libraries, found without a developer prompt.

#pragma once

#include "symbol/machine.h"

namespace defsmith {

/// Which of the installed tools a link wants. Where one is empty or not installed, it gets the
/// prompt's, or else the newest.
struct ToolChoice {
  Machine machine = Machine::Unknown;
  /// A version such as `14.29.30133`, or a platform toolset such as `v142`.
  std::string toolset;
  /// The Windows SDK's version.
  std::string sdk;

  auto operator<=>(const ToolChoice &) const = default;
};

struct InstalledTools {
  /// link.exe; empty if there is none.
  std::string linker;
  /// They are of the toolset that was asked for.
  bool isChosenToolset = false;
  /// For /LIBPATH: the toolset's, those of MFC and ATL, and the SDK's.
  std::vector<std::string> libraryFolders;
};

InstalledTools findInstalledTools(const ToolChoice &choice);

/// The folders that link.exe needs on PATH: for its own DLLs, and for the SDK's rc.exe and mt.exe.
std::vector<std::string> programFoldersFor(StringRef linker);

/// The library folders of the copy of a toolset and an SDK that lld-link's /winsysroot names.
std::vector<std::string> sysrootLibraryFolders(StringRef sysroot, Machine machine);

} // namespace defsmith
