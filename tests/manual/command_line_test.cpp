#include "harness/workspace.h"

namespace defsmith::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using CommandLine = WorkspaceTest;

TEST_F(CommandLine, SuggestsWhatWasMeant) {
  for (const auto &[arguments, meant] : std::vector<std::pair<Strings, std::string>>{
           {{"exprots"}, "'exports'"},
           {{"fix", "--consumr", "a.obj"}, "'--consumer'"},
           {{"fix", "--ignore", "stale-entyr"}, "'stale-entry'"}}) {
    CommandResult result = defsmith(arguments);
    EXPECT_TRUE(exitsWith(2, result));
    EXPECT_THAT(result.errors, HasSubstr("Did you mean " + meant));
  }
  EXPECT_THAT(defsmith({"compile"}).errors, Not(HasSubstr("Did you mean")));
}

TEST_F(CommandLine, TheHelpShowsCommonOptionsBeforeTheOtherGroups) {
  std::string help = mustSucceed(defsmith({"fix", "--help"})).output;
  std::vector<size_t> places;
  for (const char *part : {"Common options:", "  --apply", "  --relink", "For one DLL",
                           "  --library", "The report:", "  --format", "Example:"})
    places.push_back(help.find(part));
  EXPECT_TRUE(llvm::is_sorted(places) && places.back() != std::string::npos) << help;
}

TEST_F(CommandLine, BadUsageExitsWithTwo) {
  for (const Strings &arguments :
       {Strings(), {"fix"}, {"why"}, {"relink"}, {"exports", "--format", "xml", "a"}})
    EXPECT_TRUE(exitsWith(2, defsmith(arguments)));
}

TEST_F(CommandLine, ColourIsOnlyForATerminalThatWantsIt) {
  REQUIRE_PROGRAM("script");
  write("link.log", "a.obj : error LNK2001: unresolved external symbol kit_open\n");
  Strings onTerminal{"script", "--quiet", "--command",
                     displayCommand({defsmithProgram(), "fix", "--log", "link.log"}), "/dev/null"};
  EXPECT_THAT(run(onTerminal, {"TERM=xterm", "NO_COLOR="}).output, HasSubstr("\x1b["));
  EXPECT_THAT(run(onTerminal, {"TERM=xterm", "NO_COLOR=1"}).output,
              testing::AllOf(HasSubstr("kit_open"), Not(HasSubstr("\x1b["))));
  EXPECT_THAT(run({defsmithProgram(), "fix", "--log", "link.log"}, {"TERM=xterm"}).output,
              Not(HasSubstr("\x1b[")));
}

} // namespace
} // namespace defsmith::test
