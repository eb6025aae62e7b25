// What one object file defines and needs. Names are views into the file's bytes wherever they can
// be, so those must outlive the Object.

#pragma once

#include "binary/directives.h"
#include "support/path.h"
#include "symbol/kind.h"
#include "symbol/machine.h"

#include <llvm/Support/Allocator.h>

namespace defsmith {

struct Definition {
  StringRef name;
  SymbolKind kind = SymbolKind::Unknown;
  Linkage linkage = Linkage::Strong;
  /// It is a second name for a body of another name, which is how COFF spells a weak definition.
  bool isWeakExternal = false;
  /// Data that a program can change. Bitcode and /GL objects do not show that, so of those it is
  /// all data with a C++ name, which says whether it is const.
  bool isWritable = false;
  /// It is inline, and was compiled although nothing in its object uses it, as an explicit
  /// instantiation is. See ObjectParts::uses.
  bool isUnused = false;
};

enum class ObjectRole {
  Ordinary,
  /// A part of an import library. It stands for a DLL's symbol, and defines none.
  ImportStub,
  /// The .exp file that link.exe leaves beside a DLL.
  ExportTable,
  /// Compiled with /GL, in a form that defsmith cannot read. See namesInLtcgObject.
  Opaque,
};

struct ObjectHeader {
  Machine machine = Machine::Unknown;
  ObjectRole role = ObjectRole::Ordinary;
  bool isBitcode = false;
  /// It is no object, but the short record by which an import library offers one name.
  bool isShortImport = false;
  /// It has code that runs at start-up. Not known of bitcode.
  bool hasInitialisers = false;
  Directives directives;
  /// For the role Opaque, as a clause: "its format, 20270101, is one that defsmith has not seen".
  std::string whyOpaque;
};

struct Object : ObjectHeader {
  std::vector<Definition> definitions;
  /// Undefined symbols as the object spells them, `__imp_` included. A weak external is not among
  /// them, but its fallback is.
  std::vector<StringRef> references;
  /// Weak externals whose fallback is defined elsewhere.
  std::vector<StringRef> aliases;
  /// Every weak external, with the name of its fallback; that is empty if it is not external.
  std::vector<std::pair<StringRef, StringRef>> fallbacks;
  /// Holds the names that are not in the file as such.
  llvm::BumpPtrAllocator storage;
  /// The same for the `__imp_` name of a short import.
  std::unique_ptr<std::string> importName;
};

/// Which symbols a caller wants. Most of the cost of an object is in its names, so leaving some out
/// is quicker. A reader may give more than was asked for.
struct ObjectParts {
  bool external = true;
  bool internal = true;
  bool references = true;
  /// Without it, only the definitions of data.
  bool code = true;
  /// If set, only the definitions whose names pass.
  llvm::function_ref<bool(StringRef)> only;
  /// Which inline definitions are unused. That takes reading every relocation.
  bool uses = false;
  /// How many sections to look through for the role, the initialisers and the directives. An
  /// unoptimised object has several for each function.
  size_t sections = SIZE_MAX;

  bool any() const { return external || internal || references; }
};

/// Reads a COFF, bigobj, bitcode or /GL object, or one import of an import library.
Expected<Object> readObject(StringRef bytes, ObjectParts parts = {});

/// Reads all but the symbols, which is much quicker.
Expected<ObjectHeader> readObjectHeader(StringRef bytes);

/// Whether a COFF object calls `name`, which proves it a function where nothing else can.
Expected<bool> callsFunction(StringRef bytes, StringRef name);

/// For each of `names` that a COFF object's code refers to, the first source line that does. The
/// lines are CodeView's, which /Z7 and /Zi write; an object without them gives none.
std::map<std::string, SourceLine> findUses(StringRef bytes, const llvm::StringSet<> &names);

/// The strings of an opaque object that could be symbol names: all that it declares, defines or
/// uses.
std::vector<StringRef> namesInLtcgObject(StringRef bytes);

} // namespace defsmith
