// Runs the examples of the README and the manual.
//
// A fenced block whose first line is a comment with a file's name is saved as that file. In a
// `console` block, each `$` line is run, and must print what follows it; `...` stands for any
// lines. An indented line that starts with `defsmith` is run on a small project that has the usual
// names.

#include "harness/workspace.h"
#include "report/report.h"
#include "support/read_file.h"

#include <llvm/Support/Process.h>
#include <llvm/Support/Regex.h>

namespace defsmith::test {
namespace {

using testing::HasSubstr;

Strings pages() {
  Strings found = valueOf(filesBelow(sourcePath("docs")));
  llvm::erase_if(found, [](StringRef file) { return !file.ends_with(".md"); });
  return found + Strings{sourcePath("README.md"), sourcePath("CONTRIBUTING.md")};
}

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

TEST(Manual, EachUsageLineRuns) {
  Reader project;
  project.copyIn(sourcePath("fixtures/manual"), "");
  mustSucceed(project.shell("bash build.sh"));

  Strings lines;
  for (const std::string &page : pages()) {
    std::string text = textOf(page);
    for (StringRef line : splitLines(text))
      if (line.starts_with("    defsmith "))
        lines.push_back(line.trim().str());
  }
  for (const char *command :
       {"fix", "relink", "patch", "def", "audit", "exports", "imports", "implib", "flags", "why"}) {
    std::string help = mustSucceed(project.defsmith({command, "--help"})).output;
    lines.push_back(StringRef(help).split("Example:").second.trim().split('\n').first.str());
    EXPECT_THAT(lines.back(), testing::StartsWith(fmt::format("defsmith {} ", command)));
  }

  for (StringRef line : lines) {
    Reader copy;
    copy.copyIn(project.path(), "");
    CommandResult result = copy.shell(line);
    // Bazel's and MSBuild's trees are tested elsewhere. Here, only the options can be checked.
    if (line.contains("C:/") || line.contains("--tensorflow") || line.contains("App/x64"))
      EXPECT_THAT(result.output, testing::Not(HasSubstr("--help"))) << line.str();
    else
      EXPECT_LT(result.exitCode, 2) << line.str() << "\n" << result.output;
  }
}

TEST(Manual, EachVerdictAndFindingHasAPageWithAnExample) {
  Strings ids;
  for (const FindingType &type : findingTypes())
    ids.push_back(type.name.str());
  for (size_t i = 0; i < verdictCount; ++i)
    ids.push_back(verdictId(static_cast<Verdict>(i)).str());
  for (const std::string &id : ids) {
    std::string page = fmt::format("diagnostics/{}.md", id);
    EXPECT_THAT(textOf(sourcePath("docs/reports.md")), HasSubstr(page));
    EXPECT_THAT(textOf(sourcePath("docs/" + page)), HasSubstr("```console")) << id;
  }
}

TEST(Manual, EachLinkLeadsToAFile) {
  for (const std::string &page : pages()) {
    std::string text = textOf(page);
    for (StringRef rest = StringRef(text).split("](").second; !rest.empty();
         rest = rest.split("](").second) {
      StringRef target = rest.split(')').first.split('#').first;
      EXPECT_TRUE(target.contains("://") || pathExists(joinPath(parentOf(page), target)))
          << page << " links to " << target.str();
    }
  }
}

} // namespace
} // namespace defsmith::test
