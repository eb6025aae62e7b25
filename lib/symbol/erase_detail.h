// The details that twins may differ in, and how to erase each from a declaration.

#pragma once

#include "symbol/twins.h"

namespace defsmith {

Shape eraseDetail(Shape shape, Cause cause);

/// Mangling does not say that a namespace is inline, so this goes by the names that such
/// namespaces have: `v2`, `__1`, `lts_20240116`, `json_abi_v3_11_2`.
bool isVersionNamespace(StringRef identifier);

} // namespace defsmith
