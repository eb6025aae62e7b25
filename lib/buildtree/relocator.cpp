#include "buildtree/relocator.h"

#include "support/path.h"

namespace defsmith {
namespace {

llvm::SmallVector<StringRef> partsOf(StringRef path) {
  llvm::SmallVector<StringRef> parts;
  llvm::SplitString(path, parts, "\\/");
  return parts;
}

std::string above(std::string folder, size_t levels) {
  for (; levels > 0 && !folder.empty(); --levels)
    folder = parentOf(folder);
  return folder;
}

} // namespace

Relocator::Relocator(StringRef tlog, ArrayRef<StringRef> inputs) {
  constexpr size_t inputsToTry = 8;
  for (StringRef input : inputs.take_front(inputsToTry))
    tryAnchor(partsOf(input), parentOf(absolutePath(tlog)));
}

std::optional<std::string> Relocator::find(StringRef path) const {
  auto [folder, rest] = split(path);
  std::optional<std::string> found;
  if (!folder.empty())
    found = findIgnoringCase(folder, llvm::join(rest, "/"));
  if (!found && onWindows && pathExists(path))
    found = path.str();
  return found ? std::optional(shortPath(onWindows ? realPath(*found) : *found)) : std::nullopt;
}

std::optional<std::string> Relocator::place(StringRef path) const {
  if (std::optional<std::string> found = find(path))
    return found;
  auto [folder, rest] = split(path);
  if (folder.empty() || levelsUp(partsOf(path)) > levelsKnown)
    return onWindows ? std::optional(path.str()) : std::nullopt;
  for (StringRef part : rest)
    folder = findIgnoringCase(folder, part).value_or(joinPath(folder, part));
  return shortPath(folder);
}

// The nearest match counts: a longer one may be the tree that this one was copied from.
void Relocator::tryAnchor(const Parts &input, const std::string &start) {
  std::optional<std::string> found;
  for (std::string folder = start; !found && !folder.empty(); folder = parentOf(folder))
    for (size_t length = input.size(); !found && length-- > 1;)
      found = findIgnoringCase(folder, llvm::join(ArrayRef(input).take_back(length), "/"));
  if (!found)
    return;
  size_t levels = 0;
  while (levels + 2 < input.size() &&
         input[input.size() - levels - 2].equals_insensitive(fileNameOf(above(*found, levels + 1))))
    ++levels;
  if (local.empty() || levels > levelsKnown) {
    recorded.assign(input.begin(), input.end() - 1);
    local = parentOf(*found);
    levelsKnown = levels;
  }
}

size_t Relocator::levelsUp(const Parts &path) const {
  size_t shared = 0;
  while (shared < std::min(path.size(), recorded.size()) &&
         path[shared].equals_insensitive(recorded[shared]))
    ++shared;
  return recorded.size() - shared;
}

std::pair<std::string, Relocator::Parts> Relocator::split(StringRef path) const {
  Parts parts = partsOf(path);
  size_t levels = levelsUp(parts);
  if (levels == recorded.size())
    return {};
  return {above(local, levels), Parts(ArrayRef(parts).drop_front(recorded.size() - levels))};
}

} // namespace defsmith
