#pragma once

#include "support/error.h"

namespace defsmith {

/// A unified diff that `git apply` takes; empty if nothing differs. No `before` means a new file.
std::string unifiedDiff(StringRef path, std::optional<StringRef> before, StringRef after);

} // namespace defsmith
