#include "buildtree/bazel_command.h"

#include "support/text.h"

namespace defsmith {
namespace {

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
  std::vector<StringRef> lines = splitLines(errors.trim());
  if (errors.trim().empty())
    return "it printed no reason";
  auto error = llvm::find_if(lines, [](StringRef line) { return line.contains("ERROR"); });
  return (error == lines.end() ? lines.front() : *error).trim();
}

} // namespace defsmith
