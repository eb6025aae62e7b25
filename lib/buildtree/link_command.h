// A link as the build ran it: enough to know what went into a DLL, and to run it again.

#pragma once

#include "buildtree/argument_file.h"
#include "buildtree/visual_studio.h"
#include "msbuild/value.h"

namespace defsmith {

/// `lld-link` for `C:\LLVM\bin\LLD-LINK.EXE` and `/usr/bin/lld-link-22` alike.
std::string toolName(StringRef program);

struct LinkInput {
  std::string path;
  /// Every member is linked, needed or not.
  bool isWholeArchive = false;
};

/// The paths here can be opened from the current folder, except within `arguments`.
struct LinkCommand {
  /// The file that it was read from.
  std::string source;
  /// Where the linker runs; empty for the current folder.
  std::string folder;
  std::vector<std::string> arguments;
  /// `NAME=value` pairs that the build gave the linker, where known.
  std::vector<std::string> environment;
  /// The linker as the build names it; empty if that is not known.
  std::string program;
  /// Set if MSBuild runs it, which finds the tools itself and takes no notice of the prompt.
  std::optional<ToolChoice> tools;
  /// What could not be evaluated of the project that it comes from.
  Doubts doubts;
  /// Folders of the link, each with another path to it by which the user knows its files.
  std::vector<std::pair<std::string, std::string>> shownFolders;

  /// From /MACHINE, or else from the first object if the link is one of a build.
  Machine machine = Machine::Unknown;
  /// Where it looks for an input that is not at the path given: /LIBPATH, then /winsysroot or LIB.
  std::vector<std::string> libraryFolders;
  std::vector<LinkInput> inputs;
  /// Libraries named without a folder and not found, such as kernel32.lib away from Windows.
  std::vector<std::string> librariesNotFound;
  /// Any other input that was not found, as written.
  std::vector<std::string> filesNotFound;
  /// /DEF, /OUT and /IMPLIB; empty if not given.
  std::string list;
  std::string output;
  std::string importLibrary;

  /// False for a plain list of paths.
  bool hasOptions = false;
  /// It names only the inputs and the outputs. Older versions of Bazel put the rest, /DEF too, on
  /// the linker's command line.
  bool lacksOptions = false;

  bool isMicrosofts() const { return toolName(program) == "link"; }
  /// Whether it may have inputs or options that are not among `arguments`.
  bool isIncomplete() const {
    return llvm::any_of(doubts, [](const Doubt &one) { return one.kind != Doubt::Kind::Unset; });
  }
};

/// Where the LIB variable has a linker look for libraries.
std::vector<std::string> foldersOfLibVariable();

/// Says whether the build has a step that writes a path.
using PathTest = llvm::function_ref<bool(StringRef path)>;

/// Sets the machine, the list and the outputs from the arguments.
void readPathOptions(LinkCommand &link);

/// Sets the library folders and the inputs from the arguments, and notes what is missing.
/// `installedFolders` are Visual Studio's, for a link of MSBuild's or a prompt without LIB.
void findInputs(LinkCommand &link, PathTest willExist = {},
                ArrayRef<std::string> installedFolders = {});

/// Where the linker finds an input or a default library, once the library folders are set.
std::optional<std::string> findLinkInput(const LinkCommand &link, StringRef name,
                                         PathTest willExist = {});

/// The `.lib` files among the arguments, as they are written there.
std::vector<std::string> librariesNamedBy(const LinkCommand &link);

/// readPathOptions and findInputs, for a link that has been run. Fails if an input is missing.
Error findFilesOf(LinkCommand &link);

/// The same from the arguments alone. `source` names them in errors.
Expected<LinkCommand> parseLinkCommand(ArgumentFile file, StringRef source);

Expected<LinkCommand> readLinkCommand(StringRef path);

} // namespace defsmith
