// A finding is a fault of a file, or of two builds taken together, rather than of one symbol.

#pragma once

#include "model/message.h"

namespace defsmith {

/// In the order of a report: first the faults that explain others.
enum class FindingId {
  FrameworkDependency,
  MachineMismatch,
  RuntimeMismatch,
  DamagedImage,
  MissingDll,
  DebugRuntime,
  MissingInput,
  NoImportLibrary,
  LockedFile,
  UnwiredList,
  DuplicateSymbol,
  RefusedImport,
  UnexplainedFailure,
  WeakDefinition,
  RelinkFailed,
  UnlinkableMember,
  UnlinkedInitialiser,
  ExportLimit,
  StaleEntry,
  DataAsCode,
  CodeAsData,
  ImplibDrift,
  MissingImport,
  RemovedExport,
  NotExported,
  IncompleteLog,
  UnmatchedPattern,
  PatchRejected,
  UnparsedHeader,
  UnmangledDeclaration,
  UnappliedFlag,
  HeaderLeftOut,
  Unpatched,
  MangledDifferently,
  GeneratedHeader,
  DuplicatedState,
  ShouldNotExport,
  UndeclaredExport,
  UnreadableMember,
  UnevaluatedSetting,
  Redistributable,
};

enum class Severity { Note, Warning, Error };

struct Finding {
  FindingId id;
  Message message;
  /// Further sentences. The advice is that of the last message that has any.
  std::vector<Message> more;
  /// A mangled name, if the fault is one symbol's.
  std::string symbol;
  std::string file;
  unsigned line = 0;
  /// Mangled names: the twins of a stale or removed name.
  std::vector<std::string> candidates;
  /// What a repair of the list does about it, if that can mend it.
  std::optional<Message> repair;
  /// Another tool's own words.
  std::string quote;
  /// Absent for the usual severity of `id`.
  std::optional<Severity> severity;
  /// The cause that it gives is not proved.
  bool isLikely = false;
  /// In an audit: the file name of the DLL that it is about, and the export as that DLL spells it.
  std::string module;
  std::string exportName;
  /// Further files that have the same fault as `file`.
  std::vector<std::string> otherFiles;
  /// The images through which the loader comes to the fault, and last the DLL that is at fault.
  std::vector<std::string> chain;
};

/// What a step has to say besides its result.
struct Diagnostics {
  std::vector<Finding> findings;
  /// These call for no action.
  std::vector<Message> notes;

  void add(Finding finding) { findings.push_back(std::move(finding)); }

  template <typename... Facts>
  void note(Msg id, const Facts &...facts) {
    notes.emplace_back(id, facts...);
  }
};

} // namespace defsmith
