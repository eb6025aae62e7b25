#include "buildtree/bazel_command.h"

#include "support/text.h"

#include <llvm/Support/JSON.h>

namespace defsmith {
namespace {

namespace json = llvm::json;

bool isStartupFlag(StringRef flag) {
  StringRef name = flag.split('=').first;
  if (!name.consume_front("--no"))
    name.consume_front("--");
  return llvm::is_contained<StringRef>({"batch", "bazelrc", "home_rc", "host_jvm_args",
                                        "ignore_all_rc_files", "install_base", "max_idle_secs",
                                        "output_base", "output_user_root", "server_javabase",
                                        "system_rc", "windows_enable_symlinks", "workspace_rc"},
                                       name);
}

std::vector<const json::Object *> objectsAt(const json::Object &parent, StringRef key) {
  std::vector<const json::Object *> objects;
  if (const json::Array *array = parent.getArray(key))
    for (const json::Value &value : *array)
      if (const json::Object *object = value.getAsObject())
        objects.push_back(object);
  return objects;
}

std::vector<std::string> argumentsAt(const json::Object &parent) {
  std::vector<std::string> arguments;
  if (const json::Array *array = parent.getArray("arguments"))
    for (const json::Value &value : *array)
      arguments.push_back(value.getAsString().value_or("").str());
  return arguments;
}

std::string outputIn(ArrayRef<std::string> arguments) {
  for (const std::string &argument : arguments)
    if (auto option = asLinkerOption(argument); option && option->name == "out")
      return option->value.str();
  return "";
}

// Some versions print a link's arguments in full and its argument file as well; others only that.
LinkAction readAction(const json::Object &action) {
  std::vector<std::string> printed = argumentsAt(action);
  bool isInFull = !outputIn(printed).empty();
  LinkAction link{.program = printed.empty() ? "" : printed.front()};
  for (StringRef argument : llvm::drop_begin(printed, printed.empty() ? 0 : 1)) {
    if (!argument.starts_with("@") || !argument.ends_with(".params")) {
      link.arguments.push_back(argument.str());
      continue;
    }
    for (const json::Object *file : objectsAt(action, "paramFiles"))
      if (!isInFull && file->getString("execPath") == argument.drop_front())
        llvm::append_range(link.arguments, argumentsAt(*file));
  }
  for (const json::Object *variable : objectsAt(action, "environmentVariables"))
    link.environment.push_back(fmt::format("{}={}", variable->getString("key").value_or(""),
                                           variable->getString("value").value_or("")));
  link.output = outputIn(link.arguments);
  return link;
}

// The objects under `key`, by their ids. Those are strings up to Bazel 3, and numbers since.
class ObjectsById {
public:
  ObjectsById(const json::Object &root, StringRef key) {
    for (const json::Object *object : objectsAt(root, key))
      objects[textOf(*object, "id")] = object;
  }

  const json::Object &namedBy(const json::Object &referrer, StringRef key) const {
    auto found = objects.find(textOf(referrer, key));
    return found == objects.end() ? none : *found->second;
  }

private:
  static std::string textOf(const json::Object &object, StringRef key) {
    return object.getString(key).value_or(std::to_string(object.getInteger(key).value_or(0))).str();
  }

  std::map<std::string, const json::Object *> objects;
  json::Object none;
};

} // namespace

Command bazelCommand(StringRef workspace, StringRef verb, ArrayRef<std::string> flags,
                     ArrayRef<std::string> operands) {
  bool onlyBazelisk = !findProgram("bazel") && findProgram("bazelisk");
  Command command{.arguments = {onlyBazelisk ? "bazelisk" : "bazel"}, .folder = workspace.str()};
  std::vector<std::string> others{verb.str()};
  for (const std::string &flag : flags)
    (isStartupFlag(flag) ? command.arguments : others).push_back(flag);
  llvm::append_range(command.arguments, others);
  llvm::append_range(command.arguments, operands);
  return command;
}

bool hasBazel() { return findProgram("bazel") || findProgram("bazelisk"); }

StringRef firstBazelError(StringRef errors) {
  std::vector<StringRef> lines = splitLines(errors);
  auto error = llvm::find_if(lines, [](StringRef line) { return line.contains("ERROR"); });
  return (error == lines.end() ? errors : *error).trim();
}

Expected<std::vector<LinkAction>> readLinkActions(StringRef text) {
  TRY_SET(json::Value graph, inFile("the output of bazel aquery", json::parse(text)));
  std::vector<LinkAction> links;
  const json::Object *root = graph.getAsObject();
  if (!root)
    return links;
  ObjectsById targets(*root, "targets");
  ObjectsById ruleKinds(*root, "ruleClasses");
  for (const json::Object *action : objectsAt(*root, "actions")) {
    LinkAction link = readAction(*action);
    const json::Object &target = targets.namedBy(*action, "targetId");
    link.label = target.getString("label").value_or("");
    link.ruleKind = ruleKinds.namedBy(target, "ruleClassId").getString("name").value_or("");
    if (!link.output.empty())
      links.push_back(std::move(link));
  }
  return links;
}

Expected<std::vector<std::vector<std::string>>> readActionCommands(StringRef text) {
  TRY_SET(json::Value graph, inFile("the output of bazel aquery", json::parse(text)));
  std::vector<std::vector<std::string>> commands;
  if (const json::Object *root = graph.getAsObject()) {
    for (const json::Object *action : objectsAt(*root, "actions")) {
      LinkAction read = readAction(*action);
      llvm::append_range(commands.emplace_back(1, read.program), read.arguments);
    }
  }
  return commands;
}

Expected<LinkAction> findLinkAction(StringRef text, StringRef output) {
  TRY_SET(std::vector<LinkAction> links, readLinkActions(text));
  std::vector<std::string> others;
  for (LinkAction &link : links) {
    if (link.output == output)
      return std::move(link);
    others.push_back(std::move(link.output));
  }
  return fail(
      "bazel aquery shows no link of {}{}. Give the flags that it was built with, each as a "
      "--bazel-flag",
      output, others.empty() ? "" : ", only of " + firstFew(others));
}

} // namespace defsmith
