#include "support/error.h"

namespace defsmith {

Error makeError(const std::string &message) {
  return llvm::make_error<llvm::StringError>(message, llvm::inconvertibleErrorCode());
}

Error inFile(StringRef file, Error error) {
  if (!error || file.empty())
    return error;
  return fail("{}: {}", file, llvm::toString(std::move(error)));
}

} // namespace defsmith
