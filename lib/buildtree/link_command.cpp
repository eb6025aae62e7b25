#include "buildtree/link_command.h"

#include "buildtree/tlog.h"
#include "support/path.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace defsmith {
namespace {

std::string locate(StringRef folder, StringRef path) {
  if (std::optional<std::string> found = findIgnoringCase(folder, path))
    return *found;
  return joinPath(folder, llvm::sys::path::convert_to_slash(path, llvm::sys::path::Style::windows));
}

// Where a linker looks for an input that is not at the path given.
std::vector<std::string> libraryFolders(const ArgumentFile &file) {
  std::vector<std::string> folders;
  for (const std::string &argument : file.arguments)
    if (auto option = asLinkerOption(argument); option && option->name == "libpath")
      folders.push_back(locate(file.folder, option->value));
  llvm::append_range(folders, foldersOfLibVariable());
  return folders;
}

Error addInput(StringRef path, bool isWholeArchive, ArrayRef<std::string> folders,
               LinkCommand &link) {
  std::optional<std::string> found = findIgnoringCase(link.folder, path);
  for (size_t i = 0; !found && i < folders.size(); ++i)
    found = findIgnoringCase(folders[i], path);
  if (found) {
    link.inputs.push_back({*found, isWholeArchive});
    return Error::success();
  }
  if (path.find_first_of("*?") != StringRef::npos) {
    TRY_SET(auto matches, inFile(link.source, expandWildcards(joinPath(link.folder, path))));
    for (std::string &match : matches)
      link.inputs.push_back({std::move(match), isWholeArchive});
    return Error::success();
  }
  if (!path.ends_with_insensitive(".lib") || path.find_first_of("/\\") != StringRef::npos)
    return fail("{}: read as a list of linker arguments, it names '{}', which does not exist",
                link.source, path.take_front(300));
  link.librariesNotFound.push_back(path.str());
  return Error::success();
}

} // namespace

std::vector<std::string> foldersOfLibVariable() {
  std::string variable = llvm::sys::Process::GetEnv("LIB").value_or("");
  llvm::SmallVector<StringRef> folders;
  StringRef(variable).split(folders, ';', -1, /*KeepEmpty=*/false);
  return {folders.begin(), folders.end()};
}

Expected<LinkCommand> parseLinkCommand(ArgumentFile file, StringRef source) {
  std::vector<std::string> folders = libraryFolders(file);
  LinkCommand link{
      .source = source.str(), .folder = file.folder, .arguments = std::move(file.arguments)};
  bool allArchivesAreWhole = false;
  for (const std::string &argument : link.arguments) {
    std::optional<LinkerOption> option = asLinkerOption(argument);
    if (!option) {
      TRY(addInput(argument, /*isWholeArchive=*/false, folders, link));
      continue;
    }
    link.hasOptions = true;
    if (option->value.empty())
      allArchivesAreWhole |= option->name == "wholearchive";
    else if (option->name == "wholearchive")
      TRY(addInput(option->value, /*isWholeArchive=*/true, folders, link));
    else if (option->name == "def")
      link.list = locate(link.folder, option->value);
    else if (option->name == "out")
      link.output = locate(link.folder, option->value);
    else if (option->name == "implib")
      link.importLibrary = locate(link.folder, option->value);
  }
  for (LinkInput &input : link.inputs)
    input.isWholeArchive |= allArchivesAreWhole;
  if (link.inputs.empty() && !link.librariesNotFound.empty())
    return fail("{}: names '{}', which does not exist", source, link.librariesNotFound.front());
  if (link.inputs.empty())
    return fail("{}: names no object or archive", source);
  return link;
}

Expected<LinkCommand> readLinkCommand(StringRef path) {
  if (isTlog(path)) {
    TRY_SET(std::optional<LinkCommand> link, readTlog(path));
    if (!link)
      return fail("{}: records no link, perhaps because the last one failed; give the folder of "
                  "objects instead",
                  path);
    return std::move(*link);
  }
  TRY_SET(ArgumentFile file, readArgumentFile(path));
  return parseLinkCommand(std::move(file), path);
}

} // namespace defsmith
