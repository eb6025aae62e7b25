// Build folders mix machines and configurations. This picks one build for the consumer and one for
// the DLL, and says when those two still do not go together.

#pragma once

#include "model/finding.h"
#include "model/project.h"

namespace defsmith {

/// A machine and a runtime, each with a file that shows it.
struct BuildSettings {
  Machine machine = Machine::Unknown;
  std::string machineFile;
  Runtime runtime;
  std::string runtimeFile;
};

/// Of the files that came from folders, keeps those of the one build that both sets have. `built`
/// is that of the existing DLL, which decides if nothing else does. Fails if nothing does.
Error chooseBuilds(FileSet &consumer, FileSet &library, const BuildSettings &built,
                   Diagnostics &diagnostics);

/// Of the files that came from folders, keeps those that go with `build`.
void keepMatching(FileSet &set, const BuildSettings &build, Diagnostics &diagnostics);

/// Where its files differ in runtime, as a link's C libraries may, `preferred` wins if any has it.
BuildSettings settingsOf(const FileSet &set, const Runtime &preferred = {});

/// machine-mismatch, or else runtime-mismatch.
std::optional<Finding> compareBuilds(const BuildSettings &consumer, const BuildSettings &library);

} // namespace defsmith
