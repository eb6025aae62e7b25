// dllimport where there is no DLL, and none where there is one.

#include "causes/failing_link.h"

namespace defsmith::test {
namespace {

class Imports : public FailingLink {
protected:
  Imports() {
    write("pic.h", R"(#ifdef PIC_STATIC
#define PIC_API
#else
#define PIC_API __declspec(dllimport)
#endif
PIC_API int pic_init(void);
PIC_API extern int pic_level;
)");
  }

  void compileUse(const std::string &expression, const Strings &flags = {}) const {
    compile("app.c", "#include \"pic.h\"\nint start(void) { return " + expression + "; }", flags);
  }
};

TEST_F(Imports, AStaticLibraryNeedsItsMacroAndNoExport) {
  addPrebuilt("pic.lib", "pic.c", "int pic_init(void) { return 1; }");
  compileUse("pic_init()");
  fail({"app.obj", "pic.lib"});
  std::string flag;
  for (const Strings &given : {Strings{"link.rsp"},
                               {"link.log"},
                               {"--consumer", "app.obj", "--with", "pic.lib"},
                               {"--consumer", "app.obj", "--library", "pic.lib"},
                               {"--log", "link.log", "--library", "pic.lib", "--def", "pic.def"}}) {
    JsonReport report = fix(given);
    EXPECT_EQ(report.verdictOf("pic_init"), "static-import") << given.back();
    flag = capture(report.field("pic_init", "advice"), "with (/D[A-Z_]+)");
  }
  EXPECT_FALSE(exists("pic.def"));
  EXPECT_EQ(causeOf(ofLogAlone(), "pic_init"), "static-import null proved");
  compileUse("pic_init()", {flag});
  expectLinks();
}

TEST_F(Imports, AnArchiveThatADllIsMadeFromStillGetsItsEntry) {
  addPrebuilt("pic.lib", "pic.c", "int pic_init(void) { return 1; }");
  compileUse("pic_init()");
  JsonReport listed(*this,
                    {"fix", "--consumer", "app.obj", "--library", "pic.lib", "--def", "a.def"});
  EXPECT_EQ(listed.verdictOf("pic_init"), "add-export");
  EXPECT_THAT(listed.result.output, Not(HasSubstr("entries assume")));

  compileUse("pic_init()", {"/DPIC_STATIC"});
  JsonReport unlisted(*this, {"fix", "--consumer", "app.obj", "--library", "pic.lib"});
  EXPECT_EQ(unlisted.verdictOf("pic_init"), "add-export");
  EXPECT_THAT(unlisted.result.output, HasSubstr("entries assume that the library is linked into"));
}

TEST_F(Imports, TheWarningsOfLinkExeShowAStaticLibrary) {
  std::string error = "app.obj : error LNK2019: unresolved external symbol __imp_curl_easy_init "
                      "referenced in function main\n";
  auto warningFor = [](const std::string &name) {
    return "LINK : warning LNK4217: symbol '" + name +
           "' defined in 'libcurl.lib(easy.obj)' is imported by 'app.obj' in function 'main'\n";
  };
  JsonReport report = ofPasted(warningFor("curl_global_init") + error);
  EXPECT_EQ(causeOf(report, "curl_easy_init"), "static-import null likely");
  EXPECT_THAT(report.field("curl_easy_init", "advice"), HasSubstr("/DCURL_STATICLIB"));

  JsonReport unsettled = ofPasted(warningFor("zip_open") + error);
  EXPECT_EQ(unsettled.verdictOf("curl_easy_init"), "unverified");
  EXPECT_THAT(unsettled.field("curl_easy_init", "advice"), HasSubstr("define CURL_STATICLIB"));
}

TEST_F(Imports, ADllsVariableNeedsTheStaticMacroGone) {
  addPrebuilt("pic.dll", "pic.c", "__declspec(dllexport) int pic_level = 3;");
  compileUse("pic_level", {"/DPIC_STATIC"});
  fail({"app.obj", "pic.lib"});
  for (const Strings &given :
       {Strings{"link.rsp"}, {"--consumer", "app.obj", "--with", "pic.lib"}}) {
    JsonReport report = fix(given);
    EXPECT_EQ(causeOf(report, "pic_level"), "needs-dllimport null proved");
    EXPECT_THAT(report.field("pic_level", "advice"), HasSubstr("without the define PIC_STATIC"));
  }
  compileUse("pic_level");
  expectLinks();
}

TEST_F(Imports, AHeaderOnlyClassLosesItsMacro) {
  std::string use = "#include \"sub.h\"\nextern \"C\" int start() { return doc::Sub().size()";
  write("sub.h", "#define DOC_API __declspec(dllimport)\n"
                 "namespace doc { struct DOC_API Sub { int size() { return 1; } int load(); }; }");
  // With a member that has no body missing too, it is the DLL that the link lacks.
  compile("app.cpp", use + " + doc::Sub().load(); }");
  fail({"app.obj"});
  EXPECT_THAT(ofLink().namesWith("needless-import"), IsEmpty());

  compile("app.cpp", use + "; }");
  fail({"app.obj"});
  JsonReport report = ofLink();
  EXPECT_EQ(causeOf(report, "size"), "needless-import inline likely");
  replace("sub.h", capture(report.field("size", "advice"), "Remove (.*) from doc::Sub") + " Sub",
          "Sub");
  compile("app.cpp", read("app.cpp"));
  expectLinks();
}

TEST_F(Imports, TheProgramsOwnClassLosesItsMacro) {
  std::string header = "struct MARK Gen { Gen(); static int count; }; struct MARK Far { Far(); };";
  std::string use = "extern \"C\" int start() { Gen gen; return Gen::count; }";
  Strings imports{"/DMARK=__declspec(dllimport)", "-w"};
  compile("gen.cpp", header + "Gen::Gen() {}", imports);
  compile("app.cpp", header + use + "void other() { Far far; }", imports);
  fail({"app.obj", "gen.obj"});
  for (const JsonReport &report : {ofLink(), ofLogAlone()}) {
    EXPECT_EQ(report.values("symbols", "cause", "verdict", "needless-import"),
              Strings{"own-class"});
    EXPECT_THAT(report.values("symbols", "advice", "verdict", "needless-import"),
                ElementsAre(HasSubstr("Remove the import macro from Gen")));
  }
  // Only with the macro gone can its source file define the static member.
  compile("gen.cpp", header + "Gen::Gen() {} int Gen::count;", {"/DMARK="});
  compile("app.cpp", header + use, {"/DMARK="});
  expectLinks();
}

} // namespace
} // namespace defsmith::test
