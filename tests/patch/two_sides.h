// A DLL and a program, each of one source that includes include/kit.h.

#pragma once

#include "harness/json_report.h"

namespace defsmith::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Defines a macro as a library does that builds with `define`.
inline std::string exportMacro(StringRef name, StringRef define) {
  return fmt::format("#ifdef {1}\n#define {0} __declspec(dllexport)\n#else\n"
                     "#define {0} __declspec(dllimport)\n#endif\n",
                     name, define);
}

class TwoSides : public WorkspaceTest {
protected:
  /// `use` must have a function `start`.
  void build(const std::string &header, const std::string &library, const std::string &use) const {
    write("include/kit.h", header);
    write("kit" + extension, "#include \"kit.h\"\n" + library);
    write("app" + extension, "#include \"kit.h\"\n" + use);
    compileBoth();
  }

  void compileBoth(const Strings &flags = {}) const {
    compile("kit" + extension, read("kit" + extension),
            flags + Strings{"/Iinclude", "/Dkit_EXPORTS"});
    compile("app" + extension, read("app" + extension), flags + Strings{"/Iinclude"});
  }

  JsonReport patch(const Strings &more = {}) const {
    return {*this, Strings{"patch", "--consumer", "app.obj", "--library", "kit.obj", "--apply",
                           "--header", "include"} +
                       more};
  }

  /// Compiles both sides again, and gives the program's exit code; -1 if a link fails.
  int rebuildAndRun() const {
    compileBoth();
    bool links = linkDll("kit.dll", {"kit.obj"}).exitCode == 0 &&
                 linkProgram("app.exe", {"app.obj", "kit.lib"}).exitCode == 0;
    return links ? runWindows({"app.exe"}).exitCode : -1;
  }

  std::string extension = ".cpp";
};

} // namespace defsmith::test
