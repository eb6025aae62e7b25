// Which module a symbol is sent to, and the causes that only a whole build shows. Each piece of
// advice is followed.

#include "builds/layers.h"

namespace defsmith::test {
namespace {

class Routing : public BuildTest {
protected:
  /// Each source is a target of its own name, in the CMake lines that follow.
  void build(const std::map<std::string, std::string> &sources, const std::string &targets) const {
    copyIn(sourcePath("fixtures/layers/toolchain.cmake"), "toolchain.cmake");
    for (const auto &[name, code] : sources)
      write(name + ".cpp", code);
    write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(p CXX)\n" + targets);
    mustSucceed(run({"cmake", "-GNinja", "-S.", "-Bbuild", "--toolchain", "toolchain.cmake"}));
    ninja();
  }

  JsonReport apply() const { return {*this, {"fix", "--apply"}}; }

  void expectCuredBy(const std::string &lines) const {
    EXPECT_TRUE(exitsWith(1, ninja()));
    append("CMakeLists.txt", lines + "\n");
    EXPECT_TRUE(exitsWith(0, ninja()));
    EXPECT_TRUE(exitsWith(0, defsmith({"fix"})));
  }

  const std::string callsF = "int f(); extern \"C\" int start() { return f(); }";
  const std::string definesF = "int f() { return 1; }";
  const std::string twoDlls = "add_library(a SHARED a.cpp)\nadd_library(b SHARED b.cpp)\n"
                              "add_executable(app app.cpp)\n";
};

TEST_F(Routing, OfTwoDllsThatDefineANameTheOneOnTheLinkLineGetsIt) {
  build({{"a", definesF}, {"b", definesF}, {"app", callsF}},
        twoDlls + "target_link_libraries(app b)\n");
  EXPECT_EQ(apply().field("?f@", "module"), "b.dll");
  EXPECT_FALSE(exists("a.def"));
  EXPECT_TRUE(exitsWith(0, ninja()));
}

TEST_F(Routing, TwoDllsWithAnEqualClaimAreReported) {
  for (std::string line : {"", "target_link_libraries(app a b)\n"}) {
    build({{"a", definesF}, {"b", definesF}, {"app", callsF}}, twoDlls + line);
    JsonReport report = apply();
    EXPECT_EQ(report.verdictOf("?f@"), "ambiguous");
    EXPECT_THAT(report.field("?f@", "reason"), HasSubstr("a.dll, b.dll"));
    EXPECT_FALSE(exists("a.def") || exists("b.def"));
  }
  write("b.cpp", "__declspec(dllexport) " + definesF);
  EXPECT_TRUE(exitsWith(0, ninja()));
}

TEST_F(Routing, ASiblingsCodeIsExportedFromItAndNeverLinkedAgain) {
  build({{"a", "int g() { return 0; }"}, {"b", callsF}, {"s", definesF}, {"app", callsF}},
        twoDlls + "add_library(s STATIC s.cpp)\ntarget_link_libraries(b PRIVATE s)\n"
                  "target_link_libraries(app a)\n");
  JsonReport report = apply();
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_EQ(report.verdictOf("?f@"), "not-on-link-line");
  EXPECT_EQ(report.field("?f@", "provider"), "build/b.lib");
  EXPECT_EQ(report.field("?f@", "advice"), "Add b to the target_link_libraries of app.");
  expectCuredBy("target_link_libraries(app b)");
}

TEST_F(Routing, AStaticLibraryThatNoDllHoldsIsOfferedAsItIs) {
  build({{"s", definesF}, {"app", callsF}},
        "add_library(s STATIC s.cpp)\nadd_executable(app app.cpp)\n");
  EXPECT_EQ(apply().field("?f@", "advice"), "Add s to the target_link_libraries of app.");
  expectCuredBy("target_link_libraries(app s)");
}

TEST_F(Routing, ADllIsNotToldToLinkWithOneThatLinksWithIt) {
  build({{"a", callsF}, {"b", definesF}, {"app", "extern \"C\" int start() { return 0; }"}},
        twoDlls + "target_link_libraries(b a)\n");
  EXPECT_THAT(apply().field("?f@", "advice"), HasSubstr("Move the definition into a.dll"));
  EXPECT_FALSE(exists("b.def"));
}

TEST_F(Routing, AnObjectOfAnotherProgramIsNamed) {
  build({{"f", definesF}, {"app", callsF}},
        "add_executable(other app.cpp f.cpp)\nadd_executable(app app.cpp)\n");
  JsonReport report = apply();
  EXPECT_EQ(report.verdictOf("?f@"), "not-linked");
  EXPECT_EQ(report.field("?f@", "defined_in"), "build/CMakeFiles/other.dir/f.cpp.obj");
  expectCuredBy("target_sources(app PRIVATE f.cpp)");
}

TEST_F(Routing, DllimportCannotReachAStaticLibrary) {
  build({{"s", definesF}, {"app", "#ifndef S_STATIC\n__declspec(dllimport)\n#endif\n" + callsF}},
        "add_library(s STATIC s.cpp)\nadd_executable(app app.cpp)\ntarget_link_libraries(app s)\n");
  EXPECT_EQ(apply().verdictOf("?f@"), "static-import");
  expectCuredBy("target_compile_definitions(app PRIVATE S_STATIC)");
}

TEST_F(Routing, ATwinAnywhereInTheBuildIsFound) {
  build({{"a", "int f(int) { return 1; }"}, {"b", ""}, {"app", callsF}},
        twoDlls + "target_link_libraries(app a)\n");
  EXPECT_EQ(apply().field("?f@", "candidates"), "?f@@YAHH@Z");
}

TEST_F(Routing, AMemberThatAnEntryBringsInMayFailTheDll) {
  build({{"a", "int g() { return 0; }"},
         {"b", ""},
         {"s", definesF + " int g() { return 2; }"},
         {"app", callsF}},
        twoDlls + "add_library(s STATIC s.cpp)\ntarget_link_libraries(a PRIVATE s)\n"
                  "target_link_libraries(app a)\n");
  JsonReport report = apply();
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.values("findings", "symbol", "id", "duplicate-symbol"),
              ElementsAre("?g@@YAHXZ"));
  EXPECT_THAT(report.values("findings", "message", "id", "unlinkable-member"),
              ElementsAre(HasSubstr("a.dll links without the new entries")));
  EXPECT_THAT(ninja().output, HasSubstr("duplicate symbol: int __cdecl g(void)"));
}

TEST_F(Routing, AStaleEntryFailsItsDllUntilItIsRepaired) {
  write("a.def", "EXPORTS\n    gone\n");
  build({{"a", definesF}, {"b", ""}, {"app", callsF}},
        twoDlls + "target_sources(a PRIVATE a.def)\ntarget_link_libraries(app a)\n");
  EXPECT_THAT(apply().values("findings", "line", "id", "stale-entry"), ElementsAre("3"));
  mustSucceed(defsmith({"fix", "--apply", "--repair"}));
  EXPECT_TRUE(exitsWith(0, ninja()));
}

TEST_F(Routing, AListThatTwoDllsShareIsLeftAlone) {
  write("both.def", "EXPORTS\n");
  build({{"a", definesF}, {"b", ""}, {"app", callsF}},
        twoDlls + "target_sources(a PRIVATE both.def)\ntarget_sources(b PRIVATE both.def)\n"
                  "target_link_libraries(app a)\n");
  EXPECT_THAT(apply().field("?f@", "reason"), HasSubstr("both.def, with b.dll"));
  EXPECT_EQ(read("both.def"), "EXPORTS\n");
}

TEST_F(Routing, ALibraryMayHaveTheNameOfAProgram) {
  build({{"s", definesF},
         {"d", "int g() { return 1; }"},
         {"app", "int f(), g(); extern \"C\" int start() { return f() + g(); }"}},
        "add_executable(s app.cpp)\nadd_library(static STATIC s.cpp)\n"
        "add_executable(d app.cpp)\nadd_library(shared SHARED d.cpp)\n"
        "set_target_properties(static PROPERTIES OUTPUT_NAME s)\n"
        "set_target_properties(shared PROPERTIES OUTPUT_NAME d)\n"
        "target_link_libraries(s static shared)\ntarget_link_libraries(d static shared)\n");
  mustSucceed(defsmith({"fix", "--relink"}));
  EXPECT_TRUE(exitsWith(0, ninja()));
}

TEST_F(Routing, WithTheOptionsForOneDllABuildFolderShowsWhoseEachObjectIs) {
  build({{"a", "int g() { return 0; }"}, {"b", callsF}, {"s", definesF}, {"app", callsF}},
        twoDlls + "add_library(s STATIC s.cpp)\ntarget_link_libraries(b PRIVATE s)\n");
  JsonReport report(*this, {"fix", "--consumer", "build/CMakeFiles/app.dir", "--library",
                            "build/CMakeFiles/a.dir", "--search", "build"});
  EXPECT_EQ(report.verdictOf("?f@"), "other-dll");
  mustSucceed(shell("rm build/*.dll"));
  expectRefusal(
      {"fix", "--consumer", "build/CMakeFiles/app.dir", "--library", "build", "--def", "x.def"},
      "several DLLs (a.dll, b.dll)");
}

TEST_F(Routing, ABuildFolderAsTheLibraryStandsForTheLinkOfOneDll) {
  build({{"a", definesF}, {"b", "int g() { return 0; }"}, {"app", callsF}},
        twoDlls + "target_link_libraries(app a)\n");
  for (const Strings &choice : {Strings{"--target", "a"}, {"--name", "a"}, {"--target", "a.dll"}})
    EXPECT_THAT(JsonReport(*this, Strings{"def", "--all", "--library", "build"} + choice)
                    .values("exports", "name"),
                ElementsAre("?f@@YAHXZ"));
  expectRefusal({"def", "--all", "--library", "build", "--target", "c"}, "a.dll, b.dll");

  mustSucceed(defsmith({"fix", "--apply"}));
  mustSucceed(ninja());
  EXPECT_EQ(JsonReport(*this, {"why", "f", "--library", "build"}).verdictOf("?f@"), "exported");
  // Only the build's own options keep the runtime, which is not here, out of this link.
  EXPECT_TRUE(exitsWith(0, defsmith({"relink", "--library", "build", "--target", "a"})));
}

TEST_F(Routing, ALogOfAnotherProjectIsExplainedAndTheBuildNearbyIsLeftAlone) {
  build({{"a", definesF}, {"b", ""}, {"app", callsF}}, twoDlls + "target_link_libraries(app a)\n");
  write("pasted.txt", "net.obj : error LNK2001: unresolved external symbol __imp_WSAStartup\n");
  auto before = snapshot();
  JsonReport report(*this, {"fix", "pasted.txt", "--apply"});
  EXPECT_EQ(report.field("WSAStartup", "provider"), "ws2_32.lib");
  EXPECT_THAT(report.result.output, HasSubstr("build shows none of the log's missing symbols"));
  EXPECT_TRUE(snapshot() == before);

  write("own.txt", "app.cpp.obj : error LNK2001: unresolved external symbol ?f@@YAHXZ\n");
  EXPECT_TRUE(exitsWith(0, defsmith({"fix", "own.txt", "--apply"})));
  EXPECT_TRUE(exitsWith(0, ninja()));
}

TEST_F(Routing, AGeneratedListLeavesNoTemporaryFile) {
  build({{"a", definesF}, {"b", ""}, {"app", callsF}},
        "set(CMAKE_WINDOWS_EXPORT_ALL_SYMBOLS ON)\n" + twoDlls + "target_link_libraries(app a)\n");
  write("temporary/kept", "");
  mustSucceed(run({defsmithProgram(), "fix"}, {"TMPDIR=" + path("temporary")}));
  EXPECT_THAT(namesInFolder(path("temporary")), ElementsAre("kept"));
}

TEST_F(Routing, AListThatIsOnlyALinkerFlagIsNotTakenForACureUntilTheRelink) {
  write("a.def", "EXPORTS\n");
  build({{"a", definesF}, {"b", ""}, {"app", callsF}},
        twoDlls + "target_link_options(a PRIVATE /DEF:${CMAKE_SOURCE_DIR}/a.def)\n"
                  "target_link_libraries(app a)\n");
  mustSucceed(run({"cmake", "-S.", "-Bmake", "--toolchain", "toolchain.cmake"}));
  run({"make", "-C", "make", "-k", "-i"});
  for (std::string folder : {"build", "make"}) {
    JsonReport report(*this, {"fix", folder, "--apply"});
    EXPECT_TRUE(exitsWith(1, report.result));
    EXPECT_THAT(report.findingIds(), ElementsAre("unwired-list"));
    EXPECT_NE(run({"cmake", "--build", folder}).exitCode, 0);
    mustSucceed(defsmith({"fix", folder, "--relink"}));
    EXPECT_TRUE(exitsWith(0, run({"cmake", "--build", folder})));
  }
}

TEST_F(Routing, AListThatIsGeneratedAmongTheSourcesIsLeftAlone) {
  write("a.def.in", "EXPORTS\n");
  build({{"a", definesF}, {"b", ""}, {"app", callsF}},
        twoDlls + "configure_file(a.def.in ${CMAKE_SOURCE_DIR}/a.def)\n"
                  "target_sources(a PRIVATE a.def)\ntarget_link_libraries(app a)\n");
  EXPECT_TRUE(exitsWith(1, apply().result));
  EXPECT_EQ(read("a.def"), "EXPORTS\n");
}

TEST_F(Routing, AnImportThatAnOptionForbidsFailsTheLink) {
  build({{"a", "int v = 1;"},
         {"b", ""},
         {"f", definesF},
         {"app", "__declspec(dllimport) int f(); __declspec(dllimport) extern int v;\n"
                 "extern \"C\" void __delayLoadHelper2() {}\n"
                 "extern \"C\" int start() { return f() + v; }"}},
        twoDlls + "target_sources(app PRIVATE f.cpp)\ntarget_link_libraries(app a)\n");
  mustSucceed(apply().result);
  std::string plain = read("CMakeLists.txt");
  for (auto [options, links] :
       {std::pair("/WX", false), {"/delayload:a.dll", false}, {"/WX /ignore:4217", true}}) {
    write("CMakeLists.txt", plain + fmt::format("target_link_options(app PRIVATE {})\n", options));
    EXPECT_TRUE(exitsWith(!links, ninja())) << options;
    EXPECT_EQ(apply().findingIds(), links ? Strings() : Strings{"refused-import"}) << options;
  }
}

TEST_F(Routing, AnExportThatTakesAStaticLibrarysPlaceOrIsOnlyInlineIsTold) {
  build({{"a", "inline int f() { return 1; } int g() { return f(); }"},
         {"b", ""},
         {"s", "int f() { return 2; }"},
         {"app", callsF}},
        twoDlls + "add_library(s STATIC s.cpp)\ntarget_link_libraries(app a)\n"
                  "add_executable(other app.cpp)\ntarget_link_libraries(other a s)\n");
  EXPECT_TRUE(exitsWith(2, runWindows({"build/other.exe"})));
  JsonReport report = apply();
  EXPECT_THAT(report.values("findings", "message", "id", "duplicate-symbol"),
              ElementsAre(HasSubstr("other.exe takes from a DLL what it took from build/s.lib")));
  EXPECT_THAT(report.result.output, HasSubstr("Defined only inline or by a template: f."));
  mustSucceed(ninja());
  EXPECT_TRUE(exitsWith(1, runWindows({"build/other.exe"})));
}

TEST_F(Routing, AnAbsentRuntimeOffersOnlyItsWellKnownNames) {
  auto judge = [&](const std::string &code) {
    compile("app.c", "#pragma comment(lib, \"msvcrt\")\n" + code);
    write("app.rsp", "/out:app.exe /subsystem:console app.obj kernel32.lib");
    return JsonReport(*this, {"fix", "app.rsp"});
  };
  JsonReport known = judge("int puts(const char *); int main(void) { return puts(\"\"); }");
  EXPECT_TRUE(exitsWith(0, known.result));
  EXPECT_THAT(known.result.output, HasSubstr("well-known symbols: kernel32.lib, msvcrt.lib"));
  JsonReport unknown = judge("int kit_open(void); int main(void) { return kit_open(); }");
  EXPECT_TRUE(exitsWith(1, unknown.result));
  EXPECT_THAT(unknown.values("links", "status"), ElementsAre("unknown"));
  EXPECT_EQ(judge("int other(void) { return 0; }").verdictOf("main"), "entry-point");
  JsonReport absent = judge("#pragma comment(lib, \"zlib\")\nint main(void) { return 0; }");
  EXPECT_TRUE(exitsWith(1, absent.result));
  EXPECT_THAT(absent.findingIds(), ElementsAre("missing-input"));
  // The link names this one itself, and no build does so by default.
  judge("int main(void) { return 0; }");
  append("app.rsp", " ws2_32.lib");
  EXPECT_TRUE(exitsWith(1, defsmith({"fix", "app.rsp"})));
}

TEST_F(Routing, ThousandsOfSymbolsInManyDllsFitAScreen) {
  std::map<std::string, std::string> sources{{"app", "extern \"C\" int start() { return 0; }\n"}};
  std::string targets = "add_executable(app app.cpp)\n";
  for (int dll = 0; dll < 12; ++dll) {
    targets +=
        fmt::format("add_library(d{0} SHARED d{0}.cpp)\ntarget_link_libraries(app d{0})\n", dll);
    for (int i = 0; i < 200; ++i) {
      sources[fmt::format("d{}", dll)] +=
          fmt::format("int f{0}_{1}() {{ return 0; }} int v{0}_{1};\n", dll, i);
      sources["app"] +=
          fmt::format("int f{0}_{1}(), gone{0}_{1}(); extern int v{0}_{1}; int "
                      "use{0}_{1}() {{ return f{0}_{1}() + gone{0}_{1}() + v{0}_{1}; }}\n",
                      dll, i);
    }
  }
  build(sources, targets);
  std::string text = defsmith({"fix"}).output;
  EXPECT_LE(StringRef(text).count('\n'), 45U) << text;
  EXPECT_EQ(StringRef(text).count("2,400"), 3U) << text;
}

} // namespace
} // namespace defsmith::test
