#include "generate/candidates.h"

#include "link/current_exports.h"
#include "link/link_model.h"
#include "support/parallel.h"

namespace defsmith {
namespace {

// What is kept of one object between reading it and knowing what the others ask for.
struct Scan {
  std::vector<Definition> definitions;
  std::vector<StringRef> references;
  std::vector<ExportDirective> exports;
};

Scan scanObject(const Object &object, StringRef bytes, const NameSet &wanted,
                llvm::BumpPtrAllocator &storage) {
  auto lasting = [&](StringRef name) {
    bool isInFile = std::less_equal()(bytes.begin(), name.begin()) &&
                    std::less_equal()(name.end(), bytes.end());
    return isInFile ? name : name.copy(storage);
  };
  Scan scan{.exports = object.directives.exports};
  for (Definition definition : object.definitions) {
    if (definition.linkage != Linkage::Internal) {
      definition.name = lasting(definition.name);
      scan.definitions.push_back(definition);
    }
  }
  for (StringRef alias : object.aliases)
    if (wanted.contains(alias))
      scan.definitions.push_back({lasting(alias), kindFromMangling(alias), Linkage::Inline});
  for (StringRef reference : object.references)
    scan.references.push_back(lasting(reference));
  if (object.role == ObjectRole::Opaque)
    scan.references = namesInLtcgObject(bytes);
  return scan;
}

NameSet referencesOf(ArrayRef<Scan> scans) {
  NameSet names;
  for (const Scan &scan : scans) {
    for (StringRef name : scan.references) {
      consumeImportPrefix(name);
      names.insert(name);
    }
  }
  return names;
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
  llvm::sort(candidates, [](const Candidate &a, const Candidate &b) {
    if (int order = a.name.compare(b.name))
      return order < 0;
    auto rank = [](const Candidate &c) {
      return std::tuple(c.isOpaque, c.linkage == Linkage::Inline, c.linkage,
                        -static_cast<int>(c.kind), c.file);
    };
    return rank(a) < rank(b);
  });
  auto haveSameName = [](const Candidate &a, const Candidate &b) { return a.name == b.name; };
  candidates.erase(std::unique(candidates.begin(), candidates.end(), haveSameName),
                   candidates.end());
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
  TRY(library.forEachObject(ids, {.internal = false}, [&](size_t i, const Object &object) {
    scans[i] = scanObject(object, library.memberOf(ids[i]).bytes, wanted, found.storage[i]);
  }));
  TRY_SET(found.dllexports, findDllexports(dll, ids, scans));

  NameSet askedFor = referencesOf(scans);
  auto couldBeKept = [&](const Definition &definition) {
    return definition.linkage != Linkage::Inline || options.keepInline ||
           ruleKeepingUnasked(definition.name, definition.kind, dll.machine) ||
           askedFor.contains(definition.name);
  };
  runInParallel(scans.size(), "Choosing names", [&](size_t i) {
    llvm::erase_if(scans[i].definitions, [&](const Definition &definition) {
      return !(options.all && couldBeKept(definition)) && !wanted.contains(definition.name);
    });
  });
  for (auto [id, scan] : llvm::zip(ids, scans))
    for (const Definition &definition : scan.definitions)
      found.all.push_back({definition.name, definition.kind, definition.linkage, id.file,
                           /*isOpaque=*/false, definition.isWeakExternal});
  TRY(addOpaqueNames(
      library, [&](StringRef name) { return options.all || wanted.contains(name); }, found.all));

  mergeDuplicates(found.all);
  for (Candidate &candidate : found.all) {
    candidate.isAskedFor =
        candidate.linkage == Linkage::Inline && askedFor.contains(candidate.name);
    candidate.isDllexport = found.dllexports.contains(candidate.name);
  }
  return found;
}

} // namespace defsmith
