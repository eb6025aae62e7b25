// A random Ninja project of static libraries, DLLs and programs, which uses each thing that decides
// what a linker leaves unresolved. Most names have one definition, so that many links succeed.

#pragma once

#include "harness/workspace.h"

namespace defsmith::test {

struct GeneratedProject {
  struct Step {
    std::string output;
    Strings command;
  };

  /// Each comes after those whose outputs it may read.
  std::vector<Step> archives;
  std::vector<Step> links;
};

/// The value of LIB that the project's links need.
inline constexpr const char *generatedLibVariable = "by-variable";

/// Writes the objects, the lists and build.ninja.
GeneratedProject generateProject(const Workspace &workspace, unsigned seed);

} // namespace defsmith::test
