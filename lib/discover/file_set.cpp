#include "discover/file_set.h"

#include "binary/import_library.h"
#include "buildtree/bazel_link.h"
#include "buildtree/tlog.h"
#include "support/path.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

using FileId = llvm::sys::fs::UniqueID;

FileId idOf(StringRef path) {
  FileId id(0, 0);
  (void)llvm::sys::fs::getUniqueID(path, id);
  return id;
}

bool isNamedLikeAnInput(StringRef path) {
  return llvm::is_contained<StringRef>({".obj", ".o", ".lib", ".a", ".lo"},
                                       llvm::sys::path::extension(path).lower());
}

// A rule must write each of its outputs, so one that has nothing to say writes an empty file.
bool isBazelPlaceholder(StringRef path) {
  uint64_t size = 1;
  return isNamedLikeAnInput(path) && !llvm::sys::fs::file_size(path, size) && size == 0 &&
         isBazelOutput(path);
}

// CMake compiles a small program there, to learn which compiler it has.
bool isCompilerProbe(StringRef folder) {
  return fileNameOf(folder).starts_with("CompilerId") &&
         fileNameOf(parentOf(parentOf(folder))) == "CMakeFiles";
}

class PathCollector {
public:
  PathCollector(Role role, Diagnostics &diagnostics) : role(role), diagnostics(diagnostics) {}

  Error addValue(StringRef value) {
    if (value.starts_with("@") && !pathExists(value))
      return addArgumentFile(value.drop_front());
    TRY_SET(std::vector<std::string> matches, expandWildcards(value));
    for (const std::string &path : matches) {
      if (isFolder(path)) {
        TRY(addProjectFolder(path));
        continue;
      }
      if (isTlog(path)) {
        TRY(addTlog(path));
        continue;
      }
      TRY_SET(std::string start, readFileStart(path, bytesToIdentify));
      if (identifyFile(start) == FileKind::Text)
        TRY(addArgumentFile(path));
      else
        add({path});
    }
    return Error::success();
  }

  Error addLink(LinkCommand link) {
    for (const LinkInput &input : link.inputs) {
      if (isFolder(input.path))
        TRY(addFolder(input.path));
      else
        add({.path = input.path, .isWholeArchive = input.isWholeArchive});
    }
    if (!link.hasOptions && link.librariesNotFound.empty())
      return Error::success();
    bool knowsOutput = knownLink && !knownLink->output.empty();
    if (knowsOutput && !link.output.empty() && role == Role::Library)
      return fail(Msg::TwoLinks, knownLink->source, link.source);
    if (!knowsOutput)
      knownLink = std::move(link);
    return Error::success();
  }

  std::vector<InputPath> paths;
  std::vector<std::string> folders;
  std::optional<LinkCommand> knownLink;

private:
  Error addArgumentFile(StringRef path) {
    TRY_SET(LinkCommand link, readLinkCommand(path));
    return addLink(std::move(link));
  }

  // A consumer's link has just failed, and may have left no record.
  Error addTlog(StringRef path) {
    TRY_SET(std::optional<LinkCommand> link, readTlog(path));
    if (link)
      return addLink(std::move(*link));
    diagnostics.note(Msg::TlogHasNoLink, path, role, objectFolderOf(path));
    return addFolder(objectFolderOf(path));
  }

  // MSBuild keeps a record of the link among the objects. For a DLL, that is all there is to know.
  // A consumer's may be older than its objects, and only adds the other libraries.
  Error addProjectFolder(const std::string &folder) {
    std::string tlog = findLinkTlog(folder);
    if (!tlog.empty() && StringRef(folder).rtrim("/\\").ends_with_insensitive(".tlog"))
      return addTlog(tlog);
    bool isConsumer = role == Role::Consumer;
    if (tlog.empty() || knownLink || (!isConsumer && role != Role::Library))
      return addFolder(folder);

    Expected<std::optional<LinkCommand>> record = readTlog(tlog);
    if (!record) {
      diagnostics.note(Msg::TlogUnreadable, folder, messageOf(record.takeError()));
      return addFolder(folder);
    }
    std::optional<LinkCommand> &link = *record;
    if (link && isConsumer) {
      llvm::erase_if(link->inputs, [](const LinkInput &input) {
        return !StringRef(input.path).ends_with_insensitive(".lib");
      });
      TRY(addFolder(folder));
    }
    return link ? addLink(std::move(*link)) : addFolder(folder);
  }

  Error addFolder(const std::string &folder) {
    folders.push_back(folder);
    // Someone who points into Bazel's folder of objects means them, and not their archives.
    bool holdsArchives = !hasPathPart(realPath(folder), "_objs");
    TRY_SET(std::vector<std::string> files, filesBelow(folder, [&](StringRef below) {
              return isBazelClutter(below) || isCompilerProbe(below) ||
                     (holdsArchives && isArchivedObjectFolder(below));
            }));
    for (std::string &file : files)
      if (!isBazelPlaceholder(file))
        add({.path = std::move(file), .folder = folder});
    return Error::success();
  }

  void add(InputPath path) {
    auto [known, isNew] = positions.try_emplace(idOf(path.path), paths.size());
    if (isNew) {
      paths.push_back(std::move(path));
      return;
    }
    InputPath &first = paths[known->second];
    first.isWholeArchive |= path.isWholeArchive;
    if (path.folder.empty())
      first.folder.clear();
  }

  Role role;
  Diagnostics &diagnostics;
  std::map<FileId, size_t> positions;
};

Error checkFolders(const FileSet &set, ArrayRef<std::string> folders) {
  for (const std::string &folder : folders) {
    std::string inside = joinPath(folder, "");
    auto isInside = [&](const InputFile &file) { return StringRef(file.path).starts_with(inside); };
    if (llvm::any_of(set.files, [&](const InputFile &file) {
          return file.contents != Contents::NotForWindows &&
                 (file.folder == folder || isInside(file));
        }))
      continue;
    for (const InputFile &file : set.files)
      if (file.folder == folder && isNamedLikeAnInput(file.path))
        return fail("{}: no Windows objects in this folder; {} {}", folder, file.path,
                    whyNotAnInput(file));
    // Its files may all have been reached already, through a link.
    TRY_SET(std::vector<std::string> below, filesBelow(folder));
    std::set<FileId> ids;
    for (const std::string &path : below)
      ids.insert(idOf(path));
    if (llvm::none_of(set.files, [&](const InputFile &file) {
          return file.contents != Contents::NotForWindows && ids.contains(idOf(file.path));
        }))
      return fail("{}: no objects or archives in this folder", folder);
  }
  return Error::success();
}

Error dropOtherFiles(FileSet &set, Diagnostics &diagnostics) {
  std::vector<std::string> suspects;
  for (const InputFile &file : set.files) {
    if (file.contents != Contents::NotForWindows)
      continue;
    if (file.folder.empty())
      return fail(Msg::NotAWindowsInput, file.path, set.role, whyNotAnInput(file));
    if (isNamedLikeAnInput(file.path)) {
      suspects.push_back(fmt::format("{} ({})", file.path, whyNotAnInput(file)));
      set.unreadFiles.push_back(file.path);
      bool isOfOtherSystem = (file.kind == FileKind::Elf || file.kind == FileKind::MachO ||
                              file.kind == FileKind::Archive) &&
                             !StringRef(file.path).ends_with_insensitive(".obj");
      set.hasDamagedFiles |= !isOfOtherSystem;
    }
  }
  if (!suspects.empty())
    diagnostics.add(
        {FindingId::UnreadableMember, {Msg::FilesLeftOut, set.role, suspects.size(), suspects}});
  llvm::erase_if(set.files,
                 [](const InputFile &file) { return file.contents == Contents::NotForWindows; });
  return Error::success();
}

// Two copies of one object would be duplicate definitions in a link.
void dropCopies(FileSet &set) {
  std::map<size_t, size_t> objectsOfSize;
  for (const InputFile &file : set.files)
    if (file.isLooseObject())
      ++objectsOfSize[file.archive->bytes->getBufferSize()];
  std::set<StringRef> seen;
  std::vector<InputFile> kept;
  for (InputFile &file : set.files)
    if (!file.isLooseObject() || objectsOfSize[file.archive->bytes->getBufferSize()] == 1 ||
        seen.insert(file.archive->bytes->getBuffer()).second)
      kept.push_back(std::move(file));
  set.files = std::move(kept);
}

// The folder of a build's outputs holds all the archives of its DLL's link, which are open already.
Expected<std::vector<InputFile>> openOrShare(ArrayRef<InputPath> paths, ArrayRef<InputFile> open) {
  llvm::StringMap<const InputFile *> byPath;
  for (const InputFile &file : open)
    byPath[file.path] = &file;
  std::vector<InputPath> others;
  llvm::copy_if(paths, std::back_inserter(others),
                [&](const InputPath &one) { return !byPath.contains(one.path); });
  TRY_SET(std::vector<InputFile> opened, openInputFiles(others));
  std::vector<InputFile> files;
  auto next = opened.begin();
  for (const InputPath &one : paths) {
    const InputFile *shared = byPath.lookup(one.path);
    static_cast<InputPath &>(shared ? files.emplace_back(*shared)
                                    : files.emplace_back(std::move(*next++))) = one;
  }
  return files;
}

std::map<FileId, size_t> exactnessByFile(const FileSet &set) {
  std::map<std::string, size_t> ofFolder{{"", SIZE_MAX}};
  std::map<FileId, size_t> ofFile;
  for (const InputFile &file : set.files) {
    if (!ofFolder.contains(file.folder))
      ofFolder[file.folder] = realPath(file.folder).size();
    ofFile[idOf(file.path)] = ofFolder[file.folder];
  }
  return ofFile;
}

} // namespace

Expected<FileSet> openFileSet(Role role, ArrayRef<std::string> values,
                              std::optional<LinkCommand> &link, Diagnostics &diagnostics,
                              ArrayRef<InputFile> alreadyOpen) {
  PathCollector collector(role, diagnostics);
  if (link)
    TRY(collector.addLink(std::move(*link)));
  for (const std::string &value : values)
    TRY(collector.addValue(value));
  link = std::move(collector.knownLink);

  FileSet set{role};
  TRY_SET(set.files, openOrShare(collector.paths, alreadyOpen));
  TRY(checkFolders(set, collector.folders));
  TRY(dropOtherFiles(set, diagnostics));
  dropCopies(set);
  return set;
}

Expected<std::vector<std::string>> expandFileValues(ArrayRef<std::string> values) {
  std::vector<std::string> paths;
  for (StringRef value : values) {
    if (value.starts_with("@") && !pathExists(value)) {
      TRY_SET(LinkCommand listed, readLinkCommand(value.drop_front()));
      for (const LinkInput &input : listed.inputs)
        paths.push_back(input.path);
    } else {
      TRY_SET(std::vector<std::string> matches, expandWildcards(value));
      llvm::append_range(paths, matches);
    }
  }
  return paths;
}

Expected<std::vector<ExportFile>> readExportFiles(ArrayRef<std::string> values) {
  TRY_SET(std::vector<std::string> paths, expandFileValues(values));
  std::vector<ExportFile> files;
  for (const std::string &path : paths) {
    if (!isFolder(path)) {
      TRY_SET(files.emplace_back(), readExportFile(path));
      continue;
    }
    Diagnostics aboutOtherFiles;
    std::optional<LinkCommand> noLink;
    TRY_SET(FileSet set, openFileSet(Role::Exports, path, noLink, aboutOtherFiles));
    size_t before = files.size();
    for (InputFile &file : set.files) {
      if (file.contents == Contents::ImportLibrary) {
        TRY_SET(files.emplace_back().table, readImportLibrary(*file.archive, file.path));
      } else if (file.image && file.image->isDll) {
        files.push_back({std::exchange(file.image->table, {}), std::move(file.image)});
      }
    }
    if (files.size() == before)
      return fail("{}: no DLL or import library in this folder", path);
  }
  return files;
}

void separate(FileSet &first, FileSet &second) {
  if (first.files.empty() || second.files.empty())
    return;
  std::map<FileId, size_t> inFirst = exactnessByFile(first);
  std::map<FileId, size_t> inSecond = exactnessByFile(second);
  llvm::erase_if(first.files, [&](const InputFile &file) {
    FileId id = idOf(file.path);
    return inSecond.contains(id) && inSecond[id] > inFirst[id];
  });
  subtract(second, first);
}

void subtract(FileSet &set, const FileSet &other) {
  if (set.files.empty())
    return;
  std::map<FileId, size_t> taken = exactnessByFile(other);
  llvm::erase_if(set.files, [&](const InputFile &file) { return taken.contains(idOf(file.path)); });
}

Error readList(ExportListFile &list) {
  TRY_SET(list.bytes, readIfPresent(list.path));
  TRY_SET(list.content, inFile(list.path, list.format.parse(list.bytes.value_or(""))));
  return Error::success();
}

} // namespace defsmith
