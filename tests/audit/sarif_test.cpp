// SARIF. Microsoft's validator checks each log against the standard and against GitHub's rules.

#include "shipped_folder.h"

namespace defsmith::test {
namespace {

class Sarif : public ShippedFolder {
public:
  void SetUp() override { REQUIRE_MATERIAL("sarif-multitool"); }

  /// What the validator prints. Its exit code is 0 whatever it finds.
  std::string faultsIn(StringRef log) const {
    write("log.sarif", log);
    std::string output = mustSucceed(run({material("sarif-multitool/Sarif.Multitool"), "validate",
                                          "log.sarif", "--rule-kind", "Gh;Sarif", "--level",
                                          "Error", "--max-file-size-in-kb", "100000"},
                                         {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}))
                             .output;
    EXPECT_THAT(output, HasSubstr("Done. 1 files scanned."));
    return StringRef(output).contains("error") ? output.substr(0, 2000) : "";
  }

  llvm::json::Value sarif(int exitCode, const Strings &arguments) const {
    CommandResult result = defsmith(arguments + Strings{"--format", "sarif"});
    EXPECT_EQ(result.exitCode, exitCode) << result.errors;
    EXPECT_EQ(faultsIn(result.output), "");
    return valueOf(llvm::json::parse(result.output));
  }
};

const llvm::json::Array &resultsOf(const llvm::json::Value &log) {
  return *(*log.getAsObject()->getArray("runs"))[0].getAsObject()->getArray("results");
}

TEST_F(Sarif, LocatesFindings) {
  build("my lib/a#1", "struct A { int operator[](int); }; int A::operator[](int) { return 0; }",
        "??AA@@QEAAHH@Z DATA\n");
  llvm::json::Value log = sarif(1, {"audit", "my lib/a#1.dll", "--def", "my lib/a#1.def"});
  EXPECT_EQ(at(log, "version"), "2.1.0");
  EXPECT_EQ(at(log, "runs/0/tool/driver/rules/0/id"), "code-as-data");
  EXPECT_EQ(at(log, "runs/0/results/0/ruleIndex"), "0");
  EXPECT_EQ(at(log, "runs/0/results/0/level"), "error");
  EXPECT_EQ(at(log, "runs/0/results/0/locations/0/physicalLocation"),
            R"({"artifactLocation":{"uri":"my%20lib/a%231.def"},"region":{"startLine":2}})");
  EXPECT_EQ(at(log, "runs/0/results/0/locations/0/logicalLocations/0/decoratedName"),
            "??AA@@QEAAHH@Z");
  EXPECT_EQ(at(log, "runs/0/results/1"), "(absent)");

  write("my lib/a#1.def", "; moved down\nEXPORTS\n??AA@@QEAAHH@Z DATA\n\"{x}\"\n??AA@@QEAAHD@Z\n");
  llvm::json::Value later = sarif(1, {"audit", "my lib/a#1.dll", "--def", "my lib/a#1.def"});
  EXPECT_EQ(at(later, "runs/0/results/0/partialFingerprints"),
            at(log, "runs/0/results/0/partialFingerprints"));
  EXPECT_THAT(at(later, "runs/0/results/1/message/text"), testing::StartsWith("{{x}} is listed"));
  EXPECT_THAT(at(later, "runs/0/results/2/message/text"), HasSubstr(R"(operator\[\](char))"));
  EXPECT_EQ(at(sarif(0, {"exports", "my lib/a#1.dll"}), "runs/0/results"), "[]");
}

TEST_F(Sarif, HasAResultWheneverSomethingIsLeft) {
  compile("a.cpp", "namespace kit { int run(int) { return 0; } int stop() { return 1; } }");
  compile("app.cpp",
          "namespace kit { int run(), stop(); } int go() { return kit::run() + kit::stop(); }");
  archive("app.lib", {"app.obj"});
  Strings fix{"fix", "--consumer", "app.lib", "--library", "a.obj", "--def", "a.def"};
  llvm::json::Value checked = sarif(1, fix + Strings{"--check"});
  EXPECT_EQ(at(checked, "runs/0/results/0/ruleId"), "mismatch");
  EXPECT_EQ(at(checked, "runs/0/results/0/locations/0/physicalLocation/artifactLocation/uri"),
            "app.lib");
  EXPECT_EQ(at(checked, "runs/0/results/1/ruleId"), "add-export");
  EXPECT_EQ(at(sarif(1, fix), "runs/0/results/1"), "(absent)");
  EXPECT_EQ(at(sarif(1, {"why", "absent", "--library", "a.obj"}), "runs/0/results/0/ruleId"),
            "work-left");
}

TEST_F(Sarif, EachResultHasAFileAndALine) {
  write("kit.def", "EXPORTS\n");
  write("link.log", "LINK : error LNK2001: unresolved external symbol kit_gone\n");
  unship("bin/base.dll");
  for (const auto &[arguments, file] : std::initializer_list<std::pair<Strings, std::string>>{
           {{"def", "--all", "--library", "app.obj", "--def", "kit.def", "--check"}, "kit.def"},
           {{"why", "absent", "--library", "kit.obj"}, "kit.obj"},
           {{"fix", "--log", "link.log"}, "link.log"},
           {{"fix", "app.obj"}, "app.obj"},
           {{"imports", "bin/app.exe"}, "bin/kit.dll"},
           {{"audit", "bin"}, "bin/kit.dll"}})
    EXPECT_EQ(at(sarif(1, arguments), "runs/0/results/0/locations/0/physicalLocation"),
              R"({"artifactLocation":{"uri":")" + file + R"("},"region":{"startLine":1}})");

  std::string log = defsmith({"audit", "bin", "--format", "sarif"}).output;
  EXPECT_THAT(log, HasSubstr("Chain: app.exe -> kit.dll -> base.dll."));
  // The validator does find such a fault.
  EXPECT_THAT(faultsIn(log.replace(log.find("\"locations\""), 11, "\"relatedLocations\"")),
              HasSubstr("does not provide a 'locations' array"));
}

TEST_F(Sarif, TheLastOf25000ResultsCountsTheRest) {
  buildBig(25100);
  write("old.dll", read("big.dll"));
  link("big", "big.obj", "__real@3fe0000000000000=f\n");
  llvm::json::Value log = sarif(1, {"audit", "big.dll", "--baseline", "old.dll"});
  const llvm::json::Array &results = resultsOf(log);
  ASSERT_EQ(results.size(), 25000U);
  // The warning is among those that are left out.
  EXPECT_EQ(at(results[24998], "ruleId"), "removed-export");
  EXPECT_THAT(at(results.back(), "message/text"), testing::StartsWith("And 102 more"));
  std::set<std::string> hashes;
  for (const llvm::json::Value &result : results)
    hashes.insert(at(result, "partialFingerprints/primaryLocationLineHash"));
  EXPECT_EQ(hashes.size(), 25000U);
}

} // namespace
} // namespace defsmith::test
