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

/// The release that runs in `workspace`, such as "6.5.0". Empty if it does not say, as 0.x cannot.
std::string bazelVersionIn(StringRef workspace);

/// The first error in what Bazel printed, or else all of it.
StringRef firstBazelError(StringRef errors);

} // namespace defsmith
