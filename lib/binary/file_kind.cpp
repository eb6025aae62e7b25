#include "binary/file_kind.h"

#include "symbol/machine.h"

#include <llvm/BinaryFormat/COFF.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/Endian.h>

namespace defsmith {
namespace {

using llvm::support::endian::read16le;
using llvm::support::endian::read32le;

// Three kinds share the signature 00 00 FF FF and differ in the version that follows.
FileKind identifyAnonymousObject(StringRef bytes) {
  if (bytes.size() < 6 || read16le(bytes.data() + 4) == 0)
    return FileKind::ShortImport;
  StringRef classId = bytes.substr(12, 16);
  if (StringRef(llvm::COFF::BigObjMagic, 16).starts_with(classId))
    return FileKind::CoffObject;
  return StringRef(llvm::COFF::ClGlObjMagic, 16).starts_with(classId) ? FileKind::LtcgObject
                                                                      : FileKind::Other;
}

// A plain object has no signature, only a machine and then no optional header.
bool isPlainObject(StringRef bytes) {
  if (bytes.size() < 2 || bytes.substr(16, 2).find_first_not_of('\0') != StringRef::npos)
    return false;
  uint16_t machine = read16le(bytes.data());
  if (machine == llvm::COFF::IMAGE_FILE_MACHINE_UNKNOWN)
    return bytes.substr(llvm::COFF::Header16Size).starts_with(".");
  return machineFromCoff(machine) != Machine::Unknown;
}

bool isImage(StringRef bytes) {
  // Text can start with MZ too, but has no zero bytes.
  return bytes.starts_with("MZ") && (bytes.size() < 4 || bytes.take_front(64).contains('\0'));
}

// Such as a .fon font. It starts as a DLL does, and has its own signature where that has "PE".
bool isOf16BitWindows(StringRef bytes) {
  constexpr size_t signatureField = 0x3C;
  if (bytes.size() < signatureField + 4)
    return false;
  StringRef signature = bytes.substr(read32le(bytes.data() + signatureField), 2);
  return signature == "NE" || signature == "LE";
}

} // namespace

FileKind identifyFile(StringRef bytes) {
  if (bytes.empty())
    return FileKind::Empty;
  if (bytes.starts_with(StringRef("\0\0\xFF\xFF", 4)))
    return identifyAnonymousObject(bytes);
  if (bytes.starts_with("!<ar") || bytes.starts_with("!<th"))
    return FileKind::Archive;
  if (bytes.starts_with("\177ELF"))
    return FileKind::Elf;
  if (bytes.starts_with("\xCF\xFA\xED\xFE") || bytes.starts_with("\xCE\xFA\xED\xFE"))
    return FileKind::MachO;
  llvm::file_magic magic = llvm::identify_magic(bytes);
  if (magic == llvm::file_magic::bitcode)
    return FileKind::Bitcode;
  if (magic == llvm::file_magic::windows_resource)
    return FileKind::Resource;
  if (isImage(bytes))
    return isOf16BitWindows(bytes) ? FileKind::Other : FileKind::Image;
  if (isPlainObject(bytes))
    return FileKind::CoffObject;
  // UTF-16 has zero bytes, but never three in a row. decodeText refuses what passes here wrongly.
  bool isText = !bytes.take_front(bytesToIdentify).contains(StringRef("\0\0\0", 3));
  return isText ? FileKind::Text : FileKind::Other;
}

StringRef describeFile(FileKind kind) {
  switch (kind) {
  case FileKind::CoffObject:
  case FileKind::LtcgObject:
  case FileKind::Bitcode:
    return "is an object file";
  case FileKind::ShortImport:
    return "is a single member of an import library";
  case FileKind::Archive:
    return "is an archive";
  case FileKind::Image:
    return "is a DLL or an EXE";
  case FileKind::Resource:
    return "is a compiled resource file";
  case FileKind::Elf:
    return "is an ELF file, built for Linux and not for Windows";
  case FileKind::MachO:
    return "is a Mach-O file, built for macOS and not for Windows";
  case FileKind::Empty:
    return "is empty";
  case FileKind::Text:
    return "is text";
  case FileKind::Other:
    break;
  }
  return "is of no known format";
}

} // namespace defsmith
