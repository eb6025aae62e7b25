// An installation of defsmith, and a CMake project in "my kit" that builds with it in "my build".

#pragma once

#include "def/lists.h"

#include <llvm/Support/FileSystem.h>

namespace defsmith::test {

class Integration : public WorkspaceTest {
protected:
  // Installed in one place and used from another, to show that nothing remembers the first.
  void SetUp() override {
    mustSucceed(run({CMAKE_PROGRAM, "--install", buildPath(""), "--prefix", path("first")}));
    ASSERT_FALSE(llvm::sys::fs::rename(path("first"), path("moved prefix")));
  }

  bool readsHeaders() const { return exists("moved prefix/lib/defsmith/clang/include/stddef.h"); }

  void copyCMakeProject() const {
    copyIn(sourcePath("fixtures/integration/source"), "my kit");
    copyIn(sourcePath("fixtures/integration/cmake"), "my kit");
  }

  CommandResult configure(const Strings &options) const {
    return run(Strings{cmake, "-S", "my kit", "-B", "my build",
                       "-DCMAKE_PREFIX_PATH=" + path("moved prefix"),
                       "-DCMAKE_TOOLCHAIN_FILE=toolchain.cmake",
                       "-DCMAKE_CXX_COMPILER=" + llvmTool("clang-cl"),
                       "-DCMAKE_CXX_COMPILER_TARGET=" + targetTriple(machine).str(),
                       "-DCMAKE_LINKER=" + llvmTool("lld-link"),
                       "-DCMAKE_AR=" + llvmTool("llvm-lib"),
                       "-DCMAKE_RC_COMPILER=" + llvmTool("llvm-rc")} +
               options);
  }

  std::string build(const Strings &options = {}) const {
    return mustSucceed(run(Strings{cmake, "--build", "my build"} + options)).output;
  }

  Strings exportsOf(const std::string &dll) const {
    Strings names;
    std::string listing =
        mustSucceed(run({llvmTool("llvm-readobj"), "--coff-exports", dll})).output;
    for (StringRef line : splitLines(listing))
      if (line = line.trim(); line.consume_front("Name: "))
        names.push_back(line.str());
    return names;
  }

  std::string cmake = CMAKE_PROGRAM;
};

} // namespace defsmith::test
