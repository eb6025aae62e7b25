// The JSON report. Its fields are a public contract: add freely, rename nothing.

#include "report/report.h"
#include "report/wording.h"

namespace defsmith {
namespace {

namespace json = llvm::json;

json::Value textOrNull(StringRef text) { return text.empty() ? nullptr : jsonText(text); }

json::Value lineOrNull(unsigned line) { return line == 0 ? nullptr : json::Value(line); }

template <typename Range>
void writeTexts(json::OStream &stream, StringRef key, const Range &texts) {
  stream.attributeArray(key, [&] {
    for (StringRef text : texts)
      stream.value(jsonText(text));
  });
}

// These two verdicts name no cause by themselves.
json::Value certaintyOf(const Resolution &symbol) {
  if (symbol.isLikely)
    return "likely";
  bool hasNone = symbol.verdict == Verdict::Unverified || symbol.verdict == Verdict::Foreign;
  return textOrNull(hasNone ? "" : "proved");
}

void writeSymbol(json::OStream &stream, const ReportedSymbol &symbol) {
  const Resolution &resolution = symbol.resolution;
  const NeededSymbol &need = resolution.need;
  stream.attribute("name", textOrNull(need.name));
  stream.attribute("demangled", jsonText(demangledText(need)));
  stream.attribute("verdict", verdictId(resolution.verdict));
  stream.attribute("certainty", certaintyOf(resolution));
  stream.attribute("kind", textOrNull(kindName(resolution.kind)));
  stream.attribute("defined_in",
                   textOrNull(resolution.definition ? resolution.definition->object.text() : ""));
  writeTexts(stream, "referenced_by", referrersOf(need.references));
  stream.attribute("referenced_file", textOrNull(need.usedAt ? need.usedAt->file : ""));
  stream.attribute("referenced_line", lineOrNull(need.usedAt ? need.usedAt->line : 0));
  stream.attribute("cause", textOrNull(resolution.cause ? causeId(*resolution.cause) : ""));
  writeTexts(stream, "candidates", llvm::map_range(resolution.candidates(), [](const Twin &twin) {
               return StringRef(twin.definition.name);
             }));
  stream.attribute("reason", jsonText(symbol.reason));
  stream.attribute("advice", jsonText(symbol.advice));
  stream.attribute("file", textOrNull(symbol.declaration ? symbol.declaration->file : ""));
  stream.attribute("line", lineOrNull(symbol.declaration ? symbol.declaration->line : 0));
  stream.attribute("patch", textOrNull(symbol.patch));
  stream.attribute(
      "label",
      textOrNull(resolution.verdict == Verdict::NotLinked ? resolution.evidence.outsideLabel : ""));
  const Evidence &evidence = resolution.evidence;
  stream.attribute("module", textOrNull(evidence.module));
  stream.attribute("provider", textOrNull(evidence.provider.empty() ? evidence.otherLibrary
                                                                    : evidence.provider));
  writeTexts(stream, "links", need.links);
  stream.attribute("rule", textOrNull(symbol.rule));
  stream.attribute("rule_reason", textOrNull(symbol.ruleReason));
  stream.attribute("inferred", need.isInferred);
  stream.attribute("recovered", need.isRecovered);
  stream.attribute("kind_from_mangling", resolution.definition && resolution.definition->isOpaque);
}

void writeFinding(json::OStream &stream, const ReportedFinding &finding) {
  stream.attribute("id", StringRef(typeOf(finding.id).name));
  stream.attribute("severity", severityName(finding.severity));
  stream.attribute("certainty", finding.isLikely ? "likely" : "proved");
  stream.attribute("symbol", textOrNull(finding.symbol));
  stream.attribute("file", textOrNull(finding.file));
  stream.attribute("line", lineOrNull(finding.line));
  stream.attribute("message",
                   jsonText(finding.text() + (finding.quote.empty() ? "" : "\n" + finding.quote)));
  stream.attribute("advice", jsonText(finding.advice));
  writeTexts(stream, "candidates", finding.candidates);
  stream.attribute("module", textOrNull(finding.module));
  writeTexts(stream, "other_files", finding.otherFiles);
  writeTexts(stream, "chain", finding.chain);
}

void writeLink(json::OStream &stream, const ReportedLink &link) {
  // In the order of the enumeration.
  constexpr const char *statuses[] = {"links", "unknown", "fails"};
  stream.attribute("output", jsonText(link.output));
  stream.attribute("status", statuses[static_cast<size_t>(link.status)]);
  stream.attribute("proof", link.isProven ? "linker" : "model");
}

void writeExport(json::OStream &stream, const Export &entry, const ExportTable &table) {
  stream.attribute("name", textOrNull(entry.name));
  stream.attribute("ordinal", entry.ordinal ? json::Value(*entry.ordinal) : nullptr);
  stream.attribute("kind",
                   textOrNull(entry.forwarder.empty() ? kindName(entry.kind) : "forwarder"));
  stream.attribute("forwarder", textOrNull(entry.forwarder));
  stream.attribute("symbol", textOrNull(entry.symbol));
  stream.attribute("file", jsonText(table.path));
}

} // namespace

json::Value jsonText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

void writeJson(const Report &report, llvm::raw_ostream &out) {
  json::Object summary = report.summary;
  if (!report.symbols.empty()) {
    json::Object verdicts;
    for (const ReportedSymbol &symbol : report.symbols) {
      StringRef id = verdictId(symbol.resolution.verdict);
      verdicts[id] = verdicts.getInteger(id).value_or(0) + 1;
    }
    summary["verdicts"] = std::move(verdicts);
  }

  json::OStream stream(out, 2);
  stream.object([&] {
    stream.attribute("schema", 1);
    stream.attributeArray("symbols", [&] {
      for (const ReportedSymbol &symbol : report.symbols)
        stream.object([&] { writeSymbol(stream, symbol); });
    });
    stream.attributeArray("findings", [&] {
      for (const ReportedFinding &finding : report.findings)
        stream.object([&] { writeFinding(stream, finding); });
    });
    stream.attributeArray("links", [&] {
      for (const ReportedLink &link : report.links)
        stream.object([&] { writeLink(stream, link); });
    });
    stream.attributeArray("exports", [&] {
      for (const ExportTable &table : report.tables)
        for (const Export &entry : table.exports)
          stream.object([&] { writeExport(stream, entry, table); });
    });
    stream.attributeArray("images", [&] {
      for (const json::Value &image : report.images)
        stream.value(image);
    });
    stream.attribute("summary", std::move(summary));
    writeTexts(stream, "outcome", report.outcome);
    writeTexts(stream, "notes", report.notes);
    stream.attribute("diff", textOrNull(report.diff));
  });
  out << '\n';
}

} // namespace defsmith
