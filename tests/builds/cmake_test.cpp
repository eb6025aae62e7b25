// `defsmith fix` on CMake's builds: the cure, and that it lasts.

#include "builds/layers.h"

namespace defsmith::test {
namespace {

class CMake : public Layers {};

TEST_F(CMake, WithoutApplyNothingIsWrittenAndTheDiffIsTheCure) {
  failToBuild();
  auto before = snapshot();
  JsonReport report(*this, {"fix"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_TRUE(snapshot() == before);
  EXPECT_THAT(report.values("links", "output", "status", "links"), ElementsAre("build/base.dll"));
  EXPECT_THAT(report.values("links", "proof"), Each("model"));
  EXPECT_EQ(report.field("offset", "module"), "base.dll");
  EXPECT_EQ(report.field("shift", "module"), "middle.dll");
  EXPECT_EQ(report.field("shift", "links"), "second.exe");
  EXPECT_EQ(report.values("symbols", "name").size(), 5U);

  mustSucceed(shell("defsmith fix build | git apply"));
  EXPECT_TRUE(exitsWith(0, ninja()));
}

TEST_F(CMake, OneApplyCuresEveryLayerAlsoInAFreshFolderAndASecondChangesNothing) {
  failToBuild();
  mustSucceed(defsmith({"fix", "build", "--apply"}));
  auto applied = snapshot();
  mustSucceed(defsmith({"fix", "build", "--apply"}));
  EXPECT_TRUE(snapshot() == applied);
  mustSucceed(ninja());
  expectProgramsRun();
  configure("fresh");
  mustSucceed(ninja("fresh"));
  expectProgramsRun("fresh");
}

TEST_F(CMake, OneRelinkNeedsNoRebuild) {
  failToBuild();
  // As when the build stopped before it came to this one.
  mustSucceed(run({"rm", "-f", "build/util.lib"}));
  JsonReport report(*this, {"fix", "--relink"});
  EXPECT_TRUE(exitsWith(0, report.result));
  EXPECT_THAT(report.values("links", "proof"), Each("linker"));
  EXPECT_FALSE(exists("build/first.exe"));
  linkPrograms("build", {"build/CMakeFiles/first.dir/programs/first.cpp.obj", "build/top.lib"},
               {"build/CMakeFiles/second.dir/programs/second.cpp.obj", "build/middle.lib"});
  expectProgramsRun();
}

TEST_F(CMake, ARelinkKeepsTheHardeningThePdbAndTheResources) {
  write("base/version.rc", "1 RCDATA { \"base\" }\n");
  append("base/CMakeLists.txt", "target_sources(base PRIVATE version.rc)\n"
                                "target_link_options(base PRIVATE /guard:cf /debug)\n");
  failToBuild();
  std::string oldPdb = read("build/base.pdb");
  mustSucceed(defsmith({"fix", "--relink"}));
  std::string image = mustSucceed(run({"llvm-readobj", "--file-headers", "--coff-debug-directory",
                                       "--coff-resources", "build/base.dll"}))
                          .output;
  for (const char *kept : {"GUARD_CF", "/build/base.pdb", "RCDATA"})
    EXPECT_THAT(image, HasSubstr(kept));
  EXPECT_NE(read("build/base.pdb"), oldPdb);
}

TEST_F(CMake, ARelinkReportsWhatTheLinkerSaidOfAProgram) {
  append("CMakeLists.txt", "target_link_options(second PRIVATE /stack:large)\n");
  failToBuild();
  JsonReport report(*this, {"fix", "--relink"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.values("links", "output", "status", "fails"), ElementsAre("build/second.exe"));
  EXPECT_THAT(report.values("findings", "message", "id", "relink-failed"),
              ElementsAre(HasSubstr("invalid number: large")));
}

TEST_F(CMake, TwoRunsAtOnceTakeTurns) {
  failToBuild();
  mustSucceed(shell("defsmith fix --relink & first=$!; defsmith fix --relink && wait $first"));
  EXPECT_EQ(StringRef(read("CMakeLists.txt")).count("defsmith-exports.cmake"), 1U);
  EXPECT_TRUE(exitsWith(0, ninja()));
}

TEST_F(CMake, TheWiringIsInertForStaticLibrariesOtherPlatformsAndOtherMachines) {
  failToBuild();
  mustSucceed(defsmith({"fix", "--apply"}));
  configure("static", {"-GNinja", "-DBUILD_SHARED_LIBS=OFF"});
  configure("x86", {"-GNinja", "-DCMAKE_CXX_COMPILER_TARGET=i686-pc-windows-msvc"});
  mustSucceed(run({"cmake", "-GNinja", "-S.", "-Bnative"}));
  mustSucceed(run({"cmake", "-GNinja", "-S.", "-Bmingw", "-DCMAKE_SYSTEM_NAME=Windows",
                   "-DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix"}));
  for (std::string folder : {"static", "x86", "native", "mingw"})
    EXPECT_THAT(read(folder + "/build.ninja"), Not(HasSubstr("top.def"))) << folder;
  EXPECT_TRUE(exitsWith(0, ninja("static")));
  expectRefusal({"fix", "native", "--apply"}, "it is for another system");
  expectRefusal({"fix", "mingw", "--apply"}, "it is for another system");
  expectRefusal({"fix", "--apply"}, "holds several builds: build, mingw");

  // The second machine gets lists of its own.
  ninja("x86");
  mustSucceed(defsmith({"fix", "x86", "--apply"}));
  EXPECT_TRUE(exists("top.x86.def"));
  EXPECT_TRUE(exitsWith(0, ninja("x86")));
  EXPECT_TRUE(exitsWith(0, ninja("build")));
}

TEST_F(CMake, AnEditKeepsEveryOtherByte) {
  std::string saved =
      "\xEF\xBB\xBF# Größe\r\n" +
      llvm::join(llvm::split(StringRef(read("CMakeLists.txt")).rtrim(), '\n'), "\r\n");
  write("CMakeLists.txt", saved);
  failToBuild();
  mustSucceed(defsmith({"fix", "--apply"}));
  EXPECT_EQ(read("CMakeLists.txt"), saved + "\r\ninclude(defsmith-exports.cmake)\r\n");
}

TEST_F(CMake, ATargetsOwnListIsExtendedAndAnUnusedOneIsLeftAlone) {
  write("top/own.def", "; Kept.\r\nEXPORTS\r\n");
  write("middle.def", "EXPORTS\n    of_another_build\n");
  append("CMakeLists.txt", "target_sources(top PRIVATE top/own.def)\n");
  failToBuild();
  mustSucceed(defsmith({"fix", "--apply"}));
  EXPECT_EQ(read("top/own.def"), "; Kept.\r\nEXPORTS\r\n    ?answer@top@@YAHXZ\r\n");
  EXPECT_EQ(read("middle.def"), "EXPORTS\n    of_another_build\n");
  EXPECT_TRUE(exitsWith(0, ninja()));
}

TEST_F(CMake, ExportAllSymbolsCountsAndGetsWhatItLeavesOut) {
  configure("build", {"-GNinja", "-DCMAKE_WINDOWS_EXPORT_ALL_SYMBOLS=ON"});
  ASSERT_TRUE(exitsWith(1, ninja()));
  // CMake looks only in a DLL's own objects, and not in its static libraries.
  EXPECT_THAT(JsonReport(*this, {"fix"}).values("symbols", "name"),
              ElementsAre("?shift@util@@YAHH@Z"));
  mustSucceed(defsmith({"fix", "--relink"}));
  mustSucceed(ninja());
  expectProgramsRun();
}

TEST_F(CMake, AGeneratedListIsNotEdited) {
  append("CMakeLists.txt", "file(WRITE ${CMAKE_BINARY_DIR}/made.def \"EXPORTS\\n\")\n"
                           "target_sources(top PRIVATE ${CMAKE_BINARY_DIR}/made.def)\n");
  failToBuild();
  JsonReport report(*this, {"fix", "--apply"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.field("answer", "reason"), HasSubstr("the build generates"));
  EXPECT_EQ(read("build/made.def"), "EXPORTS\n");
}

TEST_F(CMake, AnIncludeThatNeverRunsIsNotTakenForACure) {
  append("CMakeLists.txt", "return()\n");
  failToBuild();
  JsonReport report(*this, {"fix", "--apply"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(report.findingIds(), ElementsAre("unwired-list", "unwired-list", "unwired-list"));
  for (StringRef advice : report.values("findings", "advice"))
    replace("CMakeLists.txt", "return()",
            advice.split("Add ").second.split(" after").first.str() + "\nreturn()");
  EXPECT_TRUE(exitsWith(0, ninja()));
}

TEST_F(CMake, AFileOfALaterFormatIsRefused) {
  failToBuild();
  write("defsmith-exports.cmake", "# defsmith exports, format 2\n");
  expectRefusal({"fix", "--apply"}, "defsmith-exports.cmake: has format 2");
}

TEST_F(CMake, ALinkWhoseObjectsAreUnbuiltOrOldIsUnknown) {
  append("CMakeLists.txt", "add_executable(extra EXCLUDE_FROM_ALL programs/first.cpp)\n");
  configure();
  JsonReport unbuilt(*this, {"fix", "--apply"});
  EXPECT_TRUE(exitsWith(1, unbuilt.result));
  EXPECT_THAT(unbuilt.values("links", "status"),
              testing::AllOf(Each("unknown"), testing::SizeIs(5)));
  std::string advice = unbuilt.values("findings", "advice").at(0);
  shell(StringRef(advice).split('`').second.split('`').first.str());
  mustSucceed(defsmith({"fix", "--apply"}));
  mustSucceed(ninja());

  append("top/top.h", "// Changed.\n");
  EXPECT_THAT(JsonReport(*this, {"fix"}).values("links", "output", "status", "unknown"),
              UnorderedElementsAre("build/top.dll", "build/first.exe"));
}

TEST_F(CMake, TargetNarrowsToOneLinkAndWhatItIsBuiltFrom) {
  failToBuild();
  JsonReport report(*this, {"fix", "--target", "second", "--apply"});
  EXPECT_THAT(report.values("links", "output"),
              UnorderedElementsAre("build/base.dll", "build/middle.dll", "build/second.exe"));
  EXPECT_FALSE(exists("top.def"));
  EXPECT_TRUE(exitsWith(0, run({"ninja", "-C", "build", "second"})));
  expectRefusal({"fix", "--target", "third"}, "links nothing called 'third', only ");
}

TEST_F(CMake, BadInputIsRefusedWithTheCause) {
  expectRefusal({"fix", "top", "--apply"}, "top: there is no build in this folder");
  failToBuild();
  expectRefusal({"fix", "build", "--library", "build"}, "Give one or the other");
  expectRefusal({"fix", "build/base.dll"}, "fix takes a build folder, a log, or the files");
  expectRefusal({"fix", "CMakeLists.txt"}, "nor is it a log");
  expectRefusal({"fix", "--configuration", "Fast"}, "has no configuration 'Fast'");
  append("base/CMakeLists.txt", "# Changed.\n");
  expectRefusal({"fix", "--apply"},
                "build/build.ninja: is out of date, because base/CMakeLists.txt has changed since. "
                "Run `ninja -C build -k 0`");
  ninja();
  EXPECT_TRUE(exitsWith(0, defsmith({"fix", "--apply"})));
}

TEST_F(CMake, ACopiedProjectDoesNotLeadToEditsInTheFirst) {
  failToBuild();
  mustSucceed(shell("cp -a build copy"));
  expectRefusal({"fix", "copy", "--apply"}, "has been copied or moved");
}

TEST_F(CMake, ANewSourceOrALostHeaderIsNoticed) {
  append("CMakeLists.txt", "file(GLOB more CONFIGURE_DEPENDS top/more*.cpp)\n"
                           "target_sources(top PRIVATE ${more})\n");
  failToBuild();
  mustSucceed(defsmith({"fix", "--apply"}));
  write("top/more.cpp", "");
  expectRefusal({"fix"}, "what a file(GLOB) matches has changed");
  mustSucceed(ninja());
  mustSucceed(shell("defsmith fix && rm top/top.h"));
  EXPECT_TRUE(exitsWith(1, defsmith({"fix"})));
}

TEST_F(CMake, TheWiringWorksWhereOnlyASubfolderHasACompiler) {
  mustSucceed(shell("mkdir inner && mv CMakeLists.txt base middle top programs inner"));
  write("CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.21)\nproject(outer NONE)\nadd_subdirectory(inner)\n");
  failToBuild();
  mustSucceed(defsmith({"fix", "--apply"}));
  mustSucceed(ninja());
}

TEST_F(CMake, OfSeveralConfigurationsTheBuiltOneIsTaken) {
  mustSucceed(shell("sed -i /RUNTIME_OUTPUT/d base/CMakeLists.txt"));
  configure("build", {"-GNinja Multi-Config"});
  auto build = [&](const std::string &name) {
    return run({"cmake", "--build", "build", "--config", name, "--", "-k", "0"});
  };
  expectRefusal({"fix"}, "Choose one with --configuration");
  build("Release");
  EXPECT_THAT(JsonReport(*this, {"fix"}).values("links", "output"), Each(HasSubstr("/Release/")));
  build("Debug");
  expectRefusal({"fix", "--apply"}, "Debug, Release. Choose one with --configuration");
  mustSucceed(defsmith({"fix", "--configuration", "Debug", "--apply"}));
  EXPECT_TRUE(exitsWith(0, build("Debug")));
  EXPECT_TRUE(exitsWith(0, build("Release")));
}

TEST_F(CMake, MakefilesAreCuredOnceTheAdvisedCommandHasCompiledAll) {
  configure("my build", {"-GUnix Makefiles"});
  ASSERT_NE(run({"make", "-C", "my build"}).exitCode, 0);
  JsonReport early(*this, {"fix"});
  EXPECT_THAT(early.values("links", "output", "status", "unknown"),
              testing::Contains("my build/top.dll"));
  std::string advice = early.values("findings", "advice").at(0);
  shell(StringRef(advice).split('`').second.split('`').first.str());
  mustSucceed(defsmith({"fix", "--apply"}));
  mustSucceed(run({"make", "-C", "my build"}));
  expectProgramsRun("my build");

  append("top/top.h", "// Changed.\n");
  EXPECT_TRUE(exitsWith(1, defsmith({"fix"})));
  append("CMakeLists.txt", "# Changed.\n");
  expectRefusal({"fix"}, "Makefile: is out of date");
}

TEST_F(CMake, ClangsGnuDriverIsReadToo) {
  write("toolchain.cmake", R"(set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_CXX_COMPILER clang++)
set(CMAKE_CXX_COMPILER_TARGET x86_64-pc-windows-msvc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_CXX_STANDARD_LIBRARIES "" CACHE STRING "")
set(CMAKE_EXE_LINKER_FLAGS "-Wl,/nodefaultlib,/entry:start" CACHE STRING "")
set(CMAKE_SHARED_LINKER_FLAGS "-Xlinker /nodefaultlib -Xlinker /noentry" CACHE STRING ""))");
  failToBuild();
  mustSucceed(defsmith({"fix", "--relink"}));
  mustSucceed(ninja());
  expectProgramsRun();
}

TEST_F(CMake, AsTheLinkerLauncherItExplainsAFailedLinkAndLeavesTheRestAlone) {
  configure("build", {"-GNinja", "-DCMAKE_CXX_LINKER_LAUNCHER=defsmith;link"});
  std::string output = ninja().output;
  EXPECT_THAT(output, HasSubstr("error: undefined symbol: int __cdecl base::twice(int)"));
  EXPECT_THAT(output, HasSubstr("base.dll: base::twice"));
  mustSucceed(shell(StringRef(output).split("Next: Run `").second.split('`').first.str()));
  EXPECT_THAT(mustSucceed(ninja()).output, Not(HasSubstr("defsmith")));
  expectProgramsRun();

  CommandResult other =
      defsmith({"link", "sh", "-c", "echo out; echo err >&2; exit 7", "--", "-v"});
  EXPECT_EQ(other.exitCode, 7);
  EXPECT_THAT(other.output, testing::StartsWith("out\n"));
  EXPECT_EQ(other.errors, "err\n");
}

TEST_F(CMake, ExplainsALinkThatRunsInsideABuildForAnotherSystem) {
  write("build.ninja", "rule copy\n  command = cp $in $out\nbuild b: copy a\n");
  compile("app.c", "int absent(void); int start(void) { return absent(); }");
  CommandResult result = defsmith({"link", llvmTool("lld-link"), "/entry:start",
                                   "/subsystem:console", "/out:app.exe", "app.obj"});
  EXPECT_TRUE(exitsWith(1, result));
  EXPECT_THAT(result.output + result.errors, HasSubstr("undefined: absent"));
}

} // namespace
} // namespace defsmith::test
