// What a symbol would be called had GCC compiled it for Linux. This is only ever matched against a
// version script's patterns, and never written to a list.

#pragma once

#include "symbol/machine.h"

namespace defsmith {

/// The Itanium mangling, except that a repeated name or type is spelled out again, where a compiler
/// would write `S_`. A C name gives its identifier, and one that does not demangle gives itself.
std::string linuxName(StringRef name, Machine machine);

/// As GNU ld demangles it: `ns::C::f(char const*) const`, or `vtable for ns::C`.
std::string linuxText(StringRef linuxName);

/// Demangled text without what differs between platforms for the same source: spaces, the standard
/// library's inline namespaces and short names, and `long` against `long long`.
std::string portableText(StringRef text);

} // namespace defsmith
