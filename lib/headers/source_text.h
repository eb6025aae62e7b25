// A quick look at the text of source files, to choose those that are worth parsing.

#pragma once

#include "support/error.h"

namespace defsmith::headers {

/// With the text of the sources that it includes, as the file of a unity build does. A file that
/// cannot be read counts as empty.
std::string readSourceText(StringRef path);

inline bool mentionsAny(StringRef text, const std::set<std::string> &words) {
  return llvm::any_of(words, [&](StringRef word) { return text.contains(word); });
}

} // namespace defsmith::headers
