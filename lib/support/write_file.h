// Writing a user's files. New content goes into a temporary file beside the old one and takes its
// place by a rename, so that whenever the program stops, each file is the old one or the new one.

#pragma once

#include "support/error.h"

namespace defsmith {

struct FileWrite {
  std::string path;
  StringRef bytes;
};

/// Writes every temporary file before the first rename, and puts the old files back if a rename
/// fails. Permissions and symbolic links stay, and a read-only file is replaced all the same.
Error replaceFiles(ArrayRef<FileWrite> writes);

inline Error replaceFile(StringRef path, StringRef bytes) {
  return replaceFiles(FileWrite{path.str(), bytes});
}

/// The bytes of a text file, or nothing if it does not exist.
Expected<std::optional<std::string>> readIfPresent(StringRef path);

/// Makes the runs that change one file take turns. The system drops the lock when its holder dies,
/// so a lock file left by a killed run blocks no one.
class FileLock {
public:
  explicit FileLock(StringRef path);
  FileLock(const FileLock &) = delete;
  ~FileLock();

  /// Waits for its turn.
  Error acquire();

private:
  bool isStillTheLockFile() const;
  void release();

  std::string shownPath;
  std::string lockPath;
  int descriptor = -1;
};

/// Gives a file's new bytes from its old ones, which are absent if it does not exist.
using FileEdit = llvm::function_ref<Expected<std::string>(const std::optional<std::string> &)>;

/// Applies `edit` under a lock, so that two runs lose nothing of each other's. `edit` may run
/// twice. Returns whether the file changed; if not, nothing was written, not even the lock.
Expected<bool> updateFile(StringRef path, FileEdit edit);

/// A folder for scratch files, removed with all that it holds.
class TemporaryFolder {
public:
  static Expected<TemporaryFolder> create();
  TemporaryFolder(TemporaryFolder &&other) noexcept : folder(std::exchange(other.folder, {})) {}
  ~TemporaryFolder();

  const std::string &path() const { return folder; }

private:
  explicit TemporaryFolder(std::string folder) : folder(std::move(folder)) {}
  std::string folder;
};

} // namespace defsmith
