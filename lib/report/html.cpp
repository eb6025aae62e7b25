// An audit as one web page that needs no other file and no network.
//
// The page is a fixed template and one block of JSON. Its script shows that data only as text, so
// no name is ever parsed as markup.

#include "report/report.h"
#include "report/wording.h"
#include "support/text.h"

#include <llvm/Support/FormatVariadic.h>

namespace defsmith {
namespace {

namespace json = llvm::json;

// page.html with its scripts, as a list of bytes that CMake writes.
constexpr unsigned char pageTemplate[] = {
#include "page_html.inc"
};

json::Array problemsOf(const Report &report) {
  json::Array problems;
  auto add = [&](StringRef id, Severity severity, StringRef file, unsigned line, StringRef message,
                 StringRef advice, StringRef chain = {}) {
    problems.push_back(
        json::Object{{"id", id},
                     {"severity", severityName(severity)},
                     {"place", htmlText(line == 0 ? file.str() : fmt::format("{}:{}", file, line))},
                     {"message", htmlText(message)},
                     {"chain", htmlText(chain)},
                     {"advice", htmlText(advice)}});
  };
  for (const ReportedFinding &finding : report.findings)
    add(typeOf(finding.id).name, finding.severity, finding.file, finding.line,
        StringRef(finding.text() + " " + finding.quote).rtrim(), finding.advice,
        finding.chainText());
  for (const ReportedSymbol &symbol : report.symbols)
    add(verdictId(symbol.resolution.verdict), Severity::Error,
        firstFew(referrersOf(symbol.resolution.need.references)), 0, oneLineOn(symbol),
        symbol.advice);
  return problems;
}

} // namespace

json::Value htmlText(StringRef text) { return jsonText(printable(text)); }

std::string renderHtml(json::Object page, const Report &report) {
  page["outcome"] = json::Array(llvm::map_range(report.outcome, htmlText));
  page["notes"] = json::Array(llvm::map_range(report.notes, htmlText));
  page["problems"] = problemsOf(report);
  std::string data = llvm::formatv("{0}", json::Value(std::move(page)));

  auto [before, after] =
      StringRef(reinterpret_cast<const char *>(pageTemplate), sizeof(pageTemplate)).split("@DATA@");
  std::string html = before.str();
  // `</script` or `<!--` in a name would end the block, or keep it from ending.
  for (char c : data) {
    if (c == '<')
      html += "\\u003c";
    else
      html += c;
  }
  return html + after.str();
}

} // namespace defsmith
