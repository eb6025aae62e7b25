// What fails a link of a build, or hides its outcome, apart from unresolved symbols.

#pragma once

#include "link/build_model.h"
#include "model/finding.h"

namespace defsmith {

/// Each of these is certain to fail the link.
std::vector<Finding> faultsOfLink(const BuildModel &build, size_t index);

/// What could not be evaluated of the projects whose links may fail. Most have a property that is
/// not set and need not be, so nothing is said of a link that will succeed.
void reportDoubts(const Project &project, llvm::function_ref<bool(size_t module)> mayFail,
                  Diagnostics &diagnostics);

/// Those of every selected link, and what could not be found or read.
void reportLinkFaults(const BuildModel &build, Diagnostics &diagnostics);

} // namespace defsmith
