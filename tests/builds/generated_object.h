// COFF objects written directly, since a seeded test needs thousands and a compiler takes too long.

#pragma once

#include "harness/workspace.h"

namespace defsmith::test {

struct GeneratedObject {
  Strings functions;
  Strings variables;
  /// COMDATs that any object may repeat.
  Strings inlineFunctions;
  Strings commonVariables;
  Strings references;
  /// Each weak external with its fallback, which the object must define or refer to.
  std::vector<std::pair<std::string, std::string>> weakExternals;
  Strings directives;

  bool mentions(StringRef name) const;
  std::string bytes(Machine machine) const;
};

} // namespace defsmith::test
