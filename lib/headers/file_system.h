// The files as Clang is to see them: in UTF-8 with no byte order mark, and with the text of a patch
// in place of what is on the disk.

#pragma once

#include "headers/flags.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace defsmith::headers {

/// In Shift-JIS, GBK and Big5, a character's second byte may be that of a backslash. This puts
/// another byte in its place, so offsets stay as they are. Unless the text is known to have such a
/// character set, it does so only at the end of a line, which would otherwise run on into the next.
std::string withoutFalseBackslashes(std::string text, Charset charset = Charset::Other);

/// `replacements` are by real path, and their files need not exist. Each file system has its own
/// current folder, so that several parses can run at once.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
makeSourceFileSystem(std::map<std::string, std::string> replacements, Charset charset);

} // namespace defsmith::headers
