// `fix --apply` on the variables of a CMake build.

#include "patch/two_sides.h"
#include "variables/kit.h"

namespace defsmith::test {
namespace {

TEST_F(Kit, ALibraryWithNoMacroGetsOneOnJustTheVariablesThatCross) {
  failToBuild();
  auto before = snapshot();
  CommandResult dryRun = defsmith({"fix", "build", "--verbose"});
  EXPECT_TRUE(exitsWith(1, dryRun));
  EXPECT_THAT(dryRun.output, HasSubstr("+KIT_API extern int level;"));
  EXPECT_TRUE(snapshot() == before);

  expectCure();
  EXPECT_EQ(header(), "#pragma once\n\n#include \"kit_export.h\"\nKIT_API extern int level;\n"
                      "extern int spare;\nint open();\n");
  EXPECT_THAT(read("include/kit/kit_export.h"), HasSubstr("format 1"));
  // link.exe warns of a name that both a list and dllexport have.
  EXPECT_THAT(read("kit.def"), Not(HasSubstr("level")));

  configure({"-GNinja", "-DBUILD_SHARED_LIBS=OFF"}, "static");
  expectBuildsAndRuns("static");
}

TEST_F(Kit, ALaterRunUsesTheSameHeaderForAnotherVariableAndAnotherReader) {
  failToBuild();
  expectCure();
  std::string exportHeader = read("include/kit/kit_export.h");
  write("part.cpp", "#include <kit/kit.h>\nint part() { return spare + level; }\n");
  replace("app.cpp", "extern \"C\" int start() { return level + open(); }",
          "int part();\nextern \"C\" int start() { return part() + open() - 1; }");
  // It does not link the DLL's target, and so gets none of its defines.
  replace("CMakeLists.txt", "target_link_libraries(app kit)",
          "add_library(part STATIC part.cpp)\ntarget_link_libraries(app part kit)");
  ASSERT_TRUE(exitsWith(1, ninja()));
  expectCure();
  EXPECT_EQ(read("include/kit/kit_export.h"), exportHeader);
  EXPECT_EQ(StringRef(header()).count("#include"), 1U);
}

TEST_F(Kit, ADllOfOnlyVariablesNeedsNoList) {
  replace("app.cpp", "open()", "spare + 1");
  failToBuild();
  expectCure();
  EXPECT_FALSE(exists("kit.def"));
}

TEST_F(Kit, TwoDllsShareAHeaderAndAStaticTwinIsLeftAlone) {
  append("include/kit/kit.h", "struct Top { static const int bonus; };\n");
  write("top.cpp",
        "#include <kit/kit.h>\nconst int Top::bonus = 1;\nint top() { return level; }\n");
  replace("app.cpp", "open()", "open() - spare + Top::bonus");
  append("CMakeLists.txt", R"(add_library(top top.cpp)
target_link_libraries(top kit)
target_link_libraries(app top)
add_library(both STATIC kit.cpp top.cpp)
add_executable(alone app.cpp)
target_link_libraries(alone both)
)");
  failToBuild();
  expectCure();
  EXPECT_THAT(header(), HasSubstr("TOP_API static const int bonus"));
  EXPECT_TRUE(exitsWith(42, runWindows({"build/alone.exe"})));
}

TEST_F(Kit, AVariableInAStaticOrAnObjectLibraryOfTheDll) {
  write("level.cpp", "#include <kit/kit.h>\nint level = 40;\n");
  replace("kit.cpp", "level = 40, ", "");
  std::string original = read("CMakeLists.txt");
  std::string originalHeader = header();
  for (const char *kind : {"STATIC", "OBJECT"}) {
    SCOPED_TRACE(kind);
    mustSucceed(shell("rm -rf build *.def defsmith-exports.cmake include/kit/*_export.h"));
    write("include/kit/kit.h", originalHeader);
    write("CMakeLists.txt", fmt::format("{}add_library(part {} level.cpp)\n"
                                        "target_link_libraries(kit PRIVATE part)\n",
                                        original, kind));
    failToBuild();
    expectCure();
  }
}

TEST_F(Kit, TheMacroIsTheOneThatExportsHereAndImportsThere) {
  replace("include/kit/kit.h", "extern int level",
          exportMacro("KIT_PUBLIC", "kit_EXPORTS") + exportMacro("OTHER_API", "other_EXPORTS") +
              "#define IDLE_API\nOTHER_API int other();\nIDLE_API extern int level");
  failToBuild();
  expectCure();
  EXPECT_THAT(header(), HasSubstr("IDLE_API KIT_PUBLIC extern int level"));
  EXPECT_FALSE(exists("include/kit/kit_export.h"));
}

TEST_F(Kit, TheMacroOfGenerateExportHeaderIsIncludedWhereItIsMissing) {
  append("CMakeLists.txt", "include(GenerateExportHeader)\ngenerate_export_header(kit)\n"
                           "target_include_directories(kit PUBLIC ${CMAKE_BINARY_DIR})\n");
  write("include/kit/other.h", "#include \"kit_export.h\"\nKIT_EXPORT int other();\n");
  append("kit.cpp", "#include <kit/other.h>\n");
  failToBuild();
  expectCure();
  EXPECT_THAT(header(), HasSubstr("KIT_EXPORT extern int level"));
}

TEST_F(Kit, AMacroThatIsOnlyForWindowsIsNotBroughtIntoAPortableHeader) {
  REQUIRE_PROGRAM("g++");
  write("include/kit/windows.h", exportMacro("WIN_API", "kit_EXPORTS") + "WIN_API int other();\n");
  failToBuild();
  expectCure();
  EXPECT_TRUE(exitsWith(0, run({"g++", "-Iinclude", "-fsyntax-only", "kit.cpp"})));
}

TEST_F(Kit, AMacroIsNotBroughtInWhereAnotherIncluderWouldNotFindItsHeader) {
  write("private/api.h",
        "#ifndef _WIN32\n#define API\n#else\n" + exportMacro("API", "kit_EXPORTS") + "#endif\n");
  write("include/kit/other.h", "#include <api.h>\nAPI int other();\n");
  append("kit.cpp", "#include <kit/other.h>\n");
  write("tool.cpp", "#include <kit/kit.h>\nextern \"C\" int start() { return 0; }\n");
  append("CMakeLists.txt",
         "target_include_directories(kit PUBLIC private)\nadd_executable(tool tool.cpp)\n");
  failToBuild();
  expectCure();
}

TEST_F(Kit, AHeaderThatTheBuildCopiesGainsNoInclude) {
  write("tool.cpp", "#include <kit.h>\nextern \"C\" int start() { return 0; }\n");
  append("CMakeLists.txt", R"(configure_file(include/kit/kit.h copies/kit.h COPYONLY)
add_executable(tool tool.cpp)
target_include_directories(tool PRIVATE ${CMAKE_BINARY_DIR}/copies)
)");
  failToBuild();
  EXPECT_THAT(apply().field("level", "advice"),
              HasSubstr("copies its header to build/copies/kit.h"));

  replace("include/kit/kit.h", "extern int", exportMacro("API", "kit_EXPORTS") + "extern int");
  ASSERT_TRUE(exitsWith(1, ninja()));
  expectCure();
}

TEST_F(Kit, AStaticLibraryOfWhichBothModulesTakeAPart) {
  write("first.cpp", "#include <kit/kit.h>\nint first() { return spare; }\n");
  write("second.cpp", "#include <kit/kit.h>\nint second() { return spare; }\n");
  append("kit.cpp", "int first();\nint (*keep)() = first;\n");
  append("app.cpp", "int second();\nint (*keep)() = second;\n");
  append("CMakeLists.txt",
         "add_library(util STATIC first.cpp second.cpp)\ntarget_link_libraries(kit util)\n");
  failToBuild();
  expectCure();
}

TEST_F(Kit, AProgramThatHasItsOwnCopyAndLinksTheDllIsNotBroken) {
  write("unit.cpp",
        "#include <kit/kit.h>\nint level;\nextern \"C\" int start() { return level + open(); }\n");
  append("CMakeLists.txt", "add_executable(unit unit.cpp)\ntarget_link_libraries(unit kit)\n");
  replace("include/kit/kit.h", "extern int level",
          "struct Kit { static int level; };\nextern int level");
  append("unit.cpp", "int Kit::level;\n");
  append("kit.cpp", "int Kit::level;\n");
  replace("app.cpp", "return level", "return Kit::level");
  failToBuild();
  JsonReport report = apply();
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.field("level", "advice"), HasSubstr("unit.cpp would not compile"));
  EXPECT_TRUE(exitsWith(0, run({"ninja", "-C", "build", "unit"})));
}

TEST_F(Kit, AMacroThatOnlyExportsGainsOneThatOnlyImports) {
  replace("include/kit/kit.h", "extern int level",
          "#ifdef kit_EXPORTS\n#define OWN __declspec(dllexport)\n#else\n#define OWN\n#endif\n"
          "OWN extern int level");
  replace("app.cpp", "open()", "open() + spare - 1");
  failToBuild();
  expectCure();
  EXPECT_THAT(read("include/kit/kit_export.h"), Not(HasSubstr("dllexport")));
}

TEST_F(Kit, TheUsersMacroIsObeyedOrRefusedWithTheReason) {
  replace("include/kit/kit.h", "extern int level",
          exportMacro("OTHER_API", "other_EXPORTS") + "extern int level");
  failToBuild();
  std::string original = header();
  JsonReport wrong = apply({"--macro", "OTHER_API"});
  EXPECT_TRUE(exitsWith(1, wrong.result));
  EXPECT_THAT(wrong.field("level", "advice"), HasSubstr("OTHER_API is not both dllexport"));
  EXPECT_EQ(header(), original);

  expectCure({"--macro", "MY_DATA"});
  EXPECT_THAT(header(), HasSubstr("MY_DATA extern int level"));
}

TEST_F(Kit, AVariableThatWouldBreakASourceIsLeftAndTheOthersAreMarked) {
  write("include/kit/kit.h", "#ifdef __cplusplus\nextern \"C\" {\n#endif\nextern int level;\n"
                             "extern int spare;\nint open();\n#ifdef __cplusplus\n}\n#endif\n");
  write("table.c", "#include <kit/kit.h>\nint *table[] = {&spare};\n");
  append("CMakeLists.txt", "target_sources(app PRIVATE table.c)\n");
  failToBuild();
  JsonReport report = apply();
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_EQ(report.field("level", "patch"), "marked");
  EXPECT_THAT(report.field("spare", "advice"), HasSubstr("table.c:2: initializer element"));
  CommandResult rebuilt = ninja();
  EXPECT_THAT(rebuilt.output, HasSubstr("undefined symbol: spare"));
  EXPECT_THAT(rebuilt.output, Not(HasSubstr("undefined symbol: level")));

  write("table.c", "#include <kit/kit.h>\nint *first(void) { return &spare; }\n");
  ASSERT_TRUE(exitsWith(1, ninja()));
  expectCure();
}

TEST_F(Kit, AConstantThatLeavesNoTraceInAnObjectIsSeen) {
  write("include/kit/table.h", "#include \"kit.h\"\nconstexpr int *first = &spare;\n");
  write("other.cpp", "#include <kit/kit.h>\nconstexpr int *unused = &level;\n");
  write("third.cpp", "#include <kit/table.h>\n");
  replace("app.cpp", "open()", "spare");
  append("CMakeLists.txt", "target_sources(app PRIVATE other.cpp third.cpp)\n");
  failToBuild();
  std::string original = header();
  JsonReport report = apply();
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.field("level", "advice"), HasSubstr("other.cpp:2"));
  EXPECT_THAT(report.field("spare", "advice"), HasSubstr("table.h:2"));
  EXPECT_EQ(header(), original);
}

TEST_F(Kit, SoIsOneInAUnityBuildThatNothingLinksAndOnAnotherNameOfTheDeclaration) {
  write("include/kit/kit.h", "extern int spare, level;\nint open();\n");
  write("other.cpp", "#include <kit/kit.h>\nconstexpr int *unused = &spare;\n");
  append("CMakeLists.txt", R"(add_library(other OBJECT other.cpp)
set_property(TARGET other PROPERTY UNITY_BUILD ON)
target_link_libraries(other kit)
)");
  failToBuild();
  EXPECT_THAT(apply().field("level", "advice"), HasSubstr("other.cpp:2"));
  EXPECT_TRUE(exitsWith(0, run({"ninja", "-C", "build", "other"})));
}

TEST_F(Kit, AReaderThatDeclaresItItselfIsToldWhatToWrite) {
  for (const char *code : {"extern int level;\nextern \"C\" int start() { return level + 2; }",
                           "int get() { extern int level; return level; }\n"
                           "extern \"C\" int start() { return get() + 2; }"}) {
    write("app.cpp", code);
    failToBuild();
    JsonReport report = apply();
    EXPECT_TRUE(exitsWith(1, report.result));
    EXPECT_EQ(read("app.cpp"), code);
    EXPECT_THAT(report.field("level", "advice"), HasSubstr("__declspec(dllimport)"));
    replace("app.cpp", "extern int", "__declspec(dllimport) extern int");
    expectBuildsAndRuns();
  }
}

TEST_F(Kit, AHeaderThatNeedsItsSourcesFlagsAndIsSavedByWindowsKeepsItsForm) {
  Encoding utf16{Encoding::Form::Utf16Le, /*byteOrderMark=*/true};
  write("include/kit/kit.h", "\xEF\xBB\xBF#pragma once\r\nextern Number level;\r\nint open();\r\n");
  write("include/number.h", "typedef NUMBER Number;\n");
  append("CMakeLists.txt", "target_compile_definitions(kit PUBLIC NUMBER=int)\n"
                           "target_precompile_headers(kit PUBLIC <number.h>)\n");
  write("include/unread.h", valueOf(encodeText("int unread();", utf16)).substr(2));
  failToBuild();
  expectCure();
  EXPECT_EQ(header(), "\xEF\xBB\xBF#pragma once\r\n\r\n#include \"kit_export.h\"\r\n"
                      "KIT_API extern Number level;\r\nint open();\r\n");
  EXPECT_THAT(read("include/kit/kit_export.h"), HasSubstr("#endif\r\n"));
}

TEST_F(Kit, RelinkLeavesToTheBuildWhatMustBeCompiledFirst) {
  failToBuild();
  JsonReport report(*this, {"fix", "build", "--relink"});
  EXPECT_TRUE(exitsWith(0, report.result));
  EXPECT_THAT(report.values("links", "proof"), Each("model"));
  expectBuildsAndRuns();
}

TEST_F(Kit, ADefineThatDoesNotReachASourceIsNoCure) {
  // This runs after the line that defsmith adds.
  append("CMakeLists.txt", R"(cmake_language(DEFER CALL
    set_target_properties kit PROPERTIES COMPILE_DEFINITIONS "" INTERFACE_COMPILE_DEFINITIONS "")
)");
  failToBuild();
  JsonReport report = apply();
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.values("findings", "message"), ElementsAre(HasSubstr("KIT_IS_DLL")));
  EXPECT_TRUE(exitsWith(1, ninja()));
}

} // namespace
} // namespace defsmith::test
