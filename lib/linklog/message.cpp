#include "linklog/message.h"

#include "linklog/log_text.h"
#include "support/path.h"

namespace defsmith::linklog {
namespace {

constexpr size_t npos = StringRef::npos;
constexpr size_t longestPath = 1024;

bool isLinkerFile(StringRef path) {
  if (path.ends_with(")"))
    path = path.drop_back();
  StringRef extension = path.rsplit('.').second;
  return path == "LINK" ||
         llvm::any_of(ArrayRef<StringRef>{"obj", "o", "lib", "a", "def", "lds", "exp", "exe", "dll",
                                          "pyd", "so", "node", "res", "sys"},
                      [&](StringRef known) { return extension.equals_insensitive(known); });
}

bool startsWithDrive(StringRef text) {
  return text.size() > 2 && llvm::isAlpha(text[0]) && text[1] == ':' &&
         (text[2] == '\\' || (text[2] == '/' && !text.substr(3).starts_with("/")));
}

/// The path that `text` ends with, without what a build tool put before it.
StringRef pathAtEnd(StringRef text) {
  text = text.take_back(longestPath);
  StringRef file = text.take_front(startOfMember(text));
  // Only a drive letter shows where a path with spaces starts.
  for (size_t i : llvm::reverse(llvm::seq<size_t>(0, file.size()))) {
    if (startsWithDrive(file.substr(i)))
      return text.substr(i);
    if (StringRef("\t\"<>?*").contains(file[i]) || file.substr(i).starts_with("] ") ||
        file.substr(i).starts_with("proj]"))
      break;
  }
  // Windows calls a copy `use (1).obj`, and that space and bracket start no path.
  if (auto [stem, rest] = file.rsplit(" ("); rest.ltrim("0123456789").starts_with(")."))
    file = stem;
  return text.substr(file.find_last_of(" \t\"`>])") + 1);
}

/// The origin in `main.obj : fatal error `, Qt Creator's `main.obj:-1: error: ` or Azure's
/// `main.obj(0,0): Error `. The severity may be translated.
StringRef originBefore(StringRef text) {
  text = text.take_back(longestPath).rtrim(": ");
  size_t colon = text.rfind(':');
  if (colon == npos || text.size() - colon > 48 ||
      text.substr(colon).find_first_of("\t\\/") != npos)
    return {};
  text = text.take_front(colon).rtrim();
  if (!text.consume_back(":-1") && text.ends_with(")")) {
    auto [file, position] = text.drop_back().rsplit('(');
    if (position.find_first_not_of("0123456789,") == npos)
      text = file;
  }
  StringRef path = pathAtEnd(text);
  StringRef extension = path.rtrim(')').rsplit('.').second;
  bool isFile = !extension.empty() && llvm::all_of(extension, llvm::isAlnum);
  return isFile || path.ends_with("LINK") ? path : "";
}

void readTabbedColumns(Message &message, StringRef separator) {
  llvm::SmallVector<StringRef> columns;
  message.sentence.split(columns, separator, /*MaxSplit=*/16);
  message.sentence = columns.front();
  message.isFormal = true;
  for (StringRef column : llvm::drop_begin(columns))
    if (isLinkerFile(column.trim("\" ")))
      message.origin = column.trim("\" ");
}

/// The project's name is one word, unless the path shows that it has more.
StringRef projectAtEnd(StringRef sentence, StringRef path) {
  StringRef project = sentence.substr(sentence.rfind(' ') + 1);
  for (int words = 1; words < 5 && project.size() < sentence.size(); ++words) {
    StringRef longer = sentence.substr(sentence.drop_back(project.size()).rtrim().rfind(' ') + 1);
    if (!path.contains(longer))
      break;
    project = longer;
  }
  return project;
}

/// With spaces for tabs, only the File column can be told by its looks.
void readSpacedColumns(Message &message, bool projectComesFirst) {
  StringRef text = message.sentence;
  size_t firstDrive = npos;
  size_t lastDrive = npos;
  size_t start = npos;
  for (auto [word, rest] = llvm::getToken(text, " "); !word.empty();
       std::tie(word, rest) = llvm::getToken(rest, " ")) {
    size_t at = word.data() - text.data();
    if (startsWithDrive(word)) {
      firstDrive = std::min(firstDrive, at);
      lastDrive = at;
    }
    if (isLinkerFile(word)) {
      start = std::min(firstDrive, at);
      message.origin = text.slice(std::min(lastDrive, at), at + word.size());
    }
  }
  start = std::min(start, firstDrive);
  if (start == npos)
    return;
  message.isFormal = true;
  message.sentence = text.take_front(start).rtrim();
  // CMake's projects have a folder in the Project column.
  if (projectComesFirst && firstDrive == lastDrive)
    message.project = projectAtEnd(message.sentence, text.substr(start).take_front(longestPath));
}

/// `text` is all that follows the code.
void readSentence(Message &message, StringRef text) {
  bool hasColon = text.ltrim("*` ").starts_with(":");
  message.isFormal = hasColon;

  message.sentence = withoutProject(text.ltrim("*`:|,; \t")).rtrim();
  if (!message.origin.empty())
    return;
  for (StringRef separator : {"\t", " | "})
    if (message.sentence.contains(separator))
      return readTabbedColumns(message, separator);
  // The Error List of Visual Studio 2013 and before kept the colon, and put the file first.
  readSpacedColumns(message, !hasColon);
}

/// Where line ends are lost: `text` up to where the message that `origin` belongs to begins.
StringRef beforeNextMessage(StringRef text, StringRef origin, StringRef linePrefix) {
  if (origin.empty())
    return text;
  text = withoutNextPrefix(text.take_front(origin.data() - text.data()), linePrefix);
  // MSBuild's `12>` where the line began with `1>`.
  return text.ends_with(">") ? text.drop_back().rtrim("0123456789") : text;
}

} // namespace

std::vector<Message> messagesIn(const Line &line) {
  StringRef text = line.text;
  size_t at = findLinkCode(text);
  if (at == npos)
    return {};
  StringRef origin = originBefore(text.take_front(at));
  StringRef linePrefix = origin.empty() ? "" : text.take_front(origin.data() - text.data());
  std::vector<Message> messages;
  while (at != npos) {
    Message message{.origin = origin, .line = line.number};
    (void)text.substr(at + 3, 4).getAsInteger(10, message.code);
    size_t next = findLinkCode(text, at + linkCodeLength);
    StringRef rest = text.slice(at + linkCodeLength, next);
    StringRef nextOrigin = next == npos ? "" : originBefore(rest);
    if (!origin.empty() && nextOrigin.ends_with(origin))
      nextOrigin = nextOrigin.take_back(origin.size());
    else
      message.runOn = nextOrigin;
    readSentence(message, beforeNextMessage(rest, nextOrigin, linePrefix.take_back(longestPath)));
    messages.push_back(message);
    origin = nextOrigin;
    at = next;
  }
  return messages;
}

} // namespace defsmith::linklog
