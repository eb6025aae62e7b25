#include "headers/variable_macro.h"

#include "headers/candidates.h"
#include "headers/export_header.h"

namespace defsmith::headers {
namespace {

void keepThoseThatAre(StringRef attribute, const SourceSet &sources, const DllSurvey &dll,
                      const ExportMacros &macros, std::vector<std::string> &names) {
  for (size_t source : sources) {
    Attributes attributes = attributesOf(names, dll.build.survey, macros, dll.unitOf(source));
    std::erase_if(names, [&](const std::string &name) { return attributes[name] != attribute; });
  }
}

// Whether it can be empty, as on Linux. A header that is not the project's is taken to be made for
// each build, as CMake's generate_export_header is.
bool isPortable(const Survey &survey, const ExportMacros &macros, const std::string &macro) {
  auto isOff = [&](const MacroDefinition &definition) {
    return (definition.name == macro ||
            (macros.contains(definition.name) && macros.canBe(macro, definition.name.str()))) &&
           llvm::none_of(definition.words, [&](StringRef word) {
             return word.starts_with("dll") || macros.contains(word);
           });
  };
  return llvm::any_of(macros.definers.at(macro), [&](StringRef path) {
    const Header *header = survey.set.find(path);
    return !header || llvm::any_of(header->outline.macros, isOff);
  });
}

// This build shows nothing of the project's others, such as a static one or one for Linux. So a
// header gains an #include only for a macro that those are seen to live with already.
bool isSafeToInclude(const Survey &survey, const ExportMacros &macros, const std::string &macro,
                     const Header &header) {
  return macros.uses.contains(macro) && isPortable(survey, macros, macro) &&
         llvm::none_of(includersOf(survey.set, {&header}), [&](const Header *includer) {
           return llvm::is_contained(macros.definers.at(macro), includer->path);
         });
}

// One that the DLL's own sources have, and none that reads a variable.
std::string findExportDefine(const DllSurvey &survey) {
  const VariablesOfDll &dll = survey.dll;
  ArrayRef<Compilation> sources = survey.build.request.sources;
  SourceSet own = dll.isCMakeTarget ? dll.inside : survey.definers;
  std::erase_if(own, [&](size_t source) {
    return dll.isCMakeTarget && sources[source].cmakeTarget() != dll.library;
  });
  std::set<std::string> defines =
      own.empty() ? std::set<std::string>() : sources[*own.begin()].defines();
  for (const SourceSet *some : {&std::as_const(own), &survey.readers})
    for (size_t source : *some)
      std::erase_if(defines, [&, given = sources[source].defines()](const std::string &define) {
        return given.contains(define) != (some == &own);
      });
  if (std::string define = exportsDefineAmong(defines); !define.empty())
    return define;
  for (StringRef define : defines)
    for (StringRef sign : {"EXPORT", "BUILD", "COMPIL", "IMPLEMENT"})
      if (define.contains_insensitive(sign))
        return define.str();
  return dll.isCMakeTarget ? asIdentifier(dll.library) + "_EXPORTS" : "";
}

// A static or object library in the DLL gets neither define. It sees a plain declaration, and the
// list exports what it defines.
void wireDefines(const DllSurvey &survey, const ExportHeader &header, VariableMacro &macro) {
  const VariablesOfDll &dll = survey.dll;
  ArrayRef<Compilation> sources = survey.build.request.sources;
  std::set<std::string> switched{dll.library};
  for (size_t reader : survey.readers)
    switched.insert(sources[reader].cmakeTarget());
  for (auto [index, source] : llvm::enumerate(sources)) {
    std::string target = source.cmakeTarget();
    bool isWired = switched.contains(target);
    bool mayLinkDll = !dll.inside.contains(index) &&
                      (!dll.withOwnCopy.contains(index) || dll.linkingDll.contains(index));
    if (isWired || mayLinkDll)
      macro.defines[header.switchDefine()].insert(index);
    if (isWired && !source.defines().contains(header.switchDefine()))
      macro.wiredDefines[header.switchDefine()].insert(target);
    if (target == dll.library && !source.defines().contains(header.exportDefine)) {
      macro.defines[header.exportDefine].insert(index);
      macro.wiredDefines[header.exportDefine].insert(target);
    }
  }
}

} // namespace

std::optional<VariableMacro> findProjectsMacro(const DllSurvey &dll, ArrayRef<WantedName> names,
                                               const ExportMacros &macros) {
  const Survey &survey = dll.build.survey;
  auto headers = declaringHeaders(survey, names);
  std::vector<std::string> fitting = macrosNear(survey, macros, headers.begin()->first);
  keepThoseThatAre("dllexport", dll.definers, dll, macros, fitting);
  keepThoseThatAre("dllimport", dll.readers, dll, macros, fitting);
  for (const auto &[path, unit] : headers) {
    const Header &header = *survey.set.find(path);
    std::erase_if(fitting, [&, &unit = unit](const std::string &macro) {
      Span end{header.text.size(), header.text.size()};
      auto include =
          llvm::expectedToOptional(includeFor(survey, macros, *unit, macro, header.path, end));
      return macro != macros.stated && include != "" &&
             !isSafeToInclude(survey, macros, macro, header);
    });
  }
  if (fitting.empty())
    return std::nullopt;
  MacroChoice choice = chooseByUse(macros, fitting, headers.begin()->first);
  return VariableMacro{(choice.best.empty() ? fitting : choice.best).front(), macros};
}

Expected<VariableMacro> makeOwnMacro(const DllSurvey &survey, ArrayRef<WantedName> names,
                                     const ExportMacros &macros) {
  const VariablesOfDll &dll = survey.dll;
  size_t definer = *survey.definers.begin();
  ExportHeader header{.library = dll.library,
                      .exportDefine = findExportDefine(survey),
                      .isSwitchedOn = dll.isCMakeTarget,
                      .macro = macros.stated};
  header.exports = llvm::none_of(names, [&](const WantedName &name) {
    return exports(survey.unitOf(dll.variables.at(name.mangled).definer), name.mangled);
  });
  auto headers = declaringHeaders(survey.build.survey, names);
  auto users = llvm::make_first_range(headers);
  VariableMacro macro{.macros = macros};
  TRY(useExportHeader(header, survey.build.survey, {users.begin(), users.end()}, macro.macros));
  macro.name = header.macro;

  bool isNew = !macro.macros.ownHeaderText.empty();
  bool isTaken =
      !macros.stated.empty() && (!macros.definers.at(macros.stated).empty() ||
                                 survey.unitOf(definer).commandLineMacros.contains(macros.stated));
  if (isTaken && isNew)
    macro.refusal = fmt::format("{} is not both dllexport in {} and dllimport in the sources that "
                                "read it. Name another with --macro, or none.",
                                header.macro, survey.build.pathOf(definer));
  else if (!dll.takesIncludes)
    macro.refusal = "Its header sees no macro that is dllexport in the library's own sources and "
                    "dllimport in others. Give it one, from a header that the build's rule names, "
                    "and run again.";
  else if (header.exportDefine.empty())
    macro.refusal = fmt::format("No define tells the DLL's sources from others. Compile those with "
                                "{}_EXPORTS, and run again.",
                                asIdentifier(dll.library));
  else if (dll.isCMakeTarget)
    wireDefines(survey, header, macro);
  else if (isNew)
    macro.note = fmt::format("A static build of {} for Windows must define {}.", dll.library,
                             header.switchDefine());
  return macro;
}

} // namespace defsmith::headers
