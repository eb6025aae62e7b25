// What is exported today, and by which file.

#pragma once

#include "link/object_set.h"

namespace defsmith {

/// The /EXPORT options of the library's link, with their names as objects spell them.
std::vector<ExportDirective> exportOptions(const Module &dll);

class CurrentExports {
public:
  /// Takes in the export tables, and the /EXPORT options of the link and of its loose objects.
  explicit CurrentExports(const Module &dll);

  ExportState find(StringRef name) const;

  /// Takes in the /EXPORT directives of the archive members that define `needed`. A member counts
  /// only if the link pulls it in.
  Error addMemberDirectives(ArrayRef<Hit> needed);

  /// Records that the list exports `name` under an undecorated entry.
  void addBoundEntry(StringRef name, const ListEntry &entry);

  /// Forgets a stale entry, and its export from the DLL that was built before it went stale.
  void withdraw(StringRef entry);

  /// Every distinct name exported, as a list would spell it. The names last as long as this does.
  std::vector<StringRef> allNames() const;

private:
  struct Source {
    const ExportTable *table;
    const Export *entry;
  };

  void addDirectives(const Directives &directives, StringRef file);
  bool imageHas(const Export &imported) const;

  const Module &dll;
  /// By the consumer's symbol.
  llvm::StringMap<Source> importLibraries;
  /// By the exported name.
  llvm::StringMap<StringRef> importedSymbols;
  llvm::StringMap<Source> images;
  llvm::StringMap<Source> lists;
  llvm::DenseSet<StringRef> privateNames;
  llvm::DenseSet<uint32_t> imageOrdinals;
  llvm::StringMap<ExportState> bySymbol;
};

} // namespace defsmith
