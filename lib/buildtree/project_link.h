// The link that MSBuild would make of an evaluated project. It is all there is to go by after a
// failed link, which leaves no record.

#pragma once

#include "buildtree/build.h"
#include "msbuild/project.h"

namespace defsmith {

/// Nothing for a project that links nothing for Windows, such as one of the type Utility.
std::optional<ModuleKind> kindOfProject(const EvaluatedProject &project);

/// An object or a resource, and what it is compiled from.
struct CompiledFile {
  std::string path;
  std::string source;
  /// Null unless it is of the type ClCompile.
  const ProjectItem *item = nullptr;
};

/// Adds to `doubts` those about which files there are, and where.
std::vector<CompiledFile> compiledFilesOf(const EvaluatedProject &project, Doubts &doubts);

/// What a project's CustomBuild items write.
std::vector<std::string> customOutputsOf(const EvaluatedProject &project);

/// The /LIBPATH options that stand for the project's Library Directories.
std::vector<std::string> libraryPathOptionsOf(const EvaluatedProject &project);

/// Gives the project that a reference names; null if that is no C++ project.
using ProjectFinder = llvm::function_ref<const EvaluatedProject *(const std::string &path)>;

LinkCommand linkOfProject(const EvaluatedProject &project, ModuleKind kind, ProjectFinder find);

} // namespace defsmith
