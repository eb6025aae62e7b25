#include "linklog/passes.h"
#include "support/text.h"

namespace defsmith::linklog {
namespace {

/// Keeps the order within a line.
template <typename T>
void sortByLine(std::vector<T> &items) {
  if (std::ranges::is_sorted(items, {}, &T::line))
    return;
  std::multimap<unsigned, T> sorted;
  for (T &item : items) {
    unsigned line = item.line;
    sorted.emplace(line, std::move(item));
  }
  llvm::move(llvm::make_second_range(sorted), items.begin());
}

void dropRepeatedOrigins(LoggedSymbol &symbol) {
  if (symbol.origins.size() < 2)
    return;
  llvm::StringSet<> seen;
  llvm::erase_if(symbol.origins,
                 [&](const std::string &origin) { return !seen.insert(origin).second; });
}

void mergeSymbols(std::vector<LoggedSymbol> &symbols) {
  sortByLine(symbols);
  std::vector<LoggedSymbol> merged;
  merged.reserve(symbols.size());
  llvm::StringMap<size_t> places(symbols.size());
  for (LoggedSymbol &symbol : symbols) {
    bool needsText = symbol.name.empty() || symbol.damaged;
    std::string key = fmt::format("{:d}{:d}{:d}{}\n{}", symbol.imported, symbol.fromExportList,
                                  symbol.damaged, symbol.name, needsText ? symbol.text : "");
    auto [place, isNew] = places.try_emplace(key, merged.size());
    if (isNew) {
      merged.push_back(std::move(symbol));
      continue;
    }
    LoggedSymbol &first = merged[place->second];
    first.recovered = first.recovered && symbol.recovered;
    if (first.text.empty())
      first.text = std::move(symbol.text);
    llvm::append_range(first.origins, symbol.origins);
    first.clues.merge(symbol.clues);
  }
  llvm::for_each(merged, dropRepeatedOrigins);
  symbols = std::move(merged);
}

void mergeFaults(std::vector<LoggedFault> &faults) {
  sortByLine(faults);
  llvm::StringSet<> seen;
  llvm::erase_if(faults, [&](const LoggedFault &fault) {
    auto key = fmt::format("{}{}\n{}", static_cast<int>(fault.kind), fault.file, fault.detail);
    return !seen.insert(key).second;
  });
}

void noteUnread(LinkLog &log, StringRef name) {
  constexpr size_t shown = 5;
  ArrayRef<UnreadError> unread = log.gaps.unread;
  for (const UnreadError &error : unread.take_front(shown)) {
    std::string place = fmt::format("Line {} of {}", error.symbol.line, name);
    if (error.words.empty())
      log.notes.push_back(place + " reports an unresolved symbol, but no name could be read.");
    else
      log.notes.push_back(fmt::format(
          "{} reports an unresolved symbol that cannot be told from the words around it ({}); "
          "link again with VSLANG=1033 for English messages, or give the objects instead.",
          place, firstFew(error.words, 6)));
  }
  if (unread.size() > shown)
    log.notes.push_back(fmt::format("{} of {} could not be read either.",
                                    counted(unread.size() - shown, "more line"), name));
}

void writeNotes(LinkLog &log) {
  const LogGaps &gaps = log.gaps;
  StringRef name = log.path == "-" ? StringRef("standard input") : StringRef(log.path);
  log.notes.clear();
  noteUnread(log, name);
  if (gaps.countedByLinker > log.symbols.size())
    log.notes.push_back(
        fmt::format("LNK1120 in {} counts {}, but {} could be read; give the whole log.", name,
                    counted(gaps.countedByLinker, "unresolved symbol"),
                    log.symbols.empty() ? "none" : "only " + withCommas(log.symbols.size())));
  if (gaps.stoppedAtErrorLimit)
    log.notes.push_back(fmt::format("lld-link stopped at its error limit, so {} may leave symbols "
                                    "out; link again with /demangle:no /errorlimit:0.",
                                    name));
  if (gaps.lacksCodes)
    log.notes.push_back(fmt::format("There are no codes such as LNK2019 in {}, so symbols may have "
                                    "been missed; copy whole lines.",
                                    name));
  log.incomplete = !log.notes.empty();

  std::vector<std::string> others;
  others.reserve(gaps.otherErrors.size());
  for (const auto &[error, line] : gaps.otherErrors)
    others.push_back(fmt::format("{} (line {})", error, line));
  if (!others.empty())
    log.notes.push_back(
        fmt::format("There are link errors in {} that defsmith does not explain: {}.", name,
                    firstFew(others, 5)));
  if (log.notes.empty() && log.symbols.empty() && log.faults.empty())
    log.notes.push_back(fmt::format("There is no link error in {}.", name));
}

} // namespace

void summarize(LinkLog &log) {
  // Such as `__declspec(dllimport)` with the rest cut off.
  llvm::erase_if(log.symbols, [&](const LoggedSymbol &symbol) {
    if (!symbol.name.empty() || !symbol.text.empty())
      return false;
    log.gaps.unread.push_back({.symbol = symbol});
    return true;
  });
  mergeSymbols(log.symbols);
  mergeFaults(log.faults);
  writeNotes(log);
}

void addMissingMain(LinkLog &log, unsigned line) {
  log.symbols.push_back(
      {.name = "main", .origins = {"LINK"}, .line = line, .spelledAsEntry = true});
}

void addOtherError(LinkLog &log, StringRef name, unsigned line) {
  constexpr size_t mostKinds = 100;
  auto &errors = log.gaps.otherErrors;
  if (errors.size() < mostKinds && !llvm::is_contained(llvm::make_first_range(errors), name))
    errors.emplace_back(name.str(), line);
}

} // namespace defsmith::linklog
