// Finding the library that has a name, and what a prebuilt one has in its place.

#include "causes/failing_link.h"
#include "symbol/known_names.h"

namespace defsmith::test {
namespace {

class Libraries : public FailingLink {
protected:
  void compileCaller(const std::string &function, bool imports = true, const Strings &flags = {}) {
    compile("app.c",
            fmt::format("{} int {}(void);\nint start(void) {{ return {}(); }}",
                        imports ? "__declspec(dllimport)" : "", function, function),
            flags);
  }

  void addSdk(const std::string &folder) const {
    addImports(folder + "/kernel32.lib", "kernel32.dll", "Sleep");
    addImports(folder + "/onecore.lib", "api-ms-win-core-1.dll", "WSACleanup\nRareCall");
    addImports(folder + "/ws2_32.lib", "ws2_32.dll", "WSACleanup\nconnect");
    addImports(folder + "/rare.lib", "rare.dll", "RareCall\nRareOther\nRareThird");
  }
};

TEST_F(Libraries, TheSpecificOneOfTheSdkIsNamedAndNotTheUmbrella) {
  addSdk(".sdk");
  setVariable("LIB", ".sdk");
  // The table of well-known names has the first, and not the second.
  for (auto [function, library] :
       {std::pair("WSACleanup", "ws2_32.lib"), {"RareCall", "rare.lib"}}) {
    compileCaller(function);
    fail({"app.obj"});
    JsonReport report = ofLink();
    EXPECT_EQ(causeOf(report, function), "not-on-link-line system-library proved");
    EXPECT_EQ(addedInput(report.field(function, "advice")), library);
    EXPECT_EQ(addedInput(ofLogAlone().field(function, "advice")), library);
    expectLinks({library});
  }
}

TEST_F(Libraries, WithNoSdkTheNameShowsTheLibraryAndThePragmaCuresIt) {
  options = {"/entry:start", "/subsystem:console"};
  compileCaller("WSACleanup");
  fail({"app.obj"});
  JsonReport report = ofLogAlone();
  EXPECT_EQ(causeOf(report, "WSACleanup"), "not-on-link-line system-library likely");
  EXPECT_THAT(report.result.output, HasSubstr("no Windows SDK was found"));
  compile("app.c",
          capture(report.field("WSACleanup", "advice"), "(#pragma.*\\))") + "\n" + read("app.c"));
  addSdk(".sdk");
  expectLinks({"/libpath:.sdk"});
}

TEST_F(Libraries, ObjectsAloneDoNotBlameWhatAPragmaOrEveryBuildLinks) {
  compile("app.c", R"(#pragma comment(lib, "ws2_32.lib")
      int WSACleanup(void), GetLastError(void), timeGetTime(void);
      int start(void) { return WSACleanup() + GetLastError() + timeGetTime(); })");
  JsonReport report = fix({"--consumer", "app.obj"});
  EXPECT_THAT(report.namesWith("not-on-link-line"), ElementsAre("timeGetTime"));
  EXPECT_THAT(report.namesWith("foreign"), UnorderedElementsAre("WSACleanup", "GetLastError"));
}

TEST_F(Libraries, TheProjectsOwnConnectIsNotWinsocks) {
  addSdk(".sdk");
  setVariable("LIB", ".sdk");
  compileCaller("connect", /*imports=*/false);
  write("database.c", "int connect(void) { return 1; }");
  fail({"app.obj"});
  EXPECT_EQ(causeOf(ofLink(), "connect"), "undefined not-compiled likely");
}

TEST_F(Libraries, AFunctionOfALinkedSystemLibraryThatIsDeclaredWronglyIsAMismatch) {
  machine = Machine::X86;
  addImports("ws2_32.lib", "ws2_32.dll", "WSACleanup@0");
  compileCaller("WSACleanup");
  fail({"app.obj", "ws2_32.lib"});
  EXPECT_EQ(causeOf(ofLink(), "WSACleanup"), "mismatch calling-convention proved");
}

TEST_F(Libraries, VcpkgsTreeGivesTheRightMachineAndConfiguration) {
  setVariable("VCPKG_ROOT", ".vcpkg");
  const char *code = "__declspec(dllexport) int zip_open(void) { return 1; }";
  machine = Machine::Arm64;
  addPrebuilt(".vcpkg/installed/arm64-windows/lib/zip.dll", "zip.c", code);
  machine = Machine::X64;
  addPrebuilt(".vcpkg/installed/x64-windows/lib/zip.dll", "zip.c", code);
  addPrebuilt(".vcpkg/installed/x64-windows/debug/lib/zip.dll", "zip.c", code);
  for (auto [runtime, folder] : {std::pair("msvcrt", "x64-windows/lib/zip.lib"),
                                 {"msvcrtd", "x64-windows/debug/lib/zip.lib"}}) {
    compileCaller("zip_open", true, {"-Xclang", std::string("--dependent-lib=") + runtime});
    fail({"app.obj"});
    std::string library = addedInput(ofLink().field("zip_open", "advice"));
    EXPECT_THAT(library, testing::EndsWith(folder));
    expectLinks({library});
  }
}

TEST_F(Libraries, ConansCacheGivesTheBuildWithTheLinksRuntime) {
  setVariable("CONAN_HOME", ".conan");
  const char *code = "int zip_open(void) { return 1; }";
  addPrebuilt(".conan/p/zip1/p/lib/zip.lib", "zip.c", code, {"-Xclang", "--dependent-lib=libcmt"});
  compileCaller("zip_open", false, {"-Xclang", "--dependent-lib=msvcrt"});
  fail({"app.obj"});
  EXPECT_THAT(ofLink().field("zip_open", "advice"), HasSubstr("Build that library with /MD"));
  addPrebuilt(".conan/p/zip2/p/lib/zip.lib", "zip.c", code, {"-Xclang", "--dependent-lib=msvcrt"});
  std::string library = addedInput(ofLink().field("zip_open", "advice"));
  EXPECT_THAT(library, HasSubstr("zip2"));
  expectLinks({library});
}

TEST_F(Libraries, SearchAddsAFolderToALinkAndToALog) {
  addPrebuilt(".far/zip.lib", "zip.c", "int zip_open(void) { return 1; }");
  write(".far/damaged.lib", read(".far/zip.lib").substr(0, 100));
  compileCaller("zip_open", false);
  fail({"app.obj"});
  EXPECT_EQ(ofLink().verdictOf("zip_open"), "undefined");
  JsonReport report = fix({"link.rsp", "--search", ".far"});
  EXPECT_EQ(causeOf(report, "zip_open"), "not-on-link-line null proved");
  remove(".far/damaged.lib");
  EXPECT_EQ(fix({"--log", "link.log", "--search", ".far"}).field("zip_open", "provider"),
            ".far/zip.lib");
  expectLinks({addedInput(report.field("zip_open", "advice"))});
}

TEST_F(Libraries, ALogFromElsewhereIsNotMatchedAgainstThisFolder) {
  addPrebuilt("zip.lib", "zip.c", "int zip_open(void) { return 1; }");
  write("other.log", "tool.obj : error LNK2001: unresolved external symbol zip_open\n");
  EXPECT_EQ(fix({"other.log"}).verdictOf("zip_open"), "unverified");
  write("tool.c", "");
  EXPECT_EQ(causeOf(fix({"other.log"}), "zip_open"), "not-on-link-line null likely");
}

TEST_F(Libraries, AnotherLibrarysCopyOfAnInlineFunctionIsNoCure) {
  addPrebuilt("other.lib", "other.cpp",
              "inline int twice() { return 2; } int f() { return twice(); }");
  compile("app.cpp", "int twice(); extern \"C\" int start() { return twice(); }");
  fail({"app.obj"});
  EXPECT_EQ(ofLink().verdictOf("twice"), "undefined");
}

TEST_F(Libraries, ANewerLibraryOfTheSameNameTakesTheOldOnesPlace) {
  addPrebuilt("old/zip.lib", "zip.c", "int zip_close(void) { return 1; }");
  addPrebuilt("new/zip.lib", "zip.c", "int zip_open(void) { return 1; }");
  compileCaller("zip_open", false);
  fail({"app.obj", "old/zip.lib"});
  replaceArgument("old/zip.lib",
                  capture(ofLink().field("zip_open", "advice"), "Link with (.*) in place of"));
  expectLinks();
}

TEST_F(Libraries, ADotInANameDoesNotMakeNamesakes) {
  addPrebuilt("Acme.Core.lib", "core.c", "int core(void) { return 1; }");
  addPrebuilt("Acme.Net.dll", "net.c", "__declspec(dllexport) int net(void) { return 1; }");
  compileCaller("net", false, {"-Xclang", "--dependent-lib=Acme.Core.lib"});
  fail({"app.obj", "Acme.Core.lib"});
  EXPECT_EQ(fix({"--consumer", "app.obj"}).field("net", "provider"), "Acme.Net.lib");
  expectLinks({addedInput(ofLink().field("net", "advice"))});
}

TEST_F(Libraries, WhatMerelyLiesAroundYieldsToATwinOnTheLinkAndToTheProjectsSource) {
  addPrebuilt("kit.dll", "kit.cpp", "__declspec(dllexport) int area(long) { return 1; }");
  addPrebuilt("old/kit_v1.lib", "kit.cpp", "int area(int) { return 1; }");
  addPrebuilt("tools/plugin.dll", "plugin.c", "__declspec(dllexport) int init(void) { return 1; }");
  remove("tools/plugin.lib");
  write("init.c", "int init(void) { return 2; }");
  compile("app.cpp",
          "int area(int); extern \"C\" { int init(); int start() { return area(init()); } }");
  fail({"app.obj", "kit.lib"});
  EXPECT_EQ(causeOf(ofLink(), "area"), "mismatch integer-type proved");
  EXPECT_EQ(causeOf(ofLink(), "init"), "undefined not-compiled likely");
}

TEST_F(Libraries, AWarningOnTheMachineIsOnlyAboutItsOwnLink) {
  JsonReport report = ofPasted(R"(view.obj : error LNK2001: unresolved external symbol glfwInit
view.obj : error LNK2001: unresolved external symbol __imp_timeGetTime
glfw3.lib : warning LNK4272: library machine type 'x86' conflicts with target machine type 'x64'
viewer.exe : fatal error LNK1120: 2 unresolved externals
net.obj : error LNK2001: unresolved external symbol net_open
server.exe : fatal error LNK1120: 1 unresolved externals
)");
  EXPECT_THAT(report.namesWith("mismatch"), ElementsAre("glfwInit"));
}

TEST_F(Libraries, AnIgnoredLibraryIsNotBlamedForOtherSymbols) {
  std::string errors =
      R"(Player.obj : error LNK2001: unresolved external symbol ?update@Player@@UAEXM@Z
main.obj : error LNK2001: unresolved external symbol ?push@?$Pool@H@@QAEXH@Z
main.obj : error LNK2001: unresolved external symbol _glfwInit
main.obj : error LNK2001: unresolved external symbol _zip_open
)";
  std::string warning =
      " : warning LNK4272: library machine type 'x64' conflicts with target machine type 'x86'\n";
  EXPECT_THAT(ofPasted(errors + "glfw3.lib" + warning).namesWith("mismatch"),
              ElementsAre("_glfwInit"));
  EXPECT_THAT(ofPasted(errors + "vendor.lib" + warning).namesWith("mismatch"),
              ElementsAre("_glfwInit", "_zip_open"));
}

TEST_F(Libraries, ALogSaysOnceWhichSideIsTheDebugBuild) {
  JsonReport report = ofPasted(
      R"(net.lib(a.obj) : error LNK2038: mismatch detected for '_ITERATOR_DEBUG_LEVEL': value '0' doesn't match value '2' in main.obj
net.lib(a.obj) : error LNK2038: mismatch detected for 'RuntimeLibrary': value 'MD_DynamicRelease' doesn't match value 'MDd_DynamicDebug' in main.obj
)");
  EXPECT_THAT(report.values("findings", "advice"),
              ElementsAre(testing::StartsWith("Link with a Debug build of net.lib")));
}

TEST_F(Libraries, AnObjectBesideTheLinkIsNamed) {
  compile("solve.c", "int solve(void) { return 1; }");
  compileCaller("solve", false);
  fail({"app.obj"});
  JsonReport report = ofLink();
  EXPECT_EQ(causeOf(report, "solve"), "not-linked null likely");
  expectLinks({addedInput(report.field("solve", "advice"))});
}

TEST_F(Libraries, AnObjectOfALinkedDllIsNotOfferedForASecondLink) {
  std::string open = "__declspec(dllexport) int zip_open(void) { return 1; }\n";
  compile("zip.c", open + "int seek(void) { return 2; }");
  mustSucceed(linkDll("zip.dll", {"zip.obj"}));
  compileCaller("seek", false);
  fail({"app.obj", "zip.lib"});
  JsonReport report = ofLink();
  EXPECT_EQ(causeOf(report, "seek"), "not-offered null likely");
  EXPECT_THAT(report.field("seek", "advice"), HasSubstr("export macro, and rebuild the DLL"));
  compile("zip.c", open + "__declspec(dllexport) int seek(void) { return 2; }");
  mustSucceed(linkDll("zip.dll", {"zip.obj"}));
  expectLinks();
}

TEST_F(Libraries, OneForAnotherMachineNamesBothFiles) {
  const char *code = "__declspec(dllexport) int __stdcall zip_open(void) { return 1; }";
  machine = Machine::X86;
  addPrebuilt("zip.dll", "zip.c", code);
  machine = Machine::X64;
  compileCaller("zip_open");
  fail({"app.obj", "zip.lib"});
  JsonReport report = ofLink();
  EXPECT_EQ(causeOf(report, "zip_open"), "mismatch machine proved");
  EXPECT_EQ(report.field("zip_open", "reason"),
            "zip.lib has it for x86, and app.obj is built for x64.");
  machine = machineNamed(capture(report.field("zip_open", "advice"), "library for ([^,]+),"));
  addPrebuilt("zip.dll", "zip.c", code);
  expectLinks();
}

TEST_F(Libraries, ALogShowsTheMachineByItsWarningOrItsEcSymbols) {
  std::string error = "app.obj : error LNK2001: unresolved external symbol zip_open";
  EXPECT_EQ(causeOf(ofPasted(error + "\nzip.lib : warning LNK4272: library machine type 'x86' "
                                     "conflicts with target machine type 'x64'\n"),
                    "zip_open"),
            "mismatch machine likely");
  EXPECT_THAT(ofPasted(error + " (EC Symbol)\n").result.output, HasSubstr("is for ARM64EC"));
  EXPECT_EQ(causeOf(ofPasted(error + "\n"), "zip_open"), "unverified null null");
}

TEST_F(Libraries, ATwinAmongExportsIsFoundHoweverTheLibraryIsGiven) {
  addPrebuilt("media.dll", "media.c", "__declspec(dllexport) int media_open(void) { return 1; }");
  std::string use = "int media_open();\nextern \"C\" int start() { return media_open(); }";
  compile("app.cpp", use);
  fail({"app.obj", "media.lib"});
  for (const Strings &given : {Strings{"link.rsp"},
                               {"--log", "link.log", "--library", "media.lib"},
                               {"--log", "link.log", "--library", "media.dll"},
                               {"--log", "link.log", "--exports", "media.lib"},
                               {"--consumer", "app.obj", "--with", "media.lib"}})
    EXPECT_EQ(causeOf(fix(given), "media_open"), "mismatch extern-c proved") << given.back();
  compile("app.cpp", capture(ofLink().field("media_open", "advice"), "inside (.*)\\.") + " " + use);
  expectLinks();
}

TEST_F(Libraries, AWellKnownCFunctionThatIsMangledLacksExternC) {
  addPrebuilt("curl.lib", "curl.c", "int curl_easy_init(void) { return 1; }");
  auto useOf = [](const std::string &name) {
    return fmt::format("int {0}();\nextern \"C\" int start() {{ return {0}(); }}", name);
  };
  compile("app.cpp", useOf("curl_easy_init"));
  fail({"app.obj", "curl.lib"});
  JsonReport report = ofLogAlone();
  EXPECT_THAT(report.values("symbols", "cause"), ElementsAre("extern-c"));
  compile("app.cpp", capture(report.values("symbols", "advice").at(0), "inside (.*)\\.") + " " +
                         read("app.cpp"));
  expectLinks();

  compile("app.cpp", useOf("curve_init"));
  fail({"app.obj", "curl.lib"});
  EXPECT_THAT(ofLogAlone().values("symbols", "cause"), ElementsAre("null"));
}

TEST_F(Libraries, TheLinkersHintIsATwin) {
  JsonReport report = ofPasted(
      "a.obj : error LNK2019: unresolved external symbol \"int __cdecl area(int)\" (?area@@YAHH@Z) "
      "referenced in function main\n"
      "  Hint on symbols that are defined and could potentially match:\n    area\n");
  EXPECT_EQ(report.field("area", "cause"), "extern-c");
}

TEST_F(Libraries, LongIsNotTheInt64ThatAPrebuiltTemplateHas) {
  std::string declaration = "namespace at { template <class T> T *data(); }\n";
  addPrebuilt("torch.dll", "torch.cpp", declaration + R"(
      template <> __declspec(dllexport) int *at::data<int>() { return 0; }
      template <> __declspec(dllexport) long long *at::data<long long>() { return 0; })");
  auto compileFor = [&](const std::string &type) {
    compile("app.cpp", declaration + "using int64_t = long long;\n" +
                           "extern \"C\" int start() { return !at::data<" + type + ">(); }");
  };
  compileFor("float");
  fail({"app.obj", "torch.lib"});
  EXPECT_THAT(ofLink().field("data", "advice"), HasSubstr("one of the instances that it has"));
  compileFor("long");
  fail({"app.obj", "torch.lib"});
  JsonReport report = ofLink();
  EXPECT_EQ(causeOf(report, "data"), "not-instantiated null proved");
  compileFor(capture(report.field("data", "advice"), "Use (.*) in place of long"));
  expectLinks();
}

TEST_F(Libraries, ANamespaceThatOnlyDebugHasNamesTheSetting) {
  auto code = [](bool isDebug, const std::string &rest) {
    return fmt::format(
        "namespace cv {{ {} struct Array; {} __declspec(dllexport) int blur(Array *){}",
        isDebug ? "namespace debug_build_guard {" : "",
        isDebug ? "} using namespace debug_build_guard;" : "", rest);
  };
  addPrebuilt("opencv.dll", "cv.cpp", code(false, "{ return 1; } }"));
  std::string use = "; } extern \"C\" int start() { return cv::blur(0); }";
  compile("app.cpp", code(true, use));
  fail({"app.obj", "opencv.lib"});
  EXPECT_EQ(ofLink().verdictOf("blur"), "mismatch");
  EXPECT_THAT(ofLink().field("blur", "advice"), HasSubstr("or build in Release"));
  EXPECT_THAT(ofLogAlone().field("blur", "advice"), HasSubstr("or build in Release"));
  compile("app.cpp", code(false, use));
  expectLinks();
}

TEST_F(Libraries, APrebuiltDllThatLacksANameShowsItsNearestExports) {
  std::string old = "__declspec(dllexport) int zip_open(void) { return 1; }\n";
  addPrebuilt("zip.dll", "zip.c", old);
  compileCaller("tar_open");
  fail({"app.obj", "zip.lib"});
  EXPECT_EQ(ofLink().verdictOf("tar_open"), "undefined");
  compileCaller("zip_open_ex");
  fail({"app.obj", "zip.lib"});
  JsonReport report = ofLink();
  EXPECT_EQ(causeOf(report, "zip_open_ex"), "not-offered null likely");
  EXPECT_THAT(report.field("zip_open_ex", "reason"), HasSubstr("The nearest: zip_open."));
  EXPECT_THAT(report.field("zip_open_ex", "advice"), HasSubstr("must be rebuilt to export it"));
  addPrebuilt("zip.dll", "zip.c", old + "__declspec(dllexport) int zip_open_ex() { return 2; }");
  expectLinks();
}

// A row may have a pattern for many names, and then one of them will do.
TEST_F(Libraries, EachSystemNameOfTheTableIsInMinGWsLibraryOfThatName) {
  for (const KnownName &row : knownNameTable()) {
    if (row.cause != Cause::SystemLibrary || !StringRef(row.source).starts_with("MinGW"))
      continue;
    std::string library =
        joinPath(parentOf(kernel32Library()), "lib" + withExtension(row.cure, "a"));
    std::set<std::string> names = externalNames("--defined-only", {library});
    llvm::SmallVector<StringRef> patterns;
    llvm::SplitString(row.patterns, patterns);
    for (StringRef pattern : patterns)
      EXPECT_TRUE(
          llvm::any_of(names, [&](StringRef name) { return matchesWildcard(pattern, name); }))
          << pattern.str() << " in " << row.cure;
  }
}

} // namespace
} // namespace defsmith::test
