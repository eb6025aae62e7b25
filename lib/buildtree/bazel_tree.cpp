#include "buildtree/bazel_tree.h"

#include "buildtree/bazel_module.h"
#include "buildtree/build_file.h"
#include "support/path.h"
#include "support/read_file.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

bool isToolConfiguration(StringRef name) {
  return name == "host" || name.contains("-exec-") || name.ends_with("-exec");
}

bool isRootOf(StringRef folder, const BazelTree &tree) {
  return isSameFile(joinPath(folder, "bazel-out"), joinPath(tree.executionRoot, "bazel-out"));
}

// The execution root has links to the sources, WORKSPACE among them, and is no place to run Bazel.
std::string findWorkspace(StringRef start, const BazelTree &tree) {
  for (std::string folder = absolutePath(start); !folder.empty(); folder = parentOf(folder))
    if (isBazelWorkspace(folder) && isRootOf(folder, tree) &&
        !isSameFile(folder, tree.executionRoot))
      return isSameFile(folder, ".") ? "." : shortPath(folder);
  std::string note = joinPath(parentOf(tree.executionRoot), "DO_NOT_BUILD_HERE");
  std::string named = llvm::expectedToOptional(readFileStart(note, 4096)).value_or("");
  named = StringRef(named).trim();
  return !named.empty() && isBazelWorkspace(named) ? shortPath(named) : "";
}

// Takes a real path apart at its `bazel-out`. The package is then all that follows `bin`.
std::optional<BazelTree> splitOutputPath(const std::string &path) {
  std::string root = path;
  while (!root.empty() && fileNameOf(root) != "bazel-out")
    root = parentOf(root);
  if (root.empty())
    return std::nullopt;
  std::string below = llvm::sys::path::convert_to_slash(StringRef(path).substr(root.size() + 1));
  auto [configuration, rest] = StringRef(below).split('/');
  auto [kind, package] = rest.split('/');
  if (!kind.empty() && kind != "bin")
    return std::nullopt;
  return BazelTree{"", parentOf(root), configuration.str(), package.str()};
}

// `core.lo.lib` and `libcore.a` are both archives of `core`.
std::string targetOfArchive(StringRef name) {
  std::string file = fileNameOf(name);
  StringRef stem = file;
  if (stem.consume_back(".lib")) {
    stem.consume_back(".lo");
  } else if (stem.consume_back(".a") || stem.consume_back(".lo")) {
    stem.consume_back(".pic");
    stem.consume_front("lib");
  }
  return name.drop_back(file.size()).str() + stem.str();
}

// A target's name may hold slashes, so only the BUILD files show where its package ends.
size_t packageLength(StringRef path, StringRef sources) {
  size_t last = path.rfind('/');
  for (size_t end = last; !sources.empty() && end != StringRef::npos; end = path.rfind('/', end))
    if (!buildFileIn(joinPath(sources, path.take_front(end))).empty())
      return end;
  return last == StringRef::npos ? 0 : last;
}

// `cc_binary(name = "core", linkshared = 1)` makes core.dll too, and a rule `app` makes app.exe.
std::string targetOfImage(StringRef name, StringRef packageFolder) {
  StringRef stem = name;
  std::string buildFile = buildFileIn(packageFolder);
  bool isProgram = stem.consume_back(".exe");
  if (!(isProgram || stem.consume_back(".dll")) || buildFile.empty())
    return name.str();
  std::string content = llvm::expectedToOptional(readTextBytes(buildFile)).value_or("");
  std::vector<BuildRule> rules = rulesIn(content);
  const BuildRule *rule = findRule(rules, name) ? nullptr : findRule(rules, stem);
  bool isPlain =
      rule && (isProgram || rule->kind == "cc_binary" || rule->kind == "cc_shared_library");
  return (isPlain ? stem : name).str();
}

} // namespace

bool isBazelWorkspace(StringRef folder) {
  return llvm::any_of(std::array{"WORKSPACE", "WORKSPACE.bazel", "MODULE.bazel"},
                      [&](StringRef name) { return pathExists(joinPath(folder, name)); });
}

std::optional<BazelTree> findBazelTree(StringRef folder) {
  if (!isFolder(folder))
    return std::nullopt;
  std::optional<BazelTree> tree = splitOutputPath(realPath(folder));
  for (StringRef link : {"bazel-out", "bazel-bin"}) {
    if (std::string path = joinPath(folder, link); !tree && isFolder(path)) {
      tree = splitOutputPath(realPath(path));
      if (tree)
        tree->configuration.clear();
    }
  }
  if (tree)
    tree->workspace = findWorkspace(folder, *tree);
  return tree;
}

std::vector<std::string> configurationsOf(const BazelTree &tree) {
  if (!tree.configuration.empty())
    return {tree.configuration};
  std::string outputs = joinPath(tree.executionRoot, "bazel-out");
  std::vector<std::string> names = namesInFolder(outputs);
  llvm::erase_if(names, [&](const std::string &name) {
    return isToolConfiguration(name) || !isFolder(joinPath(joinPath(outputs, name), "bin"));
  });
  return names;
}

std::string outputFolder(const BazelTree &tree, StringRef configuration, StringRef kind) {
  std::string below = joinPath(joinPath("bazel-out", configuration), kind);
  std::string real = joinPath(tree.executionRoot, below);
  if (!tree.workspace.empty())
    for (const std::string &link : {"bazel-" + kind.str(), below})
      if (std::string path = joinPath(tree.workspace, link); isSameFile(path, real))
        return tree.workspace == "." ? link : path;
  return real;
}

std::vector<std::string> generatedFoldersOf(const BazelTree &tree, StringRef configuration) {
  std::vector<std::string> folders;
  for (StringRef kind : {"genfiles", "bin"})
    if (std::string folder = outputFolder(tree, configuration, kind); isFolder(folder))
      folders.push_back(std::move(folder));
  return folders;
}

std::string outputBaseOf(const BazelTree &tree) { return parentOf(parentOf(tree.executionRoot)); }

std::string externalFolder(const BazelTree &tree) {
  // A tree that was copied out of its output base has only what the execution root had.
  bool isInOutputBase = fileNameOf(parentOf(tree.executionRoot)) == "execroot";
  return joinPath(isInOutputBase ? outputBaseOf(tree) : tree.executionRoot, "external");
}

bool isBazelClutter(StringRef folder) {
  std::string name = fileNameOf(folder);
  return StringRef(name).ends_with(".runfiles") ||
         (isToolConfiguration(name) && fileNameOf(realPath(parentOf(folder))) == "bazel-out");
}

bool isArchivedObjectFolder(StringRef folder) {
  std::string objects = parentOf(folder);
  if (fileNameOf(objects) != "_objs")
    return false;
  std::string target = fileNameOf(folder);
  // Beside a DLL, `<target>.lib` may be its import library.
  if (pathExists(joinPath(parentOf(objects), target + ".dll")))
    return false;
  return llvm::any_of(
      std::array{target + ".lib", target + ".lo.lib", "lib" + target + ".a",
                 "lib" + target + ".lo"},
      [&](StringRef archive) { return pathExists(joinPath(parentOf(objects), archive)); });
}

std::string BazelLabel::text() const { return fmt::format("{}//{}:{}", repository, package, name); }

std::optional<BazelLabel> labelOfOutput(StringRef path) {
  std::optional<BazelTree> tree = findBazelTree(parentOf(absolutePath(path)));
  if (!tree || tree->configuration.empty())
    return std::nullopt;
  std::string whole = (tree->package.empty() ? "" : tree->package + "/") + fileNameOf(path);
  StringRef below = whole;
  BazelLabel label;
  std::string sources = tree->workspace;
  if (below.consume_front("external/")) {
    StringRef repository;
    std::tie(repository, below) = below.split('/');
    label.repository = repositoryAsWritten(repository, tree->workspace);
    sources = joinPath(externalFolder(*tree), repository);
  }

  if (size_t objects = ("/" + below.str()).find("/_objs/"); objects != std::string::npos) {
    label.package = below.take_front(objects).rtrim('/');
    label.name = below.drop_front(objects).split('/').second.split('/').first;
    return label;
  }
  label.package = below.take_front(packageLength(below, sources));
  label.name = targetOfArchive(below.drop_front(label.package.size()).ltrim('/'));
  if (!sources.empty())
    label.name = targetOfImage(label.name, joinPath(sources, label.package));
  return label;
}

} // namespace defsmith
