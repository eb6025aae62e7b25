// The checks of an audit. Each compares the DLL with one other thing.

#pragma once

#include "audit/audit.h"
#include "audit/export_twins.h"
#include "audit/subject.h"
#include "link/export_file.h"

namespace defsmith {

/// What the checks share.
struct Context {
  Subject &subject;
  /// Of all the DLL's exports.
  ExportTwins twins;
  Audit &audit;
  Diagnostics &diagnostics;
  /// Exports that an /EXPORT option keeps out of the import library.
  llvm::DenseSet<const Export *> privateByOption;
  /// The lines of the list that have a finding already.
  llvm::DenseSet<unsigned> faultyLines;
  /// What the consumers need, whether or not the DLL exports it.
  llvm::StringSet<> neededSymbols;

  ExportFacts &factsOf(const Export &exported) { return audit.facts[subject.positionOf(exported)]; }
  void add(Finding finding) { diagnostics.add(std::move(finding)); }
};

/// Needless exports, and the limit.
void checkExports(Context &context);

Error checkLibrary(Context &context, const Module &dll);
void checkListAgainstDll(Context &context);
void checkImportLibrary(Context &context);

/// How many exports a comparison with a baseline could not settle, by the reason.
struct BaselineDoubts {
  size_t movedOrdinals = 0;
  size_t anonymous = 0;
  size_t undecorated = 0;
};

void checkBaseline(Context &context, ExportFile baseline, BaselineDoubts &doubts);
void noteBaselineDoubts(const BaselineDoubts &doubts, StringRef release, StringRef baseline,
                        Diagnostics &diagnostics);

/// An audit with no check but that of the baseline.
Audit compareWithBaseline(ExportTable dll, ExportFile baseline, BaselineDoubts &doubts,
                          Diagnostics &diagnostics);

void checkLinkedConsumers(Context &context, ArrayRef<Module> programs);

/// `needs` are the verdicts on what the consumers' objects need.
void checkCompiledConsumers(Context &context, const Dependency &use, std::vector<Resolution> needs);

void checkDeclarations(Context &context, const ParsedHeaders &parsed);

/// Goes over the findings on entries: drops those on what generators do on purpose, and gives other
/// advice where `fix` would not make the repair, or where a consumer needs what it would remove.
void reviewEntryFindings(Context &context);

} // namespace defsmith
