#include "headers/check.h"

#include "headers/candidates.h"
#include "support/parallel.h"
#include "support/path.h"
#include "symbol/decoration.h"
#include "symbol/demangle.h"

namespace defsmith::headers {
namespace {

// One more parse, however many headers were given.
constexpr size_t mostDependents = 32;

bool allExpandTo(const Unit &unit, const std::set<std::string> &macros, StringRef attribute) {
  return llvm::all_of(macros, [&](const std::string &macro) {
    auto found = unit.dllMacros.find(macro);
    return found != unit.dllMacros.end() && found->second == attribute;
  });
}

bool hasCppName(const Unit &unit) {
  return llvm::any_of(unit.declarations,
                      [](const Declaration &each) { return isMsvcMangled(each.symbol.name); });
}

// dllimport forbids all that dllexport does on a function or a variable. Only a class can fail on
// the library's side alone, where all its implicit members are compiled.
std::vector<UnitRequest> sidesToCheck(const Survey &survey, const Unit &unit, const Marks &marks,
                                      const std::set<std::string> &macros, StringRef linkage) {
  std::vector<UnitRequest> requests;
  for (StringRef attribute : {"dllimport", "dllexport"}) {
    bool isAsGiven = allExpandTo(unit, macros, attribute);
    if (attribute == "dllexport" && !marks.marksAClass && !isAsGiven)
      continue;
    UnitRequest request{.command = unit.command, .headers = unit.headers};
    for (const WantedName &name : marks.wanted)
      request.words.insert(name.word);
    if (!isAsGiven) {
      request.forcedMacros.assign(macros.begin(), macros.end());
      request.forcedAttribute = fmt::format("{}__declspec({})", linkage, attribute);
    }
    const std::string &define = survey.flags.options.defaults.exportDefine;
    if (attribute == "dllexport" && !define.empty())
      request.command.arguments.push_back("-D" + define);
    requests.push_back(std::move(request));
  }
  return requests;
}

// The headers that can take the address of something marked where it must be a constant, which
// the address of an import is not. In C, every static initialiser is such a place.
HeaderList findDependents(const Survey &survey, const Marks &marks,
                          const std::map<std::string, std::string> &texts) {
  llvm::StringMap<uint8_t> roles;
  for (auto [name, symbol] : llvm::zip(marks.wanted, marks.symbols)) {
    bool hasAddress = name.scopes.empty() || name.word != name.scopes.back();
    if (symbol.outcome == PatchOutcome::Marked && hasAddress)
      roles[name.word] |= isMsvcMangled(name.mangled) ? InConstant : Mentioned;
  }
  HeaderList round;
  for (const auto &text : texts)
    round.push_back(survey.set.find(text.first));
  HeaderList dependents;
  for (std::set<const Header *> seen(round.begin(), round.end()); !round.empty();) {
    round = includersOf(survey.set, round);
    llvm::erase_if(round, [&](const Header *header) { return !seen.insert(header).second; });
    for (const Header *header : round)
      if (!isFragment(*header) && llvm::any_of(header->outline.words, [&](const auto &word) {
            return (word.second.roles & roles.lookup(word.first)) != 0;
          }))
        dependents.push_back(header);
  }
  return dependents;
}

// They are parsed as the patched headers were, unless a database gives each its own flags.
std::vector<Unit> unitsFor(const Survey &survey, const HeaderList &dependents,
                           const Unit &patched) {
  std::map<ParseCommand, HeaderList> byCommand;
  for (const Header *header : dependents)
    byCommand[survey.flags.options.compileCommands.empty()
                  ? patched.command
                  : commandFor(survey.flags, header->path, Language::AsFlagsSay)]
        .push_back(header);
  std::vector<Unit> units;
  units.reserve(byCommand.size());
  for (const auto &[command, headers] : byCommand)
    units.push_back({.command = command, .headers = headers});
  return units;
}

std::vector<std::string> ignoredMarks(const Unit &original, const Unit &patched,
                                      const Marks &marks) {
  llvm::StringSet<> marked;
  for (const PatchedSymbol &symbol : marks.symbols)
    if (symbol.outcome == PatchOutcome::Marked)
      marked.insert(symbol.name);
  std::vector<std::string> errors;
  for (const Declaration &declaration : patched.declarations)
    if (!declaration.symbol.isMarked && marked.erase(declaration.symbol.name))
      errors.push_back(fmt::format("{}:{}: the macro would have no effect on {}",
                                   shortPath(declaration.site.place.file),
                                   declaration.site.place.line, demangle(declaration.symbol.name)));
  // With the library's own define, other declarations may be seen.
  if (patched.command.arguments != original.command.arguments)
    return errors;
  for (const Declaration &declaration : patched.declarations)
    marked.erase(declaration.symbol.name);
  // An imported class's vftable does get another name, and the consumer makes that one itself.
  for (const Declaration &declaration : original.declarations)
    if (!declaration.needsClassMark && marked.erase(declaration.symbol.name))
      errors.push_back(fmt::format("{}:{}: the macro would change the name of {}",
                                   shortPath(declaration.site.place.file),
                                   declaration.site.place.line, demangle(declaration.symbol.name)));
  return errors;
}

std::vector<std::string> check(const Survey &survey, const Marks &marks, const Unit &original,
                               UnitRequest request,
                               const std::map<std::string, std::string> &texts) {
  request.replacements = texts;
  Unit patched = parseUnit(survey.set, request);
  if (patched.errors.empty())
    return ignoredMarks(original, patched, marks);

  // The first parse skipped function bodies, so these errors may be old ones. Lines have moved.
  request.replacements.clear();
  std::multiset<std::pair<std::string, std::string>> old;
  for (const ParseError &error : parseUnit(survey.set, request).errors)
    old.emplace(error.file, error.message);
  std::vector<std::string> errors;
  for (const ParseError &error : patched.errors)
    if (old.extract({error.file, error.message}).empty())
      errors.push_back(error.text);
  return errors;
}

} // namespace

PatchCheck checkPatch(const Survey &survey, const ExportMacros &macros, const Marks &marks,
                      const std::map<std::string, std::string> &texts,
                      const std::set<std::string> &used) {
  PatchCheck outcome;
  std::vector<const Unit *> units;
  for (const Unit &unit : survey.units)
    if (llvm::any_of(texts, [&](const auto &text) { return unit.inclusions.contains(text.first); }))
      units.push_back(&unit);
  if (units.empty())
    return outcome;

  HeaderList dependents = findDependents(survey, marks, texts);
  llvm::erase_if(dependents, [&](const Header *header) {
    return llvm::any_of(units,
                        [&](const Unit *unit) { return unit->inclusions.contains(header->path); });
  });
  for (size_t index = mostDependents; index < dependents.size(); ++index)
    outcome.unchecked.push_back(shortPath(dependents[index]->path));
  dependents.resize(dependents.size() - outcome.unchecked.size());
  std::vector<Unit> unparsed = unitsFor(survey, dependents, *units.front());
  llvm::append_range(units, llvm::make_pointer_range(unparsed));

  bool givesCLinkage =
      llvm::all_of(used, [&](const std::string &macro) { return macros.canBe(macro, "\"C\""); });
  std::vector<std::pair<const Unit *, UnitRequest>> requests;
  for (const Unit *unit : units)
    for (UnitRequest &request : sidesToCheck(
             survey, *unit, marks, used, givesCLinkage && hasCppName(*unit) ? "extern \"C\" " : ""))
      requests.emplace_back(unit, std::move(request));

  std::vector<std::vector<std::string>> results(requests.size());
  runInParallel(requests.size(), "Checking the patch", [&](size_t index) {
    results[index] = check(survey, marks, *requests[index].first, requests[index].second, texts);
  });
  llvm::StringSet<> seen;
  for (const std::vector<std::string> &result : results)
    for (const std::string &error : result)
      if (seen.insert(error).second)
        outcome.newErrors.push_back(error);
  return outcome;
}

} // namespace defsmith::headers
