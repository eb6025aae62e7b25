// A program with its DLLs, as the tests of whole folders ship it.

#pragma once

#include "fixture.h"

#include <llvm/Support/FileSystem.h>

namespace defsmith::test {

/// bin/app.exe imports kit.dll, which imports base.dll. It calls all that it imports and exits with
/// 42, because Wine starts a program that lacks an imported name, and stops it only at the call.
class ShippedFolder : public AuditTest {
public:
  ShippedFolder() {
    buildBase("int base_size(int) { return 40; }");
    buildDll("kit",
             "int base_size(int); __declspec(dllexport) int kit_open() { return base_size(0); }",
             {"base.lib"});
    buildProgram("app", "int kit_open(); int run() { return kit_open() + 2; }", {"kit.lib"});
    ship({"app.exe", "kit.dll", "base.dll"});
  }

  void buildBase(const std::string &definition) const {
    buildDll("base", "__declspec(dllexport) " + definition);
  }

  /// Links `stem`.dll and `stem`.lib.
  void buildDll(const std::string &stem, StringRef code, const Strings &arguments = {}) const {
    compile(stem + ".cpp", code);
    mustSucceed(linkDll(stem + ".dll", Strings{stem + ".obj"} + arguments));
  }

  /// Links `stem`.exe, which exits with what `int run()` returns.
  void buildProgram(const std::string &stem, const std::string &code,
                    const Strings &arguments = {}) const {
    compile(stem + ".cpp", code + R"(
      extern "C" { void ExitProcess(int); void start() { ExitProcess(run()); } })");
    writeImportLibrary("kernel32.dll", "ExitProcess\nLoadLibraryExA\nGetProcAddress\n"
                                       "GetFullPathNameA\n");
    mustSucceed(linkProgram(stem + ".exe", Strings{stem + ".obj", "kernel32.lib"} + arguments));
  }

  /// For a DLL that need not exist: a.dll gives a.lib.
  void writeImportLibrary(const std::string &dll, const std::string &entries) const {
    write("imports.def", fmt::format("LIBRARY {}\nEXPORTS\n{}", dll, entries));
    mustSucceed(
        run({llvmTool("llvm-lib"), "/def:imports.def", "/machine:" + machineName(machine).str(),
             "/out:" + withExtension(dll, "lib")}));
  }

  void ship(const Strings &files, StringRef folder = "bin") const {
    for (const std::string &file : files)
      write(joinPath(folder, fileNameOf(file)), read(file));
  }

  void unship(StringRef file) const { ASSERT_FALSE(llvm::sys::fs::remove(path(file), false)); }

  /// From an empty folder, since the loader searches the current one too.
  bool runs(const std::string &program = "bin/app.exe") const {
    Workspace elsewhere;
    elsewhere.commonEnvironment = commonEnvironment;
    return elsewhere.runWindows({path(program)}).exitCode == 42;
  }

  /// Audits bin, and checks that the exit code agrees with whether the program runs.
  JsonReport auditBesideWine(const Strings &arguments = {}) const {
    JsonReport report = audit(Strings{"bin"} + arguments);
    EXPECT_TRUE(exitsWith(runs() ? 0 : 1, report.result));
    return report;
  }
};

/// A field of the one finding.
inline std::string onlyFinding(const JsonReport &report, StringRef key) {
  Strings values = report.values("findings", key);
  return values.size() == 1 ? values.front() : "not one finding: " + report.result.output;
}

} // namespace defsmith::test
