// Which files a DLL's link writes. The link's arguments say so if they are known. Otherwise the
// files that show today's exports do, then an earlier link's outputs among the objects, and at last
// the name of the list.

#include "binary/import_library.h"
#include "discover/steps.h"
#include "link/object_set.h"
#include "support/path.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

std::optional<Message> findSecondDll(ArrayRef<ExportTable> exports) {
  std::map<ExportSource, const ExportTable *> first;
  for (const ExportTable &table : exports)
    if (const ExportTable *other = first.try_emplace(table.source, &table).first->second;
        table.source != ExportSource::List && !isSameModule(table.module, other->module))
      return Message(Msg::ExportsOfTwoDlls, other->path, table.path);
  return std::nullopt;
}

// A DLL among the objects may also be one that they depend on.
Expected<bool> mayBeLinkedFrom(const Module &dll, const Image &image) {
  NameSet exported;
  for (const Export &entry : image.table.exports)
    exported.insert(entry.name);
  TRY_SET(std::vector<Hit> hits, ObjectSet(dll).search([&](StringRef name) {
    return llvm::any_of(exportSpellings(name, dll.machine),
                        [&](StringRef spelling) { return exported.contains(spelling); });
  }));
  return exported.empty() || !hits.empty();
}

Error guessImage(Module &dll) {
  Outputs &outputs = dll.outputs;
  outputs.ambiguity = findSecondDll(dll.exports);
  outputs.image = dll.exportFile(ExportSource::Image);
  if (!outputs.image.empty())
    return Error::success();
  std::string name = fileNameOf(dll.name.empty() ? dll.list.libraryName : dll.name);
  if (!name.empty() && !llvm::sys::path::has_extension(name))
    name += ".dll";
  StringRef beside = outputs.importLibrary.empty() ? dll.list.path : outputs.importLibrary;
  outputs.image =
      name.empty() ? withExtension(dll.list.path, "dll") : joinPath(parentOf(beside), name);
  if (!name.empty() && !outputs.importLibrary.empty() && pathExists(outputs.image))
    return Error::success();

  std::vector<std::string> amongInputs;
  for (const InputFile &file : dll.inputs.files) {
    if (!file.image || !file.image->isDll)
      continue;
    bool isOwn = isSameModule(fileNameOf(file.path), fileNameOf(outputs.image));
    if (!isOwn && name.empty() && !dll.list.path.empty()) {
      TRY_SET(isOwn, mayBeLinkedFrom(dll, *file.image));
    }
    if (isOwn)
      amongInputs.push_back(file.path);
  }
  if (amongInputs.size() == 1)
    outputs.image = amongInputs.front();
  else if (!amongInputs.empty() && !outputs.ambiguity)
    outputs.ambiguity = {Msg::SeveralDlls, amongInputs};
  return Error::success();
}

// A folder of objects often holds the DLL's own old import library (kit.lib beside kit.dll), whose
// names are not definitions.
bool isOwnImportLibrary(const ExportTable &table, const Module &dll) {
  auto isCalled = [&](StringRef name) { return !name.empty() && isSameModule(table.module, name); };
  return isSameFile(table.path, dll.outputs.importLibrary) || isCalled(dll.name) ||
         isCalled(fileNameOf(dll.outputs.image));
}

// A build may keep the import library apart from the DLL, as in bin and lib. One that has a DLL of
// its own beside it is of another build.
void guessImportLibrary(Outputs &outputs, ArrayRef<ExportTable> ownLibraries) {
  outputs.importLibrary = withExtension(outputs.image, "lib");
  std::string name = fileNameOf(outputs.image);
  std::vector<std::string> found;
  for (const ExportTable &table : ownLibraries) {
    std::string itsDll = joinPath(parentOf(table.path), name);
    if (isSameFile(table.path, outputs.importLibrary))
      return;
    if (!pathExists(itsDll) || isSameFile(itsDll, outputs.image))
      found.push_back(table.path);
  }
  if (found.size() == 1)
    outputs.importLibrary = found.front();
  else if (!found.empty() && !outputs.ambiguity)
    outputs.ambiguity = {Msg::SeveralImportLibraries, name, found};
}

} // namespace

Error identifyOutputs(Module &dll) {
  Outputs &outputs = dll.outputs;
  if (dll.link) {
    outputs.image = dll.link->output;
    outputs.importLibrary = dll.link->importLibrary;
  }
  if (outputs.importLibrary.empty())
    outputs.importLibrary = dll.exportFile(ExportSource::ImportLibrary);
  if (outputs.image.empty())
    TRY(guessImage(dll));

  std::vector<ExportTable> ownLibraries;
  for (const InputFile &file : dll.inputs.files) {
    if (file.contents != Contents::ImportLibrary)
      continue;
    TRY_SET(ExportTable table, readImportLibrary(*file.archive, file.path));
    if (isOwnImportLibrary(table, dll))
      ownLibraries.push_back(std::move(table));
  }
  llvm::erase_if(dll.inputs.files, [&](const InputFile &file) {
    return std::ranges::count(ownLibraries, file.path, &ExportTable::path) > 0;
  });
  if (outputs.importLibrary.empty())
    guessImportLibrary(outputs, ownLibraries);
  return Error::success();
}

} // namespace defsmith
