// fix on a whole build, and link. `fixBuild`, near the end of this file, names the passes. Nothing
// is written until every input has been read and every link planned.

#include "commands/fix_build.h"

#include "buildtree/bazel_tree.h"
#include "buildtree/shell_line.h"
#include "explain/explain.h"
#include "support/path.h"

#include <list>

namespace defsmith {
namespace {

// Two runs on one build take turns, from reading it to the last link.
Error lockBuilds(const BuildSources &sources, std::list<FileLock> &locks) {
  std::set<std::string> folders;
  for (const std::string &path : sources.builds)
    folders.insert(isFolder(path) ? realPath(path) : parentOf(realPath(path)));
  for (const std::string &folder : folders)
    TRY(locks.emplace_back(joinPath(folder, "defsmith")).acquire());
  return Error::success();
}

Error planLists(FixResult &result) {
  for (auto [module, link] : llvm::zip(result.project.modules, result.build->links)) {
    if ((link.edit.empty() && !link.awaitsRelink) || link.isPastExportLimit)
      continue;
    TRY_SET(FileChange change, planListChange(module.list, link.edit));
    if (change.changesFile())
      result.plan.lists.push_back(std::move(change));
    TRY(planWiring(module.list.wiring, result.plan));
  }
  return Error::success();
}

Error planMarks(FixResult &result) {
  const VariableMarks &marks = result.build->marks;
  if (marks.patch.canBeApplied())
    result.plan.headerPatch = marks.patch;
  for (const auto &[dll, define, targets] : marks.defines)
    TRY(planWiring(wiringOfDefine(result.project.modules[dll], define, targets), result.plan));
  return Error::success();
}

Error regenerateBuilds(const Project &project) {
  for (const Command &command : project.regenerations) {
    TRY_SET(CommandResult run, runCommand(command));
    if (run.exitCode != 0)
      return fail(Msg::RegenerationFailed, displayCommand(command.arguments),
                  StringRef(run.errors).trim());
  }
  return Error::success();
}

// The marks that take effect in the edited build, whose modules may be in another order.
Expected<std::map<VariableKey, bool>> verifyMarks(const FixResult &result, const Project &edited,
                                                  Diagnostics &diagnostics) {
  const VariableMarks &marks = result.build->marks;
  std::vector<Compilation> compilations;
  if (!marks.defines.empty()) {
    TRY_SET(compilations, readCompilations(edited));
  }
  std::set<size_t> unwired;
  for (const auto &[dll, define, targets] : marks.defines)
    for (const Compilation &compilation : compilations)
      if (std::string target = compilation.cmakeTarget(); targets.contains(target) &&
                                                          !compilation.defines().contains(define) &&
                                                          unwired.insert(dll).second)
        diagnostics.add({FindingId::Unpatched, {Msg::DefineIsNotWired, target, define}});

  std::map<VariableKey, bool> marked;
  for (const auto &[key, isExported] : marks.variables)
    for (auto [index, module] : llvm::enumerate(edited.modules))
      if (module.outputs.image == result.project.modules[key.first].outputs.image &&
          !unwired.contains(key.first))
        marked[{index, key.second}] = isExported;
  return marked;
}

// The build's own files are the proof that an edit took effect, so they are read once more. What
// was found before the edits gives way to what is found after them.
Error verifyEdits(const FixRequest &request, const BuildSources &sources, FixResult &result) {
  if (result.plan.links.empty() && result.build->marks.variables.empty() &&
      llvm::all_of(result.build->links, [](auto &link) { return link.edit.empty(); }))
    return Error::success();
  // A glob may match a new header.
  if (!result.plan.buildFiles.empty() || result.plan.headerPatch)
    TRY(regenerateBuilds(result.project));
  BuildChoice choice = request.choice();
  choice.staleObjects = result.project.staleObjects;
  Diagnostics saidBefore;
  TRY_SET(Project edited, discoverBuilds(sources, choice, /*relinks=*/false, saidBefore));
  edited.searchPaths = result.project.searchPaths;
  Diagnostics repeated;
  DiagnosisOptions options;
  TRY_SET(options.marked, verifyMarks(result, edited, repeated));
  TRY_SET(BuildDiagnosis diagnosis, diagnoseBuild(edited, options, repeated));
  // The report keeps the symbols from before the edits, so only the inputs need explaining.
  diagnosis.symbols.clear();
  explainBuild(edited, diagnosis, repeated);
  // Each symbol in a log has been cured by now, and would look unexplained.
  auto isOfLog = [](const Finding &finding) { return finding.id == FindingId::UnexplainedFailure; };
  std::erase_if(repeated.findings, isOfLog);
  llvm::copy_if(result.diagnostics.findings, std::back_inserter(repeated.findings), isOfLog);
  result.diagnostics = std::move(repeated);

  std::map<std::string, size_t> positions;
  for (auto [index, module] : llvm::enumerate(edited.modules))
    positions[module.outputs.image] = index;

  for (auto [index, module] : llvm::enumerate(result.project.modules)) {
    auto now = positions.find(module.outputs.image);
    bool isKnown = now != positions.end();
    result.links[index].status = isKnown ? diagnosis.links[now->second].today : LinkStatus::Unknown;
    if (const DiagnosedLink &link = result.build->links[index];
        isKnown && !link.edit.empty() && !link.isPastExportLimit &&
        !edited.modules[now->second].list.feedsLink)
      result.diagnostics.add({.id = FindingId::UnwiredList,
                              .message = {Msg::ListIsNotWired, module.name},
                              .more = {module.list.howToWire},
                              .file = module.list.path});
  }
  return Error::success();
}

std::vector<std::string> argumentsFor(const FixRequest &request, const BuildSources &sources) {
  std::vector<std::string> arguments;
  llvm::append_range(arguments, llvm::map_range(sources.builds, absolutePath));
  if (sources.checkout)
    arguments.push_back(absolutePath(sources.checkout->tensorflow));
  if (const std::string &configuration = request.project.bazel.configuration;
      !configuration.empty())
    llvm::append_values(arguments, "--configuration", configuration);
  for (const std::string &property : request.properties)
    llvm::append_values(arguments, "--property", property);
  return arguments;
}

// A linker's word outweighs the model's.
void takeLinkersWord(FixResult &result) {
  for (auto [plan, run] : llvm::zip(result.plan.links, result.applied->links))
    if (run.hasRun)
      result.links[plan.module - result.project.modules.data()] = {
          run.hasSucceeded ? LinkStatus::Links : LinkStatus::Fails, /*isProven=*/true};
}

} // namespace

Expected<FixResult> fixBuild(const FixRequest &request, const BuildSources &sources) {
  bool writes = request.writes();
  std::list<FileLock> locks;
  if (writes)
    TRY(lockBuilds(sources, locks));

  FixResult result;
  Diagnostics &diagnostics = result.diagnostics;
  Diagnostics ofDiscovery;
  TRY_SET(result.project,
          discoverBuilds(sources, request.choice(), writes && request.relinks, ofDiscovery));
  if (result.stoppedAtBuildFault()) {
    diagnostics = std::move(ofDiscovery);
    return repairBuild(request, std::move(result));
  }
  for (const std::string &path :
       llvm::concat<const std::string>(request.project.unlinked, request.project.headers.paths)) {
    TRY_SET(std::vector<std::string> matches, expandWildcards(path));
    llvm::append_range(result.project.searchPaths, matches);
  }
  result.project.findsEveryLine = request.findsEveryLine;
  TRY_SET(
      result.build,
      diagnoseBuild(result.project, {request.repairs, request.project.headers.macro}, diagnostics));
  explainBuild(result.project, *result.build, diagnostics);
  result.diagnosis.symbols = std::move(result.build->symbols);
  result.buildArguments = argumentsFor(request, sources);
  for (const DiagnosedLink &link : result.build->links)
    result.links.push_back({link.today});
  TRY(planLists(result));
  TRY(planMarks(result));
  if (writes && request.relinks) {
    TRY_SET(result.plan.links, planBuildLinks(result.project, *result.build, request.relink,
                                              request.project.bazel.relinks));
  }

  Diagnostics &ofActions = result.build->sideEffects;
  std::vector<std::string> waiting;
  for (auto [module, link] : llvm::zip(result.project.modules, result.build->links))
    if (link.awaitsCompile && writes && request.relinks)
      waiting.push_back(module.name);
  if (!waiting.empty())
    ofActions.note(Msg::LinksAwaitBuild, waiting);
  if (writes)
    result.applied = applyPlan(result.plan, ofActions);
  if (writes && !result.applied->error) {
    if (Error error = verifyEdits(request, sources, result))
      result.applied->error = messageOf(std::move(error));
    takeLinkersWord(result);
  }
  for (const Diagnostics *more : {&ofDiscovery, &ofActions}) {
    llvm::append_range(diagnostics.findings, more->findings);
    llvm::append_range(diagnostics.notes, more->notes);
  }
  return result;
}

Expected<LinkResult> link(const LinkRequest &request) {
  LinkResult result;
  TRY_SET(result.linker, runCommand({.arguments = request.command, .endsWithCaller = true}));
  if (result.linker.exitCode == 0)
    return result;

  auto diagnoseFailure = [&]() -> Expected<FixResult> {
    TRY_SET(std::optional<BuildStep> step, asBuildStep(request.command, "", "the command line"));
    if (!step || step->command.output.empty())
      return fail(Msg::NotALinkCommand, request.command.front());
    FixRequest fixRequest{.project = {.bazel = {.target = step->command.output}},
                          .isInsideBuild = true};
    BuildSources sources{.steps = {std::move(*step)}};
    // A link that Bazel has started cannot ask Bazel, whose server is waiting for it.
    if (std::optional<std::string> folder = findEnclosingBuild(".");
        folder && !isBazelWorkspace(*folder)) {
      BuildSources withBuild = sources;
      withBuild.builds = {*folder};
      // The command says something by itself, even inside a build for another system.
      if (auto diagnosis = llvm::expectedToOptional(fixBuild(fixRequest, withBuild)))
        return std::move(*diagnosis);
    }
    return fixBuild(fixRequest, sources);
  };
  // The linker's exit code is the result, whatever becomes of the diagnosis.
  if (Expected<FixResult> diagnosis = diagnoseFailure())
    result.diagnosis = std::move(*diagnosis);
  else
    result.whyNoDiagnosis = messageOf(diagnosis.takeError());
  return result;
}

} // namespace defsmith
