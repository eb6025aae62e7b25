// What a run is about: the modules of a build, and the files around them. lib/discover makes a
// Project, and every later step only reads it.

#pragma once

#include "buildtree/link_command.h"
#include "deffile/list_edit.h"
#include "headers/options.h"
#include "linklog/link_log.h"
#include "model/message.h"
#include "support/process.h"

namespace defsmith {

struct FileSet {
  Role role = Role::Library;
  /// In the order given, each once, and without those that a Windows link could not take.
  std::vector<InputFile> files;
  /// Inputs that could not be found or read, and so may define anything.
  std::vector<std::string> unreadFiles;
};

/// Gives a file's new bytes from its old ones. Applying it twice changes nothing more.
using TextEdit = std::function<Expected<std::string>(StringRef bytes)>;

/// A module's export list, and how the build comes to link with it.
struct ExportListFile {
  /// Empty if the module has no list.
  std::string path;
  ListFormat format;
  /// Absent if the file does not exist yet.
  std::optional<std::string> bytes;
  ExportList content;
  /// The LIBRARY name to give a new list.
  std::string libraryName;

  /// The run replaces its entries, so they say nothing of what is exported, and need no check.
  bool isRegenerated = false;
  /// The known link takes this list, so the next build exports only what lists and directives say.
  bool feedsLink = false;
  /// The build is known not to link with this list.
  bool isUnusedByBuild = false;
  /// It came with the library, whose own modules rely on its entries as they are.
  bool isUpstream = false;
  /// Its names when the build last generated another list from it. A relink must not bring back
  /// any that have been taken out since.
  std::set<std::string> formerEntries;
  /// The build file that must name the list, and the edit that makes it so; empty if none must.
  std::string buildFile;
  TextEdit editBuildFile;
};

/// Where a module's link writes. The files need not exist.
struct Outputs {
  std::string image;
  std::string importLibrary;
  /// Another place where the build keeps the import library; empty if there is none.
  std::string importLibraryCopy;
  /// What `image` holds now. Read only for a relink.
  std::optional<Image> previous;
  /// Set if the paths are one guess among several, and so must not be written to.
  std::optional<Message> ambiguity;
};

/// Where a build system declares a module.
struct BuildTarget {
  std::string label;
  std::string configuration;
  /// Where a new dependency goes, as a phrase.
  Message placeForDependency;
  /// Builds the module and its import library. Absent without a workspace to run it in.
  std::optional<Command> command;
};

/// One DLL or program.
struct Module {
  /// The name that programs load it by, as its list, import library or image says; else empty.
  std::string name;
  Machine machine = Machine::Unknown;
  Runtime runtime;
  /// Never holds the module's own import library.
  FileSet inputs;
  /// The linker's arguments and environment, where they are known.
  std::optional<LinkCommand> link;
  Outputs outputs;
  /// What it exports today, according to its image, its import library and its lists.
  std::vector<ExportTable> exports;
  ExportListFile list;
  /// Its public headers; `headers.paths` is empty if none were given.
  HeaderOptions headers;
  std::optional<BuildTarget> target;

  bool hasObjects() const {
    return llvm::is_contained(llvm::map_range(inputs.files, std::mem_fn(&InputFile::contents)),
                              Contents::Objects);
  }

  /// The first file of this kind among `exports`; empty if there is none.
  StringRef exportFile(ExportSource source) const {
    auto table = std::ranges::find(exports, source, &ExportTable::source);
    return table == exports.end() ? StringRef() : table->path;
  }

  bool isBuilt() const {
    return !exportFile(ExportSource::Image).empty() ||
           !exportFile(ExportSource::ImportLibrary).empty();
  }
};

/// Paths and options describe a project of one DLL and one consumer, which are its first two
/// modules. The consumer has no files if only logs or headers say what it needs.
struct Project {
  /// Moving a project leaves these where they are, so a Plan may point at them.
  std::vector<Module> modules;
  FileSet otherLibraries{Role::OtherLibraries};
  FileSet unlinked{Role::Unlinked};
  /// The output of links that failed.
  std::vector<LinkLog> logs;
  bool isTensorFlow = false;

  const Module &dll() const { return modules[0]; }
  const Module &consumer() const { return modules[1]; }
};

/// One consumer's use of one DLL, which is what a diagnosis is about.
struct Dependency {
  const Project &project;
  const Module &consumer;
  const Module &dll;
};

inline Dependency dependencyOf(const Project &project) {
  return {project, project.consumer(), project.dll()};
}

/// If so, no export can help.
inline bool machinesDiffer(const Module &consumer, const Module &dll) {
  return !canLinkTogether(consumer.machine, dll.machine);
}

} // namespace defsmith
