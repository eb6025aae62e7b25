// Each command is a function from a constant request to a result. It prints nothing, and knows
// nothing of the command line: lib/report words the result and gives the exit code.
//
// A failed command has written nothing. If writing itself fails half way, the result says so.

#pragma once

#include "actions/apply.h"
#include "actions/link_plan.h"
#include "audit/load_audit.h"
#include "diagnose/diagnose.h"
#include "generate/import_plan.h"
#include "generate/regenerate.h"
#include "link/export_file.h"
#include "tensorflow/consumer.h"

namespace defsmith {

/// What the commands that work on a project have in common.
struct ProjectResult {
  Project project;
  Diagnostics diagnostics;
  Diagnosis diagnosis;
  Plan plan;
  /// Absent if the plan was not to be carried out.
  std::optional<Applied> applied;

  bool hasWritten(const std::string &path) const {
    return applied && applied->written.contains(path);
  }
};

struct FixRequest {
  ProjectRequest project;
  /// Build folders, logs, or the files of links.
  std::vector<std::string> paths;
  /// `NAME=value` for Visual Studio's projects, as MSBuild's -p gives it.
  std::vector<std::string> properties;
  /// In a whole build, nothing is written without this or `relinks`.
  bool applies = false;
  /// Also correct the entries that the list has already.
  bool repairs = false;
  bool relinks = false;
  RelinkOptions relink;
  bool isDryRun = false;
  /// See Project::findsEveryLine.
  bool findsEveryLine = false;
  /// The build has started this run, as a step of its own.
  bool isInsideBuild = false;
  /// `project.tensorflow` was given as a path is, or beside one, or was found. So it stands for a
  /// build, in which nothing is written unasked.
  bool isCheckoutAPath = false;

  bool writes() const {
    return !isDryRun && (applies || relinks || (namesOneDll() && !isCheckoutAPath));
  }

  /// Whether an option describes one DLL and its consumer, so that no build is looked for. Beside
  /// a path, or with nothing that needs a name, --search and --header only add places to look in.
  bool namesOneDll() const {
    bool hasPlaces = !project.unlinked.empty() || !project.headers.paths.empty();
    bool hasOnlyCheckout = !project.tensorflow.empty() && paths.empty();
    return !project.libraries.empty() ||
           (hasOnlyCheckout && (!isCheckoutAPath || project.saysWhatIsNeeded())) ||
           !project.consumers.empty() || !project.otherLibraries.empty() ||
           !project.exports.empty() || !project.list.empty() || !project.libraryName.empty() ||
           (hasPlaces && paths.empty() && !project.logs.empty());
  }

  BuildChoice choice() const {
    BuildChoice chosen{project.bazel.target, project.bazel.configuration, project.bazel.flags,
                       isInsideBuild};
    for (StringRef property : properties)
      chosen.properties.emplace_back(property.split('=').first, property.split('=').second);
    return chosen;
  }
};

/// Moves a TensorFlow checkout that is among the paths, or is the current folder, to
/// `project.tensorflow`.
FixRequest withCheckoutFound(FixRequest request);

/// How a link of a whole build stands after the run.
struct LinkState {
  LinkStatus status = LinkStatus::Unknown;
  /// A linker has run, and the status is not just the model's.
  bool isProven = false;
};

struct FixResult : ProjectResult {
  /// These three are set for a whole build, and the rest for one DLL. There is a link for each
  /// module, and the symbols are in `diagnosis`.
  std::optional<BuildDiagnosis> build;
  std::vector<LinkState> links;
  /// What names the same builds to another run, from any folder.
  std::vector<std::string> buildArguments;

  /// The change to the list, even if there is no list to make it in.
  ListEdit edit;
  /// The faults of the list that `edit` mends.
  std::vector<Finding> repairs;
  /// How many exports the DLL has with `edit`. Past the limit, nothing is planned.
  size_t exportCount = 0;
  /// The DLL or its import library lacks something that the edited list has.
  bool isOutOfDate = false;
  /// The checkout was given as a build, so it is not enough that the list has the names.
  bool leavesLinkFailing = false;
  /// Marks for the variables that need dllimport. `fix` shows this patch and never applies it.
  std::optional<HeaderPatch> offeredPatch;

  /// If so, the plan has only the DLL's `buildRepair`, and no symbol has a verdict.
  bool stoppedAtBuildFault() const { return project.dll().buildRepair.has_value(); }
};

Expected<FixResult> fix(const FixRequest &request);

struct LinkRequest {
  /// The linker, or a compiler that starts it, and its arguments.
  std::vector<std::string> command;
};

struct LinkResult {
  CommandResult linker;
  /// One of these is set if the linker failed.
  std::optional<FixResult> diagnosis;
  std::optional<Message> whyNoDiagnosis;
};

Expected<LinkResult> link(const LinkRequest &request);

struct PatchRequest {
  ProjectRequest project;
  bool applies = false;
  bool isDryRun = false;
};

/// The plan has a header patch, and nothing else.
Expected<ProjectResult> patch(const PatchRequest &request);

struct RelinkRequest {
  ProjectRequest project;
  RelinkOptions relink;
  bool isDryRun = false;
};

/// The plan has one link.
Expected<ProjectResult> relink(const RelinkRequest &request);

struct DefRequest {
  ProjectRequest project;
  SelectionOptions selection;
  /// A consumer's need that no entry can meet is left to that consumer's link.
  bool allowsUnmet = false;
  bool isDryRun = false;
};

struct DefResult : ProjectResult {
  Selection selection;
  Regeneration list;
  /// Something that bears on the list could not be read.
  bool mayBeShort = false;
  /// Why no list is written, even if the finding behind that is ignored. Without one, the plan has
  /// the list's new bytes, under an empty path if it has no file.
  std::optional<Message> refusal;
};

Expected<DefResult> def(const DefRequest &request);

/// With nothing to say what is needed, the other options can only mean to refine the whole list.
SelectionOptions withAllImplied(SelectionOptions selection, const ProjectRequest &project);

struct WhyRequest {
  ProjectRequest project;
  /// Mangled, demangled, or a qualified name.
  std::string symbol;
  SelectionOptions selection;
};

struct WhyResult : ProjectResult {
  /// What `def` would make of the symbols; absent without the library's objects.
  std::optional<Selection> selection;
};

Expected<WhyResult> why(const WhyRequest &request);

struct AuditRequest {
  ProjectRequest project;
  /// DLLs, programs and folders of them.
  std::vector<std::string> paths;
  std::string importLibrary;
  std::string baseline;
};

/// The diagnosis has only the symbols that no export would cure.
struct AuditResult : ProjectResult {
  /// Set, like `project`, if one file was given.
  std::optional<Audit> audit;
  /// Set if imports were followed.
  std::optional<LoadAudit> loading;
};

Expected<AuditResult> audit(const AuditRequest &request);

struct ImplibRequest {
  /// Its consumers and logs show the decorations that a DLL for x86 leaves out.
  ProjectRequest project;
  std::string dll;
  /// Empty for the DLL's path with the extension .lib.
  std::string output;
};

struct ImplibResult {
  std::string output;
  ImportPlan imports;
};

Expected<ImplibResult> implib(const ImplibRequest &request);

enum class FlagsFormat { PropertySheet, CMake, ResponseFile };

struct FlagsRequest {
  /// Its checkout, and the options that choose among the DLLs there.
  ProjectRequest project;
  FlagsFormat format = FlagsFormat::ResponseFile;
  /// Empty for standard output.
  std::string output;
};

Expected<tensorflow::ConsumerSettings> flags(const FlagsRequest &request);

struct ExportsRequest {
  std::vector<std::string> files;
};

Expected<std::vector<ExportFile>> exports(const ExportsRequest &request);

struct ImportsRequest {
  std::vector<std::string> files;
  std::vector<std::string> searchPath;
};

struct ImportsResult {
  LoadAudit loading;
  Diagnostics diagnostics;
};

Expected<ImportsResult> imports(const ImportsRequest &request);

} // namespace defsmith
