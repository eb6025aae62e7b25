// The DLLs take turns, and each sees the text that those before it have drafted. For each: parse
// the sources that define and read its variables, choose a macro, draft the marks, and parse all
// the sources that use them again. A variable that fails that check is left out, and the rest are
// drafted anew.

#include "headers/variables.h"

#include "headers/check.h"
#include "headers/export_header.h"
#include "support/parallel.h"

namespace defsmith::headers {
namespace {

const Declaration *declarationOf(const Unit &unit, StringRef name) {
  auto found = llvm::find_if(unit.declarations,
                             [&](const Declaration &each) { return each.symbol.name == name; });
  return found == unit.declarations.end() ? nullptr : &*found;
}

bool imports(const Unit &unit, StringRef name) {
  const Declaration *declaration = declarationOf(unit, name);
  return declaration && declaration->isImported;
}

bool exports(const Unit &unit, StringRef name) {
  const Declaration *declaration = declarationOf(unit, name);
  return declaration && declaration->symbol.isMarked && !declaration->isImported;
}

// For a source that reads a variable, and in which Clang finds no declaration of it.
std::string adviceOnUndeclared(const Unit &unit) {
  if (!unit.errors.empty())
    return fmt::format("Clang cannot parse {}: {}. Give the declaration a macro that is "
                       "__declspec(dllimport) outside the DLL.",
                       shortPath(unit.source), unit.errors.front().text);
  return fmt::format("No header that {} includes declares it. Write __declspec(dllimport) where "
                     "that file declares it.",
                     shortPath(unit.source));
}

/// What lasts from one DLL to the next.
struct Progress {
  const VariableRequest &request;
  Survey survey;
  /// By source: the defines that the build is to gain.
  std::map<size_t, std::set<std::string>> defines;
  HeaderPatch patch;
};

class DllPlanner {
public:
  DllPlanner(Progress &progress, const VariablesOfDll &dll)
      : progress(progress), survey(progress.survey), dll(dll) {
    survey.flags.options.machine = dll.machine;
    wanted = wantedNames(survey, llvm::to_vector(llvm::make_first_range(dll.variables)));
    for (const auto &[name, variable] : dll.variables) {
      definers.insert(variable.definer);
      readers.insert(variable.readers.begin(), variable.readers.end());
    }
  }

  Expected<MarkedDll> plan() {
    surveySources();
    macros = findExportMacros(survey);
    leaveOutUnmarkable();
    if (!wanted.empty())
      TRY(chooseMacro());
    while (!wanted.empty()) {
      Marks marks = marksFor(wanted);
      TRY_SET(Draft draft, draftOf(marks));
      if (draft.addsInclude && !dll.takesIncludes) {
        refuseAll(fmt::format("Its header does not include the one that defines {}. Include that, "
                              "name it in the build's rule, and run again.",
                              macro));
        break;
      }
      std::map<size_t, PatchedUnit> checked = check(draft, allSources());
      if (!refuseFailures(checked, marks, draft))
        return accept(marks, std::move(draft), checked);
    }
    return MarkedDll();
  }

private:
  std::string pathOf(size_t source) const {
    return shortPath(progress.request.sources[source].source);
  }

  const Unit &unitOf(size_t source) const { return survey.units[positions.at(source)]; }

  SourceSet allSources() const {
    SourceSet all = readers;
    for (const SourceSet *more : {&dll.inside, &dll.withOwnCopy, &dll.others})
      all.insert(more->begin(), more->end());
    return all;
  }

  UnitRequest requestFor(size_t source) const {
    const Compilation &compilation = progress.request.sources[source];
    UnitRequest request{.command = commandFor(survey.flags, compilation),
                        .source = compilation.source};
    if (auto earlier = progress.defines.find(source); earlier != progress.defines.end())
      for (const std::string &define : earlier->second)
        request.command.arguments.push_back("-D" + define);
    for (const auto &[define, sources] : assumedDefines)
      if (sources.contains(source))
        request.command.arguments.push_back("-D" + define);
    for (const WantedName &name : wanted)
      request.words.insert(name.word);
    return request;
  }

  void surveySources() {
    std::vector<size_t> sources;
    std::ranges::set_union(definers, readers, std::back_inserter(sources));
    survey.units.assign(sources.size(), {});
    runInParallel(sources.size(), "Parsing sources", [&](size_t index) {
      UnitRequest request = requestFor(sources[index]);
      request.skipsBodies = true;
      survey.units[index] = parseUnit(survey.set, request);
    });
    for (auto [position, source] : llvm::enumerate(sources)) {
      positions[source] = position;
      // The DLL's own sources take the mark from the header, and what they define is not inline.
      std::vector<Declaration> &declarations = survey.units[position].declarations;
      std::erase_if(declarations, [&](const Declaration &each) {
        return !isHeaderName(each.site.place.file) && definers.contains(source);
      });
      for (Declaration &declaration : declarations)
        declaration.symbol.isInline = false;
    }
  }

  // The link has failed, so no macro that a declaration has already is of any use, unless it is the
  // one that is chosen.
  Marks marksFor(ArrayRef<WantedName> names) const {
    return chooseMarks(survey, names, macros, {[this](const Site &site) {
                         return llvm::any_of(site.specifiers,
                                             [&](const Word &word) { return word.text == macro; });
                       }});
  }

  Expected<Draft> draftOf(const Marks &marks) const {
    return draftMarks(survey, macros, marks,
                      [&](const std::string &) { return Expected<std::string>(macro); });
  }

  void refuse(PatchedSymbol symbol) {
    if (std::erase_if(wanted, [&](const WantedName &name) { return name.mangled == symbol.name; }))
      progress.patch.symbols.push_back(std::move(symbol));
  }

  void refuse(std::string name, std::string advice) {
    SourceLine place = places[name];
    refuse({std::move(name), PatchOutcome::Unsupported, std::move(place), std::move(advice)});
  }

  void refuseAll(const std::string &advice) {
    while (!wanted.empty())
      refuse(wanted.front().mangled, advice);
  }

  // The usual advice is for one who can name more headers and flags.
  std::string adviceOn(const PatchedSymbol &symbol) const {
    if (symbol.outcome == PatchOutcome::OutsideHeaders)
      return isHeaderName(symbol.place.file)
                 ? "This header is generated, or is not the project's. Where it is made, give the "
                   "declaration a macro that is __declspec(dllimport) outside the DLL."
                 : "It is declared here, in a source file. Write __declspec(dllimport) on this "
                   "declaration. Or replace it with the library's header, and run again.";
    if (symbol.outcome != PatchOutcome::NotDeclared &&
        symbol.outcome != PatchOutcome::MangledDifferently)
      return symbol.advice;
    size_t reader = *dll.variables.at(symbol.name).readers.begin();
    return adviceOnUndeclared(unitOf(reader));
  }

  void leaveOutUnmarkable() {
    for (PatchedSymbol &symbol : marksFor(wanted).symbols) {
      places[symbol.name] = symbol.place;
      if (!symbol.hasMark()) {
        symbol.advice = adviceOn(symbol);
        refuse(std::move(symbol));
      }
    }
  }

  void keepThoseThatAre(StringRef attribute, const SourceSet &sources,
                        std::vector<std::string> &names) const {
    for (size_t source : sources) {
      Attributes attributes = attributesOf(names, survey, macros, unitOf(source));
      std::erase_if(names, [&](const std::string &name) { return attributes[name] != attribute; });
    }
  }

  Error chooseMacro() {
    auto headers = declaringHeaders(survey, wanted);
    std::vector<std::string> fitting = macrosNear(survey, macros, headers.begin()->first);
    keepThoseThatAre("dllexport", definers, fitting);
    keepThoseThatAre("dllimport", readers, fitting);
    if (!fitting.empty()) {
      MacroChoice choice = chooseByUse(macros, fitting, headers.begin()->first);
      macro = (choice.best.empty() ? fitting : choice.best).front();
      return Error::success();
    }
    auto users = llvm::make_first_range(headers);
    return useOwnHeader({users.begin(), users.end()});
  }

  // One that every source that defines a variable has, and none that reads one.
  std::string findExportDefine() const {
    std::set<std::string> defines = unitOf(*definers.begin()).commandLineMacros;
    std::erase_if(defines, [&](const std::string &define) {
      auto hasIt = [&](size_t source) { return unitOf(source).commandLineMacros.contains(define); };
      return !llvm::all_of(definers, hasIt) || llvm::any_of(readers, hasIt);
    });
    if (std::string define = exportsDefineAmong(defines); !define.empty())
      return define;
    for (StringRef define : defines)
      for (StringRef sign : {"EXPORT", "BUILD", "COMPIL", "IMPLEMENT"})
        if (define.contains_insensitive(sign))
          return define.str();
    return dll.takesDefines ? asIdentifier(dll.library) + "_EXPORTS" : "";
  }

  Error useOwnHeader(const std::set<std::string> &users) {
    ExportHeader header{.library = dll.library,
                        .exportDefine = findExportDefine(),
                        .isSwitchedOn = dll.takesDefines,
                        .macro = macros.stated};
    header.exports = llvm::none_of(wanted, [&](const WantedName &name) {
      return exports(unitOf(dll.variables.at(name.mangled).definer), name.mangled);
    });
    bool isAnothers = !macros.stated.empty() &&
                      (!macros.definers.at(macros.stated).empty() ||
                       unitOf(*definers.begin()).commandLineMacros.contains(macros.stated));
    TRY(useExportHeader(header, survey, users, macros));
    if (isAnothers && !macros.ownHeaderText.empty())
      refuseAll(fmt::format("{} is not both dllexport in {} and dllimport in the sources that read "
                            "it. Name another with --macro, or none.",
                            header.macro, pathOf(*definers.begin())));
    else if (!dll.takesIncludes)
      refuseAll("The library has no macro that is dllexport in its own sources and dllimport in "
                "others. Add one, in a header that the build's rule names, and run again.");
    else if (header.exportDefine.empty())
      refuseAll(fmt::format("No define tells the DLL's sources from others. Compile those with "
                            "{}_EXPORTS, and run again.",
                            asIdentifier(dll.library)));
    macro = header.macro;
    if (!dll.takesDefines) {
      headerNote = fmt::format("A static build of {} for Windows must define {}.", dll.library,
                               header.switchDefine());
      return Error::success();
    }
    for (size_t source : dll.inside)
      if (!progress.request.sources[source].hasDefine(header.exportDefine))
        neededDefines[header.exportDefine].insert(source);
    SourceSet &switched = neededDefines[header.switchDefine()] = readers;
    switched.insert(dll.inside.begin(), dll.inside.end());
    // Whatever links the DLL's target gets that define too.
    assumedDefines = neededDefines;
    assumedDefines[header.switchDefine()].insert(dll.others.begin(), dll.others.end());
    return Error::success();
  }

  std::map<size_t, PatchedUnit> check(const Draft &draft, const SourceSet &sources) const {
    std::vector<size_t> order(sources.begin(), sources.end());
    std::map<size_t, PatchedUnit> checked;
    for (size_t source : order)
      checked[source];
    runInParallel(order.size(), "Checking the marks", [&](size_t index) {
      checked.at(order[index]) = parsePatched(survey.set, requestFor(order[index]), draft);
    });
    return checked;
  }

  void refuseThoseThatBreak(size_t source, const std::string &firstError) {
    std::map<std::string, std::string> errors;
    auto breaks = [&](ArrayRef<WantedName> names) {
      std::optional<Draft> draft = llvm::expectedToOptional(draftOf(marksFor(names)));
      std::vector<std::string> found =
          draft ? check(*draft, {source}).at(source).newErrors : std::vector{firstError};
      for (const WantedName &name : names)
        errors[name.mangled] = found.empty() ? firstError : found.front();
      return !found.empty();
    };
    // Its culprit may have been refused for another source.
    if (wanted.empty() || !breaks(wanted))
      return;
    for (const WantedName &name : findCulprits<WantedName>(wanted, breaks))
      refuse(name.mangled,
             fmt::format("With {} on it, {} would not compile: {}. The address of an imported "
                         "variable is no constant, so take it at run time, and run again.",
                         macro, pathOf(source), errors[name.mangled]));
  }

  // A header that no source of the build includes may still be a consumer's.
  void refuseThoseThatBreakHeaders(const Marks &marks, const Draft &draft,
                                   const std::map<size_t, PatchedUnit> &checked) {
    for (const Header *header : findDependents(survey, marks, draft)) {
      if (llvm::any_of(checked, [&](auto &each) {
            return readers.contains(each.first) &&
                   each.second.unit.inclusions.contains(header->path);
          }))
        continue;
      UnitRequest request = requestFor(*readers.begin());
      request.source = header->path;
      std::vector<std::string> errors = parsePatched(survey.set, request, draft).newErrors;
      for (const WantedName &name : marks.wanted)
        if (!errors.empty() && header->outline.has(name.word, Mentioned))
          refuse(name.mangled, fmt::format("With {} on it, {} would not compile: {}.", macro,
                                           shortPath(header->path), errors.front()));
    }
  }

  // Returns whether it has refused any.
  bool refuseFailures(const std::map<size_t, PatchedUnit> &checked, const Marks &marks,
                      const Draft &draft) {
    for (const auto &[source, result] : checked)
      if (!result.newErrors.empty())
        refuseThoseThatBreak(source, result.newErrors.front());
    if (wanted.size() < marks.wanted.size())
      return true;
    refuseThoseThatBreakHeaders(marks, draft, checked);
    for (const WantedName &each : marks.wanted) {
      const std::string &name = each.mangled;
      const auto &[definer, ownReaders] = dll.variables.at(name);
      for (size_t source : ownReaders)
        if (const Unit &unit = checked.at(source).unit; !declarationOf(unit, name))
          refuse(name, adviceOnUndeclared(unit));
        else if (!imports(unit, name))
          refuse(name, fmt::format("With {} on it, {} would still not see it as dllimport. It may "
                                   "declare it again, or see it as dllexport.",
                                   macro, pathOf(source)));
      SourceSet holders = dll.withOwnCopy;
      holders.insert(definer);
      for (size_t source : holders)
        if (!ownReaders.contains(source) && imports(checked.at(source).unit, name))
          refuse(name, fmt::format("With {} on it, {} would import it, although its module has "
                                   "the definition. Give that source a define that turns {} off.",
                                   macro, pathOf(source), macro));
    }
    return wanted.size() < marks.wanted.size();
  }

  MarkedDll accept(const Marks &marks, Draft draft, const std::map<size_t, PatchedUnit> &checked) {
    HeaderPatch &patch = progress.patch;
    llvm::append_range(patch.symbols, marks.symbols);
    llvm::append_range(patch.doubts, findDoubts(survey, macros, marks, draft.files));
    for (const PatchedUnit &result : llvm::make_second_range(checked))
      if (!result.unit.errors.empty())
        patch.notes.push_back(partialCheckNote(result.unit));
    if (!headerNote.empty() && !macros.ownHeaderText.empty())
      patch.notes.push_back(headerNote);

    MarkedDll marked{.defines = neededDefines};
    for (const WantedName &name : wanted)
      marked.variables[name.mangled] =
          exports(checked.at(dll.variables.at(name.mangled).definer).unit, name.mangled);
    for (const auto &[define, sources] : assumedDefines)
      for (size_t source : sources)
        progress.defines[source].insert(define);
    for (PatchedFile &file : draft.files) {
      const Header *old = survey.set.find(file.path);
      const std::string &text = survey.set.drafts[file.path] = draft.texts.at(file.path);
      survey.set.add(makeHeader(file.path, {text, old ? old->written.encoding : Encoding()}));
      auto earlier = std::ranges::find(patch.files, file.path, &PatchedFile::path);
      if (earlier == patch.files.end()) {
        patch.files.push_back(std::move(file));
      } else {
        earlier->after = std::move(file.after);
        earlier->marks += file.marks;
      }
    }
    return marked;
  }

  Progress &progress;
  Survey &survey;
  const VariablesOfDll &dll;
  /// The variables that have not been refused, and where each is declared.
  std::vector<WantedName> wanted;
  std::map<std::string, SourceLine> places;
  SourceSet definers;
  SourceSet readers;
  /// For each of those two: its place among the survey's units.
  std::map<size_t, size_t> positions;

  ExportMacros macros;
  std::string macro;
  std::string headerNote;
  /// For each define: the sources that must have it, and those that are checked with it.
  std::map<std::string, SourceSet> neededDefines;
  std::map<std::string, SourceSet> assumedDefines;
};

} // namespace
} // namespace defsmith::headers

namespace defsmith {

Expected<VariablePatch> planVariablePatch(const VariableRequest &request) {
  using namespace headers;
  if (request.macro != asIdentifier(request.macro))
    return fail("--macro takes the name of a macro, and '{}' is not one", request.macro);
  Progress progress{request, {.set = readHeadersAmong(request.files)}};
  TRY_SET(progress.survey.flags, loadFlagSources({.macro = request.macro}));
  VariablePatch result;
  for (const VariablesOfDll &dll : request.dlls) {
    TRY_SET(result.dlls.emplace_back(), DllPlanner(progress, dll).plan());
  }
  result.patch = std::move(progress.patch);
  std::ranges::stable_sort(result.patch.symbols, {}, &PatchedSymbol::name);
  std::ranges::sort(result.patch.files, {}, &PatchedFile::path);
  return result;
}

} // namespace defsmith
