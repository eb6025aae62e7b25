// How a new entry can harm the DLL's link. Above all, it makes the link take in the archive member
// that defines it, and a member that nothing used before may not be fit to link.

#pragma once

#include "link/object_set.h"
#include "model/finding.h"

namespace defsmith {

/// Warns of each member that only `entries` bring in, and that needs what no input has, or defines
/// what another object does. Does nothing unless the whole link is known. The entries are spelled
/// as in objects. `howToDrop` is the phrase that says how to take one out of the list.
Error checkNewMembers(const Module &dll, ArrayRef<std::string> entries, Msg howToDrop,
                      Diagnostics &diagnostics);

/// Warns that the DLL's list has these weak definitions, if there are any. See weakNameOfBody.
void reportWeakEntries(const Module &dll, ArrayRef<std::string> names, Diagnostics &diagnostics);

} // namespace defsmith
