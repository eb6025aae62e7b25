// Starting Bazel.

#pragma once

#include "support/process.h"

namespace defsmith {

/// `bazel VERB FLAGS OPERANDS`, to run in `workspace`. Flags that Bazel takes only before the verb,
/// such as --output_base, go there.
Command bazelCommand(StringRef workspace, StringRef verb, ArrayRef<std::string> flags,
                     ArrayRef<std::string> operands);

/// Whether `bazel` or `bazelisk` is on PATH.
bool hasBazel();

/// The first error in what Bazel printed, or else its first line.
StringRef firstBazelError(StringRef errors);

} // namespace defsmith
