// Which word of an LNK2019 or LNK2001 is the missing symbol. It always comes before the function
// that refers to it. The difficulty is a C name such as `deflate` amid an unknown language, so the
// lines that leave no doubt teach the wording, and that decides the rest.

#pragma once

#include "linklog/words.h"

namespace defsmith::linklog {

struct UnresolvedError {
  Message message;
  Sentence sentence;
  /// The index of the symbol among the words. One past the last means that the sentence stops
  /// short.
  std::optional<size_t> place;
};

/// Sets each `place` that can be decided.
void placeSymbols(std::vector<UnresolvedError> &errors);

/// The words that stand where the symbol could.
std::vector<size_t> possiblePlaces(const UnresolvedError &error);

} // namespace defsmith::linklog
