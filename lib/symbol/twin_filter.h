#pragma once

#include "symbol/shape.h"

#include <bitset>

namespace defsmith {

/// Picks out, without demangling, the few names of a library that could be twins of some shapes.
class TwinFilter {
public:
  explicit TwinFilter(Machine machine) : machine(machine) {}

  void add(const Shape &wanted);

  /// False only if `name` is a twin of none of the shapes.
  bool mayBeTwin(StringRef name) const;

private:
  Machine machine;
  /// For each key, the scopes of its shapes: identifiers that a twin's mangled name holds.
  llvm::StringMap<std::set<Tokens>> scopesByKey;
  /// The length and the first letter of each key, which turn most names away without hashing.
  std::bitset<4096> keySketches;
  /// MinGW's mangling has no key at its front, so there the key is one more identifier to hold.
  std::set<Tokens> itaniumScopes;
};

} // namespace defsmith
