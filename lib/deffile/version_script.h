// GNU ld's version scripts, read for what they say about which names are exported. The versions
// themselves mean nothing on Windows.

#pragma once

#include "support/error.h"

namespace defsmith {

struct VersionPattern {
  /// A literal has lost its quotes and escapes.
  std::string text;
  bool isGlobal = true;
  /// Within `extern "C++"`, where it is matched against the demangled name.
  bool isCxx = false;
  /// In quotes, or without a wildcard.
  bool isLiteral = false;
  unsigned line = 0;
};

/// The patterns in the order in which ld tries them: version by version, each one's global patterns
/// before its local ones. Errors give the line but not the file.
Expected<std::vector<VersionPattern>> parseVersionScript(StringRef bytes);

} // namespace defsmith
