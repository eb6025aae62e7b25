// The records here are laid out as Visual Studio's own: UTF-16, paths in upper case and on a drive
// that is not this machine's, and the objects run together at the end of the command line.

#include "buildtree/tlog.h"
#include "harness/json_report.h"
#include "support/text.h"

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr StringRef libraryTlog = "moved/Kit/x64/Debug/Kit.tlog/link.command.1.tlog";
constexpr StringRef consumerTlog = "moved/App/x64/Debug/App.tlog/link.command.1.tlog";
constexpr StringRef libraryRecord =
    R"(^C:\MY WORK\KIT\X64\DEBUG\CLOSE.OBJ|C:\MY WORK\KIT\X64\DEBUG\OPEN.OBJ)"
    "\r\n"
    R"(/OUT:"C:\MY WORK\X64\DEBUG\KIT.DLL" /INCREMENTAL /NOLOGO /DEF:"KIT.DEF" /NOENTRY )"
    R"(/NODEFAULTLIB /TLBID:1 /IMPLIB:"C:\MY WORK\X64\DEBUG\KIT.LIB" /MACHINE:X64 /DLL )"
    R"(X64\DEBUG\CLOSE.OBJX64\DEBUG\OPEN.OBJ)"
    "\r\n";
constexpr StringRef consumerRecord =
    R"(^C:\MY WORK\APP\X64\DEBUG\MAIN.OBJ|C:\MY WORK\X64\DEBUG\KIT.LIB)"
    "\r\n"
    R"(/OUT:"C:\MY WORK\X64\DEBUG\APP.EXE" /LIBPATH:"C:\MY WORK\THIRD" EXTRA.LIB KERNEL32.LIB )"
    R"("D:\SDK\GONE.LIB" X64\DEBUG\MAIN.OBJ)"
    "\r\n"
    R"("C:\MY WORK\X64\DEBUG\KIT.LIB")"
    "\r\n";

class Tlogs : public WorkspaceTest {
protected:
  Tlogs() {
    compile("moved/Kit/x64/Debug/Open.cpp", "namespace kit { int Open() { return 40; } }");
    compile("moved/Kit/x64/Debug/Close.cpp", "namespace kit { int Close() { return 0; } }");
    write("moved/Kit/Kit.def", "EXPORTS\n?Close@kit@@YAHXZ\n");
    mustSucceed(linkDll("moved/x64/Debug/Kit.dll",
                        {"moved/Kit/x64/Debug/Close.obj", "/def:moved/Kit/Kit.def"}));
    writeTlog(libraryTlog, libraryRecord);
  }

  void writeTlog(StringRef name, StringRef text) const {
    write(name, valueOf(encodeText(text, {Encoding::Form::Utf16Le, /*byteOrderMark=*/true})));
  }

  void buildConsumer() const {
    compile("moved/third/extra.cpp", "namespace kit { int Extra() { return 2; } }");
    archive("moved/third/Extra.lib", {"moved/third/extra.obj"});
    compile("moved/App/x64/Debug/Main.cpp", R"(
      namespace kit { int Open(); int Extra(); }
      extern "C" int start() { return kit::Open() + kit::Extra(); })");
    writeTlog(consumerTlog, consumerRecord);
  }
};

TEST_F(Tlogs, GiveTheLinkWithItsPathsAsTheyAreHere) {
  writeTlog(libraryTlog, "^C:\\MY WORK\\KIT\\X64\\DEBUG\\OLD.OBJ\r\n"
                         "/OUT:\"C:\\MY WORK\\X64\\DEBUG\\KIT.DLL\" X64\\DEBUG\\OLD.OBJ\r\n" +
                             libraryRecord.str());
  LinkCommand link = valueOf(readLinkCommand(path(libraryTlog)));
  ASSERT_EQ(link.inputs.size(), 2U);
  EXPECT_EQ(link.inputs[1].path, path("moved/Kit/x64/Debug/Open.obj"));
  EXPECT_EQ(link.output, path("moved/x64/Debug/Kit.dll"));
  EXPECT_EQ(link.importLibrary, path("moved/x64/Debug/Kit.lib"));
  EXPECT_EQ(link.list, path("moved/Kit/Kit.def"));
}

TEST_F(Tlogs, AreAllThatFixNeeds) {
  buildConsumer();
  // Left by a source that is no longer in the project. It would be a duplicate in the link.
  compile("moved/Kit/x64/Debug/Old.cpp", "namespace kit { int Open() { return 1; } }");
  for (StringRef consumer : {consumerTlog, StringRef("moved/App/x64/Debug")}) {
    JsonReport report(*this, {"fix", "--consumer", consumer.str(), "--library", libraryTlog.str()});
    EXPECT_EQ(report.verdictOf("Open"), "add-export");
    EXPECT_EQ(report.verdictOf("Extra"), "foreign");
  }
  CommandResult fixed = defsmith(
      {"fix", "--consumer", "moved/App/x64/Debug", "--library", "moved/Kit/x64/Debug", "--relink"});
  ASSERT_TRUE(exitsWith(0, fixed));
  EXPECT_THAT(fixed.output, HasSubstr("GONE.LIB"));
  mustSucceed(
      linkProgram("moved/x64/Debug/App.exe", {"moved/App/x64/Debug/Main.obj",
                                              "moved/x64/Debug/Kit.lib", "moved/third/Extra.lib"}));
  EXPECT_TRUE(exitsWith(42, runWindows({"moved/x64/Debug/App.exe"})));
}

TEST_F(Tlogs, AreAllThatFixNeedsWithWildcardsLibraryDirectoriesAndUpperCasedSymbols) {
  for (const char *name : {"Wild", "Sought"}) {
    std::string stem = fmt::format("moved/{0}/{0}", name);
    compile(stem + ".cpp", fmt::format("__declspec(dllexport) int {}() {{ return 1; }}", name));
    archive(stem + ".lib", {stem + ".obj"});
  }
  std::string record = libraryRecord.str();
  record.insert(record.find("/DEF"), R"("C:\MY WORK\WILD\*.LIB" SOUGHT.LIB -INCLUDE:?WILD@@YAHXZ )"
                                     "-EXPORT:?SOUGHT@@YAHXZ ");
  writeTlog(libraryTlog, record);
  writeTlog(parentOf(libraryTlog) + "/link.read.1.tlog",
            record.substr(0, record.find('\n') + 1) + R"(C:\MY WORK\SOUGHT\SOUGHT.LIB)");
  ASSERT_TRUE(exitsWith(0, defsmith({"relink", "--library", libraryTlog.str()})));
  EXPECT_THAT(run({llvmTool("llvm-readobj"), "--coff-exports", "moved/x64/Debug/Kit.dll"}).output,
              testing::AllOf(HasSubstr("?Wild@@YAHXZ"), HasSubstr("?Sought@@YAHXZ")));
}

TEST_F(Tlogs, AnEmptyOneStandsForTheObjectsAroundIt) {
  buildConsumer();
  writeTlog(consumerTlog, "");
  for (StringRef consumer : {consumerTlog, StringRef("moved/App/x64/Debug")}) {
    JsonReport report(*this, {"fix", "--consumer", consumer.str(), "--library", libraryTlog.str()});
    EXPECT_THAT(report.namesWith("add-export"), ElementsAre("?Open@kit@@YAHXZ"));
  }
}

TEST_F(Tlogs, ThatOfAStaticLibraryIsAListOfObjects) {
  StringRef tlog = "moved/Kit/x64/Debug/Kit.tlog/lib.command.1.tlog";
  writeTlog(tlog,
            "^C:\\KIT\\X64\\DEBUG\\OPEN.OBJ\r\n/OUT:\"C:\\X64\\KIT.LIB\" X64\\DEBUG\\OPEN.OBJ");
  LinkCommand link = valueOf(readLinkCommand(path(tlog)));
  EXPECT_EQ(link.inputs.size(), 1U);
  EXPECT_EQ(link.output, "");
  EXPECT_FALSE(link.hasOptions);
}

TEST_F(Tlogs, BadOnesAreNamedWithTheCause) {
  auto errorFor = [&](StringRef text) {
    writeTlog(libraryTlog, text);
    return errorOf(readLinkCommand(path(libraryTlog)));
  };
  EXPECT_THAT(errorFor("^C:\\KIT\\OPEN.CPP\r\n/c /Zi OPEN.CPP\r\n"),
              HasSubstr("give link.command.1.tlog"));
  EXPECT_THAT(errorFor("^C:\\KIT\\GONE.OBJ\r\n/OUT:A.DLL\r\n"), HasSubstr("C:\\KIT\\GONE.OBJ"));
  EXPECT_THAT(errorFor(libraryRecord.str() + consumerRecord.str()), HasSubstr("several files"));
  EXPECT_THAT(errorFor("^\r\n^|\r\n"), HasSubstr(libraryTlog.str()));
}

} // namespace
} // namespace defsmith::test
