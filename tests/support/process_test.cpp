#include "harness/workspace.h"

#include <future>

namespace defsmith::test {
namespace {

using testing::HasSubstr;
using Process = WorkspaceTest;

// Each child waits for the other's file, so both run at once. The wait is bounded.
TEST_F(Process, TwoThreadsRunCommandsInDifferentFolders) {
  REQUIRE_PROGRAM("sh");
  write("a/name", "first");
  write("b/name", "second");
  auto start = [&](StringRef folder, const std::string &other) {
    Command command{{"sh", "-c",
                     "touch started; for i in $(seq 600); do "
                     "[ -f \"../$0/started\" ] && exec cat name; sleep 0.1; done",
                     other},
                    path(folder)};
    return std::async(std::launch::async, [command] { return valueOf(runCommand(command)); });
  };
  std::string home = absolutePath(".");
  auto first = start("a", "b");
  while (!exists("a/started") &&
         first.wait_for(std::chrono::milliseconds(10)) == std::future_status::timeout) {
  }
  EXPECT_EQ(absolutePath("."), home) << "while the first child runs";
  auto second = start("b", "a");
  EXPECT_EQ(first.get().output, "first");
  EXPECT_EQ(second.get().output, "second");
}

TEST_F(Process, GivesInputAndEnvironmentAndKeepsTheStreamsApart) {
  REQUIRE_PROGRAM("sh");
  write("input", "fed");
  CommandResult result =
      valueOf(runCommand({.arguments = {"sh", "-c", "cat; echo \"$WORD\" >&2; exit 3"},
                          .environment = {"WORD=set"},
                          .input = path("input")}));
  EXPECT_EQ(result.exitCode, 3);
  EXPECT_EQ(result.output, "fed");
  EXPECT_EQ(result.errors, "set\n");
}

TEST_F(Process, AMissingFolderAndACrashAreErrors) {
  REQUIRE_PROGRAM("sh");
  EXPECT_THAT(errorOf(runCommand({{"sh"}, path("absent")})),
              HasSubstr("absent: cannot enter the folder"));
  EXPECT_THAT(errorOf(runCommand({{"sh", "-c", "kill -KILL $$"}})), HasSubstr("could not run"));
}

} // namespace
} // namespace defsmith::test
