#include "buildtree/bazel_release.h"

#include "buildtree/bazel_command.h"
#include "support/path.h"
#include "support/read_file.h"
#include "support/write_file.h"

namespace defsmith {
namespace {

// "6.5.0" for a build label such as "6.5.0- (@non-git)".
std::string releaseIn(StringRef label) {
  return label.take_until([](char c) { return c == '-' || llvm::isSpace(c); }).str();
}

std::optional<unsigned> majorOf(StringRef release) {
  unsigned major = 0;
  return release.consumeInteger(10, major) ? std::nullopt : std::optional(major);
}

std::optional<std::string> releaseThatBuilt(const BazelTree &tree) {
  std::string install = joinPath(outputBaseOf(tree), "install");
  if (!isFolder(install))
    return std::nullopt;
  std::string record = joinPath(install, "build-label.txt");
  return releaseIn(llvm::expectedToOptional(readTextBytes(record)).value_or(""));
}

std::string releasePrintedBy(const Command &command, StringRef lead) {
  std::optional<CommandResult> said = llvm::expectedToOptional(runCommand(command));
  return said && said->exitCode == 0 ? releaseIn(StringRef(said->output).split(lead).second) : "";
}

} // namespace

Error BazelReleases::checkTheyAgree() const {
  // Bazel 4 is the first that is known to record its release.
  if (!ofOutputs || *ofOutputs == onPath || (ofOutputs->empty() && majorOf(onPath).value_or(4) < 4))
    return Error::success();
  return fail("expected {}, which made these outputs, and found {} on PATH",
              ofOutputs->empty() ? "a Bazel older than 4" : "Bazel " + *ofOutputs,
              onPath.empty() ? "one that gives no version" : "Bazel " + onPath);
}

BazelReleases findBazelReleases(const BazelTree &tree) {
  BazelReleases releases{
      releaseThatBuilt(tree),
      releasePrintedBy(bazelCommand(tree.workspace, "--version", {}, {}), "bazel ")};
  if (!releases.onPath.empty() || releases.ofOutputs.value_or("").empty())
    return releases;
  // --version fails on 0.x, and behind a wrapper that adds an option, as conda-forge's for 9 does.
  // The slower `bazel version` touches no server if it runs outside a workspace.
  if (auto outside = llvm::expectedToOptional(TemporaryFolder::create()))
    releases.onPath = releasePrintedBy(
        bazelCommand(outside->path(), "version", {"--ignore_all_rc_files"}, {}), "Build label: ");
  return releases;
}

Error checkBazelIsExpected(const BazelTree &tree) {
  if (tree.workspace.empty() || !hasBazel())
    return Error::success();
  BazelReleases releases = findBazelReleases(tree);
  if (majorOf(releases.onPath) > newestKnownBazel)
    return fail("expected Bazel 0.24 to {}, and found Bazel {} on PATH", newestKnownBazel,
                releases.onPath);
  return releases.checkTheyAgree();
}

} // namespace defsmith
