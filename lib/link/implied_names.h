// Definitions that a link has without any object of the library defining the name.

#pragma once

#include "link/object_set.h"

namespace defsmith {

struct ImpliedNames {
  /// For /ALTERNATENAME:a=b, the definition of b under the name a.
  std::vector<SymbolDefinition> alternates;
  /// Each name with the library, asked for by /DEFAULTLIB, that has it.
  std::vector<std::pair<std::string, std::string>> inDefaultLibraries;
};

/// Looks for `names` by the directives of the loose objects. `isThorough` reads those of every
/// archive member too and opens the default libraries, which is worth it before an entry is called
/// stale.
Expected<ImpliedNames> findImpliedNames(const Module &dll, const NameSet &names, bool isThorough);

} // namespace defsmith
