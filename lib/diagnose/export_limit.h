// How near a DLL is to the limit on exports, and what fills it.

#pragma once

#include "model/finding.h"
#include "symbol/machine.h"

namespace defsmith {

struct Share {
  std::string name;
  size_t count = 0;
};

/// The name of the share that `name` counts towards.
std::string namespaceOf(StringRef name);

/// How many of `names` each outermost namespace, class or C prefix has; the largest first.
std::vector<Share> sharesByNamespace(ArrayRef<StringRef> names);

/// The largest first.
std::vector<Share> sortedShares(const std::map<std::string, size_t> &counts);

/// Each as "tensorflow:: (41,200)".
std::vector<std::string> labelsOf(ArrayRef<Share> shares);

/// A warning from 90% of the limit, and an error past it. `names` are distinct.
std::optional<Finding> checkExportLimit(ArrayRef<StringRef> names, StringRef file);

} // namespace defsmith
