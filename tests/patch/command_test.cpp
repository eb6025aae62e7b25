#include "harness/json_report.h"
#include "support/text.h"

namespace defsmith::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class EveryConstruct : public WorkspaceTest {
protected:
  void SetUp() override { copyIn(sourcePath("fixtures/headers/constructs"), "."); }

  void compileBoth(const Strings &more) const {
    compile("library.cpp", read("library.cpp"), flags + more + Strings{"/DKIT_BUILD"});
    compile("program.cpp", read("program.cpp"), flags + more);
  }

  CommandResult patch(const Strings &arguments) const {
    return defsmith(Strings{"patch", "--header", "include"} + arguments + Strings{"--"} + flags);
  }

  /// Builds without a warning and with no .def, and runs.
  void expectItRuns() const {
    compileBoth({"/W4", "/WX"});
    ASSERT_TRUE(exitsWith(0, linkDll("kit.dll", {"library.obj"})));
    ASSERT_TRUE(exitsWith(0, linkProgram("program.exe", {"program.obj", "kit.lib"})));
    EXPECT_TRUE(exitsWith(0, runWindows({"program.exe"})));
  }

  const Strings flags{"/std:c++17", "/Iinclude"};
  const Strings both{"--consumer", "program.obj", "--library", "library.obj"};
};

TEST_F(EveryConstruct, LinksAndRunsWithNoExportList) {
  compileBoth({});
  mustSucceed(linkDll("kit.dll", {"library.obj"}));
  ASSERT_NE(linkProgram("program.exe", {"program.obj", "kit.lib"}).exitCode, 0);

  ASSERT_TRUE(exitsWith(0, patch(both + Strings{"--apply"})));
  auto patched = snapshot();
  EXPECT_TRUE(exitsWith(0, patch({"--consumer", "program.obj", "--apply"})));
  EXPECT_EQ(snapshot(), patched);

  expectItRuns();
  EXPECT_THAT(run({llvmTool("llvm-readobj"), "--coff-exports", "kit.dll"}).output,
              AllOf(HasSubstr("?peek@kit@@"), Not(HasSubstr("?unused")), Not(HasSubstr("_unused")),
                    Not(HasSubstr("unusedTag"))));
  EXPECT_TRUE(exitsWith(0, patch(both + Strings{"--check"})));
}

TEST_F(EveryConstruct, CompilesUnderGccWithTheMacroAsAVisibilityAttribute) {
  REQUIRE_PROGRAM("g++");
  compileBoth({});
  ASSERT_TRUE(exitsWith(0, patch(both + Strings{"--apply"})));
  EXPECT_TRUE(
      exitsWith(0, run({"g++", "-std=c++17", "-Wall", "-Wextra", "-pedantic", "-Werror",
                        "-fvisibility=hidden", "-Iinclude", "-c", "library.cpp", "program.cpp"})));
}

TEST_F(EveryConstruct, HeadersAloneServeAConsumerThatWasNeverSeen) {
  EXPECT_THAT(patch({}).errors, HasSubstr("parse (include/kit/templates.h:"));
  compile("library.cpp", read("library.cpp"), flags + Strings{"/DKIT_BUILD"});
  ASSERT_TRUE(exitsWith(0, patch({"--library", "library.obj", "--apply"})));
  expectItRuns();
  EXPECT_TRUE(exitsWith(0, patch({"--library", "library.obj", "--check"})));
}

TEST_F(EveryConstruct, GitAppliesTheDiffWithTheSameResult) {
  REQUIRE_PROGRAM("git");
  compileBoth({});
  // Line ends, an encoding and a last line that a diff must not disturb.
  std::string windowsText;
  std::string unixText = read("include/kit/functions.h");
  for (StringRef line : splitLines(unixText))
    windowsText += line.rtrim("\n").str() + "\r\n";
  write("include/kit/functions.h", "\xEF\xBB\xBF" + StringRef(windowsText).rtrim().str());
  write("include/kit/templates.h",
        valueOf(encodeText(read("include/kit/templates.h"), {Encoding::Form::Utf16Le, true})));

  auto before = snapshot();
  CommandResult shown = patch(both);
  EXPECT_TRUE(exitsWith(0, shown));
  EXPECT_TRUE(exitsWith(1, patch(both + Strings{"--check"})));
  EXPECT_EQ(patch(both + Strings{"--apply", "--dry-run"}).output, shown.output);
  ASSERT_EQ(snapshot(), before);

  Workspace other;
  other.copyIn(path("include"), "include");
  other.write("patch.diff", shown.output);
  ASSERT_TRUE(exitsWith(0, other.run({"git", "apply", "patch.diff"})));
  mustSucceed(patch(both + Strings{"--apply"}));
  for (const char *file :
       {"include/kit/classes.h", "include/kit/functions.h", "include/kit/templates.h"}) {
    EXPECT_EQ(other.read(file), read(file));
    EXPECT_NE(read(file), before[path(file)]);
  }
}

class WithHeaders : public WorkspaceTest {
protected:
  void SetUp() override {
    write("api.h", "#define API __declspec(dllimport)\n"
                   "int run();\n"
                   "extern int level;\n"
                   "int forgotten();\n");
    compile("library.cpp", "int run() { return 0; } int level; int internal() { return 0; }");
    compile("app.cpp", "#include \"api.h\"\nextern \"C\" int start() { return run() + level; }");
  }

  const std::string runName = "?run@@YAHXZ";
  const std::string levelName = "?level@@3HA";
  const Strings sides{"--consumer", "app.obj", "--library", "library.obj", "--header", "api.h"};
};

TEST_F(WithHeaders, PatchTakesItsNamesFromALog) {
  CommandResult link = linkProgram("app.exe", {"app.obj"});
  write("link.log", link.output + link.errors);
  CommandResult result =
      defsmith({"patch", "--log", "link.log", "--library", "library.obj", "--header", "api.h"});
  EXPECT_TRUE(exitsWith(0, result));
  EXPECT_THAT(result.output,
              HasSubstr("+API int run();\n+API extern int level;\n int forgotten();"));
}

TEST_F(WithHeaders, PatchLeavesAFunctionThatIsExportedAlready) {
  write("library.def", "EXPORTS\n" + runName + "\n" + levelName + " DATA\n");
  EXPECT_THAT(defsmith(Strings{"patch", "--exports", "library.def"} + sides).output,
              HasSubstr(" int run();\n-extern int level;\n+API extern int level;\n"));
}

TEST_F(WithHeaders, PatchReportsInJson) {
  JsonReport report(*this, Strings{"patch"} + sides);
  EXPECT_EQ(report.field(runName, "patch"), "marked");
  EXPECT_EQ(report.field(runName, "file"), "api.h");
  EXPECT_EQ(report.field(levelName, "line"), "3");
  EXPECT_EQ(report.root().getObject("summary")->getInteger("marks"), 2);
  EXPECT_THAT(report.root().getString("diff").value_or("").str(), HasSubstr("+API int run();"));
}

TEST_F(WithHeaders, PatchReportsWhatIsDeclaredAndDefinedNowhere) {
  CommandResult result = defsmith({"patch", "--library", "library.obj", "--header", "api.h"});
  EXPECT_TRUE(exitsWith(1, result));
  EXPECT_THAT(result.output, HasSubstr("+API extern int level;\n int forgotten();"));
  EXPECT_THAT(result.errors,
              AllOf(HasSubstr("undefined"), HasSubstr("forgotten"), HasSubstr("api.h:4")));
}

TEST_F(WithHeaders, PatchSaysWhatItCouldNotMarkOrParse) {
  write("api.h", "#define API __declspec(dllimport)\n#define DECLARE(x) extern int x\nint "
                 "run();\nDECLARE(level);");
  write("broken.h", "Unknown run();");
  CommandResult result = defsmith(Strings{"patch", "--apply"} + sides + Strings{"broken.h"});
  EXPECT_TRUE(exitsWith(1, result));
  EXPECT_THAT(result.errors, AllOf(HasSubstr("declared-by-macro"), HasSubstr("api.h:4"),
                                   HasSubstr("broken.h:1: unknown type name 'Unknown'")));
  EXPECT_THAT(read("api.h"), HasSubstr("API int run();"));
}

TEST_F(WithHeaders, PatchWritesAndShowsNothingThatWouldNotCompile) {
  write("api.h", read("api.h") + "constexpr int *address = &level;\n");
  auto before = snapshot();
  CommandResult result = defsmith(Strings{"patch", "--apply"} + sides);
  EXPECT_TRUE(exitsWith(1, result));
  EXPECT_THAT(result.errors, HasSubstr("api.h:5: constexpr variable 'address'"));
  EXPECT_EQ(result.output, "");
  EXPECT_EQ(snapshot(), before);
}

TEST_F(WithHeaders, PatchSaysThatAMacroWhichNeverImportsCuresNoVariable) {
  write("api.h", "#define API __declspec(dllexport)\nint run();\nextern int level;\n");
  CommandResult result = defsmith(Strings{"patch"} + sides);
  EXPECT_TRUE(exitsWith(1, result));
  EXPECT_THAT(result.errors, AllOf(HasSubstr("API is never dllimport"), HasSubstr("api.h:3")));
}

TEST_F(WithHeaders, PatchSaysThatAMemberIsNotPulledIn) {
  compile("main.cpp", "int other() { return 0; }");
  archive("parts.lib", {"library.obj"});
  Strings patch{"patch", "--consumer", "app.obj",  "--header",
                "api.h", "--library",  "main.obj", "parts.lib"};
  CommandResult result = defsmith(patch);
  EXPECT_TRUE(exitsWith(1, result));
  EXPECT_THAT(result.errors,
              AllOf(HasSubstr("parts.lib(library.obj)"), HasSubstr("/WHOLEARCHIVE")));

  compile("main.cpp", "int internal(); int other() { return internal(); }");
  EXPECT_TRUE(exitsWith(0, defsmith(patch)));
}

TEST_F(WithHeaders, PatchNamesAnObjectThatLacksAMarksExport) {
  mustSucceed(defsmith(Strings{"patch", "--apply"} + sides));
  CommandResult result = defsmith(Strings{"patch"} + sides);
  EXPECT_TRUE(exitsWith(0, result));
  EXPECT_THAT(result.errors, AllOf(HasSubstr("library.obj does not export"),
                                   HasSubstr("does not include the header")));
}

TEST_F(WithHeaders, PatchLeavesWhatIsHidden) {
  write("api.h", "#define API __declspec(dllimport)\n#ifdef _WIN32\n#define LOCAL\n#else\n"
                 "#define LOCAL __attribute__((visibility(\"hidden\")))\n#endif\nLOCAL int "
                 "run();\nextern int level;\n");
  EXPECT_TRUE(exitsWith(1, defsmith(Strings{"patch"} + sides)));
  EXPECT_TRUE(exitsWith(
      0, defsmith({"patch", "--library", "library.obj", "--header", "api.h", "--apply"})));
  EXPECT_THAT(read("api.h"), HasSubstr("\nLOCAL int run();\nAPI extern int level;"));
}

TEST_F(WithHeaders, HeadersAsDemandCoverWhatOnlyTheLibraryShowsToExist) {
  write("api.h", R"(
    class X { X(int); X(const X &); int operator()(int); public:
      template <class T> static int call(T t) { return X(t)(t); } };
    struct B { virtual int withBody() = 0; virtual int without() = 0; };
    template <class T> struct Owner { ~Owner() { t->~T(); } T *t; friend int peek(Owner &); };
    class Y { ~Y(); friend struct Owner<Y>; };)");
  compile("library.cpp", R"(#include "api.h"
    X::X(int) {} int X::operator()(int) { return 0; } int B::withBody() { return 0; } Y::~Y() {}
    int peek(Owner<Y> &) { return 0; })");
  compile("app.cpp", R"(#include "api.h"
    int use(B &b) { Owner<Y> y; return X::call(1) + b.B::withBody() + peek(y); }
    extern "C" int start() { return 0; })");
  ASSERT_TRUE(exitsWith(0, defsmith({"fix", "--library", "library.obj", "--header", "api.h",
                                     "--def", "library.def"})));
  ASSERT_TRUE(exitsWith(0, linkDll("library.dll", {"library.obj", "/def:library.def"})));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "library.lib"})));
}

TEST_F(WithHeaders, BadUsageExitsWithTwo) {
  EXPECT_TRUE(exitsWith(2, defsmith({"patch", "--consumer", "app.obj"})));
  EXPECT_TRUE(exitsWith(2, defsmith({"patch", "--header", "absent.h"})));
  EXPECT_TRUE(exitsWith(2, defsmith({"patch", "--header", "app.obj"})));
  EXPECT_TRUE(exitsWith(2, defsmith({"patch", "--header", "api.h", "--macro", "A B"})));
  EXPECT_TRUE(exitsWith(2, defsmith({"patch", "--header", "api.h", "--", "--no-such-flag"})));
}

TEST_F(WithHeaders, TheTargetIsTheObjectsOwn) {
  machine = Machine::X86;
  write("api.h", "#define API __declspec(dllimport)\nstruct A { int f(); };\nextern \"C\" int "
                 "__stdcall g(int);");
  compile("app.cpp", "#include \"api.h\"\nint u(A a) { return a.f() + g(1); }");
  EXPECT_TRUE(
      exitsWith(0, defsmith({"patch", "--consumer", "app.obj", "--header", "api.h", "--apply"})));
  EXPECT_THAT(read("api.h"), AllOf(HasSubstr("API int f();"), HasSubstr("API int __stdcall g")));
}

TEST_F(WithHeaders, FixGivesPlacesAndOffersThePatchForData) {
  Strings fix = Strings{"fix", "--def", "library.def"} + sides;
  JsonReport report(*this, fix + Strings{"--dry-run"});
  EXPECT_EQ(report.field(runName, "file"), "api.h");
  EXPECT_EQ(report.field(runName, "line"), "2");

  CommandResult result = defsmith(fix);
  EXPECT_TRUE(exitsWith(1, result));
  EXPECT_THAT(result.output, AllOf(HasSubstr("api.h:3"), HasSubstr("+API extern int level;"),
                                   Not(HasSubstr("+API int run"))));
  EXPECT_THAT(read("api.h"), Not(HasSubstr("API extern")));
}

TEST_F(WithHeaders, FixTakesHeadersAsDemand) {
  JsonReport report(
      *this, {"fix", "--library", "library.obj", "--header", "api.h", "--def", "library.def"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_EQ(report.verdictOf(runName), "add-export");
  EXPECT_EQ(report.verdictOf(levelName), "needs-dllimport");
  EXPECT_EQ(report.verdictOf("forgotten"), "undefined");
  EXPECT_THAT(read("library.def"), AllOf(HasSubstr(runName), Not(HasSubstr("internal"))));
}

TEST_F(WithHeaders, FixSaysWhenClangManglesANameDifferently) {
  write("api.h", "\nint run(int = 0);\nextern int level;");
  EXPECT_THAT(defsmith(Strings{"fix", "--def", "library.def"} + sides).output,
              AllOf(HasSubstr("api.h:2"), HasSubstr("run(int)")));
}

TEST_F(WithHeaders, WhyShowsTheDeclaration) {
  EXPECT_THAT(defsmith(Strings{"why", "run"} + sides).output, HasSubstr("api.h:2"));
}

using Vftable = WorkspaceTest;

TEST_F(Vftable, AProgramCallsThroughOneThatThePatchExports) {
  write("include/api.h", "#ifdef BUILD\n#define API __declspec(dllexport)\n#else\n"
                         "#define API __declspec(dllimport)\n#endif\n"
                         "struct A { A() {} virtual int f(); };\n");
  // clang-cl makes its own copy of a vftable where cl.exe may import it, so this one asks by name.
  auto compileBothSides = [&] {
    compile("library.cpp",
            "#include \"api.h\"\nint A::f() { return 42; } int use() { return A().f(); }",
            {"/Iinclude", "/DBUILD", "/W4", "/WX"});
    compile("program.cpp", R"(#include "api.h"
      __declspec(dllimport) extern void *const table[] __asm__("??_7A@@6B@");
      extern "C" int start() { const void *object = table; return ((A *)&object)->f(); })",
            {"/Iinclude", "/W4", "/WX"});
  };
  compileBothSides();
  mustSucceed(defsmith({"patch", "--consumer", "program.obj", "--library", "library.obj",
                        "--header", "include", "--apply"}));
  compileBothSides();
  mustSucceed(linkDll("library.dll", {"library.obj"}));
  mustSucceed(linkProgram("program.exe", {"program.obj", "library.lib"}));
  EXPECT_TRUE(exitsWith(42, runWindows({"program.exe"})));
}

} // namespace
} // namespace defsmith::test
