#include "buildtree/visual_studio.h"

#include "support/path.h"
#include "support/process.h"
#include "support/read_file.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/WindowsDriver/MSVCPaths.h>

namespace defsmith {
namespace {

struct Toolset {
  std::string folder;
  llvm::ToolsetLayout layout = llvm::ToolsetLayout::VS2017OrNewer;

  std::string subfolder(llvm::SubDirectoryType type, llvm::Triple::ArchType target) const {
    llvm::SmallString<256> path(llvm::getSubDirectoryPath(type, layout, folder, target));
    if (onWindows)
      llvm::sys::path::native(path, llvm::sys::path::Style::windows_backslash);
    return path.str().str();
  }
};

// The folders of the installed Visual Studios, newest first, from the installer's own tool.
std::vector<std::string> installations() {
  std::optional<std::string> programs = llvm::sys::Process::GetEnv("ProgramFiles(x86)");
  if (!programs)
    return {};
  Command ask{{joinPath(*programs, R"(Microsoft Visual Studio\Installer\vswhere.exe)"), "-products",
               "*", "-prerelease", "-sort", "-utf8", "-property", "installationPath"}};
  std::optional<CommandResult> answer = llvm::expectedToOptional(runCommand(ask));
  std::vector<std::string> folders;
  if (answer && answer->exitCode == 0)
    for (StringRef line : splitLines(answer->output))
      folders.push_back(line.trim().str());
  return folders;
}

// LLVM asks the installer through COM, but only where Microsoft's compiler built LLVM.
bool findThroughVswhere(Toolset &found) {
  for (const std::string &folder : installations()) {
    std::optional<Text> version = llvm::expectedToOptional(readTextFile(
        joinPath(folder, R"(VC\Auxiliary\Build\Microsoft.VCToolsVersion.default.txt)")));
    if (version) {
      found = {joinPath(folder, R"(VC\Tools\MSVC\)" + StringRef(version->content).trim().str())};
      return true;
    }
  }
  return false;
}

std::optional<Toolset> findToolset(llvm::vfs::FileSystem &files) {
  Toolset found;
  if (llvm::findVCToolChainViaEnvironment(files, found.folder, found.layout) ||
      llvm::findVCToolChainViaSetupConfig(files, std::nullopt, found.folder, found.layout) ||
      findThroughVswhere(found) || llvm::findVCToolChainViaRegistry(found.folder, found.layout))
    return found;
  return std::nullopt;
}

std::vector<std::string> libraryFolders(const std::optional<Toolset> &toolset,
                                        std::optional<StringRef> sysroot, Machine machine) {
  llvm::Triple::ArchType target = llvm::Triple(targetTriple(machine)).getArch();
  std::vector<std::string> folders;
  if (toolset)
    folders.push_back(toolset->subfolder(llvm::SubDirectoryType::Lib, target));
  std::string sdk;
  std::string version;
  if (llvm::getUniversalCRTSdkDir(*llvm::vfs::getRealFileSystem(), std::nullopt, std::nullopt,
                                  sysroot, sdk, version))
    for (StringRef part : {"ucrt", "um"})
      folders.push_back(joinPath(
          sdk, fmt::format("Lib/{}/{}/{}", version, part, llvm::archToWindowsSDKArch(target))));
  llvm::erase_if(folders, [](const std::string &folder) { return !isFolder(folder); });
  return folders;
}

} // namespace

std::optional<std::string> visualStudioLinker() {
  std::optional<Toolset> toolset = findToolset(*llvm::vfs::getRealFileSystem());
  if (!toolset)
    return std::nullopt;
  // Each of its linkers links for every machine.
  for (llvm::Triple::ArchType target :
       {llvm::Triple::x86_64, llvm::Triple::aarch64, llvm::Triple::x86}) {
    std::string linker =
        joinPath(toolset->subfolder(llvm::SubDirectoryType::Bin, target), "link.exe");
    if (pathExists(linker))
      return linker;
  }
  return std::nullopt;
}

std::vector<std::string> visualStudioLibraryFolders(Machine machine) {
  if (llvm::sys::Process::GetEnv("LIB"))
    return {};
  return libraryFolders(findToolset(*llvm::vfs::getRealFileSystem()), std::nullopt, machine);
}

std::vector<std::string> sysrootLibraryFolders(StringRef sysroot, Machine machine) {
  Toolset toolset;
  llvm::findVCToolChainViaCommandLine(*llvm::vfs::getRealFileSystem(), std::nullopt, std::nullopt,
                                      sysroot, toolset.folder, toolset.layout);
  return libraryFolders(toolset, sysroot, machine);
}

} // namespace defsmith
