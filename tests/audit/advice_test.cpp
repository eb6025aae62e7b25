// Advice that must do no harm, and faults that must not pass.

#include "shipped_folder.h"

namespace defsmith::test {
namespace {

using Advice = ShippedFolder;

const auto keepsTheExport =
    testing::AllOf(Not(IsEmpty()),
                   testing::Each(Not(testing::ContainsRegex("[Rr]emove|Stop exporting|--repair"))));

TEST_F(Advice, NeverRemovesAnInstanceThatAConsumerImports) {
  std::string atomic = "namespace std { template <class T> struct atomic { T value; "
                       "T load() const { return value; } T take() { return value; } }; }";
  buildDll("icu", atomic + "template struct __declspec(dllexport) std::atomic<int>;", {});
  buildProgram("user",
               atomic + "extern template struct __declspec(dllimport) std::atomic<int>;"
                        "int run() { return std::atomic<int>{42}.load(); }",
               {"icu.lib"});
  EXPECT_THAT(audit({"icu.dll"}).values("findings", "advice"), testing::Each(HasSubstr("Remove")));
  // The one dllexport is for all the members, so none of them can go.
  for (const char *consumer : {"user.exe", "user.obj"}) {
    JsonReport report = audit({"icu.dll", "--consumer", consumer, "--fail-on", "warning"});
    EXPECT_TRUE(exitsWith(0, report.result));
    EXPECT_THAT(report.values("findings", "advice"), keepsTheExport);
  }
}

TEST_F(Advice, RemovesOnlyTheEntriesThatNoConsumerImports) {
  std::string used = "??_GBase@@UEAAPEAXI@Z";
  build("a", R"(void operator delete(void *, unsigned long long) noexcept {}
                struct Base { virtual ~Base() {} }; void use() { Base base; })",
        used + "\n??3@YAXPEAX_K@Z\n");
  compile("none.cpp", R"(extern "C" int start() { return 0; })");
  mustSucceed(linkProgram("user.exe", {"none.obj", "a.lib", "/include:" + used}));
  for (const Strings &more : {Strings{}, {"--library", "a.obj"}}) {
    JsonReport report = audit(Strings{"a.dll", "--def", "a.def", "--consumer", "user.exe"} + more);
    EXPECT_THAT(report.values("findings", "advice", "symbol", used), keepsTheExport);
    EXPECT_THAT(report.values("findings", "advice", "symbol", "??3@YAXPEAX_K@Z"),
                ElementsAre("Remove the entry, and relink."));
  }
}

TEST_F(Advice, KeepsAStaleEntryThatAConsumerImports) {
  write("kit.def", "EXPORTS\n?kit_open@@YAHXZ\n");
  compile("kit.cpp", "int other() { return 0; }");
  for (const char *consumer : {"app.exe", "app.obj"})
    EXPECT_THAT(
        audit({"kit.dll", "--def", "kit.def", "--library", "kit.obj", "--consumer", consumer})
            .values("findings", "advice", "id", "stale-entry"),
        keepsTheExport);
}

TEST_F(Advice, KeepsAnUndeclaredExportThatAConsumerImports) {
  write("kit.h", "");
  EXPECT_THAT(audit({"kit.dll", "--header", "kit.h", "--consumer", "app.exe"})
                  .values("findings", "advice", "id", "undeclared-export"),
              keepsTheExport);
}

TEST_F(Advice, AnImportLibraryThatOffersNothingIsAnError) {
  build("a", R"(extern "C" { int f() { return 42; } int g() { return 2; } })", "f\ng\n");
  compile("user.cpp", R"(extern "C" { int f(); int start() { return f(); } })");
  writeImportLibrary("a.dll", "");
  EXPECT_TRUE(exitsWith(1, linkProgram("user.exe", {"user.obj", "a.lib"})));
  JsonReport report = audit({"a.dll", "--implib", "a.lib"});
  EXPECT_THAT(findingsOf(report), ElementsAre("implib-drift error a.lib"));
  EXPECT_THAT(onlyFinding(report, "advice"), HasSubstr("`defsmith implib a.dll --out a.lib`"));
  unship("a.lib");
  mustSucceed(defsmith({"implib", "a.dll", "--out", "a.lib"}));
  EXPECT_TRUE(exitsWith(0, linkProgram("user.exe", {"user.obj", "a.lib"})));

  // A COM server's import library is empty on purpose.
  link("com", "a.obj", "DllGetClassObject=f PRIVATE\n");
  EXPECT_THAT(findingsOf(audit({"com.dll", "--implib", "com.lib"})), IsEmpty());
}

TEST_F(Advice, FixBlamesNoLinkForWhatALinkedProgramImports) {
  mustSucceed(linkDll("bin/kit.dll", {"base.obj", "/implib:unused.lib"}));
  JsonReport report(*this, {"fix", "--consumer", "bin/app.exe", "--exports", "bin/kit.dll"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_EQ(report.verdictOf("kit_open"), "not-offered");
  EXPECT_THAT(report.field("kit_open", "advice"),
              HasSubstr("Ship the DLL that the program was linked against"));
}

} // namespace
} // namespace defsmith::test
