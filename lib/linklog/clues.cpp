// The lines of a log that are no errors, and that help to explain one.

#include "linklog/log_text.h"
#include "linklog/passes.h"
#include "linklog/words.h"

namespace defsmith::linklog {
namespace {

constexpr size_t npos = StringRef::npos;

// Without MSBuild's `1>`, a timestamp or a tag, which the line before it has too.
StringRef bodyOf(StringRef line, StringRef previous) {
  size_t prefix = line.take_front(sharedShapeLength(line, previous)).find_last_of(" \t>") + 1;
  return withoutProject(line.drop_front(prefix)).trim();
}

// `"int __cdecl f(int)" (?f@@YAHH@Z)`, or a C name alone. Empty for any other line.
StringRef hintedName(StringRef body) {
  if (size_t open = body.rfind("(?"); open != npos && body.ends_with(")"))
    return body.slice(open + 1, body.size() - 1);
  return !body.empty() && llvm::all_of(body, isNameCharacter) ? body : "";
}

// link.exe puts them after the error, below a translated heading that ends with a colon.
void readHints(ArrayRef<StringRef> lines, size_t error, LinkLog &log) {
  auto isPlain = [&](size_t i) { return i < lines.size() && findLinkCode(lines[i]) == npos; };
  if (!isPlain(error + 1) || !withoutProject(lines[error + 1]).rtrim().ends_with(":"))
    return;
  for (size_t i = error + 2; isPlain(i); ++i) {
    StringRef name = hintedName(bodyOf(lines[i], lines[i - 1]));
    if (name.empty())
      break;
    log.hints.push_back(name.str());
  }
}

} // namespace

void readClues(const LogLines &text, LinkLog &log) {
  std::map<unsigned, LoggedSymbol *> byLine;
  for (LoggedSymbol &symbol : log.symbols)
    byLine[symbol.line] = &symbol;
  for (auto [number, symbol] : byLine) {
    StringRef line = text.lines[number - 1];
    readHints(text.lines, number - 1, log);
    if (line.contains_insensitive("(EC symbol)"))
      log.machine = Machine::Arm64EC;
    if (size_t end = line.find("proj]"); end != npos)
      symbol->clues.projects.insert(line.take_front(end + 4).rsplit('[').second.str());
  }
  constexpr const char *note = "NOTE: a relevant symbol ";
  // link.exe ends each failed link with LNK1120.
  std::vector<unsigned> endsOfLinks;
  for (size_t index : text.with({"LNK1120", note})) {
    StringRef line = text.lines[index];
    auto number = static_cast<unsigned>(index + 1);
    if (line.contains("LNK1120"))
      endsOfLinks.push_back(number);
    StringRef library = line.split(note).second.split(" is available in ").second;
    if (auto next = byLine.upper_bound(number); !library.empty() && next != byLine.begin())
      std::prev(next)->second->clues.staticLibrary =
          library.split(" but cannot be used").first.trim();
  }
  auto linkOf = [&](unsigned line) { return llvm::lower_bound(endsOfLinks, line); };
  for (const LoggedFault &fault : log.faults)
    if (fault.kind == LoggedFault::Kind::MachineMismatch && !fault.file.empty())
      for (LoggedSymbol &symbol : log.symbols)
        if (linkOf(symbol.line) == linkOf(fault.line))
          symbol.clues.ofOtherMachine.insert(fault.file);
}

} // namespace defsmith::linklog
