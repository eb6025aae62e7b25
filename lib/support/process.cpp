#include "support/process.h"

#include "support/path.h"
#include "support/read_file.h"
#include "support/windows_api.h"
#include "support/write_file.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <cstdlib>

#ifndef _WIN32
extern "C" char **environ; // NOLINT(readability-redundant-declaration): no header must have it.
#endif

namespace defsmith {
namespace {

// LLVM can read one variable and replace them all, but cannot list them.
std::vector<std::string> currentEnvironment() {
  std::vector<std::string> variables;
#ifdef _WIN32
  (void)_wgetenv(L"PATH"); // The runtime fills _wenviron on first use.
  for (wchar_t **variable = _wenviron; variable && *variable; ++variable)
    llvm::convertWideToUTF8(*variable, variables.emplace_back());
#else
  for (char **variable = environ; *variable; ++variable)
    variables.emplace_back(*variable);
#endif
  return variables;
}

std::vector<std::string> environmentWith(ArrayRef<std::string> overrides) {
  std::vector<std::string> variables = currentEnvironment();
  for (StringRef setting : overrides) {
    std::string prefix = setting.split('=').first.str() + "=";
    llvm::erase_if(variables, [&](StringRef variable) {
      return onWindows ? variable.starts_with_insensitive(prefix) : variable.starts_with(prefix);
    });
    variables.push_back(setting.str());
  }
  return variables;
}

Expected<std::string> readOutput(StringRef path) {
  if (!pathExists(path))
    return "";
  TRY_SET(FileBytes bytes, copyFile(path));
  return bytes->getBuffer().str();
}

std::string quoteForShell(StringRef argument) {
  auto isPlain = [](char c) {
    return llvm::isAlnum(c) || StringRef("+,-./:=@_").contains(c) || (onWindows && c == '\\');
  };
  if (!argument.empty() && llvm::all_of(argument, isPlain))
    return argument.str();
  char quote = onWindows ? '"' : '\'';
  std::string quoted(1, quote);
  for (char c : argument)
    quoted += c != quote ? std::string(1, c) : onWindows ? "\\\"" : "'\\''";
  return quoted + quote;
}

} // namespace

Expected<CommandResult> runCommand(const Command &command) {
  const std::string &name = command.arguments.front();
  std::optional<std::string> found = findProgram(name);
  if (!found)
    return fail("{}: no such program", name);
  if (!command.folder.empty() && !isFolder(command.folder))
    return fail("{}: cannot enter the folder: there is no such folder", command.folder);
  Command resolved = command;
  resolved.arguments.front() = absolutePath(*found);
  resolved.environment = environmentWith(command.environment);

  TRY_SET(TemporaryFolder scratch, TemporaryFolder::create());
  std::string output = joinPath(scratch.path(), "output");
  std::string errors = joinPath(scratch.path(), "errors");
  CommandResult result;
  TRY_SET(result.exitCode, runProcess(resolved, output, errors));
  TRY_SET(result.output, readOutput(output));
  TRY_SET(result.errors, readOutput(errors));
  return result;
}

std::vector<std::string> searchPath() {
  std::string path = llvm::sys::Process::GetEnv("PATH").value_or("");
  llvm::SmallVector<StringRef> folders;
  StringRef(path).split(folders, llvm::sys::EnvPathSeparator, -1, /*KeepEmpty=*/false);
  for (StringRef &folder : folders)
    folder = folder.trim(onWindows ? "\"" : "");
  return {folders.begin(), folders.end()};
}

std::optional<std::string> findProgram(StringRef name, ArrayRef<StringRef> folders) {
  // Left to itself, Windows would look in the current folder first, which may hold anyone's files.
  std::vector<std::string> path = searchPath();
  std::vector<StringRef> onPath(path.begin(), path.end());
  if (folders.empty())
    folders = onPath;
  if (onWindows && folders.empty() && name == fileNameOf(name))
    return std::nullopt;
  // MSYS2 and npm install shell scripts with no extension, which Windows cannot start.
  if (onWindows && !llvm::sys::path::has_extension(name))
    for (StringRef extension : {".exe", ".cmd", ".bat"})
      if (std::optional<std::string> program = findProgram((name + extension).str(), folders))
        return program;
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(name, folders);
  if (!program || !llvm::sys::fs::can_execute(*program))
    return std::nullopt;
  return *program;
}

std::string displayCommand(ArrayRef<std::string> arguments) {
  return llvm::join(llvm::map_range(arguments, quoteForShell), " ");
}

} // namespace defsmith
