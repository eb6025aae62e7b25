#include "harness/json_report.h"

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Findings : public WorkspaceTest {
protected:
  // What Microsoft's C++ headers leave in each object.
  void compileFor(StringRef runtime, StringRef source, StringRef code) const {
    compile(source,
            fmt::format("#pragma detect_mismatch(\"RuntimeLibrary\", \"{}\")\n{}", runtime, code));
  }

  void compileBothSides() const {
    compile("lib.cpp", "namespace n { int f(int) { return 1; } int g() { return 2; } int v = 3; "
                       "int Mixed() { return 4; } }");
    compile("app.cpp", "namespace n { int g(); } extern \"C\" int start() { return n::g(); }");
  }
};

TEST_F(Findings, RuntimeMismatchFromObjectsCanBeIgnored) {
  compileFor("MD_DynamicRelease", "lib.c", "int f(void) { return 1; }");
  compileFor("MTd_StaticDebug", "app.c", "int f(void); int start(void) { return f(); }");
  Strings fix{"fix", "--consumer", "app.obj", "--library", "lib.obj"};
  JsonReport report(*this, fix);
  EXPECT_THAT(report.findingIds(), ElementsAre("runtime-mismatch"));
  EXPECT_EQ(report.result.exitCode, 1);
  EXPECT_TRUE(exitsWith(0, defsmith(fix + Strings{"--ignore", "runtime-mismatch"})));
  EXPECT_TRUE(exitsWith(0, defsmith(fix + Strings{"--fail-on", "never"})));
}

TEST_F(Findings, RuntimeMismatchFromTheDllsImports) {
  write("crt.def", "LIBRARY ucrtbased.dll\nEXPORTS\n abort\n");
  mustSucceed(run({llvmTool("llvm-lib"), "/machine:x64", "/def:crt.def", "/out:crt.lib"}));
  compile("lib.c", "void abort(void); int f(void) { abort(); return 1; }");
  mustSucceed(linkDll("lib.dll", {"lib.obj", "crt.lib", "/export:f"}));
  compileFor("MD_DynamicRelease", "app.c", "int f(void); int start(void) { return f(); }");
  JsonReport report(
      *this, {"fix", "--consumer", "app.obj", "--library", "lib.obj", "--exports", "lib.dll"});
  EXPECT_THAT(report.values("findings", "message"), ElementsAre(HasSubstr("lib.dll with /MDd")));
}

TEST_F(Findings, BuildMismatchesFromTheLinkersOwnLog) {
  compileFor("MD_DynamicRelease", "lib.c", "int f(void) { return 1; }");
  compileFor("MDd_DynamicDebug", "app.c", "int start(void) { return 1; }");
  write("runtime.log", linkProgram("app.exe", {"app.obj", "lib.obj"}).errors);
  machine = Machine::X86;
  write("machine.log", linkProgram("app.exe", {"app.obj"}).errors);
  EXPECT_THAT(JsonReport(*this, {"fix", "--log", "runtime.log", "machine.log"}).findingIds(),
              ElementsAre("machine-mismatch", "runtime-mismatch"));
}

TEST_F(Findings, AFolderOfBothConfigurationsGivesTheConsumers) {
  compileFor("MD_DynamicRelease", "lib/Release/a.c", "int f(void) { return 1; }");
  compileFor("MDd_DynamicDebug", "lib/Debug/a.c", "int f(void) { return 2; }");
  compileFor("MD_DynamicRelease", "app.c", "int f(void); int start(void) { return f(); }");
  JsonReport report(*this, {"fix", "--consumer", "app.obj", "--library", "lib"});
  EXPECT_THAT(report.field("f", "defined_in"), HasSubstr("Release"));
  EXPECT_THAT(report.findingIds(), IsEmpty());

  compile("app.c", read("app.c").substr(read("app.c").find('\n')));
  CommandResult undecided = defsmith({"fix", "--consumer", "app.obj", "--library", "lib"});
  EXPECT_TRUE(exitsWith(2, undecided));
  EXPECT_THAT(undecided.errors, HasSubstr("mixes runtimes"));
}

TEST_F(Findings, RepairMendsEachFaultOfAListAndNothingElse) {
  compileBothSides();
  std::string list = "EXPORTS\r\n ?f@n@@YAHXZ ; old\r\n ?g@n@@YAHXZ DATA\r\n ?gone@n@@YAHXZ\r\n"
                     " ?v@n@@3HA\r\n ?Mixed@n@@yahxz\r\n far = other.near\r\n";
  write("x.def", list);
  Strings fix{"fix", "--consumer", "app.obj", "--library", "lib.obj", "--def", "x.def"};
  EXPECT_NE(linkDll("x.dll", {"lib.obj", "/def:x.def"}).exitCode, 0);

  JsonReport report(*this, fix);
  EXPECT_THAT(report.findingIds(), ElementsAre("stale-entry", "stale-entry", "stale-entry",
                                               "data-as-code", "code-as-data"));
  EXPECT_THAT(report.values("findings", "line"), ElementsAre("2", "4", "6", "5", "3"));
  EXPECT_EQ(read("x.def"), list);

  ASSERT_TRUE(exitsWith(0, defsmith(fix + Strings{"--repair", "--relink"})));
  EXPECT_EQ(read("x.def"), "EXPORTS\r\n ?f@n@@YAHH@Z ; old\r\n ?g@n@@YAHXZ\r\n ?v@n@@3HA DATA\r\n"
                           " ?Mixed@n@@YAHXZ\r\n far = other.near\r\n");
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "x.lib"})));
}

TEST_F(Findings, AStaleEntryInALogIsNotDemand) {
  compileBothSides();
  write("x.def", "EXPORTS\n ?gone@n@@YAHXZ\n");
  write("link.log", linkDll("x.dll", {"lib.obj", "/def:x.def"}).errors);
  for (const Strings &more : {Strings(), Strings{"--def", "x.def"}}) {
    JsonReport report(*this, Strings{"fix", "--log", "link.log", "--library", "lib.obj"} + more);
    EXPECT_THAT(report.findingIds(), ElementsAre("stale-entry"));
    EXPECT_THAT(report.values("symbols", "name"), IsEmpty());
  }
}

TEST_F(Findings, ALogIsEnoughToFixALink) {
  compileBothSides();
  write("link.log", linkProgram("app.exe", {"app.obj"}).errors);
  Command piped{{defsmithProgram(), "fix", "--log", "-", "--library", "lib.obj", "--def", "x.def",
                 "--relink"},
                path(),
                {},
                path("link.log")};
  ASSERT_TRUE(exitsWith(0, valueOf(runCommand(piped))));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "x.lib"})));

  CommandResult again =
      defsmith({"fix", "--log", "link.log", "--library", "lib.obj", "--exports", "x.lib"});
  EXPECT_TRUE(exitsWith(1, again));
  EXPECT_THAT(again.output, HasSubstr("stale import library"));
}

TEST_F(Findings, ALogAloneIsUnverifiedAndWritesNothing) {
  compileBothSides();
  write("link.log", linkProgram("app.exe", {"app.obj", "/demangle:no"}).errors);
  JsonReport report(*this, {"fix", "--log", "link.log", "--def", "x.def"});
  EXPECT_THAT(report.namesWith("unverified"), ElementsAre("?g@n@@YAHXZ"));
  EXPECT_EQ(report.result.exitCode, 1);
  EXPECT_FALSE(exists("x.def"));

  write("good.log", "Build succeeded.\n");
  EXPECT_THAT(defsmith({"fix", "--log", "good.log"}).output, HasSubstr("no link error"));
}

TEST_F(Findings, WhyTakesEachSpellingOfASymbol) {
  compileBothSides();
  for (const char *query :
       {"?g@n@@YAHXZ", "__imp_?g@n@@YAHXZ", "int __cdecl n::g(void)", "n::g()", "n::g"}) {
    JsonReport report(*this, {"why", query, "--consumer", "app.obj", "--library", "lib.obj"});
    EXPECT_THAT(report.namesWith("add-export"), ElementsAre("?g@n@@YAHXZ")) << query;
    EXPECT_EQ(report.field("?g@", "referenced_by"), "app.obj");
    EXPECT_EQ(report.field("?g@", "defined_in"), "lib.obj");
  }
  for (const char *query : {"?f@n@@YAHXZ", "int __cdecl n::f(void)"})
    EXPECT_THAT(
        JsonReport(*this, {"why", query, "--library", "lib.obj"}).values("symbols", "candidates"),
        ElementsAre("?f@n@@YAHH@Z"));
  for (const char *loose : {"g", "n::g(int)"})
    EXPECT_EQ(JsonReport(*this, {"why", loose, "--library", "lib.obj"}).verdictOf("?g@"),
              "add-export");
  EXPECT_TRUE(exitsWith(1, defsmith({"why", "n::absent", "--library", "lib.obj"})));

  compile("local.cpp",
          "namespace n { static int local() { return 1; } int use() { return local(); } }");
  EXPECT_EQ(JsonReport(*this, {"why", "n::local", "--library", "local.obj"}).verdictOf("local"),
            "not-exportable");
}

} // namespace
} // namespace defsmith::test
