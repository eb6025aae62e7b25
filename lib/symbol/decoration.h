// One symbol has several spellings: in the object that defines it, in an object that imports it, in
// an export list and in a DLL's export table. defsmith's `name` is always the first, without
// ARM64EC's mark. This file converts between that and the others.

#pragma once

#include "symbol/machine.h"

namespace defsmith {

/// Removes `__imp_` from `name`, and says whether it was there.
bool consumeImportPrefix(StringRef &name);

inline bool isMsvcMangled(StringRef name) { return name.starts_with("?"); }

/// The mangling of GCC and MinGW, with or without x86's underscore.
inline bool isItaniumMangled(StringRef name) {
  return name.starts_with("_Z") || name.starts_with("__Z");
}

/// ARM64EC marks a native C function with a leading `#` and a C++ one with `$$h`.
bool hasArm64ECMark(StringRef name);
std::string withoutArm64ECMark(StringRef name);

/// Clang writes a weak definition `f` as a second name for `.weak.f.default.<another symbol>`, and
/// lld-link 22 puts that long name in the import library. Gives `f` for it, and else nothing.
inline StringRef weakNameOfBody(StringRef name) {
  return name.consume_front(".weak.") ? name.split(".default").first : "";
}

enum class CConvention { Cdecl, Stdcall, Fastcall, Vectorcall };

struct CName {
  StringRef identifier;
  CConvention convention = CConvention::Cdecl;
};

/// Takes apart `_f`, `_f@8`, `@f@8` or `f@@8`. Only x86 adds the underscore.
CName splitCName(StringRef name, Machine machine);

/// How an export list must spell `name`. Decorated x86 names stand as they are, which is also how
/// dllexport exports them.
StringRef listSpelling(StringRef name, Machine machine);

/// The name that a linker first looks for, given an entry's spelling.
std::string objectSpelling(StringRef entry, Machine machine);

/// Every spelling under which a list or a DLL can offer `name`, with listSpelling first.
llvm::SmallVector<StringRef, 3> exportSpellings(StringRef name, Machine machine);

} // namespace defsmith
