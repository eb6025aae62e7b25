// A workspace in the shape of one generation of TensorFlow, in `src`, and a program that uses it.

#pragma once

#include "harness/bazel.h"
#include "harness/json_report.h"

namespace defsmith::test {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

inline constexpr StringRef clientSessionRun = "?Run@ClientSession@tensorflow@@QEAAHXZ";
inline constexpr StringRef filterTemplate =
    "src/tensorflow/tools/def_file_filter/def_file_filter.py.tpl";

// What a program does, and what it then exits with.
struct Program {
  StringRef expression;
  int exitCode = 0;
};
inline constexpr Program firstProgram{
    "NewSession()->Run(1) + ClientSession().Run() + Scope::NewRootScope()", 42};
inline constexpr Program secondProgram{"Scope::NewRootScope() + Scope::NewSubScope()", 7};

class Generations : public WorkspaceTest {
protected:
  void checkOut(const Strings &generation, BazelRelease release = BazelRelease::Debian) {
    for (const std::string &layer : Strings{"common"} + generation)
      copyIn(sourcePath("fixtures/tensorflow/" + layer), "src");
    bazel.emplace(*this, "src", release);
  }

  void replace(StringRef file, StringRef old, StringRef text) const {
    std::string content = read(file);
    write(file, content.replace(content.find(old), old.size(), text));
  }

  /// The words between the first two backquotes of some advice, without `bazel`.
  static Strings bazelCommandIn(StringRef advice) {
    llvm::SmallVector<StringRef> words;
    advice.split("`bazel ").second.split('`').first.split(words, ' ');
    EXPECT_EQ(words.front(), "build") << advice.str();
    return {words.begin(), words.end()};
  }

  void compileConsumer(const Program &program) {
    compile("x64/Debug/main.cpp",
            fmt::format(R"(
      #include "tensorflow/cc/client_session.h"
      #include "tensorflow/cc/scope.h"
      #include "tensorflow/core/public/session.h"
      namespace tensorflow {{ int AddSymbolicGradients(); }}
      using namespace tensorflow;
      extern "C" int start() {{ return {}; }})",
                        program.expression),
            {"/Isrc"});
  }

  CommandResult linkConsumer() {
    return linkProgram("run/main.exe", {"x64/Debug/main.obj", "src/" + importLibrary});
  }

  testing::AssertionResult linksAndRuns(const Program &program) {
    copyIn(path("src/bazel-bin/" + dll),
           "run/" + (runTimeName.empty() ? fileNameOf(dll) : runTimeName));
    if (CommandResult link = linkConsumer(); link.exitCode != 0)
      return exitsWith(0, link);
    return exitsWith(program.exitCode, runWindows({"run/main.exe"}));
  }

  Strings fixCommand(const Strings &more) const {
    return Strings{"fix", "--consumer", "x64/Debug", "--tensorflow", "src"} + more;
  }
  CommandResult fix(const Strings &more) const { return defsmith(fixCommand(more)); }

  std::string exportsOf(StringRef output) const {
    return mustSucceed(
               run({llvmTool("llvm-readobj"), "--coff-exports", "src/bazel-bin/" + output.str()}))
        .output;
  }

  void checkOneWay(const Program &program, const Strings &way) {
    SCOPED_TRACE(way.back());
    compileConsumer(program);
    write("run/.keep", "");
    ASSERT_THAT(linkConsumer().errors, HasSubstr("undefined symbol"));
    lastFix = fix(way);
    ASSERT_TRUE(exitsWith(0, lastFix));
    EXPECT_THAT(lastFix.output, HasSubstr("At run time the DLL must be called " + fileNameOf(dll)));
    EXPECT_THAT(lastFix.output, HasSubstr("link the consumer with src/" + importLibrary));
    EXPECT_TRUE(linksAndRuns(program));

    mustSucceed(bazel->run({"clean"}));
    ASSERT_TRUE(exitsWith(0, bazel->build(targets)));
    EXPECT_TRUE(linksAndRuns(program));
  }

  void checkBothWays() {
    ASSERT_TRUE(exitsWith(0, bazel->build(targets)));
    ASSERT_NO_FATAL_FAILURE(checkOneWay(firstProgram, {"--relink"}));
    EXPECT_EQ(lastFix.errors, "") << "a replay has Bazel build nothing";
    EXPECT_THAT(lastFix.output, Not(HasSubstr("relink uses")));
    ASSERT_NO_FATAL_FAILURE(checkOneWay(secondProgram, {"--relink", "--bazel"}));
    EXPECT_THAT(lastFix.errors, HasSubstr("Build completed successfully"));

    auto before = sources();
    EXPECT_TRUE(exitsWith(0, fix({"--check"})));
    EXPECT_THAT(fix({"--relink"}).output, Not(HasSubstr("Relinked")));
    EXPECT_EQ(sources(), before);
  }

  std::map<std::string, std::string> sources() const {
    std::map<std::string, std::string> files;
    for (const std::string &file : valueOf(filesBelow(path("src/tensorflow"))))
      files[file] = read(file);
    return files;
  }

  std::optional<Bazel> bazel;
  Strings targets;
  /// Below bazel-bin.
  std::string dll;
  /// Below the checkout.
  std::string importLibrary;
  /// Empty for the DLL's own.
  std::string runTimeName;
  CommandResult lastFix;
};

} // namespace defsmith::test
