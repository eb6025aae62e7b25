#pragma once

#include "support/error.h"

namespace defsmith {

/// The words of a string literal, as a set.
inline llvm::DenseSet<StringRef> wordsOf(StringRef text) {
  llvm::SmallVector<StringRef, 0> words;
  llvm::SplitString(text, words);
  return {words.begin(), words.end()};
}

} // namespace defsmith
