// Narrowing a generated list: by wildcards that include or exclude, and by version scripts.

#pragma once

#include "deffile/version_script.h"
#include "symbol/machine.h"

#include <llvm/Support/GlobPattern.h>

#include <deque>

namespace defsmith {

struct Pattern {
  enum class Origin { Include, Exclude, Global, Local };

  Origin origin = Origin::Include;
  std::string text;
  /// Of a version script's pattern.
  std::string file;
  unsigned line = 0;

  bool isOfScript() const { return origin == Origin::Global || origin == Origin::Local; }
  bool keeps() const { return origin == Origin::Include || origin == Origin::Global; }
};

struct FilterResult {
  bool passes = true;
  /// The pattern that decided. Null if none did, as for a name that no wildcard includes.
  const Pattern *decider = nullptr;
  /// Every pattern that matches, whether it decided or not.
  llvm::SmallVector<const Pattern *, 2> matches;
};

class NameFilter {
public:
  NameFilter() = default;
  // Results point into a filter.
  NameFilter(const NameFilter &) = delete;

  void addWildcards(ArrayRef<std::string> include, ArrayRef<std::string> exclude);
  /// Several scripts read as one, as they do for ld.
  void addVersionScript(ArrayRef<VersionPattern> script, StringRef path);

  bool empty() const { return patterns.empty(); }

  /// A name passes if it passes both the wildcards and the scripts.
  FilterResult apply(StringRef name, Machine machine) const;

  /// The patterns that are in none of the results.
  std::vector<const Pattern *> findUnmatched(ArrayRef<const FilterResult *> results) const;

private:
  struct Wildcard {
    const Pattern *pattern;
    bool isCxx;
    /// Absent if its brackets do not pair up, which makes them plain characters.
    std::optional<llvm::GlobPattern> glob;
  };
  /// A literal, with its place in the order in which ld tries them.
  using Literal = std::pair<size_t, const Pattern *>;

  void applyWildcards(StringRef name, Machine machine, FilterResult &result) const;
  void applyScripts(StringRef name, Machine machine, FilterResult &result) const;

  std::deque<Pattern> patterns;
  std::vector<const Pattern *> includes;
  std::vector<const Pattern *> excludes;
  std::vector<Wildcard> scriptWildcards;
  /// C names as they stand.
  llvm::StringMap<std::vector<Literal>> plainLiterals;
  /// C++ names, whether the script has them mangled or not, by their portableText.
  llvm::StringMap<std::vector<Literal>> textLiterals;
  bool needsText = false;
};

} // namespace defsmith
