// Starting Bazel.

#pragma once

#include "buildtree/link_command.h"
#include "support/process.h"

namespace defsmith {

/// `bazel VERB FLAGS OPERANDS`, to run in `workspace`. Flags that Bazel takes only before the verb,
/// such as --output_base, go there.
Command bazelCommand(StringRef workspace, StringRef verb, ArrayRef<std::string> flags,
                     ArrayRef<std::string> operands);

/// Whether `bazel` or `bazelisk` is on PATH.
bool hasBazel();

/// The first error in what Bazel printed, or else all of it.
StringRef firstBazelError(StringRef errors);

struct LinkAction {
  std::string program;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  /// From /OUT: a path from the execution root.
  std::string output;
  std::string label;
  std::string ruleKind;

  StringRef configuration() const { return StringRef(output).split('/').second.split('/').first; }
};

/// The actions that have /OUT, in what `bazel aquery --output=jsonproto --include_param_files`
/// printed.
Expected<std::vector<LinkAction>> readLinkActions(StringRef text);

/// The program and the arguments of every action in such text.
Expected<std::vector<std::vector<std::string>>> readActionCommands(StringRef text);

/// The one of the link actions that links `output`.
Expected<LinkAction> findLinkAction(StringRef text, StringRef output);

} // namespace defsmith
