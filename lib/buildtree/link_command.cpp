#include "buildtree/link_command.h"

#include "buildtree/tlog.h"
#include "support/path.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace defsmith {
namespace {

std::string shown(const LinkCommand &link, const std::string &path) {
  for (const auto &[real, known] : link.shownFolders)
    if (StringRef rest = path; rest.consume_front(joinPath(real, "")))
      return joinPath(known, rest);
  return llvm::sys::path::remove_leading_dotslash(path).str();
}

std::string withSlashes(StringRef path) {
  return llvm::sys::path::convert_to_slash(path, llvm::sys::path::Style::windows);
}

// Away from Windows, lld-link takes a name's letter case as it is. Any other link ran on Windows.
std::optional<std::string> findFile(const LinkCommand &link, StringRef folder, StringRef path) {
  if (toolName(link.program) != "lld-link" || StringRef(link.program).ends_with(".exe"))
    return findIgnoringCase(folder, path);
  std::string exact = joinPath(folder, path);
  return pathExists(exact) ? std::optional(exact) : std::nullopt;
}

std::string locate(const LinkCommand &link, StringRef path) {
  return shown(
      link, findFile(link, link.folder, path).value_or(joinPath(link.folder, withSlashes(path))));
}

std::vector<std::string> foldersIn(StringRef variable) {
  llvm::SmallVector<StringRef> folders;
  variable.split(folders, ';', -1, /*KeepEmpty=*/false);
  return {folders.begin(), folders.end()};
}

void findLibraryFolders(LinkCommand &link, ArrayRef<std::string> installedFolders) {
  std::vector<std::string> ofEnvironment = foldersOfLibVariable();
  if (ofEnvironment.empty() || (link.tools && !installedFolders.empty()))
    ofEnvironment = installedFolders;
  for (StringRef setting : link.environment)
    if (setting.consume_front("LIB="))
      ofEnvironment = foldersIn(setting);
  for (std::string &folder : ofEnvironment)
    folder = joinPath(link.folder, folder);
  if (hasLinkerOption(link.arguments, "lldignoreenv"))
    ofEnvironment.clear();
  for (const std::string &argument : link.arguments) {
    std::optional<LinkerOption> option = asLinkerOption(argument);
    if (option && option->name == "libpath")
      link.libraryFolders.push_back(locate(link, option->value));
    if (option && option->name == "winsysroot")
      ofEnvironment = sysrootLibraryFolders(locate(link, option->value), link.machine);
  }
  llvm::append_range(link.libraryFolders, ofEnvironment);
}

// Away from Windows, nothing shows whether the machine that builds has such a file.
bool isOnAbsentDrive(StringRef path) { return !onWindows && path.substr(1).starts_with(":"); }

void addInput(StringRef path, bool isWholeArchive, PathTest willExist, LinkCommand &link) {
  if (std::optional<std::string> found = findLinkInput(link, path, willExist)) {
    link.inputs.push_back({*found, isWholeArchive});
  } else if (auto matches =
                 path.find_first_of("*?") == StringRef::npos
                     ? std::nullopt
                     : llvm::expectedToOptional(expandWildcards(joinPath(link.folder, path)))) {
    for (std::string &match : *matches)
      link.inputs.push_back({std::move(match), isWholeArchive});
  } else if (path.ends_with_insensitive(".lib") &&
             (path.find_first_of("/\\*?") == StringRef::npos || isOnAbsentDrive(path))) {
    link.librariesNotFound.push_back(path.str());
  } else {
    link.filesNotFound.push_back(path.str());
  }
}

} // namespace

std::string toolName(StringRef program) {
  std::string lowered = llvm::sys::path::filename(program, llvm::sys::path::Style::windows).lower();
  StringRef name = lowered;
  name.consume_back(".exe");
  StringRef plain = name.rtrim("0123456789.");
  return (plain.consume_back("-") ? plain : name).str();
}

std::vector<std::string> foldersOfLibVariable() {
  return foldersIn(llvm::sys::Process::GetEnv("LIB").value_or(""));
}

void readPathOptions(LinkCommand &link) {
  for (const std::string &argument : link.arguments) {
    std::optional<LinkerOption> option = asLinkerOption(argument);
    link.hasOptions |= option.has_value();
    if (!option || option->value.empty())
      continue;
    if (option->name == "def")
      link.list = locate(link, option->value);
    else if (option->name == "out")
      link.output = locate(link, option->value);
    else if (option->name == "implib")
      link.importLibrary = locate(link, option->value);
    else if (option->name == "machine")
      link.machine = machineNamed(option->value);
  }
}

std::optional<std::string> findLinkInput(const LinkCommand &link, StringRef name,
                                         PathTest willExist) {
  for (const std::string &folder :
       llvm::concat<const std::string>(ArrayRef(link.folder), link.libraryFolders)) {
    if (std::string path = shown(link, joinPath(folder, withSlashes(name)));
        willExist && willExist(path))
      return path;
    if (std::optional<std::string> found = findFile(link, folder, name))
      return shown(link, *found);
  }
  return std::nullopt;
}

void findInputs(LinkCommand &link, PathTest willExist, ArrayRef<std::string> installedFolders) {
  findLibraryFolders(link, installedFolders);
  bool allArchivesAreWhole = false;
  for (const std::string &argument : link.arguments) {
    std::optional<LinkerOption> option = asLinkerOption(argument);
    if (!option)
      addInput(argument, /*isWholeArchive=*/false, willExist, link);
    else if (option->name == "wholearchive" && option->value.empty())
      allArchivesAreWhole = true;
    else if (option->name == "wholearchive")
      addInput(option->value, /*isWholeArchive=*/true, willExist, link);
  }
  for (LinkInput &input : link.inputs)
    input.isWholeArchive |= allArchivesAreWhole;
}

std::vector<std::string> librariesNamedBy(const LinkCommand &link) {
  std::vector<std::string> libraries;
  llvm::copy_if(link.arguments, std::back_inserter(libraries), [](StringRef argument) {
    return !asLinkerOption(argument) && argument.ends_with_insensitive(".lib");
  });
  return libraries;
}

Error findFilesOf(LinkCommand &link) {
  readPathOptions(link);
  findInputs(link);
  if (!link.filesNotFound.empty())
    return fail("{}: read as a list of linker arguments, it names '{}', which does not exist",
                link.source, StringRef(link.filesNotFound.front()).take_front(300));
  if (link.inputs.empty() && !link.librariesNotFound.empty())
    return fail("{}: names '{}', which does not exist", link.source,
                link.librariesNotFound.front());
  if (link.inputs.empty())
    return fail("{}: names no object or archive", link.source);
  return Error::success();
}

Expected<LinkCommand> parseLinkCommand(ArgumentFile file, StringRef source) {
  LinkCommand link{
      .source = source.str(), .folder = file.folder, .arguments = std::move(file.arguments)};
  TRY(findFilesOf(link));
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
