// Which release of Bazel made a tree's outputs, and which one is on PATH.

#pragma once

#include "buildtree/bazel_tree.h"

namespace defsmith {

inline constexpr unsigned newestKnownBazel = 9;

/// Each is a number such as "6.5.0", or the "no_version" of Debian's build.
struct BazelReleases {
  /// Empty for one that is too old to record it, and nothing for a tree that was copied out of its
  /// output base.
  std::optional<std::string> ofOutputs;
  /// Empty if it does not say.
  std::string onPath;

  /// Another release would describe another build, and first stop the user's server.
  Error checkTheyAgree() const;
};

/// The tree must have its workspace, and Bazel must be on PATH. No server is started or stopped.
BazelReleases findBazelReleases(const BazelTree &tree);

/// Fails if the Bazel on PATH is another release than made the outputs, or too new to be known.
Error checkBazelIsExpected(const BazelTree &tree);

} // namespace defsmith
