// What --repair and --relink must leave alone, and what must not pass for done.

#include "harness/json_report.h"

namespace defsmith::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

class NothingLost : public WorkspaceTest {
protected:
  void SetUp() override {
    compile("lib.c", "int my_a(void) { return 1; } int my_b(void) { return 2; } int my_v = 3;");
    compile("app.c", "int my_b(void); int start(void) { return my_b(); }");
  }

  void buildWith(StringRef entries, const Strings &inputs = {"lib.obj"}) const {
    write("my.def", "EXPORTS\n" + entries.str());
    mustSucceed(linkDll("my.dll", inputs + Strings{"/def:my.def"}));
  }

  JsonReport fix(const Strings &arguments) const {
    return {*this, Strings{"fix", "--consumer", "app.obj"} + arguments};
  }

  bool appLinks() const { return linkProgram("app.exe", {"app.obj", "my.lib"}).exitCode == 0; }
};

TEST_F(NothingLost, AnotherDllInTheFolderIsNotTheOneToRelink) {
  compile("other.c", "int other(void) { return 1; }");
  mustSucceed(linkDll("bin/aaa.dll", {"other.obj", "/export:other"}));
  mustSucceed(linkDll("bin/my.dll", {"lib.obj", "/export:my_a"}));
  std::string other = read("bin/aaa.dll");
  Strings command{"fix",       "--consumer", "app.obj", "--library", "lib.obj",
                  "--exports", "bin",        "--def",   "my.def",    "--relink"};
  EXPECT_THAT(defsmith(command).errors, HasSubstr("the DLL to relink"));
  write("my.def", "LIBRARY my\n");
  EXPECT_TRUE(exitsWith(0, defsmith(command)));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "bin/my.lib"})));
  EXPECT_EQ(read("bin/aaa.dll"), other);
}

TEST_F(NothingLost, AProgramsLinkIsNotReplayed) {
  write("host.rsp", "lib.obj /entry:my_a /subsystem:console /out:host.exe");
  mustSucceed(run({llvmTool("lld-link"), "@host.rsp"}));
  auto before = snapshot();
  EXPECT_TRUE(exitsWith(2, defsmith({"fix", "--consumer", "app.obj", "--library", "host.rsp",
                                     "--def", "my.def", "--relink"})));
  EXPECT_EQ(snapshot(), before);
}

TEST_F(NothingLost, AnEntryThatLinksIsNotStale) {
  compile("dep.c", "int dep(void) { return 1; }");
  archive("dep.lib", {"dep.obj"});
  write("far.def", "LIBRARY far\nEXPORTS\n far_f\n");
  mustSucceed(run({llvmTool("llvm-lib"), "/machine:x64", "/def:far.def", "/out:far.lib"}));
  compile("more.c",
          "#pragma comment(lib, \"dep\")\n#pragma comment(linker, \"/alternatename:soft=my_a\")\n");
  write("my.def", "EXPORTS\n dep\n far_f\n my_b\n soft\n");
  mustSucceed(run({llvmTool("lld-link"), "/dll", "/noentry", "/def:my.def", "/out:my.dll",
                   "lib.obj", "more.obj", "far.lib"}));
  EXPECT_THAT(fix({"--library", "lib.obj", "more.obj", "far.lib", "--def", "my.def"}).findingIds(),
              IsEmpty());
}

TEST_F(NothingLost, RepairRemovesNothingWhileAnInputIsUnread) {
  write("my.def", "EXPORTS\n core_f\n my_b\n");
  write("link.rsp", "/DLL lib.obj core.lib kernel32.lib");
  copyIn(path("lib.obj"), "objects/lib.obj");
  write("objects/core.obj", "");
  for (const char *library : {"link.rsp", "objects"}) {
    EXPECT_EQ(fix({"--library", library, "--def", "my.def", "--repair"}).result.exitCode, 1);
    EXPECT_EQ(read("my.def"), "EXPORTS\n core_f\n my_b\n");
  }
}

TEST_F(NothingLost, RepairGivesNoOrdinalToAnotherSignature) {
  compile("area.cpp", "int area(const char *) { return 1; }");
  write("my.def", "EXPORTS\n ?area@@YAHH@Z @5 NONAME\n");
  EXPECT_THAT(defsmith({"fix", "--library", "area.obj", "--def", "my.def", "--repair"}).output,
              HasSubstr("area was removed"));
  EXPECT_EQ(read("my.def"), "EXPORTS\n");
}

TEST_F(NothingLost, OldOrdinalsAndForwardersStayOrTheOldDllDoes) {
  Strings command{"--library", "lib.obj", "--exports", "my.dll", "--def", "new.def", "--relink"};
  buildWith(" my_a @10\n far=other.near @11\n alias=my_a\n");
  std::string old = read("my.dll");
  EXPECT_THAT(fix(command).findingIds(), Contains("removed-export"));
  EXPECT_EQ(read("my.dll"), old);

  buildWith(" my_a @10\n far=other.near @11\n");
  ASSERT_EQ(fix(command).result.exitCode, 0);
  std::string table = run({llvmTool("llvm-readobj"), "--coff-exports", "my.dll"}).output;
  EXPECT_THAT(table, HasSubstr("Ordinal: 10\n  Name: my_a"));
  EXPECT_THAT(table, HasSubstr("Ordinal: 11\n  Name: far\n  ForwardedTo: other.near"));
}

TEST_F(NothingLost, AWrongKindInTheImportLibraryTakesARelink) {
  buildWith(" my_b DATA\n");
  ASSERT_FALSE(appLinks());
  Strings command{"--library", "lib.obj", "--exports", "my.dll", "my.lib"};
  EXPECT_EQ(fix(command).result.exitCode, 1);
  fix(command + Strings{"--def", "my.def", "--repair"});
  EXPECT_EQ(fix(command + Strings{"--def", "my.def", "--relink"}).result.exitCode, 0);
  EXPECT_TRUE(appLinks());

  buildWith(" my_b\n my_v\n");
  fix(command + Strings{"--def", "my.def", "--repair"});
  fix(command + Strings{"--def", "my.def", "--relink"});
  EXPECT_FALSE(externalNames("--defined-only", {"my.lib"}).contains("my_v"));
}

TEST_F(NothingLost, AStaleEntryOffersNothing) {
  write("my.def", "EXPORTS\n my_b=my_b_old\n");
  EXPECT_EQ(
      fix({"--library", "lib.obj", "--def", "my.def", "--repair", "--relink"}).verdictOf("my_b"),
      "add-export");
  EXPECT_TRUE(appLinks());

  compile("lib.c", "int my_a(void) { return 1; }");
  EXPECT_EQ(
      fix({"--library", "lib.obj", "--exports", "my.dll", "my.lib", "--def", "my.def", "--repair"})
          .verdictOf("my_b"),
      "undefined");
}

TEST_F(NothingLost, ANameThatOnlyTheOldDllHasGoesBackInTheLinksList) {
  buildWith(" my_a\n my_b\n");
  write("my.def", "EXPORTS\n my_a\n");
  write("link.rsp", "/DLL /NOENTRY /OUT:my.dll /IMPLIB:my.lib /DEF:my.def lib.obj");
  EXPECT_EQ(fix({"--library", "link.rsp", "--def", "my.def", "--check"}).result.exitCode, 1);
}

TEST_F(NothingLost, DoubtfulDefinitionsGetNoEntry) {
  compile("leftover.c", "int my_b = 7;");
  EXPECT_EQ(fix({"--library", "leftover.obj", "lib.obj"}).verdictOf("my_b"), "unverified");

  machine = Machine::X86;
  compile("lib.c", "int raw(void) __asm__(\"bare\"); int raw(void) { return 1; }");
  compile("app.c", "int raw(void) __asm__(\"bare\"); int start(void) { return raw(); }");
  EXPECT_EQ(fix({"--library", "lib.obj"}).verdictOf("bare"), "not-exportable");
}

TEST_F(NothingLost, AStaticCopyAmongTheConsumersFilesIsPointedOut) {
  copyIn(path("app.obj"), "app/app.obj");
  archive("app/static.lib", {"lib.obj"});
  EXPECT_THAT(defsmith({"fix", "--consumer", "app", "--library", "lib.obj"}).output,
              HasSubstr("second definition in app/static.lib"));
}

TEST_F(NothingLost, ALibrarysOwnOverloadOfAMathFunctionIsNotTheRuntimes) {
  compile(
      "lib.cpp",
      R"(double round(double x, int) { return x; } float log(float x, float) { return x; } extern "C" int _fltused = 0;)");
  compile("app.cpp",
          R"(double round(double, int); float log(float, float); extern "C" int _fltused = 0;
                        extern "C" int start() { return round(1., 2) + log(1.f, 2.f); })");
  mustSucceed(fix({"--library", "lib.obj", "--def", "my.def", "--relink"}).result);
  EXPECT_TRUE(appLinks());
  mustSucceed(defsmith({"def", "--all", "--library", "lib.obj", "--def", "my.def"}));
  mustSucceed(linkDll("my.dll", {"lib.obj", "/def:my.def"}));
  EXPECT_TRUE(appLinks());
  EXPECT_THAT(JsonReport(*this, {"audit", "my.dll"}).findingIds(), IsEmpty());
}

TEST_F(NothingLost, AStaticBuildInAFolderDoesNotHideANeedInSilence) {
  compile("build/app.dir/app.c", read("app.c"));
  compile("build/static.dir/lib.c", read("lib.c"), {"/O2"});
  for (const Strings &consumer : {Strings{"build"}, {"app.obj", "--with", "build/static.dir"}})
    EXPECT_THAT(defsmith(Strings{"fix", "--library", "lib.obj", "--consumer"} + consumer).output,
                HasSubstr("second definition in build/static.dir/lib.obj"));
}

TEST_F(NothingLost, AnAliasOfAStdcallFunctionDoesNotOfferIt) {
  machine = Machine::X86;
  compile("lib.c", "int __stdcall my_s(int a) { return a; }");
  compile("app.c", "int __stdcall my_s(int); int start(void) { return my_s(1); }");
  buildWith("my_s=_my_s@4\n");
  EXPECT_FALSE(appLinks());
  JsonReport report =
      fix({"--library", "lib.obj", "--exports", "my.dll", "my.lib", "--def", "my.def", "--relink"});
  EXPECT_EQ(report.verdictOf("_my_s@4"), "add-export");
  EXPECT_TRUE(appLinks());
}

TEST_F(NothingLost, AnImportLibraryApartFromItsDllIsTheOneRefreshed) {
  copyIn(path("lib.obj"), "out/obj/lib.obj");
  write("out/lib/empty", "");
  write("out/bin/empty", "");
  write("my.def", "EXPORTS\nmy_a\n");
  mustSucceed(linkDll("out/bin/my.dll", {"lib.obj", "/def:my.def", "/implib:out/lib/my.lib"}));
  // CMake's probe of the compiler is no part of the DLL.
  compile("out/CMakeFiles/3.25/CompilerIdC/id.c",
          "int puts(const char *); int main(void) { return puts(0); }");
  mustSucceed(fix({"--library", "out", "--def", "my.def", "--relink"}).result);
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "out/lib/my.lib"})));
}

TEST_F(NothingLost, AnotherBuildsImportLibraryIsLeftAlone) {
  buildWith("my_a\n");
  for (std::string folder : {"out/1.0/", "out/new/"})
    for (const char *file : {"my.dll", "my.lib"})
      copyIn(path(file), folder + file);
  copyIn(path("lib.obj"), "out/new/lib.obj");
  mustSucceed(
      fix({"--library", "out", "--exports", "out/new/my.dll", "--def", "my.def", "--relink"})
          .result);
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "out/new/my.lib"})));
  EXPECT_EQ(read("out/1.0/my.lib"), read("my.lib"));
}

TEST_F(NothingLost, RepairKeepsWhatTheDllExportsAgainAndNotWhatItOnceHad) {
  compile("out/lib.c", read("lib.c"));
  compile("gone.c", "int gone(void) { return 1; }");
  write("far.def", "LIBRARY far\nEXPORTS\n far_f\n");
  mustSucceed(run({llvmTool("llvm-lib"), "/machine:x64", "/def:far.def", "/out:out/far.lib"}));
  buildWith("far_f\ngone\nmy_b\n", {"lib.obj", "gone.obj", "out/far.lib"});
  copyIn(path("my.lib"), "out/my.lib");
  mustSucceed(defsmith({"fix", "--library", "out", "--def", "my.def", "--repair"}));
  EXPECT_EQ(read("my.def"), "EXPORTS\nfar_f\nmy_b\n");
  EXPECT_TRUE(exitsWith(0, linkDll("my.dll", {"lib.obj", "out/far.lib", "/def:my.def"})));
}

TEST_F(NothingLost, AGuessedLinkTellsOfAnInitialiserThatItLeavesOut) {
  compile("self.cpp", "extern const char mark[] = \"REGISTERED\"; int enrol() { return *mark; } "
                      "int done = enrol();");
  archive("parts.lib", {"lib.obj", "self.obj"});
  for (bool isWhole : {false, true}) {
    buildWith("my_a\n", {"/wholearchive:parts.lib", "/opt:noref"});
    JsonReport report = fix({"--library", "parts.lib", "--exports", "my.dll", "--def", "my.def",
                             "--relink", "--link-flag=/opt:noref",
                             isWhole ? "--link-flag=/wholearchive:parts.lib" : "--verbose"});
    EXPECT_EQ(StringRef(read("my.dll")).contains("REGISTERED"), isWhole);
    EXPECT_EQ(report.findingIds(), isWhole ? Strings() : Strings{"unlinked-initialiser"});
  }
}

TEST_F(NothingLost, CheckSaysThatTheListIsAheadOfTheDll) {
  buildWith("my_a\n");
  write("my.def", "EXPORTS\nmy_a\nmy_b\n");
  EXPECT_FALSE(appLinks());
  EXPECT_THAT(defsmith({"fix", "--consumer", "app.obj", "--library", "lib.obj", "--exports",
                        "my.lib", "--def", "my.def", "--check"})
                  .output,
              HasSubstr("Next: relink"));
}

} // namespace
} // namespace defsmith::test
