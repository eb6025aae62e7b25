// How a checkout is recognised, and the commands on outputs that no Bazel is there to describe.

#include "harness/json_report.h"
#include "tensorflow/checkout.h"
#include "tensorflow/sources.h"

namespace defsmith::test {
namespace {

using namespace tensorflow;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Checkouts = WorkspaceTest;

TEST_F(Checkouts, AreToldApartByTheirFiles) {
  auto generation = [&] { return valueOf(openCheckout(path())).generation; };
  write("WORKSPACE", "");
  EXPECT_EQ(generation(), Generation::Unknown);
  // 1.11 has the template, and 2.18 the pywrap list, before either is used for a DLL of theirs.
  write(templatePath, "");
  copyIn(sourcePath("fixtures/tensorflow/script"), ".");
  EXPECT_EQ(generation(), Generation::Script);
  copyIn(sourcePath("fixtures/tensorflow/filter"), ".");
  write("tensorflow/python/_pywrap_tensorflow.def", "EXPORTS\n");
  write(".bazelrc", "# build --repo_env=USE_PYWRAP_RULES=True\n");
  EXPECT_EQ(generation(), Generation::Filter);
  write(".bazelrc", "build --repo_env=USE_PYWRAP_RULES=True\n");
  EXPECT_EQ(generation(), Generation::Pywrap);
  EXPECT_EQ(valueOf(openCheckout(path("tensorflow"))).generation, Generation::Pywrap);
}

class WithoutBazel : public WorkspaceTest {
protected:
  WithoutBazel() {
    compile("app.cpp", R"(namespace tensorflow { int F(); }
                          extern "C" int start() { return tensorflow::F() + 40; })");
    compile("objects/f.cpp", "namespace tensorflow { int F() { return 1; } }");
    write("src/WORKSPACE", "");
  }

  CommandResult fix(const Strings &more) const {
    return defsmith(Strings{"fix", "--consumer", "app.obj", "--tensorflow", "src"} + more);
  }
};

// The outputs of an old Bazel that cannot be asked, laid out by hand.
class OldBazel : public WithoutBazel {
protected:
  void linkAs(StringRef dll, StringRef importLibrary) const {
    archive(outputs + "/bin/tensorflow/core/libcore.a", {"objects/f.obj"});
    std::string arguments = outputs + "/bin/tensorflow/" + dll.str() + "-2.params";
    write(arguments,
          fmt::format("/DLL\n/NOENTRY\n/MACHINE:X64\n/EXPORT:version=?F@tensorflow@@YAHXZ\n"
                      "/OUT:{0}/{1}\n/IMPLIB:{0}/{2}\n{0}/core/libcore.a\n",
                      "bazel-out/x64_windows-opt/bin/tensorflow", dll, importLibrary));
    mustSucceed(valueOf(runCommand({{llvmTool("lld-link"), "@" + path(arguments)}, path("src")})));
  }

  const std::string outputs = "src/bazel-out/x64_windows-opt";
};

TEST_F(OldBazel, CallsTheImportLibraryIfso) {
  copyIn(sourcePath("fixtures/tensorflow/script"), "src");
  linkAs("libtensorflow_cc.so", "liblibtensorflow_cc.so.ifso");
  std::string importLibrary = outputs + "/bin/tensorflow/liblibtensorflow_cc.so.ifso";
  CommandResult fixed = fix({"--relink", "--name", "tensorflow_cc"});
  EXPECT_TRUE(exitsWith(0, fixed));
  EXPECT_THAT(fixed.output, HasSubstr("must be called tensorflow_cc.dll."));
  EXPECT_THAT(fixed.output, HasSubstr(importLibrary + ", which is the import library"));
  EXPECT_THAT(read("src/tensorflow/BUILD"), Not(HasSubstr("win_def_file")));
  copyIn(path(outputs + "/bin/tensorflow/libtensorflow_cc.so"), "tensorflow_cc.dll");
  mustSucceed(linkProgram("app.exe", {"app.obj", importLibrary}));
  EXPECT_TRUE(exitsWith(41, runWindows({"app.exe"})));
}

TEST_F(OldBazel, KeepsTheCopiedImportLibraryInGenfiles) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  linkAs("tensorflow_cc.dll", "tensorflow_cc.dll.if.lib");
  std::string copy = outputs + "/genfiles/tensorflow/tensorflow_cc.lib";
  copyIn(path(outputs + "/bin/tensorflow/tensorflow_cc.dll.if.lib"), copy);
  EXPECT_TRUE(exitsWith(1, linkProgram("app.exe", {"app.obj", copy})));
  EXPECT_TRUE(exitsWith(0, fix({"--relink"})));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", copy})));
}

TEST_F(OldBazel, KeepsTheOptionsAndTheListOutOfItsArgumentFile) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  compile(
      "objects/c.c",
      "__declspec(dllimport) int GetTickCount(void); int TF_C(void) { return GetTickCount(); }");
  archive(outputs + "/bin/tensorflow/core/core.lib", {"objects/f.obj", "objects/c.obj"});
  std::string arguments = outputs + "/bin/tensorflow/tensorflow_cc.dll-2.params";
  write(arguments,
        fmt::format(
            "/OUT:{0}/tensorflow_cc.dll\n/IMPLIB:{0}/tensorflow_cc.dll.if.lib\n{0}/core/core.lib\n",
            "bazel-out/x64_windows-opt/bin/tensorflow"));
  // TensorFlow's filter tags a C function as DATA.
  std::string list = outputs + "/genfiles/tensorflow/tensorflow_filtered_def_file.def";
  write(list, "EXPORTS\n\tTF_C DATA\n");
  copyIn(kernel32Library(), "sdk/kernel32.lib");
  mustSucceed(
      valueOf(runCommand({{llvmTool("lld-link"), "/DLL", "/NOENTRY", "/MACHINE:X64",
                           path("sdk/kernel32.lib"), "@" + path(arguments), "/DEF:" + path(list)},
                          path("src")})));
  std::string copy = outputs + "/genfiles/tensorflow/tensorflow_cc.lib";
  copyIn(path(outputs + "/bin/tensorflow/tensorflow_cc.dll.if.lib"), copy);

  compile("plain.c", "int TF_C(void); int plain(void) { return TF_C(); }");
  CommandResult fixed = run({defsmithProgram(), "fix", "--consumer", "app.obj", "plain.obj",
                             "--tensorflow", "src", "--relink"},
                            {"LIB=" + path("sdk")});
  EXPECT_TRUE(exitsWith(1, fixed));
  EXPECT_THAT(fixed.output, HasSubstr("Declare it dllimport"));
  EXPECT_THAT(fixed.output, Not(HasSubstr("no list")));
  compile("plain.c", "__declspec(dllimport) " + read("plain.c"));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "plain.obj", copy})));
}

TEST_F(OldBazel, RefreshesTheCopyThatTheConsumerLinksWith) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  linkAs("tensorflow_cc.dll", "tensorflow_cc.dll.if.lib");
  copyIn(path(outputs + "/bin/tensorflow/tensorflow_cc.dll.if.lib"), "own/tensorflow_cc.lib");
  EXPECT_TRUE(exitsWith(0, fix({"--relink"})));
  EXPECT_THAT(fix({"--with", "own/tensorflow_cc.lib"}).output,
              HasSubstr("own/tensorflow_cc.lib is stale"));
  EXPECT_TRUE(exitsWith(0, fix({"--with", "own/tensorflow_cc.lib", "--relink"})));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "own/tensorflow_cc.lib"})));
}

TEST_F(OldBazel, WritesTheEntriesAgainAfterTheSourcesAreReverted) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  linkAs("tensorflow_cc.dll", "tensorflow_cc.dll.if.lib");
  mustSucceed(fix({"--relink"}));
  std::string edited = read("src/" + templatePath.str());
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  EXPECT_TRUE(exitsWith(0, fix({"--relink"})));
  EXPECT_EQ(read("src/" + templatePath.str()), edited);
}

TEST_F(OldBazel, RefusesAListThatAnotherDllTakesToo) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  linkAs("tensorflow_cc.dll", "tensorflow_cc.dll.if.lib");
  std::string arguments = outputs + "/bin/tensorflow/tensorflow_cc.dll-2.params";
  write(arguments, read(arguments) + "/DEF:tensorflow/my.def\n");
  write("src/tensorflow/my.def", "EXPORTS\n");
  write("src/tensorflow/BUILD", read("src/tensorflow/BUILD") + "a(win_def_file = \":my.def\")\n");
  EXPECT_TRUE(exitsWith(0, fix({"--dry-run"})));
  write("src/tensorflow/BUILD", read("src/tensorflow/BUILD") + "b(win_def_file = \":my.def\")\n");
  EXPECT_THAT(fix({}).errors, HasSubstr("several rules link with this list"));
}

TEST_F(WithoutBazel, ThePywrapTargetHasTheNameThatEveryReleaseKnows) {
  copyIn(sourcePath("fixtures/tensorflow/pywrap"), "src");
  EXPECT_THAT(fix({}).errors, HasSubstr("build //tensorflow/python:_pywrap_tensorflow_common`"));
}

TEST_F(WithoutBazel, AnUnknownLayoutPointsToDef) {
  CommandResult refused = fix({"--library", "objects"});
  EXPECT_TRUE(exitsWith(2, refused));
  EXPECT_THAT(refused.errors, HasSubstr("--def"));
  EXPECT_TRUE(exitsWith(0, fix({"--library", "objects", "--def", "my.def"})));
  EXPECT_THAT(read("my.def"), HasSubstr("?F@tensorflow@@YAHXZ"));
}

TEST_F(WithoutBazel, AnUnknownLayoutIsToldWhatItLacksAndNothingIsWritten) {
  copyIn(sourcePath("fixtures/tensorflow/common"), "src");
  write("src/tensorflow/BUILD", "");
  auto before = snapshot();
  for (const Strings &command : {Strings{"fix", "src", "--apply"},
                                 Strings{"flags", "--tensorflow", "src", "--out", "a.rsp"}}) {
    CommandResult refused = defsmith(command);
    EXPECT_TRUE(exitsWith(2, refused));
    EXPECT_THAT(refused.errors, HasSubstr("expected tensorflow/python/_pywrap_tensorflow.def"));
    EXPECT_THAT(refused.errors, HasSubstr("found only a tensorflow/BUILD"));
  }
  EXPECT_EQ(snapshot(), before);
}

TEST_F(OldBazel, AnAuditPassesTheFiltersVftablesAndOffersNoRepairOfItsList) {
  compile("objects/f.cpp", R"(struct Op { virtual int run(); }; int Op::run() { return 1; }
                              extern "C" void *TF_New() { static Op op; return &op; })",
          {"/Zc:threadSafeInit-"});
  std::string list = outputs + "/bin/tensorflow/tensorflow_filtered_def_file.def";
  write(list, "EXPORTS\n\t??_7Op@@6B@\n\tTF_New DATA\n");
  mustSucceed(linkDll("tensorflow_cc.dll", {"objects/f.obj", "/def:" + list}));
  for (const Strings &more : {Strings{"--def", list, "--library", "objects"},
                              Strings{"--def", list}, Strings{"--implib", "tensorflow_cc.lib"}}) {
    JsonReport report(*this, Strings{"audit", "tensorflow_cc.dll"} + more);
    EXPECT_THAT(report.findingIds(), ElementsAre("code-as-data"));
    EXPECT_THAT(report.result.output, HasSubstr("1 vftable"));
    EXPECT_THAT(report.result.output, Not(HasSubstr("--repair")));
  }
  copyIn(path(list), "mine.def");
  EXPECT_THAT(JsonReport(*this, {"audit", "tensorflow_cc.dll", "--def", "mine.def"}).findingIds(),
              testing::Contains("data-as-code"));
}

TEST_F(WithoutBazel, ALogIsReadEvenInAnUnbuiltCheckoutAndASecondCheckoutIsRefused) {
  for (const char *folder : {"src", "second"}) {
    copyIn(sourcePath("fixtures/tensorflow/common"), folder);
    copyIn(sourcePath("fixtures/tensorflow/filter"), folder);
    write(joinPath(folder, "WORKSPACE"), "");
  }
  write("build.log", "main.obj : error LNK2001: unresolved external symbol __imp_WSAStartup\n");
  CommandResult inside = valueOf(runCommand(
      {{defsmithProgram(), "fix", "--log", "../build.log"}, path("src"), commonEnvironment}));
  EXPECT_TRUE(exitsWith(1, inside));
  EXPECT_THAT(inside.output, HasSubstr("ws2_32.lib"));
  EXPECT_THAT(defsmith({"fix", "src", "second"}).errors, HasSubstr("second: a second checkout"));
}

TEST_F(WithoutBazel, AnUnbuiltCheckoutGetsTheCommandThatBuildsIt) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  CommandResult refused = fix({"--relink"});
  EXPECT_TRUE(exitsWith(2, refused));
  EXPECT_THAT(refused.errors, HasSubstr("bazel build //tensorflow:tensorflow_cc.dll"));
  EXPECT_THAT(
      fix({"--target", "tensorflow.dll"}).errors,
      HasSubstr("bazel build //tensorflow:tensorflow.dll //tensorflow:tensorflow_dll_import_lib"));
}

TEST_F(WithoutBazel, DefOverridesAndADryRunWritesNothing) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  auto before = snapshot();
  CommandResult shown = fix({"--library", "objects", "--check"});
  EXPECT_TRUE(exitsWith(1, shown));
  EXPECT_THAT(shown.output, HasSubstr("+      def_fp.write(\"\\t?F@tensorflow@@YAHXZ\\n\")"));
  EXPECT_THAT(shown.output, HasSubstr("+    name = \"tensorflow_cc_defsmith_def_file\","));
  EXPECT_EQ(snapshot(), before);

  EXPECT_TRUE(exitsWith(0, fix({"--library", "objects", "--def", "my.def"})));
  before[path("my.def")] = "EXPORTS\n    ?F@tensorflow@@YAHXZ\n";
  EXPECT_EQ(snapshot(), before);
}

TEST_F(WithoutBazel, ABuildFileThatCannotBeWiredLeavesTheTemplateAlone) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  write("src/tensorflow/BUILD", replaced(read("src/tensorflow/BUILD"), "win_def_file", "list"));
  CommandResult refused = fix({"--library", "objects"});
  EXPECT_TRUE(exitsWith(2, refused));
  EXPECT_THAT(refused.errors, HasSubstr("src/tensorflow/BUILD: "));
  EXPECT_THAT(read("src/" + templatePath.str()), Not(HasSubstr("defsmith")));
}

} // namespace
} // namespace defsmith::test
