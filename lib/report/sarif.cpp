#include "report/flat_result.h"
#include "report/wording.h"
#include "support/path.h"
#include "support/text.h"
#include "symbol/demangle.h"

#include <llvm/Support/xxhash.h>

namespace defsmith {
namespace {

namespace json = llvm::json;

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

json::Object locationOf(const FlatResult &result, Machine machine) {
  json::Object location;
  if (!result.file.empty()) {
    json::Object physical{{"artifactLocation", json::Object{{"uri", uriOf(result.file)}}}};
    if (result.line != 0)
      physical["region"] = json::Object{{"startLine", result.line}};
    location["physicalLocation"] = std::move(physical);
  }
  if (!result.symbol.empty())
    location["logicalLocations"] = json::Array{
        json::Object{{"fullyQualifiedName", jsonText(qualifiedName(result.symbol, machine))},
                     {"decoratedName", jsonText(result.symbol)}}};
  return location;
}

json::Object toJson(const FlatResult &result, size_t ruleIndex, Machine machine) {
  std::string text = result.text();
  // Without the line, so that an alert keeps its identity as the file around it changes.
  std::string identity = fmt::format("{}\n{}\n{}", result.rule, fileNameOf(result.file),
                                     result.symbol.empty() ? text : result.symbol);
  json::Object object{
      {"ruleId", result.rule},
      {"ruleIndex", ruleIndex},
      {"level", severityName(result.severity)},
      {"message", messageOf(text)},
      {"partialFingerprints",
       json::Object{{"defsmith/v1", fmt::format("{:016x}", llvm::xxh3_64bits(identity))}}}};
  if (json::Object location = locationOf(result, machine); !location.empty())
    object["locations"] = json::Array{std::move(location)};
  return object;
}

json::Object ruleOf(const FlatResult &result) {
  return json::Object{
      {"id", result.rule},
      {"shortDescription", messageOf(result.ruleSummary)},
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
      for (const FlatResult &result : results) {
        size_t ruleIndex = llvm::find(ids, result.rule) - ids.begin();
        stream.value(toJson(result, ruleIndex, report.machine));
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
