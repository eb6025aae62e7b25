// Reading whole files. Every error names the file.

#pragma once

#include "support/error.h"
#include "support/text.h"

#include <llvm/Support/MemoryBuffer.h>

namespace defsmith {

using FileBytes = std::unique_ptr<llvm::MemoryBuffer>;

/// Maps the file if it is large. It holds no file handle.
Expected<FileBytes> mapFile(StringRef path);

/// Copies the file into memory, for one that may be replaced while its bytes are in use.
Expected<FileBytes> copyFile(StringRef path);

/// Gives back the memory of a mapped file, which stays readable.
void releasePages(const llvm::MemoryBuffer &file);

/// Reads at most `size` bytes from the start.
Expected<std::string> readFileStart(StringRef path, size_t size);

/// Fails on a pipe, where a second read would find nothing.
Error checkRereadable(StringRef path);

/// The bytes of a text file, within the size limit; "-" is standard input.
Expected<std::string> readTextBytes(StringRef path);

/// Reads and decodes a text file, within the limits on size and line length.
Expected<Text> readTextFile(StringRef path);

Error checkLineLengths(StringRef content);

} // namespace defsmith
