// fixtures/solution: Base.dll, Shapes.dll, the static library Tally, and App.exe, whose link fails
// for want of one export of each DLL. The real MSBuild builds it, with clang-cl and lld-link.

#pragma once

#include "builds/layers.h"
#include "harness/msbuild.h"

namespace defsmith::test {

using testing::Contains;

class Shop : public BuildTest {
protected:
  void SetUp() override {
    REQUIRE_MSBUILD();
    BuildTest::SetUp();
    copyIn(sourcePath("fixtures/solution"), "");
    writeSdk();
    setenv("LIB", path("sdk").c_str(), /*replace=*/1);
  }
  void TearDown() override {
    unsetenv("LIB");
    BuildTest::TearDown();
  }

  /// The start-up code of the runtime, and empty libraries for the rest that a project names.
  void writeSdk() const {
    compile("sdk/exe.c", "int main(); int mainCRTStartup() { return main(); }");
    compile("sdk/dll.c", "int __stdcall _DllMainCRTStartup(void *a, int b, void *c) { return 1; }");
    archive("sdk/msvcrt.lib", {"sdk/exe.obj", "sdk/dll.obj"});
    for (const char *name :
         {"oldnames", "kernel32", "user32", "gdi32", "winspool", "comdlg32", "advapi32", "shell32",
          "ole32", "oleaut32", "uuid", "odbc32", "odbccp32"})
      write(fmt::format("sdk/{}.lib", name), "!<arch>\n");
  }

  CommandResult build(const std::string &configuration = "Release",
                      const std::string &platform = "x64", const Strings &more = {}) const {
    return runMsBuild(
        *this,
        Strings{"Shop.sln", "-p:Configuration=" + configuration, "-p:Platform=" + platform} + more);
  }

  void failToBuild(const std::string &configuration = "Release",
                   const std::string &platform = "x64") const {
    CommandResult result = build(configuration, platform);
    ASSERT_TRUE(exitsWith(1, result));
    ASSERT_THAT(result.output, HasSubstr("undefined symbol"));
  }

  void expectBuildsAndRuns() const {
    ASSERT_TRUE(exitsWith(0, build()));
    EXPECT_TRUE(exitsWith(42, runWindows({"x64/Release/App.exe"})));
  }

  /// Adds elements to a project, after all that it has.
  void addTo(const std::string &project, const std::string &elements) const {
    std::string last = R"(<Import Project="$(VCTargetsPath)\Microsoft.Cpp.targets")";
    replace(fmt::format("{0}/{0}.vcxproj", project), last, elements + last);
  }

  void setLink(const std::string &project, StringRef name, StringRef value) const {
    addTo(project, fmt::format("<ItemDefinitionGroup><Link><{0}>{1}</{0}></Link>"
                               "</ItemDefinitionGroup>\n",
                               name, value));
  }
};

} // namespace defsmith::test
