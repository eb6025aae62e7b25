// For tests that vary the sources of a checkout.

#pragma once

#include "harness/workspace.h"

#include <llvm/ADT/StringExtras.h>

namespace defsmith::test {

inline constexpr StringRef templatePath = "tensorflow/tools/def_file_filter/def_file_filter.py.tpl";

inline std::string replaced(StringRef text, StringRef from, StringRef to) {
  llvm::SmallVector<StringRef> parts;
  text.split(parts, from);
  EXPECT_GT(parts.size(), 1U) << from.str();
  return llvm::join(parts, to);
}

} // namespace defsmith::test
