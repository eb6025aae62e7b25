// The options of a link that decide which symbols it needs.

#pragma once

#include "binary/directives.h"
#include "symbol/machine.h"

namespace defsmith {

/// A command line can say all that an object's directives can, and the rest of this.
struct LinkOptions : Directives {
  bool isDll = false;
  bool hasEntryPoint = false;
  bool ignoresDefaultLibraries = false;
  bool forcesUnresolved = false;
  bool forcesDuplicates = false;
  /// /WX makes an error of the warning LNK4217.
  bool refusesLocalImports = false;
  std::vector<std::string> delayedDlls;
};

/// The exports get their names as objects spell them.
LinkOptions readLinkOptions(ArrayRef<std::string> arguments, Machine machine);

/// Whether the linker defines the name by itself, as it does `__ImageBase`.
bool isLinkerDefined(StringRef name, Machine machine);

/// `f` for `?f@@YAXXZ`, `_f@8` and the like, which a linker takes for an export or an entry point
/// `f` that nothing defines. Empty for any other name.
StringRef undecoratedFunction(StringRef name, Machine machine);

} // namespace defsmith
