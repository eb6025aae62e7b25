#include "headers/umbrella.h"

#include "support/parallel.h"

namespace defsmith::headers {
namespace {

// The library's headers lie beside and below the umbrella, or where it reaches them by a relative
// path. What it finds elsewhere through an include folder is another library's, unless that is all.
std::set<std::string> foldersOfLibrary(const Unit &unit, const std::string &umbrella) {
  std::set<std::string> own;
  std::set<std::string> others;
  for (const Inclusion &inclusion : unit.inclusions.at(umbrella)) {
    if (unit.systemFiles.contains(inclusion.file))
      continue;
    if (isWithin(parentOf(umbrella), inclusion.file))
      own.insert(parentOf(umbrella));
    else
      (inclusion.isPortable ? others : own).insert(parentOf(inclusion.file));
  }
  return own.empty() ? others : own;
}

bool isWithinAny(const std::set<std::string> &folders, StringRef file) {
  return llvm::any_of(folders, [&](StringRef folder) { return isWithin(folder, file); });
}

} // namespace

Error addHeadersUnderUmbrellas(Survey &survey) {
  HeaderSet &set = survey.set;
  HeaderList umbrellas;
  for (const std::string &path : set.named)
    if (const Header *header = set.find(path);
        !header->outline.hasDeclarations && !header->outline.includedNames.empty())
      umbrellas.push_back(header);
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
    std::set<std::string> folders = foldersOfLibrary(unit, umbrella->path);
    for (const std::string &file : filesReachedFrom(unit, {umbrella->path})) {
      if (set.find(file) || unit.systemFiles.contains(file) || !isWithinAny(folders, file))
        continue;
      TRY_SET(std::unique_ptr<Header> header, readHeader(file));
      set.add(std::move(header));
      survey.umbrellas[file] = umbrella;
    }
  }
  return Error::success();
}

std::set<std::string> findHeadersLeftOut(const Survey &survey) {
  std::set<std::string> folders;
  for (const std::string &path : survey.set.named)
    folders.insert(parentOf(path));
  std::set<std::string> files;
  for (const Unit &unit : survey.units)
    for (const std::string &file : unit.otherDeclaringFiles)
      if (isWithinAny(folders, file))
        files.insert(file);
  return files;
}

} // namespace defsmith::headers
