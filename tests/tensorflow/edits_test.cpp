// The edits to TensorFlow's files. Python judges the template.

#include "tensorflow/filter_block.h"
#include "tensorflow/sources.h"
#include "tensorflow/wiring.h"

#include <llvm/ADT/StringExtras.h>

namespace defsmith::test {
namespace {

using namespace tensorflow;
using testing::ElementsAre;
using testing::HasSubstr;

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

} // namespace
} // namespace defsmith::test
