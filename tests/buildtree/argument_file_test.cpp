#include "buildtree/link_command.h"
#include "harness/workspace.h"
#include "support/text.h"

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ArgumentFiles : public WorkspaceTest {
protected:
  Strings inputsOf(StringRef file) const {
    Strings names;
    for (const LinkInput &input : valueOf(readLinkCommand(path(file))).inputs)
      names.push_back(fileNameOf(input.path) + (input.isWholeArchive ? " (whole)" : ""));
    return names;
  }
};

TEST_F(ArgumentFiles, BazelsPathsAreUnquotedAndStartAtTheExecutionRoot) {
  for (StringRef name : {"bazel-out/bin/my pkg/a.obj", "external/z/z.lo.lib", "pkg/x.def"})
    write("root/" + name.str(), "x");
  write("root/bazel-out/bin/x.dll-2.params",
        "/nologo\n/DLL\n/OUT:bazel-out/bin/my pkg/x.dll\nbazel-out/bin/my pkg/a.obj\n"
        "/WHOLEARCHIVE:external/z/z.lo.lib\n-Wl,-rpath,a/b.c\n/DEF:pkg/x.def\nws2_32.lib\n");
  EXPECT_THAT(inputsOf("root/bazel-out/bin/x.dll-2.params"),
              ElementsAre("a.obj", "z.lo.lib (whole)"));
  LinkCommand link = valueOf(readLinkCommand(path("root/bazel-out/bin/x.dll-2.params")));
  EXPECT_TRUE(isSameFile(link.folder, path("root")));
  EXPECT_TRUE(isSameFile(link.list, path("root/pkg/x.def")));
  EXPECT_THAT(link.output, testing::EndsWith("my pkg/x.dll"));
  EXPECT_THAT(link.librariesNotFound, ElementsAre("ws2_32.lib"));
}

TEST_F(ArgumentFiles, NinjasShareALineAndUseQuotesAndBackslashes) {
  write("out/CMakeFiles/a b.obj", "x");
  write("out/CMakeFiles/c.obj", "x");
  write("out/libs/z.lib", "x");
  write("out/CMakeFiles/x.rsp", R"("CMakeFiles\a b.obj" CMAKEFILES\C.OBJ -LIBPATH:libs z.lib)");
  EXPECT_THAT(inputsOf("out/CMakeFiles/x.rsp"), ElementsAre("a b.obj", "c.obj", "z.lib"));
}

TEST_F(ArgumentFiles, MayBeUtf16AndNest) {
  write("a.obj", "x");
  write("inner.rsp", valueOf(encodeText(path("a.obj") + "\r\n", {Encoding::Form::Utf16Le, true})));
  write("outer.rsp", "@inner.rsp\n");
  EXPECT_THAT(inputsOf("outer.rsp"), ElementsAre("a.obj"));
}

TEST_F(ArgumentFiles, RefuseALoopAMissingInputAndNoInput) {
  write("loop.rsp", "@loop.rsp\n");
  write("missing.rsp", "/DLL gone.obj\n");
  write("options.rsp", "/DLL\n");
  EXPECT_THAT(errorOf(readLinkCommand(path("loop.rsp"))), HasSubstr("nest more than 16 deep"));
  EXPECT_THAT(errorOf(readLinkCommand(path("missing.rsp"))),
              HasSubstr("'gone.obj', which does not"));
  EXPECT_THAT(errorOf(readLinkCommand(path("options.rsp"))), HasSubstr("names no object"));
}

} // namespace
} // namespace defsmith::test
