// A checkout given as a PATH, beside the CMake build or the Visual Studio project of a program that
// was set up with `defsmith flags`.

#include "harness/manual.h"
#include "harness/msbuild.h"
#include "tensorflow/generations.h"

namespace defsmith::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;

class BesideConsumer : public Generations {
protected:
  void SetUp() override {
    REQUIRE_PROGRAM("ninja");
    checkOut({"filter"});
    commonEnvironment.push_back(
        "PATH=" + llvm::join(Strings{parentOf(llvmTool("clang-cl"))} + searchPath(), ":"));
    targets = {"//tensorflow:tensorflow_cc_dll_import_lib",
               "//tensorflow:tensorflow_dll_import_lib", "//tensorflow/cc:gradients"};
    mustSucceed(bazel->build(targets));
  }

  void writeProgram(StringRef expression) const {
    write("app/main.cpp", fmt::format(R"(
      #include "tensorflow/cc/client_session.h"
      #include "tensorflow/core/public/session.h"
      namespace tensorflow {{ int AddSymbolicGradients(); }}
      using namespace tensorflow;
      extern "C" int start() {{ return {}; }})",
                                      expression));
  }

  void configure(StringRef lastLine) const {
    write("app/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
      project(app CXX)
      include(tensorflow.cmake)
      add_executable(app main.cpp)
      )" + lastLine.str());
    mustSucceed(run({"cmake", "-Sapp", "-Bbuild", "-GNinja", "--toolchain",
                     sourcePath("fixtures/layers/toolchain.cmake")}));
  }

  CommandResult ninja() const { return run({"ninja", "-Cbuild"}); }

  testing::AssertionResult buildsAndExitsWith(int code) const {
    CommandResult built = ninja();
    return built.exitCode != 0 ? exitsWith(0, built)
                               : exitsWith(code, runWindows({"build/app.exe"}));
  }

  CommandResult defsmithInCheckout(const Strings &arguments) const {
    return valueOf(
        runCommand({Strings{defsmithProgram()} + arguments, path("src"), commonEnvironment}));
  }
};

TEST_F(BesideConsumer, ACMakeBuildFailsUntilTheDllIsRelinked) {
  mustSucceed(
      defsmith({"flags", "--tensorflow", "src", "--as", "cmake", "--out", "app/tensorflow.cmake"}));
  writeProgram("ClientSession().Run()");
  configure("target_use_tensorflow(app)");
  ASSERT_THAT(ninja().output, HasSubstr("undefined symbol"));
  write("build.log", ninja().output);
  auto stock = sources();

  // However the two are named, nothing is written unasked.
  EXPECT_TRUE(exitsWith(0, defsmithInCheckout({"fix"})));
  for (const CommandResult &shown :
       {defsmith({"fix", "src", "build"}), defsmith({"fix", "build", "--tensorflow", "src"}),
        defsmith({"fix", "src/bazel-bin", "--consumer", "build/CMakeFiles/app.dir"}),
        defsmithInCheckout({"fix", "--consumer", "../build/CMakeFiles/app.dir"}),
        defsmithInCheckout({"fix", "../build.log", "."})}) {
    EXPECT_TRUE(exitsWith(1, shown));
    EXPECT_THAT(shown.output, HasSubstr(clientSessionRun.str()));
    EXPECT_THAT(shown.output, HasSubstr("again with --relink"));
  }
  EXPECT_EQ(sources(), stock);

  // Ninja does not run Bazel, so the edits alone are no cure.
  EXPECT_TRUE(exitsWith(
      1, defsmithInCheckout({"fix", "--consumer", "../build/CMakeFiles/app.dir", "--apply"})));
  EXPECT_TRUE(exitsWith(1, defsmith({"fix", "src"})));
  for (const Strings &more : {Strings{"--apply"}, Strings{}}) {
    CommandResult edited = defsmith(Strings{"fix", "src", "build"} + more);
    EXPECT_TRUE(exitsWith(1, edited));
    EXPECT_THAT(edited.output, HasSubstr("  bazel build //tensorflow:tensorflow_cc.dll "));
  }
  JsonReport relinked(*this, {"fix", "src", "build", "--relink"});
  EXPECT_TRUE(exitsWith(0, relinked.result));
  EXPECT_THAT(relinked.values("links", "proof"), ElementsAre("linker", "linker"));
  EXPECT_TRUE(buildsAndExitsWith(30));
  EXPECT_THAT(defsmith({"fix", "src", "build", "--relink"}).output, Not(HasSubstr("Relinked")));

  // A part that the DLL leaves out goes into the DLL, and not into the program.
  writeProgram("AddSymbolicGradients()");
  ASSERT_TRUE(exitsWith(1, ninja()));
  EXPECT_THAT(JsonReport(*this, {"fix", "src", "build"}).field("Gradients", "advice"),
              HasSubstr(R"("//tensorflow/cc:gradients", to the deps of tensorflow_cc in)"));
  replace("src/tensorflow/BUILD", R"("//tensorflow/cc:client_session",)",
          R"("//tensorflow/cc:client_session", "//tensorflow/cc:gradients",)");
  EXPECT_TRUE(exitsWith(0, defsmith({"fix", "src", "build", "--bazel"})));
  EXPECT_TRUE(buildsAndExitsWith(100));

  // A copy of the other DLL's import library chooses that DLL, and is kept fresh.
  writeProgram("NewSession()->Run(5)");
  copyIn(path("src/bazel-bin/tensorflow/tensorflow.lib"), "app/tensorflow.lib");
  configure(R"(target_include_directories(app PRIVATE ../src)
               target_link_libraries(app ${CMAKE_SOURCE_DIR}/tensorflow.lib))");
  ASSERT_TRUE(exitsWith(1, ninja()));
  EXPECT_THAT(mustSucceed(defsmith({"fix", "src", "build", "--relink"})).output,
              AllOf(HasSubstr("must be called tensorflow.dll."),
                    HasSubstr("Refreshed app/tensorflow.lib")));
  copyIn(path("src/bazel-bin/tensorflow/tensorflow.dll"), "build/tensorflow.dll");
  EXPECT_TRUE(buildsAndExitsWith(50));

  // That of another TensorFlow has the same DLL name, and is no copy.
  compile("other.c", "__declspec(dllexport) int OnlyInOther(void) { return 1; }");
  mustSucceed(linkDll("other/tensorflow.dll", {"other.obj", "/implib:app/tensorflow.lib"}));
  std::string ofOther = read("app/tensorflow.lib");
  JsonReport withOther(*this, {"fix", "src", "build", "--relink"});
  EXPECT_TRUE(exitsWith(1, withOther.result));
  EXPECT_THAT(withOther.field("NewSession", "advice"), HasSubstr("bazel-bin/tensorflow/"));
  EXPECT_EQ(read("app/tensorflow.lib"), ofOther);

  // The checkout by itself: an entry that breaks the DLL's link, before and after Bazel has tried.
  replace(filterTemplate, "?Run@ClientSession", "?Gone@ClientSession");
  EXPECT_THAT(JsonReport(*this, {"fix", "src"}).findingIds(), ElementsAre("stale-entry"));
  ASSERT_TRUE(exitsWith(1, bazel->build(targets)));
  JsonReport broken(*this, {"fix", "src"});
  EXPECT_THAT(broken.findingIds(), ElementsAre("stale-entry"));
  EXPECT_THAT(broken.values("links", "status"), ElementsAre("fails"));
  EXPECT_TRUE(exitsWith(0, defsmith({"fix", "src", "--repair", "--relink"})));
  EXPECT_TRUE(exitsWith(0, bazel->build(targets)));
}

TEST_F(BesideConsumer, AProgramInTheCheckoutIsFoundByItsFailedLink) {
  write("src/app/main.cc", R"(namespace tensorflow { struct ClientSession { int Run(); }; }
                              extern "C" int start() { return tensorflow::ClientSession().Run(); })");
  replace("src/tensorflow/BUILD", R"(outs = ["tensorflow_cc.lib"],)",
          R"(outs = ["tensorflow_cc.lib"], visibility = ["//visibility:public"],)");
  write("src/app/BUILD", R"(
cc_import(name = "dll", interface_library = "//tensorflow:tensorflow_cc.lib", system_provided = 1)
cc_binary(name = "app", srcs = ["main.cc"], deps = [":dll"],
          linkopts = ["/ENTRY:start", "/NODEFAULTLIB"])
)");
  EXPECT_THAT(mustSucceed(defsmithInCheckout({"fix"})).output,
              HasSubstr("The link of tensorflow_cc.dll will succeed."));
  ASSERT_THAT(bazel->build({"//app"}).errors, HasSubstr("undefined symbol"));
  for (const Strings &path : {Strings{}, Strings{"app"}}) {
    CommandResult shown = defsmithInCheckout(Strings{"fix"} + path);
    EXPECT_TRUE(exitsWith(1, shown));
    EXPECT_THAT(shown.output, HasSubstr(clientSessionRun.str()));
  }
  EXPECT_TRUE(exitsWith(0, defsmithInCheckout({"fix", "--relink"})));
  ASSERT_TRUE(exitsWith(0, bazel->build({"//app"})));
  copyIn(path("src/bazel-bin/app/app.exe"), "run/app.exe");
  copyIn(path("src/bazel-bin/tensorflow/tensorflow_cc.dll"), "run/tensorflow_cc.dll");
  EXPECT_TRUE(exitsWith(30, runWindows({"run/app.exe"})));

  // An entry that was added by hand needs no consumer to be linked.
  replace(filterTemplate, "    # defsmith:end",
          R"(      def_fp.write("\t?NewSubScope@Scope@tensorflow@@SAHXZ\n")
    # defsmith:end)");
  EXPECT_TRUE(exitsWith(1, defsmith({"fix", "src"})));
  EXPECT_TRUE(exitsWith(0, defsmith({"fix", "src", "--relink"})));
  EXPECT_THAT(exportsOf("tensorflow/tensorflow_cc.dll"), HasSubstr("?NewSubScope@"));
}

TEST_F(BesideConsumer, TheManualsCommandsCureAVisualStudioProjectInTurn) {
  REQUIRE_MSBUILD();
  Strings lines = usageLinesOf(sourcePath("docs/tensorflow.md"));
  ASSERT_THAT(lines, ElementsAre(HasSubstr(" flags "), HasSubstr(" App.vcxproj "),
                                 HasSubstr("fix --consumer "), HasSubstr(" patch ")));
  auto follow = [&](size_t line) { return defsmith(argumentsOf(lines[line])); };
  copyIn(sourcePath("fixtures/tensorflow/App.vcxproj"), "App.vcxproj");
  for (const char *library : {"sdk/msvcrt.lib", "sdk/oldnames.lib"})
    write(library, "!<arch>\n");
  commonEnvironment.push_back("LIB=" + path("sdk"));
  // The stand-in for Microsoft's targets does not pass on the include folders.
  commonEnvironment.push_back("INCLUDE=" + path("src"));
  auto build = [&](StringRef expression) {
    write("main.cpp", fmt::format(R"(#include "tensorflow/core/public/session.h"
                                     namespace tensorflow {{ struct ClientSession {{ int Run(); }};
                                                            struct Scope {{ static int NewSubScope(); }}; }}
                                     extern "C" int mainCRTStartup() {{ return tensorflow::{}; }}
                                     int main() {{ return 0; }})",
                                  expression));
    return runMsBuild(*this, {"App.vcxproj", "-p:Configuration=Release", "-p:Platform=x64"});
  };
  auto expectCure = [&](StringRef expression, size_t line, int result) {
    ASSERT_THAT(build(expression).output, HasSubstr("undefined symbol"));
    ASSERT_TRUE(exitsWith(0, follow(line)));
    ASSERT_TRUE(exitsWith(0, build(expression)));
    EXPECT_TRUE(exitsWith(result, runWindows({"x64/Release/App.exe"})));
  };

  ASSERT_TRUE(exitsWith(0, follow(0)));
  expectCure("ClientSession().Run()", 1, 30);
  expectCure("Scope::NewSubScope()", 2, 5);
  // A variable gets its entry from fix, and still needs the patch.
  ASSERT_TRUE(exitsWith(1, build("graph_def_version")));
  ASSERT_THAT(follow(1).output, HasSubstr("needs-dllimport"));
  expectCure("graph_def_version", 3, 7);
}

} // namespace
} // namespace defsmith::test
