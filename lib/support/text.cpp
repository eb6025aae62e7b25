#include "support/text.h"

#include <llvm/Support/ConvertUTF.h>

namespace defsmith {
namespace {

using Form = Encoding::Form;

constexpr llvm::StringLiteral utf8Mark = "\xEF\xBB\xBF";

bool isTerminalControl(llvm::UTF32 code) {
  bool reordersText = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || reordersText;
}

} // namespace

Expected<Text> decodeText(StringRef bytes) {
  Text text;
  if (ArrayRef raw(bytes.data(), bytes.size()); llvm::hasUTF16ByteOrderMark(raw)) {
    text.encoding = {bytes.front() == '\xFF' ? Form::Utf16Le : Form::Utf16Be, true};
    if (!llvm::convertUTF16ToUTF8String(raw, text.content))
      return fail("cut short or damaged: the UTF-16 text has half a character");
  } else {
    text.encoding.byteOrderMark = bytes.consume_front(utf8Mark);
    text.content = bytes.str();
  }
  if (StringRef(text.content).contains('\0'))
    return fail("has zero bytes, so it is UTF-16 without a byte order mark, or is not text. "
                "Save it as UTF-8");
  return text;
}

Expected<std::string> encodeText(StringRef content, Encoding encoding) {
  std::string bytes = (encoding.byteOrderMark ? utf8Mark.str() : "") + content.str();
  if (encoding.form == Form::Byte)
    return bytes;

  llvm::SmallVector<llvm::UTF16> units;
  if (!llvm::convertUTF8ToUTF16String(bytes, units))
    return fail("the file is UTF-16, and the new text is not valid Unicode");
  bytes.clear();
  int firstShift = encoding.form == Form::Utf16Le ? 0 : 8;
  for (llvm::UTF16 unit : units) {
    bytes += static_cast<char>(unit >> firstShift);
    bytes += static_cast<char>(unit >> (8 - firstShift));
  }
  return bytes;
}

std::u32string charactersOf(StringRef text) {
  std::vector<llvm::UTF32> characters(text.size());
  const llvm::UTF8 *from = text.bytes_begin();
  llvm::UTF32 *to = characters.data();
  llvm::ConvertUTF8toUTF32(&from, text.bytes_end(), &to, to + text.size(), llvm::lenientConversion);
  return {characters.data(), to};
}

StringRef lineEndOf(StringRef content) {
  StringRef rest = content.substr(content.find_first_of("\r\n"));
  if (rest.starts_with("\r\n"))
    return "\r\n";
  return rest.starts_with("\r") ? "\r" : "\n";
}

std::vector<StringRef> splitLines(StringRef content) {
  std::vector<StringRef> lines;
  // A search for one character is many times quicker than one for either of two.
  size_t feed = content.find('\n');
  size_t carriageReturn = content.find('\r');
  for (size_t start = 0; start < content.size(); start += lines.back().size()) {
    if (feed < start)
      feed = content.find('\n', start);
    if (carriageReturn < start)
      carriageReturn = content.find('\r', start);
    size_t last = feed > 0 && carriageReturn == feed - 1 ? feed : std::min(feed, carriageReturn);
    lines.push_back(content.slice(start, std::min(last, content.size()) + 1));
  }
  return lines;
}

std::string printable(StringRef text) {
  if (llvm::all_of(text, [](char c) { return llvm::isPrint(c); }))
    return text.str();
  std::string result;
  for (const llvm::UTF8 *at = text.bytes_begin(); at != text.bytes_end();) {
    const llvm::UTF8 *next = at;
    llvm::UTF32 code = 0;
    if (llvm::convertUTF8Sequence(&next, text.bytes_end(), &code, llvm::strictConversion) ==
            llvm::conversionOK &&
        !isTerminalControl(code)) {
      result.append(at, next);
      at = next;
    } else {
      result += fmt::format("\\x{:02x}", *at++);
    }
  }
  return result;
}

std::string withCommas(size_t number) {
  if (number < 1000)
    return std::to_string(number);
  return fmt::format("{},{:03}", withCommas(number / 1000), number % 1000);
}

std::string counted(size_t count, StringRef noun, StringRef plural) {
  if (count == 1)
    return fmt::format("1 {}", noun);
  return fmt::format("{} {}", withCommas(count), plural.empty() ? noun.str() + "s" : plural.str());
}

std::string firstFew(ArrayRef<std::string> items, size_t shown) {
  std::string text = llvm::join(items.take_front(shown), ", ");
  if (items.size() > shown)
    text += fmt::format(" and {} more", withCommas(items.size() - shown));
  return text;
}

std::string didYouMean(StringRef typed, ArrayRef<std::string> known) {
  unsigned nearest = 3;
  std::string text;
  for (const std::string &name : known) {
    if (unsigned distance = typed.edit_distance_insensitive(name); distance < nearest) {
      nearest = distance;
      text = fmt::format(" Did you mean '{}'?", name);
    }
  }
  return text;
}

} // namespace defsmith
