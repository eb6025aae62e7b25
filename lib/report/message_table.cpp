// The sentence for each Message, and the advice that goes with it. An error is in lower case, with
// no full stop. lib/model/CMakeLists.txt makes the enumeration Msg from the first word of each row.

#include "report/wording.h"

namespace defsmith {
namespace {

using enum Msg;

constexpr const char *exportLess =
    "Export less: `defsmith def` lists only what consumers or headers need.";
constexpr const char *buildItsSource =
    "Build the source that defines it. If it is built, show where with --search; if another "
    "library has it, name that with --with.";
constexpr const char *mendTheLink = "Correct the errors that the linker reports, and run again. "
                                    "--link-flag passes it more arguments.";
constexpr const char *checkBuildFlags =
    "Give the flags of the first build, each as a --bazel-flag, and check that the DLL's rule "
    "takes this list as its win_def_file.";
constexpr const char *useSameHeaders =
    "Compile the consumer against the headers that this library was built from.";
constexpr const char *buildWithoutLtcg =
    "Build without /GL (C/C++ > Optimization > Whole Program Optimization), and run again.";
constexpr const char *useRecordOrLog =
    "Build once the other errors are corrected: a link that succeeds leaves a record, which "
    "defsmith reads in place of the project.";
constexpr const char *exportOrHide =
    "Export it, which `defsmith fix --header` does, or take it out of the public headers.";

constexpr const char *oneCopyInEach =
    "{0} has one copy in each of {1}, so none sees what another stores in it.";

constexpr Wording table[] = {
    {Nothing, ""},
    // Text that a reader or another program has worded.
    {Verbatim, "{}"},

    // Discovery.
    {UnknownTensorFlowLayout,
     "{}: not a layout of TensorFlow that defsmith knows. It expected {}, or a tensorflow/BUILD "
     "that runs def_file_filter or has {}, and found {}{}"},
    {NameListToEdit, ". Name the export list to edit with --def"},
    {NoTensorFlowBuildFile, "neither file"},
    {OtherTensorFlowBuildFile, "only a tensorflow/BUILD without those"},
    {LinksWithFramework,
     "{0} cannot link. Its rule has the framework among its dynamic_deps on Windows too, so the "
     "link takes {1} in place of the framework's objects, which the export list still names."},
    {FrameworkEditIsUnconfirmed, "An empty dynamic_deps for Windows cures a small workspace of "
                                 "this shape, and is unconfirmed on a full build of TensorFlow."},
    {OfferBuildRepair, "",
     "Run `defsmith fix` with --apply, which edits {}; or with --bazel, which builds as well."},
    {EmptyDynamicDeps, "", "Make the dynamic_deps of tensorflow_cc in {} empty for Windows."},
    {BuildAfterRepair, "{} has that edit, and Bazel has yet to link with it.",
     "Run `{1}` in {2}, with any flags that the first build had, and then defsmith again; or run "
     "again with --bazel."},
    {RepairedBuildFile, "Edited {}, so that {} holds the framework's objects on Windows. {}"},
    {ListAsImportLibrary, "{}: --implib takes an import library, and this is an export list"},
    {ImageAsImportLibrary, "{}: --implib takes an import library, and this is a DLL or an EXE"},
    {NotAList, "{}: {}; --def takes an export list"},
    {NotCompared, "{} is built for {}, and {} for {}, so the two were not compared.",
     "Give the files of the {3} build."},
    {MixedMachines, "{} mixes machines, and nothing shows which is meant: {} is {} and {} is {}"},
    {MixedRuntimes, "{} mixes runtimes, and nothing shows which is meant: {} is {} and {} is {}"},
    {SeveralBuilds, "{} holds several builds: took the files for {}, and left out {:other}."},
    {BuiltForOtherMachine, "{} is built for {}, and {} for {}.",
     "Build the consumer for {3}, or the library for {1}. No export can help."},
    {BuiltWithOtherRuntime,
     "{} is built with {}, and {} with {}. Across a DLL the linker misses this, and the program "
     "can crash on the first string that it passes.",
     "Build the consumer with {3}, or the library to match the consumer."},
    {DepsOfLabel, "the deps of {}"},
    {AttributeOfRule, "the {} of {} in {}"},
    {NoDllBuilt, "{}: Bazel has built no Windows DLL here. Give its objects with --library"},
    {NoTensorFlowDllBuilt, "{}: Bazel has built no DLL of TensorFlow here. Run `{}` there first, "
                           "or show where the outputs are with --library"},
    {LinkFromAquery, "Bazel kept no argument file for {}, so its link comes from `bazel aquery`."},
    {BazelWasNotAsked,
     "The relink uses the linker and the LIB of this prompt, and not Bazel's, because {}."},
    {BazelShowsNoLib, "This version of Bazel does not show a link's LIB, and its toolchain was not "
                      "found. So the relink uses the LIB of this prompt."},
    {LinkLacksOptions,
     "This version of Bazel kept only the inputs of {}, and not its options, so the relink uses "
     "the linker's defaults. --link-flag adds to them, and --bazel has Bazel link."},
    {BazelFlagsDiffer,
     "With these flags, Bazel would not link {} as it last did: the options differ in {:5}. The "
     "relink keeps the options of the last link, but its linker and LIB may be another "
     "toolchain's. Give the flags of the build, each as a --bazel-flag."},
    {NoArgumentFile, "{}: Bazel kept no argument file for this link, and {}. Or give the DLL's "
                     "objects and archives with --library"},
    {NoDllForFlags, "{}: Bazel has built no DLL of TensorFlow here. Run `{}` there first"},
    {NoHeadersOfDependency,
     "No headers of {} were found in {}. Bazel fetches them when it builds the DLL."},
    {DllIsNotLinked, "Bazel has not linked {} yet. `defsmith fix {}` says what is in the way."},
    {CopyDllByHand, "Copy {} beside the program, as {}."},
    {OtherDllBuilt,
     "Bazel has built {0} too. This run is for {1}; for the other, add --target {0}."},
    {ListIsShared,
     "{}: several rules link with this list, and a name that only {} defines would break the "
     "others. Give that rule a list of its own, or name this one with --def"},
    {NoKnownList,
     "{}: defsmith does not know where its exports go. Name the export list with --def"},
    {NoDllsToChoose, "--target and --configuration choose among the DLLs of a build, and --library "
                     "is no folder of Ninja, CMake or Bazel that has one"},
    {ChooseDllOfBuild, "{}: choose one of this build's DLLs with --target: {:30}"},
    {BuildLacksLoggedErrors, "{0} shows none of the log's missing symbols. If the log is from that "
                             "build, build again and run `defsmith fix {0}`"},
    {NoWorkspace, "--bazel needs a workspace in which the DLL has been built, as --library"},
    {NoBazel, "--bazel: neither bazel nor bazelisk is on PATH"},
    {TwoLinks, "{} and {} are the arguments of two links; give --library only one"},
    {TlogHasNoLink, "{} records no link, so {} takes the objects in {}."},
    {TlogUnreadable, "Took only the files in {}: {}."},
    {NotAWindowsInput, "{}: {} takes Windows objects and archives, and this {}"},
    {FilesLeftOut, "{} left out {:file} that it cannot read: {}.",
     "Rebuild any that belongs to this build; what it defines or needs is unknown."},
    {ExportsOfTwoDlls,
     "--exports holds both {} and {}; name only the DLL to relink, and its import library"},
    {SeveralDlls, "--library holds several DLLs ({}); name the one to relink with --exports"},
    {SeveralImportLibraries, "--library holds several import libraries of {} ({}); name the DLL to "
                             "relink and its import library with --exports"},
    {NoFilesOfItsOwn, "{}: {} has no files of its own; another option names them all"},
    {NoObjects, "{}: {} needs objects or static libraries, and this holds none. A DLL or an import "
                "library goes with --exports"},
    {ExportsMixMachines, "--exports mixes machines: {} is {} and {} is {}"},
    {ExportsOfOtherDll, "Left out {}, which does not belong to {}."},
    {CannotReadLtcgCode,
     "The answer is unverified: the /GL code of {} cannot be read, because {}."},
    {OpaqueConsumer, "What it needs is inferred from the names in it, and may be wrong.",
     "Give the linker's output with --log in place of these files, or build without /GL (C/C++ > "
     "Optimization > Whole Program Optimization)."},
    {OpaqueArchives, "Its names come from the archive's index, and code or data from the mangling.",
     buildWithoutLtcg},
    {OpaqueObjects, "What it defines is unknown.", buildWithoutLtcg},
    {LibrariesNotFound, "{} names libraries that were not found, and so not read: {}."},
    {RelinkNeedsList, "a relink needs an export list: name one with --def"},
    {LibraryHoldsSeveralDlls,
     "--library holds the objects of several DLLs ({:10}), and one list cannot serve them all. "
     "Give the objects of one, or choose it with --name; `defsmith fix {}` takes a whole build"},
    {TookObjectsOfOneDll,
     "--library holds several DLLs: took the objects of {}, and left out those of {:other}."},

    // Whole builds.
    {NoBuildHere, "{}: there is no build in this folder or just below it: no build.ninja, "
                  "CMakeCache.txt, solution or built Bazel workspace. Give a build folder, a log, "
                  "or the files of one link; or one DLL's files with --library and --consumer"},
    {NothingBuiltByBazel,
     "{}: Bazel has built nothing here. Run `bazel build -k //...` there first"},
    {SeveralBuildFolders, "{}: holds several builds: {:10}. Give the one that is meant"},
    {NotAPathOfALink, "{}: {}; fix takes a build folder, a log, or the files of a link"},
    {NeitherLogNorArguments, "{}: is not an argument file that names an object or a library, nor "
                             "is it a log with a linker's errors"},
    {NotAnInputOfLink, "{}: the link of {} cannot take this file, which {}"},
    {ImageIsNoInput, "{}: the link of {} cannot take a DLL or a program. Name its import library, "
                     "{}, in its place"},
    {NoSuchTarget, "--target: this build links nothing called '{}', only {:30}"},
    {NoDefaultLinks, "a plain build here links nothing. Choose one of {1:30} with --target"},
    {LogShowsNoLink, "the log shows no link whose files are here, and there is no build in this "
                     "folder. Give the build folder too, or the DLL's objects with --library"},
    {BuildLeftOut, "Read only the files given, and not the build: {}."},
    {NotALinkCommand, "{} is not run as a linker for the MSVC ABI"},
    {RegenerationFailed, "`{}` failed, so the edits are not verified: {}"},
    {ListIsNotWired,
     "The build does not link {} with this list, so its next link drops these exports."},
    {ListIsNotTracked, "The build does not link {} again when this list changes, as it now has.",
     "Run again with --relink. For a lasting cure, make the list an input of the link, such as a "
     "source of the target."},
    {WireByOption, "", "Add /DEF:{} to the link of {}."},
    {WireInMeson, "",
     "Add vs_module_defs: meson.project_source_root() / '{}' to the target that makes {}."},
    {WireInMsBuild, "", "Set Linker > Input > Module Definition File of {1} to {0}, for {2}."},
    {ReadOneConfiguration,
     "This report is for {}, which failed or was built last. For {:10}, give --configuration."},
    {PropertyIsUnset, "$({}) is not set here, so the link of {} was read with it empty.",
     "If the build sets it, run again with --property {0}=VALUE. If not, set it for the build."},
    {PropertyIsOfVisualStudio,
     "Only Visual Studio knows {}, so the link of {} is known only in part.",
     "Give its value with --property NAME=VALUE."},
    {CannotEvaluate, "defsmith cannot evaluate {}, so the link of {} is known only in part.",
     useRecordOrLog},
    {ImportIsUnread,
     "The import of {} could not be followed, so the link of {} is known only in part.",
     "If that file is missing, restore it. Otherwise build once the other errors are corrected: a "
     "link that succeeds leaves a record, which defsmith reads in place of the project."},
    {TargetChangesLink,
     "The target {} changes what is compiled or linked as the build runs, so the link of {} is "
     "known only in part.",
     useRecordOrLog},
    {WireInGn, "", "Add \"//{}\" to the sources of the target that makes {}."},
    {WireInCMake, "",
     "Add target_sources({} PRIVATE ${{CMAKE_SOURCE_DIR}}/{}) after the target is declared."},
    {WireInBazel, "", "Add win_def_file = \"{}\" to the rule that makes {}."},
    {InputsAreUnbuilt,
     "The link of {0} cannot be checked, because these files are missing or out of date: {1}.",
     "Run {2}, and then defsmith again."},
    {InputsAreGone, "Files that the link of {} names are not here: {}.",
     "Link again so that they stay, and give that log. For Cargo, that is `cargo rustc -- "
     "--verbose -C save-temps`."},
    {InputsDoNotExist,
     "Its link names files that do not exist, and that the build does not make: {}.",
     "Supply them, or correct their paths in the build files."},
    {LibrariesAreAbsent, "The link of {} asks for libraries that were not found: {}.",
     "If the build finds them through LIB, run defsmith from the same prompt. Otherwise build "
     "them, or add their folder with /LIBPATH."},
    {ExportsNothing, "{} exports nothing, so its link does not write {}.",
     "Remove that library from this link, which uses nothing from it."},
    {SystemLibrariesAssumed, "Libraries of the runtime or the SDK are not on this machine, and are "
                             "assumed to define their well-known symbols: {}."},
    {OpaqueLinks, "So defsmith cannot tell whether {} will link.",
     "Run again with --relink to have the linker say, or build without /GL (C/C++ > Optimization > "
     "Whole Program Optimization)."},
    {LocalImportIsError,
     "The link itself defines {}, declared dllimport, and /WX makes that warning an error.",
     "Compile without dllimport on the declaration, or add /IGNORE:4217."},
    {VariableIsDelayed,
     "The link imports a variable from a DLL that it loads late, which cannot work: {}.",
     "Reach it through a function of the DLL, or take that DLL out of /DELAYLOAD."},
    {AliasOfWeakDefinition,
     "lld-link cannot export a weak definition under another name, as the list asks for {}.",
     "Remove the weak attribute, or the alias."},
    {EntriesFailDll,
     "{} links without the new entries. They bring in {}, and with that its link fails.",
     "Correct the other errors in this report before the next build."},
    {ExportsReplaceMember,
     "With the new exports, {} takes from a DLL what it took from {}, which is other code of the "
     "same name.",
     "If the static library's is meant, put that first on the link line, or rename one of the "
     "two."},
    {EntriesAreInline, "Defined only inline or by a template: {}. A configuration that inlines "
                       "every call has no such definition, and its link would fail on the entry. "
                       "Move any that is not an explicit instantiation out of line."},
    {DefinedTwice, "{} and {} both define {}.",
     "Remove one definition, or take one of the two out of the link."},
    {SettingsDiffer, "{1} has {2} for {0}, and {3} has {4}.",
     "Compile all of a link's objects with the same setting."},
    {InputOfOtherMachine, "{} is built for {}, and this link is for {}.",
     "Link with its {2} build. No export can help."},
    {ExportIsUndefined, "Nothing in the link defines {}, which {} is told to export.",
     "Define it, or remove the /EXPORT option or the entry that asks for it."},
    {LogHasOtherErrors, "The log has errors that the files of this build do not account for: {}.",
     "If it is older than they are, build again. Otherwise run again with --relink, to see what "
     "the linker says."},
    {TrialFailed, "{} failed with exit code {}.",
     "Correct the errors that it reports, and run again."},

    // The demand, and the faults of a list.
    {InFile, " in {}"},
    {LoggedOtherRuntime, "The linker found objects built for different C runtimes{}{}.",
     "Build every object and library with the same /MD, /MDd, /MT or /MTd."},
    {LoggedOtherConfiguration, "{0} is a {1} build, and the rest of the link is {2} ({3}).",
     "Link with a {2} build of {0}, or build everything as {1}."},
    {LoggedOtherMachine, "The linker found objects built for different machines{}{}.",
     "Build both sides for one machine. No export can help."},
    {LoggedExportLimit, "The linker found too many exports{}{}.", exportLess},
    {CannotOpenLibrary,
     "The linker could not open {}. If the build makes it, its project has failed, or is a DLL "
     "that exports nothing.",
     "Correct any error above this one, and mark your DLL's interface with dllexport. If the "
     "library is not yours, install it, and give its folder with /LIBPATH."},
    {CannotOpenSystemLibrary,
     "The linker could not open {}, which comes with Visual Studio or the Windows SDK.",
     "Build from a developer prompt for this machine, so that LIB is set. If that fails too, "
     "install the C++ tools and a Windows SDK."},
    {CannotOpenObject, "The linker could not open {}.",
     "If the build makes it, correct the first error above this one. Otherwise correct its path; a "
     "linker takes a name without an extension for an object."},
    {PathWasSplit, "The linker was given {}, which is a path that was cut at its first space.",
     "Put quotes around that path in the link's options."},
    {CannotWriteOutput,
     "The linker could not write {}: a program has it open, or the file is read-only.",
     "Close the program or the debugger that runs it, or make it writable, and link again."},
    {DllGivenAsInput, "The link names {}, and a linker cannot read a DLL.",
     "Link with its import library in its place. If it has none, `{1}` makes one."},
    {LogIsIncomplete, "The link had more unresolved symbols than could be read from this log.",
     "Give the objects with --consumer, or link again and run on the new log."},
    {LogHasNoSymbols, "The link failed, and this log names no symbol that could be read.",
     "Correct the errors that it does have, and link again; or give the objects with --consumer."},
    {LoggedStaleEntry,
     "The DLL's own link failed: its export list has {}, which that link did not define.",
     "Give the list with --def and the objects with --library, and add --repair."},
    {HeaderDoesNotParse, "Clang cannot parse this header, so what it declares is unknown.",
     "Give the include folders, defines and language standard that it needs, after -- or with -p."},
    {DeclarationIsNotMangled, "Clang cannot mangle {}, so its symbol is unknown.",
     "Give it dllexport, or let --consumer or --all ask for it."},
    {FolderOfFlagsIsAway,
     "Its commands ran in {}, which is no folder of this system. They were read as if they ran "
     "beside this file, so their include folders may not be found.",
     "Use a database that was written here, or give the flags after --."},
    {FlagsAreUnknown, "Clang does not know {:10}, so the headers were read without that.",
     "If it changes what the headers declare, give a flag to the same effect after --."},
    {IncludedHeadersLeftOut,
     "The headers given also include {}. What only those declare is not counted.",
     "If consumers may use it, add them to --header."},
    {PastExportLimit, "{:,} exports are past the limit of {:,}. The most are in {:5}.", exportLess},
    {NearExportLimit, "{:,} exports are near the limit of {:,}. The most are in {:5}.", exportLess},
    {OptionalFunctionsLeftOut, "Left out {:pure virtual or private function}: only --library can "
                               "show which have a body to export."},
    {TemplatesLeftOut,
     "Only --library can show the instances of the templates that the headers do not define: {}."},
    {EntryIsUnusable, "{} cannot be used from another module.",
     "Run `defsmith fix` with --repair to remove the entry."},
    {LostData, "lost DATA"},
    {GainedData, "gained DATA"},
    {WasRemoved, "was removed"},
    {EntryIsStale, "Nothing in the link defines this entry for {}, so the DLL's own link fails.",
     "Run `defsmith fix` with --repair to remove the entry."},
    {EntryMayBeInUnreadFile, "Nothing that could be read defines this entry for {}.",
     "It may be in {1}. Supply that, and run again."},
    {EntryIsInNamespace,
     "The entry {} means {}. lld-link does not look in a namespace for a name without decoration.",
     "Run `defsmith fix` with --repair, which writes {0}={2} and so keeps the export."},
    {EntryIsInNamespaces, "The entry {} may mean {} or another function of that name.",
     "Write the one that is meant after it, as in {0}={2}."},
    {EntryIsOfOtherMachine, "It is a name for {}, and this DLL is for {}.",
     "If it came from a consumer's errors, that consumer is built for the wrong machine: build it "
     "for {1}. Then run `defsmith fix` with --repair."},
    {IsNow, "is now {}"},
    {ListItsTwin, "",
     "Run `defsmith fix` with --repair to list the name that the library defines instead."},
    {LinkItsDefinition, "",
     "Add {}, which defines it, to the DLL's link; or remove the entry with --repair."},
    {VariableLacksData,
     "{} is a variable, exported without DATA. A program that lacks dllimport links, and then "
     "reads a jump instruction as the value.",
     "Add DATA to its entry, which `defsmith fix --repair` does, and relink."},
    {FunctionHasData,
     "{} is a function, exported with DATA. A program that lacks dllimport cannot link against it.",
     "Remove DATA from its entry, which `defsmith fix --repair` does, and relink."},
    {NeedsHiddenByCopy,
     "{0:needed name} of the library {1} as resolved, because of a second definition in {2}. If "
     "the consumer does not link that, leave it out of {3}."},
    {ImportsByOrdinal,
     "{} has {:import} by ordinal, with no name to look for; `defsmith audit` checks those."},
    {LooseMatches,
     "Nothing here is exactly {}. What is shown differs in its outer scopes or its parameters."},

    // The reasons for verdicts.
    {NameIsDamaged,
     "The log's spelling of this name is damaged, and no one name of the library fits it.",
     "Give the objects with --consumer, or the linker's own output."},
    {OfRuntime, "It belongs to the C or C++ runtime.",
     "Link the runtime that the objects were compiled for; check /NODEFAULTLIB."},
    {OfUnlinkedLibrary, "{} defines it.", "Put {} on the consumer's link line."},
    {OfOtherLibrary, "{} defines it."},
    {ImportedFromOtherDll, "It is imported from {}."},
    {FunctionIsDataInBuildsList,
     "It is a function, but {} has it as data, which only a caller with dllimport can use.",
     "Declare it dllimport in the consumer, or take DATA off its entry in the list that the build "
     "links with."},
    {FunctionIsDataInList,
     "It is a function, but {} has it as data, which only a caller with dllimport can use.",
     "Take DATA off its entry, which --repair does, and relink the DLL."},
    {ImportLibraryIsStale, "{} exports it, but {} is stale and does not.",
     "Relink the DLL, and link the consumer with the new import library."},
    {BuiltBeforeExport, "{} says to export it, but {} was built before that.",
     "Relink the DLL, or run again with --relink."},
    {ExportedYetLogged, "{} already exports it.",
     "The failed link used a stale import library, or none. Put the current one on the consumer's "
     "link line."},
    {AlreadyExported, "{} already exports it."},
    {VariableReadDirectly,
     "This variable is read directly by {}; across a DLL that takes dllimport.{}",
     "Mark its declaration with the library's export macro, which `defsmith patch` does, then "
     "recompile {0}."},
    {ReadsGarbage, " Its entry lacks DATA, so the program links, and reads garbage."},
    {ThreadLocal, "It is thread-local, and a DLL cannot export that.",
     "Export a function that returns a reference to it, and call that."},
    {DeletingDestructor,
     "It is a deleting destructor, which must stay in the module that allocates.",
     "Mark the class with the export macro, or create and destroy its objects in the library."},
    {NameCannotBeListed, "An export list cannot hold its name.",
     "Export it with dllexport, or rename it."},
    {DefinedAsCodeAndData, "{} and {} both define it, one as code and one as data.",
     "Leave the one that is not in the link out of --library."},
    {KindIsUnknown,
     "The /GL code of {} cannot be read, and nothing shows whether this name is a function or a "
     "variable.",
     "Declare it dllimport in the consumer, which is safe for either, or build the library without "
     "/GL."},
    {DefinedNotExported, "{} defines it, and it is not exported.",
     "Add it to the export list and relink the DLL."},
    {MachineDiffers, "The consumer is built for {} and the library for {}.",
     "Build both for one machine."},
    {PointerWidthDiffers, "One side is built for a 32-bit machine, and the other for a 64-bit one.",
     "Build both for one machine."},
    {ClassOrStruct, "One side declares {} as a class and the other as a struct.",
     "Make every forward declaration use the keyword of the definition, and recompile."},
    {SomeType, "a type"},
    {AccessDiffers, "The member's access differs, and that is part of its name.",
     "Remove any `#define private public`, or undo the edit to the header."},
    {VersionDiffers,
     "The two sides use different versions of a library with a versioned namespace.",
     "Put the library's own copy of that dependency first on the include path."},
    {StringViewDiffers,
     "The two sides have different string_view types, which follow the C++ standard in use.",
     "Compile the consumer with the library's /std option."},
    {WcharTDiffers,
     "On one side wchar_t is a built-in type, and on the other it is unsigned short.",
     "Compile both with the same /Zc:wchar_t."},
    {RenamedByWindowsMacro, "A macro of <windows.h> renamed it on one side.",
     "#undef the macro after including <windows.h>, on the side with the A or W."},
    {QualifierDiffers, "The two declarations differ in const, static or virtual.", useSameHeaders},
    {IntegerTypeDiffers,
     "An integer type differs, such as long for __int64, often through a typedef.",
     "Give both sides the same typedefs and configuration macros."},
    {ConventionDiffers, "The calling convention differs.",
     "State it in the declaration, or compile both with the same /Gd, /Gr, /Gv or /Gz."},
    {CompilersDiffer,
     "Its return type is deduced, and two compilers, or two versions of one, spell that in two "
     "ways.",
     "Build both sides with one compiler, or write out the return type."},
    {DefinedAsC, "The library defines it as C, and the consumer declares it as C++.",
     "Put its declaration, or the #include of its header, inside extern \"C\"."},
    {DefinedAsCxx, "The library defines it as C++, and the consumer declares it as C.",
     "Define it with extern \"C\" in the library, or declare it as C++ in the consumer. If the "
     "consumer means another library's function, name that library with --with."},
    {AbiDiffers, "One side is built with MinGW and the other for MSVC; their C++ cannot be mixed.",
     "Build both with one toolchain, or keep to a C interface."},
    {SignatureDiffers, "The library defines this name with a different signature.", useSameHeaders},
    {OtherInstances, "The library instantiates this template, but not with these arguments.",
     "Add an explicit instantiation to the library, or move the template's definition into its "
     "header."},
    {OtherPrebuiltInstances, "The library has this template only with other arguments.",
     "Use one of the instances that it has. Any other needs the template's body, or a rebuilt "
     "library."},
    {InstanceIsForLongLong,
     "The library has this template for __int64, and on Windows long is another type, of 32 bits.",
     "Use int64_t in place of long."},
    {FileNotLinked, "{} defines it, but is not in the DLL's link.",
     "Add {1} to the DLL's link, and run again."},
    {LabelNotInTarget, "{} defines it, but is not in the DLL's link.",
     "Add the line \"{1}\", to {2}. Then build the DLL and run again, or run again with --bazel."},
    {LabelNotLinked, "{} defines it, but is not in the DLL's link.",
     "Add the line \"{1}\", to the deps of the DLL's rule. Then build the DLL and run again."},
    {DefinedInSibling, "{} defines it, and does not export it.",
     "Export it from {}: run again with that DLL's objects as --library, or give the whole build "
     "to `defsmith fix`."},
    {OnlyInLargerDll, "{} is not in {}, which holds the C API and what that needs. {} has it.",
     "Run `{3}` in {4}. Link the program with the import library of {2}, and run defsmith again."},
    {DefinedInOtherProgram, "{} defines it, but is linked only into another program.",
     "Add its source file to this target too, or move it to a library that both link with."},
    {ProviderNotLinked, "{} has it, and is not on the link line of {}.", "{2}"},
    {LinkInCMake, "Add {} to the target_link_libraries of {}."},
    {LinkInBazel, "Add the line \"{}\", to the deps of {}."},
    {ImportInBazel, "Add a cc_import of {} to the deps of {}."},
    {LinkByName, "Add {} to the link of {}."},
    {LinkByNameOrPragma, "Add {0} to the link of {1}, or put #pragma comment(lib, \"{0}\") in one "
                         "of its source files."},
    {LinkFileInCMake, "Add target_link_libraries({} {}{}) to {}, after the target is declared."},
    {LinkFileInMsBuild,
     "Add {0} to Linker > Input > Additional Dependencies of {1}. If CMake generates that project, "
     "add target_link_libraries({1} PRIVATE {2}) instead."},
    {LinkFileInProject, "Add {0} to Linker > Input > Additional Dependencies of {1}."},
    {ReferInProject, "Give {1} a reference to {2} (Add > Reference), or add {0} to its Linker > "
                     "Input > Additional Dependencies."},
    {LinkNameInBazel, "Add \"-DEFAULTLIB:{}\" to the linkopts of {}."},
    {LinkNameInCargo, "Add println!(\"cargo:rustc-link-lib={}\"); to build.rs."},
    {LinkPathInCargo, "Add println!(\"cargo:rustc-link-lib={}\"); and "
                      "println!(\"cargo:rustc-link-search={}\"); to build.rs."},
    {LinkFileInMeson, "Add '{}' to the link_args of {}."},
    {LinkFileInGn, "Add \"{}\" to the libs of {}."},
    {LinkInPlaceOfNamesake, "Link with {} in place of the {} that the link names now."},
    {LinkWouldBeCircular, "{0} links with {1}, so the reverse cannot be. Move the definition into "
                          "{1}, or into a library below both."},
    {DefinedInSeveralDlls, "Several DLLs define it ({}), and nothing shows which is meant.",
     "Export it from the right one yourself, with an entry or dllexport, and link with that DLL."},
    {ImportedFromStaticLibrary,
     "It is declared dllimport, but {} is a static library, in which the linker does not look for "
     "an import.",
     "{1}, or link with the import library of a DLL build."},
    {DropDllimport, "Compile without dllimport on its declaration, which most libraries do under a "
                    "define such as X_STATIC"},
    {ListIsGenerated, "{} defines it, and the build generates that DLL's list, {}.",
     "Add it to what that list is generated from, or mark it dllexport."},
    {ListHasOtherUser,
     "{} defines it, but shares its list, {}, with {}, which a new entry could break.",
     "Give {0} a list of its own, and run again."},
    {ListHasOtherPlatform,
     "{0} defines it, but {2} links with its list, {1}, too, and spells the name differently.",
     "Mark it dllexport. Or set Linker > Input > Module Definition File of this platform to a copy "
     "of that list, and run again."},
    {ListHasOtherConfiguration, "{0} links with {1} too, and will fail if it does not define the "
                                "new entries. Check it with --configuration \"{0}\"."},
    {DllIsAbsent, "Bazel has left no {}, and its files show nothing that would fail the link.",
     "Run `{1}` in {2}, or run again with --relink."},
    {LastLinkFailed,
     "The last link of {} failed and no file has changed since, but none shows why.",
     "Read the linker's own error, or give the build's log too. Close the program if it is "
     "running."},
    {SourcesShareObject, "{} are compiled into one object, so the link of {} has only one of them.",
     "Set C/C++ > Output Files > Object File Name to $(IntDir)%(RelativeDir) or rename one, and "
     "build."},
    {NoEntryPoint, "It is the entry point, and nothing in the link defines it.",
     "Define main, WinMain or the /ENTRY function, and link the runtime; a DLL without one takes "
     "/NOENTRY."},
    {MayBeInAbsentLibrary,
     "Nothing that was read defines it. It may be in {}, not found on this machine.",
     "Run defsmith from the prompt that the build uses, so that LIB shows where those are."},
    {DefinedNowhereInBuild,
     "Nothing that the build has compiled defines it, nor any library that it links.",
     "Add the source file that defines it, or the library that has it, to the link."},
    {NotInHeaders, "The headers given do not declare it, so it is probably another library's.",
     "Run again with --library to be sure, or name the library that defines it with --with."},
    {NoLibrary, "No library was given, so nothing shows that these can be exported.",
     "Run again with --library."},
    {OnlyInLtcgObject,
     "{} holds the name, but its /GL code cannot be read to see whether it defines it.",
     "Put the objects in an archive with lib.exe and give that as --library, or build without "
     "/GL."},
    {InternalLinkage, "{} defines it with internal linkage.",
     "Remove `static` or the unnamed namespace; a constant also needs `extern`."},
    {DeclaredNotDefined, "Declared in the headers, and defined nowhere in the library.",
     "Build the source that defines it, or remove the declaration."},
    {OwnerIsUnknown,
     "The library does not define it, and its name does not show which library it belongs to.",
     "Name the consumer's other libraries with --with."},
    {OfOtherNamespace, "The library does not define it, nor any name of its namespace or prefix.",
     "Link the consumer with the library that has it, or compile the source file that defines it."},
    {OtherGlobalsDefined, "The library defines other global C++ names, but not this.",
     buildItsSource},
    {FamilyDefined, "The library defines other names that start with {}, but not this.",
     buildItsSource},

    // Causes beyond the exports: entry points and the runtime.
    {SubsystemDiffers, "The linker expects the entry point {}, and {} defines {}.", "{3}"},
    {SetSubsystem, "Link with /SUBSYSTEM:{}, in place of any other /SUBSYSTEM or /ENTRY."},
    {SetSubsystemInCMake, "Add set_target_properties({} PROPERTIES WIN32_EXECUTABLE {}) to {}, and "
                          "drop any /SUBSYSTEM or /ENTRY from its link options."},
    {SetSubsystemInMsBuild, "Set Linker > System > SubSystem of {1} to /SUBSYSTEM:{0}, and clear "
                            "Linker > Advanced > Entry Point."},
    {WinMainIsAbsent,
     "The link is for the Windows subsystem, which starts at {}. A program that lacks that usually "
     "has main.",
     "{1} If it has no main either, define one."},
    {MainIsAbsent, "The link is for a console program, and nothing in it defines {}.",
     "Add the source file that defines it. If the program has WinMain, link with "
     "/SUBSYSTEM:WINDOWS; if it is meant to be a library, build it as one."},
    {NoMainFunction, "Nothing in the link defines main, wmain, WinMain or wWinMain.",
     "Add a source file that defines main. If this is meant to be a library, build it as one."},
    {ProgramHasDllMain, "The link makes a program, which starts at {}, and {} defines DllMain.",
     "Link with /DLL."},
    {ProgramHasSdlMain,
     "The linker expects the entry point {}, and in {} SDL's header has renamed main to SDL_main.",
     "Link with SDL2main.lib, or define SDL_MAIN_HANDLED before including SDL.h."},
    {ModuleNameDiffers, "The build exports {}, for a module of that name, and {} defines {}.",
     "Call the module {4} in the build, or {3} in the source."},
    {ModuleInitIsAbsent,
     "The build exports {0}, for the Python module {1}, and nothing defines it.",
     "Give the module one name in the build and in the source: its PyInit_ function, or the first "
     "argument of PYBIND11_MODULE, must say {1}."},
    {NeedsNewerToolset,
     "{} was built by a newer toolset than the one that links, whose runtime lacks this.",
     "Update the toolset{1}, or rebuild {0} with the one that links."},
    {ToToolset, " to {} or later"},
    {NeedsOlderToolset,
     "{} was built before Visual Studio 2015, or by MinGW, and today's runtime lacks this.",
     "Rebuild {} with the toolset that links, or get a build of it for that toolset."},
    {NeedsLegacyStdio,
     "{} calls functions of <stdio.h> that have been inline since Visual Studio 2015. It is older, "
     "or declares them by itself.",
     "{1}"},
    {NeedsDebugRuntime, "{} is a debug build, and only the debug runtime has this.",
     "Use a release build of {}, compiled without _DEBUG, or build everything with /MDd or /MTd."},
    {NeedsRuntimeDll,
     "{} was compiled with /MD or /MDd, and the link has the static runtime, of /MT or /MTd.",
     "Compile everything with /MD, or use a build of {} for /MT. Remove any /NODEFAULTLIB that "
     "hides the conflict."},
    {LinkHasNoRuntime, "It belongs to the C runtime, and the link has none.",
     "Remove /NODEFAULTLIB, or add the runtime's libraries: msvcrt.lib, vcruntime.lib and ucrt.lib "
     "for /MD."},

    // Imports without a DLL.
    {FamilyIsInStaticLibrary,
     "It is declared dllimport, like others of its library that the linker found in {}, which is a "
     "static library.",
     "{1}, or link with the import library of a DLL build."},
    {ImportedFromUnlinkedArchive,
     "It is declared dllimport, and the only library that has it, {}, is static and not on the "
     "link line.",
     "{1}, and link with {0}."},
    {ImportedFromLoneArchive,
     "It is declared dllimport, but {} is a static library, and nothing shows a DLL made from it.",
     "{1}. If there is such a DLL, name its export list with --def."},
    {CompileWithDefine, "Compile the code that uses it with /D{}"},
    {CompileWithoutDefine, "Compile the code that uses it without the define {}"},
    {AddDllimport, "Declare it with __declspec(dllimport), which most libraries do under a define "
                   "such as X_DLL, or without one such as X_STATIC"},
    {PrebuiltVariableReadDirectly,
     "{} exports this variable from a DLL, and {} reads it without dllimport.", "{2}."},
    {OwnClassIsImported, "The class {} is marked dllimport, but {} defines it in this very link.",
     "Remove the import macro from {}, and recompile. Define any member that is then still "
     "missing."},
    {InlineIsImported, "{} is inline in {} and marked dllimport, and no DLL exports it.",
     "Remove {2} from {0}, and recompile."},
    {TheImportMacro, "the import macro"},
    {EntriesAssumeDll,
     "The entries assume that the library is linked into a DLL, and nothing given shows one. If it "
     "is a static library, it needs no entry: put it on the consumer's link line."},
    {MemberNeedsToolset,
     "{} needs the runtime of {} or later, and fails to link with an older one."},

    // Libraries and objects around the link.
    {LibraryNotLinked, "{} has it, and is not an input of the link that has {}.", "{2}"},
    {SystemLibraryNotLinked, "It belongs to {}, which is not an input of the link that has {}.",
     "{2}"},
    {NoSdkHere, "The names of Windows' libraries come from defsmith's own table, since no Windows "
                "SDK was found here."},
    {LibraryHasOtherRuntime, "{} has it, but is built with {}, and this link with {}.",
     "Build that library with {2}, and add it to the link."},
    {LibraryHasOtherMachine, "{} has it for {}, and {} is built for {}.",
     "Link with a build of that library for {3}, or build the program for {1}."},
    {LoggedLibraryWasPassedOver, "The linker ignored a library for another machine: {}.",
     "Link with a build of that library for the program's architecture."},
    {DllHasNoImportLibrary, "{} exports it, and no import library for that DLL was found.",
     "Run `{1}`. {2}"},
    {PrebuiltImportLibraryIsStale, "{} exports it, but {} is stale and does not.",
     "Run `{2}`, and link again."},
    {ObjectNotLinked, "{} defines it, and is not in this link.",
     "Add {}, or its source file, to the link."},
    {ObjectMayNotBeLinked, "{} defines it, and was not in this link.",
     "Add {0} to the link. If it is part of a DLL, export the name: run again with --library {0}."},
    {ImportedFromUnlinkedObject,
     "It is declared dllimport, and {} defines it, but no import library on the link line has it.",
     "Export it from the DLL that {0} is part of, and link with that DLL's import library. "
     "`defsmith fix --library {0}` with this log or consumer gives the entry."},
    {LinkedImportIsMissing, "{} does not export it, and {} imports it from there.",
     "Ship the DLL that the program was linked against. To export the name again, give the DLL's "
     "objects with --library."},
    {PrebuiltLacksName, "{} has other names that start with {}, but not this.{}",
     "Use the headers and the build of that library that belong together. If they do, this name is "
     "in another of its libraries, or the DLL must be rebuilt to export it: give its objects with "
     "--library."},
    {ObjectOfDllIsNotExported,
     "{} defines it, and seems to be part of the DLL of {}, which does not export it.",
     "Mark its declaration with that DLL's export macro, and rebuild the DLL."},
    {VariableOfDllIsNotExported,
     "{} defines this variable, and seems to be part of the DLL of {}, which does not export it.",
     "Mark its declaration with that DLL's export macro, and rebuild both sides: a variable needs "
     "dllimport too."},
    {NearestNames, " The nearest: {}."},
    {DllExportsNothing, "{} exports nothing, so its link wrote no {}.",
     "Mark its interface with dllexport. Or write a list, with `defsmith def --all --library` and "
     "its objects, and link the DLL with /DEF."},
    {OnlyDllIsHere, "There is no {}, only {}.", "Run `{2}`, and link with {3}."},
    {LibraryIsOfUnix, "{} is a Unix library. On Windows, the C runtime takes its place.",
     "Remove it from the link line when building for Windows."},
    {LibraryIsElsewhere, "The link does not find {}, which is at {}.",
     "Link with {1} in its place, or give its folder with /LIBPATH."},
    {LibraryIsOfOtherConfiguration, "There is no {}, only {}, which is of another configuration.",
     "Build or install the library for this configuration too, or build the program in the other."},
    {LibraryIsOfOtherMachine, "There is no {0} for {3}, only {1} for {2}.",
     "Build or install the library for {3}."},

    // The program's own definitions, and what a name suggests.
    {SourceIsNotCompiled, "{} defines it, and no object has been compiled from that file.", "{1}"},
    {CompileInCMake, "Add target_sources({} PRIVATE \"{}\") to {}, after the target is declared."},
    {CompileInTarget, "Add {} to the sources of {}."},
    {CompileAndLink, "Compile {}, and add its object to the link of {}."},
    {CompileWhereItBelongs,
     "Add {} to the sources of the program or the library that should have it."},
    {TemplateBodyIsInSource,
     "It is a template whose body is in {}, where the code that uses it cannot see it.",
     "Move the body into the header, or instantiate the template explicitly in {}."},
    {TemplateBodyIsNotCompiled,
     "It is a template whose body is in {}, and no object has been compiled from that file.",
     "Add {} to the build, with an explicit instantiation in it; or move the body into the "
     "header."},
    {TemplateHasNoInstance,
     "It is an instance of a template, and the code that uses it did not see the template's body.",
     "Move the body from its source file into the header, or instantiate the template explicitly "
     "there. If it is a library's, use an instance that the library has."},
    {TemplateOverLong,
     "It is an instance of a template for long, which on Windows has 32 bits and is not int64_t.",
     "If the template is a library's, use int64_t in place of long. If it is yours, move its body "
     "into the header."},
    {InlineBodyIsInSource,
     "It is inline, and its body is in {}, so it exists only within that file.",
     "Remove `{1}` at {2}, or move the body into the header."},
    {DefinitionIsLeftOut, "It is defined at {}, within an #if on {} that leaves it out.",
     "Set {1} so that this definition is compiled, in one source file."},
    {StaticMemberIsUndefined, "It is a static data member, which its class only declares.",
     "Add {} to one source file, or declare it `static inline`."},
    {ItsDefinition, "its definition"},
    {DestructorIsUndefined,
     "The destructor of {} is declared, and has no body. Even a pure virtual one needs that.",
     "Add `{}::{}() = default;` to one source file."},
    {MocWasNotRun, "{} has Q_OBJECT, and the code that moc makes for it is not in the link.",
     "Run moc on its header, and compile the result. With CMake, turn on AUTOMOC and list the "
     "header among the sources; for a class in a source file, include its .moc file at the end."},
    {NameOfWindowsMacro, "A macro of <windows.h> renames {} to {}, and has done so only here.",
     "#undef {} after including <windows.h>, in the code that uses it."},
    {LibrarySetting, "{}", "{1}"},
    {NotInGivenFiles,
     "Nothing that was given defines it: a source file is not compiled, or a library is missing.",
     "Add the source file or the library that has it to the link. To have a folder searched for "
     "it, name that with --search."},
    {LoggedNameHasCauses, "The log alone does not show why it is missing.",
     "If it is your own, check that its source file is compiled, and that its definition matches "
     "its declaration. If it is a library's, check that the library is on the link line and "
     "exports it. For a sure answer, run `defsmith fix` in the build folder, or add --search, "
     "--consumer or --library."},
    {LoggedVariableHasCauses, "The log alone does not show why this variable is missing.",
     "If it is your own, define it in one source file. If it is a DLL's, link with that DLL and "
     "declare it dllimport. For a sure answer, run `defsmith fix` in the build folder."},
    {LoggedStaticMemberHasCauses,
     "It is a static data member, and the log alone does not show whose class that is.",
     "If the class is yours, add {} to one source file. If it is a library's, link with that "
     "library; a DLL's member also needs dllimport."},
    {LoggedImportHasCauses,
     "It is declared dllimport, and the log alone does not show why no library has it.",
     "Check that its import library is on the link line, and that the DLL exports it. If the "
     "library is static, define the macro that tells its headers so. For a sure answer, run "
     "`defsmith fix` in the build folder."},
    {LoggedImportMayBeStatic,
     "It is declared dllimport, and the log alone does not show why no library has it.",
     "If its library is static, define {}. Otherwise check that the import library is on the link "
     "line. For a sure answer, run `defsmith fix` in the build folder."},
    {LogIsOfMachine,
     "This link is for {}. A library that is built for another machine gives these same errors."},

    // Import libraries from DLLs.
    {NothingToImport, "{}: exports nothing, so an import library would offer nothing"},
    {OutputIsNotOnlyImports, "{}: the new import library would replace this file, which holds more "
                             "than imports. Name another with --out"},
    {OutputIsOfOtherDll,
     "{}: the new import library would replace this one, which is for {}. Name another with --out"},
    {OrdinalsWereNamed, "Exports that have only an ordinal are offered under made-up names: {}."},
    {ConventionsAreUnknown, "A DLL for x86 does not show whether a function is __stdcall, nor the "
                            "size of its arguments. These are offered as __cdecl: {}. With "
                            "--consumer or --log, each gets the name that is needed."},
    {ConventionsAreDisputed,
     "These are offered with two calling conventions, and a call by the wrong one corrupts the "
     "stack: {}. If the old import library came with the DLL, correct the consumer's declaration."},
    {ImportsWereDropped, "The old import library offered names that the DLL does not export: {}."},

    // New entries, header marks and relinks.
    {NamesThatUseMember, "the names whose members use it"},
    {MemberHasUnmetNeeds,
     "The list makes the DLL's link take in {0}, which needs {3}. No input that was read defines "
     "that, so the link will fail unless a library of the system does.",
     "Add the definition to the link, or drop {1} {2}."},
    {MemberDefinesDuplicate,
     "The list makes the DLL's link take in {0}, which will fail it: {3} is then defined by each "
     "of {4}.",
     "Remove one definition, or drop {1} {2}."},
    {EntriesAreWeak, "lld-link 22 puts a weak definition in the import library under another name, "
                     "so no program could link against {}."},
    {AvoidWeakDefinition, "",
     "Remove the weak attribute, or make the import library from the list, with llvm-dlltool."},
    {OutputIsOtherFile,
     "{}: the new {} would replace this file, which is not one. Name the old DLL and import "
     "library with --exports, or a folder for the new ones with --out"},
    {NoLinker, "found no {}. Put it on PATH, or give its path with --linker"},
    {AnyLinker, "link.exe or lld-link"},
    {LldForBitcode, "lld-link, which bitcode objects need"},
    {MicrosoftLinker, "Microsoft link.exe"},
    {MicrosoftLinkerForLtcg, "link.exe, which /GL objects need"},
    {NewDllLacks, "The new DLL lacks {} of the old one."},
    {TwoSentences, "{} {}"},
    {Both, "{} and {}"},
    {LostExports, "{:export} ({})"},
    {LostResources, "the resources"},
    {LostPdb, "the PDB"},
    {LostOption, "the {}"},
    {InitialisersLeftOut,
     "Nothing refers to {}, so the new DLL lacks the code that runs there at start-up.",
     "If the build links whole archives, relink with its argument file as --library, or with "
     "--link-flag=/WHOLEARCHIVE:{1}."},
    {LinkerFailed, "{} failed with exit code {}.", mendTheLink},
    {LinkerWroteNoPair, "{} did not write both a DLL and an import library.", mendTheLink},
    {OldPairIsUntouched, "The old DLL and import library are untouched."},
    {KeptExportsOfUnreadList, "Kept {:export} of the old DLL that no list that was read has: {}."},
    {KeptUnlistedExports,
     "Kept {:export} of the old DLL that no list has, and that the next build will drop: {}."},
    {GiveWholeLink, "",
     "Give the link's argument file as --library, or all its inputs and its list; or write the new "
     "DLL elsewhere with --out."},
    {NewPairFailedCheck, "The new DLL and import library did not pass the check.",
     "Correct the other findings, and run again."},
    {BuildFailed, "`{}` failed with exit code {}.",
     "Correct the errors that Bazel reports, and run again. Without --bazel, defsmith runs the "
     "linker itself and needs no flags."},
    {BuildWroteNoPair, "`{}` did not write this DLL and {}.", checkBuildFlags},
    {BuiltPairFailedCheck, "`{}` succeeded, but this DLL and {} did not pass the check.",
     checkBuildFlags},
    {RelinkLacksName, "The link succeeded, but the new {} lacks {}.",
     "Check that the linker and its arguments are those of this library's build."},
    {OrdinalIsLost, "Nothing defines {} any more, so its entry goes, and with it the ordinal {}.",
     "If programs import it, define it again and restore the entry."},
    {ListedAsFunctions,
     "Nothing shows whether these names of /GL objects are functions or variables, and they are "
     "listed as functions: {:10}.",
     "Add DATA to the entries of any variables, where it will stay, or build without /GL."},
    {SharesByLibrary, "By library: {:5}.",
     "Narrow the list with --exclude, --include or --version-script, or give --header or "
     "--consumer in place of --all."},
    {DropWithExclude, "with --exclude"},
    {TooManyExports, "Wrote nothing: the DLL would have {:,} exports."},
    {ListIsForOtherMachine,
     "Wrote nothing: the consumer and the library are built for different machines."},
    {ListWouldLackHeader, "Wrote nothing: the list would lack what an unparsed header declares."},
    {ListWouldBeEmpty, "Wrote nothing: the list would be empty, because the library defines what "
                       "is needed in another form."},
    {HeadersWouldEmptyList, "Wrote nothing: the list would lose every entry, because the headers "
                            "declare nothing that the library defines."},
    {ListWouldBeShort,
     "{}: its /GL code cannot be read, because {}, so the list would be short. Build without /GL, "
     "or put the objects in an archive with lib.exe and give that as --library"},
    {UpstreamEntriesLeft,
     "Left alone {} of {} that the library's own modules use as they are, and this consumer does "
     "not. `defsmith audit` shows what is doubtful about them."},
    {DropFromList, "from the list"},
    {NoPatchOffered, "No header patch is offered: {}."},
    {UndeclaredSpecialisation,
     "{} defines {} as a specialisation that no header declares, so the export macro on its "
     "template does not export it.",
     "Declare it after the template, with `template <>`, and run again."},
    {MembersNotChecked,
     "The export macro exports nothing from an archive's member that the DLL's link does not pull "
     "in. To have that checked, give the link's objects or its argument file as --library."},
    {MarkedMemberNotLinked,
     "Nothing pulls {} into the DLL, so the export macro does not export {}.",
     "Add an entry to the export list with `defsmith fix`, or link with /WHOLEARCHIVE:{2}."},
    {MarkNotCompiledIn, "The headers already mark {}, but {} does not export that.",
     "Either it was not compiled with the macro as dllexport since the macro was added, or its "
     "source does not include the header. Correct that, and recompile it."},
    {SourcesNotFound, "The patch was not checked against the source of {}, which was not found "
                      "below this folder. -p shows where it is."},
    {DefineIsNotWired,
     "The build does not compile {} with {}, which the export macro on the variables needs.",
     "If that target is declared below include(defsmith-exports.cmake), move that line to the end. "
     "Otherwise add the define to the target."},
    {LinksAwaitBuild, "Did not run the linker for {}, or for what links with those, since the "
                      "edited headers must be compiled first."},
    {StaticOfFunctionIsDuplicated, oneCopyInEach,
     "Move the body of that function from its header to a source file of {2}, and export it."},
    {VariableIsDuplicated, oneCopyInEach,
     "Leave only its declaration in the header, define it in a source file of {2}, and give it the "
     "export macro."},
    {ThreadLocalIsDuplicated, oneCopyInEach,
     "Define it in a source file of {2}, and export a function that returns a reference to it."},
    {LibraryIsDuplicated,
     "This file is linked into {1}, so each has its own {0}, and sees nothing that another stores "
     "there.",
     "Make it a DLL. Or link it into {2} alone, and export from there what the others use."},

    // Audits.
    {OnlyOrdinalsCompared,
     "Only the number of {:ordinal-only export} was checked, not what it stands for. That takes a "
     "list or an import library as the baseline, and --def or --implib."},
    {ParametersNotCompared, "{} has {:export} without the decoration that shows the parameters. An "
                            "audit of one DLL with its --implib compares those."},
    {OnlyNamesCompared,
     "Only the exports' names, kinds and ordinals were compared with the baseline. A change to the "
     "layout of a class, or to the parameters of a C function, does not show in those."},
    {DllIsGone, "The baseline has {}, with {:export}, and this release has no such DLL.",
     "Ship it again. If the break is intended, list it in a file for --accept."},
    {BaselineIsEmpty, "{}: no DLL with exports, import library or .def file in this folder"},
    {BaselineLacksDll, "{}: the baseline has no counterpart of {}, so nothing can be compared"},
    {BaselineIsTheRelease, "{}: --baseline names this folder itself"},
    {OrdinalsMoved, "The ordinal of {:named export} differs from {}'s. That is harmless unless a "
                    "program imports by ordinal. To check the ordinals that you assigned, give the "
                    "old .def file or import library as the baseline."},
    {MustKeepBaselineName,
     "Programs that were linked against the baseline find {} only if it is called {}."},
    {DllWasRenamed, "Programs that were linked against the baseline load {}, and will not find {}.",
     "Keep the old name, ship a DLL of that name that forwards to this one, or make this release "
     "the baseline."},
    {ExportMeansOtherSymbol, "{} has changed: it was {} in the baseline, and is {} in {}.",
     "Keep the old form under this name. If the break is intended, list it in a file for "
     "--accept."},
    {ExportChangedKind, "{} was {} in the baseline, and is {} in {}.",
     "Restore it. If the break is intended, list it in a file for --accept."},
    {ExportChangedOrdinal, "{} had ordinal {} in the baseline, and has {} in {}.",
     "Give its entry @{1} again."},
    {ExportIsGone, "{} is in the baseline, and not in {}.",
     "Restore it. If the break is intended, list it in a file for --accept."},
    {ExportBecameTwin, "{} has changed ({}): {} has {}.",
     "Keep the old form beside the new one. If the break is intended, list it in a file for "
     "--accept."},
    {DelayedImportIsMissing,
     "It imports {}, which {} does not export, so it fails on the first use.",
     "Ship the DLL that it was linked against, or export this again."},
    {ImportIsMissing, "It imports {}, which {} does not export, so it cannot be loaded.",
     "Ship the DLL that it was linked against, or export this again."},
    {RebuildConsumer, "", "Rebuild it against this DLL's headers and import library."},
    {NeededButPrivate, "{} is needed by {}, but its entry is PRIVATE.",
     "Remove PRIVATE and relink the DLL, or use GetProcAddress."},
    {NeededButNotOffered, "{} is needed by {}, but {} lacks it.",
     "Link with the import library that was made with this DLL."},
    {RecompileConsumer, "",
     "Compile the consumer against this DLL's headers. With --library, the report shows whether an "
     "export would do."},
    {FamilyIsExported, "It does export other names that start with {}{}",
     "Export it, which `defsmith fix` does, and relink the DLL. If another library has it, name "
     "that with --with."},
    {NothingImported, "Nothing is imported from {} by {}."},
    {NeededButNotExported, "{} is needed by {}, but {} does not export it.",
     "Export it, which `defsmith fix` does, and relink the DLL."},
    {RelinkDll, "", "Relink the DLL."},
    {TakenForOtherLibraries, "These are not exported, and are assumed to belong to other "
                             "libraries: {}. Give --library to check that."},
    {DeclaredNotExported, "{} is declared, but {} does not export it.", exportOrHide},
    {UsedInlineNotExported, "{} is used by the headers' inline code, but {} does not export it.",
     exportOrHide},
    {DefineMarkedName, "", "It has the export macro. Define it in the library, and relink."},
    {HeadersMayBeC, "",
     "If the headers are C, pass `-- -x c`. If C++ programs include them, put the declaration "
     "inside extern \"C\"."},
    {DeclaredAsOtherKind, "{} is declared as a {}, but {} exports it from a section of {}.",
     "Make the declaration agree with the definition."},
    {UndeclaredNotSought,
     "Exports that no header declares were not looked for, because a header did not parse."},
    {ExportedNotDeclared, "{} is exported, but no header given declares it.",
     "Stop exporting it, or add its header to --header."},
    {NamelessEntryHasName, "{0} is NONAME with ordinal {1}, but {3} has the name {2} there."},
    {EntryHasOtherOrdinal, "{} has ordinal {} here, and {} in {}."},
    {EntryIsNotForwarded, "{0} forwards to {1} here, and not in {3}."},
    {EntryForwardsElsewhere, "{} forwards to {} here, and to {} in {}."},
    {PrivateEntryIsOffered, "{} is PRIVATE, but {} offers it."},
    {TablesLackData,
     "Exported without DATA: {:vftable}, such as {}. TensorFlow's filter, CMake and Bazel list "
     "them so on purpose, since a program makes its own copy of such a table or imports it."},
    {ListIsTheBuilds, "",
     "The build generates this list, so `defsmith fix` does not repair it. Change what generates "
     "it, or declare the name dllimport where a program uses it."},
    {StaleInBuildsList, "",
     "The build generates this list. Take the name out of what generates it, or add its definition "
     "to the DLL's link."},
    {ListIsTensorFlows, "",
     "This entry is TensorFlow's own, which `defsmith fix --tensorflow` repairs only if a program "
     "needs it. Declare the name dllimport where a program uses it."},
    {RelinkWithList, "", "Relink the DLL with this list."},
    {ListedNotExported, "{} is listed, but {} does not export it."},
    {ListHasItRight, "",
     "{} has it right. Use the import library that was linked with this DLL, or relink to make "
     "both anew."},
    {UseMatchingPair, "",
     "Use the import library that was linked with this DLL, or relink to make both anew."},
    {WeakImportIsMisnamed, "It offers {} in place of {}, as lld-link 22 does for a weak "
                           "definition. A program that uses it cannot link."},
    {OrdinalOfferedNotExported, "It offers {0} as ordinal {2}, which {1} does not export. A "
                                "program that uses it links, and fails to load."},
    {OfferedNotExported,
     "It offers {}, which {} does not export. A program that uses it links, and fails to load."},
    {OrdinalIsDisputed,
     "The list and the import library disagree: ordinal {} is {} in {}, and {} here. {} has no "
     "name there to show which is right.",
     "Use the list and the import library of the link that made this DLL."},
    {OrdinalReachesOtherExport,
     "It imports {} as ordinal {}, which in {} is {}. A program would reach the wrong one."},
    {NothingOffered, "It offers none of the names of {}, which has {:export}. No program can link "
                     "with it and use that DLL."},
    {RemakeImportLibrary, "",
     "Use the import library that was linked with this DLL, or delete this one and run `defsmith "
     "implib {} --out {}`. If every export is PRIVATE, show that with --def."},
    {ExportedNotOffered, "It lacks {}, which {} exports. A program that uses it cannot link."},
    {UseMatchingPairOrList, "",
     "Use the import library that was linked with this DLL, or relink to make both anew. If the "
     "export is PRIVATE, show that with --def."},
    {ListOfOtherDll, "It is the list of {}, not of {}. Programs would look for that name.",
     "Correct or remove the LIBRARY line, and relink."},
    {ImportLibraryOfOtherDll, "It makes programs load {}, not {}."},
    {RunTimeNameDiffers, "At run time {} must be called {}."},
    {NearestExport, "The nearest export is {} ({})."},
    {ExportsDeletingDestructor, "{} is a deleting destructor. Called from another module, it can "
                                "free memory on the wrong heap."},
    {ExportsUselessName, "{} is of no use to a consumer ({})."},
    {ExportsRuntimeName,
     "{} belongs to the C or C++ runtime. A consumer may get this copy in place of its own."},
    {RemoveEntry, "", "Remove the entry, and relink."},
    {RemoveExport, "",
     "Remove its entry or its dllexport. `defsmith def` writes a list without such names."},
    {KeepUsedExport, "A consumer imports it.",
     "Keep it, unless you first rebuild that consumer so that it no longer does."},
    {KeepUsedClass, "A consumer imports other members of its class.",
     "Keep the dllexport of the class. To export only some members, mark those, or use a list."},
    {DeclareUsedExport, "A consumer imports it.", "Keep it, and add its header to --header."},
    {RestoreUsedExport, "A consumer imports it.",
     "Put its definition back into the DLL's link. Without the export, that consumer breaks."},
    {DllexportNotExported, "{} exports {} by dllexport, but {} does not.",
     "Relink the DLL from these objects."},
    {ExportsNotDefined,
     "The objects do not define {:export}, so the DLL has aliases or was linked from others: {}."},
    {ExportsNotAskedFor,
     "Neither the list nor a dllexport asks for {:export}, which the next link may drop: {}."},

    // Whether programs and DLLs load.
    {NoImageToAudit, "{}: no DLL or EXE here"},
    {NoDllToSearch, "{}: no DLL or EXE directly in this folder, so searching it would do nothing. "
                    "The loader does not look in subfolders: name those"},
    {OptionsAreForOneImage, "--implib, --def, --library, --consumer and --header describe one DLL, "
                            "and would do nothing for a folder or several files"},
    {SearchWithoutObjects,
     "--search and --with would do nothing here: beside --consumer they are for the symbols of "
     "objects, and no consumer is one. `defsmith audit PROGRAM --search DIR` follows imports"},
    {VerbImports, "imports"},
    {VerbDelayLoads, "delay-loads"},
    {VerbForwardsTo, "forwards exports to"},
    {ImportedDllIsAbsent,
     "It {} {}, which is not in {} or the search path, and is no part of Windows.",
     "Copy {1} into {2}. If it will be on PATH, name its folder with --search."},
    {HostIsAbsent, "It {} {}, so it is a plug-in of that program, which is not here.",
     "Name the folder of {1} with --search. If the program has another name now, relink the "
     "plug-in with the program's new import library."},
    {DllIsElsewhere, "There is {}, but the loader does not look in that folder.",
     "Copy {0} into {1}. If {2} will be on PATH, say so with --search {2}."},
    {DllElsewhereIsOther, "There is {}, but that lacks some of what is imported."},
    {DllHasOtherName, "{} was linked under that name.", "Rename or copy {} to {}."},
    {DllIsMinGws, "It is a part of MinGW's runtime.",
     "Copy {} from the compiler's bin folder into {}, or link with -static."},
    {OtherDllHasTheNames, "{} exports all that is imported from it.",
     "If {} is the DLL that was meant, relink with its import library. If not, ship the missing "
     "one."},
    {ForwardedNameIsMissing, "It forwards an export to {}, which {} does not export.",
     "Ship the DLL that the forwarder was written for, or correct the forwarder and relink."},
    {ForwardersNeverEnd,
     "It forwards an export to {} in {}, and the forwarders go on from there without end.",
     "Have one of these DLLs define it."},
    {OtherCopyHasIt, "{} has it, but that is not the copy that the loader takes.",
     "Replace {1} with {0}."},
    {NameHasMoved, "{} exports that name.",
     "Relink it with the import library of {}, or ship the DLL that it was linked against."},
    {DllIsForOtherMachine, "It {} {}, but {} is built for {}, and this file for {}.",
     "Replace {2} with a build for {4}."},
    {PlugInIsForOtherMachine, "",
     "Build the plug-in for {}. If it is meant for a {} of {}, name that one's folder with "
     "--search."},
    {BothMachinesNeedIt, "Another file here needs the {} build.",
     "Give the files for {1} a folder of their own, with the {1} builds of their DLLs."},
    {WindowsHasThatName,
     "It {} {}. Windows has a DLL of that name, which the loader takes before {}.",
     "If {2} is the one that is meant, copy it into {3}, or give it another name."},
    {CopyIsForThisMachine, "{} is built for {}.", "Replace {2} with {0}."},
    {LoaderPassesOver, "The loader skips that file, and needs a copy from elsewhere."},
    {ImportsDebugRuntime,
     "It is a Debug build, and needs {:5}. Only Visual Studio installs that runtime, and its "
     "licence does not let you ship it.",
     "Build it with /MD (Release). For a build that only developers run, pass --ignore "
     "debug-runtime."},
    {NeedsRedistributable, "It needs {:5}, which Windows lacks until it has {} ({}).",
     "Have your installer install that, or tell your users to."},
    {ImageIsUnreadable, "{}: {}.", "Copy or build the file again."},
    {FailsOnFirstUse, "It loads, and fails at its first call into that DLL."},
    {LoadedOnFirstUse, "The program still starts, since it loads this file only on first use."},
    {ForwarderIsUnused, "Nothing here needs that at load time."},
    {SameForOthers, "The same goes for {}."},
    {FilesAreNoImages,
     "These are named like a DLL or a program, but are neither, and were skipped: {}."},
    {PlugInsNeedOtherFolder, "Found for a plug-in in the folder of a program elsewhere: {}. That "
                             "holds only if it is that program which loads the plug-in."},
    {PlugInsNeedOwnFolder,
     "Found beside a plug-in, and not beside its program: {}. The loader looks there only if the "
     "program asks it to, as with LOAD_WITH_ALTERED_SEARCH_PATH."},
    {WindowsNamesNotChecked, "The names that are imported from Windows' own DLLs were not checked. "
                             "To check them, name a copy of System32 with --search."},
};

} // namespace

ArrayRef<Wording> wordings() { return table; }

} // namespace defsmith
