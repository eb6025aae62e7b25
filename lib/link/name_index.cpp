#include "link/name_index.h"

#include "support/parallel.h"

#include <llvm/Support/xxhash.h>

#include <bit>

namespace defsmith {

Expected<NameIndex> NameIndex::build(const ObjectSet &library) {
  NameIndex index;
  std::vector<std::vector<Entry>> &byFile = index.entriesByFile;
  byFile.resize(library.files.size());
  TRY(forEachInParallel(byFile.size(), "Indexing names", [&](size_t file) -> Error {
    TRY_SET(std::vector<Hit> hits, library.searchFile(file, [](StringRef) { return true; }));
    byFile[file].reserve(hits.size());
    for (const Hit &hit : hits)
      byFile[file].push_back({llvm::xxh3_64bits(hit.name), hit.id});
    return Error::success();
  }));

  size_t count = 0;
  for (const std::vector<Entry> &entries : byFile)
    count += entries.size();
  // Few names are ever looked up, so a small table is worth its longer chains.
  index.buckets.resize(std::bit_ceil(count / 8 + 1));
  for (std::vector<Entry> &entries : llvm::reverse(byFile))
    for (Entry &entry : llvm::reverse(entries))
      entry.next = std::exchange(index.buckets[entry.hash & (index.buckets.size() - 1)], &entry);
  return index;
}

llvm::SmallVector<ObjectId, 2> NameIndex::definersOf(StringRef name) const {
  uint64_t hash = llvm::xxh3_64bits(name);
  llvm::SmallVector<ObjectId, 2> ids;
  for (const Entry *entry = buckets[hash & (buckets.size() - 1)]; entry; entry = entry->next)
    if (entry->hash == hash)
      ids.push_back(entry->id);
  return ids;
}

} // namespace defsmith
