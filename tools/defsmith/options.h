// The commands and their options, described without the library that parses them.

#pragma once

#include "command_line.h"

#include <deque>

namespace defsmith {

inline constexpr const char *commonOptions = "Common options";

struct Option {
  /// `--name`, `-n,--name`, or the upper-case name of an operand.
  const char *name = "";
  /// What the help shows for the value, such as FILE. With a `|`, it lists the values allowed.
  const char *valueName = "";
  const char *help = "";
  std::variant<bool *, unsigned *, std::string *, std::vector<std::string> *> value;
  /// The heading that it stands under in the help.
  const char *group = "";
  bool isRequired = false;
  /// Several values may follow one use of the option.
  bool takesSeveral = false;
  /// What separates several values within one argument; zero for nothing.
  char delimiter = 0;
};

struct CommandOptions {
  /// In the order of the help.
  std::deque<Option> options;
  /// To run once the options have their values. Each turns a value as typed into the request's.
  std::vector<std::function<Error()>> conversions;
};

struct CommandEntry {
  const char *name;
  /// The heading that it stands under in the help.
  const char *group;
  const char *summary;
  const char *example;
};

std::vector<CommandEntry> commandEntries();

/// Starts the command's request in `line`, and gives the options that fill it in.
CommandOptions optionsOf(StringRef command, CommandLine &line,
                         std::vector<std::string> compilerFlags);

} // namespace defsmith
