// Bazel's BUILD files, read far enough to find a rule and its attributes. Nothing is evaluated.
// Each part knows where it stands, so that an edit can leave every other byte alone.

#pragma once

#include "support/error.h"

namespace defsmith {

struct BuildToken {
  /// A view of the file, with its quotes if it is a string.
  StringRef text;
  /// How many brackets are open around it. A bracket is outside itself.
  unsigned depth = 0;

  bool isString() const { return text.ends_with("\"") || text.ends_with("'"); }
  /// What a string holds, with escapes left as they are; empty for other tokens.
  StringRef string() const;
};

struct BuildAttribute {
  /// Empty for a positional argument.
  StringRef name;
  /// Never empty.
  std::vector<BuildToken> value;

  /// Empty unless the value is a plain string.
  StringRef string() const { return value.size() == 1 ? value.front().string() : ""; }
};

/// A call at the top level of the file.
struct BuildRule {
  StringRef kind;
  /// From the kind to the closing bracket.
  StringRef text;
  std::vector<BuildAttribute> attributes;
  /// `x` in `x = kind(...)`; empty if the result is not kept.
  StringRef variable;

  const BuildAttribute *find(StringRef attribute) const;
  /// Empty unless the `name` is a plain string.
  StringRef name() const;
};

/// The rules are views of `content`. Errors give the line but not the file.
Expected<std::vector<BuildRule>> parseBuildFile(StringRef content);

/// The same, with no rules for a file that does not parse.
std::vector<BuildRule> rulesIn(StringRef content);

const BuildRule *findRule(ArrayRef<BuildRule> rules, StringRef name);

/// The BUILD.bazel or BUILD in `folder`; empty if it has neither.
std::string buildFileIn(StringRef folder);

} // namespace defsmith
