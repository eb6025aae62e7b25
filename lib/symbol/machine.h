#pragma once

#include "support/error.h"

namespace defsmith {

enum class Machine : uint8_t { Unknown, X86, X64, Arm, Arm64, Arm64EC };

/// From the Machine field of a COFF header.
Machine machineFromCoff(uint16_t value);

/// "x64", "ARM64" and so on, which is also how the linkers' /MACHINE spells them.
StringRef machineName(Machine machine);

/// The reverse, in any letter case; unknown for any other name.
Machine machineNamed(StringRef name);

/// The MSVC target triple; x64's for an unknown machine.
StringRef targetTriple(Machine machine);

/// Whether one link can hold code for both. ARM64EC links with x64; an unknown machine with any.
bool canLinkTogether(Machine first, Machine second);

} // namespace defsmith
