// Seeded logs in every language, layout, wrapper, width and encoding must all give the symbols that
// went into them.

#include "linklog/log_helpers.h"
#include "support/text.h"
#include "symbol/demangle.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <random>

namespace defsmith::test {
namespace {

struct Wording {
  std::string codePage;
  std::string referred;
  std::string plain;
};

std::vector<Wording> readWordings() {
  std::vector<Wording> wordings;
  std::string table = logFixture("wordings.tsv");
  for (StringRef line : splitLines(table)) {
    llvm::SmallVector<StringRef> columns;
    line.rtrim().split(columns, '\t');
    if (!line.starts_with("#"))
      wordings.push_back({columns[1].str(), columns[2].str(), columns[3].str()});
  }
  return wordings;
}

const Strings library = {
    "?NewSession@tensorflow@@YAPEAVSession@1@AEBUSessionOptions@1@@Z",
    "?ToString@Status@tf@@QEBA?AV?$basic_string@DU?$char_traits@D@std@@V?$allocator@D@2@@std@@XZ",
    "??1Tensor@tf@@QEAA@XZ",
    "??6tf@@YAAEAV?$basic_ostream@DU?$char_traits@D@std@@@std@@AEAV12@AEBVStatus@0@@Z",
    "??_7Op@tf@@6B@",
    "?count@tf@@3HA",
    "TF_NewStatus",
    "TF_SessionRunWithAVeryLongNameThatCrossesTheMargin",
    "crc32",
    "deflate",
    "compress",
    "Sleep",
};
const Strings referrers = {"main", "WinMain", "do_work", "?load@@YA_NPEBD@Z"};
const Strings origins = {"main.obj", "util.lib(reader.obj)", R"(C:\my src\out\x64\Debug\app.obj)"};

std::string asLogged(const std::string &name) {
  return name[0] == '?' ? fmt::format("\"{}\" ({})", demangle(name), name) : name;
}

/// As a console does, which gives East Asian characters two columns.
std::string wrap(StringRef line, size_t width) {
  std::string wrapped;
  for (size_t column = 0; !line.empty();) {
    size_t bytes = llvm::getNumBytesForUTF8(line.front());
    size_t columns = *line.bytes_begin() >= 0xE3 ? 2 : 1;
    if (column + columns > width) {
      wrapped += '\n';
      column = 0;
    }
    wrapped += line.take_front(bytes);
    line = line.drop_front(bytes);
    column += columns;
  }
  return wrapped;
}

class LogMaker {
public:
  LogMaker(unsigned seed, const Workspace &workspace) : random(seed), workspace(workspace) {}

  std::string make(const std::vector<Wording> &wordings) {
    const Wording &wording = pick(wordings);
    size_t layout = below(7);
    Strings lines;
    for (size_t i = 1 + below(5); i > 0; --i) {
      const std::string &name = pick(library);
      names.insert(name);
      if (layout == 6)
        addLldError(lines, name);
      else
        lines.push_back(msvcError(wording, layout, name));
    }
    if (layout < 3)
      lines.push_back(fmt::format("app.exe : fatal error LNK1120: {}", names.size()));
    if (below(6) == 0)
      return misreadByPowerShell(lines, wording.codePage);
    readable = joined(lines);
    return encoded(readable, wording.codePage);
  }

  std::set<std::string> names;
  std::string readable;

private:
  // The standard's distributions differ between libraries; its engine does not.
  size_t below(size_t limit) { return random() % limit; }

  template <typename T>
  const T &pick(const std::vector<T> &items) {
    return items[below(items.size())];
  }

  void addLldError(Strings &lines, const std::string &name) {
    lines.push_back("lld-link: error: undefined symbol: " + demangle(name));
    lines.push_back(">>> referenced by main.obj:(" + demangle(pick(referrers)) + ")");
    lines.emplace_back();
  }

  std::string msvcError(const Wording &wording, size_t layout, const std::string &name) {
    static const char *const layouts[] = {
        "{0} : error {1}: {2}",       R"(  12>{0} : error {1}: {2} [C:\my src\app.vcxproj])",
        "{0}:-1: error: {1}: {2}",    "Error\t{1}\t{2}\tmy_app\t{0}\t1\t",
        "Error {1} {2} my_app {0} 1", "Error\t7\terror {1}: {2}\t{0}\tapp",
    };
    bool hasReferrer = below(2) == 0;
    const std::string &referrer = pick(referrers);
    std::string sentence =
        fmt::format(fmt::runtime(hasReferrer ? wording.referred : wording.plain),
                    fmt::arg("S", asLogged(name)), fmt::arg("F", asLogged(referrer)));
    const std::string &origin = pick(origins);
    return fmt::format(fmt::runtime(layouts[layout]), origin, hasReferrer ? "LNK2019" : "LNK2001",
                       sentence);
  }

  std::string joined(const Strings &lines) {
    std::string prefix =
        pick(Strings{"", "", "[build] ", "2024-03-02T10:14:07.1234567Z ", "10:14:07  "});
    size_t width = pick(std::vector<size_t>{0, 0, 0, 79, 80, 119, 120});
    std::string lineEnd = pick(Strings{"\n", "\r\n", "\r\n", width == 0 ? " " : "\n"});
    bool prefixComesLast = below(2) == 0;
    bool isColoured = below(4) == 0;
    std::string text;
    for (const std::string &line : lines) {
      std::string whole = prefixComesLast ? line : prefix + line;
      std::string wrapped = width == 0 ? whole : wrap(whole, width);
      for (StringRef piece : llvm::split(wrapped, '\n'))
        text +=
            fmt::format("{}{}{}{}{}", prefixComesLast ? prefix : "", isColoured ? "\x1B[31;1m" : "",
                        piece, isColoured ? "\x1B[0m" : "", lineEnd);
    }
    return text;
  }

  std::string converted(StringRef bytes, const std::string &from, const std::string &to) const {
    workspace.write("log.txt", bytes);
    return mustSucceed(workspace.run({"iconv", "-f", from, "-t", to, "log.txt"})).output;
  }

  std::string encoded(const std::string &text, const std::string &codePage) {
    switch (below(5)) {
    case 0:
      return text;
    case 1:
      return valueOf(encodeText(text, {Encoding::Form::Byte, true}));
    case 2:
      return valueOf(encodeText(text, {Encoding::Form::Utf16Le, below(2) == 0}));
    case 3:
      return valueOf(encodeText(text, {Encoding::Form::Utf16Be, below(2) == 0}));
    default:
      return converted(text, "UTF-8", codePage);
    }
  }

  /// It reads a program's bytes in the console's code page, whatever they are, and saves UTF-16.
  std::string misreadByPowerShell(const Strings &lines, const std::string &codePage) {
    std::string bytes =
        converted(llvm::join(lines, "\n"), "UTF-8", below(2) == 0 ? "UTF-8" : codePage);
    std::string mojibake = converted(bytes, "CP437", "UTF-8");
    Strings misread;
    for (StringRef line : llvm::split(mojibake, '\n'))
      misread.push_back(line.str());
    readable = joined(misread);
    return valueOf(encodeText(readable, {Encoding::Form::Utf16Le, true}));
  }

  std::mt19937 random;
  const Workspace &workspace;
};

std::set<std::string> trustedNames(const LinkLog &log) {
  std::set<std::string> names;
  for (const LoggedSymbol &symbol : log.symbols)
    if (!symbol.damaged && !symbol.name.empty())
      names.insert(symbol.name);
  return names;
}

using Property = WorkspaceTest;

TEST_F(Property, EveryFormOfALogGivesTheSameSymbols) {
  REQUIRE_PROGRAM("iconv");
  std::vector<Wording> wordings = readWordings();
  for (unsigned seed = 0, count = seedCount(3000); seed < count; ++seed) {
    LogMaker maker(seed, *this);
    LinkLog log = parse(maker.make(wordings));
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, maker.readable));
    // Without the library a name may stay undecided, but none may be wrong.
    EXPECT_THAT(trustedNames(log), testing::IsSubsetOf(maker.names));
    log = withLibrary(log, library);
    EXPECT_EQ(trustedNames(log), maker.names);
    EXPECT_EQ(log.symbols.size(), maker.names.size());
  }
}

} // namespace
} // namespace defsmith::test
