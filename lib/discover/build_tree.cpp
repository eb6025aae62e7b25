// A Bazel tree among the library's paths, or a TensorFlow checkout, stands for one DLL: its link,
// its target, the files built around it and, for TensorFlow, its list and its headers' flags.

#include "buildtree/bazel_command.h"
#include "buildtree/bazel_release.h"
#include "buildtree/build_file.h"
#include "buildtree/tlog.h"
#include "discover/steps.h"
#include "support/path.h"
#include "support/read_file.h"
#include "tensorflow/checkout.h"
#include "tensorflow/wiring.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// Files that show which DLL is meant: its exports, and the libraries on a consumer's link line.
std::vector<std::string> hintsOf(const ProjectRequest &request) {
  std::vector<std::string> hints = request.exports;
  llvm::append_range(hints, request.linkedLibraries);
  for (const std::string &consumer : request.consumers) {
    std::string tlog = isFolder(consumer) ? findLinkTlog(consumer) : consumer;
    // Whatever is wrong with the file is reported when the consumer is opened.
    std::optional<LinkCommand> link;
    if (!tlog.empty() && isTlog(tlog))
      link = llvm::expectedToOptional(readLinkCommand(tlog));
    if (link)
      llvm::append_range(hints, librariesNamedBy(*link));
  }
  return hints;
}

Message placeForDependency(const BazelTree &tree, const BazelLabel &label) {
  std::string file;
  if (!tree.workspace.empty() && label.repository.empty())
    file = buildFileIn(joinPath(tree.workspace == "." ? "" : tree.workspace, label.package));
  std::string content = llvm::expectedToOptional(readTextBytes(file)).value_or("");
  std::vector<BuildRule> rules = rulesIn(content);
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
  explicit BuildTreeReader(Discovery &discovery)
      : discovery(discovery), request(discovery.request), intent(discovery.intent),
        dll(discovery.dll) {}

  Error read() {
    if (!request.tensorflow.empty()) {
      TRY_SET(checkout, tensorflow::openCheckout(request.tensorflow));
      if (checkout->generation == tensorflow::Generation::Unknown && request.list.empty() &&
          needsList())
        return tensorflow::unknownLayout(*checkout, /*canNameList=*/!intent.modelsLink);
      discovery.project.isTensorFlow = true;
    }
    if (Error error = locateDll()) {
      // The DLL that is asked for may be yet to build. If so, buildFirstDll looks again.
      if (!checkout || !mayRunBuild() || request.bazel.target.empty() || !request.libraries.empty())
        return error;
      llvm::consumeError(std::move(error));
    }
    if (checkout && !bazelDll && request.libraries.empty() && !intent.patchesHeaders)
      TRY(buildFirstDll());
    if (bazelDll) {
      TRY(catchUpWithBuildFile());
      TRY(useLink());
    }
    if (checkout)
      TRY(usePreset());
    if (bazelDll && !dll.list.feedsLink && realPath(dll.list.path) != realPath(dll.link->list))
      dll.list.isUnusedByBuild =
          checkout || !(dll.link->lacksOptions || isMadeByRule(dll.link->list));
    return checkBazelOptions();
  }

private:
  bool needsList() const { return intent.extendsList || intent.relinks; }
  bool mayRunBuild() const { return request.bazel.relinks && !intent.isDryRun; }

  Command buildCommand(StringRef workspace, ArrayRef<std::string> targets) const {
    Command command = bazelCommand(workspace, "build", request.bazel.flags, targets);
    command.showErrors = true;
    return command;
  }

  Error chooseDllIn(const BazelTree &within) {
    DllChoice choice{request.bazel.target, request.bazel.configuration, hintsOf(request)};
    if (checkout) {
      TRY_SET(bazelDll, tensorflow::chooseBuiltDll(*checkout, within, choice));
    } else {
      TRY_SET(std::vector<BazelDll> dlls, findBazelDlls(within));
      TRY_SET(bazelDll, chooseDll(std::move(dlls), choice));
    }
    return Error::success();
  }

  // Sets `bazelDll` if a path of the library is a Bazel tree, or the argument file of a link in
  // one.
  Error tryLibraryPath(StringRef path) {
    path.consume_front("@");
    bool isArgumentFile = !outputOfArgumentFile(path).empty();
    std::optional<BazelTree> around =
        findBazelTree(isArgumentFile ? parentOf(absolutePath(path)) : path);
    if (around && isArgumentFile) {
      TRY_SET(std::vector<BazelDll> dlls, findBazelDlls(*around));
      for (BazelDll &one : dlls)
        if (isSameFile(one.argumentFile, path))
          bazelDll = std::move(one);
    } else if (around) {
      TRY(chooseDllIn(*around));
    }
    if (bazelDll)
      tree = std::move(around);
    return Error::success();
  }

  Error locateDll() {
    for (auto path = request.libraries.begin(); path != request.libraries.end(); ++path) {
      TRY(tryLibraryPath(*path));
      if (bazelDll) {
        request.libraries.erase(path);
        return Error::success();
      }
    }
    if (checkout)
      tree = findBazelTree(checkout->root);
    return tree && request.libraries.empty() ? chooseDllIn(*tree) : Error::success();
  }

  // A checkout that has no DLL yet gets one if Bazel may run. Otherwise the user is told how.
  Error buildFirstDll() {
    TRY_SET(auto targets, tensorflow::targetsToBuild(*checkout, request.bazel.target));
    if (targets.empty())
      return fail(Msg::NoDllBuilt, checkout->root);
    Command build = buildCommand(checkout->root, targets);
    if (mayRunBuild()) {
      TRY(runCommand(build).takeError());
      TRY(locateDll());
    }
    if (!bazelDll)
      return fail(Msg::NoTensorFlowDllBuilt, checkout->root, displayCommand(build.arguments));
    return Error::success();
  }

  // A dependency that was added since the last link is in no argument file yet. If this build
  // fails, as on a stale entry, it has still written that file.
  Error catchUpWithBuildFile() {
    if (!mayRunBuild() || !buildFileIsNewer(*tree, *bazelDll))
      return Error::success();
    TRY(runCommand(buildCommand(tree->workspace, bazelDll->label.text())).takeError());
    TRY_SET(std::vector<BazelDll> dlls,
            findBazelDlls({tree->workspace, tree->executionRoot, bazelDll->configuration,
                           bazelDll->label.package}));
    for (BazelDll &other : dlls)
      if (isSameFile(other.argumentFile, bazelDll->argumentFile) ||
          isSameFile(other.path, bazelDll->path))
        bazelDll->argumentFile = other.argumentFile;
    return Error::success();
  }

  Error findSiblingDlls() {
    TRY_SET(std::vector<BazelDll> dlls,
            findBazelDlls({tree->workspace, tree->executionRoot, bazelDll->configuration}));
    for (const BazelDll &other : dlls) {
      if (other.argumentFile.empty() || isSameFile(other.argumentFile, bazelDll->argumentFile))
        continue;
      // The file may be left from a target that is gone.
      if (auto link = llvm::expectedToOptional(readBazelLink(*tree, other)))
        for (const LinkInput &input : link->command.inputs)
          discovery.project.siblingDlls[pathKey(input.path)] = fileNameOf(other.path);
    }
    return Error::success();
  }

  // Starting Bazel costs seconds, so the argument file does where nothing turns on the rest.
  Expected<BazelLink> readLink() const {
    bool replays = intent.relinks && !request.bazel.relinks;
    bool hasArgumentFile = !bazelDll->argumentFile.empty();
    if (hasArgumentFile && !replays && !(intent.modelsLink && !pathExists(bazelDll->path)))
      return readBazelLink(*tree, *bazelDll);

    Diagnostics &diagnostics = discovery.diagnostics;
    std::string name = fileNameOf(bazelDll->path);
    Expected<BazelLink> asked = queryBazelLink(*tree, *bazelDll, request.bazel.flags);
    if (asked && !hasArgumentFile)
      diagnostics.note(Msg::LinkFromAquery, bazelDll->path);
    if (asked && replays && !asked->disputedOptions.empty())
      diagnostics.note(Msg::BazelFlagsDiffer, name, asked->disputedOptions);
    if (asked && replays && asked->command.environment.empty())
      diagnostics.note(Msg::BazelShowsNoLib);
    if (asked)
      return asked;
    Message why = messageOf(asked.takeError());
    if (!hasArgumentFile)
      return fail(Msg::NoArgumentFile, bazelDll->path, why);
    // The commands for one DLL go on, since scripts count on their replay under any Bazel.
    if (replays && intent.modelsLink)
      TRY(inFile(tree->workspace, checkBazelIsExpected(*tree)));
    TRY_SET(BazelLink link, readBazelLink(*tree, *bazelDll));
    if (replays)
      diagnostics.note(Msg::BazelWasNotAsked, why);
    if (replays && link.command.lacksOptions)
      diagnostics.note(Msg::LinkLacksOptions, name);
    return link;
  }

  Error useLink() {
    TRY_SET(BazelLink link, readLink());
    dll.link = std::move(link.command);
    if (intent.searchesBuildTree)
      request.unlinked.push_back(outputFolder(*tree, bazelDll->configuration));
    // TensorFlow's DLLs are alternatives, which are meant to hold the same code.
    if (intent.searchesBuildTree && !checkout)
      TRY(findSiblingDlls());
    dll.target = {bazelDll->label.text(), bazelDll->configuration,
                  placeForDependency(*tree, bazelDll->label)};
    if (!tree->workspace.empty())
      dll.target->command = buildCommand(tree->workspace, dll.target->label);
    return Error::success();
  }

  std::vector<std::string> generatedFolders() const {
    if (bazelDll)
      return generatedFoldersOf(*tree, bazelDll->configuration);
    std::vector<std::string> built = tree ? configurationsOf(*tree) : std::vector<std::string>();
    return built.empty() ? built : generatedFoldersOf(*tree, built.front());
  }

  Error usePreset() {
    std::string target = tensorflow::defaultTarget(*checkout);
    auto [package, name] = StringRef(target).ltrim('/').split(':');
    BazelLabel label = bazelDll ? bazelDll->label : BazelLabel{"", package.str(), name.str()};
    std::vector<std::string> generated = generatedFolders();
    TRY_SET(tensorflow::Preset preset,
            tensorflow::presetFor(*checkout, label, dll.link ? &*dll.link : nullptr, generated));
    if (!preset.passedOver.empty() && request.bazel.target.empty())
      discovery.diagnostics.note(Msg::OtherDllBuilt, preset.passedOver, label.name);
    TRY(usePresetList(preset, label));
    if (bazelDll) {
      useImportLibraryCopy(preset);
      TRY(useOtherTargets(preset));
      checkFramework();
    }

    dll.headers.defaults =
        tensorflow::headerDefaults(*checkout, tree ? &*tree : nullptr, generated);
    if (intent.patchesHeaders && dll.headers.paths.empty())
      dll.headers.paths = tensorflow::headerFolders(*checkout, generated);
    return Error::success();
  }

  Error usePresetList(const tensorflow::Preset &preset, const BazelLabel &label) {
    // Bazel names the list of its next link, which an edit of defsmith's may have renamed.
    if (dll.link &&
        (dll.link->lacksOptions || (!preset.generatedList.empty() && !pathExists(dll.link->list))))
      dll.link->list = preset.generatedList;
    if (preset.listIsShared && request.list.empty() && intent.extendsList)
      return fail(Msg::ListIsShared, preset.list.path, label.name);
    if (!request.list.empty() && realPath(request.list) != realPath(preset.list.path))
      return Error::success();
    if (preset.list.path.empty())
      return needsList() ? fail(Msg::NoKnownList, label.text()) : Error::success();

    dll.list = preset.list;
    dll.list.feedsLink = true;
    bool takesLabelName = request.libraryName.empty() && !bazelDll &&
                          checkout->generation != tensorflow::Generation::Script;
    dll.list.libraryName = takesLabelName ? label.name : request.libraryName;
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
    if (request.exports.empty() && pathExists(preset.importLibraryCopy)) {
      request.exports.push_back(preset.importLibraryCopy);
      if (pathExists(dll.link->output))
        request.exports.push_back(dll.link->output);
    }
  }

  Error useOtherTargets(const tensorflow::Preset &preset) {
    if (preset.ruleForDependencies)
      dll.target->placeForDependency = placeForDependency(*tree, *preset.ruleForDependencies);
    if (preset.largerDll.empty())
      return Error::success();
    TRY_SET(auto targets, tensorflow::targetsToBuild(*checkout, preset.largerDll));
    dll.largerDll = {preset.largerDll, preset.classOfLargerDll,
                     buildCommand(checkout->root, targets)};
    return Error::success();
  }

  // Bazel deletes a DLL whose link fails. One that is there has been made to link some other way.
  void checkFramework() {
    std::string library = tensorflow::frameworkLibraryIn(*dll.link);
    if (library.empty() || pathExists(bazelDll->path))
      return;
    std::string file = tensorflow::buildFileOf(*checkout);
    std::string content = llvm::expectedToOptional(readTextBytes(file)).value_or("");
    auto edited = llvm::expectedToOptional(tensorflow::linkFrameworkStatically(content));
    Message next(edited ? Msg::OfferBuildRepair : Msg::EmptyDynamicDeps, file);
    if (edited == content)
      next = howToBuildAfterRepair(dll, file);
    discovery.diagnostics.add(
        {.id = FindingId::FrameworkDependency,
         .message = {Msg::LinksWithFramework, fileNameOf(bazelDll->path), library},
         .more = {Msg::FrameworkEditIsUnconfirmed, next},
         .file = file});
    dll.buildRepair.emplace();
    if (edited)
      dll.buildRepair->push_back({file, tensorflow::linkFrameworkStatically});
  }

  Error checkBazelOptions() const {
    const BazelOptions &bazel = request.bazel;
    if (!bazelDll && !checkout && (!bazel.target.empty() || !bazel.configuration.empty()))
      return fail(Msg::NoDllsToChoose);
    if (bazel.relinks && !(dll.target && dll.target->command))
      return fail(Msg::NoWorkspace);
    if (mayRunBuild() && !hasBazel())
      return fail(Msg::NoBazel);
    return Error::success();
  }

  Discovery &discovery;
  ProjectRequest &request;
  const Intent &intent;
  Module &dll;
  std::optional<tensorflow::Checkout> checkout;
  std::optional<BazelTree> tree;
  /// The DLL that Bazel has built. If this is set, so is `tree`.
  std::optional<BazelDll> bazelDll;
};

} // namespace

Message howToBuildAfterRepair(const Module &dll, StringRef file) {
  Command build = dll.target->command.value_or(Command{{"bazel", "build", dll.target->label}});
  return {Msg::BuildAfterRepair, file, displayCommand(build.arguments),
          parentOf(parentOf(absolutePath(file)))};
}

Error useBuildTree(Discovery &discovery) {
  discovery.dll.list = {.path = discovery.request.list,
                        .libraryName = discovery.request.libraryName};
  discovery.dll.headers = discovery.request.headers;
  TRY(useBuildFolder(discovery));
  return BuildTreeReader(discovery).read();
}

} // namespace defsmith
