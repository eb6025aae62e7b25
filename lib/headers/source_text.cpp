#include "headers/source_text.h"

#include "headers/header_set.h"
#include "headers/source_scan.h"
#include "support/read_file.h"

namespace defsmith::headers {

std::string readSourceText(StringRef path) {
  auto textOf = [](StringRef file) {
    return llvm::expectedToOptional(readTextFile(file)).value_or(Text()).content;
  };
  std::string own = textOf(path);
  std::string whole = own;
  for (StringRef line : splitLines(own))
    if (StringRef name = line.split("#include \"").second.split('"').first;
        isSourceOrHeader(name) && !isHeaderName(name))
      whole += textOf(joinPath(parentOf(path), name));
  return whole;
}

} // namespace defsmith::headers
