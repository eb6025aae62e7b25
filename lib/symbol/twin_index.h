// Finds the twins of a missing name among many names, without comparing every pair.
//
// The names are grouped by entity, so `kit::Box::put` meets only its own overloads and template
// instances. Within a group, each name is filed under the hash of each of its erased forms, and a
// twin by some cause is whatever is filed under the same hash. Where thousands share a hash, only
// the nearest are compared: those that sort beside the missing name, read forwards or backwards.

#pragma once

#include "symbol/twins.h"

#include <unordered_map>

namespace defsmith {

/// How many twins of one name a report lists.
inline constexpr size_t mostTwins = 20;

struct TwinMatch {
  Likeness likeness;
  /// Among the names of the index.
  size_t position = 0;

  auto operator<=>(const TwinMatch &) const = default;
};

class TwinIndex {
public:
  /// Demangles all of `names`. Empty ones are passed over.
  TwinIndex(ArrayRef<StringRef> names, Machine machine);

  /// The closest first, and equally close ones by position. Call from one thread at a time.
  std::vector<TwinMatch> twinsOf(const Shape &wanted);

  /// One for each name; absent if it does not demangle.
  ArrayRef<std::optional<Shape>> shapes() const { return allShapes; }

private:
  struct SortedMembers {
    /// Indices into a group's members.
    std::vector<size_t> order;
    /// Each hash that a member is filed under, with the member's position in `order`; sorted.
    std::vector<std::pair<uint64_t, size_t>> byHash;
  };

  struct Group {
    std::vector<size_t> positions;
    /// The rest is filled in when the group is first asked.
    std::vector<ErasedForms> members;
    std::array<SortedMembers, 2> sorted;
  };

  void prepare(Group &group) const;

  std::vector<std::optional<Shape>> allShapes;
  std::unordered_map<uint64_t, Group> byEntity;
};

} // namespace defsmith
