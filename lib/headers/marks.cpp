#include "headers/marks.h"

#include "support/path.h"
#include "symbol/demangle.h"

namespace defsmith::headers {
namespace {

using Sightings = ArrayRef<Sighting>;

struct Choice {
  const Survey &survey;
  const ExportMacros &macros;
  const MarkRules &rules;
  Marks marks;
  /// The classes that gain the macro, which their members then must not.
  std::set<ClassKey> classes;

  bool anyMacro(ArrayRef<Word> words) const {
    return llvm::any_of(words, [&](const Word &word) { return macros.contains(word.text); });
  }
  bool isMarked(const Site &site) const { return rules.hasMark(site); }
  const Word *hidingMacroIn(const Site &site) const {
    auto found = llvm::find_if(site.specifiers,
                               [&](const Word &word) { return macros.hiding.contains(word.text); });
    return found == site.specifiers.end() ? nullptr : &*found;
  }
  bool gainsMacro(const Owner &owner) const {
    return classes.contains({owner.site.place.file, owner.site.offset});
  }
};

void addSite(Choice &choice, const Site &site, const Unit &unit) {
  FileMarks &file = choice.marks.files[site.place.file];
  file.unit = file.unit ? file.unit : &unit;
  for (auto [at, end] = file.sites.equal_range(site.offset); at != end; ++at)
    if (at->second->member == site.member)
      return;
  file.sites.emplace(site.offset, &site);
  choice.marks.otherWords.insert(site.otherNames.begin(), site.otherNames.end());
}

void removeMacros(Choice &choice, const Owner &owner, ArrayRef<Word> words) {
  for (const Word &word : words)
    if (choice.macros.contains(word.text))
      choice.marks.files[owner.site.place.file].removals[word.offset] = word.text.size();
}

bool isInline(Sightings sightings) {
  return llvm::any_of(sightings,
                      [](const Sighting &each) { return each.declaration->symbol.isInline; });
}

// A marked class exports every member, and instantiates copy operations that may not compile.
void considerClass(Choice &choice, Sightings sightings) {
  using enum MarkRules::Classes;
  const Declaration &declaration = *sightings.front().declaration;
  const Owner *owner = declaration.owner.get();
  if (!owner || choice.isMarked(owner->site) || choice.gainsMacro(*owner) ||
      owner->site.outcome != PatchOutcome::Marked || declaration.symbol.isThreadLocal)
    return;
  MarkRules::Classes classes = choice.rules.classes;
  bool isWanted =
      (classes == All || (classes == WhereMeant && choice.anyMacro(owner->misplaced))) &&
      !isInline(sightings) && !choice.isMarked(declaration.site) &&
      !choice.hidingMacroIn(declaration.site) && !choice.hidingMacroIn(owner->site);
  if (!declaration.needsClassMark && !isWanted)
    return;
  removeMacros(choice, *owner, owner->misplaced);
  ClassKey key{owner->site.place.file, owner->site.offset};
  if (!declaration.needsClassMark && choice.rules.refusedClasses.contains(key))
    return;
  addSite(choice, owner->site, *sightings.front().unit);
  removeMacros(choice, *owner, owner->memberSpecifiers);
  choice.classes.insert(key);
  choice.marks.otherWords.insert(owner->name.substr(owner->name.rfind(':') + 1));
  choice.marks.marksAClass = true;
  if (!declaration.needsClassMark)
    choice.marks.optionalClasses[key] = owner->name;
}

PatchedSymbol refusal(const Site &site) {
  if (site.outcome != PatchOutcome::OutsideHeaders)
    return {.outcome = site.outcome, .place = site.place, .advice = site.advice};
  return {.outcome = site.outcome,
          .place = site.place,
          .advice = fmt::format("Every declaration must agree, and {} was not given. If it is the "
                                "library's, add it to --header.",
                                shortPath(site.place.file))};
}

PatchedSymbol decideFound(Choice &choice, Sightings sightings) {
  const Declaration &first = *sightings.front().declaration;
  auto result = [&](PatchOutcome outcome, std::string advice = {}) {
    return PatchedSymbol{.outcome = outcome,
                         .place = first.site.place,
                         .advice = std::move(advice),
                         .isOnTemplate = first.isOnTemplate};
  };
  if (first.symbol.isThreadLocal)
    return result(PatchOutcome::ThreadLocal, "A thread-local variable cannot cross a DLL's "
                                             "boundary. Export a function that returns it.");
  if (first.owner && choice.isMarked(first.owner->site))
    return result(PatchOutcome::AlreadyMarked);
  if (first.owner && choice.gainsMacro(*first.owner))
    return result(PatchOutcome::Marked,
                  choice.rules.classes == MarkRules::Classes::All
                      ? ""
                      : fmt::format("The macro goes on the whole of {}.", first.owner->name));
  if (first.needsClassMark)
    return refusal(first.owner->site);

  std::vector<Sighting> bare(sightings.begin(), sightings.end());
  llvm::erase_if(bare,
                 [&](const Sighting &each) { return choice.isMarked(each.declaration->site); });
  if (bare.empty() || (isInline(sightings) && bare.size() < sightings.size()))
    return result(PatchOutcome::AlreadyMarked);
  if (isInline(sightings))
    return result(PatchOutcome::Inline,
                  "The headers define it, so it needs no export. Recompile the consumer with the "
                  "header that holds the definition; if consumers are not to include that header, "
                  "leave it out of --header.");
  for (const Sighting &sighting : bare)
    if (const Word *word = choice.hidingMacroIn(sighting.declaration->site))
      return result(
          PatchOutcome::Hidden,
          fmt::format("{0} says that it is internal. To export it, remove {0}.", word->text));
  for (const Sighting &sighting : bare)
    if (sighting.declaration->site.outcome != PatchOutcome::Marked)
      return refusal(sighting.declaration->site);
  for (const Sighting &sighting : bare)
    addSite(choice, sighting.declaration->site, *sighting.unit);
  return result(PatchOutcome::Marked, first.site.advice);
}

PatchedSymbol decideMissing(const Survey &survey, ArrayRef<Lookalike> lookalikes) {
  if (lookalikes.empty())
    return {.outcome = PatchOutcome::NotDeclared,
            .advice = !survey.hasFailures
                          ? "No header given declares it under these flags. Add its header to "
                            "--header, or the define that enables it after --."
                          : "No header that parsed declares it. Cure the parse errors first."};
  const Lookalike &first = lookalikes.front();
  if (first.name.empty())
    return {.outcome = PatchOutcome::Unsupported,
            .place = first.place,
            .advice = "It could be an instance of several templates. Declare the instance with "
                      "`extern template` in the header, and run this again."};
  std::vector<std::string> declared;
  for (const Lookalike &lookalike : lookalikes)
    declared.push_back(fmt::format("{} ({})", demangle(lookalike.name), lookalike.name));
  return {.outcome = PatchOutcome::MangledDifferently,
          .place = first.place,
          .advice = fmt::format("With these flags Clang sees only {}. Give the flags and the "
                                "version of the headers that the object was compiled with.",
                                firstFew(declared))};
}

} // namespace

std::set<std::string> Marks::words() const {
  std::set<std::string> all = otherWords;
  for (auto [name, symbol] : llvm::zip(wanted, symbols))
    if (symbol.outcome == PatchOutcome::Marked)
      all.insert(name.word);
  return all;
}

Marks chooseMarks(const Survey &survey, ArrayRef<WantedName> wanted, const ExportMacros &macros,
                  const MarkRules &rules) {
  Choice choice{survey, macros, rules, {.wanted = wanted}};
  auto found = sightingsByName(survey, wanted);
  auto lookalikes = findLookalikes(survey, wanted, found);
  for (const WantedName &name : wanted)
    if (auto entry = found.find(name.mangled); entry != found.end())
      considerClass(choice, entry->second);
  for (const WantedName &name : wanted) {
    auto entry = found.find(name.mangled);
    PatchedSymbol symbol = entry != found.end() ? decideFound(choice, entry->second)
                                                : decideMissing(survey, lookalikes[name.mangled]);
    symbol.name = name.mangled;
    if (symbol.hasMark())
      if (const Declaration *first = entry->second.front().declaration;
          first->symbol.isData && !first->needsClassMark)
        choice.marks.variables[symbol.name] = first;
    choice.marks.symbols.push_back(std::move(symbol));
  }
  return std::move(choice.marks);
}

std::map<std::string, const Unit *> declaringHeaders(const Survey &survey,
                                                     ArrayRef<WantedName> wanted) {
  std::map<std::string, const Unit *> headers;
  auto found = sightingsByName(survey, wanted);
  for (const WantedName &name : wanted) {
    for (const auto &[declaration, unit] : found[name.mangled]) {
      const Site &own = declaration->site;
      for (const Site *site : {&own, declaration->owner ? &declaration->owner->site : &own})
        if (survey.set.find(site->place.file))
          headers.try_emplace(site->place.file, unit);
    }
  }
  return headers;
}

} // namespace defsmith::headers
