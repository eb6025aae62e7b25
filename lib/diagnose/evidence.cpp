#include "diagnose/evidence.h"

#include "buildtree/bazel_tree.h"
#include "diagnose/undefined_symbols.h"
#include "link/implied_names.h"
#include "support/path.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

class EvidenceGatherer : GatheredEvidence {
public:
  EvidenceGatherer(const Dependency &use, std::vector<NeededSymbol> wanted,
                   ArrayRef<ListEntry> entries)
      : GatheredEvidence{std::move(wanted)}, use(use), consumer(use.consumer), dll(use.dll) {
    consumerNeeds = needs.size();
    needs.reserve(consumerNeeds + entries.size());
    positions.reserve(consumerNeeds + entries.size());
    for (const ListEntry &entry : entries)
      needs.push_back({.name = objectSpelling(entry.definedName(), dll.machine),
                       .isDamaged = entry.isForwarder()});
    evidence.resize(needs.size());
    for (size_t i = 0; i < needs.size(); ++i) {
      if (needs[i].name.empty()) {
        std::optional<Shape> shape = shapeOf(needs[i], consumer.machine);
        evidence[i].isRuntime = shape && isRuntimeShape(*shape);
      } else if (!needs[i].isDamaged) {
        evidence[i].isRuntime = isRuntimeName(needs[i].name, consumer.machine);
        positions[needs[i].name].push_back(i);
      }
    }
  }

  Expected<GatheredEvidence> run() {
    // A name that matches by chance across machines must still be compared, as a twin.
    bool canMatch = !machinesDiffer(consumer, dll);
    if (canMatch) {
      TRY_SET(definitions, findDefinitions(dll.inputs, &Evidence::definition));
    }
    TRY(findInOtherLibraries());
    if (canMatch)
      TRY(followDirectives());
    TRY(findDefinitions(use.project.unlinked, &Evidence::outside).takeError());
    labelUnlinkedFiles();
    findInOpaqueObjects();
    if (dll.hasObjects()) {
      TRY(explainTheRest());
      TRY(findMiscasedEntries());
      TRY(findEntriesInNamespaces());
    }
    TRY(findCalls());
    llvm::erase_if(definitions,
                   [&](const Hit &hit) { return positions[hit.name].front() >= consumerNeeds; });
    return GatheredEvidence(std::move(*this));
  }

private:
  bool isUnexplained(size_t i) const {
    const Evidence &known = evidence[i];
    return !needs[i].isDamaged && !known.definition && !known.outside &&
           known.otherLibrary.empty() && known.opaqueObject.empty() &&
           needs[i].importedFrom.empty() && !known.isRuntime;
  }

  NameSet unexplainedNames() const {
    std::vector<StringRef> names;
    for (size_t i = 0; i < needs.size(); ++i)
      if (isUnexplained(i) && !needs[i].name.empty())
        names.emplace_back(needs[i].name);
    return NameSet(names);
  }

  Expected<std::vector<Hit>> findDefinitions(const FileSet &set,
                                             std::optional<SymbolDefinition> Evidence::*slot) {
    NameSet names = unexplainedNames();
    if (names.empty())
      return std::vector<Hit>();
    ObjectSet objects(set.files);
    TRY_SET(auto hits, objects.search(names));
    TRY_SET(std::vector<SymbolDefinition> found, objects.locate(hits));
    for (const SymbolDefinition &definition : found) {
      for (size_t i : positions[definition.name]) {
        std::optional<SymbolDefinition> &best = evidence[i].*slot;
        // Outside the link, a loose object is often a test's, with a mock in it.
        auto rank = [&](const SymbolDefinition &one) {
          return std::pair(one.linkage == Linkage::Strong,
                           slot == &Evidence::outside && !one.object.member.empty());
        };
        if (!best || rank(definition) > rank(*best))
          best = definition;
        else if (slot == &Evidence::definition && definition.linkage == Linkage::Strong &&
                 definition.kind != best->kind)
          evidence[i].conflict = definition.object;
      }
    }
    return hits;
  }

  void labelUnlinkedFiles() {
    std::map<std::string, std::optional<BazelLabel>> labels;
    for (Evidence &known : evidence) {
      if (!known.outside)
        continue;
      if (auto sibling = use.project.siblingDlls.find(pathKey(known.outside->object.file));
          sibling != use.project.siblingDlls.end())
        known.module = sibling->second;
      auto [label, isNew] = labels.try_emplace(known.outside->object.file);
      if (isNew)
        label->second = labelOfOutput(label->first);
      known.outsideLabel = label->second ? label->second->text() : "";
      if (const std::optional<BuildTarget> &target = use.project.dll().target;
          label->second && target)
        known.placeForLabel = target->placeForDependency;
    }
  }

  // A plain reference needs the plain name; one through `__imp_` takes either.
  void creditTo(StringRef name, StringRef file, bool forEntries) {
    bool isPointerOnly = consumeImportPrefix(name);
    for (size_t i : positions.lookup(name))
      if ((i >= consumerNeeds) == forEntries && evidence[i].otherLibrary.empty() &&
          (!isPointerOnly || !needs[i].hasDirectReference()))
        evidence[i].otherLibrary = file;
  }

  Error findInOtherLibraries() {
    auto isNeeded = [&](StringRef name) {
      consumeImportPrefix(name);
      return positions.contains(name);
    };
    ObjectSet others(use.project.otherLibraries.files);
    TRY_SET(std::vector<Hit> hits, others.search(isNeeded));
    TRY_SET(std::vector<Hit> imports, others.searchImports(isNeeded));
    // `__imp_f` takes no member out of a static library.
    llvm::erase_if(hits, [&](const Hit &hit) {
      bool isOutOfReach = false;
      for (size_t i : positions.lookup(hit.name)) {
        if (needs[i].needsImport && !others.fileOf(hit.id).isAlwaysLinked()) {
          evidence[i].staticMember = others.refOf(hit.id);
          isOutOfReach = true;
        }
      }
      return isOutOfReach;
    });
    for (const Hit &hit : llvm::concat<Hit>(hits, imports))
      creditTo(hit.name, others.fileOf(hit.id).path, /*forEntries=*/false);
    for (const InputFile &file : use.project.otherLibraries.files)
      if (file.image)
        for (const Export &entry : file.image->table.exports)
          creditTo(objectSpelling(entry.name, file.machine), file.path, /*forEntries=*/false);

    // A list may export again what the DLL imports. An import library that lies in a folder and
    // offers a name of the DLL's own objects is more likely left over from an earlier link.
    ObjectSet library(dll);
    TRY_SET(std::vector<Hit> reexports, library.searchImports(isNeeded));
    std::set<uint32_t> leftOver;
    for (const Hit &hit : reexports)
      for (size_t i : positions.lookup(hit.name))
        if (evidence[i].definition && !library.fileOf(hit.id).folder.empty())
          leftOver.insert(hit.id.file);
    for (const Hit &hit : reexports)
      if (!leftOver.contains(hit.id.file))
        creditTo(hit.name, library.fileOf(hit.id).path, /*forEntries=*/true);
    return Error::success();
  }

  // The library's objects can give a name a stand-in, and bring more libraries into the link.
  Error followDirectives() {
    bool anEntryIsUnexplained = llvm::any_of(llvm::seq(consumerNeeds, needs.size()),
                                             [&](size_t i) { return isUnexplained(i); });
    NameSet names = unexplainedNames();
    TRY_SET(ImpliedNames implied,
            findImpliedNames(dll, names, /*isThorough=*/anEntryIsUnexplained));
    for (const SymbolDefinition &definition : implied.alternates)
      for (size_t i : positions[definition.name])
        evidence[i].definition = definition;
    for (const auto &[name, file] : implied.inDefaultLibraries)
      creditTo(name, file, /*forEntries=*/true);
    return Error::success();
  }

  void findInOpaqueObjects() {
    ObjectSet library(dll);
    for (ObjectId id : library.opaqueObjects())
      for (StringRef name : namesInLtcgObject(library.memberOf(id).bytes))
        for (size_t i : positions.lookup(name))
          if (isUnexplained(i))
            evidence[i].opaqueObject = library.nameOf(id);
  }

  Error explainTheRest() {
    NeedsByName needed;
    std::vector<UndefinedSymbol> ofConsumers;
    std::vector<UndefinedSymbol> ofEntries;
    for (size_t i = 0; i < needs.size(); ++i) {
      bool isEntry = i >= consumerNeeds;
      if (!needs[i].references.empty())
        needed[needs[i].name] = &needs[i];
      if (!isUnexplained(i))
        continue;
      Machine machine = isEntry ? dll.machine : consumer.machine;
      if (std::optional<Shape> shape = shapeOf(needs[i], machine))
        (isEntry ? ofEntries : ofConsumers)
            .push_back({&needs[i], std::move(*shape), &evidence[i], isEntry});
    }
    TRY(explainUndefined(use, std::move(ofConsumers), needed));
    return explainUndefined(use, std::move(ofEntries), NeedsByName());
  }

  // Lists are copied from web pages, which change the case of letters after an @.
  Error findMiscasedEntries() {
    llvm::StringMap<size_t> byLowerCase;
    std::bitset<1024> lengths;
    for (size_t i = consumerNeeds; i < needs.size(); ++i) {
      if (isUnexplained(i) && evidence[i].twins.empty() && isMsvcMangled(needs[i].name)) {
        byLowerCase[StringRef(needs[i].name).lower()] = i;
        lengths.set(needs[i].name.size() % lengths.size());
      }
    }
    if (byLowerCase.empty())
      return Error::success();
    ObjectSet library(dll);
    TRY_SET(std::vector<Hit> hits, library.search([&](StringRef name) {
      return lengths[name.size() % lengths.size()] && byLowerCase.contains(name.lower());
    }));
    TRY_SET(std::vector<SymbolDefinition> found, library.locate(hits));
    for (SymbolDefinition &definition : found) {
      std::vector<Twin> &twins = evidence[byLowerCase[StringRef(definition.name).lower()]].twins;
      if (llvm::none_of(twins, [&](auto &twin) { return twin.definition.name == definition.name; }))
        twins.push_back({std::move(definition)});
    }
    return Error::success();
  }

  // link.exe binds the entry `f` to a C++ function `f` in any namespace, and lld-link does not.
  Error findEntriesInNamespaces() {
    llvm::StringMap<size_t> byName;
    for (size_t i = consumerNeeds; i < needs.size(); ++i)
      if (isUnexplained(i) && evidence[i].twins.empty() && !isMsvcMangled(needs[i].name))
        byName[listSpelling(needs[i].name, dll.machine)] = i;
    if (byName.empty())
      return Error::success();
    auto identifierOf = [](StringRef name) { return name.drop_front().split('@').first; };
    ObjectSet library(dll);
    TRY_SET(std::vector<Hit> hits, library.search([&](StringRef name) {
      return isMsvcMangled(name) && byName.contains(identifierOf(name)) && name.contains("@@Y");
    }));
    keepFirstOfEachName(hits);
    TRY_SET(std::vector<SymbolDefinition> found, library.locate(hits));
    for (SymbolDefinition &definition : found)
      evidence[byName[identifierOf(definition.name)]].inNamespaces.push_back(std::move(definition));
    return Error::success();
  }

  // Where an opaque object hides whether a name is code or data, a call from the consumer settles
  // it.
  Error findCalls() {
    ObjectSet objects(consumer);
    for (size_t i = 0; i < consumerNeeds; ++i) {
      NeededSymbol &need = needs[i];
      if (!evidence[i].definition || evidence[i].definition->kind != SymbolKind::Unknown)
        continue;
      for (ObjectId id : objects.all()) {
        if (!need.isCalled && objects.memberOf(id).kind == FileKind::CoffObject &&
            llvm::is_contained(need.references, Reference{objects.refOf(id), /*isDirect=*/true})) {
          TRY_SET(need.isCalled,
                  inFile(objects.nameOf(id), callsFunction(objects.memberOf(id).bytes, need.name)));
        }
      }
    }
    return Error::success();
  }

  const Dependency &use;
  const Module &consumer;
  const Module &dll;
  /// Where each name is in `needs`.
  llvm::DenseMap<StringRef, llvm::SmallVector<size_t, 2>> positions;
};

} // namespace

Expected<GatheredEvidence> gatherEvidence(const Dependency &use, std::vector<NeededSymbol> needs,
                                          ArrayRef<ListEntry> entries) {
  return EvidenceGatherer(use, std::move(needs), entries).run();
}

} // namespace defsmith
