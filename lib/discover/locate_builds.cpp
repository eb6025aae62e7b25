// What the paths of `defsmith fix PATH...` stand for.

#include "buildtree/bazel_tree.h"
#include "buildtree/shell_line.h"
#include "buildtree/tlog.h"
#include "discover/build_project.h"
#include "discover/file_set.h"
#include "msbuild/solution.h"
#include "support/path.h"
#include "tensorflow/checkout.h"

namespace defsmith {
namespace {

// Down to `out/Release` and `build/debug`.
constexpr int deepestBuild = 2;

// Any text splits into words, and each costs a look at the disk.
constexpr size_t argumentsToTry = 200;

struct FoundBuilds {
  std::vector<std::string> folders;
  std::vector<std::string> solutions;
  /// The build that the search began inside.
  std::optional<std::string> enclosing;

  // Sources often come with a solution that their user never opens.
  std::vector<std::string> inUse() const {
    std::vector<std::string> builds = folders;
    llvm::copy_if(solutions, std::back_inserter(builds), hasSolutionBeenBuilt);
    return builds.empty() && enclosing ? std::vector{*enclosing} : builds;
  }
};

// A project below a solution is taken to be one of that solution's.
void findBuildsBelow(StringRef folder, int depth, bool isBelowSolution, FoundBuilds &found) {
  if (isBuildFolder(folder)) {
    found.folders.push_back(folder.str());
    return;
  }
  std::vector<std::string> solutions = solutionsIn(folder);
  for (const std::string &path : solutions)
    if (!isBelowSolution || isSolutionFile(path))
      found.solutions.push_back(path);
  isBelowSolution |= !solutions.empty();
  for (const std::string &name : depth == 0 ? std::vector<std::string>() : namesInFolder(folder))
    if (std::string below = folder == "." ? name : joinPath(folder, name);
        !name.starts_with(".") && !name.starts_with("bazel-") && isFolder(below))
      findBuildsBelow(below, depth - 1, isBelowSolution, found);
}

FoundBuilds findBuildsAround(StringRef folder) {
  FoundBuilds found;
  findBuildsBelow(folder, deepestBuild, /*isBelowSolution=*/false, found);
  if (!found.folders.empty())
    return found;
  found.enclosing = findEnclosingBuild(folder);
  // From x64\Release.
  std::string outer = absolutePath(folder);
  for (int level = 0; level < deepestBuild && !found.enclosing && found.solutions.empty(); ++level)
    for (const std::string &path : solutionsIn(outer = parentOf(outer)))
      found.solutions.push_back(shortPath(path));
  return found;
}

bool namesAFile(ArrayRef<std::string> arguments, StringRef folder) {
  return llvm::any_of(arguments.take_front(argumentsToTry), [&](StringRef argument) {
    std::optional<std::string> path =
        asLinkerOption(argument) ? std::nullopt : findIgnoringCase(folder, argument);
    return path && !isFolder(*path) &&
           identifyFile(
               llvm::expectedToOptional(readFileStart(*path, bytesToIdentify)).value_or("")) !=
               FileKind::Text;
  });
}

class Locator {
public:
  Error addPath(const std::string &path) {
    if (isFolder(path))
      return addFolder(path);
    if (std::string name = fileNameOf(path); name == "build.ninja" || name == "CMakeCache.txt")
      return addFolder(parentOf(path).empty() ? "." : parentOf(path));
    if (isSolutionFile(path) || isProjectFile(path)) {
      useBuild(path);
      return Error::success();
    }
    if (path == "-")
      return addLog(path);
    if (isTlog(path))
      return addArgumentFile(path);
    TRY_SET(std::string start, readFileStart(path, bytesToIdentify));
    FileKind kind = identifyFile(start);
    if (isObject(kind) || kind == FileKind::Archive || kind == FileKind::Resource) {
      looseFiles.push_back(path);
      return Error::success();
    }
    if (kind != FileKind::Text)
      return fail(Msg::NotAPathOfALink, path, describeFile(kind));
    TRY_SET(LinkLog log, readLinkLog(path));
    bool isLog = !log.symbols.empty() || !log.faults.empty() || !log.gaps.otherErrors.empty() ||
                 llvm::any_of(log.buildLines, [&](const auto &line) {
                   return llvm::expectedToOptional(findBuildStep(line.second, "", path))
                       .value_or(std::nullopt)
                       .has_value();
                 });
    if (!isLog)
      return addArgumentFile(path);
    sources.logs.push_back(std::move(log));
    return Error::success();
  }

  Error addLog(const std::string &path) {
    TRY_SET(sources.logs.emplace_back(), readLinkLog(path));
    return Error::success();
  }

  Error addFolder(const std::string &folder) {
    FoundBuilds around = findBuildsAround(folder);
    bool isBazel = isBazelWorkspace(folder);
    // A lone solution need not be read twice, to learn first whether it was built.
    bool isLoneSolution =
        around.solutions.size() == 1 && around.folders.empty() && !around.enclosing && !isBazel;
    std::vector<std::string> found = isLoneSolution ? around.solutions : around.inUse();
    // Reading one that was never built gives the error that says so.
    if (found.empty() && !around.solutions.empty() && !isBazel)
      found = {around.solutions.front()};
    if (found.size() > 1)
      return fail(Msg::SeveralBuildFolders, folder, found);
    if (found.empty())
      return fail(isBazel ? Msg::NothingBuiltByBazel : Msg::NoBuildHere, folder);
    useBuild(found.front());
    return Error::success();
  }

  Expected<BuildSources> finish() {
    addLooseFiles();
    bool hasOnlyLogs = sources.empty();
    for (size_t i = 0; i < sources.logs.size(); ++i)
      TRY(addStepsOfLog(i));
    sources.isBuildGuessed = hasOnlyLogs && sources.empty() && buildsAroundHere().size() == 1;
    if (sources.isBuildGuessed)
      useBuild(buildsAroundHere().front());
    return std::move(sources);
  }

private:
  // A log may show thousands of links.
  const std::vector<std::string> &buildsAroundHere() {
    if (!nearbyBuilds)
      nearbyBuilds = findBuildsAround(".").inUse();
    return *nearbyBuilds;
  }

  void useBuild(const std::string &path) {
    if (llvm::none_of(sources.builds, [&](StringRef known) { return isSameFile(known, path); }))
      sources.builds.push_back(path);
  }

  void addStep(LinkCommand command) {
    BuildStep &step = sources.steps.emplace_back();
    step.kind = hasLinkerOption(command.arguments, "dll") ? ModuleKind::Dll : ModuleKind::Program;
    step.command = {.source = command.source,
                    .folder = command.folder,
                    .arguments = std::move(command.arguments),
                    .tools = command.tools};
    readPathOptions(step.command);
    nameOutputAfterFirstObject(step);
  }

  Error addArgumentFile(const std::string &path) {
    if (isTlog(path)) {
      TRY_SET(LinkCommand command, readLinkCommand(path));
      addStep(std::move(command));
      return Error::success();
    }
    // An import library that it names may be yet to write, so only some of its files need exist.
    TRY_SET(ArgumentFile file, readArgumentFile(path));
    if (!namesAFile(file.arguments, file.folder))
      return fail(Msg::NeitherLogNorArguments, path);
    addStep({.source = path, .folder = file.folder, .arguments = std::move(file.arguments)});
    return Error::success();
  }

  // They join the one argument file, if there is just one.
  void addLooseFiles() {
    if (looseFiles.empty())
      return;
    if (sources.steps.size() != 1)
      return addStep({.source = looseFiles.front(), .arguments = looseFiles});
    for (const std::string &path : looseFiles)
      sources.steps.front().command.arguments.push_back(absolutePath(path));
  }

  // A log seldom says where its commands ran. That is the folder from which their files are found.
  Expected<std::optional<BuildStep>> findStep(StringRef line, const LinkLog &log,
                                              const std::string &entered) {
    TRY_SET(std::optional<BuildStep> here, findBuildStep(line, "", log.path));
    if (!here)
      return here;
    std::vector<std::string> folders{entered, "", parentOf(log.path)};
    llvm::append_range(folders, sources.builds.empty() ? buildsAroundHere() : sources.builds);
    for (const std::string &folder : folders) {
      TRY_SET(std::optional<BuildStep> step, findBuildStep(line, folder, log.path));
      if (namesAFile(step->command.arguments, step->command.folder))
        return step;
    }
    // With none of its files, and no build beside it, the log says no more than its errors do.
    return sources.builds.empty() ? std::nullopt : here;
  }

  Error addStepsOfLog(size_t number) {
    const LinkLog &log = sources.logs[number];
    std::string entered;
    for (const auto &[lineNumber, line] : log.buildLines) {
      if (StringRef folder = StringRef(line).split("Entering directory ").second; !folder.empty()) {
        entered = folder.trim("`'\" \r");
        continue;
      }
      TRY_SET(std::optional<BuildStep> step, findStep(line, log, entered));
      if (!step || !sources.logOfStep.try_emplace(pathKey(step->command.output), number).second)
        continue;
      if (std::optional<std::string> build = findEnclosingBuild(step->command.folder);
          build && !isBazelWorkspace(*build))
        useBuild(*build);
      step->line = lineNumber;
      sources.steps.push_back(std::move(*step));
    }
    return Error::success();
  }

  BuildSources sources;
  std::vector<std::string> looseFiles;
  std::optional<std::vector<std::string>> nearbyBuilds;
};

} // namespace

std::optional<std::string> findEnclosingBuild(StringRef folder) {
  for (std::string outer = absolutePath(folder); !outer.empty(); outer = parentOf(outer))
    if (isBuildFolder(outer))
      return isSameFile(outer, ".") ? "." : shortPath(outer);
  return std::nullopt;
}

std::optional<std::string> findCheckoutAt(StringRef folder) {
  if (tensorflow::isCheckout(folder))
    return folder.str();
  std::optional<std::string> enclosing =
      isFolder(folder) ? findEnclosingBuild(folder) : std::nullopt;
  if (enclosing && tensorflow::isCheckout(*enclosing) &&
      findBuildsAround(folder).inUse() == std::vector{*enclosing})
    return enclosing;
  return std::nullopt;
}

Expected<BuildSources> locateBuilds(ArrayRef<std::string> paths, ArrayRef<std::string> logs) {
  Locator locator;
  TRY_SET(std::vector<std::string> logFiles, expandFileValues(logs));
  for (const std::string &log : logFiles)
    TRY(locator.addLog(log));
  for (StringRef pattern : paths) {
    if (!pathExists(pattern))
      pattern.consume_front("@");
    TRY_SET(std::vector<std::string> matches, expandWildcards(pattern));
    for (const std::string &path : matches)
      TRY(locator.addPath(path));
  }
  if (paths.empty() && logs.empty())
    TRY(locator.addFolder("."));
  return locator.finish();
}

} // namespace defsmith
