// Which system a build folder is of, and what its generator's own files say.

#include "buildtree/build.h"

#include "buildtree/bazel_tree.h"
#include "support/path.h"
#include "support/read_file.h"
#include "support/write_file.h"

#include <llvm/Support/JSON.h>

namespace defsmith {
namespace {

// The rest of the first line that starts with `opening`; empty if there is none, or no such file.
std::string restOfLine(StringRef path, StringRef opening) {
  std::string text = llvm::expectedToOptional(readTextBytes(path)).value_or("");
  for (StringRef line : splitLines(text))
    if (line.consume_front(opening))
      return line.trim().str();
  return "";
}

Expected<llvm::StringMap<std::string>> readCMakeCache(StringRef path) {
  TRY_SET(Text text, readTextFile(path));
  llvm::StringMap<std::string> values;
  for (StringRef line : splitLines(text.content))
    if (auto [name, value] = line.trim().split('='); name.starts_with("CMAKE_"))
      values[name.split(':').first] = value;
  return values;
}

// CMake keeps a target's files in `<its binary folder>/CMakeFiles/<target>.dir`.
void nameCMakeTarget(const Build &build, BuildStep &step) {
  std::string files = joinPath(step.command.folder, step.targetFolder);
  while (!files.empty() && fileNameOf(parentOf(files)) != "CMakeFiles")
    files = parentOf(files);
  step.targetFolder.clear();
  std::string name = fileNameOf(files);
  if (StringRef target = name; target.consume_back(".dir")) {
    step.target = target;
    step.targetFolder =
        shortPath(restOfLine(joinPath(parentOf(parentOf(files)), "cmake_install.cmake"),
                             "# Install script for directory:"));
  }
  // A folder that the build downloads, or that is another project's, is no place for a new file.
  if (step.targetFolder.empty() || !isWithin(build.sourceFolder, step.targetFolder) ||
      (isWithin(build.folder, step.targetFolder) && !isWithin(build.folder, build.sourceFolder)))
    step.targetFolder = build.sourceFolder;
}

// A copy of a build folder still names the first one's sources, which are not the ones to edit.
Error checkIsInPlace(const Build &build, StringRef madeIn) {
  if (!madeIn.empty() && !isSameFile(madeIn, build.folder))
    return fail("{}: was configured as {}, and has been copied or moved since. Configure a new "
                "build folder here",
                build.folder, madeIn);
  if (!isFolder(build.sourceFolder))
    return fail("{}: its sources are no longer in {}. Configure a new build folder", build.folder,
                build.sourceFolder);
  return Error::success();
}

// CMake's own script for CONFIGURE_DEPENDS, without the line by which it touches the build.
Expected<bool> haveGlobsChanged(const Build &build) {
  TRY_SET(std::optional<std::string> script,
          readIfPresent(joinPath(build.folder, "CMakeFiles/VerifyGlobs.cmake")));
  if (!script || !build.regenerate)
    return false;
  std::vector<StringRef> lines = splitLines(*script);
  llvm::erase_if(lines, [](StringRef line) { return line.ltrim().starts_with("file(TOUCH"); });
  TRY_SET(TemporaryFolder scratch, TemporaryFolder::create());
  std::string copy = joinPath(scratch.path(), "globs.cmake");
  TRY(replaceFile(copy, llvm::join(lines, "")));
  TRY_SET(CommandResult result, runCommand({{build.regenerate->arguments.front(), "-P", copy}}));
  return StringRef(result.errors).contains("GLOB mismatch");
}

// `file` is the solution or the project that was given, if one was.
Error readCMakeSolution(Build &build, const std::string &file, const BuildChoice &choice) {
  std::vector<std::string> solutions = solutionsIn(build.folder);
  if (file.empty() && solutions.size() != 1)
    return fail("{}: should have one solution, and has {}. Give the one that is meant",
                build.folder, solutions.size());
  std::string folder = build.folder;
  TRY(readSolutionBuild(build, file.empty() ? solutions.front() : file, choice));
  build.folder = folder;
  for (BuildStep &step : build.steps)
    step.targetFolder = fmt::format("CMakeFiles/{}.dir", step.target);

  std::string stamp = joinPath(folder, "CMakeFiles/generate.stamp");
  std::string text = llvm::expectedToOptional(readTextBytes(stamp + ".depend")).value_or("");
  std::vector<std::string> inputs;
  for (StringRef line : splitLines(text))
    if (!line.starts_with("#"))
      inputs.push_back(line.trim().str());
  return choice.isRunning ? Error::success() : checkIsCurrent(build, stamp, inputs);
}

Error readCMakeBuild(Build &build, StringRef file, const BuildChoice &choice) {
  std::string cachePath = joinPath(build.folder, "CMakeCache.txt");
  TRY_SET(llvm::StringMap<std::string> cache, readCMakeCache(cachePath));
  auto programAt = [&](StringRef variable, StringRef otherwise) {
    return pathExists(cache[variable]) ? cache[variable] : otherwise.str();
  };
  build.system = BuildSystem::CMake;
  build.sourceFolder = shortPath(cache["CMAKE_HOME_DIRECTORY"]);
  build.configuration = cache["CMAKE_BUILD_TYPE"];
  build.regenerate = {{programAt("CMAKE_COMMAND", "cmake"), build.folder}};
  TRY(checkIsInPlace(build, cache["CMAKE_CACHEFILE_DIR"]));
  StringRef generator = cache["CMAKE_GENERATOR"];
  if (generator.starts_with("Ninja"))
    TRY(readNinjaBuild(build, programAt("CMAKE_MAKE_PROGRAM", "ninja"), choice));
  else if (generator.starts_with("Visual Studio"))
    TRY(readCMakeSolution(build, file.str(), choice));
  else if (generator.ends_with("Makefiles") && !generator.contains("NMake"))
    TRY(readMakefiles(build, choice));
  else
    return fail(
        "{}: defsmith cannot read the links of CMake's generator '{}'. Give the link's log, "
        "or its files with --consumer and --library",
        cachePath, generator);
  for (BuildStep &step : build.steps)
    nameCMakeTarget(build, step);
  return Error::success();
}

Error readMesonBuild(Build &build, const BuildChoice &choice) {
  std::string path = joinPath(build.folder, "meson-info/meson-info.json");
  TRY_SET(std::string text, readTextBytes(path));
  TRY_SET(llvm::json::Value info, inFile(path, llvm::json::parse(text)));
  const llvm::json::Object *root = info.getAsObject();
  const llvm::json::Object *folders = root ? root->getObject("directories") : nullptr;
  if (!folders)
    return fail("{}: does not name the build's folders", path);
  build.system = BuildSystem::Meson;
  build.sourceFolder = shortPath(folders->getString("source").value_or(""));
  TRY(checkIsInPlace(build, folders->getString("build").value_or("")));
  return readNinjaBuild(build, "ninja", choice);
}

// GN's rule for making build.ninja again names the sources' folder.
Error readGnBuild(Build &build, const BuildChoice &choice) {
  std::string command = restOfLine(joinPath(build.folder, "build.ninja"), "  command = ");
  StringRef root = StringRef(command).split("--root=").second.split(" -").first.trim("\"' ");
  build.system = BuildSystem::Gn;
  build.sourceFolder = shortPath(realPath(joinPath(build.folder, root)));
  return readNinjaBuild(build, "ninja", choice);
}

// CMake writes its projects anew, so they are read as a part of its build, which has the files to
// edit.
Expected<Build> readSolutionOrProject(StringRef file, const BuildChoice &choice) {
  Build build;
  for (std::string folder = parentOf(absolutePath(file)); !folder.empty();
       folder = parentOf(folder)) {
    if (StringRef(restOfLine(joinPath(folder, "CMakeCache.txt"), "CMAKE_GENERATOR:INTERNAL="))
            .starts_with("Visual Studio") &&
        isFolder(joinPath(parentOf(file), "CMakeFiles"))) {
      build.folder = shortPath(folder);
      TRY(readCMakeBuild(build, file, choice));
      return build;
    }
  }
  build.system = BuildSystem::MsBuild;
  TRY(readSolutionBuild(build, file, choice));
  build.sourceFolder = build.folder;
  return build;
}

Expected<Build> readAnyBuild(StringRef folder, const BuildChoice &choice) {
  if (!isFolder(folder))
    return readSolutionOrProject(folder, choice);
  Build build{.folder = folder.str(), .sourceFolder = folder.str()};
  auto has = [&](StringRef name) { return pathExists(joinPath(folder, name)); };
  if (has("CMakeCache.txt"))
    TRY(readCMakeBuild(build, "", choice));
  else if (!has("build.ninja"))
    return readBazelBuild(folder, choice);
  else if (has("meson-info"))
    TRY(readMesonBuild(build, choice));
  else if (has("args.gn"))
    TRY(readGnBuild(build, choice));
  else
    TRY(readNinjaBuild(build, "ninja", choice));
  return build;
}

} // namespace

bool isBuildFolder(StringRef folder) {
  return pathExists(joinPath(folder, "build.ninja")) ||
         pathExists(joinPath(folder, "CMakeCache.txt")) ||
         (isBazelWorkspace(folder) && findBazelTree(folder));
}

Expected<Build> readBuild(StringRef path, const BuildChoice &choice) {
  TRY_SET(Build build, readAnyBuild(path, choice));
  // A solution's reader has made the choice itself.
  if (!choice.configuration.empty() && !StringRef(build.configuration).contains('|') &&
      !StringRef(choice.configuration).equals_insensitive(build.configuration))
    return fail("--configuration: {} has no configuration '{}'{}", path, choice.configuration,
                build.configuration.empty() ? "" : ", only " + build.configuration);
  if (llvm::all_of(build.steps, [](auto &step) { return step.kind == ModuleKind::StaticLibrary; }))
    return fail("{}: nothing in this build is linked by link.exe or lld-link, so it is for another "
                "system, or makes only static libraries. Give the folder of a build for the MSVC "
                "ABI",
                path);
  return build;
}

bool hasListAmong(const BuildStep &step, const Build &build, ArrayRef<std::string> inputs) {
  std::string list = realPath(step.command.list);
  return step.listGenerator || llvm::any_of(inputs, [&](const std::string &input) {
           return fileNameOf(input) == fileNameOf(step.command.list) &&
                  realPath(joinPath(build.folder, input)) == list;
         });
}

Error checkIsCurrent(Build &build, StringRef generated, ArrayRef<std::string> inputs) {
  auto outOfDate = [&](StringRef changed) {
    return fail(
        "{}: is out of date, because {} has changed since. Run `{}`, and then defsmith again",
        generated, changed, displayCommand(build.compile->arguments));
  };
  for (const std::string &input : inputs) {
    build.configurationInputs.insert(fileNameOf(input));
    if (std::string path = joinPath(build.folder, input); isNewer(path, generated))
      return outOfDate(shortPath(realPath(path)));
  }
  TRY_SET(bool globsDiffer, haveGlobsChanged(build));
  return globsDiffer ? outOfDate("what a file(GLOB) matches") : Error::success();
}

} // namespace defsmith
