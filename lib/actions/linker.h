// Finding a linker and running it.

#pragma once

#include "buildtree/visual_studio.h"
#include "support/process.h"

namespace defsmith {

/// Some objects leave no choice: only link.exe reads /GL code, and only lld-link reads bitcode.
enum class LinkerKind { Either, Microsoft, Lld };

/// `chosen` is the user's choice, if any. Otherwise it takes the link.exe of the toolset in
/// `tools`, then looks on PATH, for names with a version too, and in Visual Studio's own folders.
Expected<std::string> findLinker(StringRef chosen, LinkerKind kind, const ToolChoice &tools);

/// Runs a linker or a librarian. link.exe gets the PATH that it needs, and its words are decoded.
Expected<CommandResult> runLinker(Command command);

/// One quoted argument a line, since link.exe fails on very long lines; UTF-16 unless all is ASCII.
/// A compiler's /link shares its line with the next argument, since it reaches no further.
Expected<std::string> formatResponseFile(ArrayRef<std::string> arguments);

} // namespace defsmith
