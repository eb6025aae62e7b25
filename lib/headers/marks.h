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

/// A class, by the file and the offset at which it would be marked.
using ClassKey = std::pair<std::string, size_t>;

struct Marks {
  std::vector<WantedName> wanted;
  /// One for each of `wanted`.
  std::vector<PatchedSymbol> symbols;
  std::map<std::string, FileMarks> files;
  /// The variables among `symbols` that have the macro or gain it, and the declaration of each.
  std::map<std::string, const Declaration *> variables;
  /// What else the new marks reach, as a source would write it: the other names of a declaration,
  /// and the names of classes.
  std::set<std::string> otherWords;
  bool marksAClass = false;
  /// The classes that gain the macro although marks on their members would do, with their names.
  std::map<ClassKey, std::string> optionalClasses;

  /// A source that the new marks could break has one of these, or gets it from a macro.
  std::set<std::string> words() const;
};

struct MarkRules {
  /// A class is always marked for its vftable or an implicit member.
  enum class Classes {
    OnlyThen,
    /// Also if it is written `MACRO struct X`, where the macro has no effect.
    WhereMeant,
    All,
  };

  /// Whether a declaration has a mark that serves.
  std::function<bool(const Site &)> hasMark;
  Classes classes = Classes::OnlyThen;
  /// Their members are marked instead.
  std::set<ClassKey> refusedClasses;
};

Marks chooseMarks(const Survey &survey, ArrayRef<WantedName> wanted, const ExportMacros &macros,
                  const MarkRules &rules);

/// The headers, of those that may be edited, that declare any of `wanted`, each with a parse of it.
std::map<std::string, const Unit *> declaringHeaders(const Survey &survey,
                                                     ArrayRef<WantedName> wanted);

} // namespace defsmith::headers
