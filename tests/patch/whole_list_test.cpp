// `def --header` where the headers or their flags could make the list short.

#include "def/lists.h"

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class WholeList : public WorkspaceTest {
protected:
  void SetUp() override { compile("kit.cpp", "int a() { return 1; } int b() { return 2; }"); }

  JsonReport def(const std::string &header, const Strings &more = {}) const {
    return {*this,
            Strings{"def", "--library", "kit.obj", "--def", "kit.def", "--header", header} + more};
  }

  /// The list must have exactly what llvm-nm shows the object to define.
  void expectWholeList(const JsonReport &report) const {
    EXPECT_TRUE(exitsWith(0, report.result));
    EXPECT_EQ(namesIn(read("kit.def")), externalNames("--defined-only", {"kit.obj"}));
  }
};

TEST_F(WholeList, AnUmbrellaStandsForItsLibrarysHeadersAndNoOthers) {
  write("include/kit/all.h", "#define IN_ALL\nextern \"C++\" {\n#include \"kit/a.h\"\n}\n"
                             "#include <other.h>\n#ifdef NEVER\n#include \"never.h\"\n#endif\n");
  write("include/kit/a.h", "#ifndef IN_ALL\n#error Include all.h\n#endif\n"
                           "#include \"parts/b.h\"\nint a();\n");
  write("include/kit/parts/b.h", "int b();\n");
  write("include/kit/never.h", "int never();\n");
  write("third_party/other.h", "int other();\n");
  JsonReport report = def("include/kit/all.h", {"--", "-Iinclude", "-Ithird_party"});
  expectWholeList(report);
  EXPECT_THAT(report.values("symbols", "name"), ElementsAre("?a@@YAHXZ", "?b@@YAHXZ"));
  EXPECT_THAT(report.findingIds(), IsEmpty());
}

TEST_F(WholeList, AnUmbrellaAlsoStandsForWhatDeclaresTheLibrarysNamesElsewhere) {
  write("include/kit/all.h",
        "#include <kit/a.h>\n#include <b.h>\nnamespace kit {}\nnamespace k = kit;\n");
  write("include/kit/a.h", "int a();\n");
  write("generated/b.h", "int b();\n");
  expectWholeList(def("include/kit/all.h", {"--", "-isystem", "include", "-Igenerated"}));
}

TEST_F(WholeList, AHeaderOfSettingsDoesNotStandForAnotherLibrarys) {
  write("include/config.h", "#include <other.h>\n#define API __declspec(dllimport)\n");
  write("include/kit.h", "#include \"config.h\"\nint a();\n");
  write("third_party/other.h", "int other();\n");
  EXPECT_THAT(
      mustSucceed(defsmith({"patch", "--header", "include/*.h", "--", "-Ithird_party"})).output,
      testing::Not(HasSubstr("other.h")));
}

TEST_F(WholeList, AHeaderWithDeclarationsOfItsOwnNamesThoseThatItLeavesOut) {
  write("a.h", "#include \"b.h\"\n#include \"types.h\"\nint a();\n");
  write("b.h", "int b();\n");
  write("types.h", "struct Point { int x; int get() { return x; } };\n");
  JsonReport report = def("a.h");
  EXPECT_THAT(entriesOf(read("kit.def")), ElementsAre("?a@@YAHXZ"));
  EXPECT_THAT(report.values("findings", "message", "id", "header-left-out"),
              ElementsAre(HasSubstr("include b.h. ")));
  expectWholeList(def("a.h", {"b.h", "--fail-on", "note"}));
}

TEST_F(WholeList, HeadersThatDeclareNothingOfTheLibraryDoNotEmptyTheList) {
  mustSucceed(defsmith({"def", "--all", "--library", "kit.obj", "--def", "kit.def"}));
  write("kit.h", "#ifdef KIT\nint a();\n#endif\n");
  auto before = snapshot();
  EXPECT_TRUE(exitsWith(1, def("kit.h").result));
  EXPECT_EQ(snapshot(), before);
}

TEST_F(WholeList, ADatabaseFromAnotherSystemGivesItsFlagsAndSaysWhatItCannot) {
  write("kit.h", "#ifdef WANT\nint a();\n#endif\nint b();\n");
  auto findingsWith = [&](StringRef folder, StringRef flags) {
    write("compile_commands.json",
          fmt::format(R"([{{"directory": "{}", "command": "cl.exe -DWANT {} -c kit.cpp",
                            "file": "kit.cpp"}}])",
                      folder, flags));
    JsonReport report = def("kit.h", {"-p", "."});
    expectWholeList(report);
    return report.values("findings", "message", "id", "unapplied-flag");
  };
  EXPECT_THAT(findingsWith(".", ""), IsEmpty());
  EXPECT_THAT(findingsWith(".", "--no-such-flag"), ElementsAre(HasSubstr("--no-such-flag")));
  EXPECT_THAT(findingsWith(".", "/nosuchflag"), ElementsAre(HasSubstr("/nosuchflag")));
  if (!onWindows)
    EXPECT_THAT(findingsWith("C:/src/build", ""), ElementsAre(HasSubstr("C:/src/build")));
}

TEST_F(WholeList, InstancesWithArgumentsOfAClassTypeAreListed) {
  write("kit.h", R"(struct S { int a; };
    namespace kit {
    template <S s> int get();
    template <S s> struct Box { Box(); ~Box(); int size(); int operator[](int); };
    })");
  compile("kit.cpp", R"(#include "kit.h"
    namespace kit {
    template <S s> int get() { return s.a; }
    template <S s> Box<s>::Box() {}
    template <S s> Box<s>::~Box() {}
    template <S s> int Box<s>::size() { return s.a; }
    template <S s> int Box<s>::operator[](int) { return s.a; }
    template int get<S{4}>();
    template struct Box<S{5}>;
    })",
          {"/std:c++20"});
  EXPECT_TRUE(exitsWith(0, def("kit.h", {"--", "/std:c++20"}).result));
  // The others are the objects that the arguments stand for.
  std::set<std::string> functions = externalNames("--defined-only", {"kit.obj"});
  std::erase_if(functions, [](StringRef name) { return name.starts_with("??__N"); });
  EXPECT_EQ(namesIn(read("kit.def")), functions);
}

TEST_F(WholeList, ADeclarationThatClangCannotMangleIsAnErrorAndCostsNoEntry) {
  mustSucceed(defsmith({"def", "--all", "--library", "kit.obj", "--def", "kit.def"}));
  write("kit.h", "int a();\nint round(_Accum value);\n");
  JsonReport report = def("kit.h", {"--", "-ffixed-point"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.values("findings", "line", "id", "unmangled-declaration"), ElementsAre("2"));
  EXPECT_EQ(entriesOf(read("kit.def")).size(), 2U);
}

// In Shift-JIS, 95 5C is one character. So are B9 5C in GBK, and B3 5C in Big5.
TEST_F(WholeList, ASecondByteThatIsABackslashHidesNothing) {
  for (const char *character : {"\x95\\", "\xB1\x95\\", "\xB9\\", "\xB3\\ "}) {
    write("inner.h", fmt::format("// {0}\r\n#define INNER int\r\n", character));
    write("kit.h",
          fmt::format("#include \"inner.h\"\r\nint a(); // {0}\r\nINNER b();\r\n", character));
    expectWholeList(def("kit.h"));
  }
  write("kit.h", "int a();\nconstexpr auto text = L\"\x95\\\", kana = L\"\xB1\\\"\";\nint b();\n");
  for (const char *flag :
       {"/source-charset:shift_jis", "/source-charset:.932", "-finput-charset=CP932"})
    expectWholeList(def("kit.h", {"--", flag, "/execution-charset:.932"}));
}

TEST_F(WholeList, APatchKeepsTheBytesOfAShiftJisHeader) {
  const std::string start = "#define API __declspec(dllimport)\r\n// \x8B\x40\x94\\\r\n";
  write("kit.h", start + "int b();\r\n");
  mustSucceed(defsmith({"patch", "--header", "kit.h", "--apply"}));
  EXPECT_EQ(read("kit.h"), start + "API int b();\r\n");
}

} // namespace
} // namespace defsmith::test
