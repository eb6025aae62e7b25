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

  std::string subfolder(llvm::SubDirectoryType type, llvm::Triple::ArchType target,
                        StringRef parent = "") const {
    llvm::SmallString<256> path(llvm::getSubDirectoryPath(type, layout, folder, target, parent));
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

std::string toolsetsFolderOf(StringRef installation) {
  return joinPath(installation, R"(VC\Tools\MSVC)");
}

// v142 is 14.2x. v143 went on from 14.3x to 14.4x.
bool isOfToolset(StringRef version, StringRef wanted) {
  if (!wanted.consume_front("v14") || wanted.empty())
    return version == wanted;
  return version.consume_front("14.") && (version.starts_with(wanted.take_front()) ||
                                          (wanted[0] == '3' && version.starts_with("4")));
}

std::optional<Toolset> findChosenToolset(StringRef wanted, ArrayRef<std::string> installations) {
  for (const std::string &installation : installations) {
    std::vector<std::string> versions = namesInFolder(toolsetsFolderOf(installation));
    for (const std::string &version : llvm::reverse(versions))
      if (isOfToolset(version, wanted))
        return Toolset{joinPath(toolsetsFolderOf(installation), version)};
  }
  return std::nullopt;
}

// LLVM asks the installer through COM, but only where Microsoft's compiler built LLVM.
bool findDefaultToolset(ArrayRef<std::string> installations, Toolset &found) {
  for (const std::string &folder : installations) {
    std::optional<Text> version = llvm::expectedToOptional(readTextFile(
        joinPath(folder, R"(VC\Auxiliary\Build\Microsoft.VCToolsVersion.default.txt)")));
    if (version) {
      found = {joinPath(toolsetsFolderOf(folder), StringRef(version->content).trim())};
      return true;
    }
  }
  return false;
}

std::optional<Toolset> findAnyToolset(ArrayRef<std::string> installations) {
  llvm::vfs::FileSystem &files = *llvm::vfs::getRealFileSystem();
  Toolset found;
  if (llvm::findVCToolChainViaEnvironment(files, found.folder, found.layout) ||
      llvm::findVCToolChainViaSetupConfig(files, std::nullopt, found.folder, found.layout) ||
      findDefaultToolset(installations, found) ||
      llvm::findVCToolChainViaRegistry(found.folder, found.layout))
    return found;
  return std::nullopt;
}

struct Sdk {
  std::string folder;
  std::string version;
};

std::optional<Sdk> findSdk(std::optional<StringRef> sysroot, StringRef wanted) {
  Sdk sdk;
  if (!llvm::getUniversalCRTSdkDir(*llvm::vfs::getRealFileSystem(), std::nullopt, std::nullopt,
                                   sysroot, sdk.folder, sdk.version))
    return std::nullopt;
  if (!wanted.empty() && isFolder(joinPath(joinPath(sdk.folder, "Lib"), wanted)))
    sdk.version = wanted;
  return sdk;
}

llvm::Triple::ArchType architectureOf(Machine machine) {
  return llvm::Triple(targetTriple(machine)).getArch();
}

std::vector<std::string> libraryFolders(const std::optional<Toolset> &toolset,
                                        const std::optional<Sdk> &sdk, Machine machine) {
  llvm::Triple::ArchType target = architectureOf(machine);
  std::vector<std::string> folders;
  if (toolset)
    for (StringRef part : {"", "atlmfc"})
      folders.push_back(toolset->subfolder(llvm::SubDirectoryType::Lib, target, part));
  if (sdk)
    for (StringRef part : {"ucrt", "um"})
      folders.push_back(joinPath(sdk->folder, fmt::format("Lib/{}/{}/{}", sdk->version, part,
                                                          llvm::archToWindowsSDKArch(target))));
  llvm::erase_if(folders, [](const std::string &folder) { return !isFolder(folder); });
  return folders;
}

// Each of its linkers links ordinary objects for every machine. /GL code needs the target's own.
std::string linkerOf(const Toolset &toolset, Machine machine) {
  for (llvm::Triple::ArchType target :
       {architectureOf(machine), llvm::Triple::x86_64, llvm::Triple::aarch64, llvm::Triple::x86}) {
    std::string linker =
        joinPath(toolset.subfolder(llvm::SubDirectoryType::Bin, target), "link.exe");
    if (pathExists(linker))
      return linker;
  }
  return "";
}

} // namespace

InstalledTools findInstalledTools(const ToolChoice &choice) {
  std::vector<std::string> installed = installations();
  std::optional<Toolset> chosen = findChosenToolset(choice.toolset, installed);
  std::optional<Toolset> toolset = chosen ? chosen : findAnyToolset(installed);
  return {toolset ? linkerOf(*toolset, choice.machine) : "", chosen.has_value(),
          libraryFolders(toolset, findSdk(std::nullopt, choice.sdk), choice.machine)};
}

std::vector<std::string> programFoldersFor(StringRef linker) {
  // bin\Hostx64\x86\link.exe loads DLLs from bin\Hostx64\x64.
  std::string host = parentOf(parentOf(linker));
  std::string machine = StringRef(fileNameOf(host)).substr(std::strlen("Host")).lower();
  std::vector<std::string> folders{joinPath(host, machine)};
  if (std::optional<Sdk> sdk = findSdk(std::nullopt, ""))
    folders.push_back(joinPath(sdk->folder, fmt::format(R"(bin\{}\x86)", sdk->version)));
  llvm::erase_if(folders, [&](const std::string &folder) { return !isFolder(folder); });
  return folders;
}

std::vector<std::string> sysrootLibraryFolders(StringRef sysroot, Machine machine) {
  Toolset toolset;
  llvm::findVCToolChainViaCommandLine(*llvm::vfs::getRealFileSystem(), std::nullopt, std::nullopt,
                                      sysroot, toolset.folder, toolset.layout);
  return libraryFolders(toolset, findSdk(sysroot, ""), machine);
}

} // namespace defsmith
