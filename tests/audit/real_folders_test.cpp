// Folders of real images, with llvm-readobj as an independent reader of their imports.

#include "fixture.h"
#include "support/text.h"

namespace defsmith::test {
namespace {

/// "path binding dll name", for each import.
using Imports = std::multiset<std::string>;

const char *const wineFolder = "/usr/lib/x86_64-linux-gnu/wine/x86_64-windows";

class RealFolder : public AuditTest {
public:
  Imports importsByReadobj(const Strings &images) const {
    std::string dump =
        mustSucceed(run(Strings{llvmTool("llvm-readobj"), "--coff-imports"} + images)).output;
    Imports imports;
    StringRef file;
    StringRef binding;
    std::string dll;
    for (StringRef line : splitLines(dump)) {
      if (line.starts_with("Import {") || line.starts_with("DelayImport {"))
        binding = line.starts_with("Delay") ? "delay" : "load";
      line = line.trim();
      if (line.consume_front("File: "))
        file = line;
      else if (line.consume_front("Name: "))
        dll = line.lower();
      else if (line.consume_front("Symbol: ")) {
        // The number is the ordinal where there is no name, and else a hint.
        auto [name, number] = line.drop_back().rsplit(" (");
        imports.insert(fmt::format("{} {} {} {}", file, binding, dll,
                                   name.empty() ? "#" + number.str() : name.str()));
      }
    }
    return imports;
  }

  static Imports importsIn(const JsonReport &report) {
    Imports imports;
    llvm::StringSet<> seen;
    for (const llvm::json::Value &image : *report.root().getArray("images")) {
      if (at(image, "given") != "true" || !seen.insert(at(image, "path")).second)
        continue;
      for (const llvm::json::Value &use : *image.getAsObject()->getArray("imports"))
        for (const llvm::json::Value &name : *use.getAsObject()->getArray("names"))
          if (at(use, "binding") != "forward")
            imports.insert(fmt::format("{} {} {} {}", at(image, "path"), at(use, "binding"),
                                       StringRef(at(use, "dll")).lower(), *name.getAsString()));
    }
    return imports;
  }

  void expectSound(const Strings &arguments, const Strings &images) const {
    JsonReport report = audit(arguments);
    EXPECT_EQ(report.result.exitCode, 0);
    EXPECT_THAT(report.values("findings", "message", "severity", "error"), IsEmpty());
    EXPECT_EQ(summaryOf(report, "images"), std::to_string(images.size()));
    EXPECT_EQ(summaryOf(report, "failing"), "0");
    Imports theirs = importsByReadobj(images);
    EXPECT_GT(theirs.size(), 100U);
    EXPECT_TRUE(importsIn(report) == theirs);
  }
};

TEST_F(RealFolder, PackagesThatMsvcBuilt) {
  for (const char *package : {"koffi", "libnut", "node-x64", "node-x86", "registry-js"}) {
    SCOPED_TRACE(package);
    REQUIRE_OR_SKIP(pathExists(material(package)),
                    "needs the material: run scripts/fetch-material");
    Strings images = valueOf(filesBelow(material(package)));
    llvm::erase_if(images, [&](const std::string &file) { return !read(file).starts_with("MZ"); });
    expectSound({material(package)}, images);
  }
}

TEST_F(RealFolder, NodeServesItsPlugIns) {
  REQUIRE_MATERIAL("libnut");
  JsonReport report = audit({material("libnut"), material("koffi/build/koffi/win32_x64"),
                             "--search", material("node-x64/bin")});
  EXPECT_THAT(findingsOf(report), IsEmpty());
  EXPECT_THAT(report.values("images", "path", "kind", "program"),
              testing::AllOf(Not(IsEmpty()), testing::Each(material("node-x64/bin/node.exe"))));
}

TEST_F(RealFolder, WinesOwnDlls) {
  REQUIRE_OR_SKIP(pathExists(wineFolder), "needs Debian's Wine");
  Strings images = valueOf(filesBelow(wineFolder));
  EXPECT_GT(images.size(), 600U);
  expectSound({wineFolder}, images);
  // This way the names that they import from kernel32.dll and its like are checked too.
  expectSound({wineFolder, "--search", wineFolder}, images);
}

TEST_F(RealFolder, ASystemFolderInTheSearchPathHasItsNamesChecked) {
  REQUIRE_OR_SKIP(pathExists(wineFolder), "needs Debian's Wine");
  write("kernel32.def", "LIBRARY kernel32.dll\nEXPORTS\nHeapAlloc\nNoSuchFunction\n");
  mustSucceed(
      run({llvmTool("llvm-lib"), "/def:kernel32.def", "/machine:x64", "/out:kernel32.lib"}));
  compile(
      "app.c",
      "int HeapAlloc(), NoSuchFunction(); int start() { return NoSuchFunction() + HeapAlloc(); }");
  mustSucceed(linkProgram("app.exe", {"app.obj", "kernel32.lib"}));
  EXPECT_THAT(mustSucceed(defsmith({"audit", "app.exe"})).output,
              HasSubstr("from Windows' own DLLs were not checked"));
  EXPECT_THAT(findingsOf(audit({"app.exe", "--search", wineFolder})),
              ElementsAre("missing-import error NoSuchFunction app.exe"));
}

} // namespace
} // namespace defsmith::test
