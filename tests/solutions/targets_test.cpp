// The installed defsmith.targets, in the real MSBuild.

#include "solutions/shop.h"

namespace defsmith::test {
namespace {

using testing::ContainsRegex;

class Targets : public Shop {
protected:
  void SetUp() override {
    Shop::SetUp();
    if (IsSkipped())
      return;
    for (const char *component : {"program", "integration"})
      mustSucceed(run({CMAKE_PROGRAM, "--install", buildPath(""), "--prefix", path("my tools"),
                       "--component", component}));
    import = fmt::format(R"(<Import Project="{}"/>)",
                         path("my tools/share/defsmith/msbuild/defsmith.targets"));
  }

  void importEverywhere() const {
    write("Directory.Build.targets", "<Project>" + import + "</Project>");
  }

  /// What MSBuild's logger takes for errors, which is what the Error List shows.
  std::string errorsOfBuild(const Strings &more = {}) const {
    EXPECT_TRUE(exitsWith(
        1, build("Release", "x64", more + Strings{"-flp:errorsonly;logfile=errors.log"})));
    return read("errors.log");
  }

  std::string import;
};

TEST_F(Targets, AFailedLinkGetsItsFileLineIdAndCureAndTheCureWorks) {
  importEverywhere();
  std::string errors = errorsOfBuild();
  EXPECT_THAT(errors, HasSubstr(path("App/main.cpp") + "(3): error add-export: "));
  EXPECT_THAT(errors, ContainsRegex("error add-export: .*base::plusOne"));
  mustSucceed(shell(StringRef(errors).split("Run `").second.split('`').first.str()));
  expectBuildsAndRuns();
}

TEST_F(Targets, WorksAtTheEndOfOneProjectAndCanBeTurnedOff) {
  replace("App/App.vcxproj", "\r\n</Project>", import + "</Project>");
  EXPECT_THAT(errorsOfBuild(), HasSubstr("error add-export: "));
  EXPECT_THAT(errorsOfBuild({"-p:DefsmithExplainLinks=false"}), Not(HasSubstr("add-export")));
}

TEST_F(Targets, PassesOnTheFoldersOfTheCommandLine) {
  importEverywhere();
  EXPECT_THAT(errorsOfBuild({"-p:IntDir=my objects/", "-p:OutDir=" + path("out/")}),
              HasSubstr("Shapes/my objects/shapes.obj defines it"));
}

TEST_F(Targets, AListThatIsYetToGenerateCallsForAWholeBuild) {
  failToBuild();
  importEverywhere();
  EXPECT_THAT(defsmith({"fix", "--property", "DefsmithGenerateExports=true"}).output,
              HasSubstr("Run `msbuild Shop.sln -p:Configuration=Release -p:Platform=x64`"));
}

TEST_F(Targets, SaysNothingOfACompileError) {
  importEverywhere();
  append("App/main.cpp", "broken");
  EXPECT_THAT(errorsOfBuild(),
              testing::AllOf(HasSubstr("broken"), Not(HasSubstr("missing-input"))));
}

TEST_F(Targets, OnePropertyGeneratesEachListBeforeItsLink) {
  importEverywhere();
  write("Directory.Build.props", "<Project><PropertyGroup><DefsmithGenerateExports>true"
                                 "</DefsmithGenerateExports></PropertyGroup></Project>");
  expectBuildsAndRuns();
  std::string list = path("Base/x64/Release/Base.defsmith.def");
  FileTime written = modificationTime(list);
  ASSERT_TRUE(exitsWith(0, build()));
  EXPECT_EQ(modificationTime(list), written);
  EXPECT_TRUE(exitsWith(0, defsmith({"fix"})));

  EXPECT_THAT(errorsOfBuild({"-p:DefsmithExportOptions=--exclude base::plusOne"}),
              HasSubstr("the build generates that DLL's list"));
  write("Base/own.def", "EXPORTS\n");
  setLink("Base", "ModuleDefinitionFile", "own.def");
  EXPECT_THAT(errorsOfBuild(), HasSubstr("would take the place of own.def"));
}

} // namespace
} // namespace defsmith::test
