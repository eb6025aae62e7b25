#include "linklog/unwrap.h"

#include <llvm/Support/ConvertUTF.h>

namespace defsmith::linklog {
namespace {

constexpr size_t npos = StringRef::npos;
constexpr size_t narrowestConsole = 40;

/// How far from a message a line is read closely, as for the path that the message follows.
constexpr size_t linesAround = 32;

/// Consoles count columns, PowerShell characters, and simpler tools bytes.
enum class Measure { Columns, Characters, Bytes };

struct Wrapping {
  Measure measure = Measure::Columns;
  /// Zero if the log shows no sign of wrapping.
  size_t width = 0;
  /// Lines break between words, not at the margin.
  bool keepsWords = false;
  /// The shortest prefix that a message shares with a neighbouring line.
  size_t prefixLength = npos;
};

size_t widthOf(StringRef text, Measure measure) {
  if (measure == Measure::Bytes)
    return text.size();
  size_t width = 0;
  while (!text.empty()) {
    Character character = firstCharacter(text);
    width += character.isWide && measure == Measure::Columns ? 2 : 1;
    text = text.drop_front(character.bytes);
  }
  return width;
}

size_t findMessage(StringRef text) {
  size_t start = findLinkCode(text);
  for (StringRef mark : {"lld: ", "undefined symbol:", ">>> referenced", ">>>   ", " has value ",
                         "undefined reference to"})
    start = std::min(start, text.find(mark));
  for (size_t at = 0; (at = text.find("lld-link", at)) < start; ++at)
    if (startsWithLldName(text.substr(at)))
      return at;
  return start;
}

bool hasMessage(StringRef text) { return findMessage(text) != npos; }

/// The quotes and brackets of a message so far.
struct Nesting {
  bool inQuotes = false;
  int brackets = 0;

  void read(StringRef text) {
    // Counting would not do, since German doubles only some quotes.
    if (size_t quote = text.rfind('"'); quote != npos)
      inQuotes = quote + 1 < text.size() ? llvm::isAlpha(text[quote + 1]) || text[quote + 1] == '_'
                                         : !inQuotes && text.rtrim('"').ends_with(" ");
    brackets += static_cast<int>(text.count('(')) - static_cast<int>(text.count(')'));
  }
  bool isOpen() const { return inQuotes || brackets > 0; }
};

bool endsOpen(StringRef line) {
  Nesting nesting;
  nesting.read(line.substr(findMessage(line)));
  return nesting.isOpen();
}

/// Whether a code is cut in two by the end of `line`.
bool splitsCode(StringRef line, StringRef next) {
  return llvm::is_contained(line.take_back(linkCodeLength - 1), 'L') &&
         findLinkCode(
             (line.take_back(linkCodeLength - 1) + next.take_front(linkCodeLength)).str()) <
             std::min(line.size(), linkCodeLength - 1);
}

/// Removes the timestamp, tag or indentation that a tool put before both lines after the wrapping.
StringRef withoutSharedPrefix(StringRef next, StringRef first, size_t usualLength = npos) {
  size_t length = next.take_front(sharedShapeLength(next, first)).find_last_of(" \t>") + 1;
  // A space of the message's own may line up with the first line's indentation.
  if (usualLength < length && next.slice(usualLength, length).trim(' ').empty())
    length = usualLength;
  return length > 1 ? next.drop_front(length) : next;
}

/// The width of `line`, or one more if `next` starts with a wide character that did not fit. Zero
/// unless that is the width of a console.
size_t usualMargin(StringRef line, StringRef next, Measure measure) {
  StringRef rest = withoutSharedPrefix(next, line);
  if (rest.empty() || line.size() < narrowestConsole)
    return 0;
  size_t width = widthOf(line, measure);
  for (size_t prefix : {size_t{0}, next.size() - rest.size()}) {
    if (llvm::is_contained({79, 80, 119, 120}, width - prefix))
      return width;
    if (llvm::is_contained({78, 118}, width - prefix) && !llvm::isASCII(rest.front()))
      return width + 1;
  }
  return 0;
}

size_t widestMessage(ArrayRef<StringRef> lines, ArrayRef<bool> isMessage, Measure measure) {
  size_t width = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (isMessage[i])
      width = std::max(width, widthOf(lines[i], measure));
    // After a long path, the message itself may be on the last and shortest piece.
    if (i + 1 == lines.size() || isMessage[i] == isMessage[i + 1])
      continue;
    size_t margin = usualMargin(lines[i], lines[i + 1], measure);
    bool fellShort = margin > 0 && isMessage[i] && !llvm::isASCII(lines[i + 1]) &&
                     widthOf(lines[i + 1], measure) == margin + 1;
    width = std::max(width, margin + (fellShort ? 1 : 0));
  }
  return width;
}

/// The margin is the width of the widest message, if other lines bear that out. Of two measures
/// that do equally well, the first wins.
Wrapping detectWrapping(ArrayRef<StringRef> lines, ArrayRef<bool> isMessage,
                        ArrayRef<size_t> nearby, ArrayRef<Measure> measures) {
  Wrapping best;
  size_t bestVotes = 1;
  for (Measure measure : measures) {
    size_t width = widestMessage(lines, isMessage, measure);
    if (width < narrowestConsole)
      continue;
    size_t votes = 0;
    bool keepsWords = false;
    const size_t *nextNearby = nearby.begin();
    for (size_t i = 0; i + 1 < lines.size(); ++i) {
      // Far from any message, only the lines whose bytes reach the margin are worth measuring.
      if (nextNearby != nearby.end() && *nextNearby == i)
        ++nextNearby;
      else if (lines[i].size() != width)
        continue;
      if (lines[i + 1].empty() || (isMessage[i] && isMessage[i + 1]))
        continue;
      size_t own = widthOf(lines[i], measure);
      bool isOpen = isMessage[i] && endsOpen(lines[i]);
      size_t margin = usualMargin(lines[i], lines[i + 1], measure);
      bool lackedRoom = margin + 1 == width &&
                        !llvm::isASCII(withoutSharedPrefix(lines[i + 1], lines[i]).front());
      if ((isOpen && own == width) || margin == width || lackedRoom)
        votes += 4;
      else if (own == width)
        ++votes;
      keepsWords |= isOpen && own + 2 < width;
    }
    if (votes > bestVotes || (keepsWords && best.width == 0)) {
      best = {measure, width, keepsWords};
      bestVotes = std::max(votes, bestVotes);
    }
  }
  for (size_t i : nearby) {
    if (i + 1 == lines.size() || !(isMessage[i] || isMessage[i + 1]))
      continue;
    size_t shared = lines[i + 1].size() - withoutSharedPrefix(lines[i + 1], lines[i]).size();
    if (shared > 0)
      best.prefixLength = std::min(best.prefixLength, shared);
  }
  return best;
}

/// A message and the pieces joined to it so far.
struct Joined {
  std::string text;
  size_t messageStart = npos;
  Nesting nesting;

  void append(StringRef piece) {
    size_t from = text.size();
    text += piece;
    if (messageStart == npos) {
      size_t overlap = from - std::min<size_t>(from, 32);
      size_t found = findMessage(StringRef(text).substr(overlap));
      from = messageStart = found == npos ? npos : overlap + found;
    }
    nesting.read(StringRef(text).substr(from));
  }
  StringRef message() const { return StringRef(text).substr(messageStart); }
};

/// For a message that may have ended just at the margin: whether `next` is something else.
bool startsAfresh(StringRef message, StringRef next) {
  // A path may follow in a column or in MSBuild's brackets, but not as part of a sentence.
  StringRef end = message.take_back(256);
  bool hasColon = message.substr(linkCodeLength).starts_with(":");
  if (end.ends_with("proj]"))
    return true;
  if (end.contains(" [") || end.ends_with(" ") || end.contains('\t') || next.contains('\t'))
    return false;
  auto [word, rest] = next.split(' ');
  if (!hasColon)
    return !message.starts_with("LNK") && next.starts_with(">>> ");
  bool isLabel = word.ends_with(":") && llvm::isASCII(word) && word.size() > 3;
  if (isLabel || word.contains('\\') || word.contains(".obj") || next.starts_with("  "))
    return true;
  // LNK2001 ends with its symbol or soon after, so further prose is another tool's.
  bool isProse = !word.empty() && !rest.empty() && llvm::isAlpha(rest.front()) &&
                 llvm::isASCII(next) && !next.contains('"') && !rest.contains(".obj");
  return isProse && message.starts_with("LNK2001") && end.count(' ') >= 4 &&
         llvm::isUpper(word.front());
}

/// After a long prefix, lld-link's own name may be all that fitted on the line.
bool isRestOfLldError(StringRef message, StringRef next) {
  return message.starts_with("lld") && message.size() < 40 && next.contains("undefined symbol:") &&
         !next.contains("lld");
}

/// What belongs between `last`, the latest piece of `line`, and `next`; nothing if they are apart.
std::optional<StringRef> jointBetween(const Joined &line, StringRef last, StringRef next,
                                      const Wrapping &wrapping) {
  bool isMessage = line.messageStart != npos;
  if (isMessage && line.message().ends_with(sourceOpening) && !hasMessage(next))
    return " ";
  if (wrapping.width == 0 || next.empty())
    return std::nullopt;
  if (isMessage && hasMessage(next) && !isRestOfLldError(line.message(), next))
    return std::nullopt;
  size_t width = widthOf(last, wrapping.measure);
  if (width > wrapping.width)
    return std::nullopt;
  if (isMessage && !line.nesting.isOpen() && startsAfresh(line.message(), next))
    return std::nullopt;
  if (width == wrapping.width)
    return wrapping.keepsWords ? " " : "";
  // A space at the margin may have been trimmed, or a whole word moved down.
  size_t room = wrapping.keepsWords ? next.split(' ').first.size() + 2 : 1;
  if (width + room < wrapping.width && (!line.nesting.isOpen() || next.starts_with("  ")))
    return std::nullopt;
  bool splitsScript =
      !wrapping.keepsWords && !llvm::isASCII(next.front()) && !llvm::isASCII(last.back());
  return last.ends_with(" ") || splitsScript ? "" : " ";
}

llvm::SmallVector<bool> findMessages(const LogLines &log) {
  ArrayRef<StringRef> lines = log.lines;
  llvm::SmallVector<bool> isMessage(lines.size());
  for (size_t i : log.with({"LNK", "lld", "undefined ", ">>> ", "has value "}))
    isMessage[i] = hasMessage(lines[i]);
  for (size_t i = 0; i + 1 < lines.size(); ++i)
    isMessage[i] |= splitsCode(lines[i], lines[i + 1]);
  return isMessage;
}

std::vector<size_t> linesNear(ArrayRef<bool> isMessage) {
  std::vector<size_t> nearby;
  for (size_t i = 0, next = 0; i < isMessage.size(); ++i)
    if (isMessage[i])
      for (next = std::max(next, i - std::min(i, linesAround));
           next <= i + linesAround && next < isMessage.size(); ++next)
        nearby.push_back(next);
  return nearby;
}

// In a code page, a character has as many columns as bytes.
std::vector<Measure> measuresToTry(const LogLines &log, ArrayRef<size_t> nearby) {
  if (llvm::all_of(nearby, [&](size_t i) { return llvm::isASCII(log.lines[i]); }))
    return {Measure::Bytes};
  // The log may stop inside its last character.
  bool isUtf8 = llvm::all_of(nearby, [&](size_t i) {
    const llvm::UTF8 *at = log.lines[i].bytes_begin();
    return llvm::isLegalUTF8String(&at, log.lines[i].bytes_end()) ||
           StringRef(log.text).bytes_end() - at <= 3;
  });
  if (isUtf8)
    return {Measure::Columns, Measure::Characters, Measure::Bytes};
  return {Measure::Bytes, Measure::Characters, Measure::Columns};
}

} // namespace

std::vector<Line> unwrapLines(const LogLines &log) {
  ArrayRef<StringRef> pieces = log.lines;
  llvm::SmallVector<bool> isMessage = findMessages(log);
  std::vector<size_t> nearby = linesNear(isMessage);
  Wrapping wrapping = detectWrapping(pieces, isMessage, nearby, measuresToTry(log, nearby));

  std::vector<Line> lines;
  size_t i = 0;
  for (size_t first : nearby) {
    if (first < i)
      continue;
    i = first;
    Joined line;
    line.append(pieces[i]);
    for (; i + 1 < pieces.size() && !pieces[i].empty(); ++i) {
      StringRef next = pieces[i + 1];
      if (isMessage[i + 1] && line.messageStart != npos && !hasMessage(next))
        break;
      if (!isMessage[i + 1] || line.messageStart == npos)
        next = withoutSharedPrefix(next, pieces[first], wrapping.prefixLength);
      std::optional<StringRef> joint = jointBetween(line, pieces[i], next, wrapping);
      if (!joint)
        break;
      line.append(*joint);
      line.append(next);
    }
    if (line.messageStart != npos)
      lines.push_back({std::move(line.text), static_cast<unsigned>(first + 1)});
    ++i;
  }
  return lines;
}

} // namespace defsmith::linklog
