#include "options.h"

namespace defsmith {
namespace {

using Strings = std::vector<std::string>;

// Options by name, so that one that several commands take is described once.
class Declarer {
public:
  Declarer(CommandLine &line, Strings compilerFlags)
      : line(line), compilerFlags(std::move(compilerFlags)) {}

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

  /// The options that follow stand under this heading.
  void group(const char *heading) { currentGroup = heading; }

  template <typename Value>
  Option &option(const char *name, Value &value, const char *valueName, const char *help) {
    return declared.options.emplace_back(Option{name, valueName, help, &value, currentGroup});
  }

  /// An option whose value goes to `convert` as it was typed.
  template <typename Value>
  Option &converted(const char *name, const char *valueName, const char *help,
                    std::function<Error(const Value &)> convert) {
    auto typed = std::make_shared<Value>();
    declared.conversions.emplace_back([typed, convert = std::move(convert)] {
      return typed->empty() ? Error::success() : convert(*typed);
    });
    return option(name, *typed, valueName, help);
  }

  /// `valueName` spells the values of `meanings`, in their order.
  template <typename Value>
  void oneOf(const char *name, Value &value, const char *valueName,
             const std::vector<std::type_identity_t<Value>> &meanings, const char *help) {
    converted<std::string>(name, valueName, help, [=, &value](const std::string &typed) {
      auto spellings = llvm::split(valueName, '|');
      value = meanings[std::distance(spellings.begin(), llvm::find(spellings, typed))];
      return Error::success();
    });
  }

  void flag(const char *name, bool &isSet, const char *help) { option(name, isSet, "", help); }

  void paths(const char *name, Strings &values, const char *help) {
    option(name, values, "PATH", help).takesSeveral = true;
  }

  template <typename Value>
  Option &operand(const char *name, Value &value, const char *help) {
    Option &added = option(name, value, "", help);
    added.isRequired = added.takesSeveral = true;
    return added;
  }

  void consumer(const char *help = "The objects of the program that uses the DLL") {
    paths("--consumer", project->consumers, help);
    paths("--with", project->otherLibraries, "The other libraries that the program links with");
  }

  void logs() { paths("--log", project->logs, "The linker's output; - is standard input"); }

  void library() {
    paths("--library", project->libraries,
          "The DLL's objects, static libraries, response file or build folder");
  }

  void target() {
    option("--target", project->bazel.target, "NAME", "Which target, if the build has several");
    option("--configuration", project->bazel.configuration, "NAME",
           "Which configuration, such as Release|x64, if several are built");
  }

  void bazelFlags() {
    option("--bazel-flag", project->bazel.flags, "ARG", "A flag that the Bazel build was run with");
  }

  void buildTree() {
    group("If --library is a build folder");
    target();
    bazelFlags();
  }

  void search(const char *help = "More objects and libraries in which to look for a symbol") {
    paths("--search", project->unlinked, help);
  }

  void tensorflow() {
    option("--tensorflow", project->tensorflow, "DIR",
           "A TensorFlow checkout, in place of --library, --def and --header");
  }

  void exports() {
    paths("--exports", project->exports, "What is exported today: a DLL, import library or .def");
  }

  void headers() {
    paths("--header", project->headers.paths,
          "The library's headers or their folders. Compiler flags go after --");
    option("-p,--compile-commands", project->headers.compileCommands, "PATH",
           "Take those flags from a compile_commands.json or compile_flags.txt");
  }

  void macro() {
    option("--macro", project->headers.macro, "NAME",
           "The export macro; by default, the one that the headers use");
  }

  void list(const char *help) { option("--def", project->list, "FILE", help); }

  void name() {
    option("--name", project->libraryName, "NAME", "The LIBRARY name of a new .def file");
  }

  void selection(SelectionOptions &chosen) {
    flag("--all", chosen.all, "Export every symbol that another module could need");
    flag("--keep-inline", chosen.keepInline, "Like --all, with inline functions and templates too");
    option("--include", chosen.include, "PATTERN",
           "Export only the qualified names that match, such as 'mylib::*'")
        .takesSeveral = true;
    option("--exclude", chosen.exclude, "PATTERN", "Leave out the qualified names that match")
        .takesSeveral = true;
    option("--version-script", chosen.versionScripts, "FILE",
           "Leave out what a GNU version script makes local");
  }

  void dryRun(bool &isDryRun) {
    flag("--dry-run", isDryRun, "Show the change, and write nothing");
    flag("--check", line.report.failsOnChange, "Like --dry-run, and exit 1 if there is a change");
    declared.conversions.emplace_back([&isDryRun, &report = line.report] {
      isDryRun |= report.failsOnChange;
      return Error::success();
    });
  }

  void linker(RelinkOptions &relink) {
    group("Running the linker");
    option("--linker", relink.linker, "PROGRAM", "link.exe or lld-link; found if not given");
    option("--link-flag", relink.flags, "ARG", "One more argument for the linker");
    option("--out", relink.outFolder, "DIR", "Write the relinked DLL here, and keep the old one");
    flag("--bazel", project->bazel.relinks, "Have Bazel relink the DLL");
  }

  void report() {
    ReportOptions &options = line.report;
    group("The report");
    flag("-v,--verbose", options.isVerbose, "Show every symbol and finding in full");
    oneOf("--format", options.format, "text|json|sarif|msbuild",
          {Format::Text, Format::Json, Format::Sarif, Format::MsBuild}, "The default is text");
    oneOf("--fail-on", options.failOn, "error|warning|note|never",
          {Severity::Error, Severity::Warning, Severity::Note, std::nullopt},
          "The lowest severity of a finding that exits 1; error by default. A missing symbol "
          "always does");
    converted<Strings>("--ignore", "ID", "Leave out the findings with this id",
                       [&options](const Strings &ids) -> Error {
                         for (const std::string &id : ids) {
                           TRY_SET(options.ignored.emplace_back(),
                                   inFile("--ignore", findingNamed(id)));
                         }
                         return Error::success();
                       })
        .delimiter = ',';
    option("-j,--jobs", line.jobs, "N", "Threads to use; one for each core by default");
  }

  CommandLine &line;
  CommandOptions declared;

private:
  Strings compilerFlags;
  ProjectRequest *project = nullptr;
  const char *currentGroup = commonOptions;
};

void declareFix(Declarer &add) {
  auto &request = add.start<FixRequest>();
  add.operand("PATH", request.paths,
              "A build folder, solution, workspace or log, or the files of one link. By default, "
              "the build in this folder or below it")
      .isRequired = false;
  add.flag("--apply", request.applies,
           "Make the edits that the report shows: .def files, build files, headers");
  add.flag("--relink", request.relinks,
           "Like --apply, and then run the linker to check the result");
  add.flag("--repair", request.repairs,
           "Also remove stale .def entries, and correct their DATA tags");
  add.dryRun(request.isDryRun);
  add.target();
  add.search();
  add.logs();

  add.group("How the build was run");
  add.option("--property", request.properties, "NAME=VALUE", "A property that MSBuild was given");
  add.bazelFlags();

  add.group("For one DLL, in place of PATH (--def is written without --apply)");
  add.library();
  add.consumer();
  add.list("The .def file to create or extend");
  add.exports();
  add.tensorflow();
  add.name();

  add.group("Headers");
  add.headers();
  add.macro();
  add.linker(request.relink);
  add.report();
}

void declarePatch(Declarer &add) {
  auto &request = add.start<PatchRequest>();
  HeaderOptions &headers = request.project.headers;
  add.headers();
  add.consumer();
  add.logs();
  add.library();
  add.flag("--apply", request.applies, "Edit the headers, and print no diff");
  add.dryRun(request.isDryRun);

  add.group("The macro");
  add.macro();
  add.oneOf("--style", headers.style, "member|class", {PatchStyle::Member, PatchStyle::Class},
            "Put it on each member that is needed, or on the whole class");
  add.option("--export-header", headers.exportHeader, "FILE", "Write a header that defines it");
  add.option("--export-define", headers.exportDefine, "NAME",
             "For that header: the define that only the library's build has");

  add.group("More inputs");
  add.tensorflow();
  add.search();
  add.exports();
  add.list("A .def file whose entries count as exported");
  add.buildTree();
  add.report();
}

void declareRelink(Declarer &add) {
  auto &request = add.start<RelinkRequest>();
  add.library();
  add.list("The .def file to link with; by default, the link's own");
  add.exports();
  add.tensorflow();
  add.name();
  add.flag("--dry-run", request.isDryRun, "Show the link command, and run nothing");
  add.linker(request.relink);
  add.buildTree();
  add.report();
}

void declareDef(Declarer &add) {
  auto &request = add.start<DefRequest>();
  add.library();
  add.list("The .def file to write or update; by default, standard output");
  add.name();
  add.dryRun(request.isDryRun);

  add.group("What to export");
  add.selection(request.selection);
  add.headers();
  add.consumer();
  add.logs();
  add.flag("--allow-unmet", request.allowsUnmet,
           "Do not fail if the program needs a symbol that the DLL cannot export");
  add.buildTree();
  add.report();
}

void declareAudit(Declarer &add) {
  auto &request = add.start<AuditRequest>();
  ReportOptions &report = add.line.report;
  add.operand("PATH", request.paths,
              "A folder or several files, to see whether they load; or one DLL or EXE");
  add.search("Folders that will be on PATH. With objects: more libraries to look in");
  add.option("--baseline", request.baseline, "PATH",
             "An earlier release: its folder, DLL, import library or .def file");
  add.converted<Strings>("--accept", "FILE",
                         "Findings to accept, one a line, such as: removed-export mylib::Old*",
                         [&report](const Strings &files) -> Error {
                           for (const std::string &file : files) {
                             TRY_SET(std::vector<Acceptance> entries, readAcceptances(file));
                             llvm::append_range(report.accepted, entries);
                           }
                           return Error::success();
                         });
  add.option("--html", report.htmlFile, "FILE", "Also write the report as a web page");

  add.group("What to compare one DLL with");
  add.option("--implib", request.importLibrary, "FILE", "Its import library");
  add.list("Its .def file");
  add.library();
  add.consumer("The objects, static libraries, EXEs and DLLs that use it");
  add.headers();
  add.buildTree();
  add.report();
}

void declareImports(Declarer &add) {
  auto &request = add.start<ImportsRequest>();
  add.operand("FILE", request.files, "A DLL or an EXE");
  add.paths("--search", request.searchPath, "Folders that will be on PATH");
  add.report();
}

void declareExports(Declarer &add) {
  add.operand("FILE", add.start<ExportsRequest>().files,
              "A DLL, an EXE, an import library or a .def file");
  add.report();
}

void declareImplib(Declarer &add) {
  auto &request = add.start<ImplibRequest>();
  add.operand("DLL", request.dll, "The DLL, or an EXE that has exports");
  add.option("--out", request.output, "FILE", "Where to write; by default, beside the DLL");
  add.group("For x86, to learn which functions are __stdcall");
  add.paths("--consumer", request.project.consumers, "The objects that use the DLL");
  add.logs();
  add.report();
}

void declareFlags(Declarer &add) {
  using enum FlagsFormat;
  auto &request = add.start<FlagsRequest>();
  add.option("--tensorflow", request.project.tensorflow, "DIR", "A checkout that Bazel has built")
      .isRequired = true;
  add.oneOf("--as", request.format, "props|cmake|rsp", {PropertySheet, CMake, ResponseFile},
            "A property sheet, a CMake file, or by default a response file for cl");
  add.option("--out", request.output, "FILE", "Where to write; by default, standard output");
  add.target();
}

void declareWhy(Declarer &add) {
  auto &request = add.start<WhyRequest>();
  add.operand("SYMBOL", request.symbol, "A mangled name, a declaration or a qualified name");
  add.library();
  add.consumer();
  add.logs();
  add.list("A .def file whose entries count as exported");
  add.exports();
  add.group("More inputs");
  add.tensorflow();
  add.search();
  add.headers();
  add.group("To see what `defsmith def` would do with it");
  add.selection(request.selection);
  add.buildTree();
  add.report();
}

// Only its help comes this way. A linker's arguments are not for CLI11 to read.
void declareLink(Declarer &add) {
  add.operand("LINKER", add.start<LinkRequest>().command, "The linker, followed by its arguments");
}

void declareExplain(Declarer &add) {
  add.operand("ID", add.start<ExplainRequest>().topic,
              "An id from a report, or a page of the manual. Without one, they are listed")
      .isRequired = false;
}

constexpr const char *forLinks = "Cure a failed link";
constexpr const char *forLibraries = "Maintain a DLL's exports";
constexpr const char *forBinaries = "Check and inspect binaries";

constexpr std::pair<CommandEntry, void (*)(Declarer &)> commands[] = {
    {{"fix", forLinks, "Say why a build's links fail, and add the missing exports",
      "defsmith fix build --apply"},
     declareFix},
    {{"explain", forLinks, "Print the manual's page on an id from a report",
      "defsmith explain needs-dllimport"},
     declareExplain},
    {{"why", forLinks, "Show who needs, defines and exports one symbol",
      "defsmith why mylib::Open --consumer x64/Debug --library build/mylib"},
     declareWhy},
    {{"link", forLinks, "Run a linker, and explain its errors if it fails",
      "cmake -B build \"-DCMAKE_CXX_LINKER_LAUNCHER=defsmith;link\""},
     declareLink},
    {{"implib", forLinks, "Make an import library from a DLL",
      "defsmith implib mylib.dll --out vendor.lib"},
     declareImplib},
    {{"flags", forLinks, "Print the compiler and linker settings for using TensorFlow's DLL",
      "defsmith flags --tensorflow C:/src/tensorflow --as props --out tensorflow.props"},
     declareFlags},
    {{"def", forLibraries, "Generate a .def file from a DLL's objects",
      "defsmith def --all --library build/mylib --exclude \"mylib::detail::*\" --def mylib.def"},
     declareDef},
    {{"patch", forLibraries, "Add the export macro to the declarations that need it",
      "defsmith patch --consumer app.obj --library build/mylib --header include --apply -- "
      "-Iinclude"},
     declarePatch},
    {{"relink", forLibraries, "Link a DLL again with a .def file, and check its exports",
      "defsmith relink --library build/mylib.rsp --def mylib.def"},
     declareRelink},
    {{"audit", forBinaries, "Say whether a folder's programs will load, or check one DLL",
      "defsmith audit . --baseline released"},
     declareAudit},
    {{"exports", forBinaries, "List what a DLL, an import library or a .def file exports",
      "defsmith exports mylib.dll"},
     declareExports},
    {{"imports", forBinaries, "List what a DLL or an EXE imports, as a tree",
      "defsmith imports mylib.dll"},
     declareImports},
};

} // namespace

std::vector<CommandEntry> commandEntries() {
  auto entries = llvm::make_first_range(commands);
  return {entries.begin(), entries.end()};
}

CommandOptions optionsOf(StringRef command, CommandLine &line, Strings compilerFlags) {
  Declarer declarer(line, std::move(compilerFlags));
  for (const auto &[entry, declare] : commands)
    if (command == entry.name)
      declare(declarer);
  return std::move(declarer.declared);
}

} // namespace defsmith
