// What a log alone must be enough for, and what it must not be taken for.

#include "harness/json_report.h"

namespace defsmith::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class FromALog : public WorkspaceTest {
protected:
  JsonReport fix(StringRef log) const {
    write("link.log", log);
    return {*this, {"fix", "--log", "link.log", "--library", "lib.obj", "--def", "new.def"}};
  }
};

TEST_F(FromALog, AnotherMachineShowsInPointersUnderscoresAndConventions) {
  const std::pair<const char *, const char *> functions[] = {
      {"int f(char *)", "f(0)"},
      {"extern \"C\" int f()", "f()"},
      {"extern \"C\" int __stdcall f(int)", "f(1)"}};
  for (auto [consumer, library] :
       {std::pair(Machine::X86, Machine::X64), {Machine::X64, Machine::X86}}) {
    for (auto [declaration, call] : functions) {
      SCOPED_TRACE(fmt::format("{} for {}", declaration, machineName(consumer)));
      machine = library;
      compile("lib.cpp", fmt::format("{} {{ return 1; }}", declaration));
      machine = consumer;
      compile("app.cpp",
              fmt::format("{}; extern \"C\" int start() {{ return {}; }}", declaration, call));
      JsonReport report = fix(linkProgram("app.exe", {"app.obj", "/demangle:no"}).errors);
      EXPECT_THAT(report.findingIds(), ElementsAre("machine-mismatch"));
      EXPECT_THAT(report.values("symbols", "cause"), ElementsAre("machine"));
    }
  }
  EXPECT_FALSE(exists("new.def"));
}

TEST_F(FromALog, NoEntryIsWrittenWhereTheLinkerNamesAnotherMachine) {
  compile("lib.cpp", "int f(int) { return 1; }");
  JsonReport report =
      fix("a.obj : error LNK2001: unresolved external symbol \"int __cdecl f(int)\" (?f@@YAHH@Z)\n"
          "m.lib : warning LNK4272: library machine type 'x64' conflicts with target machine type "
          "'x86'\n");
  EXPECT_THAT(report.findingIds(), Each("machine-mismatch"));
  EXPECT_EQ(report.field("?f@@YAHH@Z", "cause"), "machine");
  EXPECT_FALSE(exists("new.def"));
}

TEST_F(FromALog, ANameOfTheLibrarysWidthOutweighsOtherSigns) {
  compile("lib.cpp", "int g(char *) { return 1; } extern \"C\" int foo() { return 1; }");
  for (const char *other : {"a.obj : error LNK2001: unresolved external symbol _foo",
                            "b.obj : error LNK2001: unresolved external symbol _WinMain@16",
                            "2>z.lib : warning LNK4272: library machine type 'x64' conflicts with "
                            "target machine type 'x86'"}) {
    write("new.def", "");
    JsonReport report = fix(fmt::format("a.obj : error LNK2001: unresolved external symbol \"int "
                                        "__cdecl g(char *)\" (?g@@YAHPEAD@Z)\n{}",
                                        other));
    EXPECT_EQ(report.verdictOf("?g@@YAHPEAD@Z"), "add-export") << other;
  }
  EXPECT_THAT(fix("my.def : error LNK2001: unresolved external symbol _Bar@8").findingIds(),
              ElementsAre("stale-entry"));
}

TEST_F(FromALog, AHiddenCNameIsNotReplacedByItsNeighbour) {
  compile("lib.cpp", "int bar() { return 1; } extern \"C\" int referenced() { return 1; }");
  for (StringRef sentence :
       {"无法解析的外部符号 ***@***.***，函数 \"int __cdecl bar(void)\" (?bar@@YAHXZ) "
        "中引用了该符号",
        "unresolved external symbol ***@***.*** referenced in function main",
        "unresolved external symbol [email protected] referenced in function main",
        "unresolved external symbol gr\xF6\xDF\x65 referenced in function main"}) {
    JsonReport report = fix("a.obj : error LNK2019: " + sentence.str());
    EXPECT_THAT(report.values("symbols", "verdict"), ElementsAre("unverified")) << sentence.str();
  }
  EXPECT_FALSE(exists("new.def"));
}

TEST_F(FromALog, ACNameMayBeInAnyScript) {
  compile("lib.c", "int größe(void) { return 1; } int 大小(void) { return 2; }");
  compile("app.c", "int größe(void), 大小(void); int start(void) { return größe() + 大小(); }");
  JsonReport report = fix(linkProgram("app.exe", {"app.obj"}).errors);
  EXPECT_THAT(report.namesWith("add-export"), ElementsAre("größe", "大小"));
  mustSucceed(linkDll("lib.dll", {"lib.obj", "/def:new.def"}));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "lib.lib"})));
  write("new.def", "");
  EXPECT_THAT(fix("a.obj : error LNK2019: unresolved external symbol größe referenced in function "
                  "main")
                  .namesWith("add-export"),
              ElementsAre("größe"));
}

TEST_F(FromALog, ManagedThunksAndMarkdownStandForTheNativeName) {
  compile("lib.cpp", "namespace m { int f(int) { return 1; } } extern \"C\" { int m_c() { return "
                     "1; } int m_d() { return 1; } }");
  JsonReport report = fix(R"x(
a.obj : error LNK2001: unresolved external symbol "int __cdecl m::f(int)" (?f@m@@$$FYAHH@Z)
a.obj : error LNK2001: unresolved external symbol "extern "C" int __cdecl m_c(void)" (?m_c@@$$J0YAHXZ)
a.obj : error LNK2019: unresolved external symbol **imp**m_d referenced in function main)x");
  EXPECT_THAT(report.namesWith("add-export"),
              testing::ElementsAreArray(externalNames("--defined-only", {"lib.obj"})));
}

TEST_F(FromALog, ALinkThatFailedForAnotherReasonLeavesSomethingToDo) {
  compile("lib.cpp", "int f(int) { return 1; }");
  JsonReport report = fix("LINK : fatal error LNK1104: cannot open file 'x.lib'");
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.values("symbols", "name"), IsEmpty());
}

TEST_F(FromALog, WhyTakesTheLinkersOwnWordsAndSaysWhenItGuesses) {
  compile("lib.cpp", "namespace m { int g() { return 1; } }");
  for (const char *query : {"\"int __cdecl m::g(void)\" (?g@m@@YAHXZ)", "(?g@m@@YAHXZ)"})
    EXPECT_THAT(JsonReport(*this, {"why", query, "--library", "lib.obj"}).namesWith("add-export"),
                ElementsAre("?g@m@@YAHXZ"));
  EXPECT_THAT(defsmith({"why", "m::g(int)", "--library", "lib.obj"}).output,
              HasSubstr("Nothing here is exactly m::g(int)"));
}

} // namespace
} // namespace defsmith::test
