// The library's export macro: which one it is, and what a header must include to see it.

#pragma once

#include "headers/survey.h"

namespace defsmith::headers {

struct ExportMacros {
  /// Every macro that is dllexport or dllimport in some configuration, with the files that define
  /// it. One from the command line has none.
  std::map<std::string, std::vector<std::string>, std::less<>> definers;
  /// For each of those, every word that it can expand to or through, in any configuration.
  std::map<std::string, std::set<std::string>, std::less<>> expansions;
  /// For each, the defines that choose dllexport over dllimport, other than the compiler's own.
  std::map<std::string, std::set<std::string>, std::less<>> switches;
  /// Those that hold `extern` in every configuration.
  llvm::StringSet<> alwaysExtern;
  /// Other macros, which stand for hidden visibility.
  llvm::StringSet<> hiding;
  /// For each macro, how often each of the headers given uses it.
  std::map<std::string, std::map<std::string, unsigned>> uses;
  /// The one to use everywhere: the user's, the preset's or defsmith's own. Empty if there is none.
  std::string stated;
  /// The export header of defsmith's that defines `stated`, and its text if it is yet to write.
  std::string ownHeader;
  std::string ownHeaderText;

  bool contains(StringRef word) const { return definers.contains(std::string_view(word)); }
  bool canBe(const std::string &macro, const std::string &word) const {
    return expansions.at(macro).contains(word);
  }
};

ExportMacros findExportMacros(const Survey &survey);

/// "dllexport" or "dllimport" for each macro that expands to one of those.
using Attributes = std::map<std::string, std::string>;

/// What `names` expand to under a unit's flags, once their headers are included.
Attributes attributesOf(ArrayRef<std::string> names, const Survey &survey,
                        const ExportMacros &macros, const Unit &unit);

/// The stated macro, or else those that could be the one for `file`.
std::vector<std::string> macrosNear(const Survey &survey, const ExportMacros &macros,
                                    StringRef file);

struct MacroChoice {
  /// Those that are used most in the file, or in the headers nearest to it.
  std::vector<std::string> best;
  /// Others that could serve, and lost only by their count.
  std::vector<std::string> rivals;
};

MacroChoice chooseByUse(const ExportMacros &macros, std::vector<std::string> choices,
                        StringRef file);

/// Not one that only imports, as for the system's functions, nor one that also deprecates.
bool isGeneral(const ExportMacros &macros, const std::string &macro);

/// What `file` must #include to use `macro` throughout `uses`, with its quotes; empty if nothing.
Expected<std::string> includeFor(const Survey &survey, const ExportMacros &macros, const Unit &unit,
                                 const std::string &macro, const std::string &file, Span uses);

} // namespace defsmith::headers
