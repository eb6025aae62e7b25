// The report of audit: its figures, in the form that each format needs.

#include "diagnose/export_limit.h"
#include "report/audit_parts.h"
#include "support/path.h"
#include "support/write_file.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

namespace json = llvm::json;

constexpr size_t barsShown = 10;
constexpr size_t barWidth = 40;
constexpr size_t widestLabel = 32;
constexpr size_t namesShown = 10;

std::string ifAny(size_t count, StringRef what) {
  return count == 0 ? "" : fmt::format("{} {}", withCommas(count), what);
}

std::string problemsIn(const Report &report, const AuditResult &result) {
  auto count = [&](Severity severity) {
    size_t found = llvm::count_if(report.findings, [&](auto &f) { return f.severity == severity; });
    return found == 0 ? "" : counted(found, severityName(severity));
  };
  std::string problems = joinPresent(
      {count(Severity::Error), count(Severity::Warning), count(Severity::Note),
       report.symbols.empty() ? ""
                              : counted(report.symbols.size(), "symbol") + " that cannot link"});
  if (!problems.empty())
    return problems;
  return result.loading ? "no findings" : "no findings in its exports";
}

std::string checksOf(const AuditRequest &request, const AuditResult &result) {
  std::string others = request.baseline;
  if (const std::optional<Audit> &audit = result.audit) {
    const Module &dll = result.project.dll();
    others =
        joinPresent({audit->importLibrary, dll.list.path, dll.hasObjects() ? "its objects" : "",
                     request.project.consumers.empty() ? "" : "its consumers",
                     request.project.headers.paths.empty() ? "" : "its headers", audit->baseline});
  }
  return others.empty() ? "" : fmt::format(" Checked against {}.", others);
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
  if (!audit.baseline.empty())
    facts.emplace_back(
        "Baseline",
        counted(llvm::count_if(audit.facts, std::mem_fn(&ExportFacts::isNew)), "new export"));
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

// Each name of the exports that `applies` picks; `#7` for one that has only an ordinal.
std::vector<std::string> namesWhere(const Audit &audit,
                                    llvm::function_ref<bool(const ExportFacts &)> applies) {
  std::vector<std::string> names;
  for (auto [name, exported, facts] : llvm::zip(namesOf(audit), audit.table.exports, audit.facts))
    if (applies(facts))
      names.push_back(name.empty() ? fmt::format("#{}", *exported.ordinal) : name.str());
  return names;
}

void listNames(StringRef heading, ArrayRef<std::string> names, bool verbose, Report &report) {
  if (names.empty())
    return;
  if (!report.details.empty())
    report.details.emplace_back();
  report.details.push_back(heading.str());
  for (const std::string &name : verbose ? names : names.take_front(namesShown))
    report.details.push_back("  " + demangle(name));
  if (!verbose && names.size() > namesShown)
    report.details.push_back(
        fmt::format("  and {} more; --verbose shows them.", withCommas(names.size() - namesShown)));
}

void listUnused(const Audit &audit, bool verbose, Report &report) {
  std::vector<std::string> unused = namesWhere(audit, std::not_fn(&ExportFacts::isUsed));
  listNames("Unused by these consumers", unused, verbose, report);
  report.summary["unused"] = json::Array(llvm::map_range(unused, jsonText));
}

void listAdded(ArrayRef<Audit> compared, ArrayRef<std::string> newDlls, bool verbose,
               Report &report) {
  json::Array added;
  for (const Audit &audit : compared) {
    std::vector<std::string> names = namesWhere(audit, std::mem_fn(&ExportFacts::isNew));
    listNames(fmt::format("New in {} since the baseline", audit.table.path), names, verbose,
              report);
    for (const std::string &name : names)
      added.push_back(json::Object{{"name", jsonText(name)}, {"file", jsonText(audit.table.path)}});
  }
  listNames("DLLs that the baseline lacks", newDlls, verbose, report);
  report.summary["added"] = added.size();
  report.summary["added_exports"] = std::move(added);
  report.summary["added_dlls"] = json::Array(llvm::map_range(newDlls, jsonText));
}

// Returns the figures, for the page.
Facts describeImage(const Audit &audit, bool followsImports, bool isVerbose, Report &report) {
  Facts facts;
  addCounts(audit, facts, report.summary);
  if (audit.hasImports && !followsImports)
    facts.emplace_back("Imports", "not followed; `defsmith imports` does that");
  addProvenance(audit.provenance, facts, report.summary);
  for (const auto &[label, value] : facts)
    report.details.push_back(fmt::format("{:<11}{}", label, value));

  std::vector<Share> shares = sharesByNamespace(namesOf(audit));
  drawChart(shares, isVerbose, report.details);
  json::Array namespaces;
  for (const Share &share : shares)
    namespaces.push_back(json::Object{{"name", jsonText(share.name)}, {"exports", share.count}});
  report.summary["namespaces"] = std::move(namespaces);
  if (audit.hasConsumers)
    listUnused(audit, isVerbose, report);
  if (!audit.baseline.empty())
    listAdded(audit, {}, isVerbose, report);
  report.tables.push_back(audit.table);
  return facts;
}

} // namespace

Report reportOn(const AuditRequest &request, const AuditResult &result,
                const ReportOptions &options) {
  Report report = result.audit ? startReport(result, options) : startReport(result.diagnostics);
  std::string subject = result.audit ? result.audit->table.path : firstFew(request.paths);
  report.mainFile = result.audit ? subject : result.loading->graph->given.front()->path;
  for (ReportedFinding &finding : report.findings)
    if (result.audit && finding.module.empty())
      finding.module = fileNameOf(subject);
  applyAcceptances(report, options.accepted);
  arrangeFindings(report, options);
  report.outcome.push_back(fmt::format("{}: {}.{}", subject == "." ? "This folder" : subject,
                                       problemsIn(report, result), checksOf(request, result)));

  if (result.loading)
    reportLoading(*result.loading->graph, options, report);
  if (result.loading && result.loading->release)
    listAdded(result.loading->release->compared, result.loading->release->newDlls,
              options.isVerbose, report);
  Facts facts;
  if (result.audit)
    facts = describeImage(*result.audit, result.loading.has_value(), options.isVerbose, report);
  if (options.htmlFile.empty())
    return report;

  std::string page = renderHtml(pageOf(subject, result, facts), report);
  if (Error error = replaceFile(options.htmlFile, page))
    report.error = messageOf(std::move(error));
  else
    report.outcome.push_back(fmt::format("Wrote {}.", options.htmlFile));
  return report;
}

} // namespace defsmith
