#include "buildtree/shell_line.h"

#include "support/path.h"
#include "support/read_file.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

namespace defsmith {
namespace {

using Words = std::vector<std::string>;

bool isLinker(StringRef word) {
  return llvm::is_contained<StringRef>({"link", "lld-link", "rust-lld", "xilink"}, toolName(word));
}

bool isLibrarian(StringRef word) {
  return llvm::is_contained<StringRef>({"lib", "llvm-lib"}, toolName(word));
}

bool isArchiver(StringRef word) { return toolName(word) == "llvm-ar"; }

bool isDriver(StringRef word) {
  return llvm::is_contained<StringRef>({"clang", "clang++", "clang-cl", "cl"}, toolName(word));
}

// `cmd.exe /C "a && b"` leaves half of its quotes on each command.
StringRef withoutCmd(StringRef command) {
  constexpr StringRef opening = "cmd.exe /c \"";
  for (size_t at = 0; (at = command.find_insensitive(opening)) != StringRef::npos;)
    command = command.drop_front(at + opening.size());
  command = command.trim();
  return command.count('"') % 2 == 1 && command.ends_with("\"") ? command.drop_back() : command;
}

// The commands of `a && b`, each with the folder in which it runs.
std::vector<Command> commandsOf(StringRef line, StringRef folder) {
  std::vector<Command> commands;
  std::string current = folder.str();
  for (StringRef text : llvm::split(line, " && ")) {
    Words words = splitShellWords(withoutCmd(text));
    if (words.size() > 1 && words[0] == "cd" && words.back() != ".")
      current = shortPath(joinPath(current, words.back()));
    commands.push_back({std::move(words), current});
  }
  return commands;
}

// One that is gone stays as it is, and is then a missing input.
Expected<Words> expandArgumentFiles(ArrayRef<std::string> words, StringRef folder) {
  Words expanded;
  for (StringRef word : words) {
    std::optional<std::string> path =
        word.starts_with("@") ? findIgnoringCase(folder, word.drop_front()) : std::nullopt;
    if (!path) {
      expanded.push_back(word.str());
      continue;
    }
    TRY_SET(Text text, readTextFile(*path));
    llvm::append_range(expanded, splitArguments(text.content, folder));
  }
  return expanded;
}

// What `clang` passes on to the linker; nothing unless that is one for the MSVC ABI.
std::optional<Words> translateGnuDriver(ArrayRef<std::string> words) {
  Words arguments;
  bool isForMsvc = false;
  bool hasStartFiles = true;
  for (size_t i = 0; i < words.size(); ++i) {
    StringRef word = words[i];
    auto next = [&] { return ++i < words.size() ? words[i] : ""; };
    isForMsvc |= word == "-fuse-ld=lld-link" || word.contains("windows-msvc") ||
                 word.contains_insensitive("/implib:");
    hasStartFiles &= word != "-nostartfiles" && word != "-nostdlib";
    if (word == "-c")
      return std::nullopt;
    if (word == "-Xlinker" || word == "-o")
      arguments.push_back((word == "-o" ? "/out:" : "") + next());
    else if (word == "-Xclang" || word == "-target" || word == "-D" || word == "-isystem")
      isForMsvc |= StringRef(next()).contains("windows-msvc");
    else if (word.consume_front("-Wl,"))
      llvm::append_range(arguments,
                         llvm::map_range(llvm::split(word, ','), std::mem_fn(&StringRef::str)));
    else if (word.consume_front("-L"))
      arguments.push_back("/libpath:" + word.str());
    else if (word.consume_front("-l"))
      arguments.push_back(word.str() + (word.ends_with_insensitive(".lib") ? "" : ".lib"));
    else if (word == "-shared" || word == "-g")
      arguments.emplace_back(word == "-g" ? "/debug" : "/dll");
    else if (!word.starts_with("-"))
      arguments.push_back(word.str());
  }
  if (hasStartFiles)
    arguments.insert(arguments.end(), {"/defaultlib:libcmt", "/defaultlib:oldnames"});
  return isForMsvc || hasLinkerOption(arguments, "implib") ? std::optional(arguments)
                                                           : std::nullopt;
}

// The same for cl.exe and clang-cl. A command that compiles too leaves no objects to read.
std::optional<Words> translateClDriver(ArrayRef<std::string> words) {
  Words arguments;
  const auto *link = llvm::find_if(words, [](StringRef word) { return word.substr(1) == "link"; });
  for (StringRef word : ArrayRef(words.begin(), link)) {
    if (word.substr(1) == "c")
      return std::nullopt;
    if (word.substr(1).starts_with("Fe"))
      arguments.push_back("/out:" + word.drop_front(3).ltrim(':').str());
    else if (word.substr(1) == "LD" || word.substr(1) == "LDd")
      arguments.emplace_back("/dll");
    else if (!asLinkerOption(word))
      arguments.push_back(word.str());
  }
  arguments.insert(arguments.end(), link + (link != words.end()), words.end());
  return llvm::any_of(arguments, isNamedLikeAnObject) ? std::optional(arguments) : std::nullopt;
}

// CMake's wrapper has the linker write a manifest, and then puts that into the image.
void addManifestOptions(ArrayRef<std::string> wrapper, BuildStep &step) {
  Words &arguments = step.command.arguments;
  if (llvm::any_of(arguments, [](StringRef word) {
        return word.substr(1).starts_with_insensitive("manifest:");
      }))
    return;
  arguments.emplace_back(step.kind == ModuleKind::Dll ? "/MANIFEST:EMBED,ID=2" : "/MANIFEST:EMBED");
  for (const std::string &word :
       wrapper.drop_until([](auto &w) { return w == "--manifests"; }).take_until([](auto &w) {
         return w == "--";
       }))
    if (word != "--manifests")
      arguments.push_back("/MANIFESTINPUT:" + word);
}

Expected<std::optional<BuildStep>> findInCommand(ArrayRef<std::string> words, StringRef folder,
                                                 StringRef source) {
  auto isTool = [](StringRef word) {
    return isLinker(word) || isLibrarian(word) || isArchiver(word) || isDriver(word);
  };
  ArrayRef<std::string> command = words.drop_until(isTool);
  // As in `defsmith link lld-link`.
  if (command.size() > 1 && command[0] == "link" && isTool(command[1]))
    command = command.drop_front();
  if (command.size() < 2)
    return std::nullopt;
  TRY_SET(std::optional<BuildStep> step, asBuildStep(command, folder, source));
  // `mkdir lib a.obj` has a tool's name too. Every build names what its link writes.
  if (!step || !(isArchiver(command[0]) || hasLinkerOption(step->command.arguments, "out")))
    return std::nullopt;
  ArrayRef<std::string> wrapper = words.drop_back(command.size());
  for (StringRef word : wrapper)
    if (word.consume_front("--intdir="))
      step->targetFolder = word;
  if (llvm::any_of(wrapper, [](StringRef word) { return word.starts_with("vs_link_"); }))
    addManifestOptions(wrapper, *step);
  return step;
}

} // namespace

std::vector<std::string> splitShellWords(StringRef text) {
  // In a Unix shell, and as Cargo prints a path of Windows, a backslash escapes punctuation.
  bool isOfWindows = onWindows && !text.contains("\\\\") && !text.contains("\\ ");
  for (size_t at = 0; !isOfWindows && (at = text.find('\\', at)) < text.size() - 1; at += 2)
    isOfWindows = llvm::isAlnum(text[at + 1]);
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  llvm::SmallVector<const char *> words;
  (isOfWindows ? llvm::cl::TokenizeWindowsCommandLine
               : llvm::cl::TokenizeGNUCommandLine)(text, saver, words, /*MarkEOLs=*/false);
  return {words.begin(), words.end()};
}

bool isNamedLikeAnObject(StringRef path) {
  return path.ends_with_insensitive(".obj") || path.ends_with(".o") ||
         path.ends_with_insensitive(".res");
}

void nameOutputAfterFirstObject(BuildStep &step) {
  LinkCommand &command = step.command;
  auto input = llvm::find_if(command.arguments, isNamedLikeAnObject);
  if (input == command.arguments.end())
    input = llvm::find_if_not(command.arguments, asLinkerOption);
  if (command.output.empty() && input != command.arguments.end())
    command.output =
        joinPath(command.folder,
                 withExtension(fileNameOf(*input), step.kind == ModuleKind::Dll ? "dll" : "exe"));
}

Expected<std::optional<BuildStep>> asBuildStep(ArrayRef<std::string> words, StringRef folder,
                                               StringRef source) {
  BuildStep step{.command = {.source = source.str(), .folder = folder.str()}};
  LinkCommand &command = step.command;
  command.program = words.front();
  TRY_SET(command.arguments, expandArgumentFiles(words.drop_front(), folder));
  Words &arguments = command.arguments;
  if (isArchiver(command.program)) {
    if (arguments.size() < 2)
      return std::nullopt;
    // llvm-lib is the same program under another name, and has a linker's options.
    command.program.replace(command.program.rfind("llvm-ar"), 7, "llvm-lib");
    arguments.erase(arguments.begin());
    arguments.front().insert(0, "/out:");
  } else if (isDriver(command.program)) {
    std::optional<Words> passed = StringRef(toolName(command.program)).ends_with("cl")
                                      ? translateClDriver(arguments)
                                      : translateGnuDriver(arguments);
    if (!passed)
      return std::nullopt;
    arguments = std::move(*passed);
    command.program = toolName(command.program) == "cl" ? "link.exe" : "";
  } else if (arguments.size() > 1 && arguments.front() == "-flavor") {
    arguments.erase(arguments.begin(), arguments.begin() + 2);
    command.program.clear();
  }

  const auto *object = llvm::find_if(ArrayRef(arguments), isNamedLikeAnObject);
  if (object != ArrayRef(arguments).end())
    step.targetFolder = parentOf(*object);
  bool isArchive = isLibrarian(command.program) || hasLinkerOption(arguments, "lib");
  step.kind = isArchive                           ? ModuleKind::StaticLibrary
              : hasLinkerOption(arguments, "dll") ? ModuleKind::Dll
                                                  : ModuleKind::Program;
  readPathOptions(command);
  nameOutputAfterFirstObject(step);
  return step;
}

Expected<std::optional<BuildStep>> findBuildStep(StringRef line, StringRef folder,
                                                 StringRef source) {
  std::optional<Command> listGenerator;
  for (const Command &command : commandsOf(line, folder)) {
    if (isListGenerator(command.arguments))
      listGenerator = command;
    TRY_SET(std::optional<BuildStep> step,
            findInCommand(command.arguments, command.folder, source));
    if (step) {
      step->listGenerator = std::move(listGenerator);
      return step;
    }
  }
  return std::nullopt;
}

bool isListGenerator(ArrayRef<std::string> words) {
  return words.size() > 4 &&
         (words[2] == "__create_def" || (words[1] == "def" && toolName(words[0]) == "defsmith" &&
                                         llvm::is_contained(words.drop_back(), "--def")));
}

std::optional<Compilation> findCompilation(StringRef line, StringRef folder) {
  for (const Command &command : commandsOf(line, folder))
    if (std::optional<Compilation> found = asCompilation(command.arguments, command.folder))
      return found;
  return std::nullopt;
}

std::optional<Compilation> asCompilation(ArrayRef<std::string> words, StringRef folder) {
  words = words.drop_until(isDriver);
  StringRef source;
  StringRef object;
  for (auto [index, text] : llvm::enumerate(words)) {
    StringRef word = text;
    if (word.substr(1).starts_with("Fo"))
      object = word.drop_front(3).ltrim(':');
    else if (index > 0 && words[index - 1] == "-o")
      object = word;
    else if (llvm::is_contained({".c", ".cc", ".cpp", ".cxx", ".c++"},
                                llvm::sys::path::extension(word).lower()) &&
             pathExists(joinPath(folder, word)))
      source = word;
  }
  if (source.empty() || object.empty())
    return std::nullopt;
  Compilation compilation{realPath(joinPath(folder, source)),
                          realPath(joinPath(folder, object)),
                          {words.vec(), folder.str()}};
  std::erase(compilation.command.arguments, source);
  return compilation;
}

} // namespace defsmith
