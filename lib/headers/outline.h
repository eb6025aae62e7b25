// What a header's tokens show without a parse, which costs a thousand times more. An outline picks
// the headers to parse and finds preprocessor lines. It never decides what a declaration is.

#pragma once

#include "support/error.h"

namespace defsmith::headers {

/// The ways in which a header uses a word.
enum Role : uint8_t {
  Mentioned = 1,
  /// The name of a class that is defined here.
  ClassName = 2,
  /// At namespace scope, or in a friend declaration.
  NamespaceScope = 4,
  /// Between `::` and `(` at namespace scope: a member defined outside its class.
  OutOfLine = 8,
  /// In an explicit instantiation or specialisation.
  Instantiated = 16,
  /// In a macro's body, or among the arguments of one at namespace scope.
  InMacro = 32,
  /// Not called, in a declaration that is constexpr or the like: its address may be a constant.
  InConstant = 64,
};

struct WordUse {
  uint8_t roles = 0;
  /// Not counting preprocessor lines.
  unsigned count = 0;
};

struct MacroDefinition {
  StringRef name;
  /// String literals too, with their quotes.
  std::vector<StringRef> words;
  size_t offset = 0;
};

/// Offsets in a file.
struct Span {
  size_t begin = 0;
  size_t end = 0;

  bool contains(size_t offset) const { return begin <= offset && offset < end; }
  auto operator<=>(const Span &) const = default;
};

/// From an #if to its #endif.
struct Conditional {
  Span span;
  /// What its #if and #elif lines test.
  std::vector<StringRef> words;
};

/// It points into the header's text.
struct Outline {
  llvm::DenseMap<StringRef, WordUse> words;
  /// Those without parameters, from every branch of every #if.
  std::vector<MacroDefinition> macros;
  /// The file name, without folders, of each #include.
  std::vector<StringRef> includedNames;
  StringRef guard;
  /// Each #if, but for the guard, that has no #else to include or define something in its stead.
  std::vector<Span> optionalParts;
  std::vector<Conditional> conditionals;
  /// The comments before the first token.
  StringRef banner;
  /// The start of the line before which a new #include belongs.
  size_t includeOffset = 0;
  bool includeFollowsAnother = false;
  /// Outside its preprocessor lines, it has more than namespaces and aliases.
  bool hasDeclarations = false;

  bool has(StringRef word, uint8_t roles) const { return (words.lookup(word).roles & roles) != 0; }
};

Outline outlineOf(StringRef text);

} // namespace defsmith::headers
