// The link to run: the build's own where its arguments are known, or else one of the given objects.

#pragma once

#include "diagnose/build_diagnosis.h"
#include "model/plan.h"

namespace defsmith {

struct RelinkOptions {
  /// Found if empty.
  std::string linker;
  /// More arguments for the linker.
  std::vector<std::string> flags;
  /// Where to write the new DLL and import library, instead of over the old ones.
  std::string outFolder;
};

/// Replays the DLL's link with defsmith's choice of list and outputs.
Expected<LinkPlan> planReplay(const Module &dll, const RelinkOptions &options);

/// Replays each selected link of a whole build with its own command, after those that it needs.
/// With `runsBuild`, a DLL that is built apart is linked by its build system.
Expected<std::vector<LinkPlan>> planBuildLinks(const Project &project,
                                               const BuildDiagnosis &diagnosis,
                                               const RelinkOptions &options, bool runsBuild);

/// Has the DLL's build system link it. The DLL must have a target with a command.
LinkPlan planBuild(const Module &dll);

} // namespace defsmith
