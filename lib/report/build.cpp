// The reports of fix on a whole build, and of link. Thousands of symbols must fit a screen, so
// those that a DLL should export are counted by DLL, and the rest are grouped by cause as
// elsewhere.

#include "buildtree/bazel_link.h"
#include "report/results.h"
#include "report/wording.h"
#include "support/path.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

constexpr size_t dllsShown = 8;
constexpr size_t variablesShown = 30;
constexpr size_t diffLinesShown = 60;

using Symbols = std::vector<const Resolution *>;

class BuildReporter {
public:
  BuildReporter(const FixResult &result, const ReportOptions &options, std::string rerun)
      : result(result), modules(result.project.modules), marks(result.build->marks),
        options(options), rerun(std::move(rerun)), report(startReport(result, options)) {}

  Report run() {
    report.isBrief = true;
    listLinks();
    reportPatch(marks.patch, /*showsDiff=*/!result.applied, report);
    if (result.applied)
      reportWritten();
    reportRelinked();
    reportNotRelinked();
    if (!report.error)
      reportOutcome();
    reportDllApart();
    reportRepairs();
    groupMarkedVariables();
    groupExports();
    groupRefusedVariables();
    groupOtherVariables();
    excuseProvenLinks();
    shortenDiff();
    return std::move(report);
  }

private:
  size_t limit(size_t shown) const { return options.isVerbose ? SIZE_MAX : shown; }

  bool hasFinding(FindingId id) const {
    return std::ranges::count(report.findings, id, &ReportedFinding::id) > 0;
  }

  void listLinks() {
    size_t added = 0;
    for (auto [module, state, link] : llvm::zip(modules, result.links, result.build->links)) {
      added += link.edit.add.size();
      if (!module.isSelected || module.kind == ModuleKind::StaticLibrary)
        continue;
      report.links.push_back({module.outputs.image, state.status, state.isProven});
      report.needsUserAction |= state.status != LinkStatus::Links;
      byStatus[state.status].push_back(module.name);
      if (link.afterEdits != LinkStatus::Links)
        leftAfterEdits.push_back(module.name);
      if (!state.isProven || state.status != LinkStatus::Links)
        unproven.insert(module.name);
    }
    report.summary["added"] = added;
    report.summary["marked"] = marks.variables.size();
    report.summary["written"] = result.applied && !result.applied->written.empty();
  }

  std::vector<std::string> pathsOf(ArrayRef<FileChange> changes) const {
    std::vector<std::string> paths;
    for (const FileChange &change : changes)
      if (!result.applied || result.hasWritten(change.path))
        paths.push_back(change.path);
    return paths;
  }

  // The new build files go with the lists, as files that are written and not edited.
  std::pair<std::vector<std::string>, std::vector<std::string>> writtenAndEdited() const {
    std::vector<std::string> written = pathsOf(result.plan.lists);
    std::vector<std::string> edited;
    for (const FileChange &change : result.plan.buildFiles)
      llvm::append_range(change.before ? edited : written, pathsOf(change));
    return {written, edited};
  }

  // "3 variables in a.h, b.h"
  std::string marksInWords() const {
    std::vector<std::string> headers;
    for (const PatchedFile &file : marks.patch.files)
      if (!file.isNew)
        headers.push_back(shortPath(file.path));
    return counted(marks.variables.size(), "variable") +
           (headers.empty() ? "" : " in " + firstFew(headers, limit(2)));
  }

  bool isMarked(const Resolution &symbol) const {
    return llvm::any_of(llvm::make_first_range(marks.variables), [&](const VariableKey &key) {
      return key.second == symbol.need.name && modules[key.first].name == symbol.evidence.module &&
             !symbol.evidence.howToLink;
    });
  }

  void reportWritten() {
    auto [written, files] = writtenAndEdited();
    if (!written.empty())
      report.outcome.push_back(fmt::format("Wrote {}.", firstFew(written, limit(4))));
    if (!files.empty())
      report.outcome.push_back(fmt::format(
          "Edited {}{}.", firstFew(files, limit(4)),
          hasFinding(FindingId::UnwiredList) ? "" : ", so that the build links with the exports"));
    if (marks.patch.canBeApplied() && result.hasWritten(marks.patch.files.front().path))
      report.outcome.push_back(fmt::format("Added an export macro to {}.", marksInWords()));
  }

  void reportRelinked() {
    if (!result.applied || result.plan.links.empty())
      return;
    std::vector<std::string> dlls;
    size_t tried = 0;
    for (auto [plan, run] : llvm::zip(result.plan.links, result.applied->links)) {
      if (run.pair)
        dlls.push_back(plan.module->name);
      tried += run.hasRun && plan.module->kind == ModuleKind::Program;
    }
    report.summary["relinked"] = !dlls.empty();
    if (!dlls.empty())
      report.outcome.push_back(fmt::format("Relinked {}.", firstFew(dlls, limit(4))));
    if (tried > 0)
      report.outcome.push_back(
          fmt::format("Tried the link of {} in a temporary folder.", counted(tried, "program")));
  }

  // Whoever asked for the linker's word must see at the top that it was not given.
  void reportNotRelinked() {
    for (const Message &note : result.diagnostics.notes) {
      if (note.id == Msg::LinksAwaitBuild) {
        report.outcome.push_back(textOf(note));
        std::erase(report.notes, report.outcome.back());
      }
    }
  }

  // "2 of 56 links fail: a.dll, b.exe."
  void reportLinksThat(ArrayRef<std::string> names, StringRef one, StringRef several) {
    if (names.empty())
      return;
    report.outcome.push_back(report.links.size() == 1
                                 ? fmt::format("The link of {} {}.", names.front(), one)
                                 : fmt::format("{} of {} links {}: {}.", withCommas(names.size()),
                                               withCommas(report.links.size()),
                                               names.size() == 1 ? one : several,
                                               firstFew(names, limit(3))));
  }

  std::string successInWords() const {
    if (!unproven.empty() && hasFinding(FindingId::UnexplainedFailure))
      return "The files show nothing more that would fail a link.";
    size_t count = report.links.size();
    // A checkout has many links, of which only this one was checked.
    const Module &dll = result.project.dll();
    return fmt::format("{} {}.",
                       count == 1   ? "The link" + (dll.isBuiltApart ? " of " + dll.name : "")
                       : count == 2 ? "Both links"
                                    : "All " + counted(count, "link"),
                       !unproven.empty() ? "will succeed"
                       : count == 1      ? "succeeds"
                                         : "succeed");
  }

  void reportOutcome() {
    const std::vector<std::string> &failing = byStatus[LinkStatus::Fails];
    const std::vector<std::string> &unknown = byStatus[LinkStatus::Unknown];
    bool hasEdited = result.applied && !result.applied->written.empty();
    reportLinksThat(failing, hasEdited ? "fails after that" : "fails",
                    hasEdited ? "fail after that" : "fail");
    reportLinksThat(unknown, "cannot be checked", "cannot be checked");
    if (failing.empty() && unknown.empty())
      report.outcome.push_back(successInWords());
    else if (!result.applied && (!result.plan.lists.empty() || !marks.variables.empty()))
      report.outcome.push_back(
          leftAfterEdits.empty()
              ? "The edits that defsmith can make are the whole cure."
              : fmt::format("The edits that defsmith can make are not the whole cure for {}.",
                            firstFew(leftAfterEdits, limit(3))));
    if (failing.empty() && unknown.empty() && hasEdited && !unproven.empty() &&
        !result.project.isTensorFlow)
      report.outcome.emplace_back("Next: build again.");
  }

  // The consumers' builds neither relink such a DLL nor copy it.
  void reportDllApart() {
    const Module &dll = result.project.dll();
    const DiagnosedLink &link = result.build->links.front();
    if (!dll.isBuiltApart || report.error)
      return;
    bool isRelinked =
        result.links.front().isProven && result.links.front().status == LinkStatus::Links;
    if (!isRelinked && link.edit.empty() && !link.awaitsRelink)
      return;
    for (const ExportTable &table : dll.exports)
      if (table.source == ExportSource::ImportLibrary && !isBazelOutput(table.path) &&
          (!isRelinked || !result.plan.links.front().build))
        report.outcome.push_back(fmt::format("{} {}, a copy of the DLL's import library.",
                                             isRelinked ? "Refreshed" : "--relink also replaces",
                                             shortPath(table.path)));
    report.needsUserAction |= !isRelinked;
    if (isRelinked)
      report.outcome.push_back(
          fmt::format("At run time the DLL must be called {}. Copy it from {}.", dll.name,
                      shortPath(dll.outputs.image)));
    else if (result.plan.links.empty() && (link.edit.empty() || result.applied))
      adviseRelink(dll, report);
  }

  void reportRepairs() {
    size_t count = 0;
    for (auto [module, link] : llvm::zip(modules, result.build->links)) {
      count += link.repairs.size();
      if (!link.repairs.empty())
        report.outcome.push_back(
            fmt::format("{} {} in {}.", result.applied ? "Repaired" : "Would repair",
                        counted(link.repairs.size(), "entry", "entries"), module.list.path));
    }
    if (count > 0 && !result.applied)
      report.outcome.push_back(fmt::format("Next: {} as well.", rerun));
    report.summary["repaired"] = count;
  }

  // By DLL, the largest first. The text leaves these symbols to the group that the caller makes.
  std::vector<std::pair<std::string, Symbols>>
  takeSymbols(llvm::function_ref<bool(const Resolution &)> belongs) {
    std::map<std::string, Symbols> byDll;
    for (ReportedSymbol &symbol : report.symbols) {
      const Resolution &resolution = symbol.resolution;
      if (!symbol.isInGroup && !resolution.evidence.module.empty() && belongs(resolution)) {
        byDll[resolution.evidence.module].push_back(&resolution);
        symbol.isInGroup = true;
      }
    }
    std::vector<std::pair<std::string, Symbols>> sorted(byDll.begin(), byDll.end());
    llvm::stable_sort(sorted, [](auto &a, auto &b) { return a.second.size() > b.second.size(); });
    return sorted;
  }

  std::vector<std::string> namesOf(const Symbols &symbols) const {
    std::vector<std::string> names;
    for (const Resolution *symbol : symbols)
      names.push_back(shortName(symbol->need, report.machine));
    names.erase(llvm::unique(names), names.end());
    return names;
  }

  void addRows(ReportedGroup &group, ArrayRef<std::pair<std::string, Symbols>> byDll,
               size_t namesShown) const {
    for (const auto &[dll, symbols] : byDll.take_front(limit(dllsShown)))
      group.lines.push_back(fmt::format("{}: {}", dll, firstFew(namesOf(symbols), namesShown)));
    if (byDll.size() > limit(dllsShown))
      group.lines.push_back(fmt::format("And {} more DLLs; --verbose shows them.",
                                        withCommas(byDll.size() - dllsShown)));
  }

  static size_t countOf(ArrayRef<std::pair<std::string, Symbols>> byDll) {
    size_t count = 0;
    for (const auto &entry : byDll)
      count += entry.second.size();
    return count;
  }

  void groupExports() {
    auto byDll = takeSymbols([](const Resolution &symbol) {
      return symbol.verdict == Verdict::AddExport && symbol.needsEntry;
    });
    if (byDll.empty())
      return;
    ReportedGroup &group = report.groups.emplace_back(
        ReportedGroup{Verdict::AddExport, fmt::format("{} that a DLL defines and {} not export",
                                                      counted(countOf(byDll), "symbol"),
                                                      result.applied ? "did" : "does")});
    addRows(group, byDll, 2);
    if (result.applied)
      return;
    auto [written, edited] = writtenAndEdited();
    std::vector<std::string> actions;
    if (!written.empty())
      actions.push_back("writes " + firstFew(written, limit(3)));
    if (!edited.empty())
      actions.push_back("edits " + firstFew(edited, limit(3)));
    group.advice = actions.empty()
                       ? fmt::format("{}, which says how to make the build use the lists.", rerun)
                       : fmt::format("{}, which {}.", rerun, llvm::join(actions, ", and "));
    for (ReportedSymbol &symbol : report.symbols)
      if (symbol.isInGroup)
        symbol.advice = rerun + ".";
  }

  void groupMarkedVariables() {
    auto byDll = takeSymbols([&](const Resolution &symbol) { return isMarked(symbol); });
    if (byDll.empty())
      return;
    ReportedGroup &group = report.groups.emplace_back(ReportedGroup{
        Verdict::NeedsDllimport,
        fmt::format("{} that another module {} without dllimport",
                    counted(countOf(byDll), "variable"), result.applied ? "read" : "reads")});
    addRows(group, byDll, 2);
    for (const PatchedSymbol &patched : marks.patch.symbols)
      if (patched.hasMark() && !patched.advice.empty())
        report.notes.push_back(fmt::format("{}:{}: {}", shortPath(patched.place.file),
                                           patched.place.line, patched.advice));
    if (!result.applied)
      group.advice = fmt::format("{}, which adds an export macro to {}.", rerun, marksInWords());
    for (ReportedSymbol &symbol : report.symbols) {
      if (symbol.isInGroup) {
        symbol.needsUserAction = false;
        symbol.advice = result.applied ? "Build again." : rerun + ".";
      }
    }
  }

  // Each has a finding that says why.
  void groupRefusedVariables() {
    auto byDll = takeSymbols([&](const Resolution &symbol) {
      return symbol.verdict == Verdict::NeedsDllimport && marks.patch.find(symbol.need.name);
    });
    if (!byDll.empty())
      report.groups.push_back(
          {.verdict = Verdict::NeedsDllimport,
           .heading = fmt::format("{} that cannot take an export macro, as said above",
                                  counted(countOf(byDll), "variable")),
           .needsUserAction = true});
    for (ReportedSymbol &symbol : report.symbols)
      if (const PatchedSymbol *patched = marks.patch.find(symbol.resolution.need.name);
          patched && !patched->hasMark())
        symbol.advice = patched->advice;
  }

  void groupOtherVariables() {
    auto byDll = takeSymbols(
        [](const Resolution &symbol) { return symbol.verdict == Verdict::NeedsDllimport; });
    if (byDll.empty())
      return;
    ReportedGroup &group = report.groups.emplace_back(ReportedGroup{
        Verdict::NeedsDllimport,
        fmt::format("{} that another module reads without dllimport, which no export cures",
                    counted(countOf(byDll), "variable"))});
    addRows(group, byDll, limit(variablesShown / std::min((byDll.size() + 1) / 2, dllsShown)));
    group.advice = "Give each declaration a macro that is __declspec(dllimport) outside its DLL, "
                   "and build again.";
    if (result.project.isTensorFlow)
      group.advice += " `defsmith patch --tensorflow DIR --consumer OBJECTS --apply` does that for "
                      "TensorFlow's.";
    group.needsUserAction = true;
  }

  // What the model could not settle is no fault once the linker has made each link.
  void excuseProvenLinks() {
    for (ReportedSymbol &symbol : report.symbols)
      if (llvm::none_of(symbol.resolution.need.links,
                        [&](const std::string &link) { return unproven.contains(link); }))
        symbol.needsUserAction = false;
    if (!unproven.empty())
      return;
    std::erase_if(report.findings, [](const ReportedFinding &finding) {
      return finding.id == FindingId::MissingInput || finding.id == FindingId::LockedFile ||
             finding.id == FindingId::UnexplainedFailure;
    });
    for (ReportedFinding &finding : report.findings)
      if (finding.id == FindingId::UnwiredList)
        finding.severity = Severity::Warning;
  }

  void shortenDiff() {
    size_t lines = StringRef(report.diff).count('\n');
    if (options.format != Format::Text || lines <= limit(diffLinesShown))
      return;
    report.diff.clear();
    report.details.push_back(
        fmt::format("The diff has {} lines; --verbose shows it.", withCommas(lines)));
  }

  const FixResult &result;
  const std::vector<Module> &modules;
  const VariableMarks &marks;
  const ReportOptions &options;
  /// How to have the edits made, as the start of a sentence.
  std::string rerun;
  Report report;
  std::map<LinkStatus, std::vector<std::string>> byStatus;
  /// The links that no linker has been seen to make.
  std::set<std::string> unproven;
  std::vector<std::string> leftAfterEdits;
};

// No build of a consumer's would link TensorFlow's DLL with the new list.
std::string optionThatCures(const FixResult &result) {
  return result.project.isTensorFlow ? "--relink" : "--apply";
}

// For a reader whose build ran defsmith, and who so has no command to run again.
std::string howToApply(const FixResult &result) {
  std::vector<std::string> command{"defsmith", "fix"};
  llvm::append_range(command, result.buildArguments);
  command.push_back(optionThatCures(result));
  return "Run `" + displayCommand(command) + "`";
}

} // namespace

Report reportOnBuild(const FixResult &result, const ReportOptions &options) {
  bool wasTyped = options.format != Format::MsBuild;
  std::string rerun = "Run again with " + optionThatCures(result);
  return BuildReporter(result, options, wasTyped ? rerun : howToApply(result)).run();
}

ExitCode printLinkResult(const LinkResult &result) {
  llvm::outs() << result.linker.output;
  llvm::outs().flush();
  llvm::errs() << result.linker.errors;
  if (result.whyNoDiagnosis)
    llvm::outs() << "defsmith: no diagnosis: " << printable(textOf(*result.whyNoDiagnosis)) << '\n';
  if (const std::optional<FixResult> &diagnosis = result.diagnosis) {
    ReportOptions options;
    Report report = BuildReporter(*diagnosis, options, howToApply(*diagnosis)).run();
    report.diff.clear();
    report.details.clear();
    report.outcome = {
        report.needsUserAction
            ? "defsmith: why this link fails"
            : "defsmith: no symbol is missing, so the link fails for another reason."};
    llvm::outs() << '\n';
    printReport(std::move(report), options);
  }
  return static_cast<ExitCode>(result.linker.exitCode);
}

} // namespace defsmith
