#pragma once

#include "commands/commands.h"
#include "discover/build_project.h"

namespace defsmith {

/// `fix` on whole links, whose sources have been located.
Expected<FixResult> fixBuild(const FixRequest &request, const BuildSources &sources);

} // namespace defsmith
