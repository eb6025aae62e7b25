#include "binary/import_library.h"

#include "binary/bytes.h"
#include "binary/object_formats.h"
#include "symbol/decoration.h"

#include <llvm/Object/COFF.h>

namespace defsmith {
namespace {

namespace coff = llvm::COFF;
using llvm::object::COFFObjectFile;

StringRef withoutPrefixCharacter(StringRef symbol) {
  return symbol.drop_front(symbol.find_first_of("?@_") == 0);
}

// The record holds the symbol, then the DLL, then for EXPORTAS the name to import.
Error addShortImport(StringRef bytes, ExportTable &table) {
  using llvm::object::coff_import_header;
  TRY_SET(const auto *header, readRecord<coff_import_header>(bytes, 0, "the import header"));
  StringRef rest = bytes.substr(sizeof(*header));
  TRY_SET(StringRef symbol, readName(rest, "the symbol's name"));
  rest = rest.substr(symbol.size() + 1);
  TRY_SET(StringRef module, readName(rest, "the DLL's name"));

  Export entry{.symbol = withoutArm64ECMark(symbol),
               .kind =
                   header->getType() == coff::IMPORT_CODE ? SymbolKind::Code : SymbolKind::Data};
  switch (header->getNameType()) {
  case coff::IMPORT_ORDINAL:
    entry.ordinal = header->OrdinalHint;
    entry.noName = true;
    break;
  case coff::IMPORT_NAME:
    entry.name = symbol;
    break;
  case coff::IMPORT_NAME_NOPREFIX:
    entry.name = withoutPrefixCharacter(symbol);
    break;
  case coff::IMPORT_NAME_UNDECORATE:
    entry.name = withoutPrefixCharacter(symbol).split('@').first;
    break;
  case coff::IMPORT_NAME_EXPORTAS: {
    TRY_SET(entry.name, readName(rest.substr(module.size() + 1), "the imported name"));
    break;
  }
  default:
    return fail("damaged: unknown kind of import name");
  }
  table.machine = machineFromCoff(header->Machine);
  if (table.module.empty())
    table.module = module;
  table.exports.push_back(std::move(entry));
  return Error::success();
}

Expected<StringRef> sectionContents(const COFFObjectFile &file, StringRef name) {
  for (const llvm::object::SectionRef &section : file.sections()) {
    TRY_SET(StringRef sectionName, orDamaged(section.getName()));
    if (sectionName == name)
      return orDamaged(section.getContents());
  }
  return "";
}

// A stub's .idata$6 has a hint and the name, or else its .idata$5 has an ordinal. The DLL's name
// is in a stub of its own: in .idata$7 from dlltool, in .idata$6 from Microsoft's tools.
Error addImportStub(StringRef bytes, ExportTable &table) {
  TRY_SET(Object object, readObject(bytes));
  if (object.role != ObjectRole::ImportStub)
    return Error::success();
  if (table.machine == Machine::Unknown)
    table.machine = object.machine;
  TRY_SET(auto file, orDamaged(COFFObjectFile::create(llvm::MemoryBufferRef(bytes, ""))));
  TRY_SET(StringRef hintAndName, sectionContents(*file, ".idata$6"));

  auto pointer = llvm::find_if(object.definitions, [](const Definition &definition) {
    return definition.linkage != Linkage::Internal && definition.name.starts_with("__imp_");
  });
  if (pointer == object.definitions.end()) {
    TRY_SET(StringRef module, sectionContents(*file, ".idata$7"));
    if (table.module.empty())
      table.module = (module.empty() ? hintAndName : module).split('\0').first;
    return Error::success();
  }

  StringRef symbol = pointer->name;
  consumeImportPrefix(symbol);
  bool hasThunk = llvm::any_of(object.definitions, [&](const Definition &definition) {
    return definition.name == symbol && definition.kind == SymbolKind::Code;
  });
  Export entry{.name = hintAndName.substr(2).split('\0').first.str(),
               .symbol = symbol.str(),
               .kind = hasThunk ? SymbolKind::Code : SymbolKind::Data};
  if (entry.name.empty()) {
    TRY_SET(StringRef slot, sectionContents(*file, ".idata$5"));
    TRY_SET(const auto *ordinal, readRecord<llvm::support::ulittle16_t>(slot, 0, "the ordinal"));
    entry.ordinal = *ordinal;
    entry.noName = true;
  }
  table.exports.push_back(std::move(entry));
  return Error::success();
}

} // namespace

Object shortImportOf(const Export &entry) {
  Object object;
  object.role = ObjectRole::ImportStub;
  object.isShortImport = true;
  // The allocator would reserve 4 KiB for each of a library's thousands of names.
  StringRef pointer = *(object.importName = std::make_unique<std::string>("__imp_" + entry.symbol));
  object.definitions.push_back({pointer, SymbolKind::Data});
  if (entry.kind == SymbolKind::Code)
    object.definitions.push_back({pointer.take_back(entry.symbol.size()), SymbolKind::Code});
  return object;
}

Expected<Object> readShortImport(StringRef bytes) {
  ExportTable table;
  TRY(addShortImport(bytes, table));
  Object object = shortImportOf(table.exports.front());
  object.machine = table.machine;
  return object;
}

Expected<ExportTable> readImportLibrary(const Archive &archive, StringRef path) {
  ExportTable table{.path = path.str(), .source = ExportSource::ImportLibrary};
  table.exports.reserve(archive.members.size());
  for (const ArchiveMember &member : archive.members) {
    Error error = member.kind == FileKind::ShortImport  ? addShortImport(member.bytes, table)
                  : member.kind == FileKind::CoffObject ? addImportStub(member.bytes, table)
                                                        : Error::success();
    if (error)
      return inFile(fmt::format("{}({})", path, member.name), std::move(error));
  }
  if (!std::ranges::is_sorted(table.exports, {}, &Export::symbol))
    llvm::stable_sort(table.exports,
                      [](const Export &a, const Export &b) { return a.symbol < b.symbol; });
  return table;
}

} // namespace defsmith
