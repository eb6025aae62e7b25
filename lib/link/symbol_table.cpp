#include "link/symbol_table.h"

namespace defsmith {

using State = LinkSymbol::State;

const LinkSymbol *LinkSymbol::resolved() const {
  // Aliases may lead in a circle.
  constexpr int longestChain = 64;
  const LinkSymbol *symbol = this;
  for (int step = 0; symbol && step < longestChain; ++step, symbol = symbol->alias)
    if (symbol->isDefined())
      return symbol;
  return nullptr;
}

LinkSymbol &SymbolTable::operator[](StringRef name) {
  LinkSymbol *&symbol = byName[llvm::CachedHashStringRef(name)];
  if (!symbol)
    symbol = &symbols.emplace_back(LinkSymbol{.name = name});
  return *symbol;
}

void SymbolTable::define(LinkSymbol &symbol, State state, ObjectId id) {
  // An object's definition takes an import's place in silence, and never the other way round.
  bool collides = state == State::Import ? symbol.isDefined()
                                         : std::min(state, symbol.state) >= State::Inline &&
                                               std::max(state, symbol.state) == State::Strong;
  if (collides && symbol.owner != id)
    duplicates.push_back({symbol.name.str(), symbol.owner, id});
  if (collides || state <= symbol.state)
    return;
  symbol.state = state;
  symbol.owner = id;
  symbol.referrers = {};
}

void SymbolTable::addDefinitions(const Object &object, ObjectId id) {
  for (const Definition &definition : object.definitions) {
    if (definition.linkage == Linkage::Internal || definition.isWeakExternal)
      continue;
    define((*this)[definition.name],
           object.isShortImport                    ? State::Import
           : definition.linkage == Linkage::Strong ? State::Strong
           : definition.linkage == Linkage::Inline ? State::Inline
                                                   : State::Weak,
           id);
  }
  for (const auto &[name, fallback] : object.fallbacks) {
    LinkSymbol &symbol = (*this)[name];
    LinkSymbol &alias =
        fallback.empty() ? unnamed.emplace_back(LinkSymbol{name, State::Weak}) : (*this)[fallback];
    if (symbol.isDefined())
      continue;
    if (symbol.alias && symbol.alias != &alias)
      duplicates.push_back({name.str(), symbol.owner, id});
    symbol.alias = &alias;
    symbol.owner = id;
    symbol.referrers.push_back(id);
  }
}

bool SymbolTable::isSatisfied(const LinkSymbol &symbol) const {
  if (symbol.resolved())
    return true;
  StringRef plain = symbol.name;
  const LinkSymbol *local = consumeImportPrefix(plain) ? find(plain) : nullptr;
  return local && local->resolved();
}

} // namespace defsmith
