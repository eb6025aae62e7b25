// The command line with which Clang parses a header. It merges a preset's defaults, an entry of
// compile_commands.json and the user's flags, each of which may be in clang++'s style or cl.exe's.

#pragma once

#include "headers/database.h"
#include "headers/index.h"

namespace defsmith::headers {

/// What the flags say that the files are in. DoubleByte is GBK, Big5 and the like.
enum class Charset { Other, ShiftJis, DoubleByte };

struct ParseCommand {
  std::string folder;
  /// The program and its options, without an input file.
  std::vector<std::string> arguments;
  /// Why some of its flags are unknown; empty if none is.
  std::string fault;
  Charset charset = Charset::Other;

  auto operator<=>(const ParseCommand &) const = default;
};

struct FlagSources {
  HeaderOptions options;
  std::optional<Database> database;
  std::string resourceFolder;
};

enum class Language { AsFlagsSay, C, AsNameSays };

/// Fails on a flag that Clang does not know, or a database that it cannot read.
Expected<FlagSources> loadFlagSources(const HeaderOptions &options);

ParseCommand commandFor(const FlagSources &sources, StringRef file, Language language);
ParseCommand commandFor(const FlagSources &sources, const Compilation &compilation);

UnappliedFlags findUnappliedFlags(const FlagSources &sources, ArrayRef<std::string> headers);

} // namespace defsmith::headers
