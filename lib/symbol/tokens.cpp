#include "symbol/tokens.h"

namespace defsmith {
namespace {

bool isWordCharacter(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '$' || !llvm::isASCII(c);
}

// Quotes nest: `void `anonymous namespace'::f(void)'.
size_t quotedLength(StringRef text) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    depth += (text[i] == '`') - (text[i] == '\'');
    if (depth == 0)
      return i + 1;
  }
  return text.size();
}

// The length of what follows the word `operator`.
size_t operatorLength(StringRef text) {
  if (text.starts_with("()"))
    return 2;
  // In `operator<<int>` the second bracket opens the template arguments of `operator<`.
  if (text.starts_with("<<") && text.size() > 2 && !StringRef("(<= ").contains(text[2]))
    return 1;
  for (StringRef symbol : {"<=>", "<<=", "<<", "<=", "<"})
    if (text.starts_with(symbol))
      return symbol.size();
  // A conversion's type runs up to the parameters; any other operator ends at a bracket.
  return std::min(text.find_first_of(text.starts_with(" ") ? "(" : "(<"), text.size());
}

size_t tokenLength(StringRef text) {
  if (text.starts_with("`"))
    return quotedLength(text);
  for (StringRef whole : {"::", "(anonymous namespace)", "decltype(auto)", "..."})
    if (text.starts_with(whole))
      return whole.size();
  for (StringRef invented : {"<lambda_", "<unnamed-", "<auto>", "<decltype-auto>"})
    if (text.starts_with(invented))
      return std::min(text.find('>'), text.size() - 1) + 1;

  size_t prefix = text.starts_with("~") ? 1 : 0;
  for (StringRef modifier : {"unsigned ", "signed "})
    if (text.starts_with(modifier))
      prefix = modifier.size();
  if (text.starts_with("long double"))
    prefix = StringRef("long ").size();
  size_t length = prefix + text.drop_front(prefix).take_while(isWordCharacter).size();
  if (text.take_front(length) == "operator")
    return length + operatorLength(text.drop_front(length));
  return std::max<size_t>(length, 1);
}

} // namespace

Tokens tokenize(StringRef declaration) {
  Tokens tokens;
  for (StringRef rest = declaration.ltrim(); !rest.empty(); rest = rest.ltrim()) {
    if (rest.starts_with("[abi:")) {
      rest = rest.split(']').second;
      continue;
    }
    StringRef token = rest.take_front(tokenLength(rest));
    rest = rest.drop_front(token.size());
    // Microsoft's tools print this on every pointer, and LLVM on none.
    if (token != "__ptr64")
      tokens.push_back(token.str());
  }
  return tokens;
}

bool isWord(StringRef token) {
  return token.size() > 1 ? token != "::" && token != "..."
                          : !token.empty() && isWordCharacter(token.front());
}

bool isCallingConvention(StringRef token) {
  return llvm::is_contained<StringRef>({"__cdecl", "__stdcall", "__thiscall", "__fastcall",
                                        "__vectorcall", "__clrcall", "__regcall", "__pascal"},
                                       token);
}

bool isTypeTag(StringRef token) {
  return token == "class" || token == "struct" || token == "union" || token == "enum";
}

size_t skipTemplateArguments(ArrayRef<std::string> tokens, size_t open) {
  int depth = 0;
  for (size_t i = open; i < tokens.size(); ++i) {
    depth += (tokens[i] == "<") - (tokens[i] == ">");
    if (depth == 0)
      return i + 1;
  }
  return tokens.size();
}

size_t skipQualifiedName(ArrayRef<std::string> tokens, size_t start) {
  for (size_t end = start + 1;; end += 2) {
    // A template constructor of a class template has two lists: Box<int>::Box<int><char>.
    while (end < tokens.size() && tokens[end] == "<")
      end = skipTemplateArguments(tokens, end);
    if (end + 1 >= tokens.size() || tokens[end] != "::" || !isWord(tokens[end + 1]))
      return end;
  }
}

} // namespace defsmith
