// The symbols of one modelled link: which are defined, by what, and which definitions collide.

#pragma once

#include "link/object_set.h"

#include <llvm/ADT/CachedHashString.h>

#include <deque>

namespace defsmith {

struct LinkSymbol {
  /// From the definition that gives way most readily to the one that allows no other.
  enum class State : uint8_t { Undefined, Weak, Import, Inline, Strong };

  StringRef name;
  State state = State::Undefined;
  /// An archive has been looked for that defines it.
  bool wasSought = false;
  /// An archive has been found that defines it.
  bool hasDefiner = false;
  /// The object that defines it, or else the one that gave it `alias`.
  ObjectId owner;
  /// Stands in for it while it is undefined: by a weak external, /ALTERNATENAME or decoration.
  LinkSymbol *alias = nullptr;
  /// Kept only while it is undefined.
  std::vector<ObjectId> referrers;

  bool isDefined() const { return state != State::Undefined; }
  /// Itself or the alias that is defined; null if neither is.
  const LinkSymbol *resolved() const;
};

struct DuplicateSymbol {
  std::string name;
  ObjectId first;
  ObjectId second;
};

class SymbolTable {
public:
  /// Finds or adds a symbol. Its name must outlive the table.
  LinkSymbol &operator[](StringRef name);
  LinkSymbol *find(StringRef name) const { return byName.lookup(llvm::CachedHashStringRef(name)); }

  /// Takes in what an object defines, and its weak externals.
  void addDefinitions(const Object &object, ObjectId id);

  /// Whether a reference to the symbol links. `__imp_f` does if the link itself has `f`.
  bool isSatisfied(const LinkSymbol &symbol) const;

  /// In the order in which the link met them.
  std::deque<LinkSymbol> symbols;
  std::vector<DuplicateSymbol> duplicates;

private:
  void define(LinkSymbol &symbol, LinkSymbol::State state, ObjectId id);

  llvm::DenseMap<llvm::CachedHashStringRef, LinkSymbol *> byName;
  /// The fallbacks that have no external name.
  std::deque<LinkSymbol> unnamed;
};

} // namespace defsmith
