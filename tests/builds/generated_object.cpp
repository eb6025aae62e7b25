#include "builds/generated_object.h"

#include <llvm/BinaryFormat/COFF.h>
#include <llvm/Support/EndianStream.h>

namespace defsmith::test {
namespace {

namespace coff = llvm::COFF;

class SymbolWriter {
public:
  void add(const std::string &name, uint32_t value, uint16_t section, uint8_t storageClass,
           ArrayRef<uint16_t> auxiliary = {}) {
    positions[name] = count;
    count += auxiliary.empty() ? 1 : 2;
    out.write<uint32_t>({0, static_cast<uint32_t>(4 + names.size()), value});
    out.write<uint16_t>({section, 0});
    out.write<uint8_t>({storageClass, static_cast<uint8_t>(!auxiliary.empty())});
    out.write(auxiliary);
    names += name + '\0';
  }

  void addExternals(const Strings &externals, uint16_t section, uint32_t value = 0) {
    for (const std::string &name : externals)
      add(name, value, section, coff::IMAGE_SYM_CLASS_EXTERNAL);
  }

  std::string table;
  std::string names;
  uint32_t count = 0;
  std::map<std::string, uint16_t> positions;

private:
  llvm::raw_string_ostream stream{table};
  llvm::support::endian::Writer out{stream, llvm::endianness::little};
};

} // namespace

bool GeneratedObject::mentions(StringRef name) const {
  return llvm::is_contained(functions + variables + inlineFunctions + commonVariables + references,
                            name) ||
         llvm::is_contained(llvm::make_first_range(weakExternals), name);
}

std::string GeneratedObject::bytes(Machine machine) const {
  struct Section {
    std::string name;
    uint32_t flags;
    std::string content;
  };
  constexpr uint32_t code = coff::IMAGE_SCN_CNT_CODE | coff::IMAGE_SCN_MEM_EXECUTE;
  std::vector<Section> sections{
      {".text", code, "\xC3"},
      {".data", coff::IMAGE_SCN_CNT_INITIALIZED_DATA | coff::IMAGE_SCN_MEM_WRITE, "data"},
      {".drectve", coff::IMAGE_SCN_LNK_INFO | coff::IMAGE_SCN_LNK_REMOVE,
       " " + llvm::join(directives, " ")}};
  SymbolWriter symbols;
  // On x86 this says that the object is fit for /SAFESEH.
  symbols.add("@feat.00", 1, static_cast<uint16_t>(coff::IMAGE_SYM_ABSOLUTE),
              coff::IMAGE_SYM_CLASS_STATIC);
  symbols.addExternals(functions, 1);
  symbols.addExternals(variables, 2);
  symbols.addExternals(commonVariables, 0, 4);
  for (const std::string &name : inlineFunctions) {
    sections.push_back({".text", code | coff::IMAGE_SCN_LNK_COMDAT, "\xC3"});
    symbols.add(".text", 0, sections.size(), coff::IMAGE_SYM_CLASS_STATIC,
                {1, 0, 0, 0, 0, 0, 0, coff::IMAGE_COMDAT_SELECT_ANY, 0});
    symbols.addExternals({name}, sections.size());
  }
  symbols.addExternals(references, 0);
  for (const auto &[name, fallback] : weakExternals)
    symbols.add(name, 0, 0, coff::IMAGE_SYM_CLASS_WEAK_EXTERNAL,
                {symbols.positions.at(fallback), 0, coff::IMAGE_WEAK_EXTERN_SEARCH_ALIAS, 0, 0, 0,
                 0, 0, 0});

  std::string contents;
  std::string headers;
  llvm::raw_string_ostream stream(headers);
  llvm::support::endian::Writer out(stream, llvm::endianness::little);
  auto start = static_cast<uint32_t>(coff::Header16Size + coff::SectionSize * sections.size());
  uint32_t end = start;
  for (const Section &section : sections)
    end += section.content.size();
  out.write<uint16_t>(machine == Machine::X86 ? coff::IMAGE_FILE_MACHINE_I386
                                              : coff::IMAGE_FILE_MACHINE_AMD64);
  out.write<uint16_t>(sections.size());
  out.write<uint32_t>({0, end, symbols.count, 0});
  for (const Section &section : sections) {
    stream << section.name;
    stream.write_zeros(coff::NameSize - section.name.size());
    out.write<uint32_t>({0, 0, static_cast<uint32_t>(section.content.size()),
                         static_cast<uint32_t>(start + contents.size()), 0, 0, 0,
                         section.flags | coff::IMAGE_SCN_MEM_READ});
    contents += section.content;
  }
  stream << contents << symbols.table;
  out.write<uint32_t>(4 + symbols.names.size());
  return headers + symbols.names;
}

} // namespace defsmith::test
