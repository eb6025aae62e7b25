// No export cures a variable that another module reads without dllimport. This finds the sources
// behind the objects that use such variables, and has their declarations marked.

#pragma once

#include "headers/patch.h"
#include "link/build_model.h"

namespace defsmith {

/// A DLL's variable, by the DLL's place among the modules and its own name.
using VariableKey = std::pair<size_t, std::string>;

struct SharedVariable {
  ObjectRef definer;
  /// The objects of other modules that use it without dllimport.
  std::set<ObjectRef> readers;
};

/// A define that the marks on a DLL's variables rely on, and that the build does not have yet.
struct NeededDefine {
  size_t dll = 0;
  std::string name;
  /// CMake's targets to compile with it.
  std::set<std::string> targets;
};

struct VariableMarks {
  HeaderPatch patch;
  /// Those that the patch cures, and whether its mark exports each.
  std::map<VariableKey, bool> variables;
  std::vector<NeededDefine> defines;
};

/// `macro` is empty unless the user has named one. A variable is passed over if the build does not
/// show how its objects are compiled.
Expected<VariableMarks> planVariableMarks(const BuildModel &build,
                                          const std::map<VariableKey, SharedVariable> &variables,
                                          const std::string &macro);

/// Those of all the project's builds.
Expected<std::vector<Compilation>> readCompilations(const Project &project);

} // namespace defsmith
