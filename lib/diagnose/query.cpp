// Which symbols a person means by a name as they typed it.

#include "diagnose/demand.h"
#include "symbol/demangle.h"
#include "symbol/twin_filter.h"
#include "symbol/twins.h"

namespace defsmith {
namespace {

// People leave out what only the demangler writes.
Tokens essentials(ArrayRef<std::string> tokens) {
  Tokens kept;
  for (size_t i = 0; i < tokens.size(); ++i) {
    bool isEmptyList = tokens[i] == "void" && i > 0 && tokens[i - 1] == "(" &&
                       i + 1 < tokens.size() && tokens[i + 1] == ")";
    if (!isTypeTag(tokens[i]) && !isEmptyList)
      kept.push_back(tokens[i]);
  }
  return kept;
}

class Query {
public:
  Query(StringRef text, Machine machine) : machine(machine), filter(machine) {
    // As link.exe prints it: the declaration in quotes, and the name in brackets.
    if (size_t open = text.rfind('('); open != StringRef::npos && text.substr(open).contains("@@"))
      text = text.substr(open + 1).split(')').first;
    text = text.trim().trim('"');
    text.consume_front("__declspec(dllimport) ");
    consumeImportPrefix(text);
    exact = withoutArm64ECMark(text);
    if (!isMsvcMangled(text) && !tryDemangle(text) && !text.contains('@'))
      shape = shapeOfText(text);
    if (shape)
      filter.add(*shape);
  }

  bool means(StringRef name) const {
    if (name == exact)
      return true;
    return shape && filter.mayBeTwin(name) && means(shapeOfName(name, machine));
  }

  bool means(const std::optional<Shape> &other) const {
    if (!shape || !other)
      return false;
    auto nameOf = [&](const Shape &of) {
      Tokens name = eraseDetail(of, Cause::InlineNamespace).name;
      return llvm::is_contained(shape->name, "<") ? essentials(name) : identifiersOf(name);
    };
    if (isLoose)
      return llvm::equal(ArrayRef(nameOf(*other)).take_back(nameOf(*shape).size()), nameOf(*shape));
    if (nameOf(*shape) != nameOf(*other))
      return false;
    bool givesParameters = shape->kind == SymbolKind::Code && other->mangling != Mangling::C;
    Tokens theirs = essentials(other->after);
    // `f(int)` also means `f(int) const`.
    if (givesParameters && shape->after.back() == ")" && !theirs.empty() &&
        theirs.back() == "const")
      theirs.pop_back();
    return !givesParameters || essentials(shape->after) == theirs;
  }

  std::string exact;
  std::optional<Shape> shape;
  /// Takes any outer scopes and any parameters.
  bool isLoose = false;

private:
  Machine machine;
  TwinFilter filter;
};

Expected<std::vector<std::string>> internalNames(const ObjectSet &library, const Query &query) {
  std::vector<ObjectId> ids = library.all();
  std::vector<std::string> found(ids.size());
  ObjectParts internalOnly{.external = false, .references = false};
  TRY(library.forEachObject(ids, internalOnly, [&](size_t i, const Object &object) {
    for (const Definition &definition : object.definitions)
      if (query.means(definition.name))
        found[i] = definition.name;
  }));
  llvm::erase(found, "");
  return found;
}

} // namespace

Error markAskedSymbols(const Dependency &use, StringRef text, Demand &demand,
                       Diagnostics &diagnostics) {
  const auto &[project, consumer, dll] = use;
  Machine machine = dll.machine;
  Query query(text, machine);
  std::vector<std::string> names;
  for (const FileSet *set : {&dll.inputs, &project.unlinked}) {
    TRY_SET(auto hits, ObjectSet(set->files).search([&](StringRef n) { return query.means(n); }));
    for (const Hit &hit : hits)
      names.push_back(hit.name.str());
  }
  for (const ExportTable &table : dll.exports)
    for (const Export &entry : table.exports)
      if (std::string name = symbolOfExport(entry, table.source, machine); query.means(name))
        names.push_back(std::move(name));
  for (const auto &[key, need] : demand.needs)
    if (need.name == query.exact || query.means(shapeOf(need, consumer.machine)))
      names.push_back(key);

  if (names.empty()) {
    TRY_SET(names, internalNames(ObjectSet(dll), query));
  }
  if (names.empty() && query.shape && query.shape->before.empty()) {
    query.isLoose = true;
    TRY_SET(auto hits, ObjectSet(dll).search([&](StringRef n) { return query.means(n); }));
    for (const Hit &hit : hits)
      names.push_back(hit.name.str());
    if (!hits.empty())
      diagnostics.note(Msg::LooseMatches, text);
  }

  // A whole name or declaration that is nowhere may still have twins.
  if (names.empty() && query.shape && !query.shape->before.empty())
    demand[query.exact] = {.loggedText = query.exact, .isAskedAbout = true};
  else if (names.empty() && !query.shape)
    names.push_back(query.exact);
  for (const std::string &name : names)
    demand[name].isAskedAbout = true;
  return Error::success();
}

} // namespace defsmith
