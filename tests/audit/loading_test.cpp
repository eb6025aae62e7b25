// Whether a folder loads. Wine is the oracle: it runs the program with each fault, and again once
// the advice has been followed.

#include "shipped_folder.h"

namespace defsmith::test {
namespace {

const std::string baseSize = "?base_size@@YAHH@Z";

using Loading = ShippedFolder;

TEST_F(Loading, ASoundFolderInAnyLetterCaseAmongOtherFiles) {
  unship("bin/kit.dll");
  write("bin/KIT.Dll", read("kit.dll"));
  ship({"kit.lib", "kit.obj", "kit.cpp"});
  write("bin/empty.dll", "");
  write("bin/old.fon", "MZ" + std::string(58, '\0') + std::string("\x40\0\0\0NE", 6));
  JsonReport report = auditBesideWine();
  EXPECT_TRUE(exitsWith(0, report.result));
  EXPECT_THAT(findingsOf(report), IsEmpty());
  EXPECT_THAT(report.values("images", "path"),
              ElementsAre("bin/app.exe", "bin/KIT.Dll", "bin/base.dll"));
  EXPECT_THAT(defsmith({"audit", "bin"}).output,
              testing::AllOf(testing::StartsWith(
                                 "bin: no findings.\nAll 3 files can load: 1 program, 2 DLLs.\n"),
                             HasSubstr("bin/empty.dll is empty")));
  EXPECT_THAT(findingsOf(audit({"bin/app.exe", "bin/kit.lib", "bin/empty.dll"})),
              ElementsAre("damaged-image error bin/empty.dll"));
}

TEST_F(Loading, AnAbsentDllIsOneFindingWithItsChain) {
  unship("bin/base.dll");
  buildProgram("tool", "int base_size(int); int run() { return base_size(0) + 2; }", {"base.lib"});
  write("bin/zip.exe", read("tool.exe"));
  JsonReport report = auditBesideWine();
  EXPECT_THAT(findingsOf(report), ElementsAre("missing-dll error bin/zip.exe"));
  EXPECT_THAT(onlyFinding(report, "message"), HasSubstr("The same goes for bin/kit.dll."));
  EXPECT_EQ(summaryOf(report, "failing"), "3");

  unship("bin/zip.exe");
  for (const Strings &paths : {Strings{"bin"},
                               {"bin/app.exe"},
                               {"bin/app.exe", "bin/kit.dll"},
                               {"bin/*"},
                               {"bin/app.exe", "--with", "bin"}}) {
    JsonReport again = audit(paths);
    EXPECT_TRUE(exitsWith(1, again.result));
    EXPECT_EQ(onlyFinding(again, "chain"), "bin/app.exe,bin/kit.dll,base.dll");
    EXPECT_THAT(onlyFinding(again, "advice"), testing::StartsWith("Copy base.dll into bin."));
  }
}

TEST_F(Loading, OneDllOrAProgramsExportsAreAuditedWithoutTheirImports) {
  unship("bin/base.dll");
  CommandResult alone = defsmith({"audit", "bin/kit.dll"});
  EXPECT_TRUE(exitsWith(0, alone));
  EXPECT_THAT(alone.output, HasSubstr("Imports    not followed"));
  EXPECT_TRUE(exitsWith(0, defsmith({"audit", "bin/app.exe", "--baseline", "app.exe"})));
  EXPECT_THAT(audit({"bin/kit.dll", "--search", "bin"}).findingIds(), ElementsAre("missing-dll"));
}

TEST_F(Loading, ADllInAnotherFolderIsFoundOnlyOnThePath) {
  unship("bin/base.dll");
  ship({"base.dll"}, "bin/lib");
  EXPECT_THAT(
      onlyFinding(auditBesideWine(), "advice"),
      testing::AllOf(HasSubstr("Copy bin/lib/base.dll into bin."), HasSubstr("--search bin/lib")));
  commonEnvironment = {"WINEPATH=" + path("bin/lib")};
  EXPECT_TRUE(exitsWith(0, auditBesideWine({"--search", "bin/lib"}).result));
  EXPECT_TRUE(exitsWith(0, audit({"bin", "--search", "bin/lib/base.dll"}).result));
}

TEST_F(Loading, AnOldCopyBesideTheProgramHidesTheOneOnThePath) {
  ship({"base.dll"}, "sdk");
  buildBase("int other() { return 0; }");
  ship({"base.dll"});
  commonEnvironment = {"WINEPATH=" + path("sdk")};
  JsonReport report = auditBesideWine({"--search", "sdk"});
  EXPECT_THAT(findingsOf(report), ElementsAre("missing-import error " + baseSize + " bin/kit.dll"));
  EXPECT_EQ(onlyFinding(report, "advice"), "Replace bin/base.dll with sdk/base.dll.");
  ship({"sdk/base.dll"});
  EXPECT_TRUE(exitsWith(0, auditBesideWine({"--search", "sdk"}).result));
}

TEST_F(Loading, ARenamedDllIsRecognised) {
  unship("bin/base.dll");
  write("bin/base-1.2.dll", read("base.dll"));
  EXPECT_EQ(onlyFinding(auditBesideWine(), "advice"),
            "Rename or copy bin/base-1.2.dll to base.dll.");

  unship("bin/base-1.2.dll");
  mustSucceed(linkDll("bin/based.dll", {"base.obj"}));
  JsonReport report = auditBesideWine();
  EXPECT_THAT(onlyFinding(report, "advice"),
              HasSubstr("If bin/based.dll is the DLL that was meant"));
  EXPECT_EQ(onlyFinding(report, "certainty"), "likely");
  mustSucceed(linkDll("bin/kit.dll", {"kit.obj", "bin/based.lib"}));
  EXPECT_TRUE(exitsWith(0, auditBesideWine().result));
}

TEST_F(Loading, AMissingNameHasItsTwinOrItsNewHome) {
  buildDll("extra", "__declspec(dllexport) int base_size(int) { return 40; }");
  buildBase("int base_size(long long) { return 40; }");
  ship({"base.dll"});
  JsonReport twin = auditBesideWine();
  EXPECT_EQ(onlyFinding(twin, "candidates"), "?base_size@@YAH_J@Z");
  EXPECT_EQ(onlyFinding(twin, "chain"), "bin/app.exe,bin/kit.dll,bin/base.dll");

  buildBase("int other() { return 0; }");
  ship({"base.dll", "extra.dll"});
  EXPECT_THAT(onlyFinding(auditBesideWine(), "advice"),
              HasSubstr("import library of bin/extra.dll"));
  mustSucceed(linkDll("bin/kit.dll", {"kit.obj", "extra.lib"}));
  EXPECT_TRUE(exitsWith(0, auditBesideWine().result));
}

TEST_F(Loading, Ordinals) {
  compile("base.cpp", "int base_size(int) { return 40; } int spare() { return 0; }");
  link("base", "base.obj", baseSize + " @7 NONAME\n");
  mustSucceed(linkDll("bin/kit.dll", {"kit.obj", "base.lib"}));
  ship({"base.dll"});
  EXPECT_TRUE(exitsWith(0, auditBesideWine().result));
  // The first leaves a gap in the table at 7, and the others end before it and start after it.
  for (auto [first, second] : {std::pair(6, 8), {1, 2}, {8, 9}}) {
    link("bin/base", "base.obj",
         fmt::format("{} @{} NONAME\n?spare@@YAHXZ @{}\n", baseSize, first, second));
    EXPECT_THAT(onlyFinding(auditBesideWine(), "message"), HasSubstr("It imports ordinal 7"));
  }
}

TEST_F(Loading, ADllOfAnotherMachineIsPassedOver) {
  ship({"kit.dll"}, "x64");
  machine = Machine::X86;
  writeImportLibrary("base.dll", baseSize);
  compile("kit.cpp", read("kit.cpp"));
  mustSucceed(linkDll("bin/kit.dll", {"kit.obj", "base.lib"}));
  JsonReport report = auditBesideWine();
  EXPECT_THAT(findingsOf(report), ElementsAre("machine-mismatch error bin/app.exe"));
  EXPECT_EQ(onlyFinding(report, "advice"), "Replace bin/kit.dll with a build for x64.");

  commonEnvironment = {"WINEPATH=" + path("x64")};
  EXPECT_TRUE(runs());
  EXPECT_THAT(findingsOf(audit({"bin/app.exe", "--search", "x64"})),
              ElementsAre("machine-mismatch warning bin/app.exe"));
}

TEST_F(Loading, NoAdviceReplacesADllThatAnotherProgramNeeds) {
  machine = Machine::X86;
  buildDll("x86/base", "__declspec(dllexport) int base_size(int) { return 40; }");
  compile("old.cpp", R"(int base_size(int); extern "C" int start() { return base_size(0); })");
  mustSucceed(linkProgram("bin/a32.exe", {"old.obj", "x86/base.lib"}));
  ship({"x86/base.dll"}, "bin/x86");
  EXPECT_TRUE(runs());
  JsonReport report = audit({"bin"});
  EXPECT_THAT(onlyFinding(report, "advice"),
              HasSubstr("Give the files for x86 a folder of their own"));
  EXPECT_EQ(summaryOf(report, "failing"), "1");
  ship({"bin/a32.exe"}, "bin/x86");
  unship("bin/a32.exe");
  EXPECT_THAT(findingsOf(auditBesideWine()), IsEmpty());
}

// For most names, Wine takes its own DLL even if the program's folder has one. For this one it does
// as Windows does.
TEST_F(Loading, WindowsHidesADllOfItsOwnNameThatIsNotBesideTheProgram) {
  buildDll("query",
           "int base_size(int); __declspec(dllexport) int check() { return base_size(0); }",
           {"base.lib"});
  buildProgram("app", "int check(); int run() { return check() + 2; }", {"query.lib"});
  ship({"app.exe"});
  ship({"query.dll"}, "bin/lib");
  commonEnvironment = {"WINEPATH=" + path("bin/lib")};
  EXPECT_FALSE(runs());
  for (const Strings &more : {Strings{}, {"--search", "bin/lib"}})
    EXPECT_THAT(onlyFinding(audit(Strings{"bin"} + more), "advice"),
                HasSubstr("If bin/lib/query.dll is the one that is meant, copy it into bin"));
  ship({"query.dll"});
  EXPECT_THAT(findingsOf(auditBesideWine()), IsEmpty());

  // Its name does not make it one of Windows', whose own imports are taken on trust.
  unship("bin/base.dll");
  EXPECT_FALSE(runs());
  EXPECT_THAT(findingsOf(audit({"bin/app.exe"})), ElementsAre("missing-dll error bin/query.dll"));
}

TEST_F(Loading, ASignatureThatWasStrippedOffDoesNotMatter) {
  // The fifth of the data directories, which start 136 bytes after the signature "PE".
  std::string bytes = read("base.dll");
  bytes.replace(bytes.find(std::string("PE\0\0", 4)) + 136 + 32, 8,
                std::string("\0\0\1\0\0\1\0\0", 8));
  write("bin/base.dll", bytes);
  EXPECT_THAT(defsmith({"exports", "bin/base.dll"}).errors,
              HasSubstr("the signature runs past the end"));
  EXPECT_THAT(findingsOf(auditBesideWine()), IsEmpty());
}

TEST_F(Loading, ForwardersAreFollowedToTheirEnd) {
  buildDll("core", R"(extern "C" int size() { return 40; })", {"/export:size,@5"});
  ship({"core.dll"});
  auto forward = [&](const std::string &dll, const std::string &entries) {
    link("bin/" + dll, "core.obj", entries);
  };
  for (const char *target : {"core.size", "CORE.#5"}) {
    forward("base", baseSize + "=" + target);
    EXPECT_TRUE(exitsWith(0, auditBesideWine().result));
  }

  forward("base", baseSize + "=middle.size");
  JsonReport absent = auditBesideWine();
  EXPECT_THAT(findingsOf(absent), ElementsAre("missing-dll error bin/base.dll"));
  EXPECT_EQ(onlyFinding(absent, "chain"), "bin/app.exe,bin/kit.dll,bin/base.dll,middle.dll");
  forward("middle", "size=core.gone");
  EXPECT_THAT(findingsOf(auditBesideWine()),
              ElementsAre("missing-import error gone bin/middle.dll"));

  // Nothing imports the broken ones.
  forward("middle", "size=core.size\na=core.gone\nb=absent.size\nnap=kernel32.Sleep");
  EXPECT_THAT(findingsOf(auditBesideWine()),
              ElementsAre("missing-dll warning bin/middle.dll",
                          "missing-import warning gone bin/middle.dll"));
}

TEST_F(Loading, CyclesEnd) {
  buildDll("base", R"(int kit_open();
    __declspec(dllexport) int base_size(int depth) { return depth ? kit_open() : 40; })",
           {"kit.lib"});
  ship({"base.dll"});
  EXPECT_TRUE(exitsWith(0, auditBesideWine().result));
  EXPECT_THAT(defsmith({"imports", "bin/app.exe"}).output, HasSubstr("1 import; see above"));

  compile("none.cpp", "int none;");
  link("bin/base", "none.obj", baseSize + "=round.again");
  link("bin/round", "none.obj", "again=about.again");
  link("bin/about", "none.obj", "again=round.again");
  EXPECT_THAT(auditBesideWine().values("findings", "message", "severity", "error"),
              testing::AllOf(Not(IsEmpty()), testing::Each(HasSubstr("without end"))));
}

TEST_F(Loading, ADelayImportIsAWarning) {
  // The helper never runs, since nothing calls the delayed function.
  buildProgram("app", R"(int kit_open(); volatile int isLate;
    extern "C" void *__delayLoadHelper2(void *, void *) { return nullptr; }
    int run() { return isLate ? kit_open() : 42; })",
               {"kit.lib", "/delayload:kit.dll"});
  ship({"app.exe"});
  unship("bin/base.dll");
  EXPECT_TRUE(runs());
  JsonReport behind = audit({"bin/app.exe"});
  EXPECT_THAT(findingsOf(behind), ElementsAre("missing-dll warning bin/kit.dll"));
  EXPECT_EQ(onlyFinding(behind, "chain"), "bin/app.exe,bin/kit.dll,base.dll");
  // The folder's audit is about kit.dll too, and that cannot load.
  EXPECT_THAT(audit({"bin"}).values("images", "status"), ElementsAre("loads", "fails"));

  write("bin/kit.dll", read("base.dll"));
  EXPECT_THAT(findingsOf(auditBesideWine()),
              ElementsAre("missing-import warning ?kit_open@@YAHXZ bin/app.exe"));
  unship("bin/kit.dll");
  EXPECT_THAT(findingsOf(auditBesideWine()), ElementsAre("missing-dll warning bin/app.exe"));
}

TEST_F(Loading, ADamagedImageIsAFindingAndTheOthersGoOn) {
  write("bin/base.dll", read("base.dll").substr(0, 600));
  write("bin/spare.dll", read("base.dll").substr(0, 100));
  JsonReport report = auditBesideWine();
  EXPECT_THAT(findingsOf(report),
              ElementsAre("damaged-image error bin/base.dll", "damaged-image error bin/spare.dll"));
  EXPECT_THAT(report.values("findings", "chain"),
              ElementsAre("bin/app.exe,bin/kit.dll,bin/base.dll", ""));

  unship("bin/spare.dll");
  write("bin/base.dll", "version https://git-lfs.github.com/spec/v1\n");
  EXPECT_EQ(onlyFinding(auditBesideWine(), "message"), "base.dll: is text.");
}

TEST_F(Loading, WindowsAndItsApiSetsNeedNoFile) {
  writeImportLibrary("api-ms-win-core-sysinfo-l1-1-0.dll", "GetTickCount");
  writeImportLibrary("WS2_32.dll", "htons");
  writeImportLibrary("vcruntime140.dll", "memchr");
  buildProgram(
      "app",
      R"(extern "C" { int GetTickCount(), htons(int); void *memchr(const void *, int, size_t); }
    const char *volatile text = "a";
    int run() { return GetTickCount(), memchr(text, 'a', 1) ? short(htons(42 << 8)) : 0; })",
      {"api-ms-win-core-sysinfo-l1-1-0.lib", "WS2_32.lib", "vcruntime140.lib"});
  ship({"app.exe"});
  // The loader takes neither from the program's folder.
  write("bin/kernel32.dll", read("base.dll"));
  write("bin/api-ms-win-core-sysinfo-l1-1-0.dll", read("base.dll"));
  JsonReport report = auditBesideWine();
  EXPECT_TRUE(exitsWith(0, report.result));
  EXPECT_THAT(findingsOf(report), ElementsAre("redistributable note bin/app.exe"));
  EXPECT_THAT(onlyFinding(report, "message"), HasSubstr("Visual C++ Redistributable"));
}

TEST_F(Loading, TheDebugRuntimeIsAnErrorAndSoIsDebugBesideRelease) {
  for (const std::string stem : {"vcruntime140", "vcruntime140d"})
    build(stem, R"(extern "C" int in_runtime() { return 40; })", "in_runtime\n");
  buildDll("base", R"(extern "C" int in_runtime();
    __declspec(dllexport) int base_size(int) { return in_runtime(); })",
           {"vcruntime140d.lib"});
  ship({"base.dll"});
  JsonReport absent = auditBesideWine();
  EXPECT_THAT(findingsOf(absent), ElementsAre("debug-runtime error bin/base.dll"));
  EXPECT_EQ(onlyFinding(absent, "chain"), "bin/app.exe,bin/kit.dll,bin/base.dll,vcruntime140d.dll");

  ship({"vcruntime140d.dll"});
  EXPECT_TRUE(exitsWith(0, auditBesideWine({"--ignore", "debug-runtime"}).result));
  EXPECT_EQ(summaryOf(audit({"bin"}), "failing"), "0");

  mustSucceed(
      linkDll("bin/kit.dll", {"kit.obj", "base.lib", "vcruntime140.lib", "/include:in_runtime"}));
  ship({"vcruntime140.dll"});
  EXPECT_THAT(findingsOf(audit({"bin"})), ElementsAre("runtime-mismatch error bin/kit.dll",
                                                      "debug-runtime error bin/base.dll"));
}

TEST_F(Loading, MinGwsRuntimeIsNamedAsSuch) {
  write("app.cpp", "#include <string>\nint main(int count, char **) { "
                   "return std::string(41 + count, 'a').size(); }");
  Strings compiler{"x86_64-w64-mingw32-g++-posix", "app.cpp", "-o", "bin/app.exe"};
  mustSucceed(run(compiler));
  EXPECT_THAT(auditBesideWine().values("findings", "advice"),
              testing::AllOf(Not(IsEmpty()), testing::Each(HasSubstr("link with -static"))));
  mustSucceed(run(compiler + Strings{"-static"}));
  EXPECT_TRUE(exitsWith(0, auditBesideWine().result));
}

TEST_F(Loading, APrivateAssemblyCountsOnlyIfTheManifestNamesIt) {
  std::string identity =
      R"(<assemblyIdentity type="win32" name="Parts" version="1.0.0.0" processorArchitecture="amd64"/>)";
  auto manifest = [](const std::string &body) {
    return R"(<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0">)" + body +
           "</assembly>";
  };
  unship("bin/base.dll");
  ship({"base.dll"}, "bin/Parts");
  write("bin/Parts/Parts.manifest", manifest(identity + R"(<file name='Base.dll'/>)"));
  EXPECT_TRUE(exitsWith(1, auditBesideWine().result));
  write("bin/app.exe.manifest", manifest("<dependency><dependentAssembly>" + identity +
                                         "</dependentAssembly></dependency>"));
  EXPECT_TRUE(exitsWith(0, auditBesideWine().result));
  write("bin/Parts/Parts.manifest", manifest(identity + R"(<file name="other.dll"/>)"));
  EXPECT_TRUE(exitsWith(1, auditBesideWine().result));
}

TEST_F(Loading, EachProgramHasItsOwnFolder) {
  ship({"app.exe", "kit.dll"}, "bin/second");
  EXPECT_FALSE(runs("bin/second/app.exe"));
  JsonReport report = audit({"bin"});
  EXPECT_EQ(onlyFinding(report, "chain"), "bin/second/app.exe,bin/second/kit.dll,base.dll");
  EXPECT_THAT(onlyFinding(report, "advice"), HasSubstr("Copy bin/base.dll into bin/second."));
}

TEST_F(Loading, ImportsPrintsTheTree) {
  buildBase("int other() { return 0; }");
  ship({"base.dll"});
  CommandResult tree = defsmith({"imports", "bin/app.exe"});
  EXPECT_TRUE(exitsWith(1, tree));
  EXPECT_THAT(tree.output,
              testing::ContainsRegex("^bin/app.exe \\(x64\\)\n"
                                     "  kernel32.dll +Windows, 1 import\n"
                                     "  kit.dll +bin/kit.dll, 1 import\n"
                                     "    base.dll +bin/base.dll, 1 import, 1 MISSING\n"
                                     " +int __cdecl base_size\\(int\\)  \\(MISSING\\)\n"));
  EXPECT_THAT(tree.output, Not(HasSubstr("ExitProcess")));
  EXPECT_THAT(defsmith({"imports", "bin/app.exe", "--verbose"}).output,
              HasSubstr(" ExitProcess\n"));
}

TEST_F(Loading, WhatWouldDoNothingIsRefused) {
  write("notes/a.txt", "text");
  for (const auto &[arguments, words] : std::initializer_list<std::pair<Strings, const char *>>{
           {{"audit", "notes"}, "notes: no DLL or EXE here"},
           {{"audit", "bin", "absent.dll"}, "absent.dll: no such file"},
           {{"audit", "bin", "--search", "absent"}, "absent: no such file"},
           {{"audit", "bin", "--search", "notes"}, "notes: no DLL or EXE directly in this folder"},
           {{"audit", "bin/app.exe", "--with", "kit.lib"}, "kit.lib: is an archive"},
           {{"audit", "bin", "--implib", "kit.lib"}, "would do nothing"},
           {{"audit", "kit.dll", "base.dll", "--consumer", "app.obj"}, "would do nothing"},
           {{"audit", "kit.dll", "--consumer", "app.exe", "--search", "bin"}, "would do nothing"},
           {{"audit", "kit.dll", "--target", "kit"}, "would do nothing"},
           {{"audit", "bin", "--baseline", "bin"}, "names this folder itself"},
           {{"audit", "--basline", "old", "bin"},
            "unknown option '--basline' for audit. Did you mean"},
           {{"audit", "--recurse"}, "unknown option '--recurse'"},
           {{"imports", "bin"}, "bin: is a folder"},
           {{"imports", "kit.lib"}, "kit.lib: is an archive"}}) {
    CommandResult result = defsmith(arguments);
    EXPECT_TRUE(exitsWith(2, result));
    EXPECT_THAT(result.errors, HasSubstr(words));
  }
}

} // namespace
} // namespace defsmith::test
