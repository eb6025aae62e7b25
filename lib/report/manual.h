// The manual is built into the program, so that a report can point to it on any machine.

#pragma once

#include "support/error.h"

namespace defsmith {

/// A page of docs/, by its file name without `.md`, as text for a terminal. For any other word, the
/// error names the pages that mention it.
Expected<std::string> manualPage(StringRef topic);

std::string listOfPages();

} // namespace defsmith
