// The edits that make a build link a DLL with an export list. Each takes a build file's text and
// gives the new text, which is the same if the edit has been made already.

#pragma once

#include "symbol/machine.h"

namespace defsmith {

/// The file that defsmith keeps beside a project's top CMakeLists.txt.
inline constexpr llvm::StringLiteral cmakeExportsFile = "defsmith-exports.cmake";

/// Adds a target's list to that file, whose text is empty if it is new. `list` is relative to it.
Expected<std::string> addListToCMakeExports(StringRef text, StringRef target, Machine machine,
                                            StringRef list);

/// Adds to that file a define that `targets` get while `dll` is a DLL. If it ends in _IS_DLL, so
/// does whatever links `dll`.
Expected<std::string> addDefineToCMakeExports(StringRef text, StringRef dll, StringRef define,
                                              const std::set<std::string> &targets);

/// Adds the line that includes that file to the end of the top CMakeLists.txt.
std::string includeCMakeExports(StringRef text);

/// Whether a BUILD file calls a rule of this name that takes a `win_def_file`, and has none.
bool canTakeWinDefFile(StringRef text, StringRef rule);

Expected<std::string> addWinDefFile(StringRef text, StringRef rule, StringRef list);

} // namespace defsmith
