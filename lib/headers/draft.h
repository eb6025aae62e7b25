// Turning the chosen marks into new text.

#pragma once

#include "headers/marks.h"

namespace defsmith::headers {

struct Draft {
  /// Sorted by path. A new export header is among them.
  std::vector<PatchedFile> files;
  /// The new text of each, by path.
  std::map<std::string, std::string> texts;
  std::set<std::string> macros;
  bool addsInclude = false;
};

using MacroOfFile = llvm::function_ref<Expected<std::string>(const std::string &path)>;

Expected<Draft> draftMarks(const Survey &survey, const ExportMacros &macros, const Marks &marks,
                           MacroOfFile macroOf);

} // namespace defsmith::headers
