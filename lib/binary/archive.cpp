#include "binary/archive.h"

#include "binary/bytes.h"
#include "support/limits.h"
#include "support/path.h"

#include <llvm/Object/Archive.h>
#include <llvm/Support/FileSystem.h>

namespace defsmith {
namespace {

using Reader = llvm::object::Archive;
using MemberByOffset = llvm::DenseMap<uint64_t, uint32_t>;
using llvm::support::ubig32_t;
using llvm::support::ulittle16_t;
using llvm::support::ulittle32_t;

constexpr size_t headerBytes = 60;

// BSD's `#1/N` puts a name of N bytes after the header, which LLVM reads without looking for the
// end.
Error checkLongName(StringRef member) {
  StringRef field = member.take_front(16);
  uint64_t length = 0;
  if (field.consume_front("#1/") && !field.consumeInteger(10, length))
    return readArray<char>(member, headerBytes, length, "a member's name").takeError();
  return Error::success();
}

Error addMember(const Reader::Child &child, StringRef path, Archive &archive) {
  TRY(checkLongName(child.getParent()->getData().substr(child.getChildOffset())));
  TRY_SET(StringRef name, orDamaged(child.getName()));
  ArchiveMember member{name.str()};
  if (child.getParent()->isThin()) {
    std::string memberPath = joinPath(parentOf(path), name);
    // A pipe or a device might never end.
    if (pathExists(memberPath) && !llvm::sys::fs::is_regular_file(memberPath))
      return fail("member {} is not a regular file", name);
    TRY_SET(FileBytes file, mapFile(memberPath));
    member.bytes = archive.thinMembers.emplace_back(std::move(file))->getBuffer();
  } else {
    TRY_SET(member.bytes, orDamaged(child.getBuffer()));
    // LLVM takes a member's size on trust until it steps to the next.
    if (member.bytes.end() > child.getParent()->getData().end())
      return fail("cut short: member {} runs past the end", name);
  }
  member.kind = identifyFile(member.bytes);
  archive.members.push_back(std::move(member));
  return Error::success();
}

Expected<MemberByOffset> readMembers(const Reader &reader, StringRef path, Archive &archive) {
  MemberByOffset numbers;
  Error stepError = Error::success();
  for (const Reader::Child &child : reader.children(stepError)) {
    numbers[child.getChildOffset()] = archive.members.size();
    if (Error error = addMember(child, path, archive))
      return llvm::joinErrors(std::move(error), std::move(stepError));
  }
  if (stepError)
    return damaged(std::move(stepError));
  return numbers;
}

// This is what shows an archive that was cut exactly between two members.
template <typename Offset>
Expected<std::vector<uint32_t>> membersAt(ArrayRef<Offset> offsets, const MemberByOffset &numbers) {
  std::vector<uint32_t> members;
  members.reserve(offsets.size());
  for (uint32_t offset : offsets) {
    auto found = numbers.find(offset);
    if (found == numbers.end())
      return fail("cut short or damaged: the index lists a member at byte {}, and none is there",
                  offset);
    members.push_back(found->second);
  }
  return members;
}

// LLVM's own walk over an index checks no bounds, and builds a member to say which one it is.
Expected<ArchiveIndex> readGnuIndex(StringRef table, const MemberByOffset &numbers) {
  TRY_SET(const auto *count, readRecord<ubig32_t>(table, 0, "the index"));
  TRY_SET(auto offsets, readArray<ubig32_t>(table, 4, *count, "the index"));
  TRY_SET(std::vector<uint32_t> members, membersAt(offsets, numbers));
  return ArchiveIndex{table.substr(4 + 4 * offsets.size()), std::move(members)};
}

Expected<ArchiveIndex> readMicrosoftIndex(StringRef table, const MemberByOffset &numbers) {
  TRY_SET(const auto *memberCount, readRecord<ulittle32_t>(table, 0, "the index"));
  TRY_SET(auto offsets, readArray<ulittle32_t>(table, 4, *memberCount, "the index"));
  TRY_SET(std::vector<uint32_t> listed, membersAt(offsets, numbers));
  table = table.substr(4 + 4 * offsets.size());
  TRY_SET(const auto *nameCount, readRecord<ulittle32_t>(table, 0, "the index"));
  TRY_SET(auto positions, readArray<ulittle16_t>(table, 4, *nameCount, "the index"));

  ArchiveIndex index{table.substr(4 + 2 * positions.size())};
  index.members.reserve(positions.size());
  for (uint16_t position : positions) {
    if (position == 0 || position > listed.size())
      return fail("damaged: the index refers to member {} of {}", position, listed.size());
    index.members.push_back(listed[position - 1]);
  }
  return index;
}

// Stops at a name that has no end, or is too long.
std::vector<uint32_t> lengthsOfNames(const ArchiveIndex &index) {
  std::vector<uint32_t> lengths;
  lengths.reserve(index.members.size());
  for (StringRef rest = index.names; lengths.size() < index.members.size();) {
    size_t length = rest.find('\0');
    if (length > limits::nameBytes)
      break;
    lengths.push_back(length);
    rest = rest.drop_front(length + 1);
  }
  return lengths;
}

} // namespace

Expected<Archive> readArchive(StringRef bytes, StringRef path) {
  TRY(checkLongName(bytes.substr(StringRef(llvm::object::ArchiveMagic).size())));
  TRY_SET(std::unique_ptr<Reader> reader, orDamaged(Reader::create({bytes, path})));
  Archive archive;
  TRY_SET(MemberByOffset numbers, readMembers(*reader, path, archive));

  StringRef table = reader->getSymbolTable();
  if (table.end() > bytes.end())
    return fail("cut short: the index runs past the end");
  if (reader->hasSymbolTable() && reader->kind() == Reader::K_COFF) {
    TRY_SET(archive.index, readMicrosoftIndex(table, numbers));
  } else if (reader->hasSymbolTable() && reader->kind() == Reader::K_GNU) {
    TRY_SET(archive.index, readGnuIndex(table, numbers));
  }
  // ARM64EC names are in an index of their own, with their marks on.
  if (reader->getNumberOfECSymbols() > 0)
    archive.index.reset();
  return archive;
}

bool indexHasName(StringRef bytes, llvm::function_ref<bool(StringRef)> test) {
  // Every librarian writes an index in GNU's form as the first member. Microsoft's adds a second.
  constexpr size_t sizeField = 48;
  uint64_t size = 0;
  StringRef member = bytes.substr(StringRef(llvm::object::ArchiveMagic).size());
  if (identifyFile(bytes) != FileKind::Archive || !member.starts_with("/ ") ||
      member.substr(sizeField).consumeInteger(10, size))
    return false;
  StringRef table = member.substr(headerBytes, size);
  auto count = llvm::expectedToOptional(readRecord<ubig32_t>(table, 0, "the index"));
  for (StringRef rest = count ? table.substr(4 + 4 * uint64_t{**count}) : ""; !rest.empty();) {
    auto [name, others] = rest.split('\0');
    if (test(name))
      return true;
    rest = others;
  }
  return false;
}

Error forEachName(const ArchiveIndex &index, llvm::function_ref<void(StringRef, uint32_t)> visit) {
  std::vector<uint32_t> &lengths = index.lengths->ofNames;
  std::call_once(index.lengths->measured, [&] { lengths = lengthsOfNames(index); });
  StringRef rest = index.names;
  for (auto [length, member] : llvm::zip_first(lengths, index.members)) {
    visit(rest.take_front(length), member);
    rest = rest.drop_front(length + 1);
  }
  return lengths.size() == index.members.size() ? Error::success()
                                                : readName(rest, "the index").takeError();
}

} // namespace defsmith
