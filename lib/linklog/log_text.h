// From a log's bytes to plain text. The code page is never guessed: all that matters in a log is
// ASCII, so other bytes pass through as they are.

#pragma once

#include "support/error.h"

namespace defsmith::linklog {

/// Decodes UTF-16, damaged or not, and removes colour codes.
std::string decodeLog(std::string bytes);

/// A decoded log. Few lines of a long one matter, and searching the whole text for a word is far
/// quicker than searching each line.
struct LogLines {
  /// `text` must outlive this.
  explicit LogLines(const std::string &text);

  /// The indexes of the lines that hold any of the words, in order.
  std::vector<size_t> with(ArrayRef<const char *> words) const;

  const std::string &text;
  /// Without their line ends.
  std::vector<StringRef> lines;
};

/// Undoes what editors, web pages and JSON do to quotes, spaces and brackets.
std::string withPlainPunctuation(StringRef line);

struct Character {
  size_t bytes = 1;
  /// Chinese, Japanese or Korean, which a console gives two columns.
  bool isWide = false;
};

/// The UTF-8 character that `text` starts with, or else its first byte.
Character firstCharacter(StringRef text);

/// Where the first code such as LNK2019 starts, or npos.
size_t findLinkCode(StringRef text, size_t from = 0);
inline constexpr size_t linkCodeLength = 7;

/// Whether the text starts with lld-link's name and a colon. It prints the name that it was run by,
/// which may have a version: `lld-link-22:`.
bool startsWithLldName(StringRef text);

/// How LNK2019 and LNK2001 open when untranslated: the only wording known in advance.
inline constexpr llvm::StringLiteral sourceOpening = "unresolved external symbol";

/// How far two texts agree, with any digit taken for any other, as in two timestamps.
size_t sharedShapeLength(StringRef first, StringRef second);

/// Where line ends are lost, the timestamp or tag of the next line sticks to the end of `text`.
StringRef withoutNextPrefix(StringRef text, StringRef linePrefix);

/// Without the ` [x.vcxproj]` that MSBuild appends.
StringRef withoutProject(StringRef text);

} // namespace defsmith::linklog
