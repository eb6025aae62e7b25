// COFF and bigobj objects, on top of LLVM's reader.

#include "binary/bytes.h"
#include "binary/object_formats.h"
#include "symbol/decoration.h"

#include <llvm/Object/COFF.h>

namespace defsmith {
namespace {

namespace coff = llvm::COFF;
using llvm::object::coff_aux_section_definition;
using llvm::object::coff_section;
using llvm::object::coff_symbol16;
using llvm::object::coff_symbol32;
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

bool isUnwindData(const coff_section &section) {
  return paddedName(section).starts_with(".xdata") || paddedName(section).starts_with(".pdata");
}

// Zero for a symbol that is in no section.
uint32_t sectionOf(COFFSymbolRef symbol) { return std::max(symbol.getSectionNumber(), 0); }

class CoffReader {
public:
  CoffReader(const COFFObjectFile &file, ArrayRef<coff_section> table, ObjectParts parts,
             Object &object)
      : file(file), table(table), parts(parts), object(object) {}

  Error readHeader() {
    for (const coff_section &section : table.take_front(parts.sections)) {
      std::string_view name = paddedName(section);
      if (name.starts_with(".idata$") || name.starts_with(".didat$"))
        object.role = ObjectRole::ImportStub;
      if (name.starts_with(".edata"))
        object.role = ObjectRole::ExportTable;
      object.hasInitialisers |= name.starts_with(".CRT$XC");
      if (name == ".drectve") {
        TRY_SET(ArrayRef<char> text, readArray<char>(file.getData(), section.PointerToRawData,
                                                     section.SizeOfRawData, ".drectve"));
        addDirectives({text.data(), text.size()}, object.directives);
      }
    }
    return Error::success();
  }

  Error readSymbols() {
    sections.resize(table.size() + 1);
    sections.front().linkage = Linkage::Weak;
    TRY(isBigObj ? sortSymbols<coff_symbol32>() : sortSymbols<coff_symbol16>());
    if (parts.external && !parts.only)
      object.definitions.reserve(wanted.size());
    for (size_t i = 0; i < wanted.size(); ++i) {
      // cl.exe lists its functions in another order than their sections.
      if (size_t ahead = i + 12; !parts.only && ahead < wanted.size())
        LLVM_PREFETCH(&headerOf(sectionOf(symbolAt(wanted[ahead]))).Characteristics, 0, 3);
      TRY(readSymbol(symbolAt(wanted[i])));
    }
    for (uint32_t index : weakExternals)
      TRY(readWeakExternal(symbolAt(index)));
    return Error::success();
  }

  // A function's own unwind data and debug information refer to it too, and are no use of it.
  Error findUnused() {
    auto canUse = [](const coff_section &section) {
      return section.NumberOfRelocations != 0 && !paddedName(section).starts_with(".pdata") &&
             !(section.Characteristics & coff::IMAGE_SCN_MEM_DISCARDABLE);
    };
    uint32_t symbolCount = file.getNumberOfSymbols();
    for (uint32_t number = 1; number < sections.size(); ++number) {
      // Each section's relocations lie beside its code, so waiting for memory is most of the time.
      if (size_t ahead = number + 24; ahead < table.size() && canUse(table[ahead]))
        LLVM_PREFETCH(file.getData().substr(table[ahead].PointerToRelocations).data(), 0, 0);
      if (!canUse(headerOf(number)))
        continue;
      ArrayRef<llvm::object::coff_relocation> relocations = file.getRelocations(&headerOf(number));
      if (!relocations.data())
        continue;
      for (const llvm::object::coff_relocation &relocation : relocations) {
        if (relocation.SymbolTableIndex >= symbolCount)
          return fail("damaged: a relocation points outside the symbol table");
        uint32_t target = sectionOf(symbolAt(relocation.SymbolTableIndex));
        if (target < sections.size() && leaderOf(target) != leaderOf(number))
          sections[target].isUsed = true;
      }
    }
    for (auto [position, number] : inlineDefinitions)
      object.definitions[position].isUnused = !sections[number].isUsed;
    return Error::success();
  }

private:
  /// What the symbols and the relocations say of a section.
  struct Section {
    Linkage linkage = Linkage::Strong;
    bool isUsed = false;
    /// Of an associative section: the one that a link keeps or drops it with.
    uint32_t leader = 0;
  };

  const coff_section &headerOf(uint32_t number) const {
    static const coff_section absolute{};
    return number == 0 ? absolute : table[number - 1];
  }

  uint32_t leaderOf(uint32_t number) const {
    return sections[number].leader != 0 ? sections[number].leader : number;
  }

  template <typename Record>
  COFFSymbolRef recordAt(uint32_t index) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): LLVM gives the address as a number.
    const Record &record = reinterpret_cast<const Record *>(symbolTable)[index];
    return &record;
  }

  COFFSymbolRef symbolAt(uint32_t index) const {
    return isBigObj ? recordAt<coff_symbol32>(index) : recordAt<coff_symbol16>(index);
  }

  // Nine symbols in ten stand for sections, labels and unwind data. This loop sees them all, and is
  // compiled for each size of record.
  template <typename Record>
  Error sortSymbols() {
    for (uint32_t index = 0, count = file.getNumberOfSymbols(); index < count; ++index) {
      COFFSymbolRef symbol = recordAt<Record>(index);
      int32_t number = symbol.getSectionNumber();
      if (symbol.getNumberOfAuxSymbols() >= count - index ||
          number >= static_cast<int64_t>(sections.size()))
        return fail("damaged: symbol {} points outside its table", index);
      // What a crash or a full disk leaves in place of the end of a file.
      if (symbol.getStorageClass() == coff::IMAGE_SYM_CLASS_NULL && number == 0)
        return fail("damaged: symbol {} is blank", index);

      if (const auto *definition = symbol.getSectionDefinition(); definition && number > 0)
        readSectionDefinition(number, *definition);
      else if (symbol.getWeakExternal())
        weakExternals.push_back(index);
      else if (isWanted(symbol))
        wanted.push_back(index);
      index += symbol.getNumberOfAuxSymbols();
    }
    return Error::success();
  }

  void readSectionDefinition(uint32_t number, const coff_aux_section_definition &definition) {
    // For ARM64EC, Clang puts every function in such a COMDAT, so it does not show an inline one.
    bool showsInline =
        object.machine != Machine::Arm64EC || kindOf(headerOf(number)) != SymbolKind::Code;
    if (definition.Selection > coff::IMAGE_COMDAT_SELECT_NODUPLICATES)
      sections[number].linkage = showsInline ? Linkage::Inline : Linkage::Weak;
    if (definition.Selection == coff::IMAGE_COMDAT_SELECT_ASSOCIATIVE)
      sections[number].leader = definition.getNumber(isBigObj);
  }

  bool isWanted(COFFSymbolRef symbol) const {
    if (symbol.isExternal())
      return symbol.isUndefined() ? parts.references : parts.external;
    return parts.internal && symbol.getStorageClass() == coff::IMAGE_SYM_CLASS_STATIC &&
           symbol.getSectionNumber() > 0 && !isUnwindData(headerOf(symbol.getSectionNumber()));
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
    uint32_t number = sectionOf(symbol);
    const coff_section &section = headerOf(number);
    if (!parts.code && kindOf(section) == SymbolKind::Code)
      return Error::success();
    TRY_SET(StringRef name, nameOf(symbol));
    if (parts.only && !symbol.isUndefined() && !parts.only(name))
      return Error::success();

    bool isWritable = section.Characteristics & coff::IMAGE_SCN_MEM_WRITE;
    auto define = [&](SymbolKind kind, Linkage linkage, bool canChange) {
      if (parts.uses && linkage == Linkage::Inline)
        inlineDefinitions.emplace_back(object.definitions.size(), number);
      object.definitions.push_back(
          {.name = name, .kind = kind, .linkage = linkage, .isWritable = canChange});
    };
    if (symbol.isUndefined())
      object.references.push_back(name);
    else if (symbol.isCommon())
      define(SymbolKind::Data, Linkage::Weak, /*canChange=*/true);
    else if (symbol.isExternal())
      define(kindOf(section), sections[number].linkage, isWritable);
    // Labels start with $.
    else if (!name.starts_with("$"))
      define(kindOf(section), Linkage::Internal, isWritable);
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
      object.definitions.push_back({name, kindOf(headerOf(number)),
                                    isInline ? Linkage::Inline : Linkage::Weak,
                                    /*isWeakExternal=*/true});
    } else {
      object.aliases.push_back(name);
    }
    return Error::success();
  }

  const COFFObjectFile &file;
  ArrayRef<coff_section> table;
  uintptr_t symbolTable = file.getSymbolTable();
  bool isBigObj = file.getSymbolTableEntrySize() == sizeof(coff_symbol32);
  ObjectParts parts;
  Object &object;
  /// By section number. The first stands for the absolute symbols, which objects may repeat.
  std::vector<Section> sections;
  /// Indexes into the symbol table.
  std::vector<uint32_t> wanted;
  std::vector<uint32_t> weakExternals;
  /// The position of each among the object's definitions, and the number of its section.
  std::vector<std::pair<uint32_t, uint32_t>> inlineDefinitions;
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
  // LLVM has checked that the file holds the whole of this table, and of the symbol table.
  uint32_t sectionCount = file->getNumberOfSections();
  TRY_SET(const coff_section *first, orDamaged(file->getSection(sectionCount > 0)));
  CoffReader reader(*file, {first, sectionCount}, parts, object);
  TRY(reader.readHeader());
  if (parts.any())
    TRY(reader.readSymbols());
  if (parts.uses)
    TRY(reader.findUnused());
  return object;
}

} // namespace defsmith
