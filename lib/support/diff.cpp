// Patience diff: lines that occur once on each side anchor the comparison. It stays near linear
// when a list of 60,000 names is rewritten, where the shortest-edit algorithms go quadratic.

#include "support/diff.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

constexpr size_t contextLines = 3;

using Lines = ArrayRef<StringRef>;

struct Position {
  size_t before = 0;
  size_t after = 0;
};

struct Change {
  Position start;
  Position end;
};

// Git ends a line at "\n" alone.
std::vector<StringRef> gitLines(StringRef text) {
  std::vector<StringRef> lines;
  for (; !text.empty(); text = text.drop_front(lines.back().size()))
    lines.push_back(text.take_front(std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

std::vector<Position> uniqueCommonLines(Lines before, Lines after) {
  struct Seen {
    size_t inBefore = 0;
    size_t inAfter = 0;
    size_t afterIndex = 0;
  };
  llvm::DenseMap<StringRef, Seen> seen;
  for (StringRef line : before)
    ++seen[line].inBefore;
  for (size_t i = 0; i < after.size(); ++i) {
    Seen &line = seen[after[i]];
    ++line.inAfter;
    line.afterIndex = i;
  }
  std::vector<Position> common;
  for (size_t i = 0; i < before.size(); ++i)
    if (const Seen &line = seen[before[i]]; line.inBefore == 1 && line.inAfter == 1)
      common.push_back({i, line.afterIndex});
  return common;
}

std::vector<Position> longestRunInOrder(ArrayRef<Position> common) {
  std::vector<size_t> tails;
  std::vector<size_t> previous(common.size());
  for (size_t i = 0; i < common.size(); ++i) {
    auto pile =
        llvm::partition_point(tails, [&](size_t t) { return common[t].after < common[i].after; });
    previous[i] = pile == tails.begin() ? 0 : pile[-1];
    if (pile == tails.end())
      tails.push_back(i);
    else
      *pile = i;
  }
  std::vector<Position> run(tails.size());
  size_t index = tails.empty() ? 0 : tails.back();
  for (Position &anchor : llvm::reverse(run)) {
    anchor = common[index];
    index = previous[index];
  }
  return run;
}

void findChanges(Lines before, Lines after, Change range, int depth, std::vector<Change> &changes) {
  auto &[start, end] = range;
  auto bothRemain = [&range] {
    return range.start.before < range.end.before && range.start.after < range.end.after;
  };
  while (bothRemain() && before[start.before] == after[start.after])
    start = {start.before + 1, start.after + 1};
  while (bothRemain() && before[end.before - 1] == after[end.after - 1])
    end = {end.before - 1, end.after - 1};

  std::vector<Position> anchors;
  if (bothRemain() && depth < 8)
    anchors =
        longestRunInOrder(uniqueCommonLines(before.slice(start.before, end.before - start.before),
                                            after.slice(start.after, end.after - start.after)));
  // Lines that were edited in place leave those between them, such as blank ones, where they were.
  if (anchors.empty() && end.before - start.before == end.after - start.after)
    for (size_t i = 0; start.before + i < end.before; ++i)
      if (before[start.before + i] == after[start.after + i])
        anchors.push_back({i, i});
  if (anchors.empty()) {
    if (start.before < end.before || start.after < end.after)
      changes.push_back(range);
    return;
  }
  Position from = start;
  for (Position anchor : anchors) {
    Position at{start.before + anchor.before, start.after + anchor.after};
    findChanges(before, after, {from, at}, depth + 1, changes);
    from = {at.before + 1, at.after + 1};
  }
  findChanges(before, after, {from, end}, depth + 1, changes);
}

void appendLines(std::string &diff, char mark, Lines lines, size_t from, size_t to) {
  for (StringRef line : lines.slice(from, to - from))
    diff += fmt::format("{}{}{}", mark, line,
                        line.ends_with("\n") ? "" : "\n\\ No newline at end of file\n");
}

void appendHunk(std::string &diff, Lines before, Lines after, ArrayRef<Change> changes) {
  Position start = changes.front().start;
  Position end = changes.back().end;
  size_t leading = std::min(contextLines, start.before);
  size_t trailing = std::min(contextLines, before.size() - end.before);
  auto range = [&](size_t from, size_t to) {
    size_t count = to - from + leading + trailing;
    return fmt::format("{},{}", from - leading + (count > 0), count);
  };
  diff += fmt::format("@@ -{} +{} @@\n", range(start.before, end.before),
                      range(start.after, end.after));
  size_t shown = start.before - leading;
  for (const Change &change : changes) {
    appendLines(diff, ' ', before, shown, change.start.before);
    appendLines(diff, '-', before, change.start.before, change.end.before);
    appendLines(diff, '+', after, change.start.after, change.end.after);
    shown = change.end.before;
  }
  appendLines(diff, ' ', before, shown, shown + trailing);
}

// Git's spelling: C escapes inside quotes where needed, and a tab after a name with a space.
std::string headerName(StringRef side, StringRef path) {
  std::string name = side.str() + llvm::sys::path::convert_to_slash(path);
  std::string escaped;
  for (unsigned char c : name) {
    if (c < 0x20 || c == 0x7F || c == '"' || c == '\\')
      escaped += fmt::format("\\{:03o}", c);
    else
      escaped += static_cast<char>(c);
  }
  if (escaped != name)
    return '"' + escaped + '"';
  return path.contains(' ') ? name + '\t' : name;
}

} // namespace

std::string unifiedDiff(StringRef path, std::optional<StringRef> before, StringRef after) {
  std::vector<StringRef> oldLines = gitLines(before.value_or(""));
  std::vector<StringRef> newLines = gitLines(after);
  std::vector<Change> changes;
  findChanges(oldLines, newLines, {{}, {oldLines.size(), newLines.size()}}, 0, changes);
  if (changes.empty())
    return "";

  path = llvm::sys::path::remove_leading_dotslash(path).ltrim('/');
  std::string diff = fmt::format("--- {}\n+++ {}\n", before ? headerName("a/", path) : "/dev/null",
                                 headerName("b/", path));
  for (ArrayRef<Change> rest = changes; !rest.empty();) {
    size_t count = 1;
    while (count < rest.size() &&
           rest[count].start.before - rest[count - 1].end.before <= 2 * contextLines)
      ++count;
    appendHunk(diff, oldLines, newLines, rest.take_front(count));
    rest = rest.drop_front(count);
  }
  return diff;
}

} // namespace defsmith
