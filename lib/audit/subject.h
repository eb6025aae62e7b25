// The DLL under audit, with the import library and the export list that claim to describe it.
// Every check asks the same question in some form: which export does this name or number reach?

#pragma once

#include "model/project.h"

namespace defsmith {

class Subject {
public:
  Subject(Image dll, std::optional<ExportTable> importTable, const ExportListFile &listFile);
  Subject(const Subject &) = delete;

  const std::string &path() const { return image.table.path; }
  Machine machine() const { return image.table.machine; }
  ArrayRef<Export> exports() const { return image.table.exports; }
  size_t positionOf(const Export &exported) const { return &exported - exports().data(); }

  /// Whether `module` is the DLL's file name, or the name that it was linked under.
  bool isCalled(StringRef module) const;

  /// What the loader finds.
  const Export *withName(StringRef name) const { return byName.lookup(name); }
  const Export *withOrdinal(uint32_t ordinal) const { return byOrdinal.lookup(ordinal % 0x10000); }

  /// The export that an entry of an image, an import library or a list stands for.
  const Export *reachedBy(const Export &entry, ExportSource source) const;

  /// The export that serves an object's reference to `symbol`.
  const Export *serving(StringRef symbol) const;

  /// The entries that reach an export; null if there is none, or no such file.
  const Export *importOf(const Export &exported) const { return imports.lookup(&exported); }
  const Export *entryOf(const Export &exported) const { return entries.lookup(&exported); }

  /// Whether the import library has the export only under the name of its weak definition's body.
  bool isMisnamed(const Export &exported) const { return misnamed.contains(&exported); }

  /// The name that a consumer links against, as far as the files tell; empty for a bare ordinal.
  std::string symbolOf(const Export &exported) const;

  /// The declaration, or "ordinal 7".
  std::string describe(const Export &exported) const;

  /// Records what the defining object says of an export whose section in the DLL does not tell.
  void setKind(const Export &exported, SymbolKind kind) {
    image.table.exports[positionOf(exported)].kind = kind;
  }

  const Image &dll() const { return image; }

  const std::optional<ExportTable> importLibrary;
  std::optional<ExportTable> list;

private:
  Image image;
  llvm::StringMap<const Export *> byName;
  llvm::DenseMap<uint32_t, const Export *> byOrdinal;
  llvm::StringMap<const Export *> bySymbol;
  llvm::DenseMap<const Export *, const Export *> imports;
  llvm::DenseMap<const Export *, const Export *> entries;
  llvm::DenseSet<const Export *> misnamed;
};

/// A list's entries under the names that `dll` has for them, which `==` and EXPORTAS change.
ExportTable entriesAsExported(const ExportList &list, StringRef path, const Subject &dll);

/// Whether a DLL may export `symbol` as `name`. A list can name a C++ function by its identifier.
bool isSpellingOf(StringRef name, StringRef symbol, Machine machine);

} // namespace defsmith
