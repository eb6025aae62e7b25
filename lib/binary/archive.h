// Static and import libraries. An archive's index names what each member defines, so a search
// reads the index and opens only the members that it points to.

#pragma once

#include "binary/file_kind.h"
#include "support/read_file.h"

#include <mutex>

namespace defsmith {

struct ArchiveMember {
  std::string name;
  StringRef bytes;
  FileKind kind = FileKind::Other;
};

struct ArchiveIndex {
  /// Zero-terminated, one after the other.
  StringRef names;
  /// For each name, the number of the member that defines it.
  std::vector<uint32_t> members;

  /// Most of a search's time goes on finding where the names end, so the first keeps their lengths.
  struct Lengths {
    std::once_flag measured;
    std::vector<uint32_t> ofNames;
  };
  std::shared_ptr<Lengths> lengths = std::make_shared<Lengths>();
};

struct Archive {
  std::vector<ArchiveMember> members;
  /// Absent if the members must be read to learn what they define.
  std::optional<ArchiveIndex> index;
  std::vector<FileBytes> thinMembers;
};

/// `bytes` must outlive the result. A thin archive's members are looked up beside `path`.
Expected<Archive> readArchive(StringRef bytes, StringRef path);

/// Whether the index has a name that passes `test`. It reads no member, and so is quick enough for
/// a whole SDK. An archive without an index, or a damaged one, has no names.
bool indexHasName(StringRef bytes, llvm::function_ref<bool(StringRef)> test);

/// Calls `visit` with each name and its member's number.
Error forEachName(const ArchiveIndex &index, llvm::function_ref<void(StringRef, uint32_t)> visit);

} // namespace defsmith
