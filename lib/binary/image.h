// The export and import tables of a DLL or an EXE.

#pragma once

#include "binary/directives.h"
#include "symbol/export_table.h"

namespace defsmith {

/// Its names lie in the bytes of a file, or in an Import.
struct ImportRef {
  StringRef module;
  /// Empty for an import by ordinal.
  StringRef name;
  uint16_t ordinal = 0;
  bool isDelayed = false;

  /// The name, or `#7` for an ordinal.
  std::string text() const { return name.empty() ? fmt::format("#{}", ordinal) : name.str(); }
};

struct ExportRef {
  StringRef name;
  StringRef forwarder;
  uint32_t ordinal = 0;
  SymbolKind kind = SymbolKind::Unknown;
  bool noName = false;
};

/// All that the loader reads, as views of the file's bytes. To copy each name would take most of
/// the time of an audit of many files.
struct ImageTables {
  StringRef module;
  Machine machine = Machine::Unknown;
  bool isDll = false;
  /// By ordinal.
  std::vector<ExportRef> exports;
  std::vector<ImportRef> imports;
};

struct Import {
  std::string module;
  /// Empty for an import by ordinal.
  std::string name;
  uint16_t ordinal = 0;
  bool isDelayed = false;

  ImportRef ref() const { return {module, name, ordinal, isDelayed}; }
};

/// What a forwarder, `module.name` or `module.#7`, takes from that module.
ImportRef importOfForwarder(StringRef forwarder);

struct Image {
  /// By ordinal. It also holds the image's path and machine.
  ExportTable table;
  std::vector<Import> imports;
  bool isDll = false;
  bool hasEntryPoint = false;
  /// A manifest that names no other assembly or file does not count. link.exe embeds one by
  /// default.
  bool hasResources = false;
  /// The options of its link that it shows, and that are no linker's default, such as /GUARD:CF.
  std::vector<std::string> options;
  /// The path by which it names its PDB; empty if it names none.
  std::string pdb;
};

/// Errors do not name the file.
Expected<ImageTables> readImageTables(StringRef bytes);

/// It also fails if the signature is cut off, which the loader does not mind. The result keeps no
/// reference to `bytes`.
Expected<Image> readImage(StringRef bytes, StringRef path);

ExportTable exportTableOf(const ImageTables &tables, StringRef path);

/// The runtime as the imports show it. One that is linked statically does not show.
Runtime runtimeOf(const Image &image);
Runtime runtimeOf(const ImageTables &tables);

/// Whether two names are of the same module, as the loader sees it: `Core` and `core.DLL` are.
bool isSameModule(StringRef first, StringRef second);

} // namespace defsmith
