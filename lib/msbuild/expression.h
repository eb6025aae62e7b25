// MSBuild's expressions: `$(Name)`, the common property functions, and conditions.

#pragma once

#include "msbuild/value.h"

namespace defsmith {

/// What an expression is evaluated in.
struct Scope {
  const Values &properties;
  /// Relative paths start here.
  StringRef projectFolder;
  /// Where the expression stands.
  SourceLine place;
  /// Within an item or its definition, what `%(Name)` refers to.
  const Values *metadata = nullptr;
};

/// Metadata that comes from an item's path, such as `%(Filename)`, is left for the item to fill in.
Value expand(StringRef text, const Scope &scope);

/// If `doubts` has any, the condition could not be evaluated, and `holds` is false.
struct Truth {
  bool holds = false;
  Doubts doubts;
};

/// An empty condition holds.
Truth evaluateCondition(StringRef condition, const Scope &scope);

/// The offset just after the `$(...)`, `%(...)` or `@(...)` at `start`; npos if none starts there.
size_t endOfReference(StringRef text, size_t start);

} // namespace defsmith
