// The installed CMake package and Bazel rule, in real builds whose programs then run.

#include "harness/bazel.h"
#include "harness/json_report.h"
#include "integration/installed.h"

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const Strings api = {"?add@kit@@YAHHH@Z", "?base@kit@@3HB DATA", "?triple@kit@@YAHH@Z"};

TEST_F(Integration, CMakeBuildsADllWhoseConsumerRunsAndThenRelinksNothing) {
  REQUIRE_PROGRAM("ninja");
  copyCMakeProject();
  write("my kit/declared.def", "EXPORTS\n    ?add@kit@@YAHHH@Z @5\n");
  mustSucceed(configure({"-GNinja", fmt::format("-DWITH_HEADERS={}", readsHeaders())}));
  build();
  EXPECT_TRUE(exitsWith(42, runWindows({"my build/app.exe"})));
  for (const char *dll : {"my build/kit.dll", "my build/needed.dll"})
    EXPECT_THAT(exportsOf(dll), ElementsAre(api[0], "?base@kit@@3HB", api[2])) << dll;
  if (readsHeaders())
    EXPECT_THAT(entriesOf(read("my kit/declared.def")),
                ElementsAre(api[0] + " @5", api[1], api[2]));
  EXPECT_THAT(build(), HasSubstr("no work to do"));
  mustSucceed(configure({}));
  EXPECT_THAT(build(), HasSubstr("no work to do"));

  Strings ctest{CTEST_PROGRAM, "--test-dir", "my build", "--no-tests=error", "--output-on-failure"};
  EXPECT_TRUE(exitsWith(0, run(ctest)));

  // The script is an input of the link, and the audit sees that the old program now lacks a name.
  write("my kit/kit.map", "{ global: *add*; *base*; local: *; };");
  build({"--target", "kit"});
  EXPECT_THAT(exportsOf("my build/kit.dll"), ElementsAre(api[0], "?base@kit@@3HB"));
  CommandResult audit = run(ctest);
  EXPECT_NE(audit.exitCode, 0);
  EXPECT_THAT(audit.output, HasSubstr("missing-import"));
}

TEST_F(Integration, CMakeServesA32BitProjectWithSeveralConfigurations) {
  REQUIRE_PROGRAM("ninja");
  machine = Machine::X86;
  copyCMakeProject();
  mustSucceed(configure({"-GNinja Multi-Config"}));
  build({"--config", "Release", "--target", "app"});
  EXPECT_THAT(exportsOf("my build/Release/kit.dll"), ElementsAre(api[0], "?base@kit@@3HB", api[2]));

  write("my kit/old.def", "EXPORTS\n");
  write("my kit/CMakeLists.txt",
        read("my kit/CMakeLists.txt") + "target_sources(kit PRIVATE old.def)\n");
  EXPECT_THAT(configure({}).errors, HasSubstr("kit has old.def among its sources"));
}

TEST_F(Integration, CMakeReadsHeadersWithTheFlagsOfEachConfigurationAndLanguage) {
  REQUIRE_PROGRAM("ninja");
  REQUIRE_OR_SKIP(readsHeaders(), "needs Clang");
  copyIn(sourcePath("fixtures/integration/cmake/toolchain.cmake"), "my kit/toolchain.cmake");
  copyIn(sourcePath("fixtures/integration/flags"), "my kit");
  mustSucceed(configure({"-GNinja Multi-Config", "-DCMAKE_C_COMPILER=" + llvmTool("clang-cl"),
                         "-DCMAKE_C_COMPILER_TARGET=" + targetTriple(machine).str(),
                         "-DCMAKE_C_FLAGS=/GS- /Zl", "-DCMAKE_C_FLAGS_DEBUG=/Od",
                         "-DCMAKE_C_STANDARD_LIBRARIES="}));
  for (const char *configuration : {"Debug", "Release"}) {
    build({"--config", configuration});
    for (auto [target, source] : {std::pair("cxx", "kit.cpp"), {"c", "kit.c"}}) {
      std::string object =
          fmt::format("my build/CMakeFiles/{}.dir/{}/{}.obj", target, configuration, source);
      EXPECT_THAT(exportsOf(fmt::format("my build/{}/{}.dll", configuration, target)),
                  testing::ElementsAreArray(externalNames("--defined-only", {object})));
    }
    EXPECT_TRUE(exitsWith(0, run({CTEST_PROGRAM, "--test-dir", "my build", "-C", configuration,
                                  "--no-tests=error", "--output-on-failure"})));
  }
}

TEST_F(Integration, BazelBuildsADllWhoseConsumerRunsAndThenRelinksNothing) {
  REQUIRE_PROGRAM("bazel");
  Bazel bazel(*this, "ws");
  copyIn(sourcePath("fixtures/integration/source"), "ws/kit");
  copyIn(sourcePath("fixtures/integration/bazel/BUILD.in"), "ws/kit/BUILD");
  write("ws/WORKSPACE", fmt::format(R"(
local_repository(name = "defsmith", path = "{}")
load("@defsmith//:repository.bzl", "defsmith_program")
defsmith_program(name = "defsmith_program")
)",
                                    path("moved prefix/share/defsmith/bazel")));
  Strings targets{"--subcommands", "//kit:app", "//kit:needed"};
  if (readsHeaders())
    targets.emplace_back("//kit:declared");
  EXPECT_THAT(mustSucceed(bazel.build(targets)).errors, HasSubstr("Linking kit/kit.dll"));
  EXPECT_TRUE(exitsWith(42, runWindows({"ws/bazel-bin/kit/app.exe"})));
  EXPECT_EQ(entriesOf(read("ws/bazel-bin/kit/exports.def")), api);
  EXPECT_EQ(entriesOf(read("ws/bazel-bin/kit/needed.def")), api);
  if (readsHeaders())
    EXPECT_EQ(entriesOf(read("ws/bazel-bin/kit/declared.def")), api);
  EXPECT_THAT(mustSucceed(bazel.build(targets)).errors, Not(HasSubstr("SUBCOMMAND")));

  // The list is generated again, comes out the same, and so relinks nothing.
  write("ws/kit/kit.map", "# A comment.\n" + read("ws/kit/kit.map"));
  std::string log = mustSucceed(bazel.build(targets)).errors;
  EXPECT_THAT(log, HasSubstr("Generating kit/exports.def"));
  EXPECT_THAT(log, Not(HasSubstr("Linking")));

  // A WORKSPACE may also name the program in each rule, and declare no repository for it.
  write("ws/WORKSPACE", StringRef(read("ws/WORKSPACE")).split("load(").first);
  write("ws/own/BUILD", R"(load("@defsmith//:defs.bzl", "defsmith_def_file")
cc_library(name = "one", srcs = ["one.c"])
defsmith_def_file(name = "list", deps = [":one"], defsmith = "program"))");
  write("ws/own/one.c", "int one(void) { return 1; }");
  ASSERT_FALSE(llvm::sys::fs::create_link(defsmithProgram(), path("ws/own/program")));
  mustSucceed(bazel.build({"//own:list"}));
  EXPECT_THAT(entriesOf(read("ws/bazel-bin/own/list.def")), ElementsAre("one"));
}

TEST_F(Integration, UnderBzlmodTheRuleWorksAndEachLabelCanBeAddedToIt) {
  REQUIRE_BAZEL("7");
  copyIn(sourcePath("fixtures/integration/source"), "ws/kit");
  copyIn(sourcePath("fixtures/integration/bazel/BUILD.in"), "ws/kit/BUILD");
  copyIn(sourcePath("fixtures/integration/bzlmod"), "ws");
  write("ws/MODULE.bazel",
        read("ws/MODULE.bazel") + fmt::format(R"(
bazel_dep(name = "defsmith")
local_path_override(module_name = "defsmith", path = "{}")
)",
                                              path("moved prefix/share/defsmith/bazel")));
  Bazel bazel(*this, "ws", BazelRelease::V7);
  Strings targets{"//kit:app", "//kit:needed", "@renamed//:all", "@vendored//:all"};
  if (readsHeaders())
    targets.emplace_back("//kit:declared");
  mustSucceed(bazel.build(targets + Strings{"@@indirect~//:all"}));
  EXPECT_TRUE(exitsWith(42, runWindows({"ws/bazel-bin/kit/app.exe"})));
  EXPECT_EQ(entriesOf(read("ws/bazel-bin/kit/exports.def")), api);
  EXPECT_TRUE(exitsWith(0, defsmith({"fix", "ws", "--target", "//kit:app"})));

  compile("more.cpp", R"(int direct(); int indirect(); int vendored();
                         extern "C" int start() { return direct() + indirect() + vendored(); })");
  JsonReport report(*this, {"fix", "--consumer", "more.obj", "--library", "ws"});
  Strings labels = report.values("symbols", "label");
  EXPECT_THAT(labels,
              ElementsAre("@renamed//:direct", "@@indirect~//:indirect", "@vendored//:vendored"));
  std::string build = read("ws/kit/BUILD");
  StringRef deps = R"(deps = [":part")";
  write("ws/kit/BUILD",
        build.insert(build.find(deps) + deps.size(), ", \"" + llvm::join(labels, "\", \"") + "\""));
  write("ws/kit/kit.map", "{ global: *; };\n");
  mustSucceed(bazel.build({"//kit:kit.dll"}));
  copyIn(path("ws/bazel-bin/kit/kit.dll"), "kit.dll");
  mustSucceed(linkProgram("more.exe", {"more.obj", "ws/bazel-bin/kit/kit.dll.if.lib"}));
  EXPECT_TRUE(exitsWith(7, runWindows({"more.exe"})));
}

} // namespace
} // namespace defsmith::test
