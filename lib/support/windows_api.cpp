#include "support/windows_api.h"

#include <llvm/Support/Program.h>

namespace defsmith {
namespace {

Expected<int> waitFor(const llvm::sys::ProcessInfo &child, StringRef name) {
  std::string problem;
  int code = llvm::sys::Wait(child, std::nullopt, &problem).ReturnCode;
  if (code < 0 && !problem.empty())
    return fail("{}: could not run: {}", name, problem);
  return code;
}

} // namespace
} // namespace defsmith

#ifdef _WIN32

#include "support/path.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/Windows/WindowsSupport.h>

#include <mutex>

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

std::string fromConsoleCodePage(StringRef bytes) {
  // Without a console here, the tool had a new one. CP_OEMCP would not do: the manifest makes it
  // UTF-8.
  UINT codePage = GetConsoleOutputCP();
  if (codePage == 0)
    GetLocaleInfoW(LOCALE_SYSTEM_DEFAULT, LOCALE_IDEFAULTCODEPAGE | LOCALE_RETURN_NUMBER,
                   reinterpret_cast<wchar_t *>(&codePage), sizeof(codePage) / sizeof(wchar_t));
  std::wstring wide(bytes.size(), 0);
  wide.resize(MultiByteToWideChar(codePage, 0, bytes.data(), static_cast<int>(bytes.size()),
                                  wide.data(), static_cast<int>(wide.size())));
  return toUtf8(wide);
}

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

Expected<int> runProcess(const Command &command, const std::string &output,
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

  // A child inherits each handle that is open for any child, so threads take turns to start one.
  static std::mutex starting;
  std::unique_lock turn(starting);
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
                      CREATE_UNICODE_ENVIRONMENT | CREATE_SUSPENDED, environment.data(),
                      toWide(folder).data(), &startup, &started)) {
    std::string message;
    llvm::MakeErrMsg(&message, name + ": could not run");
    return makeError(message);
  }
  for (Handle *handle : {&in, &out, &err})
    handle->reset();
  turn.unlock();
  // The system closes a job's handle when its holder dies, however that comes about.
  Handle job(CreateJobObjectW(nullptr, nullptr), CloseHandle);
  auto setLimits = [&](DWORD flags) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = flags;
    SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof(limits));
  };
  if (command.endsWithCaller) {
    setLimits(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
    AssignProcessToJobObject(job.get(), started.hProcess);
  }
  ResumeThread(started.hThread);
  CloseHandle(started.hThread);
  llvm::sys::ProcessInfo child;
  child.Pid = started.dwProcessId;
  child.Process = started.hProcess;
  Expected<int> code = waitFor(child, name);
  // A server that the linker has started, such as mspdbsrv, may be serving others by now.
  setLimits(0);
  return code;
}

} // namespace defsmith

#else

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace defsmith {
namespace {

// Leads a process group, and ends it if this process dies. No handler can catch SIGKILL, but the
// pipe that the watchdog reads is closed by any death.
class Watchdog {
public:
  Watchdog() {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0)
      return;
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    group = fork();
    if (group == 0) {
      setpgid(0, 0);
      close(ends[1]);
      for (char byte = 0; read(ends[0], &byte, 1) < 0 && errno == EINTR;) {
      }
      kill(0, SIGKILL);
      _exit(0);
    }
    if (group > 0)
      setpgid(group, group);
    close(ends[0]);
    writeEnd = ends[1];
  }
  Watchdog(const Watchdog &) = delete;

  ~Watchdog() {
    if (group > 0) {
      kill(group, SIGKILL);
      waitpid(group, nullptr, 0);
    }
    close(writeEnd);
  }

  /// Negative if the system had no room for another process.
  pid_t group = -1;

private:
  int writeEnd = -1;
};

} // namespace

std::string fromConsoleCodePage(StringRef bytes) { return bytes.str(); }

std::vector<std::string> argumentsAsTyped(ArrayRef<const char *> givenToMain) {
  return {givenToMain.begin(), givenToMain.end()};
}

Expected<int> runProcess(const Command &command, const std::string &output,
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
  std::optional<Watchdog> watchdog;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (command.endsWithCaller && watchdog.emplace().group > 0) {
    posix_spawnattr_setpgroup(&attributes, watchdog->group);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  }
  llvm::sys::ProcessInfo child;
  int code =
      posix_spawn(&child.Pid, name.c_str(), &actions, &attributes,
                  pointersTo(command.arguments).data(), pointersTo(command.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0)
    return fail("{}: could not run: {}", name, std::generic_category().message(code));
  return waitFor(child, name);
}

} // namespace defsmith

#endif
