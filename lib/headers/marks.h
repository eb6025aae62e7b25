// Deciding, for each wanted name, which declarations get the macro or why none can.

#pragma once

#include "headers/export_macro.h"

namespace defsmith::headers {

struct FileMarks {
  /// By offset. Several members of one `extern template class` share one.
  std::multimap<size_t, const Site *> sites;
  /// Uses of a macro that must go: offset and length.
  std::map<size_t, size_t> removals;
  /// A parse that read this file.
  const Unit *unit = nullptr;
};

struct Marks {
  std::vector<WantedName> wanted;
  /// One for each of `wanted`.
  std::vector<PatchedSymbol> symbols;
  std::map<std::string, FileMarks> files;
  /// The variables among `symbols` that have the macro or gain it, and the declaration of each.
  std::map<std::string, const Declaration *> variables;
  bool marksAClass = false;
  bool correctsAClass = false;
};

/// What becomes of `MACRO struct X`, whose macro has no effect.
enum class Misplaced { MoveToClass, MoveToMembers };

Marks chooseMarks(const Survey &survey, ArrayRef<WantedName> wanted, const ExportMacros &macros,
                  Misplaced misplaced);

} // namespace defsmith::headers
