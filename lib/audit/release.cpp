#include "audit/release.h"

#include "audit/checks.h"
#include "audit/load_faults.h"
#include "audit/pairing.h"
#include "binary/import_library.h"
#include "support/path.h"

namespace defsmith {
namespace {

// The name by which programs load the DLL that a table describes.
std::string moduleOf(const ExportTable &table) {
  if (table.source == ExportSource::Image)
    return fileNameOf(table.path);
  return fileNameOfModule(
      fileNameOf(table.module.empty() ? withExtension(table.path, "dll") : table.module));
}

struct OldFile {
  ExportFile file;
  /// Set in place of `file` for a DLL that cannot be read.
  const ImageFile *unreadable = nullptr;
  /// The position of its counterpart in the release.
  std::optional<size_t> successor;
};

// A baseline, with each of its files paired with one of the release's.
class Baseline {
public:
  Baseline(StringRef path, ArrayRef<ReleasedFile> release) : path(path), release(release) {}

  Error read() {
    if (!isFolder(path)) {
      TRY_SET(files.emplace_back().file, readExportFile(path));
      pair();
      return Error::success();
    }
    TRY_SET(std::vector<std::string> paths, filesBelow(path));
    for (const ImageFile *image : images.openAll(paths)) {
      if (image->image && !image->image->exports.empty())
        files.push_back({{image->exportTable()}});
      else if (!image->image && (image->isDamaged || image->isNamedAsImage()))
        files.push_back({{{.path = image->path, .source = ExportSource::Image}}, image});
    }
    pair();
    size_t dlls = files.size();
    if (llvm::count_if(files, [](const OldFile &old) { return old.successor; }) <
        std::ssize(release)) {
      TRY(addDescriptions(paths));
      pair();
    }
    // Beside DLLs, an import library that matches nothing is most likely another product's.
    if (dlls > 0)
      llvm::erase_if(files, [](const OldFile &old) {
        return old.file.table.source != ExportSource::Image && !old.successor;
      });
    return files.empty() ? fail(Msg::BaselineIsEmpty, path) : Error::success();
  }

  std::vector<OldFile> files;

private:
  // A baseline in a repository may lack its DLLs. An import library says more than a list does.
  Error addDescriptions(ArrayRef<std::string> paths) {
    std::vector<InputPath> libraries;
    for (const std::string &one : paths)
      if (StringRef(one).ends_with_insensitive(".lib") || StringRef(one).ends_with(".a"))
        libraries.push_back({one});
    TRY_SET(std::vector<InputFile> opened, openInputFiles(libraries));
    std::vector<ExportFile> found;
    for (const InputFile &file : opened) {
      if (file.contents == Contents::ImportLibrary) {
        TRY_SET(found.emplace_back().table, readImportLibrary(*file.archive, file.path));
      }
    }
    for (const std::string &one : paths) {
      if (StringRef(one).ends_with_insensitive(".def")) {
        TRY_SET(found.emplace_back(), readExportFile(one));
      }
    }
    llvm::StringMap<ExportSource> bestSource;
    for (const OldFile &old : files)
      bestSource[moduleKey(moduleOf(old.file.table))] = ExportSource::Image;
    for (ExportFile &file : found)
      if (bestSource.try_emplace(moduleKey(moduleOf(file.table)), file.table.source)
              .first->second == file.table.source)
        files.push_back({std::move(file)});
    return Error::success();
  }

  void pair() {
    std::string root = isFolder(path) ? path : parentOf(path);
    std::vector<ReleasedFile> described;
    for (const OldFile &old : files) {
      const ExportTable &table = old.file.table;
      described.push_back({joinPath(parentOf(relativePath(root, table.path)), moduleOf(table)),
                           table.machine, table.module});
    }
    for (auto [old, successor] : llvm::zip(files, pairFiles(described, release)))
      old.successor = successor;
  }

  std::string path;
  ArrayRef<ReleasedFile> release;
  ImageFiles images;
};

} // namespace

Expected<ReleaseChanges> compareRelease(ArrayRef<const ImageFile *> release,
                                        ArrayRef<std::string> folders, StringRef baseline,
                                        Diagnostics &diagnostics) {
  std::vector<ReleasedFile> described;
  for (const ImageFile *file : release) {
    // Of several folders, each one's own name tells its files from the others'.
    bool isInTheFolder = folders.size() == 1 && isWithin(folders.front(), file->path);
    described.push_back({isInTheFolder ? relativePath(folders.front(), file->path) : file->path,
                         file->image ? file->machine() : Machine::Unknown});
  }
  Baseline old(baseline, described);
  TRY(old.read());
  if (folders.empty() && llvm::none_of(old.files, [](auto &one) { return one.successor; }))
    return fail(Msg::BaselineLacksDll, baseline, "any of the files given");

  ReleaseChanges changes;
  BaselineDoubts doubts;
  llvm::DenseSet<const ImageFile *> successors;
  for (auto &[file, unreadable, successor] : old.files) {
    const ImageFile *now = successor ? release[*successor] : nullptr;
    successors.insert(now);
    std::string module = moduleOf(file.table);
    if (!now && folders.empty())
      continue;
    if (unreadable)
      diagnostics.add(damagedImage(*unreadable));
    else if (!now)
      diagnostics.add({.id = FindingId::RemovedExport,
                       .message = {Msg::DllIsGone, module, file.table.exports.size()},
                       .file = file.table.path,
                       .module = module});
    else if (now->image)
      changes.compared.push_back(
          compareWithBaseline(now->exportTable(), std::move(file), doubts, diagnostics));
  }
  for (const ImageFile *file : release)
    if (file->image && !file->image->exports.empty() && !successors.contains(file))
      changes.newDlls.push_back(file->path);
  noteBaselineDoubts(doubts, "The release", baseline, diagnostics);
  return changes;
}

Expected<ExportFile> readBaselineOf(const ExportTable &dll, StringRef baseline) {
  if (!isFolder(baseline))
    return readExportFile(baseline);
  ReleasedFile described{dll.path, dll.machine};
  Baseline old(baseline, described);
  TRY(old.read());
  auto match = llvm::find_if(old.files, [](const OldFile &one) { return one.successor; });
  if (match == old.files.end())
    return fail(Msg::BaselineLacksDll, baseline, fileNameOf(dll.path));
  if (match->unreadable)
    return fail("{}: {}", match->unreadable->path, match->unreadable->fault);
  return std::move(match->file);
}

} // namespace defsmith
