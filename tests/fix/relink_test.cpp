#include "fix/shapes.h"

#include <llvm/Support/FileSystem.h>

namespace defsmith::test {
namespace {

namespace fs = llvm::sys::fs;
using testing::HasSubstr;
using Relink = Shapes;

TEST_F(Relink, AProgramThatFailedToLinkRuns) {
  build();
  ASSERT_TRUE(exitsWith(0, defsmith(fix + Strings{"--relink"})));
  EXPECT_TRUE(linksAndRuns());
  EXPECT_EQ(read("shapes.def"), R"(EXPORTS
    ??0Counter@shapes@@QEAA@H@Z
    ?area@shapes@@YAHHH@Z
    ?calls@shapes@@3HA DATA
    ?made@Counter@shapes@@SAHXZ
    ?next@Counter@shapes@@QEAAHXZ
    ?scale@shapes@@3HB DATA
    ?version@shapes@@YAHXZ
)");
  auto before = snapshot();
  EXPECT_TRUE(exitsWith(0, defsmith(fix + Strings{"--relink"})));
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Relink, TheSameLinksForOtherMachines) {
  for (Machine target : {Machine::X86, Machine::Arm64, Machine::Arm}) {
    machine = target;
    build();
    ASSERT_TRUE(exitsWith(0, defsmith(fix + Strings{"--relink"})));
    EXPECT_TRUE(exitsWith(0, linkApp()));
  }
}

TEST_F(Relink, EachCallingConventionOfX86) {
  machine = Machine::X86;
  StringRef functions = "int __cdecl plain(int a){0} int __cdecl _under(int a){0} "
                        "int __stdcall standard(int a){0} int __fastcall fast(int a){0} "
                        "int __vectorcall vector(int a){0}";
  compile("lib.c",
          fmt::format(fmt::runtime(functions.str()), "{ return a; }") + "int variable = 1;");
  compile("app.c", fmt::format(fmt::runtime(functions.str()), ";") +
                       "__declspec(dllimport) int variable; int start(void) { return plain(1) + "
                       "_under(1) + standard(1) + fast(1) + vector(1) + variable; }");
  Strings command{"fix", "--consumer", "app.obj", "--library", "lib.obj", "--def", "c.def"};
  ASSERT_TRUE(exitsWith(0, defsmith(command + Strings{"--relink"})));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "c.lib"})));
  EXPECT_EQ(read("c.def"), "EXPORTS\n    @fast@4\n    _standard@4\n    _under\n    plain\n"
                           "    variable DATA\n    vector@@4\n");
  EXPECT_EQ(JsonReport(*this, command).namesWith("exported").size(), 6U);
}

TEST_F(Relink, LinksTheGivenObjectsAndKeepsWhatTheOldDllExported) {
  build();
  ASSERT_TRUE(
      exitsWith(0, defsmith({"fix", "--consumer", "app.obj", "--library", "lib", "--exports",
                             "out/shapes.dll", "--def", "new.def", "--relink"})));
  EXPECT_TRUE(linksAndRuns());
  EXPECT_TRUE(
      externalNames("--defined-only", {"out/shapes.lib"}).contains("?version@shapes@@YAHXZ"));
}

TEST_F(Relink, TheDefaultManifestDoesNotBlockItButAnotherDoes) {
  build();
  Strings relink{"fix",       "--consumer",     "app.obj", "--library",  "lib",
                 "--exports", "out/shapes.dll", "--def",   "shapes.def", "--relink"};
  mustSucceed(run({llvmTool("lld-link"), "@link.rsp", "/manifest:embed",
                   "/manifestdependency:type='win32' name='Controls' version='6.0.0.0'"}));
  CommandResult refused = defsmith(relink);
  EXPECT_TRUE(exitsWith(1, refused));
  EXPECT_THAT(refused.output, HasSubstr("resources"));

  write("shapes.def", "EXPORTS\n    ?version@shapes@@YAHXZ\n");
  mustSucceed(run({llvmTool("lld-link"), "@link.rsp", "/manifest:embed"}));
  ASSERT_TRUE(exitsWith(0, defsmith(relink)));
  EXPECT_TRUE(linksAndRuns());
}

TEST_F(Relink, AsASecondStepMergesWithTheLinksOwnListAndHonoursOut) {
  build();
  mustSucceed(
      defsmith({"fix", "--consumer", "app.obj", "--library", "link.rsp", "--def", "more.def"}));
  std::string old = read("out/shapes.dll");
  ASSERT_TRUE(exitsWith(
      0, defsmith({"relink", "--library", "link.rsp", "--def", "more.def", "--out", "new"})));
  EXPECT_TRUE(linksAndRuns("new"));
  EXPECT_TRUE(
      externalNames("--defined-only", {"new/shapes.lib"}).contains("?version@shapes@@YAHXZ"));
  EXPECT_EQ(read("out/shapes.dll"), old);
}

TEST_F(Relink, CatchesUpWithAListThatWasEditedEarlier) {
  build();
  mustSucceed(defsmith(fix));
  ASSERT_TRUE(exitsWith(0, defsmith(fix + Strings{"--relink"})));
  EXPECT_TRUE(linksAndRuns());
}

TEST_F(Relink, ReplacesReadOnlyFilesAndKeepsThemSo) {
  build();
  for (StringRef file : {"out/shapes.dll", "out/shapes.lib"})
    ASSERT_FALSE(fs::setPermissions(path(file), fs::all_read | fs::all_exe));
  ASSERT_TRUE(exitsWith(0, defsmith(fix + Strings{"--relink"})));
  EXPECT_TRUE(linksAndRuns());
  EXPECT_EQ(*fs::getPermissions(path("out/shapes.dll")), fs::all_read | fs::all_exe);
}

TEST_F(Relink, AFailedLinkLeavesTheOldPairAndShowsTheLinkersWords) {
  build();
  std::string dll = read("out/shapes.dll");
  std::string importLibrary = read("out/shapes.lib");
  CommandResult result = defsmith(fix + Strings{"--relink", "--link-flag", "/include:absent"});
  EXPECT_TRUE(exitsWith(1, result));
  EXPECT_THAT(result.output, HasSubstr("undefined symbol: absent"));
  EXPECT_EQ(read("out/shapes.dll"), dll);
  EXPECT_EQ(read("out/shapes.lib"), importLibrary);
}

TEST_F(Relink, RefusesAPairThatLacksTheNewNames) {
  build();
  std::string dll = read("out/shapes.dll");
  write("old.def", read("shapes.def"));
  write("deaf-linker",
        fmt::format("#!/bin/sh\nexec '{}' \"$@\" /def:old.def\n", llvmTool("lld-link")));
  ASSERT_FALSE(fs::setPermissions(path("deaf-linker"), fs::owner_all));
  CommandResult result = defsmith(fix + Strings{"--relink", "--linker", "./deaf-linker"});
  EXPECT_TRUE(exitsWith(1, result));
  EXPECT_THAT(result.output, HasSubstr("the new import library lacks"));
  EXPECT_EQ(read("out/shapes.dll"), dll);
}

TEST_F(Relink, RefusesANewVariableWithoutItsTag) {
  build();
  write("shapes.def", "EXPORTS\n ?calls@shapes@@3HA\n");
  JsonReport report(*this, {"relink", "--library", "link.rsp"});
  EXPECT_THAT(report.findingIds(), testing::ElementsAre("relink-failed", "data-as-code"));
}

TEST_F(Relink, NeverWritesOverAStaticLibrary) {
  compileBothSides();
  archive("shapes.lib", {"lib/shapes.obj"});
  auto before = snapshot();
  CommandResult result = defsmith({"fix", "--consumer", "app.obj", "--library", "shapes.lib",
                                   "--def", "shapes.def", "--relink"});
  EXPECT_TRUE(exitsWith(2, result));
  EXPECT_THAT(result.errors, HasSubstr("--out"));
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Relink, FindsAVersionedLinkerAndFailsBeforeWritingWithoutOne) {
  build();
  Strings command = Strings{defsmithProgram()} + fix + Strings{"--relink"};
  write("tools/.keep", "");
  auto before = snapshot();
  CommandResult result = run(command, {"PATH=" + path("tools")});
  EXPECT_TRUE(exitsWith(2, result));
  EXPECT_THAT(result.errors, HasSubstr("--linker"));
  EXPECT_EQ(snapshot(), before);

  ASSERT_FALSE(fs::create_link(llvmTool("lld-link"), path("tools/lld-link-22")));
  ASSERT_TRUE(exitsWith(0, run(command, {"PATH=" + path("tools")})));
  EXPECT_TRUE(exitsWith(0, linkApp()));
}

TEST_F(Relink, ReplacesThePdbWithTheDll) {
  build();
  write("link.rsp", read("link.rsp") + "/DEBUG\n");
  ASSERT_TRUE(exitsWith(0, defsmith(fix + Strings{"--relink"})));
  EXPECT_TRUE(exists("out/shapes.pdb"));
  EXPECT_THAT(read("out/shapes.dll"), HasSubstr(realPath(path("out/shapes.pdb"))));
}

} // namespace
} // namespace defsmith::test
