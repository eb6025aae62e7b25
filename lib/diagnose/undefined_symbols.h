// For names that the library does not define: what it has in their place. These steps cost more
// than a lookup, so each runs only for the names that the steps before it left unexplained.

#pragma once

#include "link/object_set.h"

namespace defsmith {

/// A needed symbol or an entry that nothing in the DLL's link defines.
struct UndefinedSymbol {
  const NeededSymbol *need;
  Shape shape;
  Evidence *evidence;
  /// Of an export list, and so certainly meant to be the library's.
  bool isEntry;
};

using NeedsByName = llvm::DenseMap<StringRef, const NeededSymbol *>;

/// Fills in the twins, the internal definition and the owned family of each. `needed` is all that
/// is in demand.
Error explainUndefined(const Dependency &use, std::vector<UndefinedSymbol> undefined,
                       const NeedsByName &needed);

/// Those of `families` (see familyOf) in which the library defines a name of its own. It also holds
/// inline copies from other libraries' headers, so only a definition that is not inline counts.
Expected<std::set<std::string>>
ownedFamilies(const ObjectSet &library, const std::set<std::string> &families, Machine machine);

} // namespace defsmith
