// The file of accepted findings. Each line has an id and a pattern, such as
//
//     removed-export  kit.dll!kit::legacy::*   # Gone since 3.0.

#include "report/report.h"
#include "support/path.h"
#include "support/read_file.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

// `#7` is an ordinal, so after the start of a line a comment needs a space on each side of its
// mark.
StringRef withoutComment(StringRef line) {
  line = line.trim();
  for (size_t at = line.find('#'); at != StringRef::npos; at = line.find('#', at + 1))
    if (at == 0 || (llvm::isSpace(line[at - 1]) && !llvm::isDigit(line.substr(at + 1).str()[0])))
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

// A finding about one export goes by each spelling of that. Any other goes by its DLL and its file.
struct Names {
  Names(const ReportedFinding &finding, Machine machine)
      : module(StringRef(finding.module).lower()),
        areFiles(finding.symbol.empty() && finding.exportName.empty()) {
    if (areFiles)
      all = {module, StringRef(fileNameOf(finding.file)).lower()};
    else
      all = {finding.symbol, finding.exportName, qualifiedName(finding.symbol, machine),
             demangle(finding.symbol)};
    llvm::erase(all, "");
  }

  bool match(const Acceptance &entry) const {
    std::string pattern = areFiles ? StringRef(entry.name).lower() : entry.name;
    return (entry.dll.empty() || matchesWildcard(entry.dll, module)) &&
           llvm::any_of(all, [&](StringRef name) { return matchesWildcard(pattern, name); });
  }

  std::string module;
  bool areFiles;
  std::vector<std::string> all;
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
  std::vector<bool> isUsed(entries.size());
  size_t accepted = std::erase_if(report.findings, [&](const ReportedFinding &finding) {
    Names names(finding, report.machine);
    bool isAccepted = false;
    for (auto [position, entry] : llvm::enumerate(entries))
      if (entry.id == finding.id && names.match(entry))
        isAccepted = isUsed[position] = true;
    return isAccepted;
  });
  report.summary["accepted"] = accepted;
  if (accepted > 0)
    report.notes.push_back(fmt::format("Left out as accepted: {}.", counted(accepted, "finding")));
  for (auto [position, entry] : llvm::enumerate(entries))
    if (!isUsed[position])
      report.findings.push_back(
          {.id = FindingId::UnmatchedPattern,
           .message = fmt::format("No {} finding matches {}{}{}.", StringRef(typeOf(entry.id).name),
                                  entry.dll, entry.dll.empty() ? "" : "!", entry.name),
           .advice = "Correct the entry, or delete it so that it cannot hide a later break.",
           .file = entry.place.file,
           .line = entry.place.line});
}

} // namespace defsmith
