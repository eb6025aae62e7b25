#include "headers/fixture.h"

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class Index : public HeadersTest {
protected:
  static Strings placesOf(const HeaderIndex &index, StringRef name) {
    Strings places;
    if (const HeaderSymbol *symbol = index.find(name))
      for (const SourceLine &place : symbol->declarations)
        places.push_back(fmt::format("{}:{}", fileNameOf(place.file), place.line));
    return places;
  }

  void writeBystanders(int count) const {
    for (int number = 0; number < count; ++number)
      write(
          fmt::format("include/other{}.h", number),
          fmt::format("// f and A\nstruct B{} {{ int f(); int g() {{ return f(); }} }};", number));
  }

  Strings demand(const std::string &header, HeaderNeed need, const Strings &flags = {}) const {
    write("include/api.h", header);
    FoundInHeaders index = valueOf(readHeaderDemand(options(flags)));
    EXPECT_THAT(index.failures, IsEmpty());
    Strings names;
    for (const HeaderSymbol &symbol : index.symbols)
      if (symbol.need == need)
        names.push_back(qualifiedName(symbol.name));
    return names;
  }

  const std::string f = "?f@@YAHXZ";
};

TEST_F(Index, ListsEveryDeclarationAndParsesOnlyTheHeadersThatCanHoldOne) {
  writeBystanders(100);
  write("include/a_friend.h", "class C {\n friend int f(); };");
  write("include/api.h", "\n\nint f();\nstruct A { A(); };");
  FoundInHeaders index =
      valueOf(findDeclarations(options(), needsOf("int u() { A a; return f(); }")));
  EXPECT_THAT(placesOf(index, f), ElementsAre("api.h:3", "a_friend.h:2"));
  EXPECT_EQ(index.symbols.size(), 2U);
  EXPECT_EQ(index.headersGiven, 102U);
  EXPECT_EQ(index.headersParsed, 2U);
}

TEST_F(Index, FindsANameThatAMacroPastesTogetherInALargeTree) {
  writeBystanders(20);
  write("include/api.h", "#define DECLARE(x) extern int flag_##x\nDECLARE(verbose);");
  Strings names = needsOf("int u() { return flag_verbose; }");
  EXPECT_THAT(placesOf(valueOf(findDeclarations(options(), names)), names.at(0)),
              ElementsAre("api.h:2"));
}

TEST_F(Index, FindsAHashedName) {
  writeBystanders(20);
  std::string name(4100, 'x');
  write("include/api.h", "int " + name + "();");
  Strings names = needsOf("int u() { return " + name + "(); }");
  ASSERT_THAT(names, ElementsAre(testing::StartsWith("??@")));
  EXPECT_THAT(placesOf(valueOf(findDeclarations(options(), names)), names[0]),
              ElementsAre("api.h:1"));
}

TEST_F(Index, ManglesForEachMachine) {
  write("include/api.h", "struct A { int m(); };\nextern \"C\" { int c(); int __stdcall s(int);\n"
                         "int __fastcall q(int); extern int v; }");
  for (Machine each : {Machine::X86, Machine::X64, Machine::Arm64}) {
    machine = each;
    Strings names = needsOf("int u() { return A().m() + c() + s(1) + q(1) + v; }");
    ASSERT_EQ(names.size(), 5U);
    EXPECT_EQ(valueOf(findDeclarations(options(), names)).symbols.size(), 5U)
        << machineName(each).str();
  }
}

TEST_F(Index, FlagsChooseTheMachineWhenNoObjectDoes) {
  write("include/api.h", "extern \"C\" int __stdcall s(int);");
  machine = Machine::X86;
  Strings names = needsOf("int u() { return s(1); }");
  machine = Machine::Unknown;
  EXPECT_EQ(valueOf(findDeclarations(options({"-m32"}), names)).symbols.size(), 1U);
}

TEST_F(Index, ABrokenHeaderIsReportedWithItsFirstErrorAndTheOthersGoOn) {
  write("include/a.h", "#include \"absent.h\"\nint f();");
  write("include/b.h", "int f();\nUnknown x;\nUnknown y;");
  write("include/c.h", "int f();\nnamespace open {");
  write("include/d.h", "int f();");
  FoundInHeaders index = valueOf(findDeclarations(options(), f));
  EXPECT_THAT(placesOf(index, f), ElementsAre("d.h:1"));
  ASSERT_EQ(index.failures.size(), 3U);
  EXPECT_THAT(index.failures[0].error, HasSubstr("a.h:1: 'absent.h' file not found"));
  EXPECT_THAT(index.failures[1].error, HasSubstr("b.h:2: unknown type name 'Unknown'"));
  EXPECT_THAT(index.failures[2].error, HasSubstr("c.h: expected '}'"));
}

TEST_F(Index, HeadersThatClashOrShareAGuardAreParsedApart) {
  write("include/a.h", "#ifndef G\n#define G\nstruct S {};\nint f();\n#endif");
  write("include/b.h", "#ifndef G\n#define G\nint f();\n#endif");
  write("include/c.h", "struct S {};\nint f();");
  FoundInHeaders index = valueOf(findDeclarations(options(), f));
  EXPECT_THAT(placesOf(index, f), ElementsAre("a.h:4", "b.h:3", "c.h:2"));
  EXPECT_THAT(index.failures, IsEmpty());
}

TEST_F(Index, AHeaderThatDoesNotStandAloneIsReadThroughItsIncluder) {
  writeBystanders(20);
  write("include/detail.h", "Number f();");
  write("include/umbrella.h", "using Number = int;\n#include \"detail.h\"");
  FoundInHeaders index = valueOf(findDeclarations(options(), f));
  EXPECT_THAT(placesOf(index, f), ElementsAre("detail.h:1"));
  EXPECT_THAT(index.failures, IsEmpty());
}

TEST_F(Index, ReadsAHeaderThatIsOnlyValidC) {
  write("include/api.h", "int make(int new);");
  FoundInHeaders index = valueOf(findDeclarations(options(), Strings{"make"}));
  EXPECT_THAT(placesOf(index, "make"), ElementsAre("api.h:1"));
  EXPECT_THAT(index.failures, IsEmpty());
}

TEST_F(Index, TakesFlagsInEitherStyleOrBoth) {
  write("third party/dep.h", "#include <stddef.h>");
  write("include/api.h", "#include <dep.h>\n#if ON && __cplusplus >= 202002\nint f();\n#endif");
  std::string folder = path("third party");
  for (const Strings &flags : {Strings{"-I", folder, "-DON", "-std=c++20", "-Werror", "-c"},
                               Strings{"/I", folder, "/DON=1", "/std:c++20", "/W4", "/WX", "-MD"},
                               Strings{"-isystem", folder, "/D", "ON", "-std=c++20"}}) {
    HeaderOptions given{.paths = {path("include/*.h")}, .flags = flags};
    EXPECT_THAT(placesOf(valueOf(findDeclarations(given, f)), f), ElementsAre("api.h:3"))
        << flags[0];
  }
}

TEST_F(Index, TakesFlagsFromACompilationDatabaseAndWritesNothing) {
  write("dep/dep.h", "");
  write("build/flags.rsp", "-DON");
  write("include/api.h", "#include <dep.h>\n#if ON && __cplusplus >= 202002\nint f();\n#endif");
  for (
      StringRef command :
      {R"(C:\\VS\\bin\\cl.exe /nologo /TP -I../dep -DON -std:c++20 /MDd /Zi /Yupch.h /showIncludes /Fox\\a.obj /c a.cpp)",
       "CL.exe /execution-charset:gbk /I../dep /DON /std:c++20 /c a.cpp",
       "clang-cl /I ../dep @flags.rsp /std:c++20 /c -- a.cpp",
       "ccache g++ -I../dep -DON -std=gnu++20 -fPIC -fno-gnu-unique -MD -MF a.d -o a.o -c a.cpp"}) {
    write("build/compile_commands.json",
          fmt::format(R"([{{"directory": "{}", "file": "a.cpp", "command": "{}"}}])", path("build"),
                      command));
    auto before = snapshot();
    HeaderOptions given{.paths = {path("include")}, .compileCommands = path("build")};
    EXPECT_THAT(placesOf(valueOf(findDeclarations(given, f)), f), ElementsAre("api.h:3"))
        << command.str();
    EXPECT_EQ(snapshot(), before);
  }
}

TEST_F(Index, NoFlagOfADatabaseIsLostInSilence) {
  write("api.h", "#if ON\nint f();\n#endif");
  auto find = [&](StringRef options) {
    write("compile_commands.json",
          fmt::format(R"([{{"directory": "{0}", "file": "api.rc", "command": "rc.exe api.rc"}},
                          {{"directory": "{0}", "file": "a.cpp", "command": "cl.exe {1} /c a.cpp"}}])",
                      path(), options));
    return findDeclarations({.paths = {path("api.h")}, .compileCommands = path()}, f);
  };
  EXPECT_THAT(placesOf(valueOf(find("/DON")), f), ElementsAre("api.h:2"));
  EXPECT_THAT(errorOf(find("@gone.rsp")), HasSubstr("gone.rsp, which the command for a.cpp reads"));
  write("loop.rsp", "@loop.rsp");
  EXPECT_THAT(errorOf(find("@loop.rsp")), HasSubstr("recursive"));

  write("flags/compile_flags.txt", "-DON\n");
  EXPECT_THAT(placesOf(valueOf(findDeclarations(
                           {.paths = {path("api.h")}, .compileCommands = path("flags")}, f)),
                       f),
              ElementsAre("api.h:2"));
}

TEST_F(Index, AHeaderFolderIsSearchedLastUnlessTheFlagsGiveItAPlace) {
  write("include/lib/api.h", "#include <lib/version.h>\n#if VERSION == 2\nint f();\n#endif");
  write("include/lib/version.h", "#define VERSION 2");
  write("old/lib/version.h", "#define VERSION 1");
  auto finds = [&](const Strings &flags) {
    return valueOf(findDeclarations(options(flags), f)).find(f) != nullptr;
  };
  EXPECT_TRUE(finds({}));
  EXPECT_TRUE(finds({"-I" + path("include"), "-I" + path("old")}));
  EXPECT_FALSE(finds({"-I" + path("old")}));
}

TEST_F(Index, BadInputNamesItsCause) {
  write("include/api.h", "int f();");
  write("empty/readme.txt", "");
  write("bad.json", "{");
  auto errorWith = [&](const HeaderOptions &given) { return errorOf(findDeclarations(given, f)); };
  EXPECT_THAT(errorWith({.paths = {path("absent.h")}}), HasSubstr("absent.h"));
  EXPECT_THAT(errorWith({.paths = {path("empty")}}), HasSubstr("holds no headers"));
  EXPECT_THAT(errorWith({.paths = {path("include")}, .compileCommands = path("bad.json")}),
              HasSubstr("bad.json: not a compilation database"));
  EXPECT_THAT(errorWith(options({"--no-such-flag"})), HasSubstr("--no-such-flag"));
  EXPECT_THAT(errorWith(options({"-I"})), HasSubstr("'-I'"));
  EXPECT_THAT(errorWith(options({"-std=c++7"})), HasSubstr("c++7"));
  EXPECT_THAT(errorWith(options({"--target=x86_64-linux-gnu"})), HasSubstr("Microsoft's ABI"));
}

TEST_F(Index, DemandIsWhatIsDeclaredAndNotDefined) {
  EXPECT_THAT(demand(R"(
    int function(); extern int variable; inline int inlined() { return 0; } static int internal();
    int later(); inline int later() { return 0; }
    struct A {
      A(); A(const A &) = default; A(int) = delete; virtual ~A() = 0; virtual void pure() = 0;
      static const int constant = 1; static constexpr int inlineConstant = 2; static int counter;
    protected: void forDerived();
    private: virtual void overridable(); void unreachable();
    };
    template <class T> struct B { T member(); T inClass() { return 0; } };
    template <class T> T B<T>::member() { return 0; }
    template <> char B<char>::member();
    extern template struct B<int>;
    inline long use() { return B<long>().member(); })",
                     HeaderNeed::Declared),
              UnorderedElementsAre("function", "variable", "A::A", "A::~A", "A::counter",
                                   "A::forDerived", "A::overridable", "B<char>::member",
                                   "B<int>::member", "B<int>::inClass"));
}

TEST_F(Index, DemandIncludesWhatInlineCodeUses) {
  write("outside.h", R"(
    int called(); int notCalled(); int byDefault(); int deep(); int onlySized();
    inline int shallow() { return deep(); }
    struct Part { Part(); ~Part(); void other(); };
    struct Base { virtual void inherited(); };
    template <class T> T onlyDeclared();)");
  std::string header = R"(
    #include "../outside.h"
    class A : Base {
      int hidden(); int byTemplate(int); int unused(); static int secret; Part part;
    public:
      int f(int = byDefault()) { return hidden() + secret + called() + shallow() + sizeof(onlySized()); }
      int g() { return onlyDeclared<int>(); }
      template <class T> int h(T t) { return byTemplate(t); }
    };)";
  for (const char *parsing : {"-fdelayed-template-parsing", "-fno-delayed-template-parsing"})
    EXPECT_THAT(demand(header, HeaderNeed::InlineCode, {parsing}),
                UnorderedElementsAre("called", "byDefault", "deep", "Part::Part", "Part::~Part",
                                     "Base::inherited", "onlyDeclared<int>", "A::hidden",
                                     "A::byTemplate", "A::secret"));
}

TEST_F(Index, DemandSaysWhatIsDataAndWhatIsMarked) {
  write("include/api.h", "API int f();\nextern thread_local int v;");
  FoundInHeaders index = valueOf(readHeaderDemand(options()));
  ASSERT_EQ(index.symbols.size(), 2U);
  EXPECT_TRUE(index.symbols[0].isMarked && !index.symbols[0].isData);
  EXPECT_TRUE(!index.symbols[1].isMarked && index.symbols[1].isData &&
              index.symbols[1].isThreadLocal);
}

} // namespace
} // namespace defsmith::test
