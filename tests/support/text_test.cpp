#include "harness/workspace.h"
#include "support/text.h"

namespace defsmith::test {
namespace {

using namespace std::string_literals;

TEST(Text, DecodesAndRestoresEachEncoding) {
  for (const std::string &bytes : {"a\xC3\xA9\r\n"s,
                                   "\xEF\xBB\xBF"
                                   "a\xC3\xA9\r\n"s,
                                   "\xFF\xFE"
                                   "a\0\xE9\0\r\0\n\0"s,
                                   "\xFE\xFF\0a\0\xE9\0\r\0\n"s}) {
    Text text = valueOf(decodeText(bytes));
    EXPECT_EQ(text.content, "a\xC3\xA9\r\n");
    EXPECT_EQ(valueOf(encodeText(text.content, text.encoding)), bytes);
  }
}

TEST(Text, KeepsTheBytesOfAnUnknownCodePage) {
  EXPECT_EQ(valueOf(decodeText("; \xB0\xA1\n")).content, "; \xB0\xA1\n");
}

TEST(Text, RefusesUtf16ThatIsCutOrDamaged) {
  EXPECT_THAT(errorOf(decodeText("\xFF\xFEx\0y"s)), testing::HasSubstr("cut short"));
  EXPECT_THAT(errorOf(decodeText("\xFF\xFE\0\xDCx\0"s)), testing::HasSubstr("damaged"));
}

TEST(Text, RefusesUtf16WithoutAMark) {
  for (const std::string &bytes : {"a\0\xE9\0\r\0\n\0"s, "\0a\0\xE9\0\r\0\n"s})
    EXPECT_THAT(errorOf(decodeText(bytes)), testing::HasSubstr("without a byte order mark"));
}

TEST(Text, SplitsAtEveryKindOfLineEnd) {
  EXPECT_THAT(splitLines("a\r\nb\nc\rd"), testing::ElementsAre("a\r\n", "b\n", "c\r", "d"));
}

TEST(Text, EscapesWhatCouldSteerATerminal) {
  EXPECT_EQ(printable("a\x1b[31m\n\xC2\x9B\xFF 한"), "a\\x1b[31m\\x0a\\xc2\\x9b\\xff 한");
}

TEST(Text, CountsInEnglish) {
  EXPECT_EQ(counted(1, "export"), "1 export");
  EXPECT_EQ(counted(1065002, "entry", "entries"), "1,065,002 entries");
  EXPECT_EQ(firstFew({"a", "b", "c", "d", "e"}), "a, b, c and 2 more");
}

TEST(Text, EachKindOfInvalidUtf8GivesTheReplacementCharacter) {
  EXPECT_EQ(charactersOf("aé𠮷"), U"aé𠮷");
  // A stray byte, a cut sequence, an overlong one, a surrogate, and one past U+10FFFF.
  for (StringRef text : {"a\x80", "a\xE2\x82", "a\xC0\xAF", "a\xED\xA0\x80", "a\xF4\x90\x80\x80"})
    EXPECT_EQ(charactersOf(text).substr(0, 2), U"a\uFFFD") << printable(text);
}

} // namespace
} // namespace defsmith::test
