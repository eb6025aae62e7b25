#include "audit/pairing.h"

#include "support/path.h"

#include <llvm/Support/Path.h>

#include <list>

namespace defsmith {
namespace {

size_t depthOf(const ReleasedFile &file) {
  return std::distance(llvm::sys::path::begin(file.path), llvm::sys::path::end(file.path));
}

// The last `count` parts of the path; empty if it has fewer.
std::string endOf(const ReleasedFile &file, size_t count) {
  llvm::SmallVector<StringRef> parts(llvm::sys::path::begin(file.path),
                                     llvm::sys::path::end(file.path));
  return parts.size() < count
             ? ""
             : StringRef(llvm::join(ArrayRef(parts).take_back(count), "/")).lower();
}

// Of files that fit equally well, the one nearest to the top comes first.
std::vector<size_t> byDepth(ArrayRef<ReleasedFile> files) {
  std::vector<std::pair<size_t, size_t>> depths;
  for (auto [position, file] : llvm::enumerate(files))
    depths.emplace_back(depthOf(file), position);
  llvm::sort(depths);
  return {llvm::make_second_range(depths).begin(), llvm::make_second_range(depths).end()};
}

} // namespace

std::vector<std::optional<size_t>> pairFiles(ArrayRef<ReleasedFile> old,
                                             ArrayRef<ReleasedFile> now) {
  using Key = llvm::function_ref<std::string(const ReleasedFile &)>;
  std::vector<std::optional<size_t>> successors(old.size());
  std::vector<bool> isTaken(now.size());
  std::vector<size_t> oldOrder = byDepth(old);
  std::vector<size_t> newOrder = byDepth(now);
  auto pairBy = [&](Key ofOld, Key ofNew, bool needsOneMachine) {
    llvm::StringMap<std::list<size_t>> free;
    for (size_t position : newOrder)
      if (!isTaken[position])
        free[ofNew(now[position])].push_back(position);
    free.erase("");
    for (size_t position : oldOrder) {
      if (successors[position])
        continue;
      std::list<size_t> &alike = free[ofOld(old[position])];
      auto match = llvm::find_if(alike, [&](size_t other) {
        return !needsOneMachine || canLinkTogether(old[position].machine, now[other].machine);
      });
      if (match == alike.end())
        continue;
      successors[position] = *match;
      isTaken[*match] = true;
      alike.erase(match);
    }
  };

  auto whole = [](const ReleasedFile &file) { return endOf(file, depthOf(file)); };
  auto name = [](const ReleasedFile &file) { return endOf(file, 1); };
  pairBy(whole, whole, /*needsOneMachine=*/true);
  for (size_t count = old.empty() ? 0 : depthOf(old[oldOrder.back()]); count > 0; --count) {
    auto end = [&](const ReleasedFile &file) { return endOf(file, count); };
    pairBy(end, end, /*needsOneMachine=*/true);
  }
  pairBy(name, name, /*needsOneMachine=*/false);
  pairBy([](const ReleasedFile &file) { return StringRef(file.linkedName).lower(); }, name,
         /*needsOneMachine=*/true);
  return successors;
}

} // namespace defsmith
