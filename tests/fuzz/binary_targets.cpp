#include "binary/image.h"
#include "binary/import_library.h"
#include "binary/object.h"
#include "fuzz/targets.h"

#include <llvm/Object/COFF.h>

namespace defsmith::fuzz {

void objects(StringRef bytes) {
  Expected<ObjectHeader> header = readObjectHeader(bytes);
  Expected<Object> object = readObject(bytes, {.uses = true});
  bool hasHeader = succeeded(header);
  if (!succeeded(object))
    return;
  require(hasHeader && header->machine == object->machine, "the quick read agrees with the full");
  for (const Definition &definition : object->definitions)
    touch(definition.name);
  for (StringRef name : object->aliases)
    touch(name);
  for (StringRef name : object->references)
    touch(name);

  if (object->role == ObjectRole::Opaque) {
    for (StringRef name : namesInLtcgObject(bytes))
      touch(name);
  } else if (!object->isBitcode && !object->references.empty()) {
    Expected<bool> calls = callsFunction(bytes, object->references.back());
    succeeded(calls);
    llvm::StringSet<> names;
    names.insert(object->references.begin(), object->references.end());
    for (const auto &[name, place] : findUses(bytes, names))
      touch(place.file);
  }
}

void ltcgSections(StringRef bytes) {
  // The anonymous header, for x86, and then a COFF header with this one section.
  std::string object("\0\0\xFF\xFF\1\0\x4C\1\0\0\0\0", 12);
  object.append(llvm::COFF::ClGlObjMagic, sizeof(llvm::COFF::ClGlObjMagic)).append(4, '\0');
  llvm::object::coff_file_header header{};
  llvm::object::coff_section section{".cil$gl"};
  header.NumberOfSections = 1;
  section.SizeOfRawData = bytes.size();
  section.PointerToRawData = sizeof(header) + sizeof(section);
  object.append(reinterpret_cast<const char *>(&header), sizeof(header));
  object.append(reinterpret_cast<const char *>(&section), sizeof(section));
  objects(object + bytes.str());
}

void archives(StringRef bytes) {
  // A thin archive would open whatever files its bytes name.
  if (identifyFile(bytes) != FileKind::Archive || bytes.starts_with("!<thin>"))
    return;
  indexHasName(bytes, [](StringRef name) {
    touch(name);
    return false;
  });
  Expected<Archive> archive = readArchive(bytes, "fuzz.lib");
  if (!succeeded(archive))
    return;
  if (archive->index)
    llvm::consumeError(forEachName(*archive->index, [&](StringRef name, uint32_t member) {
      touch(name);
      require(member < archive->members.size(), "the index points to members");
    }));
  for (const ArchiveMember &member : archive->members) {
    touch(member.bytes);
    if (isObject(member.kind))
      objects(member.bytes);
  }
  Expected<ExportTable> imports = readImportLibrary(*archive, "fuzz.lib");
  succeeded(imports);
}

void images(StringRef bytes) {
  if (identifyFile(bytes) != FileKind::Image)
    return;
  Expected<Image> image = readImage(bytes, "fuzz.dll");
  if (succeeded(image))
    runtimeOf(*image);
}

} // namespace defsmith::fuzz
