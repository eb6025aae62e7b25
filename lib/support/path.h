// Paths as UTF-8 strings: taking them apart, and finding the files that users mean by them.

#pragma once

#include "support/error.h"

#include <chrono>

namespace defsmith {

#ifdef _WIN32
inline constexpr bool onWindows = true;
#else
inline constexpr bool onWindows = false;
#endif

/// `path` if it is absolute, else `path` below `folder`.
std::string joinPath(StringRef folder, StringRef path);
std::string parentOf(StringRef path);
std::string fileNameOf(StringRef path);
std::string withExtension(StringRef path, StringRef extension);
std::string absolutePath(StringRef path);

/// Equal for two spellings of one path, whether or not the file exists. It follows no links.
std::string pathKey(StringRef path);

/// Absolute and with links followed; merely absolute if the file does not exist.
std::string realPath(StringRef path);

/// Relative to the current folder if it lies below that, else unchanged.
std::string shortPath(StringRef path);

/// The same for a path that may be relative, or have `.` among its parts.
inline std::string tidyPath(StringRef path) { return shortPath(absolutePath(path)); }

/// With slashes, as a build file has it; absolute unless `path` lies below `folder`.
std::string relativePath(StringRef folder, StringRef path);

struct SourceLine {
  std::string file;
  unsigned line = 0;

  auto operator<=>(const SourceLine &) const = default;
};

inline SourceLine shortened(const SourceLine &place) { return {shortPath(place.file), place.line}; }

/// Where the `(` is in `a.lib(b.obj)`, as linkers print a member; npos for a plain path. Both names
/// may hold brackets of their own.
size_t startOfMember(StringRef object);

/// Whether `part` is the whole name of one of the path's folders, or of its file.
bool hasPathPart(StringRef path, StringRef part);

bool pathExists(StringRef path);
/// Whether a file exists and is not empty. Bazel leaves empty lists and import libraries.
bool hasContent(StringRef path);
bool isFolder(StringRef path);
bool isSameFile(StringRef first, StringRef second);
/// Whether `path` is `folder` or lies below it, going by the two paths alone.
bool isWithin(StringRef folder, StringRef path);

using FileTime = std::chrono::time_point<std::chrono::system_clock, std::chrono::nanoseconds>;

/// The start of the clock, if the file does not exist.
FileTime modificationTime(StringRef path);

/// Whether `first` was written after `second`. A file that does not exist is older than any other.
bool isNewer(StringRef first, StringRef second);

/// Matches `*` and `?`. Brackets are plain characters, as on Windows and in `operator[]`.
bool matchesWildcard(StringRef pattern, StringRef text);

/// The names in a folder, sorted. Empty if it cannot be listed.
std::vector<std::string> namesInFolder(StringRef folder);

/// The files that a path with wildcards stands for, sorted. A path that exists stands for itself.
Expected<std::vector<std::string>> expandWildcards(StringRef pattern);

/// Finds a file the way Windows would: with either slash and in any letter case.
std::optional<std::string> findIgnoringCase(StringRef folder, StringRef path);

/// Every file below `folder`, sorted. It follows links but enters each folder once, and leaves out
/// the subfolders for whose path `skip` is true.
Expected<std::vector<std::string>> filesBelow(StringRef folder,
                                              llvm::function_ref<bool(StringRef)> skip = {});

} // namespace defsmith
