// Evaluating projects. What can be evaluated is compared with the real MSBuild's answer.

#include "harness/msbuild.h"
#include "msbuild/project.h"

#include <llvm/Support/JSON.h>

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Evaluation : public WorkspaceTest {
protected:
  EvaluatedProject evaluate(StringRef body) {
    write("src/a.proj", fmt::format("<Project>\n{}</Project>", body));
    return valueOf(ProjectEvaluator().evaluate(path("src/a.proj"), {{"Fixed", "Release"}}));
  }

  static Strings textsOf(const Doubts &doubts) {
    Strings texts;
    for (const Doubt &doubt : doubts)
      texts.push_back(fmt::format("{}:{}", doubt.place.line, doubt.text));
    return texts;
  }
};

class AgainstMsBuild : public Evaluation {
protected:
  void SetUp() override { REQUIRE_MSBUILD(); }

  llvm::json::Object ask(const std::string &question) const {
    std::string answer =
        mustSucceed(runMsBuild(*this, {"src/a.proj", "-p:Fixed=Release", question})).output;
    return *valueOf(llvm::json::parse(answer)).getAsObject();
  }

  /// Compares the properties P0, P1 and so on, which `definitions` set in turn. `#` stands for the
  /// name.
  void expectSameProperties(const Strings &definitions) {
    std::string body = R"(<PropertyGroup><Text>Hello, World</Text><Folder>a/b</Folder>
      <Korean>한글 이름</Korean><Yes>true</Yes><Version>17.4.1</Version></PropertyGroup>)";
    Strings names;
    for (const std::string &definition : definitions) {
      names.push_back(fmt::format("P{}", names.size()));
      body += llvm::join(llvm::split(definition, "#"), names.back()) + "\n";
    }
    EvaluatedProject project = evaluate(body);
    llvm::json::Object answer = ask("-getProperty:" + llvm::join(names, ","));
    for (auto [name, definition] : llvm::zip(names, definitions)) {
      Value value = project.property(name);
      EXPECT_EQ(value.plain(), answer.getObject("Properties")->getString(name)->str())
          << definition;
      Doubts open;
      addOpenDoubts(open, value.doubts);
      EXPECT_THAT(textsOf(open), IsEmpty()) << definition;
    }
  }
};

TEST_F(AgainstMsBuild, PropertiesAndFunctions) {
  write("mark.txt", "");
  Strings definitions;
  for (const char *text :
       {"$(text)-$(Nothing)-$(Fixed)", "a%3Bb 100% $(", "$(HOME)",
        "$(MSBuildProjectName) $(MSBuildThisFileDirectory) $(MSBuildThisFile)",
        "$(Text.ToLower()) $(Text.ToUpperInvariant())",
        "$(Text.Replace(', ', '$(Fixed)').Substring(3, 6))", "$(Text.Replace(Hello, `(Bye)`))",
        "$(Text.StartsWith('Hel')) $(Text.EndsWith('x')) $(Text.Contains(','))",
        "$(Korean.Length) $(Korean.Substring(3)) $(Text.TrimEnd('dl'))",
        "$([MSBuild]::ValueOrDefault('$(Nothing)', 'other'))",
        "$([MSBuild]::EnsureTrailingSlash($(Folder)))",
        "$([MSBuild]::NormalizeDirectory($(MSBuildProjectDirectory), .., x))",
        "$([MSBuild]::NormalizePath('$(MSBuildProjectDirectory)', 'y.lib'))",
        "$([MSBuild]::GetPathOfFileAbove(mark.txt))",
        "$([MSBuild]::GetDirectoryNameOfFileAbove($(MSBuildProjectDirectory), none))",
        "$([System.IO.Path]::Combine($(Folder), 'c'))",
        "$([System.IO.Path]::GetFileNameWithoutExtension('a/b.c.d'))",
        "$([System.String]::Copy('$(Text)').Trim().Length)"})
    definitions.push_back(fmt::format("<PropertyGroup><#>{}</#></PropertyGroup>", text));
  expectSameProperties(definitions);
}

TEST_F(AgainstMsBuild, Conditions) {
  write("src/here.txt", "");
  Strings definitions;
  for (const char *condition :
       {"'$(Fixed)|x64'=='release|X64'", " '$(Fixed)' != 'Release' ", "$(Yes)", "!$(Yes)",
        "'$(Yes)' == 'on'", "$(Fixed) == Release AND ('a'=='b' or 'c'=='c')",
        "'a'=='a' or ('a'=='b' and 'a'=='c')", "!('a'=='a')", "Exists('here.txt')",
        "!exists('$(Nothing)')", "Exists('..\\src\\none')", "HasTrailingSlash('$(Folder)')",
        "'$(Version)' >= '17.4'", "10 &lt; 9.5", "'1.0' == '1'",
        "'$(Text.Contains(`o, `))'=='true'", "$(Text.StartsWith('x'))", "order == order"})
    definitions.push_back(
        fmt::format("<PropertyGroup Condition=\"{}\"><#>holds</#></PropertyGroup>", condition));
  expectSameProperties(definitions);
}

TEST_F(AgainstMsBuild, ImportsAndChoices) {
  write("sheets/b.props", R"xml(<Project><PropertyGroup><Order>$(Order)b</Order></PropertyGroup>
    <Import Project="deep\c.props" Condition="Exists('deep\c.props')"/></Project>)xml");
  write("sheets/a.props", R"(<Project><PropertyGroup><Order>$(Order)a</Order>
    <Sheet>$(MSBuildThisFileDirectory)</Sheet><Fixed>changed</Fixed></PropertyGroup></Project>)");
  write("sheets/deep/c.props",
        "<Project><PropertyGroup><Order>$(Order)c</Order></PropertyGroup></Project>");
  expectSameProperties(
      {R"(<ImportGroup><Import Project="..\sheets\*.props"/></ImportGroup>
          <PropertyGroup><#>$(Order) $(Sheet) $(Fixed) $(MSBuildThisFile)</#></PropertyGroup>)",
       R"(<Choose><When Condition="'$(Fixed)'=='Debug'"><PropertyGroup><#>1</#></PropertyGroup></When>
          <When Condition="true"><PropertyGroup><#>2</#></PropertyGroup></When>
          <Otherwise><PropertyGroup><#>3</#></PropertyGroup></Otherwise></Choose>)",
       R"(<Choose><When Condition="false"/>
          <Otherwise><PropertyGroup><#>3</#></PropertyGroup></Otherwise></Choose>)"});
}

TEST_F(AgainstMsBuild, ItemsAndTheirDefinitions) {
  for (const char *name : {"a.cpp", "b.cpp", "skip.cpp", "sub/c.cpp", "sub/deep/d.cpp", "gone.cpp"})
    write(std::string("src/") + name, "");
  EvaluatedProject project = evaluate(R"xml(
    <ItemGroup>
      <ClCompile Include="**/*.cpp" Exclude="skip.cpp"/>
      <ClCompile Include="x.c;y.c" Out="own"><Libs Condition="'%(Out)'=='own'">%(Libs),z</Libs></ClCompile>
      <ClCompile Remove="gone.cpp"/>
      <ClCompile Update="b.cpp"><Libs>updated</Libs></ClCompile>
      <ClCompile Include="never.c" Condition="'$(Fixed)'=='Debug'"/>
    </ItemGroup>
    <ItemDefinitionGroup><ClCompile><Libs>first</Libs><Out>$(Late)/%(RelativeDir)%(Filename).obj</Out>
      </ClCompile></ItemDefinitionGroup>
    <ItemDefinitionGroup><ClCompile><Libs>second,%(Libs)</Libs></ClCompile></ItemDefinitionGroup>
    <PropertyGroup><Late>late</Late></PropertyGroup>
    <ItemGroup><Line Include="@(ClCompile->'%(FullPath) %(Libs) %(Out)')"/></ItemGroup>)xml");
  Strings ours;
  for (const ProjectItem &item : project.items("ClCompile"))
    ours.push_back(item.path + " " + item.get("Libs").plain() + " " + item.get("Out").plain());
  Strings theirs;
  llvm::json::Object answer = ask("-getItem:Line");
  for (const llvm::json::Value &item : *answer.getObject("Items")->getArray("Line"))
    theirs.push_back(item.getAsObject()->getString("Identity")->str());
  EXPECT_THAT(ours, testing::UnorderedElementsAreArray(theirs));
  EXPECT_EQ(ours.size(), 6U);
}

TEST_F(Evaluation, AValueCarriesWhatCouldNotBeEvaluated) {
  EvaluatedProject project = evaluate(R"xml(<PropertyGroup>
    <Year>$([System.DateTime]::Now.Year)</Year>
    <Derived>lib$(Year)$(NotSetAnywhere)</Derived>
    <Maybe>old</Maybe><Maybe Condition="'$(VisualStudioVersion)' > '16'">new</Maybe>
    <Settled Condition="'$(Fixed)'=='Debug' and '$(Year)'=='1'">new</Settled>
    <Grown>$(Grown);more</Grown>
    <Odd Condition="'a' = 'b'">x</Odd></PropertyGroup>
    <Import Project="absent.props"/>
    <Target Name="AddMore"><ItemGroup><ClCompile Include="made.cpp"/></ItemGroup></Target>
    <Target Name="AddFlags"><ItemGroup><ClCompile><Flags>/W4</Flags></ClCompile></ItemGroup></Target>)xml");
  EXPECT_THAT(textsOf(project.property("Derived").doubts),
              ElementsAre("4:NotSetAnywhere", "3:$([System.DateTime]::Now.Year)"));
  EXPECT_EQ(project.property("Maybe").plain(), "old");
  EXPECT_THAT(textsOf(project.property("Maybe").doubts), ElementsAre("5:$(VisualStudioVersion)"));
  EXPECT_THAT(project.property("Settled").doubts, IsEmpty());
  EXPECT_THAT(project.property("Grown").doubts, IsEmpty());
  EXPECT_THAT(textsOf(project.property("Odd").doubts), ElementsAre("8:'a' = 'b'"));
  EXPECT_THAT(textsOf(project.doubts), ElementsAre("9:absent.props"));
  EXPECT_THAT(textsOf(project.doubtsByType["clcompile"]), ElementsAre("10:AddMore"));
}

TEST_F(Evaluation, ImportsInACircleAndPropertiesThatDoubleComeToAnEnd) {
  write("src/b.props", R"(<Project><Import Project="a.proj"/></Project>)");
  std::string body = R"(<Import Project="b.props"/><PropertyGroup><A>x</A>)";
  for (int i = 0; i < 40; ++i)
    body += "<A>$(A)$(A)</A>";
  EvaluatedProject project = evaluate(body + "</PropertyGroup>");
  EXPECT_EQ(project.files.size(), 2U);
  EXPECT_FALSE(project.property("A").doubts.empty());
}

TEST_F(Evaluation, ABrokenSheetIsNamedWithItsLine) {
  write("b.props", "<Project>\n<PropertyGroup>\n</Project>");
  write("a.proj", R"(<Project><Import Project="b.props"/></Project>)");
  EXPECT_THAT(errorOf(ProjectEvaluator().evaluate(path("a.proj"), {})),
              HasSubstr("b.props: line 3 is not well-formed XML"));
}

} // namespace
} // namespace defsmith::test
