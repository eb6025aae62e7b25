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

std::string plainNameOf(StringRef path) {
  return llvm::sys::path::filename(path, llvm::sys::path::Style::windows).lower();
}

// An input's path, or just its name if the linker is to look for it.
std::set<std::string> inputsOf(const LinkCommand &link, const std::set<std::string> &sought) {
  std::set<std::string> inputs;
  for (const std::string &argument : link.arguments)
    if (!asLinkerOption(argument))
      inputs.insert(sought.contains(plainNameOf(argument)) ? plainNameOf(argument)
                                                           : StringRef(pathKey(argument)).lower());
  return inputs;
}

// The record may have more libraries, since Microsoft's build files add some.
bool agrees(const LinkCommand &record, const LinkCommand &ofProject) {
  std::set<std::string> sought;
  for (const std::string &argument : ofProject.arguments)
    if (!llvm::sys::path::is_absolute(argument))
      sought.insert(plainNameOf(argument));
  std::set<std::string> recorded = inputsOf(record, sought);
  std::set<std::string> planned = inputsOf(ofProject, sought);
  auto isPlanned = [&](const std::string &input) {
    return !isNamedLikeAnObject(input) || planned.contains(input);
  };
  return plainNameOf(record.output) == plainNameOf(ofProject.output) &&
         plainNameOf(record.list) == plainNameOf(ofProject.list) &&
         (ofProject.isIncomplete() ||
          (std::ranges::includes(recorded, planned) && llvm::all_of(recorded, isPlanned)));
}

FileTime lastEditOf(const EvaluatedProject &project) {
  FileTime last;
  // Visual Studio rewrites the .user file for the debugger's settings.
  for (StringRef file : project.files)
    if (!file.ends_with(".user"))
      last = std::max(last, modificationTime(file));
  return last;
}

bool isOutdated(StringRef path, const EvaluatedProject &project) {
  return lastEditOf(project) > modificationTime(path);
}

// Takes the record if it is current, and notes the time if a failed link has emptied it. One that
// cannot be read is no worse than none.
void takeRecord(const EvaluatedProject &project, const LastBuild &last, BuildStep &step) {
  LinkCommand &link = step.command;
  std::string path = findLinkTlog(tlogFolderOf(project));
  auto read = path.empty() ? std::nullopt : llvm::expectedToOptional(readTlog(shortPath(path)));
  if (read && !*read && last.hasFailed)
    step.failedAt = modificationTime(path);
  if (!read || !*read || last.hasFailed || isOutdated(path, project) || !agrees(**read, link))
    return;
  // The record has even a mangled name in upper case, and lacks the project's Library Directories.
  LinkCommand &record = **read;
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
  bool areOfOtherConfiguration = !lastBuildOf(project);
  Doubts ignored;
  for (const CompiledFile &file : compiledFilesOf(project, ignored)) {
    FileTime changed = std::max(modificationTime(file.source), included[pathKey(file.source)]);
    if (!pathExists(file.path))
      build.generatedFiles.insert(pathKey(file.path));
    else if (areOfOtherConfiguration || isClearlyLater(changed, modificationTime(file.path)))
      build.staleObjects.insert(pathKey(file.path));
  }
}

// For a list that it generates, CMake writes a script of several lines into the pre-link event.
std::optional<Command> listGeneratorOf(const EvaluatedProject &project) {
  std::string script = project.setting("PreLinkEvent", "Command").plain();
  for (StringRef line : splitLines(script))
    if (std::vector<std::string> words = splitShellWords(line.trim()); isListGenerator(words))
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

std::string configurationOf(const EvaluatedProject &project) {
  return project.property("Configuration").plain() + "|" + project.property("Platform").plain();
}

void addProjectStep(const EvaluatedProject &project, ModuleKind kind, ProjectFinder find,
                    Build &build) {
  BuildStep step{.kind = kind,
                 .command = linkOfProject(project, kind, find),
                 .target = project.property("ProjectName").plain(),
                 .targetFolder = shortPath(parentOf(project.path)),
                 .projectFile = shortPath(project.path),
                 .projectConfiguration = configurationOf(project),
                 .listGenerator = listGeneratorOf(project)};
  LinkCommand &link = step.command;
  LastBuild last = lastBuildOf(project).value_or(LastBuild());
  if (kind == ModuleKind::StaticLibrary) {
    step.isOutOfDate = last.hasFailed || isOutdated(link.output, project);
    if (!step.isOutOfDate)
      link.doubts.clear();
  } else {
    if (last.usedVcpkg && project.property("VcpkgTriplet").plain().empty())
      link.doubts.insert({Doubt::Kind::Import, "vcpkg.targets", {project.path}});
    takeRecord(project, last, step);
  }
  link.program = project.property("PlatformToolset").is("ClangCL") ? "lld-link.exe" : "link.exe";
  link.tools = last.tools;
  link.shownFolders = {{absolutePath("."), ""}};

  build.lastEdit = std::max(build.lastEdit, lastEditOf(project));
  noteUnbuiltObjects(project, build);
  for (const std::string &output : customOutputsOf(project))
    build.generatedFiles.insert(pathKey(output));
  if (std::string objects = project.resolve(project.property("IntDir").plain());
      !link.list.empty() && !isWithin(objects, project.path) && isWithin(objects, link.list))
    build.generatedFiles.insert(pathKey(link.list));
  for (std::string *path : {&link.output, &link.importLibrary, &link.list, &link.folder})
    *path = shortPath(*path);
  build.steps.push_back(std::move(step));
}

} // namespace defsmith
