// The fuzz targets. Each gives its bytes to the entry point that the program itself calls, and then
// uses the result as a command would.

#pragma once

#include "support/error.h"

namespace defsmith::fuzz {

void exportLists(StringRef bytes);
void versionScripts(StringRef bytes);
void logs(StringRef bytes);
void names(StringRef bytes);
void argumentFiles(StringRef bytes);
/// The bytes are the output of `bazel aquery`.
void bazelActions(StringRef bytes);
void objects(StringRef bytes);
/// The bytes are the section .cil$gl.
void ltcgSections(StringRef bytes);
void projects(StringRef bytes);
void archives(StringRef bytes);
void images(StringRef bytes);

/// Stops the run, so that libFuzzer keeps the input, unless `promise` holds.
void require(bool holds, StringRef promise);

/// Reads every byte, so that the sanitizer sees a view that dangles or overruns.
void touch(StringRef bytes);

/// Whether there is a result. If not, there must be a message.
template <typename T>
bool succeeded(Expected<T> &result) {
  if (result)
    return true;
  require(!llvm::toString(result.takeError()).empty(), "an error says why");
  return false;
}

} // namespace defsmith::fuzz
