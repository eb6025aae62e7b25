// Which headers to read, and how to parse them.

#pragma once

#include "symbol/machine.h"

namespace defsmith {

/// What a preset knows about its library. Whatever the user gives takes precedence.
struct HeaderDefaults {
  std::string macro;
  /// The header that provides `macro`, as an #include spells it.
  std::string macroHeader;
  std::vector<std::string> includeFolders;
  /// `NAME` or `NAME=value`.
  std::vector<std::string> defines;
  /// The define under which `macro` is dllexport. It is also set when a patch is checked as the
  /// library would compile it.
  std::string exportDefine;
  /// Such as "c++17".
  std::string standard;
};

/// Where the macro goes for a member of a class.
enum class PatchStyle { Member, Class };

struct HeaderOptions {
  /// Files, folders, wildcards and `@file` lists. Only these files are ever edited.
  std::vector<std::string> paths;
  /// A compile_commands.json or compile_flags.txt, or its folder.
  std::string compileCommands;
  /// In clang++'s style or cl.exe's.
  std::vector<std::string> flags;
  /// The target, unless `flags` name one. Unknown means x64.
  Machine machine = Machine::Unknown;
  /// The export macro; empty to use the preset's, or else the one that the headers use.
  std::string macro;
  PatchStyle style = PatchStyle::Member;
  /// Where to write a header that defines the macro; empty to write one only if there is none.
  std::string exportHeader;
  /// The define that only the library's build has; empty to take the X_EXPORTS among the flags.
  std::string exportDefine;
  HeaderDefaults defaults;
};

} // namespace defsmith
