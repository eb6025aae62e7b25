#include "binary/object.h"

#include "binary/file_kind.h"
#include "binary/object_formats.h"

namespace defsmith {
Expected<Object> readObject(StringRef bytes, ObjectParts parts) {
  switch (FileKind kind = identifyFile(bytes)) {
  case FileKind::CoffObject:
    return readCoffObject(bytes, parts);
  case FileKind::Bitcode:
    return readBitcodeObject(bytes, parts);
  case FileKind::LtcgObject:
    return readLtcgObject(bytes);
  case FileKind::ShortImport:
    return readShortImport(bytes);
  default:
    return fail("not a Windows object: it {}", describeFile(kind));
  }
}

Expected<ObjectHeader> readObjectHeader(StringRef bytes) {
  TRY_SET(ObjectHeader header, readObject(bytes, {false, false, false}));
  return header;
}

} // namespace defsmith
