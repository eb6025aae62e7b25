// The demand of a consumer's own files.

#include "diagnose/demand.h"
#include "link/link_model.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

struct ObjectNeeds {
  std::vector<std::string> references;
  std::vector<std::pair<std::string, std::string>> alternateNames;
};

StringRef withoutImportPrefix(StringRef name) {
  consumeImportPrefix(name);
  return name;
}

Expected<llvm::StringSet<>> definedAmong(const ObjectSet &objects, const NameSet &names) {
  llvm::StringSet<> defined;
  TRY_SET(auto hits, objects.search(names));
  for (const Hit &hit : hits)
    defined.insert(hit.name);
  return defined;
}

// /ALTERNATENAME:a=b makes b stand in for a, unless something defines a. Gives the name that is
// then needed for each such a, or an empty one where the consumer has b itself.
Expected<llvm::StringMap<std::string>> alternatesFor(const Dependency &use,
                                                     ArrayRef<ObjectNeeds> objects,
                                                     const llvm::StringSet<> &ownNames) {
  NameSet names;
  for (const ObjectNeeds &object : objects) {
    for (const auto &[name, alternate] : object.alternateNames) {
      if (!ownNames.contains(alternate) && !isRuntimeName(name, use.consumer.machine)) {
        names.insert(name);
        names.insert(alternate);
      }
    }
  }
  llvm::StringSet<> inLibrary;
  if (!names.empty()) {
    TRY_SET(inLibrary, definedAmong(ObjectSet(use.dll), names));
  }
  llvm::StringMap<std::string> result;
  for (const ObjectNeeds &object : objects) {
    for (const auto &[name, alternate] : object.alternateNames) {
      if (ownNames.contains(alternate))
        result[name] = "";
      else if (!inLibrary.contains(name))
        result[name] = alternate;
    }
  }
  return result;
}

// A static build of the library itself, lying in a folder of `set`, would hide all its needs.
Error noteCopiesOfLibrary(const Module &dll, const FileSet &set, const NameSet &mentioned,
                          Diagnostics &diagnostics) {
  if (llvm::all_of(set.files, [](const InputFile &file) { return file.folder.empty(); }))
    return Error::success();
  ObjectSet objects(set.files);
  TRY_SET(auto hits, objects.search(mentioned));
  llvm::erase_if(hits, [&](const Hit &hit) { return objects.fileOf(hit.id).folder.empty(); });
  if (hits.empty())
    return Error::success();
  NameSet supplied;
  for (const Hit &hit : hits)
    supplied.insert(hit.name);
  ObjectSet library(dll);
  TRY_SET(auto inLibrary, library.search(supplied));
  TRY_SET(std::vector<SymbolDefinition> definitions, library.locate(inLibrary));
  NameSet inBoth;
  for (const SymbolDefinition &definition : definitions)
    if (definition.linkage != Linkage::Inline)
      inBoth.insert(definition.name);

  std::vector<std::string> files;
  llvm::DenseSet<StringRef> hidden;
  for (const Hit &hit : hits) {
    if (!inBoth.contains(hit.name))
      continue;
    hidden.insert(hit.name);
    if (const std::string &path = objects.fileOf(hit.id).path;
        files.empty() || files.back() != path)
      files.push_back(path);
  }
  if (!files.empty())
    diagnostics.note(Msg::NeedsHiddenByCopy, hidden.size(), hidden.size() == 1 ? "counts" : "count",
                     files, set.role);
  return Error::success();
}

// The consumer's link, as far as it is known. All its own files count, needed or not.
Expected<LinkOutcome> modelConsumer(const Dependency &use) {
  LinkJob job{use.consumer};
  size_t ownCount = job.files.size();
  // A loose object that merely lies in a folder of libraries is on no link line.
  llvm::copy_if(
      use.project.otherLibraries.files, std::back_inserter(job.files), [](const InputFile &file) {
        return file.contents == Contents::Objects && (file.folder.empty() || !file.isLooseObject());
      });
  if (job.files.size() == ownCount || !use.consumer.hasObjects()) {
    std::vector<ObjectId> own = ObjectSet(use.consumer).all();
    return LinkOutcome{use.consumer.inputs.files, {own.begin(), own.end()}};
  }
  for (InputFile &file : MutableArrayRef(job.files).take_front(ownCount))
    file.isWholeArchive = true;
  size_t givenCount = job.files.size();
  TRY_SET(LinkOutcome outcome, LinkModel().link(std::move(job)));
  std::erase_if(outcome.linked, [&](ObjectId id) {
    return id.file >= givenCount || outcome.files[id.file].memberIsImport(id.member);
  });
  return outcome;
}

Error addReferences(const Dependency &use, Demand &demand, Diagnostics &diagnostics) {
  TRY_SET(LinkOutcome link, modelConsumer(use));
  ObjectSet consumer = link.objects();
  std::vector<ObjectId> ids(link.linked.begin(), link.linked.end());
  std::vector<ObjectNeeds> objects(ids.size());
  ObjectParts referencesOnly{.external = false, .internal = false};
  TRY(consumer.forEachObject(ids, referencesOnly, [&](size_t i, const Object &object) {
    objects[i].references.assign(object.references.begin(), object.references.end());
    llvm::append_range(objects[i].references, object.directives.includes);
    objects[i].alternateNames = object.directives.alternateNames;
  }));

  // A linker takes `__imp_f` from an object that defines `f`, with a warning.
  NameSet mentioned;
  for (const ObjectNeeds &object : objects) {
    for (StringRef name : object.references) {
      mentioned.insert(name);
      mentioned.insert(withoutImportPrefix(name));
    }
    for (const auto &alternate : object.alternateNames)
      mentioned.insert(alternate.second);
  }
  TRY_SET(llvm::StringSet<> ownNames, definedAmong(ObjectSet(use.consumer), mentioned));
  for (const FileSet *set : {&use.consumer.inputs, &use.project.otherLibraries})
    TRY(noteCopiesOfLibrary(use.dll, *set, mentioned, diagnostics));
  TRY_SET(llvm::StringMap<std::string> alternates, alternatesFor(use, objects, ownNames));

  for (size_t i = 0; i < ids.size(); ++i) {
    ObjectRef referrer = consumer.refOf(ids[i]);
    for (StringRef reference : objects[i].references) {
      if (ownNames.contains(reference) || ownNames.contains(withoutImportPrefix(reference)))
        continue;
      if (auto alternate = alternates.find(reference); alternate != alternates.end())
        reference = alternate->second;
      bool isImported = consumeImportPrefix(reference);
      if (!reference.empty())
        demand.add(reference, {referrer, !isImported});
    }
  }
  for (const UnresolvedSymbol &symbol : link.unresolved)
    if (StringRef name = symbol.name;
        consumeImportPrefix(name) && demand.needs.contains(std::string_view(name)))
      demand[name].needsImport = true;
  return Error::success();
}

// An opaque object names all that it declares. What the library alone defines is what it may need.
Error addInferredDemand(const Dependency &use, Demand &demand) {
  ObjectSet consumer(use.consumer);
  llvm::DenseMap<StringRef, std::vector<ObjectId>> holders;
  NameSet names;
  for (ObjectId id : consumer.all()) {
    if (!consumer.isOpaque(id))
      continue;
    for (StringRef name : namesInLtcgObject(consumer.memberOf(id).bytes)) {
      holders[withoutImportPrefix(name)].push_back(id);
      names.insert(withoutImportPrefix(name));
    }
  }
  if (names.empty())
    return Error::success();

  TRY_SET(llvm::StringSet<> ownNames, definedAmong(consumer, names));
  std::vector<SymbolDefinition> definitions;
  for (const FileSet *set : {&use.dll.inputs, &use.project.unlinked}) {
    ObjectSet objects(set->files);
    TRY_SET(auto hits, objects.search([&](StringRef name) {
      return names.contains(name) && !ownNames.contains(name);
    }));
    TRY_SET(std::vector<SymbolDefinition> found, objects.locate(hits));
    llvm::append_range(definitions, found);
  }
  Machine machine = use.dll.machine;
  for (const SymbolDefinition &definition : definitions) {
    if (definition.linkage == Linkage::Inline ||
        isRuntimeName(definition.name, machine, definition.linkage) ||
        !whyNeverUseful(definition.name, machine).empty())
      continue;
    NeededSymbol &need = demand[definition.name];
    need.isInferred |= need.references.empty();
    for (ObjectId id : holders[definition.name])
      need.references.push_back({consumer.refOf(id)});
  }
  return Error::success();
}

void addImportDemand(const InputFile &file, const Module &dll, Demand &demand,
                     Diagnostics &diagnostics) {
  size_t byOrdinal = 0;
  for (const Import &import : file.image->imports) {
    bool isOurs = dll.name.empty() || isSameModule(import.module, dll.name);
    if (import.name.empty()) {
      byOrdinal += isOurs;
      continue;
    }
    NeededSymbol &need = demand.add(objectSpelling(import.name, file.machine), {{file.path}});
    if (isOurs)
      need.importedFrom.clear();
    else if (need.references.size() == 1)
      need.importedFrom = import.module;
  }
  if (byOrdinal > 0)
    diagnostics.note(Msg::ImportsByOrdinal, file.path, byOrdinal);
}

} // namespace

Error addObjectDemand(const Dependency &use, Demand &demand, Diagnostics &diagnostics) {
  TRY(addReferences(use, demand, diagnostics));
  TRY(addInferredDemand(use, demand));
  for (const InputFile &file : use.consumer.inputs.files)
    if (file.image)
      addImportDemand(file, use.dll, demand, diagnostics);
  return Error::success();
}

} // namespace defsmith
