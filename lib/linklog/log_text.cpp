#include "linklog/log_text.h"

#include "support/parallel.h"
#include "support/text.h"

#include <llvm/Support/ConvertUTF.h>

#include <cstring>

namespace defsmith::linklog {
namespace {

/// Appending with `>>` from both cmd.exe and PowerShell mixes bytes with UTF-16. This is where the
/// first message in bytes begins, to the line.
size_t endOfUtf16(StringRef bytes) {
  size_t message = std::min(findLinkCode(bytes), bytes.find("undefined symbol"));
  if (message == StringRef::npos)
    return bytes.size();
  size_t lineEnd = bytes.take_front(message).rfind(StringRef("\n\0", 2));
  return lineEnd == StringRef::npos ? 0 : lineEnd + 2;
}

// The zero byte of the first line end, or of the only line's first character, stands in for a mark.
// Only dropping the zeros would turn a Chinese or Russian word into letters that read as a name.
StringRef missingByteOrderMark(StringRef bytes) {
  StringRef pair = bytes.substr(bytes.contains('\n') ? bytes.find('\n') / 2 * 2 : 0, 2);
  if (!pair.contains('\0') || llvm::hasUTF16ByteOrderMark({bytes.data(), bytes.size()}))
    return "";
  return pair.back() == '\0' ? "\xFF\xFE" : "\xFE\xFF";
}

std::string fromUtf16(StringRef bytes) {
  size_t end = endOfUtf16(bytes);
  std::string wide = (missingByteOrderMark(bytes) + bytes.take_front(end - end % 2)).str();
  ArrayRef raw(wide.data(), wide.size());
  std::string text;
  if (!llvm::convertUTF16ToUTF8String(raw, text)) {
    // A log is still of use with half a surrogate pair in it. Any other block of Unicode will do.
    for (size_t high = wide.front() == '\xFF' ? 1 : 0; high < wide.size(); high += 2)
      if ((wide[high] & 0xF8) == 0xD8)
        wide[high] = '\x25';
    llvm::convertUTF16ToUTF8String(raw, text);
  }
  text += bytes.substr(end);
  return text;
}

/// The length of the terminal command that `text` starts with. Where a log was copied from a web
/// page, the escape character is a picture or is gone.
size_t terminalCommandLength(StringRef text) {
  StringRef rest = text;
  if (rest.consume_front("\x1B]") || rest.consume_front("\x1B[8mha:")) {
    // A hyperlink or a window title; or a note that Jenkins hides in the line.
    size_t end = std::min(rest.find_first_of("\a\x1B\r\n"), rest.size());
    return text.size() - rest.size() + end;
  }
  if (rest.starts_with("\x1B\\"))
    return 2;
  bool isEscaped = rest.consume_front("\x1B") || rest.consume_front("\xE2\x90\x9B") ||
                   rest.consume_front("\xE2\x86\x90") || rest.consume_front("^");
  if (text.starts_with("^[["))
    rest = rest.drop_front();
  if (!rest.consume_front("["))
    return 0;
  StringRef numbers = rest.take_front(32).take_while(
      [](char c) { return llvm::isDigit(c) || c == ';' || c == '?'; });
  rest = rest.drop_front(numbers.size());
  bool ends = isEscaped ? !rest.empty() && llvm::isAlpha(rest.front())
                        : !numbers.empty() && rest.starts_with("m");
  return ends ? text.size() - rest.size() + 1 : 0;
}

/// Cargo and JSON logs put a linker's whole output into one string. Its line ends become spaces,
/// which keeps the line numbers true.
std::string withoutBackslashEscapes(StringRef line) {
  std::string result;
  while (!line.empty()) {
    unsigned value = 0;
    if (line.consume_front("\\r") || line.consume_front("\\n")) {
      result += ' ';
    } else if (line.consume_front("\\t")) {
      result += '\t';
    } else if (line.starts_with("\\x") && !line.substr(2, 2).getAsInteger(16, value)) {
      result += static_cast<char>(value);
      line = line.substr(4);
    } else if (line.starts_with("\\u") && !line.substr(2, 4).getAsInteger(16, value)) {
      char bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
      char *end = bytes;
      if (llvm::ConvertCodePointToUTF8(value, end))
        result.append(bytes, end);
      line = line.substr(6);
    } else {
      if (line.size() > 1 && line[0] == '\\' && StringRef("\\\"'/").contains(line[1]))
        line = line.drop_front();
      result += line.front();
      line = line.drop_front();
    }
  }
  return result;
}

bool isEscapedString(StringRef line) {
  bool quotesAreEscaped = line.contains(" \\\"") || line.contains("\\\" (");
  return quotesAreEscaped || line.contains("\\r\\n") || line.contains("\\n>>>") ||
         line.contains("\\n\"") || line.ltrim().starts_with("{\"");
}

constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> plainForms[] = {
    {"&quot;", "\""},       {"&#34;", "\""},        {"&#39;", "'"},         {"&apos;", "'"},
    {"&lt;", "<"},          {"&gt;", ">"},          {"&amp;", "&"},         {"&nbsp;", " "},
    {"\xC2\xA0", " "},      {"\xE2\x80\xAF", " "},  {"\xE3\x80\x80", " "},  {"\xEF\xBC\x9A", ":"},
    {"\xE2\x80\x9C", "\""}, {"\xE2\x80\x9D", "\""}, {"\xE2\x80\x9E", "\""}, {"\xE2\x80\x98", "'"},
    {"\xE2\x80\x99", "'"},  {"\xE2\x80\x8B", ""},   {"\xEF\xBB\xBF", ""},   {"\xE2\x90\x8D", ""},
};

} // namespace

std::string decodeLog(std::string bytes) {
  bool isUtf16 = llvm::hasUTF16ByteOrderMark({bytes.data(), bytes.size()}) ||
                 !missingByteOrderMark(bytes).empty();
  std::string text = isUtf16 ? fromUtf16(bytes) : std::move(bytes);
  if (text.starts_with("\xEF\xBB\xBF"))
    text.erase(0, 3);
  // Zeros are what remains of UTF-16 that was appended to bytes.
  if (StringRef(text).contains('\0'))
    std::erase(text, '\0');
  size_t kept = 0;
  for (size_t at = 0; at < text.size();) {
    size_t plain = std::strcspn(&text[at], "\x1B\xE2^[\r\a\x1A");
    StringRef rest = StringRef(text).substr(at + plain);
    bool isDropped =
        rest.empty() || rest.starts_with("\r\r\n") || rest[0] == '\a' || rest[0] == '\x1A';
    size_t dropped = isDropped ? 1 : terminalCommandLength(rest);
    plain += dropped == 0 ? 1 : 0;
    if (kept != at)
      std::memmove(&text[kept], &text[at], plain);
    kept += plain;
    at += plain + dropped;
  }
  text.resize(kept);
  return text;
}

LogLines::LogLines(const std::string &text) : text(text), lines(splitLines(text)) {
  for (StringRef &line : lines)
    while (line.ends_with("\n") || line.ends_with("\r"))
      line = line.drop_back();
}

std::vector<size_t> LogLines::with(ArrayRef<const char *> words) const {
  std::vector<std::vector<size_t>> byWord(words.size());
  runInParallel(words.size(), "Searching the log", [&](size_t i) {
    // The C library's search uses vector instructions. A decoded log has no zero but its last.
    auto line = lines.begin();
    for (const char *at = text.c_str(); (at = std::strstr(at, words[i])); at = line->end()) {
      line =
          std::partition_point(line, lines.end(), [&](StringRef one) { return one.end() <= at; });
      byWord[i].push_back(line - lines.begin());
    }
  });
  std::vector<size_t> found;
  for (const std::vector<size_t> &some : byWord)
    llvm::append_range(found, some);
  llvm::sort(found);
  found.erase(llvm::unique(found), found.end());
  return found;
}

std::string withPlainPunctuation(StringRef line) {
  std::string unescaped = isEscapedString(line) ? withoutBackslashEscapes(line) : line.str();
  std::string result;
  for (StringRef rest = unescaped; !rest.empty();) {
    const auto *form = std::end(plainForms);
    if (rest.front() == '&' || !llvm::isASCII(rest.front()))
      form = llvm::find_if(plainForms, [&](const auto &f) { return rest.starts_with(f.first); });
    bool isPlain = form == std::end(plainForms);
    result += isPlain ? rest.take_front() : StringRef(form->second);
    rest = rest.drop_front(isPlain ? 1 : form->first.size());
  }
  return result;
}

Character firstCharacter(StringRef text) {
  const llvm::UTF8 *next = text.bytes_begin();
  llvm::UTF32 code = 0;
  if (llvm::isASCII(text.front()) ||
      llvm::convertUTF8Sequence(&next, text.bytes_end(), &code, llvm::strictConversion) !=
          llvm::conversionOK)
    return {};
  bool isWide = (code >= 0x2E80 && code <= 0xD7A3) || (code >= 0xFF01 && code <= 0xFF60);
  return {static_cast<size_t>(next - text.bytes_begin()), isWide};
}

size_t findLinkCode(StringRef text, size_t from) {
  for (size_t at = text.find("LNK", from); at != StringRef::npos; at = text.find("LNK", at + 3)) {
    StringRef digits = text.substr(at + 3, 5).take_while(llvm::isDigit);
    // The same letters may be part of a name or of a path.
    StringRef next = text.substr(at + linkCodeLength, 1);
    bool isInWord = (at > 0 && StringRef("_\\/?@").contains(text[at - 1])) ||
                    (!next.empty() && StringRef("_\\/.@").contains(next.front()));
    if (digits.size() == 4 && !isInWord)
      return at;
  }
  return StringRef::npos;
}

size_t sharedShapeLength(StringRef first, StringRef second) {
  auto agree = [](char a, char b) { return a == b || (llvm::isDigit(a) && llvm::isDigit(b)); };
  return std::mismatch(first.begin(), first.end(), second.begin(), second.end(), agree).first -
         first.begin();
}

StringRef withoutNextPrefix(StringRef text, StringRef linePrefix) {
  linePrefix = linePrefix.trim();
  text = text.rtrim();
  while (!linePrefix.empty() &&
         sharedShapeLength(text.take_back(linePrefix.size()), linePrefix) == linePrefix.size())
    text = text.drop_back(linePrefix.size()).rtrim();
  return text;
}

bool startsWithLldName(StringRef text) {
  if (!text.consume_front("lld-link"))
    return false;
  text = text.take_front(24).ltrim("-.0123456789");
  text.consume_front_insensitive("exe");
  return text.starts_with(":") || text.starts_with(" :");
}

StringRef withoutProject(StringRef text) {
  size_t end = text.find("proj]");
  if (end == StringRef::npos)
    return text;
  return text.take_front(text.take_front(end).rfind('[')).rtrim();
}

} // namespace defsmith::linklog
