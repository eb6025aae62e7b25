// The public ids of findings, severities and verdicts. Each has a page in docs/diagnostics.

#include "report/report.h"

namespace defsmith {

ArrayRef<FindingType> findingTypes() {
  using enum FindingId;
  static constexpr FindingType types[] = {
      {FrameworkDependency, "framework-dependency", Severity::Error,
       "TensorFlow's DLL is set to import the code that its export list names."},
      {MachineMismatch, "machine-mismatch", Severity::Error,
       "The two sides are built for different machines."},
      {RuntimeMismatch, "runtime-mismatch", Severity::Error,
       "The two sides are built against different runtimes."},
      {DamagedImage, "damaged-image", Severity::Error, "A DLL or a program cannot be read."},
      {MissingDll, "missing-dll", Severity::Error,
       "A program or a DLL imports a DLL that the loader will not find."},
      {DebugRuntime, "debug-runtime", Severity::Error,
       "A program or a DLL needs the Debug runtime, which only Visual Studio installs."},
      {MissingInput, "missing-input", Severity::Error,
       "A link names a file that is absent or out of date."},
      {NoImportLibrary, "no-import-library", Severity::Error,
       "A link needs the import library of a DLL that has none."},
      {LockedFile, "locked-file", Severity::Error, "A linker could not write its output."},
      {UnwiredList, "unwired-list", Severity::Error,
       "The build does not link with an export list."},
      {DuplicateSymbol, "duplicate-symbol", Severity::Error,
       "Two objects of a link define one name."},
      {RefusedImport, "refused-import", Severity::Error,
       "An option of a link forbids one of its imports."},
      {UnexplainedFailure, "unexplained-failure", Severity::Error,
       "A log has errors that the build's files do not account for."},
      {WeakDefinition, "weak-definition", Severity::Warning,
       "An entry names a weak definition, which lld-link misnames in the import library."},
      {RelinkFailed, "relink-failed", Severity::Error,
       "The link failed, or its result was not what was asked for."},
      {UnlinkableMember, "unlinkable-member", Severity::Warning,
       "An entry brings in an archive member that may fail the DLL's link."},
      {UnlinkedInitialiser, "unlinked-initialiser", Severity::Warning,
       "A relink left out an archive member that has code to run at start-up."},
      {ExportLimit, "export-limit", Severity::Warning,
       "The DLL is near or past the limit on exports."},
      {StaleEntry, "stale-entry", Severity::Error, "An entry names what nothing defines."},
      {DataAsCode, "data-as-code", Severity::Error,
       "A variable is listed or imported without DATA."},
      {CodeAsData, "code-as-data", Severity::Error, "A function is tagged DATA."},
      {ImplibDrift, "implib-drift", Severity::Error,
       "The import library, the export list and the DLL disagree."},
      {MissingImport, "missing-import", Severity::Error,
       "A consumer imports what the DLL does not export."},
      {RemovedExport, "removed-export", Severity::Error,
       "An export is gone, or has changed in kind or ordinal, since the baseline."},
      {NotExported, "not-exported", Severity::Error,
       "A header declares what the DLL does not export."},
      {IncompleteLog, "incomplete-log", Severity::Error,
       "A log leaves some unresolved symbols out."},
      {UnmatchedPattern, "unmatched-pattern", Severity::Warning,
       "A pattern that narrows a generated list, or accepts a finding, matches nothing."},
      {PatchRejected, "patch-rejected", Severity::Error,
       "The code would not compile with the patch."},
      {UnparsedHeader, "unparsed-header", Severity::Warning, "Clang cannot parse a header."},
      {UnmangledDeclaration, "unmangled-declaration", Severity::Error,
       "Clang cannot work out the symbol of a declaration."},
      {UnappliedFlag, "unapplied-flag", Severity::Warning,
       "Headers were read without some of the flags of a compilation database."},
      {HeaderLeftOut, "header-left-out", Severity::Note,
       "A header includes another of the library's, which was not given."},
      {Unpatched, "unpatched", Severity::Error, "The export macro cannot be put on a declaration."},
      {MangledDifferently, "mangled-differently", Severity::Warning,
       "Clang mangles a declaration differently from the objects."},
      {GeneratedHeader, "generated-header", Severity::Warning,
       "A patched header is generated, so the next build may undo the patch."},
      {DuplicatedState, "duplicated-state", Severity::Warning,
       "Two modules of one process each have their own copy of a variable."},
      {ShouldNotExport, "should-not-export", Severity::Warning,
       "A name is exported that no consumer should import."},
      {UndeclaredExport, "undeclared-export", Severity::Warning,
       "The DLL exports what no header declares."},
      {UnreadableMember, "unreadable-member", Severity::Warning, "A file was read only in part."},
      {UnevaluatedSetting, "unevaluated-setting", Severity::Warning,
       "A part of a Visual Studio project that bears on its link could not be evaluated."},
      {Redistributable, "redistributable", Severity::Note,
       "A program or a DLL needs a package that Windows does not include."},
  };
  return types;
}

const FindingType &typeOf(FindingId id) {
  return *llvm::find_if(findingTypes(), [id](const FindingType &type) { return type.id == id; });
}

Expected<FindingId> findingNamed(StringRef name) {
  std::vector<std::string> names;
  for (const FindingType &type : findingTypes()) {
    if (type.name == name)
      return type.id;
    names.push_back(type.name.str());
  }
  return fail("'{}' is not the id of a finding.{}", name, didYouMean(name, names));
}

StringRef verdictId(Verdict verdict) {
  // In the order of the enumeration.
  constexpr llvm::StringLiteral ids[verdictCount] = {
      "wrong-runtime",    "entry-point",    "mismatch",    "needs-dllimport", "not-linked",
      "not-on-link-line", "other-dll",      "ambiguous",   "static-import",   "needless-import",
      "not-instantiated", "not-exportable", "not-offered", "undefined",       "unverified",
      "foreign",          "exported",       "add-export"};
  return ids[static_cast<size_t>(verdict)];
}

StringRef severityName(Severity severity) {
  constexpr llvm::StringLiteral names[] = {"note", "warning", "error"};
  return names[static_cast<size_t>(severity)];
}

} // namespace defsmith
