// A patch for one library, whose headers have been parsed with one set of flags. Those may be the
// library's or a consumer's, so the check forces the macro to each attribute in turn.

#include "headers/check.h"
#include "headers/export_header.h"

namespace defsmith::headers {
namespace {

bool isIdentifier(StringRef word) { return word == asIdentifier(word); }

/// The export macro for one header.
struct FileMacro {
  MacroChoice choice;
  /// The flags are seen to be the library's, so a macro that is empty under them marks nothing.
  bool flagsAreLibrarys = false;
  Attributes attributes;
};

class Planner {
public:
  Planner(const Survey &survey, ArrayRef<std::string> names, ArrayRef<UsingSource> sources)
      : survey(survey), options(survey.flags.options), wanted(wantedNames(survey, names)),
        sources(sources), macros(findExportMacros(survey)),
        headers(declaringHeaders(survey, wanted)) {}

  Expected<HeaderPatch> plan() {
    for (const auto &[path, unit] : headers)
      byFile[path] = chooseMacro(path, *unit);
    if (needsExportHeader())
      TRY(addExportHeader());

    TRY_SET(Attempt first, attempt({}));
    if (first.patch.newErrors.empty() || first.optionalClasses.empty())
      return std::move(first.patch);
    return withoutFaultyClasses(first);
  }

private:
  struct Attempt {
    HeaderPatch patch;
    std::map<ClassKey, std::string> optionalClasses;
    std::set<std::string> brokenSources;
  };

  std::string exportDefineOf(const Unit &unit) const {
    return options.exportDefine.empty() ? exportsDefineAmong(unit.commandLineMacros)
                                        : options.exportDefine;
  }

  FileMacro chooseMacro(const std::string &path, const Unit &unit) {
    std::vector<std::string> near = macrosNear(survey, macros, path);
    auto [known, isNew] = attributesByUnit.try_emplace({&unit, near});
    if (isNew)
      known->second = attributesOf(near, survey, macros, unit);
    FileMacro result{.flagsAreLibrarys = unit.commandLineMacros.contains(exportDefineOf(unit)),
                     .attributes = known->second};
    // One that is always dllexport says nothing of whose the flags are.
    for (const auto &[macro, attribute] : unit.dllMacros)
      result.flagsAreLibrarys |=
          attribute == "dllexport" && macros.contains(macro) && isGeneral(macros, macro);
    std::vector<std::string> exporting;
    for (const auto &[macro, attribute] : result.attributes)
      if (attribute == "dllexport" && (result.flagsAreLibrarys || isGeneral(macros, macro)))
        exporting.push_back(macro);
    result.flagsAreLibrarys |= !exporting.empty();
    result.choice = chooseByUse(macros, exporting.empty() ? near : exporting, path);
    return result;
  }

  bool needsExportHeader() const {
    if (headers.empty() || !options.exportHeader.empty())
      return !headers.empty();
    const Unit &unit = *headers.begin()->second;
    if (exportDefineOf(unit).empty() || !options.defaults.macro.empty())
      return false;
    if (!macros.stated.empty())
      return macros.definers.at(macros.stated).empty() &&
             !unit.commandLineMacros.contains(macros.stated);
    return llvm::all_of(llvm::make_second_range(byFile), [](const FileMacro &macro) {
      return macro.choice.best.empty() ||
             (macro.flagsAreLibrarys &&
              !llvm::is_contained(llvm::make_second_range(macro.attributes), "dllexport"));
    });
  }

  Error addExportHeader() {
    std::string define = exportDefineOf(*headers.begin()->second);
    if (define.empty())
      return fail("--export-header needs the define that only the library's build has: give it "
                  "with --export-define, or as -- -Dmylib_EXPORTS");
    StringRef library = define;
    library.consume_back("_EXPORTS");
    const std::string &path = options.exportHeader;
    ExportHeader header{
        .library = library.str(),
        .exportDefine = define,
        .path =
            path.empty() ? "" : joinPath(realPath(parentOf(absolutePath(path))), fileNameOf(path)),
        .macro = options.macro};
    if (!path.empty() && !isFolder(parentOf(header.path)))
      return fail("{}: its folder does not exist", path);
    auto users = llvm::make_first_range(headers);
    TRY(useExportHeader(header, survey, {users.begin(), users.end()}, macros));
    for (FileMacro &macro : llvm::make_second_range(byFile))
      macro = {{{header.macro}}, /*flagsAreLibrarys=*/true, {{header.macro, "dllexport"}}};
    if (!macros.ownHeaderText.empty())
      headerNote =
          fmt::format("Compile the DLL with {}. A static build for Windows must define {}.", define,
                      header.switchDefine());
    return Error::success();
  }

  // Under a consumer's flags, or none, the library's macro may well be empty.
  bool hasMark(const Site &site) const {
    auto found = byFile.find(site.place.file);
    bool takesAnyMacro =
        found == byFile.end() || (!found->second.flagsAreLibrarys && options.macro.empty());
    return site.hasAttribute || llvm::any_of(site.specifiers, [&](const Word &word) {
             return takesAnyMacro ? macros.contains(word.text)
                                  : llvm::is_contained(found->second.choice.best, word.text);
           });
  }

  Expected<std::string> macroOf(const std::string &path) const {
    const std::vector<std::string> &best = byFile.at(path).choice.best;
    if (best.empty())
      return fail("{}: the headers have no macro for dllexport and dllimport. Define one, and name "
                  "it with --macro; or have one written, by giving the define that only the "
                  "library's build has with --export-define",
                  shortPath(path));
    if (best.size() > 1)
      return fail("{}: the export macro could be any of {}; choose one with --macro",
                  shortPath(path), firstFew(best));
    return best.front();
  }

  void doubtMacros(HeaderPatch &patch) const {
    std::set<std::string> seen;
    for (const PatchedSymbol &symbol : patch.symbols) {
      auto found = byFile.find(symbol.place.file);
      if (!symbol.hasMark() || found == byFile.end() || found->second.choice.best.size() != 1)
        continue;
      const auto &[choice, flagsAreLibrarys, attributes] = found->second;
      const std::string &macro = choice.best.front();
      bool isNew = symbol.outcome == PatchOutcome::Marked;
      std::string attribute = attributes.contains(macro) ? attributes.at(macro) : "";
      bool isWrong = flagsAreLibrarys && attribute != "dllexport";
      if ((!isNew && !isWrong) || !seen.insert(macro).second)
        continue;
      if (isWrong || (attribute.empty() && macro != options.defaults.macro))
        patch.doubts.push_back(
            {.place = symbol.place,
             .message = fmt::format("With these flags {} is {}, where the library needs dllexport.",
                                    macro, attribute.empty() ? "empty" : attribute),
             .advice = "If it is dllexport in the library's build, give that build's flags after "
                       "--. If not, name another with --macro, or have one written with "
                       "--export-header.",
             .isCertain = isWrong});
      if (!choice.rivals.empty())
        patch.notes.push_back(
            fmt::format("{0} was chosen over {1} only because it is used more. If {0} is another "
                        "DLL's, name this one's with --macro.",
                        macro, firstFew(choice.rivals)));
    }
  }

  /// With `onlySources`, it checks no source but those.
  Expected<Attempt> attempt(std::set<ClassKey> refusedClasses,
                            const std::set<std::string> *onlySources = nullptr) const {
    using enum MarkRules::Classes;
    Marks marks = chooseMarks(survey, wanted, macros,
                              {[this](const Site &site) { return hasMark(site); },
                               options.style == PatchStyle::Class ? All : WhereMeant,
                               std::move(refusedClasses)});
    TRY_SET(Draft draft, draftMarks(survey, macros, marks,
                                    [this](const std::string &path) { return macroOf(path); }));
    std::vector<SourceToCheck> toCheck = sourcesToCheck(survey, marks, sources);
    if (onlySources)
      std::erase_if(toCheck, [&](auto &source) { return !onlySources->contains(source.path); });
    PatchCheck check = checkPatch(survey, macros, marks, draft, toCheck);

    HeaderPatch patch{marks.symbols, draft.files, std::move(check.newErrors),
                      findDoubts(survey, macros, marks, draft.files), std::move(check.notes)};
    llvm::append_range(patch.doubts, check.doubts);
    doubtMacros(patch);
    if (!headerNote.empty() && !patch.files.empty())
      patch.notes.push_back(headerNote);
    return Attempt{std::move(patch), std::move(marks.optionalClasses),
                   std::move(check.brokenSources)};
  }

  // Not every class can be exported whole. Its members still can.
  Expected<HeaderPatch> withoutFaultyClasses(const Attempt &first) const {
    auto keys = llvm::to_vector(llvm::make_first_range(first.optionalClasses));
    std::set<ClassKey> all(keys.begin(), keys.end());
    auto failsWith = [&](ArrayRef<ClassKey> marked) {
      std::set<ClassKey> refused = all;
      for (const ClassKey &key : marked)
        refused.erase(key);
      auto tried = llvm::expectedToOptional(attempt(std::move(refused), &first.brokenSources));
      return !tried || !tried->patch.newErrors.empty();
    };
    std::vector<ClassKey> faulty(keys.begin(), keys.end());
    if (keys.size() > 1 && !failsWith({}))
      faulty = findCulprits<ClassKey>(keys, failsWith);
    TRY_SET(Attempt last, attempt({faulty.begin(), faulty.end()}));
    std::vector<std::string> names;
    names.reserve(faulty.size());
    for (const ClassKey &key : faulty)
      names.push_back(first.optionalClasses.at(key));
    last.patch.notes.push_back(fmt::format(
        "Marked the members of {}, since the code would not compile with the whole class marked.",
        firstFew(names, 10)));
    return std::move(last.patch);
  }

  const Survey &survey;
  const HeaderOptions &options;
  std::vector<WantedName> wanted;
  ArrayRef<UsingSource> sources;
  ExportMacros macros;
  std::map<std::string, const Unit *> headers;
  std::map<std::string, FileMacro> byFile;
  std::map<std::pair<const Unit *, std::vector<std::string>>, Attributes> attributesByUnit;
  std::string headerNote;
};

} // namespace
} // namespace defsmith::headers

namespace defsmith {

Expected<HeaderPatch> planPatch(const ParsedHeaders &parsed, ArrayRef<std::string> names,
                                ArrayRef<UsingSource> sources) {
  const HeaderOptions &options = parsed.survey->flags.options;
  for (auto [option, name] :
       {std::pair("--macro", &options.macro), std::pair("--export-define", &options.exportDefine)})
    if (!headers::isIdentifier(*name))
      return fail("{} takes the name of a macro, and '{}' is not one", option, *name);
  return headers::Planner(*parsed.survey, names, sources).plan();
}

} // namespace defsmith
