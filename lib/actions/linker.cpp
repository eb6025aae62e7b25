#include "actions/linker.h"

#include "buildtree/link_command.h"
#include "model/message.h"
#include "support/path.h"
#include "support/text.h"
#include "support/windows_api.h"

namespace defsmith {
namespace {

// MSYS2, Cygwin and Git each put coreutils' `link`, which makes hard links, on PATH. Microsoft's
// lies beside the compiler and the library that it writes PDBs with.
std::optional<std::string> findMicrosoftLinker(const ToolChoice &tools) {
  InstalledTools installed = findInstalledTools(tools);
  if (installed.isChosenToolset && !installed.linker.empty())
    return installed.linker;
  for (const std::string &folder : searchPath())
    if (pathExists(joinPath(folder, "cl.exe")) || pathExists(joinPath(folder, "mspdbcore.dll")))
      if (std::optional<std::string> linker = findProgram("link.exe", {folder}))
        return linker;
  return installed.linker.empty() ? std::nullopt : std::optional(installed.linker);
}

// From "Debian LLD 14.0.6". One that does not say is taken to be new enough.
unsigned versionOfLld(const std::string &linker) {
  std::optional<CommandResult> said = llvm::expectedToOptional(runCommand({{linker, "--version"}}));
  StringRef text = said ? StringRef(said->output).split("LLD ").second : "";
  unsigned version = 0;
  return text.consumeInteger(10, version) ? UINT_MAX : version;
}

// An lld-link cannot read the bitcode of a later Clang, so for bitcode the newest is the one.
std::optional<std::string> findLld(bool wantsNewest) {
  std::optional<std::string> best = findProgram("lld-link");
  if (best && !wantsNewest)
    return best;
  unsigned newest = best ? versionOfLld(*best) : 0;
  for (const std::string &folder : searchPath()) {
    for (const std::string &name : namesInFolder(folder)) {
      StringRef suffix = name;
      suffix.consume_back_insensitive(".exe");
      unsigned version = 0;
      if (!suffix.consume_front("lld-link-") || suffix.consumeInteger(10, version) ||
          version <= newest)
        continue;
      if (std::optional<std::string> linker = findProgram(name, {folder})) {
        best = linker;
        newest = version;
      }
    }
  }
  return best;
}

// A backslash is special only before a quote, which the end of the argument is about to be.
std::string quote(StringRef argument) {
  std::string quoted = "\"";
  size_t backslashes = 0;
  for (char c : argument) {
    if (c == '"')
      quoted.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, '\\') + '"';
}

} // namespace

Expected<std::string> findLinker(StringRef chosen, LinkerKind kind, const ToolChoice &tools) {
  bool meansMicrosofts = chosen.equals_insensitive("link") || chosen.equals_insensitive("link.exe");
  if (meansMicrosofts)
    kind = LinkerKind::Microsoft;
  else if (!chosen.empty()) {
    if (std::optional<std::string> linker = findProgram(chosen))
      return *linker;
    return fail("{}: no such linker", chosen);
  }
  std::optional<std::string> linker;
  if (kind != LinkerKind::Lld)
    linker = findMicrosoftLinker(tools);
  if (!linker && kind != LinkerKind::Microsoft)
    linker = findLld(/*wantsNewest=*/kind == LinkerKind::Lld);
  if (linker)
    return *linker;
  return fail(Msg::NoLinker, Message(kind == LinkerKind::Either ? Msg::AnyLinker
                                     : kind == LinkerKind::Lld  ? Msg::LldForBitcode
                                     : meansMicrosofts          ? Msg::MicrosoftLinker
                                                                : Msg::MicrosoftLinkerForLtcg));
}

Expected<CommandResult> runLinker(Command command) {
  if (!onWindows || toolName(command.arguments.front()) != "link")
    return runCommand(command);
  std::vector<std::string> folders = programFoldersFor(command.arguments.front());
  llvm::append_range(folders, searchPath());
  // In front, so that a PATH of the build's own wins.
  command.environment.insert(command.environment.begin(), "PATH=" + llvm::join(folders, ";"));
  TRY_SET(CommandResult result, runCommand(command));
  for (std::string *text : {&result.output, &result.errors})
    *text = fromConsoleCodePage(*text);
  return result;
}

Expected<std::string> formatResponseFile(ArrayRef<std::string> arguments) {
  std::string text;
  for (const std::string &argument : arguments)
    text += quote(argument) + (argument == "/link" ? " " : "\r\n");
  if (llvm::isASCII(text) || !onWindows)
    return text;
  return encodeText(text, {Encoding::Form::Utf16Le, /*byteOrderMark=*/true});
}

} // namespace defsmith
