// Matching what a log has left of a symbol against the library's names. Each symbol in doubt files
// a key; one pass over the library collects the names with those keys; and a symbol takes a name
// only if no other fits as well. A name without a sign of damage is never touched.

#include "linklog/link_log.h"
#include "linklog/logged_name.h"
#include "linklog/passes.h"
#include "symbol/decoration.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

using namespace linklog;
using Names = std::vector<StringRef>;

/// A C name longer than this is not looked for in a joined word.
constexpr size_t longestCName = 256;

/// The same for link.exe's text and LLVM's, which differ in spaces and a few words.
std::string textKey(StringRef text) {
  std::string key;
  while (!text.empty()) {
    if (text.consume_front("destructor'"))
      key += "dtor'";
    else if (text.consume_front("constructor "))
      key += "ctor";
    else if (!text.consume_front("__ptr64") && !text.consume_front(" ")) {
      key += text.front();
      text = text.drop_front();
    }
  }
  return key;
}

/// Without what Markdown eats: `_`, `*` and a word in angle brackets.
std::string markdownProof(StringRef text) {
  std::string key;
  for (; !text.empty(); text = text.substr(1)) {
    if (text.front() == '<') {
      StringRef word =
          text.substr(1).take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
      if (text.substr(word.size() + 1).starts_with(">")) {
        text = text.substr(word.size() + 1);
        continue;
      }
    }
    if (text.front() != '_' && text.front() != '*')
      key += text.front();
  }
  return key;
}

bool showsMarkdown(StringRef text) {
  return llvm::any_of(identifiersOf(text),
                      [](StringRef word) {
                        return word == "cdecl" || word == "thiscall" || word == "_cdecl" ||
                               word == "_thiscall";
                      }) ||
         text.contains("char_traits,") || text.contains("char_traits >") ||
         text.contains("allocator >");
}

/// GitHub changes the case only after an `@`.
std::string caseProof(StringRef name) {
  size_t at = name.find('@');
  return name.take_front(at).str() + name.substr(at).lower();
}

std::string nameKey(StringRef name) { return markdownProof(caseProof(name)); }

/// The first identifier in a mangled name; empty if it takes a demangler to find.
StringRef leadingIdentifier(StringRef name) {
  name = name.drop_front();
  if (!name.consume_front("?$") && name.consume_front("?")) {
    // An operator's code, then its scope.
    name = name.substr(name.starts_with("__") ? 3 : name.starts_with("_") ? 2 : 1);
    name.consume_front("?$");
  }
  StringRef identifier = name.split('@').first;
  bool isPlain = llvm::all_of(identifier, [](char c) { return llvm::isAlnum(c) || c == '_'; });
  return isPlain && !identifier.empty() && !llvm::isDigit(identifier.front()) ? identifier : "";
}

/// The library's names that may fit some symbol, by key.
struct Candidates {
  /// Of the logged texts and names, without underscores: the filter before any demangling.
  llvm::StringSet<> identifiers;
  llvm::StringMap<Names> byText;
  llvm::StringMap<Names> byName;
  llvm::StringMap<Names> byCName;

  bool empty() const { return byText.empty() && byName.empty() && byCName.empty(); }

  /// The lists that `name` belongs in. It changes nothing, so several threads may call it.
  llvm::SmallVector<Names *, 2> listsFor(StringRef name) {
    llvm::SmallVector<Names *, 2> lists;
    auto look = [&](llvm::StringMap<Names> &map, StringRef key) {
      if (auto found = map.find(key); found != map.end())
        lists.push_back(&found->second);
    };
    if (!isMsvcMangled(name)) {
      look(byCName, name);
    } else {
      StringRef identifier = leadingIdentifier(name);
      bool isLiteral = name.starts_with("??_C@");
      if (isLiteral || (!identifier.empty() && !identifiers.contains(without(identifier, "_"))))
        return lists;
      if (!byName.empty())
        look(byName, nameKey(name));
    }
    if (std::optional<std::string> text = byText.empty() ? std::nullopt : tryDemangle(name))
      look(byText, markdownProof(textKey(*text)));
    return lists;
  }
};

/// The C names that a damaged one may stand for.
std::vector<std::string> cNamesFor(const LoggedSymbol &symbol) {
  StringRef name = symbol.name;
  std::vector<std::string> names;
  if (symbol.joined) {
    for (size_t size = 1; size < std::min(name.size(), longestCName); ++size)
      names.push_back(name.take_front(size).str());
  } else if (std::optional<StringRef> rest = behindEatenImportPrefix(name)) {
    names = {symbol.name, rest->str(), "_" + rest->str()};
  } else if (!name.empty() && !llvm::isASCII(name)) {
    names = {symbol.name};
  }
  return names;
}

Candidates keysOf(const LinkLog &log, Machine machine) {
  Candidates candidates;
  for (const LoggedSymbol &symbol : log.symbols) {
    if (!symbol.damaged && !symbol.name.empty())
      continue;
    for (StringRef identifier : identifiersOf(symbol.text))
      candidates.identifiers.insert(without(identifier, "_"));
    if (!symbol.text.empty())
      candidates.byText[markdownProof(textKey(symbol.text))];
    if (isMsvcMangled(symbol.name)) {
      candidates.identifiers.insert(without(leadingIdentifier(symbol.name), "_"));
      candidates.byName[nameKey(symbol.name)];
    }
    for (const std::string &name : cNamesFor(symbol))
      candidates.byCName[name];
  }
  for (const UnreadError &error : log.gaps.unread)
    for (const std::string &word : error.words)
      candidates.byCName[error.symbol.spelledAsEntry ? objectSpelling(word, machine) : word];
  return candidates;
}

bool isSubsequence(StringRef part, StringRef whole) {
  for (char c : whole)
    if (part.starts_with(StringRef(&c, 1)))
      part = part.drop_front();
  return part.empty();
}

/// Whether `name` is the logged one but for damage, and agrees with what is left of the text.
bool fitsDamagedName(const LoggedSymbol &symbol, StringRef name) {
  std::string logged = textKey(symbol.text);
  std::string own = textKey(demangle(name));
  bool differsOnlyInCase = caseProof(name) == caseProof(symbol.name);
  if (logged.empty() || logged == own)
    return differsOnlyInCase || !logged.empty();
  // Damage only takes from the text, but link.exe adds a `const` to a pointer variable.
  if (size_t added = logged.rfind("*const");
      added != std::string::npos && !symbol.text.ends_with(")"))
    logged.erase(added + 1, 5);
  return (differsOnlyInCase || showsMarkdown(symbol.text)) && isSubsequence(logged, own);
}

Names fitsByName(const LoggedSymbol &symbol, const Candidates &candidates) {
  Names names = candidates.byName.lookup(nameKey(symbol.name));
  // The demangler may merely not know the construct.
  if (const auto same = llvm::find(names, symbol.name); same != names.end() && !tryDemangle(*same))
    return {*same};
  llvm::erase_if(names, [&](StringRef name) { return !fitsDamagedName(symbol, name); });
  return names;
}

Names fitsByText(const LoggedSymbol &symbol, const Candidates &candidates) {
  std::string key = textKey(symbol.text);
  std::string start = nameKey(symbol.name);
  Names names = candidates.byText.lookup(markdownProof(key));
  bool mustBeExact = !showsMarkdown(symbol.text);
  llvm::erase_if(names, [&](StringRef name) {
    // The text does not show the machine, so what is left of a name cut short must agree too.
    std::string own = textKey(demangle(name));
    return (mustBeExact ? own != key : !isSubsequence(key, own)) ||
           !StringRef(nameKey(name)).starts_with(start);
  });
  return names;
}

bool isEntryPoint(StringRef name, Machine machine) {
  return llvm::is_contained(ArrayRef<StringRef>{"main", "wmain", "WinMain", "wWinMain", "DllMain"},
                            splitCName(name, machine).identifier);
}

Names fitsAsCName(const LoggedSymbol &symbol, const Candidates &candidates, Machine machine) {
  Names names;
  for (const std::string &name : cNamesFor(symbol))
    llvm::append_range(names, candidates.byCName.lookup(name));
  if (!symbol.joined)
    return names;
  StringRef whole = symbol.name;
  for (StringRef name : names)
    if (isEntryPoint(whole.drop_front(name.size()), machine))
      return {name};
  llvm::erase_if(names, [&](StringRef name) {
    StringRef rest = whole.drop_front(name.size());
    // In `tf_run_exmain`, the missing symbol is not the library's `tf_run`.
    bool hidesMain = rest.ends_with("main") && (rest.starts_with("_") || !rest.ends_with("_main"));
    return hidesMain || llvm::isDigit(rest.front());
  });
  return names;
}

void recoverSymbol(LoggedSymbol &symbol, const Candidates &candidates, Machine machine) {
  if (!symbol.damaged && !symbol.name.empty())
    return;
  Names names;
  if (isMsvcMangled(symbol.name))
    names = fitsByName(symbol, candidates);
  else if (!symbol.name.empty())
    names = fitsAsCName(symbol, candidates, machine);
  if (names.empty() && !symbol.text.empty())
    names = fitsByText(symbol, candidates);
  if (names.size() != 1)
    return;
  symbol.recovered = symbol.damaged && names[0] != symbol.name;
  symbol.imported |= symbol.recovered && !symbol.joined && behindEatenImportPrefix(symbol.name);
  symbol.name = names[0].str();
  symbol.damaged = symbol.joined = symbol.spelledAsEntry = false;
}

/// Takes the one word of the sentence that the library defines, if there is just one.
bool recoverUnread(const UnreadError &error, const Candidates &candidates, Machine machine,
                   LinkLog &log) {
  Names names;
  for (const std::string &word : error.words)
    llvm::append_range(names, candidates.byCName.lookup(error.symbol.spelledAsEntry
                                                            ? objectSpelling(word, machine)
                                                            : word));
  if (names.size() != 1)
    return false;
  LoggedSymbol &symbol = log.symbols.emplace_back(error.symbol);
  symbol.name = names[0].str();
  symbol.recovered = true;
  symbol.spelledAsEntry = false;
  return true;
}

} // namespace

void recoverNames(LinkLog &log, Machine machine, NameSearch search) {
  Candidates candidates = keysOf(log, machine);
  if (!candidates.empty())
    for (StringRef name :
         search([&](StringRef name) { return !candidates.listsFor(name).empty(); }))
      for (Names *list : candidates.listsFor(name))
        list->push_back(name);

  for (LoggedSymbol &symbol : log.symbols) {
    recoverSymbol(symbol, candidates, machine);
    if (symbol.spelledAsEntry && !symbol.damaged && machine != Machine::Unknown) {
      symbol.name = objectSpelling(symbol.name, machine);
      symbol.spelledAsEntry = false;
    }
  }
  llvm::erase_if(log.gaps.unread, [&](const UnreadError &error) {
    return recoverUnread(error, candidates, machine, log);
  });
  summarize(log);
}

} // namespace defsmith
