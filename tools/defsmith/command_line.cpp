// The commands and their options. This is the only file that sees CLI11.

#include "command_line.h"

#include <CLI/CLI.hpp>
#include <llvm/Support/raw_ostream.h>

#include <sstream>

namespace defsmith {
namespace {

// Options by name, so that one that several commands take is described once.
class Declarer {
public:
  Declarer(CLI::App &command, CommandLine &line, std::vector<std::string> compilerFlags)
      : command(command), line(line), compilerFlags(std::move(compilerFlags)) {}

  /// Makes the request that the options which follow fill in.
  template <typename Request>
  Request &start() {
    Request &request = line.request.emplace<Request>();
    if constexpr (requires { request.project; }) {
      project = &request.project;
      project->headers.flags = compilerFlags;
    }
    return request;
  }

  void paths(const char *name, std::vector<std::string> &values, const char *help) {
    command.add_option(name, values, help)->type_name("PATH");
  }

  CLI::Option *value(const char *name, std::string &value, const char *type, const char *help) {
    // An unset variable in a script must not turn a check off.
    return command.add_option(name, value, help)
        ->type_name(type)
        ->check([](const std::string &text) { return text.empty() ? "the value is empty" : ""; });
  }

  CLI::Option *values(const char *name, std::vector<std::string> &values, const char *type,
                      const char *help) {
    return command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
  }

  void flag(const char *name, bool &isSet, const char *help) {
    command.add_flag(name, isSet, help);
  }

  template <typename Value>
  void operand(const char *name, Value &value, const char *help) {
    command.add_option(name, value, help)->type_name("")->required();
  }

  void
  consumer(const char *help =
               "Objects of the program that fails to link; a DLL or EXE stands for its imports") {
    paths("--consumer", project->consumers, help);
    paths("--with", project->otherLibraries, "Other libraries on the consumer's link line");
  }

  void logs() { paths("--log", project->logs, "Linker output; - is standard input"); }

  void choice() {
    value("--target", project->bazel.target, "LABEL", "Which target, if the build has several");
    value("--configuration", project->bazel.configuration, "NAME",
          "Which configuration, such as Release|x64, if several are built");
  }

  void library() {
    paths("--library", project->libraries,
          "What the DLL is linked from: objects, archives, folders, the link's argument file, or "
          "a Bazel workspace");
    choice();
    values("--bazel-flag", project->bazel.flags, "ARG", "One more argument for Bazel");
  }

  void search(const char *help = "More objects and libraries to look in") {
    paths("--search", project->unlinked, help);
  }

  void tensorflow() {
    value("--tensorflow", project->tensorflow, "DIR",
          "A TensorFlow checkout: gives the library, the exports, the list and the headers");
  }

  void exports() {
    paths("--exports", project->exports, "What is exported today: DLL, import library or .def");
  }

  void headers() {
    paths("--header", project->headers.paths,
          "The library's headers, or folders of them; compiler flags follow --");
    value("-p,--compile-commands", project->headers.compileCommands, "PATH",
          "A compile_commands.json or compile_flags.txt, or its folder, for the headers' flags");
  }

  void macro() {
    value("--macro", project->headers.macro, "NAME",
          "The export macro; by default, the one that the headers use");
  }

  void list(const char *help) { value("--def", project->list, "FILE", help); }

  void name() { value("--name", project->libraryName, "NAME", "The LIBRARY name of a new list"); }

  void selection(SelectionOptions &chosen) {
    flag("--all", chosen.all, "List all that a consumer could need");
    flag("--keep-inline", chosen.keepInline, "Like --all, with inline and template copies too");
    values("--include", chosen.include, "PATTERN",
           "List only qualified names that match, such as 'mylib::*'")
        ->allow_extra_args();
    values("--exclude", chosen.exclude, "PATTERN", "Leave out qualified names that match")
        ->allow_extra_args();
    values("--version-script", chosen.versionScripts, "FILE",
           "Leave out what a GNU version script makes local");
  }

  void dryRun(bool &isDryRun) {
    flag("--dry-run", isDryRun, "Write nothing, and show the change");
    command.add_flag("--check", line.report.failsOnChange,
                     "Like --dry-run, and exit 1 if something would change");
    command.callback([&isDryRun, &report = line.report] { isDryRun |= report.failsOnChange; });
  }

  void linker(RelinkOptions &relink) {
    value("--linker", relink.linker, "PROGRAM", "link.exe or lld-link; found if not given");
    values("--link-flag", relink.flags, "ARG", "One more argument for the linker");
    value("--out", relink.outFolder, "DIR", "Write the new pair here, not over the old one");
    flag("--bazel", project->bazel.relinks, "Relink by running Bazel, not by replaying its link");
  }

  void output() {
    value("--format", format, "text|json|sarif|msbuild", "The report's format")
        ->check(CLI::IsMember({"text", "json", "sarif", "msbuild"}).description(""));
    value("--fail-on", failOn, "error|warning|note|never",
          "The least severity of a finding that makes the exit code 1")
        ->check(CLI::IsMember({"error", "warning", "note", "never"}).description(""));
    values("--ignore", ignored, "ID", "Leave out the findings with this id")->delimiter(',');
    flag("-v,--verbose", line.report.isVerbose, "Show every symbol and finding in full");
    command.add_option("-j,--jobs", line.jobs, "Threads to use; one for each core by default")
        ->type_name("N");
  }

  CLI::App &command;
  CommandLine &line;
  std::vector<std::string> compilerFlags;
  ProjectRequest *project = nullptr;
  /// These four are as typed. See takeReportOptions.
  std::string format = "text";
  std::string failOn = "error";
  std::vector<std::string> ignored;
  std::vector<std::string> acceptanceFiles;
};

void declareFix(Declarer &add) {
  auto &request = add.start<FixRequest>();
  add.command
      .add_option(
          "PATH", request.paths,
          "A build folder, solution, .vcxproj, Bazel workspace or TensorFlow checkout; a log; or "
          "the files of one link. By default, the build in this folder or below it")
      ->type_name("");
  add.flag("--apply", request.applies,
           "Write the export lists and the marks on variables, and wire them into the build");
  add.values("--property", request.properties, "NAME=VALUE",
             "A property for Visual Studio's projects, as MSBuild's -p gives it")
      ->check([](const std::string &text) {
        return text.find('=') == std::string::npos ? "'" + text + "' is not NAME=VALUE" : "";
      });
  add.tensorflow();
  add.consumer();
  add.logs();
  add.library();
  add.search();
  add.exports();
  add.headers();
  add.macro();
  add.list("The export list to create or extend");
  add.name();
  add.flag("--repair", request.repairs, "Also correct the entries that are already there");
  add.dryRun(request.isDryRun);
  add.flag("--relink", request.relinks, "Go on to relink each DLL, and verify the result");
  add.linker(request.relink);
}

void declarePatch(Declarer &add) {
  auto &request = add.start<PatchRequest>();
  add.tensorflow();
  add.consumer();
  add.logs();
  add.library();
  add.search();
  add.exports();
  add.list("An export list to count as exported");
  add.headers();
  add.macro();
  HeaderOptions &headers = request.project.headers;
  add.command
      .add_option_function<std::string>(
          "--style",
          [&headers](const std::string &style) {
            headers.style = style == "class" ? PatchStyle::Class : PatchStyle::Member;
          },
          "Mark each member that is needed, or its whole class")
      ->type_name("member|class")
      ->check(CLI::IsMember({"member", "class"}).description(""));
  add.value("--export-header", headers.exportHeader, "FILE",
            "Write a header that defines the export macro");
  add.value("--export-define", headers.exportDefine, "NAME",
            "For that header: the define that only the library's build has");
  add.flag("--apply", request.applies, "Edit the headers, instead of printing a diff");
  add.dryRun(request.isDryRun);
}

void declareRelink(Declarer &add) {
  auto &request = add.start<RelinkRequest>();
  add.tensorflow();
  add.library();
  add.exports();
  add.list("The export list to link with; by default, the link's own");
  add.name();
  add.flag("--dry-run", request.isDryRun, "Show the link, and run nothing");
  add.linker(request.relink);
}

void declareDef(Declarer &add) {
  auto &request = add.start<DefRequest>();
  add.library();
  add.selection(request.selection);
  add.headers();
  add.consumer();
  add.logs();
  add.flag("--allow-unmet", request.allowsUnmet,
           "Do not fail for a consumer's need that no entry can meet");
  add.list("The export list to write or bring up to date; by default, standard output");
  add.name();
  add.dryRun(request.isDryRun);
}

void declareAudit(Declarer &add) {
  auto &request = add.start<AuditRequest>();
  add.operand("PATH", request.paths,
              "A folder or several files, to see whether they load; or one DLL or EXE");
  add.search("Folders that will be on PATH. Beside objects: more libraries to look in");
  add.value("--baseline", request.baseline, "PATH",
            "An earlier release: its folder, DLL, import library or export list");
  add.values("--accept", add.acceptanceFiles, "FILE",
             "Findings to accept, one on each line, such as: removed-export mylib::Old*");
  add.value("--html", add.line.report.htmlFile, "FILE", "Also write the report as one web page");
  add.value("--implib", request.importLibrary, "FILE", "The one DLL's import library");
  add.list("Its export list");
  add.library();
  add.consumer("What uses it: objects, archives, EXEs and DLLs");
  add.headers();
}

void declareImports(Declarer &add) {
  auto &request = add.start<ImportsRequest>();
  add.operand("FILE", request.files, "A DLL or an EXE");
  add.paths("--search", request.searchPath, "Folders that will be on PATH");
}

void declareExports(Declarer &add) {
  add.operand("FILE", add.start<ExportsRequest>().files,
              "A DLL, an EXE, an import library or an export list");
}

void declareImplib(Declarer &add) {
  auto &request = add.start<ImplibRequest>();
  add.operand("DLL", request.dll, "The DLL, or an EXE that has exports");
  add.value("--out", request.output, "FILE", "Where to write; by default, beside the DLL");
  add.paths("--consumer", request.project.consumers,
            "Objects that use it, which show the __stdcall sizes on x86");
  add.logs();
}

void declareFlags(Declarer &add) {
  auto &request = add.start<FlagsRequest>();
  add.value("--tensorflow", request.project.tensorflow, "DIR", "A checkout that Bazel has built")
      ->required();
  add.command
      .add_option_function<std::string>(
          "--as",
          [&request](const std::string &format) {
            request.format = format == "props"   ? FlagsFormat::PropertySheet
                             : format == "cmake" ? FlagsFormat::CMake
                                                 : FlagsFormat::ResponseFile;
          },
          "A Visual Studio property sheet, a CMake imported target, or by default a response "
          "file for cl and clang-cl")
      ->type_name("props|cmake|rsp")
      ->check(CLI::IsMember({"props", "cmake", "rsp"}).description(""));
  add.value("--out", request.output, "FILE", "Where to write; by default, standard output");
  add.choice();
}

void declareWhy(Declarer &add) {
  auto &request = add.start<WhyRequest>();
  add.operand("SYMBOL", request.symbol, "Mangled, demangled, or a qualified name");
  add.tensorflow();
  add.consumer();
  add.logs();
  add.library();
  add.search();
  add.exports();
  add.headers();
  add.selection(request.selection);
  add.list("An export list to count as exported");
}

// Only its help comes this way. A linker's arguments are not for CLI11 to read.
void declareLink(Declarer &add) {
  add.operand("LINKER", add.start<LinkRequest>().command, "The linker, followed by its arguments");
}

struct CommandEntry {
  const char *name;
  const char *summary;
  const char *example;
  void (*declare)(Declarer &);
};

constexpr CommandEntry commands[] = {
    {"fix", "Find why the links of a build fail, and add the exports that they lack",
     "defsmith fix build --apply", declareFix},
    {"link", "Run a linker, and explain it if it fails",
     "cmake -B build \"-DCMAKE_CXX_LINKER_LAUNCHER=defsmith;link\"", declareLink},
    {"patch", "Put the export macro on the declarations of the needed symbols",
     "defsmith patch --consumer app.obj --library build/mylib --header include --apply -- "
     "-Iinclude",
     declarePatch},
    {"relink", "Relink a DLL and its import library with an export list, and verify them",
     "defsmith relink --library build/mylib.rsp --def mylib.def", declareRelink},
    {"def", "Generate a whole export list",
     "defsmith def --all --library build/mylib --exclude \"mylib::detail::*\" --def mylib.def",
     declareDef},
    {"audit", "Say whether a folder's programs and DLLs will load, or check one DLL's exports",
     "defsmith audit mylib.dll --implib mylib.lib --baseline released/mylib.dll", declareAudit},
    {"exports", "List what a DLL, an EXE, an import library or a .def exports",
     "defsmith exports mylib.dll", declareExports},
    {"imports", "List what a DLL or an EXE imports, as a tree", "defsmith imports mylib.dll",
     declareImports},
    {"implib", "Make an import library from a DLL", "defsmith implib mylib.dll --out vendor.lib",
     declareImplib},
    {"flags", "Print the settings with which a program uses TensorFlow's DLL",
     "defsmith flags --tensorflow C:/src/tensorflow --as props --out tensorflow.props",
     declareFlags},
    {"why", "Explain one symbol",
     "defsmith why mylib::Open --consumer x64/Debug --library build/mylib", declareWhy},
};

constexpr const char *firstSteps = R"(Most people need one of these:

  defsmith fix                 Say why the links of the build in this folder fail
  defsmith fix --apply         Add the exports that they lack, and wire those into the build
  defsmith audit bin           Say whether the programs and DLLs in a folder will load

)";

Error checkCommandName(StringRef typed) {
  std::vector<std::string> names;
  for (const CommandEntry &command : commands)
    names.emplace_back(command.name);
  if (typed.starts_with("-") || llvm::is_contained(names, typed))
    return Error::success();
  return fail("'{}' is not a command.{} `defsmith --help` lists them.", typed,
              didYouMean(typed, names));
}

Error checkLeftovers(const CLI::App &command) {
  std::vector<std::string> leftovers = command.remaining();
  if (leftovers.empty())
    return Error::success();
  std::vector<std::string> names;
  for (const CLI::Option *option : command.get_options())
    names.push_back(option->get_name());
  auto option = llvm::find_if(leftovers, [](StringRef word) { return word.starts_with("-"); });
  if (option == leftovers.end())
    return fail("{0} does not take '{1}'. See `defsmith {0} --help`.", command.get_name(),
                leftovers.front());
  StringRef name = StringRef(*option).split('=').first;
  return fail("unknown option '{1}' for {0}.{2} See `defsmith {0} --help`.", command.get_name(),
              name, didYouMean(name, names));
}

Error takeReportOptions(const Declarer &typed, ReportOptions &options) {
  options.format = typed.format == "json"      ? Format::Json
                   : typed.format == "sarif"   ? Format::Sarif
                   : typed.format == "msbuild" ? Format::MsBuild
                                               : Format::Text;
  options.failOn.reset();
  for (Severity severity : {Severity::Note, Severity::Warning, Severity::Error})
    if (severityName(severity) == typed.failOn)
      options.failOn = severity;
  for (const std::string &id : typed.ignored) {
    TRY_SET(options.ignored.emplace_back(), inFile("--ignore", findingNamed(id)));
  }
  for (const std::string &file : typed.acceptanceFiles) {
    TRY_SET(std::vector<Acceptance> entries, readAcceptances(file));
    llvm::append_range(options.accepted, entries);
  }
  return Error::success();
}

} // namespace

Expected<std::optional<CommandLine>> parseCommandLine(ArrayRef<const char *> arguments) {
  if (arguments.size() == 1) {
    llvm::outs() << firstSteps;
    llvm::outs().flush();
    return fail("give a command. `defsmith --help` lists them all.");
  }
  if (arguments.size() > 2 && StringRef(arguments[1]) == "link" && arguments[2][0] != '-')
    return CommandLine{LinkRequest{{arguments.begin() + 2, arguments.end()}}};
  const auto *dashes = llvm::find(arguments, StringRef("--"));
  std::vector<std::string> compilerFlags(dashes + (dashes != arguments.end()), arguments.end());
  arguments = {arguments.begin(), dashes};
  std::array<const char *, 3> help{};
  if (arguments.size() > 1 && llvm::is_contained<StringRef>({"help", "/?"}, arguments[1])) {
    help = {arguments[0], arguments.size() > 2 ? arguments[2] : "--help", "--help"};
    arguments = help;
  }
  StringRef typed = arguments.size() > 1 ? arguments[1] : "-";
  TRY(checkCommandName(typed));

  CLI::App app("Says why a Windows link fails, and writes the exports that a DLL lacks.",
               "defsmith");
  app.set_version_flag("--version", "defsmith " DEFSMITH_VERSION);
  app.allow_windows_style_options(false);
  app.require_subcommand(1);
  app.get_formatter()->column_width(28);
  app.footer("Exit codes: 0 nothing is left to do; 1 something is left that the report names;\n"
             "2 bad usage, unreadable input, or a tool that could not run.");
  CommandLine line;
  std::optional<Declarer> declarer;
  std::string example;
  for (const CommandEntry &entry : commands) {
    CLI::App &command = *app.add_subcommand(entry.name, entry.summary);
    if (typed != entry.name)
      continue;

    // Not the footer: later versions of CLI11 would wrap it.
    example = fmt::format("Example:\n  {}\n", entry.example);
    command.allow_extras()->footer("");
    entry.declare(declarer.emplace(command, line, compilerFlags));
    if (typed != "link" && typed != "flags")
      declarer->output();
  }

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success &request) {
    std::ostringstream text;
    app.exit(request, text, text);
    llvm::outs() << text.str() << example;
    return std::nullopt;
  } catch (const CLI::ParseError &error) {
    // A mistyped option is the likelier cause of whatever else seems to be missing.
    if (declarer)
      TRY(checkLeftovers(declarer->command));
    return fail("{}. See `defsmith {}--help`.", error.what(), declarer ? typed.str() + " " : "");
  }
  if (!declarer)
    return fail("the command goes first. See `defsmith --help`.");
  TRY(checkLeftovers(*app.get_subcommands().front()));
  TRY(takeReportOptions(*declarer, line.report));
  if (auto *fix = std::get_if<FixRequest>(&line.request)) {
    fix->relinks |= fix->project.bazel.relinks;
    fix->findsEveryLine = line.report.format == Format::MsBuild;
  }
  return line;
}

} // namespace defsmith
