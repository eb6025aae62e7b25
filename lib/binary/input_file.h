// One file of a build, opened far enough to know what it is and what it was built for.

#pragma once

#include "binary/archive.h"
#include "binary/image.h"
#include "binary/object.h"

namespace defsmith {

/// A loose object, or a member of an archive.
struct ObjectRef {
  std::string file;
  /// Without its folder; empty for a loose object.
  std::string member;

  /// `a.obj` or `a.lib(a.obj)`, as linkers print it.
  std::string text() const { return member.empty() ? file : fmt::format("{}({})", file, member); }
  auto operator<=>(const ObjectRef &) const = default;
};

enum class Contents {
  /// An object, or an archive of them.
  Objects,
  ImportLibrary,
  Image,
  /// An .exp or a resource: a linker takes it, but it defines nothing to export.
  NoSymbols,
  NotForWindows,
};

/// A path, and how the user came to give it.
struct InputPath {
  std::string path;
  /// The folder that it was found in; empty if it was named.
  std::string folder;
  bool isWholeArchive = false;
};

/// What has been read of a file. A loose object is held as an archive of one member.
struct LoadedArchive : Archive {
  FileBytes bytes;
  /// For each member, whether it stands for an import. Empty if none does.
  std::vector<bool> isImport;
  /// Each member's symbols, if there is no index to search instead, or a member has /GL code.
  std::vector<Object> objects;
};

/// Copies share the file's bytes, so the links of a build can each have the same library.
struct InputFile : InputPath {
  FileKind kind = FileKind::Other;
  Contents contents = Contents::NotForWindows;
  Machine machine = Machine::Unknown;
  Runtime runtime;

  std::shared_ptr<LoadedArchive> archive = std::make_shared<LoadedArchive>();
  std::optional<Image> image;

  bool isLooseObject() const { return isObject(kind); }
  /// A link takes all of it, needed or not.
  bool isAlwaysLinked() const { return isLooseObject() || isWholeArchive; }
  bool memberIsImport(size_t member) const {
    return !archive->isImport.empty() && archive->isImport[member];
  }

  /// Calls `visit` with each external name that the file defines, and its member's number.
  Error forEachName(llvm::function_ref<void(StringRef, uint32_t)> visit) const;

  ObjectRef refOf(size_t member) const;
  std::string nameOf(size_t member) const { return refOf(member).text(); }
  /// Whether any member was compiled with /GL.
  bool hasLtcgCode() const {
    return llvm::any_of(archive->members,
                        [](auto &one) { return one.kind == FileKind::LtcgObject; });
  }
  bool memberIsOpaque(size_t member) const {
    return !archive->objects.empty() && archive->objects[member].role == ObjectRole::Opaque;
  }
  /// The first member whose /GL code cannot be read; null if there is none.
  const Object *opaqueMember() const {
    auto found = std::ranges::find(archive->objects, ObjectRole::Opaque, &Object::role);
    return found == archive->objects.end() ? nullptr : &*found;
  }
};

/// Opens the files in parallel. Only a file that is of a Windows kind and damaged is an error.
Expected<std::vector<InputFile>> openInputFiles(ArrayRef<InputPath> paths);

/// The static library that lib.exe would make of some objects and libraries, for one that is yet to
/// build.
Expected<InputFile> archiveOf(StringRef path, ArrayRef<std::string> objects);

/// The import library that a link would write for these exports, each of which has its `symbol`.
InputFile importLibraryOf(StringRef path, ArrayRef<Export> exports);

/// "is an ELF file, ...", for a file that is NotForWindows.
std::string whyNotAnInput(const InputFile &file);

} // namespace defsmith
