// fix: give each needed symbol a verdict, add the missing entries to the list, and perhaps relink.
// `fixOneDll` names the passes. Every pass but the last only reads, so an input
// that cannot be read or a linker that cannot be found leaves all files as they were.

#include "commands/fix_build.h"
#include "diagnose/duplicated_state.h"
#include "diagnose/export_limit.h"
#include "explain/explain.h"
#include "link/new_entries.h"
#include "support/path.h"
#include "tensorflow/checkout.h"

namespace defsmith {
namespace {

// In a list that came with the library, an entry that this consumer does not need is no fault of
// the user's, and is not for a repair to change, unless it breaks the DLL's link.
ListCheck withoutUpstreamFaults(const Diagnosis &diagnosis, const Module &dll,
                                Diagnostics &diagnostics) {
  ListCheck faults = diagnosis.list;
  if (!dll.list.isUpstream)
    return faults;
  llvm::DenseSet<StringRef> exported;
  for (const ExportTable &table : dll.exports)
    if (table.source == ExportSource::Image)
      for (const Export &entry : table.exports)
        exported.insert(entry.name);
  llvm::DenseSet<StringRef> needed;
  for (const Resolution &symbol : diagnosis.symbols)
    needed.insert(symbol.need.name);
  size_t count = std::erase_if(faults.findings, [&](const Finding &finding) {
    std::string name = listSpelling(finding.symbol, dll.machine).str();
    bool breaksLink = finding.id == FindingId::StaleEntry && !exported.contains(name);
    if (breaksLink || needed.contains(finding.symbol))
      return false;
    faults.repair.spare(name);
    return true;
  });
  if (count > 0)
    diagnostics.note(Msg::UpstreamEntriesLeft, counted(count, "entry", "entries"),
                     shortPath(dll.list.path));
  return faults;
}

std::vector<StringRef> exportsAfter(const Diagnosis &diagnosis, const ListEdit &edit) {
  llvm::DenseSet<StringRef> names(diagnosis.exported.begin(), diagnosis.exported.end());
  for (const std::string &name : edit.droppedNames())
    names.erase(name);
  for (const auto &renamed : edit.rename)
    names.insert(renamed.second);
  for (const auto &added : edit.add)
    names.insert(added.first);
  return {names.begin(), names.end()};
}

bool isToBeLinked(const Resolution &symbol) { return symbol.needsEntry || symbol.awaitsRelink; }

void chooseEntries(const FixRequest &request, const Module &dll, FixResult &result) {
  const Diagnosis &diagnosis = result.diagnosis;
  ListCheck faults = withoutUpstreamFaults(diagnosis, dll, result.diagnostics);
  if (request.repairs)
    result.edit = faults.repair;
  for (const Resolution &symbol : diagnosis.symbols) {
    std::string name = listSpelling(symbol.need.name, dll.machine).str();
    // A stale alias holds the name until it is repaired.
    if (symbol.needsEntry && (request.repairs || !faults.repair.remove.contains(name)))
      result.edit.add[name] = symbol.kind == SymbolKind::Data;
  }
  result.isOutOfDate = !result.edit.empty() || diagnosis.listIsAhead ||
                       llvm::any_of(diagnosis.symbols, isToBeLinked);

  std::vector<StringRef> exports = exportsAfter(diagnosis, result.edit);
  result.exportCount = exports.size();
  if (std::optional<Finding> limit = checkExportLimit(exports, dll.list.path))
    result.diagnostics.add(std::move(*limit));
  for (Finding &fault : faults.findings) {
    bool isMended = request.repairs && fault.repair && exports.size() <= exportLimit;
    (isMended ? result.repairs : result.diagnostics.findings).push_back(std::move(fault));
  }
}

Error planListEdits(const Module &dll, FixResult &result) {
  if (result.exportCount > exportLimit || dll.list.path.empty())
    return Error::success();
  if (!result.edit.empty()) {
    TRY_SET(result.plan.lists.emplace_back(), planListChange(dll.list, result.edit));
  }
  bool hasEntries = !result.edit.add.empty() || !dll.list.content.entries.empty();
  return hasEntries ? planWiring(dll.list.wiring, result.plan) : Error::success();
}

Error planRelink(const FixRequest &request, const Module &dll, FixResult &result) {
  if (!request.relinks || request.isDryRun || machinesDiffer(result.project.consumer(), dll))
    return Error::success();
  TRY_SET(LinkPlan link,
          request.project.bazel.relinks ? planBuild(dll) : planReplay(dll, request.relink));
  bool outputsExist = pathExists(link.dll) && llvm::all_of(link.importLibraryCopies, pathExists);
  bool listWillExist = dll.list.bytes || !result.plan.lists.empty();
  if (result.exportCount > exportLimit || !listWillExist || (outputsExist && !result.isOutOfDate))
    return Error::success();

  link.dropped.merge(result.edit.droppedNames());
  link.keepsOldExports = true;
  for (const Resolution &symbol : result.diagnosis.symbols) {
    bool kindMatters =
        symbol.needsEntry || (symbol.awaitsRelink && symbol.need.hasDirectReference());
    if (symbol.needsEntry || symbol.verdict == Verdict::Exported)
      link.expected.push_back({symbol.need.name, kindMatters ? symbol.kind : SymbolKind::Unknown});
  }
  result.plan.links.push_back(std::move(link));
  return Error::success();
}

Error checkNewEntries(const Module &dll, FixResult &result) {
  std::vector<std::string> added;
  std::vector<std::string> weak;
  for (const Resolution &symbol : result.diagnosis.symbols) {
    if (symbol.needsEntry)
      added.push_back(symbol.need.name);
    if (isToBeLinked(symbol) && symbol.definition && symbol.definition->isWeakExternal)
      weak.push_back(symbol.need.name);
  }
  reportWeakEntries(dll, weak, result.diagnostics);
  // A relink shows by itself whether the new members link.
  if (!result.plan.links.empty())
    return Error::success();
  return checkNewMembers(dll, added, Msg::DropFromList, result.diagnostics);
}

void offerHeaderPatch(FixResult &result) {
  std::vector<std::string> variables;
  for (const Resolution &symbol : result.diagnosis.symbols)
    if (symbol.verdict == Verdict::NeedsDllimport && symbol.evidence.declaration)
      variables.push_back(symbol.need.name);
  if (variables.empty() || !result.diagnosis.headers)
    return;
  // The patch is an extra. The verdicts stand without it.
  if (Expected<HeaderPatch> patch = planPatch(*result.diagnosis.headers, variables))
    result.offeredPatch = std::move(*patch);
  else
    result.diagnostics.note(Msg::NoPatchOffered, messageOf(patch.takeError()));
}

Expected<FixResult> fixOneDll(const FixRequest &request) {
  FixResult result;
  Diagnostics &diagnostics = result.diagnostics;
  Intent intent{.searchesBuildTree = true,
                .takesPrebuilt = request.project.list.empty() && !request.relinks,
                .extendsList = true,
                .relinks = request.relinks,
                .isDryRun = request.isDryRun};

  TRY_SET(result.project, discoverProject(request.project, intent, diagnostics));
  if (result.stoppedAtBuildFault())
    return repairBuild(request, std::move(result));
  Dependency use = dependencyOf(result.project);
  TRY_SET(Demand demand, collectDemand(use, diagnostics));
  TRY_SET(result.diagnosis, diagnose(use, std::move(demand), diagnostics));
  TRY(doubtTheDll(use, result.diagnosis.symbols, diagnostics));
  TRY(explainDependency(use, result.diagnosis.symbols, diagnostics));
  TRY(reportDuplicatedState(use, diagnostics));

  chooseEntries(request, use.dll, result);
  TRY(planListEdits(use.dll, result));
  TRY(planRelink(request, use.dll, result));
  TRY(checkNewEntries(use.dll, result));
  offerHeaderPatch(result);

  result.leavesLinkFailing =
      request.isCheckoutAPath && result.isOutOfDate && result.plan.links.empty();
  if (request.writes())
    result.applied = applyPlan(result.plan, diagnostics);
  return result;
}

Expected<FixResult> fixCheckout(FixRequest request) {
  BuildSources sources;
  const std::string &checkout = request.project.tensorflow;
  for (const std::string &path : request.paths)
    if (tensorflow::isCheckout(path) && !isSameFile(path, checkout))
      return fail("{}: a second checkout of TensorFlow, beside {}. Give one", path, checkout);
  if (!request.paths.empty()) {
    TRY_SET(sources, locateBuilds(request.paths, request.project.logs));
  } else if (std::string &target = request.project.bazel.target; target.empty()) {
    TRY_SET(target, targetThatFailed(request.project));
    if (!target.empty() && !tensorflow::namesOwnDll(target))
      return fixBuild(request, {.builds = {checkout}});
  }
  std::erase_if(sources.builds, tensorflow::isCheckout);
  if (sources.empty() && !sources.logs.empty()) {
    request.project.logs.clear();
    request.project.logsAlreadyRead = std::move(sources.logs);
    return fixOneDll(request);
  }
  sources.checkout = splitOffCheckout(request);
  return fixBuild(request, sources);
}

// A log may be a colleague's, and have nothing to do with the build that it is read beside.
Expected<FixResult> fixGuessedBuild(const FixRequest &request, const BuildSources &sources) {
  FixRequest trial = request;
  trial.applies = trial.relinks = false;
  TRY_SET(FixResult result, fixBuild(trial, sources));
  llvm::StringSet<> logged;
  for (const LinkLog &log : result.project.logs)
    for (const LoggedSymbol &symbol : log.symbols)
      logged.insert(symbol.name);
  if (!logged.empty() && llvm::none_of(result.diagnosis.symbols, [&](const Resolution &symbol) {
        return logged.contains(symbol.need.name);
      }))
    return fail(Msg::BuildLacksLoggedErrors, sources.builds.front());
  return request.writes() ? fixBuild(request, sources) : std::move(result);
}

Expected<FixResult> fixOnce(const FixRequest &request) {
  if (request.namesOneDll())
    return fixOneDll(request);
  if (!request.project.tensorflow.empty())
    return fixCheckout(request);
  TRY_SET(BuildSources sources, locateBuilds(request.paths, request.project.logs));
  bool hasOnlyLogs = request.paths.empty() && !request.project.logs.empty();
  std::optional<Message> whyNoBuild;
  if (!sources.empty()) {
    Expected<FixResult> result =
        (sources.isBuildGuessed ? fixGuessedBuild : fixBuild)(request, sources);
    if (result || !(hasOnlyLogs || sources.isBuildGuessed))
      return result;
    whyNoBuild = messageOf(result.takeError());
  }
  if (request.relinks || request.repairs)
    return whyNoBuild ? makeError(*whyNoBuild) : fail(Msg::LogShowsNoLink);

  // A log says something by itself, whatever is wrong with the build that happens to be near.
  FixRequest ofLogs{.project = {.unlinked = request.project.unlinked,
                                .logsAlreadyRead = std::move(sources.logs),
                                .headers = request.project.headers},
                    .applies = true};
  TRY_SET(FixResult result, fixOneDll(ofLogs));
  if (whyNoBuild)
    result.diagnostics.note(Msg::BuildLeftOut, *whyNoBuild);
  return result;
}

// A log or a consumer says something by itself, even in a checkout that cannot be read.
Expected<FixResult> fixWithOrWithoutCheckout(const FixRequest &typed, const FixRequest &found) {
  Expected<FixResult> result = fixOnce(found);
  bool isOnlyNear = typed.paths.empty() && typed.project.tensorflow != found.project.tensorflow;
  if (result || !isOnlyNear || !typed.project.saysWhatIsNeeded() || typed.relinks ||
      typed.repairs || typed.applies)
    return result;
  Message whyNoCheckout = messageOf(result.takeError());
  TRY_SET(FixResult without, fixOnce(typed));
  if (typed.namesOneDll())
    without.diagnostics.note(Msg::BuildLeftOut, whyNoCheckout);
  return without;
}

} // namespace

Expected<FixResult> fix(const FixRequest &request) {
  FixRequest found = withCheckoutFound(request);
  TRY_SET(FixResult first, fixWithOrWithoutCheckout(request, found));
  if (!first.stoppedAtBuildFault() || !found.project.bazel.relinks || !first.applied ||
      first.applied->written.empty())
    return first;
  // Discovery now finds the BUILD file newer than the link, and has Bazel build.
  TRY_SET(FixResult second, fixOnce(found));
  second.diagnostics.note(Msg::RepairedBuildFile, first.plan.buildFiles.front().path,
                          fileNameOf(first.project.dll().outputs.image),
                          Message(Msg::FrameworkEditIsUnconfirmed));
  return second;
}

} // namespace defsmith
