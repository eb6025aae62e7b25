// Searching the objects of a module. The demand is small and a library huge, so nothing is built
// from the library's names: they stream past a test, from the archives' indexes where there are
// any, and a member is opened only when one of its names passes.

#pragma once

#include "model/project.h"
#include "model/resolution.h"

#include <llvm/ADT/CachedHashString.h>

#include <bitset>

namespace defsmith {

/// The place of one object in an ObjectSet.
struct ObjectId {
  uint32_t file = 0;
  uint32_t member = 0;

  auto operator<=>(const ObjectId &) const = default;
};

/// A name that passed a search, and the object that has it.
struct Hit {
  StringRef name;
  ObjectId id;
};

/// A set that turns most other names away by their length and two letters, before hashing them.
class NameSet {
public:
  NameSet() = default;
  template <typename Names>
  explicit NameSet(const Names &some) {
    names.reserve(std::distance(some.begin(), some.end()));
    for (StringRef name : some)
      insert(name);
  }

  /// The name must outlive the set.
  void insert(StringRef name) {
    lengths.set(name.size() % lengths.size());
    sketches.set(sketchOf(name));
    names.insert(llvm::CachedHashStringRef(name));
  }
  bool contains(StringRef name) const {
    return lengths[name.size() % lengths.size()] && sketches[sketchOf(name)] &&
           names.contains(llvm::CachedHashStringRef(name));
  }
  bool empty() const { return names.empty(); }

private:
  static constexpr size_t sketchCount = 1 << 15;

  static size_t sketchOf(StringRef name) {
    size_t size = name.size();
    auto letter = [&](size_t at) { return at < size ? name.bytes_begin()[at] : size_t{0}; };
    return ((size * 131 + letter(size / 16)) * 131 + letter(size / 4)) % sketchCount;
  }

  std::bitset<1024> lengths;
  std::bitset<sketchCount> sketches;
  /// With their hashes, so that a lookup need not fetch each name that it collides with.
  llvm::DenseSet<llvm::CachedHashStringRef> names;
};

using NameTest = llvm::function_ref<bool(StringRef)>;
using ObjectVisitor = llvm::function_ref<void(size_t position, const Object &)>;

/// A view of some files.
class ObjectSet {
public:
  explicit ObjectSet(ArrayRef<InputFile> files) : files(files) {}
  explicit ObjectSet(const Module &module) : files(module.inputs.files) {}

  /// The external definitions whose names pass, in input order. `test` runs on several threads.
  Expected<std::vector<Hit>> search(NameTest test) const { return search(test, false); }
  Expected<std::vector<Hit>> search(const NameSet &names) const {
    return search([&](StringRef name) { return names.contains(name); });
  }

  /// The same for the names that import libraries offer, which have `__imp_` forms too.
  Expected<std::vector<Hit>> searchImports(NameTest test) const { return search(test, true); }

  /// The same within one file, on this thread.
  Expected<std::vector<Hit>> searchFile(uint32_t index, NameTest test, bool imports = false) const;

  /// Opens the hits' objects, and gives each hit's definition.
  Expected<std::vector<SymbolDefinition>> locate(ArrayRef<Hit> hits) const;

  /// Every object that is not an import, in input order.
  std::vector<ObjectId> all() const;

  /// Reads the objects in parallel, and passes each with its position in `ids`. Names stay valid
  /// afterwards only if they are views of the file: see Object::storage.
  Error forEachObject(ArrayRef<ObjectId> ids, ObjectVisitor visit) const {
    return forEachObject(ids, {}, visit);
  }
  Error forEachObject(ArrayRef<ObjectId> ids, ObjectParts parts, ObjectVisitor visit) const;

  Expected<std::vector<Directives>> directivesOf(ArrayRef<ObjectId> ids) const;

  SymbolDefinition definitionIn(ObjectId id, const Definition &definition) const;

  const InputFile &fileOf(ObjectId id) const { return files[id.file]; }
  const ArchiveMember &memberOf(ObjectId id) const {
    return fileOf(id).archive->members[id.member];
  }
  ObjectRef refOf(ObjectId id) const { return fileOf(id).refOf(id.member); }
  std::string nameOf(ObjectId id) const { return refOf(id).text(); }
  /// Reads all of an object but its symbols.
  Expected<ObjectHeader> headerOf(ObjectId id) const {
    return inFile(nameOf(id), readObjectHeader(memberOf(id).bytes));
  }

  bool isOpaque(ObjectId id) const { return fileOf(id).memberIsOpaque(id.member); }
  StringRef whyOpaque(ObjectId id) const {
    return fileOf(id).archive->objects[id.member].whyOpaque;
  }
  /// The opaque objects that no index speaks for.
  std::vector<ObjectId> opaqueObjects() const;

  ArrayRef<InputFile> files;

private:
  Expected<std::vector<Hit>> search(NameTest test, bool imports) const;
};

/// Keeps the first hit for each name, and sorts them by name.
void keepFirstOfEachName(std::vector<Hit> &hits);

/// The distinct objects of some hits, in input order.
std::vector<ObjectId> objectsOf(ArrayRef<Hit> hits);

} // namespace defsmith
