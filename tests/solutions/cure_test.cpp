// fix on a solution whose link has failed.

#include "harness/ltcg_writer.h"
#include "harness/manual.h"
#include "solutions/shop.h"
#include "support/read_file.h"

namespace defsmith::test {
namespace {

const Strings missing{"?area@shapes@@YAHHH@Z", "?plusOne@base@@YAHH@Z"};

TEST_F(Shop, OneApplyCuresItAndKeepsEveryOtherByte) {
  failToBuild();
  auto before = snapshot();
  JsonReport dryRun(*this, {"fix"});
  EXPECT_TRUE(exitsWith(1, dryRun.result));
  EXPECT_THAT(dryRun.namesWith("add-export"), testing::UnorderedElementsAreArray(missing));
  EXPECT_THAT(dryRun.values("links", "output", "status", "fails"),
              ElementsAre("x64/Release/App.exe"));
  EXPECT_TRUE(snapshot() == before);

  std::string base = read("Base/Base.vcxproj");
  ASSERT_TRUE(exitsWith(0, defsmith({"fix", "--apply"})));
  EXPECT_EQ(read("Base/Base.vcxproj"),
            base.insert(base.rfind("    </Link>"),
                        "      <ModuleDefinitionFile>Base.def</ModuleDefinitionFile>\r\n"));
  auto listOf = [&](const std::string &project, const std::string &configuration) {
    std::string items =
        mustSucceed(runMsBuild(*this, {fmt::format("{0}/{0}.vcxproj", project), "-p:Platform=x64",
                                       "-p:Configuration=" + configuration, "-t:ComputeLinkInputs",
                                       "-getItem:Link"}))
            .output;
    return StringRef(items).split("\"ModuleDefinitionFile\": \"").second.split('"').first.str();
  };
  EXPECT_EQ(listOf("Base", "Release"), "Base.def");
  EXPECT_EQ(listOf("Shapes", "Release"), "Shapes.def");
  EXPECT_EQ(listOf("Shapes", "Debug"), "");
  expectBuildsAndRuns();

  before = snapshot();
  EXPECT_TRUE(exitsWith(0, defsmith({"fix", "--apply"})));
  EXPECT_TRUE(snapshot() == before);
}

TEST_F(Shop, TheQuickStartShowsWhatHappens) {
  failToBuild();
  std::string page = valueOf(readTextFile(sourcePath("docs/visual-studio.md"))).content;
  write("errors.txt", StringRef(page).split("```text\n").second.split("```").first);
  EXPECT_THAT(JsonReport(*this, {"fix", "--log", "errors.txt", "--library", "Shapes/x64/Release"})
                  .namesWith("add-export"),
              Contains(missing[0]));
  std::string report = defsmith({"fix"}).output;
  EXPECT_THAT(page, HasSubstr("> defsmith fix\n" + report.substr(0, report.find("\n--- "))));
}

// Each test takes one of the page's commands.
class ShopInManual : public Shop, public testing::WithParamInterface<std::string> {};

TEST_P(ShopInManual, TheCommandCuresTheSolution) {
  failToBuild();
  ASSERT_TRUE(exitsWith(0, defsmith(argumentsOf(GetParam()))));
  expectBuildsAndRuns();
}

INSTANTIATE_TEST_SUITE_P(Lines, ShopInManual,
                         testing::ValuesIn(usageLinesOf(sourcePath("docs/visual-studio.md"))));

TEST_F(Shop, RelinkProvesEachLinkFromRecordsAndFromTheProject) {
  failToBuild();
  JsonReport report(*this, {"fix", "Shop.sln", "--relink"});
  ASSERT_TRUE(exitsWith(0, report.result));
  EXPECT_THAT(report.values("links", "proof"), ElementsAre("linker", "linker", "linker"));
  mustSucceed(linkProgram("x64/Release/App.exe",
                          {"App/x64/Release/main.obj", "x64/Release/Tally.lib", "/entry:main",
                           "x64/Release/Shapes.lib", "x64/Release/Base.lib"}));
  EXPECT_TRUE(exitsWith(42, runWindows({"x64/Release/App.exe"})));
}

TEST_F(Shop, RelinkMakesAStaticLibraryThatTheBuildDidNotReach) {
  failToBuild();
  mustSucceed(shell("rm x64/Release/Tally.lib"));
  EXPECT_TRUE(exitsWith(0, defsmith({"fix", "--relink"})));
  EXPECT_THAT(mustSucceed(run({llvmTool("llvm-lib"), "/list", "x64/Release/Tally.lib"})).output,
              HasSubstr("tally.obj"));
}

TEST_F(Shop, ReleaseWithWholeProgramOptimizationGetsTheSameCure) {
  failToBuild();
  for (const char *object : {"Base/x64/Release/base.obj", "Shapes/x64/Release/shapes.obj",
                             "Tally/x64/Release/tally.obj", "App/x64/Release/main.obj"})
    write(object, ltcgTwinOf(read(object)));
  JsonReport report(*this, {"fix", "--apply"});
  EXPECT_TRUE(exitsWith(0, report.result));
  EXPECT_THAT(report.namesWith("add-export"), testing::UnorderedElementsAreArray(missing));
  expectRefusal({"fix", "--relink"}, "link.exe, which /GL objects need");
  expectBuildsAndRuns();
}

TEST_F(Shop, EachWayToNameIt) {
  failToBuild();
  write(".other/Shop.slnx", R"(<Solution><Configurations><Platform Name="x64"/></Configurations>
    <Project Path="../App/App.vcxproj"/></Solution>)");
  for (const Strings &paths :
       {Strings{"."}, Strings{"Shop.sln"}, Strings{"App/App.vcxproj"}, Strings{"App"},
        Strings{"x64/Release"}, Strings{".other/Shop.slnx"},
        Strings{"App/App.vcxproj", "--property", "SolutionPath=*Undefined*"}})
    EXPECT_THAT(JsonReport(*this, Strings{"fix"} + paths).namesWith("add-export"),
                testing::UnorderedElementsAreArray(missing))
        << paths[0];
  EXPECT_THAT(JsonReport(*this, {"fix", "Shapes/Shapes.vcxproj"}).values("links", "output"),
              UnorderedElementsAre("x64/Release/Base.dll", "x64/Release/Shapes.dll"));
}

TEST_F(Shop, TheFailedConfigurationIsReadAndEachIsWiredOnItsOwn) {
  failToBuild("Debug");
  failToBuild();
  ASSERT_TRUE(exitsWith(0, defsmith({"fix", "--configuration", "Release|x64", "--apply"})));
  expectBuildsAndRuns();
  CommandResult result = defsmith({"fix"});
  EXPECT_TRUE(exitsWith(1, result));
  EXPECT_THAT(result.output, HasSubstr("This report is for Debug|x64"));
  ASSERT_TRUE(exitsWith(0, defsmith({"fix", "--configuration", "debug", "--apply"})));
  EXPECT_TRUE(exitsWith(0, build("Debug")));
  EXPECT_THAT(read("Base/Base.vcxproj"), HasSubstr("Base.Debug.x64.def"));

  machine = Machine::X86;
  writeSdk();
  failToBuild("Release", "x86");
  ASSERT_TRUE(exitsWith(0, defsmith({"fix", "--configuration", "Release|Win32", "--apply"})));
  EXPECT_THAT(read("Base/Base.vcxproj"), HasSubstr("Base.Release.Win32.def"));
  EXPECT_TRUE(exitsWith(0, build("Release", "x86")));
}

TEST_F(Shop, AProjectIsAskedForByTheNameOfItsOwnConfiguration) {
  // The solution's Release now builds each project's Debug, and nothing builds their Release.
  std::string solution = read("Shop.sln");
  solution = llvm::join(llvm::split(solution, "Cfg = Release"), "Cfg = Debug");
  write("Shop.sln", solution);
  failToBuild("Debug");
  for (const Strings &given : {Strings{"Shop.sln", "--configuration", "Release|x64"},
                               Strings{"App/App.vcxproj", "--configuration", "Debug|x64"}})
    EXPECT_THAT(JsonReport(*this, Strings{"fix"} + given).values("links", "output"),
                Contains("x64/Debug/App.exe"));
  expectRefusal({"fix", "App/App.vcxproj", "--configuration", "Release|x64"}, "never been built");
}

TEST_F(Shop, AProjectInUtf16StaysSo) {
  Text text = valueOf(decodeText(read("Shapes/Shapes.vcxproj")));
  text.content.replace(text.content.find("utf-8"), 5, "utf-16");
  write("Shapes/Shapes.vcxproj",
        valueOf(encodeText(text.content, {Encoding::Form::Utf16Le, true})));
  failToBuild();
  ASSERT_TRUE(exitsWith(0, defsmith({"fix", "--apply"})));
  EXPECT_EQ(valueOf(decodeText(read("Shapes/Shapes.vcxproj"))).encoding.form,
            Encoding::Form::Utf16Le);
  expectBuildsAndRuns();
}

TEST_F(Shop, AProjectInLatin1KeepsItsBytes) {
  std::string project = read("Shapes/Shapes.vcxproj").substr(3) + "<!-- caf\xE9 -->";
  write("Shapes/Shapes.vcxproj", project.replace(project.find("utf-8"), 5, "iso-8859-1"));
  failToBuild();
  ASSERT_TRUE(exitsWith(0, defsmith({"fix", "--apply"})));
  EXPECT_THAT(read("Shapes/Shapes.vcxproj"), testing::EndsWith("<!-- caf\xE9 -->"));
  expectBuildsAndRuns();
}

TEST_F(Shop, AListThatASheetNamesIsTheOneThatGrows) {
  write("lists/Shapes.def", "EXPORTS\n");
  replace("Shop.props", "</Link>", R"(</Link><Link Condition="'$(ProjectName)'=='Shapes'">
    <ModuleDefinitionFile>$(SolutionDir)lists\$(ProjectName).def</ModuleDefinitionFile></Link>)");
  failToBuild();
  std::string project = read("Shapes/Shapes.vcxproj");
  ASSERT_TRUE(exitsWith(0, defsmith({"fix", "--apply"})));
  EXPECT_EQ(read("Shapes/Shapes.vcxproj"), project);
  EXPECT_THAT(read("lists/Shapes.def"), HasSubstr(missing[0]));
  expectBuildsAndRuns();
}

TEST_F(Shop, AdviceNamesThePropertyPageAndWorksWhenFollowed) {
  compile("third/extra.cpp", "int extra() { return 0; }");
  archive("third/extra.lib", {"third/extra.obj"});
  replace("App/main.cpp", "int main() { return", "int extra();\nint main() { return extra() +");
  replace("App/App.vcxproj", R"(Include="..\Shapes\Shapes.vcxproj")",
          R"(Include="..\Base\Base.vcxproj")");
  failToBuild();
  JsonReport report(*this, {"fix", "--search", "third", "--apply"});
  EXPECT_THAT(
      report.field("?extra", "advice"),
      HasSubstr(path("third/extra.lib") + " to Linker > Input > Additional Dependencies of App."));
  EXPECT_THAT(report.field("?corners", "advice"), HasSubstr("Give App a reference to Shapes"));
  setLink("App", "AdditionalDependencies", path("third/extra.lib") + ";%(AdditionalDependencies)");
  addTo("App", R"(<ItemGroup><ProjectReference Include="..\Shapes\Shapes.vcxproj"/></ItemGroup>)");
  EXPECT_TRUE(exitsWith(0, defsmith({"fix"})));
  expectBuildsAndRuns();
}

TEST_F(Shop, LibrariesComeFromTheProjectsFoldersAndWildcards) {
  failToBuild();
  for (const char *name : {"one", "two", "three"}) {
    compile(fmt::format("{0}/{0}.cpp", name), fmt::format("int {}() {{ return 0; }}", name));
    archive(fmt::format("{0}/{0}.lib", name), {fmt::format("{0}/{0}.obj", name)});
  }
  compile("App/x64/Release/main.cpp", R"(#pragma comment(lib, "msvcrt")
    int one(), two(), three(); int main() { return one() + two() + three(); })");
  setLink("App", "AdditionalDependencies", R"(ONE.LIB;two.lib;$(SolutionDir)Three\*.LIB)");
  setLink("App", "AdditionalLibraryDirectories", R"(..\one)");
  EXPECT_TRUE(exitsWith(1, defsmith({"fix"})));
  addTo("App", R"(<PropertyGroup><LibraryPath>$(SolutionDir)two;$(VC_LibraryPath_x64);$(LibraryPath)
                  </LibraryPath></PropertyGroup>)");
  JsonReport report(*this, {"fix", "--relink"});
  EXPECT_TRUE(exitsWith(0, report.result));
  EXPECT_THAT(report.values("links", "proof"), Each("linker"));
}

TEST_F(Shop, BadInputIsNamedWithTheCauseAndNothingIsWritten) {
  expectRefusal({"fix", "--apply"}, "Shop.sln: has never been built");
  failToBuild();
  expectRefusal({"fix", "--apply", "--configuration", "Debug|x64"},
                "Debug|x64 has never been built. Build it, or choose Release|x64");
  expectRefusal({"fix", "--configuration", "Fast"}, "no configuration 'Fast', only Debug|x86");
  expectRefusal({"fix", "None.sln"}, "None.sln: no such file");
  std::string project = read("Shapes/Shapes.vcxproj");
  write("Shapes/Shapes.vcxproj", project.substr(0, project.size() / 2));
  for (const char *given : {".", "App/App.vcxproj"})
    expectRefusal({"fix", given, "--apply"}, "Shapes/Shapes.vcxproj: line ");
  EXPECT_TRUE(exitsWith(0, defsmith({"fix", "Base/Base.vcxproj"})));
  mustSucceed(shell("rm Shapes/Shapes.vcxproj"));
  expectRefusal({"fix", "--apply"},
                "Shapes/Shapes.vcxproj: no such file or folder. Correct or restore");
}

TEST_F(Layers, ASolutionThatWasNeverBuiltDoesNotHideABuildFolder) {
  copyIn(sourcePath("fixtures/solution"), "");
  failToBuild();
  EXPECT_THAT(JsonReport(*this, {"fix"}).values("links", "output"), Contains("build/first.exe"));
}

TEST_F(Shop, ASolutionThatWasNeverBuiltDoesNotSpeakForABazelWorkspace) {
  write("MODULE.bazel", "");
  expectRefusal({"fix"}, "Bazel has built nothing here");
}

// CMake has the generator only on Windows, so this is the solution with the files that it would
// add.
TEST_F(Shop, ATreeThatCMakeWroteIsCuredInItsSources) {
  failToBuild();
  write("src/CMakeLists.txt", "project(Shop)\n");
  write("CMakeCache.txt", fmt::format("CMAKE_GENERATOR:INTERNAL=Visual Studio 17 2022\n"
                                      "CMAKE_HOME_DIRECTORY:INTERNAL={}\n",
                                      path("src")));
  write("CMakeFiles/generate.stamp.depend", "# A comment\n" + path("src/CMakeLists.txt") + "\n");
  write("CMakeFiles/generate.stamp", "");
  write("App/CMakeFiles/generate.stamp", "");
  for (const char *given : {".", "Shop.sln", "App/App.vcxproj"}) {
    CommandResult result = defsmith({"fix", given, "--verbose"});
    EXPECT_TRUE(exitsWith(1, result));
    EXPECT_THAT(result.output, HasSubstr("+++ b/src/defsmith-exports.cmake")) << given;
    EXPECT_THAT(result.output, HasSubstr("+++ b/src/Shapes.def"));
    EXPECT_THAT(result.output, Not(HasSubstr("vcxproj")));
  }
  mustSucceed(shell("touch -d '+1 hour' src/CMakeLists.txt"));
  expectRefusal({"fix"}, "src/CMakeLists.txt has changed since");
}

} // namespace
} // namespace defsmith::test
