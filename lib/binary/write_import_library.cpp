#include "binary/import_library.h"
#include "support/path.h"
#include "support/read_file.h"
#include "support/write_file.h"

#include <llvm/Object/COFFImportFile.h>
#include <llvm/Object/WindowsMachineFlag.h>

namespace defsmith {

Error writeImportLibrary(const ExportTable &table, StringRef path) {
  std::vector<llvm::object::COFFShortExport> imports;
  imports.reserve(table.exports.size());
  for (const Export &entry : table.exports)
    imports.push_back({.Name = entry.symbol,
                       .ImportName = entry.name,
                       .Ordinal = static_cast<uint16_t>(entry.noName ? *entry.ordinal : 0),
                       .Noname = entry.noName,
                       .Data = entry.kind == SymbolKind::Data});
  // LLVM writes only to a path, and would replace a link there instead of the file behind it.
  TRY_SET(TemporaryFolder folder, TemporaryFolder::create());
  std::string draft = joinPath(folder.path(), "draft.lib");
  TRY(inFile(path,
             llvm::object::writeImportLibrary(table.module, draft, imports,
                                              llvm::getMachineType(machineName(table.machine)),
                                              /*MinGW=*/false)));
  TRY_SET(FileBytes bytes, mapFile(draft));
  return replaceFile(path, bytes->getBuffer());
}

} // namespace defsmith
