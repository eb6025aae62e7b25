#include "actions/verify.h"

#include "diagnose/list_check.h"
#include "link/export_file.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

class PairIndex {
public:
  explicit PairIndex(const LinkedPair &pair) {
    for (const Export &entry : pair.dll.table.exports) {
      dllByName[entry.name] = &entry;
      dllByOrdinal[*entry.ordinal % 0x10000] = &entry;
    }
    for (const Export &entry : pair.importLibrary.exports) {
      importsBySymbol[entry.symbol] = &entry;
      if (entry.noName)
        importsByOrdinal[*entry.ordinal] = &entry;
      else
        importsByName[entry.name] = &entry;
    }
  }

  // What the loader would find for an import.
  const Export *loaded(const Export &import) const {
    return import.noName ? dllByOrdinal.lookup(*import.ordinal) : dllByName.lookup(import.name);
  }

  const Export *importFor(const ListEntry &entry, Machine machine) const {
    if (const Export *import = importsBySymbol.lookup(objectSpelling(entry.name, machine)))
      return import;
    return entry.ordinal && importsByOrdinal.contains(*entry.ordinal)
               ? importsByOrdinal.lookup(*entry.ordinal)
               : importsByName.lookup(entry.name);
  }

  llvm::DenseMap<StringRef, const Export *> dllByName;
  llvm::DenseMap<uint32_t, const Export *> dllByOrdinal;
  llvm::DenseMap<StringRef, const Export *> importsBySymbol;
  llvm::DenseMap<StringRef, const Export *> importsByName;
  llvm::DenseMap<uint32_t, const Export *> importsByOrdinal;
};

Finding missing(StringRef name, StringRef file) {
  return {.id = FindingId::RelinkFailed,
          .message = {Msg::RelinkLacksName, file, demangle(name)},
          .symbol = name.str()};
}

} // namespace

Expected<LinkedPair> readLinkedPair(StringRef dll, StringRef importLibrary) {
  TRY_SET(Image image, readImageFile(dll));
  TRY_SET(ExportFile imports, readExportFile(importLibrary));
  return LinkedPair{std::move(image), std::move(imports.table)};
}

std::vector<Finding> verifyPair(const LinkedPair &pair, ArrayRef<ListEntry> entries,
                                const LinkPlan &plan) {
  PairIndex index(pair);
  Machine machine = pair.dll.table.machine;
  std::vector<Finding> problems;
  llvm::DenseSet<const Export *> checked;
  auto check = [&](StringRef name, const Export *import, SymbolKind kind) {
    if (import && !checked.insert(import).second)
      return;
    const Export *exported = import ? index.loaded(*import) : nullptr;
    if (!exported)
      problems.push_back(missing(name, import ? "DLL" : "import library"));
    else if (auto wrong = checkKind(name, import->kind == SymbolKind::Data, kind, machine))
      problems.push_back(std::move(*wrong));
  };

  for (const ExpectedExport &symbol : plan.expected)
    check(symbol.name, index.importsBySymbol.lookup(symbol.name), symbol.kind);

  // A wrong DATA tag is no reason to refuse the link if the old DLL had the name too, or if the
  // list came with the library.
  llvm::DenseSet<StringRef> oldNames;
  if (const std::optional<Image> &old = plan.module->outputs.previous)
    for (const Export &entry : old->table.exports)
      oldNames.insert(entry.name);
  for (const ListEntry &entry : entries) {
    if (entry.isPrivate) {
      if (!entry.noName && entry.exportedAs.empty() && !index.dllByName.contains(entry.name))
        problems.push_back(missing(entry.name, "DLL"));
      continue;
    }
    const Export *import = index.importFor(entry, machine);
    const Export *exported = import ? index.loaded(*import) : nullptr;
    // lld-link misnames the import for x86's `f=_f@8`, which only GetProcAddress can use anyway.
    if (!exported && entry.target.find('@') != std::string::npos &&
        index.dllByName.contains(entry.name))
      continue;
    bool isNew = exported && !plan.module->list.isUpstream && !oldNames.contains(exported->name);
    check(entry.name, import, isNew ? exported->kind : SymbolKind::Unknown);
  }
  return problems;
}

} // namespace defsmith
