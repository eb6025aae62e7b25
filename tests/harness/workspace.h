// A scratch folder in which a test compiles, links and runs Windows programs with the real tools.
// Steps that only set a test up throw if they fail, which fails the test with the tool's words.

#pragma once

#include "harness/locations.h"
#include "support/path.h"
#include "support/process.h"
#include "support/write_file.h"
#include "symbol/machine.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>

namespace defsmith::test {

using Strings = std::vector<std::string>;

Strings operator+(Strings first, const Strings &second);

template <typename T>
T valueOf(Expected<T> result) {
  if (!result)
    throw std::runtime_error(llvm::toString(result.takeError()));
  return std::move(*result);
}

/// The message of a result that should have failed, or "(no error)".
template <typename T>
std::string errorOf(Expected<T> result) {
  return result ? "(no error)" : llvm::toString(result.takeError());
}

/// For EXPECT_TRUE: on a wrong exit code, shows all that the program printed.
testing::AssertionResult exitsWith(int code, const CommandResult &result);

/// Throws unless the program exited with 0.
CommandResult mustSucceed(CommandResult result);

/// clang++ flags that compile the standard library's users to x64 MSVC-ABI objects.
Strings standardLibraryFlags();

/// MinGW's x64 import library for kernel32.
std::string kernel32Library();

class Workspace {
public:
  Workspace();

  std::string path(StringRef name = {}) const;
  /// Creates the folders on the way.
  void write(StringRef name, StringRef bytes) const;
  std::string read(StringRef name) const;
  bool exists(StringRef name) const { return pathExists(path(name)); }
  /// Copies a file or folder in from outside, following links.
  void copyIn(StringRef source, StringRef name) const;
  /// Every file's name and bytes, to show that nothing was written.
  std::map<std::string, std::string> snapshot() const;

  CommandResult run(const Strings &arguments, const Strings &environment = {}) const;
  CommandResult defsmith(const Strings &arguments) const;

  /// Writes `code` to `source` and compiles it with clang-cl and no runtime: a.cpp gives a.obj.
  void compile(StringRef source, StringRef code, const Strings &flags = {}) const;
  /// The same with the standard library; `flags` are clang++'s. The object links but cannot run.
  void compileWithStandardLibrary(StringRef source, StringRef code,
                                  const Strings &flags = {}) const;
  void archive(StringRef library, const Strings &objects) const;

  /// Links a.dll and a.lib with no runtime.
  CommandResult linkDll(StringRef dll, const Strings &arguments) const;
  /// Links a program that starts at `extern "C" int start()` and exits with what that returns.
  CommandResult linkProgram(StringRef program, const Strings &arguments) const;
  /// Runs a Windows program: under Wine, unless this is Windows. The exit code has eight bits.
  CommandResult runWindows(const Strings &arguments) const;

  /// Names as llvm-nm lists them: `option` is "--defined-only" or "--undefined-only".
  std::set<std::string> externalNames(StringRef option, const Strings &files) const;

  /// Writes an import library for the runtime's names that `objects` need, and for no others.
  void writeRuntimeStandIn(StringRef library, const Strings &objects) const;

  /// The target of compile and of the links.
  Machine machine = Machine::X64;
  /// `NAME=value` pairs for every program that `run` starts.
  Strings commonEnvironment;
  /// All that `defsmith` has printed.
  mutable std::string transcript;

private:
  TemporaryFolder folder;
};

/// The fixture of tests that need a workspace.
class WorkspaceTest : public testing::Test, public Workspace {};

} // namespace defsmith::test
