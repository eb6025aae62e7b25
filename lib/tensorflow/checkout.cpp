#include "tensorflow/checkout.h"

#include "buildtree/build_file.h"
#include "support/path.h"
#include "support/write_file.h"
#include "tensorflow/filter_block.h"
#include "tensorflow/wiring.h"

namespace defsmith::tensorflow {
namespace {

constexpr llvm::StringLiteral filterTemplate =
    "tensorflow/tools/def_file_filter/def_file_filter.py.tpl";
constexpr llvm::StringLiteral pywrapList = "tensorflow/python/_pywrap_tensorflow.def";
constexpr llvm::StringLiteral scriptDll = "libtensorflow_cc.so";
constexpr llvm::StringLiteral pywrapDll = "_pywrap_tensorflow_common.dll";
// 2.19 has no target with the file's name. Later this is an alias of it.
constexpr llvm::StringLiteral pywrapTarget = "_pywrap_tensorflow_common";
constexpr llvm::StringLiteral pywrapRuleForCxx = "_pywrap_tensorflow_cc_only";

std::string pathIn(const Checkout &checkout, StringRef path) {
  return checkout.root == "." ? path.str() : joinPath(checkout.root, path);
}

Expected<std::string> contentOf(StringRef path) {
  TRY_SET(std::optional<std::string> bytes, readIfPresent(path));
  return bytes.value_or("");
}

// A line such as `build:pywrap ...` counts only for those who ask for that configuration.
bool turnsPywrapOn(StringRef bazelrc) {
  return llvm::any_of(splitLines(bazelrc), [](StringRef line) {
    auto [command, options] = line.split('#').first.trim().split(' ');
    return llvm::is_contained<StringRef>({"build", "common", "build:windows", "common:windows"},
                                         command) &&
           options.contains_insensitive("USE_PYWRAP_RULES=True");
  });
}

Expected<std::vector<std::string>> pywrapDlls(ArrayRef<BazelDll> built) {
  std::vector<std::string> names{pywrapDll.str(), "_pywrap_tensorflow.dll"};
  for (const BazelDll &dll : built) {
    TRY_SET(std::string arguments, contentOf(dll.argumentFile));
    if (StringRef(arguments).contains(fileNameOf(pywrapList)))
      names.push_back(fileNameOf(dll.path));
  }
  return names;
}

// Only these two have a rule that copies the import library to a name that Visual Studio expects.
Error addImportLibraryCopy(const Checkout &checkout, const BazelLabel &dll,
                           ArrayRef<std::string> folders, Preset &preset) {
  StringRef stem = dll.name;
  stem.consume_back(".dll");
  std::string rule = stem.str() + "_dll_import_lib";
  TRY_SET(std::string content, contentOf(buildFileOf(checkout)));
  if (dll.package != "tensorflow" || !StringRef(content).contains(rule))
    return Error::success();
  preset.importLibraryTarget = "//tensorflow:" + rule;
  for (const std::string &folder : folders) {
    std::string copy = joinPath(joinPath(folder, "tensorflow"), stem.str() + ".lib");
    bool isFirstPlace = preset.importLibraryCopy.empty() && isFolder(parentOf(copy));
    if (isFirstPlace || (pathExists(copy) && !pathExists(preset.importLibraryCopy)))
      preset.importLibraryCopy = copy;
  }
  return Error::success();
}

size_t rulesLinkingWith(StringRef build, StringRef list) {
  std::vector<BuildRule> rules = rulesIn(build);
  return llvm::count_if(rules, [&](const BuildRule &rule) {
    const BuildAttribute *attribute = rule.find("win_def_file");
    return attribute && llvm::any_of(attribute->value, [&](const BuildToken &token) {
             return token.string().ends_with(list);
           });
  });
}

void useScript(const Checkout &checkout, const LinkCommand *link, Preset &preset) {
  preset.list.path = pathIn(checkout, "tensorflow/" + scriptName.str());
  preset.linkTakesCopy = link && fileNameOf(link->list) == withExtension(scriptName, "def");
  bool bazelAddsEmptyList = link && StringRef(link->list).ends_with(".empty.def");
  preset.list.wiring = {{buildFileOf(checkout), [=](StringRef content) {
                           return wireScript(content, scriptDll, bazelAddsEmptyList);
                         }}};
}

void useFilter(const Checkout &checkout, const BazelLabel &dll, const LinkCommand *link,
               ArrayRef<std::string> folders, Preset &preset) {
  if (dll.package == "tensorflow") {
    std::string file = withExtension(dll.name, "dll");
    for (const std::string &name :
         {std::string("tensorflow_filtered_def_file.def"), ownListName(file)})
      for (const std::string &folder : llvm::reverse(folders))
        if (std::string list = joinPath(folder, "tensorflow/" + name); pathExists(list))
          preset.generatedList = list;
    preset.list.format = filterBlockFormat(ownListName(file));
    preset.list.wiring = {{buildFileOf(checkout),
                           [=](StringRef content) { return splitFilteredList(content, file); }}};
  } else if (link && fileNameOf(link->list) == "pywrap_tensorflow_filtered_def_file.def") {
    // The Python module has a run of the filter to itself already.
    preset.list.format = filterBlockFormat(fileNameOf(link->list));
  } else {
    return;
  }
  preset.list.path = pathIn(checkout, filterTemplate);
}

} // namespace

std::string buildFileOf(const Checkout &checkout) {
  return buildFileIn(pathIn(checkout, "tensorflow"));
}

bool isCheckout(StringRef folder) {
  return isBazelWorkspace(folder) && pathExists(joinPath(folder, "tensorflow/tensorflow.bzl"));
}

bool namesOwnDll(StringRef target) {
  StringRef name = target.substr(target.find(':') + 1);
  name.consume_back(".dll");
  return llvm::is_contained<StringRef>({"tensorflow", "tensorflow_cc"}, name) ||
         name.starts_with("libtensorflow") || name.starts_with("_pywrap_tensorflow");
}

bool isPywrapList(StringRef path) { return fileNameOf(path) == fileNameOf(pywrapList); }

Expected<Checkout> openCheckout(StringRef root) {
  if (!isFolder(root))
    return fail("{}: no such folder", root);
  Checkout checkout{root.str()};
  // The checkout and its main package are both called tensorflow, and are easily confused.
  if (std::string above = parentOf(absolutePath(root));
      !isBazelWorkspace(root) && isBazelWorkspace(above) && buildFileOf(checkout).empty())
    checkout.root = above;
  if (isSameFile(checkout.root, "."))
    checkout.root = ".";

  TRY_SET(std::string build, contentOf(buildFileOf(checkout)));
  TRY_SET(std::string bazelrc, contentOf(pathIn(checkout, ".bazelrc")));
  // 1.11 has the template too, but only for its Python module.
  checkout.hasFilter =
      pathExists(pathIn(checkout, filterTemplate)) && StringRef(build).contains("def_file_filter");
  checkout.hasPywrapList = pathExists(pathIn(checkout, pywrapList));
  if (checkout.hasPywrapList && (!checkout.hasFilter || turnsPywrapOn(bazelrc)))
    checkout.generation = Generation::Pywrap;
  else if (checkout.hasFilter)
    checkout.generation = Generation::Filter;
  else if (StringRef(build).contains(scriptDll))
    checkout.generation = Generation::Script;
  return checkout;
}

Error unknownLayout(const Checkout &checkout, bool canNameList) {
  return fail(Msg::UnknownTensorFlowLayout, checkout.root, StringRef(pywrapList),
              StringRef(scriptDll),
              Message(buildFileOf(checkout).empty() ? Msg::NoTensorFlowBuildFile
                                                    : Msg::OtherTensorFlowBuildFile),
              Message(canNameList ? Msg::NameListToEdit : Msg::Nothing));
}

std::string defaultTarget(const Checkout &checkout) {
  switch (checkout.generation) {
  case Generation::Script:
    return "//tensorflow:" + scriptDll.str();
  case Generation::Filter:
    return "//tensorflow:tensorflow_cc.dll";
  case Generation::Pywrap:
    return "//tensorflow/python:" + pywrapTarget.str();
  case Generation::Unknown:
    break;
  }
  return "";
}

Expected<std::vector<std::string>> targetsToBuild(const Checkout &checkout, StringRef wanted) {
  std::string target = wanted.str();
  if (wanted.empty())
    target = defaultTarget(checkout);
  else if (wanted == pywrapDll)
    target = "//tensorflow/python:" + pywrapTarget.str();
  else if (!wanted.starts_with("//"))
    target = (wanted.starts_with("_pywrap") ? "//tensorflow/python:" : "//tensorflow:") + target;
  if (target.empty())
    return std::vector<std::string>();
  auto [package, name] = StringRef(target).ltrim('/').split(':');
  Preset preset;
  TRY(addImportLibraryCopy(checkout, {"", package.str(), name.str()}, {}, preset));
  std::vector<std::string> targets{target, preset.importLibraryTarget};
  llvm::erase(targets, "");
  return targets;
}

Expected<std::optional<BazelDll>> chooseBuiltDll(const Checkout &checkout, BazelTree tree,
                                                 DllChoice choice) {
  // A whole build has tens of thousands of files, so look further only on request.
  std::vector<std::string> packages{"tensorflow", "tensorflow/python"};
  if (checkout.generation == Generation::Unknown || !choice.target.empty() || !tree.package.empty())
    packages = {tree.package};
  std::vector<BazelDll> built;
  for (const std::string &package : packages) {
    tree.package = package;
    TRY_SET(std::vector<BazelDll> found, findBazelDlls(tree));
    llvm::append_range(built, found);
  }
  for (BazelDll &dll : built)
    if (dll.label.name == pywrapDll)
      dll.label.name = pywrapTarget;

  if (checkout.generation != Generation::Unknown)
    choice.preferred = {"tensorflow_cc.dll", "tensorflow.dll", scriptDll.str()};
  if (checkout.hasPywrapList) {
    TRY_SET(std::vector<std::string> names, pywrapDlls(built));
    bool comeFirst = checkout.generation == Generation::Pywrap;
    choice.preferred.insert(comeFirst ? choice.preferred.begin() : choice.preferred.end(),
                            names.begin(), names.end());
  }
  return chooseDll(std::move(built), choice);
}

Expected<Preset> presetFor(const Checkout &checkout, const BazelLabel &dll, const LinkCommand *link,
                           ArrayRef<std::string> folders) {
  Preset preset;
  if (checkout.generation == Generation::Unknown)
    return preset;
  TRY(addImportLibraryCopy(checkout, dll, folders, preset));
  bool takesSourceList = link && pathExists(link->list) && !isBazelOutput(link->list);
  bool takesScript = !takesSourceList || fileNameOf(link->list) == scriptName;
  bool isPywrap = checkout.hasPywrapList && dll.package == "tensorflow/python" &&
                  StringRef(dll.name).starts_with("_pywrap_tensorflow") &&
                  !StringRef(dll.name).starts_with("_pywrap_tensorflow_internal");

  if (checkout.generation == Generation::Script && dll.name == scriptDll && takesScript)
    useScript(checkout, link, preset);
  else if (takesSourceList) // Whatever has been done to the BUILD files, this list is in the link.
    preset.list.path = link->list;
  else if (isPywrap)
    preset.list.path = pathIn(checkout, pywrapList);
  else if (checkout.hasFilter)
    useFilter(checkout, dll, link, folders, preset);
  preset.list.isUpstream = isSameFile(preset.list.path, pathIn(checkout, pywrapList));
  // pywrap_library drops a plain cc_library among its own deps.
  if (isPywrap) {
    TRY_SET(std::string python, contentOf(buildFileIn(pathIn(checkout, dll.package))));
    if (StringRef(python).contains(pywrapRuleForCxx))
      preset.ruleForDependencies = {"", dll.package, pywrapRuleForCxx.str()};
  }
  if (dll.package == "tensorflow" &&
      (dll.name == "tensorflow.dll" || dll.name == "libtensorflow.so")) {
    preset.largerDll = dll.name == "tensorflow.dll" ? "tensorflow_cc.dll" : scriptDll;
    preset.classOfLargerDll = "tensorflow::ClientSession";
  }

  TRY_SET(std::string build, contentOf(buildFileOf(checkout)));
  preset.listIsShared =
      takesSourceList && rulesLinkingWith(build, fileNameOf(preset.list.path)) > 1;
  for (const std::string &folder : folders)
    if (isPywrap && pathExists(joinPath(folder, "tensorflow/tensorflow_cc.dll")))
      preset.passedOver = "tensorflow_cc.dll";
  return preset;
}

std::string frameworkLibraryIn(const LinkCommand &link) {
  for (const LinkInput &input : link.inputs)
    if (std::string name = fileNameOf(input.path);
        fileNameOf(link.output) == "tensorflow_cc.dll" &&
        matchesWildcard("*tensorflow_framework*.if.lib", name))
      return name;
  return "";
}

std::set<std::string> entriesAtLastBuild(const ExportListFile &list, const BazelTree &tree) {
  std::set<std::string> names;
  if (fileNameOf(list.path) != fileNameOf(filterTemplate))
    return names;
  std::string script =
      joinPath(externalFolder(tree), "local_config_def_file_filter/def_file_filter.py");
  std::string content = llvm::expectedToOptional(contentOf(script)).value_or("");
  if (auto old = llvm::expectedToOptional(list.format.parse(content)))
    for (const ListEntry &entry : old->entries)
      names.insert(entry.name);
  return names;
}

} // namespace defsmith::tensorflow
