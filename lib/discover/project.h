// From the paths that a user gives to a Project. Each file is opened here, once.

#pragma once

#include "model/finding.h"
#include "model/project.h"

namespace defsmith {

struct BazelOptions {
  /// Which DLL of a tree that has several.
  std::string target;
  std::string configuration;
  std::vector<std::string> flags;
  /// A relink runs Bazel, and does not replay its link.
  bool relinks = false;
};

/// Each list of paths may hold files, folders, wildcards and argument files. See Role.
struct ProjectRequest {
  std::vector<std::string> consumers;
  std::vector<std::string> otherLibraries;
  std::vector<std::string> libraries;
  std::vector<std::string> unlinked;
  std::vector<std::string> exports;
  std::vector<std::string> logs;
  /// Standard input can be read only once.
  std::vector<LinkLog> logsAlreadyRead;
  /// The DLL's export list, which need not exist, and the LIBRARY name to give a new one.
  std::string list;
  std::string libraryName;
  HeaderOptions headers;
  BazelOptions bazel;
  /// A TensorFlow checkout.
  std::string tensorflow;
  /// The libraries that the consumers' builds link with, which show which of Bazel's DLLs is meant.
  std::vector<std::string> linkedLibraries;

  bool saysWhatIsNeeded() const {
    return !consumers.empty() || !logs.empty() || !headers.paths.empty();
  }
};

/// What a command will do with the project, where that decides what must be found.
struct Intent {
  /// Look for definitions in all that a build tree holds, and not only in the DLL's link.
  bool searchesBuildTree = false;
  /// The library may be a DLL or an import library, without its objects.
  bool takesPrebuilt = false;
  bool extendsList = false;
  /// A generated list must not depend on an earlier link, so today's exports are left out.
  bool regeneratesList = false;
  bool patchesHeaders = false;
  bool relinks = false;
  /// A link that has failed will be modelled, which takes all its options.
  bool modelsLink = false;
  bool isDryRun = false;
};

/// Adds to `diagnostics` what was left out or read only in part, and any mismatch of the builds.
Expected<Project> discoverProject(const ProjectRequest &request, const Intent &intent,
                                  Diagnostics &diagnostics);

/// The next step for a DLL whose `buildRepair` has been made in `file`.
Message howToBuildAfterRepair(const Module &dll, StringRef file);

/// An existing DLL or program, with the files that claim to describe it.
struct AuditedProject {
  /// Its modules after the first two are the consumers that are linked already, each of one file.
  Project project;
  Image image;
  std::optional<ExportTable> importLibrary;
  /// Compared with the exports, and so not evidence on the consumers' symbols.
  HeaderOptions headers;
};

/// Unlike discoverProject, this makes a finding of a file that is for another machine than `image`,
/// and goes on without that file. `importLibrary` may be empty.
Expected<AuditedProject> discoverAuditedProject(const ProjectRequest &request, StringRef image,
                                                StringRef importLibrary, Diagnostics &diagnostics);

/// The finding for a file of another machine than the audited DLL's, if it is one.
std::optional<Finding> checkMachine(const ExportTable &dll, StringRef file, Machine machine);

} // namespace defsmith
