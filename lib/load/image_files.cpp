#include "load/image_files.h"

#include "binary/file_kind.h"
#include "support/parallel.h"
#include "support/path.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/FileSystem.h>

namespace defsmith {

void ImageFile::read() {
  // To open a pipe would wait for its writer.
  if (bool isPipe = false; !llvm::sys::fs::is_other(path, isPipe) && isPipe) {
    fault = "is not a plain file";
    return;
  }
  if (Error error = mapFile(path).moveInto(bytes)) {
    fault = llvm::toString(std::move(error)).substr(path.size() + 2);
    isDamaged = isNamedAsImage();
  } else if (FileKind kind = identifyFile(bytes->getBuffer()); kind != FileKind::Image) {
    fault = describeFile(kind);
  } else if (Error damage = readImageTables(bytes->getBuffer()).moveInto(image)) {
    fault = llvm::toString(std::move(damage));
    isDamaged = true;
  } else {
    runtime = runtimeOf(*image);
    for (const ExportRef &exported : image->exports) {
      if (exported.forwarder.empty())
        continue;
      forwarders.push_back(&exported);
      forwarded.push_back(importOfForwarder(exported.forwarder));
    }
  }
  if (!image)
    bytes.reset();
}

std::string ImageFile::key() const { return moduleKey(fileNameOf(path)); }

const ExportRef *ImageFile::exportFor(const ImportRef &import) const {
  ArrayRef<ExportRef> exports = image->exports;
  if (import.name.empty()) {
    const ExportRef *found = llvm::partition_point(
        exports, [&](const ExportRef &exported) { return exported.ordinal < import.ordinal; });
    return found != exports.end() && found->ordinal == import.ordinal ? found : nullptr;
  }
  if (exportsByName.empty()) {
    exportsByName.reserve(exports.size());
    for (const ExportRef &exported : exports)
      exportsByName.try_emplace(exported.name, &exported);
  }
  return exportsByName.lookup(import.name);
}

const ImportRef &ImageFile::targetOf(const ExportRef &forwarder) const {
  return forwarded[llvm::lower_bound(forwarders, &forwarder) - forwarders.begin()];
}

std::vector<const ImageFile *> ImageFiles::openAll(ArrayRef<std::string> paths) {
  llvm::SetVector<const ImageFile *, std::vector<const ImageFile *>> all;
  std::vector<ImageFile *> unread;
  for (const std::string &path : paths) {
    std::unique_ptr<ImageFile> &file = files[pathKey(path)];
    if (!file) {
      file = std::make_unique<ImageFile>(path);
      unread.push_back(file.get());
    }
    all.insert(file.get());
  }
  runInParallel(unread.size(), "Reading images", [&](size_t i) { unread[i]->read(); });
  return all.takeVector();
}

ImageFiles::Listing &ImageFiles::listingOf(StringRef folder) {
  auto [entry, isNew] = listings.try_emplace(folder);
  Listing &listing = entry->second;
  if (isNew) {
    for (const std::string &name : namesInFolder(folder)) {
      listing.names[StringRef(name).lower()].push_back(name);
      listing.paths.push_back(joinPath(folder, name));
    }
  }
  return listing;
}

const ImageFile *ImageFiles::findIn(StringRef folder, StringRef name) {
  Listing &listing = listingOf(folder);
  auto found = listing.names.find(name.lower());
  if (found == listing.names.end())
    return nullptr;
  return &open(joinPath(folder, llvm::is_contained(found->second, name) ? name : found->second[0]));
}

std::vector<StringRef> ImageFiles::namesIn(StringRef folder) {
  auto names = listingOf(folder).names.keys();
  return {names.begin(), names.end()};
}

ArrayRef<std::string> ImageFiles::foldersIn(StringRef folder) {
  Listing &listing = listingOf(folder);
  if (!listing.folders)
    llvm::copy_if(listing.paths, std::back_inserter(listing.folders.emplace()), isFolder);
  return *listing.folders;
}

ArrayRef<const ImageFile *> ImageFiles::imagesIn(StringRef folder) {
  Listing &listing = listingOf(folder);
  if (!listing.images) {
    listing.images = openAll(listing.paths);
    llvm::erase_if(*listing.images, [](const ImageFile *file) { return !file->image; });
  }
  return *listing.images;
}

std::string fileNameOfModule(StringRef module) {
  return module.consume_back(".") || module.contains('.') ? module.str() : module.str() + ".dll";
}

} // namespace defsmith
