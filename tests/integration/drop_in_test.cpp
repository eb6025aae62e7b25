// The CMake package in place of WINDOWS_EXPORT_ALL_SYMBOLS.

#include "integration/installed.h"

namespace defsmith::test {
namespace {

// Each DLL is in a folder of its own, and the program needs an explicit instantiation and a name
// that only it shows to be needed.
class DropIn : public Integration {
protected:
  void writeProject(const std::string &top, const std::string &besideKit = "") const {
    copyIn(sourcePath("fixtures/integration/cmake/toolchain.cmake"), "my kit/toolchain.cmake");
    write("my kit/CMakeLists.txt", fmt::format(R"(cmake_minimum_required(VERSION 3.19)
      project(kit CXX)
      {}
      set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${{CMAKE_BINARY_DIR}}")
      add_subdirectory(kit)
      add_subdirectory(app))",
                                               top));
    write("my kit/kit/CMakeLists.txt", R"(add_subdirectory(base)
      add_library(kit SHARED kit.cpp)
      target_include_directories(kit PUBLIC .)
      target_link_libraries(kit PRIVATE base)
      )" + besideKit);
    write("my kit/kit/base/CMakeLists.txt",
          "add_library(base SHARED base.cpp)\n" +
              std::string(besideKit.empty() ? "" : "defsmith_export_symbols(base)\n"));
    write("my kit/kit/base/base.cpp", "int base() { return 21; }");
    write("my kit/kit/kit.h", "template <class T> T twice(T);\nint open();\nint unused();\n");
    write("my kit/kit/kit.cpp", R"(#include "kit.h"
      int base();
      template <class T> T twice(T x) { return x + x; }
      template int twice<int>(int);
      inline int helper() { return base(); }
      int open() { return helper(); }
      int unused() { return 0; })");
    write("my kit/app/CMakeLists.txt", R"(add_compile_definitions(BY_FOLDER=start)
      add_library(between INTERFACE)
      target_link_libraries(between INTERFACE $<BUILD_INTERFACE:kit>)
      add_executable(app app.cpp)
      target_link_libraries(app PRIVATE between)
      target_link_options(app PRIVATE /entry:start /subsystem:console))");
    write("my kit/app/app.cpp",
          "#include <kit.h>\nextern \"C\" int BY_FOLDER() { return twice(open()); }\n"
          "int (*check)() = start;\n");
  }

  void expectRunsWith(const Strings &exports) const {
    build();
    EXPECT_TRUE(exitsWith(42, runWindows({"my build/app.exe"})));
    EXPECT_EQ(exportsOf("my build/kit.dll"), exports);
  }

  const Strings needed{"??$twice@H@@YAHH@Z", "?open@@YAHXZ"};
  const Strings all = needed + Strings{"?unused@@YAHXZ"};
};

TEST_F(DropIn, OneCallCoversEveryDllOfAProject) {
  REQUIRE_PROGRAM("ninja");
  writeProject("find_package(defsmith REQUIRED)\ndefsmith_export_all_symbols(EXCLUDE unused)");
  mustSucceed(configure({"-GNinja"}));
  expectRunsWith(needed);
}

TEST_F(DropIn, SoItDoesUnderCMake4) {
  REQUIRE_PROGRAM("ninja");
  REQUIRE_MATERIAL("cmake-4");
  cmake = material("cmake-4/bin/cmake");
  writeProject("find_package(defsmith REQUIRED)\ndefsmith_export_all_symbols()");
  mustSucceed(configure({"-GNinja"}));
  expectRunsWith(all);
}

TEST_F(DropIn, ItRespectsWhatATargetHasChosen) {
  REQUIRE_PROGRAM("ninja");
  write("my kit/two.cpp",
        "extern \"C\" { __declspec(dllexport) int a() { return 1; } int b() { return 2; } }");
  write("my kit/own.def", "EXPORTS\nalias=a @7\n");
  writeProject(R"(find_package(defsmith REQUIRED)
    defsmith_export_all_symbols()
    add_library(off SHARED two.cpp)
    set_property(TARGET off PROPERTY WINDOWS_EXPORT_ALL_SYMBOLS OFF)
    add_library(merged SHARED two.cpp own.def)
    add_library(flagged SHARED two.cpp)
    target_link_options(flagged PRIVATE "/DEF:${CMAKE_SOURCE_DIR}/own.def")
    add_executable(host two.cpp)
    set_property(TARGET host PROPERTY ENABLE_EXPORTS ON)
    target_link_options(host PRIVATE /entry:a /subsystem:console))");
  mustSucceed(configure({"-GNinja"}));
  build();
  auto namedExportsOf = [&](const std::string &image) {
    Strings names = exportsOf("my build/" + image);
    std::erase(names, "");
    llvm::sort(names);
    return names;
  };
  EXPECT_EQ(namedExportsOf("off.dll"), Strings{"a"});
  EXPECT_EQ(namedExportsOf("merged.dll"), (Strings{"a", "alias", "b"}));
  EXPECT_EQ(namedExportsOf("flagged.dll"), (Strings{"a", "alias"}));
  EXPECT_EQ(namedExportsOf("host.exe"), (Strings{"a", "b"}));
}

TEST_F(DropIn, OneOptionDoesWithNoEditAndTakesOverFromCMakesOwn) {
  REQUIRE_PROGRAM("make");
  writeProject("set(CMAKE_WINDOWS_EXPORT_ALL_SYMBOLS ON)");
  mustSucceed(configure(
      {"-GUnix Makefiles", "-DCMAKE_PROJECT_INCLUDE=" +
                               path("moved prefix/share/cmake/defsmith/ExportAllSymbols.cmake")}));
  expectRunsWith(all);
}

TEST_F(DropIn, FixSeesTheListsThatAFailedBuildHasNotMadeYet) {
  REQUIRE_PROGRAM("ninja");
  REQUIRE_OR_SKIP(readsHeaders(), "needs Clang");
  writeProject("find_package(defsmith REQUIRED)\ndefsmith_export_all_symbols()\n"
               "add_library(lowest SHARED lowest.cpp)\nlink_libraries(lowest)");
  write("my kit/lowest.h", "extern const int level;\n");
  write("my kit/lowest.cpp", "#include \"lowest.h\"\nconst int level = 21;\n");
  write("my kit/kit/base/base.cpp", "#include \"../../lowest.h\"\nint base() { return level; }");
  mustSucceed(configure({"-GNinja"}));
  ASSERT_TRUE(exitsWith(1, run({"ninja", "-C", "my build", "-k", "0"})));
  ASSERT_FALSE(exists("my build/kit.dll"));
  EXPECT_TRUE(exitsWith(0, defsmith({"fix", "my build", "--apply"})));
  expectRunsWith(all);
}

TEST_F(DropIn, AConsumerMayBeAProgramThatLinksTheDllAndIsDeclaredLater) {
  REQUIRE_PROGRAM("ninja");
  REQUIRE_PROGRAM("make");
  for (const char *generator : {"-GNinja", "-GUnix Makefiles"}) {
    SCOPED_TRACE(generator);
    mustSucceed(run({CMAKE_PROGRAM, "-E", "rm", "-rf", "my build"}));
    writeProject("find_package(defsmith REQUIRED)", "defsmith_export_symbols(kit CONSUMERS app)");
    mustSucceed(configure({generator}));
    expectRunsWith(needed);

    // A part of the program needs one more name, and another that is not the DLL's to offer.
    write("my kit/app/part.cpp",
          "int unused(), base();\nint more() { return unused() + base(); }\n");
    write(
        "my kit/app/CMakeLists.txt",
        read("my kit/app/CMakeLists.txt") +
            "\nadd_library(part OBJECT part.cpp)\ntarget_link_libraries(app PRIVATE part base)\n");
    expectRunsWith(all);
  }
}

TEST_F(DropIn, HeadersGetTheTargetsDefineAndPrecompiledHeadersAndStayOffTheCommandLine) {
  REQUIRE_PROGRAM("ninja");
  REQUIRE_OR_SKIP(readsHeaders(), "needs Clang");
  for (int i = 0; i < 200; ++i)
    write(fmt::format("my kit/kit/more/a_header_with_a_long_name_{}.h", i), "");
  write("my kit/kit/number.h", "#pragma once\nusing Number = int;\n");
  write("my kit/kit/other.h", "#pragma once\nusing Other = Number;\n");
  for (auto [define, setting] :
       {std::pair("kit_EXPORTS", ""),
        {"BUILD_KIT", "set_property(TARGET kit PROPERTY DEFINE_SYMBOL BUILD_KIT)"},
        {"BY_FLAGS", "set_property(TARGET kit PROPERTY COMPILE_FLAGS -DBY_FLAGS)"}}) {
    write(
        "my kit/kit/api.h",
        fmt::format("#ifdef {}\ntemplate <class T> T twice(T);\nOther open();\n#endif\n", define));
    writeProject("find_package(defsmith REQUIRED)", fmt::format(R"(file(GLOB more more/*.h)
      defsmith_export_symbols(kit HEADERS api.h ${{more}})
      target_precompile_headers(kit PRIVATE <number.h> other.h)
      {})",
                                                                setting));
    mustSucceed(configure({"-GNinja"}));
    expectRunsWith(needed);
  }
  // cmd.exe takes no more.
  std::string commands = mustSucceed(run({"ninja", "-C", "my build", "-t", "commands"})).output;
  for (StringRef line : splitLines(commands))
    EXPECT_LE(line.size(), 8191U);
}

} // namespace
} // namespace defsmith::test
