// Gathers the evidence on needed symbols and on a list's entries, in a few passes over the
// library's names. Each pass looks only for the names that the passes before it left unexplained.

#pragma once

#include "diagnose/demand.h"

namespace defsmith {

struct GatheredEvidence {
  /// The consumer's needs come first. Then there is one for each entry, since the DLL's own link
  /// needs those.
  std::vector<NeededSymbol> needs;
  size_t consumerNeeds = 0;
  /// One for each of `needs`. It lacks what is exported, and what the headers say.
  std::vector<Evidence> evidence;
  /// Where the DLL's link defines what the consumer needs.
  std::vector<Hit> definitions;
};

Expected<GatheredEvidence> gatherEvidence(const Dependency &use, std::vector<NeededSymbol> needs,
                                          ArrayRef<ListEntry> entries);

/// Adds to the consumer's needs what the DLL's headers say of them. Parses the headers unless that
/// has been done, or they cannot matter.
Error addHeaderEvidence(const Dependency &use, GatheredEvidence &gathered,
                        std::optional<ParsedHeaders> &parsed);

} // namespace defsmith
