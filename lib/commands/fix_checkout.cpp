// The parts of fix that only a TensorFlow checkout needs.

#include "buildtree/bazel_link.h"
#include "commands/fix_build.h"
#include "support/path.h"
#include "tensorflow/checkout.h"

namespace defsmith {

FixRequest withCheckoutFound(FixRequest request) {
  ProjectRequest &project = request.project;
  if (!project.tensorflow.empty()) {
    request.isCheckoutAPath |= !request.paths.empty();
    return request;
  }
  // For any other of its targets, the checkout is a Bazel workspace like the rest.
  StringRef target = project.bazel.target;
  if (!project.libraries.empty() || !project.exports.empty() ||
      (target.contains("//") && !tensorflow::namesOwnDll(target)))
    return request;

  if (request.paths.empty() && project.list.empty())
    project.tensorflow = findCheckoutAt(".").value_or("");
  for (auto path = request.paths.begin(); path != request.paths.end(); ++path) {
    if (std::optional<std::string> checkout = findCheckoutAt(*path)) {
      project.tensorflow = *checkout;
      request.paths.erase(path);
      break;
    }
  }
  request.isCheckoutAPath = !project.tensorflow.empty();
  return request;
}

Expected<std::string> targetThatFailed(const ProjectRequest &checkout) {
  // bazel-bin stands for the configuration of the last build.
  const std::string &configuration = checkout.bazel.configuration;
  std::optional<BazelTree> tree = findBazelTree(
      configuration.empty() ? joinPath(checkout.tensorflow, "bazel-bin") : checkout.tensorflow);
  if (!tree)
    return "";
  TRY_SET(std::set<std::string> labels, findFailedLinks(*tree, configuration));
  // Other links may wait for one of these, of which tensorflow_cc.dll sorts last.
  for (StringRef label : llvm::reverse(labels))
    if (tensorflow::namesOwnDll(label))
      return label.split(':').second.str();
  if (labels.size() > 1)
    return fail("{}: {} of Bazel's links have failed: {}. Choose one with --target",
                checkout.tensorflow, labels.size(),
                firstFew(std::vector(labels.begin(), labels.end()), 30));
  return labels.empty() ? "" : *labels.begin();
}

ProjectRequest splitOffCheckout(FixRequest &request) {
  BazelOptions &ofBuilds = request.project.bazel;
  ProjectRequest checkout{.bazel = ofBuilds, .tensorflow = request.project.tensorflow};
  std::optional<BazelTree> tree = findBazelTree(checkout.tensorflow);
  bool isAlone = request.paths.empty();
  bool isTargetOfCheckout = isAlone || tensorflow::namesOwnDll(ofBuilds.target);
  bool isConfigurationOfCheckout =
      isAlone || (tree && llvm::is_contained(configurationsOf(*tree), ofBuilds.configuration));
  (isTargetOfCheckout ? ofBuilds : checkout.bazel).target.clear();
  (isConfigurationOfCheckout ? ofBuilds : checkout.bazel).configuration.clear();
  return checkout;
}

// Unlike a list, this edit changes what the DLL is made of, so it always waits to be asked for.
Expected<FixResult> repairBuild(const FixRequest &request, FixResult result) {
  const Module &dll = result.project.dll();
  TRY(planWiring(*dll.buildRepair, result.plan));
  if (request.isDryRun || !(request.applies || request.relinks))
    return result;
  result.applied = applyPlan(result.plan, result.diagnostics);
  for (Finding &finding : result.diagnostics.findings)
    if (finding.id == FindingId::FrameworkDependency && result.hasWritten(finding.file))
      finding.more.back() = howToBuildAfterRepair(dll, finding.file);
  return result;
}

} // namespace defsmith
