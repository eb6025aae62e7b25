// CMake's Makefiles. Each target has a folder, in which link.txt holds the commands of its link and
// build.make the rules for its objects.

#include "buildtree/build.h"
#include "buildtree/shell_line.h"
#include "support/path.h"
#include "support/read_file.h"

namespace defsmith {
namespace {

// Each target with its prerequisites, from the lines that say `target: prerequisite`. That also
// reads a compiler's list of headers.
using Rules = std::multimap<std::string, std::string>;

Rules readRules(StringRef path) {
  std::string text = llvm::expectedToOptional(readTextBytes(path)).value_or("");
  Rules rules;
  std::string target;
  bool isContinued = false;
  for (StringRef line : splitLines(text)) {
    line = line.rtrim();
    if (!isContinued) {
      if (line.starts_with("\t") || line.starts_with("#") || !line.contains(": "))
        continue;
      target = llvm::join(splitShellWords(line.split(": ").first), " ");
      line = line.split(": ").second;
    }
    isContinued = line.consume_back("\\");
    for (std::string &prerequisite : splitShellWords(line))
      rules.emplace(target, std::move(prerequisite));
  }
  return rules;
}

Error checkMakefilesAreCurrent(Build &build) {
  TRY_SET(Text text, readTextFile(joinPath(build.folder, "CMakeFiles/Makefile.cmake")));
  StringRef listed = StringRef(text.content).split("set(CMAKE_MAKEFILE_DEPENDS").second;
  std::vector<std::string> inputs;
  for (StringRef line : splitLines(listed.split("\n  )").first))
    if (line.contains('"'))
      inputs.push_back(line.trim().trim('"').str());
  llvm::erase(inputs, "CMakeCache.txt");
  return checkIsCurrent(build, joinPath(build.folder, "Makefile"), inputs);
}

// The `<folder>/all` of each target that a plain `make` builds, by pathKey.
std::set<std::string> findDefaultTargets(const Build &build) {
  Rules rules = readRules(joinPath(build.folder, "CMakeFiles/Makefile2"));
  std::set<std::string> reached;
  for (std::vector<std::string> pending{"all"}; !pending.empty();) {
    std::string target = std::move(pending.back());
    pending.pop_back();
    if (reached.insert(pathKey(joinPath(build.folder, target))).second)
      for (const auto &rule : llvm::make_range(rules.equal_range(target)))
        pending.push_back(rule.second);
  }
  return reached;
}

void findStaleObjects(Build &build, StringRef files, const Rules &rules) {
  auto check = [&](const Rules &some) {
    for (const auto &[object, source] : some)
      if (isNamedLikeAnObject(object) &&
          hasChangedSince(modificationTime(joinPath(build.folder, source)),
                          modificationTime(joinPath(build.folder, object))))
        build.staleObjects.insert(pathKey(joinPath(build.folder, object)));
  };
  check(rules);
  // The headers are there if CMake scans for them, and else in the compiler's file for each object.
  check(readRules(joinPath(files, "depend.make")));
  for (auto rule = rules.begin(); rule != rules.end(); rule = rules.upper_bound(rule->first))
    if (isNamedLikeAnObject(rule->first))
      check(readRules(joinPath(build.folder, rule->first + ".d")));
}

// The commands of a target's rules, with the variables of its flags.make filled in.
std::vector<std::string> commandLinesOf(StringRef files) {
  auto textOf = [&](StringRef name) {
    return llvm::expectedToOptional(readTextBytes(joinPath(files, name))).value_or("");
  };
  std::string rules = textOf("build.make");
  std::string flags = textOf("flags.make");
  for (StringRef line : splitLines(flags))
    if (auto [name, value] = line.split(" ="); !name.starts_with("#") && !value.empty())
      rules = llvm::join(llvm::split(rules, fmt::format("$({})", name)), value.trim());
  std::vector<std::string> lines;
  for (StringRef line : splitLines(rules))
    if (line.starts_with("\t"))
      lines.push_back(line.trim().str());
  return lines;
}

std::vector<Compilation> readCompilations(StringRef folder, ArrayRef<std::string> targets) {
  std::vector<Compilation> compilations;
  for (const std::string &files : targets)
    for (const std::string &line : commandLinesOf(files))
      if (std::optional<Compilation> found = findCompilation(line, folder))
        compilations.push_back(std::move(*found));
  return compilations;
}

// The line of build.make that writes the target's list, if one does.
std::string listGeneratorOf(const Build &build, const std::string &files) {
  // CMake's own has CMake's path as a variable.
  if (std::string inputs = joinPath(files, "exports.def.objs"); pathExists(inputs))
    return displayCommand({build.regenerate->arguments.front(), "-E", "__create_def", "exports.def",
                           absolutePath(inputs)});
  for (StringRef line : commandLinesOf(files))
    if (line.contains("defsmith") && line.contains(" def --library "))
      return line.str();
  return "";
}

} // namespace

Error readMakefiles(Build &build, const BuildChoice &choice) {
  // Without -i, make compiles nothing of a target whose DLL has failed to link.
  build.compile = {{"cmake", "--build", build.folder, "--", "-k", "-i"}};
  if (!choice.isRunning)
    TRY(checkMakefilesAreCurrent(build));
  std::set<std::string> defaults = findDefaultTargets(build);
  TRY_SET(Text list, readTextFile(joinPath(build.folder, "CMakeFiles/TargetDirectories.txt")));
  std::vector<std::string> targets;
  for (StringRef line : splitLines(list.content))
    targets.push_back(shortPath(line.trim()));
  build.readCompilations = [folder = build.folder, targets] {
    return readCompilations(folder, targets);
  };
  for (const std::string &files : targets) {
    Rules rules = readRules(joinPath(files, "build.make"));
    findStaleObjects(build, files, rules);
    std::string script = joinPath(files, "link.txt");
    if (!pathExists(script))
      continue;
    TRY_SET(Text text, readTextFile(script));
    std::string commands = llvm::join(llvm::split(text.content, '\n'), " && ");
    if (std::string generator = listGeneratorOf(build, files); !generator.empty())
      commands = fmt::format("{} && {}", generator, commands);
    TRY_SET(std::optional<BuildStep> step,
            findBuildStep(commands, parentOf(parentOf(files)), script));
    if (!step)
      continue;
    step->targetFolder = absolutePath(files);
    step->ignoresListChanges =
        !step->command.list.empty() &&
        !hasListAmong(*step, build, llvm::to_vector(llvm::make_second_range(rules)));
    step->isOptional = !defaults.contains(pathKey(joinPath(files, "all")));
    build.steps.push_back(std::move(*step));
  }
  return Error::success();
}

} // namespace defsmith
