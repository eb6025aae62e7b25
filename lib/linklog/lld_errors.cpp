#include "linklog/faults.h"
#include "linklog/log_text.h"
#include "linklog/logged_name.h"
#include "linklog/passes.h"
#include "linklog/words.h"

namespace defsmith::linklog {
namespace {

constexpr size_t npos = StringRef::npos;
constexpr llvm::StringLiteral undefinedMark = "undefined symbol: ";

struct Statement {
  StringRef text;
  unsigned line = 0;
};

/// A template's text can hold `>>> ` too.
bool startsDetail(StringRef text) {
  if (!text.consume_front(">>> "))
    return false;
  StringRef start = text.take_front(300);
  return text.starts_with("referenced ") || text.starts_with("  ") ||
         start.split(">>>").first.contains(" has value ");
}

bool startsStatement(StringRef text) {
  return text.starts_with("lld-link:") || text.starts_with("lld-link :") || startsDetail(text);
}

/// Each error and each of its `>>>` details, even where line ends are lost.
std::vector<Statement> statementsIn(ArrayRef<Line> lines) {
  std::vector<Statement> statements;
  for (const Line &line : lines) {
    StringRef text = line.text;
    StringRef prefix;
    size_t start = 0;
    for (size_t i = 1; i <= text.size(); ++i) {
      if (i < text.size() && !startsStatement(text.substr(i)))
        continue;
      StringRef piece = text.slice(start, i);
      if (start == 0 && i < text.size() && !startsStatement(piece) &&
          !piece.contains(undefinedMark))
        prefix = piece;
      else
        statements.push_back({withoutProject(withoutNextPrefix(piece, prefix)), line.number});
      start = i;
    }
  }
  return statements;
}

/// The object in `>>> referenced by a.obj:(f)`; nothing for a source line.
StringRef referrerIn(StringRef detail) {
  detail = detail.drop_front(3).ltrim();
  bool isFirstLine = detail.consume_front("referenced by ");
  if (detail.starts_with("referenced "))
    return {};
  if (size_t function = detail.find(":("); function != npos)
    return detail.take_front(function);
  StringRef lineNumber = detail.rsplit(':').second;
  bool isSource = isFirstLine && !lineNumber.empty() && llvm::all_of(lineNumber, llvm::isDigit);
  return isSource ? "" : detail;
}

std::optional<LoggedSymbol> undefinedSymbol(const Statement &statement) {
  auto [before, text] = statement.text.split(undefinedMark);
  StringRef severity = before.rtrim(": \t");
  // Markdown takes `<root>` for a tag, and leaves its colon.
  bool isRoot = severity.consume_back("<root>") || before.ends_with("error: : ");
  severity = severity.rtrim(": \t");
  if (!severity.ends_with_insensitive("error") && !severity.ends_with("warning") &&
      !text.contains("\tlld-link"))
    return std::nullopt;
  text = text.split('\t').first.trim();
  if (!text.consume_back(" (EC symbol)"))
    text.consume_back(" (native symbol)");
  if (text.empty())
    return std::nullopt;

  bool imported = text.consume_front("__declspec(dllimport) ");
  bool isName = text.starts_with("?") || text.starts_with("__imp_") || isWholeCName(text);
  LoggedSymbol symbol = isName ? loggedSymbol(text, "") : loggedSymbol("", text);
  symbol.damaged &= isName;
  symbol.imported |= imported;
  symbol.line = statement.line;
  // The entry point is a root too.
  symbol.fromExportList = isRoot && !text.contains("CRTStartup");
  if (isRoot)
    symbol.origins.emplace_back("<root>");
  return symbol;
}

void addMismatch(const Statement &error, ArrayRef<Statement> details, LinkLog &log) {
  std::string values = error.text.split("mismatch detected for").second.str();
  for (const Statement &detail : details)
    values += " " + detail.text.split(" has value ").second.str();
  std::optional<std::string> detail = runtimeDetail(values);
  if (!detail)
    return addOtherError(log, "/failifmismatch", error.line);
  StringRef file = details.empty() ? "" : details[0].text.substr(4).split(" has value ").first;
  log.faults.push_back({LoggedFault::Kind::RuntimeMismatch, file.str(), *detail, error.line});
}

void addError(const Statement &error, ArrayRef<Statement> details, LinkLog &log) {
  StringRef text = error.text;
  if (std::optional<LoggedSymbol> symbol = undefinedSymbol(error)) {
    for (const Statement &detail : details)
      if (StringRef referrer = referrerIn(detail.text); !referrer.empty())
        symbol->origins.push_back(referrer.str());
    log.symbols.push_back(std::move(*symbol));
    return;
  }
  if (text.contains("undefined reference to"))
    return addOtherError(log, "GNU ld's undefined reference", error.line);
  bool isFromLld = text.starts_with("lld-link") || text.contains("lld: ");
  StringRef what = text.split("error").second.ltrim(": ");
  if (!isFromLld || what.empty() || text.contains(": warning"))
    return;
  if (what.starts_with("/failifmismatch")) {
    addMismatch(error, details, log);
  } else if (auto [file, machines] = what.split(": machine type "); !machines.empty()) {
    log.faults.push_back(machineFault(file, machines, error.line));
  } else if (what.starts_with("too many exported symbols")) {
    log.faults.push_back({LoggedFault::Kind::ExportLimit, "", limitDetail(what), error.line});
  } else if (what.starts_with("too many errors")) {
    log.gaps.stoppedAtErrorLimit = true;
  } else {
    addOtherError(log, fmt::format("\"{}\"", what.split(": ").first.take_front(60)), error.line);
  }
}

} // namespace

void readLldErrors(ArrayRef<Line> lines, LinkLog &log) {
  std::vector<Statement> statements = statementsIn(lines);
  for (ArrayRef<Statement> rest = statements; !rest.empty();) {
    ArrayRef<Statement> details = rest.drop_front().take_while(
        [](const Statement &statement) { return startsDetail(statement.text); });
    addError(rest.front(), details, log);
    rest = rest.drop_front(details.size() + 1);
  }
}

} // namespace defsmith::linklog
