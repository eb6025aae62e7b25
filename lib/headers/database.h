// A compile_commands.json or a compile_flags.txt, as a source of flags for headers.

#pragma once

#include "support/compilation.h"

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
  /// The folder as the database has it, if that cannot be one of this system.
  std::string foreignFolder;
  /// The source file whose command a header has borrowed, less the words that look like files.
  std::string lender;
};

DatabaseEntry entryOf(const Compilation &compilation);

class Database {
public:
  /// `path` is either file, or a folder that holds one.
  static Expected<Database> load(std::string path);

  /// A header has no entry of its own, and borrows that of the source file that is most like it.
  DatabaseEntry entryFor(StringRef header) const;

  /// The source files that have entries.
  std::vector<std::string> sources() const;

  std::string path;

private:
  std::shared_ptr<clang::tooling::CompilationDatabase> commands;
};

} // namespace defsmith::headers
