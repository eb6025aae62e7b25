#pragma once

#include "commands/commands.h"
#include "discover/build_project.h"

namespace defsmith {

/// `fix` on whole links, whose sources have been located.
Expected<FixResult> fixBuild(const FixRequest &request, const BuildSources &sources);

/// Finishes a run whose discovery has found that the DLL has a `buildRepair`.
Expected<FixResult> repairBuild(const FixRequest &request, FixResult result);

/// The --target for the link that has failed in a checkout; empty if none has.
Expected<std::string> targetThatFailed(const ProjectRequest &checkout);

/// For a run with a checkout and other builds: gives --target and --configuration to the side that
/// they name, and returns the request for the checkout.
ProjectRequest splitOffCheckout(FixRequest &request);

} // namespace defsmith
