// Parsing as few headers as will answer a question. Headers share most of what they include, so
// they are parsed in batches; one that spoils its batch is tried again on its own.

#pragma once

#include "headers/unit.h"
#include "headers/wanted_name.h"

namespace defsmith::headers {

struct Survey {
  HeaderSet set;
  FlagSources flags;
  /// For each header that is here only because an umbrella includes it: that umbrella.
  std::map<std::string, const Header *> umbrellas;
  /// The parses of headers that had no errors, or those of source files.
  std::vector<Unit> units;
  /// None of the headers that were given has declarations of its own.
  bool hasOnlyUmbrellas = false;
  bool hasFailures = false;
};

/// A declaration, and the parse that met it.
struct Sighting {
  const Declaration *declaration = nullptr;
  const Unit *unit = nullptr;
};

/// Sorted, and each once.
std::vector<WantedName> wantedNames(const Survey &survey, ArrayRef<std::string> names);

/// The declarations of each mangled name, in the order of HeaderSymbol::declarations. A
/// wanted instance that no header mentions gets those of its template, if only one fits.
std::map<std::string, std::vector<Sighting>> sightingsByName(const Survey &survey,
                                                             ArrayRef<WantedName> wanted);

/// For each wanted name that is not in `found`, the declarations with its qualified name.
std::map<std::string, std::vector<Lookalike>>
findLookalikes(const Survey &survey, std::vector<WantedName> wanted,
               const std::map<std::string, std::vector<Sighting>> &found);

} // namespace defsmith::headers
