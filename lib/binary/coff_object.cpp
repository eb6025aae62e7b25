// COFF and bigobj objects, on top of LLVM's reader.

#include "binary/bytes.h"
#include "binary/object_formats.h"
#include "symbol/decoration.h"

#include <llvm/Object/COFF.h>

namespace defsmith {
namespace {

namespace coff = llvm::COFF;
using llvm::object::coff_section;
using llvm::object::COFFObjectFile;
using llvm::object::COFFSymbolRef;

// Only the eight bytes in the header, zeros and all: the sections that matter are told by those.
std::string_view paddedName(const coff_section &section) { return {section.Name, coff::NameSize}; }

SymbolKind kindOf(const coff_section &section) {
  if (section.Characteristics & (coff::IMAGE_SCN_CNT_CODE | coff::IMAGE_SCN_MEM_EXECUTE))
    return SymbolKind::Code;
  std::string_view name = paddedName(section);
  bool isThreadLocal = name.starts_with(".tls") && (name[4] == '$' || name[4] == '\0');
  return isThreadLocal ? SymbolKind::ThreadLocal : SymbolKind::Data;
}

class CoffReader {
public:
  CoffReader(const COFFObjectFile &file, ObjectParts parts, Object &object)
      : file(file), parts(parts), object(object) {}

  Error readSections() {
    sections.resize(file.getNumberOfSections() + 1);
    sections.front().linkage = Linkage::Weak;
    // LLVM has checked that the file holds the whole of this table, and of the symbol table.
    TRY_SET(const coff_section *section, orDamaged(file.getSection(sections.size() > 1)));
    for (uint32_t number = 1; number < sections.size(); ++number, ++section) {
      std::string_view name = paddedName(*section);
      sections[number].kind = kindOf(*section);
      sections[number].isWritable = section->Characteristics & coff::IMAGE_SCN_MEM_WRITE;
      sections[number].leader = number;
      sections[number].isUnwindData = name.starts_with(".xdata") || name.starts_with(".pdata");
      if (name.starts_with(".idata$") || name.starts_with(".didat$"))
        object.role = ObjectRole::ImportStub;
      if (name.starts_with(".edata"))
        object.role = ObjectRole::ExportTable;
      object.hasInitialisers |= name.starts_with(".CRT$XC");
      if (name == ".drectve") {
        TRY_SET(ArrayRef<char> text, readArray<char>(file.getData(), section->PointerToRawData,
                                                     section->SizeOfRawData, ".drectve"));
        addDirectives({text.data(), text.size()}, object.directives);
      }
    }
    return Error::success();
  }

  Error readSymbols() {
    std::vector<COFFSymbolRef> weakExternals;
    if (parts.external)
      object.definitions.reserve(file.getNumberOfSymbols() / 8);
    for (uint32_t index = 0, count = file.getNumberOfSymbols(); index < count; ++index) {
      COFFSymbolRef symbol = symbolAt(index);
      index += symbol.getNumberOfAuxSymbols();
      if (index >= count || symbol.getSectionNumber() >= static_cast<int64_t>(sections.size()))
        return fail("damaged: symbol {} points outside its table", index);
      // What a crash or a full disk leaves in place of the end of a file.
      if (symbol.getStorageClass() == coff::IMAGE_SYM_CLASS_NULL && symbol.getSectionNumber() == 0)
        return fail("damaged: symbol {} is blank", index);
      if (symbol.getWeakExternal())
        weakExternals.push_back(symbol);
      else
        TRY(readSymbol(symbol));
    }
    for (COFFSymbolRef symbol : weakExternals)
      TRY(readWeakExternal(symbol));
    return Error::success();
  }

  // A function's own unwind data and debug information refer to it too, and are no use of it.
  Error findUnused() {
    for (uint32_t number = 1; number < sections.size(); ++number) {
      TRY_SET(const coff_section *section, orDamaged(file.getSection(static_cast<int>(number))));
      ArrayRef<llvm::object::coff_relocation> relocations = file.getRelocations(section);
      if (!relocations.data() || (section->Characteristics & coff::IMAGE_SCN_MEM_DISCARDABLE))
        continue;
      for (const llvm::object::coff_relocation &relocation : relocations) {
        if (relocation.SymbolTableIndex >= file.getNumberOfSymbols())
          return fail("damaged: a relocation points outside the symbol table");
        auto target =
            static_cast<uint32_t>(symbolAt(relocation.SymbolTableIndex).getSectionNumber());
        if (target < sections.size() && sections[target].leader != sections[number].leader)
          sections[target].isUsed = true;
      }
    }
    for (auto [position, number] : inlineDefinitions)
      object.definitions[position].isUnused = !sections[number].isUsed;
    return Error::success();
  }

private:
  struct Section {
    SymbolKind kind = SymbolKind::Data;
    Linkage linkage = Linkage::Strong;
    bool isUnwindData = false;
    bool isWritable = false;
    bool isUsed = false;
    /// The section that a link keeps or drops this one with: itself, unless it is associative.
    uint32_t leader = 0;
  };

  COFFSymbolRef symbolAt(uint32_t index) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): LLVM gives the address as a number.
    const auto *table = reinterpret_cast<const char *>(file.getSymbolTable());
    if (file.getSymbolTableEntrySize() == sizeof(llvm::object::coff_symbol16))
      return reinterpret_cast<const llvm::object::coff_symbol16 *>(table) + index;
    return reinterpret_cast<const llvm::object::coff_symbol32 *>(table) + index;
  }

  bool isWanted(COFFSymbolRef symbol) const {
    if (symbol.isExternal())
      return symbol.isUndefined() ? parts.references : parts.external;
    return parts.internal && symbol.getStorageClass() == coff::IMAGE_SYM_CLASS_STATIC &&
           symbol.getSectionNumber() > 0 && !sections[symbol.getSectionNumber()].isUnwindData;
  }

  Expected<StringRef> nameOf(COFFSymbolRef symbol) {
    TRY_SET(StringRef name, orDamaged(file.getSymbolName(symbol)));
    TRY(checkNameLength(name));
    if (name.empty() && symbol.isExternal())
      return fail("damaged: an external symbol has no name");
    if (object.machine == Machine::Arm64EC && hasArm64ECMark(name))
      return StringRef(withoutArm64ECMark(name)).copy(object.storage);
    return name;
  }

  Error readSymbol(COFFSymbolRef symbol) {
    int32_t number = symbol.getSectionNumber();
    if (const auto *definition = symbol.getSectionDefinition(); definition && number > 0) {
      // For ARM64EC, Clang puts every function in such a COMDAT, so it does not show an inline one.
      bool showsInline =
          object.machine != Machine::Arm64EC || sections[number].kind != SymbolKind::Code;
      if (definition->Selection > coff::IMAGE_COMDAT_SELECT_NODUPLICATES)
        sections[number].linkage = showsInline ? Linkage::Inline : Linkage::Weak;
      if (definition->Selection == coff::IMAGE_COMDAT_SELECT_ASSOCIATIVE)
        sections[number].leader = definition->getNumber(symbol.isBigObj());
      return Error::success();
    }
    if (!isWanted(symbol))
      return Error::success();

    TRY_SET(StringRef name, nameOf(symbol));
    const Section &section = sections[std::max(number, 0)];
    auto define = [&](SymbolKind kind, Linkage linkage, bool isWritable) {
      if (parts.uses && linkage == Linkage::Inline)
        inlineDefinitions.emplace_back(object.definitions.size(), number);
      object.definitions.push_back(
          {.name = name, .kind = kind, .linkage = linkage, .isWritable = isWritable});
    };
    if (symbol.isUndefined())
      object.references.push_back(name);
    else if (symbol.isCommon())
      define(SymbolKind::Data, Linkage::Weak, /*isWritable=*/true);
    else if (symbol.isExternal())
      define(section.kind, section.linkage, section.isWritable);
    // Labels start with $.
    else if (!name.starts_with("$"))
      define(section.kind, Linkage::Internal, section.isWritable);
    return Error::success();
  }

  Error readWeakExternal(COFFSymbolRef symbol) {
    const llvm::object::coff_aux_weak_external &weak = *symbol.getWeakExternal();
    TRY_SET(COFFSymbolRef fallback, orDamaged(file.getSymbol(weak.TagIndex)));
    TRY_SET(StringRef name, nameOf(symbol));
    int32_t number = fallback.getSectionNumber();
    bool hasBody = number > 0 && number < static_cast<int64_t>(sections.size());

    // ARM64EC ties each function's plain name to its marked one this way, whether it defines the
    // function or calls it. For a call, the marked name falls back in turn on a thunk.
    if (weak.Characteristics == coff::IMAGE_WEAK_EXTERN_ANTI_DEPENDENCY) {
      if (!hasBody)
        object.references.push_back(name);
      return Error::success();
    }
    TRY_SET(StringRef fallbackName, fallback.isExternal() || fallback.isWeakExternal()
                                        ? nameOf(fallback)
                                        : Expected<StringRef>(""));
    object.fallbacks.emplace_back(name, fallbackName);
    if (hasBody) {
      bool isInline = sections[number].linkage == Linkage::Inline;
      object.definitions.push_back({name, sections[number].kind,
                                    isInline ? Linkage::Inline : Linkage::Weak,
                                    /*isWeakExternal=*/true});
    } else {
      object.aliases.push_back(name);
    }
    return Error::success();
  }

  const COFFObjectFile &file;
  ObjectParts parts;
  Object &object;
  /// By section number. The first stands for the absolute symbols, which objects may repeat.
  std::vector<Section> sections;
  /// The position of each among the object's definitions, and the number of its section.
  std::vector<std::pair<size_t, int32_t>> inlineDefinitions;
};

} // namespace

Expected<Object> readCoffObject(StringRef bytes, ObjectParts parts) {
  TRY_SET(std::unique_ptr<COFFObjectFile> file,
          orDamaged(COFFObjectFile::create(llvm::MemoryBufferRef(bytes, ""))));
  // LLVM reads a file whose symbol table is cut as one that has no symbols. It also takes the
  // table's size in 32 bits, which a huge count wraps.
  if (file->getNumberOfSymbols() != file->getRawNumberOfSymbols() ||
      uint64_t{file->getNumberOfSymbols()} * file->getSymbolTableEntrySize() > bytes.size())
    return fail("cut short or damaged: the symbol table runs past the end");

  Object object;
  object.machine = machineFromCoff(file->getMachine());
  CoffReader reader(*file, parts, object);
  TRY(reader.readSections());
  if (parts.any())
    TRY(reader.readSymbols());
  if (parts.uses)
    TRY(reader.findUnused());
  return object;
}

} // namespace defsmith
