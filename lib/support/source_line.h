#pragma once

#include "support/common.h"

namespace defsmith {

struct SourceLine {
  std::string file;
  unsigned line = 0;

  auto operator<=>(const SourceLine &) const = default;
};

} // namespace defsmith
