#include "binary/image.h"
#include "binary/import_library.h"
#include "binary/object.h"
#include "harness/workspace.h"

namespace defsmith::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

constexpr StringRef library = R"(
  extern "C" {
  int elsewhere(); __declspec(dllimport) int imported();
  static int hidden() { return elsewhere() + imported(); }
  inline int copied() { return 1; }
  int function() { return hidden() + copied(); }
  int variable = 1;
  extern const int constant = 2;
  __declspec(thread) int perThread;
  __declspec(dllexport) int marked = 3;
  })";

class Readers : public WorkspaceTest {
protected:
  Strings definitionsOf(StringRef file) const {
    std::string bytes = read(file);
    Object object = valueOf(readObject(bytes));
    Strings described;
    for (const Definition &d : object.definitions)
      described.push_back(
          fmt::format("{} {} {}", undecorated(d.name), kindName(d.kind),
                      ArrayRef({"strong", "inline", "weak", "internal"})[int(d.linkage)]));
    for (StringRef name : object.references)
      described.push_back("needs " + name.str());
    return described;
  }

  StringRef undecorated(StringRef name) const { return name.drop_front(machine == Machine::X86); }

  ExportTable importsOf(StringRef file) const {
    std::string bytes = read(file);
    return valueOf(readImportLibrary(valueOf(readArchive(bytes, path(file))), file));
  }

  static Strings describe(const ExportTable &table) {
    Strings described;
    for (const Export &e : table.exports)
      described.push_back(fmt::format("{}|{}|{}|{}", e.symbol, e.name, e.ordinal.value_or(0),
                                      e.forwarder.empty() ? kindName(e.kind) : e.forwarder));
    return described;
  }
};

TEST_F(Readers, ObjectsOfEachMachineAndFormat) {
  for (Machine target :
       {Machine::X64, Machine::X86, Machine::Arm, Machine::Arm64, Machine::Arm64EC}) {
    for (const char *flag : {"/Gy", "-flto"}) {
      machine = target;
      SCOPED_TRACE(machineName(machine).str() + flag);
      compile("a.cpp", library, {flag, "/MDd", "/clang:-fno-inline"});
      std::string prefix = machine == Machine::X86 ? "_" : "";
      Strings found = definitionsOf("a.obj");
      if (machine == Machine::Arm64EC && flag == StringRef("/Gy"))
        EXPECT_THAT(found, IsSupersetOf({"function code weak", "copied code weak"}));
      else
        EXPECT_THAT(found, IsSupersetOf({"function code strong", "copied code inline"}));
      EXPECT_THAT(found, IsSupersetOf(Strings{"variable data strong", "constant data strong",
                                              "perThread thread-local strong",
                                              "needs " + prefix + "elsewhere",
                                              "needs __imp_" + prefix + "imported"}));
      EXPECT_THAT(found, Not(Contains("needs " + prefix + "function")));
      ObjectHeader header = valueOf(readObjectHeader(read("a.obj")));
      EXPECT_EQ(header.machine, machine);
      ASSERT_EQ(header.directives.exports.size(), 1U);
      EXPECT_EQ(header.directives.exports[0].name, prefix + "marked");
      EXPECT_TRUE(header.directives.exports[0].isData);
    }
  }
}

TEST_F(Readers, CommonsAndWeakExternals) {
  compile("a.c", R"(int common; __attribute__((weak)) int soft(void) { return 1; }
                    __attribute__((weak)) int optional(void); int use(void) { return optional(); })",
          {"/clang:-fcommon"});
  Strings found = definitionsOf("a.obj");
  EXPECT_THAT(found, IsSupersetOf({"common data weak", "soft code weak"}));
  EXPECT_THAT(found, Not(Contains(HasSubstr("needs"))));
}

TEST_F(Readers, ObjectsWithMoreSectionsThanFitInSixteenBits) {
  for (int count : {40000, 70000}) {
    std::string code;
    for (int i = 0; i < count; ++i)
      code += fmt::format("int v{} = 1;\n", i);
    compile("big.c", code + "__declspec(thread) int last = 1;", {"/Gw"});
    EXPECT_EQ(StringRef(read("big.obj")).starts_with(StringRef("\0\0\xFF\xFF", 4)), count > 65535);
    EXPECT_THAT(definitionsOf("big.obj"),
                IsSupersetOf(Strings{fmt::format("v{} data strong", count - 1),
                                     "last thread-local strong"}));
  }
}

TEST(Directives, TakeEitherPrefixAnyCaseAndQuotes) {
  Directives found;
  addDirectives(R"(-export:"?f@@YAXXZ" /EXPORT:a=b,@3,data /Include:i /alternatename:x=y )"
                R"(/DEFAULTLIB:"LIBCMT" /FAILIFMISMATCH:"RuntimeLibrary=MDd_DynamicDebug")",
                found);
  ASSERT_EQ(found.exports.size(), 2U);
  EXPECT_EQ(found.exports[0].name, "?f@@YAXXZ");
  EXPECT_EQ(found.exports[1].target, "b");
  EXPECT_TRUE(found.exports[1].isData);
  EXPECT_THAT(found.includes, ElementsAre("i"));
  EXPECT_THAT(found.alternateNames, ElementsAre(testing::Pair("x", "y")));
  EXPECT_EQ(found.runtime.library, "/MDd");
}

TEST_F(Readers, TheIndexOfEachKindOfArchive) {
  compile("objects/a.c", "int a(void) { return 1; }");
  compile("objects/b.c", "int b = 2;");
  archive("microsoft.lib", {"objects/a.obj", "objects/b.obj"});
  for (auto [name, options] : {std::pair("gnu.a", "rcs"), {"thin.a", "rcsT"}})
    mustSucceed(run(
        {llvmTool("llvm-ar"), "--format=gnu", options, name, "objects/a.obj", "objects/b.obj"}));
  for (StringRef name : {"microsoft.lib", "gnu.a", "thin.a"}) {
    std::string bytes = read(name);
    Archive found = valueOf(readArchive(bytes, path(name)));
    std::map<std::string, std::string> members;
    llvm::cantFail(forEachName(found.index.value(), [&](StringRef symbol, uint32_t member) {
      members[symbol.str()] = found.members[member].bytes;
    }));
    EXPECT_EQ(members,
              (decltype(members){{"a", read("objects/a.obj")}, {"b", read("objects/b.obj")}}));
  }
}

TEST_F(Readers, ImportLibrariesInTheShortAndTheLongForm) {
  write("x.def", "LIBRARY x.dll\nEXPORTS\n f\n v DATA\n hidden @9 NONAME\n");
  mustSucceed(run({llvmTool("llvm-lib"), "/machine:x64", "/def:x.def", "/out:short.lib"}));
  mustSucceed(run({"x86_64-w64-mingw32-dlltool", "-d", "x.def", "-l", "long.a"}));
  for (StringRef name : {"short.lib", "long.a"}) {
    EXPECT_THAT(describe(importsOf(name)),
                ElementsAre("f|f|0|code", "hidden||9|code", "v|v|0|data"));
    EXPECT_EQ(importsOf(name).module, "x.dll");
    EXPECT_EQ(importsOf(name).machine, Machine::X64);
  }
}

TEST_F(Readers, TheTablesOfImagesForEachMachine) {
  for (Machine target :
       {Machine::X64, Machine::X86, Machine::Arm, Machine::Arm64, Machine::Arm64EC}) {
    machine = target;
    SCOPED_TRACE(machineName(machine).str());
    compile("x.c", "int f(void) { return 1; } int g(void) { return 2; } int v = 1;");
    write("x.def", "EXPORTS\n f @1\n g @2 NONAME\n v @4 DATA\n far = other.near @5\n");
    mustSucceed(linkDll("x.dll", {"x.obj", "/def:x.def", "/force:unresolved"}));
    Image dll = valueOf(readImage(read("x.dll"), "x.dll"));
    // For ARM, lld-link sets the Thumb bit in a forwarder's address too, which cuts off a letter.
    EXPECT_THAT(describe(dll.table),
                ElementsAre("|f|1|code", "||2|code", "|v|4|data",
                            machine == Machine::Arm ? "|far|5|ther.near" : "|far|5|other.near"));
    EXPECT_TRUE(canLinkTogether(dll.table.machine, machine));
    EXPECT_THAT(describe(importsOf("x.lib")), Contains(HasSubstr("f|")));

    compile("app.c",
            "__declspec(dllimport) int f(void), g(void); int start(void) { return f() + g(); }"
            "void *__stdcall __delayLoadHelper2(void *a, void *b) { return 0; }");
    for (bool isDelayed : {false, true}) {
      mustSucceed(linkProgram("app.exe", {"app.obj", "x.lib", "/force:unresolved",
                                          isDelayed ? "/delayload:x.dll" : "/nologo"}));
      Strings imports;
      for (const Import &i : valueOf(readImage(read("app.exe"), "app.exe")).imports)
        imports.push_back(fmt::format("{} {} {}", i.module,
                                      i.name.empty() ? std::to_string(i.ordinal) : i.name,
                                      i.isDelayed == isDelayed));
      EXPECT_THAT(imports, testing::UnorderedElementsAre(
                               testing::AnyOf("x.dll f true", "x.dll 1 true"), "x.dll 2 true"));
    }
  }
}

TEST_F(Readers, RefuseEveryCutOfAFile) {
  compile("a.c", "__declspec(dllexport) int aLongEnoughName(void) { return 1; }");
  compile("b.c", "int anotherLongName = 1;");
  archive("static.lib", {"a.obj", "b.obj"});
  mustSucceed(linkDll("a.dll", {"a.obj"}));
  auto shortestAccepted = [&](StringRef file, size_t from, auto reader) {
    std::string bytes = read(file);
    while (llvm::errorToBool(reader(StringRef(bytes).take_front(from)).takeError()))
      ++from;
    return bytes.size() - from;
  };
  EXPECT_EQ(shortestAccepted("a.obj", 0, [](StringRef bytes) { return readObject(bytes); }), 0U);
  EXPECT_EQ(shortestAccepted("a.dll", 0, [](StringRef bytes) { return readImage(bytes, ""); }), 0U);
  // The signature alone is a valid, empty archive; and the last member may end in a padding byte.
  EXPECT_LE(
      shortestAccepted("static.lib", 9, [](StringRef bytes) { return readArchive(bytes, ""); }),
      1U);
}

} // namespace
} // namespace defsmith::test
