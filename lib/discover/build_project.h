// From the paths of `defsmith fix PATH...` to a Project that has a module for every link.

#pragma once

#include "buildtree/build.h"
#include "discover/project.h"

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
  /// Describes the DLL of a TensorFlow checkout, if one was given beside the rest.
  std::optional<ProjectRequest> checkout;

  /// Only logs were given, and the one build is merely that around the current folder.
  bool isBuildGuessed = false;

  bool empty() const { return builds.empty() && steps.empty(); }
};

/// Tells each path by its content. With no path, or only logs, it looks for a build around the
/// current folder, and fails for want of one only if there are no logs either.
Expected<BuildSources> locateBuilds(ArrayRef<std::string> paths, ArrayRef<std::string> logs);

/// The build folder that `folder` is, or lies in.
std::optional<std::string> findEnclosingBuild(StringRef folder);

/// The TensorFlow checkout that `folder` is, or that is the one build around it.
std::optional<std::string> findCheckoutAt(StringRef folder);

/// Reads the builds and opens each of their files once. `relinks` reads the old DLLs too.
Expected<Project> discoverBuilds(const BuildSources &sources, const BuildChoice &choice,
                                 bool relinks, Diagnostics &diagnostics);

/// Describes TensorFlow's DLL, if one of `builds` is a checkout whose target is linked against it.
std::optional<ProjectRequest> checkoutAmong(ArrayRef<Build> builds, const BuildChoice &choice);

/// Whether a checkout's DLL has every name of `library`. That of another TensorFlow on the machine
/// has the same DLL name, and a relink must not replace it.
bool mayBeCopyOfImportLibrary(const ExportTable &library, const Module &dll);

/// The project of a checkout's DLL alone, made ready to take in the modules of `builds`.
Expected<Project> discoverCheckout(ProjectRequest request, ArrayRef<Build> builds, bool relinks,
                                   Diagnostics &diagnostics);

/// Once the consumers of a checkout's DLL have their inputs: takes the copies of its import library
/// that they link with, `paths`, for what it offers today, and compares their runtimes with its.
Error meetConsumers(Project &project, const std::set<std::string> &paths, Diagnostics &diagnostics);

/// Gives a DLL or program the list that its link takes, or else a new one with the edits that wire
/// it into the build.
Error findExportList(Module &module, const Build &build, const BuildStep &step, Project &project);

/// The edits by which a CMake build compiles `targets` with `define`, while `dll` is a DLL.
std::vector<BuildFileEdit> wiringOfDefine(const Module &dll, const std::string &define,
                                          const std::set<std::string> &targets);

} // namespace defsmith
