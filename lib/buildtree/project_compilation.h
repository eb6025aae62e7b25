// The commands with which MSBuild would compile a project's sources, as far as they bear on what a
// header declares.

#pragma once

#include "msbuild/project.h"
#include "support/compilation.h"

namespace defsmith {

std::vector<Compilation> compilationsOf(const EvaluatedProject &project);

} // namespace defsmith
