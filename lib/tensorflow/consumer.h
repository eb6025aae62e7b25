// What a program's own project needs, to use the DLL that Bazel has built in a checkout.

#pragma once

#include "tensorflow/checkout.h"

namespace defsmith::tensorflow {

/// The paths are absolute, and do not go through `bazel-bin`, which each build may point elsewhere.
struct ConsumerSettings {
  std::vector<std::string> includeFolders;
  /// `NAME` or `NAME=value`.
  std::vector<std::string> defines;
  /// 14 or 17.
  unsigned standard = 0;
  /// cl's /Zc options, without the slash.
  std::vector<std::string> options;
  /// "MD", "MDd", "MT" or "MTd".
  std::string runtime;
  std::string importLibrary;
  std::string dll;
  /// The name under which a program that links with `importLibrary` looks for the DLL.
  std::string runTimeName;
  std::vector<Message> notes;
};

/// Fails on an unknown layout, and if Bazel has not got as far as the DLL's link.
Expected<ConsumerSettings> consumerSettingsOf(const Checkout &checkout, const DllChoice &choice);

} // namespace defsmith::tensorflow
