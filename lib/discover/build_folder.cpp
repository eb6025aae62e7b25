// A folder of Ninja or of CMake's Makefiles, given as --library, stands for the link of one of its
// DLLs. Its other objects belong to other DLLs and to programs, and are not that DLL's to export.

#include "buildtree/build.h"
#include "discover/steps.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

bool isCalled(const BuildStep &dll, StringRef name) {
  return dll.target == name ||
         isSameModule(llvm::sys::path::stem(name), fileNameOf(dll.command.output));
}

const BuildStep *chooseDll(ArrayRef<BuildStep> dlls, const ProjectRequest &request) {
  std::vector<std::string> hints = request.exports;
  hints.insert(hints.end(), {request.libraryName, request.list});
  if (!request.bazel.target.empty())
    hints = {request.bazel.target};
  else if (dlls.size() == 1)
    return &dlls.front();
  for (StringRef hint : hints)
    for (const BuildStep &dll : dlls)
      if (!hint.empty() && isCalled(dll, hint))
        return &dll;
  return nullptr;
}

// The build may have stopped before it made some, such as the import library of another DLL.
LinkCommand withInputsThatExist(LinkCommand link) {
  findInputs(link);
  llvm::append_range(link.librariesNotFound, std::exchange(link.filesNotFound, {}));
  return link;
}

} // namespace

bool isNinjaOrCMakeFolder(StringRef folder) {
  return pathExists(joinPath(folder, "build.ninja")) ||
         pathExists(joinPath(folder, "CMakeCache.txt"));
}

Error useBuildFolder(Discovery &discovery) {
  ProjectRequest &request = discovery.request;
  if (request.libraries.size() != 1 || !isNinjaOrCMakeFolder(request.libraries.front()))
    return Error::success();
  std::string folder = request.libraries.front();
  BazelOptions &choice = request.bazel;
  bool hasChoice = !choice.target.empty() || !choice.configuration.empty();
  Expected<Build> build =
      readBuild(folder, {.configuration = choice.configuration, .isRunning = true});
  if (!build && hasChoice)
    return build.takeError();
  // A folder that cannot be read as a build is still a folder of objects.
  std::vector<BuildStep> dlls = llvm::expectedToOptional(std::move(build)).value_or(Build()).steps;
  std::erase_if(dlls, [](const BuildStep &step) { return step.kind != ModuleKind::Dll; });

  const BuildStep *chosen = chooseDll(dlls, request);
  if (!chosen && hasChoice) {
    auto names = llvm::map_range(dlls, [](auto &dll) { return fileNameOf(dll.command.output); });
    return fail(Msg::ChooseDllOfBuild, folder,
                std::vector<std::string>(names.begin(), names.end()));
  }
  const Intent &intent = discovery.intent;
  if (!chosen) {
    // `why` can speak of all the DLLs at once, but must know what they export.
    if (intent.searchesBuildTree && !intent.extendsList)
      for (const BuildStep &dll : dlls)
        if (hasContent(dll.command.list))
          request.exports.push_back(dll.command.list);
    return Error::success();
  }
  discovery.dll.link = withInputsThatExist(chosen->command);
  request.libraries.clear();
  choice.target.clear();
  choice.configuration.clear();
  if (intent.searchesBuildTree)
    request.unlinked.push_back(folder);
  return Error::success();
}

} // namespace defsmith
