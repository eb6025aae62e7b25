// Linking again with a new export list.

#pragma once

#include "actions/verify.h"

namespace defsmith {

/// Each returns the new pair, or nothing if the link or its check failed; `diagnostics` then has
/// the findings. An error means that a program could not run or a file could not be written.

/// Links into a temporary folder. Only a pair that passes the check takes the old one's place.
Expected<std::optional<LinkedPair>> replayLink(const LinkPlan &plan, const ExportList &list,
                                               Diagnostics &diagnostics);

/// Runs the build system, which gives up the old pair before the new one is known to be good.
Expected<std::optional<LinkedPair>> runBuild(const LinkPlan &plan, const ExportList &list,
                                             Diagnostics &diagnostics);

/// These two return whether the tool succeeded.

/// Links a program into a temporary folder, and keeps nothing.
Expected<bool> tryLink(const LinkPlan &plan, const ExportList &list, Diagnostics &diagnostics);

/// Runs the librarian for a static library that the build has not reached.
Expected<bool> remakeArchive(const LinkPlan &plan, Diagnostics &diagnostics);

} // namespace defsmith
