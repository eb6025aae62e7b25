#include "link/linked_members.h"

namespace defsmith {
namespace {

std::vector<std::string> namesUsedBy(const Object &object) {
  std::vector<std::string> names(object.references.begin(), object.references.end());
  llvm::append_range(names, object.directives.includes);
  for (const ExportDirective &directive : object.directives.exports)
    names.push_back(directive.target);
  return names;
}

// Adds to `linked` the members that `names` need, and all that those and `unread` need in turn.
Error follow(const ObjectSet &library, const NameIndex &index, ArrayRef<std::string> names,
             std::vector<ObjectId> unread, std::set<ObjectId> &linked) {
  auto pull = [&](StringRef name) {
    llvm::SmallVector<ObjectId, 2> ids = index.definersOf(name);
    if (!ids.empty() && llvm::none_of(ids, [&](ObjectId id) { return linked.contains(id); })) {
      linked.insert(ids.front());
      unread.push_back(ids.front());
    }
  };
  llvm::for_each(names, pull);
  while (!unread.empty()) {
    std::vector<ObjectId> round = std::exchange(unread, {});
    std::vector<std::vector<std::string>> used(round.size());
    TRY(library.forEachObject(
        round, {.external = false, .internal = false},
        [&](size_t i, const Object &object) { used[i] = namesUsedBy(object); }));
    for (const std::vector<std::string> &some : used)
      llvm::for_each(some, pull);
  }
  return Error::success();
}

} // namespace

std::set<ObjectId> alwaysLinked(const ObjectSet &library) {
  std::set<ObjectId> linked;
  for (ObjectId id : library.all())
    if (library.fileOf(id).isAlwaysLinked())
      linked.insert(linked.end(), id);
  return linked;
}

Expected<std::set<ObjectId>> membersPulledBy(const ObjectSet &library, const NameIndex &index,
                                             ArrayRef<std::string> names,
                                             const std::set<ObjectId> &linked) {
  std::set<ObjectId> pulled = linked;
  TRY(follow(library, index, names, {}, pulled));
  std::erase_if(pulled, [&](ObjectId id) { return linked.contains(id); });
  return pulled;
}

Expected<std::set<ObjectId>> linkedMembers(const Module &dll, const NameIndex &index,
                                           ListEntries entries) {
  ObjectSet library(dll);
  std::set<ObjectId> linked = alwaysLinked(library);
  TRY(follow(library, index, {}, {linked.begin(), linked.end()}, linked));

  std::vector<std::string> listed;
  for (const ExportTable &table : dll.exports)
    if (table.source == ExportSource::List && entries == ListEntries::Count)
      for (const Export &entry : table.exports)
        listed.push_back(
            objectSpelling(entry.symbol.empty() ? entry.name : entry.symbol, dll.machine));
  TRY(follow(library, index, listed, {}, linked));
  return linked;
}

Expected<std::set<ObjectId>> linkedMembers(const Module &dll, ListEntries entries) {
  TRY_SET(NameIndex index, NameIndex::build(ObjectSet(dll)));
  return linkedMembers(dll, index, entries);
}

} // namespace defsmith
