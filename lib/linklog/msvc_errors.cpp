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
  log.symbols.reserve(errors.size());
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

std::optional<LoggedFault> fileFault(const Message &message, StringRef sentence) {
  using Kind = LoggedFault::Kind;
  if (message.code == 1107 && message.origin.ends_with_insensitive(".dll"))
    return LoggedFault{Kind::DllAsInput, message.origin.str(), "", message.line};
  if (!llvm::is_contained({1104U, 1168U, 1181U}, message.code))
    return std::nullopt;
  // LNK1168 has no quotes, and LNK1104 is for outputs as well as inputs.
  StringRef file = quotedFile(sentence);
  auto isOutput = [](StringRef name) {
    return llvm::is_contained<StringRef>({"exe", "dll", "pyd", "pdb", "ilk"},
                                         name.rsplit('.').second.lower());
  };
  if (message.code == 1168 && file.empty())
    for (StringRef word : llvm::split(sentence, ' '))
      if (isOutput(word))
        file = word;
  if (file.empty())
    return std::nullopt;
  bool isWritten = message.code == 1168 || (message.code == 1104 && isOutput(file));
  return LoggedFault{isWritten ? Kind::CannotWrite : Kind::CannotOpen, file.str(), "",
                     message.line};
}

void addOtherMessage(const Message &message, LinkLog &log) {
  auto addFault = [&](LoggedFault::Kind kind, std::string detail) {
    log.faults.push_back({kind, message.origin.str(), std::move(detail), message.line});
  };
  StringRef sentence = message.sentence.drop_back(message.project.size());
  if (std::optional<std::string> detail = runtimeDetail(sentence); detail && message.code == 2038)
    return addFault(LoggedFault::Kind::RuntimeMismatch, *detail);
  if (std::optional<LoggedFault> fault = fileFault(message, sentence))
    return log.faults.push_back(std::move(*fault));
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
  case 1561:
    return addMissingMain(log, message.line);
  case 4049:
  case 4217:
  case 4286:
    if (std::optional<LocalImport> import = localImportIn(sentence))
      log.localImports.push_back(std::move(*import));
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
