// Damaged, oversized and very many inputs, with the program held to 2 GB and 5 seconds of CPU.

#include "harness/json_report.h"
#include "support/text.h"
#include "symbol/decoration.h"
#include "symbol/demangle.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <filesystem>
#include <fstream>
#include <random>

namespace defsmith::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string repeated(StringRef text, size_t count) {
  std::string result;
  for (result.reserve(text.size() * count); count > 0; --count)
    result += text;
  return result;
}

class BadInput : public WorkspaceTest {
protected:
  void SetUp() override {
    compile("lib.cpp", code);
    compile("app.cpp", "namespace kit { int first(int); __declspec(dllimport) extern int second; }"
                       "int use() { return kit::first(kit::second); }");
  }

  // The limit on CPU time is a watchdog, which a busy machine cannot trip. The shell turns death by
  // a signal into an exit code.
  CommandResult confined(const Strings &arguments, StringRef limits = "ulimit -t 5") const {
    return run(Strings{"sh", "-c", fmt::format("ulimit -v 2000000; {}; \"$@\"; exit $?", limits),
                       "sh", defsmithProgram()} +
               arguments);
  }

  void expectRefusal(const Strings &arguments, StringRef file, StringRef cause) const {
    CommandResult result = confined(arguments);
    EXPECT_TRUE(exitsWith(2, result));
    EXPECT_EQ(result.output, "");
    EXPECT_THAT(result.errors, AllOf(HasSubstr(file.str()), HasSubstr(cause.str())));
  }

  static Strings fixFrom(const std::string &library) {
    return {"fix", "--consumer", "app.obj", "--library", library};
  }

  /// A file of each binary kind, with the command that reads it once it is called `bad`.
  std::map<std::string, Strings> samples() const {
    compile("bitcode.cpp", code, {"-flto"});
    archive("static.lib", {"lib.obj"});
    mustSucceed(linkDll("kit.dll", {"lib.obj", "/export:?first@kit@@YAHH@Z"}));
    return {{"lib.obj", fixFrom("bad")},
            {"bitcode.obj", fixFrom("bad")},
            {"static.lib", fixFrom("bad")},
            {"app.obj", {"fix", "--consumer", "bad", "--library", "lib.obj"}},
            {"kit.lib", {"exports", "bad"}},
            {"kit.dll", {"exports", "bad"}}};
  }

  static constexpr StringRef code = "namespace kit { int first(int a) { return a; } int second; }";
};

TEST_F(BadInput, ACutFileIsRefused) {
  for (const auto &[name, command] : samples()) {
    std::string whole = read(name);
    // Eight bytes are an empty archive, and bitcode ends in padding.
    for (size_t size = 9; size + 8 < whole.size(); size += whole.size() / 25) {
      SCOPED_TRACE(fmt::format("{} cut to {} bytes", name, size));
      write("bad", whole.substr(0, size));
      expectRefusal(command, "bad: ", "cut short");
    }
  }
}

// None of these formats has a checksum, so a change may also give another valid file.
TEST_F(BadInput, AScrambledFileIsReadOrRefused) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (const auto &[name, command] : samples()) {
    size_t refusals = 0;
    for (size_t round = 0; round < 40; ++round) {
      SCOPED_TRACE(fmt::format("{}, round {}", name, round));
      std::string bytes = read(name);
      for (size_t changes = 0; changes <= round; ++changes)
        bytes[random() % bytes.size()] = random() % 2 ? '\xFF' : random();
      write("bad", bytes);
      CommandResult result = confined(command);
      ASSERT_LE(result.exitCode, 2) << result.errors;
      if (result.exitCode == 2) {
        ++refusals;
        EXPECT_THAT(result.errors, testing::StartsWith("defsmith: error: bad"));
        EXPECT_EQ(result.output, "");
      }
    }
    EXPECT_GT(refusals, 0U) << name;
  }
}

TEST_F(BadInput, APeHeaderBeyondTheFileIsRefused) {
  write("bad.dll", std::string("MZ") + std::string(58, '\0') + std::string(200, '\xFF'));
  expectRefusal({"exports", "bad.dll"}, "bad.dll: ", "no PE header");
}

TEST_F(BadInput, ANameWithNoIdentifierIsJudgedLikeAnyOther) {
  write("odd.def", "EXPORTS\n  .\n  +\n  const\n  v2\n");
  CommandResult result =
      confined(fixFrom("lib.obj") + Strings{"--def", "odd.def", "--format=json"});
  EXPECT_TRUE(exitsWith(1, result));
  EXPECT_EQ(StringRef(result.output).count("\"stale-entry\""), 4U);
}

TEST_F(BadInput, AMembersNameBeyondTheArchiveIsRefused) {
  auto header = [](StringRef name, size_t size) {
    return fmt::format("{:16}{:12}{:6}{:6}{:8}{:10}`\n", name, "0", "0", "0", "644",
                       std::to_string(size));
  };
  for (const std::string &before : {std::string(), header("a/", 0)}) {
    write("bad.lib", "!<arch>\n" + before + header("#1/900000000", 999'000'000) + "name");
    expectRefusal(fixFrom("bad.lib"), "bad.lib: ", "a member's name runs past the end");
  }
}

TEST_F(BadInput, AnEditThatWouldTurnAnEntryIntoAnOrdinalIsRefused) {
  for (StringRef list : {"EXPORTS\n  @1\n", "EXPORTS\n  @1@PE\n"}) {
    write("odd.def", list);
    expectRefusal(fixFrom("lib.obj") + Strings{"--def", "odd.def"}, "odd.def: ", "in quotes");
    EXPECT_EQ(read("odd.def"), list);
  }
}

TEST_F(BadInput, ALoggedErrorThatLostItsNameIsNoSymbolButIsLeftToDo) {
  write("cut.log", "lld-link: error: undefined symbol: __declspec(dllimport)lld-link: error: x\n");
  JsonReport report(*this, {"fix", "--log", "cut.log"});
  EXPECT_TRUE(exitsWith(1, report.result));
  EXPECT_EQ(report.values("symbols", "name"), Strings());
}

TEST_F(BadInput, ATlogWithAZeroInAPathIsRefused) {
  write("link.tlog", std::string("^lib.obj") + '\0' + "x\n/OUT:kit.dll\n");
  expectRefusal(fixFrom("link.tlog"), "link.tlog: ", "not text");
}

TEST_F(BadInput, Utf16WithoutAMarkIsRefusedWhereverTextIsRead) {
  mustSucceed(linkDll("kit.dll", {"lib.obj", "/export:?first@kit@@YAHH@Z"}));
  for (Encoding::Form unit : {Encoding::Form::Utf16Le, Encoding::Form::Utf16Be}) {
    write("wide.txt", valueOf(encodeText("; \u4E00\r\nEXPORTS\r\n", {unit, false})));
    auto before = snapshot();
    for (const Strings &command : {fixFrom("lib.obj") + Strings{"--def", "wide.txt"},
                                   fixFrom("lib.obj") + Strings{"--exports", "wide.txt"},
                                   fixFrom("wide.txt"),
                                   fixFrom("@wide.txt"),
                                   {"def", "--library", "lib.obj", "--all", "--def", "wide.txt"},
                                   {"def", "--library", "lib.obj", "--version-script", "wide.txt"},
                                   {"exports", "wide.txt"},
                                   {"audit", "kit.dll", "--def", "wide.txt"},
                                   {"audit", "kit.dll", "--baseline", "wide.txt"}}) {
      SCOPED_TRACE(displayCommand(command));
      expectRefusal(command, "wide.txt: ", "UTF-16 without a byte order mark");
    }
    EXPECT_EQ(snapshot(), before);
  }
}

TEST_F(BadInput, ADamagedMemberIsNamed) {
  archive("static.lib", {"lib.obj"});
  std::string bytes = read("static.lib");
  // The count of its symbols.
  bytes.replace(bytes.find(read("lib.obj")) + 12, 4, "\xFF\xFF\xFF\x0F");
  write("static.lib", bytes);
  expectRefusal(fixFrom("static.lib"), "static.lib(lib.obj): ", "damaged");
}

TEST_F(BadInput, AThinArchivesMemberMustBeAFile) {
  mustSucceed(run({llvmTool("llvm-ar"), "rcT", "thin.lib", "lib.obj"}));
  std::filesystem::remove(path("lib.obj"));
  expectRefusal(fixFrom("thin.lib"), "thin.lib: ", "lib.obj: no such file");
  std::filesystem::create_symlink("/dev/zero", path("lib.obj"));
  expectRefusal(fixFrom("thin.lib"), "thin.lib: ", "lib.obj is not a regular file");
}

TEST_F(BadInput, EachKindOfTextIsRefusedPastEachLimit) {
  auto expectAllRefuse = [&](StringRef cause) {
    for (const Strings &command :
         {Strings{"exports", "big"}, fixFrom("@big"), Strings{"fix", "--log", "big"},
          Strings{"def", "--all", "--library", "lib.obj", "--version-script", "big"}}) {
      SCOPED_TRACE(llvm::join(command, " "));
      expectRefusal(command, "big: ", cause);
    }
  };
  write("big", std::string((16 << 20) + 1, 'a'));
  expectAllRefuse("limit of 16 MiB");
  std::filesystem::resize_file(path("big"), (256 << 20) + 1);
  expectAllRefuse("limit of 256 MiB");
  write("big", std::string(4'000'001, '\n'));
  expectAllRefuse("limit of 4,000,000 lines");

  write("big", "EXPORTS\n" + repeated("a a a a\n", 500'000));
  expectRefusal({"exports", "big"}, "big: ", "limit of 2,000,000 words");
  expectRefusal(fixFrom("@big"), "big: ", "limit of 1,000,000 arguments");
  expectRefusal({"fix", "--log", "/dev/zero"}, "/dev/zero: ", "limit of 256 MiB");
}

TEST_F(BadInput, ANameMayBeAsLongAsTheLimitAndNoLonger) {
  std::string longest(64 << 10, 'a');
  compile("longest.c", fmt::format("int {};", longest));
  compile("longer.c", fmt::format("int {}a;", longest));
  Strings generate{"def", "--all", "--def", "long.def", "--library"};
  EXPECT_TRUE(exitsWith(0, confined(generate + Strings{"longest.obj"})));
  EXPECT_TRUE(StringRef(confined({"exports", "long.def"}).output).contains(longest));
  expectRefusal(generate + Strings{"longer.obj"}, "longer.obj: ", "limit of 64 KiB");
  write("long.def", fmt::format("EXPORTS {}a", longest));
  expectRefusal({"exports", "long.def"}, "long.def: line 1: ", "limit of 64 KiB");
}

TEST_F(BadInput, ArgumentFilesNestSixteenDeep) {
  write("17.rsp", "lib.obj");
  for (int depth = 1; depth < 17; ++depth)
    write(fmt::format("{}.rsp", depth), fmt::format("@{}.rsp", depth + 1));
  EXPECT_TRUE(exitsWith(0, confined(fixFrom("@2.rsp"))));
  expectRefusal(fixFrom("@1.rsp"), "17.rsp: ", "more than 16 deep");

  // Ten to the fifteenth reads of an empty file, were they not counted.
  write("17.rsp", "");
  for (int depth = 2; depth < 17; ++depth)
    write(fmt::format("{}.rsp", depth), repeated(fmt::format("@{}.rsp\n", depth + 1), 10));
  expectRefusal(fixFrom("@2.rsp"), ".rsp: ", "limit of 10,000 argument files");
}

TEST_F(BadInput, NamesThatWouldDemangleToGigabytesStayMangled) {
  std::string parameters = "PAH";
  std::string substitutions = "1A";
  for (int level = 0; level < 9; ++level) {
    parameters += "P6AX" + std::string(40, '0' + level) + "@Z";
    substitutions += "Fv" + repeated(level ? fmt::format("S{}_", level - 1) : "S_", 40) + "E";
  }
  Strings names{"?f@@YAX" + parameters + "@Z",
                "?v@?$T@P6AX" + parameters + "@Z@@3HA",
                "?v@@3" + repeated("V?$T@", 60) + "H" + repeated("@@V1@", 59) + "@@A",
                repeated("??0?$T@$1", 60) + "?v@@3HA" + repeated("@@QAE@XZ", 60),
                repeated("??BT@@QAEV?$T@$1", 60) + "?v@@3HA" + repeated("@@XZ", 60),
                "_Z1f" + substitutions};
  write("names.def", "EXPORTS\n" + llvm::join(names, "\n"));
  CommandResult result = confined({"exports", "names.def", "--verbose"});
  EXPECT_TRUE(exitsWith(0, result));
  for (const std::string &name : names)
    EXPECT_THAT(result.output, HasSubstr(name));
  EXPECT_LT(result.output.size(), 20'000U);
}

TEST_F(BadInput, TheBoundOnDemanglingRefusesNoRealName) {
  REQUIRE_MATERIAL("babylon");
  Strings libraries = valueOf(expandWildcards(material("babylon/windows/libs/x64/Debug/*.lib")));
  std::string gnu = run({"x86_64-w64-mingw32-g++-posix", "-print-file-name=libstdc++.a"}).output;
  libraries.push_back(StringRef(gnu).trim().str());
  size_t demangled = 0;
  for (const std::string &name : externalNames("--defined-only", libraries)) {
    if (tryDemangle(name))
      ++demangled;
    else if (isMsvcMangled(name) || isItaniumMangled(name))
      EXPECT_EQ(llvm::demangle(name), name);
  }
  EXPECT_GT(demangled, 50'000U);
}

TEST_F(BadInput, TheDeepestNamesFitTheStackThatWindowsGives) {
  for (const std::string &name :
       {"?v@@3" + repeated("PA", 2040) + "HA",
        "?v@@3" + repeated("V?$T@", 580) + "H" + repeated("@@", 580) + "A", repeated("??$", 1360),
        "_Z1f" + repeated("P", 4090) + "i", "_Z1f" + repeated("1AI", 1360)})
    EXPECT_LE(confined({"why", name, "--library", "lib.obj"}, "ulimit -s 1024").exitCode, 1);
}

TEST_F(BadInput, RunningOutOfMemoryIsAnErrorAndNoCrash) {
  write("big.def", "EXPORTS\n" + repeated("a\n", 1'900'000));
  CommandResult result = confined({"exports", "big.def"}, "ulimit -v 300000");
  EXPECT_TRUE(exitsWith(2, result));
  EXPECT_THAT(result.errors, HasSubstr("out of memory"));
}

TEST_F(BadInput, ThousandsOfFilesNeedFewHandlesAndGiveOneAnswerOnAnyNumberOfThreads) {
  // Large enough to be mapped, and each with a name of its own and one that all share.
  compile("one.c",
          "int kit_00000(void) { return 0; } __declspec(selectany) char kit_all[17000] = {1};");
  archive("one.lib", {"one.obj"});
  std::filesystem::create_directory(path("many"));
  std::string uses;
  for (int i = 0; i < 3000; ++i) {
    std::string name = fmt::format("kit_{:05}", i);
    std::string file = i % 2 ? "one.obj" : "one.lib";
    std::string bytes = read(file);
    std::ofstream(path(fmt::format("many/{}-{}", i, file)), std::ios::binary)
        << llvm::join(llvm::split(bytes, "kit_00000"), name);
    if (i % 15 == 0)
      uses += fmt::format("int {0}(void), {0}x(void); int u{1}(void) {{ return {0}() + {0}x(); }}",
                          name, i);
  }
  compile("user.c", uses + "extern char kit_all[]; char *all = kit_all;");

  for (const Strings &command : {Strings{"fix", "--consumer", "user.obj", "--format", "json"},
                                 Strings{"def", "--all", "--keep-inline"}}) {
    Strings arguments = command + Strings{"--library", "many", "--jobs"};
    CommandResult alone = confined(arguments + Strings{"1"}, "ulimit -n 32");
    EXPECT_TRUE(exitsWith(command[0] == "fix", alone));
    EXPECT_THAT(alone.output, AllOf(HasSubstr("kit_00000"), HasSubstr("kit_02985")));
    for (const char *jobs : {"2", "7", "5000"}) {
      CommandResult result = confined(arguments + Strings{jobs}, "ulimit -n 32");
      EXPECT_EQ(result.errors, alone.errors) << jobs;
      EXPECT_TRUE(result.output == alone.output) << jobs;
    }
  }
}

TEST_F(BadInput, AMemberOrAnObjectThatIsBlankedIsNotSkipped) {
  for (const char *member : {"lib.obj", "app.obj"}) {
    archive("both.lib", {"lib.obj", "app.obj"});
    std::string bytes = read("both.lib");
    write("bad.lib", bytes.replace(bytes.find(read(member)), 2, "\x12\x34"));
    expectRefusal({"def", "--all", "--library", "bad.lib"}, fmt::format("bad.lib({})", member),
                  "damaged");
  }
  std::string bytes = read("app.obj");
  std::fill(bytes.begin() + bytes.size() / 2, bytes.end(), '\0');
  write("half.obj", bytes);
  EXPECT_NE(run({llvmTool("llvm-nm"), "half.obj"}).output,
            run({llvmTool("llvm-nm"), "app.obj"}).output);
  expectRefusal({"fix", "--consumer", "half.obj", "--library", "lib.obj"}, "half.obj: ", "damaged");
}

TEST_F(BadInput, APipeOrAnEmptyValueDoesNotPassForAnEmptyFile) {
  mustSucceed(linkDll("kit.dll", {"lib.obj", "/export:?first@kit@@YAHH@Z"}));
  auto auditPiped = [&](StringRef option) {
    return run({"sh", "-c",
                fmt::format("echo EXPORTS gone | \"$0\" audit kit.dll {} /dev/stdin", option),
                defsmithProgram()});
  };
  EXPECT_THAT(auditPiped("--baseline").output, HasSubstr("removed-export"));
  EXPECT_THAT(auditPiped("--def").errors, HasSubstr("/dev/stdin: is a pipe"));
  expectRefusal({"audit", "kit.dll", "--baseline", ""}, "--baseline", "empty");
}

TEST_F(BadInput, ACountOfSymbolsWhoseSizeWrapsIsRefused) {
  // The count is at byte 12. A symbol has 18 bytes, so its top bit does not show in a 32-bit size.
  std::string bytes = read("lib.obj");
  bytes[15] = '\x80';
  write("bad.obj", bytes);
  expectRefusal(fixFrom("bad.obj"), "bad.obj: ", "symbol table runs past the end");
}

} // namespace
} // namespace defsmith::test
