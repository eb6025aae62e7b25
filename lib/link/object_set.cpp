#include "link/object_set.h"

#include "support/parallel.h"

namespace defsmith {

Expected<std::vector<Hit>> ObjectSet::searchFile(uint32_t index, NameTest test,
                                                 bool imports) const {
  const InputFile &file = files[index];
  std::vector<Hit> hits;
  if (imports ? file.archive->isImport.empty() : file.contents != Contents::Objects)
    return hits;
  TRY(file.forEachName([&](StringRef name, uint32_t member) {
    if (file.memberIsImport(member) == imports && test(name))
      hits.push_back({name, {index, member}});
  }));
  return hits;
}

Expected<std::vector<Hit>> ObjectSet::search(NameTest test, bool imports) const {
  std::vector<std::vector<Hit>> byFile(files.size());
  TRY(forEachInParallel(files.size(), "Searching names", [&](size_t i) -> Error {
    TRY_SET(byFile[i], searchFile(i, test, imports));
    return Error::success();
  }));
  std::vector<Hit> hits;
  for (const std::vector<Hit> &some : byFile)
    llvm::append_range(hits, some);
  return hits;
}

Expected<std::vector<SymbolDefinition>> ObjectSet::locate(ArrayRef<Hit> hits) const {
  std::vector<ObjectId> opened = objectsOf(hits);
  std::vector<std::vector<size_t>> hitsOfObject(opened.size());
  for (size_t i = 0; i < hits.size(); ++i)
    hitsOfObject[llvm::lower_bound(opened, hits[i].id) - opened.begin()].push_back(i);

  std::vector<SymbolDefinition> found(hits.size());
  NameSet wanted(llvm::map_range(hits, std::mem_fn(&Hit::name)));
  auto isWanted = [&](StringRef name) { return wanted.contains(name); };
  ObjectParts parts{.internal = false, .references = false, .only = isWanted, .sections = 0};
  TRY(forEachObject(opened, parts, [&](size_t position, const Object &object) {
    llvm::DenseMap<llvm::CachedHashStringRef, const Definition *> definitions(
        hitsOfObject[position].size());
    for (const Definition &definition : object.definitions)
      if (definition.linkage != Linkage::Internal && wanted.contains(definition.name))
        definitions.try_emplace(llvm::CachedHashStringRef(definition.name), &definition);

    for (size_t i : hitsOfObject[position]) {
      StringRef name = hits[i].name;
      if (const Definition *definition = definitions.lookup(llvm::CachedHashStringRef(name))) {
        found[i] = definitionIn(hits[i].id, *definition);
      } else {
        // An index also lists what an opaque object defines, and a name that is an alias of
        // another.
        found[i] = definitionIn(hits[i].id, {name, kindFromMangling(name), Linkage::Weak});
        found[i].isOpaque = object.role == ObjectRole::Opaque;
        if (!found[i].isOpaque && !llvm::is_contained(object.aliases, name))
          found[i].name.clear();
      }
    }
  }));
  for (size_t i = 0; i < hits.size(); ++i)
    if (found[i].name.empty())
      return fail("{}: damaged: the archive's index says that it defines {}, and it does not",
                  found[i].object.text(), hits[i].name);
  return found;
}

std::vector<ObjectId> ObjectSet::all() const {
  std::vector<ObjectId> ids;
  for (uint32_t index = 0; index < files.size(); ++index) {
    const InputFile &file = files[index];
    for (uint32_t member = 0; member < file.archive->members.size(); ++member)
      if (file.contents == Contents::Objects && isObject(file.archive->members[member].kind) &&
          !file.memberIsImport(member))
        ids.push_back({index, member});
  }
  return ids;
}

std::vector<ObjectId> ObjectSet::opaqueObjects() const {
  std::vector<ObjectId> opaque = all();
  llvm::erase_if(opaque, [&](ObjectId id) { return !isOpaque(id) || fileOf(id).archive->index; });
  return opaque;
}

Error ObjectSet::forEachObject(ArrayRef<ObjectId> ids, ObjectParts parts,
                               ObjectVisitor visit) const {
  return forEachInParallel(ids.size(), "Reading objects", [&](size_t i) -> Error {
    const InputFile &file = fileOf(ids[i]);
    auto visitIfOfThisMachine = [&](const Object &object) -> Error {
      if (!canLinkTogether(object.machine, file.machine))
        return fail("{}: the archive mixes machines: this member is {}, and its first is {}",
                    nameOf(ids[i]), machineName(object.machine), machineName(file.machine));
      visit(i, object);
      return Error::success();
    };
    // What was read when the file was opened has every part but the uses.
    bool needsUses = parts.uses && memberOf(ids[i]).kind == FileKind::CoffObject;
    if (!file.archive->objects.empty() && !needsUses)
      return visitIfOfThisMachine(file.archive->objects[ids[i].member]);
    Expected<Object> object = readObject(memberOf(ids[i]).bytes, parts);
    return object ? visitIfOfThisMachine(*object) : inFile(nameOf(ids[i]), object.takeError());
  });
}

Expected<std::vector<Directives>> ObjectSet::directivesOf(ArrayRef<ObjectId> ids) const {
  std::vector<Directives> directives(ids.size());
  TRY(forEachObject(ids, {.external = false, .internal = false, .references = false},
                    [&](size_t i, const Object &object) { directives[i] = object.directives; }));
  return directives;
}

SymbolDefinition ObjectSet::definitionIn(ObjectId id, const Definition &definition) const {
  return {definition.name.str(), refOf(id), definition.kind, definition.linkage,
          definition.isWeakExternal};
}

void keepFirstOfEachName(std::vector<Hit> &hits) {
  std::ranges::stable_sort(hits, {}, &Hit::name);
  hits.erase(std::ranges::unique(hits, {}, &Hit::name).begin(), hits.end());
}

std::vector<ObjectId> objectsOf(ArrayRef<Hit> hits) {
  std::vector<ObjectId> ids;
  for (const Hit &hit : hits)
    ids.push_back(hit.id);
  llvm::sort(ids);
  ids.erase(llvm::unique(ids), ids.end());
  return ids;
}

} // namespace defsmith
