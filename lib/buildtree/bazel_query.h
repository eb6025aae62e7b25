// Asking Bazel what it would run, with `bazel aquery`. That builds nothing.

#pragma once

#include "buildtree/bazel_tree.h"

namespace defsmith {

struct BazelAction {
  std::string program;
  /// With the argument file's content in place of its name.
  std::vector<std::string> arguments;
  /// Those of them that go on the command line. Bazel 0.x puts a link's options there.
  std::vector<std::string> outsideArgumentFile;
  /// `NAME=value` pairs.
  std::vector<std::string> environment;
  /// From /OUT: a path from the execution root. Empty for a compilation.
  std::string output;
  std::string label;
  std::string ruleKind;

  StringRef configuration() const { return StringRef(output).split('/').second.split('/').first; }
  /// The program, then the arguments.
  std::vector<std::string> words() const;
};

/// Reads what `bazel aquery --output=textproto --include_param_files` printed. Bazel 0.24 to 9 all
/// have that format; JSON came later.
Expected<std::vector<BazelAction>> readActions(StringRef text);

/// The actions of the targets that the query `targets` gives, whose mnemonics match `kinds`.
Expected<std::vector<BazelAction>> queryActions(const BazelTree &tree, ArrayRef<std::string> flags,
                                                StringRef kinds, StringRef targets);

} // namespace defsmith
