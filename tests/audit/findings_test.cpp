// Each finding with its fault planted, and the sound builds that look like faults.

#include "fixture.h"

namespace defsmith::test {
namespace {

constexpr const char *plain = R"(
  extern "C" { int open_it() { return 1; } int close_it() { return 2; } int count = 3; }
  namespace kit { int run(int) { return 4; } int stop() { return 5; } int level = 6; })";
const std::string runInt = "?run@kit@@YAHH@Z";
const std::string runLong = "?run@kit@@YAH_J@Z";
const std::string stop = "?stop@kit@@YAHXZ";
const std::string level = "?level@kit@@3HA";

using Sound = AuditTest;

TEST_F(Sound, PrivateNonameAliasesForwardersAndDllexportOnEachMachine) {
  for (Machine target : {Machine::X64, Machine::X86, Machine::Arm64}) {
    SCOPED_TRACE(machineName(target).str());
    machine = target;

    build("a", R"(
      extern "C" {
      int hidden() { return 1; } int numbered() { return 2; } int both() { return 3; }
      int pinned() { return 4; } int inner() { return 5; } int value = 6;
      int __stdcall bare(int) { return 7; } int __stdcall aliased(int) { return 8; }
      int __fastcall quick(int) { return 9; }
      __declspec(dllexport) int __stdcall marked(int) { return 10; }
      __declspec(dllexport) int marked_value = 11;
      }
      int cxx_by_identifier(int) { return 12; }
      struct __declspec(dllexport) Widget { virtual int size(); }; int Widget::size() { return 13; })",
          "hidden PRIVATE\nnumbered @40 NONAME\nboth @41 NONAME PRIVATE\npinned @7\n"
          "outer=inner\nvalue DATA\nbare\nalias=aliased\nquick\ncxx_by_identifier\n"
          "nap=kernel32.Sleep\n");
    Strings pair{"a.dll", "--implib", "a.lib", "--def", "a.def"};
    for (const Strings &more : {Strings{},
                                {"--library", "a.obj"},
                                {"--baseline", "a.dll"},
                                {"--baseline", "a.lib"},
                                {"--baseline", "a.def"}}) {
      JsonReport report = audit(pair + more);
      EXPECT_THAT(findingsOf(report), IsEmpty()) << report.result.output;
      // Each baseline notes that layouts were not compared. Only a DLL leaves more to note: it has
      // no names for two exports.
      EXPECT_EQ(report.root().getArray("notes")->size(),
                size_t(llvm::is_contained(more, "--baseline") + llvm::is_contained(more, "a.dll")));
      EXPECT_EQ(summaryOf(report, "ordinal_only"), "2");
      EXPECT_EQ(summaryOf(report, "forwarders"), "1");
    }
    // Without the list, nothing shows that the two are PRIVATE.
    EXPECT_TRUE(exitsWith(0, audit({"a.dll", "--implib", "a.lib"}).result));
    EXPECT_THAT(findingsOf(audit({"a.dll", "--baseline", "a.lib"})), IsEmpty());
  }
}

TEST_F(Sound, MergedSections) {
  compile("a.cpp", R"(extern "C" { int f() { return 1; } int v = 2; extern const int c = 3; }
                      extern const int table = 4;)");
  for (const Strings &flags :
       {Strings{"/merge:.rdata=.text"}, {"/merge:.data=.text", "/section:.text,RWE"}}) {
    link("a", "a.obj", "f\nv DATA\nc DATA\n?table@@3HB DATA\n", flags);
    EXPECT_THAT(findingsOf(audit({"a.dll", "--implib", "a.lib", "--def", "a.def"})), IsEmpty());
  }
  link("a", "a.obj", "c\n?table@@3HB\n", {"/merge:.rdata=.text"});
  EXPECT_THAT(findingsOf(audit({"a.dll", "--implib", "a.lib"})),
              ElementsAre("data-as-code error ?table@@3HB a.lib"));
  EXPECT_THAT(findingsOf(audit({"a.dll", "--implib", "a.lib", "--library", "a.obj"})),
              ElementsAre("data-as-code error ?table@@3HB a.lib", "data-as-code error c a.lib"));
}

TEST_F(Sound, MinGwPair) {
  write("a.c", "int f(void) { return 1; } int v = 2; const int c = 3;");
  mustSucceed(run({"x86_64-w64-mingw32-gcc-posix", "-shared", "a.c", "-o", "a.dll",
                   "-Wl,--out-implib,liba.dll.a,--output-def,a.def"}));
  JsonReport report = audit({"a.dll", "--implib", "liba.dll.a", "--def", "a.def"});
  EXPECT_THAT(findingsOf(report), IsEmpty());
  EXPECT_EQ(summaryOf(report, "data"), "2");
}

TEST_F(Sound, ExeWithExportsAndDllWithNone) {
  compile("a.cpp", R"(extern "C" __declspec(dllexport) int start() { return 0; })");
  mustSucceed(linkProgram("a.exe", {"a.obj"}));
  write("a.def", "NAME a\nEXPORTS\nstart\n");
  JsonReport program = audit({"a.exe", "--implib", "a.lib", "--def", "a.def"});
  EXPECT_THAT(findingsOf(program), IsEmpty());
  EXPECT_EQ(summaryOf(program, "headroom"), "65531");

  build("none", "int f() { return 0; }", "");
  CommandResult empty = defsmith({"audit", "none.dll", "--def", "none.def", "--html", "none.html"});
  EXPECT_TRUE(exitsWith(0, empty));
  EXPECT_THAT(empty.output, HasSubstr("Exports    none"));
}

using Planted = AuditTest;

TEST_F(Planted, WrongDataTagsAreReportedOnceAtTheirSource) {
  build("a", plain, "count\nopen_it DATA\n");
  EXPECT_THAT(findingsOf(audit({"a.dll", "--implib", "a.lib"})),
              ElementsAre("data-as-code error count a.lib", "code-as-data error open_it a.lib"));
  for (const Strings &more : {Strings{}, {"--library", "a.obj"}})
    EXPECT_THAT(
        findingsOf(audit(Strings{"a.dll", "--implib", "a.lib", "--def", "a.def"} + more)),
        ElementsAre("data-as-code error count a.def:2", "code-as-data error open_it a.def:3"));
  write("a.def", "EXPORTS\ncount DATA\nopen_it\n");
  EXPECT_THAT(findingsOf(audit({"a.dll", "--implib", "a.lib", "--def", "a.def"})),
              ElementsAre("data-as-code error count a.lib", "code-as-data error open_it a.lib"));
}

TEST_F(Planted, StaleEntryWithItsTwin) {
  build("a", plain, runInt + "\n");
  write("a.def", "EXPORTS\n" + runLong + "\n");
  JsonReport report = audit({"a.dll", "--def", "a.def", "--library", "a.obj"});
  EXPECT_THAT(findingsOf(report), ElementsAre("stale-entry error " + runLong + " a.def:2"));
  EXPECT_THAT(report.values("findings", "candidates"), ElementsAre(runInt));
}

TEST_F(Planted, ImportLibraryOfAnotherBuild) {
  build("old/a", plain, "open_it\nclose_it\n");
  link("more/a", "old/a.obj", "open_it\nclose_it\ncount DATA\n" + stop + "\n");
  link("less/a", "old/a.obj", "open_it\n");
  link("b", "old/a.obj", "open_it\nclose_it\n");
  JsonReport fewer = audit({"less/a.dll", "--implib", "old/a.lib"});
  EXPECT_THAT(findingsOf(fewer), ElementsAre("implib-drift error close_it old/a.lib"));
  EXPECT_TRUE(exitsWith(1, fewer.result));
  EXPECT_THAT(findingsOf(audit({"more/a.dll", "--implib", "old/a.lib"})),
              ElementsAre("implib-drift error " + stop + " old/a.lib",
                          "implib-drift warning count old/a.lib"));
  EXPECT_THAT(findingsOf(audit({"more/a.dll", "--implib", "old/a.lib", "--def", "more/a.def"})),
              ElementsAre("implib-drift error " + stop + " old/a.lib",
                          "implib-drift error count old/a.lib"));
  EXPECT_THAT(findingsOf(audit({"old/a.dll", "--implib", "b.lib"})),
              ElementsAre("implib-drift error b.lib"));

  copyIn(path("b.dll"), "renamed.dll");
  CommandResult renamed = defsmith({"audit", "renamed.dll", "--implib", "b.lib"});
  EXPECT_TRUE(exitsWith(0, renamed));
  EXPECT_THAT(renamed.output, HasSubstr("must be called b.dll"));
}

TEST_F(Planted, OrdinalThatReachesAnotherFunction) {
  build("old/a", plain, "open_it @1 NONAME\n");
  link("a", "old/a.obj", "close_it @1\n");
  EXPECT_THAT(audit({"a.dll", "--implib", "old/a.lib"}).values("findings", "message"),
              ElementsAre(HasSubstr("open_it as ordinal 1, which in a.dll is close_it")));
}

TEST_F(Planted, ListThatTheDllDoesNotBearOut) {
  build("a", plain, "open_it @1\nclose_it @2\ncount @3 DATA\nnap=kernel32.Sleep\n");
  write("b.def", "LIBRARY b\nEXPORTS\nopen_it @9\nclose_it PRIVATE\ncount @3 NONAME DATA\n"
                 "nap=kernel32.SleepEx\nadded\n");
  EXPECT_THAT(findingsOf(audit({"a.dll", "--def", "b.def", "--implib", "a.lib"})),
              ElementsAre("implib-drift error b.def", "implib-drift error open_it b.def:3",
                          "implib-drift error close_it b.def:4", "implib-drift error count b.def:5",
                          "implib-drift error nap b.def:6", "implib-drift error added b.def:7"));
}

TEST_F(Planted, ObjectsNewerThanTheDll) {
  build("a", plain, "open_it\nclose_it\n");
  compile("a.cpp", R"(extern "C" { int open_it() { return 1; }
                                   __declspec(dllexport) int added() { return 2; } })");
  JsonReport report = audit({"a.dll", "--library", "a.obj"});
  EXPECT_THAT(findingsOf(report), ElementsAre("implib-drift error added a.obj"));
  EXPECT_THAT(at(*report.root().get("notes"), "0"), HasSubstr("close_it"));
}

TEST_F(Planted, ArgumentFileSuppliesTheListAndTheImportLibrary) {
  build("a", plain, "count\n");
  write("a.rsp", "/dll\n/out:a.dll\n/implib:a.lib\n/def:a.def\na.obj\n");
  EXPECT_THAT(findingsOf(audit({"a.dll", "--library", "a.rsp"})),
              ElementsAre("data-as-code error count a.def:2"));
}

TEST_F(Planted, FilesOfAnotherMachine) {
  build("a", plain, "open_it\n");
  machine = Machine::X86;
  build("x86/a", plain, "open_it\n");
  compile("app.cpp", R"(extern "C" { int open_it(); int start() { return open_it(); } })");
  mustSucceed(linkProgram("app.exe", {"app.obj", "x86/a.lib"}));
  for (auto [option, file] : {std::pair("--implib", "x86/a.lib"),
                              {"--baseline", "x86/a.dll"},
                              {"--library", "x86/a.obj"},
                              {"--consumer", "app.obj"},
                              {"--consumer", "app.exe"}})
    EXPECT_THAT(findingsOf(audit({"a.dll", option, file})),
                ElementsAre(std::string("machine-mismatch error ") + file));
}

TEST_F(Planted, DebugConsumerOfAReleaseDll) {
  for (const std::string stem : {"vcruntime140", "vcruntime140d"})
    build(stem, R"(extern "C" int in_runtime() { return 0; })", "in_runtime\n");
  build("a", R"(extern "C" { int in_runtime(); int open_it() { return in_runtime(); } })",
        "open_it\n", {"vcruntime140.lib"});
  compile("app.cpp", R"(#pragma detect_mismatch("RuntimeLibrary", "MDd_DynamicDebug")
    extern "C" { int in_runtime(), open_it(); int start() { return in_runtime() + open_it(); } })");
  mustSucceed(linkProgram("debug.exe", {"app.obj", "a.lib", "vcruntime140d.lib"}));
  mustSucceed(linkProgram("release.exe", {"app.obj", "a.lib", "vcruntime140.lib"}));
  EXPECT_THAT(findingsOf(audit({"a.dll", "--consumer", "release.exe", "debug.exe"})),
              ElementsAre("runtime-mismatch error debug.exe"));
  EXPECT_THAT(findingsOf(audit({"a.dll", "--consumer", "app.obj"})),
              ElementsAre("runtime-mismatch error app.obj"));
}

TEST_F(Planted, LinkedConsumersImportWhatIsGone) {
  build("old/a", plain, "open_it\nclose_it @9 NONAME\n" + runInt + "\n");
  compile("app.cpp", R"(namespace kit { int run(int); }
    extern "C" { int open_it(), close_it(); int start() { return open_it() + close_it() + kit::run(0); } })");
  mustSucceed(linkProgram("app.exe", {"app.obj", "old/a.lib"}));
  link("front", "old/a.obj", "go=a.gone\n");
  build("a", R"(extern "C" { int open_it() { return 1; } int spare() { return 2; } }
                namespace kit { int run(long long) { return 3; } })",
        "open_it\nspare\n" + runLong + "\n");
  EXPECT_THAT(findingsOf(audit({"old/a.dll", "--consumer", "app.exe"})), IsEmpty());

  JsonReport report = audit({"a.dll", "--consumer", "app.exe", "front.dll"});
  EXPECT_THAT(findingsOf(report),
              UnorderedElementsAre("missing-import error app.exe",
                                   "missing-import error " + runInt + " app.exe",
                                   "missing-import error gone front.dll"));
  EXPECT_THAT(report.values("findings", "candidates", "symbol", runInt), ElementsAre(runLong));
  EXPECT_EQ(summaryOf(report, "unused"), R"([")" + runLong + R"(","spare"])");
}

TEST_F(Planted, ObjectsNeedWhatIsNotExported) {
  build("a", plain, "open_it\nclose_it PRIVATE\n" + runInt + "\n" + level + " DATA\n");
  compile("app.cpp", R"(namespace kit { int stop(), run(long long); extern int level; }
    namespace other { int helper(); }
    extern "C" { int open_it(), close_it(), GetTickCount();
      int start() { return open_it() + close_it() + GetTickCount() + kit::stop() + kit::run(0) +
                           kit::level + other::helper(); } })");
  JsonReport alone = audit({"a.dll", "--def", "a.def", "--consumer", "app.obj"});
  EXPECT_THAT(alone.values("findings", "symbol", "id", "missing-import"),
              ElementsAre(runLong, stop, "close_it"));
  EXPECT_THAT(alone.values("symbols", "verdict"), ElementsAre("needs-dllimport"));
  EXPECT_EQ(summaryOf(alone, "unused"), R"([")" + runInt + R"("])");

  JsonReport informed =
      audit({"a.dll", "--def", "a.def", "--consumer", "app.obj", "--library", "a.obj"});
  EXPECT_THAT(informed.values("findings", "symbol"), ElementsAre(stop, "close_it"));
  EXPECT_EQ(informed.verdictOf(runLong), "mismatch");
}

TEST_F(Planted, ChangesSinceEachKindOfBaseline) {
  build("old/a", plain, "open_it @1 NONAME\nclose_it\ncount DATA\n" + runInt + "\n" + stop + "\n");
  build("a", R"(extern "C" { int open_it() { return 1; } int count() { return 2; } int added; }
                namespace kit { int run(long long) { return 3; } int stop() { return 4; } })",
        "open_it @20 NONAME\ncount\nadded DATA\n" + runLong + "\n" + stop + "\n");
  for (const char *baseline : {"old/a.lib", "old/a.def"}) {
    JsonReport report = audit({"a.dll", "--def", "a.def", "--baseline", baseline});
    EXPECT_THAT(report.values("findings", "message", "id", "removed-export"),
                UnorderedElementsAre(HasSubstr("open_it had ordinal 1 in the baseline, and has 20"),
                                     HasSubstr("close_it is in the baseline, and not in a.dll"),
                                     HasSubstr("count was data in the baseline, and is code"),
                                     HasSubstr("kit::run(int) has changed")));
    EXPECT_THAT(report.values("findings", "candidates", "symbol", runInt), ElementsAre(runLong));
    EXPECT_EQ(summaryOf(report, "added"), "1");
  }
  // `stop` has another ordinal too, but one that the linker chose.
  EXPECT_THAT(audit({"a.dll", "--baseline", "old/a.dll"}).values("findings", "symbol"),
              UnorderedElementsAre("null", "close_it", "count", runInt));
}

TEST_F(Planted, OtherParametersBehindTheSameName) {
  machine = Machine::X86;
  build("old/a", R"(extern "C" int __stdcall s(int) { return 0; } int t(int) { return 0; })",
        "s\nt\n");
  build("a", R"(extern "C" int __stdcall s(int, int) { return 0; } int t(char) { return 0; })",
        "s\nt\n");
  JsonReport report = audit({"a.dll", "--implib", "a.lib", "--baseline", "old/a.lib"});
  EXPECT_THAT(report.values("findings", "candidates", "id", "removed-export"),
              UnorderedElementsAre("_s@8", "?t@@YAHD@Z"));
  EXPECT_THAT(defsmith({"audit", "a.dll", "--baseline", "old/a.lib"}).output,
              HasSubstr("2 exports without the decoration"));
}

TEST_F(Planted, SwappedOrdinalsWithoutNames) {
  build("old/a", plain, "open_it @1 NONAME\nclose_it @2 NONAME\n");
  link("a", "old/a.obj", "open_it @2 NONAME\nclose_it @1 NONAME\n");
  for (const Strings &more : {Strings{"old/a.lib"}, {"old/a.dll", "--implib", "a.lib"}})
    EXPECT_THAT(defsmith(Strings{"audit", "a.dll", "--baseline"} + more).output,
                HasSubstr("Only the number of 2 ordinal-only exports was checked"));
  EXPECT_THAT(audit({"a.dll", "--implib", "a.lib", "--baseline", "old/a.lib"}).findingIds(),
              ElementsAre("removed-export", "removed-export"));
  EXPECT_THAT(
      audit({"a.dll", "--implib", "a.lib", "--def", "old/a.def"}).values("findings", "message"),
      UnorderedElementsAre(
          HasSubstr("disagree: ordinal 1 is open_it in old/a.def, and close_it here"),
          HasSubstr("disagree: ordinal 2 is close_it in old/a.def, and open_it here")));
}

TEST_F(Planted, RenamedSinceTheBaseline) {
  build("a", plain, "open_it\n");
  link("b", "a.obj", "open_it\n");
  write("a.def", "LIBRARY A\nEXPORTS\nopen_it\n");
  copyIn(path("a.dll"), "a-1.0.dll");
  for (const std::string baseline : {"a.dll", "a-1.0.dll", "a.lib", "a.def"}) {
    EXPECT_THAT(findingsOf(audit({"b.dll", "--baseline", baseline})),
                ElementsAre("removed-export error " + baseline));
    EXPECT_THAT(findingsOf(audit({"a.dll", "--baseline", baseline})), IsEmpty());
  }
  EXPECT_THAT(mustSucceed(defsmith({"audit", "a-1.0.dll", "--baseline", "a.lib"})).output,
              HasSubstr("only if it is called a.dll"));
}

TEST_F(Planted, WeakDefinitionUnderTheNameOfItsBody) {
  build("a",
        R"(extern "C" { __attribute__((weak)) int soft() { return 1; } int hard() { return 2; } })",
        "soft\nhard\n");
  compile("app.cpp", R"(extern "C" { int soft(); int start() { return soft(); } })");
  // Whether the fault is there depends on the version of lld-link.
  bool links = linkProgram("app.exe", {"app.obj", "a.lib"}).exitCode == 0;
  JsonReport report =
      audit({"a.dll", "--implib", "a.lib", "--def", "a.def", "--consumer", "app.obj"});
  EXPECT_EQ(report.values("findings", "symbol"), Strings(links ? 0 : 2, "soft"));
  EXPECT_THAT(report.values("findings", "advice"), testing::Each(HasSubstr("llvm-dlltool")));

  mustSucceed(
      run({llvmTool("llvm-lib"), "/def:a.def", "/name:a.dll", "/machine:x64", "/out:a.lib"}));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "a.lib"})));
  EXPECT_THAT(findingsOf(audit({"a.dll", "--implib", "a.lib"})), IsEmpty());
}

TEST_F(Planted, NeedlessExports) {
  build("a", R"(void operator delete(void *, unsigned long long) noexcept {}
                struct Base { virtual ~Base() {} }; void use() { Base base; }
                extern "C" { int _fltused; double half() { return 0.5; } })",
        "half\n??_GBase@@UEAAPEAXI@Z\n__real@3fe0000000000000 DATA\n??3@YAXPEAX_K@Z\n");
  for (const Strings &more : {Strings{}, {"--def", "a.def", "--library", "a.obj"}}) {
    JsonReport report = audit(Strings{"a.dll"} + more);
    EXPECT_THAT(report.values("findings", "symbol", "id", "should-not-export"),
                UnorderedElementsAre("??_GBase@@UEAAPEAXI@Z", "__real@3fe0000000000000",
                                     "??3@YAXPEAX_K@Z"));
    EXPECT_TRUE(exitsWith(0, report.result));
  }
  EXPECT_TRUE(exitsWith(1, defsmith({"audit", "a.dll", "--fail-on", "warning"})));
  EXPECT_THAT(defsmith({"audit", "a.dll", "--ignore", "should-not-export"}).output,
              testing::StartsWith("a.dll: no findings in its exports."));
}

TEST_F(Planted, UnreadableObjectInAFolder) {
  build("objects/a", plain, "open_it\n");
  write("objects/b.obj", "");
  EXPECT_THAT(audit({"objects/a.dll", "--library", "objects"}).findingIds(),
              ElementsAre("unreadable-member"));
}

TEST_F(Planted, HeadersThatDisagreeWithTheDll) {
  write("api.h", R"(#ifndef API
    #define API __declspec(dllimport)
    #endif
    namespace kit {
    API int stop();
    int unmarked();
    API int run(int);
    template <class T> struct Box { T get() { return T(); } };
    struct API Widget : Box<int> { virtual int size(); int id() { static int n; return ++n; } };
    struct API Point { int x; };
    inline int twice() { return 2 * run(1); }
    })");
  build("a", R"(#define API __declspec(dllexport)
    #include "api.h"
    int kit::run(int) { return 1; } int kit::Widget::size() { return 2; }
    extern "C" API int secret() { return 3; })",
        "");
  EXPECT_THAT(findingsOf(audit({"a.dll", "--header", "api.h"})),
              ElementsAre("not-exported error " + stop + " api.h:5",
                          "not-exported warning ?unmarked@kit@@YAHXZ api.h:6",
                          "undeclared-export warning secret a.dll"));
  write("broken.h", "#include <absent.h>\n");
  EXPECT_THAT(audit({"a.dll", "--header", "broken.h"}).findingIds(),
              ElementsAre("unparsed-header"));
}

TEST_F(Planted, WrongFilesAreRefusedByName) {
  build("a", plain, "open_it\n");
  auto before = snapshot();
  for (const auto &[arguments, words] : std::initializer_list<std::pair<Strings, const char *>>{
           {{"a.lib"}, "a.lib: "},
           {{"a.dll", "--implib", "a.def"}, "a.def: --implib takes an import library"},
           {{"a.dll", "--def", "a.lib"}, "a.lib: "},
           {{"a.dll", "--def", "absent.def"}, "absent.def: "},
           {{"a.dll", "--baseline", "a.obj"}, "a.obj: "},
           {{"a.dll", "--html", "a.def"}, "a.def: --html would replace"}}) {
    CommandResult result = defsmith(Strings{"audit"} + arguments);
    EXPECT_TRUE(exitsWith(2, result));
    EXPECT_THAT(result.errors, HasSubstr(words));
  }
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Planted, AnUndecoratedExportOfAnotherConvention) {
  machine = Machine::X86;
  build("a", R"(extern "C" int __stdcall k_f(int, int) { return 1; })", "k_f\n");
  compile("app.c", "int __stdcall k_f(int); int start(void) { return k_f(1); }");
  EXPECT_TRUE(exitsWith(1, linkProgram("app.exe", {"app.obj", "a.lib"})));
  EXPECT_EQ(audit({"a.dll", "--def", "a.def", "--library", "a.obj", "--consumer", "app.obj"})
                .verdictOf("_k_f@4"),
            "mismatch");
}

TEST_F(Planted, AHeaderThatSwapsAFunctionAndAVariable) {
  build("a", R"(extern "C" { int k_f() { return 1; } int k_v = 2; })", "k_f\nk_v DATA\n");
  write("a.h", R"(extern "C" { extern int k_f; int k_v(); })");
  REQUIRE_OR_SKIP(
      !StringRef(defsmith({"audit", "a.dll", "--header", "a.h"}).errors).contains("has no Clang"),
      "needs Clang");
  EXPECT_THAT(findingsOf(audit({"a.dll", "--header", "a.h"})),
              ElementsAre("data-as-code error k_v a.h:1", "code-as-data warning k_f a.h:1"));
}

} // namespace
} // namespace defsmith::test
