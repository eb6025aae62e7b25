#include "buildtree/bazel_link.h"

#include "buildtree/bazel_query.h"
#include "buildtree/build_file.h"
#include "support/path.h"
#include "support/read_file.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

bool hasExtension(StringRef path, std::initializer_list<StringRef> extensions) {
  return llvm::is_contained(extensions, llvm::sys::path::extension(path));
}

// Archives and compiles have argument files too, and are far too many to read.
bool isArchiveOrObject(StringRef output) {
  return hasExtension(output, {".lib", ".a", ".lo", ".obj", ".o"});
}

Expected<std::vector<std::string>> outputsBelow(StringRef folder, bool isRecursive) {
  return filesBelow(folder, [&](StringRef below) {
    return !isRecursive || isBazelClutter(below) || fileNameOf(below) == "_objs";
  });
}

Expected<bool> linksDll(StringRef argumentFile) {
  if (StringRef output = outputOfArgumentFile(argumentFile);
      isArchiveOrObject(output) || output.ends_with(".exe"))
    return false;
  TRY_SET(std::string bytes, readTextBytes(argumentFile));
  return llvm::any_of(splitLines(bytes), [](StringRef line) {
    std::optional<LinkerOption> option = asLinkerOption(line.trim("\"' \r\n"));
    return option && (option->name == "dll" || option->name == "implib");
  });
}

// Each DLL with its argument file.
Expected<std::map<std::string, std::string>> dllsBelow(StringRef folder, bool isRecursive) {
  TRY_SET(std::vector<std::string> files, outputsBelow(folder, isRecursive));
  std::map<std::string, std::string> dlls;
  for (const std::string &file : files) {
    // Bazel also copies a DLL to each program that loads it, but without its import library.
    if (hasExtension(file, {".dll", ".so", ".pyd"}) && !importLibraryBeside(file).empty())
      dlls.try_emplace(file);
    StringRef output = outputOfArgumentFile(file);
    TRY_SET(bool isDll, output.empty() ? Expected<bool>(false) : linksDll(file));
    // An earlier version of Bazel may have left one of another number.
    if (isDll && !isNewer(dlls[output.str()], file))
      dlls[output.str()] = file;
  }
  return dlls;
}

// `core` for core.dll, core.lib and core.dll.if.lib alike.
std::string stemOf(StringRef path) {
  return llvm::sys::path::filename(path, llvm::sys::path::Style::windows).split('.').first.lower();
}

bool isNamed(const BazelDll &dll, StringRef target) {
  std::string label = dll.label.text();
  return label == target || label == target.str() + ".dll" || dll.label.name == target ||
         target.equals_insensitive(fileNameOf(dll.path)) || target.lower() == stemOf(dll.path);
}

// Keeps those that fit, if any does.
bool narrow(std::vector<BazelDll> &dlls, llvm::function_ref<bool(const BazelDll &)> fits) {
  if (llvm::none_of(dlls, fits))
    return false;
  llvm::erase_if(dlls, [&](const BazelDll &dll) { return !fits(dll); });
  return true;
}

bool narrowByHints(std::vector<BazelDll> &dlls, ArrayRef<std::string> hints) {
  auto narrowBy = [&](bool needsSameFolder) {
    return narrow(dlls, [&](const BazelDll &dll) {
      return llvm::any_of(hints, [&](const std::string &hint) {
        return stemOf(hint) == stemOf(dll.path) &&
               (!needsSameFolder || isSameFile(parentOf(absolutePath(hint)), parentOf(dll.path)));
      });
    });
  };
  return narrowBy(true) || narrowBy(false);
}

std::set<std::string> labelsOf(ArrayRef<BazelDll> dlls) {
  std::set<std::string> labels;
  for (const BazelDll &dll : dlls)
    labels.insert(dll.label.text());
  return labels;
}

std::set<std::string> configurationsIn(ArrayRef<BazelDll> dlls) {
  std::set<std::string> names;
  for (const BazelDll &dll : dlls)
    names.insert(dll.configuration);
  return names;
}

std::string listed(const std::set<std::string> &names) {
  return firstFew(std::vector(names.begin(), names.end()), 30);
}

// Fetching stays off. It would fill TensorFlow's template in anew, and so hide which entries the
// last build had. The label may be an alias of the rule that links.
Expected<BazelAction> findLinkAction(const BazelTree &tree, const BazelDll &dll,
                                     ArrayRef<std::string> flags) {
  std::vector<std::string> allFlags{"--nofetch"};
  llvm::append_range(allFlags, flags);
  TRY_SET(std::vector<BazelAction> actions,
          queryActions(tree, allFlags, "CppLink", fmt::format("deps({},1)", dll.label.text())));
  std::string below = llvm::sys::path::convert_to_slash(
      StringRef(dll.path).drop_front(outputFolder(tree, dll.configuration).size() + 1));
  std::vector<std::string> others;
  for (BazelAction &action : actions) {
    if (action.output == fmt::format("bazel-out/{}/bin/{}", dll.configuration, below))
      return std::move(action);
    if (fileNameOf(action.output) == fileNameOf(dll.path))
      others.push_back(std::move(action.output));
  }
  return fail("with these flags Bazel does not link {} in {}{}. Give the flags that it was built "
              "with, each as a --bazel-flag",
              below, dll.configuration, others.empty() ? "" : ", only " + firstFew(others));
}

// The options, without those that name a file. The files change with each edit to a rule's deps.
std::set<std::string> settingsAmong(ArrayRef<std::string> arguments) {
  std::set<std::string> settings;
  for (const std::string &argument : arguments)
    if (auto option = asLinkerOption(argument);
        option && option->name != "def" && option->name != "wholearchive")
      settings.insert(argument);
  return settings;
}

// The user knows the files as bazel-bin/..., and not by their place in the output base.
void useWorkspacePaths(const BazelTree &tree, const BazelDll &dll, LinkCommand &link) {
  std::string real = joinPath(link.folder, fmt::format("bazel-out/{}/bin/", dll.configuration));
  std::string known = outputFolder(tree, dll.configuration);
  auto shorten = [&](std::string &path) {
    if (StringRef rest = path; rest.consume_front(real))
      path = joinPath(known, rest);
  };
  for (LinkInput &input : link.inputs)
    shorten(input.path);
  for (std::string *path : {&link.output, &link.importLibrary, &link.list})
    shorten(*path);
  if (pathExists(link.list) && !isBazelOutput(link.list))
    link.list = shortPath(realPath(link.list));
}

} // namespace

StringRef outputOfArgumentFile(StringRef path) {
  auto [output, number] = path.rsplit('-');
  bool isNumbered = number.consume_back(".params") && llvm::all_of(number, llvm::isDigit);
  return isNumbered && !number.empty() ? output : "";
}

std::string importLibraryBeside(const std::string &dll) {
  for (const std::string &path : {dll + ".if.lib", withExtension(dll, "if.lib"),
                                  joinPath(parentOf(dll), "lib" + fileNameOf(dll) + ".ifso")})
    if (pathExists(path))
      return path;
  return "";
}

Expected<std::vector<BazelDll>> findBazelDlls(const BazelTree &tree) {
  std::vector<BazelDll> dlls;
  for (const std::string &configuration : configurationsOf(tree)) {
    std::string folder = outputFolder(tree, configuration);
    if (!tree.package.empty())
      folder = joinPath(folder, tree.package);
    if (!isFolder(folder))
      continue;
    TRY_SET(auto found, dllsBelow(folder, /*isRecursive=*/tree.package.empty()));
    for (const auto &[path, argumentFile] : found)
      if (std::optional<BazelLabel> label = labelOfOutput(path))
        dlls.push_back({path, argumentFile, configuration, std::move(*label)});
  }
  return dlls;
}

Expected<std::set<std::string>> findFailedLinks(const BazelTree &tree, StringRef configuration) {
  std::set<std::string> labels;
  for (const std::string &built : configurationsOf(tree)) {
    if (!configuration.empty() && built != configuration)
      continue;
    TRY_SET(auto files, outputsBelow(outputFolder(tree, built), /*isRecursive=*/true));
    for (const std::string &file : files) {
      StringRef output = outputOfArgumentFile(file);
      if (output.empty() || isArchiveOrObject(output) || pathExists(output))
        continue;
      // Other actions, such as protoc's, have argument files too.
      TRY_SET(ArgumentFile action, readArgumentFile(file));
      std::optional<BazelLabel> label = labelOfOutput(output);
      if (label && hasLinkerOption(action.arguments, "out"))
        labels.insert(label->text());
    }
  }
  return labels;
}

Expected<std::optional<BazelDll>> chooseDll(std::vector<BazelDll> dlls, const DllChoice &choice) {
  if (dlls.empty())
    return std::nullopt;
  if (!choice.configuration.empty() &&
      !narrow(dlls, [&](auto &dll) { return dll.configuration == choice.configuration; }))
    return fail("--configuration: Bazel has built no DLL in '{}', only in {}", choice.configuration,
                listed(configurationsIn(dlls)));
  bool isAsked = !choice.target.empty();
  if (isAsked && !narrow(dlls, [&](auto &dll) { return isNamed(dll, choice.target); }))
    return fail("--target: Bazel has built no DLL called '{}', only {}", choice.target,
                listed(labelsOf(dlls)));
  isAsked |= narrowByHints(dlls, choice.hints);
  bool isPreferred = llvm::any_of(choice.preferred, [&](const std::string &name) {
    return narrow(dlls, [&](auto &dll) { return fileNameOf(dll.path) == name; });
  });
  if (!isAsked && !isPreferred && !choice.preferred.empty())
    return std::nullopt;

  if (std::set<std::string> labels = labelsOf(dlls); labels.size() > 1)
    return fail("Bazel has built {} DLLs: {}. Choose one with --target", labels.size(),
                listed(labels));
  if (dlls.size() > 1)
    return fail("Bazel has built {} in {} configurations: {}. Choose one with --configuration",
                dlls.front().label.text(), dlls.size(), listed(configurationsIn(dlls)));
  return std::move(dlls.front());
}

Expected<BazelLink> readBazelLink(const BazelTree &tree, const BazelDll &dll) {
  TRY_SET(LinkCommand link, readLinkCommand(dll.argumentFile));
  link.lacksOptions = !hasLinkerOption(link.arguments, "dll");
  useWorkspacePaths(tree, dll, link);
  return BazelLink{std::move(link)};
}

Expected<BazelLink> queryBazelLink(const BazelTree &tree, const BazelDll &dll,
                                   ArrayRef<std::string> flags) {
  TRY_SET(BazelAction action, findLinkAction(tree, dll, flags));
  BazelLink link{{.source = "bazel aquery " + dll.label.text(),
                  .folder = tree.executionRoot,
                  .arguments = action.arguments,
                  .environment = std::move(action.environment),
                  .program = std::move(action.program)}};
  if (!dll.argumentFile.empty()) {
    TRY_SET(ArgumentFile file, readArgumentFile(dll.argumentFile));
    link.command.source = dll.argumentFile;
    link.command.arguments = std::move(file.arguments);
    llvm::append_range(link.command.arguments, action.outsideArgumentFile);
    std::ranges::set_symmetric_difference(settingsAmong(link.command.arguments),
                                          settingsAmong(action.arguments),
                                          std::back_inserter(link.disputedOptions));
  }
  TRY(findFilesOf(link.command));
  useWorkspacePaths(tree, dll, link.command);
  return link;
}

bool buildFileIsNewer(const BazelTree &tree, const BazelDll &dll) {
  if (tree.workspace.empty() || !dll.label.repository.empty())
    return false;
  return isNewer(buildFileIn(joinPath(tree.workspace, dll.label.package)),
                 dll.argumentFile.empty() ? dll.path : dll.argumentFile);
}

bool isBazelOutput(StringRef path) {
  return hasPathPart(realPath(parentOf(absolutePath(path))), "bazel-out");
}

} // namespace defsmith
