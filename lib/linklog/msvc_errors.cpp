#include "linklog/faults.h"
#include "linklog/logged_name.h"
#include "linklog/passes.h"
#include "linklog/symbol_place.h"

namespace defsmith::linklog {
namespace {

LoggedSymbol withOrigin(LoggedSymbol symbol, const Message &message) {
  StringRef origin = message.origin;
  symbol.line = message.line;
  if (!origin.empty())
    symbol.origins.push_back(origin.str());
  bool isList = origin.ends_with_insensitive(".def") || origin.ends_with_insensitive(".lds");
  symbol.spelledAsEntry |= isList;
  symbol.fromExportList = isList || origin.ends_with_insensitive(".exp");
  return symbol;
}

/// Newer Korean opens with the symbol and the referrer, and puts nothing between them.
bool isJoinedToReferrer(const UnresolvedError &error) {
  ArrayRef<Word> words = error.sentence.words;
  return error.message.code == 2019 && error.place == 0 && words[0].kind == Word::Kind::CName &&
         llvm::none_of(words.drop_front(),
                       [](const Word &word) { return word.isSymbol() && !word.mayBeProject; });
}

std::optional<LoggedSymbol> symbolOf(const UnresolvedError &error) {
  if (!error.place)
    return std::nullopt;
  ArrayRef<Word> words = error.sentence.words;
  bool stopsShort = *error.place == words.size();
  Word word = stopsShort ? Word{.spelling = error.message.runOn.take_while(isNameCharacter)}
                         : words[*error.place];
  if (word.spelling.empty() && word.demangled.empty())
    return std::nullopt;
  LoggedSymbol symbol = loggedSymbol(word.spelling, word.demangled);
  symbol.joined = stopsShort || isJoinedToReferrer(error);
  symbol.damaged |= symbol.joined;
  return withOrigin(std::move(symbol), error.message);
}

void addSymbols(ArrayRef<UnresolvedError> errors, LinkLog &log) {
  llvm::StringSet<> seenUnread;
  for (const UnresolvedError &error : errors) {
    if (std::optional<LoggedSymbol> symbol = symbolOf(error)) {
      log.symbols.push_back(std::move(*symbol));
      continue;
    }
    const Message &message = error.message;
    if (!seenUnread.insert((message.origin + ":" + message.sentence).str()).second)
      continue;
    UnreadError unread{.symbol = withOrigin({}, message)};
    if (!error.place)
      for (size_t place : possiblePlaces(error))
        unread.words.push_back(error.sentence.words[place].spelling.str());
    log.gaps.unread.push_back(std::move(unread));
  }
}

void addOtherMessage(const Message &message, LinkLog &log) {
  auto addFault = [&](LoggedFault::Kind kind, std::string detail) {
    log.faults.push_back({kind, message.origin.str(), std::move(detail), message.line});
  };
  StringRef sentence = message.sentence.drop_back(message.project.size());
  if (std::optional<std::string> detail = runtimeDetail(sentence); detail && message.code == 2038)
    return addFault(LoggedFault::Kind::RuntimeMismatch, *detail);
  switch (message.code) {
  case 1112:
  case 4272:
    return log.faults.push_back(machineFault(message.origin, sentence, message.line));
  case 1189:
    return addFault(LoggedFault::Kind::ExportLimit, limitDetail(sentence));
  case 1120:
    if (std::vector<size_t> numbers = numbersIn(sentence); !numbers.empty())
      log.gaps.countedByLinker = std::max(log.gaps.countedByLinker, numbers.front());
    return;
  case 1319: // Only counts the LNK2038s.
    return;
  default:
    if (message.code < 4000)
      addOtherError(log, fmt::format("LNK{}", message.code), message.line);
  }
}

} // namespace

void readMsvcErrors(ArrayRef<Line> lines, LinkLog &log) {
  std::vector<UnresolvedError> errors;
  for (const Line &line : lines) {
    for (const Message &message : messagesIn(line)) {
      if (message.code == 2019 || message.code == 2001)
        errors.push_back({message, splitSentence(message)});
      else if (message.isFormal)
        addOtherMessage(message, log);
    }
  }
  placeSymbols(errors);
  // A person's mention of a code is no loss, unless it is all that there is.
  if (llvm::any_of(errors, [](const UnresolvedError &error) { return error.place.has_value(); }))
    llvm::erase_if(errors, [](const UnresolvedError &error) {
      return !error.place && !error.message.isFormal &&
             llvm::none_of(error.sentence.words, [](const Word &word) { return word.isSymbol(); });
    });
  addSymbols(errors, log);
}

} // namespace defsmith::linklog
