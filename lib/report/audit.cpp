// The report of audit: its figures, in the form that each format needs.

#include "diagnose/export_limit.h"
#include "report/results.h"
#include "support/parallel.h"
#include "support/path.h"
#include "support/write_file.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

namespace json = llvm::json;
/// Labels and values.
using Facts = std::vector<std::pair<StringRef, std::string>>;

constexpr size_t barsShown = 10;
constexpr size_t barWidth = 40;
constexpr size_t widestLabel = 32;
constexpr size_t unusedShown = 10;

std::string joinPresent(std::vector<std::string> parts) {
  llvm::erase(parts, "");
  return llvm::join(parts, ", ");
}

std::string ifAny(size_t count, StringRef what) {
  return count == 0 ? "" : fmt::format("{} {}", withCommas(count), what);
}

// An export with no name of its own goes by the one that the list or the import library has for it.
StringRef nameOf(const Audit &audit, size_t i) {
  const Export &exported = audit.table.exports[i];
  return exported.noName ? audit.facts[i].symbol : exported.name;
}

std::string outcomeOf(const AuditRequest &request, const AuditResult &result,
                      const Report &report) {
  const Audit &audit = result.audit;
  const Module &dll = result.project.dll();
  auto count = [&](Severity severity) {
    size_t found = llvm::count_if(report.findings, [&](auto &f) { return f.severity == severity; });
    return found == 0 ? "" : counted(found, severityName(severity));
  };
  std::string problems = joinPresent(
      {count(Severity::Error), count(Severity::Warning), count(Severity::Note),
       report.symbols.empty() ? ""
                              : counted(report.symbols.size(), "symbol") + " that cannot link"});
  std::string others =
      joinPresent({audit.importLibrary, dll.list.path, dll.hasObjects() ? "its objects" : "",
                   request.project.consumers.empty() ? "" : "its consumers",
                   request.project.headers.paths.empty() ? "" : "its headers",
                   audit.hasBaseline ? request.baseline : ""});
  return fmt::format("{}: {}.{}", audit.table.path, problems.empty() ? "no findings" : problems,
                     others.empty() ? "" : fmt::format(" Checked against {}.", others));
}

void addCounts(const Audit &audit, Facts &facts, json::Object &summary) {
  ArrayRef<Export> exports = audit.table.exports;
  auto count = [&](StringRef key, const auto &range, auto applies) {
    size_t found = llvm::count_if(range, applies);
    summary[key] = found;
    return found;
  };
  size_t code = count("code", exports, [](auto &e) { return e.kind == SymbolKind::Code; });
  size_t data = count("data", exports, [](auto &e) { return e.kind == SymbolKind::Data; });
  size_t forwarders = count("forwarders", exports, [](auto &e) { return !e.forwarder.empty(); });
  size_t unnamed = count("ordinal_only", exports, [](auto &e) { return e.noName; });
  size_t needless = count("needless", audit.facts, [](auto &f) { return f.isNeedless; });
  size_t headroom = exportLimit - std::min(exportLimit, exports.size());
  summary["module"] = jsonText(audit.table.module);
  summary["machine"] = machineName(audit.table.machine);
  summary["exports"] = exports.size();
  summary["limit"] = exportLimit;
  summary["headroom"] = headroom;

  facts.emplace_back("Image",
                     joinPresent({audit.isDll ? "DLL" : "EXE",
                                  machineName(audit.table.machine).str(), audit.runtime.library}));
  std::string kinds =
      joinPresent({ifAny(code, "code"), ifAny(data, "data"), ifAny(forwarders, "forwarded"),
                   ifAny(exports.size() - code - data - forwarders, "of unknown kind")});
  facts.emplace_back(
      "Exports",
      joinPresent(
          {exports.empty() ? "none" : fmt::format("{} ({})", withCommas(exports.size()), kinds),
           ifAny(unnamed, "by ordinal only"), ifAny(needless, "needless")}));
  facts.emplace_back("Headroom",
                     fmt::format("{} of {} ({}% used)", withCommas(headroom),
                                 withCommas(exportLimit), exports.size() * 100 / exportLimit));
  if (audit.hasConsumers) {
    size_t used = count("used", audit.facts, [](auto &f) { return f.isUsed; });
    facts.emplace_back("Consumers",
                       fmt::format("use {} of them, and leave {} unused", withCommas(used),
                                   withCommas(exports.size() - used)));
  }
  if (audit.hasBaseline)
    facts.emplace_back(
        "Baseline",
        counted(count("added", audit.facts, [](auto &f) { return f.isNew; }), "new export"));
}

void addProvenance(const Provenance &from, Facts &facts, json::Object &summary) {
  if (!from.isAvailable) {
    facts.emplace_back("Provenance", "not in this build of defsmith, which was made without LIEF");
    summary["provenance"] = nullptr;
    return;
  }
  auto nameOfPart = [](ImagePart part) {
    return std::array{"Rich header", "version resource", "signature",
                      "debug directory"}[static_cast<size_t>(part)];
  };
  auto add = [&](const char *label, ImagePart part, std::string value, const char *absent) {
    if (llvm::is_contained(from.unread, part))
      value = fmt::format("unknown: the {} cannot be read", nameOfPart(part));
    facts.emplace_back(label, value.empty() ? absent : value);
  };
  add("Toolset", ImagePart::RichHeader, from.toolset, "not recorded (no Rich header)");
  add("Version", ImagePart::Version, joinPresent({from.fileVersion, from.product, from.company}),
      "none");
  add("Signature", ImagePart::Signature,
      from.signer.empty() ? "" : fmt::format("signed by {}, not verified", from.signer),
      "none in the file");
  add("PDB", ImagePart::DebugDirectory, joinPresent({from.pdb, from.pdbId}), "none");

  auto orNull = [](StringRef text) { return text.empty() ? nullptr : jsonText(text); };
  summary["provenance"] =
      json::Object{{"toolset", orNull(from.toolset)},
                   {"file_version", orNull(from.fileVersion)},
                   {"product", orNull(from.product)},
                   {"company", orNull(from.company)},
                   {"has_signature", from.hasSignature},
                   {"signer", orNull(from.signer)},
                   {"signature_verified", false},
                   {"pdb", orNull(from.pdb)},
                   {"pdb_id", orNull(from.pdbId)},
                   {"unread", json::Array(llvm::map_range(from.unread, nameOfPart))}};
}

void drawChart(ArrayRef<Share> all, bool verbose, std::vector<std::string> &lines) {
  if (all.empty())
    return;
  ArrayRef<Share> shares = verbose || all.size() == barsShown + 1 ? all : all.take_front(barsShown);
  size_t width = 0;
  for (const Share &share : shares)
    width = std::min(std::max(width, share.name.size()), widestLabel);
  lines.insert(lines.end(), {"", "Exports by namespace"});
  size_t most = all.front().count;
  for (const Share &share : shares)
    lines.push_back(fmt::format("  {:<{}}  {:>6}  {}", share.name, width, withCommas(share.count),
                                std::string((share.count * barWidth + most - 1) / most, '#')));
  size_t rest = 0;
  for (const Share &share : all.drop_front(shares.size()))
    rest += share.count;
  if (rest > 0)
    lines.push_back(fmt::format("  and {} in {} more", withCommas(rest),
                                withCommas(all.size() - shares.size())));
}

void listUnused(const Audit &audit, bool verbose, Report &report) {
  json::Array unused;
  for (size_t i = 0; i < audit.facts.size(); ++i) {
    if (audit.facts[i].isUsed)
      continue;
    std::string name = nameOf(audit, i).str();
    if (name.empty())
      name = fmt::format("#{}", *audit.table.exports[i].ordinal);
    if (unused.empty())
      report.details.insert(report.details.end(), {"", "Unused by these consumers"});
    if (verbose || unused.size() < unusedShown)
      report.details.push_back("  " + demangle(name));
    unused.push_back(jsonText(name));
  }
  if (!verbose && unused.size() > unusedShown)
    report.details.push_back(fmt::format("  and {} more; --verbose shows them.",
                                         withCommas(unused.size() - unusedShown)));
  report.summary["unused"] = std::move(unused);
}

json::Array rowOf(const Audit &audit, size_t i, const llvm::StringMap<size_t> &groups) {
  const Export &exported = audit.table.exports[i];
  const ExportFacts &facts = audit.facts[i];
  StringRef name = nameOf(audit, i);
  std::string remarks =
      joinPresent({exported.forwarder.empty() ? "" : "to " + exported.forwarder,
                   exported.noName ? "ordinal only" : "", facts.isNeedless ? "needless" : "",
                   audit.hasConsumers && !facts.isUsed ? "unused" : "", facts.isNew ? "new" : "",
                   facts.isUndeclared ? "undeclared" : ""});
  return json::Array{*exported.ordinal,
                     exported.forwarder.empty() ? kindName(exported.kind) : "forwarder",
                     htmlText(name),
                     htmlText(tryDemangle(name).value_or("")),
                     groups.lookup(namespaceOf(name)),
                     htmlText(remarks)};
}

json::Object pageOf(const Audit &audit, const Facts &facts, ArrayRef<Share> shares) {
  json::Array factRows;
  for (const auto &[label, value] : facts)
    factRows.push_back(json::Array{label, htmlText(value)});
  json::Array groupRows;
  llvm::StringMap<size_t> groups;
  for (const Share &share : shares) {
    groups.try_emplace(share.name, groups.size());
    groupRows.push_back(json::Array{htmlText(share.name), share.count});
  }
  std::vector<json::Value> rows(audit.facts.size(), nullptr);
  runInParallel(rows.size(), "Demangling", [&](size_t i) { rows[i] = rowOf(audit, i, groups); });
  return json::Object{{"title", htmlText(fileNameOf(audit.table.path))},
                      {"facts", std::move(factRows)},
                      {"groups", std::move(groupRows)},
                      {"rows", rows}};
}

} // namespace

Report reportOn(const AuditRequest &request, const AuditResult &result,
                const ReportOptions &options) {
  const Audit &audit = result.audit;
  Report report = startReport(result, options);
  arrangeFindings(report, options);
  report.outcome.push_back(outcomeOf(request, result, report));
  Facts facts;
  addCounts(audit, facts, report.summary);
  addProvenance(audit.provenance, facts, report.summary);
  for (const auto &[label, value] : facts)
    report.details.push_back(fmt::format("{:<11}{}", label, value));

  std::vector<StringRef> names(audit.facts.size());
  for (size_t i = 0; i < names.size(); ++i)
    names[i] = nameOf(audit, i);
  std::vector<Share> shares = sharesByNamespace(names);
  drawChart(shares, options.isVerbose, report.details);
  json::Array namespaces;
  for (const Share &share : shares)
    namespaces.push_back(json::Object{{"name", jsonText(share.name)}, {"exports", share.count}});
  report.summary["namespaces"] = std::move(namespaces);
  if (audit.hasConsumers)
    listUnused(audit, options.isVerbose, report);

  report.tables.push_back(audit.table);
  if (options.htmlFile.empty())
    return report;

  if (Error error = replaceFile(options.htmlFile, renderHtml(pageOf(audit, facts, shares), report)))
    report.error = messageOf(std::move(error));
  else
    report.outcome.push_back(fmt::format("Wrote {}.", options.htmlFile));
  return report;
}

} // namespace defsmith
