#include "support/write_file.h"

#include "support/path.h"
#include "support/read_file.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <chrono>
#include <filesystem>
#include <list>
#include <thread>

namespace defsmith {
namespace {

namespace fs = llvm::sys::fs;

Error cannotWrite(StringRef path, std::error_code code) {
  return fail("{}: cannot write: {}", path, code.message());
}

// The file that a write to `path` must replace. LLVM cannot follow a link to a missing file.
std::string followLinks(StringRef path) {
  std::string target = path.str();
  for (int hops = 0; hops < 40 && !fs::exists(target) && fs::is_symlink_file(target); ++hops) {
    std::error_code ignored;
    std::u8string next =
        std::filesystem::read_symlink(std::u8string(target.begin(), target.end()), ignored)
            .u8string();
    target = joinPath(parentOf(target), std::string(next.begin(), next.end()));
  }
  return fs::exists(target) ? realPath(target) : target;
}

// Windows refuses to rename over, or to delete, a read-only file.
void makeWritable(const std::string &path) {
  if (llvm::ErrorOr<fs::perms> permissions = fs::getPermissions(path))
    (void)fs::setPermissions(path, *permissions | fs::owner_write);
}

// New content waiting beside the file that it will replace.
class StagedFile {
public:
  explicit StagedFile(StringRef path) : shownPath(path), target(followLinks(path)) {}
  StagedFile(const StagedFile &) = delete;

  ~StagedFile() {
    if (!temporary.empty()) {
      (void)fs::remove(temporary);
      llvm::sys::DontRemoveFileOnSignal(temporary);
    }
  }

  Error write(StringRef bytes) {
    if (fs::is_symlink_file(target))
      return fail("{}: cannot write: its links lead in a circle", shownPath);
    if (fs::exists(target) && !fs::is_regular_file(target))
      return fail("{}: cannot write: not a regular file", shownPath);
    if (std::error_code code = fs::create_directories(parentOf(absolutePath(target))))
      return cannotWrite(shownPath, code);
    // Not createUniqueFile: that would also fill in any % in the folder's name.
    temporary = joinPath(parentOf(target),
                         fmt::format(".defsmith-{:x}-{:x}.tmp", llvm::sys::Process::getProcessId(),
                                     llvm::sys::Process::GetRandomNumber()));
    std::error_code code;
    llvm::raw_fd_ostream stream(temporary, code, fs::CD_CreateNew);
    if (code) {
      temporary.clear();
      return cannotWrite(shownPath, code);
    }
    llvm::sys::RemoveFileOnSignal(temporary);
    stream << bytes;
    stream.close();
    code = stream.error();
    stream.clear_error();
    return code ? cannotWrite(shownPath, code) : Error::success();
  }

  Error commit() {
    llvm::ErrorOr<fs::perms> permissions = fs::getPermissions(target);
    if (permissions)
      (void)fs::setPermissions(temporary,
                               *permissions | (onWindows ? fs::owner_write : fs::no_perms));
    if (onWindows)
      makeWritable(target);
    std::error_code code = fs::rename(temporary, target);
    if (onWindows && permissions)
      (void)fs::setPermissions(target, *permissions);
    if (code)
      return fail("{}: cannot replace: {}. If a program is using it, close that and run again",
                  shownPath, code.message());
    return Error::success();
  }

private:
  std::string shownPath;
  std::string target;
  std::string temporary;
};

Error restore(const FileWrite &write, const FileBytes &old) {
  if (old)
    return replaceFile(write.path, old->getBuffer());
  return llvm::errorCodeToError(fs::remove(write.path));
}

} // namespace

FileLock::FileLock(StringRef path) : shownPath(path) {
  std::string target = followLinks(path);
  lockPath = joinPath(parentOf(absolutePath(target)), fmt::format(".{}.lock", fileNameOf(target)));
}

FileLock::~FileLock() {
  if (descriptor >= 0) {
    llvm::sys::DontRemoveFileOnSignal(lockPath);
    (void)fs::remove(lockPath);
  }
  release();
}

Error FileLock::acquire() {
  (void)fs::create_directories(parentOf(lockPath));
  for (int refusals = 0;;) {
    std::error_code code =
        fs::openFileForReadWrite(lockPath, descriptor, fs::CD_OpenAlways, fs::OF_None);
    if (code) {
      descriptor = -1;
      // Windows refuses to open a file whose last holder is still deleting it.
      if (!onWindows || ++refusals > 100)
        return cannotWrite(shownPath, code);
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      continue;
    }
    // A file system without locks must not stop a single run from writing.
    if (fs::lockFile(descriptor) || isStillTheLockFile()) {
      llvm::sys::RemoveFileOnSignal(lockPath);
      return Error::success();
    }
    release();
  }
}

// The holder before us removes the file as it leaves, and a lock on a removed file guards nothing.
bool FileLock::isStillTheLockFile() const {
  fs::file_status held;
  fs::file_status named;
  return !fs::status(descriptor, held) && !fs::status(lockPath, named) &&
         fs::equivalent(held, named);
}

void FileLock::release() {
  if (descriptor >= 0)
    (void)llvm::sys::Process::SafelyCloseFileDescriptor(std::exchange(descriptor, -1));
}

Error replaceFiles(ArrayRef<FileWrite> writes) {
  std::list<StagedFile> staged;
  std::vector<FileBytes> old(writes.size());
  for (size_t i = 0; i < writes.size(); ++i) {
    TRY(staged.emplace_back(writes[i].path).write(writes[i].bytes));
    // The last file needs no way back: nothing can fail after it.
    if (i + 1 < writes.size() && fs::exists(writes[i].path)) {
      TRY_SET(old[i], copyFile(writes[i].path));
    }
  }

  size_t done = 0;
  for (StagedFile &file : staged) {
    if (Error error = file.commit()) {
      for (size_t i = 0; i < done; ++i)
        error = llvm::joinErrors(std::move(error), restore(writes[i], old[i]));
      return error;
    }
    ++done;
  }
  return Error::success();
}

Expected<std::optional<std::string>> readIfPresent(StringRef path) {
  if (!fs::exists(path))
    return std::nullopt;
  TRY(checkRereadable(path));
  return readTextBytes(path == "-" ? "./-" : path);
}

Expected<bool> updateFile(StringRef path, FileEdit edit) {
  TRY_SET(std::optional<std::string> before, readIfPresent(path));
  TRY_SET(std::string after, edit(before));
  if (after == before.value_or(""))
    return false;

  FileLock lock(path);
  TRY(lock.acquire());
  TRY_SET(std::optional<std::string> current, readIfPresent(path));
  if (current != before) {
    TRY_SET(after, edit(current));
    if (after == current.value_or(""))
      return false;
  }
  TRY(replaceFile(path, after));
  return true;
}

Expected<TemporaryFolder> TemporaryFolder::create() {
  llvm::SmallString<128> folder;
  if (std::error_code code = fs::createUniqueDirectory("defsmith", folder))
    return fail("cannot create a temporary folder: {}", code.message());
  return TemporaryFolder(absolutePath(folder));
}

TemporaryFolder::~TemporaryFolder() {
  if (!folder.empty())
    (void)fs::remove_directories(folder);
}

} // namespace defsmith
