#include "audit/load_audit.h"

#include "audit/load_faults.h"
#include "discover/file_set.h"
#include "support/path.h"
#include "support/read_file.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// An earlier release may be kept within the folder, and is no part of this one.
Expected<std::vector<std::string>> filesAmong(ArrayRef<std::string> paths, StringRef baseline) {
  std::vector<std::string> files;
  for (const std::string &path : paths) {
    if (!isFolder(path)) {
      TRY(readFileStart(path, 0).takeError());
      files.push_back(path);
      continue;
    }
    if (!baseline.empty() && isSameFile(path, baseline))
      return fail(Msg::BaselineIsTheRelease, path);
    auto isBaseline = [&](StringRef one) { return !baseline.empty() && isSameFile(one, baseline); };
    TRY_SET(std::vector<std::string> below, filesBelow(path, isBaseline));
    if (!isFolder(baseline))
      llvm::erase_if(below, isBaseline);
    for (const std::string &file : below)
      files.push_back(llvm::sys::path::remove_leading_dotslash(file).str());
  }
  return files;
}

// The loader looks only at the files directly in a folder of the search path.
Error checkSearchPath(ArrayRef<std::string> searchPath) {
  for (const std::string &place : searchPath) {
    if (!isFolder(place)) {
      TRY(inFile("--search and --with take DLLs and their folders here", checkIsImage(place)));
      continue;
    }
    if (llvm::none_of(namesInFolder(place), [&](StringRef name) {
          auto start =
              llvm::expectedToOptional(readFileStart(joinPath(place, name), bytesToIdentify));
          return start && identifyFile(*start) == FileKind::Image;
        }))
      return fail(Msg::NoDllToSearch, place);
  }
  return Error::success();
}

} // namespace

Error checkIsImage(StringRef path) {
  ImageFile file(path.str());
  file.read();
  return file.image ? Error::success() : fail("{}: {}", path, file.fault);
}

Expected<LoadAudit> auditLoading(ArrayRef<std::string> paths, ArrayRef<std::string> searchPath,
                                 StringRef baseline, Diagnostics &diagnostics) {
  TRY_SET(std::vector<std::string> places, expandFileValues(searchPath));
  TRY(checkSearchPath(places));
  TRY_SET(std::vector<std::string> filePaths, filesAmong(paths, baseline));
  ImageFiles files;
  std::vector<const ImageFile *> given = files.openAll(filePaths);
  llvm::DenseSet<StringRef> named(paths.begin(), paths.end());
  std::vector<std::string> misnamed;
  llvm::erase_if(given, [&](const ImageFile *file) {
    if (file->image || file->isDamaged || (file->isNamedAsImage() && named.contains(file->path)))
      return false;
    if (file->isNamedAsImage())
      misnamed.push_back(fmt::format("{} {}", file->path, file->fault));
    return true;
  });
  if (!misnamed.empty())
    diagnostics.note(Msg::FilesAreNoImages, misnamed);
  if (given.empty())
    return fail(Msg::NoImageToAudit, std::vector(paths.begin(), paths.end()));

  LoadAudit audit{std::make_unique<LoadGraph>(std::move(files), given, places)};
  reportLoadFaults(*audit.graph, baseline, diagnostics);
  if (!baseline.empty()) {
    std::vector<std::string> folders;
    llvm::copy_if(paths, std::back_inserter(folders), isFolder);
    TRY_SET(audit.release, compareRelease(given, folders, baseline, diagnostics));
  }
  return audit;
}

} // namespace defsmith
