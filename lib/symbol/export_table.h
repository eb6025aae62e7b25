// What a file offers to consumers, in one form for DLLs, import libraries and export lists.

#pragma once

#include "symbol/decoration.h"
#include "symbol/kind.h"

namespace defsmith {

/// link.exe counts an import library's members against 65,535, and three of those are not exports.
inline constexpr size_t exportLimit = 65532;

struct Export {
  /// As the DLL's name table spells it; empty if the file knows only an ordinal.
  std::string name;
  /// In an import library, the name that consumers link against; in a list, the target of
  /// `name=target`. Otherwise empty.
  std::string symbol;
  /// `module.name` or `module.#ordinal`.
  std::string forwarder;
  /// A list or an import library has one only where it is fixed.
  std::optional<uint32_t> ordinal;
  SymbolKind kind = SymbolKind::Unknown;
  bool noName = false;
  /// Kept out of the import library.
  bool isPrivate = false;
  /// In a list.
  unsigned line = 0;
};

enum class ExportSource { Image, ImportLibrary, List };

/// The name that a consumer's object has for an export; empty if it has only an ordinal.
inline std::string symbolOfExport(const Export &entry, ExportSource source, Machine machine) {
  if (source == ExportSource::ImportLibrary)
    return entry.symbol;
  return entry.name.empty() ? "" : objectSpelling(entry.name, machine);
}

struct ExportTable {
  std::string path;
  ExportSource source = ExportSource::List;
  /// The DLL's name, where the file gives one.
  std::string module;
  Machine machine = Machine::Unknown;
  std::vector<Export> exports;
};

} // namespace defsmith
