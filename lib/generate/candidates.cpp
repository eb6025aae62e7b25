#include "generate/candidates.h"

#include "link/current_exports.h"
#include "link/link_model.h"
#include "support/parallel.h"

#include <llvm/ADT/SmallSet.h>
#include <llvm/Support/xxhash.h>

namespace defsmith {
namespace {

// The innermost template that a name is an instance or a member of: `Box` for `Box<int>::get`.
// Empty for any other name, even if a parameter's type is an instance.
StringRef templateOf(StringRef name) {
  for (size_t at = 0; at + 1 < name.size() && (name[at] != '@' || name[at + 1] != '@'); ++at)
    if (name[at] == '?' && name[at + 1] == '$')
      return name.drop_front(at + 2).split('@').first;
  return "";
}

using Templates = llvm::SmallSet<StringRef, 16>;

// What is kept of one object between reading it and knowing what the others ask for.
struct Scan {
  std::vector<Definition> definitions;
  /// Inline copies that are of no interest unless another object asks for them, with their hashes.
  std::vector<std::pair<uint64_t, Definition>> copies;
  /// The hashes of the names that it asks for, without `__imp_`.
  std::vector<uint64_t> references;
  std::vector<ExportDirective> exports;
  /// The names of the templates that the object instantiates explicitly.
  Templates templates;

  bool isInstantiated(const Definition &definition) const {
    return !templates.empty() && templates.contains(templateOf(definition.name));
  }
};

// DenseSet keeps the two highest values for itself.
uint64_t hashOf(StringRef name) { return llvm::xxh3_64bits(name) >> 1; }

// A compiler makes an implicit instance of a function only for an object that uses it. So one that
// is unused is explicit, and so may be all else that the object has of its template. Data shows
// nothing, since cl.exe keeps the unused.
Templates explicitTemplatesOf(const Object &object, Machine machine,
                              llvm::BumpPtrAllocator &storage) {
  Templates templates;
  for (const Definition &definition : object.definitions)
    if (definition.isUnused && definition.kind == SymbolKind::Code &&
        whyUseless(definition.name, machine).empty())
      templates.insert(templateOf(definition.name).copy(storage));
  templates.erase("");
  return templates;
}

struct Scanner {
  const SelectionOptions &options;
  const NameSet &wanted;
  Machine machine;

  bool couldBeKeptUnasked(const Definition &definition, const Scan &scan) const {
    return definition.linkage != Linkage::Inline || options.keepInline ||
           ruleKeepingUnasked(definition.name, definition.kind, machine) ||
           scan.isInstantiated(definition);
  }

  // Most names are looked at only here, while they are still in the processor's cache.
  Scan scan(const Object &object, StringRef bytes, llvm::BumpPtrAllocator &storage) const {
    Scan scan{.exports = object.directives.exports,
              .templates = explicitTemplatesOf(object, machine, storage)};
    auto add = [&](Definition definition) {
      if (!std::less_equal()(bytes.begin(), definition.name.begin()) ||
          !std::less_equal()(definition.name.end(), bytes.end()))
        definition.name = definition.name.copy(storage);
      if ((options.all && couldBeKeptUnasked(definition, scan)) || wanted.contains(definition.name))
        scan.definitions.push_back(definition);
      else if (options.all)
        scan.copies.emplace_back(hashOf(definition.name), definition);
    };
    scan.copies.reserve(options.all ? object.definitions.size() : 0);
    for (const Definition &definition : object.definitions)
      if (definition.linkage != Linkage::Internal)
        add(definition);
    for (StringRef alias : object.aliases)
      if (wanted.contains(alias))
        add({alias, kindFromMangling(alias), Linkage::Inline});
    for (StringRef name :
         object.role == ObjectRole::Opaque ? namesInLtcgObject(bytes) : object.references) {
      consumeImportPrefix(name);
      scan.references.push_back(hashOf(name));
    }
    return scan;
  }
};

std::vector<Candidate> candidatesOf(Scan scan, uint32_t file,
                                    const llvm::DenseSet<uint64_t> &askedFor) {
  for (const auto &[hash, definition] : scan.copies)
    if (askedFor.contains(hash))
      scan.definitions.push_back(definition);
  std::vector<Candidate> candidates;
  candidates.reserve(scan.definitions.size());
  for (const Definition &definition : scan.definitions) {
    Candidate &candidate = candidates.emplace_back(
        Candidate{definition.name, definition.kind, definition.linkage, file,
                  /*isOpaque=*/false, definition.isWeakExternal});
    candidate.isAskedFor =
        definition.linkage == Linkage::Inline && askedFor.contains(hashOf(definition.name));
    candidate.isInstantiated = scan.isInstantiated(definition);
  }
  return candidates;
}

// An archive's index is all that shows what its opaque members define.
Error addOpaqueNames(const ObjectSet &library, NameTest isOfInterest,
                     std::vector<Candidate> &candidates) {
  for (uint32_t file = 0; file < library.files.size(); ++file) {
    if (!library.files[file].archive->index || !library.files[file].opaqueMember())
      continue;
    TRY_SET(std::vector<Hit> hits, library.searchFile(file, isOfInterest));
    for (const Hit &hit : hits)
      if (library.isOpaque(hit.id))
        candidates.push_back({hit.name, kindFromMangling(hit.name), Linkage::Weak, file,
                              /*isOpaque=*/true});
  }
  return Error::success();
}

// Of several definitions the one that tells the most stands for all, whatever their order.
void mergeDuplicates(std::vector<Candidate> &candidates) {
  // A merge sort compares each object's names while they are in the cache together.
  llvm::stable_sort(candidates, [](const Candidate &a, const Candidate &b) {
    if (int order = a.name.compare(b.name))
      return order < 0;
    auto rank = [](const Candidate &c) {
      return std::tuple(c.isOpaque, c.linkage == Linkage::Inline, c.linkage,
                        -static_cast<int>(c.kind), c.file);
    };
    return rank(a) < rank(b);
  });
  size_t kept = 0;
  for (const Candidate &candidate : candidates) {
    if (kept == 0 || candidates[kept - 1].name != candidate.name)
      candidates[kept++] = candidate;
    candidates[kept - 1].isInstantiated |= candidate.isInstantiated;
  }
  candidates.resize(kept);
}

// A member's /EXPORT counts only if the link pulls the member in, with or without a list.
Expected<llvm::StringSet<>> findDllexports(const Module &dll, ArrayRef<ObjectId> ids,
                                           ArrayRef<Scan> scans) {
  llvm::StringSet<> names;
  std::optional<std::set<ObjectId>> linked;
  // Plain archives alone pull nothing in, which saves indexing all their names.
  if (llvm::none_of(dll.inputs.files, std::mem_fn(&InputFile::isAlwaysLinked)))
    linked.emplace();
  for (auto [id, scan] : llvm::zip(ids, scans)) {
    if (!scan.exports.empty() && !dll.inputs.files[id.file].isAlwaysLinked()) {
      if (!linked) {
        TRY_SET(LinkOutcome link, LinkModel().link({.module = dll, .entries = {}}));
        linked = std::move(link.linked);
      }
      if (!linked->contains(id))
        continue;
    }
    for (const ExportDirective &directive : scan.exports)
      names.insert(directive.name);
  }
  for (const ExportDirective &option : exportOptions(dll))
    names.insert(option.name);
  return names;
}

} // namespace

Candidate *Candidates::find(StringRef name) {
  auto found = llvm::partition_point(all, [&](const Candidate &c) { return c.name < name; });
  return found != all.end() && found->name == name ? &*found : nullptr;
}

const Candidate *Candidates::find(StringRef name) const {
  return const_cast<Candidates *>(this)->find(name);
}

Expected<Candidates> gatherCandidates(const Module &dll, ArrayRef<ObjectId> ids,
                                      const SelectionOptions &options, const NameSet &wanted) {
  ObjectSet library(dll);
  Candidates found;
  found.storage.resize(ids.size());
  std::vector<Scan> scans(ids.size());
  ObjectParts parts{.internal = false, .uses = options.all};
  Scanner scanner{options, wanted, dll.machine};
  TRY(library.forEachObject(ids, parts, [&](size_t i, const Object &object) {
    scans[i] = scanner.scan(object, library.memberOf(ids[i]).bytes, found.storage[i]);
  }));
  TRY_SET(found.dllexports, findDllexports(dll, ids, scans));

  llvm::DenseSet<uint64_t> askedFor;
  for (const Scan &scan : scans)
    askedFor.insert(scan.references.begin(), scan.references.end());
  std::vector<std::vector<Candidate>> byObject(scans.size());
  runInParallel(scans.size(), "Choosing names", [&](size_t i) {
    byObject[i] = candidatesOf(std::move(scans[i]), ids[i].file, askedFor);
  });
  for (const std::vector<Candidate> &some : byObject)
    llvm::append_range(found.all, some);
  TRY(addOpaqueNames(
      library, [&](StringRef name) { return options.all || wanted.contains(name); }, found.all));

  mergeDuplicates(found.all);
  for (const auto &exported : found.dllexports)
    if (Candidate *candidate = found.find(exported.getKey()))
      candidate->isDllexport = true;
  return found;
}

} // namespace defsmith
