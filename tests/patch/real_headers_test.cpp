// Real libraries' headers, patched and then compiled by both sides.

#include "harness/workspace.h"
#include "support/text.h"
#include "symbol/decoration.h"
#include "symbol/demangle.h"

#include <llvm/Support/Regex.h>

namespace defsmith::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

class RealHeaders : public WorkspaceTest {
protected:
  void build(const std::string &name, const std::string &fixture, const Strings &flags) const {
    compileWithStandardLibrary(name + ".cpp", read(sourcePath("fixtures/headers/" + fixture)),
                               flags);
  }

  /// Copies the folders that may be patched. The rest is read where it lies.
  Strings copyTensorFlow(const std::string &version, const Strings &folders) const {
    std::string original = material("tensorflow-" + version + "/include");
    for (const std::string &folder : folders)
      copyIn(joinPath(original, folder), "include/" + folder);
    return {"-Iinclude",  "-I" + original,      "-DNDEBUG",
            "-DNOMINMAX", "-DPLATFORM_WINDOWS", "-DEIGEN_DONT_VECTORIZE"};
  }

  CommandResult patch(const Strings &arguments, const Strings &flags) const {
    return defsmith(
        Strings{"patch", "--consumer", "program.obj", "--header", "include", "--apply"} +
        arguments + Strings{"--"} + standardLibraryFlags() + flags);
  }

  std::set<std::string> importsOf(const std::string &object) const {
    std::set<std::string> names;
    for (StringRef name : externalNames("--undefined-only", {object}))
      if (consumeImportPrefix(name))
        names.insert(name.str());
    return names;
  }

  /// Checks that each of TensorFlow's names that the program needs is now imported, and returns
  /// those that the library's object exports.
  Strings importedAndExported() const {
    for (const std::string &name : externalNames("--undefined-only", {"program.obj"}))
      if (StringRef(qualifiedName(name)).starts_with("tensorflow::"))
        EXPECT_THAT(name, testing::StartsWith("__imp_"));
    std::string directives =
        run({llvmTool("llvm-readobj"), "--coff-directives", "library.obj"}).output;
    Strings names;
    for (const std::string &name : importsOf("program.obj"))
      if (StringRef(directives).contains("/EXPORT:\"" + name + "\""))
        names.push_back(qualifiedName(name));
    return names;
  }
};

TEST_F(RealHeaders, TensorFlow114Session) {
  REQUIRE_MATERIAL("tensorflow-1.14");
  Strings flags = copyTensorFlow("1.14", {"tensorflow/core"}) + Strings{"-std=c++14"};
  build("program", "tensorflow/session_program.cpp", flags);

  CommandResult result = patch({}, flags);
  ASSERT_TRUE(exitsWith(0, result));
  EXPECT_THAT(result.errors, HasSubstr("dllexport_decl=TF_EXPORT"));
  std::string session = read("include/tensorflow/core/public/session.h");
  EXPECT_THAT(session,
              HasSubstr("\nTF_EXPORT Status NewSession(const SessionOptions& options, Session**"));
  EXPECT_THAT(session, HasSubstr("\nSession* NewSession(const SessionOptions& options);"));
  EXPECT_THAT(read("include/tensorflow/core/public/session_options.h"),
              HasSubstr("TF_EXPORT SessionOptions();"));
  EXPECT_THAT(
      read("include/tensorflow/core/framework/graph.pb.h"),
      HasSubstr("TF_EXPORT extern GraphDefDefaultTypeInternal _GraphDef_default_instance_;"));

  build("program", "tensorflow/session_program.cpp", flags);
  build("library", "tensorflow/session_library.cpp", flags + Strings{"-DTF_COMPILE_LIBRARY"});
  EXPECT_THAT(importedAndExported(),
              IsSupersetOf({"tensorflow::NewSession", "tensorflow::SessionOptions::SessionOptions",
                            "tensorflow::_GraphDef_default_instance_"}));
}

TEST_F(RealHeaders, TensorFlow219ClientSession) {
  REQUIRE_MATERIAL("tensorflow-2.19");
  Strings flags =
      copyTensorFlow("2.19", {"tensorflow/cc", "tensorflow/core/framework", "xla/tsl/platform"}) +
      Strings{"-std=c++17"};
  build("program", "tensorflow/client_session_program.cpp", flags);

  CommandResult result = patch({}, flags);
  ASSERT_TRUE(exitsWith(0, result));
  EXPECT_THAT(result.errors, HasSubstr("math_ops.h is generated"));
  std::string header = read("include/tensorflow/cc/client/client_session.h");
  EXPECT_THAT(header, HasSubstr("TF_EXPORT explicit ClientSession(const Scope& scope);"));
  EXPECT_THAT(header, HasSubstr("  ClientSession(const Scope& scope, const string& target);"));

  build("program", "tensorflow/client_session_program.cpp", flags);
  build("library", "tensorflow/client_session_library.cpp",
        flags + Strings{"-DTF_COMPILE_LIBRARY"});
  EXPECT_THAT(importedAndExported(), IsSupersetOf({"tensorflow::ClientSession::ClientSession",
                                                   "tensorflow::ClientSession::~ClientSession",
                                                   "tensorflow::ClientSession::Run"}));
}

class GoogleTestSources : public RealHeaders {
protected:
  /// Removes each use of the macro, leaves its definition, and returns how many the headers had.
  size_t strip() const {
    const llvm::Regex keeps("^ *(//|# *(if|endif|define GTEST_API_))");
    size_t uses = 0;
    for (const std::string &file : valueOf(filesBelow(path()))) {
      std::string before = read(file);
      std::string after;
      for (StringRef line : splitLines(before)) {
        auto [head, tail] = line.split("GTEST_API_");
        bool isUse = head.size() < line.size() && !keeps.match(line);
        after += isUse ? (head + tail).str() : line.str();
        uses += isUse && StringRef(file).starts_with(path("include"));
      }
      write(file, after);
    }
    return uses;
  }

  CommandResult buildAndLink() const {
    compileWithStandardLibrary("library.cpp", "#include \"src/gtest-all.cc\"",
                               flags + Strings{"-DGTEST_API_=__declspec(dllexport)"});
    build("program", "googletest/program.cpp", consumerFlags);
    writeRuntimeStandIn("runtime.lib", {"library.obj", "program.obj"});
    // A DLL with no exports would get no import library.
    compile("anchor.cpp", "__declspec(dllexport) void anchor() {}");
    mustSucceed(linkDll("gtest.dll", {"library.obj", "anchor.obj", "runtime.lib"}));
    return linkProgram("program.exe", {"program.obj", "gtest.lib", "runtime.lib"});
  }

  const Strings flags{"-std=c++14", "-Iinclude", "-I."};
  const Strings consumerFlags = flags + Strings{"-DGTEST_API_=__declspec(dllimport)"};
};

TEST_F(GoogleTestSources, LinkAgainAfterTheirMacroIsStrippedAndPatchedBack) {
  const std::string sources = "/usr/src/googletest/googletest";
  REQUIRE_OR_SKIP(isFolder(sources), "needs Debian's googletest package");
  copyIn(sources + "/include", "include");
  copyIn(sources + "/src", "src");
  size_t byAuthors = strip();
  ASSERT_GT(byAuthors, 100U);
  CommandResult stripped = buildAndLink();
  ASSERT_THAT(stripped.errors,
              HasSubstr("undefined symbol: public: static class testing::UnitTest"));

  CommandResult result = patch({"--library", "library.obj"}, consumerFlags);
  ASSERT_TRUE(exitsWith(0, result));
  EXPECT_TRUE(exitsWith(0, buildAndLink()));
  EXPECT_THAT(importsOf("program.obj"), Contains("?GetInstance@UnitTest@testing@@SAPEAV12@XZ"));
  EXPECT_THAT(read("include/gtest/gtest.h"), Not(HasSubstr("class GTEST_API_")));

  // The figures that docs/speed.md quotes.
  CommandResult whole =
      defsmith(Strings{"patch", "--header", "include", "--library", "library.obj", "--"} +
               standardLibraryFlags() + consumerFlags);
  fmt::print(
      "The authors' uses in the headers: {}\nFor the program: {}For all consumers, further: {}",
      byAuthors, splitLines(result.errors).at(0), splitLines(whole.errors).at(0));
}

} // namespace
} // namespace defsmith::test
