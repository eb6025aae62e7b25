#include "model/message.h"

namespace defsmith {
namespace {

struct MessageError : llvm::ErrorInfo<MessageError> {
  explicit MessageError(Message message) : content(std::move(message)) {}

  void log(llvm::raw_ostream &out) const override {
    out << "message " << static_cast<int>(content.id);
  }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  static inline char ID = 0; // NOLINT(readability-identifier-naming): LLVM looks for this name.
  Message content;
};

} // namespace

Error makeError(Message message) { return llvm::make_error<MessageError>(std::move(message)); }

Message messageOf(Error error) {
  Message message;
  llvm::handleAllErrors(
      std::move(error), [&](const MessageError &typed) { message = typed.content; },
      [&](const llvm::ErrorInfoBase &other) { message = {Msg::Verbatim, other.message()}; });
  return message;
}

} // namespace defsmith
