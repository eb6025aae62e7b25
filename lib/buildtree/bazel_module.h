// Under Bzlmod a repository has two names. Its folder has the canonical one, such as `abseil-cpp+`
// or `+local_repository+vendored`. BUILD files use the one that MODULE.bazel gives it.

#pragma once

#include "support/error.h"

namespace defsmith {

/// How the BUILD files of `workspace` name the repository in `external/<folder>`: `@name`, or else
/// `@@folder`, which Bazel accepts for any repository. `workspace` may be empty.
std::string repositoryAsWritten(StringRef folder, StringRef workspace);

} // namespace defsmith
