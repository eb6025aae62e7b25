#include "harness/msbuild.h"

namespace defsmith::test {

CommandResult runMsBuild(const Workspace &workspace, const Strings &arguments) {
  Strings folders = Strings{parentOf(llvmTool("lld-link"))} + searchPath();
  return workspace.run(Strings{material("dotnet/lib/dotnet/dotnet"), "msbuild", "-nologo",
                               "-nodeReuse:false",
                               "-p:VCTargetsPath=" + sourcePath("fixtures/solution-toolset")} +
                           arguments,
                       {"DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
                        "DOTNET_NOLOGO=1", "DOTNET_GENERATE_ASPNET_CERTIFICATE=false",
                        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true",
                        "DOTNET_CLI_HOME=" + cachePath("dotnet-home"),
                        "LIB=" + workspace.path("sdk"), "PATH=" + llvm::join(folders, ":")});
}

} // namespace defsmith::test
