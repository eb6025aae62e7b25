// The other checks judge each entry by itself. Whether its fault is one, and who can mend it, also
// depends on where the list comes from and on who uses the export.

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

// Without a list, one dllexport stands for all the members of a class.
void keepImportedClasses(Context &context) {
  auto classOfSymbol = [&](StringRef symbol) {
    std::optional<Shape> shape = shapeOfName(symbol, context.subject.machine());
    return shape ? classOf(*shape) : "";
  };
  std::optional<std::set<std::string>> used;
  for (Finding &finding : context.diagnostics.findings) {
    if (finding.more.empty() || finding.more.back().id != Msg::RemoveExport)
      continue;
    if (!used) {
      used.emplace();
      for (const ExportFacts &facts : context.audit.facts)
        if (facts.isUsed)
          used->insert(classOfSymbol(facts.symbol));
      used->erase("");
    }
    if (!used->contains(classOfSymbol(finding.symbol)))
      continue;
    finding.more.emplace_back(Msg::KeepUsedClass);
    finding.severity = Severity::Note;
  }
}

// The usual cure of these findings takes the export away, and a consumer would then not load.
void keepWhatIsImported(Context &context, Finding &finding) {
  if (!llvm::is_contained(
          {FindingId::ShouldNotExport, FindingId::UndeclaredExport, FindingId::StaleEntry},
          finding.id))
    return;
  const Export *exported = context.subject.serving(finding.symbol);
  if (exported ? !context.factsOf(*exported).isUsed
               : !context.neededSymbols.contains(finding.symbol))
    return;
  finding.more.emplace_back(finding.id == FindingId::StaleEntry        ? Msg::RestoreUsedExport
                            : finding.id == FindingId::ShouldNotExport ? Msg::KeepUsedExport
                                                                       : Msg::DeclareUsedExport);
  if (exported)
    context.factsOf(*exported).isNeedless = false;
  // Such as an instance of std::atomic, which a library exports for its own classes.
  if (finding.message.id == Msg::ExportsRuntimeName)
    finding.severity = Severity::Note;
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
    keepWhatIsImported(context, finding);
  }
  keepImportedClasses(context);
}

} // namespace defsmith
