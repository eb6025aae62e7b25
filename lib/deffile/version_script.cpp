#include "deffile/version_script.h"

#include "support/limits.h"
#include "support/read_file.h"
#include "support/text.h"

namespace defsmith {
namespace {

constexpr llvm::StringLiteral punctuation = "{};:";

struct Token {
  StringRef text;
  unsigned line = 0;
  bool isQuoted = false;

  bool is(StringRef word) const { return !isQuoted && text == word; }
  bool isName() const { return isQuoted || text.size() != 1 || !punctuation.contains(text[0]); }
};

// A word takes in `::`, but not the `:` of `global:`.
size_t wordLength(StringRef text) {
  size_t length = 0;
  while (length < text.size()) {
    StringRef rest = text.substr(length);
    if (rest.starts_with("::"))
      length += 2;
    else if (llvm::isSpace(rest[0]) || StringRef("{};:\"#").contains(rest[0]) ||
             rest.starts_with("/*"))
      break;
    else
      ++length;
  }
  return std::max<size_t>(length, 1);
}

// The length of the token, comment or space that `text` starts with.
Expected<size_t> pieceLength(StringRef text, unsigned line) {
  if (text.starts_with("#"))
    return std::min(text.find_first_of("\r\n"), text.size());
  if (text.starts_with("/*")) {
    size_t end = text.find("*/", 2);
    if (end == StringRef::npos)
      return fail("line {}: a comment is not closed", line);
    return end + 2;
  }
  size_t length = wordLength(text);
  if (text.starts_with("\"")) {
    size_t end = text.find_first_of("\"\n", 1);
    if (end == StringRef::npos || text[end] != '"')
      return fail("line {}: a quote is not closed", line);
    length = end + 1;
  }
  if (length > limits::nameBytes)
    return fail("line {}: a name is longer than the limit of {} KiB", line,
                limits::nameBytes >> 10);
  return length;
}

Expected<std::vector<Token>> tokenize(StringRef text) {
  std::vector<Token> tokens;
  for (unsigned line = 1; !text.empty();) {
    TRY_SET(size_t length, pieceLength(text, line));
    StringRef piece = text.take_front(length);
    if (piece.starts_with("\""))
      tokens.push_back({piece.drop_front().drop_back(), line, /*isQuoted=*/true});
    else if (!llvm::isSpace(piece[0]) && !piece.starts_with("#") && !piece.starts_with("/*"))
      tokens.push_back({piece, line});
    if (tokens.size() > limits::listWords)
      return fail("longer than the limit of {} words", withCommas(limits::listWords));
    line += piece.count('\n');
    text = text.drop_front(length);
  }
  return tokens;
}

// Nothing if the word has a wildcard that no backslash escapes.
std::optional<std::string> asLiteral(StringRef word) {
  std::string literal;
  for (size_t i = 0; i < word.size(); ++i) {
    if (word[i] == '\\' && i + 1 < word.size())
      ++i;
    else if (StringRef("*?[").contains(word[i]))
      return std::nullopt;
    literal += word[i];
  }
  return literal;
}

class Parser {
public:
  explicit Parser(ArrayRef<Token> tokens) : rest(tokens) {}

  Expected<std::vector<VersionPattern>> parse() {
    if (rest.empty())
      return fail("not a version script: it is empty");
    // A linker script wraps the versions in VERSION { }, but a version may have that name too.
    bool isWrapped =
        isAt(0, "VERSION") && isAt(1, "{") && (isAt(2, "{") || (isAt(3, "{") && !isAt(2, "}")));
    if (isWrapped)
      skip(2);
    while (!rest.empty() && !(isWrapped && isAt(0, "}")))
      TRY(parseVersion());
    if (isWrapped) {
      TRY(expect("}"));
      takeIf(";");
    }
    if (!rest.empty())
      return unexpected("the end");
    return std::move(patterns);
  }

private:
  bool isAt(size_t offset, StringRef word) const {
    return offset < rest.size() && rest[offset].is(word);
  }

  void skip(size_t count) {
    lastLine = rest[count - 1].line;
    rest = rest.drop_front(count);
  }

  bool takeIf(StringRef word) {
    if (!isAt(0, word))
      return false;
    skip(1);
    return true;
  }

  bool isAtName() const { return !rest.empty() && rest.front().isName(); }

  Error unexpected(StringRef wanted) const {
    if (rest.empty())
      return fail("line {}: the version script ends where {} should be", lastLine, wanted);
    return fail("line {}: '{}' stands where {} should be in a version script", rest.front().line,
                rest.front().text.take_front(60), wanted);
  }

  Error expect(StringRef word) {
    return takeIf(word) ? Error::success() : unexpected(fmt::format("'{}'", word));
  }

  // `[name] { ... } [parent...] ;`
  Error parseVersion() {
    if (isAtName())
      skip(1);
    TRY(expect("{"));
    size_t first = patterns.size();
    TRY(parseBody());
    std::stable_partition(patterns.begin() + first, patterns.end(),
                          [](const VersionPattern &pattern) { return pattern.isGlobal; });
    while (isAtName())
      skip(1);
    return expect(";");
  }

  // Blocks nest without bound, so they are kept on a stack and not in calls.
  Error parseBody() {
    bool isGlobal = true;
    std::vector<bool> blockIsCxx{false};
    while (!blockIsCxx.empty()) {
      bool isInBlock = blockIsCxx.size() > 1;
      if (takeIf("}")) {
        blockIsCxx.pop_back();
        if (isInBlock)
          TRY(endItem());
      } else if (!isInBlock && isAt(1, ":") && (isAt(0, "global") || isAt(0, "local"))) {
        isGlobal = isAt(0, "global");
        skip(2);
      } else if (isAt(0, "extern") && rest.size() > 1 && rest[1].isQuoted) {
        TRY_SET(bool isCxx, openBlock());
        blockIsCxx.push_back(isCxx);
      } else {
        TRY(parsePattern(isGlobal, blockIsCxx.back()));
      }
    }
    return Error::success();
  }

  // Returns whether its language is C++.
  Expected<bool> openBlock() {
    StringRef language = rest[1].text;
    skip(2);
    if (!language.equals_insensitive("C") && !language.equals_insensitive("C++"))
      return fail(R"(line {}: extern "{}" is neither "C" nor "C++")", lastLine,
                  language.take_front(60));
    TRY(expect("{"));
    return language.size() > 1;
  }

  Error parsePattern(bool isGlobal, bool isCxx) {
    if (!isAtName())
      return unexpected("a name or '}'");
    const Token &token = rest.front();
    std::optional<std::string> literal = token.isQuoted ? token.text.str() : asLiteral(token.text);
    patterns.push_back(
        {literal.value_or(token.text.str()), isGlobal, isCxx, literal.has_value(), token.line});
    skip(1);
    return endItem();
  }

  Error endItem() { return isAt(0, "}") ? Error::success() : expect(";"); }

  ArrayRef<Token> rest;
  unsigned lastLine = 1;
  std::vector<VersionPattern> patterns;
};

} // namespace

Expected<std::vector<VersionPattern>> parseVersionScript(StringRef bytes) {
  TRY_SET(Text text, decodeText(bytes));
  TRY(checkLineLengths(text.content));
  TRY_SET(std::vector<Token> tokens, tokenize(text.content));
  return Parser(tokens).parse();
}

} // namespace defsmith
