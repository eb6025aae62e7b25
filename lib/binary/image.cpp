// LLVM's record types, but not its reader: that follows the offset of the PE header unchecked,
// checks few bounds after it, and scans the whole name table for each export.

#include "binary/image.h"

#include "binary/bytes.h"
#include "symbol/shape.h"

#include <llvm/Object/COFF.h>

namespace defsmith {
namespace {

namespace coff = llvm::COFF;
namespace object = llvm::object;
using llvm::support::ulittle16_t;
using llvm::support::ulittle32_t;
using llvm::support::ulittle64_t;

struct Headers {
  const object::coff_file_header *file = nullptr;
  bool is64 = false;
  uint64_t imageBase = 0;
  uint32_t entryPoint = 0;
  uint16_t traits = 0;
  ArrayRef<object::data_directory> directories;
  ArrayRef<object::coff_section> sections;
};

template <typename OptionalHeader>
Error readOptionalHeader(StringRef bytes, Headers &headers) {
  TRY_SET(const auto *header, readRecord<OptionalHeader>(bytes, 0, "the PE header"));
  headers.imageBase = header->ImageBase;
  headers.entryPoint = header->AddressOfEntryPoint;
  headers.traits = header->DLLCharacteristics;
  // The loader looks at no more than sixteen, whatever the count says.
  uint32_t count = std::min<uint32_t>(header->NumberOfRvaAndSize, 16);
  TRY_SET(headers.directories,
          readArray<object::data_directory>(bytes, sizeof(*header), count, "the PE header"));
  return Error::success();
}

Expected<Headers> readHeaders(StringRef bytes) {
  TRY_SET(const auto *dos, readRecord<object::dos_header>(bytes, 0, "the DOS header"));
  StringRef rest = bytes.substr(dos->AddressOfNewExeHeader);
  if (!bytes.starts_with("MZ") || !rest.consume_front({coff::PEMagic, sizeof(coff::PEMagic)}))
    return fail("cut short or damaged: it starts like a DLL or an EXE, but has no PE header");

  Headers headers;
  TRY_SET(headers.file, readRecord<object::coff_file_header>(rest, 0, "the PE header"));
  rest = rest.drop_front(sizeof(*headers.file));
  TRY_SET(const auto *magic, readRecord<ulittle16_t>(rest, 0, "the PE header"));
  headers.is64 = *magic == coff::PE32Header::PE32_PLUS;
  if (!headers.is64 && *magic != coff::PE32Header::PE32)
    return fail("damaged: the PE header is neither of 32 bits nor of 64");
  TRY(headers.is64 ? readOptionalHeader<object::pe32plus_header>(rest, headers)
                   : readOptionalHeader<object::pe32_header>(rest, headers));
  TRY_SET(headers.sections,
          readArray<object::coff_section>(rest, headers.file->SizeOfOptionalHeader,
                                          headers.file->NumberOfSections, "the section table"));
  return headers;
}

class ImageReader {
public:
  ImageReader(StringRef file, const Headers &headers)
      : file(file), headers(headers), nameBudget(4 * file.size() + (1U << 20)) {}

  Expected<ImageTables> readTables() {
    tables.machine = machineFromCoff(headers.file->Machine);
    tables.isDll = headers.file->Characteristics & coff::IMAGE_FILE_DLL;
    TRY(readSections());
    TRY(readExports());
    TRY(readImports());
    TRY(readDelayImports());
    return std::move(tables);
  }

  // The signature follows the last section, and its "address" is an offset in the file.
  Error checkSignature() const {
    if (const object::data_directory *signature = directory(coff::CERTIFICATE_TABLE))
      return readArray<char>(file, signature->RelativeVirtualAddress, signature->Size,
                             "the signature")
          .takeError();
    return Error::success();
  }

  void readResources(Image &image) const {
    const object::data_directory *range = directory(coff::RESOURCE_TABLE);
    if (!range)
      return;
    constexpr uint32_t manifestType = 24;
    StringRef all = bytesAt(range->RelativeVirtualAddress).take_front(range->Size);
    auto types = llvm::expectedToOptional(readRecord<object::coff_resource_dir_table>(all, 0, ""));
    auto first = llvm::expectedToOptional(
        readRecord<ulittle32_t>(all, sizeof(object::coff_resource_dir_table), ""));
    bool hasOnlyManifest = types && first && (*types)->NumberOfNameEntries == 0 &&
                           (*types)->NumberOfIDEntries == 1 && **first == manifestType;
    image.hasResources =
        !hasOnlyManifest || llvm::any_of(ArrayRef<StringRef>{"<dependency", "<file", "<clrClass"},
                                         [&](StringRef tag) { return all.contains(tag); });
  }

  // The loader does not read the debug records, so a damaged one only counts as absent.
  void readOptions(Image &image) const {
    for (auto [trait, option] :
         {std::pair(coff::IMAGE_DLL_CHARACTERISTICS_GUARD_CF, "/GUARD:CF"),
          std::pair(coff::IMAGE_DLL_CHARACTERISTICS_FORCE_INTEGRITY, "/INTEGRITYCHECK"),
          std::pair(coff::IMAGE_DLL_CHARACTERISTICS_APPCONTAINER, "/APPCONTAINER")})
      if (headers.traits & trait)
        image.options.emplace_back(option);
    const object::data_directory *range = directory(coff::DEBUG_DIRECTORY);
    if (!range)
      return;
    auto records = llvm::expectedToOptional(arrayAt<object::debug_directory>(
        range->RelativeVirtualAddress, range->Size / sizeof(object::debug_directory)));
    for (const object::debug_directory &record :
         records.value_or(ArrayRef<object::debug_directory>()).take_front(64)) {
      StringRef data = file.substr(record.PointerToRawData, record.SizeOfData);
      // After its signature, the record has the PDB's GUID and age, and then its path.
      constexpr size_t pathOffset = 24;
      if (record.Type == coff::IMAGE_DEBUG_TYPE_CODEVIEW && data.starts_with("RSDS")) {
        image.pdb = data.substr(pathOffset).split('\0').first;
        image.options.emplace_back("/DEBUG");
      }
      if (record.Type == coff::IMAGE_DEBUG_TYPE_EX_DLLCHARACTERISTICS && !data.empty() &&
          (data.front() & coff::IMAGE_DLL_CHARACTERISTICS_EX_CET_COMPAT))
        image.options.emplace_back("/CETCOMPAT");
    }
  }

private:
  Error readSections() {
    for (const object::coff_section *section : llvm::make_pointer_range(headers.sections)) {
      if (section->SizeOfRawData != 0)
        TRY(readArray<char>(file, section->PointerToRawData, section->SizeOfRawData, "a section")
                .takeError());
      sections.push_back(section);
    }
    llvm::stable_sort(sections,
                      [](auto *a, auto *b) { return a->VirtualAddress < b->VirtualAddress; });
    return Error::success();
  }

  Error readExports() {
    const object::data_directory *range = directory(coff::EXPORT_TABLE);
    if (!range)
      return Error::success();
    TRY_SET(const auto *header, readRecord<object::export_directory_table_entry>(
                                    bytesAt(range->RelativeVirtualAddress), 0, "the export table"));
    if (header->NameRVA != 0) {
      TRY_SET(tables.module, nameAt(header->NameRVA, "the DLL's name"));
    }
    TRY_SET(auto addresses,
            arrayAt<ulittle32_t>(header->ExportAddressTableRVA, header->AddressTableEntries));
    TRY_SET(auto names, arrayAt<ulittle32_t>(header->NamePointerRVA, header->NumberOfNamePointers));
    TRY_SET(auto slots, arrayAt<ulittle16_t>(header->OrdinalTableRVA, names.size()));
    if (addresses.size() > 0x10000)
      return fail("damaged: the export table has more entries than there are ordinals");

    std::vector<std::pair<uint32_t, uint32_t>> slotAndName;
    std::vector<bool> isNamed(addresses.size());
    for (size_t i = 0; i < names.size(); ++i) {
      if (slots[i] >= addresses.size() || names[i] == 0)
        return fail("damaged: an export's name points outside the export table");
      slotAndName.emplace_back(slots[i], names[i]);
      isNamed[slots[i]] = true;
    }
    for (uint32_t slot = 0; slot < addresses.size(); ++slot)
      if (!isNamed[slot] && addresses[slot] != 0)
        slotAndName.emplace_back(slot, 0);
    llvm::sort(slotAndName);

    tables.exports.reserve(slotAndName.size());
    for (auto [slot, name] : slotAndName)
      TRY(addExport(header->OrdinalBase + slot, name, addresses[slot], *range));
    return Error::success();
  }

  Error readImports() {
    const object::data_directory *range = directory(coff::IMPORT_TABLE);
    for (uint64_t at = 0; range; at += sizeof(object::coff_import_directory_table_entry)) {
      TRY_SET(const auto *entry,
              readRecord<object::coff_import_directory_table_entry>(
                  bytesAt(range->RelativeVirtualAddress), at, "the import table"));
      if (entry->NameRVA == 0)
        break;
      // Some linkers leave out the lookup table, of which the address table is a copy on disk.
      uint32_t names = entry->ImportLookupTableRVA != 0 ? entry->ImportLookupTableRVA
                                                        : entry->ImportAddressTableRVA;
      TRY(addImports(entry->NameRVA, names, 0, /*isDelayed=*/false));
    }
    return Error::success();
  }

  Error readDelayImports() {
    const object::data_directory *range = directory(coff::DELAY_IMPORT_DESCRIPTOR);
    for (uint64_t at = 0; range; at += sizeof(object::delay_import_directory_table_entry)) {
      TRY_SET(const auto *entry,
              readRecord<object::delay_import_directory_table_entry>(
                  bytesAt(range->RelativeVirtualAddress), at, "the delay import table"));
      if (entry->Name == 0)
        break;
      // Without the first attribute bit, the table holds whole addresses.
      uint32_t base = entry->Attributes & 1 ? 0 : headers.imageBase;
      TRY(addImports(entry->Name - base, entry->DelayImportNameTable - base, base,
                     /*isDelayed=*/true));
    }
    return Error::success();
  }

  const object::data_directory *directory(uint32_t index) const {
    ArrayRef<object::data_directory> all = headers.directories;
    return index < all.size() && all[index].RelativeVirtualAddress != 0 ? &all[index] : nullptr;
  }

  const object::coff_section *sectionAt(uint32_t address) const {
    auto after =
        llvm::partition_point(sections, [&](auto *s) { return s->VirtualAddress <= address; });
    return after == sections.begin() ? nullptr : after[-1];
  }

  // From `address` to the end of its section; empty if the file does not hold it.
  StringRef bytesAt(uint32_t address) const {
    const object::coff_section *section = sectionAt(address);
    if (!section)
      return {};
    return file.substr(section->PointerToRawData, section->SizeOfRawData)
        .substr(address - section->VirtualAddress);
  }

  template <typename T>
  Expected<ArrayRef<T>> arrayAt(uint32_t address, uint32_t count) const {
    return readArray<T>(bytesAt(address), 0, count, "the export table");
  }

  // Entries that all point at one long name could otherwise fill memory from a small file.
  Error spend(size_t bytes) {
    if (bytes > nameBudget)
      return fail("damaged: its tables hold more names than fit in the file");
    nameBudget -= bytes;
    return Error::success();
  }

  Expected<StringRef> nameAt(uint32_t address, StringRef what) {
    TRY_SET(StringRef name, readName(bytesAt(address), what));
    TRY(spend(name.size() + 1));
    return name;
  }

  Error addExport(uint32_t ordinal, uint32_t name, uint32_t address,
                  const object::data_directory &range) {
    ExportRef &entry = tables.exports.emplace_back();
    entry.ordinal = ordinal;
    entry.noName = name == 0;
    if (name != 0) {
      TRY_SET(entry.name, nameAt(name, "an export's name"));
    }
    // An address within the export table is that of a forwarder's text.
    if (address - range.RelativeVirtualAddress < range.Size) {
      TRY_SET(entry.forwarder, nameAt(address, "a forwarder"));
    } else if (const object::coff_section *section = sectionAt(address)) {
      // /MERGE puts variables among the code. Such a section is writable, or holds this table too.
      bool isMerged = (section->Characteristics & coff::IMAGE_SCN_MEM_WRITE) ||
                      section == sectionAt(range.RelativeVirtualAddress);
      if (!(section->Characteristics & coff::IMAGE_SCN_MEM_EXECUTE))
        entry.kind = SymbolKind::Data;
      else
        entry.kind = !isMerged      ? SymbolKind::Code
                     : entry.noName ? SymbolKind::Unknown
                                    : kindFromMangling(entry.name);
    }
    return Error::success();
  }

  // An entry with its top bit set is an ordinal; any other points at a hint and a name.
  Expected<uint64_t> lookupEntry(StringRef table, size_t index) const {
    if (headers.is64) {
      TRY_SET(const auto *entry, readRecord<ulittle64_t>(table, 8 * index, "a list of imports"));
      return *entry;
    }
    TRY_SET(const auto *entry, readRecord<ulittle32_t>(table, 4 * index, "a list of imports"));
    return static_cast<int64_t>(static_cast<int32_t>(*entry));
  }

  Error addImports(uint32_t moduleName, uint32_t table, uint32_t base, bool isDelayed) {
    TRY_SET(StringRef module, nameAt(moduleName, "an imported DLL's name"));
    for (size_t index = 0;; ++index) {
      TRY_SET(uint64_t entry, lookupEntry(bytesAt(table), index));
      if (entry == 0)
        return Error::success();
      TRY(spend(module.size() + sizeof(entry)));
      ImportRef import{.module = module, .isDelayed = isDelayed};
      if (entry >> 63) {
        import.ordinal = entry;
      } else {
        TRY_SET(import.name, nameAt(entry - base + 2, "an import's name"));
      }
      tables.imports.push_back(import);
    }
  }

  StringRef file;
  const Headers &headers;
  ImageTables tables;
  size_t nameBudget;
  std::vector<const object::coff_section *> sections;
};

template <typename Imports>
Runtime runtimeOfImports(const Imports &imports) {
  StringRef previous;
  for (const auto &import : imports) {
    if (import.module == std::exchange(previous, import.module))
      continue;
    std::string lowered = previous.lower();
    StringRef module = lowered;
    module.consume_back(".dll");
    module.consume_back("_app");
    // msvcrt.dll is the system's own, which MinGW uses.
    if (module.starts_with("vcruntime1") || module.starts_with("msvcp1") ||
        module.starts_with("msvcr1") || module.starts_with("ucrtbase"))
      return {.library = module.ends_with("d") || module.contains("d_") ? "/MDd" : "/MD"};
  }
  return {};
}

} // namespace

Expected<ImageTables> readImageTables(StringRef bytes) {
  TRY_SET(Headers headers, readHeaders(bytes));
  return ImageReader(bytes, headers).readTables();
}

Expected<Image> readImage(StringRef bytes, StringRef path) {
  TRY_SET(Headers headers, readHeaders(bytes));
  ImageReader reader(bytes, headers);
  TRY_SET(ImageTables tables, reader.readTables());
  TRY(reader.checkSignature());
  Image image{.table = exportTableOf(tables, path),
              .isDll = tables.isDll,
              .hasEntryPoint = headers.entryPoint != 0};
  for (const auto &[module, name, ordinal, isDelayed] : tables.imports)
    image.imports.push_back({module.str(), name.str(), ordinal, isDelayed});
  reader.readOptions(image);
  reader.readResources(image);
  return image;
}

ExportTable exportTableOf(const ImageTables &tables, StringRef path) {
  ExportTable table{path.str(), ExportSource::Image, tables.module.str(), tables.machine};
  table.exports.reserve(tables.exports.size());
  for (const ExportRef &exported : tables.exports)
    table.exports.push_back({.name = exported.name.str(),
                             .forwarder = exported.forwarder.str(),
                             .ordinal = exported.ordinal,
                             .kind = exported.kind,
                             .noName = exported.noName});
  return table;
}

ImportRef importOfForwarder(StringRef forwarder) {
  auto [module, name] = forwarder.rsplit('.');
  ImportRef import{.module = module};
  if (!name.starts_with("#") || name.drop_front().getAsInteger(10, import.ordinal))
    import.name = name;
  return import;
}

Runtime runtimeOf(const Image &image) { return runtimeOfImports(image.imports); }

Runtime runtimeOf(const ImageTables &tables) { return runtimeOfImports(tables.imports); }

bool isSameModule(StringRef first, StringRef second) {
  first.consume_back_insensitive(".dll");
  second.consume_back_insensitive(".dll");
  return first.equals_insensitive(second);
}

} // namespace defsmith
