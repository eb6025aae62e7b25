// DLLs that a program may import without shipping them, and others whose name says where they come
// from. This is what lets an audit run on a machine that has no Windows.

#pragma once

#include "support/error.h"

namespace defsmith {

enum class DllSource {
  Unknown,
  /// Part of Windows 10 and 11.
  Windows,
  /// A name such as api-ms-win-core-file-l1-1-0.dll, which the loader maps to a DLL of Windows.
  ApiSet,
  /// A separate package of Microsoft's, or a driver, puts it into the system's folder.
  Redistributable,
  /// It comes only with Visual Studio, whose licence does not let a product ship it.
  DebugRuntime,
  /// It lies beside GCC or Clang in a MinGW toolchain.
  MinGwRuntime,
};

struct DllOrigin {
  DllSource source = DllSource::Unknown;
  /// What installs a redistributable DLL, to follow "comes with".
  StringRef package;

  bool isWindows() const { return source == DllSource::Windows || source == DllSource::ApiSet; }
};

/// `name` is in lower case, with its extension.
DllOrigin originOfDll(StringRef name);

/// Whether it is a DLL of Windows that Microsoft lets a product ship a copy of.
bool mayBeShippedToo(StringRef name);

/// Whether Windows always takes its own copy, even if the program's folder has one: KnownDLLs.
bool isPinnedByWindows(StringRef name);

} // namespace defsmith
