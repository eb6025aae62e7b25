#include "headers/variable_survey.h"

#include "headers/candidates.h"
#include "headers/source_text.h"
#include "support/parallel.h"

namespace defsmith::headers {

UnitRequest BuildSurvey::requestFor(size_t source, ArrayRef<WantedName> names,
                                    const Defines &more) const {
  const Compilation &compilation = request.sources[source];
  UnitRequest result{.command = commandFor(survey.flags, compilation),
                     .source = compilation.source};
  for (const Defines *some : {&defines, &more})
    for (const auto &[define, sources] : *some)
      if (sources.contains(source))
        result.command.arguments.push_back("-D" + define);
  for (const WantedName &name : names)
    result.words.insert(name.word);
  return result;
}

SourceSet BuildSurvey::sourcesMentioning(const std::set<std::string> &words) const {
  SourceSet sources;
  for (auto [source, text] : llvm::enumerate(texts))
    if (mentionsAny(text, words))
      sources.insert(source);
  return sources;
}

SourceSet BuildSurvey::includersOf(const Draft &draft) const {
  HeaderList round;
  for (const PatchedFile &file : draft.files)
    if (!file.isNew)
      round.push_back(survey.set.find(file.path));
  std::set<std::string> names;
  for (; !round.empty(); round = headers::includersOf(survey.set, round))
    std::erase_if(round,
                  [&](const Header *each) { return !names.insert(fileNameOf(each->path)).second; });
  SourceSet sources = sourcesMentioning(names);
  std::set<ParseCommand> commands;
  std::erase_if(sources, [&](size_t source) {
    return !commands.insert(commandFor(survey.flags, request.sources[source])).second;
  });
  return sources;
}

Expected<BuildSurvey> surveyBuild(const VariableRequest &request) {
  BuildSurvey build{request, {.set = readHeadersAmong(request.files)}};
  TRY_SET(build.survey.flags, loadFlagSources({.macro = request.macro}));
  build.texts.resize(request.sources.size());
  runInParallel(build.texts.size(), "Reading sources", [&](size_t source) {
    build.texts[source] = readSourceText(request.sources[source].source);
  });
  return build;
}

DllSurvey surveyDll(BuildSurvey &build, const VariablesOfDll &dll) {
  Survey &survey = build.survey;
  survey.flags.options.machine = dll.machine;
  DllSurvey result{build, dll,
                   wantedNames(survey, llvm::to_vector(llvm::make_first_range(dll.variables)))};
  for (const auto &[name, variable] : dll.variables) {
    result.definers.insert(variable.definer);
    result.readers.insert(variable.readers.begin(), variable.readers.end());
  }
  std::vector<size_t> sources;
  std::ranges::set_union(result.definers, result.readers, std::back_inserter(sources));
  survey.units.assign(sources.size(), {});
  runInParallel(sources.size(), "Parsing sources", [&](size_t index) {
    UnitRequest request = build.requestFor(sources[index], result.names);
    request.skipsBodies = true;
    survey.units[index] = parseUnit(survey.set, request);
  });
  for (auto [position, source] : llvm::enumerate(sources)) {
    result.positions[source] = position;
    // The DLL's own sources take the mark from the header, and what they define is not inline.
    std::vector<Declaration> &declarations = survey.units[position].declarations;
    if (result.definers.contains(source))
      std::erase_if(declarations,
                    [](const Declaration &each) { return !isHeaderName(each.site.place.file); });
    for (Declaration &declaration : declarations)
      declaration.symbol.isInline = false;
  }
  return result;
}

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

} // namespace defsmith::headers
