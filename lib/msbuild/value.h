// What a property or a piece of metadata comes to. Without Microsoft's own build files and .NET,
// some of a project cannot be evaluated, so a value carries the doubts that went into it. Only
// those that reach a link's settings matter in the end.

#pragma once

#include "support/path.h"

namespace defsmith {

struct Doubt {
  enum class Kind {
    /// A property that nothing sets. It was taken as empty, as MSBuild would take it here.
    Unset,
    /// A property that only Visual Studio sets.
    Installation,
    Expression,
    Import,
    /// A target that changes what is compiled or linked while the build runs.
    Target,
    /// Two sources whose objects have one path.
    Collision,
  };

  Kind kind = Kind::Expression;
  /// The name, the expression or the path, as the project has it.
  std::string text;
  SourceLine place;

  auto operator<=>(const Doubt &) const = default;
};

using Doubts = std::set<Doubt>;

/// Adds those of `more` that leave the answer open: all but the unset properties.
void addOpenDoubts(Doubts &doubts, const Doubts &more);

struct Value {
  /// With MSBuild's `%3B` escapes. What could not be evaluated stands as it was written.
  std::string text;
  Doubts doubts;

  void append(const Value &more) {
    text += more.text;
    doubts.insert(more.doubts.begin(), more.doubts.end());
  }
  /// Trimmed, and without escapes.
  std::string plain() const;
  bool is(StringRef word) const { return word.equals_insensitive(plain()); }
  /// The parts between its semicolons, each as `plain` gives it. Empty ones are left out.
  std::vector<std::string> list() const;
};

/// Values by name, in any letter case.
class Values {
public:
  const Value *find(StringRef name) const {
    auto found = byName.find(name.lower());
    return found == byName.end() ? nullptr : &found->second;
  }
  Value get(StringRef name) const { return find(name) ? *find(name) : Value(); }
  Value &operator[](StringRef name) { return byName[name.lower()]; }

private:
  llvm::StringMap<Value> byName;
};

/// Makes `text` stand for itself in a project.
std::string escapeForMsBuild(StringRef text);
std::string unescapeForMsBuild(StringRef text);

/// A folder as MSBuild's properties have it. An empty path stays empty.
std::string withFinalSlash(StringRef path);

/// A project's path as one of this system: absolute, without `..`, and in the letter case that it
/// has on disk as far as it exists. Away from Windows, one that starts with a drive stays as it is.
std::string resolveProjectPath(StringRef folder, StringRef path);

/// The files that a project's path with `*`, `?` or `**` matches.
std::vector<std::string> expandProjectWildcards(StringRef folder, StringRef pattern);

} // namespace defsmith
