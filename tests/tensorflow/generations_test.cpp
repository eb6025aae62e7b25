// Each generation from LNK2019 to a running program, with real Bazel. A server takes seconds to
// start, so each test tells one long story.

#include "tensorflow/generations.h"

#include <llvm/Support/FileSystem.h>

namespace defsmith::test {
namespace {

TEST_F(Generations, ScriptOf111) {
  checkOut({"script"});
  targets = {"//tensorflow:libtensorflow_cc.so", "//tensorflow:libtensorflow.so"};
  dll = "tensorflow/libtensorflow_cc.so";
  importLibrary = "bazel-bin/" + dll + ".if.lib";
  ASSERT_NO_FATAL_FAILURE(checkBothWays());
  // This is the argument that the Bazel of those versions goes by.
  EXPECT_THAT(read("src/bazel-bin/" + dll + "-2.params"),
              HasSubstr("\n-def:tensorflow/tf_exported_symbols_msvc.lds\n"));

  // The lists that circulate rename the DLL.
  StringRef list = "src/tensorflow/tf_exported_symbols_msvc.lds";
  write(list, "LIBRARY tensorflow_cc\n" + read(list));
  runTimeName = "tensorflow_cc.dll";
  ASSERT_FALSE(llvm::sys::fs::remove(path("run/libtensorflow_cc.so")));
  CommandResult relinked = defsmith({"relink", "--tensorflow", "src"});
  EXPECT_THAT(relinked.output, HasSubstr("must be called tensorflow_cc.dll."));
  EXPECT_TRUE(linksAndRuns(secondProgram));
}

TEST_F(Generations, FilterOf114OnBazel024) {
  REQUIRE_BAZEL("0.24");
  checkOut({"filter"}, BazelRelease::Oldest);
  // As in TensorFlow, the link needs an option that this Bazel keeps out of its argument file.
  for (StringRef source : {"src/tensorflow/c/c_api.cc", "src/tensorflow/core/framework.cc"})
    write(source, read(source) + "int definedTwice = 1;\n");
  write("src/.bazelrc", read("src/.bazelrc") + "build --linkopt=/FORCE:MULTIPLE\n");

  // The first DLL that is built lacks the class, and the advice leads to the other.
  ASSERT_TRUE(exitsWith(0, bazel->build({"//tensorflow:tensorflow_dll_import_lib"})));
  compileConsumer(firstProgram);
  JsonReport ofSmallerDll(*this, fixCommand({"--dry-run"}));
  EXPECT_EQ(ofSmallerDll.verdictOf("NewRootScope"), "add-export");
  EXPECT_EQ(ofSmallerDll.verdictOf("ClientSession"), "other-dll");
  EXPECT_EQ(ofSmallerDll.field("ClientSession", "module"), "tensorflow_cc.dll");
  mustSucceed(bazel->run(bazelCommandIn(ofSmallerDll.field("ClientSession", "advice"))));
  EXPECT_EQ(JsonReport(*this, fixCommand({"--dry-run"})).verdictOf("ClientSession"), "add-export");

  targets = {"//tensorflow:tensorflow_cc_dll_import_lib", "//tensorflow:tensorflow_dll_import_lib",
             "//tensorflow/cc:gradients"};
  dll = "tensorflow/tensorflow_cc.dll";
  importLibrary = "bazel-genfiles/tensorflow/tensorflow_cc.lib";
  // tensorflow.dll, which has no ClientSession, is among the targets of every rebuild in here.
  ASSERT_NO_FATAL_FAILURE(checkBothWays());
  EXPECT_THAT(exportsOf(dll), HasSubstr(clientSessionRun.str()));
  EXPECT_THAT(exportsOf(dll), HasSubstr("?RegisterKernel@"));
  EXPECT_THAT(exportsOf("tensorflow/tensorflow.dll"), Not(HasSubstr("ClientSession")));

  // For the other DLL, the first one's names are neither stale nor linked in.
  constexpr Program withSession{"NewSession()->Run(2)", 20};
  compileConsumer(withSession);
  dll = "tensorflow/tensorflow.dll";
  importLibrary = "bazel-genfiles/tensorflow/tensorflow.lib";
  EXPECT_TRUE(exitsWith(0, fix({"--target", "tensorflow.dll", "--repair", "--relink"})));
  EXPECT_TRUE(linksAndRuns(withSession));
  EXPECT_THAT(read(filterTemplate), HasSubstr(clientSessionRun.str()));

  // A target outside the link: the report's line is added, and one more command follows.
  constexpr Program withGradients{"AddSymbolicGradients() + NewSession()->Run(1)", 110};
  compileConsumer(withGradients);
  JsonReport report(*this, fixCommand({"--target", "tensorflow.dll"}));
  EXPECT_EQ(report.verdictOf("Gradients"), "not-linked");
  EXPECT_EQ(report.field("Gradients", "label"), "//tensorflow/cc:gradients");
  EXPECT_THAT(report.field("Gradients", "advice"),
              HasSubstr(R"("//tensorflow/cc:gradients", to the deps of tensorflow in )"
                        "src/tensorflow/BUILD"));
  replace("src/tensorflow/BUILD", "deps = [", R"(deps = ["//tensorflow/cc:gradients",)");
  EXPECT_TRUE(exitsWith(0, fix({"--target", "tensorflow.dll", "--bazel"})));
  EXPECT_TRUE(linksAndRuns(withGradients));

  // Building only the DLL leaves the copy of its import library stale.
  constexpr Program withVariable{"graph_def_version + NewSession()->Run(1)", 17};
  compileConsumer(withVariable);
  dll = "tensorflow/tensorflow_cc.dll";
  importLibrary = "bazel-genfiles/tensorflow/tensorflow_cc.lib";
  CommandResult added = fix({"--bazel-flag=--config=mine", "--bazel-flag=--output_base=/base"});
  EXPECT_TRUE(exitsWith(1, added));
  EXPECT_THAT(added.output, HasSubstr("needs-dllimport"));
  EXPECT_THAT(
      added.output,
      HasSubstr("  bazel --output_base=/base build --config=mine "
                "//tensorflow:tensorflow_cc.dll //tensorflow:tensorflow_cc_dll_import_lib\n"));
  ASSERT_TRUE(exitsWith(0, bazel->build({"//tensorflow:tensorflow_cc.dll"})));

  EXPECT_THAT(fix({"--relink"}).output, HasSubstr("Refreshed src/" + importLibrary));

#ifdef DEFSMITH_WITH_CLANG
  EXPECT_TRUE(exitsWith(
      0, defsmith({"patch", "--consumer", "x64/Debug", "--tensorflow", "src", "--apply"})));
  EXPECT_THAT(read("src/tensorflow/core/public/session.h"),
              HasSubstr(R"(#include "tensorflow/core/platform/macros.h")"));
  compileConsumer(withVariable);
  EXPECT_TRUE(linksAndRuns(withVariable));
#endif

  // A stale name that has been repaired is still in the list that Bazel generated last.
  std::string filter = read(filterTemplate);
  write(filterTemplate,
        filter.insert(filter.find(clientSessionRun.str()), R"(?Gone@tensorflow@@YAXXZ\n")
      def_fp.write("\t)"));
  ASSERT_TRUE(exitsWith(1, bazel->build({"//tensorflow:tensorflow_cc.dll"})));
  EXPECT_THAT(fix({"--repair"}).output, HasSubstr("Repaired 1 entry"));
  EXPECT_TRUE(exitsWith(0, defsmith({"relink", "--tensorflow", "src"})));
  EXPECT_THAT(exportsOf(dll), HasSubstr(clientSessionRun.str()));

  JsonReport why(*this, {"why", "tensorflow::Scope::NewRootScope", "--tensorflow", "src"});
  EXPECT_EQ(why.verdictOf("NewRootScope"), "exported");
}

TEST_F(Generations, Pywrap) {
  checkOut({"pywrap"});
  targets = {"//tensorflow/python:_pywrap_tensorflow"};
  dll = "tensorflow/python/_pywrap_tensorflow_common.dll";
  importLibrary = "bazel-bin/" + dll + ".if.lib";
  ASSERT_NO_FATAL_FAILURE(checkBothWays());

  // The variable without DATA is TensorFlow's own entry, and stays as it is.
  StringRef list = "src/tensorflow/python/_pywrap_tensorflow.def";
  EXPECT_TRUE(exitsWith(0, fix({"--repair"})));
  std::string sorted = read(list);
  EXPECT_THAT(sorted, testing::EndsWith(R"(skip_lines=1
EXPORTS
  ??1OpDef@tensorflow@@UEAA@XZ
  ?NewRootScope@Scope@tensorflow@@SAHXZ
  ?NewSession@tensorflow@@YAPEAVSession@1@XZ
  ?NewSubScope@Scope@tensorflow@@SAHXZ
  ?RegisterKernel@tensorflow@@YAHXZ
  ?Run@ClientSession@tensorflow@@QEAAHXZ
  ?Run@Session@tensorflow@@QEAAHH@Z
  ?kernel_count@tensorflow@@3HA
; go/keep-sorted end
)"));

  // A name that this link lacks fails it under Bazel as well, and is reported as the cause.
  write(list, sorted + "  ?OnlyWithCuda@tensorflow@@YAHXZ\n");
  CommandResult failed = defsmith({"relink", "--tensorflow", "src", "--bazel"});
  EXPECT_TRUE(exitsWith(1, failed));
  EXPECT_THAT(failed.output, HasSubstr("relink-failed"));
  EXPECT_THAT(JsonReport(*this, fixCommand({})).findingIds(), Contains("stale-entry"));
  EXPECT_TRUE(exitsWith(0, fix({"--repair", "--relink"})));
  EXPECT_EQ(read(list), sorted);
  EXPECT_TRUE(linksAndRuns(secondProgram));

  // Only one rule passes a plain library on to the DLL.
  mustSucceed(bazel->build({"//tensorflow/cc:gradients"}));
  constexpr Program withGradients{"AddSymbolicGradients()", 100};
  compileConsumer(withGradients);
  EXPECT_THAT(JsonReport(*this, fixCommand({})).field("Gradients", "advice"),
              HasSubstr(R"("//tensorflow/cc:gradients", to the deps of _pywrap_tensorflow_cc_only )"
                        "in src/tensorflow/python/BUILD"));
  replace("src/tensorflow/python/BUILD", "deps = [", R"(deps = ["//tensorflow/cc:gradients",)");
  EXPECT_TRUE(exitsWith(0, fix({"--bazel"})));
  EXPECT_TRUE(linksAndRuns(withGradients));

  JsonReport audited(*this, {"audit", "src/bazel-bin/" + dll, "--library", "src"});
  EXPECT_THAT(audited.values("findings", "advice", "id", "data-as-code"),
              testing::ElementsAre(HasSubstr("TensorFlow's own")));
}

TEST_F(Generations, SharedLibraryOf215OnBazel6) {
  REQUIRE_BAZEL("6");
  checkOut({"filter", "shared"}, BazelRelease::V6);
  write("src/.bazelrc", read("src/.bazelrc") + "build --experimental_cc_shared_library\n");
  targets = {"//tensorflow:tensorflow_cc_dll_import_lib"};
  dll = "tensorflow/tensorflow_cc.dll";
  importLibrary = "bazel-bin/tensorflow/tensorflow_cc.lib";
  ASSERT_THAT(bazel->build(targets).errors, HasSubstr("undefined symbol"));
  compileConsumer(firstProgram);

  // The cause is named whichever way the checkout is given, and the edit waits for --apply.
  auto stock = sources();
  for (const Strings &command : {fixCommand({}), Strings{"fix", "src"}}) {
    JsonReport report(*this, command);
    EXPECT_TRUE(exitsWith(1, report.result));
    EXPECT_THAT(report.findingIds(), testing::ElementsAre("framework-dependency"));
    EXPECT_THAT(report.result.output, HasSubstr("libtensorflow_framework.so.2.15.0.if.lib"));
    EXPECT_THAT(report.result.output, HasSubstr("unconfirmed on a full build"));
    EXPECT_EQ(sources(), stock);
  }
  CommandResult replayed = defsmith({"relink", "--tensorflow", "src"});
  EXPECT_THAT(replayed.output, HasSubstr("framework-dependency"));
  EXPECT_THAT(replayed.output, Not(HasSubstr("untouched")));

  CommandResult edited = fix({"--apply"});
  EXPECT_TRUE(exitsWith(1, edited));
  EXPECT_EQ(bazelCommandIn(fix({}).output), bazelCommandIn(edited.output));
  mustSucceed(bazel->run(bazelCommandIn(edited.output)));
  ASSERT_NO_FATAL_FAILURE(checkBothWays());

  // From the stock checkout, --bazel goes all the way.
  for (const auto &[file, bytes] : stock)
    write(file, bytes);
  ASSERT_TRUE(exitsWith(1, bazel->build(targets)));
  compileConsumer(firstProgram);
  CommandResult cured = fix({"--bazel"});
  EXPECT_TRUE(exitsWith(0, cured));
  EXPECT_THAT(cured.output, HasSubstr("holds the framework's objects"));
  EXPECT_TRUE(linksAndRuns(firstProgram));

  // Other flags may mean another toolchain, and another release another build altogether.
  EXPECT_THAT(defsmith({"relink", "--tensorflow", "src", "--bazel-flag=--linkopt=/DEBUG"}).output,
              HasSubstr("the options differ in /DEBUG."));
  // A wrapper may add an option, with which the right release refuses --version.
  write("wrapper/bazel", fmt::format("#!/bin/sh\n[ \"$1\" != --version ] && exec '{}' \"$@\"\n",
                                     material("bazel-6/bin/bazel")));
  mustSucceed(run({"chmod", "+x", "wrapper/bazel"}));
  EXPECT_THAT(
      mustSucceed(
          run({defsmithProgram(), "relink", "--tensorflow", "src"},
              {"PATH=" +
               llvm::join(Strings{path("wrapper"), material("bazel-6/bin")} + searchPath(), ":")}))
          .output,
      Not(HasSubstr("relink uses")));

  compileConsumer(secondProgram);
  auto before = sources();
  for (auto [answer, found] : {std::pair("echo bazel 7.4.1", "Bazel 7.4.1"),
                               std::pair("echo bazel no_version", "Bazel no_version"),
                               std::pair("exit 2", "one that gives no version")}) {
    write("other/bazel", fmt::format("#!/bin/sh\n{}\n", answer));
    mustSucceed(run({"chmod", "+x", "other/bazel"}));
    auto underOther = [&](const Strings &arguments) {
      return run(Strings{defsmithProgram()} + arguments + Strings{"--linker", llvmTool("lld-link")},
                 {"PATH=" + path("other")});
    };
    auto namesBoth = HasSubstr(
        fmt::format("expected Bazel 6.6.0, which made these outputs, and found {}", found));
    EXPECT_THAT(underOther({"relink", "--tensorflow", "src"}).output, namesBoth);
    CommandResult refused =
        underOther({"fix", "src", "x64/Debug/main.obj", "src/" + importLibrary, "--relink"});
    EXPECT_TRUE(exitsWith(2, refused));
    EXPECT_THAT(refused.errors, namesBoth);
  }
  EXPECT_EQ(sources(), before);
}

} // namespace
} // namespace defsmith::test
