// Merges what several parses saw into one entry for each name.

#include "headers/survey.h"
#include "symbol/demangle.h"

namespace defsmith::headers {
namespace {

using SightingsByName = std::map<std::string, std::vector<Sighting>>;

void putInOrder(std::vector<Sighting> &sightings, const HeaderSet &set) {
  auto rank = [&](const Sighting &sighting) {
    const Declaration &declaration = *sighting.declaration;
    return std::tuple(!set.find(declaration.site.place.file), declaration.isFriend,
                      declaration.site.place, declaration.site.offset, sighting.unit, &declaration);
  };
  std::ranges::sort(sightings,
                    [&](const Sighting &a, const Sighting &b) { return rank(a) < rank(b); });
}

std::vector<const std::vector<Sighting> *> templatesFor(const WantedName &name,
                                                        const SightingsByName &patterns) {
  std::vector<const std::vector<Sighting> *> fitting;
  for (const auto &[key, sightings] : patterns) {
    if (isInstanceOf(name, *sightings.front().declaration->pattern))
      fitting.push_back(&sightings);
  }
  return fitting;
}

SightingsByName gather(const Survey &survey, bool patterns) {
  SightingsByName found;
  for (const Unit &unit : survey.units)
    for (const Declaration &declaration : unit.declarations)
      if (declaration.pattern.has_value() == patterns)
        found[declaration.symbol.name].push_back({&declaration, &unit});
  return found;
}

HeaderSymbol merge(StringRef name, ArrayRef<Sighting> sightings) {
  HeaderSymbol symbol = sightings.front().declaration->symbol;
  symbol.name = name;
  for (const Sighting &sighting : sightings) {
    const Declaration &declaration = *sighting.declaration;
    symbol.isMarked |= declaration.symbol.isMarked;
    symbol.isInline |= declaration.symbol.isInline;
    symbol.isTemplateInstance |= declaration.pattern.has_value();
    symbol.need = std::max(symbol.need, declaration.symbol.need);
    if (!llvm::is_contained(symbol.declarations, declaration.site.place))
      symbol.declarations.push_back(declaration.site.place);
  }
  return symbol;
}

} // namespace

SightingsByName sightingsByName(const Survey &survey, ArrayRef<WantedName> wanted) {
  SightingsByName found = gather(survey, /*patterns=*/false);
  SightingsByName patterns = gather(survey, /*patterns=*/true);
  for (const WantedName &name : wanted)
    if (StringRef(name.mangled).contains("?$") && !found.contains(name.mangled))
      if (auto fitting = templatesFor(name, patterns); fitting.size() == 1)
        found[name.mangled] = *fitting.front();
  for (auto &[name, sightings] : found)
    putInOrder(sightings, survey.set);
  return found;
}

std::map<std::string, std::vector<Lookalike>>
findLookalikes(const Survey &survey, std::vector<WantedName> wanted, const SightingsByName &found) {
  llvm::erase_if(wanted, [&](const WantedName &name) { return found.contains(name.mangled); });
  if (wanted.empty())
    return {};

  Machine machine = survey.flags.options.machine;
  llvm::StringMap<std::vector<Lookalike>> byQualifiedName;
  for (const auto &[name, sightings] : found)
    byQualifiedName[qualifiedName(name, machine)].push_back(
        {name, sightings.front().declaration->site.place});
  SightingsByName patterns = gather(survey, /*patterns=*/true);
  std::map<std::string, std::vector<Lookalike>> lookalikes;
  for (const WantedName &name : wanted) {
    std::vector<Lookalike> list = byQualifiedName.lookup(qualifiedName(name.mangled, machine));
    if (list.empty())
      for (const std::vector<Sighting> *pattern : templatesFor(name, patterns))
        list.push_back({"", pattern->front().declaration->site.place});
    if (!list.empty())
      lookalikes[name.mangled] = std::move(list);
  }
  return lookalikes;
}

} // namespace defsmith::headers

namespace defsmith {

HeaderIndex findDeclarations(const ParsedHeaders &parsed, ArrayRef<std::string> names) {
  const headers::Survey &survey = *parsed.survey;
  std::vector<headers::WantedName> wanted = headers::wantedNames(survey, names);
  auto found = headers::sightingsByName(survey, wanted);
  HeaderIndex index;
  for (const headers::WantedName &name : wanted)
    if (auto entry = found.find(name.mangled); entry != found.end())
      index.symbols.push_back(headers::merge(entry->first, entry->second));
  for (HeaderSymbol &symbol : index.symbols)
    symbol.isInGivenHeader = survey.set.find(symbol.declarations.front().file) != nullptr;
  index.lookalikes = headers::findLookalikes(survey, std::move(wanted), found);
  return index;
}

HeaderIndex readHeaderDemand(const ParsedHeaders &parsed) {
  const headers::Survey &survey = *parsed.survey;
  HeaderIndex index;
  for (const auto &[name, sightings] : headers::sightingsByName(survey, {})) {
    HeaderSymbol &symbol = index.symbols.emplace_back(headers::merge(name, sightings));
    // One header may define what another only declares.
    if (symbol.isInline && !symbol.isTemplateInstance)
      symbol.need = HeaderNeed::None;
  }
  for (const auto &[key, sightings] : headers::gather(survey, /*patterns=*/true)) {
    HeaderSymbol merged = headers::merge(key, sightings);
    if (merged.isInline || merged.need == HeaderNeed::None)
      continue;
    HeaderTemplate &entry =
        index.declaredTemplates.emplace_back(*sightings.front().declaration->pattern);
    entry.isMarked = merged.isMarked;
    entry.place = merged.declarations.front();
  }
  return index;
}

TemplateFinder templateFinder(ArrayRef<HeaderTemplate> templates) {
  llvm::StringSet<> words;
  for (const HeaderTemplate &each : templates) {
    words.insert(each.leaf);
    if (!each.friendOf.empty())
      words.insert(each.friendOf);
    words.insert(each.scopes.begin(), each.scopes.end());
  }
  // A template's name is mangled as `?$name@`, and an operator's as `?$?` and a code.
  auto mentionsOne = [words = std::move(words)](StringRef name) {
    for (size_t at = 0; (at = name.find("?$", at)) != StringRef::npos; at += 2)
      if (StringRef rest = name.drop_front(at + 2);
          rest.starts_with("?") || words.contains(rest.split('@').first))
        return true;
    return false;
  };
  return [templates, mentionsOne](StringRef name) -> const HeaderTemplate * {
    if (!mentionsOne(name))
      return nullptr;
    headers::WantedName parts = headers::takeApart(name, Machine::Unknown);
    const auto *found = llvm::find_if(
        templates, [&](const HeaderTemplate &each) { return isInstanceOf(parts, each); });
    return found == templates.end() ? nullptr : found;
  };
}

} // namespace defsmith
