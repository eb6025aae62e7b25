#include "inputs/absences.h"

#include "inputs/families.h"
#include "symbol/c_runtime.h"
#include "symbol/erase_detail.h"
#include "symbol/ownership.h"
#include "symbol/twin_filter.h"
#include "symbol/twin_index.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace defsmith {
namespace {

TwinFilter filterFor(ArrayRef<Absence> absences, Machine machine) {
  TwinFilter filter(machine);
  for (const Absence &absence : absences)
    filter.add(absence.shape);
  return filter;
}

// Sharing a name is weak evidence, so it must not have a more innocent explanation.
bool isCredible(const Located &twin, Cause cause, const Absence &absence, const NeedsByName &needed,
                const Setting &setting) {
  if (cause == Cause::TemplateArguments || setting.machinesDiffer())
    return true;
  // The consumer uses that overload too, so its headers declare both. Two objects may still have
  // been compiled differently, but not one.
  if (const Need *other = needed.lookup(twin.name))
    if (cause == Cause::Signature ||
        llvm::any_of(absence.need->referencedBy, [&](const std::string &object) {
          return llvm::binary_search(other->referencedBy, object);
        }))
      return false;
  if (cause != Cause::Signature)
    return true;
  // An inline overload is in the consumer's headers as well.
  return twin.linkage != Linkage::Inline || llvm::is_contained(absence.shape.name, "<");
}

// As mangled: `v2@api@@` for api::v2::Request::Clear. Empty if no scope is a version.
std::string versionedScopeOf(const Shape &shape) {
  Tokens scopes = identifiersOf(shape.name);
  scopes.pop_back();
  while (!scopes.empty() && !isVersionNamespace(scopes.back()))
    scopes.pop_back();
  return scopes.empty() ? "" : fmt::format("{}@@", llvm::join(llvm::reverse(scopes), "@"));
}

// A library that has both api::v1 and api::v2 was not built against another version. Gives the
// versioned scope of `missing` if the library has names in it, and else an empty string.
Expected<std::string> ownScopeInLibrary(const ObjectSet &library, const Shape &missing,
                                        llvm::StringMap<bool> &known) {
  std::string scope = versionedScopeOf(missing);
  if (!scope.empty() && !known.contains(scope)) {
    TRY_SET(std::vector<Hit> hits, library.search([&](StringRef name) {
      return name.take_front(name.find("@@") + 2).ends_with(scope);
    }));
    known[scope] = !hits.empty();
  }
  return known.lookup(scope) ? scope : "";
}

// Returns the objects that hold twins.
Expected<std::vector<Unit>> findTwins(const Inputs &inputs, ArrayRef<Absence> absences,
                                      const NeedsByName &needed) {
  const Setting &setting = inputs.setting;
  ObjectSet library = inputs.libraryObjects();
  TwinFilter filter = filterFor(absences, setting.libraryMachine);
  TRY_SET(auto hits, library.search([&](StringRef name) { return filter.mayBeTwin(name); }));
  // An inline function has a copy in many objects, and the first will do.
  std::ranges::stable_sort(hits, {}, &Hit::name);
  hits.erase(std::ranges::unique(hits, {}, &Hit::name).begin(), hits.end());
  TwinIndex index(llvm::map_to_vector(hits, std::mem_fn(&Hit::name)), setting.libraryMachine);

  std::vector<std::vector<TwinMatch>> matches;
  std::vector<Hit> matched;
  std::vector<std::optional<size_t>> placeInMatched(hits.size());
  for (const Absence &absence : absences) {
    for (const TwinMatch &match : matches.emplace_back(index.twinsOf(absence.shape))) {
      if (!placeInMatched[match.position] && !isRuntimeShape(*index.shapes()[match.position])) {
        placeInMatched[match.position] = matched.size();
        matched.push_back(hits[match.position]);
      }
    }
  }
  TRY_SET(std::vector<Located> definitions, library.locate(matched));

  llvm::StringMap<bool> knownScopes;
  for (auto [absence, closestFirst] : llvm::zip(absences, matches)) {
    if (closestFirst.empty())
      continue;
    TRY_SET(std::string scope, ownScopeInLibrary(library, absence.shape, knownScopes));
    std::vector<Twin> &twins = absence.evidence->twins;
    for (auto [position, likeness] : closestFirst) {
      if (!placeInMatched[position] || twins.size() == mostTwins)
        continue;
      const Located &twin = definitions[*placeInMatched[position]];
      if (isCredible(twin, likeness.cause, absence, needed, setting) &&
          (likeness.cause != Cause::InlineNamespace || StringRef(twin.name).contains(scope)))
        twins.push_back({twin, likeness});
    }
  }
  return unitsOf(matched);
}

// An index does not list what has internal linkage, so this opens each of `units`.
Error findInternal(const Inputs &inputs, ArrayRef<Absence> absences, ArrayRef<Unit> units) {
  Machine machine = inputs.setting.libraryMachine;
  ObjectSet library = inputs.libraryObjects();
  TwinFilter filter = filterFor(absences, machine);
  std::multimap<uint64_t, size_t> byHash;
  for (auto [index, absence] : llvm::enumerate(absences))
    byHash.emplace(hashIgnoringLinkage(absence.shape), index);
  std::vector<std::vector<std::pair<size_t, Located>>> found(units.size());
  ObjectParts definitionsOnly{.references = false};
  TRY(library.forEachObject(units, definitionsOnly, [&](size_t position, const Object &object) {
    for (const Definition &definition : object.definitions) {
      // MSVC gives what is in an unnamed namespace an external symbol.
      if (definition.linkage != Linkage::Internal && !definition.name.contains("?A0x"))
        continue;
      std::optional<Shape> shape =
          filter.mayBeTwin(definition.name) ? shapeOfName(definition.name, machine) : std::nullopt;
      if (!shape)
        continue;
      for (auto [hash, index] : llvm::make_range(byHash.equal_range(hashIgnoringLinkage(*shape))))
        if (isInternalFormOf(absences[index].shape, *shape))
          found[position].emplace_back(index, library.located(units[position], definition));
    }
  }));
  for (auto &some : found)
    for (auto &[index, definition] : some)
      if (!absences[index].evidence->internal)
        absences[index].evidence->internal = std::move(definition);
  return Error::success();
}

} // namespace

Error explainAbsences(const Inputs &inputs, std::vector<Absence> absences,
                      const NeedsByName &needed) {
  llvm::erase_if(absences, [](const Absence &absence) {
    return absence.shape.mangling == Mangling::C && !absence.isEntry &&
           isCommonSystemFunction(absence.shape.name.front());
  });
  if (absences.empty())
    return Error::success();
  TRY_SET(std::vector<Unit> nearTwins, findTwins(inputs, absences, needed));
  std::vector<Absence> withTwins = absences;
  llvm::erase_if(withTwins, [](const Absence &absence) { return absence.evidence->twins.empty(); });
  TRY(findInternal(inputs, withTwins, nearTwins));

  llvm::erase_if(absences, [](const Absence &absence) { return !absence.evidence->twins.empty(); });
  std::set<std::string> families;
  for (const Absence &absence : absences)
    families.insert(familyOf(absence.shape));
  ObjectSet library = inputs.libraryObjects();
  TRY_SET(std::set<std::string> owned,
          ownedFamilies(library, families, inputs.setting.libraryMachine));
  for (const Absence &absence : absences)
    if (std::string family = familyOf(absence.shape); owned.contains(family))
      absence.evidence->ownedFamily = family;

  // A C name that is imported, and has none of the library's prefixes, is another DLL's. That some
  // object has a static function of that name says nothing.
  llvm::erase_if(absences, [](const Absence &absence) {
    return absence.shape.mangling == Mangling::C && absence.evidence->ownedFamily.empty() &&
           absence.need->directReferrers.empty();
  });
  // Every program calls the system, and that is no reason to open each member of each archive.
  bool onlyTheSystems = llvm::all_of(absences, [](const Absence &absence) {
    return absence.evidence->ownedFamily.empty() && looksLikeSystemName(absence.shape);
  });
  std::vector<Unit> units = library.units();
  if (onlyTheSystems)
    llvm::erase_if(
        units, [&](Unit unit) { return absences.empty() || library.fileOf(unit).archive.index; });
  return findInternal(inputs, absences, units);
}

} // namespace defsmith
