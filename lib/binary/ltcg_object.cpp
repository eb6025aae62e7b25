// Objects compiled with /GL. The format is not published. In the files that MSVC 2015 and 2017
// write, a 32-byte header gives the machine and the size of the rest; the rest is laid out like a
// COFF object, and its section .cil$gl holds the global names as zero-terminated strings.

#include "binary/bytes.h"
#include "binary/object_formats.h"
#include "symbol/demangle.h"

#include <llvm/Object/COFF.h>

namespace defsmith {
namespace {

using llvm::support::ulittle16_t;
using llvm::support::ulittle32_t;

struct AnonymousHeader {
  ulittle16_t signature[2];
  ulittle16_t version;
  ulittle16_t machine;
  ulittle32_t timeStamp;
  char classId[16];
  ulittle32_t sizeOfData;
};

// The whole file if it is laid out in some other way.
StringRef globalsSection(StringRef bytes) {
  using llvm::object::coff_file_header;
  using llvm::object::coff_section;
  StringRef inner = bytes.substr(sizeof(AnonymousHeader));
  auto header = llvm::expectedToOptional(readRecord<coff_file_header>(inner, 0, ""));
  if (!header)
    return inner;
  auto sections = llvm::expectedToOptional(
      readArray<coff_section>(inner, sizeof(coff_file_header), (*header)->NumberOfSections, ""));
  for (const coff_section &section : sections.value_or(ArrayRef<coff_section>()))
    if (StringRef(section.Name, sizeof(section.Name)).starts_with(".cil$gl"))
      return inner.substr(section.PointerToRawData, section.SizeOfRawData);
  return inner;
}

bool isNameCharacter(char c) { return llvm::isAlnum(c) || StringRef("_?@$<>-").contains(c); }

// A binary field comes before each name, and its last bytes can look like letters.
StringRef nameAtEndOf(StringRef run) {
  constexpr size_t strayBytes = 4;
  for (size_t at = run.find('?'); at <= strayBytes; at = run.find('?', at + 1))
    if (mangledLength(run.substr(at)) == run.size() - at)
      return run.substr(at);
  return run;
}

} // namespace

Expected<Object> readLtcgObject(StringRef bytes) {
  TRY_SET(const auto *header, readRecord<AnonymousHeader>(bytes, 0, "the header"));
  TRY(readArray<char>(bytes, sizeof(*header), header->sizeOfData, "the /GL data").takeError());
  Object object;
  object.machine = machineFromCoff(header->machine);
  object.role = ObjectRole::Opaque;
  return object;
}

std::vector<StringRef> namesInLtcgObject(StringRef bytes) {
  StringRef globals = globalsSection(bytes);
  std::vector<StringRef> names;
  size_t start = 0;
  for (size_t i = 0; i < globals.size(); ++i) {
    if (isNameCharacter(globals[i]))
      continue;
    if (globals[i] == '\0' && i - start > 1)
      names.push_back(nameAtEndOf(globals.slice(start, i)));
    start = i + 1;
  }
  return names;
}

} // namespace defsmith
