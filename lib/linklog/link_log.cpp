#include "linklog/link_log.h"

#include "linklog/error_table.h"
#include "linklog/log_text.h"
#include "linklog/passes.h"
#include "linklog/unwrap.h"
#include "support/limits.h"
#include "support/read_file.h"
#include "support/text.h"

#include <llvm/BinaryFormat/Magic.h>

namespace defsmith {
namespace {

using namespace linklog;

LinkLog readErrors(const LogLines &text, StringRef path) {
  std::vector<Line> lines = unwrapLines(text);
  for (Line &line : lines)
    line.text = withPlainPunctuation(asPlainRow(line.text));
  LinkLog log{.path = path.str()};
  readMsvcErrors(lines, log);
  readLldErrors(lines, log);
  return log;
}

/// For a copy of the Error List's Description column alone. With no code to vouch for a line, an
/// ordinary word is more likely a person's than a symbol.
std::vector<LoggedSymbol> symbolsWithoutCodes(StringRef text) {
  if (!text.contains(sourceOpening))
    return {};
  std::string coded =
      llvm::join(llvm::split(text, sourceOpening), ("LNK2001: " + sourceOpening).str());
  std::vector<LoggedSymbol> symbols = readErrors(LogLines(coded), "").symbols;
  llvm::erase_if(symbols, [](const LoggedSymbol &symbol) {
    return symbol.text.empty() && llvm::all_of(symbol.name, llvm::isLower);
  });
  return symbols;
}

LinkLog parseText(const std::string &decoded, StringRef path) {
  StringRef text = decoded;
  LogLines lines(decoded);
  LinkLog log = readErrors(lines, path);
  if (log.symbols.empty()) {
    log.symbols = symbolsWithoutCodes(text);
    log.gaps.lacksCodes =
        log.gaps.unread.empty() && findLinkCode(text) == StringRef::npos &&
        (text.contains(sourceOpening) || text.contains("\" (?") || text.contains("\" (__imp_"));
  }
  readClues(lines, log);
  summarize(log);
  for (size_t index : lines.with({"out:", "Out:", "OUT:", "implib:", "Entering directory "}))
    log.buildLines.emplace_back(index + 1, lines.lines[index].trim());
  return log;
}

Error checkKind(StringRef bytes) {
  // Some magic numbers are two letters, with which a log may begin too.
  bool isBuilt = bytes.starts_with("!<arch>\n") || bytes.starts_with("!<thin>\n") ||
                 (llvm::identify_magic(bytes) != llvm::file_magic::unknown && bytes.contains('\0'));
  if (isBuilt)
    return fail("is an object, a library or a program, not a log; give the linker's output");
  if (bytes.starts_with("\x1F\x8B") || bytes.starts_with("PK\x03\x04"))
    return fail("is compressed, or is MSBuild's binary log; give the log as plain text");
  return Error::success();
}

Error checkIsText(StringRef text) {
  StringRef sample = text.take_front(4096);
  auto isControl = [](unsigned char c) { return c < 7 || (c > 13 && c < 26); };
  if (static_cast<size_t>(llvm::count_if(sample, isControl)) > 2 + sample.size() / 100)
    return fail("is a binary file, not a log; give the linker's output as plain text");
  return Error::success();
}

} // namespace

LinkLog parseLinkLog(StringRef bytes, StringRef path) {
  return parseText(decodeLog(bytes.str()), path);
}

Expected<LinkLog> readLinkLog(StringRef path) {
  StringRef name = path == "-" ? "standard input" : path;
  TRY_SET(std::string bytes, readTextBytes(path));
  TRY(inFile(name, checkKind(bytes)));
  std::string text = decodeLog(std::move(bytes));
  TRY(inFile(name, checkIsText(text)));
  TRY(inFile(name, checkLineLengths(text)));
  LinkLog log = parseText(text, path);
  for (const LoggedSymbol &symbol : log.symbols)
    if (symbol.name.size() > limits::nameBytes)
      return fail("{}:{}: a name is longer than the limit of {} KiB", name, symbol.line,
                  limits::nameBytes >> 10);
  return log;
}

} // namespace defsmith
