#include "headers/database.h"

#include "support/path.h"
#include "support/read_file.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>

namespace defsmith::headers {
namespace {

using namespace clang::tooling;
namespace path = llvm::sys::path;

// Clang drops an unread `@file` when a header borrows a command. A define comes through.
constexpr llvm::StringLiteral faultMark = "-D__defsmith_fault=";

bool isClProgram(StringRef program) {
  std::string stem = path::stem(program, path::Style::windows).lower();
  return stem == "cl" || StringRef(stem).starts_with("clang-cl");
}

// A launcher such as ccache may come before the compiler.
bool isClCommand(ArrayRef<std::string> words) {
  return llvm::any_of(words.take_front(2), isClProgram) ||
         llvm::is_contained(words, "--driver-mode=cl");
}

bool isCOrCxx(StringRef file) {
  return llvm::is_contained<StringRef>(
      {".c", ".cc", ".cpp", ".cxx", ".c++", ".cppm", ".ixx", ".cu", ".h", ".hh", ".hpp", ".hxx"},
      path::extension(file).lower());
}

void expandResponseFiles(CompileCommand &command) {
  llvm::SmallVector<const char *> words;
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  // Two things of CMake's: a group of options, and a list of C++ modules, which no header needs.
  for (const std::string &word : command.CommandLine) {
    if (StringRef group = word; group.consume_front("SHELL:"))
      llvm::cl::TokenizeGNUCommandLine(group, saver, words);
    else if (!word.ends_with(".modmap"))
      words.push_back(word.c_str());
  }
  llvm::cl::ExpansionContext context(storage, isClCommand(command.CommandLine)
                                                  ? llvm::cl::TokenizeWindowsCommandLine
                                                  : llvm::cl::TokenizeGNUCommandLine);
  std::string fault =
      llvm::toString(context.setCurrentDir(command.Directory).expandResponseFiles(words));
  for (StringRef word : words)
    if (fault.empty() && word.consume_front("@"))
      fault = fmt::format("{}, which the command for {} reads, does not exist. Ninja keeps such "
                          "files only when run with `-d keeprsp`",
                          word, command.Filename);
  command.CommandLine = std::vector<std::string>(words.begin(), words.end());
  if (!fault.empty())
    command.CommandLine.insert(command.CommandLine.begin() + 1, faultMark.str() + fault);
}

// The commands that a header can borrow from, in a form that Clang understands.
class Compiles : public CompilationDatabase {
public:
  explicit Compiles(std::unique_ptr<CompilationDatabase> all) : all(std::move(all)) {}

  std::vector<std::string> getAllFiles() const override {
    std::vector<std::string> files = all->getAllFiles();
    llvm::erase_if(files, std::not_fn(isCOrCxx));
    return files;
  }

  std::vector<CompileCommand> getCompileCommands(StringRef file) const override {
    std::vector<CompileCommand> commands = all->getCompileCommands(file);
    llvm::erase_if(commands, [](const CompileCommand &each) { return each.CommandLine.empty(); });
    for (CompileCommand &command : commands) {
      expandResponseFiles(command);
      // Clang knows cl.exe only in lower case, and MSBuild writes CL.exe.
      if (isClCommand(command.CommandLine))
        command.CommandLine.insert(command.CommandLine.begin() + 1, "--driver-mode=cl");
    }
    return commands;
  }

private:
  std::unique_ptr<CompilationDatabase> all;
};

Expected<std::unique_ptr<CompilationDatabase>> parse(StringRef file, StringRef content) {
  std::string problem;
  if (fileNameOf(file) == "compile_flags.txt") {
    auto flags =
        FixedCompilationDatabase::loadFromBuffer(parentOf(absolutePath(file)), content, problem);
    if (!flags)
      return fail("{}", problem);
    return std::make_unique<Compiles>(std::move(flags));
  }
  // Clang's reader prints the line at fault as it is, and JSON allows no such byte.
  if (llvm::any_of(content, [](char c) { return c >= 0 && c < ' ' && !llvm::isSpace(c); }))
    return fail("not a compilation database: it holds control characters");
  // In cl.exe's commands a backslash separates folders, whichever system reads them.
  auto syntax = content.contains_insensitive("cl.exe") ? JSONCommandLineSyntax::Windows
                                                       : JSONCommandLineSyntax::AutoDetect;
  auto all = JSONCompilationDatabase::loadFromBuffer(content, problem, syntax);
  if (!all)
    return fail("not a compilation database: {}", problem);
  auto compiles = std::make_unique<Compiles>(std::move(all));
  if (compiles->getAllFiles().empty())
    return fail("this compilation database has no commands for C or C++");
  return inferMissingCompileCommands(std::move(compiles));
}

} // namespace

Expected<Database> Database::load(std::string path) {
  if (isFolder(path)) {
    std::string flags = joinPath(path, "compile_flags.txt");
    path = joinPath(path, "compile_commands.json");
    if (!pathExists(path) && pathExists(flags))
      path = flags;
  }
  TRY_SET(Text text, readTextFile(path));
  Database database;
  TRY_SET(database.commands, inFile(path, parse(path, text.content)));
  return database;
}

DatabaseEntry Database::entryFor(StringRef header) const {
  std::vector<CompileCommand> found = commands->getCompileCommands(header);
  if (found.empty())
    return {.folder = absolutePath(".")};
  const CompileCommand &command = found.front();
  DatabaseEntry entry{.folder = command.Directory, .isClStyle = isClCommand(command.CommandLine)};
  for (StringRef word : llvm::drop_begin(command.CommandLine)) {
    if (word.consume_front(faultMark))
      entry.fault = word;
    else if (word != command.Filename)
      entry.options.push_back(word.str());
  }
  return entry;
}

} // namespace defsmith::headers
