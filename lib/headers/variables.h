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
  /// The sources whose objects define or need any of the variables.
  SourceSet users;
  /// The sources of the DLL and of the static libraries in it; those of the other modules that have
  /// their own copy of a variable; and those of the modules that link the DLL.
  SourceSet inside;
  SourceSet withOwnCopy;
  SourceSet linkingDll;
  /// `library` is a target of CMake's, so defsmith can give it and others a define.
  bool isCMakeTarget = false;
  /// A source may include a header that the build's files do not name.
  bool takesIncludes = true;
};

struct VariableRequest {
  /// All those of the build.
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
  /// Each define that the marks rely on, with the targets that CMake must give it to.
  std::map<std::string, std::set<std::string>> defines;
};

struct VariablePatch {
  HeaderPatch patch;
  /// One for each of the request's.
  std::vector<MarkedDll> dlls;
};

Expected<VariablePatch> planVariablePatch(const VariableRequest &request);

} // namespace defsmith
