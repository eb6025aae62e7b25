// The fixture of the tests that run defsmith.exe under Wine.

#pragma once

#include "fix/shapes.h"
#include "support/text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>

#include <algorithm>

namespace defsmith::test {

namespace fs = llvm::sys::fs;

inline std::string setting(StringRef name) {
  if (std::optional<std::string> value = llvm::sys::Process::GetEnv(name))
    return *value;
  throw std::runtime_error(name.str() + " is not set: scripts/cross-windows runs these tests");
}

inline std::string backslashed(std::string path) {
  std::ranges::replace(path, '/', '\\');
  return path;
}

inline std::string onDrive(const std::string &path) { return "W:\\" + backslashed(path); }

// The workspace is drive W:.
class Wine : public Shapes {
protected:
  void SetUp() override {
    drive = setting("WINEPREFIX") + "/dosdevices/w:";
    (void)fs::remove(drive);
    ASSERT_FALSE(fs::create_link(path(), drive));
    build();
  }

  void TearDown() override { (void)fs::remove(drive); }

  CommandResult defsmithWith(const Strings &environment, const Strings &arguments) const {
    return run(Strings{defsmithProgram()} + arguments,
               environment + Strings{"STAND_IN_RECORD=W:\\record.txt"});
  }

  // For the variables that Wine sets itself, whatever the host's environment says.
  CommandResult defsmithFromCmd(StringRef name, const std::string &value, const Strings &arguments,
                                const Strings &environment = {}) const {
    write("run.cmd", fmt::format("@set \"{}=%VALUE%\"\r\n@\"%PROGRAM%\" {}\r\n", name,
                                 displayCommand(arguments)));
    std::string program = "Z:" + backslashed(setting("DEFSMITH_CROSS_BUILD") + "/bin/defsmith.exe");
    return run({"wine", "cmd", "/c", "run.cmd"},
               environment + Strings{"VALUE=" + value, "PROGRAM=" + program,
                                     "STAND_IN_RECORD=W:\\record.txt"});
  }

  void moveBuildTo(const std::string &folder) const {
    ASSERT_FALSE(fs::create_directories(path(folder)));
    for (StringRef name : {"lib", "out", "link.rsp", "shapes.def"})
      ASSERT_FALSE(fs::rename(path(name), joinPath(path(folder), name)));
    copyIn(path("app.obj"), folder + "/app.obj");
  }

  static Strings fixIn(const std::string &prefix) {
    return {"fix",   "--consumer",          prefix + "app.obj", "--library", prefix + "link.rsp",
            "--def", prefix + "shapes.def", "--relink"};
  }

  testing::AssertionResult isCuredIn(const std::string &folder) const {
    copyIn(path(folder + "/out"), "cured");
    return linksAndRuns("cured");
  }

  // With `says`, the program prints that and links nothing.
  void placeStandIn(const std::string &name, StringRef says = {}) const {
    copyIn(setting("DEFSMITH_CROSS_BUILD") + "/stand-in/lld-link.exe", name);
    if (!says.empty())
      write(name + ".says", says);
  }

  Strings recorded(const std::string &kind) const {
    Strings values;
    std::string record = exists("record.txt") ? read("record.txt") : "";
    for (StringRef line : splitLines(record))
      if (line.consume_front(kind + " "))
        values.push_back(line.rtrim('\n').str());
    return values;
  }

  // Through util-linux's script, which gives the program a terminal. Wine makes that a console.
  std::string onConsole(const Strings &arguments, const Strings &environment = {}) const {
    std::string command =
        "stty cols 300 rows 50; " + displayCommand(Strings{defsmithProgram()} + arguments);
    return run({"script", "--quiet", "--command", command, "/dev/null"}, environment).output;
  }

  const Strings relink = fix + Strings{"--relink"};
  std::string drive;
};

} // namespace defsmith::test
