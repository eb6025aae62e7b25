// What is different on Windows, tried on defsmith.exe under Wine.

#include "windows/wine.h"

namespace defsmith::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

constexpr const char *awkward = "내 프로젝트/پروژه من (x86) 100% & it's";

std::string utf16(StringRef text) {
  return valueOf(encodeText(text, {Encoding::Form::Utf16Le, /*byteOrderMark=*/true}));
}

std::string longFolder() {
  std::string folder = "deep";
  while (folder.size() < 300)
    folder += "/a-folder-with-a-long-name-of-its-own";
  return folder;
}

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
    EXPECT_THAT(result.errors, HasSubstr(more.empty() ? "found no link.exe or lld-link"
                                                      : "found no Microsoft link.exe"));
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
