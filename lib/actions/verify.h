// Reading a new DLL and import library back, to confirm that they offer what was asked for.

#pragma once

#include "model/finding.h"
#include "model/plan.h"

namespace defsmith {

struct LinkedPair {
  Image dll;
  ExportTable importLibrary;
};

Expected<LinkedPair> readLinkedPair(StringRef dll, StringRef importLibrary);

/// Empty if each entry and each symbol that the plan expects is in both files with the right kind.
std::vector<Finding> verifyPair(const LinkedPair &pair, ArrayRef<ListEntry> entries,
                                const LinkPlan &plan);

} // namespace defsmith
