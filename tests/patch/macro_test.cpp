// Which macro a patch uses, and the header that it writes for a library that has none.

#include "patch/two_sides.h"

namespace defsmith::test {
namespace {

class Macro : public TwoSides {
protected:
  void buildWith(const std::string &header) const {
    build(header, "int level = 40; int open() { return 2; }",
          "extern \"C\" int start() { return open() + level; }");
  }

  const std::string bare = "int open();\nextern int level;\n";
  // As in brotli: a macro for each DLL, and one that is used most and is empty here.
  const std::string macros = exportMacro("KIT_API", "kit_EXPORTS") +
                             exportMacro("ENC_API", "enc_EXPORTS") +
                             "#ifdef EXTRA\n#define EXTRA_API ENC_API\n#else\n#define EXTRA_API\n"
                             "#endif\nEXTRA_API int extra();\nENC_API int encode();\n";
  const Strings librarysFlags{"--", "-Dkit_EXPORTS"};
};

TEST_F(Macro, IsTheOneThatExportsUnderTheLibrarysFlags) {
  buildWith(macros + bare);
  EXPECT_TRUE(exitsWith(0, patch(librarysFlags).result));
  EXPECT_EQ(rebuildAndRun(), 42);
}

TEST_F(Macro, IsNotTakenFromTheFlagsOfAConsumerThatIsADll) {
  // The header is most like this source, and would borrow its flags.
  write("include/kit.cpp", "");
  write("compile_commands.json", R"([
    {"directory": ".", "file": "include/kit.cpp", "command": "clang-cl /Denc_EXPORTS include/kit.cpp"},
    {"directory": ".", "file": "kit.cpp", "command": "clang-cl /Iinclude kit.cpp"},
    {"directory": ".", "file": "kit.cpp", "command": "clang-cl /Iinclude /Dkit_EXPORTS kit.cpp"}])");
  buildWith(macros + bare);
  EXPECT_TRUE(exitsWith(0, patch({"-p", "."}).result));
  EXPECT_EQ(rebuildAndRun(), 42);

  buildWith(exportMacro("KIT_API", "kit_EXPORTS") + bare);
  EXPECT_TRUE(exitsWith(0, patch({"--", "-Dapp_EXPORTS"}).result));
  EXPECT_EQ(rebuildAndRun(), 42);
}

TEST_F(Macro, IsFoundInAHeaderThatNothingIncludesYet) {
  write("include/api.h", exportMacro("KIT_API", "kit_EXPORTS"));
  buildWith(exportMacro("ENC_API", "enc_EXPORTS") + "ENC_API int encode();\n" + bare);
  EXPECT_TRUE(exitsWith(0, patch(librarysFlags).result));
  EXPECT_EQ(rebuildAndRun(), 42);
}

TEST_F(Macro, OneThatIsWrittenAndEmptyIsNoMark) {
  buildWith(macros + "EXTRA_API int open();\nEXTRA_API extern int level;\n");
  EXPECT_TRUE(exitsWith(0, patch(librarysFlags).result));
  EXPECT_EQ(rebuildAndRun(), 42);
}

TEST_F(Macro, TheUsersIsObeyedAndFailsTheRunIfItCannotExport) {
  buildWith(macros + "EXTRA_API int open();\nextern int level;\n");
  EXPECT_TRUE(exitsWith(0, patch({"--macro", "KIT_API"}).result));
  EXPECT_EQ(rebuildAndRun(), 42);

  for (const char *macro : {"ENC_API", "EXTRA_API"}) {
    buildWith(macros + bare);
    EXPECT_TRUE(exitsWith(1, patch(Strings{"--macro", macro} + librarysFlags).result)) << macro;
    EXPECT_THAT(read("include/kit.h"), HasSubstr(fmt::format("{} int open", macro)));
  }
  EXPECT_EQ(rebuildAndRun(), -1);
}

TEST_F(Macro, ALibraryWithNoneGetsAHeaderThatServesEveryKindOfBuild) {
  REQUIRE_PROGRAM("g++");
  buildWith(bare);
  auto before = snapshot();
  CommandResult diff = defsmith(Strings{"patch", "--header", "include"} + librarysFlags);
  EXPECT_EQ(snapshot(), before);
  write("export.diff", diff.output);
  mustSucceed(run({"git", "apply", "export.diff"}));
  EXPECT_THAT(read("include/kit_export.h"), HasSubstr("format 1"));
  EXPECT_EQ(rebuildAndRun(), 42);

  compileBoth({"/DKIT_STATIC", "/W4", "/WX"});
  archive("static.lib", {"kit.obj"});
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "static.lib", "/WX"})));
  // One dllexport would stop MinGW's linkers from exporting the rest.
  EXPECT_THAT(mustSucceed(run({llvmTool("clang"), "--target=x86_64-w64-mingw32", "-E", "-Iinclude",
                               "-Dkit_EXPORTS", "kit.cpp"}))
                  .output,
              Not(HasSubstr("dllexport")));
  for (const char *compiler : {"g++", "x86_64-w64-mingw32-g++-posix"})
    EXPECT_TRUE(exitsWith(0, run({compiler, "-Wall", "-Werror", "-Iinclude", "-shared", "-fPIC",
                                  "kit.cpp", "app.cpp", "-oboth"})));
}

TEST_F(Macro, TheHeaderTakesTheUsersNamesAndServesALaterRun) {
  build(bare, "int level = 40; int open() { return 2; }",
        "extern \"C\" int start() { return open(); }");
  Strings names{"--export-header", "include/api.h", "--export-define",
                "kit_EXPORTS",     "--macro",       "KIT"};
  EXPECT_TRUE(exitsWith(0, patch(names).result));
  EXPECT_EQ(rebuildAndRun(), 2);
  std::string header = read("include/api.h");

  buildWith(read("include/kit.h"));
  EXPECT_TRUE(exitsWith(0, patch(names).result));
  EXPECT_EQ(read("include/api.h"), header);
  EXPECT_THAT(read("include/kit.h"), HasSubstr("\nKIT extern int level"));
  EXPECT_EQ(rebuildAndRun(), 42);
}

TEST_F(Macro, TheHeaderTakesNoNameThatIsInUseAndReplacesNoFile) {
  write("include/kit_export.h", "#define KIT_API\n");
  buildWith("#include \"kit_export.h\"\nKIT_API " + bare);
  auto before = snapshot();
  for (const Strings &wrong :
       {Strings{"--export-header", "include/kit_export.h", "--", "-Dkit_EXPORTS"},
        {"--export-header", "absent/api.h", "--", "-Dkit_EXPORTS"},
        {"--export-header", "include/api.h"},
        {"--export-header", "include/api.h", "--macro", "KIT_API", "--", "-Dkit_EXPORTS"},
        {"--export-define", "A B"}})
    EXPECT_TRUE(exitsWith(2, defsmith(Strings{"patch", "--header", "include", "--apply"} + wrong)));
  EXPECT_EQ(snapshot(), before);

  EXPECT_TRUE(exitsWith(0, patch(librarysFlags).result));
  EXPECT_EQ(read("include/kit_export.h"), "#define KIT_API\n");
  EXPECT_EQ(rebuildAndRun(), 42);
}

} // namespace
} // namespace defsmith::test
