// The changes to tensorflow/BUILD without which Bazel would not link with the list. Each takes the
// file's content, adds only what is missing, and fails if the rules are not of a shape that it
// knows.

#pragma once

#include "support/error.h"

namespace defsmith::tensorflow {

inline constexpr llvm::StringLiteral scriptName = "tf_exported_symbols_msvc.lds";

/// 1.11 to 1.13: puts the list among the named rule's Windows `linkopts`, its `deps` and the
/// package's `exports_files`. A newer Bazel than theirs passes an empty list after the `linkopts`,
/// and the last list wins; for that, `asAttribute` also makes it the rule's `win_def_file`.
Expected<std::string> wireScript(StringRef content, StringRef name, bool asAttribute);

/// The generated list that splitFilteredList gives a DLL such as "tensorflow_cc.dll".
std::string ownListName(StringRef dll);

/// 1.14 and 2.x: one run of the filter feeds several DLLs, and a name that one of them lacks breaks
/// its link. This gives `dll` a run of its own, as a copy of the shared rule.
Expected<std::string> splitFilteredList(StringRef content, StringRef dll);

/// 2.12 to 2.18: makes the `dynamic_deps` of tensorflow_cc empty for Windows, so that the DLL holds
/// the framework's objects.
Expected<std::string> linkFrameworkStatically(StringRef content);

} // namespace defsmith::tensorflow
