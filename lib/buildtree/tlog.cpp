#include "buildtree/tlog.h"

#include "buildtree/last_build.h"
#include "buildtree/relocator.h"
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

std::string lastPartOf(StringRef path) {
  return paths::filename(path, paths::Style::windows).upper();
}

bool isRecordedAbsolute(StringRef path) { return paths::is_absolute(path, paths::Style::windows); }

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
  Relocator relocator(tlog, record.inputs);
  ArgumentFile file{projectFolder(tlog, record, relocator)};
  std::vector<std::string> absent;
  auto addInput = [&](StringRef path) -> Error {
    // vcpkg passes `lib\*.lib`.
    if (auto folder = path.contains('*')
                          ? relocator.find(paths::parent_path(path, paths::Style::windows))
                          : std::nullopt) {
      llvm::append_range(file.arguments, expandProjectWildcards(*folder, lastPartOf(path)));
      return Error::success();
    }
    std::optional<std::string> found =
        isRecordedAbsolute(path) ? relocator.find(path) : findIgnoringCase(file.folder, path);
    bool isLibrary = path.ends_with_insensitive(".lib");
    if (!found && !isLibrary)
      return fail("{}: names {}, which is neither there nor in the tree around this file", tlog,
                  path);
    if (found || !paths::has_parent_path(path, paths::Style::windows))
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
  std::string tlogFolder = parentOf(absolutePath(tlog));
  if (!makesArchive)
    for (const std::string &folder : foldersOfLibrariesRead(tlogFolder))
      file.arguments.push_back("/LIBPATH:" + folder);
  TRY_SET(LinkCommand link, parseLinkCommand(std::move(file), tlog));
  link.tools = readLastBuild(tlogFolder).value_or(LastBuild()).tools;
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
