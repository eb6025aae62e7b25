// The headers that the user gave, read and outlined.

#pragma once

#include "headers/outline.h"
#include "support/text.h"

namespace defsmith::headers {

/// It stays in one place, because `outline` points into `text`.
struct Header {
  /// Absolute, with links followed.
  std::string path;
  Text written;
  /// As a lexer is to read it. It has the offsets of `written`.
  std::string text;
  Outline outline;
};

using HeaderList = std::vector<const Header *>;

struct HeaderSet {
  /// Sorted by path.
  HeaderList all;
  llvm::StringMap<std::unique_ptr<Header>> byPath;
  /// The folders among the paths given. Includes are looked for there as a last resort.
  std::vector<std::string> folders;
  /// The headers that were named, and not found in a folder.
  std::vector<std::string> named;
  /// By path: the text of the headers that a patch has changed or added, and is yet to write.
  std::map<std::string, std::string> drafts;

  /// Adds a header, or replaces the one of that path.
  void add(std::unique_ptr<Header> header);

  const Header *find(StringRef path) const {
    auto found = byPath.find(path);
    return found == byPath.end() ? nullptr : found->second.get();
  }
};

std::unique_ptr<Header> makeHeader(StringRef path, Text written);
Expected<std::unique_ptr<Header>> readHeader(StringRef path);

/// A file that is named is taken whatever its extension; in a folder, only headers are.
Expected<HeaderSet> readHeaderSet(ArrayRef<std::string> paths);

/// Nobody has named these, so one that cannot be read is left out.
HeaderSet readHeadersAmong(ArrayRef<std::string> files);

bool isHeaderName(StringRef path);

/// Meant to be included in the middle of another file, so never parsed for its own sake.
bool isFragment(const Header &header);

} // namespace defsmith::headers
