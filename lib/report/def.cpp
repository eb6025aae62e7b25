// The reports of def and why, which both tell by which rule a generated list has a name or lacks
// it.

#include "report/results.h"
#include "report/wording.h"
#include "support/path.h"

namespace defsmith {
namespace {

struct RuleText {
  llvm::StringLiteral id;
  llvm::StringLiteral reason;
};

// In the order of the enumeration.
constexpr RuleText ruleTexts[] = {
    {"consumer", "a consumer or a log needs it"},
    {"header", "the headers declare or use it, and do not define it"},
    {"strong", "it has one definition, which no consumer can make for itself"},
    {"weak", "it is weak, common or ARM64EC code, and so may be the only definition"},
    {"vftable", "it is a class's table, which a consumer imports if the class is dllimport"},
    {"selectany", "it is a selectany or inline variable outside any class, which a header may "
                  "declare without its value"},
    {"asked-for", "an object of the library uses it without making its own copy"},
    {"instantiation", "its object has an instance of its template that nothing there uses, as an "
                      "explicit instantiation is"},
    {"keep-inline", "it is an inline copy, and --keep-inline keeps those"},
    {"whole-program", "its /GL code cannot be read, so nothing shows whether it is an inline copy"},
    {"pinned", "its entry has an ordinal, PRIVATE or EXPORTAS; delete the entry to drop it"},
    {"dllexport", "dllexport or /EXPORT exports it already"},
    {"not-exportable", "it is thread-local, or a list cannot hold its name"},
    {"never-useful", "no consumer could need it"},
    {"runtime", "it belongs to the C or C++ runtime"},
    {"inline-copy", "it is an inline or template copy that each consumer makes for itself, and "
                    "nothing asks for it; --header, --consumer or --keep-inline can"},
    {"not-needed", "no consumer, log or header given needs it, and --all was not given"},
    {"not-included", "no --include matches it"},
    {"excluded", "it matches"},
    {"version-script", "it matches"},
    {"not-defined", "the library has no external definition of it"},
};
static_assert(std::size(ruleTexts) == static_cast<size_t>(Rule::NotDefined) + 1);

StringRef ruleId(Rule rule) { return ruleTexts[static_cast<size_t>(rule)].id; }

// "--exclude 'a::*'", or "the local pattern '*' at a.map:4".
std::string describe(const Pattern &pattern) {
  if (!pattern.isOfScript())
    return fmt::format("--{} '{}'", pattern.keeps() ? "include" : "exclude", pattern.text);
  return fmt::format("the {} pattern '{}' at {}:{}", pattern.keeps() ? "global" : "local",
                     pattern.text, pattern.file, pattern.line);
}

void addRules(const Selection &selection, Machine machine, Report &report) {
  for (ReportedSymbol &symbol : report.symbols) {
    StringRef name = symbol.resolution.need.name;
    auto [rule, filter] = selection.choiceFor(name);
    std::string reason = ruleTexts[static_cast<size_t>(rule)].reason.str();
    if (rule == Rule::Excluded || rule == Rule::VersionScript)
      reason += " " + describe(*filter.decider);
    else if (rule == Rule::NeverUseful)
      reason += fmt::format(" ({})", whyUseless(name, machine));
    else if (keeps(rule) && rule != Rule::Pinned && filter.decider)
      reason += ", and it matches " + describe(*filter.decider);
    symbol.rule = ruleId(rule);
    symbol.ruleReason = fmt::format("`defsmith def` {} by the rule {}: {}.",
                                    keeps(rule) ? "keeps it" : "drops it", symbol.rule, reason);
  }
}

// Headers often declare more than one build defines, and no link is known to fail for that. What a
// pattern drops, the user asked to drop. Both are told, and neither fails the run.
void excuseUnlistedSymbols(const Selection &selection, Report &report) {
  auto isDropped = [&](const ReportedSymbol &symbol) {
    return llvm::is_contained({Rule::NotIncluded, Rule::Excluded, Rule::VersionScript},
                              selection.choiceFor(symbol.resolution.need.name).rule);
  };
  // The library has the name in another form, so the headers were not read as its compiler did.
  auto isMisread = [&](const Resolution &symbol) {
    return !symbol.need.isNeededByConsumer() && selection.isWantedMismatch(symbol, report.machine);
  };
  auto isOnlyDeclared = [&](const ReportedSymbol &symbol) {
    return symbol.needsUserAction && !symbol.resolution.need.isNeededByConsumer() &&
           !isDropped(symbol) && !isMisread(symbol.resolution);
  };
  noteSymbols(report, "Needed by a consumer, whose link will fail, and dropped by a pattern: ",
              [&](auto &symbol) {
                return isDropped(symbol) && symbol.resolution.need.isNeededByConsumer();
              });
  noteSymbols(report,
              "Variables that consumers cannot use until their declarations have dllimport, which "
              "`defsmith patch` adds: ",
              [&](auto &symbol) {
                return isOnlyDeclared(symbol) &&
                       symbol.resolution.verdict == Verdict::NeedsDllimport;
              });
  noteSymbols(report,
              "Declared in the headers, but not defined in a form that can be exported (--verbose "
              "says why): ",
              [&](auto &symbol) {
                return isOnlyDeclared(symbol) &&
                       symbol.resolution.verdict != Verdict::NeedsDllimport;
              });

  for (ReportedSymbol &symbol : report.symbols) {
    const Resolution &resolution = symbol.resolution;
    symbol.needsUserAction &= !isDropped(symbol) && !isOnlyDeclared(symbol);
    if (isMisread(resolution))
      symbol.advice = resolution.cause == Cause::ExternC && isMsvcMangled(resolution.need.name)
                          ? "If the headers are C, pass `-- -x c`. If C++ programs include them, "
                            "put the declarations inside extern \"C\"."
                          : "Give the flags that the library was compiled with, after -- or with "
                            "-p. If it is not to be exported, pass --exclude.";
  }
}

// The patterns that match nothing, and the names that no pattern could match.
void reportPatterns(const Selection &selection, Report &report) {
  if (selection.filter->empty())
    return;
  std::vector<const FilterResult *> results;
  size_t hashed = 0;
  for (auto [candidate, choice] : llvm::zip(selection.candidates.all, selection.choices)) {
    results.push_back(&choice.filter);
    hashed += !choice.filter.passes && candidate.name.starts_with("??@");
  }
  for (const Pattern *pattern : selection.filter->findUnmatched(results))
    report.findings.push_back(
        {.id = FindingId::UnmatchedPattern,
         .message = fmt::format("No name that would be listed matches {}.", describe(*pattern)),
         .advice =
             !pattern->isOfScript()
                 ? "Write it to match a whole qualified name, such as 'mylib::*' or 'mylib::Open', "
                   "with no parameters. `defsmith why` shows the rule for a name."
                 : "If it is for a name that Windows has too, match that without its parameter "
                   "types, which differ between the platforms: `ns::name*` within extern \"C++\". "
                   "Otherwise pass --ignore unmatched-pattern.",
         .file = pattern->file,
         .line = pattern->line,
         // Only a pattern that should have kept something makes the list short.
         .severity = pattern->keeps() ? Severity::Warning : Severity::Note});
  if (hashed > 0)
    report.notes.push_back(fmt::format(
        "Dropped {} that the compiler replaced with a hash, which no pattern but * can match.",
        counted(hashed, "long name")));
}

void countRules(const Selection &selection, bool listsEach, Report &report) {
  llvm::json::Object byRule;
  for (auto [candidate, choice] : llvm::zip(selection.candidates.all, selection.choices)) {
    if (!keeps(choice.rule))
      continue;
    StringRef id = ruleId(choice.rule);
    byRule[id] = byRule.getInteger(id).value_or(0) + 1;
    if (listsEach)
      report.details.push_back(fmt::format("{:<14}{}", id, candidate.name));
  }
  report.summary["kept_by_rule"] = std::move(byRule);
}

std::string describeChange(const DefResult &result) {
  const ExportListFile &file = result.project.dll().list;
  const auto &[edit, entries, exports, spared] = result.list;
  std::string list = shortPath(file.path);
  std::string size = fmt::format("{} ({} of {} exports used)", counted(entries, "entry", "entries"),
                                 withCommas(exports.size()), withCommas(exportLimit));
  if (list.empty())
    return fmt::format("Listed {}.", size);
  if (file.content.text.content.empty())
    return fmt::format("{} {}: {}.", result.applied ? "Wrote" : "Would write", list, size);
  if (edit.empty())
    return fmt::format("{} is up to date: {}.", list, size);
  std::vector<std::string> parts;
  for (auto [count, what] :
       {std::pair(edit.add.size(), "added"), std::pair(edit.remove.size(), "removed"),
        std::pair(edit.retag.size(), "with DATA corrected")})
    if (count > 0)
      parts.push_back(fmt::format("{} {}", withCommas(count), what));
  return fmt::format("{} {}: {}; {}.", result.applied ? "Updated" : "Would update", list, size,
                     llvm::join(parts, ", "));
}

} // namespace

Report reportOn(const DefRequest &request, const DefResult &result, const ReportOptions &options) {
  const Module &dll = result.project.dll();
  Report report = startReport(result, options);
  if (report.error)
    return report;
  addRules(result.selection, dll.machine, report);
  excuseUnlistedSymbols(result.selection, report);
  for (ReportedSymbol &symbol : report.symbols)
    symbol.needsUserAction &= !request.allowsUnmet || !symbol.resolution.need.isNeededByConsumer();
  reportPatterns(result.selection, report);
  countRules(result.selection, options.isVerbose, report);
  report.summary["entries"] = result.list.entries;
  report.summary["exports"] = result.list.exports.size();
  report.summary["written"] = result.hasWritten(dll.list.path);
  if (result.refusal) {
    report.outcome.push_back(textOf(*result.refusal));
    report.needsUserAction = true;
    return report;
  }

  report.summary["added"] = result.list.edit.add.size();
  report.summary["removed"] = result.list.edit.remove.size();
  report.summary["retagged"] = result.list.edit.retag.size();
  report.outcome.push_back(describeChange(result));
  if (result.mayBeShort) {
    report.outcome.push_back(fmt::format(
        "Not all could be read, so the list may be short.{}",
        result.list.spared == 0 ? ""
                                : fmt::format(" Kept {} that would otherwise go.",
                                              counted(result.list.spared, "entry", "entries"))));
    report.needsUserAction = true;
  }
  // JSON has the list as `exports`. Text has it on standard output if it has no file.
  const std::string &bytes = result.plan.lists.front().after;
  if (options.format != Format::Text) {
    report.tables.push_back(exportTableOf(llvm::cantFail(parseExportList(bytes)), dll.list.path));
  } else if (dll.list.path.empty()) {
    report.printsDiffAlone = true;
    report.diff = bytes;
  }
  return report;
}

Report reportOn(const WhyRequest &request, const WhyResult &result, const ReportOptions &options) {
  Report report = startReport(result, options);
  report.isVerbose = true;
  reportUndeclared(report);
  if (result.selection)
    addRules(*result.selection, result.project.dll().machine, report);
  report.needsUserAction = report.symbols.empty();
  if (report.symbols.empty())
    report.outcome.push_back(
        fmt::format("Nothing here needs, defines or exports {}.", request.symbol));
  else if (report.symbols.size() > 1)
    report.outcome.push_back(fmt::format("{} is the name of {}.", request.symbol,
                                         counted(report.symbols.size(), "symbol")));
  return report;
}

} // namespace defsmith
