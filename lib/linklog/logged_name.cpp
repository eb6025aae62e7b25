#include "linklog/logged_name.h"

#include "linklog/words.h"
#include "symbol/decoration.h"
#include "symbol/demangle.h"

namespace defsmith::linklog {
namespace {

/// A damaged name can still be well formed: GitHub gives `@std` the case of a user's name, and
/// Markdown turns `_N` (bool) into `N` (double). The text beside it then tells.
bool contradicts(StringRef text, StringRef demangled) {
  llvm::StringSet<> exact;
  llvm::StringSet<> bare;
  for (StringRef word : identifiersOf(demangled)) {
    exact.insert(word);
    bare.insert(without(word, "_"));
  }
  llvm::StringSet<> logged;
  for (StringRef word : identifiersOf(text)) {
    logged.insert(without(word, "_"));
    if (exact.contains(word))
      continue;
    if (word == "bool" || word == "__int64" || word == "wchar_t")
      return true;
    bool keptUnderscores = word.contains('_') && exact.contains(without(word, "_"));
    if (keptUnderscores || exact.contains(word.ltrim('_')) || exact.contains(word.rtrim('_')))
      return true;
  }
  // The same identifier may occur twice in a name, and be changed only once.
  llvm::StringSet<> loggedFolded;
  for (StringRef word : logged.keys())
    loggedFolded.insert(word.lower());
  return llvm::any_of(bare.keys(), [&](StringRef word) {
    return !logged.contains(word) && loggedFolded.contains(word.lower());
  });
}

bool isDamaged(StringRef name, StringRef text) {
  if (!isMsvcMangled(name))
    return behindEatenImportPrefix(name) || !isWholeCName(name);
  std::optional<std::string> demangled = tryDemangle(name);
  // A hashed name has no text of its own, and link.exe repeats a name that it cannot demangle.
  bool isComparable = !name.starts_with("??@") && !text.contains("@@");
  return !demangled || (isComparable && contradicts(text, *demangled));
}

/// C++/CLI calls a native function through a thunk, whose name is the function's with a mark.
void takeNativeName(LoggedSymbol &symbol) {
  if (size_t mark = symbol.name.find("@@$$J0YA");
      mark == symbol.name.find('@') && mark != std::string::npos) {
    symbol.name = symbol.name.substr(1, mark - 1);
    symbol.spelledAsEntry = true;
  } else if (mark = symbol.name.find("@$$F");
             mark != std::string::npos && !tryDemangle(symbol.name)) {
    symbol.name.erase(mark + 1, 3);
  }
}

} // namespace

LoggedSymbol loggedSymbol(StringRef name, StringRef text) {
  LoggedSymbol symbol;
  StringRef declaration = text.ltrim("_*");
  symbol.imported = declaration.consume_front("declspec(dllimport)");
  symbol.text = (symbol.imported ? declaration : text).trim().str();

  std::string whole = without(name, " \t\\");
  name = whole;
  symbol.imported |= consumeImportPrefix(name);
  if (size_t start = name.find('?'); start != StringRef::npos) {
    symbol.imported |= name.take_front(start).contains("imp");
    name = name.drop_front(start);
  }
  // Markdown's bold, as some editors write it.
  symbol.imported |= name.consume_front("**imp**") || name.consume_front("imp**");
  symbol.name = withoutArm64ECMark(name);
  takeNativeName(symbol);
  symbol.damaged = name.empty() || isDamaged(symbol.name, symbol.text);
  return symbol;
}

std::optional<StringRef> behindEatenImportPrefix(StringRef name) {
  if (name.consume_front("_imp_") || name.consume_front("imp_"))
    return name;
  return std::nullopt;
}

std::vector<StringRef> identifiersOf(StringRef text) {
  auto isPart = [](char c) {
    return llvm::isAlnum(c) || c == '_' || c == '$' || !llvm::isASCII(c);
  };
  std::vector<StringRef> words;
  while (!(text = text.drop_until(isPart)).empty()) {
    words.push_back(text.take_while(isPart));
    text = text.drop_front(words.back().size());
  }
  return words;
}

std::string without(StringRef text, StringRef characters) {
  std::string result = text.str();
  std::erase_if(result, [&](char c) { return characters.contains(c); });
  return result;
}

} // namespace defsmith::linklog
