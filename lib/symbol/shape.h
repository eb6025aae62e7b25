// The structure of a symbol: its qualified name, and the type written around that.

#pragma once

#include "symbol/decoration.h"
#include "symbol/kind.h"
#include "symbol/tokens.h"

namespace defsmith {

enum class Mangling { C, Msvc, Itanium };

struct Shape {
  Mangling mangling = Mangling::Msvc;
  /// What the mangling implies. A plain C name implies nothing.
  SymbolKind kind = SymbolKind::Unknown;
  CConvention cConvention = CConvention::Cdecl;
  /// Access, `static` or `virtual`, the return type and the calling convention.
  Tokens before;
  /// The qualified name with its template arguments.
  Tokens name;
  /// Parameters and their qualifiers; for a decorated C name, the bytes of its arguments.
  Tokens after;
};

/// Nothing for a hashed or invalid mangled name.
std::optional<Shape> shapeOfName(StringRef name, Machine machine);

/// From demangled text, or from a qualified name alone.
std::optional<Shape> shapeOfText(StringRef declaration);

/// {"tensorflow", "Tensor", "flat"} for the name `tensorflow::Tensor::flat<float>`.
Tokens identifiersOf(ArrayRef<std::string> name);

/// The class that `shape` is a member of, qualified; empty if it is not a member.
std::string classOf(const Shape &shape);

/// Code or data as the mangling tells it, for a name whose section cannot be read. Unknown for
/// a plain C name.
SymbolKind kindFromMangling(StringRef name);

} // namespace defsmith
