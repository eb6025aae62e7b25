// The readers behind readObject, one for each format.

#pragma once

#include "binary/object.h"
#include "symbol/export_table.h"

namespace defsmith {

Expected<Object> readCoffObject(StringRef bytes, ObjectParts parts);
Expected<Object> readBitcodeObject(StringRef bytes, ObjectParts parts);
Expected<Object> readLtcgObject(StringRef bytes);
Expected<Object> readShortImport(StringRef bytes);

/// What readShortImport would give for an export that has its `symbol`.
Object shortImportOf(const Export &entry);

} // namespace defsmith
