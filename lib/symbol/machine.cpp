#include "symbol/machine.h"

#include <llvm/BinaryFormat/COFF.h>

namespace defsmith {
namespace {

struct MachineNames {
  llvm::StringLiteral name;
  llvm::StringLiteral triple;
};

// In the order of the enumeration.
constexpr MachineNames names[] = {
    {"unknown", "x86_64-pc-windows-msvc"}, {"x86", "i686-pc-windows-msvc"},
    {"x64", "x86_64-pc-windows-msvc"},     {"ARM", "thumbv7-pc-windows-msvc"},
    {"ARM64", "aarch64-pc-windows-msvc"},  {"ARM64EC", "arm64ec-pc-windows-msvc"},
};

} // namespace

Machine machineFromCoff(uint16_t value) {
  switch (value) {
  case llvm::COFF::IMAGE_FILE_MACHINE_I386:
    return Machine::X86;
  case llvm::COFF::IMAGE_FILE_MACHINE_AMD64:
    return Machine::X64;
  case llvm::COFF::IMAGE_FILE_MACHINE_ARM:
  case llvm::COFF::IMAGE_FILE_MACHINE_THUMB:
  case llvm::COFF::IMAGE_FILE_MACHINE_ARMNT:
    return Machine::Arm;
  case llvm::COFF::IMAGE_FILE_MACHINE_ARM64:
    return Machine::Arm64;
  case llvm::COFF::IMAGE_FILE_MACHINE_ARM64EC:
  case llvm::COFF::IMAGE_FILE_MACHINE_ARM64X:
    return Machine::Arm64EC;
  default:
    return Machine::Unknown;
  }
}

StringRef machineName(Machine machine) { return names[static_cast<size_t>(machine)].name; }

Machine machineNamed(StringRef name) {
  const auto *found = llvm::find_if(
      names, [&](const MachineNames &known) { return name.equals_insensitive(known.name); });
  return found == std::end(names) ? Machine::Unknown : static_cast<Machine>(found - names);
}

StringRef targetTriple(Machine machine) { return names[static_cast<size_t>(machine)].triple; }

bool canLinkTogether(Machine first, Machine second) {
  auto family = [](Machine machine) {
    return machine == Machine::Arm64EC ? Machine::X64 : machine;
  };
  return first == Machine::Unknown || second == Machine::Unknown || family(first) == family(second);
}

} // namespace defsmith
