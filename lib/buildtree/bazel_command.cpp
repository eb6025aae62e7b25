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
  LinkAction link;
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
  return link;
}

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

Expected<LinkAction> findLinkAction(StringRef text, StringRef output) {
  TRY_SET(json::Value graph, inFile("the output of bazel aquery", json::parse(text)));
  std::vector<std::string> others;
  if (const json::Object *root = graph.getAsObject()) {
    for (const json::Object *action : objectsAt(*root, "actions")) {
      LinkAction link = readAction(*action);
      std::string made = outputIn(link.arguments);
      if (made == output)
        return link;
      if (!made.empty())
        others.push_back(std::move(made));
    }
  }
  return fail(
      "bazel aquery shows no link of {}{}. Give the flags that it was built with, each as a "
      "--bazel-flag",
      output, others.empty() ? "" : ", only of " + firstFew(others));
}

} // namespace defsmith
