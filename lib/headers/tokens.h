// A file's tokens as written, before preprocessing, from Clang's lexer. Comments are left out.

#pragma once

#include "support/error.h"

namespace defsmith::headers {

struct Token {
  /// Points into the file's text.
  StringRef text;
  /// An identifier or a keyword.
  bool isWord = false;
  bool inDirective = false;
  /// The `#` of a directive.
  bool startsDirective = false;

  bool operator==(StringRef other) const { return text == other; }
};

/// A zero byte must follow `text`, as it does in a std::string and in Clang's buffers.
std::vector<Token> lexTokens(StringRef text);

} // namespace defsmith::headers
