// One run of a compiler, as a build has it.

#pragma once

#include "support/process.h"

#include <llvm/Support/Path.h>

namespace defsmith {

struct Compilation {
  /// Both are absolute, with links followed.
  std::string source;
  std::string object;
  Command command;

  /// The names that its command defines.
  std::set<std::string> defines() const {
    std::set<std::string> names;
    bool isNext = false;
    for (StringRef word : command.arguments)
      if (std::exchange(isNext, word == "-D" || word == "/D") ||
          (!isNext && (word.consume_front("-D") || word.consume_front("/D"))))
        names.emplace(word.split('=').first);
    return names;
  }

  /// In a build of CMake's, whose every generator keeps a target's objects below `<target>.dir`.
  std::string cmakeTarget() const {
    for (auto part = llvm::sys::path::rbegin(object); part != llvm::sys::path::rend(object); ++part)
      if (StringRef name = *part; name.consume_back(".dir"))
        return name.str();
    return "";
  }
};

/// Reads all those of a build. Few runs need them, so that is put off until one does.
using CompilationReader = std::function<Expected<std::vector<Compilation>>()>;

} // namespace defsmith
