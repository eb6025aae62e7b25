// make_tree FOLDER OBJECTS: writes a Bazel-shaped build tree of that many objects, 400 names each,
// in 0.3 as many archives; the DLL's argument file; and app.obj, which needs 200 of the names, 20
// with another signature. exports.def lists 12 names of each object, and client.obj needs 200 that
// it does not. Objects are written directly, as compiling them would take hours.

#include "support/parallel.h"
#include "support/path.h"
#include "support/write_file.h"

#include <llvm/BinaryFormat/COFF.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Support/EndianStream.h>

namespace defsmith {
namespace {

namespace coff = llvm::COFF;
constexpr size_t namesPerObject = 400;

// As in a Debug build by MSVC, names are some 150 bytes long, and mostly
// instances of standard templates. Every fifth name is a method of the library's own.
std::string nameOf(size_t object, size_t index, StringRef qualifier = "QEAA") {
  constexpr StringRef methods[] = {"Compute", "Run",  "Clear", "DebugString",
                                   "Init",    "size", "Reset"};
  std::string type = fmt::format("Kernel{}_{}@ops{}@tensorflow@@", object, index / 35, object % 97);
  std::string text = "V?$basic_string@DU?$char_traits@D@std@@V?$allocator@D@2@@std@@";
  if (index % 5 == 0)
    return fmt::format("?{}@{}{}XAEB{}_J@Z", methods[index / 5 % 7], type, qualifier, text);
  std::string owner =
      fmt::format("?$_Compressed_pair@V?$allocator@U?$pair@$$CB{}V{}@std@@@std@@$0{:c}@@std@@",
                  text, type, static_cast<char>('B' + index % 35 / 5));
  constexpr StringRef members[] = {"??0", "??1", "?_Get_first@", "?_Destroy_range@"};
  return fmt::format("{}{}QEAA{}XZ", members[index % 5 - 1], owner, index % 5 < 3 ? "@" : "X");
}

// Each defined name has a COMDAT of its own, as with /Gy.
std::string coffObject(ArrayRef<std::string> defined, ArrayRef<std::string> needed) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::support::endian::Writer out(stream, llvm::endianness::little);
  uint32_t code = coff::Header16Size + coff::SectionSize * defined.size();
  out.write<uint16_t>({coff::IMAGE_FILE_MACHINE_AMD64, static_cast<uint16_t>(defined.size())});
  out.write<uint32_t>({0, code + 1, static_cast<uint32_t>(3 * defined.size() + needed.size()), 0});
  for (size_t i = 0; i < defined.size(); ++i) {
    stream << ".text$mn";
    out.write<uint32_t>({0, 0, 1, code, 0, 0, 0,
                         coff::IMAGE_SCN_CNT_CODE | coff::IMAGE_SCN_LNK_COMDAT |
                             coff::IMAGE_SCN_MEM_EXECUTE | coff::IMAGE_SCN_MEM_READ});
  }
  stream << '\xC3';

  std::string names;
  auto external = [&](const std::string &name, uint16_t section) {
    out.write<uint32_t>({0, static_cast<uint32_t>(4 + names.size()), 0});
    out.write<uint16_t>({section, 0x20, coff::IMAGE_SYM_CLASS_EXTERNAL});
    names += name + '\0';
  };
  for (size_t i = 0; i < defined.size(); ++i) {
    stream << ".text$mn";
    out.write<uint16_t>(
        {0, 0, static_cast<uint16_t>(i + 1), 0, 0x100 | coff::IMAGE_SYM_CLASS_STATIC});
    uint16_t selection =
        i % 5 == 0 ? coff::IMAGE_COMDAT_SELECT_NODUPLICATES : coff::IMAGE_COMDAT_SELECT_ANY;
    out.write<uint16_t>({1, 0, 0, 0, 0, 0, 0, selection, 0});
    external(defined[i], i + 1);
  }
  for (const std::string &name : needed)
    external(name, 0);
  out.write<uint32_t>(4 + names.size());
  return bytes + names;
}

std::string archivePath(size_t archive) {
  return fmt::format("bazel-out/x64_windows-opt/bin/tensorflow/pkg{}/lib{}.lib", archive / 10,
                     archive);
}

Error writeArchive(StringRef root, size_t archive, size_t archives, size_t objects) {
  std::vector<std::pair<std::string, std::string>> files;
  for (size_t object = archive; object < objects; object += archives) {
    std::vector<std::string> names(namesPerObject);
    for (size_t index = 0; index < namesPerObject; ++index)
      names[index] = nameOf(object, index);
    files.emplace_back(fmt::format("o{}.obj", object), coffObject(names, {}));
  }
  std::vector<llvm::NewArchiveMember> members;
  members.reserve(files.size());
  for (const auto &[name, bytes] : files)
    members.emplace_back(llvm::MemoryBufferRef(bytes, name));
  TRY_SET(auto buffer, llvm::writeArchiveToBuffer(members, llvm::SymtabWritingMode::NormalSymtab,
                                                  llvm::object::Archive::K_COFF, true, false));
  return replaceFile(joinPath(root, archivePath(archive)), buffer->getBuffer());
}

Error makeTree(StringRef root, size_t objects) {
  size_t archives = objects * 3 / 10;
  TRY(forEachInParallel(archives, "Writing archives",
                        [&](size_t i) { return writeArchive(root, i, archives, objects); }));
  std::string arguments = "/DLL\n/NOENTRY\n/OUT:bazel-out/x64_windows-opt/bin/big.dll\n";
  for (size_t i = 0; i < archives; ++i)
    arguments += (i % 3 == 0 ? "/WHOLEARCHIVE:" : "") + archivePath(i) + "\n";
  TRY(replaceFile(joinPath(root, "bazel-out/x64_windows-opt/bin/big.dll-2.params"), arguments));

  std::string list = "EXPORTS\n";
  for (size_t i = 0; i < objects * 12; ++i)
    list += "\t" + nameOf(i / 12, i % 12 * 5) + "\n";
  TRY(replaceFile(joinPath(root, "exports.def"), list));
  std::vector<std::string> unlisted(200);
  for (size_t i = 0; i < unlisted.size(); ++i)
    unlisted[i] = nameOf(i * objects / 200, namesPerObject - 5);
  TRY(replaceFile(joinPath(root, "client.obj"), coffObject({"start"}, unlisted)));

  std::vector<std::string> needed{"memcpy", "__imp_GetLastError", "??2@YAPEAX_K@Z"};
  for (size_t i = 0; i < 200; ++i)
    needed.push_back(
        nameOf(i * objects / 200, i * 5 % namesPerObject, i % 10 == 0 ? "QEBA" : "QEAA"));
  return replaceFile(joinPath(root, "app.obj"), coffObject({"start"}, needed));
}

} // namespace
} // namespace defsmith

int main(int argc, char **argv) {
  size_t objects = 0;
  if (argc != 3 || llvm::StringRef(argv[2]).getAsInteger(10, objects) || objects < 10) {
    llvm::errs() << "usage: make_tree FOLDER OBJECTS\n";
    return 2;
  }
  llvm::ExitOnError()(defsmith::makeTree(argv[1], objects));
}
