#pragma once

#include "commands/commands.h"
#include "report/report.h"

namespace defsmith {

struct ExplainRequest {
  /// Empty for a list of the topics.
  std::string topic;
};

struct CommandLine {
  std::variant<FixRequest, PatchRequest, RelinkRequest, DefRequest, AuditRequest, ExportsRequest,
               WhyRequest, LinkRequest, ImplibRequest, FlagsRequest, ImportsRequest, ExplainRequest>
      request;
  ReportOptions report;
  /// Zero means one thread for each core.
  unsigned jobs = 0;
};

/// Nothing once it has printed the help or the version.
Expected<std::optional<CommandLine>> parseCommandLine(ArrayRef<const char *> arguments);

/// Fails on options that do not go together, or are too few, before any other program has run.
Error checkUsage(const CommandLine &line);

} // namespace defsmith
