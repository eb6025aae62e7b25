// From a selection to the change that makes a list hold it. Plain entries are the generator's to
// add and remove; all else in the file is the user's.

#pragma once

#include "generate/selection.h"
#include "model/finding.h"

namespace defsmith {

struct Regeneration {
  ListEdit edit;
  /// The entries of the list after the edit.
  size_t entries = 0;
  /// Every name that the DLL will export, by the list or by dllexport, as a list would spell it.
  std::vector<StringRef> exports;
  /// How many of the entries stay only because something could not be read.
  size_t spared = 0;
};

/// Adds to `diagnostics` the faults of the entries that stay, and the ordinals that are lost.
/// `isPartial` says that the selection may lack names, so that no entry goes for want of a reason.
Expected<Regeneration> planRegeneration(const Dependency &use, const Selection &selection,
                                        bool isPartial, Diagnostics &diagnostics);

/// Warns of the listed names that may fail the DLL's link or be left out of its import library, and
/// of a list that is near or past the limit on exports.
Error checkRegeneration(const Module &dll, const Selection &selection, const Regeneration &list,
                        Diagnostics &diagnostics);

} // namespace defsmith
