// Checking a patch before anything is written.

#pragma once

#include "headers/marks.h"

namespace defsmith::headers {

struct PatchCheck {
  /// Those that the files on disk do not have. A mark that Clang ignores, or that changes a name,
  /// counts as one.
  std::vector<std::string> newErrors;
  /// Headers that the marks could break, beyond the number that is worth parsing.
  std::vector<std::string> unchecked;
};

/// `texts` are the patched files, by path, and `used` the macros that they gained.
PatchCheck checkPatch(const Survey &survey, const ExportMacros &macros, const Marks &marks,
                      const std::map<std::string, std::string> &texts,
                      const std::set<std::string> &used);

/// What a parse of the patched text cannot show: other configurations, and the consumer's own code.
std::vector<PatchDoubt> findDoubts(const Survey &survey, const ExportMacros &macros,
                                   const Marks &marks, ArrayRef<PatchedFile> files);

} // namespace defsmith::headers
