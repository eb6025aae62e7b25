// The file of accepted findings. Each line has an id and a pattern, such as
//
//     removed-export  kit.dll!kit::legacy::*   # Gone since 3.0.

#include "report/report.h"
#include "support/path.h"
#include "support/read_file.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

// After the start of a line, a comment's `#` follows a space. With a digit after it, it is an
// ordinal.
StringRef withoutComment(StringRef line) {
  line = line.trim();
  for (size_t at = line.find('#'); at != StringRef::npos; at = line.find('#', at + 1))
    if (at == 0 ||
        (llvm::isSpace(line[at - 1]) && llvm::none_of(line.substr(at + 1, 1), llvm::isDigit)))
      return line.take_front(at).rtrim();
  return line;
}

Expected<Acceptance> parseEntry(StringRef line) {
  auto [id, rest] = llvm::getToken(line);
  Acceptance entry;
  TRY_SET(entry.id, findingNamed(id));
  StringRef pattern = rest.trim();
  // The `!` of `operator!=` has no file name before it.
  if (auto [dll, name] = pattern.split('!'); pattern.contains('!') && dll.contains('.')) {
    entry.dll = dll.lower();
    pattern = name;
  }
  if (pattern.empty())
    return fail("a name or a pattern must follow '{}'; * stands for any", line);
  entry.name = pattern;
  return entry;
}

class Acceptor {
public:
  Acceptor(ArrayRef<Acceptance> entries, Machine machine)
      : isUsed(entries.size()), entries(entries), machine(machine) {}

  /// Takes the accepted files out of the finding, and returns whether none is left.
  bool accepts(ReportedFinding &finding) {
    if (!finding.symbol.empty() || !finding.exportName.empty())
      return matches(finding, {finding.symbol, finding.exportName,
                               qualifiedName(finding.symbol, machine), demangle(finding.symbol)});
    bool isDllAccepted = matchesFile(finding, finding.module);
    auto isAccepted = [&](StringRef file) { return matchesFile(finding, fileNameOf(file)); };
    llvm::erase_if(finding.otherFiles, isAccepted);
    if (!isAccepted(finding.file))
      return isDllAccepted;
    if (finding.otherFiles.empty())
      return true;
    finding.file = finding.otherFiles.front();
    finding.otherFiles.erase(finding.otherFiles.begin());
    finding.chain = {finding.file, finding.chain.back()};
    return isDllAccepted;
  }

  /// For each entry, whether it has matched.
  std::vector<bool> isUsed;

private:
  bool matchesFile(const ReportedFinding &finding, StringRef name) {
    return matches(finding, {name.lower()}, /*ignoresCase=*/true);
  }

  bool matches(const ReportedFinding &finding, ArrayRef<std::string> names,
               bool ignoresCase = false) {
    bool hasMatched = false;
    for (auto [position, entry] : llvm::enumerate(entries)) {
      if (entry.id != finding.id ||
          (!entry.dll.empty() && !matchesWildcard(entry.dll, StringRef(finding.module).lower())))
        continue;
      std::string pattern = ignoresCase ? StringRef(entry.name).lower() : entry.name;
      if (llvm::any_of(names, [&](StringRef name) {
            return !name.empty() && matchesWildcard(pattern, name);
          }))
        hasMatched = isUsed[position] = true;
    }
    return hasMatched;
  }

  ArrayRef<Acceptance> entries;
  Machine machine;
};

} // namespace

Expected<std::vector<Acceptance>> readAcceptances(StringRef path) {
  TRY_SET(Text text, readTextFile(path));
  std::vector<Acceptance> entries;
  unsigned number = 0;
  for (StringRef line : splitLines(text.content)) {
    ++number;
    if (line = withoutComment(line); line.empty())
      continue;
    TRY_SET(entries.emplace_back(), inFile(fmt::format("{}:{}", path, number), parseEntry(line)));
    entries.back().place = {path.str(), number};
  }
  return entries;
}

void applyAcceptances(Report &report, ArrayRef<Acceptance> entries) {
  if (entries.empty())
    return;
  Acceptor acceptor(entries, report.machine);
  size_t accepted = 0;
  for (ReportedFinding &finding : std::exchange(report.findings, {})) {
    if (acceptor.accepts(finding))
      ++accepted;
    else
      report.findings.push_back(std::move(finding));
  }
  report.summary["accepted"] = accepted;
  if (accepted > 0)
    report.notes.push_back(fmt::format("Left out as accepted: {}.", counted(accepted, "finding")));
  for (auto [position, entry] : llvm::enumerate(entries))
    if (!acceptor.isUsed[position])
      report.findings.push_back(
          {.id = FindingId::UnmatchedPattern,
           .message = fmt::format("No {} finding matches {}{}{}.", StringRef(typeOf(entry.id).name),
                                  entry.dll, entry.dll.empty() ? "" : "!", entry.name),
           .advice = "Correct the entry, or delete it so that it cannot hide a later break.",
           .file = entry.place.file,
           .line = entry.place.line});
}

} // namespace defsmith
