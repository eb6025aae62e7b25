#pragma once

#include "support/error.h"

namespace defsmith {

/// What a name stands for. It comes from the defining section wherever there is one to ask.
enum class SymbolKind : uint8_t { Unknown, Code, Data, ThreadLocal };

enum class Linkage : uint8_t {
  /// One object defines it. With /Gy that is a COMDAT too, but one that allows no duplicates.
  Strong,
  /// A COMDAT that any object may repeat: an inline function, a template instance, a vftable.
  Inline,
  /// A weak or common definition.
  Weak,
  /// `static`, or in an unnamed namespace.
  Internal,
};

/// "code", "data" or "thread-local"; empty if unknown.
inline StringRef kindName(SymbolKind kind) {
  constexpr llvm::StringLiteral names[] = {"", "code", "data", "thread-local"};
  return names[static_cast<size_t>(kind)];
}

} // namespace defsmith
