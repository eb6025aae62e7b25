// fixtures/layers: base.dll, then the static library util, then middle.dll and top.dll, and two
// programs. Nothing in it is exported.

#pragma once

#include "harness/json_report.h"
#include "support/text.h"

#include <llvm/Support/Process.h>

namespace defsmith::test {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

/// Build tools find clang-cl, lld-link and defsmith on PATH.
class BuildTest : public WorkspaceTest {
protected:
  void SetUp() override {
    REQUIRE_PROGRAM("ninja");
    std::string path = fmt::format("{}:{}:{}", parentOf(defsmithProgram()),
                                   parentOf(llvmTool("lld-link")), oldPath);
    setenv("PATH", path.c_str(), /*replace=*/1);
  }
  void TearDown() override { setenv("PATH", oldPath.c_str(), /*replace=*/1); }

  CommandResult shell(const std::string &line) const { return run({"sh", "-c", line}); }

  CommandResult ninja(const std::string &folder = "build") const {
    return run({"ninja", "-C", folder, "-k", "0"});
  }

  void append(StringRef file, StringRef text) const { write(file, read(file) + text.str()); }

  void replace(StringRef file, StringRef old, StringRef text) const {
    std::string content = read(file);
    write(file, content.replace(content.find(old), old.size(), text));
  }

  /// The run must exit with 2, say `cause`, and write nothing.
  void expectRefusal(const Strings &arguments, const std::string &cause) const {
    auto before = snapshot();
    CommandResult result = defsmith(arguments);
    EXPECT_TRUE(exitsWith(2, result));
    EXPECT_THAT(result.errors, HasSubstr(cause));
    EXPECT_TRUE(snapshot() == before);
  }

private:
  std::string oldPath = llvm::sys::Process::GetEnv("PATH").value_or("");
};

class Layers : public BuildTest {
protected:
  Layers() { copyIn(sourcePath("fixtures/layers"), ""); }

  void configure(const std::string &folder = "build", const Strings &options = {"-GNinja"}) const {
    mustSucceed(
        run(Strings{"cmake", "-S.", "-B", folder, "--toolchain", "toolchain.cmake"} + options));
  }

  /// Leaves `build` as a user finds it: every object compiled, and the links failed.
  void failToBuild() const {
    configure();
    ASSERT_TRUE(exitsWith(1, ninja()));
  }

  void expectProgramsRun(const std::string &folder = "build") const {
    EXPECT_TRUE(exitsWith(42, runWindows({folder + "/first.exe"})));
    EXPECT_TRUE(exitsWith(11, runWindows({folder + "/second.exe"})));
  }

  /// Links the programs by hand, against the DLLs as they lie in `folder`.
  void linkPrograms(const std::string &folder, const Strings &first, const Strings &second) const {
    mustSucceed(linkProgram(folder + "/first.exe", first));
    mustSucceed(linkProgram(folder + "/second.exe", second));
  }
};

} // namespace defsmith::test
