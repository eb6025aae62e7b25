// Planning changes to files, and carrying out a Plan. No other code writes to a user's project.

#pragma once

#include "actions/verify.h"

namespace defsmith {

Expected<FileChange> planListChange(const ExportListFile &list, ListEdit edit);

/// Adds the edit that makes the build link with `list`, if it needs one. Fails on a build file of a
/// shape that it does not know.
Error planWiring(const ExportListFile &list, Plan &plan);

/// What came of a plan.
struct Applied {
  /// The files that changed, apart from the linker's outputs.
  std::set<std::string> written;
  /// For each link that ran, the new pair; nothing if it failed and the old one stays.
  std::vector<std::optional<LinkedPair>> links;
  /// What stopped the plan half way. All that was done before stays done.
  std::optional<Message> error;

  bool hasRelinked() const { return !links.empty() && links.back(); }
};

Applied applyPlan(const Plan &plan, Diagnostics &diagnostics);

} // namespace defsmith
