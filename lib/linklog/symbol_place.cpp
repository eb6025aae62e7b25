#include "linklog/symbol_place.h"

#include "linklog/log_text.h"

namespace defsmith::linklog {
namespace {

using Kind = Word::Kind;
using Place = std::optional<size_t>;

/// The words that come before the symbol.
using Opening = std::vector<StringRef>;

// In Latin script, saying "external symbol" takes two words, and no known opening has over five.
constexpr size_t shortestOpening = 2;
constexpr size_t longestOpening = 5;
/// The words of "referenced in F", or the like.
constexpr size_t shortestReferral = 3;
/// Keeps the time linear. A real log has two openings for each language in it.
constexpr size_t mostRemembered = 32;

bool namesReferrer(const UnresolvedError &error) { return error.message.code == 2019; }

size_t wordsAfter(const UnresolvedError &error, size_t place) {
  return llvm::count_if(ArrayRef(error.sentence.words).drop_front(place + 1),
                        [](const Word &word) { return !word.mayBeProject; });
}

/// Whatever the language, one word of the opening is a form of the Greek one.
bool meansSymbol(StringRef word) { return word.size() <= 8 && word.substr(2).starts_with("mbol"); }

bool isEvident(const Word &word) { return word.isSymbol() && !word.mayBeProject; }

bool fitsPlace(const UnresolvedError &error, size_t place) {
  return place >= shortestOpening && place <= longestOpening &&
         (!namesReferrer(error) || wordsAfter(error, place) >= shortestReferral);
}

/// Finds a known opening, or the end of one: LNK2019 may put "reference to" before LNK2001's.
Place placeByOpening(const UnresolvedError &error, ArrayRef<Opening> openings) {
  ArrayRef<Word> words = error.sentence.words;
  Place best;
  size_t bestLength = 0;
  for (const Opening &opening : openings) {
    for (size_t place = shortestOpening; place <= std::min<size_t>(words.size(), 12); ++place) {
      size_t length = std::min(place, opening.size());
      bool matches =
          llvm::equal(words.slice(place - length, length), ArrayRef(opening).take_back(length),
                      [](const Word &word, StringRef known) {
                        return word.spelling.equals_insensitive(known);
                      });
      if (matches && length > bestLength && (place == words.size() || words[place].mayBeSymbol())) {
        best = place;
        bestLength = length;
      }
    }
  }
  return best;
}

/// In English, whatever follows the whole opening is the symbol, even if it looks like none.
Place placeAfterSourceOpening(const UnresolvedError &error, const Opening &opening) {
  ArrayRef<Word> words = error.sentence.words;
  if (error.message.isFormal && words.size() > opening.size() &&
      llvm::equal(words.take_front(opening.size()), opening,
                  [](const Word &word, StringRef known) { return word.spelling == known; }))
    return opening.size();
  return std::nullopt;
}

/// Takes the first word that is plainly a symbol, unless it may be the referring function.
Place placeByShape(const UnresolvedError &error) {
  ArrayRef<Word> words = error.sentence.words;
  const Word *first = llvm::find_if(words, isEvident);
  if (first == words.end() || (!error.message.isFormal && first->kind != Kind::CxxSymbol))
    return std::nullopt;
  size_t place = first - words.begin();
  if (!error.sentence.isLatin)
    return place;
  if (place < shortestOpening && first->kind != Kind::CxxSymbol)
    return std::nullopt;
  bool hasSecond = llvm::any_of(words.drop_front(place + 1), isEvident);
  if (!namesReferrer(error))
    return place <= longestOpening || (place <= 8 && !hasSecond) ? Place(place) : std::nullopt;
  // The referrer comes after an opening, the symbol and at least one more word.
  size_t after = wordsAfter(error, place);
  bool isTooEarlyForReferrer =
      place < shortestOpening + 2 || (place == shortestOpening + 2 && after > 1);
  bool leavesRoom = hasSecond ? place <= 8 && after >= shortestReferral : fitsPlace(error, place);
  return isTooEarlyForReferrer || leavesRoom ? Place(place) : std::nullopt;
}

/// Two messages that differ in one word, and go on alike, differ in their symbol.
Place placeByContrast(const UnresolvedError &error, const UnresolvedError &other) {
  ArrayRef<Word> ours = error.sentence.words;
  ArrayRef<Word> theirs = other.sentence.words;
  size_t shared = std::min(ours.size(), theirs.size());
  size_t place = 0;
  while (place < shared && ours[place].spelling == theirs[place].spelling)
    ++place;
  if (place == shared || !llvm::is_contained(possiblePlaces(error), place) ||
      !llvm::is_contained(possiblePlaces(other), place))
    return std::nullopt;
  bool goesOnAlike = wordsAfter(error, place) == 0 || wordsAfter(other, place) == 0 ||
                     ours[place + 1].spelling == theirs[place + 1].spelling;
  return goesOnAlike ? Place(place) : std::nullopt;
}

/// Accents may rule out all words but one, or a capital single one out.
Place placeByElimination(const UnresolvedError &error) {
  std::vector<size_t> places = possiblePlaces(error);
  auto spelling = [&](size_t place) { return error.sentence.words[place].spelling; };
  if (places.size() > 1)
    llvm::erase_if(places, [&](size_t place) { return llvm::isLower(spelling(place).front()); });
  // A short word is more likely a particle, in a line that was cut off.
  return places.size() == 1 && spelling(places[0]).size() > 3 ? Place(places[0]) : std::nullopt;
}

void learnOpening(const UnresolvedError &error, std::vector<Opening> &openings) {
  if (!error.place || *error.place < shortestOpening || openings.size() >= mostRemembered)
    return;
  Opening opening;
  for (const Word &word : ArrayRef(error.sentence.words).take_front(*error.place))
    opening.push_back(word.spelling);
  if (!llvm::is_contained(openings, opening))
    openings.push_back(std::move(opening));
}

} // namespace

std::vector<size_t> possiblePlaces(const UnresolvedError &error) {
  std::vector<size_t> places;
  if (!error.message.isFormal)
    return places;
  bool sawNoun = false;
  for (auto [place, word] : llvm::enumerate(error.sentence.words)) {
    if (!sawNoun && meansSymbol(word.spelling))
      sawNoun = true;
    else if (word.mayBeSymbol() && word.kind != Kind::CxxSymbol && !word.mayBeProject &&
             fitsPlace(error, place))
      places.push_back(place);
  }
  return places;
}

void placeSymbols(std::vector<UnresolvedError> &errors) {
  std::vector<Opening> openings(1);
  llvm::append_range(openings[0], llvm::split(sourceOpening, ' '));
  auto decideBy = [&](llvm::function_ref<Place(const UnresolvedError &)> rule) {
    for (UnresolvedError &error : errors) {
      if (error.place)
        continue;
      error.place = rule(error);
      learnOpening(error, openings);
    }
  };
  auto byOpening = [&](const UnresolvedError &error) { return placeByOpening(error, openings); };
  std::vector<const UnresolvedError *> earlier;
  auto byContrast = [&](const UnresolvedError &error) -> Place {
    for (const UnresolvedError *other : ArrayRef(earlier).take_back(mostRemembered))
      if (Place place = placeByContrast(error, *other))
        return place;
    earlier.push_back(&error);
    return std::nullopt;
  };

  decideBy(
      [&](const auto &error) { return placeByOpening(error, ArrayRef(openings).take_front()); });
  decideBy([&](const auto &error) { return placeAfterSourceOpening(error, openings.front()); });
  decideBy(placeByShape);
  decideBy(byOpening);
  decideBy(byContrast);
  decideBy(byOpening);
  decideBy(placeByElimination);
  decideBy(byOpening);
}

} // namespace defsmith::linklog
