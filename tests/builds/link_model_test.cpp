// The link model against lld-link, on MSVC's libraries and on whole generated projects.
// DEFSMITH_SEEDS says how many of those, and DEFSMITH_FIRST_SEED where to start.

#include "builds/generated_project.h"
#include "buildtree/shell_line.h"
#include "discover/build_project.h"
#include "harness/json_report.h"
#include "link/build_model.h"

#include <llvm/Support/Process.h>

namespace defsmith::test {
namespace {

using Names = std::set<std::string>;

struct RealLink {
  bool succeeds = false;
  /// Nothing if another error stopped the linker before it looked for them.
  std::optional<Names> unresolved;
  std::string errors;
};

Names undefinedIn(const CommandResult &result) {
  Names names;
  for (StringRef line : splitLines(result.errors))
    if (line.contains("error: ") && line.contains("undefined symbol: "))
      names.insert(line.split("undefined symbol: ").second.trim().str());
  return names;
}

// A DLL that fails is then forced, so that the links after it have its import library.
RealLink linkForReal(const Workspace &workspace, const GeneratedProject::Step &step) {
  Strings command = step.command + Strings{"/errorlimit:0", "/demangle:no", "/threads:1"};
  CommandResult result = workspace.run(command);
  RealLink link{.succeeds = result.exitCode == 0, .errors = result.errors};
  if (StringRef(result.errors).contains("error: duplicate symbol"))
    result = workspace.run(command + Strings{"/force:multiple"});
  if (Names names = undefinedIn(result); result.exitCode == 0 || !names.empty())
    link.unresolved = names;
  if (result.exitCode != 0 && step.output.ends_with(".dll") &&
      workspace.run(command + Strings{"/force"}).exitCode != 0)
    (void)std::remove(workspace.path(withExtension(step.output, "lib")).c_str());
  return link;
}

struct Tally {
  size_t links = 0;
  size_t failedLinks = 0;
  size_t comparedSets = 0;
  size_t projectsThatLink = 0;
  size_t curedProjects = 0;
};

// Returns whether every link succeeds.
bool compareWithLinker(const Workspace &workspace, const GeneratedProject &generated,
                       const Strings &arguments, Tally &tally) {
  JsonReport report(workspace, arguments);
  Diagnostics ofDiscovery;
  Project project =
      valueOf(discoverBuilds({{workspace.path()}}, {}, /*relinks=*/false, ofDiscovery));
  BuildModel model(project);
  EXPECT_EQ(llvm::toString(model.update()), "");

  for (const GeneratedProject::Step &step : generated.archives)
    if (!workspace.exists(step.output))
      mustSucceed(workspace.run(step.command));
  bool allSucceed = true;
  for (const GeneratedProject::Step &step : generated.links) {
    RealLink real = linkForReal(workspace, step);
    SCOPED_TRACE(displayCommand(step.command) + "\n" + real.errors);
    allSucceed &= real.succeeds;
    ++tally.links;
    tally.failedLinks += !real.succeeds;
    EXPECT_THAT(report.values("links", "status", "output", step.output),
                testing::ElementsAre(real.succeeds ? "links" : "fails"));
    if (real.unresolved) {
      auto module = std::ranges::find(project.modules, step.output, &Module::name);
      Names modelled;
      for (const UnresolvedSymbol &symbol :
           model.links[module - project.modules.begin()].outcome.unresolved)
        modelled.insert(symbol.name);
      EXPECT_EQ(modelled, *real.unresolved);
      ++tally.comparedSets;
    }
    // Without its import library, the links after it fail for that alone.
    if (step.output.ends_with(".dll") && !workspace.exists(withExtension(step.output, "lib")))
      break;
  }
  EXPECT_TRUE(exitsWith(allSucceed ? 0 : 1, report.result));
  return allSucceed;
}

TEST(Seeded, TheModelLeavesUnresolvedWhatLldLinkDoesAndExitZeroMeansThatAllLinks) {
  REQUIRE_PROGRAM("ninja");
  setenv("LIB", generatedLibVariable, /*replace=*/1);
  unsigned first = std::stoul(llvm::sys::Process::GetEnv("DEFSMITH_FIRST_SEED").value_or("0"));
  unsigned count = seedCount(40);
  Tally tally;
  for (unsigned seed = first; seed < first + count; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Workspace workspace;
    GeneratedProject generated = generateProject(workspace, seed);
    if (compareWithLinker(workspace, generated, {"fix"}, tally))
      ++tally.projectsThatLink;
    else
      tally.curedProjects += compareWithLinker(workspace, generated, {"fix", "--apply"}, tally);
  }
  unsetenv("LIB");
  fmt::print("{} projects: {} link as they are, and {} after --apply. {} links, of which {} fail; "
             "{} sets compared.\n",
             count, tally.projectsThatLink, tally.curedProjects, tally.links, tally.failedLinks,
             tally.comparedSets);
  // A generator whose projects all fail, or all link, would show only half.
  if (count >= 40) {
    EXPECT_GT(tally.projectsThatLink, 0U);
    EXPECT_GT(tally.curedProjects, 0U);
    EXPECT_GT(tally.comparedSets, tally.links / 2);
  }
}

TEST(RealLibraries, TheModelAgreesWithLldLinkOnWhatMsvcBuilt) {
  REQUIRE_MATERIAL("babylon");
  for (StringRef build : {"x64/Debug", "x86/Debug", "arm64/Debug"}) {
    std::string folder = material("babylon/windows/libs/" + build.str());
    Strings command{llvmTool("lld-link"),
                    "/dll",
                    "/noentry",
                    "/nodefaultlib",
                    "/out:kit.dll",
                    "/machine:" + build.split('/').first.str(),
                    "/wholearchive:" + folder + "/NativeEngine.lib"};
    for (const std::string &name : namesInFolder(folder))
      if (name.ends_with(".lib"))
        command.push_back(joinPath(folder, name));
    Workspace workspace;
    BuildStep step = *valueOf(asBuildStep(command, workspace.path(), "test"));
    Diagnostics ofDiscovery;
    Project project =
        valueOf(discoverBuilds({.steps = {step}}, {}, /*relinks=*/false, ofDiscovery));
    LinkOutcome outcome = valueOf(LinkModel().link({project.modules.front()}));
    Names modelled;
    for (const UnresolvedSymbol &symbol : outcome.unresolved)
      modelled.insert(symbol.name);
    CommandResult real = workspace.run(command + Strings{"/errorlimit:0", "/demangle:no"});
    EXPECT_GT(modelled.size(), 100U);
    EXPECT_EQ(modelled, undefinedIn(real)) << build.str();
    EXPECT_TRUE(outcome.duplicates.empty() && outcome.mismatches.empty());
  }
}

} // namespace
} // namespace defsmith::test
