// What a command would change, as data. A dry run prints a plan, and actions/apply.h carries it
// out.

#pragma once

#include "headers/patch.h"
#include "model/project.h"

namespace defsmith {

struct FileChange {
  std::string path;
  /// Absent if the file does not exist yet.
  std::optional<std::string> before;
  std::string after;
  /// Makes the same change to other bytes, in case another run edits the file first.
  TextEdit edit;

  bool changesFile() const { return after != before.value_or(""); }
};

/// A symbol that a consumer must be able to link against.
struct ExpectedExport {
  std::string name;
  /// Unknown if either kind will do.
  SymbolKind kind = SymbolKind::Unknown;
};

/// A DLL is linked and put in the old one's place. A program is linked only to see whether that
/// succeeds. A static library is made by `linker`, which is then its librarian.
struct LinkPlan {
  const Module *module = nullptr;
  /// The build system's command. If there is one, it runs in place of `linker`.
  std::optional<Command> build;
  /// Without /OUT, /IMPLIB, /DEF and the options that name other outputs.
  Command linker;
  /// It is pieced together, and not the build's own link in full.
  bool isGuessed = false;

  /// Where the results go.
  std::string dll;
  std::string importLibrary;
  std::vector<std::string> importLibraryCopies;
  /// Empty if the link writes none.
  std::string pdb;
  /// Whether the link takes the module's list.
  bool usesList = true;
  /// Other lists that feed the DLL, the link's own first. A link takes one, so they are merged.
  std::vector<std::string> otherLists;

  /// Names taken out of the module's list, which a generated copy of it must not bring back.
  std::set<std::string> dropped;
  std::vector<ExpectedExport> expected;
  /// Keep what the old DLL exported and the library still defines, though no list has it.
  bool keepsOldExports = false;
  /// The earlier links of the plan without which this one cannot run.
  std::vector<size_t> prerequisites;
};

/// Its parts are carried out in this order.
struct Plan {
  std::vector<FileChange> lists;
  std::vector<FileChange> buildFiles;
  std::optional<HeaderPatch> headerPatch;
  std::vector<LinkPlan> links;
};

} // namespace defsmith
