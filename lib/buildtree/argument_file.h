// Files of arguments: Bazel's .params, Ninja's and CMake's .rsp, and plain lists of paths. They do
// not say which folder their paths are relative to, nor whether a space parts two arguments or is
// part of a path, so both are settled by looking at which files exist.

#pragma once

#include "support/error.h"

namespace defsmith {

struct ArgumentFile {
  /// The folder that relative paths start from; empty for the current one.
  std::string folder;
  /// Without quotes, and with any `@file` among them replaced by what it holds.
  std::vector<std::string> arguments;
};

Expected<ArgumentFile> readArgumentFile(StringRef path);

/// Splits decoded text into arguments, given the folder of its paths.
std::vector<std::string> splitArguments(StringRef content, StringRef folder);

struct LinkerOption {
  /// In lower case, without its `/` or `-`.
  std::string name;
  StringRef value;
};

/// Nothing if the argument is a path, which on Unix can start with `/` too.
std::optional<LinkerOption> asLinkerOption(StringRef argument);

/// `name` is in lower case, without its slash.
bool hasLinkerOption(ArrayRef<std::string> arguments, StringRef name);

} // namespace defsmith
