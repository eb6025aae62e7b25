// What a run is about: the modules of a build, and the files around them. lib/discover makes a
// Project, and every later step only reads it.

#pragma once

#include "buildtree/build.h"
#include "deffile/list_edit.h"
#include "headers/options.h"
#include "linklog/link_log.h"
#include "model/message.h"
#include "support/write_file.h"

namespace defsmith {

struct FileSet {
  Role role = Role::Library;
  /// In the order given, each once, and without those that a Windows link could not take.
  std::vector<InputFile> files;
  /// Inputs that could not be found or read, and so may define anything.
  std::vector<std::string> unreadFiles;
  /// Some of those are no files of another system, and so were meant for this link.
  bool hasDamagedFiles = false;

  /// Whether it has a /GL object that cannot be read.
  bool hasOpaqueCode() const { return llvm::any_of(files, std::mem_fn(&InputFile::opaqueMember)); }
};

/// Gives a file's new bytes from its old ones. Applying it twice changes nothing more.
using TextEdit = std::function<Expected<std::string>(StringRef bytes)>;

struct BuildFileEdit {
  /// The file need not exist.
  std::string path;
  TextEdit edit;
};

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
  /// The build writes it, so an edit would not last.
  bool isGenerated = false;
  /// It has changed since the DLL was linked, and the build will not link again for that.
  bool isAheadOfImage = false;
  /// Another module of the build that links with it, and that a new entry could break.
  std::string otherUser;
  /// The project's other configurations that have been built, and link with it too.
  std::vector<OtherList> otherConfigurations;
  /// The build is known not to link with this list.
  bool isUnusedByBuild = false;
  /// It came with the library, whose own modules rely on its entries as they are.
  bool isUpstream = false;
  /// Its names when the build last generated another list from it. A relink must not bring back
  /// any that have been taken out since.
  std::set<std::string> formerEntries;
  /// The edits that make the build link with it, and the same as advice. Where defsmith knows no
  /// edit, there is only the advice.
  std::vector<BuildFileEdit> wiring;
  Message howToWire;

  bool isEditable() const { return !isGenerated && otherUser.empty(); }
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

  const std::string &importLibraryForUsers() const {
    return pathExists(importLibraryCopy) ? importLibraryCopy : importLibrary;
  }
};

/// Where a build system declares a module.
struct BuildTarget {
  std::string label;
  std::string configuration;
  /// Where a new dependency goes, as a phrase.
  Message placeForDependency;
  /// Builds the module and its import library. Absent without a workspace to run it in.
  std::optional<Command> command;
  BuildSystem system = BuildSystem::Bazel;
  /// The folder of the top build file, and the file that declares the target, where known.
  std::string sourceFolder;
  std::string buildFile;
};

/// Another DLL of the same build, which holds a part of the library that a module leaves out.
struct LargerDll {
  std::string name;
  /// The class that only it has, qualified.
  std::string onlyClass;
  Command build;
};

/// One DLL or program; in a whole build, also a static library, whose one input is itself.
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
  /// Its lists and directives say all that the next link will export, so the old DLL says nothing.
  bool hasKnownExports = false;
  std::optional<LargerDll> largerDll;
  /// Set if a fault of the build files keeps it from linking, whatever its list says. A finding
  /// names the fault, and these edits cure it; there are none if defsmith knows no cure.
  std::optional<std::vector<BuildFileEdit>> buildRepair;

  /// The rest is set only in a whole build.
  ModuleKind kind = ModuleKind::Dll;
  /// The run is about it. Another is there only for what it defines.
  bool isSelected = false;
  /// No build of its consumers makes it, as none runs Bazel in a TensorFlow checkout. They link
  /// with the import library that is on the disk, however far its list has moved on.
  bool isBuiltApart = false;
  /// The inputs that the build has yet to make, or to make again. With any, nothing is known.
  std::vector<std::string> unbuiltInputs;
  /// A static library whose file is older than its objects, or absent.
  bool isOutOfDate = false;
  /// Its last link failed, and no file of the build has changed since.
  bool hasJustFailed = false;
  /// What a log shows its link to have lacked.
  std::vector<LoggedSymbol> loggedSymbols;

  bool hasObjects() const {
    return llvm::is_contained(llvm::map_range(inputs.files, std::mem_fn(&InputFile::contents)),
                              Contents::Objects);
  }

  /// The first file of this kind among `exports`; empty if there is none.
  StringRef exportFile(ExportSource source) const {
    auto table = std::ranges::find(exports, source, &ExportTable::source);
    return table == exports.end() ? StringRef() : table->path;
  }

  /// The entries of all its lists.
  std::vector<Export> listedExports() const {
    std::vector<Export> entries;
    for (const ExportTable &table : exports)
      if (table.source == ExportSource::List)
        llvm::append_range(entries, table.exports);
    return entries;
  }

  bool isBuilt() const {
    return !exportFile(ExportSource::Image).empty() ||
           !exportFile(ExportSource::ImportLibrary).empty();
  }
};

/// A whole build has a module for each link. --library and --consumer describe a project of one DLL
/// and one consumer, which are its first two modules. That consumer has no files if only logs or
/// headers say what it needs. A TensorFlow checkout's DLL is always the first.
struct Project {
  /// Moving a project leaves these where they are, so a Plan may point at them.
  std::vector<Module> modules;
  FileSet otherLibraries{Role::OtherLibraries};
  FileSet unlinked{Role::Unlinked};
  /// In a whole build: more files and folders in which to look for a cause.
  std::vector<std::string> searchPaths;
  /// The output of links that failed.
  std::vector<LinkLog> logs;
  bool isWholeBuild = false;
  bool isTensorFlow = false;
  /// Look up where each symbol is used, even one that an export cures. It is slow for thousands.
  bool findsEveryLine = false;
  /// For each of `unlinked` that another DLL is linked from, by its pathKey: that DLL.
  std::map<std::string, std::string> siblingDlls;
  /// On how the builds were read.
  std::vector<Message> notes;
  /// These bring the build folders up to date with edited build files.
  std::vector<Command> regenerations;
  std::vector<CompilationReader> compilationReaders;
  /// See Build::staleObjects.
  std::set<std::string> staleObjects;
  /// Holds the lists that were generated in the build's stead.
  std::shared_ptr<TemporaryFolder> scratch;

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
