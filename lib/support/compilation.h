// One run of a compiler, as a build has it.

#pragma once

#include "support/process.h"

namespace defsmith {

struct Compilation {
  /// Both are absolute, with links followed.
  std::string source;
  std::string object;
  Command command;

  bool hasDefine(StringRef define) const {
    return llvm::any_of(command.arguments, [&](StringRef word) {
      word = word.split('=').first;
      return word == define || (word.substr(1).starts_with("D") && word.substr(2) == define);
    });
  }
};

/// Reads all those of a build. Few runs need them, so that is put off until one does.
using CompilationReader = std::function<Expected<std::vector<Compilation>>()>;

} // namespace defsmith
