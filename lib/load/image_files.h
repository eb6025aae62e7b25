// The files that the loader may come upon. Each is read once, and each folder is listed once.

#pragma once

#include "binary/image.h"
#include "support/read_file.h"

namespace defsmith {

class ImageFile {
public:
  explicit ImageFile(std::string path) : path(std::move(path)) {}
  void read();

  /// The export that the loader binds an import to; null if there is none.
  const ExportRef *exportFor(const ImportRef &import) const;

  /// What an export that is a forwarder imports in turn.
  const ImportRef &targetOf(const ExportRef &forwarder) const;

  Machine machine() const { return image->machine; }
  ExportTable exportTable() const { return exportTableOf(*image, path); }
  bool isNamedAsImage() const {
    return StringRef(path).ends_with_insensitive(".dll") ||
           StringRef(path).ends_with_insensitive(".exe");
  }
  /// The moduleKey of the imports that mean this file.
  std::string key() const;
  bool isProgram() const { return image && !image->isDll; }

  std::string path;
  /// Absent for any other kind of file, and for an image that cannot be read.
  std::optional<ImageTables> image;
  Runtime runtime;
  /// Why `image` is absent, to follow the path and a colon.
  std::string fault;
  /// It is meant to be a DLL or an EXE, but is cut short, damaged or unreadable.
  bool isDamaged = false;
  /// What its forwarders import in turn, in the order of the exports.
  std::vector<ImportRef> forwarded;

private:
  FileBytes bytes;
  /// For each of `forwarded`.
  std::vector<const ExportRef *> forwarders;
  /// Filled at the first question, which most images never get.
  mutable llvm::DenseMap<StringRef, const ExportRef *> exportsByName;
};

/// The files stay where they are for as long as this lives, even if it is moved.
class ImageFiles {
public:
  const ImageFile &open(StringRef path) { return *openAll(path.str()).front(); }

  /// Reads in parallel. A file that is named twice comes back once.
  std::vector<const ImageFile *> openAll(ArrayRef<std::string> paths);

  /// The file of this name in a folder, in any letter case; null if there is none.
  const ImageFile *findIn(StringRef folder, StringRef name);

  /// The names in a folder, in lower case.
  std::vector<StringRef> namesIn(StringRef folder);

  /// The paths of the folders directly in `folder`.
  ArrayRef<std::string> foldersIn(StringRef folder);

  /// The DLLs and programs directly in `folder`.
  ArrayRef<const ImageFile *> imagesIn(StringRef folder);

private:
  struct Listing {
    /// By the name in lower case. Linux allows several.
    llvm::StringMap<llvm::SmallVector<std::string, 1>> names;
    std::vector<std::string> paths;
    std::optional<std::vector<std::string>> folders;
    std::optional<std::vector<const ImageFile *>> images;
  };

  Listing &listingOf(StringRef folder);

  /// By pathKey.
  llvm::StringMap<std::unique_ptr<ImageFile>> files;
  llvm::StringMap<Listing> listings;
};

/// The file that the loader looks for: `Kit` is Kit.dll, and `kit.node` is itself.
std::string fileNameOfModule(StringRef module);

/// Equal for all the spellings of one module.
inline std::string moduleKey(StringRef module) { return fileNameOfModule(module.lower()); }

} // namespace defsmith
