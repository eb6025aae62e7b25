#include "report/results.h"

#include "report/wording.h"
#include "support/diff.h"
#include "support/path.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

ReportedFinding inWords(const Finding &finding) {
  ReportedFinding reported{finding.id,
                           textOf(finding.message),
                           adviceOf(finding.message),
                           finding.symbol,
                           finding.file,
                           finding.line,
                           finding.candidates,
                           finding.quote};
  reported.severity = finding.severity.value_or(reported.severity);
  reported.isLikely = finding.isLikely;
  reported.module = finding.module;
  reported.exportName = finding.exportName;
  reported.otherFiles = finding.otherFiles;
  reported.chain = finding.chain;
  for (const Message &message : finding.more) {
    if (std::string text = textOf(message); !text.empty())
      reported.message += " " + text;
    if (std::string advice = adviceOf(message); !advice.empty())
      reported.advice = std::move(advice);
  }
  return reported;
}

std::string diffOf(const FileChange &change) {
  // Planning the change has shown that they are text.
  auto decoded = [](StringRef bytes) { return llvm::cantFail(decodeText(bytes)).content; };
  std::string before = decoded(change.before.value_or(""));
  return unifiedDiff(shortPath(change.path),
                     change.before ? std::optional<StringRef>(before) : std::nullopt,
                     decoded(change.after));
}

void summariseTarget(const BuildTarget &target, Report &report) {
  report.summary["target"] = jsonText(target.label);
  report.summary["configuration"] = jsonText(target.configuration);
  if (target.command)
    report.summary["bazel_command"] =
        llvm::json::Array(llvm::map_range(target.command->arguments, jsonText));
}

// A file that the run would change, or else the first that it read.
std::string mainFileOf(const ProjectResult &result) {
  const Project &project = result.project;
  std::vector<StringRef> files;
  for (const FileChange &change :
       llvm::concat<const FileChange>(result.plan.lists, result.plan.buildFiles))
    files.emplace_back(change.path);
  if (result.plan.headerPatch)
    for (const PatchedFile &file : result.plan.headerPatch->files)
      files.emplace_back(file.path);
  for (const LinkLog &log : project.logs)
    files.emplace_back(log.path);
  for (const Module &module : project.modules) {
    if (module.target)
      files.emplace_back(module.target->buildFile);
    files.emplace_back(module.list.path);
    llvm::append_range(files, module.headers.paths);
    for (const InputFile &file : ArrayRef(module.inputs.files).take_front(1))
      files.emplace_back(file.path);
    for (const ExportTable &table : module.exports)
      files.emplace_back(table.path);
  }
  auto first = llvm::find_if(files, std::not_fn(&StringRef::empty));
  return first == files.end() ? "" : first->str();
}

} // namespace

std::string ReportedFinding::text() const {
  return otherFiles.empty() ? message : message + " " + textOf({Msg::SameForOthers, otherFiles});
}

std::string ReportedFinding::chainText() const {
  return llvm::join(llvm::map_range(chain, fileNameOf), " -> ");
}

Report startReport(const Diagnostics &diagnostics) {
  Report report;
  llvm::append_range(report.findings, llvm::map_range(diagnostics.findings, inWords));
  llvm::append_range(report.notes, llvm::map_range(diagnostics.notes, textOf));
  return report;
}

Report startReport(const ProjectResult &result, const ReportOptions &options) {
  const Project &project = result.project;
  Report report = startReport(result.diagnostics);
  report.machine = (project.isWholeBuild ? project.modules.front() : project.consumer()).machine;
  report.mainFile = mainFileOf(result);
  report.symbols.reserve(result.diagnosis.symbols.size());
  for (const Resolution &symbol : result.diagnosis.symbols)
    report.symbols.push_back({symbol, textOf(symbol.reason), adviceOf(symbol.reason),
                              symbol.evidence.declaration, symbol.needsUserAction});

  if (const std::optional<BuildTarget> &target = project.dll().target;
      target && !project.isWholeBuild)
    summariseTarget(*target, report);
  if (result.applied) {
    report.error = result.applied->error;
    return report;
  }
  for (const FileChange &change :
       llvm::concat<const FileChange>(result.plan.lists, result.plan.buildFiles)) {
    if (change.path.empty() || !change.changesFile())
      continue;
    report.diff += diffOf(change);
    report.needsUserAction |= options.failsOnChange;
  }
  return report;
}

void noteSymbols(Report &report, StringRef sentence,
                 llvm::function_ref<bool(const ReportedSymbol &)> applies) {
  std::vector<std::string> names;
  for (const ReportedSymbol &symbol : report.symbols)
    if (applies(symbol))
      names.push_back(shortName(symbol.resolution.need, report.machine));
  if (!names.empty())
    report.notes.push_back(fmt::format("{}{}.", sentence, firstFew(names)));
}

void reportUndeclared(Report &report) {
  auto isUndeclared = [](const ReportedSymbol &symbol) {
    return symbol.resolution.evidence.wasSoughtInHeaders &&
           symbol.resolution.verdict != Verdict::Foreign && !symbol.declaration &&
           symbol.patch.empty();
  };
  for (const ReportedSymbol &symbol : llvm::make_filter_range(report.symbols, isUndeclared)) {
    const std::string &name = symbol.resolution.need.name;
    ArrayRef<Lookalike> lookalikes = symbol.resolution.evidence.lookalikes;
    if (lookalikes.empty() || lookalikes[0].name.empty())
      continue;
    report.findings.push_back(
        {.id = FindingId::MangledDifferently,
         .message = fmt::format(
             "No header declares {}. With these flags, Clang reads this declaration as {}.",
             demangle(name), demangle(lookalikes[0].name)),
         .advice =
             "Give the flags and the version of the headers that the objects were compiled with.",
         .symbol = name,
         .file = shortPath(lookalikes[0].place.file),
         .line = lookalikes[0].place.line});
    for (const Lookalike &lookalike : lookalikes)
      report.findings.back().candidates.push_back(lookalike.name);
  }
  noteSymbols(report, "No header given declares ", [&](const ReportedSymbol &symbol) {
    return isUndeclared(symbol) && symbol.resolution.evidence.lookalikes.empty();
  });
}

Report reportOn(const ExportsRequest & /*request*/, std::vector<ExportFile> &files,
                const ReportOptions & /*options*/) {
  Report report;
  size_t count = 0;
  for (ExportFile &file : files)
    count += report.tables.emplace_back(std::move(file.table)).exports.size();
  report.summary["exports"] = count;
  if (const ExportTable &table = report.tables.front(); report.tables.size() == 1) {
    report.summary["module"] = jsonText(table.module);
    report.summary["machine"] = machineName(table.machine);
  }
  return report;
}

} // namespace defsmith
