#include "link/name_index.h"

#include "support/parallel.h"

#include <llvm/Support/xxhash.h>

#include <bit>

namespace defsmith {

Error NameIndex::add(ArrayRef<InputFile> files) {
  size_t known = entriesByArchive.size();
  std::vector<const InputFile *> added;
  for (const InputFile &file : files)
    if (isSearched(file) && numbers.try_emplace(file.archive, numbers.size()).second)
      added.push_back(&file);
  entriesByArchive.resize(numbers.size());
  TRY(forEachInParallel(added.size(), "Indexing names", [&](size_t i) {
    auto number = static_cast<uint32_t>(known + i);
    std::vector<Entry> &entries = entriesByArchive[number];
    if (const std::optional<ArchiveIndex> &index = added[i]->archive->index)
      entries.reserve(index->members.size());
    return added[i]->forEachName([&](StringRef name, uint32_t member) {
      entries.push_back({llvm::xxh3_64bits(name), number, member});
    });
  }));

  for (const std::vector<Entry> &entries : llvm::drop_begin(entriesByArchive, known))
    entryCount += entries.size();
  // Few names are ever looked up, so a small table is worth its longer chains.
  if (size_t wanted = std::bit_ceil(entryCount / 4 + 1); wanted > buckets.size()) {
    buckets.assign(wanted, nullptr);
    known = 0;
  }
  for (std::vector<Entry> &entries : llvm::drop_begin(entriesByArchive, known))
    for (Entry &entry : entries)
      entry.next = std::exchange(buckets[entry.hash & (buckets.size() - 1)], &entry);
  return Error::success();
}

void NameIndex::forEachDefiner(StringRef name,
                               llvm::function_ref<void(const Entry &)> visit) const {
  uint64_t hash = llvm::xxh3_64bits(name);
  for (const Entry *entry = buckets[hash & (buckets.size() - 1)]; entry; entry = entry->next)
    if (entry->hash == hash)
      visit(*entry);
}

} // namespace defsmith
