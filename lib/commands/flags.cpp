// flags: the settings with which a program compiles and links against TensorFlow's DLL.

#include "commands/commands.h"

namespace defsmith {

Expected<tensorflow::ConsumerSettings> flags(const FlagsRequest &request) {
  const BazelOptions &bazel = request.project.bazel;
  TRY_SET(tensorflow::Checkout checkout, tensorflow::openCheckout(request.project.tensorflow));
  return tensorflow::consumerSettingsOf(checkout, {bazel.target, bazel.configuration});
}

} // namespace defsmith
