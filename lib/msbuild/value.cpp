#include "msbuild/value.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

namespace paths = llvm::sys::path;

void addMatches(const std::string &folder, ArrayRef<StringRef> parts, unsigned depth,
                std::vector<std::string> &matches) {
  // Links may lead in a circle.
  constexpr unsigned deepestFolder = 40;
  if (parts.empty()) {
    if (!isFolder(folder))
      matches.push_back(folder);
    return;
  }
  bool isAnyDepth = parts.front() == "**";
  if (isAnyDepth && parts.size() > 1)
    addMatches(folder, parts.drop_front(), depth, matches);
  for (const std::string &name : namesInFolder(folder)) {
    std::string path = joinPath(folder, name);
    if (isAnyDepth && isFolder(path) && depth < deepestFolder)
      addMatches(path, parts, depth + 1, matches);
    else if (isAnyDepth ? parts.size() == 1
                        : matchesWildcard(parts.front().lower(), StringRef(name).lower()))
      addMatches(path, parts.drop_front(), depth, matches);
  }
}

} // namespace

void addOpenDoubts(Doubts &doubts, const Doubts &more) {
  for (const Doubt &doubt : more)
    if (doubt.kind != Doubt::Kind::Unset)
      doubts.insert(doubt);
}

std::string Value::plain() const { return unescapeForMsBuild(StringRef(text).trim()); }

std::vector<std::string> Value::list() const {
  std::vector<std::string> parts;
  for (StringRef part : llvm::split(text, ';'))
    if (!part.trim().empty())
      parts.push_back(unescapeForMsBuild(part.trim()));
  return parts;
}

std::string escapeForMsBuild(StringRef text) {
  std::string escaped;
  for (char c : text)
    escaped += StringRef("%$@';?*()").contains(c) ? fmt::format("%{:02X}", c) : std::string(1, c);
  return escaped;
}

std::string unescapeForMsBuild(StringRef text) {
  std::string plain;
  while (!text.empty()) {
    uint8_t byte = 0;
    bool isEscape =
        text.size() >= 3 && text[0] == '%' && llvm::tryGetHexFromNibbles(text[1], text[2], byte);
    plain += isEscape ? static_cast<char>(byte) : text[0];
    text = text.drop_front(isEscape ? 3 : 1);
  }
  return plain;
}

std::string withFinalSlash(StringRef path) {
  bool isDone = path.empty() || paths::is_separator(path.back(), paths::Style::windows);
  return (path + (isDone ? "" : paths::get_separator())).str();
}

std::string resolveProjectPath(StringRef folder, StringRef path) {
  if (!onWindows && paths::is_absolute(path, paths::Style::windows) && !path.starts_with("/"))
    return path.str();
  llvm::SmallString<256> whole(
      absolutePath(joinPath(folder, paths::convert_to_slash(path, paths::Style::windows))));
  paths::remove_dots(whole, /*remove_dot_dot=*/true);
  if (onWindows || pathExists(whole))
    return whole.str().str();
  std::string found = "/";
  for (StringRef part : llvm::split(whole.substr(1), '/'))
    found = findIgnoringCase(found, part).value_or(joinPath(found, part));
  return found;
}

std::vector<std::string> expandProjectWildcards(StringRef folder, StringRef pattern) {
  size_t fixed = pattern.find_last_of("/\\", pattern.find_first_of("*?")) + 1;
  llvm::SmallVector<StringRef> parts;
  llvm::SplitString(pattern.substr(fixed), parts, "/\\");
  std::vector<std::string> matches;
  addMatches(resolveProjectPath(folder, pattern.take_front(fixed)), parts, 0, matches);
  return matches;
}

} // namespace defsmith
