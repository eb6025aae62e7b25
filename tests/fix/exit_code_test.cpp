// With --consumer and --library, exit 0 says that nothing which this library could offer is
// missing. Each test holds that against the linker, where only a model of the link can tell.

#include "harness/json_report.h"

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class ExitZero : public WorkspaceTest {
protected:
  JsonReport fix(const Strings &options) const {
    return {*this, Strings{"fix", "--def", "kit.def"} + options};
  }

  void expectLinksWithList(const Strings &program) const {
    mustSucceed(linkDll("kit.dll", {"kit.obj", "/def:kit.def"}));
    EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", program + Strings{"kit.lib"})));
  }

  // CMake's layout, with a.dll and c.dll linked, and a program that needs a name of each.
  void buildTwoDlls() const {
    for (std::string name : {"a", "c"}) {
      compile(fmt::format("b/{0}.dir/{0}.cpp", name),
              fmt::format("namespace kit {{ int {0}() {{ return 1; }} __declspec(dllexport) int "
                          "{0}0() {{ return 0; }} }}",
                          name));
      mustSucceed(linkDll("b/" + name + ".dll", {fmt::format("b/{0}.dir/{0}.obj", name)}));
    }
    compile("b/app.dir/app.cpp",
            "namespace kit { int a(), c(), c0(); }\n"
            "extern \"C\" int start() { return kit::a() + kit::c() + kit::c0(); }");
  }
};

TEST_F(ExitZero, WhatAPulledMemberNeedsIsDemandAndWhatAnIdleOneNeedsIsNot) {
  compile("kit.c", "int kit_a(void) { return 1; } int kit_idle(void) { return 2; }");
  compile("outer.c", "int inner(void); int outer(void) { return inner(); }");
  compile("inner.c", "int kit_a(void); int inner(void) { return kit_a(); }");
  compile("idle.c",
          "int kit_idle(void), kit_gone(void); int idle(void) { return kit_idle() + kit_gone(); }");
  archive("core.lib", {"outer.obj", "inner.obj", "idle.obj"});
  compile("app.c", "int outer(void); int start(void) { return outer(); }");
  write("app.rsp", "/entry:start /subsystem:console /out:app.exe app.obj core.lib");
  for (const Strings &consumer : {Strings{"app.rsp"}, Strings{"app.obj", "--with", "core.lib"}}) {
    write("kit.def", "");
    JsonReport report = fix(Strings{"--library", "kit.obj", "--consumer"} + consumer);
    EXPECT_TRUE(exitsWith(0, report.result));
    EXPECT_THAT(report.namesWith("add-export"), ElementsAre("kit_a"));
    expectLinksWithList({"app.obj", "core.lib"});
  }
}

TEST_F(ExitZero, AStaticMemberSatisfiesAnImportOnlyIfSomethingElsePullsIt) {
  compile("kit.c", "int kit_a(void) { return 1; }");
  compile("copy.c", "int kit_a(void) { return 1; } int other(void) { return 2; }");
  archive("copy.lib", {"copy.obj"});
  compile("app.c", "__declspec(dllimport) int kit_a(void); int start(void) { return kit_a(); }");
  write("link.log", linkProgram("app.exe", {"app.obj", "copy.lib"}).errors);
  for (const Strings &demand : {Strings{"--consumer", "app.obj"}, Strings{"--log", "link.log"}}) {
    write("kit.def", "");
    EXPECT_EQ(
        fix(demand + Strings{"--with", "copy.lib", "--library", "kit.obj"}).verdictOf("kit_a"),
        "add-export");
    expectLinksWithList({"app.obj", "copy.lib"});
  }

  write("kit.def", "");
  compile("kit.c", "int kit_b(void) { return 1; }");
  EXPECT_EQ(fix({"--consumer", "app.obj", "--with", "copy.lib", "--library", "kit.obj"})
                .verdictOf("kit_a"),
            "static-import");
  compile("puller.c", "int other(void); int pull(void) { return other(); }");
  EXPECT_TRUE(exitsWith(
      0, fix({"--consumer", "app.obj", "puller.obj", "--with", "copy.lib", "--library", "kit.obj"})
             .result));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "puller.obj", "copy.lib"})));
}

TEST_F(ExitZero, ANameThatOnlyTheOldDllExportsIsNotExported) {
  compile("kit.c", "int kit_a(void) { return 1; } int kit_b(void) { return 2; }");
  compile("app.c", "int kit_a(void), kit_b(void); int start(void) { return kit_a() + kit_b(); }");
  mustSucceed(linkDll("kit.dll", {"kit.obj", "/export:kit_a"}));
  EXPECT_THAT(
      fix({"--consumer", "app.obj", "--library", "kit.obj", "--exports", "kit.dll", "kit.lib"})
          .namesWith("add-export"),
      ElementsAre("kit_a", "kit_b"));
  expectLinksWithList({"app.obj"});

  write("kit.def", "");
  compile("kit.c", "int kit_b(void) { return 2; }");
  write("kit.rsp", "/dll /noentry /out:kit.dll /implib:kit.lib kit.obj");
  JsonReport deleted = fix({"--consumer", "app.obj", "--library", "kit.rsp"});
  EXPECT_TRUE(exitsWith(1, deleted.result));
  EXPECT_EQ(deleted.verdictOf("kit_a"), "undefined");
}

TEST_F(ExitZero, ASiblingDllsObjectIsNeitherLinkedAgainNorTakenForALibrary) {
  buildTwoDlls();
  for (const char *option : {"--search", "--with"}) {
    JsonReport report = fix({"--consumer", "b/app.dir", "--library", "b/a.dir", option, "b"});
    EXPECT_TRUE(exitsWith(1, report.result));
    EXPECT_EQ(report.verdictOf("?c@kit"), "other-dll");
    EXPECT_EQ(report.field("?c@kit", "module"), "c.dll");
    EXPECT_EQ(report.verdictOf("?c0@kit"), "foreign");
  }
  defsmith({"fix", "--consumer", "b/app.dir", "--library", "b/c.dir", "--def", "c.def"});
  mustSucceed(linkDll("b/a.dll", {"b/a.dir/a.obj", "/def:kit.def"}));
  mustSucceed(linkDll("b/c.dll", {"b/c.dir/c.obj", "/def:c.def"}));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"b/app.dir/app.obj", "b/a.lib", "b/c.lib"})));
}

TEST_F(ExitZero, AFolderOfSeveralDllsNeverGivesOneMixedList) {
  buildTwoDlls();
  for (const char *command : {"fix", "def"}) {
    CommandResult mixed =
        defsmith({command, "--consumer", "b/app.dir", "--library", "b", "--def", "kit.def"});
    EXPECT_TRUE(exitsWith(2, mixed));
    EXPECT_THAT(mixed.errors, HasSubstr("several DLLs (a.dll, c.dll)"));
    EXPECT_FALSE(exists("kit.def"));
  }
  EXPECT_TRUE(
      exitsWith(1, fix({"--consumer", "b/app.dir", "--library", "b", "--name", "c"}).result));
  EXPECT_TRUE(exitsWith(0, linkDll("b/c.dll", {"b/c.dir/c.obj", "/def:kit.def"})));
}

TEST_F(ExitZero, TheReportNamesWhatItDidNotCheckAndAListThatMayBeUnwired) {
  compile("kit.c", "int kit_a(void) { return 1; }");
  compile("app.c", "int kit_a(void), zip_open(void), GetTickCount(void);\n"
                   "int start(void) { return kit_a() + zip_open() + GetTickCount(); }");
  std::string text = mustSucceed(defsmith({"fix", "--consumer", "app.obj", "--library", "kit.obj",
                                           "--def", "kit.def"}))
                         .output;
  EXPECT_THAT(text, HasSubstr("Not checked, since they are not this library's: zip_open."));
  EXPECT_THAT(text, HasSubstr("its next link drops these exports"));
  write("kit.rsp", "/dll /noentry /out:kit.dll /def:kit.def kit.obj");
  EXPECT_THAT(mustSucceed(defsmith({"relink", "--library", "kit.rsp"})).output,
              Not(HasSubstr("drops")));
}

class Relinks : public ExitZero {
protected:
  void SetUp() override {
    compile("kit.c", "int kit_a(void) { return 1; } int kit_b(void) { return 2; }", {"/Z7"});
    compile("a.c", "int kit_a(void); int start(void) { return kit_a(); }");
    compile("b.c", "int kit_b(void); int start(void) { return kit_b(); }");
    write("kit.def", "EXPORTS\n");
    write("kit.rsp", "/dll /noentry /out:kit.dll /def:kit.def kit.obj");
  }

  /// Runs a script in which `slow` is a linker that links, makes `linked`, and waits for `go`.
  CommandResult withSlowLinker(const std::string &script) const {
    write("slow", fmt::format("#!/bin/sh\n{} \"$@\"\n(while [ ! -e go ]; do sleep 0.05; done) &\n"
                              "echo $! > waiter; touch linked; wait\n",
                              llvmTool("lld-link")));
    return run({"timeout", "100", "bash", "-c",
                "chmod +x slow; fix=(\"$0\" fix --library kit.rsp --relink --consumer)\n"
                "\"${fix[@]}\" a.obj --linker ./slow & first=$!\n"
                "until [ -e linked ]; do sleep 0.05; done\n" +
                    script,
                defsmithProgram()});
  }
};

TEST_F(Relinks, AGuessedLinkKeepsTheHardeningAndThePdbOrSaysThatItCannot) {
  mustSucceed(
      linkDll("kit.dll", {"kit.obj", "/debug", "/pdb:symbols.pdb", "/guard:cf", "/cetcompat"}));
  Strings relink{"--consumer", "a.obj", "--library", "kit.obj", "--exports", "kit.dll", "--relink"};
  std::string old = read("kit.dll");
  JsonReport lossy = fix(relink + Strings{"--link-flag=/guard:no", "--link-flag=/debug:none"});
  EXPECT_THAT(lossy.values("findings", "message", "id", "removed-export"),
              ElementsAre("The new DLL lacks the /GUARD:CF and the PDB of the old one."));
  EXPECT_EQ(read("kit.dll"), old);

  mustSucceed(fix(relink).result);
  std::string image =
      run({llvmTool("llvm-readobj"), "--file-headers", "--coff-debug-directory", "kit.dll"}).output;
  for (const char *kept : {"GUARD_CF", "CET_COMPAT", "symbols.pdb"})
    EXPECT_THAT(image, HasSubstr(kept));
}

TEST_F(Relinks, AnInitialiserThatTheEntryPointPullsInIsNotCalledLeftOut) {
  compile("init.c", "int z(void) { return 0; } int run_init(void) { return 1; }\n"
                    "__attribute__((section(\".CRT$XCA\"))) int (*const first)(void) = z;");
  compile("entry.c", "int run_init(void); int _DllMainCRTStartup() { return run_init(); }");
  archive("runtime.lib", {"init.obj", "entry.obj"});
  mustSucceed(run({llvmTool("lld-link"), "/dll", "kit.obj", "runtime.lib"}));
  EXPECT_THAT(fix({"--consumer", "a.obj", "--library", "kit.obj", "runtime.lib", "--exports",
                   "kit.dll", "--relink"})
                  .findingIds(),
              IsEmpty());
}

TEST_F(Relinks, OfTwoAtOnceTheSlowerDoesNotUndoTheOther) {
  // The second run gets a second in which it would finish, if it did not wait for its turn.
  mustSucceed(withSlowLinker("\"${fix[@]}\" b.obj & second=$!\n"
                             "until grep -q kit_b kit.def; do sleep 0.05; done; sleep 1; touch go\n"
                             "wait $first && wait $second"));
  for (const char *object : {"a.obj", "b.obj"})
    EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {object, "kit.lib"})));
}

TEST_F(Relinks, AKilledRunEndsItsLinkerAndAllThatThatStarted) {
  for (std::string signal : {"KILL", "TERM"})
    EXPECT_TRUE(exitsWith(
        0, withSlowLinker(
               "kill -" + signal +
               " $first\n"
               "while grep -qs '^State:.[RS]' /proc/$(cat waiter)/status; do sleep 0.05; done\n"
               "rm linked")));
}

} // namespace
} // namespace defsmith::test
