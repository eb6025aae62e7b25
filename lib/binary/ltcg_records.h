// The section .cil$gl of a /GL object: one record for each function and variable that the compiler
// met. Microsoft does not publish the format; docs/whole-program.md has what is known of it.

#pragma once

#include "symbol/kind.h"

namespace defsmith {

struct LtcgSymbol {
  enum class State : uint8_t {
    Undefined,
    Imported,
    Internal,
    Defined,
    /// An uninitialised C variable, which several objects may define.
    Common,
    Exported,
    /// A weak external. Its fallback is its one entry in `uses`.
    Alias,
  };

  /// The number by which other records name it.
  uint32_t token = 0;
  /// As the source has it: on x86, a C name lacks its underscore. A literal may have none.
  StringRef name;
  SymbolKind kind = SymbolKind::Code;
  State state = State::Undefined;
  bool isFastcall = false;
  bool isVectorcall = false;
  /// Any object may repeat it.
  bool isInline = false;
  /// It is compiled even if nothing in the object uses it.
  bool isAlwaysKept = false;
  /// It points at a function that runs at start-up.
  bool isInitialiser = false;
  /// The tokens of what its body or its initial value refers to.
  std::vector<uint32_t> uses;
};

struct LtcgRecords {
  std::vector<LtcgSymbol> symbols;
  /// From `#pragma comment(lib, ...)` and `#pragma comment(linker, ...)`.
  std::vector<StringRef> libraries;
  std::vector<StringRef> linkerOptions;
};

/// Fails unless the format's version is a known one and every byte belongs to a known record.
Expected<LtcgRecords> readLtcgRecords(StringRef section);

} // namespace defsmith
