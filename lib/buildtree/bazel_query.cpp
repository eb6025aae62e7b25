#include "buildtree/bazel_query.h"

#include "buildtree/argument_file.h"
#include "buildtree/bazel_command.h"
#include "buildtree/bazel_release.h"
#include "support/path.h"
#include "support/read_file.h"

namespace defsmith {
namespace {

// The text between quotes, with C's escapes, as protobuf and Starlark both write it.
std::string unquoted(StringRef text) {
  if (!text.consume_front("\""))
    return text.str();
  std::string value;
  while (!text.empty() && text.front() != '"') {
    unsigned byte = static_cast<unsigned char>(text.front());
    size_t length = 1;
    if (text.size() > 1 && text.front() == '\\') {
      bool isOctal = !text.substr(1, 3).getAsInteger(8, byte);
      if (size_t control = StringRef("nrt").find(text[1]); !isOctal)
        byte = static_cast<unsigned char>(control == StringRef::npos ? text[1] : "\n\r\t"[control]);
      length = isOctal ? 4 : 2;
    }
    value += static_cast<char>(byte);
    text = text.substr(length);
  }
  return value;
}

// A message of protobuf's text format, which Bazel prints as one field a line.
struct TextMessage {
  StringRef name;
  std::vector<std::pair<StringRef, StringRef>> fields;
  std::vector<TextMessage> messages;

  std::vector<std::string> values(StringRef field) const {
    std::vector<std::string> found;
    for (auto [key, text] : fields)
      if (key == field)
        found.push_back(unquoted(text));
    return found;
  }

  std::string value(StringRef field) const {
    std::vector<std::string> found = values(field);
    return found.empty() ? "" : found.front();
  }

  auto parts(StringRef field) const {
    return llvm::make_filter_range(messages, [field](auto &one) { return one.name == field; });
  }
};

Expected<TextMessage> parseTextMessage(StringRef text) {
  // Bazel's messages nest four deep.
  constexpr size_t deepest = 32;
  std::vector<TextMessage> open(1);
  for (StringRef line : splitLines(text)) {
    line = line.trim();
    StringRef name = line.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    StringRef rest = line.drop_front(name.size());
    if (!name.empty() && rest == " {" && open.size() < deepest) {
      open.push_back({name});
    } else if (!name.empty() && open.size() > 1 && rest.consume_front(": ")) {
      open.back().fields.emplace_back(name, rest);
    } else if (line == "}" && open.size() > 1) {
      open[open.size() - 2].messages.push_back(std::move(open.back()));
      open.pop_back();
    } else if (!line.empty() && !line.starts_with("#")) {
      return fail("expected actions in protobuf's text format, and found '{}'",
                  line.take_front(100));
    }
  }
  if (open.size() > 1)
    return fail("expected actions in protobuf's text format, and found them cut short");
  return std::move(open.front());
}

std::string outputIn(ArrayRef<std::string> arguments) {
  for (const std::string &argument : arguments)
    if (auto option = asLinkerOption(argument); option && option->name == "out")
      return option->value.str();
  return "";
}

// Some versions print a link's arguments in full and its argument file as well; others only that.
BazelAction readAction(const TextMessage &message) {
  std::vector<std::string> printed = message.values("arguments");
  std::vector<std::string> inFile;
  for (const TextMessage &file : message.parts("param_files"))
    llvm::append_range(inFile, file.values("arguments"));
  std::set<StringRef> isInFile(inFile.begin(), inFile.end());
  bool isInFull = !outputIn(printed).empty();

  BazelAction action{.program = printed.empty() ? "" : printed.front()};
  for (StringRef argument : llvm::drop_begin(printed, printed.empty() ? 0 : 1)) {
    if (argument.starts_with("@") && argument.ends_with(".params")) {
      if (!isInFull)
        llvm::append_range(action.arguments, inFile);
      continue;
    }
    action.arguments.push_back(argument.str());
    if (!isInFile.contains(argument))
      action.outsideArgumentFile.push_back(argument.str());
  }
  for (const TextMessage &variable : message.parts("environment_variables"))
    action.environment.push_back(variable.value("key") + "=" + variable.value("value"));
  action.output = outputIn(action.arguments);
  return action;
}

// A file may declare several toolchains, each with its LIB before its linker.
std::string libInToolchainFile(StringRef text, StringRef linker) {
  size_t linkerAt = text.find(linker);
  for (StringRef key : {R"(key = "LIB", value = )", "msvc_env_lib = "}) {
    size_t at = text.take_front(linkerAt).rfind(key);
    if (at == StringRef::npos)
      at = text.find(key);
    if (at != StringRef::npos && linkerAt != StringRef::npos)
      return unquoted(text.substr(at + key.size()));
  }
  return "";
}

// Up to Bazel 4, aquery shows no environment. LIB is then in the toolchain that names the linker:
// one that Bazel has generated as a repository, or one at the top of the workspace.
std::string libOfToolchain(const BazelTree &tree, StringRef linker) {
  for (const std::string &holder : {externalFolder(tree), tree.workspace}) {
    for (const std::string &folder : namesInFolder(holder)) {
      for (StringRef name : {"cc_toolchain_config.bzl", "BUILD", "BUILD.bazel"}) {
        auto text =
            llvm::expectedToOptional(readTextBytes(joinPath(joinPath(holder, folder), name)));
        if (std::string lib = libInToolchainFile(text.value_or(""), linker); !lib.empty())
          return lib;
      }
    }
  }
  return "";
}

void supplyLib(const BazelTree &tree, MutableArrayRef<BazelAction> actions) {
  std::map<std::string, std::string> byLinker;
  for (BazelAction &action : actions) {
    if (action.output.empty() || !action.environment.empty())
      continue;
    auto [lib, isNew] = byLinker.try_emplace(action.program);
    if (isNew)
      lib->second = libOfToolchain(tree, action.program);
    if (!lib->second.empty())
      action.environment = {"LIB=" + lib->second};
  }
}

} // namespace

std::vector<std::string> BazelAction::words() const {
  std::vector<std::string> all{program};
  llvm::append_range(all, arguments);
  return all;
}

Expected<std::vector<BazelAction>> readActions(StringRef text) {
  TRY_SET(TextMessage graph, parseTextMessage(text));
  std::map<std::string, std::string> ruleKinds;
  for (const TextMessage &kind : graph.parts("rule_classes"))
    ruleKinds[kind.value("id")] = kind.value("name");
  std::map<std::string, std::pair<std::string, std::string>> targets;
  for (const TextMessage &target : graph.parts("targets"))
    targets[target.value("id")] = {target.value("label"), ruleKinds[target.value("rule_class_id")]};
  std::vector<BazelAction> actions;
  for (const TextMessage &message : graph.parts("actions")) {
    BazelAction &action = actions.emplace_back(readAction(message));
    std::tie(action.label, action.ruleKind) = targets[message.value("target_id")];
  }
  return actions;
}

Expected<std::vector<BazelAction>> queryActions(const BazelTree &tree, ArrayRef<std::string> flags,
                                                StringRef kinds, StringRef targets) {
  if (tree.workspace.empty())
    return fail("Bazel's workspace is gone");
  if (!hasBazel())
    return fail("`bazel` is not on PATH");
  BazelReleases releases = findBazelReleases(tree);
  TRY(releases.checkTheyAgree());
  // The build may have had a startup flag, without which Bazel would begin a new output base.
  std::vector<std::string> allFlags{"--output_base=" + outputBaseOf(tree)};
  llvm::append_range(allFlags, flags);
  std::vector<std::string> operands{"--output=textproto", "--include_param_files",
                                    "--noinclude_artifacts",
                                    fmt::format("mnemonic('{}',{})", kinds, targets)};
  TRY_SET(CommandResult result,
          runCommand(bazelCommand(tree.workspace, "aquery", allFlags, operands)));
  auto failWith = [&](const std::string &problem) {
    const std::string &found = releases.onPath;
    return fail("`bazel aquery {}` {}. defsmith knows Bazel 0.24 to {}, and this {}",
                operands.back(), problem, newestKnownBazel,
                found.empty() ? "one does not give its version" : "is " + found);
  };
  if (result.exitCode != 0)
    return failWith(fmt::format("failed: {}. Give the flags of the build, each as a --bazel-flag, "
                                "or one label with --target",
                                firstBazelError(result.errors)));
  Expected<std::vector<BazelAction>> actions = readActions(result.output);
  if (!actions)
    return failWith("gave no answer: " + llvm::toString(actions.takeError()));
  supplyLib(tree, *actions);
  return actions;
}

} // namespace defsmith
