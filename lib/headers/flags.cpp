#include "headers/flags.h"

#include "support/path.h"

#include <clang/Basic/Version.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/TargetParser/Triple.h>

#if CLANG_VERSION_MAJOR >= 22
#include <clang/Options/Options.h>
namespace driver = clang;
#else
#include <clang/Driver/Options.h>
namespace driver = clang::driver;
#endif

namespace defsmith::headers {
namespace {

using namespace driver::options;
using Strings = std::vector<std::string>;

/// One option with its values.
struct Flag {
  Strings words;
  /// Without aliases: /I is -I.
  llvm::opt::Option option{nullptr, nullptr};
  std::string value;
  bool isClStyle = false;

  bool is(std::initializer_list<ID> ids) const {
    return option.isValid() && llvm::any_of(ids, [&](ID id) { return option.matches(id); });
  }
  bool isKnown() const { return option.isValid() && !is({OPT_UNKNOWN, OPT_INPUT}); }
};

Flag readFlag(const llvm::opt::InputArgList &list, unsigned start, bool clStyle) {
  unsigned end = start;
  std::unique_ptr<llvm::opt::Arg> parsed = driver::getDriverOptTable().ParseOneArg(
      list, end, llvm::opt::Visibility(clStyle ? CLOption : ClangOption));
  Flag flag{.isClStyle = clStyle};
  for (unsigned at = start; at < std::min(end, list.getNumInputArgStrings()); ++at)
    flag.words.emplace_back(list.getArgString(at));
  if (parsed) {
    flag.option = parsed->getOption();
    flag.value = parsed->getNumValues() > 0 ? parsed->getValue() : "";
  }
  return flag;
}

// Some spellings, such as -MD, mean one thing to cl.exe and another to clang++.
std::vector<Flag> readFlags(ArrayRef<std::string> words, bool preferCl) {
  std::vector<const char *> pointers;
  for (const std::string &word : words)
    pointers.push_back(word.c_str());
  llvm::opt::InputArgList list(pointers.data(), pointers.data() + pointers.size());
  std::vector<Flag> flags;
  for (unsigned at = 0; at < words.size(); at += std::max<size_t>(1, flags.back().words.size())) {
    Flag flag = readFlag(list, at, preferCl);
    if (Flag other = readFlag(list, at, !preferCl); !flag.isKnown() && other.isKnown())
      flag = std::move(other);
    flags.push_back(std::move(flag));
  }
  return flags;
}

std::vector<Flag> readUserFlags(ArrayRef<std::string> words) {
  std::vector<Flag> flags = readFlags(words, /*preferCl=*/false);
  return llvm::any_of(flags, [](const Flag &flag) { return flag.isClStyle; })
             ? readFlags(words, /*preferCl=*/true)
             : flags;
}

std::vector<Flag> readDatabaseFlags(const DatabaseEntry &entry) {
  std::vector<Flag> flags = readFlags(entry.options, entry.isClStyle);
  // The database may be of a build for another system, or of a compiler with other options.
  llvm::erase_if(flags, [](const Flag &flag) {
    return !flag.isKnown() || (flag.is({OPT_target}) && !StringRef(flag.value).contains("msvc")) ||
           flag.is({OPT_fPIC, OPT_fpic, OPT_fPIE, OPT_fpie, OPT__sysroot_EQ, OPT_mconsole, OPT_mdll,
                    OPT_mthreads, OPT_municode, OPT_mwindows});
  });
  return flags;
}

std::vector<Flag> defaultFlags(const HeaderDefaults &defaults) {
  Strings words;
  for (const std::string &define : defaults.defines)
    words.push_back("-D" + define);
  return readFlags(words, /*preferCl=*/false);
}

bool isStandard(const Flag &flag) { return flag.is({OPT_std_EQ, OPT__SLASH_std}); }
bool isCxxStandard(const Flag &flag) {
  return isStandard(flag) && StringRef(flag.value).contains("++");
}

std::optional<bool> saysC(ArrayRef<Flag> flags) {
  for (const Flag &flag : llvm::reverse(flags)) {
    if (flag.is({OPT_x}) || isStandard(flag))
      return !StringRef(flag.value).contains("++");
    if (flag.is({OPT__SLASH_TC, OPT__SLASH_TP}))
      return flag.is({OPT__SLASH_TC});
  }
  return std::nullopt;
}

bool namesSourceCharset(const Flag &flag) {
  return flag.is({OPT_finput_charset_EQ, OPT__SLASH_source_charset});
}

// Clang takes no character set but UTF-8, so the files are made fit for it instead.
bool namesCharset(const Flag &flag) {
  return namesSourceCharset(flag) || flag.is({OPT_fexec_charset_EQ, OPT__SLASH_execution_charset});
}

Charset charsetOf(ArrayRef<Flag> flags) {
  auto names = [&](std::initializer_list<StringRef> signs) {
    return llvm::any_of(llvm::make_filter_range(flags, namesSourceCharset), [&](const Flag &flag) {
      return llvm::any_of(
          signs, [&](StringRef sign) { return StringRef(flag.value).contains_insensitive(sign); });
    });
  };
  return names({"932", "jis"})                        ? Charset::ShiftJis
         : names({"936", "949", "950", "gb", "big5"}) ? Charset::DoubleByte
                                                      : Charset::Other;
}

// What names an input, an output, a precompiled header or the kind of job.
bool concernsTheBuild(const Flag &flag) {
  return flag.is({OPT_Action_Group,     OPT_M_Group,     OPT_o,           OPT_x,
                  OPT__DASH_DASH,       OPT_driver_mode, OPT_include_pch, OPT_save_temps_EQ,
                  OPT__serialize_diags, OPT__SLASH_TC,   OPT__SLASH_TP,   OPT__SLASH_Tc,
                  OPT__SLASH_Tp,        OPT__SLASH_Fo,   OPT__SLASH_Fp,   OPT__SLASH_Fa,
                  OPT__SLASH_FA,        OPT__SLASH_Yc,   OPT__SLASH_Yu,   OPT__SLASH_P,
                  OPT__SLASH_EP,        OPT__SLASH_o,    OPT__SLASH_link, OPT__SLASH_showIncludes});
}

Strings spell(ArrayRef<Flag> flags, bool isC) {
  bool isCl = llvm::any_of(flags, [](const Flag &flag) { return flag.isClStyle; });
  Strings words{"clang"};
  if (isCl)
    words.insert(words.end(), {"--driver-mode=cl", "/EHsc", isC ? "/TC" : "/TP"});
  else
    words.insert(words.end(), {"-x", isC ? "c" : "c++"});
  for (const Flag &flag : flags) {
    if (concernsTheBuild(flag) || namesCharset(flag) ||
        (isStandard(flag) && isCxxStandard(flag) == isC))
      continue;
    // clang-cl moves /clang: options to the end, so those that it knows keep their place instead.
    bool needsWrapping = isCl && !flag.isClStyle && !flag.option.hasVisibilityFlag(CLOption);
    if (flag.is({OPT_target}))
      words.push_back("--target=" + flag.value);
    else
      for (const std::string &word : flag.words)
        words.push_back(needsWrapping ? "/clang:" + word : word);
  }
  return words;
}

ParseCommand commandFrom(const FlagSources &sources, const std::optional<DatabaseEntry> &entry,
                         llvm::function_ref<bool(const std::vector<Flag> &)> isC) {
  const HeaderOptions &options = sources.options;
  ParseCommand command{.folder = absolutePath(".")};
  std::vector<Flag> flags = defaultFlags(options.defaults);
  auto add = [&](const Strings &words) { llvm::append_range(flags, readFlags(words, false)); };

  add({"--target=" + targetTriple(options.machine).str()});
  std::vector<Flag> given = readUserFlags(options.flags);
  if (entry) {
    command.folder = entry->folder;
    command.fault = entry->fault;
    for (Flag &flag : readDatabaseFlags(*entry))
      if (!flag.is({OPT_target}) || options.machine == Machine::Unknown)
        flags.push_back(std::move(flag));
    // The user's paths are relative to the current folder, and not to the entry's.
    for (Flag &flag : given)
      if (flag.is({OPT_I, OPT_isystem, OPT_iquote, OPT_idirafter, OPT__SLASH_imsvc})) {
        std::string &last = flag.words.back();
        last.replace(last.size() - flag.value.size(), flag.value.size(), absolutePath(flag.value));
      }
  }
  if (llvm::any_of(given, isStandard))
    llvm::erase_if(flags, isStandard);
  llvm::append_range(flags, given);

  bool readsC = isC(flags);
  if (!options.defaults.standard.empty() && llvm::none_of(flags, isStandard))
    add({"-std=" + options.defaults.standard});
  for (const std::string &folder : options.defaults.includeFolders)
    add({"-I" + absolutePath(folder)});
  add({"-resource-dir=" + sources.resourceFolder, "-w"});
  command.arguments = spell(flags, readsC);
  command.charset = charsetOf(flags);
  return command;
}

// An installed tree carries Clang's built-in headers, and may have been moved.
Expected<std::string> findResourceFolder() {
  static int anchor;
  std::string program = llvm::sys::fs::getMainExecutable("defsmith", &anchor);
  std::string installed = joinPath(parentOf(parentOf(program)), "lib/defsmith/clang");
  for (const std::string &folder : {installed, std::string(CLANG_RESOURCE_FOLDER)})
    if (pathExists(joinPath(folder, "include/stddef.h")))
      return folder;
  return fail("{}: Clang's built-in headers are missing; install defsmith again",
              joinPath(installed, "include"));
}

} // namespace

Expected<FlagSources> loadFlagSources(const HeaderOptions &options) {
  for (const Flag &flag : readUserFlags(options.flags))
    if (!flag.isKnown())
      return fail("after --, '{}' is not a complete option of clang++ or cl.exe",
                  flag.words.empty() ? "" : flag.words.front());
  FlagSources sources{.options = options};
  // Only x86 decorates C names, and a log need not say which machine it is from.
  for (const Flag &flag : readUserFlags(options.flags))
    if (options.machine == Machine::Unknown &&
        (flag.is({OPT_m32}) ||
         (flag.is({OPT_target}) && llvm::Triple(flag.value).getArch() == llvm::Triple::x86)))
      sources.options.machine = Machine::X86;
  TRY_SET(sources.resourceFolder, findResourceFolder());
  if (!options.compileCommands.empty()) {
    TRY_SET(sources.database, Database::load(options.compileCommands));
  }
  return sources;
}

ParseCommand commandFor(const FlagSources &sources, StringRef file, Language language) {
  std::optional<DatabaseEntry> entry;
  if (sources.database)
    entry = sources.database->entryFor(file);
  return commandFrom(sources, entry, [&](ArrayRef<Flag> flags) {
    return language == Language::AsNameSays ? file.ends_with(".c")
                                            : language == Language::C || saysC(flags) == true;
  });
}

ParseCommand commandFor(const FlagSources &sources, const Compilation &compilation) {
  return commandFrom(sources, entryOf(compilation), [&](std::vector<Flag> flags) {
    // cl.exe takes /std:c++17 for a C file too.
    llvm::erase_if(flags, isStandard);
    return saysC(flags).value_or(StringRef(compilation.source).ends_with(".c"));
  });
}

UnappliedFlags findUnappliedFlags(const FlagSources &sources, ArrayRef<std::string> headers) {
  if (!sources.database)
    return {};
  UnappliedFlags unapplied{.database = sources.database->path};
  for (const std::string &header : headers) {
    DatabaseEntry entry = sources.database->entryFor(header);
    if (!entry.lender.empty())
      entry = sources.database->entryFor(entry.lender);
    if (!entry.foreignFolder.empty())
      unapplied.foreignFolder = entry.foreignFolder;
    for (const Flag &flag : readFlags(entry.options, entry.isClStyle))
      // Clang takes an option of cl.exe's that it does not know for the path of a file.
      if (flag.is({OPT_UNKNOWN}) || (flag.is({OPT_INPUT}) && flag.value.rfind('/') == 0))
        unapplied.unknown.insert(llvm::join(flag.words, " "));
  }
  return unapplied;
}

} // namespace defsmith::headers
