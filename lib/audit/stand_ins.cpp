#include "audit/stand_ins.h"

#include "support/path.h"

namespace defsmith {
namespace {

// A tree may hold thousands of one name, and each would be tried for each of the others.
constexpr size_t mostGivenCopies = 16;

} // namespace

bool servesAll(const ImageFile &dll, const DllUse &use) {
  return llvm::all_of(use.imports, [&](const ImportRef *import) { return dll.exportFor(*import); });
}

StandIns::StandIns(LoadGraph &graph, StringRef baseline)
    : search(graph.search), baseline(baseline) {
  for (const ImageFile *file : graph.given)
    if (file->image)
      givenByName[file->key()].push_back(file);
  for (const LoadedImage *image : graph.images)
    for (const DllUse &use : image->uses)
      if (use.target)
        usesOf[&use.target->file].push_back(&use);
}

bool StandIns::canStandIn(const ImageFile &file, const LoadedImage &image,
                          const DllUse &use) const {
  return &file != &image.file && &file != use.location.file &&
         canLinkTogether(file.machine(), image.file.machine()) &&
         (baseline.empty() || !isWithin(baseline, file.path));
}

std::vector<const ImageFile *> StandIns::copiesOf(const LoadedImage &image, const DllUse &use) {
  auto [nearby, isNew] = nearbyCopies.try_emplace({&image.scope, use.name});
  if (isNew)
    nearby->second = search.copiesOf(image.scope, use.name);
  std::vector<const ImageFile *> copies = nearby->second;
  llvm::append_range(copies,
                     ArrayRef(givenByName[moduleKey(use.name)]).take_front(mostGivenCopies));
  llvm::erase_if(copies, [&](const ImageFile *copy) { return !canStandIn(*copy, image, use); });
  return copies;
}

const ImageFile *StandIns::betterCopyOf(const LoadedImage &image, const DllUse &use) {
  auto [known, isNew] = betterCopies.try_emplace(use.location.file);
  if (!isNew)
    return known->second;
  for (const ImageFile *copy : copiesOf(image, use))
    if (llvm::all_of(usesOf.at(use.location.file),
                     [&](const DllUse *other) { return servesAll(*copy, *other); }))
      return known->second = copy;
  return nullptr;
}

const ImageFile *StandIns::findNeighbour(const LoadedImage &image, const DllUse &use,
                                         llvm::function_ref<bool(const ImageFile &)> fits) {
  for (const ImageFile *other : search.imagesNear(image.scope))
    if (fits(*other) && canStandIn(*other, image, use))
      return other;
  return nullptr;
}

} // namespace defsmith
