// The reports of fix and relink.

#include "report/results.h"
#include "report/wording.h"
#include "support/path.h"
#include "symbol/c_runtime.h"
#include "symbol/demangle.h"
#include "symbol/ownership.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// With no DLL in sight, the question was why a link fails, and not what to export.
std::string outcomeWithoutExports(const FixResult &result, const Report &report) {
  size_t count = llvm::count_if(report.symbols, std::mem_fn(&ReportedSymbol::needsUserAction));
  const Module &dll = result.project.dll();
  bool stopsAtFile = llvm::any_of(report.findings, [](const ReportedFinding &finding) {
    return llvm::is_contained(
        {FindingId::MissingInput, FindingId::NoImportLibrary, FindingId::LockedFile}, finding.id);
  });
  if (dll.hasObjects() || !dll.list.path.empty() || (count == 0 && !stopsAtFile))
    return "No export to add.";
  if (count == 0)
    return "The link fails before it looks for symbols.";
  return fmt::format(result.project.logs.empty() ? fmt::runtime("The files given lack {}.")
                                                 : fmt::runtime("The link lacks {}."),
                     counted(count, "symbol"));
}

void reportEdit(const FixResult &result, const ReportOptions &options, Report &report) {
  const ListEdit &edit = result.edit;
  std::string list = shortPath(result.project.dll().list.path);
  std::string exports = counted(edit.add.size(), "export");
  if (edit.add.empty()) {
    report.outcome.push_back(outcomeWithoutExports(result, report));
  } else if (list.empty()) {
    report.outcome.push_back(
        fmt::format("Would add {}. Name a .def file with --def to write them.", exports));
    for (const auto &[name, isData] : edit.add)
      report.details.push_back("    " + formatEntry(name, isData));
    report.needsUserAction |= options.failsOnChange;
  } else {
    report.outcome.push_back(fmt::format("{} {} to {} ({} of {} used).",
                                         result.applied ? "Added" : "Would add", exports, list,
                                         withCommas(result.exportCount), withCommas(exportLimit)));
  }
  report.summary["added"] = edit.add.size();
  report.summary["repaired"] = result.repairs.size();

  if (!result.repairs.empty())
    report.outcome.push_back(
        fmt::format("{} {} in {}:", result.applied ? "Repaired" : "Would repair",
                    counted(result.repairs.size(), "entry", "entries"), list));
  for (const Finding &fault : result.repairs)
    report.outcome.push_back(
        fmt::format("  line {}, {}: {} {}", fault.line, StringRef(typeOf(fault.id).name),
                    qualifiedName(fault.symbol, report.machine), textOf(*fault.repair)));
}

void reportWiring(const ProjectResult &result, Report &report) {
  for (const FileChange &change : result.plan.buildFiles)
    if (!result.applied || result.hasWritten(change.path))
      report.outcome.push_back(fmt::format("{} {}, so that Bazel links with these exports too.",
                                           result.applied ? "Edited" : "Would edit",
                                           shortPath(change.path)));

  const Module &dll = result.project.dll();
  if (!result.applied || !(result.hasWritten(dll.list.path) || result.applied->hasRelinked()) ||
      dll.list.feedsLink || !dll.list.wiring.empty())
    return;
  std::string list = shortPath(dll.list.path);
  if (dll.list.isUnusedByBuild)
    report.notes.push_back(fmt::format("Bazel does not link {} with {}, so its next build drops "
                                       "these exports. Make that list the rule's win_def_file.",
                                       dll.target->label, list));
  // The link may take a list that the build makes from this one, and reportRelink speaks of that.
  else if (!dll.target && (result.plan.links.empty() || result.plan.links[0].otherLists.empty()))
    report.notes.push_back(fmt::format(
        "Unless the build links the DLL with /DEF:{}, its next link drops these exports.", list));
}

void reportRelink(const ProjectResult &result, const RelinkOptions &options, Report &report) {
  if (!result.applied || result.applied->links.empty())
    return;
  report.summary["relinked"] = result.applied->hasRelinked();
  if (!result.applied->hasRelinked())
    return;
  const LinkPlan &link = result.plan.links.front();
  const LinkedPair &pair = *result.applied->links.front().pair;
  const Module &dll = *link.module;
  StringRef name = pair.importLibrary.module;
  report.summary["dll"] = jsonText(link.dll);
  report.summary["import_library"] = jsonText(link.importLibrary);
  report.summary["run_time_name"] = jsonText(name);
  report.outcome.push_back(fmt::format("Relinked {} and {}, and verified them ({}).",
                                       shortPath(link.dll), shortPath(link.importLibrary),
                                       counted(pair.dll.table.exports.size(), "export")));
  for (const std::string &copy : link.importLibraryCopies)
    report.outcome.push_back(fmt::format("Refreshed {}.", shortPath(copy)));

  bool isOfBuildTree = dll.target || result.project.isTensorFlow;
  if (!link.otherLists.empty() && !isOfBuildTree)
    report.notes.push_back(fmt::format("This link merged {} with {}. Until your build does too, "
                                       "its next link drops the added names.",
                                       dll.list.path, firstFew(link.otherLists)));
  if (!name.empty() && (isOfBuildTree || !name.equals_insensitive(fileNameOf(link.dll))))
    report.outcome.push_back(fmt::format("At run time the DLL must be called {}.", name));
  if (dll.target && options.outFolder.empty()) {
    StringRef library = dll.outputs.importLibraryForUsers();
    report.outcome.push_back(fmt::format(
        "Next: link the consumer with {}{}.", shortPath(library),
        library.ends_with_insensitive(".lib")
            ? ""
            : ", which is the import library; Visual Studio wants a copy whose name ends in .lib"));
  }
}

// How sure the entries are, where that is less than certain.
void noteDoubts(Report &report) {
  noteSymbols(report,
              "Recovered from damaged text in the log, as the one name of the library that fits: ",
              [](auto &symbol) { return symbol.resolution.need.isRecovered; });
  noteSymbols(report, "Inferred from the names in unreadable /GL objects, and perhaps not needed: ",
              [](auto &symbol) {
                return symbol.resolution.needsEntry && symbol.resolution.need.isInferred;
              });
  noteSymbols(report,
              "Code or data is inferred from the mangled name, since the object cannot be read: ",
              [](auto &symbol) {
                return symbol.resolution.needsEntry && symbol.resolution.definition->isOpaque;
              });
}

// Only a part of the consumer's link is known, so exit 0 says nothing of other libraries' names.
void noteUncheckedSymbols(const ReportOptions &options, Report &report) {
  std::vector<std::string> names;
  for (const ReportedSymbol &symbol : report.symbols) {
    const Resolution &resolution = symbol.resolution;
    if (resolution.reason.id != Msg::OfOtherNamespace || symbol.needsUserAction)
      continue;
    std::optional<Shape> shape = shapeOf(resolution.need, report.machine);
    if (!shape || shape->mangling != Mangling::C ||
        !(looksLikeSystemName(*shape) || isCommonSystemFunction(shape->name.front())))
      names.push_back(shortName(resolution.need, report.machine));
  }
  if (!names.empty())
    report.notes.push_back(fmt::format("Not checked, since they are not this library's: {}.",
                                       firstFew(names, options.isVerbose ? SIZE_MAX : 20)));
}

// The next step for a symbol that the offered patch or the relink has dealt with.
void updateAdvice(const FixResult &result, ReportedSymbol &symbol) {
  const Resolution &resolution = symbol.resolution;
  const PatchedSymbol *patched = result.offeredPatch && result.offeredPatch->newErrors.empty()
                                     ? result.offeredPatch->find(resolution.need.name)
                                     : nullptr;
  if (patched && patched->outcome == PatchOutcome::Marked)
    symbol.advice = "Apply the header patch below, as `defsmith patch --apply` would, then "
                    "recompile the consumer.";
  else if (patched && patched->outcome == PatchOutcome::AlreadyMarked)
    symbol.advice = "Its declaration has the export macro. Recompile the consumer, with the define "
                    "that makes that macro dllimport.";
  if (resolution.verdict == Verdict::Exported && resolution.awaitsRelink && result.applied &&
      result.applied->hasRelinked()) {
    symbol.needsUserAction = false;
    symbol.reason = "The new DLL and import library export it.";
    symbol.advice.clear();
  }
}

// No symbol can have a verdict until the DLL links.
Report reportOnBuildFault(const FixResult &result, const ReportOptions &options) {
  Report report = startReport(result, options);
  const Module &dll = result.project.dll();
  for (StringRef count : {"added", "marked", "repaired"})
    report.summary[count] = 0;
  report.summary["written"] = result.applied && !result.applied->written.empty();
  report.links.push_back({dll.outputs.image, LinkStatus::Fails});
  report.needsUserAction = true;
  for (const FileChange &change : result.plan.buildFiles)
    if (result.hasWritten(change.path))
      report.outcome.push_back(fmt::format("Edited {}.", shortPath(change.path)));
  report.outcome.push_back(fmt::format("Bazel's link of {} failed, so no export can be added yet.",
                                       fileNameOf(dll.outputs.image)));
  return report;
}

} // namespace

void adviseRelink(const Module &dll, Report &report) {
  if (!dll.target || !dll.target->command || dll.list.isUnusedByBuild) {
    report.outcome.emplace_back("Next: relink the DLL with this list, or run again with --relink.");
    return;
  }
  const Command &build = *dll.target->command;
  bool hasFlags = llvm::any_of(build.arguments, [](StringRef one) { return one.starts_with("-"); });
  report.outcome.push_back(
      fmt::format("Next: run again with --relink, or run this{}{}:",
                  build.folder == "." ? "" : " in " + build.folder,
                  hasFlags ? "" : ", with any flags that the first build had"));
  report.outcome.push_back("  " + displayCommand(build.arguments));
  StringRef name = dll.list.content.module.empty() ? dll.name : dll.list.content.module;
  if (!name.empty())
    report.outcome.push_back(fmt::format("At run time the DLL must be called {}{}.", name,
                                         llvm::sys::path::has_extension(name) ? "" : ".dll"));
}

Report reportOn(const FixRequest &request, const FixResult &result, const ReportOptions &options) {
  if (result.stoppedAtBuildFault())
    return reportOnBuildFault(result, options);
  if (result.build)
    return reportOnBuild(result, options);
  const Module &dll = result.project.dll();
  Report report = startReport(result, options);
  report.summary["exports"] = result.exportCount;
  report.summary["added"] = 0;
  report.summary["written"] = result.hasWritten(dll.list.path);
  reportUndeclared(report);
  noteDoubts(report);
  noteUncheckedSymbols(options, report);
  if (result.offeredPatch)
    reportPatch(*result.offeredPatch, /*showsDiff=*/true, report);
  for (ReportedSymbol &symbol : report.symbols)
    updateAdvice(result, symbol);

  if (result.exportCount > exportLimit) {
    report.outcome.push_back(textOf({Msg::TooManyExports, result.exportCount}));
    report.needsUserAction = true;
    return report;
  }
  if (!report.error || result.hasWritten(dll.list.path))
    reportEdit(result, options, report);
  reportWiring(result, report);
  reportRelink(result, request.relink, report);
  bool listIsFinal =
      !report.error && !dll.list.path.empty() && (result.applied || result.edit.empty());
  if (listIsFinal && result.plan.links.empty() &&
      (dll.isBuilt() ? result.isOutOfDate : !result.edit.empty()))
    adviseRelink(dll, report);
  report.needsUserAction |= result.leavesLinkFailing;
  // The edits were held back for want of --apply, and until they are made a link fails.
  if (!result.applied && !request.isDryRun && !report.diff.empty()) {
    report.outcome.emplace_back("Next: run again with --relink, or with --apply to edit only.");
    report.needsUserAction = true;
  }
  return report;
}

Report reportOn(const RelinkRequest &request, const ProjectResult &result,
                const ReportOptions &options) {
  Report report = startReport(result, options);
  reportWiring(result, report);
  reportRelink(result, request.relink, report);
  if (const LinkPlan &link = result.plan.links.front(); !result.applied) {
    report.outcome.push_back(fmt::format("Would link {} and {} with the exports of {}:", link.dll,
                                         link.importLibrary, link.module->list.path));
    report.outcome.push_back("  " + displayCommand(link.build.value_or(link.linker).arguments));
  }
  return report;
}

} // namespace defsmith
