// A Visual Studio solution as a Build: which configuration is meant, and a step for each project. A
// project that is given alone is read with the rest of its solution, since it may link with their
// DLLs without referring to them, and its folders start at theirs.

#include "buildtree/build.h"
#include "buildtree/project_compilation.h"
#include "buildtree/project_step.h"
#include "msbuild/solution.h"
#include "support/text.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// One configuration of the solution.
struct Candidate {
  std::string name;
  /// By pathKey. It also has the projects outside the solution that those in it refer to.
  std::map<std::string, EvaluatedProject> projects;
  /// The same keys in the solution's order, each with whether a plain build makes it.
  std::vector<std::pair<std::string, bool>> order;
  /// Whether a project's last build failed, and when; nothing if none has been built.
  std::optional<std::pair<bool, FileTime>> lastBuild;
};

// `Release` stands for every platform, and a solution's x86 is its projects' Win32.
bool isCalled(StringRef configuration, StringRef wanted) {
  auto platformOf = [](StringRef name) {
    std::string platform = name.split('|').second.lower();
    return platform == "x86" ? "win32" : platform;
  };
  return wanted.empty() ||
         (wanted.split('|').first.equals_insensitive(configuration.split('|').first) &&
          (!wanted.contains('|') || platformOf(wanted) == platformOf(configuration)));
}

std::vector<std::string> filesIn(StringRef folder, bool (*isWanted)(StringRef)) {
  std::vector<std::string> paths;
  for (const std::string &name : namesInFolder(folder))
    if (std::string path = folder == "." ? name : joinPath(folder, name);
        isWanted(name) && !isFolder(path))
      paths.push_back(std::move(path));
  return paths;
}

class SolutionReader {
public:
  SolutionReader(StringRef path, const BuildChoice &choice)
      : given(path), choice(choice),
        focus(isProjectFile(path) ? resolveProjectPath("", path) : "") {}

  Expected<Candidate> choose() {
    TRY(findSolution());
    std::optional<Candidate> best;
    std::vector<std::string> matching;
    for (const std::string &name : solution.configurations) {
      bool isWanted = isCalled(name, choice.configuration);
      Expected<Candidate> candidate = evaluate(name);
      if (!candidate && isWanted)
        return candidate.takeError();
      if (isWanted)
        matching.push_back(name);
      if (llvm::errorToBool(candidate.takeError()))
        continue;
      noteLists(*candidate);
      if (!candidate->lastBuild)
        continue;
      built.push_back(name);
      if (isWanted && (!best || candidate->lastBuild > best->lastBuild))
        best = std::move(*candidate);
    }
    if (best)
      return std::move(*best);
    if (matching.empty())
      return fail("--configuration: {} has no configuration '{}', only {}", given,
                  choice.configuration, firstFew(solution.configurations, 30));
    if (built.empty())
      return fail("{}: has never been built: none of its objects is where its projects put them. "
                  "Build it, and run defsmith again. If the build sets properties such as IntDir, "
                  "give them with --property",
                  given);
    return fail("{}: {} has never been built. Build it, or choose {} with --configuration", given,
                firstFew(matching), firstFew(built, 30));
  }

  Error read(Build &build) {
    TRY_SET(Candidate chosen, choose());
    std::string name = namesInSolution.try_emplace(chosen.name, chosen.name).first->second;
    auto [configuration, platform] = StringRef(name).split('|');
    build.configuration = chosen.name;
    if (choice.configuration.empty())
      llvm::copy_if(built, std::back_inserter(build.otherConfigurations),
                    [&](StringRef other) { return other != chosen.name; });
    build.compile = {{"msbuild", solutionFile.empty() ? given : shortPath(solutionFile),
                      "-t:BuildCompile", "-p:BuildProjectReferences=false",
                      "-p:Configuration=" + configuration.str(), "-p:Platform=" + platform.str()}};
    build.folder = shortPath(parentOf(solutionFile.empty() ? focus : solutionFile));
    auto find = [&](const std::string &path) -> const EvaluatedProject * {
      auto found = chosen.projects.find(pathKey(path));
      return found == chosen.projects.end() ? nullptr : &found->second;
    };
    for (const auto &[key, isBuilt] : chosen.order) {
      std::optional<ModuleKind> kind = kindOfProject(chosen.projects[key]);
      if (!kind)
        continue;
      addProjectStep(chosen.projects[key], *kind, find, build);
      BuildStep &step = build.steps.back();
      step.isOptional = !isBuilt;
      lists[key].erase(step.projectConfiguration);
      llvm::append_range(step.otherLists, llvm::make_second_range(lists[key]));
    }
    if (!focus.empty())
      build.onlyTarget = find(focus)->property("ProjectName").plain();
    build.readCompilations = [evaluated = std::make_shared<Candidate>(std::move(chosen))] {
      std::vector<Compilation> compilations;
      for (const EvaluatedProject &project : llvm::make_second_range(evaluated->projects))
        llvm::append_range(compilations, compilationsOf(project));
      return compilations;
    };
    return Error::success();
  }

private:
  void noteLists(const Candidate &candidate) {
    for (const auto &[key, project] : candidate.projects)
      if (std::string list = project.setting("Link", "ModuleDefinitionFile").plain(); !list.empty())
        lists[key][configurationOf(project)] = {configurationOf(project), project.resolve(list),
                                                lastBuildOf(project).has_value(),
                                                project.property("PlatformArchitecture").is("64")};
  }

  const SolutionProject *focusIn(const Solution &candidate) const {
    auto found = llvm::find_if(candidate.projects, [&](const SolutionProject &project) {
      return pathKey(project.path) == pathKey(focus);
    });
    return found == candidate.projects.end() ? nullptr : &*found;
  }

  // MSBuild says which it is building, or that it is building none.
  std::vector<std::string> solutionsAroundFocus() const {
    for (const auto &[name, value] : choice.properties)
      if (StringRef(name).equals_insensitive("SolutionPath"))
        return {value};
    std::vector<std::string> paths;
    for (std::string folder = parentOf(focus); !folder.empty(); folder = parentOf(folder))
      llvm::append_range(paths, filesIn(folder, isSolutionFile));
    return paths;
  }

  Error findSolution() {
    if (focus.empty()) {
      solutionFile = resolveProjectPath("", given);
      TRY_SET(solution, readSolution(given));
      if (solution.projects.empty() || solution.configurations.empty())
        return fail("{}: has no C++ project to build", given);
      return Error::success();
    }
    solution = {.projects = {{focus}}};
    for (const std::string &path : solutionsAroundFocus()) {
      if (auto around = llvm::expectedToOptional(readSolution(path)); around && focusIn(*around)) {
        solution = std::move(*around);
        solutionFile = resolveProjectPath("", path);
        break;
      }
    }
    return useConfigurationsOfFocus();
  }

  // Each of the project's configurations comes with what the solution builds beside it.
  Error useConfigurationsOfFocus() {
    TRY_SET(EvaluatedProject project, evaluateProject(focus, ""));
    solution.configurations.clear();
    for (const ProjectItem &item : project.items("ProjectConfiguration")) {
      solution.configurations.push_back(item.include);
      for (const auto &[name, use] : focusIn(solution)->uses)
        if (use.configuration == item.include &&
            (!namesInSolution.contains(item.include) || isCalled(name, item.include)))
          namesInSolution[item.include] = name;
    }
    if (solution.configurations.empty())
      return fail("{}: is no C++ project of Visual Studio: it has no ProjectConfiguration", given);
    for (SolutionProject &other : solution.projects) {
      auto bySolution = std::exchange(other.uses, {});
      for (const auto &[own, name] : namesInSolution)
        if (bySolution.contains(name))
          other.uses[own] = bySolution[name];
    }
    return Error::success();
  }

  Expected<EvaluatedProject> evaluateProject(const std::string &path, StringRef configuration) {
    GlobalProperties globals{{"Configuration", configuration.split('|').first.str()},
                             {"Platform", configuration.split('|').second.str()}};
    if (!solutionFile.empty())
      llvm::append_values(globals, std::pair("SolutionDir", withFinalSlash(parentOf(solutionFile))),
                          std::pair("SolutionPath", solutionFile),
                          std::pair("SolutionFileName", fileNameOf(solutionFile)),
                          std::pair("SolutionName", llvm::sys::path::stem(solutionFile).str()));
    for (const auto &[name, value] : choice.properties)
      globals.emplace_back(
          name, llvm::is_contained({"outdir", "intdir", "solutiondir"}, StringRef(name).lower())
                    ? withFinalSlash(value)
                    : value);
    Expected<EvaluatedProject> project = evaluator.evaluate(path, globals);
    if (project)
      return project;
    return fail("{}. Correct or restore that file{}", llvm::toString(project.takeError()),
                focus.empty() ? ", or give the .vcxproj of another project" : "");
  }

  // A project outside the solution is built in the configuration of the one that refers to it.
  Error add(const std::string &path, SolutionProject::Use use, Candidate &candidate) {
    if (candidate.projects.contains(pathKey(path)))
      return Error::success();
    if (auto listed = listedUses.find(pathKey(path)); listed != listedUses.end())
      use = listed->second;
    TRY_SET(EvaluatedProject evaluated, evaluateProject(path, use.configuration));
    const EvaluatedProject &project = candidate.projects[pathKey(path)] = std::move(evaluated);
    candidate.order.emplace_back(pathKey(path), use.isBuilt);
    if (std::optional<LastBuild> last =
            focus.empty() || pathKey(path) == pathKey(focus) ? lastBuildOf(project) : std::nullopt)
      candidate.lastBuild = std::max(candidate.lastBuild, {{last->hasFailed, last->time}});
    for (const ProjectItem &reference : project.items("ProjectReference"))
      if (isProjectFile(reference.path))
        TRY(add(reference.path, use, candidate));
    return Error::success();
  }

  Expected<Candidate> evaluate(const std::string &name) {
    Candidate candidate{name};
    listedUses.clear();
    for (const SolutionProject &project : solution.projects)
      if (auto use = project.uses.find(name); use != project.uses.end())
        listedUses[pathKey(project.path)] = use->second;
    if (!focus.empty())
      TRY(add(focus, {name, /*isBuilt=*/true}, candidate));
    for (const SolutionProject &project : solution.projects) {
      auto use = project.uses.find(name);
      if (use == project.uses.end())
        continue;
      // The build itself does not need a project that it leaves out.
      Error error = add(project.path, use->second, candidate);
      if (error && focus.empty() && use->second.isBuilt)
        return error;
      llvm::consumeError(std::move(error));
    }
    return candidate;
  }

  std::string given;
  const BuildChoice &choice;
  /// The project that was given, if one was. Both are absolute.
  std::string focus;
  std::string solutionFile;
  Solution solution;
  /// For a configuration of `focus`, the solution's that builds it.
  std::map<std::string, std::string> namesInSolution;
  /// By a project's pathKey, and then by its configuration.
  std::map<std::string, std::map<std::string, OtherList>> lists;
  /// By a project's pathKey, what the solution builds of it in the configuration being evaluated.
  std::map<std::string, SolutionProject::Use> listedUses;
  ProjectEvaluator evaluator;
  /// The configurations that have been built.
  std::vector<std::string> built;
};

} // namespace

std::vector<std::string> solutionsIn(StringRef folder) {
  std::vector<std::string> solutions = filesIn(folder, isSolutionFile);
  // Visual Studio leaves the .sln in place when it saves a solution in the new format.
  std::erase_if(solutions, [](const std::string &path) { return pathExists(path + "x"); });
  return solutions.empty() ? filesIn(folder, isProjectFile) : solutions;
}

bool hasSolutionBeenBuilt(StringRef path) {
  BuildChoice any;
  return !llvm::errorToBool(SolutionReader(path, any).choose().takeError());
}

Error readSolutionBuild(Build &build, StringRef path, const BuildChoice &choice) {
  return SolutionReader(path, choice).read(build);
}

} // namespace defsmith
