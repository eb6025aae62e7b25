// A DLL's exports as one web page that needs no other file and no network.

#pragma once

#include "diagnose/export_limit.h"
#include "report/report.h"

namespace defsmith {

/// What the page shows besides a report's outcome, findings and notes.
struct Page {
  struct Fact {
    std::string label;
    std::string value;
  };

  struct Row {
    uint32_t ordinal = 0;
    std::string name;
    /// Empty for a name that is not mangled.
    std::string demangled;
    std::string kind;
    /// The name of its share.
    std::string group;
    std::string remarks;
  };

  std::string title;
  std::vector<Fact> facts;
  std::vector<Share> shares;
  std::vector<Row> rows;
};

std::string renderHtml(const Page &page, const Report &report);

} // namespace defsmith
