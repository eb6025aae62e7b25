// Parse the command line, run one command, print its report.

#include "command_line.h"
#include "report/manual.h"
#include "report/results.h"
#include "support/parallel.h"
#include "support/windows_api.h"

#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

namespace defsmith {
namespace {

// The command that a request is for.
auto execute(const FixRequest &request) { return fix(request); }
auto execute(const PatchRequest &request) { return patch(request); }
auto execute(const RelinkRequest &request) { return relink(request); }
auto execute(const DefRequest &request) { return def(request); }
auto execute(const AuditRequest &request) { return audit(request); }
auto execute(const ExportsRequest &request) { return exports(request); }
auto execute(const ImportsRequest &request) { return imports(request); }
auto execute(const ImplibRequest &request) { return implib(request); }
auto execute(const WhyRequest &request) { return why(request); }

// Deletes the project's temporary files, and unmaps its inputs. That is a tenth of a run, and the
// system would do it on one core.
void releaseFiles(Project &project) {
  project.scratch.reset();
  for (const Module &module : project.modules)
    runInParallel(module.inputs.files.size(), "Closing files", [&](size_t i) {
      if (const FileBytes &bytes = module.inputs.files[i].archive->bytes)
        releasePages(*bytes);
    });
}

template <typename Request>
Expected<ExitCode> runAndPrint(const Request &request, const ReportOptions &options) {
  TRY_SET(auto result, execute(request));
  ExitCode code = printReport(reportOn(request, result, options), options);
  if constexpr (requires { result.project; })
    releaseFiles(result.project);
  // The program is about to end, which frees it faster.
  llvm::BuryPointer(std::make_unique<decltype(result)>(std::move(result)));
  return code;
}

Expected<ExitCode> runAndPrint(const LinkRequest &request, const ReportOptions & /*options*/) {
  TRY_SET(LinkResult result, link(request));
  return printLinkResult(result);
}

Expected<ExitCode> runAndPrint(const FlagsRequest &request, const ReportOptions & /*options*/) {
  TRY_SET(tensorflow::ConsumerSettings settings, flags(request));
  return printFlags(request, settings);
}

Expected<ExitCode> runAndPrint(const ExplainRequest &request, const ReportOptions & /*options*/) {
  TRY_SET(std::string text, request.topic.empty() ? listOfPages() : manualPage(request.topic));
  llvm::outs() << text;
  return ExitCode::NothingLeft;
}

Expected<ExitCode> run(ArrayRef<const char *> arguments) {
  TRY_SET(std::optional<CommandLine> line, parseCommandLine(arguments));
  if (!line)
    return ExitCode::NothingLeft;
  TRY(checkUsage(*line));
  setThreadCount(line->jobs);
  return std::visit([&](const auto &request) { return runAndPrint(request, line->report); },
                    line->request);
}

ExitCode runAndFlush(ArrayRef<const char *> arguments) {
  Expected<ExitCode> code = run(arguments);
  if (!code)
    return printError(messageOf(code.takeError()));
  llvm::outs().flush();
  std::error_code fault = llvm::outs().error();
  llvm::outs().clear_error();
  return fault ? printError(messageOf(fail("standard output: cannot write: {}", fault.message())))
               : *code;
}

// It must not allocate. No file of the user's is ever half written, so it can leave at once.
void exitOutOfMemory(void *, const char *, bool) {
  llvm::errs() << "defsmith: error: out of memory\n";
  llvm::sys::RunInterruptHandlers();
  std::_Exit(static_cast<int>(ExitCode::CouldNotRun));
}

} // namespace
} // namespace defsmith

int main(int argc, const char **argv) {
  std::vector<std::string> typed = defsmith::argumentsAsTyped({argv, argv + argc});
  std::vector<const char *> arguments(typed.size());
  llvm::transform(typed, arguments.begin(), [](const std::string &text) { return text.c_str(); });
  llvm::InitLLVM llvm(argc, argv);
  llvm::setBugReportMsg("defsmith crashed. Please report it, with this command and its inputs.\n");
  llvm::install_bad_alloc_error_handler(defsmith::exitOutOfMemory);

  // Destroying the libraries' static tables would add to every run, and do nothing of use.
  std::_Exit(static_cast<int>(defsmith::runAndFlush(arguments)));
}
