// Which archive members define a name, for following references from member to member. This is the
// one index of all a build's names, so it keeps only a 64-bit hash of each.

#pragma once

#include "binary/input_file.h"

#include <deque>

namespace defsmith {

class NameIndex {
public:
  struct Entry {
    uint64_t hash;
    /// See numberOf.
    uint32_t archive;
    uint32_t member;
    const Entry *next = nullptr;
  };

  /// Takes in those of the files that a linker searches, unless it has them already.
  Error add(ArrayRef<InputFile> files);

  /// Tells apart the archives that have been added.
  uint32_t numberOf(const InputFile &file) const { return numbers.at(file.archive); }

  /// In no order. The entries of one archive lie in memory in the order of its own index.
  void forEachDefiner(StringRef name, llvm::function_ref<void(const Entry &)> visit) const;

private:
  std::map<std::shared_ptr<LoadedArchive>, uint32_t> numbers;
  std::deque<std::vector<Entry>> entriesByArchive;
  size_t entryCount = 0;
  /// The heads of the chains. Their number is a power of two.
  std::vector<const Entry *> buckets{nullptr};
};

/// Whether a linker takes from this file only the members that it needs.
inline bool isSearched(const InputFile &file) {
  return file.kind == FileKind::Archive && !file.isWholeArchive;
}

} // namespace defsmith
