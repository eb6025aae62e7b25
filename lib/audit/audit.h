// Checks a DLL's exports against whatever else is given: its import library, its export list, its
// objects, its consumers, its headers and an earlier release.

#pragma once

#include "audit/provenance.h"
#include "discover/project.h"
#include "model/resolution.h"

namespace defsmith {

/// What an audit learns of one export, besides any finding.
struct ExportFacts {
  /// See Subject::symbolOf.
  std::string symbol;
  bool isNeedless = false;
  bool isUsed = false;
  /// The baseline lacks it.
  bool isNew = false;
  bool isUndeclared = false;
};

struct Audit {
  ExportTable table;
  /// In the order of `table`.
  std::vector<ExportFacts> facts;
  bool isDll = true;
  Runtime runtime;
  bool hasImports = false;
  Provenance provenance;
  /// The one that the DLL was compared with; empty if none.
  std::string importLibrary;
  bool hasConsumers = false;
  /// The file of an earlier release that the DLL was compared with; empty if none.
  std::string baseline;
  /// What the consumers need, and no export would cure.
  std::vector<Resolution> unlinkableSymbols;
};

/// `baseline` is the DLL, import library, list or folder of an earlier release; empty for none. The
/// image and the import library are moved out of `audited`.
Expected<Audit> auditImage(AuditedProject &audited, StringRef baseline, Diagnostics &diagnostics);

} // namespace defsmith
