#include "report/flat_result.h"

#include "report/wording.h"
#include "support/text.h"

namespace defsmith {
namespace {

FlatResult resultOf(const ReportedFinding &finding) {
  const FindingType &type = typeOf(finding.id);
  return {.rule = type.name,
          .ruleSummary = type.summary.str(),
          .ruleSeverity = type.severity,
          .hasPage = true,
          .severity = finding.severity,
          .message = {finding.text(),
                      finding.chain.empty() ? "" : fmt::format("Chain: {}.", finding.chainText()),
                      finding.quote, finding.advice},
          .symbol = finding.symbol,
          .file = finding.file,
          .line = finding.line};
}

FlatResult resultOf(const ReportedSymbol &symbol) {
  const NeededSymbol &need = symbol.resolution.need;
  StringRef id = verdictId(symbol.resolution.verdict);
  FlatResult result{.rule = id,
                    .ruleSummary = fmt::format("A needed symbol has the verdict {}.", id),
                    .hasPage = true,
                    .message = {oneLineOn(symbol)},
                    .symbol = need.name,
                    .usedAt = need.usedAt};
  if (!need.references.empty())
    result.message.push_back(fmt::format("Needed by {}.", firstFew(referrersOf(need.references))));
  result.message.push_back(symbol.advice);
  if (symbol.declaration) {
    result.file = symbol.declaration->file;
    result.line = symbol.declaration->line;
  } else if (!need.references.empty()) {
    result.file = need.references.front().from.file;
  }
  return result;
}

} // namespace

std::string FlatResult::text() const {
  return llvm::join(llvm::make_filter_range(message, std::not_fn(&std::string::empty)), " ");
}

std::vector<FlatResult> flatResultsOf(const Report &report) {
  std::vector<FlatResult> results;
  results.reserve(report.findings.size());
  for (const ReportedFinding &finding : report.findings)
    results.push_back(resultOf(finding));
  size_t findings = results.size();
  // Under --check, an entry that was not written is left too.
  for (const ReportedSymbol &symbol : report.symbols)
    if (symbol.needsUserAction || (report.needsUserAction && symbol.resolution.needsEntry))
      results.push_back(resultOf(symbol));
  if (report.needsUserAction && results.size() == findings)
    results.push_back({.rule = "work-left",
                       .ruleSummary = "The command left something to do, as --check does when a "
                                      "file is out of date.",
                       .message = report.outcome.empty()
                                      ? std::vector<std::string>{"Something is left to do."}
                                      : report.outcome});
  return results;
}

} // namespace defsmith
