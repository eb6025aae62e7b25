#include "deffile/list_edit.h"
#include "harness/workspace.h"

namespace defsmith::test {
namespace {

using testing::HasSubstr;

Strings entriesOf(StringRef text) {
  Strings entries;
  for (const ListEntry &e : valueOf(parseExportList(text)).entries)
    entries.push_back(e.name + (e.target.empty() ? "" : "=" + e.target) +
                      (e.ordinal ? fmt::format(" @{}", *e.ordinal) : "") +
                      (e.noName ? " noname" : "") + (e.isPrivate ? " private" : "") +
                      (e.isData ? " data" : "") +
                      (e.exportedAs.empty() ? "" : " as " + e.exportedAs));
  return entries;
}

std::string adding(StringRef text, const Strings &names) {
  ListEdit edit;
  for (const std::string &name : names)
    edit.add[name] = false;
  std::string edited = valueOf(editExportList(text, edit));
  EXPECT_EQ(valueOf(editExportList(edited, edit)), edited) << "a second edit changed it";
  return edited;
}

TEST(ExportList, ReadsTheGrammarOfBothLinkers) {
  StringRef text = R"(; a comment
LIBRARY "my lib.dll" BASE=0x10000000
DESCRIPTION 'it; has "anything'
VERSION 1.2
HEAPSIZE 4096,1024
STUB:dos.exe
SECTIONS
  .shared READ WRITE SHARED
EXPORTS first @1 second ; two on a line
  alias = inner @ 0x10 NONAME PRIVATE
  forwarded=other.function
  @fast@8
  variable DATA
  old CONSTANT
STACKSIZE 65536
EXPORTS
  "DATA"
  imported == real
  native EXPORTAS plain
)";
  EXPECT_THAT(entriesOf(text),
              testing::ElementsAre("first @1", "second", "alias=inner @16 noname private",
                                   "forwarded=other.function", "@fast@8", "variable data",
                                   "old data", "DATA", "imported as real", "native as plain"));
  EXPECT_EQ(valueOf(parseExportList(text)).module, "my lib.dll");
}

TEST(ExportList, NamesTheLineOfAFault) {
  EXPECT_THAT(errorOf(parseExportList("\nint main() {}")), HasSubstr("line 2: not an export list"));
  EXPECT_THAT(errorOf(parseExportList("EXPORTS\n f @70000")), HasSubstr("line 2: '70000'"));
  EXPECT_THAT(errorOf(parseExportList("EXPORTS\n\n f =")), HasSubstr("line 3: a name is missing"));
  EXPECT_THAT(errorOf(parseExportList("EXPORTS\n \"f")), HasSubstr("line 2: a quote"));
  EXPECT_THAT(errorOf(parseExportList("EXPORTS\n" + std::string(70000, 'f'))), HasSubstr("limit"));
}

TEST(ListEdit, CreatesAList) {
  EXPECT_EQ(valueOf(editExportList("", {.add = {{"v", true}, {"f", false}}, .module = "my lib"})),
            "LIBRARY \"my lib\"\nEXPORTS\n    f\n    v DATA\n");
  EXPECT_EQ(adding("LIBRARY x", {"f"}), "LIBRARY x\nEXPORTS\n    f\n");
}

TEST(ListEdit, KeepsASortedListSortedAndCommentsWithTheirEntries) {
  EXPECT_EQ(adding("EXPORTS\r\n\tb @7 ; old\r\n\t; about d\r\n\td\r\n", {"e", "c", "a"}),
            "EXPORTS\r\n\ta\r\n\tb @7 ; old\r\n\tc\r\n\t; about d\r\n\td\r\n\te\r\n");
  EXPECT_EQ(adding("EXPORTS\n apple\n Cherry\n", {"Banana"}),
            "EXPORTS\n apple\n Banana\n Cherry\n");
}

TEST(ListEdit, AppendsToAnUnsortedListBeforeLaterStatements) {
  EXPECT_EQ(adding("EXPORTS\n  z\n  b\n\t\nVERSION 1", {"a"}),
            "EXPORTS\n  z\n  b\n  a\n\t\nVERSION 1");
  EXPECT_EQ(adding("EXPORTS z b", {"a"}), "EXPORTS z b\n    a");
}

TEST(ListEdit, StaysBetweenKeepSortedMarkers) {
  EXPECT_EQ(
      adding("EXPORTS\n z\n ; go/keep-sorted start\n b\n ; go/keep-sorted end\n y\n", {"a", "c"}),
      "EXPORTS\n z\n ; go/keep-sorted start\n a\n b\n c\n ; go/keep-sorted end\n y\n");
}

TEST(ListEdit, KeepsTheEncoding) {
  for (Encoding encoding : {Encoding{Encoding::Form::Utf16Le, true}, {Encoding::Form::Byte, true}})
    EXPECT_EQ(adding(valueOf(encodeText("; 한\r\nEXPORTS\r\n a\r\n", encoding)), {"b"}),
              valueOf(encodeText("; 한\r\nEXPORTS\r\n a\r\n b\r\n", encoding)));
  EXPECT_EQ(adding("; \xB0\xA1\nEXPORTS\n a\n\x1A", {"b"}), "; \xB0\xA1\nEXPORTS\n a\n b\n\x1A");
}

TEST(ListEdit, ChangesOnlyThePartThatIsWrong) {
  ListEdit edit{.add = {{"hidden", false}},
                .remove = {"gone", "noted"},
                .retag = {{"v", true}, {"f", false}},
                .rename = {{"old", "new"}}};
  EXPECT_EQ(valueOf(editExportList("EXPORTS\n gone\n noted ; why\n v @2 ; c\n f  DATA\n old @3\n"
                                   " hidden PRIVATE\n",
                                   edit)),
            "EXPORTS\n  ; why\n v @2 DATA ; c\n f\n new @3\n hidden\n");
}

TEST(ListEdit, RefusesANameThatWouldBecomeSyntax) {
  for (const char *name : {"a\nLIBRARY evil", "a\"b", "@12"})
    EXPECT_THAT(errorOf(editExportList("", {.add = {{name, false}}})), HasSubstr("cannot hold"));
}

using ListForLinker = WorkspaceTest;

TEST_F(ListForLinker, QuotesWhatTheLinkerWouldMisread) {
  compile("a.c", R"(int DATA(void) { return 1; }
                    int spaced(void) __asm__("a b;c"); int spaced(void) { return 2; })");
  write("a.def", adding("", {"DATA", "a b;c"}));
  ASSERT_TRUE(exitsWith(0, linkDll("a.dll", {"a.obj", "/def:a.def"})));
  EXPECT_THAT(externalNames("--defined-only", {"a.lib"}), testing::IsSupersetOf({"DATA", "a b;c"}));
}

TEST(ListEdit, TakesOffAnAttributeThatIsThereTwice) {
  EXPECT_EQ(valueOf(editExportList("EXPORTS a DATA PRIVATE CONSTANT PRIVATE\n",
                                   {.add = {{"a", false}}, .retag = {{"a", false}}})),
            "EXPORTS a\n");
}

TEST(ListEdit, NeverPartsAnEntryFromItsTag) {
  EXPECT_THAT(errorOf(editExportList("EXPORTS a\n; keep-sorted start\nDATA\n; keep-sorted end\n",
                                     {.add = {{"b", false}}})),
              testing::HasSubstr("would change how the text next to it is read"));
}

TEST(ListEdit, TakesNoCtrlZForAPartOfAName) {
  EXPECT_EQ(valueOf(editExportList("EXPORTS a\x1A", {.add = {{"a", false}}})), "EXPORTS a\x1A");
}

TEST(ListEdit, KeepsAWordThatFollowsAQuoteApart) {
  StringRef list = "EXPORTS \"a\"b";
  EXPECT_EQ(valueOf(editExportList(list, {.retag = {{"a", true}}})), "EXPORTS \"a\" DATA b");
  EXPECT_EQ(valueOf(editExportList(list, {.rename = {{"a", "c"}}})), "EXPORTS c b");
  EXPECT_EQ(valueOf(editExportList(list, {.retag = {{"a", true}}, .rename = {{"b", "c"}}})),
            "EXPORTS \"a\" DATA c");
  EXPECT_EQ(valueOf(editExportList(list, {.add = {{"aa", false}}})), "EXPORTS \"a\"\n    aa b");
}

} // namespace
} // namespace defsmith::test
