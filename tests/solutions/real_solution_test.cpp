// A solution as Visual Studio 2015 left it: npm's registry-js.

#include "buildtree/build.h"
#include "harness/json_report.h"

namespace defsmith::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

class RealMaterial : public WorkspaceTest {
protected:
  LinkCommand readLink() const {
    Build build = valueOf(readBuild(path("build/binding.sln"), {}));
    EXPECT_EQ(build.configuration, "Release|x64");
    EXPECT_EQ(build.steps.size(), 1U);
    EXPECT_EQ(build.steps.at(0).kind, ModuleKind::Dll);
    findInputs(build.steps[0].command);
    return build.steps[0].command;
  }

  static std::set<std::string> librariesOf(const LinkCommand &link) {
    std::set<std::string> names;
    for (StringRef name : link.librariesNotFound)
      names.insert(name.substr(name.rfind('\\') + 1).lower());
    return names;
  }
};

TEST_F(RealMaterial, RegistryJsIsDiscoveredWithItsRecordsWholeAndEmptied) {
  REQUIRE_MATERIAL("registry-js");
  mustSucceed(run({"cp", "-Rp", material("registry-js/build"), "."}));
  std::string objects = "build/Release/obj/registry/";
  LinkCommand recorded = readLink();
  JsonReport ofRecord(*this, {"fix"});
  write(objects + "registry.tlog/link.command.1.tlog", "\xFF\xFE");
  write(objects + "registry.tlog/unsuccessfulbuild", "");
  LinkCommand evaluated = readLink();
  JsonReport ofProject(*this, {"fix"});

  EXPECT_THAT(recorded.source, EndsWith("link.command.1.tlog"));
  EXPECT_THAT(evaluated.source, EndsWith("registry.vcxproj"));
  EXPECT_EQ(librariesOf(evaluated), librariesOf(recorded));
  EXPECT_EQ(librariesOf(recorded).size(), 13U);
  for (const LinkCommand &link : {recorded, evaluated}) {
    EXPECT_EQ(link.output, path("build/Release/registry.node"));
    EXPECT_EQ(link.machine, Machine::X64);
    EXPECT_EQ(link.tools->toolset, "v140");
    EXPECT_THAT(link.inputs,
                ElementsAre(testing::FieldsAre(path(objects + "main.obj"), false),
                            testing::FieldsAre(path(objects + "win_delay_load_hook.obj"), false)));
    EXPECT_THAT(link.arguments, Contains("/DELAYLOAD:node.exe"));
  }

  // node.lib is on its builder's machine, so nothing here can say that the link succeeds.
  for (const JsonReport *report : {&ofRecord, &ofProject}) {
    EXPECT_TRUE(exitsWith(1, report->result));
    EXPECT_THAT(report->values("links", "status"), ElementsAre("unknown"));
    EXPECT_THAT(report->values("findings", "message"), Contains(HasSubstr("node.lib")));
    EXPECT_EQ(report->verdictOf("??1HandleScope@v8@@QEAA@XZ"), "unverified");
  }
}

} // namespace
} // namespace defsmith::test
