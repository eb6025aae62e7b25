#include "symbol/twin_index.h"

#include "support/parallel.h"

#include <llvm/ADT/Hashing.h>

namespace defsmith {
namespace {

// Two declarations are close if they have a long start or a long end in common. One order for each.
bool sortsForwards(const Shape &a, const Shape &b) {
  return std::tie(a.name, a.after, a.before) < std::tie(b.name, b.after, b.before);
}

bool sortsBackwards(const Shape &a, const Shape &b) {
  const auto part = a.name != b.name ? &Shape::name : &Shape::after;
  return std::ranges::lexicographical_compare(llvm::reverse(a.*part), llvm::reverse(b.*part));
}

constexpr std::array orders = {sortsForwards, sortsBackwards};

// The hashes under which a C++ twin is found. Causes are hashed in, since erasing one detail may
// give the same form as erasing another.
llvm::SmallVector<uint64_t, 16> hashesOf(const ErasedForms &forms) {
  llvm::SmallVector<uint64_t, 16> hashes{forms.instance, forms.withoutAnyDetail,
                                         llvm::hash_combine(forms.instance, forms.operands)};
  for (auto [cause, hash] : llvm::zip(erasableCauses, forms.withoutDetail))
    hashes.push_back(llvm::hash_combine(cause, hash));
  return hashes;
}

} // namespace

TwinIndex::TwinIndex(ArrayRef<StringRef> names, Machine machine) : allShapes(names.size()) {
  std::vector<uint64_t> entities(names.size());
  runInParallel(names.size(), "Demangling", [&](size_t i) {
    allShapes[i] = names[i].empty() ? std::nullopt : shapeOfName(names[i], machine);
    entities[i] = allShapes[i] ? entityOf(*allShapes[i]) : 0;
  });
  for (size_t i = 0; i < names.size(); ++i)
    if (allShapes[i])
      byEntity[entities[i]].positions.push_back(i);
}

void TwinIndex::prepare(Group &group) const {
  std::vector<ErasedForms> &members = group.members;
  members.resize(group.positions.size());
  runInParallel(members.size(), "Comparing names",
                [&](size_t i) { members[i] = ErasedForms(*allShapes[group.positions[i]]); });
  for (auto [sorted, isBefore] : llvm::zip(group.sorted, orders)) {
    llvm::append_range(sorted.order, llvm::seq(members.size()));
    llvm::stable_sort(sorted.order, [&](size_t a, size_t b) {
      return isBefore(members[a].shape, members[b].shape);
    });
    for (auto [rank, member] : llvm::enumerate(sorted.order)) {
      // Any member may be a twin of some sort, so each is also filed under its mangling alone.
      sorted.byHash.emplace_back(static_cast<uint64_t>(members[member].shape.mangling), rank);
      for (uint64_t hash : hashesOf(members[member]))
        sorted.byHash.emplace_back(hash, rank);
    }
    llvm::sort(sorted.byHash);
  }
}

std::vector<TwinMatch> TwinIndex::twinsOf(const Shape &wanted) {
  auto found = byEntity.find(entityOf(wanted));
  if (found == byEntity.end())
    return {};
  Group &group = found->second;
  if (group.members.empty())
    prepare(group);

  ErasedForms forms(wanted);
  llvm::SmallVector<uint64_t, 16> hashes = hashesOf(forms);
  for (Mangling mangling : {Mangling::C, Mangling::Msvc, Mangling::Itanium})
    hashes.push_back(static_cast<uint64_t>(mangling));
  std::vector<size_t> near;
  for (auto [sorted, isBefore] : llvm::zip(group.sorted, orders)) {
    auto sortsEarlier = [&](size_t i) { return isBefore(group.members[i].shape, wanted); };
    size_t rank = llvm::partition_point(sorted.order, sortsEarlier) - sorted.order.begin();
    for (uint64_t hash : hashes) {
      size_t at = llvm::lower_bound(sorted.byHash, std::pair(hash, rank)) - sorted.byHash.begin();
      for (auto [otherHash, otherRank] :
           ArrayRef(sorted.byHash).take_front(at + mostTwins).take_back(2 * mostTwins))
        if (otherHash == hash)
          near.push_back(sorted.order[otherRank]);
    }
  }
  llvm::sort(near);
  near.erase(llvm::unique(near), near.end());

  std::vector<TwinMatch> twins;
  for (size_t member : near)
    if (std::optional<Likeness> likeness = compareShapes(forms, group.members[member]))
      twins.push_back({*likeness, group.positions[member]});
  llvm::sort(twins);
  return twins;
}

} // namespace defsmith
