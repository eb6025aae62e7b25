#include "buildtree/project_step.h"

#include "buildtree/shell_line.h"
#include "buildtree/tlog.h"
#include "support/text.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// A copy of a tree writes its files moments apart, in no useful order.
bool isClearlyLater(FileTime first, FileTime second) {
  return first > second + std::chrono::seconds(2);
}

std::string tlogFolderOf(const EvaluatedProject &project) {
  return project.resolve(project.property("TLogLocation").plain());
}

std::string configurationOf(const EvaluatedProject &project) {
  return project.property("Configuration").plain() + "|" + project.property("Platform").plain();
}

std::string plainNameOf(StringRef path) {
  return llvm::sys::path::filename(path, llvm::sys::path::Style::windows).lower();
}

std::set<std::string> inputNamesOf(const LinkCommand &link) {
  std::set<std::string> names;
  for (const std::string &argument : link.arguments)
    if (!asLinkerOption(argument))
      names.insert(plainNameOf(argument));
  return names;
}

// The record may have more libraries, since Microsoft's build files add some.
bool agrees(const LinkCommand &record, const LinkCommand &ofProject) {
  std::set<std::string> recorded = inputNamesOf(record);
  std::set<std::string> planned = inputNamesOf(ofProject);
  auto isPlanned = [&](const std::string &name) {
    return !isNamedLikeAnObject(name) || planned.contains(name);
  };
  return plainNameOf(record.output) == plainNameOf(ofProject.output) &&
         plainNameOf(record.list) == plainNameOf(ofProject.list) &&
         (ofProject.isIncomplete() ||
          (std::ranges::includes(recorded, planned) && llvm::all_of(recorded, isPlanned)));
}

// One that cannot be read is no worse than none.
std::optional<LinkCommand> currentRecordOf(const EvaluatedProject &project,
                                           const LinkCommand &ofProject) {
  std::string path = findLinkTlog(tlogFolderOf(project));
  auto outdatesIt = [&](StringRef file) {
    // Visual Studio rewrites the .user file for the debugger's settings.
    return !file.ends_with(".user") &&
           (ofProject.isIncomplete()
                ? isClearlyLater(modificationTime(file), modificationTime(path))
                : isNewer(file, path));
  };
  if (path.empty() || llvm::any_of(project.files, outdatesIt))
    return std::nullopt;
  std::optional<LinkCommand> record =
      llvm::expectedToOptional(readTlog(shortPath(path))).value_or(std::nullopt);
  return record && agrees(*record, ofProject) ? record : std::nullopt;
}

// The record has even a mangled name in upper case, and lacks the project's Library Directories.
void takeRecord(LinkCommand record, const EvaluatedProject &project, LinkCommand &link) {
  for (std::string &argument : record.arguments)
    for (const std::string &spelled : link.arguments)
      if (StringRef(argument).equals_insensitive(spelled))
        argument = spelled;
  llvm::append_range(record.arguments, libraryPathOptionsOf(project));
  link.source = record.source;
  link.arguments = std::move(record.arguments);
  link.doubts.clear();
}

void noteUnbuiltObjects(const EvaluatedProject &project, Build &build) {
  std::map<std::string, FileTime> included = timesOfIncludedFiles(tlogFolderOf(project));
  Doubts ignored;
  for (const CompiledFile &file : compiledFilesOf(project, ignored)) {
    FileTime changed = std::max(modificationTime(file.source), included[pathKey(file.source)]);
    if (!pathExists(file.path))
      build.generatedFiles.insert(pathKey(file.path));
    else if (isClearlyLater(changed, modificationTime(file.path)))
      build.staleObjects.insert(pathKey(file.path));
  }
}

// For WINDOWS_EXPORT_ALL_SYMBOLS, CMake writes a script of several lines into the pre-link event.
std::optional<Command> listGeneratorOf(const EvaluatedProject &project) {
  std::string script = project.setting("PreLinkEvent", "Command").plain();
  for (StringRef line : splitLines(script))
    if (std::vector<std::string> words = splitShellWords(line.trim());
        words.size() > 4 && words[2] == "__create_def")
      return Command{words, parentOf(project.path)};
  return std::nullopt;
}

} // namespace

std::optional<LastBuild> lastBuildOf(const EvaluatedProject &project) {
  std::optional<LastBuild> last = readLastBuild(tlogFolderOf(project));
  // Configurations may share one folder.
  if (last)
    return last->configuration.empty() ||
                   StringRef(last->configuration).equals_insensitive(configurationOf(project))
               ? last
               : std::nullopt;
  Doubts ignored;
  for (const CompiledFile &file : compiledFilesOf(project, ignored))
    if (pathExists(file.path))
      return LastBuild{.tools = {.toolset = project.property("PlatformToolset").plain()},
                       .time = modificationTime(file.path),
                       .hasFailed =
                           pathExists(joinPath(tlogFolderOf(project), "unsuccessfulbuild"))};
  return std::nullopt;
}

void addProjectStep(const EvaluatedProject &project, bool isOptional, ProjectFinder find,
                    Build &build) {
  std::optional<ModuleKind> kind = kindOfProject(project);
  if (!kind)
    return;
  LastBuild last = lastBuildOf(project).value_or(LastBuild());
  LinkCommand link = linkOfProject(project, *kind, find);
  if (last.usedVcpkg && project.property("VcpkgTriplet").plain().empty())
    link.doubts.insert({Doubt::Kind::Import, "vcpkg.targets", {project.path}});
  if (*kind == ModuleKind::StaticLibrary)
    link.doubts.clear();
  else if (auto record = last.hasFailed ? std::nullopt : currentRecordOf(project, link))
    takeRecord(std::move(*record), project, link);
  link.program = project.property("PlatformToolset").is("ClangCL") ? "lld-link.exe" : "link.exe";
  link.tools = last.tools;
  link.shownFolders = {{absolutePath("."), ""}};

  noteUnbuiltObjects(project, build);
  for (const std::string &output : customOutputsOf(project))
    build.generatedFiles.insert(pathKey(output));
  if (std::string objects = project.resolve(project.property("IntDir").plain());
      !link.list.empty() && !isWithin(objects, project.path) && isWithin(objects, link.list))
    build.generatedFiles.insert(pathKey(link.list));
  for (std::string *path : {&link.output, &link.importLibrary, &link.list, &link.folder})
    *path = shortPath(*path);
  build.steps.push_back({.kind = *kind,
                         .command = std::move(link),
                         .target = project.property("ProjectName").plain(),
                         .targetFolder = shortPath(parentOf(project.path)),
                         .projectFile = shortPath(project.path),
                         .projectConfiguration = configurationOf(project),
                         .listGenerator = listGeneratorOf(project),
                         .isOptional = isOptional});
}

} // namespace defsmith
