// A solution, in the old text format (.sln) or the new XML one (.slnx): its C++ projects, and which
// configuration of each goes into which of its own.

#pragma once

#include "support/error.h"

namespace defsmith {

struct SolutionProject {
  struct Use {
    /// Such as `Release|Win32`, where the solution says `Release|x86`.
    std::string configuration;
    bool isBuilt = false;
  };

  /// Absolute.
  std::string path;
  /// By the solution's configuration.
  std::map<std::string, Use> uses;
};

struct Solution {
  /// Each is such as `Release|x64`.
  std::vector<std::string> configurations;
  std::vector<SolutionProject> projects;
};

inline bool isSolutionFile(StringRef path) {
  return path.ends_with_insensitive(".sln") || path.ends_with_insensitive(".slnx");
}
inline bool isProjectFile(StringRef path) { return path.ends_with_insensitive(".vcxproj"); }

/// `folder` is where its projects' paths start.
Expected<Solution> parseSolution(StringRef text, StringRef folder);

Expected<Solution> readSolution(StringRef path);

} // namespace defsmith
