// The report of patch, and the part of any report that tells of a header patch.

#include "report/results.h"
#include "support/path.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

StringRef outcomeId(PatchOutcome outcome) {
  // In the order of the enumeration.
  constexpr llvm::StringLiteral ids[] = {"marked",          "already-marked",      "inline",
                                         "outside-headers", "declared-by-macro",   "thread-local",
                                         "unsupported",     "mangled-differently", "not-declared",
                                         "hidden"};
  return ids[static_cast<size_t>(outcome)];
}

void reportFaults(const HeaderPatch &patch, Report &report) {
  if (!patch.newErrors.empty()) {
    report.findings.push_back(
        {.id = FindingId::PatchRejected,
         .message = fmt::format("With the macro in place the code would have {}.",
                                counted(patch.newErrors.size(), "new error")),
         .advice =
             "Change the code at fault. For functions, `defsmith fix` needs no change to a header.",
         .quote = llvm::join(ArrayRef(patch.newErrors).take_front(10), "\n")});
    return;
  }
  llvm::append_range(report.notes, patch.notes);
  for (const PatchDoubt &doubt : patch.doubts)
    report.findings.push_back({.id = FindingId::Unpatched,
                               .message = doubt.message,
                               .advice = doubt.advice,
                               .file = shortPath(doubt.place.file),
                               .line = doubt.place.line,
                               .severity = doubt.isCertain ? Severity::Error : Severity::Warning});
  std::vector<std::string> added;
  for (const PatchedFile &file : patch.files)
    if (file.isNew)
      added.push_back(shortPath(file.path));
  if (!added.empty())
    report.notes.push_back(
        fmt::format("The patch adds {}, to be installed with the other headers.", firstFew(added)));
  for (const PatchedFile &file : patch.files)
    if (!file.lastingCure.empty())
      report.findings.push_back(
          {.id = FindingId::GeneratedHeader,
           .message = fmt::format("{} is generated, so the next build may undo its patch.",
                                  fileNameOf(file.path)),
           .advice = file.lastingCure,
           .file = shortPath(file.path)});
}

// No consumer asked for such a name, and its author meant none to.
bool isLeftHidden(const PatchedSymbol &patched, const ReportedSymbol &symbol) {
  return patched.outcome == PatchOutcome::Hidden && !symbol.resolution.need.isNeededByConsumer();
}

// The patch is the cure, or else a finding says why not, so the symbol itself is no longer left.
void adviseOnMarks(const HeaderPatch &patch, Report &report) {
  std::vector<std::string> hidden;
  std::vector<std::string> notCompiledIn;
  for (ReportedSymbol &symbol : report.symbols) {
    const Resolution &resolution = symbol.resolution;
    // No mark in these headers could cure it, whoever defines it.
    if (resolution.verdict == Verdict::Foreign &&
        resolution.evidence.headerOwner == HeaderOwner::OtherLibrary) {
      symbol.patch = "foreign";
      symbol.needsUserAction = resolution.need.isFromLog;
    }
    const PatchedSymbol *patched = patch.find(resolution.need.name);
    if (!patched || (resolution.verdict == Verdict::NotLinked && !isLeftHidden(*patched, symbol)))
      continue;
    symbol.needsUserAction = false;
    symbol.advice = patched->hasMark()
                        ? "Recompile the library and the consumer with the patched headers."
                        : patched->advice;
    if (isLeftHidden(*patched, symbol))
      hidden.push_back(qualifiedName(patched->name, report.machine));
    if (patched->outcome == PatchOutcome::AlreadyMarked && resolution.definition &&
        !resolution.needsEntry)
      notCompiledIn.push_back(qualifiedName(patched->name, report.machine));
    if (patched->hasMark() && !patched->advice.empty()) {
      std::string note = fmt::format("{}:{}: {}", shortPath(patched->place.file),
                                     patched->place.line, patched->advice);
      if (!llvm::is_contained(report.notes, note))
        report.notes.push_back(std::move(note));
    }
  }
  if (!hidden.empty())
    report.notes.push_back(
        fmt::format("Left alone, as declared with hidden visibility: {}.", firstFew(hidden)));
  if (!notCompiledIn.empty())
    report.notes.push_back(
        fmt::format("The headers already mark {}, but the objects do not show it. Recompile them, "
                    "with the macro as dllexport in the library and dllimport in the consumer.",
                    firstFew(notCompiledIn)));
}

void summarise(const HeaderPatch &patch, const ParsedHeaders &headers, bool isWritten,
               Report &report) {
  size_t marks = 0;
  std::set<std::string> macros;
  llvm::json::Array files;
  for (const PatchedFile &file : patch.files) {
    marks += file.marks;
    macros.insert(file.macro);
    files.push_back(llvm::json::Object{{"path", jsonText(shortPath(file.path))},
                                       {"macro", jsonText(file.macro)},
                                       {"marks", file.marks},
                                       {"generated", !file.lastingCure.empty()}});
  }
  report.summary["marks"] = marks;
  report.summary["files"] = std::move(files);
  report.summary["written"] = isWritten;
  report.summary["headers_given"] = headers.headersGiven;
  report.summary["headers_parsed"] = headers.headersParsed;

  if (!patch.newErrors.empty()) {
    report.outcome.emplace_back("Wrote nothing: the code would not compile with the patch.");
  } else if (patch.files.empty()) {
    report.outcome.emplace_back("No declaration to mark.");
  } else {
    report.outcome.push_back(
        fmt::format("{} {} on {} in {} ({} of {} parsed).", isWritten ? "Put" : "Would put",
                    fmt::join(macros, " and "), counted(marks, "declaration"),
                    counted(std::ranges::count(patch.files, false, &PatchedFile::isNew), "header"),
                    withCommas(headers.headersParsed), withCommas(headers.headersGiven)));
    report.outcome.emplace_back(
        isWritten ? "Next: recompile the library and the consumer."
                  : "Next: run again with --apply, or give the diff to `git apply`.");
  }
}

} // namespace

void reportPatch(const HeaderPatch &patch, bool showsDiff, Report &report) {
  for (ReportedSymbol &symbol : report.symbols) {
    const PatchedSymbol *patched = patch.find(symbol.resolution.need.name);
    if (!patched)
      continue;
    SourceLine place = patched->place.file.empty() ? SourceLine() : shortened(patched->place);
    symbol.patch = outcomeId(patched->outcome);
    if (!place.file.empty() && patched->outcome != PatchOutcome::MangledDifferently)
      symbol.declaration = place;
    if (!patched->hasMark() && !isLeftHidden(*patched, symbol))
      report.findings.push_back(
          {.id = FindingId::Unpatched,
           .message = fmt::format("{}: {}", symbol.patch, demangle(patched->name)),
           .advice = patched->advice,
           .symbol = patched->name,
           .file = place.file,
           .line = place.line});
  }
  reportFaults(patch, report);
  if (!showsDiff || !patch.canBeApplied())
    return;
  PatchDiff diff = diffOf(patch);
  report.diff += diff.text;
  if (!isSameFile(diff.folder, "."))
    report.notes.push_back(fmt::format("The header patch applies in {}.", diff.folder));
}

Report reportOn(const PatchRequest & /*request*/, const ProjectResult &result,
                const ReportOptions &options) {
  const HeaderPatch &patch = *result.plan.headerPatch;
  Report report = startReport(result, options);
  if (report.error)
    return report;
  report.printsDiffAlone = true;
  report.needsUserAction = options.failsOnChange && patch.canBeApplied();
  adviseOnMarks(patch, report);
  reportPatch(patch, /*showsDiff=*/!result.applied, report);
  if (llvm::any_of(report.symbols, std::mem_fn(&ReportedSymbol::needsUserAction)))
    reportUndeclared(report);
  summarise(patch, *result.diagnosis.headers, result.applied.has_value(), report);
  if (result.project.isTensorFlow && patch.canBeApplied())
    report.notes.emplace_back(
        "TF_EXPORT exports only in targets that define TF_COMPILE_LIBRARY, so keep the entries "
        "that `defsmith fix` writes as well. After a patch to a core header, Bazel recompiles most "
        "of TensorFlow; --relink recompiles nothing.");
  return report;
}

} // namespace defsmith
