#include "binary/input_file.h"

#include "binary/object_formats.h"
#include "support/parallel.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// Linux allows a process 65,530 mappings. Each call gets this many, and copies the rest.
constexpr size_t mostMappedFiles = 12'000;

// Members that use no C++ library say little of the runtime, so a few are asked.
constexpr size_t membersToSample = 4;

void learnBuild(const ObjectHeader &header, InputFile &file) {
  if (file.machine == Machine::Unknown)
    file.machine = header.machine;
  if (!file.runtime.isEnforced && !header.directives.runtime.library.empty())
    file.runtime = header.directives.runtime;
}

Error readAllMembers(InputFile &file) {
  ArrayRef<ArchiveMember> members = file.archive->members;
  file.archive->objects.resize(members.size());
  for (size_t i = 0; i < members.size(); ++i) {
    if (!isObject(members[i].kind))
      continue;
    TRY_SET(file.archive->objects[i], inFile(file.nameOf(i), readObject(members[i].bytes)));
    learnBuild(file.archive->objects[i], file);
  }
  return Error::success();
}

Error openObject(InputFile &file) {
  file.archive->members = {{.bytes = file.archive->bytes->getBuffer(), .kind = file.kind}};
  TRY(readAllMembers(file));
  ObjectRole role = file.archive->objects.front().role;
  bool isOwnCode = role == ObjectRole::Ordinary || role == ObjectRole::Opaque;
  file.contents = isOwnCode ? Contents::Objects : Contents::NoSymbols;
  return Error::success();
}

// cl.exe writes its directives first, and Clang last.
Expected<ObjectHeader> sampleHeader(StringRef bytes) {
  TRY_SET(ObjectHeader start,
          readObject(bytes,
                     {.external = false, .internal = false, .references = false, .sections = 16}));
  return start.directives.runtime.library.empty() ? readObjectHeader(bytes) : start;
}

// Reads the first members' headers, or all of them in an archive that holds imports.
Error sampleMembers(InputFile &file) {
  ArrayRef<ArchiveMember> members = file.archive->members;
  auto markImport = [&](size_t member) {
    file.archive->isImport.resize(members.size());
    file.archive->isImport[member] = true;
  };
  for (size_t i = 0; i < members.size(); ++i)
    if (members[i].kind == FileKind::ShortImport)
      markImport(i);

  for (size_t i = 0, sampled = 0; i < members.size(); ++i) {
    bool knowsEnough = file.runtime.isEnforced || sampled >= membersToSample;
    if (knowsEnough && file.archive->isImport.empty())
      break;
    if (!isObject(members[i].kind))
      continue;
    ++sampled;
    TRY_SET(ObjectHeader header, inFile(file.nameOf(i), sampleHeader(members[i].bytes)));
    learnBuild(header, file);
    // An object for no machine only makes one name an alias of another, as import libraries do.
    if (header.role == ObjectRole::ImportStub ||
        (header.machine == Machine::Unknown && !file.archive->isImport.empty()))
      markImport(i);
  }
  return Error::success();
}

// An archive may hold other things too, but not under an object's name.
bool isUnreadableObject(const ArchiveMember &member) {
  bool isUnknown = member.kind == FileKind::Other || member.kind == FileKind::Empty ||
                   member.kind == FileKind::Text;
  StringRef name = member.name;
  return member.kind == FileKind::Elf || member.kind == FileKind::MachO ||
         (isUnknown && (name.ends_with_insensitive(".obj") || name.ends_with(".o")));
}

Error openArchive(InputFile &file) {
  TRY_SET(static_cast<Archive &>(*file.archive),
          inFile(file.path, readArchive(file.archive->bytes->getBuffer(), file.path)));
  ArrayRef<ArchiveMember> members = file.archive->members;
  if (const auto *member = llvm::find_if(members, isUnreadableObject); member != members.end()) {
    bool isOfWindows =
        member->kind != FileKind::Elf && member->kind != FileKind::MachO &&
        llvm::any_of(members, [](const ArchiveMember &other) { return isObject(other.kind); });
    return isOfWindows ? fail("{}: damaged: it {}", file.nameOf(member - members.begin()),
                              describeFile(member->kind))
                       : Error::success();
  }
  TRY(sampleMembers(file));
  // Only reading a /GL member shows whether it can be read.
  if (!file.archive->index || file.hasLtcgCode())
    TRY(readAllMembers(file));

  bool hasOwnCode = llvm::any_of(llvm::seq(members.size()), [&](size_t i) {
    return isObject(members[i].kind) && !file.memberIsImport(i);
  });
  file.contents = hasOwnCode                        ? Contents::Objects
                  : !file.archive->isImport.empty() ? Contents::ImportLibrary
                                                    : Contents::NoSymbols;
  return Error::success();
}

Error openImage(InputFile &file) {
  TRY_SET(file.image, inFile(file.path, readImage(file.archive->bytes->getBuffer(), file.path)));
  file.contents = Contents::Image;
  file.machine = file.image->table.machine;
  file.runtime = runtimeOf(*file.image);
  return Error::success();
}

Error open(InputFile &file, bool mayMap) {
  // A folder also holds large files of other kinds, such as PDBs, which are not worth a copy.
  if (!mayMap) {
    TRY_SET(std::string start, readFileStart(file.path, bytesToIdentify));
    file.kind = identifyFile(start);
    if (!isObject(file.kind) && file.kind != FileKind::Archive && file.kind != FileKind::Image)
      return Error::success();
  }
  TRY_SET(file.archive->bytes, mayMap ? mapFile(file.path) : copyFile(file.path));
  file.kind = identifyFile(file.archive->bytes->getBuffer());
  if (isObject(file.kind))
    return openObject(file);
  if (file.kind == FileKind::Archive)
    return openArchive(file);
  if (file.kind == FileKind::Resource)
    file.contents = Contents::NoSymbols;
  Error error = file.kind == FileKind::Image ? openImage(file) : Error::success();
  // Windows cannot replace a DLL that is mapped.
  file.archive->bytes.reset();
  return error;
}

} // namespace

ObjectRef InputFile::refOf(size_t member) const {
  StringRef name = archive->members[member].name;
  return {path, llvm::sys::path::filename(name, llvm::sys::path::Style::windows).str()};
}

Error InputFile::forEachName(llvm::function_ref<void(StringRef, uint32_t)> visit) const {
  if (archive->index)
    return inFile(path, defsmith::forEachName(*archive->index, visit));
  for (auto [member, object] : llvm::enumerate(archive->objects)) {
    for (const Definition &definition : object.definitions)
      if (definition.linkage != Linkage::Internal)
        visit(definition.name, member);
    // A librarian puts these in the index too.
    for (StringRef alias : isLooseObject() ? ArrayRef<StringRef>() : ArrayRef(object.aliases))
      visit(alias, member);
  }
  return Error::success();
}

Expected<std::vector<InputFile>> openInputFiles(ArrayRef<InputPath> paths) {
  std::vector<InputFile> files(paths.size());
  TRY(forEachInParallel(paths.size(), "Opening files", [&](size_t i) {
    static_cast<InputPath &>(files[i]) = paths[i];
    return open(files[i], /*mayMap=*/i < mostMappedFiles);
  }));
  return files;
}

Expected<InputFile> archiveOf(StringRef path, ArrayRef<std::string> objects) {
  InputFile library{{path.str()}, FileKind::Archive, Contents::Objects};
  LoadedArchive &archive = *library.archive;
  // A librarian puts the last object first, which decides between two that define one name.
  for (const std::string &object : llvm::reverse(objects)) {
    TRY_SET(archive.thinMembers.emplace_back(), copyFile(object));
    StringRef bytes = archive.thinMembers.back()->getBuffer();
    if (identifyFile(bytes) != FileKind::Archive) {
      archive.members.push_back({object, bytes, identifyFile(bytes)});
      continue;
    }
    TRY_SET(Archive merged, inFile(object, readArchive(bytes, object)));
    llvm::append_range(archive.members, merged.members);
    std::ranges::move(merged.thinMembers, std::back_inserter(archive.thinMembers));
  }
  TRY(readAllMembers(library));
  return library;
}

InputFile importLibraryOf(StringRef path, ArrayRef<Export> exports) {
  InputFile library{{path.str()}, FileKind::Archive, Contents::ImportLibrary};
  LoadedArchive &archive = *library.archive;
  for (const Export &entry : exports) {
    if (entry.isPrivate)
      continue;
    archive.members.push_back({.kind = FileKind::ShortImport});
    archive.isImport.push_back(true);
    archive.objects.push_back(shortImportOf(entry));
  }
  return library;
}

std::string whyNotAnInput(const InputFile &file) {
  auto member = llvm::find_if(file.archive->members, isUnreadableObject);
  if (member == file.archive->members.end())
    return describeFile(file.kind).str();
  return fmt::format("holds {}, which {}", member->name, describeFile(member->kind));
}

} // namespace defsmith
