// The DLLs take turns, and each sees the text that those before it have drafted. For each: parse
// the sources that define and read its variables, choose a macro, draft the marks, and parse all
// the sources that use them again. A variable that fails that check is left out, and the rest are
// drafted anew.

#include "headers/variables.h"

#include "headers/check.h"
#include "headers/export_header.h"
#include "headers/source_text.h"
#include "headers/variable_macro.h"
#include "support/parallel.h"

namespace defsmith::headers {
namespace {

using Checked = std::map<size_t, PatchedUnit>;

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

// For a source that would still read it without dllimport.
std::string adviceOnUnimported(const Unit &unit, StringRef name, StringRef macro) {
  if (!declarationOf(unit, name))
    return adviceOnUndeclared(unit);
  return fmt::format(
      exports(unit, name)
          ? fmt::runtime("{} sees it as dllexport, which wins over {}. If its macro is "
                         "two DLLs', take that off this declaration, and run again.")
          : fmt::runtime("{} would not see it as dllimport, even with {} on it. If that "
                         "file declares it again, remove that declaration."),
      shortPath(unit.source), macro);
}

class DllPlanner {
public:
  DllPlanner(BuildSurvey &build, const VariablesOfDll &dll, HeaderPatch &patch)
      : build(build), survey(build.survey), dll(dll), patch(patch), surveyed(surveyDll(build, dll)),
        wanted(surveyed.names), macro{.macros = findExportMacros(survey)} {}

  Expected<MarkedDll> plan() {
    leaveOutUnmarkable();
    if (!wanted.empty())
      TRY(chooseMacro());
    while (!wanted.empty()) {
      Marks marks = marksFor(wanted);
      TRY_SET(Draft draft, draftOf(marks));
      SourceSet sources = build.sourcesMentioning(marks.words());
      sources.insert(dll.users.begin(), dll.users.end());
      Checked checked = check(draft, sources, /*onlyPreprocesses=*/false);
      refuseThoseThatBreakCode(marks, draft, checked);
      if (wanted.size() == marks.wanted.size())
        refuseThoseWithoutEffect(marks, checked);
      if (wanted.size() == marks.wanted.size())
        return accept(marks, std::move(draft), checked);
    }
    return MarkedDll();
  }

private:
  // The link has failed, so no macro that a declaration has already is of any use, unless it is the
  // one that is chosen.
  Marks marksFor(ArrayRef<WantedName> names) const {
    return chooseMarks(survey, names, macro.macros, {[this](const Site &site) {
                         return std::ranges::count(site.specifiers, macro.name, &Word::text) > 0;
                       }});
  }

  Expected<Draft> draftOf(const Marks &marks) const {
    return draftMarks(survey, macro.macros, marks,
                      [&](const std::string &) { return Expected<std::string>(macro.name); });
  }

  Checked check(const Draft &draft, const SourceSet &sources, bool onlyPreprocesses) const {
    std::vector<size_t> order(sources.begin(), sources.end());
    Checked checked;
    for (size_t source : order)
      checked[source];
    runInParallel(order.size(), "Checking the marks", [&](size_t index) {
      UnitRequest request = build.requestFor(order[index], wanted, macro.defines);
      request.onlyPreprocesses = onlyPreprocesses;
      checked.at(order[index]) = parsePatched(survey.set, std::move(request), draft);
    });
    return checked;
  }

  void refuse(PatchedSymbol symbol) {
    if (std::erase_if(wanted, [&](const WantedName &name) { return name.mangled == symbol.name; }))
      patch.symbols.push_back(std::move(symbol));
  }

  void refuse(std::string name, std::string advice) {
    SourceLine place = places[name];
    refuse({std::move(name), PatchOutcome::Unsupported, std::move(place), std::move(advice)});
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
    return adviceOnUndeclared(surveyed.unitOf(*dll.variables.at(symbol.name).readers.begin()));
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

  // A header's new #include reaches every source that includes it, whatever that source uses. Gives
  // the harm that it would do, as advice; empty if none.
  Expected<std::string> harmOfInclude() const {
    TRY_SET(Draft draft, draftOf(marksFor(wanted)));
    if (!draft.addsInclude)
      return "";
    if (!dll.takesIncludes)
      return fmt::format("Its header does not include the one that defines {}. Include that, name "
                         "it in the build's rule, and run again.",
                         macro.name);
    for (const auto &[source, result] :
         check(draft, build.includersOf(draft), /*onlyPreprocesses=*/true)) {
      if (!result.newErrors.empty())
        return fmt::format("{} would not compile with the header that defines {}: {}.",
                           build.pathOf(source), macro.name, result.newErrors.front());
      for (const std::string &path : llvm::make_first_range(result.unit.inclusions))
        for (const PatchedFile &file : draft.files)
          if (!file.isNew && !survey.set.find(path) && fileNameOf(path) == fileNameOf(file.path) &&
              readSourceText(path) == survey.set.find(file.path)->written.content)
            return fmt::format("The build copies its header to {}, where a new export header would "
                               "be missing. Define a macro in that header, as dllexport in the DLL "
                               "and dllimport elsewhere, and run again.",
                               shortPath(path));
    }
    return "";
  }

  Error chooseMacro() {
    ExportMacros macros = std::move(macro.macros);
    if (std::optional<VariableMacro> found = findProjectsMacro(surveyed, wanted, macros)) {
      macro = std::move(*found);
      TRY_SET(macro.refusal, harmOfInclude());
    }
    if (macro.name.empty() || (!macro.refusal.empty() && macros.stated.empty())) {
      TRY_SET(macro, makeOwnMacro(surveyed, wanted, macros));
      if (macro.refusal.empty()) {
        TRY_SET(macro.refusal, harmOfInclude());
      }
    }
    while (!macro.refusal.empty() && !wanted.empty())
      refuse(wanted.front().mangled, macro.refusal);
    return Error::success();
  }

  void refuseThoseThatBreak(const UnitRequest &request) {
    std::map<std::string, std::string> errors;
    auto breaks = [&](ArrayRef<WantedName> names) {
      // A part of a draft that could be made can be made too.
      Draft draft = llvm::cantFail(draftOf(marksFor(names)));
      std::vector<std::string> found = parsePatched(survey.set, request, draft).newErrors;
      for (const WantedName &name : names.take_front(found.empty() ? 0 : names.size()))
        errors[name.mangled] = found.front();
      return !found.empty();
    };
    if (wanted.empty() || !breaks(wanted))
      return;
    for (const WantedName &name : findCulprits<WantedName>(wanted, breaks))
      refuse(name.mangled,
             fmt::format("With {} on it, {} would not compile: {}. {}", macro.name,
                         shortPath(request.source), errors[name.mangled],
                         StringRef(errors[name.mangled]).contains("const")
                             ? "The address of an import is no constant. Take it at run time, and "
                               "run again."
                             : "Change that code, or take that source out of the modules that link "
                               "the DLL, and run again."));
  }

  void refuseThoseThatBreakCode(const Marks &marks, const Draft &draft, const Checked &checked) {
    for (const auto &[source, result] : checked)
      if (!result.newErrors.empty())
        refuseThoseThatBreak(build.requestFor(source, wanted, macro.defines));
    // A source that includes such a header need not name the variable itself.
    for (const Header *header : findDependents(survey, marks, draft)) {
      if (llvm::any_of(surveyed.readers, [&](size_t reader) {
            return checked.at(reader).unit.inclusions.contains(header->path);
          }))
        continue;
      UnitRequest request = build.requestFor(*surveyed.readers.begin(), wanted, macro.defines);
      request.source = header->path;
      refuseThoseThatBreak(request);
    }
  }

  void refuseThoseWithoutEffect(const Marks &marks, const Checked &checked) {
    for (const WantedName &each : marks.wanted) {
      const std::string &name = each.mangled;
      const auto &[definer, readers] = dll.variables.at(name);
      for (const auto &[source, result] : checked) {
        bool isImported = imports(result.unit, name);
        if (readers.contains(source) && !isImported)
          refuse(name, adviceOnUnimported(result.unit, name, macro.name));
        else if (isImported && !readers.contains(source) &&
                 (source == definer || dll.withOwnCopy.contains(source)))
          refuse(name, fmt::format("With {0} on it, {1} would import it, although its module has "
                                   "the definition. Give that source a define that turns {0} off, "
                                   "or have its module use the DLL's copy.",
                                   macro.name, build.pathOf(source)));
      }
    }
  }

  MarkedDll accept(const Marks &marks, Draft draft, const Checked &checked) {
    llvm::append_range(patch.symbols, marks.symbols);
    llvm::append_range(patch.doubts, findDoubts(survey, macro.macros, marks, draft.files));
    for (const PatchedUnit &result : llvm::make_second_range(checked))
      if (!result.unit.errors.empty())
        patch.notes.push_back(partialCheckNote(result.unit));
    if (!macro.note.empty())
      patch.notes.push_back(macro.note);

    MarkedDll marked{.defines = macro.wiredDefines};
    for (const WantedName &name : wanted)
      marked.variables[name.mangled] =
          exports(checked.at(dll.variables.at(name.mangled).definer).unit, name.mangled);
    build.defines.merge(macro.defines);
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

  BuildSurvey &build;
  Survey &survey;
  const VariablesOfDll &dll;
  HeaderPatch &patch;
  DllSurvey surveyed;
  /// The variables that have not been refused, and where each is declared.
  std::vector<WantedName> wanted;
  std::map<std::string, SourceLine> places;
  VariableMacro macro;
};

} // namespace
} // namespace defsmith::headers

namespace defsmith {

Expected<VariablePatch> planVariablePatch(const VariableRequest &request) {
  using namespace headers;
  if (request.macro != asIdentifier(request.macro))
    return fail("--macro takes the name of a macro, and '{}' is not one", request.macro);
  TRY_SET(BuildSurvey build, surveyBuild(request));
  VariablePatch result;
  for (const VariablesOfDll &dll : request.dlls) {
    TRY_SET(result.dlls.emplace_back(), DllPlanner(build, dll, result.patch).plan());
  }
  std::ranges::stable_sort(result.patch.symbols, {}, &PatchedSymbol::name);
  std::ranges::sort(result.patch.files, {}, &PatchedFile::path);
  return result;
}

} // namespace defsmith
