#pragma once

#include "load/load_graph.h"
#include "model/finding.h"

namespace defsmith {

/// Adds a finding for each fault in the graph, with its cause where the files around it show one.
/// A fault is an error if a given file cannot load for it, and else a warning. No advice takes a
/// file from `baseline`, which may be empty.
void reportLoadFaults(LoadGraph &graph, StringRef baseline, Diagnostics &diagnostics);

/// For a file that has no image.
Finding damagedImage(const ImageFile &file);

/// Without the file that imports it.
Finding missingImport(const ImportRef &import, StringRef dll, Machine machine);

} // namespace defsmith
