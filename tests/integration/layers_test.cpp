// The project's own build refuses an include or a library that breaks the layers.

#include "harness/workspace.h"

namespace defsmith::test {
namespace {

using testing::HasSubstr;

class Layers : public WorkspaceTest {
protected:
  // Builds three libraries, of which `top` has one source, which includes a header of `bottom`.
  CommandResult build(const std::string &topUses, const std::string &bottomUses = "") const {
    copyIn(sourcePath("cmake"), "cmake");
    write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
      project(layers CXX)
      set(DEFSMITH_WERROR OFF)
      include(cmake/targets.cmake)
      add_subdirectory(lib/bottom)
      add_subdirectory(lib/middle)
      add_subdirectory(lib/top))");
    write("lib/bottom/CMakeLists.txt", "defsmith_library(bottom " + bottomUses + ")");
    write("lib/middle/CMakeLists.txt", "defsmith_library(middle USES bottom)");
    write("lib/top/CMakeLists.txt", "defsmith_library(top " + topUses + ")");
    for (StringRef file : {"bottom/a.h", "bottom/a.cpp", "middle/a.cpp"})
      write("lib/" + file.str(), "");
    write("lib/top/a.cpp", "#include \"bottom/a.h\"\n");
    CommandResult configured = run({CMAKE_PROGRAM, "-G", "Ninja", "-B", "build",
                                    "-DCMAKE_CXX_COMPILER=" + llvmTool("clang++")});
    return configured.exitCode != 0 ? configured : run({CMAKE_PROGRAM, "--build", "build"});
  }
};

TEST_F(Layers, ALibraryMayIncludeAllThatItBuildsOn) {
  EXPECT_TRUE(exitsWith(0, build("USES middle")));
}

TEST_F(Layers, AnUndeclaredIncludeFailsTheBuild) {
  CommandResult result = build("");
  EXPECT_NE(result.exitCode, 0);
  EXPECT_THAT(result.output, HasSubstr("bottom/a.h"));
}

TEST_F(Layers, ALibraryCannotUseAHigherOne) {
  EXPECT_THAT(build("USES middle", "USES top").errors, HasSubstr("bottom uses top"));
}

} // namespace
} // namespace defsmith::test
