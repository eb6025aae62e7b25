// This reads MODULE.bazel, and does not run `bazel mod`, which may rewrite the user's lock file.

#include "buildtree/bazel_module.h"

#include "buildtree/build_file.h"
#include "support/path.h"
#include "support/read_file.h"

namespace defsmith {
namespace {

StringRef nameOfModule(ArrayRef<BuildRule> calls, StringRef module) {
  for (const BuildRule &call : calls)
    if (call.kind == "bazel_dep" && call.name() == module)
      return call.find("repo_name") ? call.find("repo_name")->string() : module;
  return "";
}

bool isMainModule(StringRef module) { return module.empty() || module == "_main"; }

// The variables that `x = use_extension(file, extension)` sets, where the file is of `module`.
std::set<StringRef> variablesFor(ArrayRef<BuildRule> calls, StringRef module, StringRef extension) {
  std::string repository = "@" + nameOfModule(calls, module).str() + "//";
  std::set<StringRef> variables;
  for (const BuildRule &call : calls) {
    if (call.kind != "use_extension" || call.attributes.size() < 2 ||
        call.attributes[1].string() != extension)
      continue;
    StringRef file = call.attributes.front().string();
    bool isOwn = !file.starts_with("@") || file.starts_with("@//");
    if (isOwn ? isMainModule(module) : file.starts_with(repository))
      variables.insert(call.variable);
  }
  return variables;
}

StringRef nameFromExtension(ArrayRef<BuildRule> calls, StringRef module, StringRef extension,
                            StringRef name) {
  std::set<StringRef> variables = variablesFor(calls, module, extension);
  for (const BuildRule &call : calls)
    if (call.kind == "use_repo" && !call.attributes.empty() &&
        variables.contains(call.attributes.front().value.front().text))
      for (const BuildAttribute &imported : llvm::drop_begin(call.attributes))
        if (imported.string() == name)
          return imported.name.empty() ? name : imported.name;
  return "";
}

// Bazel 9 puts the rule's name where an extension's would be, and 7 and 8 put `_repo_rules`.
StringRef nameFromRule(ArrayRef<BuildRule> calls, StringRef rule, StringRef name) {
  std::map<StringRef, StringRef> rules;
  for (const BuildRule &call : calls)
    if (call.kind == "use_repo_rule" && call.attributes.size() > 1)
      rules[call.variable] = call.attributes[1].string();
  for (const BuildRule &call : calls)
    if (auto used = rules.find(call.kind);
        used != rules.end() && call.name() == name &&
        (rule == used->second || rule.starts_with("_repo_rules")))
      return name;
  return "";
}

} // namespace

std::string repositoryAsWritten(StringRef folder, StringRef workspace) {
  // `module+version`, or `module+version+extension+name` with the main module's part left empty.
  // Before Bazel 8 the separator is `~`, and the main module is `_main`.
  llvm::SmallVector<StringRef> parts;
  folder.split(parts, folder.contains('~') ? '~' : '+');
  if (parts.size() == 1)
    return "@" + folder.str();

  std::string content;
  if (!workspace.empty())
    content =
        llvm::expectedToOptional(readTextBytes(joinPath(workspace, "MODULE.bazel"))).value_or("");
  std::vector<BuildRule> calls = rulesIn(content);
  StringRef maker = parts[parts.size() - 2];
  StringRef name = parts.size() == 2 ? nameOfModule(calls, parts.front())
                                     : nameFromExtension(calls, parts.front(), maker, parts.back());
  if (name.empty() && parts.size() == 3 && isMainModule(parts.front()))
    name = nameFromRule(calls, maker, parts.back());
  return name.empty() ? "@@" + folder.str() : "@" + name.str();
}

} // namespace defsmith
