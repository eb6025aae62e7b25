#include "support/path.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <deque>

namespace defsmith {
namespace {

namespace fs = llvm::sys::fs;
namespace paths = llvm::sys::path;

Expected<std::vector<fs::directory_entry>> listFolder(StringRef folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code code;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, code), end;
       !code && entry != end; entry.increment(code))
    entries.push_back(*entry);
  if (code)
    return fail("{}: cannot list the folder: {}", folder, code.message());
  llvm::sort(entries, [](const auto &a, const auto &b) { return a.path() < b.path(); });
  return entries;
}

bool matchesFileName(StringRef pattern, StringRef name) {
  return onWindows ? matchesWildcard(pattern.lower(), name.lower())
                   : matchesWildcard(pattern, name);
}

std::string withoutDots(StringRef path) {
  llvm::SmallString<256> absolute(absolutePath(path));
  paths::remove_dots(absolute, /*remove_dot_dot=*/true);
  return absolute.str().str();
}

// Empty if the folder has no such name. Each project of a solution asks the same large folders for
// files that are absent, so a folder is listed again only if it has changed.
std::string nameInAnyCase(StringRef folder, StringRef name) {
  struct Listing {
    std::optional<llvm::sys::TimePoint<>> changed;
    llvm::StringMap<std::string> byLowerCase;
  };
  thread_local llvm::StringMap<Listing> listings;
  fs::file_status status;
  if (fs::status(folder.empty() ? "." : folder, status))
    return "";
  Listing &listing = listings[folder];
  if (auto changed = status.getLastModificationTime(); listing.changed != changed) {
    listing = {};
    for (const std::string &entry : namesInFolder(folder))
      listing.byLowerCase.try_emplace(StringRef(entry).lower(), entry);
    // A second change may follow within the same tick of the file system's clock.
    if (changed < std::chrono::system_clock::now() - std::chrono::seconds(2))
      listing.changed = changed;
  }
  return listing.byLowerCase.lookup(name.lower());
}

} // namespace

std::string joinPath(StringRef folder, StringRef path) {
  if (folder.empty() || paths::has_root_path(path))
    return path.str();
  llvm::SmallString<256> joined(folder);
  // An LLVM that MinGW built would put a slash in the middle of backslashes.
  bool hasBackslashes = onWindows && folder.contains('\\');
  paths::append(joined, hasBackslashes ? paths::Style::windows_backslash : paths::Style::native,
                path);
  return joined.str().str();
}

std::string parentOf(StringRef path) { return paths::parent_path(path).str(); }

std::string fileNameOf(StringRef path) { return paths::filename(path).str(); }

std::string withExtension(StringRef path, StringRef extension) {
  llvm::SmallString<256> result(path);
  paths::replace_extension(result, extension);
  return result.str().str();
}

std::string absolutePath(StringRef path) {
  // This process never changes its folder, and LLVM would ask the system for it on every call.
  static const llvm::SmallString<256> here = [] {
    llvm::SmallString<256> folder;
    (void)fs::current_path(folder);
    return folder;
  }();
  llvm::SmallString<256> absolute(joinPath(here, path));
  // On Windows, `\a` and `C:a` are not absolute yet.
  (void)fs::make_absolute(absolute);
  paths::remove_dots(absolute);
  return absolute.str().str();
}

std::string pathKey(StringRef path) {
  return onWindows ? StringRef(withoutDots(path)).lower() : withoutDots(path);
}

std::string realPath(StringRef path) {
  llvm::SmallString<256> real;
  // Where Windows cannot tell a file's final name, LLVM gives an empty one and no error.
  if (fs::real_path(path, real) || real.empty())
    return absolutePath(path);
  return real.str().str();
}

std::string shortPath(StringRef path) {
  for (const std::string &here : {absolutePath("."), realPath(".")}) {
    StringRef rest = path;
    if (rest.consume_front(here) && rest.size() > 1 && paths::is_separator(rest.front()))
      return rest.drop_front().str();
  }
  return path.str();
}

size_t startOfMember(StringRef object) {
  int depth = 0;
  for (size_t at = object.size(); object.ends_with(")") && at-- > 1;) {
    depth += (object[at] == ')') - (object[at] == '(');
    if (depth == 0)
      return at;
  }
  return StringRef::npos;
}

bool hasPathPart(StringRef path, StringRef part) {
  return llvm::is_contained(
      llvm::make_range(llvm::sys::path::begin(path), llvm::sys::path::end(path)), part);
}

bool pathExists(StringRef path) { return fs::exists(path); }

bool hasContent(StringRef path) {
  uint64_t size = 0;
  return !llvm::sys::fs::file_size(path, size) && size > 0;
}

bool isFolder(StringRef path) { return fs::is_directory(path); }

bool isSameFile(StringRef first, StringRef second) { return fs::equivalent(first, second); }

std::string relativePath(StringRef folder, StringRef path) {
  std::string inner = paths::convert_to_slash(withoutDots(path));
  return isWithin(folder, path)
             ? StringRef(inner).substr(withoutDots(folder).size()).ltrim('/').str()
             : inner;
}

bool isWithin(StringRef folder, StringRef path) {
  std::string outer = pathKey(folder);
  std::string inner = pathKey(path);
  StringRef rest = inner;
  return rest.consume_front(outer) &&
         (rest.empty() || paths::is_separator(rest.front()) || paths::is_separator(outer.back()));
}

FileTime modificationTime(StringRef path) {
  fs::file_status status;
  return fs::status(path, status) ? FileTime() : status.getLastModificationTime();
}

bool isNewer(StringRef first, StringRef second) {
  return modificationTime(first) > modificationTime(second);
}

bool matchesWildcard(StringRef pattern, StringRef text) {
  size_t inPattern = 0;
  size_t inText = 0;
  size_t afterStar = StringRef::npos;
  size_t starEnd = 0;
  while (inText < text.size()) {
    if (inPattern < pattern.size() && pattern[inPattern] == '*') {
      afterStar = ++inPattern;
      starEnd = inText;
    } else if (inPattern < pattern.size() &&
               (pattern[inPattern] == '?' || pattern[inPattern] == text[inText])) {
      ++inPattern;
      ++inText;
    } else if (afterStar != StringRef::npos) {
      inPattern = afterStar;
      inText = ++starEnd;
    } else {
      return false;
    }
  }
  return pattern.substr(inPattern).ltrim('*').empty();
}

std::vector<std::string> namesInFolder(StringRef folder) {
  std::vector<std::string> names;
  if (auto entries = llvm::expectedToOptional(listFolder(folder)))
    for (const fs::directory_entry &entry : *entries)
      names.push_back(fileNameOf(entry.path()));
  return names;
}

Expected<std::vector<std::string>> expandWildcards(StringRef pattern) {
  if (pattern.find_first_of("*?") == StringRef::npos || pathExists(pattern))
    return std::vector{pattern.str()};

  std::vector<std::string> found{paths::root_path(pattern).str()};
  StringRef relative = paths::relative_path(pattern);
  for (StringRef part : llvm::make_range(paths::begin(relative), paths::end(relative))) {
    std::vector<std::string> deeper;
    for (const std::string &folder : found) {
      if (part.find_first_of("*?") == StringRef::npos) {
        deeper.push_back(joinPath(folder, part));
        continue;
      }
      for (const std::string &name : namesInFolder(folder))
        if (matchesFileName(part, name))
          deeper.push_back(joinPath(folder, name));
    }
    found = std::move(deeper);
  }
  llvm::erase_if(found, [](const std::string &path) { return !pathExists(path); });
  if (found.empty())
    return fail("{}: no file matches this pattern", pattern);
  return found;
}

std::optional<std::string> findIgnoringCase(StringRef folder, StringRef path) {
  if (std::string exact = joinPath(folder, path); pathExists(exact))
    return exact;
  if (onWindows)
    return std::nullopt;

  std::string slashed = paths::convert_to_slash(path, paths::Style::windows);
  std::string found = StringRef(slashed).starts_with("/") ? "/" : folder.str();
  llvm::SmallVector<StringRef> parts;
  StringRef(slashed).split(parts, '/', -1, /*KeepEmpty=*/false);
  for (StringRef part : parts) {
    std::string name = pathExists(joinPath(found, part)) ? part.str() : nameInAnyCase(found, part);
    if (name.empty())
      return std::nullopt;
    found = joinPath(found, name);
  }
  return found;
}

Expected<std::vector<std::string>> filesBelow(StringRef folder,
                                              llvm::function_ref<bool(StringRef)> skip) {
  std::vector<std::string> files;
  std::set<fs::UniqueID> entered;
  // Links wait at the back, so that a folder is known by its own name where it has one here.
  std::deque<std::string> pending{folder.str()};
  while (!pending.empty()) {
    std::string current = std::move(pending.front());
    pending.pop_front();
    if (fs::UniqueID id; !fs::getUniqueID(current, id) && !entered.insert(id).second)
      continue;
    TRY_SET(std::vector<fs::directory_entry> entries, listFolder(current));
    for (const fs::directory_entry &entry : entries) {
      std::string path = onWindows ? joinPath(current, fileNameOf(entry.path())) : entry.path();
      bool isPlainFolder = entry.type() == fs::file_type::directory_file;
      if (entry.type() == fs::file_type::regular_file ||
          (!isPlainFolder && fs::is_regular_file(path)))
        files.push_back(path);
      else if (skip && skip(path))
        continue;
      else if (isPlainFolder)
        pending.push_front(path);
      else if (isFolder(path))
        pending.push_back(path);
    }
  }
  llvm::sort(files);
  return files;
}

} // namespace defsmith
