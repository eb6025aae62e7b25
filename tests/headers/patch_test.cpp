#include "headers/fixture.h"

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// In `header`, `@` stands where the macro must appear and `%API ` where it must disappear.
struct Construct {
  const char *name;
  std::string header;
  std::string use;
};

void PrintTo(const Construct &construct, std::ostream *stream) { *stream << construct.name; }

std::string replaceAll(std::string text, const std::string &from, const std::string &to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

const Construct constructs[] = {
    {"OneOverload", "int f(int);\n@int f(char);\nint f(long);", "int u() { return f('a'); }"},
    {"ConstructorAndDestructor", "struct A { A(); @explicit A(int); @virtual ~A(); void g(); };",
     "void u() { A a(1); }"},
    {"Operators",
     "struct A { @A &operator+=(int); A &operator-=(int); @explicit operator bool() const; };\n"
     "@bool operator<(A, A);\nbool operator>(A, A);",
     "bool u(A a) { return (a += 1) && a < a; }"},
    {"Data",
     "struct A { @static const char text[]; static int other; };\n@extern int (*hook)(int);",
     "int u() { return hook(A::text[0]); }"},
    {"ExternC", "extern \"C\" @int f();\nextern \"C\" {\n@int g();\n@extern int v;\n}",
     "int u() { return f() + g() + v; }"},
    {"FriendsAndRedeclarations",
     "@int f();\nclass A { friend @int f(); };\ntemplate <class T> class B { friend @int f(); "
     "};\n@int f();",
     "B<int> b; int u() { return f(); }"},
    {"FriendOnly", "struct A { friend @bool operator==(A, A); };",
     "bool u(A a) { return a == a; }"},
    {"BefriendedMember", "struct A { @void f(); };\nclass B { friend void A::f(); };",
     "void u(A a) { a.f(); }"},
    {"FunctionSpecialisation",
     "template <class T> int f(T) { return 0; }\ntemplate <> @int f<char>(char);",
     "int u() { return f('a') + f(1); }"},
    {"DeducedSpecialisation", "template <class T> int f(T);\ntemplate <>\n@int f(char);",
     "int u() { return f('a'); }"},
    {"MemberSpecialisation",
     "template <class T> struct B { int f() { return 0; } static int n; };\n"
     "template <> @int B<char>::f();\ntemplate <> @int B<char>::n;",
     "int u() { return B<char>().f() + B<char>::n; }"},
    {"MemberTemplateSpecialisation",
     "struct A { template <class T> static T *make() { return 0; } };\n"
     "template <> @int *A::make<int>();",
     "int *u() { return A::make<int>(); }"},
    {"ClassSpecialisation",
     "template <class T> struct B;\ntemplate <> struct B<int> { @int f(); };",
     "int u() { return B<int>().f(); }"},
    {"ExternFunctionTemplate",
     "template <class T> T f(T t) { return t; }\nextern template @int f<int>(int);",
     "int u() { return f(1); }"},
    {"TemplateThatIsOnlyDeclared",
     "template <class T> @T f(T);\ntemplate <class T> T f(T, T);\n"
     "template <class T> struct B { @B(); @T get(); T other(); };",
     "int u() { return f(1) + B<int>().get(); }"},
    {"PrivateMemberThatInlineCodeCalls",
     "class A { @int hidden(); int unused();\npublic: int f() { return hidden(); } };",
     "int u() { return A().f(); }"},
    {"VirtualsOfAnInlineConstructor", "struct A { @virtual int f(); virtual int g() = 0; };",
     "struct B : A { int g() { return 0; } }; void u() { B b; }"},
    {"LeadingAttributes",
     "#define MUST_USE\n#define OLD(why) [[deprecated(why)]]\n[[nodiscard]] @int f();\n"
     "MUST_USE @int g();\nOLD(\"no\") @const char *h();\nalignas(8) @extern int v;",
     "int u() { return f() + g() + *h() + v; }"},
    {"MacroAsTypeOrName",
     "#define RESULT int\n#define FLAG(x) flag_##x\n@RESULT f();\n@extern int FLAG(a);",
     "int u() { return f() + flag_a; }"},
    {"SeveralDeclarators", "@extern int a, *b;\nextern int c;", "int u() { return a + *b; }"},
    {"AlreadyMarked", "API int f();\nstruct API A { int g(); };\n@int h();",
     "int u() { return f() + A().g() + h(); }"},
    {"OnlyFirstDeclarationMarked", "API int f();\nclass A { friend @int f(); };",
     "int u() { return f(); }"},
    {"MacroBeforeStruct", "%API struct @A { int f(); %API int g(); };",
     "int u() { return A().f(); }"},
    {"MacroBeforeAClassThatCannotBeExported",
     "template <class T> struct Bag { Bag &operator=(const Bag &) { T::copy(); return *this; } };\n"
     "%API struct A { @int f(); Bag<int> bag; };",
     "int u(A &a) { return a.f(); }"},
    {"MacroBeforeAStructReturnType", "struct A;\nAPI struct A *f();\n@struct A *g();",
     "bool u() { return f() == g(); }"},
    {"AfterAMacroThatNeedsNoSemicolon",
     "#define FLAG(api, n) extern api int n;\n#define GET(n) int n();\n"
     "FLAG(API, a)\nstruct S { @int m(); };\nFLAG(API, b)\n@int f();\n"
     "API GET(c)\nstruct T { @int m(); };\nAPI GET(d)\n@int g();",
     "int u() { return S().m() + T().m() + f() + g() + a + d(); }"},
    {"FriendOfAClassTemplate", "template <class T> struct B { friend @int f(B &); };",
     "int u(B<int> b) { return f(b); }"},
    {"NestedAndInlineNamespaces",
     "namespace n { inline namespace v1 { struct A { struct B { @int f(); }; }; } }",
     "int u() { return n::A::B().f(); }"},
};

class Constructs : public HeadersTest, public testing::WithParamInterface<Construct> {};

TEST_P(Constructs, GetTheMacroOnceAndNothingElseDoes) {
  const Construct &construct = GetParam();
  HeaderPatch patch =
      plan(replaceAll(replaceAll(construct.header, "@", ""), "%", ""), construct.use);
  ASSERT_THAT(patch.newErrors, IsEmpty());
  for (const PatchedSymbol &symbol : patch.symbols)
    EXPECT_LE(symbol.outcome, PatchOutcome::AlreadyMarked) << symbol.name << symbol.advice;
  ASSERT_FALSE(applyPatch(patch));
  EXPECT_EQ(read("include/api.h"),
            replaceAll(replaceAll(construct.header, "%API ", ""), "@", "API "));
  EXPECT_THAT(valueOf(planPatch(options(), needsOf(construct.use))).files, IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Patch, Constructs, testing::ValuesIn(constructs),
                         [](const auto &each) { return std::string(each.param.name); });

class Patch : public HeadersTest {
protected:
  PatchedSymbol refusalOf(const std::string &header, const std::string &code) const {
    HeaderPatch patch = plan(header, code);
    EXPECT_THAT(patch.files, IsEmpty());
    EXPECT_EQ(patch.symbols.size(), 1U);
    return patch.symbols.at(0);
  }

  const std::string exportHeader =
      "#pragma once\n#ifdef BUILD\n#define LIB_API __declspec(dllexport)\n#else\n"
      "#define LIB_API __declspec(dllimport)\n#endif\n";
  const Strings f{"?f@@YAHXZ"};
};

TEST_F(Patch, MembersOfAnExternTemplateClassAreDeclaredBeforeIt) {
  std::string head = "template <class T> struct B { T get() const; T other(); };\n"
                     "template <class T> T B<T>::get() const { return 1; }\n";
  std::string use = "int u() { return B<int>().get(); }";
  ASSERT_FALSE(applyPatch(plan(head + "extern template struct B<int>;\n", use)));
  EXPECT_EQ(read("include/api.h"), head + "#ifdef _WIN32\n"
                                          "extern template API auto B<int>::get() const -> int;\n"
                                          "#endif\nextern template struct B<int>;\n");
  EXPECT_THAT(valueOf(planPatch(options(), needsOf(use))).files, IsEmpty());
}

TEST_F(Patch, AVftableMarksTheClassAndUnmarksItsMembers) {
  write("include/api.h", "struct API A { A() {} virtual int f(); virtual int g(); };");
  Strings names = needsOf("void u() { A a; }", {importFlag, "/O2"});
  names.emplace_back("??_7A@@6B@");
  write("include/api.h", "struct A { A() {} API virtual int f(); virtual int g(); };");
  ASSERT_FALSE(applyPatch(valueOf(planPatch(options(), names))));
  EXPECT_EQ(read("include/api.h"), "struct API A { A() {} virtual int f(); virtual int g(); };");
}

TEST_F(Patch, NothingIsWrittenIfThePatchedTextHasANewError) {
  // The address of a dllimport variable is not a constant.
  HeaderPatch patch = plan("extern int v;\ninline int g() { constexpr int *p = &v; return *p; }",
                           "int u() { return v; }");
  EXPECT_THAT(patch.newErrors, ElementsAre(HasSubstr("api.h:2: constexpr variable 'p'")));
  auto before = snapshot();
  EXPECT_THAT(llvm::toString(applyPatch(patch)), HasSubstr("nothing was written"));
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Patch, ChecksTheHeadersThatUseAMarkedNameInAConstant) {
  write("include/middle.h", "#include \"api.h\"");
  write("include/user.h", "#include \"middle.h\"\nstruct R { static constexpr int *p = &v; };\n"
                          "struct T { static constexpr int (*table[])() = {nullptr, f}; };");
  std::string header = "extern int v;\nint f();";
  EXPECT_THAT(plan(header, "int u() { return v; }").newErrors, ElementsAre(HasSubstr("user.h:2")));
  EXPECT_THAT(plan(header, "int u() { return f(); }").newErrors,
              ElementsAre(HasSubstr("user.h:3")));
}

TEST_F(Patch, SaysWhichHeadersItDidNotCheck) {
  for (int number = 10; number < 43; ++number)
    write(fmt::format("include/user{}.h", number),
          fmt::format("#include \"api.h\"\nstruct S{} {{ static constexpr int n = sizeof v; }};",
                      number));
  EXPECT_THAT(plan("extern int v;", "int u() { return v; }").notes,
              ElementsAre(HasSubstr("user42.h")));
}

TEST_F(Patch, RejectsAMacroThatChangesAName) {
  write("include/export.h", "#define API extern \"C\" __declspec(dllimport)");
  for (std::string head : {"#include \"export.h\"\n", ""}) {
    write("include/api.h", head + "int f();");
    EXPECT_THAT(valueOf(planPatch(options({}), f)).newErrors,
                ElementsAre(HasSubstr("change the name")));
  }
}

TEST_F(Patch, CountsNoIncludeThatMayNotHappen) {
  write("include/export.h", exportHeader);
  write("include/cycle.h", "#pragma once\n#include \"api.h\"\n#include \"export.h\"\n");
  write("include/early.h", "#pragma once\n#include \"export.h\"\n#include \"api.h\"\n");
  std::string onWindows = "#ifdef _WIN32\n#include \"export.h\"\n";
  write("include/config.h", onWindows + "#endif\n");
  auto addsInclude = [&](const std::string &text) {
    write("include/api.h", "#pragma once\n" + text);
    PatchedFile file = valueOf(planPatch(options({}), f)).files.at(0);
    return StringRef(file.after).count("#include") > StringRef(file.before).count("#include");
  };
  EXPECT_TRUE(addsInclude("#include \"cycle.h\"\nint f();"));
  EXPECT_FALSE(addsInclude("#include \"early.h\"\nint f();"));
  EXPECT_TRUE(addsInclude(onWindows + "#endif\nint f();"));
  EXPECT_TRUE(addsInclude("#include \"config.h\"\nint f();"));
  EXPECT_FALSE(addsInclude(onWindows + "int f();\n#endif\n"));
}

TEST_F(Patch, PrefersAMacroThatOnlyExportsAndImports) {
  write("include/export.h",
        exportHeader +
            "#define OLD __declspec(deprecated)\n#define OLD_API LIB_API OLD\n"
            "#define C_API extern \"C\" LIB_API\n#define OS_IMPORT __declspec(dllimport)\n");
  for (std::string uses :
       {"", "OLD_API int a();", "OS_IMPORT int a(); OS_IMPORT int b(); LIB_API int c();"}) {
    write("include/api.h", "#include \"export.h\"\nint f();" + uses);
    EXPECT_EQ(valueOf(planPatch(options({}), f)).files.at(0).macro, "LIB_API") << uses;
  }
}

TEST_F(Patch, SaysWhenOnlyACountChoseTheMacro) {
  write("include/api.h", exportHeader + "API int a(); API int b(); LIB_API int c(); int f();");
  EXPECT_THAT(valueOf(planPatch(options(), f)).notes,
              ElementsAre(testing::ContainsRegex("API was chosen over LIB_API.*--macro")));
}

TEST_F(Patch, PointsOutADeclarationInASkippedBranch) {
  HeaderPatch patch =
      plan("#ifdef __clang__\nint f();\n#elif A\nint f();\n#elif B\nAPI int f();\n#else\n"
           "inline int g() { return f(); }\n#endif\n",
           "int u() { return f(); }");
  ASSERT_EQ(patch.doubts.size(), 1U);
  EXPECT_EQ(patch.doubts[0].place.line, 4U);
}

TEST_F(Patch, WarnsOfAMarkOnATemplatesVariable) {
  std::string header = "template <class T> struct B { static int id; };\n";
  std::string use = "int u() { return B<int>::id; }";
  EXPECT_THAT(plan(header, use).doubts,
              ElementsAre(testing::Field(&PatchDoubt::message, HasSubstr("on its template"))));
  EXPECT_THAT(plan(header + "template <> int B<int>::id;", use).doubts, IsEmpty());
}

TEST_F(Patch, AnOldErrorInABodyDoesNotStopIt) {
  write("include/api.h", "int f();\ninline int g() { return missing; }");
  HeaderPatch patch = valueOf(planPatch(options(), f));
  EXPECT_THAT(patch.newErrors, IsEmpty());
  EXPECT_EQ(patch.files.size(), 1U);
}

TEST_F(Patch, AFileThatChangedMeanwhileIsNotOverwritten) {
  HeaderPatch patch = plan("int f();", "int u() { return f(); }");
  write("include/api.h", "int f(); // Newer.");
  EXPECT_THAT(llvm::toString(applyPatch(patch)), HasSubstr("changed while"));
  EXPECT_EQ(read("include/api.h"), "int f(); // Newer.");
}

TEST_F(Patch, SaysWhyItCannotMark) {
  EXPECT_EQ(refusalOf("extern thread_local int v;", "int u() { return v; }").outcome,
            PatchOutcome::ThreadLocal);

  PatchedSymbol byMacro = refusalOf("#define DECLARE(x) extern int flag_##x\nDECLARE(a);",
                                    "int u() { return flag_a; }");
  EXPECT_EQ(byMacro.outcome, PatchOutcome::DeclaredByMacro);
  EXPECT_EQ(byMacro.place.line, 2U);
  EXPECT_THAT(byMacro.advice, HasSubstr("DECLARE"));

  write("other.h", "int f();");
  PatchedSymbol outside = refusalOf("#include \"../other.h\"\nint f();", "int u() { return f(); }");
  EXPECT_EQ(outside.outcome, PatchOutcome::OutsideHeaders);
  EXPECT_THAT(outside.advice, HasSubstr("other.h"));

  EXPECT_EQ(refusalOf("int g();", "int h(); int u() { return h(); }").outcome,
            PatchOutcome::NotDeclared);
  EXPECT_EQ(refusalOf("template <class T> T f(T);\ntemplate <class T> T f(T *);",
                      "int u() { return f(1); }")
                .outcome,
            PatchOutcome::Unsupported);
}

TEST_F(Patch, LeavesInlineCodeAlone) {
  write("include/api.h", "inline int f() { return 1; }");
  HeaderPatch patch = valueOf(planPatch(options(), f));
  EXPECT_EQ(patch.symbols.at(0).outcome, PatchOutcome::Inline);
  EXPECT_THAT(patch.files, IsEmpty());
}

TEST_F(Patch, ANameThatClangManglesDifferentlyIsReportedWithBoth) {
  write("include/api.h", "#include <stddef.h>\nint f(wchar_t);");
  Strings names = needsOf("int u() { return f(0); }", {"/Zc:wchar_t-"});
  PatchedSymbol symbol = valueOf(planPatch(options(), names)).symbols.at(0);
  EXPECT_EQ(symbol.outcome, PatchOutcome::MangledDifferently);
  EXPECT_EQ(symbol.place.line, 2U);
  EXPECT_THAT(symbol.advice, HasSubstr("f(wchar_t)"));
  EXPECT_EQ(valueOf(planPatch(options({importFlag, "/Zc:wchar_t-"}), names)).symbols.at(0).outcome,
            PatchOutcome::Marked);
}

TEST_F(Patch, AddsTheIncludeWhereTheMacroIsNotVisible) {
  write("include/lib/export.h", exportHeader);
  // Parsed in one batch, a.h makes the macro visible to Clang in the headers after it.
  write("include/lib/a.h", "#include <lib/export.h>\nLIB_API int a();\nint f();\n");
  auto patched = [&](const std::string &text) {
    write("include/lib/b.h", text);
    return valueOf(planPatch(options({"-I" + path("include")}), f)).files.at(1).after;
  };
  write("include/lib/c.h", "");
  EXPECT_EQ(
      patched("#pragma once\n#include \"c.h\" // Why.\n#ifdef X\n#include <x>\n#endif\nint f();\n"),
      "#pragma once\n#include \"c.h\" // Why.\n#include <lib/export.h>\n#ifdef X\n#include "
      "<x>\n#endif\nLIB_API int f();\n");
  EXPECT_EQ(patched("#ifndef B\r\n#define B\r\n\r\nint f();\r\n#endif\r\n"),
            "#ifndef B\r\n#define B\r\n\r\n#include <lib/export.h>\r\n\r\nLIB_API int "
            "f();\r\n#endif\r\n");
  EXPECT_EQ(patched("// Licence.\n\n// About f.\nint f();"),
            "// Licence.\n\n#include <lib/export.h>\n\n// About f.\nLIB_API int f();");
  EXPECT_EQ(patched("#include \"a.h\"\nint f();"), "#include \"a.h\"\nLIB_API int f();");
}

TEST_F(Patch, TakesTheMacroThatTheNearestHeadersUse) {
  write("include/macros.h", exportHeader + "#define OTHER_API LIB_API\n");
  write("include/one/a.h", "#include \"../macros.h\"\nOTHER_API int a(); OTHER_API int b();");
  write("include/two/b.h", "#include \"../macros.h\"\nLIB_API int c();");
  write("include/two/c.h", "int f();");
  EXPECT_EQ(valueOf(planPatch(options({}), f)).files.at(0).after,
            "#include \"../macros.h\"\n\nLIB_API int f();");
}

TEST_F(Patch, FindsAMacroWhoseHeaderIsNeitherGivenNorIncluded) {
  write("include/api.h", "int f();");
  write("config/lib/export.h", exportHeader);
  HeaderOptions one{
      .paths = {path("include/api.h")}, .flags = {"-I" + path("config")}, .macro = "LIB_API"};
  EXPECT_EQ(valueOf(planPatch(one, f)).files.at(0).after,
            "#include \"lib/export.h\"\n\nLIB_API int f();");

  // Unnamed, it could be another library's, unless it lies beside the header.
  one.macro.clear();
  EXPECT_THAT(errorOf(planPatch(one, f)), HasSubstr("--macro"));
  write("include/visibility.h", exportHeader);
  EXPECT_EQ(valueOf(planPatch(one, f)).files.at(0).after,
            "#include \"visibility.h\"\n\nLIB_API int f();");
}

TEST_F(Patch, AsksWhenTheMacroIsUnclear) {
  write("include/api.h", "int f();");
  EXPECT_THAT(errorOf(planPatch(options({}), f)), HasSubstr("name it with --macro"));
  EXPECT_THAT(errorOf(planPatch(options({importFlag, "-DB=__declspec(dllimport)"}), f)),
              HasSubstr("any of API"));
  HeaderOptions named = options({});
  named.macro = "NOWHERE";
  EXPECT_THAT(errorOf(planPatch(named, f)), HasSubstr("nothing defines NOWHERE"));
}

TEST_F(Patch, APresetSuppliesTheMacroItsHeaderAndTheFlags) {
  write("root/lib/export.h", exportHeader);
  write("include/api.h", "#ifdef WANTED\nint f();\n#endif\n");
  HeaderOptions preset = options({});
  preset.defaults = {.macro = "LIB_API",
                     .macroHeader = "lib/export.h",
                     .includeFolders = {path("root")},
                     .defines = {"WANTED"},
                     .exportDefine = "BUILD"};
  HeaderPatch patch = valueOf(planPatch(preset, f));
  EXPECT_THAT(patch.newErrors, IsEmpty());
  EXPECT_EQ(patch.files.at(0).after,
            "#include \"lib/export.h\"\n\n#ifdef WANTED\nLIB_API int f();\n#endif\n");
}

TEST_F(Patch, AnEmptyMacroIsDoubtedWhereTheFlagsMayBeAConsumers) {
  std::string head =
      "#ifdef SHARED\n#define API __declspec(dllimport)\n#else\n#define API\n#endif\n";
  write("include/api.h", head + "API int g();\nint f();");
  HeaderPatch patch = valueOf(planPatch(options({}), f + Strings{"?g@@YAHXZ"}));
  EXPECT_EQ(patch.files.at(0).after, head + "API int g();\nAPI int f();");
  EXPECT_THAT(patch.newErrors, IsEmpty());
  ASSERT_EQ(patch.doubts.size(), 1U);
  EXPECT_THAT(patch.doubts[0].message, HasSubstr("API is empty"));
  EXPECT_FALSE(patch.doubts[0].isCertain);
}

TEST_F(Patch, KeepsTheEncoding) {
  for (Encoding encoding :
       {Encoding{Encoding::Form::Utf16Le, true}, Encoding{Encoding::Form::Byte, true}}) {
    write("include/api.h", valueOf(encodeText("// \u00e9\r\nint f();\r\n", encoding)));
    ASSERT_FALSE(applyPatch(valueOf(planPatch(options(), f))));
    EXPECT_EQ(read("include/api.h"),
              valueOf(encodeText("// \u00e9\r\nAPI int f();\r\n", encoding)));
  }
  write("include/api.h", "/* caf\xe9 */ int f();");
  EXPECT_EQ(valueOf(planPatch(options(), f)).files.at(0).after, "/* caf\xe9 */ API int f();");
}

TEST_F(Patch, FlagsAGeneratedHeader) {
  write("include/api.h", "// This file is MACHINE GENERATED! Do not edit.\nint f();");
  write("include/m.pb.h", "int f();");
  write("include/plain.h", "int f();\n// Do not edit the line above.");
  HeaderPatch patch = valueOf(planPatch(options(), f));
  EXPECT_THAT(patch.files.at(0).lastingCure, HasSubstr("generator"));
  EXPECT_THAT(patch.files.at(1).lastingCure, HasSubstr("dllexport_decl=API"));
  EXPECT_EQ(patch.files.at(2).lastingCure, "");
}

} // namespace
} // namespace defsmith::test
