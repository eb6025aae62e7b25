#include "headers/file_macros.h"

#include "headers/export_header.h"

namespace defsmith::headers {
namespace {

// `kit` for kit_EXPORTS or BUILDING_KIT.
std::string libraryNamedBy(StringRef define) {
  llvm::SmallVector<StringRef> parts;
  define.split(parts, '_', -1, /*KeepEmpty=*/false);
  llvm::erase_if(parts, [](StringRef part) {
    return llvm::is_contained({"EXPORTS", "EXPORT", "BUILD", "BUILDING", "DLL"}, part);
  });
  return parts.empty() ? define.str() : llvm::join(parts, "_");
}

class Chooser {
public:
  Chooser(const Survey &survey, const std::map<std::string, const Unit *> &headers,
          ExportMacros &macros)
      : survey(survey), options(survey.flags.options), headers(headers), macros(macros) {}

  Expected<FileMacros> choose(const PatchContext &context) {
    if (headers.empty())
      return FileMacros();
    findLibrarysCommand(context);
    for (const auto &[path, unit] : headers)
      result.byFile[path] = macroFor(path, librarys ? *librarys : *unit);
    if (needsExportHeader())
      TRY(addExportHeader());
    return std::move(result);
  }

private:
  // A header borrows the command of whichever source is most like it, which may be a consumer's.
  void findLibrarysCommand(const PatchContext &context) {
    std::vector<std::string> listed;
    if (survey.flags.database)
      listed = survey.flags.database->sources();
    const auto definer = llvm::find_if(context.sources, [&](const UsingSource &source) {
      return source.isDefiner && llvm::is_contained(listed, source.path);
    });
    areFlagsBorrowed = !listed.empty() && definer == context.sources.end();
    if (definer != context.sources.end())
      librarys = parseUnit(
          survey.set, {.command = commandFor(survey.flags, definer->path, Language::AsNameSays),
                       .source = definer->path,
                       .onlyPreprocesses = true});
  }

  const Unit &firstUnit() const { return librarys ? *librarys : *headers.begin()->second; }

  std::string exportDefineOf(const Unit &unit) const {
    return !options.exportDefine.empty() || areFlagsBorrowed
               ? options.exportDefine
               : exportsDefineAmong(unit.commandLineMacros);
  }

  FileMacro macroFor(const std::string &path, const Unit &unit) {
    std::vector<std::string> near = macrosNear(survey, macros, path);
    auto [known, isNew] = attributesByUnit.try_emplace({&unit, near});
    if (isNew)
      known->second = attributesOf(near, survey, macros, unit);
    FileMacro macro{.choice = chooseByUse(macros, near, path),
                    .hasExportDefine = unit.commandLineMacros.contains(exportDefineOf(unit)),
                    .attributes = known->second};
    if (areFlagsBorrowed && macro.choice.best.size() == 1 &&
        macro.attributes.contains(macro.choice.best.front()))
      return macro;

    // One that is always dllexport, or always dllimport, says nothing of whose the flags are.
    auto anyIs = [&](StringRef wanted, const Attributes &attributes) {
      return llvm::any_of(attributes, [&](const auto &entry) {
        return entry.second == wanted && macros.contains(entry.first) &&
               isGeneral(macros, entry.first);
      });
    };
    bool isDefineLibrarys =
        librarys || !options.exportDefine.empty() || !anyIs("dllimport", macro.attributes);
    macro.flagsAreLibrarys = (macro.hasExportDefine && isDefineLibrarys) ||
                             anyIs("dllexport", macro.attributes) ||
                             (!areFlagsBorrowed && anyIs("dllexport", unit.dllMacros));
    std::erase_if(near, [&](const std::string &name) {
      auto found = macro.attributes.find(name);
      return found == macro.attributes.end() || found->second != "dllexport";
    });
    if (macro.flagsAreLibrarys && !near.empty())
      macro.choice = chooseByUse(macros, near, path);
    return macro;
  }

  bool isStatedMacroDefined() const {
    return !macros.stated.empty() && (!macros.definers.at(macros.stated).empty() ||
                                      firstUnit().commandLineMacros.contains(macros.stated));
  }

  bool needsExportHeader() const {
    if (!options.exportHeader.empty())
      return true;
    if (exportDefineOf(firstUnit()).empty() || !options.defaults.macro.empty())
      return false;
    if (!macros.stated.empty())
      return !isStatedMacroDefined();
    return llvm::all_of(llvm::make_second_range(result.byFile), [](const FileMacro &macro) {
      return macro.choice.best.empty() ||
             (macro.flagsAreLibrarys &&
              !llvm::is_contained(llvm::make_second_range(macro.attributes), "dllexport"));
    });
  }

  Error addExportHeader() {
    std::string define = exportDefineOf(firstUnit());
    if (define.empty())
      return fail("--export-header needs the define that only the library's build has: give it "
                  "with --export-define, or as -- -Dmylib_EXPORTS");
    ExportHeader header{
        .library = libraryNamedBy(define), .exportDefine = define, .macro = options.macro};
    if (const std::string &path = options.exportHeader; !path.empty()) {
      header.path = joinPath(realPath(parentOf(absolutePath(path))), fileNameOf(path));
      if (!isFolder(parentOf(header.path)))
        return fail("{}: its folder does not exist", path);
    }
    bool isTaken = !options.macro.empty() && isStatedMacroDefined();
    auto users = llvm::make_first_range(headers);
    TRY(useExportHeader(header, survey, {users.begin(), users.end()}, macros));
    if (isTaken && !macros.ownHeaderText.empty())
      return fail("--macro: {} is defined already, so a new header cannot define it. Name another, "
                  "or none",
                  options.macro);
    for (FileMacro &macro : llvm::make_second_range(result.byFile))
      macro = {.choice = {{header.macro}},
               .flagsAreLibrarys = true,
               .attributes = {{header.macro, "dllexport"}}};
    if (!macros.ownHeaderText.empty())
      result.note =
          fmt::format("Compile the DLL with {}. A static build for Windows must define {}.", define,
                      header.switchDefine());
    return Error::success();
  }

  const Survey &survey;
  const HeaderOptions &options;
  const std::map<std::string, const Unit *> &headers;
  ExportMacros &macros;
  /// One of the library's sources, as the database compiles it.
  std::optional<Unit> librarys;
  bool areFlagsBorrowed = false;
  std::map<std::pair<const Unit *, std::vector<std::string>>, Attributes> attributesByUnit;
  FileMacros result;
};

} // namespace

Expected<FileMacros> chooseFileMacros(const Survey &survey,
                                      const std::map<std::string, const Unit *> &headers,
                                      const PatchContext &context, ExportMacros &macros) {
  return Chooser(survey, headers, macros).choose(context);
}

} // namespace defsmith::headers
