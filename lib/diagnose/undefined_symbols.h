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

} // namespace defsmith
