// The real MSBuild, from the .NET SDK that scripts/fetch-material installs.

#pragma once

#include "harness/workspace.h"

namespace defsmith::test {

/// It takes the files of fixtures/solution-toolset for Microsoft's, and finds libraries in `sdk`.
CommandResult runMsBuild(const Workspace &workspace, const Strings &arguments);

} // namespace defsmith::test

#define REQUIRE_MSBUILD() REQUIRE_MATERIAL("dotnet/installed")
