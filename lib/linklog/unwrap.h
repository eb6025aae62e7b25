// Putting together the lines that a console or a mail program broke. A log does not say that it was
// wrapped, so a break is mended only on evidence: a quote or a bracket is left open, or the line is
// as wide as the others that run on.

#pragma once

#include "linklog/log_text.h"

namespace defsmith::linklog {

struct Line {
  std::string text;
  /// Of its first piece, from 1.
  unsigned number = 0;
};

/// The lines that hold a linker's message, each made whole.
std::vector<Line> unwrapLines(const LogLines &log);

} // namespace defsmith::linklog
