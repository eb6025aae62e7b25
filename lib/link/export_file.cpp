#include "link/export_file.h"

#include "binary/import_library.h"

#include <llvm/Support/FileSystem.h>

namespace defsmith {

Expected<ExportFile> readExportFile(StringRef path) {
  TRY_SET(FileBytes file, mapFile(path));
  StringRef bytes = file->getBuffer();
  FileKind kind = identifyFile(bytes);
  if (kind == FileKind::Image) {
    TRY_SET(Image image, inFile(path, readImage(bytes, path)));
    ExportTable table = std::exchange(image.table, {});
    return ExportFile{std::move(table), std::move(image)};
  }
  if (kind == FileKind::Archive) {
    TRY_SET(Archive archive, inFile(path, readArchive(bytes, path)));
    TRY_SET(ExportTable table, readImportLibrary(archive, path));
    if (table.exports.empty() && table.module.empty() && !archive.members.empty())
      return fail("{}: is a static library, not an import library: it exports nothing", path);
    return ExportFile{std::move(table)};
  }
  if (kind == FileKind::Text) {
    // A pipe has given all that it will. A file is read again, which checks its size first.
    TRY_SET(ExportList list, llvm::sys::fs::is_regular_file(path)
                                 ? readExportList(path)
                                 : inFile(path, parseExportList(bytes)));
    ExportTable table = exportTableOf(list, path);
    return ExportFile{.table = std::move(table), .list = std::move(list)};
  }
  return fail("{}: {}; a DLL, an EXE, an import library or an export list is needed here", path,
              describeFile(kind));
}

Expected<Image> readImageFile(StringRef path) {
  TRY_SET(FileBytes file, mapFile(path));
  if (FileKind kind = identifyFile(file->getBuffer()); kind != FileKind::Image)
    return fail("{}: {}; a DLL or an EXE is needed here", path, describeFile(kind));
  return inFile(path, readImage(file->getBuffer(), path));
}

} // namespace defsmith
