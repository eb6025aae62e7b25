// A demangled declaration as a run of words and punctuation. Structure is read from the text, and
// not from the demangler's tree, because lld-link's logs and people give only the text.

#pragma once

#include "support/error.h"

namespace defsmith {

using Tokens = std::vector<std::string>;

/// `unsigned int`, `operator<<`, `~Tensor`, `::` and `` `vftable' `` are each one token.
Tokens tokenize(StringRef declaration);

/// Whether the token can be part of a qualified name.
bool isWord(StringRef token);

bool isCallingConvention(StringRef token);

/// `class`, `struct`, `union` or `enum`.
bool isTypeTag(StringRef token);

/// The index just past the `>` that closes the `<` at `open`.
size_t skipTemplateArguments(ArrayRef<std::string> tokens, size_t open);

/// The index just past the qualified name, with its template arguments, that starts at `start`.
size_t skipQualifiedName(ArrayRef<std::string> tokens, size_t start);

} // namespace defsmith
