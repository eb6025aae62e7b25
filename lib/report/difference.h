#pragma once

#include "support/error.h"

namespace defsmith {

/// Two declarations, cut down to the part where they differ, and a line of carets under that part.
struct Difference {
  std::string wanted;
  std::string defined;
  std::string marks;
};

Difference markDifference(StringRef wanted, StringRef defined);

} // namespace defsmith
