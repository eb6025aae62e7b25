#include "harness/manual.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>

namespace defsmith::test {
namespace {

class Package : public WorkspaceTest {
protected:
  std::string make(const std::string &generator, StringRef pattern) const {
    mustSucceed(run({"cpack", "--config", buildPath("CPackConfig.cmake"), "-G", generator, "-B",
                     path("made")}));
    return valueOf(expandWildcards(path("made/" + pattern.str()))).front();
  }

  void expectToWorkOnceMoved(StringRef prefix) const {
    ASSERT_FALSE(llvm::sys::fs::rename(path(prefix), path("moved elsewhere")));
    for (StringRef file :
         {"share/cmake/defsmith/defsmithConfig.cmake", "share/doc/defsmith/LICENSE",
          "share/doc/defsmith/docs/diagnostics/mismatch.md"})
      EXPECT_TRUE(exists("moved elsewhere/" + file.str())) << file.str();
    EXPECT_THAT(deadLinksIn(path("moved elsewhere/share/doc/defsmith")), testing::IsEmpty());
    for (StringRef dependency : {"llvm", "fmt", "cli11", "lief"})
      EXPECT_THAT(
          namesInFolder(path("moved elsewhere/share/doc/defsmith/licences/" + dependency.str())),
          testing::Not(testing::IsEmpty()))
          << dependency.str();

    copyIn(sourcePath("fixtures/manual"), "project");
    Command use{{"bash", "use.sh", path("moved elsewhere")},
                path("project"),
                {fmt::format("PATH={}:{}", parentOf(llvmTool("lld-link")),
                             *llvm::sys::Process::GetEnv("PATH"))}};
    EXPECT_TRUE(exitsWith(0, valueOf(runCommand(use))));

    // The same header is on this machine in LLVM's own folder too, and must not be the one read.
    write("moved elsewhere/lib/defsmith/clang/include/stdint.h", "#error the installed copy\n");
    EXPECT_THAT(
        run({path("moved elsewhere/bin/defsmith"), "patch", "--header", "project/include"}).errors,
        testing::HasSubstr("the installed copy"));
  }
};

TEST_F(Package, TheArchiveWorksFromAnyFolder) {
  std::string archive = make("TGZ", "*.tar.gz");
  mustSucceed(run({"tar", "-xzf", archive, "--one-top-level=unpacked", "--strip-components=1"}));
  expectToWorkOnceMoved("unpacked");
}

TEST_F(Package, TheDebianPackageWorksFromAnyFolder) {
  REQUIRE_PROGRAM("dpkg-shlibdeps");
  if (!StringRef(llvmTool("lld-link")).starts_with("/usr/"))
    GTEST_SKIP() << "a .deb is made only from Debian's packages";
  std::string package = make("DEB", "*.deb");
  EXPECT_THAT(
      run({"dpkg-deb", "--field", package, "Depends"}).output,
      testing::AllOf(testing::HasSubstr("libc6"), testing::Not(testing::HasSubstr("llvm"))));
  mustSucceed(run({"dpkg-deb", "--extract", package, "unpacked"}));
  expectToWorkOnceMoved("unpacked/usr");
}

} // namespace
} // namespace defsmith::test
