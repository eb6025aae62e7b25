// Visual Studio's Error List after a spreadsheet has saved it, or with its columns moved.

#pragma once

#include "support/error.h"

namespace defsmith::linklog {

/// If one cell of `line` is just a code: the row with tabs between unquoted cells, the code first
/// and the description second. Any other line comes back as it is.
std::string asPlainRow(StringRef line);

} // namespace defsmith::linklog
