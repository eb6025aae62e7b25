// From what is needed to one final verdict for each symbol.

#pragma once

#include "diagnose/demand.h"
#include "diagnose/list_check.h"

namespace defsmith {

struct Diagnosis {
  /// One for each needed symbol, sorted by name.
  std::vector<Resolution> symbols;
  /// Of the entries that the list has already.
  ListCheck list;
  /// The list has an entry that the import library lacks, or has as another kind.
  bool listIsAhead = false;
  /// The distinct names exported today, as a list would spell them.
  std::vector<std::string> exported;
  /// Absent if no question had to be put to the headers.
  std::optional<ParsedHeaders> headers;
};

/// Also checks the entries of the DLL's list.
Expected<Diagnosis> diagnose(const Dependency &use, Demand demand, Diagnostics &diagnostics);

/// Checks some entries of the DLL's list against its objects.
Expected<ListCheck> checkList(const Dependency &use, ArrayRef<ListEntry> entries);

/// What the headers have that Clang has not read. `severity` is for one that does not parse.
void reportUnreadParts(const ParsedHeaders &headers, Severity severity, Diagnostics &diagnostics);

} // namespace defsmith
