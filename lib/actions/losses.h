// What a new DLL would lose of the old one, which other programs may rely on.

#pragma once

#include "model/finding.h"
#include "model/plan.h"

namespace defsmith {

/// The old DLL's exports that `linked` lacks, apart from those `dropped` on purpose.
std::vector<const Export *> lostExports(const Image &old, const Image &linked,
                                        const std::set<std::string> &dropped);

/// Entries for those of `lost` that can still be exported, each at its old ordinal unless `list`,
/// the text of the list being linked, has taken that.
Expected<std::vector<std::string>> entriesToKeep(const Module &dll, ArrayRef<const Export *> lost,
                                                 StringRef list);

/// The exports, resources, PDB and hardening that `linked` lacks, if it lacks any.
std::optional<Message> findLosses(const Image &old, const Image &linked,
                                  const std::set<std::string> &dropped);

/// A member that registers itself at start-up is in a DLL only by /WHOLEARCHIVE, since nothing
/// refers to it. A link that is pieced together cannot know whether the build had that option, so
/// this warns of each such member that it leaves out.
Error reportLeftOutInitialisers(const LinkPlan &plan, const ExportTable &linked,
                                Diagnostics &diagnostics);

} // namespace defsmith
