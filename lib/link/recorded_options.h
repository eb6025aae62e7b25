// MSBuild records what a project has under Additional Dependencies in upper case, even an option
// such as -INCLUDE:?open@kit@@YAHXZ.

#pragma once

#include "model/project.h"

namespace defsmith {

/// Gives each symbol in such an option the spelling that it has among the module's inputs.
Error restoreCaseOfSymbols(Module &module);

} // namespace defsmith
