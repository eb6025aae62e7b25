// A Bazel tree among the library's paths, or a TensorFlow checkout, stands for one DLL: its link,
// its target, the files built around it and, for TensorFlow, its list and its headers' flags.

#include "buildtree/bazel_command.h"
#include "buildtree/build_file.h"
#include "buildtree/tlog.h"
#include "discover/steps.h"
#include "support/path.h"
#include "support/read_file.h"
#include "tensorflow/checkout.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// Files that show which DLL is meant: its exports, and the libraries on a consumer's link line.
std::vector<std::string> hintsOf(const ProjectRequest &paths) {
  std::vector<std::string> hints = paths.exports;
  for (const std::string &consumer : paths.consumers) {
    std::string tlog = isFolder(consumer) ? findLinkTlog(consumer) : consumer;
    // Whatever is wrong with the file is reported when the consumer is opened.
    std::optional<LinkCommand> link;
    if (!tlog.empty() && isTlog(tlog))
      link = llvm::expectedToOptional(readLinkCommand(tlog));
    if (link)
      llvm::copy_if(link->arguments, std::back_inserter(hints), [](StringRef argument) {
        return !asLinkerOption(argument) && argument.ends_with_insensitive(".lib");
      });
  }
  return hints;
}

Message placeForDependency(const BazelTree &tree, const BazelLabel &label) {
  std::string file;
  if (!tree.workspace.empty() && label.repository.empty())
    file = buildFileIn(joinPath(tree.workspace == "." ? "" : tree.workspace, label.package));
  std::string content = llvm::expectedToOptional(readTextBytes(file)).value_or("");
  auto rules = llvm::expectedToOptional(parseBuildFile(content)).value_or(std::vector<BuildRule>());
  // A macro often makes `a.dll` of a rule called `a`.
  const BuildRule *rule = findRule(rules, label.name);
  if (!rule)
    rule = findRule(rules, llvm::sys::path::stem(label.name));
  if (!rule)
    return {Msg::DepsOfLabel, label.text()};
  return {Msg::AttributeOfRule, rule->find("roots") ? "roots" : "deps", rule->name(), file};
}

// A list that a rule makes may well be made from the user's. Bazel's own two placeholders are not.
bool isMadeByRule(StringRef list) {
  return !list.empty() && isBazelOutput(list) && !list.ends_with(".empty.def") &&
         !list.ends_with(".gen.def");
}

class BuildTreeReader {
public:
  explicit BuildTreeReader(Discovery &found)
      : found(found), paths(found.paths), intent(found.intent), dll(found.dll) {}

  Error read() {
    if (!paths.tensorflow.empty()) {
      TRY_SET(checkout, tensorflow::openCheckout(paths.tensorflow));
      if (checkout->generation == tensorflow::Generation::Unknown && paths.list.empty() &&
          needsList())
        return tensorflow::unknownLayout(*checkout);
      found.project.isTensorFlow = true;
    }
    if (Error error = locateDll()) {
      // The DLL that is asked for may be yet to build. If so, buildFirstDll looks again.
      if (!checkout || !mayRunBuild() || paths.bazel.target.empty() || !paths.libraries.empty())
        return error;
      llvm::consumeError(std::move(error));
    }
    if (checkout && !built && paths.libraries.empty() && !intent.patchesHeaders)
      TRY(buildFirstDll());
    if (built) {
      TRY(catchUpWithBuildFile());
      TRY(useLink());
    }
    if (checkout)
      TRY(usePreset());
    if (built && !dll.list.feedsLink && realPath(dll.list.path) != realPath(dll.link->list))
      dll.list.isUnusedByBuild =
          checkout || !(dll.link->lacksOptions || isMadeByRule(dll.link->list));
    return checkBazelOptions();
  }

private:
  bool needsList() const { return intent.extendsList || intent.relinks; }
  bool mayRunBuild() const { return paths.bazel.relinks && !intent.isDryRun; }

  Command buildCommand(StringRef workspace, ArrayRef<std::string> targets) const {
    Command command = bazelCommand(workspace, "build", paths.bazel.flags, targets);
    command.showErrors = true;
    return command;
  }

  Error chooseDllIn(const BazelTree &within) {
    DllChoice choice{paths.bazel.target, paths.bazel.configuration, hintsOf(paths)};
    if (checkout) {
      TRY_SET(built, tensorflow::chooseBuiltDll(*checkout, within, choice));
    } else {
      TRY_SET(std::vector<BazelDll> dlls, findBazelDlls(within));
      TRY_SET(built, chooseDll(std::move(dlls), choice));
    }
    return Error::success();
  }

  // Sets `built` if a path of the library is a Bazel tree, or the argument file of a link in one.
  Error tryLibraryPath(StringRef path) {
    path.consume_front("@");
    bool isArgumentFile = !outputOfArgumentFile(path).empty();
    std::optional<BazelTree> around =
        findBazelTree(isArgumentFile ? parentOf(absolutePath(path)) : path);
    if (around && isArgumentFile) {
      TRY_SET(std::vector<BazelDll> dlls, findBazelDlls(*around));
      for (BazelDll &one : dlls)
        if (isSameFile(one.argumentFile, path))
          built = std::move(one);
    } else if (around) {
      TRY(chooseDllIn(*around));
    }
    if (built)
      tree = std::move(around);
    return Error::success();
  }

  Error locateDll() {
    for (auto path = paths.libraries.begin(); path != paths.libraries.end(); ++path) {
      TRY(tryLibraryPath(*path));
      if (built) {
        paths.libraries.erase(path);
        return Error::success();
      }
    }
    if (checkout)
      tree = findBazelTree(checkout->root);
    return tree && paths.libraries.empty() ? chooseDllIn(*tree) : Error::success();
  }

  // A checkout that has no DLL yet gets one if Bazel may run. Otherwise the user is told how.
  Error buildFirstDll() {
    TRY_SET(auto targets, tensorflow::targetsToBuild(*checkout, paths.bazel.target));
    if (targets.empty())
      return fail(Msg::NoDllBuilt, checkout->root);
    Command build = buildCommand(checkout->root, targets);
    if (mayRunBuild()) {
      TRY(runCommand(build).takeError());
      TRY(locateDll());
    }
    if (!built)
      return fail(Msg::NoTensorFlowDllBuilt, checkout->root, displayCommand(build.arguments));
    return Error::success();
  }

  // A dependency that was added since the last link is in no argument file yet. If this build
  // fails, as on a stale entry, it has still written that file.
  Error catchUpWithBuildFile() {
    if (!mayRunBuild() || !buildFileIsNewer(*tree, *built))
      return Error::success();
    TRY(runCommand(buildCommand(tree->workspace, built->label.text())).takeError());
    TRY_SET(std::vector<BazelDll> dlls,
            findBazelDlls({tree->workspace, tree->executionRoot, built->configuration,
                           built->label.package}));
    for (BazelDll &other : dlls)
      if (isSameFile(other.argumentFile, built->argumentFile) ||
          isSameFile(other.path, built->path))
        built->argumentFile = other.argumentFile;
    return Error::success();
  }

  Error useLink() {
    TRY_SET(dll.link, readBazelLink(*tree, *built, paths.bazel.flags));
    if (built->argumentFile.empty())
      found.diagnostics.note(Msg::LinkFromAquery, built->path);
    else if (dll.link->lacksOptions && intent.relinks && !paths.bazel.relinks)
      found.diagnostics.note(Msg::LinkLacksOptions, fileNameOf(built->path));
    if (intent.searchesBuildTree)
      paths.unlinked.push_back(outputFolder(*tree, built->configuration));
    dll.target = {built->label.text(), built->configuration,
                  placeForDependency(*tree, built->label)};
    if (!tree->workspace.empty())
      dll.target->command = buildCommand(tree->workspace, dll.target->label);
    return Error::success();
  }

  // Before 0.25 Bazel kept generated files apart from `bin`.
  std::vector<std::string> generatedFolders() const {
    std::vector<std::string> folders;
    if (!tree)
      return folders;
    std::vector<std::string> configurations =
        built ? std::vector{built->configuration} : configurationsOf(*tree);
    for (const std::string &configuration : ArrayRef(configurations).take_front())
      for (StringRef kind : {"genfiles", "bin"})
        if (std::string folder = outputFolder(*tree, configuration, kind); isFolder(folder))
          folders.push_back(std::move(folder));
    return folders;
  }

  Error usePreset() {
    std::string target = tensorflow::defaultTarget(*checkout);
    auto [package, name] = StringRef(target).ltrim('/').split(':');
    BazelLabel label = built ? built->label : BazelLabel{"", package.str(), name.str()};
    std::vector<std::string> generated = generatedFolders();
    TRY_SET(tensorflow::Preset preset,
            tensorflow::presetFor(*checkout, label, dll.link ? &*dll.link : nullptr, generated));
    if (!preset.passedOver.empty() && paths.bazel.target.empty())
      found.diagnostics.note(Msg::OtherDllBuilt, preset.passedOver, label.name);
    TRY(usePresetList(preset, label));
    if (built)
      useImportLibraryCopy(preset);

    dll.headers.defaults =
        tensorflow::headerDefaults(*checkout, tree ? &*tree : nullptr, generated);
    if (intent.patchesHeaders && dll.headers.paths.empty())
      dll.headers.paths = tensorflow::headerFolders(*checkout, generated);
    return Error::success();
  }

  Error usePresetList(const tensorflow::Preset &preset, const BazelLabel &label) {
    if (dll.link && dll.link->lacksOptions)
      dll.link->list = preset.generatedList;
    if (preset.listIsShared && paths.list.empty() && intent.extendsList)
      return fail(Msg::ListIsShared, preset.list.path, label.name);
    if (!paths.list.empty() && realPath(paths.list) != realPath(preset.list.path))
      return Error::success();
    if (preset.list.path.empty())
      return needsList() ? fail(Msg::NoKnownList, label.text()) : Error::success();

    dll.list = preset.list;
    dll.list.feedsLink = true;
    bool takesLabelName = paths.libraryName.empty() && !built &&
                          checkout->generation != tensorflow::Generation::Script;
    dll.list.libraryName = takesLabelName ? label.name : paths.libraryName;
    if (preset.linkTakesCopy && dll.link)
      dll.link->list.clear();
    if (tree)
      dll.list.formerEntries = tensorflow::entriesAtLastBuild(dll.list, *tree);
    return Error::success();
  }

  void useImportLibraryCopy(const tensorflow::Preset &preset) {
    if (dll.target->command && !preset.importLibraryTarget.empty())
      dll.target->command->arguments.push_back(preset.importLibraryTarget);
    dll.outputs.importLibraryCopy = preset.importLibraryCopy;
    // Consumers link with the copy, so what that lacks is missing.
    if (paths.exports.empty() && pathExists(preset.importLibraryCopy)) {
      paths.exports.push_back(preset.importLibraryCopy);
      if (pathExists(dll.link->output))
        paths.exports.push_back(dll.link->output);
    }
  }

  Error checkBazelOptions() const {
    const BazelOptions &bazel = paths.bazel;
    if (!built && !checkout && (!bazel.target.empty() || !bazel.configuration.empty()))
      return fail(Msg::NoDllsToChoose);
    if (bazel.relinks && !(dll.target && dll.target->command))
      return fail(Msg::NoWorkspace);
    if (mayRunBuild() && !hasBazel())
      return fail(Msg::NoBazel);
    return Error::success();
  }

  Discovery &found;
  ProjectRequest &paths;
  const Intent &intent;
  Module &dll;
  std::optional<tensorflow::Checkout> checkout;
  std::optional<BazelTree> tree;
  /// The DLL that Bazel has built. If this is set, so is `tree`.
  std::optional<BazelDll> built;
};

} // namespace

Error useBuildTree(Discovery &found) {
  found.dll.list = {.path = found.paths.list, .libraryName = found.paths.libraryName};
  found.dll.headers = found.paths.headers;
  return BuildTreeReader(found).read();
}

} // namespace defsmith
