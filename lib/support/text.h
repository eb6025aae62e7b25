// Text as Windows tools save it. Inside defsmith it is UTF-8, or the file's own bytes where the
// code page is unknown; encoding it again gives back exactly the bytes that were read.

#pragma once

#include "support/error.h"

namespace defsmith {

struct Encoding {
  enum class Form { Byte, Utf16Le, Utf16Be };
  Form form = Form::Byte;
  bool byteOrderMark = false;

  bool operator==(const Encoding &) const = default;
};

struct Text {
  std::string content;
  Encoding encoding;
};

/// The byte order mark decides the encoding. Fails on a zero character, which means a binary file
/// or UTF-16 without a mark.
Expected<Text> decodeText(StringRef bytes);

/// `content` must be valid UTF-8 if the encoding is UTF-16.
Expected<std::string> encodeText(StringRef content, Encoding encoding);

/// Invalid UTF-8 gives U+FFFD.
std::u32string charactersOf(StringRef text);

/// The first line end in `content`, or "\n" if it has none.
StringRef lineEndOf(StringRef content);

/// Splits after each "\n", "\r\n" or lone "\r". The lines keep their ends.
std::vector<StringRef> splitLines(StringRef content);

/// The words of a string literal, as a set.
inline llvm::DenseSet<StringRef> wordsOf(StringRef text) {
  llvm::SmallVector<StringRef, 0> words;
  llvm::SplitString(text, words);
  return {words.begin(), words.end()};
}

/// Escapes control characters and invalid UTF-8, so that a name cannot steer a terminal.
std::string printable(StringRef text);

/// 65532 becomes "65,532".
std::string withCommas(size_t number);

/// "1 export", "2 exports". `plural` is for nouns that do not just take an s.
std::string counted(size_t count, StringRef noun, StringRef plural = {});

/// "a, b, c and 4 more".
std::string firstFew(ArrayRef<std::string> items, size_t shown = 3);

/// " Did you mean 'x'?", if one of `known` is near enough to what was typed; else empty.
std::string didYouMean(StringRef typed, ArrayRef<std::string> known);

} // namespace defsmith
