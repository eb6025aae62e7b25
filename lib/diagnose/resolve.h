#pragma once

#include "model/project.h"
#include "model/resolution.h"

namespace defsmith {

/// The one place that gives a verdict. It reads no file: all that it knows is in its arguments.
Resolution resolve(NeededSymbol need, Evidence evidence, const Module &consumer, const Module &dll);

} // namespace defsmith
