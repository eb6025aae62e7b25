// All the links of a Bazel workspace. They come from `bazel aquery`, because the outputs show only
// the links that Bazel has tried, and it tries none that needs a DLL which failed.

#include "buildtree/bazel_command.h"
#include "buildtree/bazel_query.h"
#include "buildtree/build.h"
#include "buildtree/shell_line.h"
#include "support/path.h"
#include "support/text.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

Expected<std::string> chooseConfiguration(const BazelTree &tree, const BuildChoice &choice,
                                          ArrayRef<BazelAction> actions) {
  std::vector<std::string> built = configurationsOf(tree);
  std::vector<std::string> planned;
  for (const std::string &name : built)
    if ((choice.configuration.empty() || name == choice.configuration) &&
        llvm::any_of(actions, [&](auto &action) { return action.configuration() == name; }))
      planned.push_back(name);
  if (planned.size() > 1)
    return fail("{}: Bazel has built several configurations: {}. Choose one with --configuration",
                tree.workspace, firstFew(planned, 30));
  if (planned.empty() && !actions.empty())
    return fail("{}: Bazel has built {}, and with these flags it would link in {}. Give the flags "
                "of the build, each as a --bazel-flag",
                tree.workspace, firstFew(built, 30), actions.front().configuration());
  return planned.empty() ? choice.configuration : planned.front();
}

// The user knows the files as bazel-bin/..., and not by their place in the output base.
Expected<std::optional<BuildStep>> stepOf(const BazelAction &action, const BazelTree &tree) {
  TRY_SET(std::optional<BuildStep> step,
          asBuildStep(action.words(), tree.executionRoot, "bazel aquery " + action.label));
  if (!step)
    return step;
  LinkCommand &command = step->command;
  command.environment = action.environment;
  command.shownFolders = {
      {joinPath(tree.executionRoot, fmt::format("bazel-out/{}/bin", action.configuration())),
       outputFolder(tree, action.configuration())}};
  readPathOptions(command);
  if (StringRef(command.list).ends_with(".empty.def"))
    command.list.clear();
  else if (StringRef source = command.list;
           source.consume_front(joinPath(tree.executionRoot, "")) &&
           pathExists(joinPath(tree.workspace, source)))
    command.list = tidyPath(joinPath(tree.workspace, source));

  if (llvm::any_of(std::array{".lib", ".a", ".lo"},
                   [&](StringRef ending) { return StringRef(command.output).ends_with(ending); }))
    step->kind = ModuleKind::StaticLibrary;
  step->target = action.label;
  StringRef package = StringRef(action.label).split(':').first;
  step->targetFolder =
      package.consume_front("//") ? tidyPath(joinPath(tree.workspace, package)) : "";
  // A cc_library has a DLL's link too, which runs only if something is linked against that DLL.
  step->isOptional = action.ruleKind == "cc_library";
  return step;
}

// Bazel goes by content and not by time, so only it can tell. This builds nothing, and names each
// source that it would compile. An object has its source's stem.
Error findStaleObjects(Build &build, const BuildChoice &choice, const std::string &targets) {
  TRY_SET(CommandResult result,
          runCommand(bazelCommand(
              build.sourceFolder, "build", choice.bazelFlags,
              {"-k", "--check_up_to_date", "--output_groups=compilation_outputs", targets})));
  llvm::StringSet<> stems;
  for (StringRef line : splitLines(result.errors))
    if (StringRef source = line.split("action 'Compiling ").second.split("' is not up").first;
        !source.empty())
      stems.insert(llvm::sys::path::stem(source));
  for (const BuildStep &step : build.steps)
    for (const std::string &argument : step.command.arguments)
      if (isNamedLikeAnObject(argument) && stems.contains(llvm::sys::path::stem(argument)))
        build.staleObjects.insert(pathKey(findLinkInput(step.command, argument).value_or("")));
  return Error::success();
}

Expected<std::vector<Compilation>>
readCompilations(const BazelTree &tree, ArrayRef<std::string> flags, StringRef targets) {
  TRY_SET(std::vector<BazelAction> actions,
          queryActions(tree, flags, "CppCompile", fmt::format("deps({})", targets)));
  std::vector<Compilation> compilations;
  for (const BazelAction &action : actions)
    if (std::optional<Compilation> found = asCompilation(action.words(), tree.executionRoot))
      compilations.push_back(std::move(*found));
  return compilations;
}

} // namespace

Expected<Build> readBazelBuild(StringRef folder, const BuildChoice &choice) {
  std::optional<BazelTree> tree = findBazelTree(folder);
  if (!tree || tree->workspace.empty() || !hasBazel())
    return fail("{}: only Bazel can list the links of this build, and {}. For one DLL, give "
                "--library {} and --consumer",
                folder, hasBazel() ? "its workspace is gone" : "`bazel` is not on PATH", folder);
  std::string targets = StringRef(choice.target).contains("//") ? choice.target : "//...";
  TRY_SET(std::vector<BazelAction> actions,
          inFile(folder, queryActions(*tree, choice.bazelFlags, "CppLink|CppArchive",
                                      fmt::format("deps({})", targets))));
  std::erase_if(actions, [](const BazelAction &action) { return action.output.empty(); });

  Build build{.system = BuildSystem::Bazel, .sourceFolder = tree->workspace};
  TRY_SET(build.configuration, chooseConfiguration(*tree, choice, actions));
  build.folder = outputFolder(*tree, build.configuration);
  build.compile = bazelCommand(tree->workspace, "build", choice.bazelFlags, {"-k", targets});
  build.readCompilations = [tree = *tree, flags = choice.bazelFlags, targets] {
    return readCompilations(tree, flags, targets);
  };
  for (const BazelAction &action : actions) {
    if (action.configuration() != build.configuration)
      continue;
    TRY_SET(std::optional<BuildStep> step, stepOf(action, *tree));
    if (step)
      build.steps.push_back(std::move(*step));
  }
  TRY(findStaleObjects(build, choice, targets));
  return build;
}

} // namespace defsmith
