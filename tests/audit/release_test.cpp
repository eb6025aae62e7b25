// A release against the one before, and the file of accepted findings.

#include "shipped_folder.h"
#include "support/text.h"

namespace defsmith::test {
namespace {

// old has kit.dll and extra.dll. In new, kit.dll has lost three exports and gained one.
class Release : public ShippedFolder {
public:
  Release() {
    compile("all.cpp", R"(
      namespace kit { int open() { return 1; } int fresh() { return 2; } }
      namespace kit::legacy { int load(int) { return 3; } }
      struct Key { bool operator!() const; }; bool Key::operator!() const { return true; }
      extern "C" int numbered() { return 4; })");
    link("old/kit", "all.obj", open + "\n" + load + "\n??7Key@@QEBA_NXZ\nnumbered @9 NONAME\n");
    link("old/sub/extra", "all.obj", "numbered\n");
    link("new/KIT", "all.obj", open + "\n" + fresh + "\n");
    link("new/later", "all.obj", "numbered\n");
  }

  JsonReport accepting(StringRef entries) const {
    write("accepted.txt", entries);
    return audit({"new", "--baseline", "old", "--accept", "accepted.txt"});
  }

  const std::string open = "?open@kit@@YAHXZ";
  const std::string fresh = "?fresh@kit@@YAHXZ";
  const std::string load = "?load@legacy@kit@@YAHH@Z";
};

TEST_F(Release, NamesWhatWasRemovedAndWhatWasAdded) {
  JsonReport report = audit({"new", "--baseline", "old"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_THAT(findingsOf(report),
              UnorderedElementsAre("removed-export error " + load + " old/kit.dll",
                                   "removed-export error ??7Key@@QEBA_NXZ old/kit.dll",
                                   "removed-export error old/kit.dll",
                                   "removed-export error old/sub/extra.dll"));
  EXPECT_EQ(summaryOf(report, "added_exports"),
            R"([{"file":"new/KIT.dll","name":")" + fresh + "\"}]");
  EXPECT_EQ(summaryOf(report, "added_dlls"), R"(["new/later.dll"])");
  for (const char *release : {"new", "new/KIT.dll"})
    EXPECT_THAT(defsmith({"audit", release, "--baseline", "old"}).output,
                testing::AllOf(HasSubstr("since the baseline\n  int __cdecl kit::fresh(void)\n"),
                               HasSubstr("the layout of a class")));
}

TEST_F(Release, TheVerdictAgreesWithWhetherTheOldProgramRuns) {
  ship({"app.exe", "kit.dll", "base.dll"}, "last");
  buildDll("base", "__declspec(dllexport) int base_size(int) { return 40; } "
                   "__declspec(dllexport) int more() { return 0; }");
  ship({"base.dll"});
  EXPECT_TRUE(exitsWith(0, auditBesideWine({"--baseline", "last"}).result));

  // The new DLLs fit each other, so only the baseline shows the break.
  buildDll("kit", "__declspec(dllexport) int kit_open(int) { return 40; }");
  ship({"kit.dll"}, "next");
  ship({"base.dll"}, "next");
  EXPECT_TRUE(exitsWith(0, audit({"next"}).result));
  EXPECT_EQ(onlyFinding(audit({"next", "--baseline", "last"}), "candidates"), "?kit_open@@YAHH@Z");
  ship({"app.exe"}, "next");
  EXPECT_FALSE(runs("next/app.exe"));
}

TEST_F(Release, ABaselineMayHoldOnlyListsOrImportLibraries) {
  ship({"old/kit.def"}, "lists");
  ship({"old/kit.lib"}, "libraries");
  archive("libraries/static.lib", {"all.obj"});
  ship({"old/kit.lib", "new/later.dll", "kernel32.lib"}, "mixed");
  for (const char *baseline : {"lists", "libraries", "mixed", "old/kit.def"})
    EXPECT_THAT(audit({"new", "--baseline", baseline}).findingIds(),
                ElementsAre("removed-export", "removed-export", "removed-export"));
}

TEST_F(Release, DllsOfOneNameArePairedByFolderAndMachine) {
  for (const std::string release : {"first", "first/second"}) {
    ship({"old/kit.dll"}, release + "/Debug");
    write(release + "/Release/kit.dll", read("new/KIT.dll"));
  }
  // The baseline lies within the release, and is no part of it.
  JsonReport same = audit({"first", "--baseline", "first/second"});
  EXPECT_THAT(findingsOf(same), IsEmpty());
  EXPECT_EQ(summaryOf(same, "images"), "2");
  EXPECT_THAT(findingsOf(audit({"first/Release/kit.dll", "--baseline", "first/second"})),
              IsEmpty());

  machine = Machine::X86;
  build("first/second/x86/kit", R"(extern "C" int f() { return 0; })", "f\n");
  EXPECT_THAT(findingsOf(audit({"first", "--baseline", "first/second"})),
              ElementsAre("removed-export error first/second/x86/kit.dll"));
}

TEST_F(Release, EachDllHasOneCounterpartAndTheSamePathComesFirst) {
  for (const char *folder : {"v1/bin", "v1/bin/tools/bin", "v1/bin/sse2", "stage/tools/bin"})
    ship({"old/kit.dll"}, folder);
  write("stage/kit.dll", read("new/KIT.dll"));
  EXPECT_THAT(audit({"stage", "--baseline", "v1/bin"}).values("findings", "file"),
              UnorderedElementsAre("v1/bin/kit.dll", "v1/bin/kit.dll", "v1/bin/kit.dll",
                                   "v1/bin/sse2/kit.dll"));

  write("kit-1.0.dll", read("old/kit.dll"));
  EXPECT_THAT(findingsOf(audit({"old", "--baseline", "kit-1.0.dll"})), IsEmpty());
}

TEST_F(Release, NoAdviceShipsTheBaseline) {
  ship({"base.dll"}, "bin/released");
  buildBase("int other() { return 0; }");
  ship({"base.dll"});
  EXPECT_THAT(audit({"bin", "--baseline", "bin/released"}).values("findings", "advice"),
              testing::AllOf(testing::SizeIs(2), testing::Each(Not(HasSubstr("released/")))));
}

TEST_F(Release, AcceptingOneFileLeavesTheOthersWithTheSameFault) {
  write("bin/other.dll", read("kit.dll"));
  unship("bin/base.dll");
  auto leftAfter = [&](StringRef entries) {
    write("accepted.txt", entries);
    return findingsOf(audit({"bin", "--accept", "accepted.txt"}));
  };
  EXPECT_THAT(leftAfter("missing-dll kit.dll"), ElementsAre("missing-dll error bin/other.dll"));
  EXPECT_THAT(leftAfter("missing-dll other.dll"), ElementsAre("missing-dll error bin/kit.dll"));
  EXPECT_THAT(leftAfter("missing-dll other.dll\nmissing-dll base.dll!kit.dll"), IsEmpty());
}

TEST_F(Release, ABaselineThatCannotBeComparedNeverPasses) {
  write("notes/a.txt", "text");
  EXPECT_TRUE(exitsWith(2, defsmith({"audit", "new", "--baseline", "notes"})));
  EXPECT_TRUE(exitsWith(2, defsmith({"audit", "new/later.dll", "--baseline", "old"})));
  EXPECT_TRUE(exitsWith(2, defsmith({"audit", "kit.obj", "new/later.dll", "--baseline", "old"})));
  write("cut/later.dll", read("new/later.dll").substr(0, 300));
  EXPECT_THAT(findingsOf(audit({"new", "--baseline", "cut"})),
              ElementsAre("damaged-image error cut/later.dll"));
  EXPECT_THAT(defsmith({"audit", "new/later.dll", "--baseline", "cut"}).errors,
              HasSubstr("cut/later.dll: cut short"));
  ship({"new/KIT.dll"}, "cut");
  write("cut/later.dll", "version https://git-lfs.github.com/spec/v1\n");
  EXPECT_THAT(findingsOf(audit({"new", "--baseline", "cut"})),
              ElementsAre("damaged-image error cut/later.dll"));

  machine = Machine::X86;
  build("x86/later", R"(extern "C" int f() { return 0; })", "f\n");
  EXPECT_THAT(audit({"new/KIT.dll", "x86/later.dll", "--baseline", "new"}).findingIds(),
              ElementsAre("machine-mismatch"));
}

TEST_F(Release, AcceptedBreaksPassAndNoOthers) {
  std::string entries = "# Breaks in 2.0\n"
                        "removed-export kit.dll!kit::legacy::*   # replaced by kit::open\n"
                        "\n"
                        "removed-export\tKey::operator!\n"
                        "removed-export #9\n"
                        "removed-export Extra.dll\n";
  JsonReport all = accepting(entries);
  EXPECT_TRUE(exitsWith(0, all.result));
  EXPECT_THAT(findingsOf(all), IsEmpty());
  EXPECT_EQ(summaryOf(all, "accepted"), "4");
  for (Encoding::Form form : {Encoding::Form::Byte, Encoding::Form::Utf16Le}) {
    std::string saved = llvm::join(llvm::split(entries, '\n'), " \r\n");
    EXPECT_EQ(accepting(valueOf(encodeText(saved, {form, true}))).result.output, all.result.output);
  }

  // Another id, another DLL, a part of a name, and the DLL itself, which is still there.
  JsonReport none = accepting("missing-import *\nremoved-export extra.dll!kit::*\n"
                              "removed-export load\nremoved-export kit.dll\n");
  EXPECT_THAT(none.values("findings", "line", "id", "unmatched-pattern"),
              ElementsAre("1", "2", "3", "4"));
  EXPECT_EQ(summaryOf(none, "accepted"), "0");
  EXPECT_EQ(summaryOf(accepting("removed-export " + load), "accepted"), "1");
}

TEST_F(Release, TheFileServesOneDllAndAnyFinding) {
  write("accepted.txt", "removed-export kit.dll!*\n");
  EXPECT_TRUE(
      exitsWith(0, audit({"new/KIT.dll", "--baseline", "old", "--accept", "accepted.txt"}).result));
  unship("bin/base.dll");
  write("accepted.txt", "missing-dll base.dll\n");
  EXPECT_TRUE(exitsWith(0, audit({"bin", "--accept", "accepted.txt", "--fail-on", "note"}).result));

  for (auto [entry, words] :
       {std::pair("removed-exprot a", "accepted.txt:2: 'removed-exprot' is not"),
        {"removed-export", "accepted.txt:2: a name or a pattern must follow"}}) {
    write("accepted.txt", std::string("\n") + entry);
    CommandResult result = defsmith({"audit", "bin", "--accept", "accepted.txt"});
    EXPECT_TRUE(exitsWith(2, result));
    EXPECT_THAT(result.errors, HasSubstr(words));
  }
}

} // namespace
} // namespace defsmith::test
