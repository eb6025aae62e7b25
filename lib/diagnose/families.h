#pragma once

#include "link/object_set.h"

namespace defsmith {

/// Those of `families` (see familyOf) in which the library defines a name of its own. It also holds
/// inline copies from other libraries' headers, so only a definition that is not inline counts.
Expected<std::set<std::string>>
ownedFamilies(const ObjectSet &library, const std::set<std::string> &families, Machine machine);

} // namespace defsmith
