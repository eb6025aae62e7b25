// One project's step of a build. MSBuild's record of the link is exact, but a failed link erases it
// and an edit outdates it, so it is used only where it still agrees with the project.

#pragma once

#include "buildtree/last_build.h"
#include "buildtree/project_link.h"

namespace defsmith {

/// Nothing if this configuration of the project has never been built.
std::optional<LastBuild> lastBuildOf(const EvaluatedProject &project);

/// Such as `Release|Win32`.
std::string configurationOf(const EvaluatedProject &project);

/// Adds the project's link, and notes which of its objects are out of date.
void addProjectStep(const EvaluatedProject &project, ModuleKind kind, ProjectFinder find,
                    Build &build);

} // namespace defsmith
