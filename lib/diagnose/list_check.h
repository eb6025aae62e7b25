// Faults in the entries that a list already has, and the edit that mends them.

#pragma once

#include "model/finding.h"
#include "model/project.h"
#include "model/resolution.h"

namespace defsmith {

/// The definition that the linker would bind an entry to. Both linkers take `f` for the one
/// function that is `_f@8` or `?f@@...`.
const SymbolDefinition *boundDefinition(const ListEntry &entry, const Evidence &evidence);

struct ListCheck {
  std::vector<Finding> findings;
  ListEdit repair;
};

/// `evidence` is that of each entry's definedName.
ListCheck checkEntries(ArrayRef<ListEntry> entries, ArrayRef<Evidence> evidence, const Module &dll);

/// The finding for a name whose DATA tag, or lack of one, is not what `actual` calls for.
std::optional<Finding> checkKind(StringRef name, bool isTaggedData, SymbolKind actual,
                                 Machine machine);

/// The next step for a fault of a list that the build generates, and that --repair so leaves alone.
inline Message adviceOnGeneratedList(const Finding &fault) {
  return fault.id == FindingId::StaleEntry ? Msg::StaleInBuildsList : Msg::ListIsTheBuilds;
}

} // namespace defsmith
