// The error policy. What stops a command travels up as an llvm::Error that names the file and the
// cause; main prints it and exits 2. What a command can work around goes into its report instead.
// Nothing is written until every input has been read.

#pragma once

#include "support/common.h"

namespace defsmith {

Error makeError(const std::string &message);

template <typename... Args>
Error fail(fmt::format_string<Args...> format, Args &&...args) {
  return makeError(fmt::format(format, std::forward<Args>(args)...));
}

/// Puts `file`, if it is not empty, in front of the message. Success passes through.
Error inFile(StringRef file, Error error);

template <typename T>
Expected<T> inFile(StringRef file, Expected<T> result) {
  if (!result)
    return inFile(file, result.takeError());
  return result;
}

} // namespace defsmith

#define DEFSMITH_JOIN_TOKENS(a, b) a##b
#define DEFSMITH_JOIN(a, b) DEFSMITH_JOIN_TOKENS(a, b)

/// Returns from the calling function if `expression` is a failed llvm::Error.
#define TRY(expression)                                                                            \
  do {                                                                                             \
    if (llvm::Error tryError = (expression))                                                       \
      return tryError;                                                                             \
  } while (false)

/// Unwraps an llvm::Expected into `target`, which may be a declaration, or returns its error.
#define TRY_SET(target, ...)                                                                       \
  DEFSMITH_TRY_SET(DEFSMITH_JOIN(tryResult, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot stand in parentheses.
#define DEFSMITH_TRY_SET(result, target, ...)                                                      \
  auto result = (__VA_ARGS__);                                                                     \
  if (!result)                                                                                     \
    return result.takeError();                                                                     \
  target = std::move(*result)
// NOLINTEND(bugprone-macro-parentheses)
