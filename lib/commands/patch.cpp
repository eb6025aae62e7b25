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

/// For each object, the wanted names that it uses or defines.
using NamesByObject = std::map<ObjectRef, std::set<std::string>>;

// A mark may break a source whose object needs none of the names, so every one is here.
NamesByObject usesOf(const SymbolsByName &symbols, const Module &consumer) {
  NamesByObject uses;
  ObjectSet objects(consumer);
  for (ObjectId id : objects.all())
    uses[objects.refOf(id)];
  for (const auto &[name, symbol] : symbols)
    for (const Reference &reference : symbol->need.references)
      if (!reference.isHeader && !reference.isLog)
        uses[reference.from].insert(name);
  return uses;
}

Expected<llvm::StringSet<>> namesOf(const Module &dll) {
  ObjectSet objects(dll);
  std::vector<ObjectId> ids = objects.all();
  std::vector<std::vector<std::string>> byObject(ids.size());
  TRY(objects.forEachObject(ids, {.internal = false}, [&](size_t position, const Object &object) {
    for (const Definition &definition : object.definitions)
      byObject[position].push_back(definition.name.str());
    for (StringRef name : object.references)
      byObject[position].push_back(name.str());
  }));
  llvm::StringSet<> names;
  for (const std::vector<std::string> &some : byObject)
    names.insert(some.begin(), some.end());
  return names;
}

// Takes the objects whose sources it finds out of `uses`.
Expected<PatchContext> contextOf(const SymbolsByName &symbols, const Module &dll,
                                 NamesByObject &uses) {
  PatchContext context;
  NamesByObject definitions;
  for (const auto &[name, symbol] : symbols) {
    if (symbol->definition)
      definitions[symbol->definition->object].insert(name);
    if (!symbol->needsEntry)
      context.exported.insert(name);
  }
  std::set<ObjectRef> objects;
  for (const NamesByObject *some : {&uses, &definitions})
    for (const ObjectRef &object : llvm::make_first_range(*some))
      objects.insert(object);
  for (const auto &[object, paths] : guessSourcesOf(objects)) {
    bool isDefiner = definitions.contains(object);
    for (const std::string &path : paths)
      context.sources.push_back(
          {realPath(path), (isDefiner ? definitions : uses)[object], isDefiner});
    if (!paths.empty())
      uses.erase(object);
  }
  if (dll.headers.style == PatchStyle::Class && dll.hasObjects()) {
    TRY_SET(context.libraryNames, namesOf(dll));
  }
  return context;
}

void noteUnfoundSources(const NamesByObject &uses, const HeaderPatch &patch,
                        Diagnostics &diagnostics) {
  auto isMarked = [&](StringRef name) { return patch.find(name)->outcome == PatchOutcome::Marked; };
  std::vector<std::string> objects;
  for (const auto &[object, names] : uses)
    if (llvm::any_of(names, isMarked))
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
  NamesByObject uses = usesOf(symbols, use.consumer);
  TRY_SET(PatchContext context, contextOf(symbols, use.dll, uses));
  TRY_SET(result.plan.headerPatch,
          planPatch(*headers, llvm::to_vector(llvm::make_first_range(symbols)), context));
  if (use.dll.headers.compileCommands.empty())
    noteUnfoundSources(uses, *result.plan.headerPatch, diagnostics);
  TRY(checkMarksTakeEffect(*result.plan.headerPatch, symbols, use.dll, diagnostics));
  // Without the objects, a mark is planned for every name that the headers declare.
  if (use.dll.hasObjects())
    TRY(explainDependency(use, result.diagnosis.symbols, diagnostics));

  if (request.applies && !request.isDryRun && result.plan.headerPatch->canBeApplied())
    result.applied = applyPlan(result.plan, diagnostics);
  return result;
}

} // namespace defsmith
