// Solutions whose records or objects no longer say what the next build does, and projects that
// cannot be evaluated in full. None may give exit 0 unless the build then succeeds.

#include "buildtree/link_command.h"
#include "solutions/shop.h"

namespace defsmith::test {
namespace {

class CuredShop : public Shop {
protected:
  void SetUp() override {
    Shop::SetUp();
    if (IsSkipped())
      return;
    failToBuild();
    mustSucceed(defsmith({"fix", "--apply"}));
    mustSucceed(build());
  }
};

TEST_F(CuredShop, ACopyIsReadFromItsOwnFiles) {
  Workspace copy;
  mustSucceed(run({"cp", "-a", path("."), copy.path()}));
  copy.write("Shapes/Shapes.def", "EXPORTS\n");
  EXPECT_THAT(JsonReport(copy, {"fix"}).namesWith("add-export"),
              ElementsAre("?area@shapes@@YAHHH@Z"));
  LinkCommand link =
      valueOf(readLinkCommand(copy.path("Base/x64/Release/Base.tlog/link.command.1.tlog")));
  EXPECT_EQ(link.inputs.at(0).path, copy.path("Base/x64/Release/base.obj"));
  EXPECT_EQ(link.output, copy.path("x64/Release/Base.dll"));
}

TEST_F(CuredShop, DeletedOutputsAreNoFault) {
  mustSucceed(shell("rm -r x64"));
  EXPECT_TRUE(exitsWith(0, defsmith({"fix"})));
}

TEST_F(CuredShop, ADllAmongTheLibrariesIsNamed) {
  setLink("App", "AdditionalDependencies", "$(OutDir)Base.dll;%(AdditionalDependencies)");
  expectRefusal({"fix"}, "Base.dll: the link of App.exe cannot take a DLL");
  EXPECT_TRUE(exitsWith(1, build()));
}

TEST_F(CuredShop, AStaticLibraryIsTakenAsItsProjectWillMakeIt) {
  std::string project = read("Tally/Tally.vcxproj");
  for (const char *change :
       {R"(<ItemGroup><ClCompile Update="tally.cpp" ExcludedFromBuild="true"/></ItemGroup>)",
        R"(<Import Project="absent.props"/>)",
        "<ItemDefinitionGroup><Lib><AdditionalDependencies>absent.lib</AdditionalDependencies>"
        "</Lib></ItemDefinitionGroup>"}) {
    write("Tally/Tally.vcxproj", project);
    EXPECT_TRUE(exitsWith(0, defsmith({"fix"})));
    addTo("Tally", change);
    EXPECT_TRUE(exitsWith(1, defsmith({"fix"}))) << change;
  }
}

TEST_F(CuredShop, AFailedLinkWithNoCauseInTheFilesIsNotCalledASuccess) {
  mustSucceed(shell("rm x64/Release/App.exe && mkdir x64/Release/App.exe"));
  ASSERT_TRUE(exitsWith(1, build()));
  JsonReport report(*this, {"fix"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.findingIds(), ElementsAre("unexplained-failure"));
}

TEST_F(CuredShop, ObjectsOfAnotherConfigurationInASharedFolderAreNotRead) {
  addTo("App", "<PropertyGroup><IntDir>objects/</IntDir></PropertyGroup>");
  mustSucceed(build());
  failToBuild("Debug");
  EXPECT_THAT(JsonReport(*this, {"fix", "--configuration", "Release"})
                  .values("links", "output", "status", "unknown"),
              ElementsAre("x64/Release/App.exe"));
}

TEST_F(CuredShop, TwoSourcesOfOneNameAreTheCause) {
  write("App/a/part.cpp", "int first() { return 0; }");
  write("App/b/part.cpp", "int second() { return 0; }");
  append("App/main.cpp", "int first(), second(); int both() { return first() + second(); }");
  addTo("App", R"(<ItemGroup><ClCompile Include="a\part.cpp;b\part.cpp"/></ItemGroup>)");
  failToBuild();
  JsonReport report(*this, {"fix"});
  EXPECT_THAT(report.values("findings", "message"),
              ElementsAre(HasSubstr("App/a/part.cpp and App/b/part.cpp are compiled into one")));
  EXPECT_THAT(report.values("symbols", "name"), IsEmpty());
}

TEST_F(Shop, AListThatAnotherPlatformSharesGetsNoNameThatWouldBreakIt) {
  write("Base/own.def", "EXPORTS\n");
  setLink("Base", "ModuleDefinitionFile", "own.def");
  append("Base/base.cpp", "int length(const char *) { return 0; }");
  append("App/main.cpp", "int length(const char *); int use() { return length(nullptr); }");
  machine = Machine::X86;
  writeSdk();
  failToBuild("Release", "x86");
  machine = Machine::X64;
  writeSdk();
  failToBuild();
  JsonReport report(*this, {"fix", "--configuration", "Release|x64", "--apply"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.field("?length", "reason"), HasSubstr("Release|Win32 links with its list"));
  EXPECT_EQ(read("Base/own.def"), "EXPORTS\n    ?plusOne@base@@YAHH@Z\n");
  EXPECT_THAT(report.result.output, HasSubstr("Release|Win32 links with Base/own.def too"));
}

TEST_F(Shop, ARecordGivesWayToAProjectThatHasChanged) {
  failToBuild();
  mustSucceed(defsmith({"fix", "--apply"}));
  ASSERT_TRUE(exitsWith(0, build()));
  addTo("App", R"(<ItemGroup><ProjectReference Remove="..\Tally\Tally.vcxproj"/></ItemGroup>)");
  EXPECT_EQ(JsonReport(*this, {"fix"}).verdictOf("?next"), "not-on-link-line");
  EXPECT_TRUE(exitsWith(1, build()));
}

TEST_F(Shop, WhatCannotBeEvaluatedIsNamedAndNeverGivesExitZero) {
  setLink("App", "AdditionalDependencies",
          "%(AdditionalDependencies);$([System.Environment]::GetEnvironmentVariable('NO_SUCH'))");
  failToBuild();
  JsonReport report(*this, {"fix", "--apply"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.values("links", "output", "status", "unknown"),
              ElementsAre("x64/Release/App.exe"));
  EXPECT_THAT(report.values("findings", "message", "id", "unevaluated-setting"),
              ElementsAre(HasSubstr("GetEnvironmentVariable")));
  EXPECT_THAT(report.values("findings", "file"), ElementsAre("App/App.vcxproj"));
  expectBuildsAndRuns();
  EXPECT_TRUE(exitsWith(0, defsmith({"fix"})));
}

TEST_F(Shop, APropertyThatIsNotSetIsNamedAndCanBeGiven) {
  failToBuild();
  write("vendor/extra.lib", "!<arch>\n");
  setLink("App", "AdditionalDependencies", R"($(VendorRoot)\extra.lib;%(AdditionalDependencies))");
  EXPECT_THAT(defsmith({"fix"}).output, HasSubstr("--property VendorRoot=VALUE"));
  EXPECT_TRUE(
      exitsWith(0, defsmith({"fix", "--apply", "--property", "VendorRoot=" + path("vendor")})));
}

TEST_F(Shop, ObjectsThatAreAbsentOrOldAreNotGuessedAt) {
  failToBuild();
  for (const char *change :
       {"rm App/x64/Release/main.obj", "touch -d '-1 hour' App/x64/Release/main.obj"}) {
    mustSucceed(shell(change));
    JsonReport report(*this, {"fix"});
    EXPECT_THAT(report.values("links", "status"), Contains("unknown")) << change;
    std::string advice = report.values("findings", "advice", "id", "missing-input").at(0);
    Strings command;
    for (StringRef word :
         llvm::split(StringRef(advice).split("`msbuild ").second.split('`').first, ' '))
      command.push_back(word.str());
    mustSucceed(runMsBuild(*this, command));
    EXPECT_EQ(JsonReport(*this, {"fix"}).namesWith("add-export").size(), 2U);
  }
}

} // namespace
} // namespace defsmith::test
