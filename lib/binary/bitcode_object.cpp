// Objects compiled with -flto. Only the symbol table that LLVM writes for linkers is read, and with
// our own bounds checks, because irsymtab::Reader has none. LLVM's reader of the IR can crash or
// fill memory on a damaged file, and refuses the IR of a newer compiler.

#include "binary/bytes.h"
#include "binary/object_formats.h"
#include "symbol/decoration.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Comdat.h>
#include <llvm/Object/IRSymtab.h>
#include <llvm/TargetParser/Triple.h>

namespace defsmith {
namespace {

namespace storage = llvm::irsymtab::storage;
using storage::Symbol;

Machine machineOf(const llvm::Triple &triple) {
  switch (triple.getArch()) {
  case llvm::Triple::x86:
    return Machine::X86;
  case llvm::Triple::x86_64:
    return Machine::X64;
  case llvm::Triple::arm:
  case llvm::Triple::thumb:
    return Machine::Arm;
  case llvm::Triple::aarch64:
    return triple.isWindowsArm64EC() ? Machine::Arm64EC : Machine::Arm64;
  default:
    return Machine::Unknown;
  }
}

bool has(const Symbol &symbol, Symbol::FlagBits bit) { return (symbol.Flags >> bit) & 1; }

SymbolKind kindOf(const Symbol &symbol) {
  if (has(symbol, Symbol::FB_tls))
    return SymbolKind::ThreadLocal;
  return has(symbol, Symbol::FB_executable) ? SymbolKind::Code : SymbolKind::Data;
}

Expected<Linkage> linkageOf(const Symbol &symbol, ArrayRef<storage::Comdat> comdats) {
  if (!has(symbol, Symbol::FB_global))
    return Linkage::Internal;
  if (symbol.ComdatIndex != UINT32_MAX) {
    if (symbol.ComdatIndex >= comdats.size())
      return fail("damaged: a symbol points outside the table of COMDATs");
    if (comdats[symbol.ComdatIndex].SelectionKind != llvm::Comdat::NoDeduplicate)
      return Linkage::Inline;
  }
  bool isWeak = has(symbol, Symbol::FB_weak) || has(symbol, Symbol::FB_common);
  return isWeak ? Linkage::Weak : Linkage::Strong;
}

Expected<StringRef> textOf(storage::Str text, StringRef strings) {
  TRY_SET(auto bytes, readArray<char>(strings, text.Offset, text.Size, "a name"));
  return StringRef(bytes.data(), bytes.size());
}

template <typename T>
Expected<ArrayRef<T>> recordsOf(storage::Range<T> range, StringRef table) {
  return readArray<T>(table, range.Offset, range.Size, "the symbol table");
}

Error addSymbols(const storage::Header &header, const llvm::BitcodeFileContents &file,
                 Object &object) {
  TRY_SET(auto comdats, recordsOf(header.Comdats, file.Symtab));
  TRY_SET(auto symbols, recordsOf(header.Symbols, file.Symtab));
  for (const Symbol &symbol : symbols) {
    // LLVM's intrinsics and private labels, which never reach a COFF symbol table.
    if (has(symbol, Symbol::FB_format_specific))
      continue;
    TRY_SET(StringRef name, textOf(symbol.Name, file.StrtabForSymtab));
    TRY(checkNameLength(name));
    if (object.machine == Machine::Arm64EC && hasArm64ECMark(name))
      name = StringRef(withoutArm64ECMark(name)).copy(object.storage);
    if (!has(symbol, Symbol::FB_undefined)) {
      TRY_SET(Linkage linkage, linkageOf(symbol, comdats));
      // The table does not show what is constant, nor what is used. But an optimised copy that
      // any object can make for itself is marked as one that a linker may omit.
      object.definitions.push_back(
          {.name = name,
           .kind = kindOf(symbol),
           .linkage = linkage,
           .isWritable = kindOf(symbol) != SymbolKind::Code && isMsvcMangled(name),
           .isUnused = linkage == Linkage::Inline && !has(symbol, Symbol::FB_may_omit)});
    } else if (!has(symbol, Symbol::FB_weak)) {
      object.references.push_back(name);
    }
  }
  return Error::success();
}

} // namespace

Expected<Object> readBitcodeObject(StringRef bytes, ObjectParts parts) {
  TRY_SET(llvm::BitcodeFileContents file,
          orDamaged(llvm::getBitcodeFileContents(llvm::MemoryBufferRef(bytes, ""))));
  if (file.Symtab.empty() || file.StrtabForSymtab.empty())
    return fail(
        "cut short or damaged: the bitcode has no symbol table, which compilers write last");
  TRY_SET(const auto *header, readRecord<storage::Header>(file.Symtab, 0, "the symbol table"));
  if (uint32_t version = header->Version; version != storage::Header::kCurrentVersion)
    return fail("damaged, or from an LLVM too far from this program's: the bitcode's symbol table "
                "has version {}. Compile it without -flto",
                version);
  if (header->Modules.Size != file.Mods.size())
    return fail("damaged: the bitcode's symbol table is not that of its modules");

  TRY_SET(StringRef target, textOf(header->TargetTriple, file.StrtabForSymtab));
  llvm::Triple triple(target.take_front(100));
  if (!triple.isOSBinFormatCOFF())
    return fail("is bitcode for {}, not for Windows", triple.str());

  Object object;
  object.isBitcode = true;
  object.machine = machineOf(triple);
  TRY_SET(StringRef options, textOf(header->COFFLinkerOpts, file.StrtabForSymtab));
  addDirectives(options, object.directives);
  if (parts.any())
    TRY(addSymbols(*header, file, object));
  return object;
}

} // namespace defsmith
