// Finding and starting the tools of a mock Visual Studio, under Wine.

#include "harness/ltcg_writer.h"
#include "windows/wine.h"

namespace defsmith::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_F(Wine, FindsVisualStudioWithoutADeveloperPrompt) {
  std::string toolset = "비주얼 Studio/VC/Tools/MSVC/14.38.33130";
  placeStandIn(toolset + "/bin/Hostx64/x64/link.exe");
  write(toolset + "/lib/x64/.keep", "");
  write("비주얼 Studio/VC/Auxiliary/Build/Microsoft.VCToolsVersion.default.txt", "14.38.33130\r\n");
  placeStandIn("Programs/Microsoft Visual Studio/Installer/vswhere.exe",
               "W:\\Studio without C++\nW:\\비주얼 Studio\n");
  ASSERT_TRUE(exitsWith(0, defsmithFromCmd("ProgramFiles(x86)", "W:\\Programs", relink)));
  EXPECT_EQ(recorded("program").back(), onDrive(toolset + "/bin/Hostx64/x64/link.exe"));
  EXPECT_THAT(recorded("response"), testing::Contains("/LIBPATH:" + onDrive(toolset + "/lib/x64")));
  EXPECT_TRUE(linksAndRuns());
}

// Two toolsets and an SDK, and the solution of fixtures/solution after its program's link has
// failed.
class WineWithVisualStudio : public Wine {
protected:
  void SetUp() override {
    Wine::SetUp();
    for (const std::string &toolset : {older, newer}) {
      for (const char *target : {"x64", "x86"}) {
        placeStandIn(fmt::format("{}/bin/Hostx64/{}/link.exe", toolset, target));
        write(fmt::format("{}/atlmfc/lib/{}/.keep", toolset, target), "");
      }
      write(toolset + "/bin/Hostx64/x86/cl.exe", "");
      write(toolset + "/lib/x86/.keep", "");
    }
    write("VS/VC/Auxiliary/Build/Microsoft.VCToolsVersion.default.txt", "14.44.35207\r\n");
    placeStandIn("Programs/Microsoft Visual Studio/Installer/vswhere.exe", "W:\\VS\n");
    write("Kits/Include/10.0.22621.0/.keep", "");
    write("Kits/bin/10.0.22621.0/x86/rc.exe", "");
    mustSucceed(run(
        {"wine", "reg", "add", kitsKey, "/v", "KitsRoot10", "/d", "W:\\Kits\\", "/f", "/reg:32"}));

    compile("crt/exe.c", "int main(); int mainCRTStartup() { return main(); }");
    compile("crt/dll.c", "int _DllMainCRTStartup() { return 1; }");
    archive(older + "/lib/x64/msvcrt.lib", {"crt/exe.obj", "crt/dll.obj"});
    for (const char *name : {"kernel32", "user32", "gdi32", "winspool", "comdlg32", "advapi32",
                             "shell32", "ole32", "oleaut32", "uuid", "odbc32", "odbccp32"})
      write(fmt::format("{}/{}.lib", sdkLibraries, name), "!<arch>\n");
    copyIn(sourcePath("fixtures/solution"), "내 Shop");
    for (auto [project, source] :
         {std::pair("Base", "base"), {"Shapes", "shapes"}, {"Tally", "tally"}, {"App", "main"}}) {
      std::string objects = fmt::format("내 Shop/{}/x64/Release/", project);
      compile(objects + source + ".cpp",
              "#pragma comment(lib, \"msvcrt\")\n" +
                  read(fmt::format("내 Shop/{}/{}.cpp", project, source)),
              {"/I" + path("내 Shop")});
      write(fmt::format("{0}{1}.tlog/{1}.lastbuildstate", objects, project),
            "PlatformToolSet=v142:VCToolsVersion=14.29.30133:\r\nRelease|x64|W:\\내 Shop\\|\r\n");
    }
  }

  void TearDown() override {
    run({"wine", "reg", "delete", kitsKey, "/f", "/reg:32"});
    Wine::TearDown();
  }

  // The default developer prompt: the newest toolset, for x86.
  CommandResult defsmithFromX86Prompt(const Strings &arguments) const {
    return defsmithFromCmd(
        "ProgramFiles(x86)", "W:\\Programs", arguments,
        {"LIB=" + onDrive(newer + "/lib/x86"), "WINEPATH=" + onDrive(newer + "/bin/Hostx64/x86")});
  }

  const std::string older = "VS/VC/Tools/MSVC/14.29.30133";
  const std::string newer = "VS/VC/Tools/MSVC/14.44.35207";
  const std::string sdkLibraries = "Kits/Lib/10.0.22621.0/um/x64";
  const std::string kitsKey = R"(HKLM\SOFTWARE\Microsoft\Windows Kits\Installed Roots)";
};

TEST_F(WineWithVisualStudio, ASolutionIsCuredWithItsOwnToolsetFromAnotherPrompt) {
  ASSERT_TRUE(exitsWith(0, defsmithFromX86Prompt({"fix", "--relink"})));
  EXPECT_THAT(read("내 Shop/Shapes/Shapes.vcxproj"),
              HasSubstr(">Shapes.def</ModuleDefinitionFile>"));
  Strings linkedIn;
  for (auto [program, folder, searched] :
       llvm::zip_equal(recorded("program"), recorded("folder"), recorded("path"))) {
    if (program.ends_with("vswhere.exe"))
      continue;
    EXPECT_EQ(program, onDrive(older + "/bin/Hostx64/x64/link.exe"));
    EXPECT_THAT(searched, HasSubstr(onDrive("Kits/bin/10.0.22621.0/x86")));
    linkedIn.push_back(folder);
  }
  EXPECT_THAT(linkedIn,
              testing::UnorderedElementsAre(onDrive("내 Shop/Base"), onDrive("내 Shop/Shapes"),
                                            onDrive("내 Shop/Tally"), onDrive("내 Shop/App")));
  Strings folders;
  for (const std::string &argument : recorded("response"))
    if (argument.starts_with("/LIBPATH:"))
      folders.push_back(backslashed(argument.substr(9)));
  EXPECT_THAT(folders,
              testing::IsSupersetOf({onDrive(older + "/lib/x64"),
                                     onDrive(older + "/atlmfc/lib/x64"), onDrive(sdkLibraries)}));
  EXPECT_THAT(folders, testing::Each(Not(HasSubstr("x86"))));

  std::string out = "내 Shop/x64/Release/";
  mustSucceed(linkProgram(out + "App.exe",
                          {"내 Shop/App/x64/Release/main.obj", out + "Tally.lib", out + "Base.lib",
                           out + "Shapes.lib", "/entry:main", "/nodefaultlib"}));
  EXPECT_TRUE(exitsWith(42, runWindows({out + "App.exe"})));
}

TEST_F(WineWithVisualStudio, WholeProgramCodeGetsItsCompilersLinkerWhoseWordsAreDecoded) {
  LtcgWriter writer;
  writer.toolset = "14.29.30133";
  write("lib/shapes.obj", ltcgTwinOf(read("lib/shapes.obj"), writer));
  std::string linker = older + "/bin/Hostx64/x64/link.exe";
  // In code page 437.
  write(linker + ".says", "LINK : Datei kann nicht ge\x94"
                          "ffnet werden");
  CommandResult result = defsmithFromX86Prompt(relink);
  EXPECT_TRUE(exitsWith(1, result));
  EXPECT_EQ(recorded("program").back(), onDrive(linker));
  EXPECT_THAT(result.output, HasSubstr("geöffnet"));
}

} // namespace
} // namespace defsmith::test
