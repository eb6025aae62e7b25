// A CMake project of a DLL and a program that reads the DLL's variable, with no export macro.

#pragma once

#include "builds/layers.h"

namespace defsmith::test {

class Kit : public BuildTest {
protected:
  Kit() {
    copyIn(sourcePath("fixtures/layers/toolchain.cmake"), "toolchain.cmake");
    append("toolchain.cmake", R"(
      set(CMAKE_C_COMPILER clang-cl)
      set(CMAKE_C_FLAGS "/GS- /Zl" CACHE STRING "")
      set(CMAKE_C_FLAGS_DEBUG /Od CACHE STRING "")
      set(CMAKE_C_STANDARD_LIBRARIES "" CACHE STRING "")
      string(APPEND CMAKE_EXE_LINKER_FLAGS " /WX"))");
    write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.19)
project(kit C CXX)
option(BUILD_SHARED_LIBS "" ON)
include_directories(include)
add_library(kit kit.cpp)
add_executable(app app.cpp)
target_link_libraries(app kit)
)");
    write("include/kit/kit.h", "#pragma once\nextern int level;\nextern int spare;\nint open();\n");
    write("kit.cpp",
          "#include <kit/kit.h>\nint level = 40, spare = 1;\nint open() { return 2; }\n");
    write("app.cpp", "#include <kit/kit.h>\nextern \"C\" int start() { return level + open(); }\n");
  }

  void configure(const Strings &options = {"-GNinja"}, const std::string &folder = "build") const {
    mustSucceed(
        run(Strings{"cmake", "-S.", "-B", folder, "--toolchain", "toolchain.cmake"} + options));
  }

  void failToBuild() const {
    configure();
    ASSERT_TRUE(exitsWith(1, ninja()));
  }

  JsonReport apply(const Strings &more = {}) const {
    return {*this, Strings{"fix", "build", "--apply"} + more};
  }

  void expectBuildsAndRuns(const std::string &folder = "build") const {
    ASSERT_TRUE(exitsWith(0, run({"cmake", "--build", folder})));
    EXPECT_TRUE(exitsWith(42, runWindows({folder + "/app.exe"})));
  }

  /// One --apply must be the whole cure, and leave nothing for a later run.
  void expectCure(const Strings &more = {}) const {
    JsonReport report = apply(more);
    ASSERT_TRUE(exitsWith(0, report.result));
    EXPECT_THAT(report.findingIds(), IsEmpty());
    expectBuildsAndRuns();
    EXPECT_TRUE(exitsWith(0, defsmith({"fix", "build"})));
  }

  std::string header() const { return read("include/kit/kit.h"); }
};

} // namespace defsmith::test
