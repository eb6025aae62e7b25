// A symbol as a log spells it, and the signs that the spelling was damaged.

#pragma once

#include "linklog/link_log.h"

namespace defsmith::linklog {

/// From the name and the demangled text as logged; either may be empty.
LoggedSymbol loggedSymbol(StringRef name, StringRef text);

/// The C name behind what Markdown leaves of `__imp_`, if `name` starts with that.
std::optional<StringRef> behindEatenImportPrefix(StringRef name);

/// The identifiers and keywords of a declaration.
std::vector<StringRef> identifiersOf(StringRef text);

/// `text` without any of `characters`.
std::string without(StringRef text, StringRef characters);

} // namespace defsmith::linklog
