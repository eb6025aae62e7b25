// On Linux, a process has one copy of an inline function's static variable, however many libraries
// define it. On Windows each module has its own, and the link says nothing. The same goes for an
// inline variable, a template's, and those of a static library that two modules link.

#pragma once

#include "link/build_model.h"
#include "model/finding.h"

namespace defsmith {

/// For the modules of a build that a program loads together.
Error reportDuplicatedState(const BuildModel &build, Diagnostics &diagnostics);

/// For one DLL and its consumer. Their objects do not show which static libraries both link.
Error reportDuplicatedState(const Dependency &use, Diagnostics &diagnostics);

} // namespace defsmith
