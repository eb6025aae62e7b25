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
constexpr llvm::StringLiteral folderMark = "-D__defsmith_folder=";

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
  // Three things of CMake's: a group of options, an item of PRECOMPILE_HEADERS as
  // defsmithFlags.cmake writes it, and a list of C++ modules, which no header needs.
  for (const std::string &word : command.CommandLine) {
    if (StringRef group = word; group.consume_front("SHELL:"))
      llvm::cl::TokenizeGNUCommandLine(group, saver, words);
    else if (StringRef header = word; header.consume_front("PCH:"))
      words.append({"-include", saver.save(header.trim("<>\"")).data()});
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

// Gives a command a form that Clang understands.
CompileCommand prepared(CompileCommand command) {
  expandResponseFiles(command);
  // Clang knows cl.exe only in lower case, and MSBuild writes CL.exe.
  if (isClCommand(command.CommandLine))
    command.CommandLine.insert(command.CommandLine.begin() + 1, "--driver-mode=cl");
  return command;
}

DatabaseEntry entryFrom(const CompileCommand &command) {
  DatabaseEntry entry{.folder = command.Directory, .isClStyle = isClCommand(command.CommandLine)};
  if (StringRef origin = command.Heuristic; origin.consume_front("inferred from "))
    entry.lender = realPath(joinPath(command.Directory, origin));
  for (StringRef word : llvm::drop_begin(command.CommandLine)) {
    if (word.consume_front(faultMark))
      entry.fault = word;
    else if (word.consume_front(folderMark))
      entry.foreignFolder = word;
    else if (word != command.Filename)
      entry.options.push_back(word.str());
  }
  return entry;
}

bool isOfDll(const CompileCommand &command) {
  return llvm::any_of(command.CommandLine,
                      [](StringRef word) { return word.ends_with("_EXPORTS"); });
}

// The commands for C and C++ in a compile_commands.json. Clang's own search by file finds none
// whose folder is not absolute here, so such a command is taken to run in `folder`.
class Compiles : public CompilationDatabase {
public:
  Compiles(const CompilationDatabase &all, StringRef folder) {
    for (CompileCommand &command : all.getAllCompileCommands()) {
      if (command.CommandLine.empty() || !isCOrCxx(command.Filename))
        continue;
      std::string &directory = command.Directory;
      std::vector<std::string> &words = command.CommandLine;
      if (!path::is_absolute(directory) && path::has_root_path(directory, path::Style::windows))
        words.insert(llvm::find(words, "--"), folderMark.str() + std::exchange(directory, folder));
      directory = joinPath(folder, directory);
      // A source that a build compiles for a static library too is wanted as the DLL has it.
      CompileCommand &known = byFile[realPath(joinPath(directory, command.Filename))];
      if (known.CommandLine.empty() || (isOfDll(command) && !isOfDll(known)))
        known = std::move(command);
    }
  }

  std::vector<std::string> getAllFiles() const override {
    auto files = llvm::make_first_range(byFile);
    return {files.begin(), files.end()};
  }

  std::vector<CompileCommand> getCompileCommands(StringRef file) const override {
    auto found = byFile.find(file.str());
    return found == byFile.end() ? std::vector<CompileCommand>()
                                 : std::vector{prepared(found->second)};
  }

private:
  std::map<std::string, CompileCommand> byFile;
};

Expected<std::unique_ptr<CompilationDatabase>> parse(StringRef file, StringRef content) {
  std::string problem;
  if (fileNameOf(file) == "compile_flags.txt") {
    auto flags =
        FixedCompilationDatabase::loadFromBuffer(parentOf(absolutePath(file)), content, problem);
    if (!flags)
      return fail("{}", problem);
    return flags;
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
  auto compiles = std::make_unique<Compiles>(*all, parentOf(absolutePath(file)));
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
  database.path = path;
  TRY_SET(database.commands, inFile(path, parse(path, text.content)));
  return database;
}

DatabaseEntry Database::entryFor(StringRef header) const {
  std::vector<CompileCommand> found = commands->getCompileCommands(header);
  return found.empty() ? DatabaseEntry{.folder = absolutePath(".")}
                       : entryFrom(prepared(std::move(found.front())));
}

std::vector<std::string> Database::sources() const { return commands->getAllFiles(); }

DatabaseEntry entryOf(const Compilation &compilation) {
  const auto &[source, object, command] = compilation;
  return entryFrom(
      prepared({absolutePath(command.folder), source, command.arguments, /*Output=*/""}));
}

} // namespace defsmith::headers
