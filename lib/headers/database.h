// A compile_commands.json or a compile_flags.txt, as a source of flags for headers.

#pragma once

#include "support/error.h"

namespace clang::tooling {
class CompilationDatabase;
} // namespace clang::tooling

namespace defsmith::headers {

struct DatabaseEntry {
  std::string folder;
  /// Without the program and the source file, and with response files read.
  std::vector<std::string> options;
  bool isClStyle = false;
  /// Why some options are missing; empty if none is.
  std::string fault;
};

class Database {
public:
  /// `path` is either file, or a folder that holds one.
  static Expected<Database> load(std::string path);

  /// A header has no entry of its own, and borrows that of the source file that is most like it.
  DatabaseEntry entryFor(StringRef header) const;

private:
  std::shared_ptr<clang::tooling::CompilationDatabase> commands;
};

} // namespace defsmith::headers
