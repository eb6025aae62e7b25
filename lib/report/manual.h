// The manual is built into the program, so that a report can point to it on any machine.

#pragma once

#include "support/error.h"

namespace defsmith {

/// A page of docs/, by its file name without `.md`, as text for a terminal. Any other word gives
/// the page that mentions it, or a list of those that do.
Expected<std::string> manualPage(StringRef topic);

std::string listOfPages();

} // namespace defsmith
