#include "fix/shapes.h"

#include <llvm/Support/FileSystem.h>

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class Fix : public Shapes {
protected:
  JsonReport judge(const Strings &more = {}) const {
    return {*this,
            Strings{"fix", "--consumer", "app.obj", "--library", "lib", "--def", "x.def"} + more};
  }
};

TEST_F(Fix, DryRunAndCheckWriteNothing) {
  build();
  auto before = snapshot();
  CommandResult dryRun = defsmith(fix + Strings{"--dry-run", "--relink"});
  EXPECT_TRUE(exitsWith(0, dryRun));
  EXPECT_THAT(dryRun.output, HasSubstr("\n+    ?calls@shapes@@3HA DATA\n"));
  EXPECT_TRUE(exitsWith(1, defsmith(fix + Strings{"--check"})));
  EXPECT_EQ(snapshot(), before);
  mustSucceed(defsmith(fix));
  EXPECT_TRUE(exitsWith(0, defsmith(fix + Strings{"--check"})));
}

TEST_F(Fix, JsonHasTheFieldsOfTheContract) {
  compileBothSides();
  archive("shapes.lib", {"lib/shapes.obj"});
  JsonReport report(*this, {"fix", "--consumer", "app.obj", "--library", "shapes.lib"});
  EXPECT_EQ(report.root().getInteger("schema"), 1);
  for (auto [key, value] : {std::pair("name", "?area@shapes@@YAHHH@Z"),
                            {"demangled", "int __cdecl shapes::area(int, int)"},
                            {"verdict", "add-export"},
                            {"kind", "code"},
                            {"defined_in", "shapes.lib(shapes.obj)"},
                            {"referenced_by", "app.obj"},
                            {"cause", "null"},
                            {"candidates", ""}})
    EXPECT_EQ(report.field("area", key), value);
  EXPECT_EQ(report.field("scale", "kind"), "data");
}

TEST_F(Fix, EachKindOfFileShowsWhatIsExported) {
  compileBothSides();
  write("old.def", "EXPORTS\n ?area@shapes@@YAHHH@Z\n ?made@Counter@shapes@@SAHXZ PRIVATE\n");
  mustSucceed(linkDll("old.dll", {"lib/shapes.obj", "/def:old.def"}));
  for (const char *file : {"old.lib", "old.def", "old.dll"}) {
    JsonReport report(*this,
                      {"fix", "--consumer", "app.obj", "--library", "lib", "--exports", file});
    EXPECT_EQ(report.verdictOf("area"), "exported") << file;
    // The DLL itself does not show that an entry is PRIVATE.
    if (StringRef(file) != "old.dll")
      EXPECT_THAT(report.namesWith("exported"), ElementsAre("?area@shapes@@YAHHH@Z")) << file;
  }
  EXPECT_THAT(judge({"--dry-run", "--exports", "old.def"}).namesWith("exported"),
              ElementsAre("?area@shapes@@YAHHH@Z"));
}

TEST_F(Fix, AStaleImportLibraryIsLeftToDo) {
  build();
  std::string stale = read("out/shapes.lib");
  mustSucceed(defsmith(fix + Strings{"--relink"}));
  write("out/shapes.lib", stale);
  CommandResult result = defsmith(fix);
  EXPECT_TRUE(exitsWith(1, result));
  EXPECT_THAT(result.output, HasSubstr("out/shapes.lib is stale"));
}

TEST_F(Fix, AVariableReadWithoutDllimportNeedsIt) {
  compile("lib/a.c", "int variable = 1;");
  compile("app.c", "extern int variable; int start(void) { return variable; }");
  for (int round = 0; round < 2; ++round) {
    JsonReport report = judge({"--name", "mine"});
    EXPECT_EQ(report.verdictOf("variable"), "needs-dllimport");
    EXPECT_EQ(report.result.exitCode, 1);
    EXPECT_EQ(read("x.def"), "LIBRARY mine\nEXPORTS\n    variable DATA\n");
  }
}

TEST_F(Fix, WhatCannotBeExportedGetsNoEntry) {
  compile("lib/a.cpp", R"(namespace n {
    __declspec(thread) int perThread; static int local() { return 1; }
    namespace { int unnamed() { return 2; } } const int limit = 3;
    struct A { virtual ~A() {} }; A *make() { return new A; }
    const int *use() { return &limit + local() + unnamed(); } })");
  compile("app.cpp", R"(namespace n {
    extern __declspec(thread) int perThread; int local(); int unnamed(); extern const int limit; }
    int destroy() __asm__("??_GA@n@@UEAAPEAXI@Z");
    int start() { return n::perThread + n::local() + n::unnamed() + n::limit + destroy(); })");
  JsonReport report = judge();
  for (StringRef name : {"perThread", "local", "unnamed", "limit", "??_G"})
    EXPECT_EQ(report.verdictOf(name), "not-exportable") << name.str();
  EXPECT_EQ(report.result.exitCode, 1);
  EXPECT_FALSE(exists("x.def"));
}

TEST_F(Fix, TellsTheLibrarysOwnMissingNamesFromOthers) {
  compile("lib/a.cpp", R"(namespace cv { inline int size() { return 1; } }
    namespace n { int have() { return cv::size(); } }
    extern "C" int kit_open() { return 1; } extern "C" int puts(const char *) { return 0; }
    void *operator new(size_t size) { return &size + size; })");
  compile("app.cpp", R"(namespace cv { int load(); } namespace n { int lack(); }
    extern "C" { int kit_close(); int puts(const char *); __declspec(dllimport) int GetLastError(); }
    int start() { return cv::load() + n::lack() + kit_close() + puts("") + GetLastError() + *new int; })");
  JsonReport report = judge();
  EXPECT_THAT(report.namesWith("undefined"), ElementsAre("?lack@n@@YAHXZ", "kit_close"));
  EXPECT_THAT(report.namesWith("foreign"),
              ElementsAre("??2@YAPEAX_K@Z", "?load@cv@@YAHXZ", "GetLastError", "puts"));
}

TEST_F(Fix, WhatTheConsumerOrItsOtherLibrariesDefineIsNotMissing) {
  StringRef all =
      "int own(void) { return 1; } int other(void) { return 1; } int viaDll(void) { return 1; } "
      "int soft(void) { return 1; } int common = 1; int forced(void) { return 1; }";
  compile("lib/a.c", all);
  compile("own.c", "int own(void) { return 2; } int fallback(void) { return 2; } int common;",
          {"/clang:-fcommon"});
  compile("other.c", "int other(void) { return 3; }");
  archive("other.lib", {"other.obj"});
  write("dll.def", "LIBRARY dll\nEXPORTS\n viaDll\n");
  mustSucceed(run({llvmTool("llvm-lib"), "/machine:x64", "/def:dll.def", "/out:dll.lib"}));
  compile("app.c",
          R"(__declspec(dllimport) int own(void), viaDll(void); int other(void), soft(void);
    #pragma comment(linker, "/alternatename:soft=fallback")
    #pragma comment(linker, "/include:forced")
    extern int common; int start(void) { return own() + other() + viaDll() + soft() + common; })");
  JsonReport report =
      judge({"--consumer", "own.obj", "--with", "other.lib", "dll.lib", "--relink"});
  EXPECT_THAT(report.namesWith("add-export"), ElementsAre("forced"));
  EXPECT_TRUE(exitsWith(
      0, linkProgram("app.exe", {"app.obj", "own.obj", "other.lib", "dll.lib", "x.lib"})));
}

TEST_F(Fix, DllexportInAnArchiveCountsOnlyIfTheMemberIsLinked) {
  compile("pulled.c", "__declspec(dllexport) int pulled(void) { return 1; }");
  compile("idle.c", "__declspec(dllexport) int idle(void) { return 1; }");
  compile("lib/root.c",
          "int pulled(void); __declspec(dllexport) int root(void) { return pulled(); }");
  archive("lib/parts.lib", {"pulled.obj", "idle.obj"});
  compile("app.c", "int pulled(void), idle(void), root(void); int start(void) { return pulled() + "
                   "idle() + root(); }");
  JsonReport report = judge({"--relink"});
  EXPECT_THAT(report.namesWith("exported"), ElementsAre("pulled", "root"));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "x.lib"})));
}

TEST_F(Fix, AnUndecoratedEntryOffersTheOneFunctionOfThatName) {
  machine = Machine::X86;
  compile("lib/a.cpp",
          "extern \"C\" int __stdcall standard(int) { return 1; } int cxx(int) { return 1; }");
  compile("app.cpp", "extern \"C\" { int __stdcall standard(int); } int cxx(int); "
                     "extern \"C\" int start() { return standard(1) + cxx(1); }");
  write("x.def", "EXPORTS\n standard\n cxx\n");
  JsonReport report = judge({"--relink"});
  EXPECT_THAT(report.namesWith("exported"), SizeIs(2));
  EXPECT_THAT(report.findingIds(), IsEmpty());
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "x.lib"})));
}

TEST_F(Fix, AProgramStandsForItsImports) {
  build();
  mustSucceed(defsmith(fix + Strings{"--relink"}));
  mustSucceed(linkApp());
  JsonReport report(*this, {"fix", "--consumer", "out/app.exe", "--library", "lib"});
  EXPECT_THAT(report.namesWith("add-export"), SizeIs(6));
}

TEST_F(Fix, ReadsAnUntidyFolder) {
  machine = Machine::X86;
  compile("lib/x86/shapes.cpp", "namespace shapes { int area(int, int) { return 0; } }");
  machine = Machine::X64;
  build();
  copyIn(path("out"), "lib/out");
  copyIn(path("lib/shapes.obj"), "lib/copy/shapes.obj");
  write("lib/notes.txt", "text");
  ASSERT_FALSE(llvm::sys::fs::create_link(path("lib"), path("lib/copy/loop")));
  CommandResult result =
      defsmith({"fix", "--consumer", ".", "--library", "lib", "--def", "x.def", "--relink"});
  ASSERT_TRUE(exitsWith(0, result));
  EXPECT_THAT(result.output, HasSubstr("took the files for x64"));
  EXPECT_TRUE(linksAndRuns("lib/out"));
}

TEST_F(Fix, TakesWildcardsListsOfPathsThinArchivesAndBitcode) {
  compile("lib/a.c", "int a(void) { return 1; }", {"-flto"});
  compile("lib/b.c", "const int b = 2;");
  compile("app.c",
          "int a(void); __declspec(dllimport) const int b; int start(void) { return a() + b; }",
          {"-flto"});
  mustSucceed(run({llvmTool("llvm-ar"), "rcsT", "thin.a", "lib/a.obj", "lib/b.obj"}));
  mustSucceed(run({llvmTool("llvm-ar"), "rcS", "unindexed.a", "lib/a.obj", "lib/b.obj"}));
  write("paths.txt", "lib/a.obj\nlib/b.obj\n");
  for (const char *library : {"l?b/*.obj", "@paths.txt", "thin.a", "unindexed.a"}) {
    JsonReport report(*this, {"fix", "--consumer", "app.obj", "--library", library});
    EXPECT_THAT(report.values("symbols", "kind", "verdict", "add-export"),
                ElementsAre("code", "data"));
  }
  ASSERT_EQ(judge({"--relink"}).result.exitCode, 0);
  mustSucceed(linkProgram("app.exe", {"app.obj", "x.lib"}));
  EXPECT_TRUE(exitsWith(3, runWindows({"app.exe"})));
}

TEST_F(Fix, Arm64ECEntriesHaveNoMark) {
  machine = Machine::Arm64EC;
  compile("a.cpp", "extern \"C\" int plain() { return 1; } int cxx() { return 2; }");
  archive("lib/a.lib", {"/machine:arm64ec", "a.obj"});
  compile("app.cpp",
          "extern \"C\" int plain(); int cxx(); int start() { return plain() + cxx(); }");
  EXPECT_EQ(judge().result.exitCode, 0);
  EXPECT_EQ(read("x.def"), "EXPORTS\n    ?cxx@@YAHXZ\n    plain\n");
}

TEST_F(Fix, AListThatWouldPassTheLimitIsNotWritten) {
  compileBothSides();
  std::string list = "EXPORTS\n";
  for (int i = 0; i < 65532 - 5; ++i)
    list += fmt::format("f{0}=other.f{0}\n", i);
  write("x.def", list);
  JsonReport report = judge();
  EXPECT_EQ(report.result.exitCode, 1);
  EXPECT_THAT(report.values("findings", "message", "id", "export-limit"),
              ElementsAre(HasSubstr("65,533")));
  EXPECT_TRUE(read("x.def") == list);
}

TEST_F(Fix, BadInputNamesTheFileAndWritesNothing) {
  build();
  archive("whole.lib", {"lib/shapes.obj"});
  for (StringRef file : {"lib/shapes.obj", "whole.lib", "out/shapes.dll"})
    write("cut-" + fileNameOf(file), StringRef(read(file)).drop_back(60));
  write("empty.obj", "");
  write("docs/notes.txt", "no objects here");
  write("linux/elf.c", "int f;");
  mustSucceed(
      run({llvmTool("clang"), "--target=x86_64-linux", "-c", "linux/elf.c", "-o", "linux/elf.o"}));
  mustSucceed(run({llvmTool("llvm-ar"), "rcs", "elf.a", "linux/elf.o"}));
  machine = Machine::X86;
  compile("x86.c", "int f;");

  auto before = snapshot();
  for (const auto &[files, cause] :
       std::vector<std::pair<Strings, std::string>>{{{"absent.obj"}, "no such file"},
                                                    {{"empty.obj"}, "is empty"},
                                                    {{"cut-shapes.obj"}, "cut short"},
                                                    {{"cut-whole.lib"}, "cut short"},
                                                    {{"cut-shapes.dll"}, "cut short"},
                                                    {{"linux/elf.o"}, "ELF"},
                                                    {{"elf.a"}, "ELF"},
                                                    {{"linux"}, "ELF"},
                                                    {{"docs"}, "no objects"},
                                                    {{"*.absent"}, "no file matches"},
                                                    {{"x86.obj", "whole.lib"}, "mixes machines"}}) {
    for (const Strings &sides :
         {Strings{"--consumer", "app.obj", "--library"}, {"--library", "lib", "--consumer"}}) {
      CommandResult result = defsmith(Strings{"fix", "--def", "new.def"} + sides + files);
      EXPECT_TRUE(exitsWith(2, result));
      EXPECT_THAT(result.errors, testing::AllOf(HasSubstr(files.front()), HasSubstr(cause)));
    }
  }
  EXPECT_TRUE(exitsWith(
      2, defsmith({"fix", "--consumer", "app.obj", "--library", "lib", "--def", "app.cpp"})));
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Fix, ExportsListsEachKindOfFile) {
  build();
  mustSucceed(defsmith(fix + Strings{"--relink"}));
  for (const char *file : {"out/shapes.dll", "out/shapes.lib", "shapes.def"}) {
    JsonReport report(*this, {"exports", file});
    EXPECT_THAT(report.values("exports", "name", "kind", "code"), SizeIs(5));
    EXPECT_THAT(report.values("exports", "name", "kind", "data"),
                ElementsAre("?calls@shapes@@3HA", "?scale@shapes@@3HB"));
  }
  EXPECT_THAT(defsmith({"exports", "out/shapes.dll"}).output,
              HasSubstr("3  data     ?calls@shapes@@3HA\n"));
  EXPECT_THAT(defsmith({"exports", "app.obj"}).errors, HasSubstr("app.obj: is an object file"));
}

} // namespace
} // namespace defsmith::test
