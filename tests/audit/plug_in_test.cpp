// DLLs that a program loads at run time. Wine runs the program that loads them.

#include "shipped_folder.h"

namespace defsmith::test {
namespace {

// app.exe loads bin/plugins/tool.dll, which imports from the program and from kit.dll.
class PlugIn : public ShippedFolder {
public:
  PlugIn() {
    buildHost("host_bonus");
    buildDll("tool", R"(int kit_open(), host_bonus();
      extern "C" __declspec(dllexport) int go() { return kit_open() + host_bonus(); })",
             {"kit.lib", "app.lib"});
    ship({"tool.dll"}, "bin/plugins");
  }

  // With a flag of 8, the loader looks in the plug-in's own folder too.
  void buildHost(StringRef exported, int flag = 0) const {
    buildProgram("app",
                 fmt::format(R"(int kit_open();
      __declspec(dllexport) int {}() {{ return 2; }}
      extern "C" {{
      int GetFullPathNameA(const char *, int, char *, void *);
      void *LoadLibraryExA(const char *, void *, int);
      int (*GetProcAddress(void *, const char *))();
      }}
      char path[1000];
      int run() {{
        GetFullPathNameA("{}", 1000, path, nullptr);
        void *tool = LoadLibraryExA(path, nullptr, {});
        return tool && kit_open() ? GetProcAddress(tool, "go")() : 1;
      }})",
                             exported, path("bin/plugins/tool.dll"), flag),
                 {"kit.lib"});
    ship({"app.exe"});
  }
};

TEST_F(PlugIn, ImportsFromItsProgramAndFromTheProgramsFolder) {
  EXPECT_TRUE(exitsWith(0, auditBesideWine().result));
  EXPECT_THAT(mustSucceed(defsmith({"audit", "bin/plugins"})).output,
              HasSubstr("in the folder of a program elsewhere: bin/app.exe, bin/kit.dll."));
  EXPECT_THAT(defsmith({"imports", "bin/plugins/tool.dll"}).output,
              HasSubstr("bin/app.exe, 1 import"));

  buildHost("other_bonus");
  JsonReport report = auditBesideWine();
  EXPECT_THAT(findingsOf(report),
              ElementsAre("missing-import error ?host_bonus@@YAHXZ bin/plugins/tool.dll"));
  EXPECT_THAT(report.values("images", "path", "status", "fails"),
              ElementsAre("bin/plugins/tool.dll"));
}

TEST_F(PlugIn, OtherProgramsNearbyDoNotHideItsOwn) {
  buildDll(
      "tool",
      R"(int kit_open(); extern "C" __declspec(dllexport) int go() { return kit_open() + 2; })",
      {"kit.lib"});
  ship({"tool.dll"}, "bin/plugins");
  buildProgram("helper", "int run() { return 0; }");
  for (const char *folder : {"bin/plugins/more", "bin/plugins"}) {
    ship({"helper.exe"}, folder);
    EXPECT_THAT(findingsOf(auditBesideWine()), IsEmpty());
  }

  // As Qt lays a product out, here with an uninstaller on top and another product beside it.
  ship({"helper.exe"}, "all/product");
  ship({"tool.dll"}, "all/product/plugins/tools");
  ship({"app.exe", "kit.dll", "base.dll"}, "all/product/bin");
  for (const char *other : {"all/a", "all/z"})
    ship({"app.exe", "kit.dll", "base.dll"}, other);
  EXPECT_THAT(mustSucceed(defsmith({"audit", "all"})).output,
              HasSubstr("a program elsewhere: all/product/bin/kit.dll."));
}

TEST_F(PlugIn, FailsInAProgramOfAnotherName) {
  unship("bin/app.exe");
  write("bin/shop.exe", read("app.exe"));
  EXPECT_FALSE(runs("bin/shop.exe"));
  EXPECT_THAT(onlyFinding(audit({"bin"}), "advice"),
              HasSubstr("Rename or copy bin/shop.exe to app.exe"));
  unship("bin/shop.exe");
  unship("app.exe");
  EXPECT_THAT(audit({"bin"}).values("findings", "message"),
              testing::Contains(HasSubstr("so it is a plug-in of that program")));
}

TEST_F(PlugIn, GetsTheCopyThatItsProgramHasLoaded) {
  buildHost("host_bonus", 8);
  buildDll("helper", "__declspec(dllexport) int help() { return 42; }");
  buildDll("tool", R"(int help(); extern "C" __declspec(dllexport) int go() { return help(); })",
           {"helper.lib"});
  ship({"tool.dll", "helper.dll"}, "bin/plugins");
  JsonReport beside = auditBesideWine();
  EXPECT_TRUE(exitsWith(0, beside.result));
  EXPECT_THAT(at(*beside.root().get("notes"), "0"), HasSubstr("LOAD_WITH_ALTERED_SEARCH_PATH"));

  mustSucceed(linkDll("bin/plugins/base.dll", {"helper.obj"}));
  mustSucceed(linkDll("bin/plugins/tool.dll", {"tool.obj", "bin/plugins/base.lib"}));
  EXPECT_EQ(onlyFinding(auditBesideWine(), "chain"), "bin/plugins/tool.dll,bin/base.dll");
}

} // namespace
} // namespace defsmith::test
