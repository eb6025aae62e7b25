// Which objects define a name, for following references from member to member. This is the one
// index of all a library's names, so it keeps only a 64-bit hash of each.

#pragma once

#include "link/object_set.h"

namespace defsmith {

class NameIndex {
public:
  static Expected<NameIndex> build(const ObjectSet &library);

  /// The objects that define `name`, in input order.
  llvm::SmallVector<ObjectId, 2> definersOf(StringRef name) const;

private:
  struct Entry {
    uint64_t hash;
    ObjectId id;
    const Entry *next = nullptr;
  };

  NameIndex() = default;

  std::vector<std::vector<Entry>> entriesByFile;
  /// The heads of the chains. Their number is a power of two.
  std::vector<const Entry *> buckets;
};

} // namespace defsmith
