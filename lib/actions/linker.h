// Finding a linker and running it.

#pragma once

#include "support/process.h"
#include "symbol/machine.h"

namespace defsmith {

/// Some objects leave no choice: only link.exe reads /GL code, and only lld-link reads bitcode.
enum class LinkerKind { Either, Microsoft, Lld };

/// `chosen` is the user's choice, if any. Otherwise looks on PATH, for names with a version
/// too, and on Windows in Visual Studio's own folders.
Expected<std::string> findLinker(StringRef chosen, LinkerKind kind);

/// One quoted argument a line, since link.exe fails on very long lines; UTF-16 unless all is ASCII.
Expected<std::string> formatResponseFile(ArrayRef<std::string> arguments);

} // namespace defsmith
