// Objects compiled with /GL: those that can be read give the answers of their ordinary twins, and
// no other gives exit 0.

#include "harness/json_report.h"
#include "harness/ltcg_writer.h"

namespace defsmith::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class WholeProgram : public WorkspaceTest {
protected:
  void compileBothSides() const {
    compile("lib.cpp", R"(
      namespace n { inline int copy() { return 1; } int f() { return copy(); } int v = 1;
                    __declspec(dllexport) int marked() { return 1; } }
      extern "C" { int c_function() { return 1; } int c_variable = 1; })");
    compile("app.cpp", R"(
      namespace n { int f(); __declspec(dllimport) extern int v; __declspec(dllimport) int marked(); }
      extern "C" { int c_function(); extern int c_variable; }
      extern "C" int start() { return n::f() + n::v + n::marked() + c_function() + c_variable; })");
  }

  // As a toolset that defsmith has not seen would write it.
  std::string opaqueTwinOf(StringRef object) const {
    LtcgWriter writer;
    writer.version = 20270101;
    return ltcgTwinOf(read(object), writer);
  }

  // lib.exe's index of `object`, in front of other bytes.
  void archiveInPlaceOf(const std::string &object, std::string bytes, StringRef library) const {
    std::string ordinary = read(object);
    ordinary.resize(std::max(ordinary.size(), bytes.size()));
    bytes.resize(ordinary.size());
    write("padded/" + object, ordinary);
    archive(library, {"padded/" + object});
    std::string whole = read(library);
    write(library, whole.replace(whole.find(ordinary), bytes.size(), bytes));
  }
};

TEST_F(WholeProgram, FixDefAndWhyAnswerForReleaseAsForDebug) {
  for (Machine target : {Machine::X64, Machine::X86}) {
    machine = target;
    compileBothSides();
    archive("debug/kit.lib", {"lib.obj"});
    archiveInPlaceOf("lib.obj", ltcgTwinOf(read("lib.obj")), "release/kit.lib");
    for (const std::string &name : Strings{"lib.obj", "app.obj"}) {
      write("debug/" + name, read(name));
      write("release/" + name, ltcgTwinOf(read(name)));
    }
    for (const char *library : {"lib.obj", "kit.lib"}) {
      auto answers = [&](const std::string &folder) {
        Strings files{"--consumer", folder + "/app.obj", "--library", folder + "/" + library};
        Strings all;
        for (const Strings &command : {Strings{"fix", "--def", "x.def", "--dry-run"},
                                       Strings{"why", "n::marked"}, Strings{"why", "n::copy"}}) {
          JsonReport report(*this, command + files);
          all = all + report.findingIds() + Strings{std::to_string(report.result.exitCode)};
          for (const char *key : {"name", "verdict", "kind", "inferred"})
            all = all + report.values("symbols", key);
        }
        return all + Strings{mustSucceed(defsmith({"def", "--all", files[2], files[3]})).output};
      };
      EXPECT_EQ(answers("release"), answers("debug")) << library;
    }
    defsmith({"fix", "--consumer", "release/app.obj", "--library", "release/lib.obj", "--def",
              "release/kit.def"});
    mustSucceed(linkDll("kit.dll", {"lib.obj", "/def:release/kit.def"}));
    EXPECT_THAT(linkProgram("app.exe", {"app.obj", "kit.lib"}).errors,
                testing::AllOf(HasSubstr("c_variable"), Not(HasSubstr("n::"))));
    write("release/kit.def", "");
  }
}

TEST_F(WholeProgram, RepairKeepsThePlainNameOfACxxFunction) {
  compile("lib.cpp", "void Matrices(long *, long) {}");
  write("gl.obj", ltcgTwinOf(read("lib.obj")));
  write("x.def", "EXPORTS\n Matrices\n");
  mustSucceed(linkDll("x.dll", {"lib.obj", "/def:x.def"}));
  mustSucceed(defsmith({"fix", "--library", "gl.obj", "--def", "x.def", "--repair"}));
  EXPECT_EQ(read("x.def"), "EXPORTS\n Matrices\n");
}

TEST_F(WholeProgram, OpaqueObjectsOnBothSidesAreUnverified) {
  compileBothSides();
  write("gl-app.obj", opaqueTwinOf("app.obj"));
  write("gl-lib.obj", opaqueTwinOf("lib.obj"));
  for (const Strings &arguments :
       {Strings{"fix", "--consumer", "gl-app.obj", "--library", "gl-lib.obj", "--def", "x.def"},
        Strings{"fix", "gl-app.obj", "gl-lib.obj"}}) {
    CommandResult result = defsmith(arguments);
    EXPECT_TRUE(exitsWith(1, result));
    EXPECT_THAT(result.output, HasSubstr("unverified: the /GL code of gl-app.obj"));
    EXPECT_THAT(result.output, HasSubstr("20270101"));
  }
}

TEST_F(WholeProgram, AnOpaqueConsumerNeedsWhatTheLibraryAloneDefines) {
  compileBothSides();
  compile("few.cpp", R"(namespace n { int f(), copy(), declared(); } extern "C" int c_variable;
                        int start() { return n::f() + n::copy() + n::declared() + c_variable; })");
  write("gl.obj", opaqueTwinOf("few.obj"));
  JsonReport report(*this,
                    {"fix", "--consumer", "gl.obj", "--library", "lib.obj", "--def", "x.def"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_EQ(read("x.def"), "EXPORTS\n    ?f@n@@YAHXZ\n    c_variable DATA\n");
  EXPECT_THAT(report.values("symbols", "inferred"), ElementsAre("true", "true"));
  EXPECT_THAT(report.findingIds(), ElementsAre("unreadable-member"));
}

TEST_F(WholeProgram, AnOpaqueArchiveSpeaksThroughItsIndex) {
  compileBothSides();
  archiveInPlaceOf("lib.obj", opaqueTwinOf("lib.obj"), "gl.lib");
  JsonReport report(*this,
                    {"fix", "--consumer", "app.obj", "--library", "gl.lib", "--def", "x.def"});
  EXPECT_EQ(read("x.def"), "EXPORTS\n    ?f@n@@YAHXZ\n    ?marked@n@@YAHXZ\n    ?v@n@@3HA DATA\n"
                           "    c_function\n");
  EXPECT_EQ(report.field("?v@", "kind_from_mangling"), "true");
  EXPECT_EQ(report.verdictOf("c_variable"), "unverified");
}

TEST_F(WholeProgram, RepairRemovesNothingOnTheWordOfAnOpaqueObject) {
  compileBothSides();
  write("gl.obj", opaqueTwinOf("lib.obj"));
  constexpr StringRef list = "EXPORTS\n ?f@n@@YAHXZ\n f\n absent\n";
  write("x.def", list);
  JsonReport report(
      *this, {"fix", "--consumer", "app.obj", "--library", "gl.obj", "--def", "x.def", "--repair"});
  EXPECT_THAT(report.findingIds(), Contains("unreadable-member"));
  EXPECT_THAT(report.values("findings", "message", "id", "stale-entry"), IsEmpty());
  EXPECT_EQ(report.verdictOf("?f@"), "unverified");
  EXPECT_EQ(read("x.def"), list);
}

} // namespace
} // namespace defsmith::test
