// The one edit that defsmith makes to a .vcxproj.

#pragma once

#include "support/error.h"

namespace defsmith {

/// Sets Linker > Input > Module Definition File for a configuration such as `Release|x64`, where
/// Visual Studio would write it. It changes nothing else, and nothing at all if that is set so.
Expected<std::string> setModuleDefinitionFile(StringRef text, StringRef configuration,
                                              StringRef list);

} // namespace defsmith
