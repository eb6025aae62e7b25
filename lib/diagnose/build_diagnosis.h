// The diagnosis of a whole build. Model every link, send each unresolved symbol to the DLL that
// should export it, and model again with those exports, since each can bring in an archive member
// with needs of its own. When no round adds an entry, the variables that need dllimport get their
// marks, and what is still unresolved gets its cause.

#pragma once

#include "diagnose/variable_marks.h"
#include "model/finding.h"
#include "model/project.h"
#include "model/resolution.h"

namespace defsmith {

struct DiagnosedLink {
  /// With the files as they are, and with every module's `edit` made, its list wired in, and the
  /// variables marked.
  LinkStatus today = LinkStatus::Links;
  LinkStatus afterEdits = LinkStatus::Links;
  ListEdit edit;
  /// The faults of its list that `edit` mends.
  std::vector<Finding> repairs;
  /// With `edit`, which must then not be made.
  bool isPastExportLimit = false;
  /// It defines or reads a marked variable, so its objects will not do until they are compiled
  /// again.
  bool awaitsCompile = false;
  /// It is built apart, and its import library lacks a name that its list has already.
  bool awaitsRelink = false;
  /// The modules whose import libraries it takes.
  std::vector<size_t> providers;
  /// With the edits made.
  LinkOutcome outcome;
};

struct BuildDiagnosis {
  /// One for each module.
  std::vector<DiagnosedLink> links;
  /// Sorted by name. A name occurs again where another link may need another cure for it.
  std::vector<Resolution> symbols;
  VariableMarks marks;
  /// What the edits do besides their cure.
  Diagnostics sideEffects;
};

struct DiagnosisOptions {
  /// Also correct the entries that the lists have already.
  bool repairs = false;
  /// The macro for the variables; empty to choose one for each DLL.
  std::string macro;
  /// The variables whose marks have been written since the objects were compiled. With this, no
  /// others are marked.
  std::optional<std::map<VariableKey, bool>> marked;
};

Expected<BuildDiagnosis> diagnoseBuild(const Project &project, const DiagnosisOptions &options,
                                       Diagnostics &diagnostics);

} // namespace defsmith
