// The linker options that a compiler leaves in an object's .drectve section.

#pragma once

#include "support/error.h"

namespace defsmith {

struct ExportDirective {
  /// In the object's spelling, unlike an entry of a list.
  std::string name;
  /// The symbol behind `name=target`; otherwise the same as `name`.
  std::string target;
  bool isData = false;
  bool isPrivate = false;
};

/// How the code was built, where two sides must agree.
struct Runtime {
  /// "/MD", "/MDd", "/MT" or "/MTd"; empty if unknown.
  std::string library;
  /// The value of _ITERATOR_DEBUG_LEVEL; empty if unknown.
  std::string iteratorDebugLevel;
  /// Whether linkers refuse to mix it with another. They only warn about code that does not use
  /// the C++ library.
  bool isEnforced = false;
};

struct Directives {
  std::vector<ExportDirective> exports;
  std::vector<std::string> includes;
  /// From /DEFAULTLIB, as written.
  std::vector<std::string> libraries;
  /// From /NODEFAULTLIB with a name.
  std::vector<std::string> ignoredLibraries;
  /// From /FAILIFMISMATCH: each key with its value.
  std::vector<std::pair<std::string, std::string>> mismatchKeys;
  /// Empty if not given. The entry point is spelled as in an export list.
  std::string entry;
  std::string subsystem;
  /// Each name with the one that stands in for it when it is undefined.
  std::vector<std::pair<std::string, std::string>> alternateNames;
  Runtime runtime;
  /// In a /GL object, the path of the c2.dll that is to finish compiling it.
  std::string compiler;
};

/// `14.44.35207` for a path below `VC\Tools\MSVC\14.44.35207`; empty for any other.
StringRef toolsetVersionIn(StringRef path);

void addDirectives(StringRef text, Directives &directives);

/// Takes one option, without its quotes. Options of other kinds are ignored.
void addDirective(StringRef option, Directives &directives);

} // namespace defsmith
