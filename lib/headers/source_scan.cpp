#include "headers/source_scan.h"

#include "headers/header_set.h"
#include "headers/tokens.h"
#include "support/parallel.h"
#include "support/read_file.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

using headers::Token;
using Statement = ArrayRef<Token>;

int nestingOf(StringRef token) {
  return int{token == "(" || token == "<" || token == "["} -
         int{token == ")" || token == ">" || token == "]"} - 2 * int{token == ">>"};
}

// `list` starts at the opening bracket.
template <typename Range>
size_t countParameters(const Range &list) {
  size_t count = 0;
  int depth = 0;
  for (StringRef token : list) {
    depth += nestingOf(token);
    if (depth <= 0)
      break;
    count += count == 0 ? token != "(" && token != "void" : depth == 1 && token == ",";
  }
  return count;
}

struct WantedEntity {
  size_t position;
  const Shape *shape;
  /// Its scopes, then its own identifier.
  Tokens path;
};

/// By the entity's own identifier, without a destructor's tilde.
using WantedEntities = llvm::StringMap<std::vector<WantedEntity>>;

bool mentionsAny(StringRef text, const WantedEntities &wanted) {
  auto isPart = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  while (!(text = text.drop_until(isPart)).empty()) {
    StringRef word = text.take_while(isPart);
    if (wanted.contains(word))
      return true;
    text = text.drop_front(word.size());
  }
  return false;
}

void addMacros(Statement words, std::vector<std::string> &macros) {
  for (const Token &word : words)
    if (word.isWord && word.text.size() > 2 && llvm::none_of(word.text, llvm::isLower))
      macros.push_back(word.text.str());
}

// Takes `A<T>::B::` and a tilde off the end of `before`, and gives them with `name`.
Tokens takeQualifiedName(Statement &before, StringRef name) {
  auto take = [&](StringRef text) {
    bool isThere = !before.empty() && before.back() == text;
    before = before.drop_back(isThere);
    return isThere;
  };
  Tokens path{(take("~") ? "~" : "") + name.str()};
  while (take("::")) {
    for (int depth = 0; !before.empty() && (depth < 0 || nestingOf(before.back().text) < 0);) {
      depth += nestingOf(before.back().text);
      before = before.drop_back();
    }
    if (before.empty() || !before.back().isWord)
      break;
    path.insert(path.begin(), before.back().text.str());
    before = before.drop_back();
  }
  return path;
}

class FileScanner {
public:
  FileScanner(StringRef path, StringRef text, const WantedEntities &wanted)
      : path(path), text(text), wanted(wanted) {}

  std::vector<std::pair<size_t, SourceMention>> run() {
    std::vector<Token> code = headers::lexTokens(text);
    std::erase_if(code, std::mem_fn(&Token::inDirective));
    size_t start = 0;
    for (auto [at, token] : llvm::enumerate(code)) {
      if (token != ";" && token != "{" && token != "}")
        continue;
      Statement statement = Statement(code).slice(start, at - start);
      start = at + 1;
      if (token == "}") {
        scopes.resize(std::max<size_t>(scopes.size() - 1, 1));
        continue;
      }
      Scope opened = token == "{" ? scopeOpenedBy(statement) : Scope{Scope::Body};
      if (scopes.back().kind != Scope::Body && opened.kind == Scope::Body)
        readStatement(statement, /*hasBraces=*/token == "{");
      if (token == "{")
        scopes.push_back(std::move(opened));
    }
    return std::move(found);
  }

private:
  struct Scope {
    enum Kind { Namespace, Class, Body } kind = Namespace;
    /// Its name and those of the scopes around it.
    Tokens path;
    std::vector<std::string> macros;
  };

  Scope scopeOpenedBy(Statement head) const {
    Scope scope{Scope::Body, scopes.back().path};
    if (scopes.back().kind == Scope::Body || head.empty())
      return scope;
    if (head.back().text.starts_with("\"C"))
      return {Scope::Namespace, scope.path};
    if (Statement names = head.drop_until([](auto &token) { return token == "namespace"; });
        !names.empty()) {
      for (const Token &name : names.drop_front())
        if (name.isWord)
          scope.path.push_back(name.text.str());
      return {Scope::Namespace, scope.path};
    }
    // The last key outside any brackets, since `template <class T>` may come first.
    Statement name;
    int depth = 0;
    for (auto [at, token] : llvm::enumerate(head)) {
      depth += nestingOf(token.text);
      if (depth == 0 && (token == "class" || token == "struct" || token == "union"))
        name = head.drop_front(at + 1).take_until(
            [](auto &word) { return word == ":" || word == "final" || word == "<"; });
    }
    if (name.empty() || !name.back().isWord || llvm::is_contained(name, ","))
      return scope;
    scope.kind = Scope::Class;
    scope.path.push_back(name.back().text.str());
    addMacros(name.drop_back(), scope.macros);
    return scope;
  }

  void readStatement(Statement statement, bool hasBraces) {
    int depth = 0;
    for (auto [at, token] : llvm::enumerate(statement)) {
      if (depth == 0 &&
          (token == "=" || token == "typedef" || token == "using" || token == "friend"))
        return;
      if (auto entities = depth == 0 ? wanted.find(token.text) : wanted.end();
          entities != wanted.end())
        for (const WantedEntity &entity : entities->second)
          readDeclarator(statement, at, hasBraces, entity);
      depth = std::max(depth + nestingOf(token.text), 0);
    }
  }

  // A using-directive, or a macro that opens a namespace, hides the outer scopes.
  static bool isPathOf(ArrayRef<std::string> written, ArrayRef<std::string> whole) {
    return written == whole || (written.size() > 1 && whole.take_back(written.size()) == written);
  }

  std::vector<std::string> conditionsAt(size_t offset) {
    if (!outline)
      outline = headers::outlineOf(text);
    std::vector<std::string> macros;
    for (const headers::Conditional &conditional : outline->conditionals)
      if (conditional.span.contains(offset))
        for (StringRef word : conditional.words)
          if (word != outline->guard && word != "defined" && !llvm::is_contained(macros, word))
            macros.push_back(word.str());
    return macros;
  }

  // The tokens are asked for in their order, so each count goes on from the last.
  unsigned lineOf(const Token &token) {
    line += StringRef(counted, token.text.begin() - counted).count('\n');
    counted = token.text.begin();
    return line;
  }

  void readDeclarator(Statement statement, size_t at, bool hasBraces, const WantedEntity &entity) {
    Statement before = statement.take_front(at);
    Statement after = statement.drop_front(at + 1);
    const Scope &scope = scopes.back();
    const Shape &shape = *entity.shape;
    bool isC = shape.mangling == Mangling::C;
    bool isInClass = scope.kind == Scope::Class;
    Tokens written = isC && !isInClass ? Tokens() : scope.path;
    llvm::append_range(written, takeQualifiedName(before, statement[at].text));
    bool isFunction = !after.empty() && after.front() == "(" && shape.kind != SymbolKind::Data;
    bool isVariable = shape.kind != SymbolKind::Code && !before.empty() &&
                      (after.empty() || StringRef("=[(,").contains(after.front().text)) &&
                      !isTypeTag(before.back().text);
    auto textOf = std::mem_fn(&Token::text);
    if (!isPathOf(written, entity.path) || (!isFunction && !isVariable) ||
        (isFunction && !isC && !llvm::is_contained(after, "...") &&
         countParameters(llvm::map_range(after, textOf)) != countParameters(shape.after)))
      return;

    auto says = [&](StringRef word) { return llvm::is_contained(before, word); };
    // A template and a plain function may share a name.
    if (isFunction && !isInClass && says("template") != llvm::is_contained(shape.name, "<"))
      return;
    SourceMention mention{.place = {path.str(), lineOf(statement[at])},
                          .isInHeader = headers::isHeaderName(path),
                          .isInternal = !isInClass && says("static"),
                          .macros = scope.macros};
    mention.isDefinition =
        isFunction ? hasBraces || after.back() == "default"
                   : !isInClass && (!says("extern") || hasBraces || llvm::is_contained(after, "="));
    for (const Token &word : before)
      if (word == "constexpr" ||
          (word.text.ends_with_insensitive("inline") &&
           !word.text.contains_insensitive("noinline") && !word.text.contains_insensitive("_no_") &&
           !word.text.contains_insensitive("never")))
        mention.inlineWord = word.text;
    mention.isInline = !mention.inlineWord.empty() || (isInClass && mention.isDefinition);
    if (mention.isDefinition)
      mention.conditions = conditionsAt(statement[at].text.begin() - text.begin());
    addMacros(before, mention.macros);
    // An export macro may hold the `extern`.
    if (!isFunction && mention.isInHeader && !llvm::is_contained(after, "="))
      mention.isDefinition = false;
    found.emplace_back(entity.position, std::move(mention));
  }

  StringRef path;
  StringRef text;
  const WantedEntities &wanted;
  const char *counted = text.begin();
  unsigned line = 1;
  std::optional<headers::Outline> outline;
  std::vector<Scope> scopes{1};
  std::vector<std::pair<size_t, SourceMention>> found;
};

} // namespace

bool isSourceOrHeader(StringRef path) {
  return headers::isHeaderName(path) ||
         llvm::is_contained<StringRef>({".c", ".cc", ".cpp", ".cxx", ".c++", ".cu"},
                                       llvm::sys::path::extension(path).lower());
}

std::vector<std::vector<SourceMention>> scanSources(ArrayRef<std::string> files,
                                                    ArrayRef<const Shape *> wanted) {
  WantedEntities entities;
  for (auto [position, shape] : llvm::enumerate(wanted)) {
    Tokens path = identifiersOf(shape->name);
    std::string word = StringRef(path.back()).ltrim('~').str();
    entities[word].push_back({position, shape, std::move(path)});
  }
  std::vector<std::vector<std::pair<size_t, SourceMention>>> byFile(files.size());
  runInParallel(files.size(), "Reading sources", [&](size_t i) {
    // Nobody gave these files, so one that cannot be read is no error.
    std::optional<Text> text = llvm::expectedToOptional(readTextFile(files[i]));
    if (text && mentionsAny(text->content, entities))
      byFile[i] = FileScanner(files[i], text->content, entities).run();
  });
  std::vector<std::vector<SourceMention>> mentions(wanted.size());
  for (auto &some : byFile)
    for (auto &[position, mention] : some)
      mentions[position].push_back(std::move(mention));
  return mentions;
}

} // namespace defsmith
