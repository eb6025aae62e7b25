// Each kind of build gives the flags of its sources in its own way.

#include "harness/bazel.h"
#include "patch/two_sides.h"
#include "solutions/shop.h"
#include "variables/kit.h"

namespace defsmith::test {
namespace {

TEST_F(Kit, MakefilesAreCured) {
  REQUIRE_PROGRAM("make");
  configure({"-GUnix Makefiles"});
  run({"make", "-C", "build", "-k", "-i"});
  expectCure();
}

TEST_F(Kit, ABuildWithNoDefineForTheDllIsToldToAddOne) {
  write("kit.def", "EXPORTS\n");
  write("out/build.ninja", R"(rule cc
  command = clang-cl /nologo /GS- /Zl /I../include $defines /showIncludes /c $in /Fo$out
  deps = msvc
rule link
  command = lld-link /nodefaultlib $flags $in /out:$out
build kit.obj: cc ../kit.cpp
build app.obj: cc ../app.cpp
build kit.dll | kit.lib: link kit.obj | ../kit.def
  flags = /dll /noentry /def:../kit.def
build app.exe: link app.obj kit.lib
  flags = /entry:start /subsystem:console
)");
  ASSERT_TRUE(exitsWith(1, ninja("out")));
  JsonReport report(*this, {"fix", "out", "--apply"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.field("level", "advice"), HasSubstr("Compile those with kit_EXPORTS"));

  replace("out/build.ninja", "../kit.cpp\n", "../kit.cpp\n  defines = /Dkit_EXPORTS\n");
  ASSERT_TRUE(exitsWith(1, ninja("out")));
  CommandResult cure = defsmith({"fix", "out", "--apply"});
  EXPECT_TRUE(exitsWith(0, cure));
  EXPECT_THAT(cure.output, HasSubstr("must define KIT_STATIC"));
  ASSERT_TRUE(exitsWith(0, ninja("out")));
  EXPECT_TRUE(exitsWith(42, runWindows({"out/app.exe"})));
}

TEST_F(BuildTest, BazelTakesOnlyAMacroThatTheHeaderSeesAlready) {
  REQUIRE_PROGRAM("bazel");
  copyIn(sourcePath("fixtures/layers"), "");
  write(".bazelignore", "output-root\nrules_cc\n");
  Bazel bazel(*this, "");
  append("top/top.h", "extern int level;\n");
  append("top/top.cpp", "int level;\n");
  append("programs/first.cpp", "int peek() { return level; }\n");
  ASSERT_NE(bazel.build({"-k", "//..."}).exitCode, 0);
  JsonReport report(*this, {"fix", "--apply"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.field("level", "advice"), HasSubstr("sees no macro"));

  replace("top/top.h", "extern int", exportMacro("TOP_API", "TOP_BUILD") + "extern int");
  write("top/top.cpp", "#define TOP_BUILD\n" + read("top/top.cpp"));
  ASSERT_NE(bazel.build({"-k", "//..."}).exitCode, 0);
  EXPECT_TRUE(exitsWith(0, defsmith({"fix", "--apply"})));
  EXPECT_TRUE(exitsWith(0, bazel.build({"//..."})));
}

TEST_F(Shop, ASolutionsVariableIsMarkedWithTheProjectsDefine) {
  append("shop.h", "namespace shapes { extern NUMBER sides; }\n");
  append("Shapes/shapes.cpp", "#include \"shop.h\"\nint shapes::sides;\n");
  append("App/main.cpp", "int peek() { return shapes::sides; }\n");
  for (const char *project : {"App", "Shapes", "Tally"})
    addTo(project,
          fmt::format("<ItemDefinitionGroup><ClCompile>"
                      "<PreprocessorDefinitions>NUMBER=int;{}_EXPORTS</PreprocessorDefinitions>"
                      "<AdditionalIncludeDirectories>..</AdditionalIncludeDirectories>"
                      "</ClCompile></ItemDefinitionGroup>\n",
                      StringRef(project).upper()));
  failToBuild();
  EXPECT_TRUE(exitsWith(0, defsmith({"fix", "--apply"})));
  EXPECT_THAT(read("shapes_export.h"), HasSubstr("defined(SHAPES_EXPORTS)"));
  expectBuildsAndRuns();
}

} // namespace
} // namespace defsmith::test
