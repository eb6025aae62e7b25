// What is different on Windows, tried on defsmith.exe under Wine.

#include "fix/shapes.h"
#include "harness/ltcg_writer.h"
#include "support/text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>

#include <algorithm>

namespace defsmith::test {
namespace {

namespace fs = llvm::sys::fs;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

constexpr const char *awkward = "내 프로젝트/پروژه من (x86) 100% & it's";

std::string setting(StringRef name) {
  if (std::optional<std::string> value = llvm::sys::Process::GetEnv(name))
    return *value;
  throw std::runtime_error(name.str() + " is not set: scripts/cross-windows runs these tests");
}

std::string backslashed(std::string path) {
  std::ranges::replace(path, '/', '\\');
  return path;
}

std::string onDrive(const std::string &path) { return "W:\\" + backslashed(path); }

std::string utf16(StringRef text) {
  return valueOf(encodeText(text, {Encoding::Form::Utf16Le, /*byteOrderMark=*/true}));
}

std::string longFolder() {
  std::string folder = "deep";
  while (folder.size() < 300)
    folder += "/a-folder-with-a-long-name-of-its-own";
  return folder;
}

// The workspace is drive W:.
class Wine : public Shapes {
protected:
  void SetUp() override {
    drive = setting("WINEPREFIX") + "/dosdevices/w:";
    (void)fs::remove(drive);
    ASSERT_FALSE(fs::create_link(path(), drive));
    build();
  }

  void TearDown() override { (void)fs::remove(drive); }

  CommandResult defsmithWith(const Strings &environment, const Strings &arguments) const {
    return run(Strings{defsmithProgram()} + arguments,
               environment + Strings{"STAND_IN_RECORD=W:\\record.txt"});
  }

  // For the variables that Wine sets itself, whatever the host's environment says.
  CommandResult defsmithFromCmd(StringRef name, const std::string &value, const Strings &arguments,
                                const Strings &environment = {}) const {
    write("run.cmd", fmt::format("@set \"{}=%VALUE%\"\r\n@\"%PROGRAM%\" {}\r\n", name,
                                 displayCommand(arguments)));
    std::string program = "Z:" + backslashed(setting("DEFSMITH_CROSS_BUILD") + "/bin/defsmith.exe");
    return run({"wine", "cmd", "/c", "run.cmd"},
               environment + Strings{"VALUE=" + value, "PROGRAM=" + program,
                                     "STAND_IN_RECORD=W:\\record.txt"});
  }

  void moveBuildTo(const std::string &folder) const {
    ASSERT_FALSE(fs::create_directories(path(folder)));
    for (StringRef name : {"lib", "out", "link.rsp", "shapes.def"})
      ASSERT_FALSE(fs::rename(path(name), joinPath(path(folder), name)));
    copyIn(path("app.obj"), folder + "/app.obj");
  }

  static Strings fixIn(const std::string &prefix) {
    return {"fix",   "--consumer",          prefix + "app.obj", "--library", prefix + "link.rsp",
            "--def", prefix + "shapes.def", "--relink"};
  }

  testing::AssertionResult isCuredIn(const std::string &folder) const {
    copyIn(path(folder + "/out"), "cured");
    return linksAndRuns("cured");
  }

  // With `says`, the program prints that and links nothing.
  void placeStandIn(const std::string &name, StringRef says = {}) const {
    copyIn(setting("DEFSMITH_CROSS_BUILD") + "/stand-in/lld-link.exe", name);
    if (!says.empty())
      write(name + ".says", says);
  }

  Strings recorded(const std::string &kind) const {
    Strings values;
    std::string record = exists("record.txt") ? read("record.txt") : "";
    for (StringRef line : splitLines(record))
      if (line.consume_front(kind + " "))
        values.push_back(line.rtrim('\n').str());
    return values;
  }

  // Through util-linux's script, which gives the program a terminal. Wine makes that a console.
  std::string onConsole(const Strings &arguments, const Strings &environment = {}) const {
    std::string command =
        "stty cols 300 rows 50; " + displayCommand(Strings{defsmithProgram()} + arguments);
    return run({"script", "--quiet", "--command", command, "/dev/null"}, environment).output;
  }

  const Strings relink = fix + Strings{"--relink"};
  std::string drive;
};

TEST_F(Wine, DriveLettersBackslashesSpacesKoreanAndPersian) {
  moveBuildTo(awkward);
  CommandResult result = defsmith(fixIn(onDrive(awkward) + "\\"));
  ASSERT_TRUE(exitsWith(0, result));
  EXPECT_THAT(result.output, HasSubstr(backslashed(awkward) + "\\shapes.def"));
  EXPECT_TRUE(isCuredIn(awkward));
}

TEST_F(Wine, EachWayToSpellAPath) {
  for (const std::string &library :
       Strings{"W:/lib/shapes.obj", "w:\\LIB\\Shapes.OBJ", "\\lib", "W:lib", ".\\out\\..\\lib\\",
               R"(\\?\W:\lib)", R"(\\?\W:\lib\*.obj)", R"(W:\L?B\*.OBJ)", "l*b",
               "Z:" + backslashed(path("lib"))}) {
    JsonReport report(*this, {"fix", "--consumer", "app.obj", "--library", library});
    EXPECT_THAT(report.namesWith("add-export"), SizeIs(6)) << library;
  }
}

TEST_F(Wine, PathsOfMoreThan260Characters) {
  moveBuildTo(longFolder());
  std::string prefix = onDrive(longFolder()) + "\\";
  CommandResult result = defsmithWith({}, fixIn(prefix));
  ASSERT_TRUE(exitsWith(0, result));
  EXPECT_THAT(result.output, Not(HasSubstr(R"(\\?\)")));
  EXPECT_TRUE(isCuredIn(longFolder()));
  // The most that Windows starts a program in.
  EXPECT_THAT(recorded("folder"), ElementsAre(SizeIs(testing::Le(258))));
  EXPECT_THAT(defsmith({"exports", prefix + "absent.dll"}).errors,
              HasSubstr("error: " + prefix + "absent.dll: no such file"));
}

TEST_F(Wine, AFolderTooLongToLinkInIsNamed) {
  std::string folder = "deep";
  while (folder.size() < 300)
    folder += "/short";
  moveBuildTo(folder);
  std::string dll = read(folder + "/out/shapes.dll");
  CommandResult result = defsmith(fixIn(onDrive(folder) + "\\"));
  EXPECT_TRUE(exitsWith(2, result));
  EXPECT_THAT(result.errors, HasSubstr("more than 258 characters"));
  EXPECT_EQ(read(folder + "/out/shapes.dll"), dll);
}

TEST_F(Wine, AnUpperCasedTlogLeavesNamesAsTheyWere) {
  moveBuildTo("My Project");
  write("My Project/x64/shapes.tlog/link.command.1.tlog",
        utf16("^W:\\MY PROJECT\\LIB\\SHAPES.OBJ\r\n"
              R"(/OUT:"W:\MY PROJECT\OUT\SHAPES.DLL" /NOLOGO /DEF:"SHAPES.DEF" /NOENTRY )"
              R"(/IMPLIB:"W:\MY PROJECT\OUT\SHAPES.LIB" /MACHINE:X64 /DLL LIB\SHAPES.OBJ)"
              "\r\n"));
  ASSERT_TRUE(exitsWith(0, defsmith({"fix", "--consumer", "app.obj", "--library",
                                     R"(My Project\x64\shapes.tlog\link.command.1.tlog)", "--def",
                                     "My Project\\shapes.def", "--relink"})));
  EXPECT_THAT(namesInFolder(path("My Project/out")),
              ElementsAre(".keep", "shapes.dll", "shapes.lib"));
  EXPECT_THAT(read("My Project/out/shapes.lib"), Not(HasSubstr("SHAPES.DLL")));
  EXPECT_TRUE(isCuredIn("My Project"));
}

TEST_F(Wine, SymbolsAndPatternsAreNotTakenForWildcards) {
  write("xarea@shapes@@YAHHH@Z", "");
  EXPECT_THAT(defsmith({"why", "?area@shapes@@YAHHH@Z", "--library", "lib"}).output,
              HasSubstr("shapes::area"));
  EXPECT_THAT(defsmith({"def", "--all", "--library", "lib", "--include", "*"}).output,
              HasSubstr("?unused@shapes@@YAHXZ"));
}

TEST_F(Wine, AUtf16LogThroughAPipe) {
  // U+011A and U+0A0D hold the bytes that text mode takes for the end of a file and of a line.
  write("link.log", utf16("\u011A\u0A0D\r\n" + linkApp().errors));
  Strings command{defsmithProgram(), "fix",   "--log",      "-",       "--library",
                  "link.rsp",        "--def", "shapes.def", "--relink"};
  ASSERT_TRUE(exitsWith(0, run({"sh", "-c", "cat link.log | " + displayCommand(command)})));
  EXPECT_TRUE(linksAndRuns());
}

TEST_F(Wine, StandardOutputHasTheBytesThatItHasOnLinux) {
  write("shapes.def", "EXPORTS\r\n    ?version@shapes@@YAHXZ\r\n");
  copyIn(path("lib/shapes.obj"), "도형.obj");
  Strings command{"fix",      "--consumer", "app.obj",    "--library",
                  "도형.obj", "--def",      "shapes.def", "--dry-run"};
  for (const Strings &arguments : {command, command + Strings{"--format", "json"}})
    EXPECT_EQ(mustSucceed(defsmith(arguments)).output,
              run(Strings{buildPath("bin/defsmith")} + arguments).output);
}

TEST_F(Wine, AConsoleShowsAnyScriptAndColour) {
  copyIn(path("lib/shapes.obj"), "도형شکل.obj");
  Strings command{"why", "shapes::area", "--library", "도형شکل.obj"};
  std::string colour = "\x1B\\[[39][1-6]m";
  std::string shown = onConsole(command, {"NO_COLOR="});
  EXPECT_THAT(shown, HasSubstr("도형شکل.obj"));
  EXPECT_THAT(shown, ContainsRegex(colour));
  EXPECT_THAT(onConsole(command, {"NO_COLOR=1"}), Not(ContainsRegex(colour)));
  EXPECT_THAT(onConsole({"exports", "없음.dll"}), HasSubstr("없음.dll"));
}

TEST_F(Wine, ReplacesLargeReadOnlyFilesAndLeavesNothingBehind) {
  // Only a large file is mapped, and Windows does not replace or delete one that is.
  std::string code;
  std::string list = read("shapes.def");
  for (int i = 0; i < 2000; ++i) {
    code += fmt::format("int function{0}(void) {{ return {0}; }}\n", i);
    list += fmt::format("    function{}\n", i);
  }
  compile("lib/large.c", code);
  write("shapes.def", list);
  write("link.rsp", read("link.rsp") + "lib/large.obj /DEBUG\n");
  mustSucceed(run({llvmTool("lld-link"), "@link.rsp"}));
  Strings files{"out/shapes.dll", "out/shapes.lib", "out/shapes.pdb", "shapes.def"};
  mustSucceed(run(Strings{"chmod", "a-w"} + files));
  Strings before = namesInFolder(path());

  ASSERT_TRUE(exitsWith(0, defsmithWith({}, relink)));
  EXPECT_THAT(namesInFolder(path("out")),
              ElementsAre(".keep", "shapes.dll", "shapes.lib", "shapes.pdb"));
  EXPECT_THAT(namesInFolder(path()),
              testing::UnorderedElementsAreArray(before + Strings{"record.txt"}));
  for (const std::string &file : files)
    EXPECT_EQ(*fs::getPermissions(path(file)) & fs::all_write, fs::no_perms) << file;
  EXPECT_TRUE(linksAndRuns());

  std::string responseFile = recorded("argument").at(0);
  std::ranges::replace(responseFile, '\\', '/');
  ASSERT_THAT(responseFile, testing::StartsWith("@C:/"));
  EXPECT_FALSE(pathExists(setting("WINEPREFIX") + "/drive_c" + parentOf(responseFile.substr(3))));
}

TEST_F(Wine, ADllInUseStaysWholeAndTheNextRunReplacesIt) {
  compile("hold.cpp", R"(namespace shapes { int version(); }
    extern "C" { void *GetStdHandle(int); int CreateDirectoryA(const char *, void *);
                 int ReadFile(void *, void *, unsigned, unsigned *, void *); }
    extern "C" int start() {
      CreateDirectoryA("loaded", nullptr);
      unsigned byte, count;
      ReadFile(GetStdHandle(-10), &byte, 1, &count, nullptr);
      return shapes::version() - 1; })");
  mustSucceed(linkProgram("out/hold.exe", {"hold.obj", "out/shapes.lib", kernel32Library()}));
  Strings names = namesInFolder(path("out"));
  std::string pair = read("out/shapes.dll") + read("out/shapes.lib");

  mustSucceed(run({"timeout", "300", "sh", "-c",
                   "{ until [ -e loaded ]; do sleep 0.1; done; " +
                       displayCommand(Strings{defsmithProgram()} + relink) +
                       " > said 2>&1; echo $? > code; echo; } | wine out/hold.exe"}));
  EXPECT_EQ(read("code"), "2\n");
  EXPECT_THAT(read("said"), ContainsRegex("shapes.dll: cannot replace.*close that"));
  EXPECT_EQ(read("out/shapes.dll") + read("out/shapes.lib"), pair);
  EXPECT_EQ(namesInFolder(path("out")), names);

  ASSERT_TRUE(exitsWith(0, defsmith(relink)));
  EXPECT_TRUE(linksAndRuns());
}

TEST_F(Wine, AwkwardArgumentsReachTheLinkerUnchanged) {
  std::string linker = std::string(awkward) + "/my linker.exe";
  placeStandIn(linker);
  Strings flags{R"(/LIBPATH:W:\two words\)", R"(/PDBALTPATH:a "b" \"c\\ & %PATH% ^ | *)",
                "/LIBPATH:W:\\도형"};
  Strings command = relink + Strings{"--linker", onDrive(linker)};
  for (const std::string &flag : flags)
    command.push_back("--link-flag=" + flag);
  ASSERT_TRUE(exitsWith(0, defsmithWith({}, command)));
  EXPECT_THAT(recorded("program"), ElementsAre(onDrive(linker)));
  EXPECT_THAT(recorded("response"), testing::IsSupersetOf(flags));
  EXPECT_TRUE(linksAndRuns());
}

TEST_F(Wine, TheTemporaryFolderMayHaveAnyName) {
  std::string folder = "임시 폴더/پوشه موقت (1)";
  write(folder + "/.keep", "");
  ASSERT_TRUE(exitsWith(0, defsmithFromCmd("TMP", onDrive(folder), relink)));
  EXPECT_THAT(backslashed(recorded("argument").at(0)), testing::StartsWith("@" + onDrive(folder)));
  EXPECT_THAT(namesInFolder(path(folder)), ElementsAre(".keep"));
  EXPECT_TRUE(linksAndRuns());
}

TEST_F(Wine, NeverStartsMsys2sLinkOrOneInTheCurrentFolder) {
  for (const char *decoy : {"msys64/usr/bin/link.exe", "link.exe", "lld-link.exe"})
    placeStandIn(decoy, "link: missing operand");
  std::string msys = R"(WINEPATH=W:\msys64\usr\bin)";
  for (const Strings &more : {Strings(), Strings{"--linker", "link"}}) {
    CommandResult result = defsmithWith({msys}, relink + more);
    EXPECT_TRUE(exitsWith(2, result));
    EXPECT_THAT(result.errors, HasSubstr("found no link.exe"));
  }
  EXPECT_THAT(recorded("program"), IsEmpty());

  placeStandIn("VC bin/link.exe");
  write("VC bin/cl.exe", "");
  ASSERT_TRUE(exitsWith(0, defsmithWith({msys + R"(;"W:\VC bin")"}, relink)));
  EXPECT_THAT(recorded("program"), ElementsAre(R"(W:\VC bin\link.exe)"));
}

TEST_F(Wine, PassesOverAShellScriptOfTheLinkersName) {
  write("tools/lld-link", "#!/bin/sh\n");
  placeStandIn("tools/lld-link.exe");
  ASSERT_TRUE(exitsWith(0, defsmithWith({R"(WINEPATH=W:\tools)"}, relink)));
  EXPECT_THAT(recorded("program"), ElementsAre(R"(W:\tools\lld-link.exe)"));
}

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

TEST_F(Wine, WhatNeedsClangSaysSo) {
  write("shapes.h", header);
  CommandResult result =
      defsmith({"patch", "--consumer", "app.obj", "--library", "lib", "--header", "shapes.h"});
  EXPECT_TRUE(exitsWith(2, result));
  EXPECT_THAT(result.errors, HasSubstr("has no Clang"));
}

TEST_F(Wine, ReadsBitcodeOfALaterLlvm) {
  compile("lto.c", "int f(void); int start(void) { return f(); }", {"-flto"});
  CommandResult result = defsmith({"def", "--all", "--library", "lto.obj"});
  EXPECT_TRUE(exitsWith(0, result));
  EXPECT_THAT(result.output, HasSubstr("start"));
}

TEST_F(Wine, TheProgramNeedsOnlyWindowsAndAsksForAStackAndLongPaths) {
  std::string program = setting("DEFSMITH_CROSS_BUILD") + "/bin/defsmith.exe";
  std::string headers =
      mustSucceed(run({llvmTool("llvm-readobj"), "--file-headers", "--coff-imports", program}))
          .output;
  EXPECT_THAT(headers, HasSubstr("Name: KERNEL32.dll"));
  EXPECT_THAT(headers, Not(ContainsRegex("Name: (lib|zlib)")));
  EXPECT_THAT(headers, HasSubstr("SizeOfStackReserve: 16777216"));
  EXPECT_TRUE(StringRef(read(program)).contains("longPathAware"));
}

} // namespace
} // namespace defsmith::test
