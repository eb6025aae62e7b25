// The property functions that C++ projects use. Each gives nothing for one that it does not know.

#pragma once

#include "msbuild/expression.h"

namespace defsmith {

/// `name` is such as `MSBuild::NormalizePath`.
std::optional<std::string> callFunction(StringRef name, ArrayRef<std::string> arguments,
                                        const Scope &scope);

/// A method of .NET's strings.
std::optional<std::string> callMethod(StringRef text, StringRef name,
                                      ArrayRef<std::string> arguments);

} // namespace defsmith
