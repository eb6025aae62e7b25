// A build as its own files describe it: every link with its real command. Each kind of build folder
// has a reader that fills this in. None of them builds anything, or opens an object.

#pragma once

#include "buildtree/link_command.h"
#include "msbuild/project.h"
#include "support/compilation.h"
#include "support/path.h"

namespace defsmith {

enum class BuildSystem { CMake, Meson, Gn, Bazel, MsBuild, Cargo, Other };

enum class ModuleKind { Dll, Program, StaticLibrary };

/// Another configuration of a project, and the export list that it links with.
struct OtherList {
  std::string configuration;
  std::string path;
  bool isBuilt = false;
  bool is64Bit = false;
};

/// One run of a linker or a librarian.
struct BuildStep {
  ModuleKind kind = ModuleKind::Program;
  /// Its inputs have not been looked for: see findInputs.
  LinkCommand command;
  /// The name that the build files give it, and the source folder that declares it, where known.
  std::string target;
  std::string targetFolder;
  /// Its .vcxproj, and which of that file's configurations it is.
  std::string projectFile;
  std::string projectConfiguration;
  std::vector<OtherList> otherLists;
  /// CMake's `-E __create_def LIST INPUTS`, or `defsmith def`, which runs just before the link.
  std::optional<Command> listGenerator;
  /// The build does not run it again when only its export list has changed.
  bool ignoresListChanges = false;
  /// A plain build does not make it.
  bool isOptional = false;
  /// A static library whose project has changed since it was made.
  bool isOutOfDate = false;
  /// When its last run failed, if the build shows that.
  std::optional<FileTime> failedAt;
  /// Where a log shows it.
  unsigned line = 0;
};

struct Build {
  BuildSystem system = BuildSystem::Other;
  /// The folder of outputs, and that of the top build file; empty if there is none.
  std::string folder;
  std::string sourceFolder;
  std::string configuration;
  /// Those that have been built too, if nothing said which to read.
  std::vector<std::string> otherConfigurations;
  /// The target that the path itself stands for, as a .vcxproj does.
  std::string onlyTarget;
  std::vector<BuildStep> steps;
  /// When the newest of a solution's project files was written.
  FileTime lastEdit;
  /// By pathKey: the objects that are older than a file that they were compiled from.
  std::set<std::string> staleObjects;
  /// By pathKey: files that a step other than a link writes, the objects apart unless they are
  /// absent.
  std::set<std::string> generatedFiles;
  /// The names of the files that the build is configured from, templates such as a.def.in among
  /// them.
  std::set<std::string> configurationInputs;
  /// Compiles every object, however many links fail.
  std::optional<Command> compile;
  /// Brings the folder up to date with edited build files, if that is a step of its own.
  std::optional<Command> regenerate;
  /// Empty if nothing shows how the sources are compiled.
  CompilationReader readCompilations;
};

/// What narrows a build, and what its build system needs to be told.
struct BuildChoice {
  std::string target;
  std::string configuration;
  std::vector<std::string> bazelFlags;
  /// The build is running, and so has brought its own files up to date.
  bool isRunning = false;
  GlobalProperties properties;
  /// Stands for Build::staleObjects, where this run has itself edited headers since it read those.
  std::optional<std::set<std::string>> staleObjects;
};

/// Whether Ninja, CMake or Bazel builds in or from this very folder.
bool isBuildFolder(StringRef folder);

/// The solutions in this very folder, or else its .vcxproj files.
std::vector<std::string> solutionsIn(StringRef folder);

bool hasSolutionBeenBuilt(StringRef path);

/// `path` is a folder, a solution or a .vcxproj. Fails on a build that links nothing for the MSVC
/// ABI, and on one whose files are out of date.
Expected<Build> readBuild(StringRef path, const BuildChoice &choice);

// The readers behind readBuild. The first three add to what the generator's own files have said.

Error readSolutionBuild(Build &build, StringRef path, const BuildChoice &choice);
Error readNinjaBuild(Build &build, StringRef ninja, const BuildChoice &choice);
Error readMakefiles(Build &build, const BuildChoice &choice);
Expected<Build> readBazelBuild(StringRef folder, const BuildChoice &choice);

/// Whether a source is newer than what was made from it, or is gone.
inline bool hasChangedSince(FileTime source, FileTime made) {
  return source > made || source == FileTime();
}

/// Whether a step's list is generated for it or is one of `inputs`, which start at the build
/// folder.
bool hasListAmong(const BuildStep &step, const Build &build, ArrayRef<std::string> inputs);

/// Takes note of the files that the build is configured from. Fails if one of them was written
/// after `generated`, or if a pattern of CMake's now matches other files.
Error checkIsCurrent(Build &build, StringRef generated, ArrayRef<std::string> inputs);

} // namespace defsmith
