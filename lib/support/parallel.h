// Running one step over many inputs. Each step writes to its own slot and errors are ranked by
// input order, so the number of threads never changes a result.

#pragma once

#include "support/error.h"

namespace defsmith {

/// Zero means one thread for each core. Call before any parallel work.
void setThreadCount(unsigned count);

/// Calls `step` with each index below `count`, and returns the error of the lowest that failed.
/// If it takes over a second and standard error is a terminal, `activity` and a count appear there.
Error forEachInParallel(size_t count, StringRef activity, llvm::function_ref<Error(size_t)> step);

/// The same, for steps that cannot fail.
void runInParallel(size_t count, StringRef activity, llvm::function_ref<void(size_t)> step);

} // namespace defsmith
