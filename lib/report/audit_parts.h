// What the reports of audit and imports share.

#pragma once

#include "report/results.h"

namespace defsmith {

/// Labels and values.
using Facts = std::vector<std::pair<StringRef, std::string>>;

/// The parts that are not empty, with commas between them.
inline std::string joinPresent(std::vector<std::string> parts) {
  llvm::erase(parts, "");
  return llvm::join(parts, ", ");
}

/// One for each export. One with no name of its own goes by that in the list or the import library.
std::vector<StringRef> namesOf(const Audit &audit);

/// Says which of the given files load, and gives JSON its `images`.
void reportLoading(const LoadGraph &graph, const ReportOptions &options, Report &report);

/// Where the loader finds a DLL and what is wrong with it, in a few words.
std::string describeUse(const LoadedImage &image, const DllUse &use);

/// The data of page.html. `facts` are those of the one image, if one was audited.
llvm::json::Object pageOf(StringRef title, const AuditResult &result, const Facts &facts);

} // namespace defsmith
