// `flags` on TensorFlow's real headers. Their packages put all headers in one folder, so a test
// links each part to where a checkout and Bazel have it.

#include "harness/msbuild.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

namespace defsmith::test {
namespace {

using testing::HasSubstr;

class Flags : public WorkspaceTest {
protected:
  // The name has what is special to a response file, to XML, to MSBuild and to CMake.
  const std::string checkout = "my $(src) & 100%";
  const std::string external = "base/external/";
  std::string executionRoot = "base/execroot/org_tensorflow/";
  std::string outputs = executionRoot + "bazel-out/x64_windows-opt/";

  void link(const std::string &target, const std::string &name) const {
    ASSERT_FALSE(llvm::sys::fs::create_directories(parentOf(path(name))));
    ASSERT_FALSE(llvm::sys::fs::create_link(target, path(name)));
  }

  void linkHeaders(const std::string &from, const std::string &sources,
                   const std::string &generated) const {
    for (StringRef file : valueOf(filesBelow(headers + from))) {
      bool isGenerated =
          file.ends_with(".pb.h") || (file.contains("/cc/ops/") && file.ends_with("_ops.h") &&
                                      !file.ends_with("/standard_ops.h"));
      if (file.ends_with(".h"))
        link(file.str(), (isGenerated ? generated : sources) + file.substr(headers.size()).str());
    }
  }

  void linkWhole(const std::string &from, const std::string &into) const {
    link(headers + from, into + from);
  }

  void layOutCheckout() const {
    copyIn(sourcePath("fixtures/tensorflow/filter"), checkout);
    link(path(executionRoot + "bazel-out"), checkout + "/bazel-out");
    compile("dll.c", "__declspec(dllexport) int TF_Version(void) { return 1; }");
    write("dll.def", "LIBRARY renamed\nEXPORTS\n");
    std::string dll = outputs + "bin/tensorflow/tensorflow_cc.dll";
    mustSucceed(linkDll(dll, {"dll.obj", "/def:dll.def", "/implib:" + dll + ".if.lib"}));
  }

  CommandResult flags(const std::string &format, const Strings &more = {}) const {
    return defsmith(Strings{"flags", "--tensorflow", checkout, "--as", format} + more);
  }

  testing::AssertionResult compilesWith(const Strings &arguments) const {
    Strings command{llvmTool("clang-cl"), "/Zs"};
    for (const std::string &flag : standardLibraryFlags())
      command.push_back(flag.starts_with("--target") ? flag : "/clang:" + flag);
    copyIn(sourcePath("fixtures/tensorflow/session.cpp"), "app/main.cpp");
    return exitsWith(0, run(command + arguments + Strings{"app/main.cpp"}));
  }

  // What MSBuild makes of the sheet, as clang-cl's arguments.
  Strings evaluateSheet() const {
    mustSucceed(flags("props", {"--out", "app/tensorflow.props"}));
    copyIn(sourcePath("fixtures/tensorflow/App.vcxproj"), "app/App.vcxproj");
    llvm::json::Value items = valueOf(llvm::json::parse(
        mustSucceed(runMsBuild(*this, {"app/App.vcxproj", "-getItem:ClCompile"})).output));
    const llvm::json::Object &source =
        *items.getAsObject()->getObject("Items")->getArray("ClCompile")->front().getAsObject();
    Strings arguments{"/std:c++" +
                      source.getString("LanguageStandard").value_or("").take_back(2).str()};
    for (auto [option, name] : {std::pair("/I", "AdditionalIncludeDirectories"),
                                std::pair("/D", "PreprocessorDefinitions")})
      for (StringRef value : llvm::split(source.getString(name).value_or(""), ';'))
        if (!value.empty())
          arguments.push_back(option + value.str());
    EXPECT_EQ(source.getString("RuntimeLibrary"), "MultiThreadedDLL");
    return arguments;
  }

  void checkBothFormats() const {
    CommandResult printed = mustSucceed(flags("rsp"));
    EXPECT_THAT(printed.errors, HasSubstr("as renamed.dll"));
    write("tensorflow.rsp", printed.output);
    EXPECT_TRUE(compilesWith({"@tensorflow.rsp"}));
    EXPECT_TRUE(compilesWith(evaluateSheet()));
  }

  std::string headers;
};

TEST_F(Flags, CompileASessionProgramAgainst114) {
  REQUIRE_MATERIAL("tensorflow-1.14");
  REQUIRE_MSBUILD();
  headers = material("tensorflow-1.14/include/");
  layOutCheckout();
  linkHeaders("tensorflow/core", checkout + "/", outputs + "genfiles/");
  linkWhole("third_party", checkout + "/");
  linkWhole("absl", external + "com_google_absl/");
  linkWhole("google", external + "protobuf_archive/src/");
  for (const char *folder : {"Eigen", "unsupported"})
    linkWhole(folder, external + "eigen_archive/");
  checkBothFormats();
}

TEST_F(Flags, CompileASessionProgramAgainst219) {
  REQUIRE_MATERIAL("tensorflow-2.19");
  REQUIRE_MSBUILD();
  headers = material("tensorflow-2.19/include/");
  layOutCheckout();
  write(checkout + "/.bazelrc", "build:windows --copt=/D_USE_MATH_DEFINES\r\n"
                                "build:windows --copt=-DNOGDI\r\n"
                                "build:windows --copt=/Zc:__cplusplus # For Eigen.\r\n");
  linkHeaders("tensorflow/core", checkout + "/", outputs + "bin/");
  linkHeaders("xla/tsl", checkout + "/third_party/xla/", outputs + "bin/external/local_xla/");
  linkHeaders("tsl", checkout + "/third_party/xla/third_party/tsl/",
              outputs + "bin/external/local_tsl/");
  linkWhole("absl", external + "com_google_absl/");
  linkWhole("google", external + "com_google_protobuf/src/");
  for (const char *file : {"utf8_range.h", "utf8_validity.h"})
    linkWhole(file, external + "com_google_protobuf/third_party/utf8_range/");
  linkWhole("ml_dtypes", outputs + "bin/external/ml_dtypes_py/_virtual_includes/float8/");
  for (const char *folder : {"Eigen", "unsupported"})
    linkWhole(folder, external + "eigen_archive/");
  checkBothFormats();
  EXPECT_THAT(read("tensorflow.rsp"),
              testing::AllOf(HasSubstr("\"/D_USE_MATH_DEFINES\""), HasSubstr("\"/Zc:__cplusplus\""),
                             testing::Not(HasSubstr("NOGDI"))));
}

TEST_F(Flags, TheResponseFileLinksTooAndReplacesOnlyItsLike) {
  layOutCheckout();
  CommandResult written = flags("rsp", {"--out", "tensorflow.rsp"});
  EXPECT_TRUE(exitsWith(0, written));
  EXPECT_THAT(written.errors, HasSubstr("No headers of Eigen were found"));
  write("app.cpp", R"(extern "C" { int TF_Version(); int start() { return TF_Version() + 6; } })");
  mustSucceed(run({llvmTool("clang-cl"), "--target=x86_64-pc-windows-msvc", "-fuse-ld=lld", "/GS-",
                   "@tensorflow.rsp", "app.cpp", "/link", "/nodefaultlib", "/entry:start",
                   "/subsystem:console"}));
  copyIn(path(outputs + "bin/tensorflow/tensorflow_cc.dll"), "renamed.dll");
  EXPECT_TRUE(exitsWith(7, runWindows({"app.exe"})));

  EXPECT_THAT(flags("cmake", {"--out", "tensorflow.rsp"}).output, HasSubstr("Wrote"));
  EXPECT_TRUE(exitsWith(2, flags("cmake", {"--out", "app.cpp"})));
  EXPECT_THAT(read("app.cpp"), HasSubstr("start()"));
  write("mine.cmake", "add_compile_definitions(DEFSMITH_FLAGS_FORMAT=1)\n");
  EXPECT_TRUE(exitsWith(2, flags("cmake", {"--out", "mine.cmake"})));
}

TEST_F(Flags, CMakeGetsAPathWithASemicolonWhole) {
  executionRoot = "a;b/execroot/org_tensorflow/";
  outputs = executionRoot + "bazel-out/x64_windows-opt/";
  layOutCheckout();
  mustSucceed(flags("cmake", {"--out", "app/tensorflow.cmake"}));
  write("app/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
    project(app CXX)
    include(tensorflow.cmake)
    get_target_property(library TensorFlow::TensorFlow IMPORTED_IMPLIB)
    file(WRITE ${CMAKE_BINARY_DIR}/library.txt "${library}"))");
  mustSucceed(
      run({"cmake", "-Sapp", "-Bbuild", "-GNinja", "--toolchain",
           sourcePath("fixtures/layers/toolchain.cmake")},
          {"PATH=" + llvm::join(Strings{parentOf(llvmTool("clang-cl"))} + searchPath(), ":")}));
  EXPECT_THAT(read("build/library.txt"), HasSubstr("a;b/"));
  EXPECT_TRUE(pathExists(read("build/library.txt")));
}

} // namespace
} // namespace defsmith::test
