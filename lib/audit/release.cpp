#include "audit/release.h"

#include "audit/checks.h"
#include "audit/load_faults.h"
#include "binary/import_library.h"
#include "support/path.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// The name by which programs load the DLL that a table describes.
std::string moduleOf(const ExportTable &table) {
  if (table.source == ExportSource::Image)
    return fileNameOf(table.path);
  return fileNameOfModule(
      fileNameOf(table.module.empty() ? withExtension(table.path, "dll") : table.module));
}

struct Baseline {
  std::vector<ExportFile> files;
  ImageFiles opened;
  /// Those of `opened` that cannot be read.
  std::vector<const ImageFile *> damaged;
};

// For a baseline that is kept in a repository, without its DLLs. An import library says more than
// the list of the same DLL.
Error readDescriptions(ArrayRef<std::string> paths, Baseline &baseline) {
  std::vector<InputPath> libraries;
  for (const std::string &path : paths)
    if (StringRef(path).ends_with_insensitive(".lib") || StringRef(path).ends_with(".a"))
      libraries.push_back({path});
  TRY_SET(std::vector<InputFile> opened, openInputFiles(libraries));
  llvm::StringSet<> described;
  for (const InputFile &file : opened) {
    if (file.contents != Contents::ImportLibrary)
      continue;
    TRY_SET(baseline.files.emplace_back().table, readImportLibrary(*file.archive, file.path));
    described.insert(moduleKey(moduleOf(baseline.files.back().table)));
  }
  for (const std::string &path : paths) {
    if (!StringRef(path).ends_with_insensitive(".def"))
      continue;
    TRY_SET(ExportFile list, readExportFile(path));
    if (!described.contains(moduleKey(moduleOf(list.table))))
      baseline.files.push_back(std::move(list));
  }
  return Error::success();
}

Expected<Baseline> readBaseline(StringRef path) {
  Baseline baseline;
  if (!isFolder(path)) {
    TRY_SET(baseline.files.emplace_back(), readExportFile(path));
    return baseline;
  }
  TRY_SET(std::vector<std::string> paths, filesBelow(path));
  for (const ImageFile *file : baseline.opened.openAll(paths)) {
    if (file->image && !file->image->exports.empty())
      baseline.files.push_back({file->exportTable()});
    else if (file->isDamaged)
      baseline.damaged.push_back(file);
  }
  if (baseline.files.empty())
    TRY(readDescriptions(paths, baseline));
  if (baseline.files.empty() && baseline.damaged.empty())
    return fail(Msg::BaselineIsEmpty, path);
  return baseline;
}

// A release may have x64/Debug/kit.dll beside x64/Release/kit.dll, so among files of one name and
// machine, the one whose folders end alike is the counterpart.
size_t sharedEnding(StringRef first, StringRef second) {
  namespace paths = llvm::sys::path;
  auto parted = std::mismatch(std::next(paths::rbegin(first)), paths::rend(first),
                              std::next(paths::rbegin(second)), paths::rend(second),
                              [](StringRef a, StringRef b) { return a.equals_insensitive(b); });
  return std::distance(paths::rbegin(first), parted.first);
}

// Higher for a likelier pair of files of one name; zero if they cannot be one.
std::pair<size_t, ptrdiff_t> likenessOf(const ExportTable &old, StringRef path, Machine machine) {
  if (!canLinkTogether(old.machine, machine))
    return {};
  auto depthOf = [](StringRef file) {
    return std::distance(llvm::sys::path::begin(file), llvm::sys::path::end(file));
  };
  return {sharedEnding(old.path, path), -depthOf(old.path) - depthOf(path)};
}

const ImageFile *successorOf(const ExportTable &old, ArrayRef<const ImageFile *> sameName) {
  auto likeness = [&](const ImageFile *file) {
    return likenessOf(old, file->path, file->image ? file->machine() : Machine::Unknown);
  };
  const auto *best = std::ranges::max_element(sameName, {}, likeness);
  return best != sameName.end() && likeness(*best).first > 0 ? *best : nullptr;
}

} // namespace

Expected<ReleaseChanges> compareRelease(ArrayRef<const ImageFile *> release, bool isWhole,
                                        StringRef baseline, Diagnostics &diagnostics) {
  TRY_SET(Baseline old, readBaseline(baseline));
  for (const ImageFile *file : old.damaged)
    diagnostics.add(damagedImage(*file));
  llvm::StringMap<std::vector<const ImageFile *>> byName;
  for (const ImageFile *file : release)
    byName[moduleKey(fileNameOf(file->path))].push_back(file);

  ReleaseChanges changes;
  BaselineDoubts doubts;
  llvm::DenseSet<const ImageFile *> successors;
  for (ExportFile &file : old.files) {
    const ExportTable &table = file.table;
    std::string module = moduleOf(table);
    const ImageFile *now = successorOf(table, byName[moduleKey(module)]);
    successors.insert(now);
    if (now && now->image)
      changes.compared.push_back(
          compareWithBaseline(now->exportTable(), std::move(file), doubts, diagnostics));
    else if (!now && isWhole)
      diagnostics.add({.id = FindingId::RemovedExport,
                       .message = {Msg::DllIsGone, module, table.exports.size()},
                       .file = table.path,
                       .module = module});
  }
  if (!isWhole && changes.compared.empty() && old.damaged.empty())
    return fail(Msg::BaselineLacksDll, baseline, "any of the files given");
  for (const ImageFile *file : release)
    if (file->image && !file->image->exports.empty() && !successors.contains(file))
      changes.newDlls.push_back(file->path);
  noteBaselineDoubts(doubts, "The release", baseline, diagnostics);
  return changes;
}

Expected<ExportFile> readBaselineOf(const ExportTable &dll, StringRef baseline) {
  TRY_SET(Baseline old, readBaseline(baseline));
  if (!isFolder(baseline))
    return std::move(old.files.front());
  std::string name = fileNameOf(dll.path);
  for (const ImageFile *file : old.damaged)
    if (isSameModule(fileNameOf(file->path), name))
      return fail("{}: {}", file->path, file->fault);
  llvm::erase_if(old.files, [&](auto &file) { return !isSameModule(moduleOf(file.table), name); });
  if (old.files.empty())
    return fail(Msg::BaselineLacksDll, baseline, name);
  return std::move(*std::ranges::max_element(old.files, {}, [&](const ExportFile &file) {
    return likenessOf(file.table, dll.path, dll.machine);
  }));
}

} // namespace defsmith
