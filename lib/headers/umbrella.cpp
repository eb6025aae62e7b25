#include "headers/umbrella.h"

#include "support/parallel.h"

namespace defsmith::headers {
namespace {

// The library's headers lie beside and below the umbrella, or where it reaches them by a relative
// path. What it finds elsewhere through an include folder may be another library's.
std::set<std::string> foldersOfLibrary(const Unit &unit, const std::string &umbrella,
                                       bool isAllThereIs) {
  std::set<std::string> own;
  std::set<std::string> others;
  for (const Inclusion &inclusion : unit.inclusions.at(umbrella)) {
    if (isWithin(parentOf(umbrella), inclusion.file))
      own.insert(parentOf(umbrella));
    else if (!unit.systemFiles.contains(inclusion.file))
      (inclusion.isPortable ? others : own).insert(parentOf(inclusion.file));
  }
  return own.empty() && isAllThereIs ? others : own;
}

bool isWithinAny(const std::set<std::string> &folders, StringRef file) {
  return llvm::any_of(folders, [&](StringRef folder) { return isWithin(folder, file); });
}

} // namespace

Error addHeadersUnderUmbrellas(Survey &survey, const std::set<std::string> &ownFiles) {
  HeaderSet &set = survey.set;
  HeaderList umbrellas;
  for (const std::string &path : set.named)
    if (const Header *header = set.find(path);
        !header->outline.hasDeclarations && !header->outline.includedNames.empty())
      umbrellas.push_back(header);
  survey.hasOnlyUmbrellas =
      llvm::none_of(set.all, [](auto *each) { return each->outline.hasDeclarations; });
  std::vector<Unit> units(umbrellas.size());
  // The parse that follows reports any error.
  runInParallel(units.size(), "Following includes", [&](size_t index) {
    const Header *umbrella = umbrellas[index];
    units[index] =
        parseUnit(set, {.command = commandFor(survey.flags, umbrella->path, Language::AsFlagsSay),
                        .headers = {umbrella},
                        .onlyPreprocesses = true});
  });
  for (auto [umbrella, unit] : llvm::zip(umbrellas, units)) {
    if (!unit.inclusions.contains(umbrella->path))
      continue;
    std::set<std::string> folders = foldersOfLibrary(unit, umbrella->path, survey.hasOnlyUmbrellas);
    for (const std::string &file : filesReachedFrom(unit, {umbrella->path})) {
      if (set.find(file) || !(isWithinAny(folders, file) || ownFiles.contains(file)))
        continue;
      TRY_SET(std::unique_ptr<Header> header, readHeader(file));
      set.add(std::move(header));
      survey.umbrellas[file] = umbrella;
    }
  }
  return Error::success();
}

} // namespace defsmith::headers
