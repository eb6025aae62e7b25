// Printing a report in the format that was asked for, and the exit code.

#include "report/report.h"
#include "report/wording.h"
#include "support/text.h"

#include <llvm/Support/Process.h>

namespace defsmith {
namespace {

void printText(Report &report) {
  if (report.printsDiffAlone) {
    writeText({.diff = std::exchange(report.diff, {})}, /*hasColour=*/false, llvm::outs());
    llvm::outs().flush();
  }
  llvm::raw_ostream &out = report.printsDiffAlone ? llvm::errs() : llvm::outs();
  bool hasColour = out.has_colors() && llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty();
  out.enable_colors(hasColour);
  writeText(report, hasColour, out);
}

} // namespace

void arrangeFindings(Report &report, const ReportOptions &options) {
  llvm::erase_if(report.findings,
                 [&](auto &finding) { return llvm::is_contained(options.ignored, finding.id); });
  llvm::stable_sort(report.findings, [](const ReportedFinding &a, const ReportedFinding &b) {
    return std::tie(b.severity, a.id) < std::tie(a.severity, b.id);
  });
}

ExitCode printReport(Report report, const ReportOptions &options) {
  if (report.error) {
    // What was done before the error stays done, and the user must know.
    for (const std::string &sentence : report.outcome)
      llvm::errs() << printable(sentence) << '\n';
    return printError(*report.error);
  }
  arrangeFindings(report, options);
  report.isVerbose |= options.isVerbose;
  if (options.format == Format::Json)
    writeJson(report, llvm::outs());
  else if (options.format == Format::Sarif)
    writeSarif(report, llvm::outs());
  else if (options.format == Format::MsBuild)
    writeForMsBuild(report, llvm::outs());
  else
    printText(report);

  auto fails = [&](auto &finding) { return options.failOn && finding.severity >= *options.failOn; };
  bool isWorkLeft = report.needsUserAction || llvm::any_of(report.findings, fails) ||
                    llvm::any_of(report.symbols, std::mem_fn(&ReportedSymbol::needsUserAction));
  return isWorkLeft ? ExitCode::SomethingLeft : ExitCode::NothingLeft;
}

ExitCode printError(const Message &error) {
  llvm::errs() << "defsmith: error: " << printable(textOf(error)) << '\n';
  return ExitCode::CouldNotRun;
}

} // namespace defsmith
