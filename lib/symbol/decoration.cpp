#include "symbol/decoration.h"

#include <llvm/IR/Mangler.h>

namespace defsmith {

bool consumeImportPrefix(StringRef &name) {
  // ARM64EC has a second import table, for calls that bypass the emulator.
  return name.consume_front("__imp_aux_") || name.consume_front("__imp_");
}

bool hasArm64ECMark(StringRef name) {
  return isMsvcMangled(name) ? name.contains("@$$h") : name.starts_with("#");
}

std::string withoutArm64ECMark(StringRef name) {
  if (!hasArm64ECMark(name))
    return name.str();
  return llvm::getArm64ECDemangledFunctionName(name).value_or(name.str());
}

CName splitCName(StringRef name, Machine machine) {
  auto [stem, argumentBytes] = name.rsplit('@');
  if (!argumentBytes.empty() && llvm::all_of(argumentBytes, llvm::isDigit)) {
    if (stem.consume_back("@"))
      return {stem, CConvention::Vectorcall};
    if (stem.consume_front("@"))
      return {stem, CConvention::Fastcall};
    stem.consume_front("_");
    return {stem, CConvention::Stdcall};
  }
  if (machine == Machine::X86)
    name.consume_front("_");
  return {name, CConvention::Cdecl};
}

StringRef listSpelling(StringRef name, Machine machine) {
  if (machine == Machine::X86 && !name.contains('@'))
    name.consume_front("_");
  return name;
}

std::string objectSpelling(StringRef entry, Machine machine) {
  bool isDecorated = isMsvcMangled(entry) || entry.contains('@');
  return machine == Machine::X86 && !isDecorated ? "_" + entry.str() : entry.str();
}

llvm::SmallVector<StringRef, 3> exportSpellings(StringRef name, Machine machine) {
  llvm::SmallVector<StringRef, 3> spellings{listSpelling(name, machine)};
  if (isMsvcMangled(name))
    return spellings;
  CName parts = splitCName(name, machine);
  if (parts.convention != CConvention::Cdecl)
    spellings.push_back(parts.identifier);
  // MinGW's lists and DLLs write stdcall without the underscore.
  if (parts.convention == CConvention::Stdcall && name.starts_with("_"))
    spellings.push_back(name.drop_front());
  return spellings;
}

} // namespace defsmith
