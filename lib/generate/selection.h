// Applies the rules of rules.h to a library.

#pragma once

#include "generate/candidates.h"
#include "model/resolution.h"

namespace defsmith {

struct Selection {
  Candidates candidates;
  /// One for each candidate.
  std::vector<Choice> choices;
  /// For each entry of the old list, the position of the candidate that it names, if any.
  std::vector<std::optional<size_t>> entries;
  /// The choices point into it.
  std::unique_ptr<NameFilter> filter;

  /// The rule is NotDefined for a name that is no candidate.
  Choice choiceFor(StringRef name) const;
  /// Whether the list would have `symbol`, if the library did not define it in another form.
  bool isWantedMismatch(const Resolution &symbol, Machine machine) const;
};

/// Chooses among all the library's names. `symbols` are the verdicts on what is needed.
Expected<Selection> selectNames(const Module &dll, const SelectionOptions &options,
                                ArrayRef<Resolution> symbols);

/// Chooses for `symbols` alone, and reads no more of the library than that takes.
Expected<Selection> selectAmong(const Module &dll, const SelectionOptions &options,
                                ArrayRef<Resolution> symbols);

} // namespace defsmith
