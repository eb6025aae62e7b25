#include "support/read_file.h"

#include "support/limits.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace defsmith {
namespace {

namespace fs = llvm::sys::fs;

Error cannotRead(StringRef path, std::error_code code) {
  if (fs::is_directory(path))
    return fail("{}: is a folder, and a file is needed here", path);
  if (code == std::errc::no_such_file_or_directory)
    return fail("{}: no such file or folder", path);
  return fail("{}: cannot read: {}", path, code.message());
}

Expected<FileBytes> orError(StringRef path, llvm::ErrorOr<FileBytes> bytes) {
  if (!bytes)
    return cannotRead(path, bytes.getError());
  return std::move(*bytes);
}

// Reads in pieces, because a pipe has no size to ask for.
Expected<std::string> readUpTo(fs::file_t file, size_t size) {
  constexpr size_t piece = 64 << 10;
  std::string bytes;
  if (fs::file_status status; size > piece && !fs::status(file, status))
    bytes.reserve(std::min<uint64_t>(size, status.getSize() + piece));
  while (bytes.size() < size) {
    size_t filled = bytes.size();
    bytes.resize(std::min(size, filled + piece));
    TRY_SET(size_t got, fs::readNativeFile(file, {bytes.data() + filled, bytes.size() - filled}));
    bytes.resize(filled + got);
    if (got == 0)
      break;
  }
  return bytes;
}

Expected<std::string> readOnce(StringRef path, size_t size) {
  Expected<fs::file_t> file = fs::openNativeFileForRead(path);
  if (!file)
    return cannotRead(path, llvm::errorToErrorCode(file.takeError()));
  Expected<std::string> bytes = readUpTo(*file, size);
  (void)fs::closeFile(*file);
  if (!bytes)
    return cannotRead(path, llvm::errorToErrorCode(bytes.takeError()));
  return bytes;
}

} // namespace

Error checkRereadable(StringRef path) {
  if (fs::get_file_type(path) == fs::file_type::fifo_file)
    return fail("{}: is a pipe, and this input is read more than once; save it to a file", path);
  return Error::success();
}

Expected<FileBytes> mapFile(StringRef path) {
  return orError(path, llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                                   /*RequiresNullTerminator=*/false));
}

Expected<FileBytes> copyFile(StringRef path) {
  return orError(path, llvm::MemoryBuffer::getFileAsStream(path));
}

void releasePages([[maybe_unused]] const llvm::MemoryBuffer &file) {
  // LLVM's dontNeedIfMmap does nothing under glibc.
#ifdef __linux__
  if (file.getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap)
    madvise(const_cast<char *>(file.getBufferStart()), file.getBufferSize(), MADV_DONTNEED);
#endif
}

Expected<std::string> readFileStart(StringRef path, size_t size) {
  TRY(checkRereadable(path));
  return readOnce(path, size);
}

Expected<std::string> readTextBytes(StringRef path) {
  bool isStdin = path == "-";
  StringRef name = isStdin ? "standard input" : path;
  auto tooLarge = [&] {
    return fail("{}: larger than the limit of {} MiB for a text file", name,
                limits::textFileBytes >> 20);
  };
  if (uint64_t size = 0; !isStdin && !fs::file_size(path, size) && size > limits::textFileBytes)
    return tooLarge();
  if (isStdin)
    (void)llvm::sys::ChangeStdinToBinary();
  size_t onePast = limits::textFileBytes + 1;
  TRY_SET(std::string bytes, isStdin ? inFile(name, readUpTo(fs::getStdinHandle(), onePast))
                                     : readOnce(path, onePast));
  if (bytes.size() == onePast)
    return tooLarge();
  return bytes;
}

Expected<Text> readTextFile(StringRef path) {
  TRY_SET(std::string bytes, readTextBytes(path));
  TRY_SET(Text text, inFile(path, decodeText(bytes)));
  TRY(inFile(path, checkLineLengths(text.content)));
  return text;
}

Error checkLineLengths(StringRef content) {
  auto isTooOften = [&](char lineEnd) {
    size_t count = 0;
    for (size_t at = 0; count <= limits::lines && (at = content.find(lineEnd, at) + 1) != 0;)
      ++count;
    return count > limits::lines;
  };
  if (content.size() > limits::lines && (isTooOften('\n') || isTooOften('\r')))
    return fail("longer than the limit of {} lines", withCommas(limits::lines));
  while (content.size() > limits::lineBytes) {
    size_t end = content.take_front(limits::lineBytes + 1).find_last_of("\r\n");
    if (end == StringRef::npos)
      return fail("a line is longer than the limit of {} MiB", limits::lineBytes >> 20);
    content = content.drop_front(end + 1);
  }
  return Error::success();
}

} // namespace defsmith
