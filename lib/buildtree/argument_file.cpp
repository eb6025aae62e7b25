#include "buildtree/argument_file.h"

#include "support/limits.h"
#include "support/path.h"
#include "support/read_file.h"

#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

namespace defsmith {
namespace {

// Far above the 5,000 or so of TensorFlow's link.
constexpr size_t mostArguments = 1'000'000;

// Files that each name the next many times would otherwise be read for hours.
constexpr size_t mostFiles = 10'000;

// Each line with a space is looked for on the disk, until the file is plainly not Bazel's kind.
constexpr size_t mostLinesToDoubt = 1'000;

// The part of an argument that could name a file.
StringRef pathIn(StringRef argument) {
  if (std::optional<LinkerOption> option = asLinkerOption(argument))
    return option->value;
  argument.consume_front("@");
  return argument;
}

// Bazel writes one argument a line and quotes nothing, whatever spaces a path has.
bool isOneArgument(StringRef line, StringRef folder) {
  if (line.contains('"'))
    return false;
  StringRef path = pathIn(line);
  if (line.find_first_of(" \t") == StringRef::npos)
    return true;
  if (path.empty() || path.size() > 4096)
    return false;
  // Windows drops a space at the end of a name, and would find a.obj as the folder of "a.obj /DLL".
  if (path.contains(" /"))
    return false;
  // An output need not exist yet, but its folder does.
  std::string parent = parentOf(path);
  bool spacesAreInParent = !parent.empty() && !StringRef(fileNameOf(path)).contains(' ');
  return findIgnoringCase(folder, spacesAreInParent ? parent : path).has_value();
}

size_t filesFoundFrom(StringRef folder, StringRef content) {
  constexpr size_t sampled = 16;
  size_t tried = 0;
  size_t found = 0;
  std::vector<std::string> arguments = splitArguments(content.take_front(64 << 10), folder);
  // From the end too: Bazel lists options and generated files first, and sources last.
  for (size_t i = 0; i < arguments.size() && tried < sampled; ++i) {
    StringRef path = pathIn(arguments[i % 2 ? arguments.size() - 1 - i / 2 : i / 2]);
    if (!path.contains('.') && !path.contains('/'))
      continue;
    ++tried;
    found += findIgnoringCase(folder, path).has_value();
  }
  return found;
}

// A build runs its linker in the argument file's folder or in one above it.
std::string chooseFolder(StringRef path, StringRef content) {
  std::vector<std::string> candidates;
  std::string real = realPath(path);
  for (std::string folder = parentOf(real); !folder.empty(); folder = parentOf(folder))
    candidates.push_back(folder);
  // A workspace has a bazel-out link too, but only the execution root has external/.
  bool isBazels = llvm::is_contained(
      llvm::make_range(llvm::sys::path::begin(real), llvm::sys::path::end(real)), "bazel-out");
  candidates.insert(isBazels ? candidates.end() : candidates.begin(), "");

  std::string best;
  size_t mostFound = 0;
  for (const std::string &folder : candidates) {
    if (size_t found = filesFoundFrom(folder, content); found > mostFound) {
      best = folder;
      mostFound = found;
    }
  }
  return shortPath(best);
}

struct Expansion {
  ArgumentFile file;
  size_t argumentsRead = 0;
  size_t filesRead = 0;
};

Error expand(StringRef path, size_t depth, Expansion &expansion) {
  if (depth > limits::fileNesting)
    return fail("{}: argument files nest more than {} deep", path, limits::fileNesting);
  if (++expansion.filesRead > mostFiles)
    return fail("{}: more than the limit of {} argument files", path, withCommas(mostFiles));
  TRY_SET(Text text, readTextFile(path));
  ArgumentFile &file = expansion.file;
  if (depth == 1)
    file.folder = chooseFolder(path, text.content);

  for (std::string &argument : splitArguments(text.content, file.folder)) {
    if (++expansion.argumentsRead > mostArguments)
      return fail("{}: more than the limit of {} arguments", path, withCommas(mostArguments));
    StringRef nested = argument;
    if (!nested.consume_front("@") || pathExists(joinPath(file.folder, argument))) {
      file.arguments.push_back(std::move(argument));
      continue;
    }
    std::optional<std::string> found = findIgnoringCase(file.folder, nested);
    if (!found)
      found = findIgnoringCase(parentOf(path), nested);
    if (!found)
      return fail("{}: names {}, which does not exist", path, argument);
    TRY(expand(*found, depth + 1, expansion));
  }
  return Error::success();
}

} // namespace

std::optional<LinkerOption> asLinkerOption(StringRef argument) {
  if (argument.starts_with("--"))
    argument = argument.drop_front();
  bool hasDash = argument.consume_front("-");
  if (!hasDash && !argument.consume_front("/"))
    return std::nullopt;
  auto [name, value] = argument.split(':');
  if (name.find_first_of(hasDash ? "." : "/.") != StringRef::npos && !name.contains(',') &&
      !name.contains('=') && !(hasDash && name.starts_with("L")))
    return std::nullopt;
  return LinkerOption{name.lower(), value};
}

bool hasLinkerOption(ArrayRef<std::string> arguments, StringRef name) {
  return llvm::any_of(arguments, [&](const std::string &argument) {
    std::optional<LinkerOption> option = asLinkerOption(argument);
    return option && option->name == name;
  });
}

std::vector<std::string> splitArguments(StringRef content, StringRef folder) {
  std::vector<std::string> arguments;
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  size_t linesSplit = 0;
  for (StringRef line : splitLines(content)) {
    // Enough to be refused for.
    if (arguments.size() > mostArguments)
      break;
    line = line.trim(" \t\r\n\x1A");
    if (line.empty() || line.starts_with("# ") || line.starts_with(";"))
      continue;
    // Some versions of Bazel quote for a Unix shell.
    if (line.size() > 2 && line.starts_with("'") && line.ends_with("'") && line.count('\'') == 2) {
      arguments.push_back(line.drop_front().drop_back().str());
    } else if (linesSplit < mostLinesToDoubt && isOneArgument(line, folder)) {
      arguments.push_back(line.str());
    } else {
      linesSplit += !line.contains('"');
      llvm::SmallVector<StringRef> parts;
      llvm::cl::TokenizeWindowsCommandLineNoCopy(line, saver, parts);
      llvm::erase(parts, "");
      arguments.insert(arguments.end(), parts.begin(), parts.end());
    }
  }
  return arguments;
}

Expected<ArgumentFile> readArgumentFile(StringRef path) {
  Expansion expansion;
  TRY(expand(path, 1, expansion));
  return std::move(expansion.file);
}

} // namespace defsmith
