// patch: put the export macro on the declarations of the needed symbols.

#include "commands/commands.h"
#include "explain/explain.h"
#include "explain/surroundings.h"
#include "link/link_model.h"
#include "support/path.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

using SymbolsByName = std::map<std::string, const Resolution *>;

// A mark on what the library does not define would only turn one link error into another.
bool wantsMark(const Resolution &symbol, const Module &dll) {
  if (symbol.verdict == Verdict::Unverified)
    return !symbol.need.name.empty() && !symbol.need.isDamaged &&
           (!dll.hasObjects() || symbol.definition);
  return llvm::is_contained({Verdict::AddExport, Verdict::NeedsDllimport, Verdict::NotLinked},
                            symbol.verdict);
}

/// The names that have the macro or gain it, in one object that does not export them today.
struct UnexportedNames {
  std::vector<std::string> marked;
  std::vector<std::string> alreadyMarked;
};

// Nothing if only archives were given, which does not show how they are linked.
Expected<std::optional<std::set<ObjectRef>>> linkedObjects(const Module &dll) {
  if (!dll.link && llvm::none_of(dll.inputs.files, std::mem_fn(&InputFile::isAlwaysLinked)))
    return std::nullopt;
  TRY_SET(LinkOutcome link, LinkModel().link({dll}));
  std::set<ObjectRef> objects;
  for (ObjectId id : link.linked)
    objects.insert(link.objects().refOf(id));
  return objects;
}

// A mark exports only through an object that was compiled with it, and that the link takes in.
Error checkMarksTakeEffect(const HeaderPatch &patch, const SymbolsByName &symbols,
                           const Module &dll, Diagnostics &diagnostics) {
  std::map<ObjectRef, UnexportedNames> byObject;
  for (const PatchedSymbol &patched : patch.symbols) {
    const Resolution &symbol = *symbols.at(patched.name);
    if (!patched.hasMark() || !symbol.needsEntry)
      continue;
    UnexportedNames &names = byObject[symbol.definition->object];
    (patched.outcome == PatchOutcome::Marked ? names.marked : names.alreadyMarked)
        .push_back(qualifiedName(patched.name, dll.machine));
    // An instance of a template is a COMDAT. A strong definition is a specialisation, which does
    // not inherit the template's mark.
    if (patched.isOnTemplate && symbol.definition->linkage == Linkage::Strong)
      diagnostics.add({.id = FindingId::Unpatched,
                       .message = {Msg::UndeclaredSpecialisation, symbol.definition->object.text(),
                                   demangle(patched.name)},
                       .symbol = patched.name,
                       .file = shortPath(patched.place.file),
                       .line = patched.place.line});
  }

  std::optional<std::set<ObjectRef>> linked;
  if (llvm::any_of(byObject, [](auto &entry) { return !entry.first.member.empty(); })) {
    TRY_SET(linked, linkedObjects(dll));
    if (!linked)
      diagnostics.note(Msg::MembersNotChecked);
  }
  for (auto &[object, names] : byObject) {
    if (linked && !linked->contains(object)) {
      llvm::append_range(names.marked, names.alreadyMarked);
      diagnostics.add(
          {.id = FindingId::Unpatched,
           .message = {Msg::MarkedMemberNotLinked, object.text(), names.marked, object.file},
           .file = object.file});
    } else if (!names.alreadyMarked.empty()) {
      // Only a warning: this is also how things stand between a patch and the next build.
      diagnostics.add({.id = FindingId::Unpatched,
                       .message = {Msg::MarkNotCompiledIn, names.alreadyMarked, object.text()},
                       .file = object.file,
                       .severity = Severity::Warning});
    }
  }
  return Error::success();
}

/// The sources behind the objects that use or define some symbols.
struct Sources {
  std::vector<UsingSource> found;
  /// The consumer's objects whose sources were not, with the names that each uses.
  std::map<ObjectRef, std::vector<std::string>> unfound;
};

Sources findSources(const SymbolsByName &symbols) {
  std::vector<std::pair<ObjectRef, UsingSource>> uses;
  for (const auto &[name, symbol] : symbols) {
    for (const Reference &reference : symbol->need.references)
      if (!reference.isHeader && !reference.isLog)
        uses.push_back({reference.from, {.name = name}});
    if (symbol->needsEntry)
      uses.push_back({symbol->definition->object, {.name = name, .isDefiner = true}});
  }
  auto objects = llvm::make_first_range(uses);
  auto byObject = guessSourcesOf({objects.begin(), objects.end()});
  Sources sources;
  for (const auto &[object, use] : uses) {
    for (const std::string &path : byObject[object])
      sources.found.push_back({use.name, path, use.isDefiner});
    if (byObject[object].empty() && !use.isDefiner)
      sources.unfound[object].push_back(use.name);
  }
  return sources;
}

void noteUnfoundSources(const Sources &sources, const HeaderPatch &patch,
                        Diagnostics &diagnostics) {
  std::vector<std::string> objects;
  for (const auto &[object, names] : sources.unfound)
    if (llvm::any_of(names, [&](StringRef name) {
          return patch.find(name)->outcome == PatchOutcome::Marked;
        }))
      objects.push_back(object.text());
  if (!objects.empty())
    diagnostics.note(Msg::SourcesNotFound, objects);
}

} // namespace

Expected<ProjectResult> patch(const PatchRequest &request) {
  ProjectResult result;
  Diagnostics &diagnostics = result.diagnostics;
  TRY_SET(result.project,
          discoverProject(request.project, {.searchesBuildTree = true, .patchesHeaders = true},
                          diagnostics));
  Dependency use = dependencyOf(result.project);
  TRY_SET(Demand demand, collectDemand(use, diagnostics));
  TRY_SET(result.diagnosis, diagnose(use, std::move(demand), diagnostics));

  // With nothing to look up, no header has been read, and the report still counts them.
  std::optional<ParsedHeaders> &headers = result.diagnosis.headers;
  if (!headers) {
    TRY_SET(headers, parseHeaders(use.dll.headers, {}));
  }
  SymbolsByName symbols;
  for (const Resolution &symbol : result.diagnosis.symbols)
    if (wantsMark(symbol, use.dll))
      symbols[symbol.need.name] = &symbol;
  Sources sources = findSources(symbols);
  TRY_SET(result.plan.headerPatch,
          planPatch(*headers, llvm::to_vector(llvm::make_first_range(symbols)), sources.found));
  if (use.dll.headers.compileCommands.empty())
    noteUnfoundSources(sources, *result.plan.headerPatch, diagnostics);
  TRY(checkMarksTakeEffect(*result.plan.headerPatch, symbols, use.dll, diagnostics));
  // Without the objects, a mark is planned for every name that the headers declare.
  if (use.dll.hasObjects())
    TRY(explainDependency(use, result.diagnosis.symbols, diagnostics));

  if (request.applies && !request.isDryRun && result.plan.headerPatch->canBeApplied())
    result.applied = applyPlan(result.plan, diagnostics);
  return result;
}

} // namespace defsmith
