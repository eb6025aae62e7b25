#include "buildtree/tlog.h"

#include "support/path.h"
#include "support/read_file.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

namespace defsmith {
namespace {

namespace paths = llvm::sys::path;
using Parts = llvm::SmallVector<StringRef>;

struct Record {
  Parts inputs;
  std::vector<std::string> arguments;
};

std::vector<Record> splitRecords(StringRef content) {
  std::vector<Record> records;
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  for (StringRef line : splitLines(content)) {
    line = line.trim();
    if (line.consume_front("^")) {
      line.split(records.emplace_back().inputs, '|', -1, /*KeepEmpty=*/false);
    } else if (!records.empty()) {
      Parts words;
      llvm::cl::TokenizeWindowsCommandLineNoCopy(line, saver, words);
      llvm::erase(words, "");
      records.back().arguments.insert(records.back().arguments.end(), words.begin(), words.end());
    }
  }
  return records;
}

std::string outputOf(const Record &record) {
  for (const std::string &argument : record.arguments)
    if (auto option = asLinkerOption(argument); option && option->name == "out")
      return option->value.upper();
  return "";
}

Parts partsOf(StringRef path) {
  Parts parts;
  llvm::SplitString(path, parts, "\\/");
  return parts;
}

std::string lastPartOf(StringRef path) {
  return paths::filename(path, paths::Style::windows).upper();
}

bool isRecordedAbsolute(StringRef path) { return paths::is_absolute(path, paths::Style::windows); }

std::string above(std::string folder, size_t levels) {
  for (; levels > 0 && !folder.empty(); --levels)
    folder = parentOf(folder);
  return folder;
}

// Finds recorded paths in a tree that may have been moved since, perhaps off Windows. One input is
// found by its tail, below a folder above the record; every other path is placed relative to that.
class Relocator {
public:
  Relocator(StringRef tlog, const Record &record) {
    constexpr size_t inputsToTry = 8;
    for (StringRef input : ArrayRef(record.inputs).take_front(inputsToTry))
      if (anchorAt(partsOf(input), parentOf(absolutePath(tlog))))
        return;
  }

  /// In the letter case that it has on disk.
  std::optional<std::string> find(StringRef path) const {
    auto [folder, rest] = split(path);
    std::optional<std::string> found;
    if (!folder.empty())
      found = findIgnoringCase(folder, llvm::join(rest, "/"));
    if (!found && onWindows && pathExists(path))
      found = path.str();
    return found ? std::optional(shortPath(onWindows ? realPath(*found) : *found)) : std::nullopt;
  }

  /// Where a file belongs that need not exist; nothing if that is on a drive that is not here.
  std::optional<std::string> place(StringRef path) const {
    if (std::optional<std::string> found = find(path))
      return found;
    auto [folder, rest] = split(path);
    if (folder.empty() || levelsUp(partsOf(path)) > levelsKnown)
      return onWindows ? std::optional(path.str()) : std::nullopt;
    for (StringRef part : rest)
      folder = findIgnoringCase(folder, part).value_or(joinPath(folder, part));
    return shortPath(folder);
  }

private:
  bool anchorAt(const Parts &input, const std::string &start) {
    for (size_t length = input.size(); length-- > 1;) {
      std::string tail = llvm::join(ArrayRef(input).take_back(length), "/");
      for (std::string folder = start; !folder.empty(); folder = parentOf(folder)) {
        if (std::optional<std::string> found = findIgnoringCase(folder, tail)) {
          recorded.assign(input.begin(), input.end() - 1);
          local = parentOf(*found);
          levelsKnown = length - 1;
          return true;
        }
      }
    }
    return false;
  }

  size_t levelsUp(const Parts &path) const {
    size_t shared = 0;
    while (shared < std::min(path.size(), recorded.size()) &&
           path[shared].equals_insensitive(recorded[shared]))
      ++shared;
    return recorded.size() - shared;
  }

  // A folder here, and the rest of the path from there.
  std::pair<std::string, Parts> split(StringRef path) const {
    Parts parts = partsOf(path);
    size_t levels = levelsUp(parts);
    if (levels == recorded.size())
      return {};
    return {above(local, levels), Parts(ArrayRef(parts).drop_front(recorded.size() - levels))};
  }

  /// One folder, as recorded and as it is here.
  Parts recorded;
  std::string local;
  /// How far above that folder the two trees are seen to agree.
  size_t levelsKnown = 0;
};

// The command line ends with the inputs again, at times with nothing between them.
bool repeatsInputs(StringRef argument, const llvm::StringSet<> &inputNames) {
  std::string last = lastPartOf(argument);
  StringRef before = StringRef(last).rsplit('.').first;
  return inputNames.contains(last) || argument.contains('"') ||
         (before.contains(".OBJ") && !argument.ends_with_insensitive(".lib"));
}

// The linker ran in the project's folder. An input that the command line has as a relative path
// shows which that is.
std::string projectFolder(StringRef tlog, const Record &record, const Relocator &relocator) {
  StringRef input = record.inputs.front();
  for (StringRef argument : llvm::reverse(record.arguments))
    for (size_t cut = input.find('\\'); cut != StringRef::npos; cut = input.find('\\', cut + 1))
      if (argument.starts_with_insensitive(input.substr(cut + 1)))
        if (std::optional<std::string> folder = relocator.find(input.take_front(cut)))
          return *folder;
  std::string objects = objectFolderOf(tlog);
  for (std::string folder = absolutePath(objects); !folder.empty(); folder = parentOf(folder))
    for (StringRef name : namesInFolder(folder))
      if (name.ends_with_insensitive(".vcxproj"))
        return shortPath(folder);
  return objects;
}

std::string relocateOption(StringRef argument, StringRef tlog, const Relocator &relocator) {
  LinkerOption option = asLinkerOption(argument).value_or(LinkerOption());
  if (!isRecordedAbsolute(option.value))
    return argument.str();
  std::optional<std::string> path = relocator.place(option.value);
  if (!path && llvm::is_contained<StringRef>({"out", "implib", "pdb"}, option.name))
    path = joinPath(objectFolderOf(tlog), lastPartOf(option.value));
  return path ? argument.drop_back(option.value.size()).str() + absolutePath(*path)
              : argument.str();
}

Expected<LinkCommand> linkOf(StringRef tlog, const Record &record) {
  Relocator relocator(tlog, record);
  ArgumentFile file{projectFolder(tlog, record, relocator)};
  std::vector<std::string> absent;
  auto addInput = [&](StringRef path) -> Error {
    std::optional<std::string> found =
        isRecordedAbsolute(path) ? relocator.find(path) : findIgnoringCase(file.folder, path);
    bool isLibrary = path.ends_with_insensitive(".lib");
    if (!found && !isLibrary)
      return fail("{}: names {}, which is neither there nor in the tree around this file", tlog,
                  path);
    if (found || partsOf(path).size() == 1)
      file.arguments.push_back(found ? absolutePath(*found) : path.str());
    else
      absent.push_back(path.str());
    return Error::success();
  };

  llvm::StringSet<> inputNames;
  for (StringRef input : record.inputs) {
    inputNames.insert(lastPartOf(input));
    TRY(addInput(input));
  }
  bool makesArchive = StringRef(outputOf(record)).ends_with(".LIB");
  for (const std::string &argument : record.arguments) {
    if (!asLinkerOption(argument)) {
      if (!repeatsInputs(argument, inputNames))
        TRY(addInput(argument));
    } else if (!makesArchive) {
      file.arguments.push_back(relocateOption(argument, tlog, relocator));
    }
  }
  TRY_SET(LinkCommand link, parseLinkCommand(std::move(file), tlog));
  llvm::append_range(link.arguments, absent);
  llvm::append_range(link.librariesNotFound, absent);
  for (LinkInput &input : link.inputs)
    input.path = shortPath(input.path);
  for (std::string *path : {&link.output, &link.importLibrary, &link.list})
    *path = shortPath(*path);
  return link;
}

} // namespace

bool isTlog(StringRef path) {
  if (path.ends_with_insensitive(".tlog"))
    return true;
  // A pipe can be read only once.
  if (!llvm::sys::fs::is_regular_file(path))
    return false;
  std::string start = llvm::expectedToOptional(readFileStart(path, 3)).value_or("");
  return start == "\xFF\xFE^";
}

Expected<std::optional<LinkCommand>> readTlog(StringRef path) {
  TRY_SET(Text text, readTextFile(path));
  std::vector<Record> records = splitRecords(text.content);
  if (StringRef(text.content).trim().empty())
    return std::nullopt;
  llvm::erase_if(records, [](auto &one) { return one.inputs.empty() || outputOf(one).empty(); });
  if (records.empty())
    return fail("{}: this is not MSBuild's record of a link; give link.command.1.tlog", path);

  std::set<std::string> outputs;
  for (const Record &record : records)
    outputs.insert(outputOf(record));
  if (outputs.size() > 1)
    return fail("{}: records the links of several files ({}); give the objects of one instead",
                path, firstFew(std::vector(outputs.begin(), outputs.end())));
  // A change to the project's list of files adds a record after the old one.
  return linkOf(path, records.back());
}

std::string findLinkTlog(StringRef folder) {
  std::vector<std::string> folders{folder.str()};
  for (StringRef name : namesInFolder(folder))
    if (name.ends_with_insensitive(".tlog"))
      folders.push_back(joinPath(folder, name));
  std::vector<std::string> found;
  for (const std::string &candidate : folders)
    if (std::optional<std::string> tlog = findIgnoringCase(candidate, "link.command.1.tlog"))
      found.push_back(*tlog);
  return found.size() == 1 ? found.front() : "";
}

std::string objectFolderOf(StringRef tlog) {
  // Before Visual Studio 2013 the records lay among the objects.
  std::string folder = parentOf(absolutePath(tlog));
  return shortPath(StringRef(folder).ends_with_insensitive(".tlog") ? parentOf(folder) : folder);
}

} // namespace defsmith
