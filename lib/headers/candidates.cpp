#include "headers/candidates.h"

#include "support/path.h"

namespace defsmith::headers {
namespace {

using Chosen = llvm::DenseSet<const Header *>;

// Few enough to parse them all, when a name does not turn up where it should.
constexpr size_t smallSet = 16;

HeaderList inOrder(const HeaderSet &set, const Chosen &chosen) {
  HeaderList list = set.all;
  llvm::erase_if(list, [&](const Header *header) { return !chosen.contains(header); });
  return list;
}

llvm::StringMap<HeaderList> headersByWord(const HeaderSet &set, ArrayRef<WantedName> names) {
  llvm::StringMap<HeaderList> mentions;
  for (const WantedName &name : names) {
    mentions[name.word];
    if (!name.scopes.empty())
      mentions[name.scopes.back()];
  }
  for (const Header *header : set.all)
    for (const auto &entry : header->outline.words)
      if (auto found = mentions.find(entry.first); found != mentions.end())
        found->second.push_back(header);
  return mentions;
}

// A macro or an alias can hide any of these words, so a test that would leave nothing is not
// applied.
void narrow(HeaderList &list, ArrayRef<std::string> anyOf) {
  auto lacks = [&](const Header *header) {
    return llvm::none_of(anyOf,
                         [&](StringRef word) { return header->outline.has(word, Mentioned); });
  };
  if (!llvm::all_of(list, lacks))
    llvm::erase_if(list, lacks);
}

HeaderList having(HeaderList list, StringRef word, uint8_t roles) {
  llvm::erase_if(list, [&](const Header *header) { return !header->outline.has(word, roles); });
  return list;
}

HeaderList likelyFor(const WantedName &name, const llvm::StringMap<HeaderList> &mentions) {
  StringRef scope = name.scopes.empty() ? "" : StringRef(name.scopes.back());
  const HeaderList &withWord = mentions.at(name.word);
  const HeaderList &withScope = scope.empty() ? withWord : mentions.at(scope);

  // A name does not say whether its scope is a class.
  HeaderList list = having(withScope, scope, ClassName);
  if (list.empty()) {
    list = having(withWord, name.word, NamespaceScope);
    if (name.word == "operator")
      narrow(list, name.operandClasses);
  } else {
    narrow(list, name.word);
    llvm::append_range(list,
                       having(having(withScope, name.word, OutOfLine), scope, NamespaceScope));
    if (name.isTemplateInstance)
      llvm::append_range(list, having(withScope, scope, Instantiated));
    // Then again, a namespace elsewhere may have the class's name.
    if (!name.scopes.empty() && name.word != scope && name.word != "operator")
      llvm::append_range(
          list, having(having(withWord, name.word, NamespaceScope), scope, NamespaceScope));
  }
  for (const std::string &outer : llvm::reverse(name.scopes))
    narrow(list, outer);
  return list;
}

// Token pasting makes FLAGS_verbose out of DECLARE(verbose), so any long enough piece counts.
void addPieces(llvm::StringSet<> &pieces, StringRef word) {
  constexpr size_t shortest = 3;
  pieces.insert(word);
  for (size_t length = shortest; length < word.size(); ++length) {
    pieces.insert(word.take_front(length));
    pieces.insert(word.take_back(length));
  }
}

} // namespace

HeaderList likelyHeaders(const HeaderSet &set, ArrayRef<WantedName> names) {
  if (llvm::any_of(names, [](const WantedName &name) { return name.word.empty(); }))
    return set.all;
  llvm::StringMap<HeaderList> mentions = headersByWord(set, names);
  Chosen chosen;
  for (const WantedName &name : names)
    for (const Header *header : likelyFor(name, mentions))
      chosen.insert(header);
  return inOrder(set, chosen);
}

HeaderList possibleHeaders(const HeaderSet &set, ArrayRef<WantedName> names) {
  if (set.all.size() <= smallSet)
    return names.empty() ? HeaderList() : set.all;
  llvm::StringSet<> pieces;
  for (const WantedName &name : names) {
    if (name.word != "operator")
      addPieces(pieces, name.word);
    else if (!name.scopes.empty())
      pieces.insert(name.scopes.back());
  }
  Chosen chosen;
  for (const Header *header : set.all)
    for (const auto &[word, use] : header->outline.words)
      if ((use.roles & InMacro) && pieces.contains(word))
        chosen.insert(header);
  return inOrder(set, chosen);
}

HeaderList includersOf(const HeaderSet &set, const HeaderList &included) {
  llvm::StringSet<> names;
  for (const Header *header : included)
    names.insert(fileNameOf(header->path));
  HeaderList list = set.all;
  llvm::erase_if(list, [&](const Header *header) {
    return llvm::none_of(header->outline.includedNames,
                         [&](StringRef name) { return names.contains(name); });
  });
  return list;
}

} // namespace defsmith::headers
