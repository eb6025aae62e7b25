// Entries that are right, and still do not give a DLL that the consumer can link against.

#include "harness/json_report.h"

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class LinkHazards : public WorkspaceTest {
protected:
  void SetUp() override {
    compile("root.c", "int used(void); int keep(void) { return used(); }");
    compile("used.c", "int used(void) { return 1; } int shared(void) { return 1; }");
    write("link.rsp", "/out:kit.dll\nroot.obj\nrest.lib\n");
  }

  // Has `fix` export `wanted` from an archive of `members`.
  JsonReport fix(const Strings &members, const Strings &more = {}) const {
    archive("rest.lib", members + Strings{"used.obj"});
    compile("app.c", "int wanted(void); int start(void) { return wanted(); }");
    return {*this,
            Strings{"fix", "--consumer", "app.obj", "--library", "link.rsp", "--def", "kit.def"} +
                more};
  }

  CommandResult linkLibrary() const { return linkDll("kit.dll", {"@link.rsp", "/def:kit.def"}); }
};

TEST_F(LinkHazards, AMemberThatNeedsWhatNothingDefines) {
  compile("wanted.c", "int next(void); int wanted(void) { return next(); }");
  compile("next.c", "int missing(void); int next(void) { return missing(); }");
  JsonReport report = fix({"wanted.obj", "next.obj"});
  EXPECT_THAT(report.values("findings", "message", "id", "unlinkable-member"),
              ElementsAre(HasSubstr("rest.lib(next.obj), which needs missing.")));
  EXPECT_THAT(linkLibrary().errors, HasSubstr("undefined symbol: missing"));
}

TEST_F(LinkHazards, AMemberThatDefinesANameAgain) {
  compile("wanted.c", "int keep(void) { return 2; } int wanted(void) { return 3; }");
  JsonReport report = fix({"wanted.obj"}, {"--fail-on", "warning"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.values("findings", "message"),
              ElementsAre(HasSubstr("keep is then defined by each of")));
  EXPECT_THAT(linkLibrary().errors, HasSubstr("duplicate symbol: keep"));
}

TEST_F(LinkHazards, AMemberThatDefinesAWholeArchivesNameAgain) {
  compile("unused.c", "int unused(void) { return 1; }");
  archive("whole.lib", {"unused.obj"});
  compile("wanted.c", "int unused(void) { return 2; } int wanted(void) { return 3; }");
  write("link.rsp", "/out:kit.dll\nroot.obj\n/wholearchive:whole.lib\nrest.lib\n");
  EXPECT_THAT(fix({"wanted.obj"}).values("findings", "message"),
              ElementsAre(HasSubstr("unused is then defined by each of")));
  EXPECT_THAT(linkLibrary().errors, HasSubstr("duplicate symbol: unused"));
}

TEST_F(LinkHazards, ANameThatIsLinkedAlreadyPullsInNoOtherDefinition) {
  compile("wanted.c", "int shared(void); int wanted(void) { return shared(); }");
  compile("other.c", "int missing(void); int shared(void) { return missing(); }");
  archive("first.lib", {"other.obj"});
  write("link.rsp", "/out:kit.dll\nroot.obj\nfirst.lib\nrest.lib\n");
  EXPECT_THAT(fix({"wanted.obj"}).findingIds(), IsEmpty());
  EXPECT_TRUE(exitsWith(0, linkLibrary()));
}

TEST_F(LinkHazards, AWeakDefinition) {
  compile("wanted.c", "__attribute__((weak)) int wanted(void) { return 3; }");
  EXPECT_THAT(fix({"wanted.obj"}).findingIds(), ElementsAre("weak-definition"));
  mustSucceed(linkLibrary());
  EXPECT_TRUE(exitsWith(1, linkProgram("app.exe", {"app.obj", "kit.lib"})));

  mustSucceed(run({llvmTool("llvm-dlltool"), "-m", "i386:x86-64", "-d", "kit.def", "-D", "kit.dll",
                   "-l", "kit.lib"}));
  mustSucceed(linkProgram("app.exe", {"app.obj", "kit.lib"}));
  EXPECT_TRUE(exitsWith(3, runWindows({"app.exe"})));
}

} // namespace
} // namespace defsmith::test
