// A command's result in words. Each format renders the same Report, and the exit code follows from
// it.

#pragma once

#include "model/finding.h"
#include "model/resolution.h"

#include <llvm/Support/JSON.h>

namespace defsmith {

struct FindingType {
  FindingId id;
  llvm::StringLiteral name;
  Severity severity;
  llvm::StringLiteral summary;
};

ArrayRef<FindingType> findingTypes();
const FindingType &typeOf(FindingId id);
/// Fails, with the nearest id, on a name that is none.
Expected<FindingId> findingNamed(StringRef name);
StringRef severityName(Severity severity);
StringRef verdictId(Verdict verdict);

/// A Finding in words.
struct ReportedFinding {
  FindingId id;
  std::string message;
  std::string advice;
  std::string symbol;
  std::string file;
  unsigned line = 0;
  std::vector<std::string> candidates;
  std::string quote;
  Severity severity = typeOf(id).severity;
  bool isLikely = false;
  std::string module;
  std::string exportName;
  std::vector<std::string> otherFiles;
  std::vector<std::string> chain;

  /// The message, with a sentence on the other files.
  std::string text() const;
  /// "app.exe -> kit.dll -> base.dll"; empty without a chain.
  std::string chainText() const;
};

/// A verdict in words, as things stand after the command. A relink or a patch changes what is left
/// to do, and never the verdict.
struct ReportedSymbol {
  const Resolution &resolution;
  std::string reason;
  std::string advice;
  std::optional<SourceLine> declaration;
  bool needsUserAction = false;
  /// What a header patch does about it, as an id; empty if none was planned.
  StringRef patch;
  /// The id of the rule that keeps it in a generated list or drops it, and that rule in a sentence.
  StringRef rule;
  std::string ruleReason;
  /// One of the report's groups speaks for it in the text.
  bool isInGroup = false;
};

/// Symbols of one verdict, summed up by whoever made the report.
struct ReportedGroup {
  Verdict verdict;
  std::string heading;
  std::vector<std::string> lines;
  std::string advice;
  bool needsUserAction = false;
};

struct ReportedLink {
  std::string output;
  LinkStatus status;
  /// By a linker, and not only by the model.
  bool isProven = false;
};

/// It refers to the result that it was made from.
struct Report {
  /// What was done, in whole sentences. It opens the text.
  std::vector<std::string> outcome;
  std::vector<ReportedFinding> findings;
  std::vector<ReportedSymbol> symbols;
  std::vector<ReportedGroup> groups;
  std::vector<ReportedLink> links;
  std::vector<ExportTable> tables;
  /// JSON's `images`: programs and DLLs, with what they import.
  llvm::json::Array images;
  /// The file that the run is chiefly about, for a format in which each result needs one.
  std::string mainFile;
  std::vector<std::string> notes;
  /// Lines that close the text, such as a chart. JSON has their content in `summary`.
  std::vector<std::string> details;
  /// The change that was not written, as a unified diff.
  std::string diff;
  llvm::json::Object summary;
  /// How the symbols' names are decorated.
  Machine machine = Machine::Unknown;
  /// Something is left that is neither a symbol nor a finding, as with --check.
  bool needsUserAction = false;
  /// Show each symbol and finding in full, however many share a cause or need nothing.
  bool isVerbose = false;
  /// It has many links to speak of, and so shows fewer examples of each cause.
  bool isBrief = false;
  /// Standard output is for the diff, and the rest of a text report goes to standard error.
  bool printsDiffAlone = false;
  /// What stopped the command after it had begun to write.
  std::optional<Message> error;
};

enum class Format { Text, Json, Sarif, MsBuild };

/// One line of a file of accepted findings.
struct Acceptance {
  FindingId id;
  /// Patterns with `*` and `?`. That of the DLL is in lower case, and empty for any.
  std::string dll;
  std::string name;
  SourceLine place;
};

struct ReportOptions {
  Format format = Format::Text;
  bool isVerbose = false;
  /// The least severity of a finding that makes the exit code 1; absent if none does.
  std::optional<Severity> failOn = Severity::Error;
  std::vector<FindingId> ignored;
  std::vector<Acceptance> accepted;
  /// A change that a dry run would make counts as something left to do.
  bool failsOnChange = false;
  /// Where an audit writes its web page; empty for none.
  std::string htmlFile;
};

/// `link` passes on the linker's own code, whatever that is.
enum class ExitCode : int { NothingLeft = 0, SomethingLeft = 1, CouldNotRun = 2 };

/// Drops the findings that are ignored, and puts the rest in the order of a report.
void arrangeFindings(Report &report, const ReportOptions &options);

Expected<std::vector<Acceptance>> readAcceptances(StringRef path);

/// Drops the findings that are accepted, and adds one for each entry that accepts none.
void applyAcceptances(Report &report, ArrayRef<Acceptance> entries);

/// Writes to standard output and standard error.
ExitCode printReport(Report report, const ReportOptions &options);
ExitCode printError(const Message &error);

void writeText(const Report &report, bool hasColour, llvm::raw_ostream &out);
void writeJson(const Report &report, llvm::raw_ostream &out);
/// SARIF 2.1.0: one result for each finding, and one for each symbol that is left.
void writeSarif(const Report &report, llvm::raw_ostream &out);
void writeForMsBuild(const Report &report, llvm::raw_ostream &out);

/// `page` has the title, the images and the picture that page.html shows beside the report.
std::string renderHtml(llvm::json::Object page, const Report &report);

/// The declaration, the reason and the closest twin, for formats that have one message a symbol.
std::string oneLineOn(const ReportedSymbol &symbol);
/// JSON takes only valid UTF-8, and a name can be any bytes.
llvm::json::Value jsonText(StringRef text);
/// The same, with control characters escaped, for a person to read.
llvm::json::Value htmlText(StringRef text);

} // namespace defsmith
