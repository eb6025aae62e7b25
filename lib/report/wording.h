// Turning messages, references and pairs of declarations into text.

#pragma once

#include "model/message.h"

namespace defsmith {

/// Both parts are fmt's format strings over a message's arguments. A count is written as `{:,}` for
/// "65,532" or as `{:export}` for "2 exports". A list shows its first three items, or five with
/// `{:5}`.
struct Wording {
  Msg id;
  const char *text;
  /// The next step.
  const char *advice = "";
};

/// One for each Msg, in its order.
ArrayRef<Wording> wordings();

std::string textOf(const Message &message);
std::string adviceOf(const Message &message);

/// The distinct objects among some references, sorted.
std::vector<std::string> referrersOf(ArrayRef<Reference> references);

/// Two declarations, cut down to the part where they differ, and a line of carets under that part.
struct Difference {
  std::string wanted;
  std::string defined;
  std::string marks;
};

Difference markDifference(StringRef wanted, StringRef defined);

} // namespace defsmith
