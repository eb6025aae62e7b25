// Unchanged libraries, built for the MSVC ABI by their own CMake files.

#include "builds/layers.h"
#include "def/lists.h"

namespace defsmith::test {
namespace {

class RealLibraries : public BuildTest {
protected:
  Strings objectsBelow(StringRef folder) const {
    Strings files = valueOf(filesBelow(path(folder)));
    std::erase_if(
        files, [](StringRef file) { return !file.ends_with(".obj") || !file.contains(".dir/"); });
    return files;
  }

  /// Compiles a C++ project, and gives it the runtime that its objects call for.
  void compileAll(const Strings &options = {}) const {
    mustSucceed(run(Strings{"cmake", "-GNinja", "-Bbuild", "--toolchain",
                            sourcePath("fixtures/windows-runtime/link-only.cmake")} +
                    options));
    rebuild();
  }

  CommandResult rebuild() const {
    ninja();
    writeRuntimeStandIn("build/runtime.lib", objectsBelow("build"));
    return ninja();
  }

  size_t exportsOf(const std::string &dll) const {
    return StringRef(mustSucceed(run({llvmTool("llvm-readobj"), "--coff-exports", dll})).output)
        .count("Export {");
  }
};

TEST_F(RealLibraries, MbedTlsLinksAndPassesItsSelfTestAndStillBuildsWithGcc) {
  REQUIRE_MATERIAL("mbedtls");
  REQUIRE_PROGRAM("gcc");
  mustSucceed(
      run({sourcePath("fixtures/windows-runtime/build-mbedtls"), material("mbedtls"), "."}));
  EXPECT_LE(StringRef(defsmith({"fix", "build"}).output).count('\n'), 24U);
  JsonReport report(*this, {"fix", "build", "--apply"});
  EXPECT_TRUE(exitsWith(0, report.result));
  EXPECT_THAT(report.findingIds(), IsEmpty());
  EXPECT_EQ(report.values("links", "output").size(), 56U);
  EXPECT_EQ(report.namesWith("needs-dllimport").size(), 27U);

  ASSERT_TRUE(exitsWith(0, ninja()));
  for (const std::string &output : report.values("links", "output"))
    EXPECT_TRUE(exists(output)) << output;
  mustSucceed(shell("cp build/library/*.dll build/programs/test"));
  EXPECT_THAT(runWindows({"build/programs/test/selftest.exe"}).output, HasSubstr("All tests PASS"));

  mustSucceed(run({"cmake", "-GNinja", "-Bgcc", "-DCMAKE_C_COMPILER=gcc", "-DENABLE_TESTING=OFF"}));
  EXPECT_TRUE(exitsWith(0, run({"ninja", "-C", "gcc", "selftest"})));
  EXPECT_TRUE(exists("gcc/library/libmbedx509.a"));
}

TEST_F(RealLibraries, AbseilLinksWithOneSwitchAndUnderHalfOfCMakesExports) {
  REQUIRE_MATERIAL("abseil");
  mustSucceed(run({"cmake", "--install", buildPath(""), "--prefix", path("prefix")}));
  copyIn(sourcePath("fixtures/abseil"), "");
  copyIn(material("abseil"), "abseil");
  compileAll(
      {"-DCMAKE_PROJECT_INCLUDE=" + path("prefix/share/cmake/defsmith/ExportAllSymbols.cmake")});
  ASSERT_FALSE(exists("build/program.exe"));
  JsonReport report(*this, {"fix", "build", "--apply"});
  EXPECT_TRUE(exitsWith(0, report.result));
  EXPECT_THAT(report.values("symbols", "verdict"), Each("needs-dllimport"));
  ASSERT_TRUE(exitsWith(0, ninja()));

  // What WINDOWS_EXPORT_ALL_SYMBOLS runs.
  write("objects.txt",
        llvm::join(objectsBelow("build/abseil/absl/CMakeFiles/abseil_dll.dir"), "\n"));
  mustSucceed(run({"cmake", "-E", "__create_def", "cmake.def", "objects.txt"}));
  size_t ours = exportsOf("build/bin/abseil_dll.dll");
  size_t cmakes = entriesOf(read("cmake.def")).size();
  EXPECT_LT(2 * ours, cmakes);
  fmt::print("Exports: {}; by CMake's own switch: {}\n", ours, cmakes);
}

TEST_F(RealLibraries, YamlCppLinksAgainAfterItsMacroIsStrippedAndPutBackOnClasses) {
  REQUIRE_MATERIAL("yaml-cpp");
  copyIn(material("yaml-cpp"), "");
  auto countMarks = [&] {
    return std::stoul(shell("grep -rw YAML_CPP_API include --exclude=dll.h | wc -l").output);
  };
  size_t byAuthors = countMarks();
  mustSucceed(shell("grep -rlw YAML_CPP_API include src --exclude=dll.h | "
                    "xargs sed -i 's/YAML_CPP_API //'"));
  ASSERT_EQ(countMarks(), 0U);
  // Its CMake files turn the macro on only where CMake itself runs on Windows.
  write("host.cmake", "set(CMAKE_HOST_WIN32 ON)\n");
  compileAll({"-DYAML_BUILD_SHARED_LIBS=ON", "-DYAML_CPP_BUILD_TESTS=OFF",
              "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
              "-DCMAKE_PROJECT_INCLUDE=" + path("host.cmake")});
  ASSERT_FALSE(exists("build/util/parse.exe"));

  JsonReport report(*this,
                    {"patch", "--style", "class", "--apply", "--header", "include/yaml-cpp/yaml.h",
                     "--library", "build/CMakeFiles/yaml-cpp.dir", "-p", "build"});
  EXPECT_THAT(report.findingIds(), IsEmpty());
  // Its headers declare this, and its sources never define it.
  EXPECT_THAT(report.namesWith("undefined"), ElementsAre(HasSubstr("?IsNull@YAML@@")));
  EXPECT_TRUE(exitsWith(0, rebuild()));
  EXPECT_TRUE(exists("build/util/parse.exe"));
  EXPECT_THAT(read("include/yaml-cpp/emitter.h"), HasSubstr("class YAML_CPP_API Emitter {"));
  fmt::print("Marks by the authors: {}; by patch: {}\n", byAuthors, countMarks());
}

} // namespace
} // namespace defsmith::test
