// A link that stops at a file, or at an entry of its list, before any symbol of the program.

#include "causes/failing_link.h"

namespace defsmith::test {
namespace {

class Files : public FailingLink {
protected:
  Files() { compile("app.c", "int limit(void); int start(void) { return limit(); }"); }

  /// The one finding, which the link's files and its log must agree on.
  std::string adviceOf(const std::string &id) const {
    JsonReport ofFiles = ofLink();
    EXPECT_THAT(ofFiles.findingIds(), ElementsAre(id));
    JsonReport ofLog = fix({"link.log"});
    EXPECT_EQ(ofLog.values("findings", "message"), ofFiles.values("findings", "message"));
    return ofFiles.values("findings", "advice").at(0);
  }

  const std::string code = "int limit(void) { return 7; }";
};

TEST_F(Files, ADllThatExportsNothingHasNoImportLibrary) {
  compile("limits.c", code);
  mustSucceed(linkDll("limits.dll", {"limits.obj", "/noimplib"}));
  fail({"app.obj", "limits.lib"});
  std::string command = capture(adviceOf("no-import-library"), "`([^`]+)` and its objects");
  mustSucceed(shell(command + " limits.obj > limits.def"));
  mustSucceed(linkDll("limits.dll", {"limits.obj", "/def:limits.def"}));
  expectLinks();
}

TEST_F(Files, ADllThatCameWithoutOneGetsOne) {
  addPrebuilt("limits.dll", "limits.c", "__declspec(dllexport) " + code);
  remove("limits.lib");
  fail({"app.obj", "limits.lib"});
  runAdvised(adviceOf("no-import-library"));
  expectLinks();
}

TEST_F(Files, ADllOnTheLinkLineGivesWayToItsImportLibrary) {
  addPrebuilt("limits.dll", "limits.c", "__declspec(dllexport) " + code);
  remove("limits.lib");
  fail({"app.obj", "limits.dll"});
  JsonReport report = ofLogAlone();
  EXPECT_THAT(report.findingIds(), ElementsAre("no-import-library"));
  runAdvised(report.values("findings", "advice").at(0));
  replaceArgument("limits.dll", "limits.lib");
  expectLinks();
}

TEST_F(Files, ALibraryInAnotherFolder) {
  addPrebuilt("vendor/lib/limits.lib", "limits.c", code);
  fail({"app.obj", "limits.lib"});
  replaceArgument("limits.lib", capture(adviceOf("missing-input"), "Link with (.*) in its place"));
  expectLinks();
}

TEST_F(Files, ALibraryOfAnotherConfigurationIsNotOfferedInItsPlace) {
  addPrebuilt("Release/limits.lib", "limits.c", code);
  for (const char *wanted : {"Debug/limits.lib", "limitsd.lib"}) {
    fail({"app.obj", wanted});
    EXPECT_THAT(adviceOf("missing-input"), HasSubstr("library for this configuration too"));
    addPrebuilt(wanted, "limits.c", code);
    expectLinks();
    remove(wanted);
  }
}

TEST_F(Files, ALibraryOfAnotherMachineIsNotOfferedInItsPlace) {
  machine = Machine::X86;
  addPrebuilt("x86/limits.lib", "limits.c", code);
  machine = Machine::X64;
  fail({"app.obj", "limits.lib"});
  EXPECT_THAT(ofLink().values("findings", "advice"),
              ElementsAre("Build or install the library for x64."));
  addPrebuilt("limits.lib", "limits.c", code);
  expectLinks();
}

TEST_F(Files, AFindingOnAHeaderDoesNotSayThatTheLinkFails) {
  addPrebuilt("limits.dll", "limits.c", "__declspec(dllexport) " + code);
  expectLinks(options + Strings{"app.obj", "limits.lib"});
  write("limits.h", "#include <nowhere.h>\n");
  Strings given{"fix", "--consumer", "app.obj", "--exports", "limits.lib", "--header", "limits.h"};
  EXPECT_THAT(JsonReport(*this, given).findingIds(), ElementsAre("unparsed-header"));
  EXPECT_THAT(defsmith(given).output, testing::StartsWith("No export to add."));
}

TEST_F(Files, ALibraryOfUnixComesOffTheLink) {
  compile("limits.c", code);
  fail({"app.obj", "limits.obj", "m.lib"});
  EXPECT_THAT(adviceOf("missing-input"), HasSubstr("Remove it from the link"));
  std::erase(arguments, "m.lib");
  expectLinks();
}

TEST_F(Files, AnyOtherAbsentFileIsAnErrorWhateverTheLinkerIsCalled) {
  fail({"app.obj", "limits.lib"});
  write("link.log", "lld-link-22" + read("link.log").substr(read("link.log").find(':')));
  EXPECT_THAT(ofLogAlone().findingIds(), ElementsAre("missing-input"));
  auto adviceFor = [](const std::string &file) {
    return ofPasted("LINK : fatal error LNK1104: cannot open file '" + file + "'\n")
        .values("findings", "advice")
        .at(0);
  };
  EXPECT_THAT(adviceFor("kernel32.lib"), HasSubstr("developer prompt"));
  EXPECT_THAT(adviceFor("C:\\Program.obj"), HasSubstr("Put quotes"));
}

TEST_F(Files, AnOutputThatCannotBeWrittenIsLocked) {
  for (const char *error : {"LINK : fatal error LNK1104: cannot open file 'x64\\Debug\\app.exe'",
                            "LINK : fatal error LNK1168: cannot open app.exe for writing"})
    EXPECT_THAT(ofPasted(error).findingIds(), ElementsAre("locked-file"));

  // Root may write anywhere, so the linker then runs as nobody.
  compile("limits.c", code);
  std::string asUser = geteuid() == 0 ? "setpriv --reuid=65534 " : "";
  std::string link = asUser + "lld-link /entry:start /subsystem:console /out:out/app.exe app.obj "
                              "limits.obj 2> link.log";
  mustSucceed(shell("mkdir out && chmod -R a+rX . && chmod a-w out"));
  ASSERT_TRUE(exitsWith(1, shell(link)));
  EXPECT_THAT(ofLogAlone().values("findings", "advice", "id", "locked-file"),
              ElementsAre(HasSubstr("make it writable")));
  EXPECT_TRUE(exitsWith(0, shell("chmod a+w out && " + link)));
}

TEST_F(Files, ARepairKeepsTheExportOfAFunctionInANamespace) {
  compile("gfx.cpp",
          "namespace gfx { int Factory() { return 1; } int Open() { return 1; }"
          "int Open(int) { return 2; } struct A { int Gone(); }; int A::Gone() { return 1; } }");
  write("gfx.def", "EXPORTS\n Factory @5\n Open\n Gone\n");
  ASSERT_TRUE(exitsWith(1, linkDll("gfx.dll", {"gfx.obj", "/def:gfx.def"})));
  JsonReport report = fix({"--library", "gfx.obj", "--def", "gfx.def", "--repair"});
  EXPECT_EQ(read("gfx.def"), "EXPORTS\n Factory=?Factory@gfx@@YAHXZ @5\n Open\n");
  replace("gfx.def", "Open", capture(report.values("findings", "advice").at(0), "as in (.*)\\."));
  mustSucceed(linkDll("gfx.dll", {"gfx.obj", "/def:gfx.def"}));
  EXPECT_THAT(run({llvmTool("llvm-readobj"), "--coff-exports", "gfx.dll"}).output,
              HasSubstr("Ordinal: 5\n  Name: Factory\n"));
}

TEST_F(Files, AnEntryForX86InAListForX64BlamesTheConsumersMachine) {
  compile("tf.cpp", "struct Tensor { Tensor(); }; Tensor::Tensor() {}");
  write("tf.def", "EXPORTS\n ??0Tensor@@QAE@XZ\n ??1Tensor@@QEAA@XZ\n");
  EXPECT_THAT(fix({"--library", "tf.obj", "--def", "tf.def"}).values("findings", "advice"),
              ElementsAre(HasSubstr("wrong machine: build it for x64"), Not(HasSubstr("machine"))));
  mustSucceed(defsmith({"fix", "--library", "tf.obj", "--def", "tf.def", "--repair"}));
  mustSucceed(linkDll("tf.dll", {"tf.obj", "/def:tf.def"}));

  write("tf.def", "EXPORTS\n _open@4\n @close@4\n");
  EXPECT_THAT(fix({"--library", "tf.obj", "--def", "tf.def"}).values("findings", "advice"),
              ElementsAre(HasSubstr("wrong machine"), HasSubstr("wrong machine")));
}

} // namespace
} // namespace defsmith::test
