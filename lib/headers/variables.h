// Marking the variables that cross the edges of a build's DLLs. The build gives each source its own
// flags, so nothing is guessed: a variable is marked only if each source that reads it then sees
// dllimport, and no source that uses it has a new error.

#pragma once

#include "headers/patch.h"
#include "support/compilation.h"

namespace defsmith {

/// Sources are given by their positions in VariableRequest::sources.
using SourceSet = std::set<size_t>;

struct VariablesOfDll {
  struct Variable {
    size_t definer = 0;
    /// Those of other modules that use it without dllimport.
    SourceSet readers;
  };

  /// Such as `kit`, for kit.dll.
  std::string library;
  Machine machine = Machine::Unknown;
  std::map<std::string, Variable> variables;
  /// The sources that use any of the variables: the DLL's own, those of the modules that have their
  /// own copy, and all others.
  SourceSet inside;
  SourceSet withOwnCopy;
  SourceSet others;
  /// defsmith can have the build give a source another define.
  bool takesDefines = false;
  /// A source may include a header that the build's files do not name.
  bool takesIncludes = true;
};

struct VariableRequest {
  std::vector<Compilation> sources;
  std::vector<VariablesOfDll> dlls;
  /// The project's files. The headers among them may be edited.
  std::vector<std::string> files;
  /// Empty to choose for each DLL.
  std::string macro;
};

struct MarkedDll {
  /// For each variable that is marked, whether its mark exports it.
  std::map<std::string, bool> variables;
  /// Each define that the marks rely on, with the sources that the build must give it to.
  std::map<std::string, SourceSet> defines;
};

struct VariablePatch {
  HeaderPatch patch;
  /// One for each of the request's.
  std::vector<MarkedDll> dlls;
};

Expected<VariablePatch> planVariablePatch(const VariableRequest &request);

} // namespace defsmith
