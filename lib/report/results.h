// From each command's result to its Report.

#pragma once

#include "commands/commands.h"
#include "report/report.h"

namespace defsmith {

Report reportOn(const FixRequest &request, const FixResult &result, const ReportOptions &options);
Report reportOn(const PatchRequest &request, const ProjectResult &result,
                const ReportOptions &options);
Report reportOn(const RelinkRequest &request, const ProjectResult &result,
                const ReportOptions &options);
Report reportOn(const DefRequest &request, const DefResult &result, const ReportOptions &options);
Report reportOn(const WhyRequest &request, const WhyResult &result, const ReportOptions &options);
/// Also writes the web page, if the options ask for one.
Report reportOn(const AuditRequest &request, const AuditResult &result,
                const ReportOptions &options);
Report reportOn(const ImplibRequest &request, const ImplibResult &result,
                const ReportOptions &options);
Report reportOn(const ExportsRequest &request, std::vector<ExportFile> &files,
                const ReportOptions &options);
Report reportOn(const ImportsRequest &request, const ImportsResult &result,
                const ReportOptions &options);

/// Prints what the linker printed, and then any diagnosis. Gives the linker's exit code.
ExitCode printLinkResult(const LinkResult &result);

/// Prints the settings, or writes them to the request's file.
Expected<ExitCode> printFlags(const FlagsRequest &request,
                              const tensorflow::ConsumerSettings &settings);

Report reportOnBuild(const FixResult &result, const ReportOptions &options);

// The rest are the parts that several commands' reports have.

/// Has the findings and the notes.
Report startReport(const Diagnostics &diagnostics);

/// Has the findings, notes and symbols, the build target, and the diff of a plan that was not
/// carried out.
Report startReport(const ProjectResult &result, const ReportOptions &options);

/// Says how to get a DLL with the list's exports, after a run that did not relink.
void adviseRelink(const Module &dll, Report &report);

/// Adds a note of `sentence` and the names of the symbols that `applies` picks, if it picks any.
void noteSymbols(Report &report, StringRef sentence,
                 llvm::function_ref<bool(const ReportedSymbol &)> applies);

/// Says which of the symbols that no patch deals with the headers lack, or declare differently.
void reportUndeclared(Report &report);

/// Adds a patch's faults, what it does about each symbol, and its diff if `showsDiff`.
void reportPatch(const HeaderPatch &patch, bool showsDiff, Report &report);

} // namespace defsmith
