// A folder given as --library, --search or --with may hold the objects of several DLLs. Those of
// another DLL are neither this one's to export, nor the consumer's to link a second time.

#include "buildtree/build.h"
#include "discover/steps.h"
#include "support/path.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

/// For each object by pathKey, the file names of the DLLs that it is linked into.
using Owners = std::map<std::string, std::set<std::string>>;

// A folder that cannot be read as a build is still a folder of objects.
void addOwnersFromBuild(StringRef folder, Owners &owners) {
  std::optional<Build> build = llvm::expectedToOptional(readBuild(folder, {.isRunning = true}));
  for (const BuildStep &step : build ? build->steps : std::vector<BuildStep>())
    if (step.kind == ModuleKind::Dll)
      for (const std::string &argument : step.command.arguments)
        owners[pathKey(joinPath(step.command.folder, argument))].insert(
            fileNameOf(step.command.output));
}

// CMake keeps the objects of a.dll in a.dir. Otherwise an object shows whose it is by a dllexport.
bool seemsLinkedInto(const InputFile &object, const InputFile &dll) {
  if (hasPathPart(object.path, llvm::sys::path::stem(dll.path).str() + ".dir"))
    return true;
  ArrayRef<ExportDirective> directives = object.archive->objects.front().directives.exports;
  return !directives.empty() && llvm::all_of(directives, [&](const ExportDirective &directive) {
    return std::ranges::count(dll.image->table.exports, listSpelling(directive.name, dll.machine),
                              &Export::name) > 0;
  });
}

Owners findOwners(const FileSet &set) {
  Owners owners;
  std::set<std::string> folders;
  for (const InputFile &file : set.files)
    if (!file.folder.empty() && folders.insert(file.folder).second &&
        isNinjaOrCMakeFolder(file.folder))
      addOwnersFromBuild(file.folder, owners);
  if (!owners.empty())
    return owners;
  for (const InputFile &dll : set.files)
    if (dll.image && dll.image->isDll && !dll.folder.empty())
      for (const InputFile &file : set.files)
        if (file.isLooseObject() && !file.folder.empty() && seemsLinkedInto(file, dll))
          owners[pathKey(file.path)].insert(fileNameOf(dll.path));
  return owners;
}

// The DLL that the other options point to, among those whose objects --library holds.
Expected<std::string> chooseOwnDll(const Discovery &discovery, const std::set<std::string> &dlls) {
  const ProjectRequest &request = discovery.request;
  std::vector<std::string> hints = request.exports;
  hints.insert(hints.end(), {request.libraryName, request.list});
  for (StringRef hint : hints)
    for (const std::string &dll : dlls)
      if (isSameModule(llvm::sys::path::stem(hint), dll))
        return dll;
  return fail(Msg::LibraryHoldsSeveralDlls, std::vector(dlls.begin(), dlls.end()),
              request.libraries.front());
}

void moveSiblings(FileSet &set, const Owners &owners, StringRef own, Project &project) {
  std::set<std::string> siblings;
  std::vector<InputFile> moved;
  std::erase_if(set.files, [&](const InputFile &file) {
    auto found = owners.find(pathKey(file.path));
    if ((!file.isLooseObject() && set.role != Role::Unlinked) ||
        file.contents != Contents::Objects || file.folder.empty() || found == owners.end() ||
        llvm::any_of(found->second, [&](StringRef dll) { return isSameModule(dll, own); }))
      return false;
    siblings.insert(project.siblingDlls[pathKey(file.path)] = *found->second.begin());
    moved.push_back(file);
    return true;
  });
  // What a sibling exports already is no one's to add.
  if (set.role != Role::OtherLibraries)
    for (const InputFile &file : set.files)
      if (file.image && siblings.contains(fileNameOf(file.path)))
        project.otherLibraries.files.push_back(file);
  llvm::append_range(project.unlinked.files, moved);
}

} // namespace

Error setSiblingDllsApart(Discovery &discovery) {
  auto &[request, intent, diagnostics, project, dll, consumer] = discovery;
  Owners ofLibrary = dll.link ? Owners() : findOwners(dll.inputs);
  std::set<std::string> dlls;
  for (const InputFile &file : dll.inputs.files)
    if (auto found = ofLibrary.find(pathKey(file.path));
        file.isLooseObject() && found != ofLibrary.end() && found->second.size() == 1)
      dlls.insert(*found->second.begin());
  std::string own = dll.link ? fileNameOf(dll.link->output) : "";
  for (FileSet *set : {&project.unlinked, &project.otherLibraries}) {
    Owners owners = findOwners(*set);
    // The DLL that has the library's own objects is no sibling.
    for (const InputFile &file : dll.inputs.files)
      if (auto found = owners.find(pathKey(file.path)); own.empty() && found != owners.end())
        own = *found->second.begin();
    moveSiblings(*set, owners, own, project);
  }
  if (dlls.size() < 2 || !(intent.extendsList || intent.regeneratesList || intent.relinks))
    return Error::success();
  TRY_SET(own, chooseOwnDll(discovery, dlls));
  diagnostics.note(Msg::TookObjectsOfOneDll, own, dlls.size() - 1);
  moveSiblings(dll.inputs, ofLibrary, own, project);
  return Error::success();
}

} // namespace defsmith
