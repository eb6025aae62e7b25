// Planning changes to files, and carrying out a Plan. No other code writes to a user's project.

#pragma once

#include "actions/verify.h"

namespace defsmith {

Expected<FileChange> planListChange(const ExportListFile &list, ListEdit edit);

/// Adds edits to the build's files. Fails on one of a shape that it does not know.
Error planWiring(ArrayRef<BuildFileEdit> edits, Plan &plan);

struct LinkRun {
  /// False if a link that it depends on has failed.
  bool hasRun = false;
  bool hasSucceeded = false;
  /// A DLL's new files. If its link failed, the old ones stay.
  std::optional<LinkedPair> pair;
};

/// What came of a plan.
struct Applied {
  /// The files that changed, apart from the linker's outputs.
  std::set<std::string> written;
  /// One for each link of the plan.
  std::vector<LinkRun> links;
  /// What stopped the plan half way. All that was done before stays done.
  std::optional<Message> error;

  bool hasRelinked() const { return !links.empty() && links.back().pair; }
};

Applied applyPlan(const Plan &plan, Diagnostics &diagnostics);

} // namespace defsmith
