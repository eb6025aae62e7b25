// What LLVM cannot do for us, written for Windows and for POSIX. This keeps <windows.h> from all
// other files.

#pragma once

#include "support/process.h"

namespace defsmith {

/// This process's arguments in UTF-8, as typed. On Windows, main's are in a legacy code page, and
/// InitLLVM's have `*` and `?` replaced by file names, which would spoil symbols and patterns.
std::vector<std::string> argumentsAsTyped(ArrayRef<const char *> givenToMain);

/// UTF-8 for what one of Microsoft's tools has printed. Elsewhere than on Windows it is the same.
std::string fromConsoleCodePage(StringRef bytes);

/// Runs a program in the command's folder, and gives its exit code; LLVM can start one only in this
/// process's. The command must have the program's full path and its whole environment. `output` and
/// `errors` name the files that get those streams.
Expected<int> runProcess(const Command &command, const std::string &output,
                         const std::string &errors);

} // namespace defsmith
