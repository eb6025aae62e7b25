#include "deffile/list_edit.h"

namespace defsmith {
namespace {

constexpr llvm::StringLiteral defaultIndent = "    ";

struct Splice {
  Span span;
  std::string text;
};

std::string applySplices(StringRef content, std::vector<Splice> splices) {
  llvm::stable_sort(splices, [](auto &a, auto &b) { return a.span.begin < b.span.begin; });
  std::string result;
  size_t copied = 0;
  // A word may follow a closing quote at once, and must not run into what is now before it.
  auto append = [&](StringRef text, size_t from) {
    if (!text.empty() && !result.empty() && !llvm::isSpace(result.back()) &&
        content.take_front(from).ends_with("\"") && !llvm::isSpace(text.front()) &&
        !StringRef("=;").contains(text.front()))
      result += ' ';
    result += text;
  };
  for (const Splice &splice : splices) {
    append(content.slice(copied, splice.span.begin), copied);
    append(splice.text, splice.span.begin);
    copied = std::max(copied, splice.span.end);
  }
  append(content.substr(copied), copied);
  return result;
}

std::string quotedIfNeeded(StringRef name) {
  bool needsQuotes = isReservedWord(name) || name.find_first_of(" =,;") != StringRef::npos;
  return needsQuotes ? fmt::format("\"{}\"", name) : name.str();
}

// The white space before `offset`, if nothing else precedes it on its line.
std::optional<StringRef> indentBefore(StringRef content, size_t offset) {
  StringRef before = content.take_front(offset).rtrim(" \t");
  if (!before.empty() && !before.ends_with("\n") && !before.ends_with("\r"))
    return std::nullopt;
  return content.slice(before.size(), offset);
}

// Where the line's own text ends, if only a comment or nothing follows `offset` on it.
std::optional<size_t> lineEndAfter(StringRef content, size_t offset) {
  size_t next = content.find_first_not_of(" \t", offset);
  if (next != StringRef::npos && !StringRef(";\r\n").contains(content[next]))
    return std::nullopt;
  return std::min(content.find_first_of("\r\n", offset), content.size());
}

// An entry's whole line goes with it, unless that holds something else too, such as a comment.
Span spanToRemove(StringRef content, const ListEntry &entry) {
  std::optional<StringRef> indent = indentBefore(content, entry.whole.begin);
  StringRef after = content.substr(entry.whole.end).ltrim(" \t");
  bool endsLine = after.empty() || after.consume_front("\r\n") || after.consume_front("\n") ||
                  after.consume_front("\r");
  if (!indent || !endsLine)
    return entry.whole;
  return {entry.whole.begin - indent->size(), content.size() - after.size()};
}

std::string changeEntries(const ExportList &list, const ListEdit &edit) {
  std::vector<Splice> splices;
  auto erase = [&](Span span) { splices.push_back({span, ""}); };
  for (const ListEntry &entry : list.entries) {
    if (edit.remove.contains(entry.name)) {
      erase(spanToRemove(list.text.content, entry));
      continue;
    }
    if (auto renamed = edit.rename.find(entry.name); renamed != edit.rename.end())
      splices.push_back({entry.nameSpan, quotedIfNeeded(renamed->second)});
    if (auto target = edit.retarget.find(entry.name);
        target != edit.retarget.end() && entry.target.empty())
      splices.push_back(
          {entry.nameSpan, quotedIfNeeded(entry.name) + "=" + quotedIfNeeded(target->second)});
    if (edit.add.contains(entry.name))
      llvm::for_each(entry.privateSpans, erase);
    auto tag = edit.retag.find(entry.name);
    if (tag == edit.retag.end() || tag->second == entry.isData)
      continue;
    if (entry.isData)
      llvm::for_each(entry.dataSpans, erase);
    else
      splices.push_back({{entry.whole.end, entry.whole.end}, " DATA"});
  }
  return applySplices(list.text.content, std::move(splices));
}

// The entries that new ones join, and the offset that they follow if there are none.
struct Run {
  ArrayRef<ListEntry> entries;
  size_t start = 0;
  bool mustStaySorted = false;
};

Run runToJoin(const ExportList &list) {
  StringRef content = list.text.content;
  ArrayRef<ListEntry> entries = list.entries;
  size_t open = content.rfind("keep-sorted start");
  size_t close = content.find("keep-sorted end", open);
  if (open == StringRef::npos || close == StringRef::npos || close < *list.exportsEnd)
    return {entries, *list.exportsEnd};
  return {entries.drop_while([&](const ListEntry &e) { return e.whole.begin < open; })
              .take_while([&](const ListEntry &e) { return e.whole.begin < close; }),
          // With skip_lines=1, the block starts above EXPORTS.
          std::max(content.find_first_of("\r\n", open), *list.exportsEnd), /*mustStaySorted=*/true};
}

using Order = bool (*)(StringRef, StringRef);

// Null if the entries are in no known order.
Order orderOf(const Run &run) {
  constexpr Order orders[] = {
      [](StringRef a, StringRef b) { return a < b; },
      [](StringRef a, StringRef b) { return a.compare_insensitive(b) < 0; }};
  for (Order order : orders)
    if (llvm::is_sorted(run.entries, [&](auto &a, auto &b) { return order(a.name, b.name); }))
      return order;
  return run.mustStaySorted ? orders[0] : nullptr;
}

std::string insertEntries(const ExportList &list, std::vector<std::pair<StringRef, bool>> added) {
  StringRef content = list.text.content;
  StringRef lineEnd = lineEndOf(content);
  Run run = runToJoin(list);
  Order order = orderOf(run);
  auto precedes = [&](auto &a, auto &b) { return order(a.first, b.first); };
  if (order && !llvm::is_sorted(added, precedes))
    llvm::stable_sort(added, precedes);

  std::vector<Splice> splices;
  size_t next = order ? 0 : run.entries.size();
  for (auto [name, isData] : added) {
    while (next < run.entries.size() && !order(name, run.entries[next].name))
      ++next;
    const ListEntry *neighbour = run.entries.empty() ? nullptr : &run.entries[next - (next > 0)];
    StringRef indent = defaultIndent;
    if (neighbour)
      indent = indentBefore(content, neighbour->whole.begin).value_or(defaultIndent);
    std::string entry = formatEntry(name, isData);

    if (neighbour && next == 0) {
      size_t at = neighbour->whole.begin;
      splices.push_back({{at, at}, fmt::format("{}{}{}", entry, lineEnd, indent)});
      continue;
    }
    // After the entry before, not before the next: a comment belongs to what follows it.
    size_t after = neighbour ? neighbour->whole.end : run.start;
    size_t at = lineEndAfter(content, after).value_or(after);
    if (splices.empty() || splices.back().span.begin != at)
      splices.push_back({{at, at}});
    splices.back().text.append(lineEnd).append(indent).append(entry);
  }
  return applySplices(content, std::move(splices));
}

std::string withExportsStatement(StringRef content, StringRef module) {
  StringRef lineEnd = lineEndOf(content);
  StringRef body = content.rtrim('\x1A');
  std::string text = body.str();
  if (!body.empty() && !body.ends_with("\n") && !body.ends_with("\r"))
    text += lineEnd;
  if (!module.empty() && body.trim().empty())
    text += fmt::format("LIBRARY {}{}", quotedIfNeeded(module), lineEnd);
  return fmt::format("{}EXPORTS{}{}", text, lineEnd, content.substr(body.size()));
}

// Each step parses what the one before wrote, which also proves that it wrote a valid list.
Expected<ExportList> reparse(const ExportList &old, StringRef content) {
  TRY_SET(std::string bytes, encodeText(content, old.text.encoding));
  return parseExportList(bytes);
}

auto meaningOf(const ListEntry &entry) {
  return std::tie(entry.name, entry.target, entry.exportedAs, entry.ordinal, entry.noName,
                  entry.isPrivate, entry.isData);
}

bool keepsEntries(const ExportList &before, const llvm::DenseSet<StringRef> &names,
                  const ExportList &after) {
  auto isOld = [&](const ListEntry &entry) { return names.contains(entry.name); };
  return llvm::equal(
      before.entries, llvm::make_filter_range(after.entries, isOld),
      [](const ListEntry &a, const ListEntry &b) { return meaningOf(a) == meaningOf(b); });
}

} // namespace

bool canBeListed(StringRef name) {
  bool readsAsOrdinal = name.starts_with("@") && (name.size() == 1 || llvm::isDigit(name[1]));
  return !name.empty() && !readsAsOrdinal &&
         llvm::none_of(name, [](unsigned char c) { return c < ' ' || c == '"' || c == 0x7F; });
}

std::string formatEntry(StringRef name, bool isData) {
  return quotedIfNeeded(name) + (isData ? " DATA" : "");
}

Expected<std::string> editExportList(StringRef bytes, const ListEdit &edit) {
  if (!edit.module.empty() && !canBeListed(edit.module))
    return fail("an export list cannot hold the name '{}'", edit.module);
  TRY_SET(ExportList list, parseExportList(bytes));
  if (std::string changed = changeEntries(list, edit); changed != list.text.content) {
    TRY_SET(list, reparse(list, changed));
  }

  llvm::DenseSet<StringRef> listed;
  for (const ListEntry &entry : list.entries)
    listed.insert(entry.name);
  std::vector<std::pair<StringRef, bool>> added;
  for (const auto &[name, isData] : edit.add) {
    if (!canBeListed(name))
      return fail("an export list cannot hold the name '{}'", name);
    if (!listed.contains(name))
      added.emplace_back(name, isData);
  }
  if (added.empty() && !bytes.empty())
    return encodeText(list.text.content, list.text.encoding);

  if (!list.exportsEnd) {
    TRY_SET(list, reparse(list, withExportsStatement(list.text.content, edit.module)));
  }
  size_t expected = list.entries.size() + added.size();
  TRY_SET(std::string edited,
          encodeText(insertEntries(list, std::move(added)), list.text.encoding));
  if (bytes.empty())
    return edited;
  // An entry such as `@1` is a name where it comes first, and an ordinal after another.
  std::optional<ExportList> after = llvm::expectedToOptional(parseExportList(edited));
  if (!after || after->entries.size() != expected || !keepsEntries(list, listed, *after))
    return fail("a new entry would change how the text next to it is read. Put names that start "
                "with @ and a digit in quotes, and keep each entry and statement on its own line");
  return edited;
}

} // namespace defsmith
