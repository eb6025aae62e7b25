// The edits to TensorFlow's files, and how a checkout is recognised. Python judges the template.

#include "harness/json_report.h"
#include "tensorflow/checkout.h"
#include "tensorflow/filter_block.h"
#include "tensorflow/wiring.h"

#include <llvm/ADT/StringExtras.h>

namespace defsmith::test {
namespace {

using namespace tensorflow;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr StringRef templatePath = "tensorflow/tools/def_file_filter/def_file_filter.py.tpl";

std::string replaced(StringRef text, StringRef from, StringRef to) {
  llvm::SmallVector<StringRef> parts;
  text.split(parts, from);
  EXPECT_GT(parts.size(), 1U) << from.str();
  return llvm::join(parts, to);
}

class FilterBlock : public WorkspaceTest {
protected:
  std::string edited(StringRef content, StringRef list, const ListEdit &edit) {
    return valueOf(filterBlockFormat(list).edit(content, edit));
  }

  static Strings namesIn(StringRef content, StringRef list) {
    Strings names;
    for (const ListEntry &entry : valueOf(filterBlockFormat(list).parse(content)).entries)
      names.push_back(entry.name + (entry.isData ? " DATA" : ""));
    return names;
  }

  // What the script writes below its own two lines, where the code page is not UTF-8.
  std::string writtenBy(StringRef content, StringRef list) {
    write("filter.py", content);
    write("out/candidates", "");
    std::string output = "out/" + list.str();
    mustSucceed(
        run({"python3", "-Werror", "filter.py", "--input", "out/candidates", "--output", output},
            {"LC_ALL=C", "PYTHONCOERCECLOCALE=0", "PYTHONUTF8=0"}));
    return StringRef(read(output)).split("@XZ\n").second.str();
  }

  const std::string original = read(sourcePath("fixtures/tensorflow/filter/" + templatePath.str()));
};

TEST_F(FilterBlock, PythonWritesEveryNameByteForByte) {
  ListEdit edit{.add = {{"?na\xC3\xAFve@@YAXXZ", false},
                        {"?x@@3HA", true},
                        {R"(back\slash\n\)", false},
                        {"%{wanted}", false},
                        {"it's#{0}$", false},
                        {"a;#b", true},
                        {"DATA", false},
                        {"not\xFFutf8", false}}};
  std::string content = edited(original, "a.def", edit);
  EXPECT_EQ(writtenBy(content, "a.def"), "\t%{wanted}\n"
                                         "\t?na\xC3\xAFve@@YAXXZ\n"
                                         "\t?x@@3HA DATA\n"
                                         "\t\"DATA\"\n"
                                         "\t\"a;#b\" DATA\n"
                                         "\tback\\slash\\n\\\n"
                                         "\tit's#{0}$\n"
                                         "\tnot\xFFutf8\n");
  EXPECT_TRUE(llvm::isASCII(content));
  EXPECT_EQ(StringRef(content).count("%{"), StringRef(original).count("%{"));
  EXPECT_EQ(namesIn(content, "a.def").size(), edit.add.size());
  EXPECT_EQ(edited(content, "a.def", edit), content);
}

TEST_F(FilterBlock, EachListGetsOnlyItsSection) {
  std::string content = edited(original, "a.def", {.add = {{"first", false}}});
  content = edited(content, "pywrap_a.def", {.add = {{"second", false}}});
  content = edited(content, "a.def", {.add = {{"third", true}}});
  EXPECT_EQ(StringRef(content).count("defsmith:begin"), 1U);
  EXPECT_EQ(writtenBy(content, "a.def"), "\tfirst\n\tthird DATA\n");
  EXPECT_EQ(writtenBy(content, "pywrap_a.def"), "\tsecond\n");
  EXPECT_EQ(writtenBy(content, "shared.def"), "");
  EXPECT_THAT(namesIn(content, "pywrap_a.def"), ElementsAre("second"));

  content = edited(content, "a.def", {.remove = {"first", "third"}});
  EXPECT_EQ(writtenBy(content, "a.def"), "");
  EXPECT_EQ(writtenBy(content, "pywrap_a.def"), "\tsecond\n");
}

// Checkouts hold this text. It must stay readable, so never change it to suit the code.
constexpr StringRef formatOne = R"(def main():
    def_fp.write("\t ??1OpDef@tensorflow@@UEAA@XZ\n")
    # defsmith:begin 1
    # Added by `defsmith fix`. Each section is for one DLL's list.
    if def_fp.name.replace("\\", "/").split("/")[-1] == "tensorflow_cc_defsmith.def":
      # For the viewer.
      def_fp.write("\t?a@@YAXXZ\n")  # Not on ARM.
      def_fp.flush(); def_fp.buffer.write(b"\t?\xc3\xa9@@3HA DATA\n")
    # defsmith:end
)";

TEST_F(FilterBlock, ReadsFormatOne) {
  EXPECT_THAT(namesIn(formatOne, "tensorflow_cc_defsmith.def"),
              ElementsAre("?a@@YAXXZ", "?\xC3\xA9@@3HA DATA"));
  ExportList list = valueOf(filterBlockFormat("tensorflow_cc_defsmith.def").parse(formatOne));
  EXPECT_EQ(list.entries.front().line, 7U);
}

TEST_F(FilterBlock, KeepsCommentsAndLineEnds) {
  std::string expected =
      replaced(formatOne, "ARM.\n", "ARM.\n      def_fp.write(\"\\t?b@@YAXXZ\\n\")\n");
  ListEdit edit{.add = {{"?b@@YAXXZ", false}}};
  EXPECT_EQ(edited(formatOne, "tensorflow_cc_defsmith.def", edit), expected);
  EXPECT_EQ(edited(replaced(formatOne, "\n", "\r\n"), "tensorflow_cc_defsmith.def", edit),
            replaced(expected, "\n", "\r\n"));

  std::string content = edited(original, "a.def", edit);
  EXPECT_EQ(StringRef(content).split("    # defsmith:begin").first.str() +
                StringRef(content).split("# defsmith:end\n").second.str(),
            original);
}

TEST_F(FilterBlock, RefusesWhatItWouldDamage) {
  auto errorFor = [](StringRef content) {
    return errorOf(filterBlockFormat("a.def").edit(content, {.add = {{"f", false}}}));
  };
  EXPECT_THAT(errorFor(replaced(formatOne, "begin 1", "begin 2")), HasSubstr("newer defsmith"));
  EXPECT_THAT(errorFor(replaced(formatOne, "# defsmith:end", "")), HasSubstr("line 3: "));
  EXPECT_THAT(errorFor(replaced(formatOne, "# For the viewer.", "print(1)")),
              HasSubstr("line 6: "));
  EXPECT_THAT(errorFor(formatOne.str() + formatOne.str()), HasSubstr("line 12: a second"));
  EXPECT_THAT(errorFor("print(1)\n"), HasSubstr("--def"));
  EXPECT_THAT(errorFor(R"(# defsmith:begin 1
                          if def_fp.name.replace("\\", "/").split("/")[-1] == "b.def":
                          # defsmith:end)"),
              HasSubstr("line 2: this section has no entry"));
}

TEST(Wiring, AddsTheScriptInThreePlaces) {
  constexpr StringRef before = R"(so(
    name = "libtensorflow_cc.so",  # ) "
    linkopts = select({
        "//tensorflow:windows": [],
    }),
    deps = [
        "//a",
    ] + more(),
)
exports_files(["LICENSE"])
exports_files(["v.lds"])
)";
  constexpr StringRef after = R"x(so(
    name = "libtensorflow_cc.so",  # ) "
    linkopts = select({
        "//tensorflow:windows": ["-def:$(location //tensorflow:tf_exported_symbols_msvc.lds)"],
    }),
    deps = [
        "//tensorflow:tf_exported_symbols_msvc.lds",
        "//a",
    ] + more(),
)
exports_files(["LICENSE"])
exports_files(["tf_exported_symbols_msvc.lds", "v.lds"])
)x";
  auto wired = [](StringRef content) {
    return valueOf(wireScript(content, "libtensorflow_cc.so", /*asAttribute=*/false));
  };
  EXPECT_EQ(wired(before), after.str());
  EXPECT_EQ(wired(after), after.str());
  EXPECT_EQ(wired(replaced(before, "\n", "\r\n")), replaced(after, "\n", "\r\n"));
  EXPECT_EQ(wired(replaced(after, "\"tf_exported_symbols_msvc.lds\", ", "")), after.str());
}

// A BUILD file is nearly Python, so Python can say what an edited one means.
class EditedBuildFile : public WorkspaceTest {
protected:
  std::string meaningOf(StringRef content) {
    write("build.py", R"(
def select(choices): return choices.get("//tensorflow:windows", choices.get(":windows"))
def exports_files(files): print(*files)
def genrule(name, outs, cmd, **others): print(name, *outs, cmd)
def so(name, linkopts=[], deps=[], win_def_file=None): print(name, *linkopts, *deps, win_def_file)
)" + content.str());
    return mustSucceed(run({"python3", "build.py"})).output;
  }
};

TEST_F(EditedBuildFile, TakesTheScriptInAnyShape) {
  for (StringRef attributes :
       {"", ", deps = [], linkopts = []", ",deps=[d for d in []],linkopts=select({':windows':[]})",
        ", deps = [] if True else ['x'], linkopts = [] if True else ['y'],"}) {
    std::string content = valueOf(
        wireScript(fmt::format("# tf_exported_symbols_msvc.lds\nso(name='cc.so'{})", attributes),
                   "cc.so", true));
    EXPECT_EQ(meaningOf(content),
              "cc.so -def:$(location //tensorflow:tf_exported_symbols_msvc.lds) "
              "//tensorflow:tf_exported_symbols_msvc.lds :tf_exported_symbols_msvc_def\n"
              "tf_exported_symbols_msvc.lds\n"
              "tf_exported_symbols_msvc_def tf_exported_symbols_msvc.def cp -f $< $@\n")
        << content;
    EXPECT_EQ(valueOf(wireScript(content, "cc.so", true)), content);
  }
}

TEST_F(EditedBuildFile, GivesEachDllARunOfTheFilter) {
  std::string content = R"x(
so(name = "tensorflow", win_def_file = "//tensorflow:shared")
so(win_def_file = select({":windows": 'list.def'}), name = "tensorflow_cc.dll")
genrule(name = "shared", outs = ["list.def"], cmd = """def_file_filter my_list.def $(location list.def)""")
)x";
  content = valueOf(splitFilteredList(content, "tensorflow_cc.dll"));
  EXPECT_EQ(meaningOf(content),
            "tensorflow //tensorflow:shared\n"
            "tensorflow_cc.dll :tensorflow_cc_defsmith_def_file\n"
            "tensorflow_cc_defsmith_def_file tensorflow_cc_defsmith.def "
            "def_file_filter my_list.def $(location tensorflow_cc_defsmith.def)\n"
            "shared list.def def_file_filter my_list.def $(location list.def)\n");
  EXPECT_EQ(valueOf(splitFilteredList(content, "tensorflow_cc.dll")), content);
  EXPECT_THAT(meaningOf(valueOf(splitFilteredList(content, "tensorflow.dll"))),
              HasSubstr("tensorflow :tensorflow_defsmith_def_file\n"));
}

TEST_F(EditedBuildFile, GivesTensorFlowCcNoDynamicDepsOnWindows) {
  auto onWindows = [&](StringRef content) {
    return meaningOf("def shared(name, dynamic_deps): print(dynamic_deps)\n" + content.str());
  };
  std::string stock = R"(shared(name = "tensorflow_cc", dynamic_deps = select({
    "//tensorflow:macos": ["libtensorflow_framework.%s.dylib" % 2],
    "//conditions:default": ["libtensorflow_framework.so.%s" % 2]})))";
  std::string edited = valueOf(linkFrameworkStatically(stock));
  EXPECT_EQ(onWindows(stock), "None\n");
  EXPECT_EQ(onWindows(edited), "[]\n");
  EXPECT_EQ(valueOf(linkFrameworkStatically(edited)), edited);
  for (const std::string &other :
       {replaced(stock, "macos", "windows"), replaced(stock, "select({", "['a'] + select({"),
        replaced(stock, "})", "}) + select({})"), replaced(stock, "_cc", "_dd")})
    EXPECT_THAT(errorOf(linkFrameworkStatically(other)), HasSubstr("expected")) << other;
}

TEST(Wiring, RefusesRulesThatItDoesNotUnderstand) {
  EXPECT_THAT(errorOf(wireScript("so(name = NAME)", "a", false)), HasSubstr("--def"));
  EXPECT_THAT(errorOf(wireScript("so(name='a', linkopts=['/DEF:mine.def'])", "a", false)),
              HasSubstr("another list"));
  EXPECT_THAT(errorOf(wireScript("\nso(name = 'a',\n", "a", false)), HasSubstr("line 2: "));
  EXPECT_THAT(errorOf(splitFilteredList("so(name='a', win_def_file='//other:list')", "a.dll")),
              HasSubstr("not a run of def_file_filter"));
}

using Checkouts = WorkspaceTest;

TEST_F(Checkouts, AreToldApartByTheirFiles) {
  auto generation = [&] { return valueOf(openCheckout(path())).generation; };
  write("WORKSPACE", "");
  EXPECT_EQ(generation(), Generation::Unknown);
  // 1.11 has the template, and 2.18 the pywrap list, before either is used for a DLL of theirs.
  write(templatePath, "");
  copyIn(sourcePath("fixtures/tensorflow/script"), ".");
  EXPECT_EQ(generation(), Generation::Script);
  copyIn(sourcePath("fixtures/tensorflow/filter"), ".");
  write("tensorflow/python/_pywrap_tensorflow.def", "EXPORTS\n");
  write(".bazelrc", "# build --repo_env=USE_PYWRAP_RULES=True\n");
  EXPECT_EQ(generation(), Generation::Filter);
  write(".bazelrc", "build --repo_env=USE_PYWRAP_RULES=True\n");
  EXPECT_EQ(generation(), Generation::Pywrap);
  EXPECT_EQ(valueOf(openCheckout(path("tensorflow"))).generation, Generation::Pywrap);
}

class WithoutBazel : public WorkspaceTest {
protected:
  WithoutBazel() {
    compile("app.cpp", R"(namespace tensorflow { int F(); }
                          extern "C" int start() { return tensorflow::F() + 40; })");
    compile("objects/f.cpp", "namespace tensorflow { int F() { return 1; } }");
    write("src/WORKSPACE", "");
  }

  CommandResult fix(const Strings &more) const {
    return defsmith(Strings{"fix", "--consumer", "app.obj", "--tensorflow", "src"} + more);
  }
};

// The outputs of an old Bazel that cannot be asked, laid out by hand.
class OldBazel : public WithoutBazel {
protected:
  void linkAs(StringRef dll, StringRef importLibrary) const {
    archive(outputs + "/bin/tensorflow/core/libcore.a", {"objects/f.obj"});
    std::string arguments = outputs + "/bin/tensorflow/" + dll.str() + "-2.params";
    write(arguments,
          fmt::format("/DLL\n/NOENTRY\n/MACHINE:X64\n/EXPORT:version=?F@tensorflow@@YAHXZ\n"
                      "/OUT:{0}/{1}\n/IMPLIB:{0}/{2}\n{0}/core/libcore.a\n",
                      "bazel-out/x64_windows-opt/bin/tensorflow", dll, importLibrary));
    mustSucceed(valueOf(runCommand({{llvmTool("lld-link"), "@" + path(arguments)}, path("src")})));
  }

  const std::string outputs = "src/bazel-out/x64_windows-opt";
};

TEST_F(OldBazel, CallsTheImportLibraryIfso) {
  copyIn(sourcePath("fixtures/tensorflow/script"), "src");
  linkAs("libtensorflow_cc.so", "liblibtensorflow_cc.so.ifso");
  std::string importLibrary = outputs + "/bin/tensorflow/liblibtensorflow_cc.so.ifso";
  CommandResult fixed = fix({"--relink", "--name", "tensorflow_cc"});
  EXPECT_TRUE(exitsWith(0, fixed));
  EXPECT_THAT(fixed.output, HasSubstr("must be called tensorflow_cc.dll."));
  EXPECT_THAT(fixed.output, HasSubstr(importLibrary + ", which is the import library"));
  EXPECT_THAT(read("src/tensorflow/BUILD"), Not(HasSubstr("win_def_file")));
  copyIn(path(outputs + "/bin/tensorflow/libtensorflow_cc.so"), "tensorflow_cc.dll");
  mustSucceed(linkProgram("app.exe", {"app.obj", importLibrary}));
  EXPECT_TRUE(exitsWith(41, runWindows({"app.exe"})));
}

TEST_F(OldBazel, KeepsTheCopiedImportLibraryInGenfiles) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  linkAs("tensorflow_cc.dll", "tensorflow_cc.dll.if.lib");
  std::string copy = outputs + "/genfiles/tensorflow/tensorflow_cc.lib";
  copyIn(path(outputs + "/bin/tensorflow/tensorflow_cc.dll.if.lib"), copy);
  EXPECT_TRUE(exitsWith(1, linkProgram("app.exe", {"app.obj", copy})));
  EXPECT_TRUE(exitsWith(0, fix({"--relink"})));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", copy})));
}

TEST_F(OldBazel, KeepsTheOptionsAndTheListOutOfItsArgumentFile) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  compile(
      "objects/c.c",
      "__declspec(dllimport) int GetTickCount(void); int TF_C(void) { return GetTickCount(); }");
  archive(outputs + "/bin/tensorflow/core/core.lib", {"objects/f.obj", "objects/c.obj"});
  std::string arguments = outputs + "/bin/tensorflow/tensorflow_cc.dll-2.params";
  write(arguments,
        fmt::format(
            "/OUT:{0}/tensorflow_cc.dll\n/IMPLIB:{0}/tensorflow_cc.dll.if.lib\n{0}/core/core.lib\n",
            "bazel-out/x64_windows-opt/bin/tensorflow"));
  // TensorFlow's filter tags a C function as DATA.
  std::string list = outputs + "/genfiles/tensorflow/tensorflow_filtered_def_file.def";
  write(list, "EXPORTS\n\tTF_C DATA\n");
  copyIn(kernel32Library(), "sdk/kernel32.lib");
  mustSucceed(
      valueOf(runCommand({{llvmTool("lld-link"), "/DLL", "/NOENTRY", "/MACHINE:X64",
                           path("sdk/kernel32.lib"), "@" + path(arguments), "/DEF:" + path(list)},
                          path("src")})));
  std::string copy = outputs + "/genfiles/tensorflow/tensorflow_cc.lib";
  copyIn(path(outputs + "/bin/tensorflow/tensorflow_cc.dll.if.lib"), copy);

  compile("plain.c", "int TF_C(void); int plain(void) { return TF_C(); }");
  CommandResult fixed = run({defsmithProgram(), "fix", "--consumer", "app.obj", "plain.obj",
                             "--tensorflow", "src", "--relink"},
                            {"LIB=" + path("sdk")});
  EXPECT_TRUE(exitsWith(1, fixed));
  EXPECT_THAT(fixed.output, HasSubstr("Declare it dllimport"));
  EXPECT_THAT(fixed.output, Not(HasSubstr("no list")));
  compile("plain.c", "__declspec(dllimport) " + read("plain.c"));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "plain.obj", copy})));
}

TEST_F(OldBazel, RefreshesTheCopyThatTheConsumerLinksWith) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  linkAs("tensorflow_cc.dll", "tensorflow_cc.dll.if.lib");
  copyIn(path(outputs + "/bin/tensorflow/tensorflow_cc.dll.if.lib"), "own/tensorflow_cc.lib");
  EXPECT_TRUE(exitsWith(0, fix({"--relink"})));
  EXPECT_THAT(fix({"--with", "own/tensorflow_cc.lib"}).output,
              HasSubstr("own/tensorflow_cc.lib is stale"));
  EXPECT_TRUE(exitsWith(0, fix({"--with", "own/tensorflow_cc.lib", "--relink"})));
  EXPECT_TRUE(exitsWith(0, linkProgram("app.exe", {"app.obj", "own/tensorflow_cc.lib"})));
}

TEST_F(OldBazel, WritesTheEntriesAgainAfterTheSourcesAreReverted) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  linkAs("tensorflow_cc.dll", "tensorflow_cc.dll.if.lib");
  mustSucceed(fix({"--relink"}));
  std::string edited = read("src/" + templatePath.str());
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  EXPECT_TRUE(exitsWith(0, fix({"--relink"})));
  EXPECT_EQ(read("src/" + templatePath.str()), edited);
}

TEST_F(OldBazel, RefusesAListThatAnotherDllTakesToo) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  linkAs("tensorflow_cc.dll", "tensorflow_cc.dll.if.lib");
  std::string arguments = outputs + "/bin/tensorflow/tensorflow_cc.dll-2.params";
  write(arguments, read(arguments) + "/DEF:tensorflow/my.def\n");
  write("src/tensorflow/my.def", "EXPORTS\n");
  write("src/tensorflow/BUILD", read("src/tensorflow/BUILD") + "a(win_def_file = \":my.def\")\n");
  EXPECT_TRUE(exitsWith(0, fix({"--dry-run"})));
  write("src/tensorflow/BUILD", read("src/tensorflow/BUILD") + "b(win_def_file = \":my.def\")\n");
  EXPECT_THAT(fix({}).errors, HasSubstr("several rules link with this list"));
}

TEST_F(WithoutBazel, ThePywrapTargetHasTheNameThatEveryReleaseKnows) {
  copyIn(sourcePath("fixtures/tensorflow/pywrap"), "src");
  EXPECT_THAT(fix({}).errors, HasSubstr("build //tensorflow/python:_pywrap_tensorflow_common`"));
}

TEST_F(WithoutBazel, AnUnknownLayoutPointsToDef) {
  CommandResult refused = fix({"--library", "objects"});
  EXPECT_TRUE(exitsWith(2, refused));
  EXPECT_THAT(refused.errors, HasSubstr("--def"));
  EXPECT_TRUE(exitsWith(0, fix({"--library", "objects", "--def", "my.def"})));
  EXPECT_THAT(read("my.def"), HasSubstr("?F@tensorflow@@YAHXZ"));
}

TEST_F(WithoutBazel, AnUnknownLayoutIsToldWhatItLacksAndNothingIsWritten) {
  copyIn(sourcePath("fixtures/tensorflow/common"), "src");
  write("src/tensorflow/BUILD", "");
  auto before = snapshot();
  for (const Strings &command : {Strings{"fix", "src", "--apply"},
                                 Strings{"flags", "--tensorflow", "src", "--out", "a.rsp"}}) {
    CommandResult refused = defsmith(command);
    EXPECT_TRUE(exitsWith(2, refused));
    EXPECT_THAT(refused.errors, HasSubstr("expected tensorflow/python/_pywrap_tensorflow.def"));
    EXPECT_THAT(refused.errors, HasSubstr("found only a tensorflow/BUILD"));
  }
  EXPECT_EQ(snapshot(), before);
}

TEST_F(OldBazel, AnAuditPassesTheFiltersVftablesAndOffersNoRepairOfItsList) {
  compile("objects/f.cpp", R"(struct Op { virtual int run(); }; int Op::run() { return 1; }
                              extern "C" void *TF_New() { static Op op; return &op; })",
          {"/Zc:threadSafeInit-"});
  std::string list = outputs + "/bin/tensorflow/tensorflow_filtered_def_file.def";
  write(list, "EXPORTS\n\t??_7Op@@6B@\n\tTF_New DATA\n");
  mustSucceed(linkDll("tensorflow_cc.dll", {"objects/f.obj", "/def:" + list}));
  for (const Strings &more : {Strings{"--def", list, "--library", "objects"},
                              Strings{"--def", list}, Strings{"--implib", "tensorflow_cc.lib"}}) {
    JsonReport report(*this, Strings{"audit", "tensorflow_cc.dll"} + more);
    EXPECT_THAT(report.findingIds(), ElementsAre("code-as-data"));
    EXPECT_THAT(report.result.output, HasSubstr("1 vftable"));
    EXPECT_THAT(report.result.output, Not(HasSubstr("--repair")));
  }
  copyIn(path(list), "mine.def");
  EXPECT_THAT(JsonReport(*this, {"audit", "tensorflow_cc.dll", "--def", "mine.def"}).findingIds(),
              testing::Contains("data-as-code"));
}

TEST_F(WithoutBazel, ALogIsReadEvenInAnUnbuiltCheckoutAndASecondCheckoutIsRefused) {
  for (const char *folder : {"src", "second"}) {
    copyIn(sourcePath("fixtures/tensorflow/common"), folder);
    copyIn(sourcePath("fixtures/tensorflow/filter"), folder);
    write(joinPath(folder, "WORKSPACE"), "");
  }
  write("build.log", "main.obj : error LNK2001: unresolved external symbol __imp_WSAStartup\n");
  CommandResult inside = valueOf(runCommand(
      {{defsmithProgram(), "fix", "--log", "../build.log"}, path("src"), commonEnvironment}));
  EXPECT_TRUE(exitsWith(1, inside));
  EXPECT_THAT(inside.output, HasSubstr("ws2_32.lib"));
  EXPECT_THAT(defsmith({"fix", "src", "second"}).errors, HasSubstr("second: a second checkout"));
}

TEST_F(WithoutBazel, AnUnbuiltCheckoutGetsTheCommandThatBuildsIt) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  CommandResult refused = fix({"--relink"});
  EXPECT_TRUE(exitsWith(2, refused));
  EXPECT_THAT(refused.errors, HasSubstr("bazel build //tensorflow:tensorflow_cc.dll"));
  EXPECT_THAT(
      fix({"--target", "tensorflow.dll"}).errors,
      HasSubstr("bazel build //tensorflow:tensorflow.dll //tensorflow:tensorflow_dll_import_lib"));
}

TEST_F(WithoutBazel, DefOverridesAndADryRunWritesNothing) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  auto before = snapshot();
  CommandResult shown = fix({"--library", "objects", "--check"});
  EXPECT_TRUE(exitsWith(1, shown));
  EXPECT_THAT(shown.output, HasSubstr("+      def_fp.write(\"\\t?F@tensorflow@@YAHXZ\\n\")"));
  EXPECT_THAT(shown.output, HasSubstr("+    name = \"tensorflow_cc_defsmith_def_file\","));
  EXPECT_EQ(snapshot(), before);

  EXPECT_TRUE(exitsWith(0, fix({"--library", "objects", "--def", "my.def"})));
  before[path("my.def")] = "EXPORTS\n    ?F@tensorflow@@YAHXZ\n";
  EXPECT_EQ(snapshot(), before);
}

TEST_F(WithoutBazel, ABuildFileThatCannotBeWiredLeavesTheTemplateAlone) {
  copyIn(sourcePath("fixtures/tensorflow/filter"), "src");
  write("src/tensorflow/BUILD", replaced(read("src/tensorflow/BUILD"), "win_def_file", "list"));
  CommandResult refused = fix({"--library", "objects"});
  EXPECT_TRUE(exitsWith(2, refused));
  EXPECT_THAT(refused.errors, HasSubstr("src/tensorflow/BUILD: "));
  EXPECT_THAT(read("src/" + templatePath.str()), Not(HasSubstr("defsmith")));
}

} // namespace
} // namespace defsmith::test
