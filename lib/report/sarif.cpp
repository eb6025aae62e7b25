#include "report/flat_result.h"
#include "report/wording.h"
#include "support/path.h"
#include "support/text.h"
#include "symbol/demangle.h"

#include <llvm/Support/xxhash.h>

namespace defsmith {
namespace {

namespace json = llvm::json;

// GitHub rejects a whole file that has more.
constexpr size_t mostResults = 25000;

// In SARIF's messages, braces mark a placeholder and `[text](target)` is a link.
json::Object messageOf(StringRef text) {
  bool looksLinked = text.contains("](");
  std::string escaped;
  for (char c : text) {
    if (c == '{' || c == '}')
      escaped += c;
    else if (looksLinked && (c == '[' || c == ']'))
      escaped += '\\';
    escaped += c;
  }
  return json::Object{{"text", jsonText(escaped)}};
}

// Relative where it can be, which is what code scanning services match against a checkout.
std::string uriOf(StringRef file) {
  std::string path = shortPath(file);
  bool hasDrive = path.size() > 2 && llvm::isAlpha(path[0]) && path[1] == ':' &&
                  (path[2] == '/' || path[2] == '\\');
  if (onWindows || hasDrive)
    std::replace(path.begin(), path.end(), '\\', '/');
  StringRef rest = path;
  std::string uri;
  if (hasDrive) {
    uri = "file:///" + path.substr(0, 2);
    rest = rest.drop_front(2);
  } else if (rest.starts_with("/")) {
    uri = onWindows && rest.starts_with("//") ? "file:" : "file://";
  }
  for (char c : rest) {
    if (llvm::isAlnum(c) || StringRef("/-._~").contains(c))
      uri += c;
    else
      uri += fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

// GitHub needs a file and a line for each result, even one about a binary file, about the whole
// run, or about an object that only a log names.
json::Object locationOf(const FlatResult &result, const Report &report) {
  StringRef file = result.line != 0 || pathExists(result.file) ? result.file : report.mainFile;
  json::Object location{
      {"physicalLocation",
       json::Object{{"artifactLocation", json::Object{{"uri", uriOf(file.empty() ? "." : file)}}},
                    {"region", json::Object{{"startLine", std::max(result.line, 1U)}}}}}};
  if (!result.symbol.empty())
    location["logicalLocations"] = json::Array{
        json::Object{{"fullyQualifiedName", jsonText(qualifiedName(result.symbol, report.machine))},
                     {"decoratedName", jsonText(result.symbol)}}};
  return location;
}

// Without the line, so that an alert keeps its identity as the file around it changes. A hash of
// the line's text, which GitHub would take otherwise, is the same for every result in a DLL.
std::string fingerprintOf(const FlatResult &result) {
  std::string identity = fmt::format("{}\n{}\n{}", result.rule, fileNameOf(result.file),
                                     result.symbol.empty() ? result.text() : result.symbol);
  return fmt::format("{:016x}", llvm::xxh3_64bits(identity));
}

// `timesSeen` counts the fingerprints so far, since GitHub takes equal ones for one alert.
json::Object toJson(const FlatResult &result, size_t ruleIndex, const Report &report,
                    llvm::StringMap<size_t> &timesSeen) {
  std::string fingerprint = fingerprintOf(result);
  size_t occurrence = ++timesSeen[fingerprint + result.file];
  return json::Object{
      {"ruleId", result.rule},
      {"ruleIndex", ruleIndex},
      {"level", severityName(result.severity)},
      {"message", messageOf(result.text())},
      {"locations", json::Array{locationOf(result, report)}},
      {"partialFingerprints",
       json::Object{{"defsmith/v1", fingerprint},
                    {"primaryLocationLineHash", fmt::format("{}:{}", fingerprint, occurrence)}}}};
}

// Keeps the most severe, and ends them with one that counts the rest.
void cap(std::vector<FlatResult> &results) {
  if (results.size() <= mostResults)
    return;
  std::ranges::stable_sort(results, std::greater(), &FlatResult::severity);
  size_t kept = mostResults - 1;
  FlatResult rest{.rule = "more-results",
                  .ruleSummary = "There are more results than one SARIF file may hold.",
                  .severity = results[kept].severity,
                  .message = {fmt::format("And {} more, which --format json lists.",
                                          withCommas(results.size() - kept))}};
  results.resize(kept);
  results.push_back(std::move(rest));
}

json::Object ruleOf(const FlatResult &result) {
  return json::Object{
      {"id", result.rule},
      {"shortDescription", messageOf(result.ruleSummary)},
      {"fullDescription", messageOf(result.ruleSummary)},
      {"help",
       messageOf(result.hasPage ? fmt::format("For more, run `defsmith explain {}`.", result.rule)
                                : result.ruleSummary)},
      {"defaultConfiguration", json::Object{{"level", severityName(result.ruleSeverity)}}}};
}

json::Object invocationOf(const Report &report) {
  json::Array notifications;
  for (const std::string &sentence : llvm::concat<const std::string>(report.outcome, report.notes))
    notifications.push_back(json::Object{{"level", "note"}, {"message", messageOf(sentence)}});
  return json::Object{{"executionSuccessful", true},
                      {"toolExecutionNotifications", std::move(notifications)}};
}

} // namespace

void writeSarif(const Report &report, llvm::raw_ostream &out) {
  std::vector<FlatResult> results = flatResultsOf(report);
  cap(results);
  std::vector<StringRef> ids;
  json::Array rules;
  for (const FlatResult &result : results) {
    if (!llvm::is_contained(ids, result.rule)) {
      ids.push_back(result.rule);
      rules.push_back(ruleOf(result));
    }
  }
  json::Object driver{
      {"name", "defsmith"}, {"version", DEFSMITH_VERSION}, {"rules", std::move(rules)}};

  json::OStream stream(out, 2);
  auto writeRun = [&] {
    stream.attribute("tool", json::Object{{"driver", std::move(driver)}});
    stream.attribute("invocations", json::Array{invocationOf(report)});
    stream.attributeArray("results", [&] {
      llvm::StringMap<size_t> timesSeen;
      for (const FlatResult &result : results) {
        size_t ruleIndex = llvm::find(ids, result.rule) - ids.begin();
        stream.value(toJson(result, ruleIndex, report, timesSeen));
      }
    });
  };
  stream.object([&] {
    stream.attribute("$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                                "schemas/sarif-schema-2.1.0.json");
    stream.attribute("version", "2.1.0");
    stream.attributeArray("runs", [&] { stream.object(writeRun); });
  });
  out << '\n';
}

} // namespace defsmith
