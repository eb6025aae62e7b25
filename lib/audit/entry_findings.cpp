// The other checks judge each entry by itself. Whether its fault is one, and who can mend it, also
// depends on where the list comes from.

#include "audit/checks.h"
#include "buildtree/bazel_link.h"
#include "diagnose/list_check.h"
#include "symbol/demangle.h"
#include "tensorflow/checkout.h"

namespace defsmith {
namespace {

// A vftable or a vbtable. A consumer that does read one directly gets needs-dllimport.
bool isTableWithoutData(const Finding &finding) {
  StringRef name = finding.symbol;
  return finding.id == FindingId::DataAsCode &&
         (name.starts_with("??_7") || name.starts_with("??_8"));
}

void excuseTables(Diagnostics &diagnostics) {
  std::set<std::string> tables;
  for (const Finding &finding : llvm::make_filter_range(diagnostics.findings, isTableWithoutData))
    tables.insert(finding.symbol);
  std::erase_if(diagnostics.findings, isTableWithoutData);
  if (!tables.empty())
    diagnostics.note(Msg::TablesLackData, tables.size(), qualifiedName(*tables.begin()));
}

} // namespace

void reviewEntryFindings(Context &context) {
  const Subject &subject = context.subject;
  StringRef list = subject.list ? StringRef(subject.list->path) : "";
  std::string dll = fileNameOf(subject.path());
  // Without its list, a DLL of TensorFlow's is taken to have the stock one.
  bool isUpstream =
      list.empty() ? dll.starts_with("_pywrap_tensorflow_common") : tensorflow::isPywrapList(list);
  bool isGenerated = list.empty() ? dll == "tensorflow.dll" || dll == "tensorflow_cc.dll"
                                  : isBazelOutput(list) || list.ends_with("filtered_def_file.def");
  // In a list of the user's own the tag is missing by mistake, and --repair adds it.
  if (list.empty() || isUpstream || isGenerated)
    excuseTables(context.diagnostics);
  for (Finding &finding : context.diagnostics.findings) {
    bool isOfKind = finding.id == FindingId::DataAsCode || finding.id == FindingId::CodeAsData;
    if (isUpstream && (isOfKind || (finding.repair && finding.id != FindingId::StaleEntry)))
      finding.more.emplace_back(Msg::ListIsTensorFlows);
    else if (isGenerated && (isOfKind || finding.repair))
      finding.more.push_back(adviceOnGeneratedList(finding));
  }
}

} // namespace defsmith
