// Starting other programs: always with an argument list, never through a shell.

#pragma once

#include "support/error.h"

namespace defsmith {

struct Command {
  /// The program, then its arguments. A program without a folder is looked up on PATH.
  std::vector<std::string> arguments;
  /// Where it runs; empty for the current folder.
  std::string folder;
  /// `NAME=value` pairs that add to, or override, this process's environment.
  std::vector<std::string> environment;
  /// A file to give it as standard input; empty for none.
  std::string input;
  /// Lets its standard error through to the user, for a tool that shows progress there.
  bool showErrors = false;
  /// It ends, with all that it has started, if this process is killed while it runs.
  bool endsWithCaller = false;
};

struct CommandResult {
  int exitCode = 0;
  std::string output;
  std::string errors;
};

/// Fails only if the program could not start or crashed. Several threads may call it at once.
Expected<CommandResult> runCommand(const Command &command);

/// The folders of PATH, in order.
std::vector<std::string> searchPath();

/// Looks for a program in `folders`, or on PATH if none are given.
std::optional<std::string> findProgram(StringRef name, ArrayRef<StringRef> folders = {});

/// Quotes the arguments for this system's shell, for a person to read or paste.
std::string displayCommand(ArrayRef<std::string> arguments);

} // namespace defsmith
