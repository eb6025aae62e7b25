// Which of a library's names go in a generated list. Each name meets one rule, which keeps it or
// drops it. Nothing here reads or writes a file.

#pragma once

#include "generate/name_filter.h"
#include "symbol/kind.h"

namespace defsmith {

/// What goes in a generated list, besides what consumers, logs and headers need.
struct SelectionOptions {
  bool all = false;
  bool keepInline = false;
  /// Wildcards on the qualified name.
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  std::vector<std::string> versionScripts;
};

enum class Rule {
  // These keep a name.
  Consumer,
  Header,
  Strong,
  Weak,
  Vftable,
  SelectAny,
  AskedFor,
  Instantiation,
  KeepInline,
  Opaque,
  Pinned,
  // These drop it.
  Dllexport,
  NotExportable,
  NeverUseful,
  Runtime,
  InlineCopy,
  NotNeeded,
  NotIncluded,
  Excluded,
  VersionScript,
  NotDefined,
};

inline bool keeps(Rule rule) { return rule < Rule::Dllexport; }

/// One name that the library defines, and what is known of its use.
struct Candidate {
  StringRef name;
  SymbolKind kind = SymbolKind::Unknown;
  Linkage linkage = Linkage::Strong;
  /// The position, among the library's files, of the first that defines it.
  uint32_t file = 0;
  /// Only opaque objects define it, so its linkage is unknown and its kind comes from the mangling.
  bool isOpaque = false;
  bool isWeakExternal = false;
  /// One of the library's objects uses it without defining it.
  bool isAskedFor = false;
  /// It is, or may be, an explicit instantiation.
  bool isInstantiated = false;
  bool isNeededByConsumer = false;
  bool isNeededByHeader = false;
  /// An /EXPORT that is sure to be in the link names it.
  bool isDllexport = false;
  /// The list has it with an ordinal, PRIVATE or EXPORTAS, which only a person writes.
  bool isPinned = false;
};

struct Choice {
  Rule rule = Rule::NotDefined;
  /// Set only for a name that got as far as the filter.
  FilterResult filter;
};

/// The rule that keeps an inline definition even if nothing asks for it. Does not demangle.
std::optional<Rule> ruleKeepingUnasked(StringRef name, SymbolKind kind, Machine machine);

Choice choose(const Candidate &candidate, const SelectionOptions &options, const NameFilter &filter,
              Machine machine);

/// Why the rule NeverUseful drops a name, as a noun such as "string literal"; else empty.
StringRef whyUseless(StringRef name, Machine machine);

} // namespace defsmith
