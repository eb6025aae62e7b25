// A folder of a Workspace in which real Bazel builds Windows DLLs, offline, with clang-cl and
// lld-link. All that Bazel writes stays in the Workspace.

#pragma once

#include "harness/workspace.h"

namespace defsmith::test {

/// Debian's is 4.2.3, and scripts/fetch-material brings the others. The oldest is 0.24.1, and 7
/// runs under Bzlmod.
enum class BazelRelease { Debian, Oldest, V6, V7 };

/// Starting Bazel costs seconds and a later command a fraction of one, so a test should make one of
/// these and keep it.
class Bazel {
public:
  /// Puts the release on the workspace's PATH. Writes .bazelrc and a toolchain into `folder`, and
  /// adds to its WORKSPACE or MODULE.bazel; the test adds its packages. The runtime has only
  /// `operator delete`, so a DLL needs /NOENTRY. It is on no LIB but the toolchain's.
  Bazel(Workspace &workspace, StringRef folder, BazelRelease release = BazelRelease::Debian);
  Bazel(const Bazel &) = delete;
  /// Fails the test unless `bazel query` accepts each label that defsmith has printed. Then stops
  /// the server.
  ~Bazel();

  /// Runs `bazel` with `arguments`. It reports its progress in `errors`.
  CommandResult run(const Strings &arguments) const;
  CommandResult build(const Strings &targets) const { return run(Strings{"build"} + targets); }

private:
  void writeRuntime() const;
  void append(StringRef file, StringRef text) const;
  std::string filledIn(StringRef file) const;
  std::string setUpModules() const;

  const Workspace &workspace;
  std::string root;
  std::string program = "bazel";
};

} // namespace defsmith::test

#define REQUIRE_BAZEL(release) REQUIRE_MATERIAL("bazel-" release "/bin/bazel")
