#include "headers/check.h"

#include "headers/candidates.h"
#include "headers/source_text.h"
#include "support/parallel.h"
#include "support/path.h"
#include "symbol/decoration.h"
#include "symbol/demangle.h"
#include "symbol/ownership.h"

namespace defsmith::headers {
namespace {

// One more parse, however many headers were given.
constexpr size_t mostDependents = 32;
// Each is a parse of its own.
constexpr size_t mostSources = 64;

bool allExpandTo(const Unit &unit, const std::set<std::string> &macros, StringRef attribute) {
  return llvm::all_of(macros, [&](const std::string &macro) {
    auto found = unit.dllMacros.find(macro);
    return found != unit.dllMacros.end() && found->second == attribute;
  });
}

// What a macro that is forced to an attribute must still hold.
StringRef linkageOf(const ExportMacros &macros, const Draft &draft, bool isCxx) {
  auto allAre = [&](auto test) { return llvm::all_of(draft.macros, test); };
  if (isCxx && allAre([&](const std::string &macro) { return macros.canBe(macro, "\"C\""); }))
    return "extern \"C\" ";
  return allAre([&](StringRef macro) { return macros.alwaysExtern.contains(macro); }) ? "extern "
                                                                                      : "";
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

// A consumer's folder of includes is often not among the flags given, which are the headers'.
UnitRequest requestFor(const SourceToCheck &source, const Survey &survey, const Marks &marks,
                       const Draft &draft, StringRef linkage) {
  UnitRequest request{.command = commandFor(survey.flags, source.path, Language::AsNameSays),
                      .source = source.path};
  for (const PatchedFile &file : draft.files)
    request.lastFolders.insert(parentOf(file.path));
  for (const WantedName &name : marks.wanted)
    request.words.insert(name.word);
  if (!source.attribute.empty()) {
    request.forcedMacros.assign(draft.macros.begin(), draft.macros.end());
    request.forcedAttribute = fmt::format("{}__declspec({})", linkage, source.attribute);
  }
  return request;
}

// A mark exports a name only if the source that defines it reads that mark. The source's real flags
// may force the header in, so this is not certain.
void doubtDefiner(const SourceToCheck &source, const Unit &unit, std::vector<PatchDoubt> &doubts) {
  std::map<SourceLine, std::string> unmarked;
  for (const Declaration &each : unit.declarations)
    if (const HeaderSymbol &symbol = each.symbol;
        source.defined.contains(symbol.name) && each.site.place.file == source.path &&
        symbol.isInline && !symbol.isTemplateInstance && !symbol.isMarked)
      unmarked.emplace(each.site.place, qualifiedName(symbol.name));
  if (!unmarked.empty())
    doubts.push_back(
        {.place = unmarked.begin()->first,
         .message = fmt::format("This file defines {} and does not read the mark, so it would not "
                                "export that.",
                                firstFew(llvm::to_vector(llvm::make_second_range(unmarked)))),
         .advice = "Include the header that declares it."});
}

std::vector<const Unit *> unitsThatRead(const Survey &survey, const Draft &draft) {
  std::vector<const Unit *> units;
  for (const Unit &unit : survey.units)
    if (llvm::any_of(draft.texts, [&](auto &text) { return unit.inclusions.contains(text.first); }))
      units.push_back(&unit);
  return units;
}

} // namespace

PatchedUnit parsePatched(const HeaderSet &set, UnitRequest request, const Draft &draft) {
  request.replacements = draft.texts;
  PatchedUnit patched{parseUnit(set, request)};
  if (patched.unit.errors.empty())
    return patched;

  // An earlier parse skipped function bodies, so these errors may be old ones. Lines have moved.
  request.replacements.clear();
  std::multiset<std::pair<std::string, std::string>> old;
  for (const ParseError &error : parseUnit(set, request).errors)
    old.emplace(error.file, error.message);
  for (const ParseError &error : patched.unit.errors)
    if (old.extract({error.file, error.message}).empty())
      patched.newErrors.push_back(error.text);
  return patched;
}

std::string partialCheckNote(const Unit &unit) {
  return fmt::format("The patch was checked only in part against {}, in which Clang finds an error "
                     "without it too: {}.",
                     shortPath(unit.source), unit.errors.front().text);
}

HeaderList findDependents(const Survey &survey, const Marks &marks, const Draft &draft) {
  llvm::StringMap<uint8_t> roles;
  for (auto [name, symbol] : llvm::zip(marks.wanted, marks.symbols)) {
    bool hasAddress = name.scopes.empty() || name.word != name.scopes.back();
    // In C, every static initialiser must be a constant.
    if (symbol.outcome == PatchOutcome::Marked && hasAddress)
      roles[name.word] |= isMsvcMangled(name.mangled) ? InConstant : Mentioned;
  }
  bool isC = llvm::none_of(marks.wanted, [](auto &name) { return isMsvcMangled(name.mangled); });
  for (const std::string &word : marks.otherWords)
    roles[word] |= isC ? Mentioned : InConstant;
  HeaderList round;
  for (const PatchedFile &file : draft.files)
    if (!file.isNew)
      round.push_back(survey.set.find(file.path));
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

std::vector<SourceToCheck> sourcesToCheck(const Survey &survey, const Marks &marks,
                                          const PatchContext &context) {
  std::set<std::string> marked;
  for (const PatchedSymbol &symbol : marks.symbols)
    if (symbol.outcome == PatchOutcome::Marked)
      marked.insert(symbol.name);
  if (marked.empty())
    return {};
  std::set<std::string> words = marks.words();
  std::map<std::string, SourceToCheck> byPath;
  for (const UsingSource &source : context.sources) {
    if (llvm::none_of(source.names, [&](auto &name) { return marked.contains(name); }) &&
        !mentionsAny(readSourceText(source.path), words))
      continue;
    SourceToCheck &entry =
        byPath.try_emplace(source.path, SourceToCheck{source.path, "dllimport"}).first->second;
    if (!source.isDefiner)
      continue;
    entry.attribute = "dllexport";
    for (const std::string &name : source.names)
      if (marked.contains(name) && !context.exported.contains(name))
        entry.defined.insert(name);
  }
  // What the objects show comes first, in case there are too many.
  std::vector<SourceToCheck> sources;
  llvm::append_range(sources, llvm::make_second_range(byPath));
  if (survey.flags.database)
    for (const std::string &path : survey.flags.database->sources())
      if (!byPath.contains(path) && mentionsAny(readSourceText(path), words))
        sources.push_back({path});
  return sources;
}

PatchCheck checkPatch(const Survey &survey, const ExportMacros &macros, const Marks &marks,
                      const Draft &draft, ArrayRef<SourceToCheck> sources,
                      const PatchContext &context) {
  PatchCheck outcome;
  std::vector<const Unit *> units = unitsThatRead(survey, draft);
  if (units.empty())
    return outcome;

  HeaderList dependents = findDependents(survey, marks, draft);
  llvm::erase_if(dependents, [&](const Header *header) {
    return llvm::any_of(units,
                        [&](const Unit *unit) { return unit->inclusions.contains(header->path); });
  });
  std::vector<std::string> unchecked;
  for (size_t index = mostDependents; index < dependents.size(); ++index)
    unchecked.push_back(shortPath(dependents[index]->path));
  dependents.resize(dependents.size() - unchecked.size());
  for (size_t index = mostSources; index < sources.size(); ++index)
    unchecked.push_back(shortPath(sources[index].path));
  sources = sources.take_front(mostSources);
  if (!unchecked.empty())
    outcome.notes.push_back(
        fmt::format("Too many files may use a marked name to check them all. Left out: {}.",
                    firstFew(unchecked)));
  std::vector<Unit> unparsed = unitsFor(survey, dependents, *units.front());
  llvm::append_range(units, llvm::make_pointer_range(unparsed));

  std::vector<UnitRequest> requests;
  std::vector<const Unit *> originals;
  for (const Unit *unit : units) {
    llvm::append_range(requests, sidesToCheck(survey, *unit, marks, draft.macros,
                                              linkageOf(macros, draft, hasCppName(*unit))));
    originals.resize(requests.size(), unit);
  }
  for (const SourceToCheck &source : sources)
    requests.push_back(
        requestFor(source, survey, marks, draft,
                   linkageOf(macros, draft, !StringRef(source.path).ends_with(".c"))));

  for (UnitRequest &request : requests)
    request.findsClassNeeds = context.libraryNames && !marks.optionalClasses.empty();

  std::vector<PatchedUnit> results(requests.size());
  runInParallel(requests.size(), "Checking the patch", [&](size_t index) {
    results[index] = parsePatched(survey.set, requests[index], draft);
  });
  for (auto [original, result] : llvm::zip(originals, results))
    if (result.unit.errors.empty())
      result.newErrors = ignoredMarks(*original, result.unit, marks);
  for (PatchedUnit &result : results)
    for (const auto &[owner, name] : result.unit.classNeeds)
      if (llvm::is_contained(llvm::make_second_range(marks.optionalClasses), owner) &&
          !context.libraryNames->contains(name) &&
          !isRuntimeName(name, survey.flags.options.machine))
        result.newErrors.push_back(
            fmt::format("{} would need {}, which the library lacks", owner, demangle(name)));
  for (auto [source, result] : llvm::zip(sources, llvm::drop_begin(results, originals.size()))) {
    if (!result.newErrors.empty())
      outcome.brokenSources.insert(source.path);
    else if (!result.unit.errors.empty())
      outcome.notes.push_back(partialCheckNote(result.unit));
    else
      doubtDefiner(source, result.unit, outcome.doubts);
  }
  llvm::StringSet<> seen;
  for (const PatchedUnit &result : results)
    for (const std::string &error : result.newErrors)
      if (seen.insert(error).second)
        outcome.newErrors.push_back(error);
  return outcome;
}

} // namespace defsmith::headers
