// From the paths of `defsmith fix PATH...` to a Project that has a module for every link.

#pragma once

#include "buildtree/build.h"
#include "model/finding.h"
#include "model/project.h"

namespace defsmith {

/// Where the links are described.
struct BuildSources {
  /// Build folders, Bazel workspaces, solutions and projects, which have not been read yet.
  std::vector<std::string> builds;
  /// The links that logs, argument files and loose files stand for.
  std::vector<BuildStep> steps;
  std::vector<LinkLog> logs;
  /// For each step that a log shows, by its output: that log's number.
  std::map<std::string, size_t> logOfStep;

  bool empty() const { return builds.empty() && steps.empty(); }
};

/// Tells each path by its content. With no path, or only logs, it looks for a build around the
/// current folder, and fails for want of one only if there are no logs either.
Expected<BuildSources> locateBuilds(ArrayRef<std::string> paths, ArrayRef<std::string> logs);

/// The build folder that `folder` is, or lies in.
std::optional<std::string> findEnclosingBuild(StringRef folder);

/// Reads the builds and opens each of their files once. `relinks` reads the old DLLs too.
Expected<Project> discoverBuilds(const BuildSources &sources, const BuildChoice &choice,
                                 bool relinks);

/// Gives a DLL or program the list that its link takes, or else a new one with the edits that wire
/// it into the build.
Error findExportList(Module &module, const Build &build, const BuildStep &step, Project &project);

/// The edits by which a CMake build compiles `targets` with `define`, while `dll` is a DLL.
std::vector<BuildFileEdit> wiringOfDefine(const Module &dll, const std::string &define,
                                          const std::set<std::string> &targets);

} // namespace defsmith
