#include "harness/workspace.h"

#include "support/read_file.h"
#include "symbol/decoration.h"
#include "symbol/demangle.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace defsmith::test {
namespace {

Strings linesOf(StringRef text) {
  Strings lines;
  for (StringRef line : splitLines(text))
    if (!line.trim().empty())
      lines.push_back(line.trim().str());
  return lines;
}

// Deliberately not defsmith's own test: a stand-in that followed it would hide its mistakes.
bool belongsToRuntime(StringRef name) {
  if (!isMsvcMangled(name))
    return !name.contains("Absl");
  static const llvm::Regex runtime(
      "^(std::|__gnu_cxx::|__cxxabiv1::|type_info::|operator |terminate$)");
  return runtime.match(qualifiedName(name));
}

// Tests run side by side, and Wine cannot create one prefix from two processes.
Strings wineEnvironment(const Workspace &workspace) {
  Strings environment{"WINEPREFIX=" + cachePath("wine"), "WINEDEBUG=-all", "LC_ALL=C.UTF-8",
                      "WINEDLLOVERRIDES=mscoree,mshtml=;winedbg.exe,winemenubuilder.exe=d"};
  (void)llvm::sys::fs::create_directories(cachePath(""));
  mustSucceed(workspace.run({"flock", "--close", cachePath("wine.lock"), "sh", "-c",
                             R"([ -e "$0" ] || { wine wineboot --init && touch "$0"; })",
                             cachePath("wine/ready")},
                            environment));
  // Debian's server ends with its last program, and resets one that starts at that moment. This one
  // waits half a minute. The command fails, harmlessly, if a server is running.
  workspace.run({"wineserver", "-p30"}, environment);
  return environment;
}

} // namespace

Strings operator+(Strings first, const Strings &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

testing::AssertionResult exitsWith(int code, const CommandResult &result) {
  auto verdict =
      result.exitCode == code ? testing::AssertionSuccess() : testing::AssertionFailure();
  return verdict << "exit code " << result.exitCode << "\n" << result.output << result.errors;
}

CommandResult mustSucceed(CommandResult result) {
  if (result.exitCode != 0)
    throw std::runtime_error(exitsWith(0, result).message());
  return result;
}

Strings standardLibraryFlags() {
  static const Strings flags =
      linesOf(mustSucceed(valueOf(runCommand({{sourcePath("scripts/msvc-abi-flags")}}))).output);
  return flags;
}

std::string kernel32Library() {
  Command ask{{"x86_64-w64-mingw32-g++-posix", "-print-file-name=libkernel32.a"}};
  return linesOf(mustSucceed(valueOf(runCommand(ask))).output).front();
}

Workspace::Workspace() : folder(valueOf(TemporaryFolder::create())) {}

std::string Workspace::path(StringRef name) const {
  return name.empty() ? folder.path() : joinPath(folder.path(), name);
}

void Workspace::write(StringRef name, StringRef bytes) const {
  if (Error error = replaceFile(path(name), bytes))
    throw std::runtime_error(llvm::toString(std::move(error)));
}

std::string Workspace::read(StringRef name) const {
  return valueOf(copyFile(path(name)))->getBuffer().str();
}

void Workspace::copyIn(StringRef source, StringRef name) const {
  if (!isFolder(source)) {
    write(name, read(source));
    return;
  }
  for (StringRef file : valueOf(filesBelow(source)))
    write(joinPath(name, file.drop_front(source.size()).ltrim("/\\")), read(file));
}

std::map<std::string, std::string> Workspace::snapshot() const {
  std::map<std::string, std::string> files;
  for (const std::string &file : valueOf(filesBelow(path())))
    files[file] = read(file);
  return files;
}

CommandResult Workspace::run(const Strings &arguments, const Strings &environment) const {
  return valueOf(runCommand(
      {.arguments = arguments, .folder = path(), .environment = commonEnvironment + environment}));
}

CommandResult Workspace::defsmith(const Strings &arguments) const {
  CommandResult result = run(Strings{defsmithProgram()} + arguments);
  transcript += result.output + result.errors;
  return result;
}

void Workspace::compile(StringRef source, StringRef code, const Strings &flags) const {
  write(source, code);
  mustSucceed(run(Strings{llvmTool("clang-cl"), "--target=" + targetTriple(machine).str(), "/c",
                          "/GS-", "/GR-", "/Zl", "/Fo" + withExtension(source, "obj")} +
                  flags + Strings{"--", source.str()}));
}

void Workspace::compileWithStandardLibrary(StringRef source, StringRef code,
                                           const Strings &flags) const {
  write(source, code);
  mustSucceed(run(Strings{llvmTool("clang++")} + standardLibraryFlags() + flags +
                  Strings{"-c", source.str(), "-o", withExtension(source, "obj")}));
}

void Workspace::archive(StringRef library, const Strings &objects) const {
  (void)llvm::sys::fs::create_directories(parentOf(path(library)));
  mustSucceed(run(Strings{llvmTool("llvm-lib"), "/out:" + library.str()} + objects));
}

CommandResult Workspace::linkDll(StringRef dll, const Strings &arguments) const {
  (void)llvm::sys::fs::create_directories(parentOf(path(dll)));
  return run(Strings{llvmTool("lld-link"), "/dll", "/noentry", "/nodefaultlib", "/out:" + dll.str(),
                     "/machine:" + machineName(machine).str(),
                     "/implib:" + withExtension(dll, "lib")} +
             arguments);
}

CommandResult Workspace::linkProgram(StringRef program, const Strings &arguments) const {
  return run(Strings{llvmTool("lld-link"), "/entry:start", "/subsystem:console", "/nodefaultlib",
                     "/machine:" + machineName(machine).str(), "/out:" + program.str()} +
             arguments);
}

CommandResult Workspace::runWindows(const Strings &arguments) const {
  if (onWindows)
    return run(Strings{path(arguments.front())} + Strings(arguments.begin() + 1, arguments.end()));
  return run(Strings{"wine"} + arguments, wineEnvironment(*this));
}

std::set<std::string> Workspace::externalNames(StringRef option, const Strings &files) const {
  Strings command{llvmTool("llvm-nm"), "--extern-only", "--format=just-symbols", option.str()};
  std::set<std::string> names;
  for (std::string &line : linesOf(mustSucceed(run(command + files)).output))
    if (!StringRef(line).ends_with(":"))
      names.insert(std::move(line));
  return names;
}

void Workspace::writeRuntimeStandIn(StringRef library, const Strings &objects) const {
  std::set<std::string> defined = externalNames("--defined-only", objects);
  std::set<std::string> names;
  for (StringRef name : externalNames("--undefined-only", objects)) {
    consumeImportPrefix(name);
    if (!defined.contains(name.str()) && belongsToRuntime(name))
      names.insert(name.str());
  }
  std::string list = withExtension(library, "def");
  write(list, "LIBRARY runtime.dll\nEXPORTS\n" + llvm::join(names, "\n") + "\n");
  mustSucceed(run({llvmTool("llvm-lib"), "/machine:" + machineName(machine).str(), "/def:" + list,
                   "/out:" + library.str()}));
}

} // namespace defsmith::test
