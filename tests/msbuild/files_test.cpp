// Reading solutions, and the edit to a project.

#include "harness/workspace.h"
#include "msbuild/project_edit.h"
#include "msbuild/solution.h"
#include "msbuild/xml.h"

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Strings usesOf(const Solution &solution) {
  Strings uses;
  for (const SolutionProject &project : solution.projects)
    for (const auto &[name, use] : project.uses)
      uses.push_back(fmt::format("{} {}={}{}", fileNameOf(project.path), name, use.configuration,
                                 use.isBuilt ? "" : " unbuilt"));
  return uses;
}

TEST(Solutions, TheOldFormatMapsEachConfiguration) {
  Solution solution = valueOf(parseSolution(R"(
Microsoft Visual Studio Solution File, Format Version 12.00
Project("{8BC9CEB8-8B4A-11D0-8D11-00A0C91BC942}") = "a = b", "src\a.vcxproj", "{aa}"
EndProject
Project("{FAE04EC0-301F-11D3-BF4B-00C04F79EFBC}") = "sharp", "sharp.csproj", "{BB}"
EndProject
Global
	GlobalSection(SolutionConfigurationPlatforms) = preSolution
		Debug 1.0|x86 = Debug 1.0|x86
		Ship|Any CPU = Ship|Any CPU
	EndGlobalSection
	GlobalSection(ProjectConfigurationPlatforms) = postSolution
		{AA}.Debug 1.0|x86.ActiveCfg = Debug|Win32
		{AA}.Debug 1.0|x86.Build.0 = Debug|Win32
		{AA}.Ship|Any CPU.ActiveCfg = Release|x64
		{BB}.Ship|Any CPU.ActiveCfg = Release|Any CPU
	EndGlobalSection
EndGlobal)",
                                            ""));
  EXPECT_THAT(solution.configurations, ElementsAre("Debug 1.0|x86", "Ship|Any CPU"));
  EXPECT_THAT(usesOf(solution), ElementsAre("a.vcxproj Debug 1.0|x86=Debug|Win32",
                                            "a.vcxproj Ship|Any CPU=Release|x64 unbuilt"));
}

TEST(Solutions, TheXmlFormatHasDefaultsAndRules) {
  Solution solution = valueOf(parseSolution(R"(<Solution>
    <Configurations><Platform Name="x86"/></Configurations>
    <Folder Name="/libs/"><Project Path="a/a.vcxproj"/></Folder>
    <Project Path="b.vcxproj"><BuildType Solution="Debug|*" Project="Checked"/>
      <Platform Project="x64"/><Build Solution="Release|*" Project="false"/></Project>
    <Project Path="c.csproj"/></Solution>)",
                                            ""));
  EXPECT_THAT(usesOf(solution),
              ElementsAre("a.vcxproj Debug|x86=Debug|Win32", "a.vcxproj Release|x86=Release|Win32",
                          "b.vcxproj Debug|x86=Checked|x64",
                          "b.vcxproj Release|x86=Release|x64 unbuilt"));
}

TEST(Solutions, BadOnesGiveTheCause) {
  std::string start = "Microsoft Visual Studio Solution File, Format Version 12.00\n";
  EXPECT_THAT(errorOf(parseSolution("", "")), HasSubstr("is no solution"));
  EXPECT_THAT(errorOf(parseSolution(start + "Global\n", "")), HasSubstr("cut short"));
  EXPECT_THAT(errorOf(parseSolution(start + "<<<<<<< HEAD\n", "")), HasSubstr("merge conflict"));
  EXPECT_THAT(errorOf(parseSolution("<Project/>", "")), HasSubstr("starts with <Project>"));
}

// `@` stands for the condition.
std::string withCondition(StringRef text) {
  return llvm::join(llvm::split(text, "@"),
                    R"(Condition="'$(Configuration)|$(Platform)'=='Release|x64'")");
}

TEST(ProjectEdit, AddsOnlyTheLinesThatAreMissing) {
  constexpr std::pair<const char *, const char *> edits[] = {
      {"<Project>\r\n\t<ItemDefinitionGroup @>\r\n\t\t<Link>\r\n\t\t\t<A>1</A> <!-- é "
       "-->\r\n\t\t</Link>\r\n"
       "\t</ItemDefinitionGroup>\r\n</Project>",
       "<Project>\r\n\t<ItemDefinitionGroup @>\r\n\t\t<Link>\r\n\t\t\t<A>1</A> <!-- é -->\r\n"
       "\t\t\t<ModuleDefinitionFile>k.def</ModuleDefinitionFile>\r\n\t\t</Link>\r\n"
       "\t</ItemDefinitionGroup>\r\n</Project>"},
      {"<Project>\n  <ItemDefinitionGroup @>\n    <Link />\n  </ItemDefinitionGroup>\n</Project>",
       "<Project>\n  <ItemDefinitionGroup @>\n    <Link>\n"
       "      <ModuleDefinitionFile>k.def</ModuleDefinitionFile>\n    </Link>\n"
       "  </ItemDefinitionGroup>\n</Project>"},
      {"<Project><ItemDefinitionGroup "
       "@><Link><ModuleDefinitionFile>\n</ModuleDefinitionFile></Link>"
       "</ItemDefinitionGroup></Project>",
       "<Project><ItemDefinitionGroup "
       "@><Link><ModuleDefinitionFile>k.def</ModuleDefinitionFile></Link>"
       "</ItemDefinitionGroup></Project>"},
      {"<Project>\n  <ItemDefinitionGroup @/>\n</Project>",
       "<Project>\n  <ItemDefinitionGroup @>\n    <Link>\n"
       "      <ModuleDefinitionFile>k.def</ModuleDefinitionFile>\n    </Link>\n"
       "  </ItemDefinitionGroup>\n</Project>"},
      {"<Project>\n  <ItemDefinitionGroup><Link/></ItemDefinitionGroup>\n"
       "  <Import Project='x\\Microsoft.Cpp.targets'/>\n</Project>",
       "<Project>\n  <ItemDefinitionGroup><Link/></ItemDefinitionGroup>\n  <ItemDefinitionGroup "
       "@>\n"
       "    <Link>\n      <ModuleDefinitionFile>k.def</ModuleDefinitionFile>\n    </Link>\n"
       "  </ItemDefinitionGroup>\n  <Import Project='x\\Microsoft.Cpp.targets'/>\n</Project>"}};
  for (auto [before, after] : edits)
    for (const char *text : {before, after})
      EXPECT_EQ(valueOf(setModuleDefinitionFile(withCondition(text), "Release|x64", "k.def")),
                withCondition(after));
}

TEST(ProjectEdit, EscapesTheListsName) {
  EXPECT_THAT(valueOf(setModuleDefinitionFile("<Project/>", "Release|x64", "a/b & c;$.def")),
              HasSubstr(R"(>a\b &amp; c%3B%24.def<)"));
}

TEST(ProjectEdit, WritesNoUtf8IntoALegacyCodePage) {
  std::string edited = valueOf(setModuleDefinitionFile("<Caf\xE9 />", "Débug|x64", "é𠮷.def"));
  XmlElement root = valueOf(parseXml(edited));
  EXPECT_EQ(root.name, "Café");
  const XmlElement &group = root.children.at(0);
  EXPECT_THAT(group.attribute("Condition").str(), HasSubstr("'Débug|x64'"));
  EXPECT_EQ(group.children.at(0).children.at(0).text, "é𠮷.def");
}

} // namespace
} // namespace defsmith::test
