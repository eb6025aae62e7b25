// How new exports can change links that did not ask for them.

#pragma once

#include "diagnose/build_diagnosis.h"
#include "link/build_model.h"

namespace defsmith {

/// `before` has the links as they are today, and `after` as they are with the diagnosis's edits.
Diagnostics findSideEffects(ArrayRef<ModelledLink> before, const BuildModel &after,
                            const BuildDiagnosis &diagnosis);

} // namespace defsmith
