// Findings and symbols in one form, for the formats that are a list of messages, each with a place.

#pragma once

#include "report/report.h"

namespace defsmith {

struct FlatResult {
  StringRef rule;
  std::string ruleSummary;
  Severity ruleSeverity = Severity::Error;
  /// The manual has a page named after the rule.
  bool hasPage = false;
  Severity severity = Severity::Error;
  /// Sentences, some of which may be empty.
  std::vector<std::string> message;
  std::string symbol;
  std::string file;
  unsigned line = 0;
  /// The source line that refers to the symbol, if that is known.
  std::optional<SourceLine> usedAt;

  std::string text() const;
};

/// One for each finding, and one for each symbol that is left.
std::vector<FlatResult> flatResultsOf(const Report &report);

} // namespace defsmith
