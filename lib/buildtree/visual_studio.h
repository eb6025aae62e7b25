// What a developer prompt would have set up, found the way clang-cl finds it.

#pragma once

#include "symbol/machine.h"

namespace defsmith {

/// link.exe of the newest Visual Studio, if one is installed.
std::optional<std::string> visualStudioLinker();

/// The folders of its libraries and the Windows SDK's, for /LIBPATH. None if LIB is set.
std::vector<std::string> visualStudioLibraryFolders(Machine machine);

/// The same for the copy of both that lld-link's /winsysroot names.
std::vector<std::string> sysrootLibraryFolders(StringRef sysroot, Machine machine);

} // namespace defsmith
