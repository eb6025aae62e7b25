// The text of an audit, and its figures.

#include "fixture.h"

namespace defsmith::test {
namespace {

using Formats = AuditTest;

TEST_F(Formats, TextPutsProblemsBeforeFiguresAndChart) {
  buildBig(40);
  write("big.def", "EXPORTS\nabsent\n");
  std::string text = defsmith({"audit", "big.dll", "--def", "big.def"}).output;
  EXPECT_THAT(text, testing::StartsWith("big.dll: 1 error. Checked against big.def.\n\n"
                                        "implib-drift (error): big.def:2\n"));
  EXPECT_THAT(text, HasSubstr("Headroom   65,492 of 65,532"));
  EXPECT_THAT(text, HasSubstr("  common::      36  " + std::string(40, '#') +
                              "\n  rare::         4  #####\n"));
}

TEST_F(Formats, LimitWarnsFromNinetyPercentAndFailsPastIt) {
  buildBig(58978);
  EXPECT_THAT(defsmith({"audit", "big.dll"}).output, testing::StartsWith("big.dll: no findings"));
  buildBig(58979);
  CommandResult near = defsmith({"audit", "big.dll"});
  EXPECT_TRUE(exitsWith(0, near));
  EXPECT_THAT(near.output, HasSubstr("export-limit (warning)"));
  EXPECT_THAT(near.output, HasSubstr("common:: (53,081), rare:: (5,898)"));
  buildBig(65533);
  CommandResult past = defsmith({"audit", "big.dll"});
  EXPECT_TRUE(exitsWith(1, past));
  EXPECT_THAT(past.output, HasSubstr("export-limit (error)"));
}

} // namespace
} // namespace defsmith::test
