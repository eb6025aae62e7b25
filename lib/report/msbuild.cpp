// The form of message that MSBuild picks out of a tool's output, and Visual Studio puts in its
// Error List: `file(line): error id: text`, on one line.

#include "report/flat_result.h"
#include "support/text.h"

namespace defsmith {
namespace {

// The Error List has the linker's own line for each symbol already.
constexpr size_t mostOfOneRule = 20;

void writeLine(const FlatResult &result, llvm::raw_ostream &out) {
  SourceLine place = result.usedAt.value_or(SourceLine{result.file, result.line});
  std::string origin = place.file.empty()       ? "defsmith"
                       : pathExists(place.file) ? absolutePath(place.file)
                                                : place.file;
  if (place.line != 0)
    origin += fmt::format("({})", place.line);
  std::string text = result.text();
  llvm::SmallVector<StringRef> lines;
  llvm::SplitString(text, lines, "\r\n");
  out << printable(fmt::format("{}: {} {}: {}", origin,
                               result.severity == Severity::Error ? "error" : "warning",
                               result.rule, llvm::join(lines, " ")))
      << '\n';
}

} // namespace

void writeForMsBuild(const Report &report, llvm::raw_ostream &out) {
  std::map<StringRef, size_t> counts;
  std::vector<FlatResult> results = flatResultsOf(report);
  for (const FlatResult &result : results)
    if (++counts[result.rule] <= mostOfOneRule || report.isVerbose)
      writeLine(result, out);
  for (auto [rule, count] : counts)
    if (count > mostOfOneRule && !report.isVerbose)
      writeLine({.rule = rule,
                 .severity = std::ranges::find(results, rule, &FlatResult::rule)->severity,
                 .message = {fmt::format("And {} more.", withCommas(count - mostOfOneRule))}},
                out);
  for (const std::string &sentence : llvm::concat<const std::string>(report.outcome, report.notes))
    out << printable(sentence) << '\n';
}

} // namespace defsmith
