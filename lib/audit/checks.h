// The checks of an audit. Each compares the DLL with one other thing.

#pragma once

#include "audit/audit.h"
#include "audit/export_twins.h"
#include "audit/subject.h"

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

  ExportFacts &factsOf(const Export &exported) { return audit.facts[subject.positionOf(exported)]; }
  void add(Finding finding) { diagnostics.add(std::move(finding)); }
};

/// Needless exports, and the limit.
void checkExports(Context &context);

Error checkLibrary(Context &context, const Module &dll);
void checkListAgainstDll(Context &context);
void checkImportLibrary(Context &context);
Error checkBaseline(Context &context, StringRef path);

void checkLinkedConsumers(Context &context, ArrayRef<Module> programs);

/// `needs` are the verdicts on what the consumers' objects need.
void checkCompiledConsumers(Context &context, const Dependency &use, std::vector<Resolution> needs);

void checkDeclarations(Context &context, const ParsedHeaders &parsed);

/// Goes over the findings on entries: drops those on what generators do on purpose, and gives other
/// advice where `fix` would not make the repair.
void reviewEntryFindings(Context &context);

} // namespace defsmith
