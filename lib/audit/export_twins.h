// Finds, among some exports, the one that a missing name has turned into.

#pragma once

#include "model/finding.h"
#include "symbol/twin_index.h"

namespace defsmith {

struct NamedTwin {
  std::string name;
  Likeness likeness;
};

/// It demangles nothing until the first question, which a sound DLL never raises.
class ExportTwins {
public:
  ExportTwins(std::vector<std::string> symbols, Machine machine)
      : symbols(std::move(symbols)), machine(machine) {}

  /// The closest first. Other instances of a template are no twins.
  std::vector<NamedTwin> twinsOf(StringRef symbol);

  /// Whether some of the symbols are in this namespace, or have this C prefix.
  bool hasFamily(StringRef family);

  /// Names the closest twin of the finding's symbol in its message, and lists them all. Returns
  /// whether there is one.
  bool mentionTwins(Finding &finding);

private:
  TwinIndex &index();

  std::vector<std::string> symbols;
  Machine machine;
  std::optional<TwinIndex> builtIndex;
  llvm::StringSet<> families;
};

} // namespace defsmith
