// A patch for one library, whose headers have been parsed with one set of flags. Those may be the
// library's or a consumer's, so the check forces the macro to each attribute in turn.

#include "headers/check.h"
#include "headers/export_header.h"
#include "headers/file_macros.h"

namespace defsmith::headers {
namespace {

bool isIdentifier(StringRef word) { return word == asIdentifier(word); }

class Planner {
public:
  Planner(const Survey &survey, ArrayRef<std::string> names, const PatchContext &context)
      : survey(survey), options(survey.flags.options), wanted(wantedNames(survey, names)),
        context(context), macros(findExportMacros(survey)) {}

  Expected<HeaderPatch> plan() {
    TRY_SET(chosen, chooseFileMacros(survey, declaringHeaders(survey, wanted), context, macros));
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

  // Under a consumer's flags, or none, the library's macro may well be empty.
  bool hasMark(const Site &site) const {
    auto found = chosen.byFile.find(site.place.file);
    bool takesAnyMacro =
        found == chosen.byFile.end() || (!found->second.flagsAreLibrarys && options.macro.empty());
    return site.hasAttribute || llvm::any_of(site.specifiers, [&](const Word &word) {
             return takesAnyMacro ? macros.contains(word.text)
                                  : llvm::is_contained(found->second.choice.best, word.text);
           });
  }

  Expected<std::string> macroOf(const std::string &path) const {
    const std::vector<std::string> &best = chosen.byFile.at(path).choice.best;
    if (best.empty())
      return fail("{}: the headers have no macro for dllexport and dllimport. Define one, and name "
                  "it with --macro; or have one written, by giving the define that only the "
                  "library's build has, as in --export-define mylib_EXPORTS",
                  shortPath(path));
    if (best.size() > 1)
      return fail("{}: the export macro could be any of {}; choose one with --macro",
                  shortPath(path), firstFew(best));
    return best.front();
  }

  void doubtMacros(HeaderPatch &patch) const {
    std::set<std::string> seen;
    for (const PatchedSymbol &symbol : patch.symbols) {
      auto found = chosen.byFile.find(symbol.place.file);
      if (!symbol.hasMark() || found == chosen.byFile.end() ||
          found->second.choice.best.size() != 1)
        continue;
      const auto &[choice, flagsAreLibrarys, hasExportDefine, attributes] = found->second;
      const std::string &macro = choice.best.front();
      bool isNew = symbol.outcome == PatchOutcome::Marked;
      std::string attribute = attributes.contains(macro) ? attributes.at(macro) : "";
      bool isWrong = flagsAreLibrarys && attribute != "dllexport";
      if ((!isNew && !isWrong) || !seen.insert(macro).second)
        continue;
      if (isWrong || (attribute.empty() && macro != options.defaults.macro) ||
          (hasExportDefine && attribute == "dllimport"))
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
    std::vector<SourceToCheck> toCheck = sourcesToCheck(survey, marks, context);
    if (onlySources)
      std::erase_if(toCheck, [&](auto &source) { return !onlySources->contains(source.path); });
    PatchCheck check = checkPatch(survey, macros, marks, draft, toCheck, context);

    HeaderPatch patch{marks.symbols, draft.files, std::move(check.newErrors),
                      findDoubts(survey, macros, marks, draft.files), std::move(check.notes)};
    llvm::append_range(patch.doubts, check.doubts);
    doubtMacros(patch);
    if (!chosen.note.empty() && !patch.files.empty())
      patch.notes.push_back(chosen.note);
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
        "Marked the members of {}, since the code would not build with the whole class marked.",
        firstFew(names, 10)));
    return std::move(last.patch);
  }

  const Survey &survey;
  const HeaderOptions &options;
  std::vector<WantedName> wanted;
  const PatchContext &context;
  ExportMacros macros;
  FileMacros chosen;
};

} // namespace
} // namespace defsmith::headers

namespace defsmith {

Expected<HeaderPatch> planPatch(const ParsedHeaders &parsed, ArrayRef<std::string> names,
                                const PatchContext &context) {
  const HeaderOptions &options = parsed.survey->flags.options;
  for (auto [option, name] :
       {std::pair("--macro", &options.macro), std::pair("--export-define", &options.exportDefine)})
    if (!headers::isIdentifier(*name))
      return fail("{} takes the name of a macro, and '{}' is not one", option, *name);
  return headers::Planner(*parsed.survey, names, context).plan();
}

} // namespace defsmith
