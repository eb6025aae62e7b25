// Where Bazel keeps things. A workspace's `bazel-bin` is a link to
// `<output base>/execroot/<name>/bazel-out/<configuration>/bin`, and below that each package has
// its archives and DLLs, and its objects in `_objs/<target>`.

#pragma once

#include "support/error.h"

namespace defsmith {

struct BazelTree {
  /// The source folder; empty if the outputs have been parted from it.
  std::string workspace;
  /// The folder that holds `bazel-out`, and in which Bazel runs its tools.
  std::string executionRoot;
  /// These narrow the tree to where the user pointed; empty for all of it.
  std::string configuration;
  std::string package;
};

bool isBazelWorkspace(StringRef folder);

/// The tree that `folder` is part of: a built workspace, an execution root, `bazel-out`, or a
/// folder from there down to a package in `bin`.
std::optional<BazelTree> findBazelTree(StringRef folder);

/// The configurations that have been built, without those of the build's own tools.
std::vector<std::string> configurationsOf(const BazelTree &tree);

/// A configuration's `bin` or `genfiles`: by the workspace's own link, if that leads there.
std::string outputFolder(const BazelTree &tree, StringRef configuration, StringRef kind = "bin");

/// Those of the two that exist, `genfiles` first. Before 0.25 Bazel kept generated files apart.
std::vector<std::string> generatedFoldersOf(const BazelTree &tree, StringRef configuration);

/// The folder above `execroot`, by which Bazel tells one server from another.
std::string outputBaseOf(const BazelTree &tree);

/// Where the other repositories are. The execution root links only to those of the last build.
std::string externalFolder(const BazelTree &tree);

/// Whether a folder holds only copies, or tools that were built to run during the build.
bool isBazelClutter(StringRef folder);

/// Whether this is a target's folder in `_objs`, and the target's archive holds the same objects.
bool isArchivedObjectFolder(StringRef folder);

struct BazelLabel {
  /// As the workspace's BUILD files write it, with its `@` or `@@`; empty for the workspace itself.
  std::string repository;
  std::string package;
  std::string name;

  std::string text() const;
};

/// The target that made an object, an archive or a DLL. Nothing if the file is in no `bin` folder.
std::optional<BazelLabel> labelOfOutput(StringRef path);

} // namespace defsmith
