#pragma once

#include "diagnose/demand.h"

namespace defsmith {

/// The symbols that a person means by `text`, among `needs`, the definitions and the exports. It
/// is a mangled name, a whole declaration, or a qualified name, which stands for each overload and
/// each template instance.
Expected<Demand> demandForQuery(const Dependency &use, StringRef text,
                                std::vector<NeededSymbol> needs, Diagnostics &diagnostics);

} // namespace defsmith
