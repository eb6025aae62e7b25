#include "support/windows_api.h"

#ifdef _WIN32

#include "support/path.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/Windows/WindowsSupport.h>

namespace defsmith {
namespace {

namespace fs = llvm::sys::fs;

std::string toUtf8(const std::wstring &wide) {
  std::string text;
  llvm::convertWideToUTF8(wide, text);
  return text;
}

std::wstring toWide(StringRef text) {
  std::wstring wide;
  llvm::ConvertUTF8toWide(text, wide);
  return wide;
}

// \\?\ turns off all that Windows does to a path, so a slash or a dot added later would break it.
// LLVM puts it back on each path that needs it.
std::string withoutLongPathPrefix(StringRef path) {
  if (path.consume_front(R"(\\?\UNC\)"))
    return R"(\\)" + path.str();
  bool hasDrive = path.starts_with(R"(\\?\)") && path.substr(5).starts_with(":");
  return path.drop_front(hasDrive ? 4 : 0).str();
}

// A volume without 8.3 names gives the long name back.
std::string shortNameOf(const std::wstring &path) {
  std::wstring prefixed = path.starts_with(LR"(\\?\)") ? path
                          : path.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + path.substr(1)
                                                       : LR"(\\?\)" + path;
  std::wstring name(GetShortPathNameW(prefixed.data(), nullptr, 0), 0);
  name.resize(GetShortPathNameW(prefixed.data(), name.data(), static_cast<DWORD>(name.size())));
  return withoutLongPathPrefix(toUtf8(name));
}

// Windows allows 258 characters for a program's folder even where long paths are on, so this may
// give the folder's 8.3 name.
Expected<std::string> startableFolder(StringRef folder) {
  constexpr size_t longest = MAX_PATH - 2;
  llvm::SmallString<256> plain(absolutePath(folder));
  llvm::sys::path::remove_dots(plain, /*remove_dot_dot=*/true,
                               llvm::sys::path::Style::windows_backslash);
  std::string path(plain);
  std::wstring wide = toWide(path);
  if (wide.size() <= longest)
    return path;
  std::string shortened = shortNameOf(wide);
  if (shortened.empty() || shortened.size() > longest)
    return fail("{}: Windows cannot start a program in a folder whose path has more than {} "
                "characters. Move the build to a shorter one",
                path, longest);
  return shortened;
}

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

Expected<Handle> own(StringRef path, Expected<HANDLE> file) {
  TRY(inFile(path, file.takeError()));
  return Handle(*file, CloseHandle);
}

Expected<Handle> createForChild(StringRef path) {
  return own(path, fs::openNativeFileForWrite(path, fs::CD_CreateAlways, fs::OF_ChildInherit));
}

} // namespace

std::vector<std::string> argumentsAsTyped(ArrayRef<const char *>) {
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  llvm::SmallVector<const char *> arguments;
  llvm::cl::TokenizeWindowsCommandLineFull(toUtf8(GetCommandLineW()), saver, arguments);
  std::vector<std::string> typed;
  for (StringRef argument : arguments)
    typed.push_back(withoutLongPathPrefix(argument));
  return typed;
}

Expected<llvm::sys::ProcessInfo> startProcess(const Command &command, const std::string &output,
                                              const std::string &errors) {
  const std::string &name = command.arguments.front();
  TRY_SET(std::string folder, startableFolder(command.folder));
  std::vector<StringRef> arguments(command.arguments.begin(), command.arguments.end());
  llvm::ErrorOr<std::wstring> line = llvm::sys::flattenWindowsCommandLine(arguments);
  llvm::SmallVector<wchar_t> program;
  if (!line || llvm::sys::windows::widenPath(name, program))
    return fail("{}: could not run: an argument is not valid UTF-8", name);
  std::wstring environment;
  for (const std::string &variable : command.environment)
    environment += toWide(variable) + L'\0';

  StringRef input = command.input.empty() ? StringRef(R"(\\.\NUL)") : command.input;
  TRY_SET(Handle in, own(input, fs::openNativeFileForRead(input, fs::OF_ChildInherit)));
  TRY_SET(Handle out, createForChild(output));
  TRY_SET(Handle err, createForChild(errors));
  STARTUPINFOW startup{.cb = sizeof(startup),
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = in.get(),
                       .hStdOutput = out.get(),
                       .hStdError = command.showErrors ? fs::getStderrHandle() : err.get()};
  PROCESS_INFORMATION started;
  if (!CreateProcessW(program.data(), line->data(), nullptr, nullptr, /*bInheritHandles=*/TRUE,
                      CREATE_UNICODE_ENVIRONMENT, environment.data(), toWide(folder).data(),
                      &startup, &started)) {
    std::string message;
    llvm::MakeErrMsg(&message, name + ": could not run");
    return makeError(message);
  }
  CloseHandle(started.hThread);
  llvm::sys::ProcessInfo child;
  child.Pid = started.dwProcessId;
  child.Process = started.hProcess;
  return child;
}

} // namespace defsmith

#else

#include <fcntl.h>
#include <spawn.h>

namespace defsmith {

std::vector<std::string> argumentsAsTyped(ArrayRef<const char *> givenToMain) {
  return {givenToMain.begin(), givenToMain.end()};
}

Expected<llvm::sys::ProcessInfo> startProcess(const Command &command, const std::string &output,
                                              const std::string &errors) {
  auto pointersTo = [](const std::vector<std::string> &strings) {
    std::vector<char *> pointers(strings.size() + 1);
    for (size_t i = 0; i < strings.size(); ++i)
      pointers[i] = const_cast<char *>(strings[i].c_str());
    return pointers;
  };
  const char *input = command.input.empty() ? "/dev/null" : command.input.c_str();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, input, O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, output.c_str(), O_WRONLY | O_CREAT, 0666);
  if (!command.showErrors)
    posix_spawn_file_actions_addopen(&actions, 2, errors.c_str(), O_WRONLY | O_CREAT, 0666);
  // Last, because the paths above may be relative to this process's folder.
  if (!command.folder.empty())
    posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());

  const std::string &name = command.arguments.front();
  llvm::sys::ProcessInfo child;
  int code =
      posix_spawn(&child.Pid, name.c_str(), &actions, nullptr, pointersTo(command.arguments).data(),
                  pointersTo(command.environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0)
    return fail("{}: could not run: {}", name, std::generic_category().message(code));
  return child;
}

} // namespace defsmith

#endif
