#include "audit/subject.h"

#include "support/path.h"
#include "symbol/decoration.h"
#include "symbol/demangle.h"

namespace defsmith {

Subject::Subject(Image dll, std::optional<ExportTable> importTable, const ExportListFile &listFile)
    : importLibrary(std::move(importTable)), image(std::move(dll)) {
  for (const Export &exported : exports()) {
    if (!exported.noName)
      byName.try_emplace(exported.name, &exported);
    byOrdinal.try_emplace(*exported.ordinal % 0x10000, &exported);
  }
  if (importLibrary) {
    for (const Export &import : importLibrary->exports) {
      const Export *exported = reachedBy(import, ExportSource::ImportLibrary);
      if (StringRef weak = weakNameOfBody(import.symbol);
          !weak.empty() && !withName(import.symbol)) {
        misnamed.insert(import.noName ? exported : serving(weak));
        continue;
      }
      bySymbol.try_emplace(import.symbol, exported);
      imports.try_emplace(exported, &import);
    }
  }
  if (!listFile.path.empty()) {
    list = entriesAsExported(listFile.content, listFile.path, *this);
    for (const Export &entry : list->exports) {
      const Export *exported = reachedBy(entry, ExportSource::List);
      bySymbol.try_emplace(objectSpelling(entry.name, machine()), exported);
      entries.try_emplace(exported, &entry);
    }
  }
}

bool Subject::isCalled(StringRef module) const {
  return isSameModule(module, fileNameOf(path())) || isSameModule(module, image.table.module);
}

const Export *Subject::reachedBy(const Export &entry, ExportSource source) const {
  if (entry.noName)
    return entry.ordinal ? withOrdinal(*entry.ordinal) : nullptr;
  if (const Export *exported = withName(entry.name))
    return exported;
  // MinGW's lists write stdcall as `f@8`, which the link may export as `f` or as `_f@8`.
  StringRef name = entry.name;
  if (source != ExportSource::List || machine() != Machine::X86 || isMsvcMangled(name) ||
      name.starts_with("_") || !name.contains('@'))
    return nullptr;
  const Export *decorated = withName("_" + entry.name);
  return decorated ? decorated : withName(splitCName(name, machine()).identifier);
}

const Export *Subject::serving(StringRef symbol) const {
  if (const Export *exported = bySymbol.lookup(symbol))
    return exported;
  for (StringRef spelling : exportSpellings(symbol, machine())) {
    const Export *exported = withName(spelling);
    // On x86, `f` serves `_f` or `_f@8` but not both, and the import library knows which.
    if (exported && (machine() != Machine::X86 || !importOf(*exported)))
      return exported;
  }
  return nullptr;
}

std::string Subject::symbolOf(const Export &exported) const {
  const Export *import = importOf(exported);
  if (import && (exported.noName || isSpellingOf(exported.name, import->symbol, machine())))
    return import->symbol;
  const Export *named = exported.noName ? entryOf(exported) : &exported;
  return named ? objectSpelling(named->name, machine()) : "";
}

std::string Subject::describe(const Export &exported) const {
  if (!exported.noName)
    return demangle(exported.name);
  std::string symbol = symbolOf(exported);
  return symbol.empty() ? fmt::format("ordinal {}", *exported.ordinal)
                        : fmt::format("{} (ordinal {})", demangle(symbol), *exported.ordinal);
}

ExportTable entriesAsExported(const ExportList &list, StringRef path, const Subject &dll) {
  ExportTable table = exportTableOf(list, path);
  for (auto [entry, exported] : llvm::zip(list.entries, table.exports)) {
    if (entry.exportedAs.empty() || dll.withName(entry.name))
      continue;
    exported.name = entry.exportedAs;
    exported.symbol = entry.definedName();
  }
  return table;
}

bool isSpellingOf(StringRef name, StringRef symbol, Machine machine) {
  return name == symbol || llvm::is_contained(exportSpellings(symbol, machine), name) ||
         (isMsvcMangled(symbol) && symbol.drop_front().split('@').first == name);
}

} // namespace defsmith
