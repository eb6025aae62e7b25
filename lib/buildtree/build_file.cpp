#include "buildtree/build_file.h"

#include "support/path.h"

namespace defsmith {
namespace {

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

StringRef quoteOf(StringRef text) {
  return text.take_front(text.starts_with(R"(""")") || text.starts_with("'''") ? 3 : 1);
}

// The length of the string that `text` starts with; 0 if it never ends.
size_t stringLength(StringRef text) {
  StringRef quote = quoteOf(text);
  for (size_t i = quote.size(); i < text.size(); ++i) {
    if (text[i] == '\\')
      i += text.substr(i + 1).starts_with("\r\n") ? 2 : 1;
    else if (text.substr(i).starts_with(quote))
      return i + quote.size();
    else if (text[i] == '\n' && quote.size() == 1)
      break;
  }
  return 0;
}

size_t tokenLength(StringRef text) {
  if (text.front() == '"' || text.front() == '\'')
    return stringLength(text);
  if (text.starts_with("=="))
    return 2;
  return std::max<size_t>(1, text.take_while(isWordCharacter).size());
}

Expected<std::vector<BuildToken>> tokenize(StringRef content) {
  auto failAt = [&](StringRef place, StringRef problem) {
    return fail("line {}: {}", content.take_front(place.data() - content.data()).count('\n') + 1,
                problem);
  };
  std::vector<BuildToken> tokens;
  std::vector<StringRef> open;
  for (StringRef rest = content.ltrim(); !rest.empty(); rest = rest.ltrim()) {
    if (rest.front() == '#') {
      rest = rest.drop_until([](char c) { return c == '\n'; });
      continue;
    }
    StringRef text = rest.take_front(tokenLength(rest));
    if (text.empty())
      return failAt(rest, "this string never ends");
    if (size_t kind = StringRef(")]}").find(text.front()); kind != StringRef::npos) {
      if (open.empty() || open.back().front() != "([{"[kind])
        return failAt(text, "this bracket closes nothing of its kind");
      open.pop_back();
    }
    tokens.push_back({text, static_cast<unsigned>(open.size())});
    if (StringRef("([{").contains(text.front()))
      open.push_back(text);
    rest = rest.drop_front(text.size());
  }
  if (!open.empty())
    return failAt(open.back(), "this bracket is never closed");
  return tokens;
}

std::vector<BuildAttribute> splitAttributes(ArrayRef<BuildToken> tokens) {
  std::vector<BuildAttribute> attributes;
  while (!tokens.empty()) {
    ArrayRef<BuildToken> one = tokens.take_until(
        [](const BuildToken &token) { return token.depth == 1 && token.text == ","; });
    tokens = tokens.drop_front(std::min(one.size() + 1, tokens.size()));
    if (one.size() > 2 && one[1].text == "=")
      attributes.push_back({one[0].text, one.drop_front(2).vec()});
    else if (!one.empty())
      attributes.push_back({"", one.vec()});
  }
  return attributes;
}

} // namespace

StringRef BuildToken::string() const {
  size_t quotes = quoteOf(text).size();
  return isString() ? text.drop_front(quotes).drop_back(quotes) : "";
}

const BuildAttribute *BuildRule::find(StringRef attribute) const {
  auto found = llvm::find_if(attributes, [&](auto &other) { return other.name == attribute; });
  return found == attributes.end() ? nullptr : &*found;
}

StringRef BuildRule::name() const {
  const BuildAttribute *attribute = find("name");
  return attribute ? attribute->string() : "";
}

Expected<std::vector<BuildRule>> parseBuildFile(StringRef content) {
  TRY_SET(std::vector<BuildToken> tokens, tokenize(content));
  std::vector<BuildRule> rules;
  for (size_t i = 1; i < tokens.size(); ++i) {
    StringRef kind = tokens[i - 1].text;
    if (tokens[i].depth != 0 || tokens[i].text != "(" || !isWordCharacter(kind.front()))
      continue;
    ArrayRef<BuildToken> inside =
        ArrayRef(tokens).drop_front(i + 1).take_while([](auto &token) { return token.depth > 0; });
    StringRef variable = i > 2 && tokens[i - 2].text == "=" ? tokens[i - 3].text : "";
    i += inside.size() + 1;
    StringRef text =
        content.slice(kind.begin() - content.begin(), tokens[i].text.end() - content.begin());
    rules.push_back({kind, text, splitAttributes(inside), variable});
  }
  return rules;
}

std::vector<BuildRule> rulesIn(StringRef content) {
  return llvm::expectedToOptional(parseBuildFile(content)).value_or(std::vector<BuildRule>());
}

const BuildRule *findRule(ArrayRef<BuildRule> rules, StringRef name) {
  const auto *found = llvm::find_if(rules, [&](auto &rule) { return rule.name() == name; });
  return found == rules.end() ? nullptr : found;
}

std::string buildFileIn(StringRef folder) {
  for (StringRef name : {"BUILD.bazel", "BUILD"})
    if (std::string path = joinPath(folder, name); pathExists(path) && !isFolder(path))
      return path;
  return "";
}

} // namespace defsmith
