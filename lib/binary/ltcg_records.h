// The section .cil$gl of a /GL object: one record for each function and variable that the compiler
// met. Microsoft does not publish the format. This was worked out from real objects.
//
// The file starts with ANON_OBJECT_HEADER, of version 1 or 2. A COFF file header and section table
// follow. `.drectve` names the compiler, `.cil$fg` has its options, such as -MD, and `.cil$gl` is a
// series of records without lengths. These are the ones that bear on a link, with their fields:
//
//   11  Header: two bytes; the format's version, a date, in four; more about the compiler.
//   04  Declared function: token, prefix, name, type, class, size, flags, details.
//   0e  Function with a body: the same, and then the body's place, its flags and its uses.
//   10  Weak external: the same as 04, and then its fallback's token.
//   01  Variable, and 02 array: 00, token, prefix, name, type, two bytes, class, size, flags,
//       details, and the uses of its initial value.
//   09  Section: token and name. A variable in `.CRT$X...` points at code that runs at start-up.
//   0a  End: the precompiled header, and then each #pragma comment, as 04 and a library or as 0a
//       and a linker option.
//
// A token has two bytes, or four if the top bit of those is set. A number has one byte, or 80 and
// then four. The prefix is 00, `$`, `%` or `&`. Uses are a count, and then pairs of a token and how
// often it is used. ltcg_records.cpp has the classes and the flags.
//
// The records describe every inline function of every header. So only what is reached from the
// symbols that are always compiled counts as defined or needed. An instance of a template that is
// compiled though unused is taken for an explicit instantiation.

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
