#include "headers/outline.h"

#include "headers/tokens.h"

namespace defsmith::headers {
namespace {

using Tokens = ArrayRef<Token>;

bool looksLikeMacro(const Token &token) {
  return token.isWord && llvm::none_of(token.text, llvm::isLower);
}

bool contains(Tokens tokens, StringRef text) { return llvm::is_contained(tokens, text); }

void give(Outline &outline, Tokens tokens, Role role) {
  for (const Token &token : tokens)
    if (token.isWord)
      outline.words[token.text].roles |= role;
}

// Macros and attributes may stand on either side of the name, so every word before the bases
// counts.
void readClassHead(Outline &outline, Tokens head) {
  int depth = 0;
  bool isAfterKey = false;
  for (const Token &token : head) {
    if (depth == 0 && isAfterKey && token == ":")
      return;
    if (depth == 0 && isAfterKey)
      give(outline, token, ClassName);
    isAfterKey |= depth == 0 && (token == "class" || token == "struct" || token == "union");
    depth += int{token == "(" || token == "<"} - int{token == ")" || token == ">"} -
             2 * int{token == ">>"};
    depth = std::max(depth, 0);
  }
}

void readNamespaceScope(Outline &outline, Tokens statement) {
  give(outline, statement, NamespaceScope);
  for (size_t at = 0; at + 1 < statement.size(); ++at) {
    Tokens rest = statement.drop_front(at + 1);
    if (statement[at] == "template" && (rest[0] != "<" || (rest.size() > 1 && rest[1] == ">")))
      give(outline, rest, Instantiated);
    else if (statement[at] == "~" || (statement[at] == "::" && rest.size() > 1 &&
                                      (rest[1] == "(" || rest[0] == "operator")))
      give(outline, rest.take_front(), OutOfLine);
    else if (looksLikeMacro(statement[at].text.size() > 1 ? statement[at] : Token{}) &&
             rest[0] == "(")
      give(outline, rest.take_until([](const Token &token) { return token == ")"; }), InMacro);
  }
}

bool opensNamespace(Tokens head) {
  return contains(head, "namespace") || (head.size() >= 2 && head[head.size() - 2] == "extern");
}

void readCode(Outline &outline, Tokens code) {
  std::vector<bool> isNamespace;
  size_t depth = 0; // Braces other than a namespace's.
  bool balanced = true;
  size_t start = 0;
  for (auto [at, token] : llvm::enumerate(code)) {
    if (token.isWord)
      ++outline.words[token.text].count;
    if (token != ";" && token != "{" && token != "}" && at + 1 < code.size())
      continue;
    Tokens statement = code.slice(start, at - start);
    start = at + 1;
    outline.hasDeclarations |=
        (token == ";" || contains(statement, "(")) && !statement.empty() &&
        !llvm::is_contained({"namespace", "using", "typedef"}, statement.front().text);
    if (depth == 0 || contains(statement, "friend"))
      readNamespaceScope(outline, statement);
    if (token == "{") {
      readClassHead(outline, statement);
      isNamespace.push_back(opensNamespace(statement));
      depth += !isNamespace.back();
    } else if (token == "}" && isNamespace.empty()) {
      balanced = false;
    } else if (token == "}") {
      depth -= !isNamespace.back();
      isNamespace.pop_back();
    }
  }
  // The branches of an #if can each open a brace. Then the depth says nothing.
  if (!balanced || !isNamespace.empty())
    give(outline, code, NamespaceScope);
}

bool startsConstant(const Token &token) {
  return token.isWord &&
         llvm::any_of(
             std::array{"constexpr", "constinit", "const_init", "consteval", "static_assert"},
             [&](StringRef sign) { return token.text.contains_insensitive(sign); });
}

void readConstants(Outline &outline, Tokens code) {
  for (size_t at = 0; at < code.size(); ++at) {
    if (!startsConstant(code[at]))
      continue;
    for (int depth = 0; at + 1 < code.size(); ++at) {
      const Token &next = code[at + 1];
      if (next != "(")
        give(outline, code[at], InConstant);
      depth += int{code[at] == "{"} - int{code[at] == "}"};
      bool endsBody = code[at] == "}" && next != "," && next != ")" && next != "{";
      if (depth <= 0 && (code[at] == ";" || endsBody))
        break;
    }
  }
}

void findConditionals(Outline &outline, StringRef text, Tokens tokens) {
  struct Open {
    size_t begin;
    bool isNegative;
    bool isInElse = false;
    bool hasFallback = false;
    std::vector<StringRef> words;
  };
  std::vector<Open> open;
  for (size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (!tokens[at].startsDirective)
      continue;
    StringRef keyword = tokens[at + 1].text;
    size_t offset = tokens[at].text.begin() - text.begin();
    bool isLast = at + 2 == tokens.size();
    if (keyword.starts_with("if"))
      open.push_back({offset, keyword == "ifndef" || (!isLast && tokens[at + 2] == "!")});
    if (open.empty())
      continue;
    Open &part = open.back();
    part.isInElse |= keyword.starts_with("el");
    part.hasFallback |= part.isInElse && (keyword == "include" || keyword == "define");
    if (keyword.starts_with("if") || keyword.starts_with("elif"))
      for (size_t next = at + 2;
           next < tokens.size() && tokens[next].inDirective && !tokens[next].startsDirective;
           ++next)
        if (tokens[next].isWord && tokens[next] != "defined")
          part.words.push_back(tokens[next].text);
    if (keyword != "endif")
      continue;
    outline.conditionals.push_back({{part.begin, offset}, std::move(part.words)});
    if (!part.hasFallback && !(part.isNegative && isLast))
      outline.optionalParts.push_back({part.begin, offset});
    open.pop_back();
  }
}

void readDirective(Outline &outline, StringRef text, Tokens line) {
  if (line.size() < 3)
    return;
  if (line[1] == "include") {
    StringRef path = StringRef(line[2].text.begin(), line.back().text.end() - line[2].text.begin());
    path = path.trim("<>\"");
    outline.includedNames.push_back(path.substr(path.find_last_of("/\\") + 1));
  } else if (line[1] == "define") {
    Tokens body = line.drop_front(3);
    give(outline, body, InMacro);
    if (!body.empty() && body[0] == "(" && body[0].text.begin() == line[2].text.end())
      return;
    MacroDefinition &macro = outline.macros.emplace_back(line[2].text);
    macro.offset = line[2].text.begin() - text.begin();
    for (const Token &token : body)
      if (token.isWord || token.text.starts_with("\""))
        macro.words.push_back(token.text);
  }
}

StringRef guardOf(ArrayRef<Tokens> preamble) {
  preamble = preamble.drop_while([](Tokens line) { return contains(line, "pragma"); });
  if (preamble.size() < 2 || preamble[1].size() < 3 || preamble[1][1] != "define")
    return {};
  StringRef name = preamble[1][2].text;
  bool isTest = contains(preamble[0], "ifndef") || contains(preamble[0], "!");
  return isTest && contains(preamble[0], name) ? name : StringRef();
}

// A comment that starts on the directive's line may end on a later one.
size_t endOfLine(StringRef text, const Token &last) {
  size_t at = last.text.end() - text.begin();
  while (text.substr(at).ltrim(" \t").starts_with("/*"))
    at = std::min(text.find("*/", at), text.size() - 2) + 2;
  return std::min(text.find('\n', at), text.size() - 1) + 1;
}

// After the last unconditional #include that precedes all code; failing that, after the guard.
void placeInclude(Outline &outline, StringRef text, ArrayRef<Tokens> preamble, bool guardEndsLate) {
  int depth = 0;
  int topDepth = guardEndsLate ? 1 : 0;
  for (Tokens line : preamble) {
    StringRef keyword = line.size() > 1 ? line[1].text : "";
    depth += int{keyword.starts_with("if")} - int{keyword == "endif"};
    if (depth > topDepth)
      continue;
    // An .inc file, such as protobuf's port_def.inc, sets up macros for the code after it.
    bool isInclude =
        keyword == "include" && !contains(line, "inc") && !line.back().text.ends_with(".inc\"");
    bool isGuard = contains(line, "once") || (keyword == "define" && contains(line, outline.guard));
    if (isInclude || (isGuard && !outline.includeFollowsAnother)) {
      outline.includeOffset = endOfLine(text, line.back());
      outline.includeFollowsAnother = isInclude;
    }
  }
}

} // namespace

Outline outlineOf(StringRef text) {
  Outline outline;
  std::vector<Token> tokens = lexTokens(text);
  give(outline, tokens, Mentioned);
  outline.banner = tokens.empty() ? text : text.take_front(tokens[0].text.begin() - text.begin());

  std::vector<Token> code;
  std::vector<Tokens> preamble;
  for (Tokens rest = tokens; !rest.empty();) {
    size_t length = 1;
    if (rest[0].inDirective) {
      while (length < rest.size() && rest[length].inDirective && !rest[length].startsDirective)
        ++length;
      readDirective(outline, text, rest.take_front(length));
      if (code.empty())
        preamble.push_back(rest.take_front(length));
    } else {
      code.push_back(rest[0]);
    }
    rest = rest.drop_front(length);
  }
  readCode(outline, code);
  readConstants(outline, code);
  findConditionals(outline, text, tokens);

  // `#ifndef X`, `#define X`, `#endif` only gives X a default.
  bool isDefault = preamble.size() > 2 && contains(preamble[2], "endif");
  outline.guard = isDefault ? StringRef() : guardOf(preamble);
  placeInclude(outline, text, preamble, !outline.guard.empty());
  return outline;
}

} // namespace defsmith::headers
