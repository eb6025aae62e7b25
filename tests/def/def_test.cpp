// `defsmith def` on objects that clang-cl made. Mangled names are as llvm-nm lists them.

#include "def/lists.h"

#include <llvm/BinaryFormat/COFF.h>
#include <llvm/Support/FileSystem.h>

namespace defsmith::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::UnorderedElementsAreArray;

constexpr const char *header = R"(
#ifndef API
#define API
#endif
namespace kit {
int open(int);
API extern int counter;
API extern const int limit;
extern thread_local int perThread;
inline int twice(int x) { return 2 * x; }
struct Shape { virtual int area(); };
template <class T> struct Box { T get(); virtual int tag() { return 1; } };
extern template struct Box<int>;
namespace detail { int helper(); }
}
extern "C" int kit_version();
)";

constexpr const char *library = R"(
#include "kit.h"
namespace kit {
int counter = 3;
const int limit = 9;
thread_local int perThread;
int Shape::area() { return 4; }
template <class T> T Box<T>::get() { return 5; }
template struct Box<int>;
template struct Box<char>;
template struct Box<short>;
int detail::helper() { return "text"[counter] + static_cast<int>(counter * 1.5); }
static int local() { return 1; }
int open(int x) { Shape shape; return twice(x) + local(); }
}
extern "C" int kit_version() { return 7; }
extern "C" { int _fltused, _tls_index; }
extern "C" int DllMain(void *, unsigned, void *) { return 1; }
void operator delete(void *) noexcept {}
)";

constexpr const char *boxOfInt = "?get@?$Box@H@kit@@QEAAHXZ";
constexpr const char *boxOfChar = "?get@?$Box@D@kit@@QEAADXZ";

class Def : public WorkspaceTest {
protected:
  void buildKit(const Strings &flags = {}) {
    write("kit.h", header);
    compile("lib/kit.cpp", library, Strings{"/I."} + flags);
    compile("lib/user.cpp", "#include \"kit.h\"\nint use(kit::Box<int> &b) { return b.get(); }",
            Strings{"/I."} + flags);
  }

  void buildProgram() {
    compile("app.cpp", R"(#define API __declspec(dllimport)
      #include "kit.h"
      extern "C" int start() { return kit::open(10) + kit::counter + kit::limit + kit_version(); })");
  }

  CommandResult def(const Strings &arguments) const {
    return defsmith(Strings{"def", "--library", "lib", "--def", "kit.def"} + arguments);
  }

  Strings listed(const Strings &arguments) const {
    return entriesOf(mustSucceed(defsmith(Strings{"def", "--library", "lib"} + arguments)).output);
  }

  std::string ruleOf(const std::string &name, const Strings &arguments = {}) const {
    JsonReport report(*this, Strings{"why", name, "--library", "lib"} + arguments);
    return report.values("symbols", "rule").at(0);
  }

  /// Turns the first object in a file into one that has the header of /GL.
  void disguiseAsWholeProgram(StringRef file, StringRef object) const {
    std::string start("\0\0\xFF\xFF\x01\0\x64\x86\0\0\0\0", 12);
    start.append(llvm::COFF::ClGlObjMagic, sizeof(llvm::COFF::ClGlObjMagic)).append(4, '\0');
    std::string bytes = read(file);
    write(file, bytes.replace(bytes.find(read(object)), start.size(), start));
  }
};

const Strings boxes = {"??_7?$Box@D@kit@@6B@ DATA", "??_7?$Box@F@kit@@6B@ DATA",
                       "??_7?$Box@H@kit@@6B@ DATA", boxOfChar,
                       "?get@?$Box@F@kit@@QEAAFXZ", boxOfInt,
                       "?tag@?$Box@D@kit@@UEAAHXZ", "?tag@?$Box@F@kit@@UEAAHXZ",
                       "?tag@?$Box@H@kit@@UEAAHXZ"};

const Strings wholeKit =
    boxes + Strings{"??_7Shape@kit@@6B@ DATA",      "?area@Shape@kit@@UEAAHXZ",
                    "?counter@kit@@3HA DATA",       "?helper@detail@kit@@YAHXZ",
                    "?limit@kit@@3HB DATA",         "?open@kit@@YAHH@Z",
                    "?use@@YAHAEAU?$Box@H@kit@@@Z", "kit_version"};

TEST_F(Def, AllListsWhatAConsumerCouldNeedAndTheProgramRuns) {
  buildKit();
  buildProgram();
  ASSERT_TRUE(exitsWith(0, def({"--all", "--name", "kit.dll"})));
  EXPECT_THAT(entriesOf(read("kit.def")), UnorderedElementsAreArray(wholeKit));
  EXPECT_THAT(read("kit.def"), testing::StartsWith("LIBRARY kit.dll\nEXPORTS\n"));
  mustSucceed(linkDll("kit.dll", {"/def:kit.def", "lib/kit.obj", "lib/user.obj"}));
  mustSucceed(linkProgram("app.exe", {"app.obj", "kit.lib"}));
  EXPECT_TRUE(exitsWith(21 + 3 + 9 + 7, runWindows({"app.exe"})));
}

TEST_F(Def, FunctionSectionsAndBitcodeGiveTheSameList) {
  for (const Strings &flags : {Strings{"/Gy", "/Gw"}, Strings{"-flto"}}) {
    buildKit(flags);
    EXPECT_THAT(listed({"--all"}), UnorderedElementsAreArray(wholeKit)) << flags[0];
  }
}

TEST_F(Def, AllKeepsExplicitInstantiationsAndNoImplicitOnes) {
  write("kit.h", R"(
    template <class T> __declspec(noinline) T twice(T x) { return x + x; }
    template <class T> struct Box { T get() { return 1; } T more() { return get() + 1; } };
    template <class T> struct Own { __declspec(noinline) T get() { return *new T(); } };
    extern template int twice<int>(int);
    extern template char twice<char>(char);
    extern template struct Box<int>;
    int other();)");
  compile("app.cpp", "#include \"kit.h\"\nextern \"C\" int start() {"
                     " return twice(10) + twice('\\1') + Box<int>().get() + Box<int>().more(); }");
  for (const Strings &flags : {Strings{"/Od", "/Z7"}, {"/O2", "/EHsc"}, {"/O2", "-flto"}}) {
    SCOPED_TRACE(flags[1]);
    // The object itself uses one instance of twice, and one member of Box.
    compile("lib/kit.cpp", R"(#include "kit.h"
      template int twice<int>(int);
      template char twice<char>(char);
      template struct Box<int>;
      void *operator new(size_t) { static int memory; return &memory; }
      int other() { return twice(Own<int>().get()); })",
            flags + Strings{"/I."});
    ASSERT_TRUE(exitsWith(0, def({"--all"})));
    EXPECT_THAT(read("kit.def"), Not(HasSubstr("Own")));
    mustSucceed(linkDll("kit.dll", {"/def:kit.def", "lib/kit.obj"}));
    ASSERT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "kit.lib"})));
    EXPECT_TRUE(exitsWith(20 + 2 + 1 + 2, runWindows({"app.exe"})));
  }
}

TEST_F(Def, AFileThatCannotBeReadCostsNoEntryAndFailsTheRun) {
  compile("lib/a.cpp", "int a() { return 1; } int c() { return 3; }");
  compile("lib/b.cpp", "int b() { return 2; }");
  compile("uses/a.cpp", "int a(); int first() { return a(); }");
  compile("uses/c.cpp", "int c(); int second() { return c(); }");
  const std::string list = "EXPORTS\n    ?a@@YAHXZ\n    ?b@@YAHXZ @2\n    ?c@@YAHXZ\n";
  for (const char *object : {"lib/b.obj", "uses/c.obj"}) {
    std::string bytes = read(object);
    write("kit.def", list);
    write(object, "");
    EXPECT_TRUE(exitsWith(1, def({"--consumer", "uses"}))) << object;
    EXPECT_EQ(read("kit.def"), list);
    write(object, bytes);
  }

  write("link.rsp", "/DLL /OUT:kit.dll lib/a.obj parts.lib");
  EXPECT_TRUE(
      exitsWith(1, defsmith({"def", "--all", "--library", "@link.rsp", "--def", "kit.def"})));
  EXPECT_EQ(read("kit.def"), list);

  // An object for Linux was never meant for this link.
  compile("lib/b.cpp", "");
  mustSucceed(
      run({llvmTool("clang"), "--target=x86_64-linux-gnu", "-c", "lib/a.cpp", "-olib/a.o"}));
  EXPECT_TRUE(exitsWith(0, def({"--all"})));
  EXPECT_THAT(read("kit.def"), Not(HasSubstr("?b@")));
}

TEST_F(Def, Arm64ECNamesLoseTheirMark) {
  machine = Machine::Arm64EC;
  buildKit();
  // Clang puts every ARM64EC function in a COMDAT that allows duplicates, so all are kept.
  Strings withoutTables = wholeKit;
  std::erase_if(withoutTables, [](StringRef entry) { return entry.starts_with("??_7?$"); });
  EXPECT_THAT(listed({"--all"}), IsSupersetOf(withoutTables));
  EXPECT_THAT(listed({"--all"}), Not(Contains(HasSubstr("$$h"))));
  EXPECT_THAT(listed({"--all"}), Not(Contains(HasSubstr("thunk"))));
  EXPECT_EQ(ruleOf("kit::twice"), "weak");
}

TEST_F(Def, KeepInlineAddsCopiesButNothingUseless) {
  buildKit();
  Strings entries = listed({"--all", "--keep-inline"});
  EXPECT_THAT(entries, IsSupersetOf(wholeKit + Strings{"?twice@kit@@YAHH@Z"}));
  for (const char *useless : {"??_C@", "__real@", "??3@", "perThread", "DllMain"})
    EXPECT_THAT(entries, Not(Contains(HasSubstr(useless))));
}

TEST_F(Def, SourcesAddUpAndPatternsNarrowThem) {
  buildKit();
  compile("app.cpp", "#include \"kit.h\"\nchar f(kit::Box<char> &b) { return b.get(); }");
  write("link.log", "lld-link: error: undefined symbol: kit_version\n>>> referenced by a.obj\n");
  EXPECT_THAT(listed({"--consumer", "app.obj"}), ElementsAre(boxOfChar));
  EXPECT_THAT(listed({"--consumer", "app.obj", "--log", "link.log"}),
              ElementsAre(boxOfChar, "kit_version"));
  EXPECT_THAT(listed({"--all", "--consumer", "app.obj", "--include", "kit::Box<*>::*", "kit_*"}),
              UnorderedElementsAreArray(boxes + Strings{"kit_version"}));
  EXPECT_THAT(listed({"--all", "--include", "kit::*e*", "--exclude", "*::detail::*", "--exclude",
                      "kit::Shape::*", "--exclude", "*<*"}),
              ElementsAre("?counter@kit@@3HA DATA", "?open@kit@@YAHH@Z"));
}

TEST_F(Def, HeadersAskForWhatTheyDeclare) {
  buildKit();
  write("api.h", "namespace kit { int open(int); int absent(); extern int counter;\n"
                 "template <class T> struct Box { T get(); };\n"
                 "extern template struct Box<short>; }");
  CommandResult result = def({"--header", "api.h"});
  REQUIRE_OR_SKIP(!StringRef(result.errors).contains("has no Clang"), "needs Clang");
  ASSERT_TRUE(exitsWith(0, result));
  EXPECT_THAT(entriesOf(read("kit.def")),
              ElementsAre("?counter@kit@@3HA DATA", boxOfChar, "?get@?$Box@F@kit@@QEAAFXZ",
                          boxOfInt, "?open@kit@@YAHH@Z"));
  EXPECT_THAT(result.output, HasSubstr("(--verbose says why): kit::absent."));
  EXPECT_THAT(result.output, HasSubstr("`defsmith patch` adds: kit::counter."));
  EXPECT_EQ(ruleOf("kit::Box<short>::get", {"--header", "api.h"}), "header");

  write("broken.h", "#include <nowhere.h>\n");
  auto before = snapshot();
  EXPECT_TRUE(exitsWith(1, def({"--header", "broken.h", "--ignore", "unparsed-header"})));
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Def, AConsumersUnmetNeedFailsTheRunAndTheRestIsListed) {
  buildKit();
  compile("app.cpp", "namespace kit { int open(long); int open(int); }\n"
                     "int f() { return kit::open(1L) + kit::open(1); }");
  JsonReport report(*this, {"def", "--library", "lib", "--consumer", "app.obj"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_EQ(report.field("?open@kit@@YAHJ@Z", "rule"), "not-defined");
  EXPECT_THAT(report.values("exports", "name"), ElementsAre("?open@kit@@YAHH@Z"));
}

TEST_F(Def, WhatAPatternCostsIsTold) {
  buildKit();
  buildProgram();
  Strings arguments{"--consumer", "app.obj", "--include", "kit::*", "--include", "kti_*"};
  CommandResult result = def(arguments);
  EXPECT_TRUE(exitsWith(0, result));
  EXPECT_THAT(result.output, HasSubstr("matches --include 'kti_*'"));
  EXPECT_THAT(result.output, HasSubstr("dropped by a pattern: kit_version."));
  EXPECT_TRUE(exitsWith(1, def(arguments + Strings{"--fail-on", "warning"})));
}

TEST_F(Def, WhyNamesTheRule) {
  buildKit();
  buildProgram();
  write("kit.map", "{ global: kit_*;\nlocal: *; };");
  EXPECT_EQ(ruleOf("kit::open"), "strong");
  EXPECT_EQ(ruleOf("??_7Shape@kit@@6B@", {"--all"}), "vftable");
  EXPECT_EQ(ruleOf(boxOfInt, {"--all"}), "asked-for");
  EXPECT_EQ(ruleOf(boxOfChar, {"--all"}), "instantiation");
  EXPECT_EQ(ruleOf("kit::twice", {"--all"}), "inline-copy");
  EXPECT_EQ(ruleOf("kit::twice", {"--keep-inline"}), "keep-inline");
  EXPECT_EQ(ruleOf("kit::perThread"), "not-exportable");
  EXPECT_EQ(ruleOf("DllMain"), "never-useful");
  EXPECT_EQ(ruleOf("??3@YAXPEAX@Z"), "runtime");
  EXPECT_EQ(ruleOf("kit::open", {"--consumer", "app.obj"}), "consumer");
  EXPECT_EQ(ruleOf("use", {"--consumer", "app.obj"}), "not-needed");
  EXPECT_EQ(ruleOf("use", {"--include", "kit::*"}), "not-included");
  EXPECT_EQ(ruleOf("use", {"--exclude", "u*"}), "excluded");
  EXPECT_THAT(defsmith({"why", "use", "--library", "lib", "--version-script", "kit.map"}).output,
              HasSubstr("drops it by the rule version-script: it matches the local pattern '*' at "
                        "kit.map:2."));
}

TEST_F(Def, AnUpToDateListIsNotTouchedAndCheckWritesNothing) {
  buildKit();
  EXPECT_TRUE(exitsWith(1, def({"--all", "--check"})));
  EXPECT_FALSE(exists("kit.def"));
  mustSucceed(def({"--all"}));
  auto identity = [&] {
    llvm::sys::fs::file_status status;
    EXPECT_FALSE(llvm::sys::fs::status(path("kit.def"), status));
    return std::pair(status.getUniqueID(), status.getLastModificationTime());
  };
  auto first = identity();
  EXPECT_TRUE(exitsWith(0, def({"--all"})));
  EXPECT_TRUE(exitsWith(0, def({"--all", "--check"})));

  compile("lib/more.cpp", "int more() { return 1; }");
  CommandResult stale = def({"--all", "--check"});
  EXPECT_TRUE(exitsWith(1, stale));
  EXPECT_THAT(stale.output, HasSubstr("\n+    ?more@@YAHXZ\n"));
  EXPECT_TRUE(identity() == first);
}

TEST_F(Def, RegeneratingKeepsWhatIsTheUsers) {
  compile("lib/a.c", "int fixed(void) { return 1; } int hidden(void) { return 2; } int value;\n"
                     "int secret(void) { return 3; } int dropped(void) { return 4; }\n"
                     "int added(void) { return 5; }");
  auto utf16 = [](StringRef text) {
    return valueOf(encodeText(text, {Encoding::Form::Utf16Le, /*byteOrderMark=*/true}));
  };
  write("kit.def", utf16("; Ours.\r\nLIBRARY old\r\nVERSION 1.2\r\nEXPORTS\r\n"
                         "\tfixed @7 ; since 1.0\r\n\thidden @9 NONAME\r\n\tgone\r\n"
                         "\tlost @3\r\n\tdropped\r\n\tother=fixed\r\n\tnap=kernel32.Sleep\r\n"
                         "\tsecret PRIVATE\r\n\tvalue\r\n"));
  Strings arguments{"--all", "--name", "new", "--exclude", "hidden", "dropped", "secret"};
  CommandResult result = def(arguments);
  EXPECT_TRUE(exitsWith(0, result));
  EXPECT_THAT(result.output, HasSubstr("with it the ordinal 3"));
  EXPECT_EQ(read("kit.def"),
            utf16("; Ours.\r\nLIBRARY old\r\nVERSION 1.2\r\nEXPORTS\r\n"
                  "\tfixed @7 ; since 1.0\r\n\thidden @9 NONAME\r\n\tother=fixed\r\n"
                  "\tnap=kernel32.Sleep\r\n\tsecret PRIVATE\r\n\tvalue DATA\r\n\tadded\r\n"));
  EXPECT_TRUE(exitsWith(0, def(arguments + Strings{"--check"})));
  EXPECT_EQ(ruleOf("hidden", {"--def", "kit.def", "--exclude", "hidden"}), "pinned");
}

TEST_F(Def, AnAliasOfNothingStaysAndIsAnError) {
  compile("lib/a.c", "int f(void) { return 1; }");
  write("kit.def", "EXPORTS\n  f\n  g=nothing\n");
  JsonReport report(*this, {"def", "--all", "--library", "lib", "--def", "kit.def"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.findingIds(), ElementsAre("stale-entry"));
  EXPECT_EQ(read("kit.def"), "EXPORTS\n  f\n  g=nothing\n");
}

TEST_F(Def, X86NamesAreSpelledForAListAndOldSpellingsStay) {
  machine = Machine::X86;
  compile("lib/a.c", "int plain(void) { return 1; } int __stdcall bare(int a) { return a; }\n"
                     "int __stdcall full(int a) { return a; }\n"
                     "int __fastcall quick(int a) { return a; } int _under = 1;");
  write("kit.def", "EXPORTS\n  bare @4\n");
  mustSucceed(def({"--all"}));
  EXPECT_THAT(entriesOf(read("kit.def")),
              ElementsAre("@quick@4", "_full@4", "_under DATA", "bare @4", "plain"));
  EXPECT_TRUE(exitsWith(0, linkDll("kit.dll", {"/def:kit.def", "lib/a.obj"})));
  EXPECT_THAT(listed({"--include", "full"}), ElementsAre("_full@4"));
}

TEST_F(Def, DllexportIsRepeatedOnlyForAMemberThatTheLinkWouldLeaveOut) {
  compile("lib/a.c",
          "int pulled(void); __declspec(dllexport) int loose(void) { return pulled(); }");
  compile("pulled.c", "__declspec(dllexport) int pulled(void) { return 1; }");
  compile("idle.c", "__declspec(dllexport) int idle(void) { return 2; }");
  archive("lib/rest.lib", {"pulled.obj", "idle.obj"});
  EXPECT_THAT(mustSucceed(def({"--all"})).output, HasSubstr("1 entry (3 of 65,532 exports used)"));
  EXPECT_THAT(entriesOf(read("kit.def")), ElementsAre("idle"));
  mustSucceed(linkDll("kit.dll", {"/def:kit.def", "lib/a.obj", "lib/rest.lib"}));
  EXPECT_THAT(externalNames("--defined-only", {"kit.lib"}),
              IsSupersetOf({"loose", "pulled", "idle"}));
  EXPECT_EQ(ruleOf("loose"), "dllexport");
}

TEST_F(Def, AMemberThatWouldFailTheLinkIsTold) {
  compile("a.c", "int used(void); int keep(void) { return used(); }");
  compile("used.c", "int used(void) { return 1; }");
  compile("needy.c", "int missing(void); int needy(void) { return missing(); }");
  compile("twice.c", "int keep(void) { return 2; } int twice(void) { return 3; }");
  compile("sound.c",
          "int used(void), stand_in(void); __declspec(dllimport) int GetTickCount(void);\n"
          "#pragma comment(linker, \"/alternatename:stand_in=GetTickCount\")\n"
          "int sound(void) { return used() + stand_in() + GetTickCount(); }");
  archive("rest.lib", {"used.obj", "needy.obj", "twice.obj", "sound.obj"});
  write("link.rsp", "/out:kit.dll\na.obj\nrest.lib\n");
  auto expect = [&](const Strings &excluded, const auto &messages, StringRef linkError) {
    JsonReport report(
        *this, Strings{"def", "--library", "link.rsp", "--def", "kit.def", "--exclude"} + excluded);
    EXPECT_THAT(report.values("findings", "message"), messages);
    CommandResult link = linkDll("kit.dll", {"@link.rsp", "/def:kit.def", kernel32Library()});
    EXPECT_TRUE(exitsWith(linkError.empty() ? 0 : 1, link));
    EXPECT_THAT(link.errors, HasSubstr(linkError.str()));
  };
  expect({"twice"}, ElementsAre(HasSubstr("rest.lib(needy.obj), which needs missing.")),
         "undefined symbol: missing");
  expect({"needy"}, ElementsAre(HasSubstr("keep is then defined by each of")),
         "duplicate symbol: keep");
  expect({"needy", "twice"}, IsEmpty(), "");
}

TEST_F(Def, HeadersReadOtherwiseThanTheLibraryWasCompiledFailTheRun) {
  write("api.h", "int f(int); extern int v;");
  compile("lib/a.c", "int v = 1; int f(int a) { return a; }");
  CommandResult asCxx = def({"--header", "api.h"});
  REQUIRE_OR_SKIP(!StringRef(asCxx.errors).contains("has no Clang"), "needs Clang");
  EXPECT_TRUE(exitsWith(1, asCxx));
  EXPECT_THAT(asCxx.output, HasSubstr("-- -x c"));
  EXPECT_FALSE(exists("kit.def"));
  mustSucceed(def({"--header", "api.h", "--", "-x", "c"}));
  EXPECT_THAT(entriesOf(read("kit.def")), ElementsAre("f", "v DATA"));
  EXPECT_TRUE(exitsWith(1, def({"--header", "api.h", "--check"})));

  write("more.h", "int g(long); int h();");
  compile("lib/b.cpp", "int g(long long) { return 1; } int h() { return 2; }");
  EXPECT_TRUE(exitsWith(1, def({"--header", "more.h"})));
  EXPECT_TRUE(exitsWith(0, def({"--header", "more.h", "--exclude", "g"})));
}

TEST_F(Def, WeakDefinitionsThatLldWouldMisnameAreTold) {
  const char *code =
      "__attribute__((weak)) int soft(void) { return 1; }\n"
      "__attribute__((weak)) int level = 2; int common; int hard(void) { return 3; }";
  auto warnings = [&](const Strings &flags) {
    compile("lib/a.c", code, flags + Strings{"/clang:-fcommon"});
    return JsonReport(*this, {"def", "--all", "--library", "lib"}).values("findings", "message");
  };
  EXPECT_THAT(warnings({"-flto"}), IsEmpty());
  for (Machine target : {Machine::X64, Machine::X86}) {
    machine = target;
    EXPECT_THAT(warnings({}), ElementsAre(testing::EndsWith("link against level, soft.")));
  }
}

TEST_F(Def, SelectanyVariablesAreKeptUnlessOfAClassATemplateOrAFunction) {
  compile("lib/a.cpp", R"(
    extern __declspec(selectany) const int sel = 4;
    extern "C" __declspec(selectany) const int IID_Kit = 5;
    namespace kit { __declspec(selectany) int kit = 6; }
    struct Owner { static inline int member = 7; };
    template <class T> T zero = T();
    inline int &local() { static int value; return value; }
    int use() { return Owner::member + zero<int> + local(); })",
          {"/std:c++17"});
  EXPECT_THAT(listed({"--all"}),
              ElementsAre("?kit@0@3HA DATA", "?sel@@3HB DATA", "?use@@YAHXZ", "IID_Kit DATA"));
  EXPECT_EQ(ruleOf("sel"), "selectany");
}

TEST_F(Def, AnEarlierLinkChangesNothing) {
  buildKit();
  buildProgram();
  mustSucceed(def({"--all"}));
  write("link.rsp", "/out:kit.dll\n/implib:kit.lib\n/def:kit.def\nlib/kit.obj\nlib/user.obj\n");
  mustSucceed(linkDll("kit.dll", {"@link.rsp"}));
  mustSucceed(
      defsmith({"def", "--library", "link.rsp", "--consumer", "app.obj", "--def", "kit.def"}));
  EXPECT_THAT(entriesOf(read("kit.def")),
              ElementsAre("?counter@kit@@3HA DATA", "?limit@kit@@3HB DATA", "?open@kit@@YAHH@Z",
                          "kit_version"));
}

TEST_F(Def, WholeProgramObjectsNeverGiveAShortList) {
  buildKit();
  archive("all.lib", {"lib/kit.obj", "lib/user.obj"});
  disguiseAsWholeProgram("all.lib", "lib/kit.obj");
  JsonReport report(*this, {"def", "--all", "--library", "all.lib", "--def", "all.def"});
  EXPECT_THAT(entriesOf(read("all.def")), IsSupersetOf(wholeKit));
  EXPECT_THAT(report.values("findings", "message"),
              Contains(HasSubstr("listed as functions: kit_version")));

  disguiseAsWholeProgram("lib/kit.obj", "lib/kit.obj");
  CommandResult loose = def({"--all"});
  EXPECT_TRUE(exitsWith(2, loose));
  EXPECT_THAT(loose.errors, HasSubstr("lib/kit.obj: its /GL code cannot be read"));
  EXPECT_FALSE(exists("kit.def"));
}

TEST_F(Def, AnEmptySelectionStillGivesAListToLinkWith) {
  compile("lib/a.c", "static int f(void) { return 1; }");
  mustSucceed(def({"--all"}));
  EXPECT_THAT(entriesOf(read("kit.def")), IsEmpty());
  EXPECT_TRUE(exitsWith(0, linkDll("kit.dll", {"/def:kit.def", "lib/a.obj"})));
  EXPECT_TRUE(exitsWith(0, def({"--all", "--check"})));
}

TEST_F(Def, BadUsageAndBadInputWriteNothing) {
  compile("lib/a.c", "int f(void) { return 1; }");
  write("bad.map", "{\n global: f\n g; };");
  write("notes.txt", "Not a list.\n");
  auto before = snapshot();
  for (const auto &[arguments, message] : std::vector<std::pair<Strings, std::string>>{
           {{"--all"}, "def needs --library"},
           {{"--library", "lib"}, "give --all, --header, --consumer or --log"},
           {{"--library", "lib", "--all", "--check"}, "--check needs the list"},
           {{"--library", "lib", "--all", "--def", "notes.txt"}, "notes.txt: line 1"},
           {{"--library", "lib", "--version-script", "no.map", "--def", "a.def"}, "no.map"},
           {{"--library", "lib", "--version-script", "bad.map", "--def", "a.def"},
            "bad.map: line 3: 'g' stands where ';' should be"}}) {
    CommandResult result = defsmith(Strings{"def"} + arguments);
    EXPECT_TRUE(exitsWith(2, result));
    EXPECT_THAT(result.errors, HasSubstr(message));
  }
  EXPECT_EQ(snapshot(), before);
}

} // namespace
} // namespace defsmith::test
