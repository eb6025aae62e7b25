#include "linklog/words.h"

#include "linklog/log_text.h"
#include "support/text.h"

namespace defsmith::linklog {
namespace {

using Kind = Word::Kind;

constexpr size_t npos = StringRef::npos;
constexpr size_t mostWords = 40;

bool isCName(StringRef text) {
  if (text.empty() || llvm::isDigit(text.front()) || llvm::none_of(text, llvm::isAlpha))
    return false;
  // Markdown's source escapes underscores.
  return text.count('\\') == text.count("\\_") &&
         llvm::all_of(text, [](char c) { return isNameCharacter(c) || c == '.' || c == '\\'; });
}

/// Markdown may have eaten the underscores of `__imp_`.
bool startsMangled(StringRef text) {
  text = text.take_front(64).ltrim("_*\\ ");
  if (text.consume_front("imp")) {
    text = text.ltrim("_*\\ ");
    text.consume_front("aux_");
  }
  return text.starts_with("?");
}

/// A code page that lacks a script leaves rows of question marks, which are no name.
bool isBareMangled(StringRef word) {
  return startsMangled(word) && word.contains("@@") && llvm::isASCII(word.take_front(4));
}

/// How much of another script `text` holds; zero if it has Latin letters. A lone letter after a
/// byte above ASCII may be the second half of a double-byte character, and so does not count.
size_t foreignWeight(StringRef text) {
  size_t weight = 0;
  bool mayBeSecondHalf = false;
  while (!text.empty()) {
    Character character = firstCharacter(text);
    bool isForeign = !llvm::isASCII(text.front()) || text.front() == '?';
    if (llvm::isAlpha(text.front()) && !mayBeSecondHalf)
      return 0;
    weight += character.isWide ? 3 : static_cast<size_t>(isForeign);
    mayBeSecondHalf = isForeign;
    text = text.drop_front(character.bytes);
  }
  return weight;
}

/// `(EC Symbol)` and its translations.
size_t arm64ECTagLength(StringRef text) {
  size_t end = text.take_front(24).find(')');
  if (!text.starts_with("(") || end == npos)
    return 0;
  StringRef tag = text.slice(1, end);
  bool isTag = tag.starts_with("EC ") || tag.starts_with("EC-") || tag.ends_with(" EC");
  return isTag ? end + 1 : 0;
}

/// What mail or a web page leaves of `_f@8`, which it takes for an address.
size_t hiddenCNameLength(StringRef text) {
  if (size_t end = text.take_front(24).find("protected]");
      end != npos && text.starts_with("[email"))
    return text.find(']') + 1;
  StringRef word =
      text.take_while([](char c) { return isNameCharacter(c) || c == '*' || c == '.'; });
  return word.contains("***@") ? word.size() : 0;
}

class Splitter {
public:
  explicit Splitter(const Message &message) : rest(message.sentence), project(message.project) {}

  Sentence split() {
    while (!(rest = rest.ltrim(" \t")).empty() && sentence.words.size() < mostWords) {
      if (size_t length = arm64ECTagLength(rest))
        rest = rest.drop_front(length);
      else if (rest.starts_with("\""))
        readQuoted();
      else if (StringRef mangled = takeBracketedName(); !mangled.empty())
        addUnquotedSymbol(mangled);
      else if (size_t hidden = hiddenCNameLength(rest))
        add(Kind::CName, take(hidden));
      else
        readBare();
    }
    sentence.isLatin = foreignTotal < 6;
    if (!sentence.isLatin)
      for (Word &word : sentence.words)
        if (word.kind == Kind::Plain)
          word.kind = Kind::CName;
    return std::move(sentence);
  }

private:
  StringRef take(size_t size) {
    StringRef taken = rest.take_front(size);
    rest = rest.substr(taken.size());
    return taken;
  }

  void add(Kind kind, StringRef spelling, StringRef demangled = {}) {
    bool mayBeProject =
        !project.empty() && kind != Kind::CxxSymbol && spelling.end() > project.begin();
    sentence.words.push_back({kind, spelling, demangled, mayBeProject});
  }

  /// `(?name)`, which may have been cut short, or broken by a space where a line wrapped.
  StringRef takeBracketedName() {
    if (!rest.starts_with("(") || !startsMangled(rest.drop_front()))
      return {};
    size_t end = rest.find_first_of("()\"", 1);
    if (end == npos || rest[end] != ')')
      end = rest.find_first_of(" \t\"(", 1);
    StringRef name = rest.slice(1, end);
    if (!name.contains('@'))
      return {};
    take(end);
    rest.consume_front(")");
    return name;
  }

  /// What mail leaves of a name that it took for an address.
  void skipHiddenName() {
    StringRef word = rest.take_until([](char c) { return c == ' ' || c == ')' || c == '"'; });
    if (word.contains("[email"))
      take(rest.take_front(256).find(')'));
    else if (word.contains('@') && (word.contains('*') || word.contains("..")))
      take(word.size());
    else
      return;
    rest.consume_front(")");
  }

  /// A declaration has quotes of its own in `extern "C"` and in a literal operator.
  size_t closingQuote() const {
    for (size_t end = rest.find('"'); end != npos; end = rest.find('"', end)) {
      StringRef before = rest.take_front(end).rtrim();
      if (before.ends_with("operator") && rest.substr(end).starts_with("\"\""))
        end += 2;
      else if (before.ends_with("extern") && rest.substr(end).starts_with("\"C\""))
        end += 3;
      else
        return end;
    }
    return npos;
  }

  void readQuoted() {
    // German and Japanese put a second pair around the text and the name together.
    bool isDoubled = take(rest.find_first_not_of('"')).size() > 1;
    StringRef text = take(closingQuote()).trim();
    bool isClosed = rest.consume_front("\"");
    if (isDoubled)
      rest.consume_front("\"");
    rest = rest.ltrim(' ');
    StringRef mangled = takeBracketedName();
    if (mangled.empty() && isBareMangled(text))
      add(Kind::CxxSymbol, text);
    else if (mangled.empty() && isClosed && isCName(text))
      add(Kind::CName, text);
    else if (!mangled.empty() || text.contains(' '))
      add(Kind::CxxSymbol, mangled.contains("**@") ? "" : mangled, text);
    if (mangled.empty())
      skipHiddenName();
    if (isDoubled)
      rest.consume_front("\"");
  }

  /// With the quotes gone, the declaration has been read as words; it starts with a keyword.
  void addUnquotedSymbol(StringRef mangled) {
    constexpr llvm::StringLiteral keywords[] = {
        "public", "private", "protected", "class",   "struct",   "enum",       "union",
        "const",  "void",    "bool",      "char",    "short",    "int",        "long",
        "float",  "double",  "signed",    "wchar_t", "unsigned", "__declspec", "__int64"};
    auto &words = sentence.words;
    auto start = words.end();
    for (auto word = words.end(); word != words.begin() && (word - 1)->kind != Kind::CxxSymbol;)
      if (llvm::is_contained(keywords, (--word)->spelling))
        start = word;
    words.erase(start, words.end());
    add(Kind::CxxSymbol, mangled);
  }

  void readBare() {
    size_t end = rest.find_first_of(" \t\"(", 1);
    StringRef word = take(end);
    if (isBareMangled(word))
      return add(Kind::CxxSymbol,
                 word.take_until([](char c) { return !llvm::isASCII(c); }).rtrim(".,;')`"));
    // Newer Korean joins two names, of which ARM64EC marks the second.
    if (size_t mark = word.find('#', 1); mark != npos && isCName(word) && word[mark - 1] != '_') {
      add(Kind::CName, word.take_front(mark));
      word = word.drop_front(mark);
    }
    addScripts(word);
  }

  /// Chinese puts no space after a name. Read in the wrong code page, it loses the space before it
  /// too, to a question mark.
  void addScripts(StringRef word) {
    size_t mark = word.find('?');
    if (mark != npos && foreignWeight(word.take_front(mark)) >= 3 &&
        word.substr(mark + 1).take_while(isNameCharacter).size() > 1) {
      addWord(word.take_front(mark + 1));
      word = word.drop_front(mark + 1);
    }
    StringRef name = word.take_while(isNameCharacter);
    StringRef tail = word.drop_front(name.size());
    size_t lostSpace = tail.find('?');
    if (name.empty() ||
        std::max(foreignWeight(tail), foreignWeight(tail.take_front(lostSpace))) < 3)
      return addWord(word);
    addWord(name);
    if (lostSpace == npos || foreignWeight(tail) > 0)
      return addWord(tail);
    addWord(tail.take_front(lostSpace + 1));
    addWord(tail.drop_front(lostSpace + 1));
  }

  void addWord(StringRef word) {
    foreignTotal += foreignWeight(word);
    StringRef bare = word.ltrim("'`*(").rtrim("'`*).,;:");
    if (bare.empty())
      return;
    if (!isCName(bare))
      return add(Kind::Other, bare);
    bool isSetOff = word.starts_with("'") || (afterComma && word.ends_with(","));
    afterComma = word.ends_with(",");
    bool isSpelledAsWord =
        llvm::isAlpha(bare.front()) && llvm::all_of(bare.drop_front(), llvm::isLower);
    add(isSetOff || !isSpelledAsWord ? Kind::CName : Kind::Plain, bare);
  }

  StringRef rest;
  StringRef project;
  Sentence sentence;
  size_t foreignTotal = 0;
  bool afterComma = false;
};

} // namespace

bool isNameCharacter(char c) { return llvm::isAlnum(c) || StringRef("_$@#").contains(c); }

bool isWholeCName(StringRef text) {
  // U+FFFD and the punctuation before U+2070 are what a wrong code page or an editor leaves.
  return llvm::all_of(StringRef(text),
                      [](char c) { return !llvm::isASCII(c) || isNameCharacter(c) || c == '.'; }) &&
         llvm::none_of(charactersOf(text), [](char32_t c) {
           return (c >= 0x80 && c < 0xC0) || (c >= 0x2000 && c < 0x2070) || c == 0xFFFD;
         });
}

Sentence splitSentence(const Message &message) { return Splitter(message).split(); }

} // namespace defsmith::linklog
