// A patch is checked against the sources that use what it marks.

#include "patch/two_sides.h"

namespace defsmith::test {
namespace {

class Sources : public TwoSides {
protected:
  /// defsmith must refuse, naming `source`, and clang-cl must agree that `marked` breaks it.
  void expectRefusal(const std::string &source, const std::string &marked,
                     const Strings &arguments = {}) const {
    auto before = snapshot();
    JsonReport report = patch(arguments);
    EXPECT_TRUE(exitsWith(1, report.result));
    EXPECT_THAT(report.values("findings", "message", "id", "patch-rejected"),
                ElementsAre(HasSubstr(source + ":")));
    EXPECT_EQ(snapshot(), before);
    write("include/kit.h", api + marked);
    EXPECT_TRUE(exitsWith(1, run({llvmTool("clang-cl"), "/c", "/Iinclude", source})));
  }

  const std::string api = exportMacro("API", "kit_EXPORTS");
};

TEST_F(Sources, AnAddressInAStaticInitialiserOfC) {
  extension = ".c";
  build(api + "extern int level;\n", "int level = 42;",
        "static int *table[] = {&level}; int start(void) { return *table[0]; }");
  expectRefusal("app.c", "API extern int level;");

  build(api + "extern int level;\n", "int level = 42;",
        "int start(void) { int *address = &level; return *address; }");
  EXPECT_TRUE(exitsWith(0, patch().result));
  EXPECT_EQ(rebuildAndRun(), 42);
}

TEST_F(Sources, AnAddressInAConstantThatAMacroWrites) {
  build(api + "extern int level;\n#define ADDRESS &level\n", "int level;",
        "constexpr int *address = ADDRESS; int start() { return *address; }");
  expectRefusal("app.cpp", "API extern int level;\n#define ADDRESS &level\n");
}

TEST_F(Sources, AConsumersOwnSpecialisation) {
  build(
      api + "template <class T> struct Traits { static int id(); };\n",
      "template <class T> int Traits<T>::id() { return 1; } template struct Traits<int>;",
      "template <> int Traits<char>::id() { return 2; } int start() { return Traits<int>::id(); }");
  expectRefusal("app.cpp", "template <class T> struct Traits { API static int id(); };");
}

TEST_F(Sources, OneThatOnlyTheDatabaseShows) {
  build(api + "extern int level;\n", "int level;", "int start() { return level; }");
  write("tool.cpp", "#include \"kit.h\"\nconstexpr int *unused = &level;\n");
  write("compile_commands.json",
        R"([{"directory": ".", "command": "clang-cl /Iinclude /c tool.cpp", "file": "tool.cpp"}])");
  expectRefusal("tool.cpp", "API extern int level;", {"-p", "."});
}

TEST_F(Sources, OneThatIsNotFoundOrDoesNotParseIsNamed) {
  auto notesWith = [&](const std::string &source, const std::string &text) {
    build(api + "int open();\n", "int open() { return 1; }", "int start() { return open(); }");
    mustSucceed(run({"cmake", "-E", "rm", "app.cpp"}));
    write(source, text);
    return patch().result.output;
  };
  EXPECT_THAT(notesWith("elsewhere.cpp", ""),
              HasSubstr("not checked against the source of app.obj"));
  EXPECT_THAT(notesWith("app.cpp", "#include \"absent.h\"\n"),
              HasSubstr("checked only in part against app.cpp"));
}

TEST_F(Sources, TheLibrarysMustReadTheMark) {
  build(api + "int open();\n", "", "extern \"C\" int start() { return open(); }");
  compile("kit.cpp", "int open() { return 42; }");
  EXPECT_THAT(patch().values("findings", "file", "id", "unpatched"), ElementsAre("kit.cpp"));
  EXPECT_EQ(rebuildAndRun(), -1);
  write("kit.cpp", "#include \"kit.h\"\n" + read("kit.cpp"));
  EXPECT_EQ(rebuildAndRun(), 42);
}

} // namespace
} // namespace defsmith::test
