// The text report: the outcome first, then what is left, grouped by cause, each with its next step.
// Everything that came from a file passes through `printable` on its way out.

#include "support/text.h"

#include "report/report.h"
#include "report/wording.h"
#include "symbol/demangle.h"

#include <llvm/ADT/MapVector.h>

namespace defsmith {
namespace {

using Colour = llvm::raw_ostream::Colors;
using Group = std::vector<const ReportedSymbol *>;

// How much of each list shows without --verbose.
struct Limits {
  size_t findings = 5;
  size_t quotedLines = SIZE_MAX;
  size_t groups = 20;
  size_t names = 10;
  size_t candidates = 3;
};

constexpr Limits briefLimits{.findings = 3, .quotedLines = 6, .groups = 3, .names = 4};

class TextWriter {
public:
  TextWriter(const Report &report, bool hasColour, llvm::raw_ostream &out)
      : report(report), hasColour(hasColour), out(out) {}

  void write() {
    // When the two builds do not go together, nothing else in the report matters as much.
    ArrayRef<ReportedFinding> findings = report.findings;
    ArrayRef<ReportedFinding> rootCauses = findings.take_while([](const ReportedFinding &finding) {
      return finding.chain.empty() &&
             (finding.id == FindingId::MachineMismatch || finding.id == FindingId::RuntimeMismatch);
    });
    writeFindings(rootCauses);
    writeParagraph(report.outcome, "");
    for (const ExportTable &table : report.tables)
      if (report.details.empty())
        writeTable(table);
    writeFindings(findings.drop_front(rootCauses.size()));
    for (const ReportedGroup &group : report.groups)
      writeSummary(group);
    writeSymbols();
    writeParagraph(report.notes, "note: ");
    writeParagraph(report.details, "");
    writeDiff();
    if (!topics.empty()) {
      startParagraph();
      if (hasDoubts)
        line("[likely] marks a cause that the evidence suggests, and does not prove.");
      line(topics.size() == 1 ? fmt::format("For more, run `defsmith explain {}`.", *topics.begin())
                              : fmt::format("For more, run `defsmith explain` with one of: {}.",
                                            llvm::join(topics, ", ")));
    }
  }

private:
  size_t limit(size_t shown) const { return report.isVerbose ? SIZE_MAX : shown; }

  void line(StringRef text) {
    out << printable(text) << '\n';
    hasWritten = true;
  }

  void detail(StringRef text) {
    if (!text.empty())
      line("  " + text.str());
  }

  void startParagraph() {
    if (hasWritten)
      out << '\n';
  }

  void heading(StringRef id, Colour colour, StringRef rest) {
    startParagraph();
    if (hasColour)
      out.changeColor(colour, /*Bold=*/true);
    out << id;
    if (hasColour)
      out.resetColor();
    line(rest);
  }

  StringRef doubt(bool isLikely) {
    hasDoubts |= isLikely;
    return isLikely ? " [likely]" : "";
  }

  void next(StringRef advice) { detail(advice.empty() ? "" : "Next: " + advice.str()); }

  void writeParagraph(ArrayRef<std::string> lines, StringRef prefix) {
    if (!lines.empty())
      startParagraph();
    for (const std::string &text : lines)
      line(prefix.str() + text);
  }

  void writeTable(const ExportTable &table) {
    startParagraph();
    line(fmt::format(
        "{}: {}{}{}", table.path, counted(table.exports.size(), "export"),
        table.module.empty() ? "" : " of " + table.module,
        table.machine == Machine::Unknown ? "" : fmt::format(" ({})", machineName(table.machine))));
    fmt::memory_buffer row;
    for (const Export &entry : table.exports) {
      row.clear();
      auto to = fmt::appender(row);
      StringRef name = entry.name.empty() ? entry.symbol : entry.name;
      fmt::format_to(to, "{:>7}  {:<7}  {}", entry.ordinal ? std::to_string(*entry.ordinal) : "",
                     entry.forwarder.empty() ? kindName(entry.kind) : "forward",
                     name.empty() ? "(no name)" : name);
      if (!entry.forwarder.empty())
        fmt::format_to(to, " -> {}", entry.forwarder);
      if (report.isVerbose && isMsvcMangled(name))
        fmt::format_to(to, "  {}", demangle(name));
      line({row.data(), row.size()});
    }
  }

  void writeFindings(ArrayRef<ReportedFinding> rest) {
    while (!rest.empty()) {
      ArrayRef<ReportedFinding> alike =
          rest.take_while([&](auto &other) { return other.id == rest[0].id; });
      rest = rest.drop_front(alike.size());
      for (const ReportedFinding &finding : alike.take_front(limit(limits.findings)))
        writeFinding(finding);
      if (alike.size() > limit(limits.findings))
        detail(fmt::format("And {} more of these; --verbose shows them.",
                           withCommas(alike.size() - limits.findings)));
    }
  }

  void writeFinding(const ReportedFinding &finding) {
    std::string place = finding.file.empty() ? "" : ": " + finding.file;
    if (finding.line != 0)
      place += fmt::format(":{}", finding.line);
    StringRef id = *topics.insert(typeOf(finding.id).name).first;
    heading(
        id, finding.severity == Severity::Error ? Colour::RED : Colour::YELLOW,
        fmt::format(" ({}){}{}", severityName(finding.severity), doubt(finding.isLikely), place));
    detail(finding.text());
    if (!finding.chain.empty())
      detail("chain    " + finding.chainText());
    if (finding.id == FindingId::StaleEntry && !finding.candidates.empty())
      writeDifference("listed   ", demangle(finding.symbol), demangle(finding.candidates.front()));
    std::vector<StringRef> quote = splitLines(finding.quote);
    for (StringRef quoted : ArrayRef(quote).take_front(limit(limits.quotedLines)))
      detail("| " + quoted.rtrim().str());
    if (quote.size() > limit(limits.quotedLines))
      detail(fmt::format("And {} more lines; --verbose shows them.",
                         quote.size() - limits.quotedLines));
    next(finding.advice);
  }

  void writeSummary(const ReportedGroup &group) {
    StringRef id = verdictId(group.verdict);
    if (group.needsUserAction)
      topics.insert(id);
    heading(id, group.needsUserAction ? Colour::RED : Colour::GREEN, ": " + group.heading);
    for (const std::string &text : group.lines)
      detail(text);
    next(group.advice);
  }

  void writeSymbols() {
    std::map<Verdict, llvm::MapVector<std::string, Group, std::map<std::string, unsigned>>> groups;
    size_t folded = 0;
    for (const ReportedSymbol &symbol : report.symbols) {
      if ((!symbol.needsUserAction || symbol.isInGroup) && !report.isVerbose) {
        folded += symbol.resolution.verdict == Verdict::Foreign;
        continue;
      }
      const Resolution &resolution = symbol.resolution;
      bool standsAlone = !resolution.sharesCure || report.isVerbose;
      groups[resolution.verdict]
            [standsAlone ? resolution.need.name + resolution.need.loggedText + symbol.reason
                         : symbol.reason + symbol.advice]
                .push_back(&symbol);
    }
    for (auto &[verdict, byCause] : groups) {
      std::vector<Group> sorted(llvm::make_second_range(byCause).begin(),
                                llvm::make_second_range(byCause).end());
      llvm::stable_sort(sorted, [](const Group &a, const Group &b) { return a.size() > b.size(); });
      size_t hidden = 0;
      for (auto [position, group] : llvm::enumerate(sorted)) {
        if (position < limit(limits.groups))
          writeGroup(group);
        else
          hidden += group.size();
      }
      if (hidden > 0)
        detail(fmt::format("And {} more of these; --verbose shows them.", withCommas(hidden)));
    }
    if (folded > 0) {
      startParagraph();
      line(fmt::format("foreign: {} of the runtime, the system or other libraries.",
                       counted(folded, "symbol")));
    }
  }

  void writeGroup(const Group &group) {
    const ReportedSymbol &first = *group.front();
    const Resolution &resolution = first.resolution;
    StringRef id = verdictId(resolution.verdict);
    if (first.needsUserAction)
      topics.insert(id);
    heading(id, first.needsUserAction ? Colour::RED : Colour::GREEN,
            fmt::format("{}{}: {}",
                        resolution.cause ? fmt::format(" ({})", causeId(*resolution.cause)) : "",
                        doubt(resolution.isLikely),
                        group.size() == 1 ? shortName(resolution.need, report.machine)
                                          : counted(group.size(), "symbol")));
    detail(first.reason);
    if (group.size() == 1 || !resolution.candidates().empty())
      writeFacts(first);
    // One example stands for a mismatch that has one root cause.
    size_t shown = resolution.candidates().empty() ? limits.names : limits.candidates;
    if (resolution.verdict == Verdict::Unverified && !report.isBrief)
      shown = SIZE_MAX;
    if (group.size() > 1) {
      size_t skipped = resolution.candidates().empty() ? 0 : 1;
      for (const ReportedSymbol *symbol : ArrayRef(group).drop_front(skipped).take_front(shown))
        detail(fmt::format("{:<9}{}{}", skipped ? "also" : "wanted",
                           demangledText(symbol->resolution.need), placeOf(*symbol)));
      if (group.size() - skipped > shown)
        detail(fmt::format("         and {} more", withCommas(group.size() - skipped - shown)));
    }
    std::set<std::string> links;
    for (const ReportedSymbol *symbol : group)
      links.insert(symbol->resolution.need.links.begin(), symbol->resolution.need.links.end());
    if (!links.empty())
      detail("in the link of " + firstFew(std::vector(links.begin(), links.end()), limit(3)));
    if (report.isVerbose)
      detail(first.ruleReason);
    next(first.advice);
  }

  static std::string placeOf(const ReportedSymbol &symbol) {
    if (!symbol.declaration)
      return "";
    return fmt::format("  ({}:{})", symbol.declaration->file, symbol.declaration->line);
  }

  void writeFacts(const ReportedSymbol &symbol) {
    const Resolution &resolution = symbol.resolution;
    const NeededSymbol &need = resolution.need;
    std::string wanted = printable(demangledText(need));
    if (resolution.candidates().empty())
      detail("wanted   " + wanted);
    else
      writeCandidates(resolution, wanted);
    if (report.isVerbose && !need.name.empty() && need.name != wanted)
      detail("symbol   " + need.name);
    if (!need.references.empty())
      detail(fmt::format(
          "needed by {}{}{}", firstFew(referrersOf(need.references), limit(3)),
          need.usedAt ? fmt::format(", at {}:{}", need.usedAt->file, need.usedAt->line) : "",
          need.isInferred ? " (inferred from unreadable /GL code)" : ""));
    if (!resolution.candidates().empty())
      detail("defined in " + resolution.candidates().front().definition.object.text());
    else if (resolution.definition && report.isVerbose)
      detail(fmt::format("defined in {}, as {}", resolution.definition->object.text(),
                         resolution.kind == SymbolKind::Unknown ? "unknown"
                                                                : kindName(resolution.kind)));
    if (symbol.declaration)
      detail(fmt::format("declared at {}:{}", symbol.declaration->file, symbol.declaration->line));
  }

  void writeDifference(StringRef label, StringRef wanted, StringRef defined) {
    Difference difference = markDifference(printable(wanted), printable(defined));
    detail(label.str() + difference.wanted);
    detail("defined  " + difference.defined);
    if (difference.wanted != difference.defined)
      detail("         " + difference.marks);
  }

  void writeCandidates(const Resolution &resolution, StringRef wanted) {
    ArrayRef<Twin> candidates = resolution.candidates();
    std::string defined = printable(demangle(candidates.front().definition.name));
    // Across machines, the two may differ only in what the demangler does not print.
    bool readAlike = wanted == defined && !resolution.need.name.empty();
    if (readAlike)
      writeDifference("wanted   ", resolution.need.name, candidates.front().definition.name);
    else
      writeDifference("wanted   ", wanted, defined);
    size_t shown =
        limit(resolution.verdict == Verdict::NotInstantiated ? limits.names : limits.candidates);
    for (const Twin &other : candidates.take_front(shown).drop_front())
      detail("defined  " + markDifference(wanted, demangle(other.definition.name)).defined);
    if (candidates.size() > shown)
      detail(fmt::format("         and {} more", candidates.size() - shown));
  }

  // Piped, a diff must keep its bytes to apply. On a terminal it must not steer that.
  void writeDiff() {
    if (report.diff.empty())
      return;
    startParagraph();
    hasWritten = true;
    if (!out.is_displayed()) {
      out << report.diff;
      return;
    }
    for (StringRef text : splitLines(report.diff)) {
      llvm::SmallVector<StringRef> cells;
      text.rtrim("\r\n").split(cells, '\t');
      llvm::interleave(cells, out, [&](StringRef cell) { out << printable(cell); }, "\t");
      out << '\n';
    }
  }

  const Report &report;
  bool hasColour;
  llvm::raw_ostream &out;
  Limits limits = report.isBrief ? briefLimits : Limits();
  bool hasWritten = false;
  bool hasDoubts = false;
  /// The ids that the reader may want to look up.
  std::set<StringRef> topics;
};

} // namespace

std::string oneLineOn(const ReportedSymbol &symbol) {
  std::string text = fmt::format("{}: {}", demangledText(symbol.resolution.need), symbol.reason);
  if (ArrayRef<Twin> twins = symbol.resolution.candidates(); !twins.empty())
    text += fmt::format(" The library has {}.", demangle(twins.front().definition.name));
  return text;
}

void writeText(const Report &report, bool hasColour, llvm::raw_ostream &out) {
  TextWriter(report, hasColour, out).write();
}

} // namespace defsmith
