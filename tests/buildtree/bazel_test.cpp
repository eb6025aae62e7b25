#include "buildtree/bazel_module.h"
#include "buildtree/bazel_query.h"
#include "harness/bazel.h"
#include "harness/json_report.h"

#include <llvm/Support/FileSystem.h>

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class BazelTrees : public WorkspaceTest {
protected:
  static Strings fix(StringRef library, const Strings &more) {
    return Strings{"fix", "--consumer", "app.obj", "--library", library.str()} + more;
  }

  void checkVerdicts(StringRef library, const Strings &more) const {
    SCOPED_TRACE(library.str());
    JsonReport report(*this, fix(library, more));
    EXPECT_EQ(report.verdictOf("Version"), "exported");
    EXPECT_EQ(report.verdictOf("NewSession"), "add-export");
    EXPECT_EQ(report.verdictOf("NewRootScope"), "not-linked");
    EXPECT_EQ(report.field("NewRootScope", "label"), "//core:scope");
    EXPECT_THAT(report.field("NewRootScope", "advice"),
                HasSubstr(R"("//core:scope", to the deps of core.dll in src/core/BUILD)"));
    EXPECT_EQ(report.verdictOf("Generate"), "undefined");
    EXPECT_THAT(report.findingIds(), IsEmpty());
  }

  std::string refusalOf(StringRef library, const Strings &more) const {
    CommandResult result = defsmith(fix(library, more));
    EXPECT_TRUE(exitsWith(2, result));
    return result.errors;
  }

  void checkRuns(StringRef expression, int exitCode, const Strings &way) const {
    compile("app.cpp", fmt::format("namespace core {{ int NewSession(int); int NewRootScope(); }}"
                                   "extern \"C\" int start() {{ return core::{}; }}",
                                   expression));
    ASSERT_TRUE(exitsWith(0, defsmith(fix("src/bazel-bin", Strings{"--target", "core"} + way))));
    copyIn(path("src/bazel-bin/core/core.dll"), "core.dll");
    ASSERT_TRUE(
        exitsWith(0, linkProgram("app.exe", {"app.obj", "src/bazel-bin/core/core.dll.if.lib"})));
    EXPECT_TRUE(exitsWith(exitCode, runWindows({"app.exe"})));
  }
};

// One test, because Bazel's server takes seconds to start.
TEST_F(BazelTrees, AreReadAndRelinked) {
  Bazel bazel(*this, "src");
  copyIn(sourcePath("fixtures/bazel/library"), "src");
  compile("app.cpp", R"(
    namespace core { int Version(); int NewSession(int); int NewRootScope(); int Generate(); }
    using namespace core;
    int start() { return Version() + NewSession(1) + NewRootScope() + Generate(); })");
  ASSERT_TRUE(exitsWith(0, bazel.build({"//core:core.dll", "//core:scope", "//core:generated"})));
  ASSERT_TRUE(exists("src/bazel-out/host/bin/core/generator.lib"));
  for (StringRef library : {"src", "src/bazel-bin", "src/bazel-out", "src/bazel-bin/core",
                            "src/bazel-bin/core/core.dll-2.params"})
    checkVerdicts(library, {});
  checkVerdicts(realPath(path("src/bazel-bin")), {});
  JsonReport searched(*this, fix("src/bazel-bin/core/session.lib", {"--search", "src/bazel-out"}));
  EXPECT_EQ(searched.field("Version", "label"), "//core:registry");
  EXPECT_EQ(searched.verdictOf("Generate"), "undefined");

  ASSERT_TRUE(exitsWith(0, bazel.build({"-c", "fastbuild", "//core:core.dll"})));
  ASSERT_TRUE(exitsWith(0, bazel.build({"//core:plugin"})));
  EXPECT_THAT(refusalOf("src", {}),
              HasSubstr("//core:core.dll, //core:plugin. Choose one with --target"));
  EXPECT_THAT(refusalOf("src", {"--target", "//core:core.dll"}),
              HasSubstr("x64_windows-fastbuild, x64_windows-opt. Choose one with --configuration"));
  EXPECT_THAT(refusalOf("src", {"--target", "other"}), HasSubstr("only //core:core.dll"));
  checkVerdicts("src", {"--target", "core.dll", "--configuration", "x64_windows-opt"});
  checkVerdicts("src", {"--exports", "src/bazel-bin/core/core.dll.if.lib"});

  // The DLL to audit chooses too.
  CommandResult audited = defsmith({"audit", "src/bazel-bin/core/core.dll", "--library", "src"});
  EXPECT_TRUE(exitsWith(0, audited));
  EXPECT_THAT(audited.output, HasSubstr("its objects"));

  // As under a Bazel that keeps no argument file.
  ASSERT_FALSE(llvm::sys::fs::remove(path("src/bazel-bin/core/core.dll-2.params")));
  checkVerdicts("src/bazel-bin", {"--target", "core"});
  EXPECT_THAT(refusalOf("src/bazel-bin", {"--target", "core", "--bazel-flag", "--no_such_flag"}),
              HasSubstr("Unrecognized option: --no_such_flag"));
  ASSERT_NO_FATAL_FAILURE(checkRuns("NewSession(41)", 42, {"--relink"}));
  EXPECT_THAT(read("src/core/core.def"), HasSubstr("?NewSession@core@@YAHH@Z"));

  std::string build = read("src/core/BUILD");
  write("src/core/BUILD", build.insert(build.find(R"(":session"])"), R"("//core:scope", )"));
  ASSERT_NO_FATAL_FAILURE(checkRuns("NewRootScope()", 2, {"--bazel"}));

  // Bazel succeeds without a list that its rule does not name, and the check must notice.
  write("other.def", "EXPORTS\n?NewRootScope@core@@YAHXZ\n");
  Strings relink{"relink", "--library", "src", "--target", "plugin", "--def", "other.def"};
  JsonReport unwired(*this, relink + Strings{"--bazel"});
  EXPECT_TRUE(exitsWith(1, unwired.result));
  EXPECT_THAT(unwired.findingIds(), testing::Contains("relink-failed"));
}

TEST_F(BazelTrees, LabelsFollowFromTheLayout) {
  write("WORKSPACE", "");
  auto labelOf = [&](StringRef file) {
    std::string output = "bazel-out/x64_windows-opt/bin/" + file.str();
    write(output, "");
    return labelOfOutput(path(output)).value_or(BazelLabel()).text();
  };
  EXPECT_EQ(labelOf("a/b/_objs/c/d.obj"), "//a/b:c");
  EXPECT_EQ(labelOf("_objs/c/0/d.o"), "//:c");
  EXPECT_EQ(labelOf("a/lib.lo.lib"), "//a:lib");
  EXPECT_EQ(labelOf("a/liblib_internal.a"), "//a:lib_internal");
  EXPECT_EQ(labelOf("a/libtensorflow_cc.so"), "//a:libtensorflow_cc.so");
  EXPECT_EQ(labelOf("external/zlib/z.lib"), "@zlib//:z");
  EXPECT_EQ(labelOf("external/abseil-cpp~20240116/absl/base/base.lib"),
            "@@abseil-cpp~20240116//absl/base:base");
  EXPECT_FALSE(labelOfOutput(path("WORKSPACE")));
}

// The folders are as Bazel 7, 8 and 9 name them.
TEST_F(BazelTrees, RepositoriesHaveTheNamesThatTheModuleGivesThem) {
  write("MODULE.bazel", R"(
    bazel_dep(name = "abseil-cpp", version = "1", repo_name = "com_google_absl")
    bazel_dep(name = "zlib")
    bazel_dep(name = "hidden", repo_name = None)
    local = use_repo_rule("@bazel_tools//tools/build_defs/repo:local.bzl", "local_repository")
    local(name = "vendored", path = "v")
    bazel_dep(name = "tools", repo_name = "kit")
    own = use_extension("//:deps.bzl", "fetch")
    use_repo(own, "gif")
    deps = use_extension("@kit//:deps.bzl", "fetch")
    use_repo(deps, "png", jpeg = "libjpeg")
  )");
  for (auto [folder, written] : std::map<StringRef, StringRef>{
           {"abseil-cpp~", "@com_google_absl"},
           {"abseil-cpp+", "@com_google_absl"},
           {"zlib~1.3", "@zlib"},
           {"hidden+", "@@hidden+"},
           {"indirect+", "@@indirect+"},
           {"_main~_repo_rules~vendored", "@vendored"},
           {"+_repo_rules2+vendored", "@vendored"},
           {"+local_repository+vendored", "@vendored"},
           {"other++local_repository+vendored", "@@other++local_repository+vendored"},
           {"tools~~fetch~png", "@png"},
           {"tools++fetch+libjpeg", "@jpeg"},
           {"+fetch+gif", "@gif"},
           {"zlib++fetch+png", "@@zlib++fetch+png"},
           {"tools++another+png", "@@tools++another+png"},
           {"platforms", "@platforms"}})
    EXPECT_EQ(repositoryAsWritten(folder, path()), written.str());
}

TEST_F(BazelTrees, ABazelWhoseAnswerIsUnknownStopsTheRun) {
  write("src/MODULE.bazel", "");
  write("base/execroot/_main/bazel-out/x64_windows-opt/bin/.keep", "");
  ASSERT_FALSE(
      llvm::sys::fs::create_link(path("base/execroot/_main/bazel-out"), path("src/bazel-out")));
  write("tools/bazel",
        "#!/bin/sh\n[ \"$1\" = --version ] && echo bazel 12.0.0 || echo '<actions/>'\n");
  mustSucceed(run({"chmod", "+x", "tools/bazel"}));
  auto before = snapshot();
  CommandResult refused =
      run({defsmithProgram(), "fix", "src", "--apply"}, {"PATH=" + path("tools")});
  EXPECT_TRUE(exitsWith(2, refused));
  EXPECT_THAT(refused.errors, HasSubstr("found '<actions/>'"));
  EXPECT_THAT(refused.errors, HasSubstr("knows Bazel 0.24 to 9, and this is 12.0.0"));
  EXPECT_EQ(snapshot(), before);
}

TEST(BazelQuery, TakesTheArgumentsFromTheFileIfOnlyThatHasThem) {
  std::vector<BazelAction> actions = valueOf(readActions(R"(actions {
    arguments: "link.exe"
    arguments: "@a.dll-0.params"
    environment_variables {
      key: "LIB"
      value: "C:\\sdk \"10\"\\caf\303\251"
    }
    param_files {
      arguments: "/OUT:a.dll"
      arguments: "a.lib"
    }
  })"));
  ASSERT_EQ(actions.size(), 1U);
  EXPECT_THAT(actions[0].words(), ElementsAre("link.exe", "/OUT:a.dll", "a.lib"));
  EXPECT_THAT(actions[0].environment, ElementsAre("LIB=C:\\sdk \"10\"\\caf\xC3\xA9"));
  EXPECT_THAT(errorOf(readActions("actions {\n")), HasSubstr("cut short"));
  EXPECT_THAT(errorOf(readActions("}\n")), HasSubstr("found '}'"));
}

} // namespace
} // namespace defsmith::test
