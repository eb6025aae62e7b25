#include "deffile/export_list.h"

#include "support/limits.h"
#include "support/read_file.h"

namespace defsmith {
namespace {

// The last five date from 16-bit Windows; link.exe warns about them and goes on.
constexpr llvm::StringLiteral statements[] = {
    "LIBRARY", "NAME",        "EXPORTS",  "HEAPSIZE", "STACKSIZE", "VERSION",  "SECTIONS",
    "STUB",    "DESCRIPTION", "SEGMENTS", "IMPORTS",  "EXETYPE",   "PROTMODE", "CODE"};

constexpr llvm::StringLiteral attributes[] = {"NONAME",   "PRIVATE",      "DATA", "CONSTANT",
                                              "EXPORTAS", "RESIDENTNAME", "BASE"};

struct Token {
  StringRef text;
  Span span;
  unsigned line = 0;
  bool isQuoted = false;

  bool is(StringRef keyword) const { return !isQuoted && text == keyword; }
  bool isStatement() const {
    return !isQuoted && (llvm::is_contained(statements, text) || text.starts_with("STUB:"));
  }
  bool isName() const {
    return isQuoted || !(isReservedWord(text) || text.starts_with("=") || text == ",");
  }
};

size_t wordLength(StringRef text) {
  if (text.starts_with("=="))
    return 2;
  if (text.starts_with("=") || text.starts_with(","))
    return 1;
  return std::min(text.find_first_of(" \t\v\f\r\n=,;\x1A"), text.size());
}

Error tokenizeLine(StringRef content, StringRef rest, unsigned line, std::vector<Token> &tokens) {
  // Ctrl+Z ends a file that `copy` has joined.
  for (; !(rest = rest.ltrim(" \t\v\f\r\n\x1A")).empty() && !rest.starts_with(";");) {
    bool isQuoted = rest.starts_with("\"");
    if (isQuoted && rest.find('"', 1) == StringRef::npos)
      return fail("line {}: a quote is not closed", line);
    size_t length = isQuoted ? rest.find('"', 1) + 1 : wordLength(rest);
    if (length > limits::nameBytes)
      return fail("line {}: a name is longer than the limit of {} KiB", line,
                  limits::nameBytes >> 10);
    if (tokens.size() == limits::listWords)
      return fail("longer than the limit of {} words", withCommas(limits::listWords));
    size_t begin = rest.data() - content.data();
    tokens.push_back({isQuoted ? rest.slice(1, length - 1) : rest.take_front(length),
                      {begin, begin + length},
                      line,
                      isQuoted});
    // A description is free text, often in single quotes.
    if (tokens.back().is("DESCRIPTION"))
      break;
    rest = rest.drop_front(length);
  }
  return Error::success();
}

std::optional<uint64_t> parseNumber(StringRef text) {
  uint64_t number = 0;
  unsigned radix = text.consume_front_insensitive("0x") ? 16 : 10;
  if (text.getAsInteger(radix, number))
    return std::nullopt;
  return number;
}

class Parser {
public:
  Parser(ArrayRef<Token> tokens, ExportList &list) : rest(tokens), list(list) {}

  Error parse() {
    while (!rest.empty()) {
      const Token &keyword = take();
      if (keyword.is("EXPORTS")) {
        list.exportsEnd = keyword.span.end;
        while (!rest.empty() && !rest.front().isStatement())
          TRY(parseEntry());
      } else if (keyword.isStatement() || keyword.is("DATA")) {
        parseOtherStatement(keyword);
      } else {
        return fail("line {}: not an export list: '{}' stands where LIBRARY or EXPORTS should",
                    keyword.line, keyword.text.take_front(60));
      }
    }
    return Error::success();
  }

private:
  const Token &take() {
    last = &rest.front();
    rest = rest.drop_front();
    return *last;
  }

  bool takeIf(StringRef keyword) {
    if (rest.empty() || !rest.front().is(keyword))
      return false;
    take();
    return true;
  }

  Expected<std::string> takeName() {
    if (rest.empty() || !rest.front().isName() || rest.front().text.empty()) {
      const Token &at = rest.empty() ? *last : rest.front();
      return fail("line {}: a name is missing {} '{}'", at.line, rest.empty() ? "after" : "before",
                  at.text);
    }
    return take().text.str();
  }

  void parseOtherStatement(const Token &keyword) {
    if ((keyword.is("LIBRARY") || keyword.is("NAME")) && !rest.empty() && rest.front().isName())
      list.module = take().text;
    bool spansLines = keyword.is("SECTIONS") || keyword.is("SEGMENTS") || keyword.is("IMPORTS");
    while (!rest.empty() && !rest.front().isStatement() &&
           (spansLines || rest.front().line == last->line))
      take();
  }

  // `@8` and `@ 8` are ordinals, but `@f@8` is the next entry, a fastcall function.
  Expected<bool> takeOrdinal(ListEntry &entry) {
    if (rest.empty() || rest.front().isQuoted)
      return false;
    StringRef text = rest.front().text;
    if (!text.consume_front("@") || (!text.empty() && !llvm::isDigit(text.front())))
      return false;
    take();
    if (text.empty() && !rest.empty())
      text = take().text;
    std::optional<uint64_t> number = parseNumber(text);
    if (!number || *number == 0 || *number > 0xFFFF)
      return fail("line {}: '{}' is not an ordinal from 1 to 65535", last->line, text);
    entry.ordinal = *number;
    return true;
  }

  Expected<bool> takeAttribute(ListEntry &entry) {
    size_t before = last->span.end;
    auto taken = [&](unsigned line) {
      return Span{last->line == line ? before : last->span.begin, last->span.end};
    };
    unsigned line = last->line;
    if (takeIf("NONAME")) {
      entry.noName = true;
    } else if (takeIf("PRIVATE")) {
      entry.isPrivate = true;
      entry.privateSpans.push_back(taken(line));
    } else if (takeIf("DATA") || takeIf("CONSTANT")) {
      entry.isData = true;
      entry.dataSpans.push_back(taken(line));
    } else if (takeIf("==") || takeIf("EXPORTAS")) {
      TRY_SET(entry.exportedAs, takeName());
    } else if (!takeIf("RESIDENTNAME")) {
      return takeOrdinal(entry);
    }
    return true;
  }

  Error parseEntry() {
    ListEntry entry;
    TRY_SET(entry.name, takeName());
    entry.line = last->line;
    entry.nameSpan = last->span;
    if (takeIf("=")) {
      TRY_SET(entry.target, takeName());
    }
    for (bool more = true; more;) {
      TRY_SET(more, takeAttribute(entry));
    }
    entry.whole = {entry.nameSpan.begin, last->span.end};
    list.entries.push_back(std::move(entry));
    return Error::success();
  }

  ArrayRef<Token> rest;
  const Token *last = nullptr;
  ExportList &list;
};

} // namespace

bool isReservedWord(StringRef word) {
  return !word.empty() && llvm::isUpper(word.front()) &&
         (llvm::is_contained(statements, word) || llvm::is_contained(attributes, word) ||
          word.starts_with("STUB:"));
}

Expected<ExportList> parseExportList(StringRef bytes) {
  ExportList list;
  TRY_SET(list.text, decodeText(bytes));
  StringRef content = list.text.content;
  TRY(checkLineLengths(content));

  std::vector<StringRef> lines = splitLines(content);
  std::vector<Token> tokens;
  tokens.reserve(std::min(2 * lines.size(), limits::listWords));
  unsigned number = 0;
  for (StringRef line : lines)
    TRY(tokenizeLine(content, line, ++number, tokens));
  list.entries.reserve(std::min<size_t>(number, tokens.size()));
  TRY(Parser(tokens, list).parse());
  return list;
}

Expected<ExportList> readExportList(StringRef path) {
  TRY_SET(std::string bytes, readTextBytes(path));
  return inFile(path, parseExportList(bytes));
}

ExportTable exportTableOf(const ExportList &list, StringRef path) {
  ExportTable table{.path = path.str(), .source = ExportSource::List, .module = list.module};
  table.exports.reserve(list.entries.size());
  for (const ListEntry &entry : list.entries)
    table.exports.push_back({.name = entry.name,
                             .symbol = entry.isForwarder() ? "" : entry.target,
                             .forwarder = entry.isForwarder() ? entry.target : "",
                             .ordinal = entry.ordinal,
                             .kind = entry.isData ? SymbolKind::Data : SymbolKind::Code,
                             .noName = entry.noName,
                             .isPrivate = entry.isPrivate,
                             .line = entry.line});
  return table;
}

} // namespace defsmith
