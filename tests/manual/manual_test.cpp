// Runs the examples of the README and the manual.
//
// A fenced block whose first line is a comment with a file's name is saved as that file. In a
// `console` block, each `$` line is run, and must print what follows it; `...` stands for any
// lines. An indented line that starts with `defsmith` is run on a small project that has the usual
// names.

#include "harness/manual.h"
#include "report/report.h"
#include "support/read_file.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Regex.h>

namespace defsmith::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Strings pages() { return pagesIn(sourcePath("")); }

std::string textOf(StringRef page) { return valueOf(readTextFile(page)).content; }

bool matchesWithGaps(StringRef expected, StringRef actual) {
  auto [start, rest] = expected.split("\n...\n");
  if (start.size() == expected.size())
    return expected == actual;
  if (!actual.consume_front(start))
    return false;
  for (size_t at = actual.find('\n'); at != StringRef::npos; at = actual.find('\n', at + 1))
    if (matchesWithGaps(rest, actual.substr(at + 1)))
      return true;
  return false;
}

class Reader : public Workspace {
public:
  CommandResult shell(StringRef command) const {
    std::string tools =
        fmt::format("PATH={}:{}:{}", parentOf(defsmithProgram()), parentOf(llvmTool("lld-link")),
                    llvm::sys::Process::GetEnv("PATH").value_or(""));
    // conda-forge's Clang has a configuration file with an option that clang-cl warns about.
    return run({"bash", "-c", fmt::format("exec 2>&1; {}", command)},
               {tools, "CLANG_NO_DEFAULT_CONFIG=1"});
  }

  // Returns how many commands it ran.
  size_t follow(StringRef page) const {
    size_t commands = 0;
    llvm::SmallVector<StringRef> parts;
    page.split(parts, "\n```");
    for (size_t i = 1; i < parts.size(); i += 2) {
      auto [language, lines] = parts[i].split('\n');
      std::string body = lines.str() + "\n";
      llvm::SmallVector<StringRef> name;
      if (llvm::Regex("^(//|;|#) ([a-z_/.-]+(\\.[a-z]+|/BUILD))\n").match(body, &name))
        write(name[2], body);
      if (language != "console")
        continue;
      std::string session;
      for (StringRef line : splitLines(body)) {
        if (line.starts_with("$ ")) {
          session += line.str() + shell(line.drop_front(2)).output;
          ++commands;
        }
      }
      EXPECT_TRUE(matchesWithGaps(body, session)) << "The page has\n"
                                                  << body << "but it gives\n"
                                                  << session;
    }
    return commands;
  }
};

TEST(Manual, EachSessionPrintsWhatItShows) {
  size_t commands = 0;
  for (const std::string &page : pages()) {
    SCOPED_TRACE(page);
    if (fileNameOf(page) != "README.md")
      commands += Reader().follow(textOf(page));
  }
  EXPECT_GT(commands, 40U);
}

TEST(Manual, TheReadmeShowsWhatTheDemoPrints) {
  Workspace folder;
  CommandResult demo =
      folder.run({"cmake", "-DBUILD=" + buildPath(""), "-DWORK=" + folder.path("demo"), "-P",
                  sourcePath("cmake/demo.cmake")});
  ASSERT_TRUE(exitsWith(0, demo));
  EXPECT_THAT(textOf(sourcePath("README.md")), HasSubstr("```console\n" + demo.output + "```"));
  EXPECT_TRUE(exitsWith(42, folder.runWindows({"demo/build/first.exe"})));
}

// The pages on TensorFlow and Visual Studio are followed in tests/tensorflow and tests/solutions.
Strings usageLines(const Workspace &workspace) {
  Strings lines;
  for (const std::string &page : pages())
    if (!llvm::is_contained({"tensorflow.md", "visual-studio.md"}, fileNameOf(page)))
      llvm::append_range(lines, usageLinesOf(page));
  for (const char *command : {"fix", "relink", "patch", "def", "audit", "exports", "imports",
                              "implib", "why", "explain"}) {
    std::string help = mustSucceed(workspace.defsmith({command, "--help"})).output;
    lines.push_back(StringRef(help).split("Example:").second.trim().str());
  }
  return lines;
}

TEST(Manual, EachUsageLineDoesWhatItIsShownFor) {
  struct Outcome {
    StringRef startOfLine;
    int exitCode;
    const char *output;
  };
  // The first that fits counts.
  const Outcome outcomes[] = {
      {"defsmith fix build --apply", 0, "Both links will succeed."},
      {"defsmith fix --", 0, "Added 1 export to mylib.def"},
      {"defsmith fix", 1, "mylib.dll: mylib::Open"},
      {"defsmith why", 0, "add-export: mylib::Open"},
      {"defsmith relink", 0, "Relinked mylib.dll and mylib.lib"},
      {"defsmith implib", 0, "Wrote vendor.lib"},
      {"defsmith patch", 0, "Put API on 1 declaration"},
      {"defsmith def --library build/mylib --version-script", 1, "+    ?Open@mylib@@"},
      {"defsmith def", 0, "mylib.def: 1 entry"},
      {"defsmith audit . --baseline", 0, "can load"},
      {"defsmith audit .", 0, "can load"},
      {"defsmith audit mylib.dll", 0, "Checked against mylib.lib, mylib.def"},
      {"defsmith imports", 0, "can load"},
      {"defsmith exports", 0, "?Version@mylib@@"},
      {"defsmith explain", 0, "## Cure"},
  };
  Reader project;
  project.copyIn(sourcePath("fixtures/manual"), "");
  mustSucceed(project.shell("bash build.sh"));
  for (StringRef line : usageLines(project)) {
    SCOPED_TRACE(line.str());
    const auto *outcome = llvm::find_if(
        outcomes, [&](const Outcome &one) { return line.starts_with(one.startOfLine); });
    ASSERT_NE(outcome, std::end(outcomes));
    Reader copy;
    copy.copyIn(project.path(), "");
    CommandResult result = copy.shell(line);
    EXPECT_TRUE(exitsWith(outcome->exitCode, result));
    EXPECT_THAT(result.output, HasSubstr(outcome->output));
  }
}

TEST(Manual, EachVerdictAndFindingHasAPageWithAnExample) {
  Strings ids;
  for (const FindingType &type : findingTypes())
    ids.push_back(type.name.str());
  for (size_t i = 0; i < verdictCount; ++i)
    ids.push_back(verdictId(static_cast<Verdict>(i)).str());
  for (const std::string &id : ids) {
    std::string page = id + ".md";
    EXPECT_THAT(textOf(sourcePath("docs/diagnostics/README.md")), HasSubstr("(" + page));
    EXPECT_THAT(textOf(sourcePath("docs/diagnostics/" + page)), HasSubstr("```console")) << id;
  }
}

TEST(Manual, ExplainPrintsThePageThatAReportPointsTo) {
  Workspace folder;
  folder.write("link.log", "LINK : fatal error LNK1168: cannot open app.exe for writing\n");
  std::string report = folder.defsmith({"fix", "link.log"}).output;
  StringRef command = StringRef(report).split("For more, run `").second.split('`').first;
  EXPECT_THAT(mustSucceed(folder.defsmith(argumentsOf(command))).output,
              testing::AllOf(testing::StartsWith("# locked-file\n"), HasSubstr("A virus scanner")));
}

TEST(Manual, ExplainListsEachPageAndPrintsItWithoutMarkup) {
  Workspace folder;
  std::string list = mustSucceed(folder.defsmith({"explain"})).output;
  for (const std::string &page : pages()) {
    std::string topic = llvm::sys::path::stem(page).str();
    if (topic == "README" || topic == "CONTRIBUTING")
      continue;
    EXPECT_THAT(list, HasSubstr("\n  " + topic));
    EXPECT_THAT(mustSucceed(folder.defsmith({"explain", topic})).output,
                testing::AllOf(testing::StartsWith(splitLines(textOf(page)).front().str()),
                               Not(HasSubstr("](")), Not(HasSubstr("```"))));
  }
  EXPECT_THAT(folder.defsmith({"explain", "ambiguous"}).output,
              testing::EndsWith("run `defsmith explain` with one of: builds.\n"));
}

TEST(Manual, ExplainLeadsFromACauseALinkersCodeOrASlipToAPage) {
  Workspace folder;
  auto explain = [&](const char *word) { return folder.defsmith({"explain", word}); };
  EXPECT_THAT(mustSucceed(explain("class-struct")).output, testing::StartsWith("# mismatch\n"));
  EXPECT_THAT(mustSucceed(explain("LNK2019")).output, HasSubstr("\n  builds "));
  EXPECT_TRUE(exitsWith(2, explain("mising-dll")));
  EXPECT_THAT(explain("mising-dll").errors, HasSubstr("Did you mean 'missing-dll'?"));
}

TEST(Manual, EachLinkLeadsToAFileAndAHeading) {
  EXPECT_THAT(deadLinksIn(sourcePath("")), testing::IsEmpty());
}

} // namespace
} // namespace defsmith::test
