// The page is a fixed template and one block of JSON. Its script shows that data only as text, so
// no name is ever parsed as markup.

#include "report/html.h"

#include "report/wording.h"
#include "support/text.h"
#include "symbol/demangle.h"

#include <llvm/ADT/StringMap.h>

namespace defsmith {
namespace {

namespace json = llvm::json;

// page.html, as a list of bytes that CMake writes.
constexpr unsigned char pageTemplate[] = {
#include "page_html.inc"
};

json::Value shown(StringRef text) { return jsonText(printable(text)); }

json::Array problemsOf(const Report &report) {
  json::Array problems;
  auto add = [&](StringRef id, Severity severity, StringRef file, unsigned line, StringRef message,
                 StringRef advice) {
    problems.push_back(
        json::Object{{"id", id},
                     {"severity", severityName(severity)},
                     {"place", shown(line == 0 ? file.str() : fmt::format("{}:{}", file, line))},
                     {"message", shown(message)},
                     {"advice", shown(advice)}});
  };
  for (const ReportedFinding &finding : report.findings)
    add(typeOf(finding.id).name, finding.severity, finding.file, finding.line,
        StringRef(finding.message + " " + finding.quote).rtrim(), finding.advice);
  for (const ReportedSymbol &symbol : report.symbols) {
    std::string message =
        fmt::format("{}: {}", demangledText(symbol.resolution.need), symbol.reason);
    if (!symbol.resolution.candidates().empty())
      message += fmt::format(" The library has {}.",
                             demangle(symbol.resolution.candidates().front().definition.name));
    add(verdictId(symbol.resolution.verdict), Severity::Error,
        firstFew(referrersOf(symbol.resolution.need.references)), 0, message, symbol.advice);
  }
  return problems;
}

json::Array textsOf(ArrayRef<std::string> sentences) {
  json::Array texts;
  for (const std::string &sentence : sentences)
    texts.push_back(shown(sentence));
  return texts;
}

void writeData(const Page &page, const Report &report, json::OStream &stream) {
  stream.attribute("title", shown(page.title));
  stream.attribute("outcome", textsOf(report.outcome));
  stream.attribute("notes", textsOf(report.notes));
  stream.attribute("problems", problemsOf(report));
  stream.attributeArray("facts", [&] {
    for (const Page::Fact &fact : page.facts)
      stream.value(json::Array{fact.label, shown(fact.value)});
  });
  llvm::StringMap<size_t> groups;
  stream.attributeArray("groups", [&] {
    for (const Share &share : page.shares) {
      groups.try_emplace(share.name, groups.size());
      stream.value(json::Array{shown(share.name), share.count});
    }
  });
  stream.attributeArray("rows", [&] {
    for (const Page::Row &row : page.rows)
      stream.value(json::Array{row.ordinal, row.kind, shown(row.name), shown(row.demangled),
                               groups.lookup(row.group), shown(row.remarks)});
  });
}

} // namespace

std::string renderHtml(const Page &page, const Report &report) {
  std::string data;
  llvm::raw_string_ostream out(data);
  json::OStream stream(out);
  stream.object([&] { writeData(page, report, stream); });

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
