// The passes that fill in a LinkLog from a log's lines.

#pragma once

#include "linklog/link_log.h"
#include "linklog/unwrap.h"

namespace defsmith::linklog {

/// Adds what each of link.exe's codes says to the log's symbols and faults.
void readMsvcErrors(ArrayRef<Line> lines, LinkLog &log);

/// lld-link's errors are never translated, but name C++ symbols only by their demangled text unless
/// the link had /demangle:no.
void readLldErrors(ArrayRef<Line> lines, LinkLog &log);

/// Adds what the lines around the errors say: hints, notes, projects and the machine. The symbols
/// must have been read.
void readClues(const LogLines &text, LinkLog &log);

/// Records that the linker found no main function, which it reports without naming a symbol.
void addMissingMain(LinkLog &log, unsigned line);

/// Records an error that is about neither a missing symbol nor a fault.
void addOtherError(LinkLog &log, StringRef name, unsigned line);

/// The last step of reading a log, and of recovering its names: merges what the log repeats, then
/// sets `notes` and `incomplete`.
void summarize(LinkLog &log);

} // namespace defsmith::linklog
