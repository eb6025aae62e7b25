// Finding the link in a line that a build tool gives to the shell, or prints in its log. The linker
// may come after `cd`, inside `cmd.exe /C`, behind a wrapper such as `cmake -E vs_link_dll`, or be
// started by a compiler driver.

#pragma once

#include "buildtree/build.h"

namespace defsmith {

/// Takes the quotes of a Unix shell, or those of Windows where the text has its backslashes.
std::vector<std::string> splitShellWords(StringRef text);

bool isNamedLikeAnObject(StringRef path);

/// Gives a step that has no /OUT the output that a linker would.
void nameOutputAfterFirstObject(BuildStep &step);

/// The link or archive that a line makes when it runs in `folder`, if it makes one for the MSVC
/// ABI. `source` is the file that has the line. Fails if an argument file cannot be read.
Expected<std::optional<BuildStep>> findBuildStep(StringRef line, StringRef folder,
                                                 StringRef source);

/// The same for one command's words, of which the first is known to be the program.
Expected<std::optional<BuildStep>> asBuildStep(ArrayRef<std::string> words, StringRef folder,
                                               StringRef source);

/// Whether a command writes a DLL's export list. See BuildStep::listGenerator.
bool isListGenerator(ArrayRef<std::string> words);

/// The compilation of C or C++ that a line runs in `folder`, if it runs one.
std::optional<Compilation> findCompilation(StringRef line, StringRef folder);

/// The same for one command's words.
std::optional<Compilation> asCompilation(ArrayRef<std::string> words, StringRef folder);

} // namespace defsmith
