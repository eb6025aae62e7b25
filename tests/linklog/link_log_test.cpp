#include "linklog/log_helpers.h"

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string caller = R"x("void __cdecl caller(void)" (?caller@@YAXXZ))x";

TEST(Layout, KoreanErrorListGivesNoReferringFunction) {
  LinkLog log = parse(logFixture("error-list-ko.txt"));
  ASSERT_THAT(
      symbolsOf(log),
      ElementsAre("??0SessionOptions@tensorflow@@QEAA@XZ",
                  "?NewSession@tensorflow@@YAPEAVSession@1@AEBUSessionOptions@1@@Z",
                  "?ToString@Status@tensorflow@@QEBA?AV?$basic_string@DU?$char_traits@D@std@@V?"
                  "$allocator@D@2@@std@@XZ",
                  "??1Tensor@tensorflow@@QEAA@XZ", "?Default@Env@tensorflow@@SAPEAV12@XZ",
                  "?fastFree@cv@@YAXPEAX@Z"));
  EXPECT_THAT(log.symbols[1].origins, ElementsAre(R"(d:\my work\digit_reader\model.obj)",
                                                  R"(d:\my work\digit_reader\camera.obj)"));
  EXPECT_EQ(log.symbols[1].line, 4U);
  EXPECT_THAT(log.notes, IsEmpty());
}

TEST(Layout, MsbuildRepeatsHintsAndWarningsAddNothing) {
  LinkLog log = parse(logFixture("msbuild.txt"));
  ASSERT_THAT(symbolsOf(log), ElementsAre("?size@Mesh@geo@@QEBAHXZ imported", "inflate"));
  EXPECT_EQ(log.symbols[0].text, "public: int __cdecl geo::Mesh::size(void)const");
  EXPECT_THAT(log.symbols[1].origins, ElementsAre("main.obj", "util.lib(io.obj)"));
  EXPECT_THAT(log.notes, IsEmpty());
  EXPECT_FALSE(log.incomplete);
}

TEST(Layout, EveryWrapperGivesTheSymbolAndItsOrigin) {
  for (const char *shape : {
           "a.obj:-1: erreur : LNK2019: {}",
           "2024-03-02T10:14:07.1234567Z ##[error]a.obj(0,0): Error LNK2019: {}",
           "build\tLink\t2024-03-02T10:14:07.1234567Z a.obj : error LNK2019: {}",
           "10:14:07 \x1B[8mha:////4AbC=\x1B[0ma.obj : error LNK2019: {}",
           "[31;1ma.obj : error LNK2019: {} [C:\\b\\c.vcxproj][0m",
           "  = note: a.obj : error LNK2019: {}\xE2\x90\x8D",
           "> `a.obj : error LNK2019: {}`",
           "Error\t51\terror LNK2019: {}\ta.obj\tmy_app",
           "Error 51 error LNK2019: {} a.obj my_app",
           "Error\tLNK2019\t{}\tmy_app\ta.obj\t1\t",
           "Error    LNK2019    {}    my_app    a.obj    1",
           "| Error | LNK2019 | {} | my_app | a.obj | 1 |",
           R"("Error","LNK2019","{}","my_app","a.obj","1")",
       }) {
    LinkLog log = parse(fmt::format(fmt::runtime(shape),
                                    "símbolo externo tf_run sin resolver en la función do_work"));
    ASSERT_THAT(symbolsOf(log), ElementsAre("tf_run")) << shape;
    EXPECT_THAT(log.symbols[0].origins, ElementsAre("a.obj")) << shape;
  }
}

TEST(Layout, TheErrorListMayPassThroughASpreadsheet) {
  std::string quoted =
      R"x("simbolo esterno ""int __cdecl tf::run(bool)"" (?run@tf@@YAH_N@Z) non risolto")x";
  for (const char *shape : {"Errore\tLNK2001\t{}\tapp\ta.obj", "Errore;LNK2001;{};app;a.obj",
                            "Errore,LNK2001,{},app,a.obj", "a.obj\t{}\tapp\tLNK2001"}) {
    LinkLog log = parse(fmt::format(fmt::runtime(shape), quoted));
    ASSERT_THAT(symbolsOf(log), ElementsAre(runName)) << shape;
    EXPECT_THAT(log.symbols[0].origins, ElementsAre("a.obj")) << shape;
  }
}

TEST(Layout, EscapedStringsAreRead) {
  EXPECT_THAT(
      read(R"x(= note: Non-UTF-8 output: a.o : error LNK2019: \xce\xde\xb7\xa8\xbd\xe2\xce\xf6 )x"
           R"x(tf_run\xa3\xac\xba\xaf\xca\xfd main \xd6\xd0\r\nb.o : error LNK2001: )x"
           R"x(\xce\xde\xb7\xa8\xbd\xe2 \"int __cdecl tf::run(bool)\" (?run@tf@@YAH_N@Z)\r\n)x"),
      ElementsAre("tf_run", runName));
  EXPECT_THAT(read(missing + "&quot;int __cdecl tf::run(bool)&quot; (?run@tf@@YAH_N@Z)"),
              ElementsAre(runName));
}

TEST(Names, TextMayHoldQuotesAndNamesAngleBrackets) {
  EXPECT_THAT(read(missing + R"x("extern "C" int __cdecl f(void)" (?f@@$$J0YAHXZ))x"),
              ElementsAre("f"));
  EXPECT_THAT(read(missing + R"x("int __cdecl operator "" _km(char)" (??__K_km@@YAHD@Z))x"),
              ElementsAre("??__K_km@@YAHD@Z"));
  EXPECT_THAT(read(missing + R"x("void __cdecl f(class <lambda_1>)" (?f@@YAXV<lambda_1>@@@Z))x"),
              ElementsAre("?f@@YAXV<lambda_1>@@@Z"));
  EXPECT_THAT(read(missing + "int __cdecl tf::run(bool) (?run@tf@@YAH_N@Z)"), ElementsAre(runName));
}

TEST(Names, ImportPrefixAndArm64ECMarksAreRemoved) {
  EXPECT_THAT(read(missing + "#crc (EC Symbol)\n" + missing + "__imp_aux_sum (EC Symbol)\n" +
                   missing + "\"int __cdecl tf::run(bool)\" (?run@tf@@$$hYAH_N@Z) (EC Symbol)\n" +
                   missing + "__imp__wait@4\n" + missing + "@fast@8\n"),
              ElementsAre("crc", "sum imported", runName, "_wait@4 imported", "@fast@8"));
}

TEST(Names, AnExportListIsNotAConsumer) {
  LinkLog log = parse("tf.def : error LNK2001: unresolved external symbol gone\n"
                      "tf.def : error LNK2001: unresolved external symbol ?run@tf@@YAH_N@Z\n"
                      "tf.exp : error LNK2001: unresolved external symbol _gone\n");
  EXPECT_THAT(symbolsOf(withLibrary(log, {}, Machine::X86)),
              ElementsAre("_gone listed", runName + " listed"));
}

const std::string spanish = "a.obj : error LNK2019: símbolo externo deflate sin resolver al que se "
                            "hace referencia en la función ";

TEST(PlainWords, AnUndecidedLineIsANoteAndNeverItsReferrer) {
  for (const std::string &referrer : {caller, std::string("do_work"), std::string("main")}) {
    LinkLog log = parse(spanish + referrer);
    EXPECT_THAT(log.symbols, IsEmpty());
    EXPECT_THAT(log.notes, ElementsAre(HasSubstr("(deflate, sin, resolver, al)")));
    EXPECT_TRUE(log.incomplete);
  }
}

TEST(PlainWords, TheLibraryDecidesIfItDefinesJustOne) {
  LinkLog log = withLibrary(parse(spanish + "work"), {"deflate", "work"});
  EXPECT_THAT(symbolsOf(log), ElementsAre("deflate recovered"));
  EXPECT_THAT(log.notes, IsEmpty());
  EXPECT_FALSE(log.incomplete);
  EXPECT_THAT(recover(spanish + "work", {"work"}), IsEmpty());
  EXPECT_THAT(recover(spanish + "work", {"deflate", "sin"}), IsEmpty());
}

TEST(PlainWords, OtherLinesTeachTheWording) {
  std::string other = "main\nb.obj : error LNK2001: símbolo externo ";
  EXPECT_THAT(read(spanish + other + runSymbol + " sin resolver"), ElementsAre("deflate", runName));
  EXPECT_THAT(read(spanish + other + "sin sin resolver"), ElementsAre("deflate", "sin"));
}

TEST(PlainWords, NeitherAReferrerNorAProjectIsTaken) {
  std::string turkish = "çözümlenmemiş dış sembol deflate için do_work işlevinde başvuru";
  EXPECT_THAT(read("a.obj : error LNK2019: " + turkish), ElementsAre("deflate"));
  EXPECT_THAT(read("Hata LNK2019 " + turkish + " My App2 C:\\My App2\\a.obj 1"),
              ElementsAre("deflate"));
  EXPECT_THAT(read("Errore LNK2001 simbolo esterno deflate non risolto my_app C:\\a.obj 1"),
              IsEmpty());
  EXPECT_THAT(read("I get LNK2019 when building my_app today"), IsEmpty());
}

TEST(Damage, JoinedKoreanNamesAreSplitAgainstTheLibrary) {
  auto line = [](StringRef joined) {
    return fmt::format("a.obj : error LNK2019: {} 함수에서 참조되는 확인할 수 없는 외부 기호",
                       joined);
  };
  EXPECT_THAT(read(line("TF_Runmain")), ElementsAre("TF_Runmain damaged"));
  EXPECT_THAT(recover(line("TF_RunExmain"), {"TF_Run", "TF_RunEx"}),
              ElementsAre("TF_RunEx recovered"));
  EXPECT_THAT(recover(line("TF_Runwork"), {"TF_Run"}), ElementsAre("TF_Run recovered"));
  EXPECT_THAT(recover(line("TF_RunExmain"), {"TF_Run"}), ElementsAre("TF_RunExmain damaged"));
  EXPECT_THAT(recover(line("TF_RunExwork"), {"TF_Run", "TF_RunEx"}),
              ElementsAre("TF_RunExwork damaged"));
}

TEST(Damage, ChangedCaseIsRecovered) {
  std::string text = missing + "\"int __cdecl tf::run(bool)\" ";
  EXPECT_THAT(read(text + "(?run@tf@@yah_n@z)"), ElementsAre("?run@tf@@yah_n@z damaged"));
  for (const char *name : {"(?run@tf@@YAH_N@z)", "(?run@tf@@yah_n@z)", "(?run@TF@@YAH_N@Z)"})
    EXPECT_THAT(recover(text + name, {runName, "?run@tf@@YAHN@Z"}),
                ElementsAre(runName + " recovered"));
}

TEST(Damage, MarkdownIsRecovered) {
  EXPECT_THAT(read(missing + R"(\_\_imp\_tf\_run)"), ElementsAre("tf_run imported"));
  EXPECT_THAT(recover(missing + "**imp_tf_run", {"tf_run"}),
              ElementsAre("tf_run imported recovered"));
  EXPECT_THAT(recover(missing + "imp_run", {"imp_run"}), ElementsAre("imp_run"));
  EXPECT_THAT(recover(missing + "\"int cdecl tf::run(bool)\" (?run@tf@@YAHN@Z)", {runName}),
              ElementsAre(runName + " recovered"));
  EXPECT_THAT(
      read(missing + "\"declspec(dllimport) int cdecl tf::run(bool)\" (imp?run@tf@@YAH_N@Z)"),
      ElementsAre(runName + " imported"));
  EXPECT_THAT(recover(missing + "_imp_tf_run", {"tf_run"}),
              ElementsAre("tf_run imported recovered"));
  EXPECT_THAT(
      recover(missing + "\"void cdecl f(class box )\" (***@***.***)", {"?f@@YAXPEAV?$box@D@@@Z"}),
      ElementsAre("?f@@YAXPEAV?$box@D@@@Z recovered"));
}

TEST(Damage, MailLeavesTheText) {
  std::string name = "?get@S@@QEBAPEADH@Z";
  for (const char *hidden :
       {"(***@***.***)", "***@***.***)", "(?***@***.***@@Z)", "([email protected])"}) {
    std::string line = "a.obj : error LNK2019: unresolved external symbol "
                       "\"public: char * __cdecl S::get(int)const \" " +
                       std::string(hidden) + " referenced in function " + caller;
    EXPECT_THAT(recover(line, {name, "?get@S@@QEBADH@Z", "?get@S@@QEAAPEADH@Z"}),
                ElementsAre(name + " recovered"));
    EXPECT_THAT(recover(line, {"?get@S@@QEBADH@Z"}),
                ElementsAre("'public: char * __cdecl S::get(int)const' damaged"));
  }
}

TEST(Damage, ARealMismatchIsNeverRecovered) {
  EXPECT_THAT(recover(missing + "\"int __cdecl tf::run(double)\" (?run@tf@@YAHN@Z)", {runName}),
              ElementsAre("?run@tf@@YAHN@Z"));
  EXPECT_THAT(recover(missing + "\"int __cdecl TF::run(bool)\" (?run@TF@@YAH_N@Z)", {runName}),
              ElementsAre("?run@TF@@YAH_N@Z"));
  // Damaged as well as different: in a type, a scope's case, and the machine.
  EXPECT_THAT(recover(missing + "\"int __cdecl tf::run(double)\" (?run@tf@@YAHN@z)", {runName}),
              ElementsAre("?run@tf@@YAHN@z damaged"));
  EXPECT_THAT(recover(missing + "\"int __cdecl TF::run(bool)\" (?run@TF@@YAH_N@z)", {runName}),
              ElementsAre("?run@TF@@YAH_N@z damaged"));
  EXPECT_THAT(recover(missing + "\"void __cdecl f(char *)\" (?f@@YAXPAD@z)", {"?f@@YAXPEAD@Z"}),
              ElementsAre("?f@@YAXPAD@z damaged"));
  EXPECT_THAT(recover(missing + "?run@tf@@yah_n@z", {runName, "?run@TF@@YAH_N@Z"}),
              ElementsAre("?run@tf@@yah_n@z damaged"));
}

TEST(Damage, ARecoveredNameMergesWithItsIntactCopy) {
  LinkLog log =
      withLibrary(parse("b.obj : error LNK2001: unresolved external symbol ?run@tf@@YAH_N@z\n" +
                        missing + runSymbol),
                  {runName});
  ASSERT_THAT(symbolsOf(log), ElementsAre(runName));
  EXPECT_THAT(log.symbols[0].origins, ElementsAre("b.obj", "a.obj"));
}

TEST(Damage, LineEndsLostWithoutASpace) {
  EXPECT_THAT(read("1>" + missing + "crc321>" + missing + runSymbol + "1>" + missing + "last"),
              ElementsAre("crc32", runName, "last"));
  EXPECT_THAT(
      recover(missing + "tf_runb.obj : error LNK2001: unresolved external symbol x1", {"tf_run"}),
      ElementsAre("tf_run recovered", "x1"));
}

TEST(Damage, MailWrapsBetweenWordsAndQuotes) {
  EXPECT_THAT(read("a.obj : error LNK2001: unresolved external symbol\n" + runSymbol),
              ElementsAre(runName));
  EXPECT_THAT(read("> main.obj : error LNK2019: unresolved external symbol \"int __cdecl\n"
                   "> tf::run(bool)\" (?run@tf@@YAH_N@Z) referenced in function main\n"
                   "> some_longer_name.obj : error LNK2019: unresolved external symbol\n"
                   "> tf_close_session referenced in function main\n"),
              ElementsAre(runName, "tf_close_session"));
}

TEST(Damage, ACommandFarAboveTheErrorShowsTheMargin) {
  std::string log;
  for (int line = 0; line < 100; ++line)
    log += line < 2 ? std::string(100, 'I') + "\n" : "a.cpp\n";
  std::string name(70, 'x');
  EXPECT_THAT(read(log + (missing + name).insert(100, "\n")), ElementsAre(name));
}

TEST(Damage, ALogWithoutCodesIsNotCalledClean) {
  LinkLog log = parse("unresolved external symbol " + runSymbol + " referenced in function main");
  EXPECT_THAT(symbolsOf(log), ElementsAre(runName));
  for (const std::string &text :
       {"无法解析的外部符号 " + runSymbol, std::string("an unresolved external symbol error")}) {
    log = parse(text);
    EXPECT_THAT(log.symbols, IsEmpty());
    EXPECT_THAT(log.notes, ElementsAre(HasSubstr("no codes such as LNK2019")));
  }
}

TEST(Damage, ScriptsLostToACodePageLeaveTheName) {
  for (const char *sentence :
       {"????????? deflate??? main ???????", R"x(deflate ?? ??(?? ??: main ??)?? ????)x",
        "鏃犳硶瑙ｆ瀽鐨勫閮ㄧ鍙?deflate锛屽嚱鏁?main 涓紩鐢ㄤ簡"})
    EXPECT_THAT(read(std::string("a.obj : error LNK2019: ") + sentence), ElementsAre("deflate"));
}

TEST(Damage, UnwrappedLinesAreLeftApart) {
  for (size_t size = 1; size < 80; ++size) {
    std::string name(size, 'x');
    for (const char *next : {"Done building project", "ninja: build stopped.", "Build FAILED."})
      EXPECT_THAT(read(missing + name + "\n" + next + "\n"), ElementsAre(name)) << next;
  }
}

TEST(Damage, ALogCutAnywhereGivesNoWrongCxxName) {
  std::string text =
      "a.obj : error LNK2019: 无法解析的外部符号 " + runSymbol + "，函数 " + caller + " 中\n";
  std::string wide = valueOf(encodeText("😀\n" + text, {Encoding::Form::Utf16Le, true}));
  for (const std::string &bytes : {text, wide}) {
    for (size_t size = 0; size < bytes.size(); ++size) {
      for (const LoggedSymbol &symbol :
           withLibrary(parse(bytes.substr(0, size)), {runName}).symbols)
        EXPECT_TRUE(symbol.damaged || symbol.name == runName) << size << " " << symbol.name;
    }
    EXPECT_THAT(read(bytes.substr(0, bytes.size() - 3)), ElementsAre(runName));
  }
  EXPECT_THAT(recover(missing + runSymbol.substr(0, runSymbol.size() - 6), {runName}),
              ElementsAre(runName + " recovered"));
}

TEST(Encodings, AppendingMayMixThem) {
  std::string narrow = missing + "tf_a\r\n";
  std::string wide = valueOf(encodeText(missing + "tf_b\r\n", {Encoding::Form::Utf16Le, true}));
  EXPECT_THAT(read(wide + narrow), ElementsAre("tf_b", "tf_a"));
  EXPECT_THAT(read(narrow + wide.substr(2)), ElementsAre("tf_a", "tf_b"));
}

TEST(Encodings, ATranslatedLogNeedsNoMarkAndSurvivesHalfACharacter) {
  std::string text =
      "a.obj : error LNK2019: 无法解析的外部符号 crc32，函数 main 中引用了该符号\r\n😀";
  for (Encoding::Form unit : {Encoding::Form::Utf16Le, Encoding::Form::Utf16Be}) {
    for (bool hasMark : {false, true}) {
      std::string bytes = valueOf(encodeText(text, {unit, hasMark}));
      EXPECT_THAT(read(bytes), ElementsAre("crc32"));
      EXPECT_THAT(read(bytes.substr(0, bytes.size() - 2)), ElementsAre("crc32"));
      // U+4E00 has a zero byte on the other side than an ASCII character does.
      for (const char *firstLine : {"Сборка начата\r\n", "一\r\n"})
        EXPECT_THAT(read(valueOf(encodeText(firstLine + text, {unit, hasMark}))),
                    ElementsAre("crc32"));
    }
  }
}

TEST(Faults, AreReadInAnyLanguage) {
  LinkLog log = parse(
      "t.lib(a.obj) : error LNK2038: 检测到“RuntimeLibrary”的不匹配项: "
      "值“MD_DynamicRelease”不匹配值"
      "“MDd_DynamicDebug”(main.obj 中)\n"
      "Fehler\tLNK2038\tKonflikt für \"_ITERATOR_DEBUG_LEVEL\": \"0\" nicht \"2\" in "
      "m.obj.\tp\tb.obj\t1\n"
      "x64\\c.obj : fatal error LNK1112: type d'ordinateur module 'X86' en conflit avec 'x64'\n"
      "d.lib : warning LNK4272: library machine type 'x64' conflicts with target machine type "
      "'ARM64'\n"
      "LINK : fatal error LNK1189: library limit of 65535 objects exceeded\n"
      "e.obj : error LNK2038: mismatch detected for '_MSC_VER': value '1800' doesn't match "
      "'1900'\n");
  EXPECT_THAT(
      faultsOf(log),
      ElementsAre("runtime|t.lib(a.obj)|RuntimeLibrary: MD_DynamicRelease against MDd_DynamicDebug",
                  "runtime|b.obj|_ITERATOR_DEBUG_LEVEL: 0 against 2",
                  "machine|x64\\c.obj|x86 against x64", "machine|d.lib|x64 against ARM64",
                  "limit|LINK|over 65,535"));
  EXPECT_THAT(log.notes, ElementsAre(HasSubstr("LNK2038 (line 6)")));
}

TEST(Notes, SayWhatTheLogLacks) {
  EXPECT_THAT(parse("").notes, ElementsAre("There is no link error in build.log."));
  EXPECT_THAT(parse("a.cpp(3): error C2065: 'x': undeclared\nLINK : warning LNK4098: x\n").notes,
              ElementsAre("There is no link error in build.log."));
  EXPECT_THAT(parse("LINK : fatal error LNK1123: failure during conversion").notes,
              ElementsAre(HasSubstr("LNK1123 (line 1)")));
  LinkLog log =
      parse(missing + "tf_a\napp2.exe : fatal error LNK1120: 12개의 확인할 수 없는 외부 참조");
  EXPECT_THAT(log.notes, ElementsAre(HasSubstr("counts 12 unresolved symbols, but only 1")));
  EXPECT_TRUE(log.incomplete);
}

} // namespace
} // namespace defsmith::test
