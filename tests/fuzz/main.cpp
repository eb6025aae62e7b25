// One program for all targets, because linking is slow: `fuzz --target=logs CORPUS`. libFuzzer
// ignores options that start with two dashes.

#include "fuzz/targets.h"

#include <cstdio>
#include <cstdlib>

namespace defsmith::fuzz {
namespace {

struct Target {
  StringRef name;
  void (*run)(StringRef bytes);
};

constexpr Target targets[] = {{"lists", exportLists},
                              {"version-scripts", versionScripts},
                              {"logs", logs},
                              {"names", names},
                              {"arguments", argumentFiles},
                              {"actions", bazelActions},
                              {"objects", objects},
                              {"ltcg", ltcgSections},
                              {"projects", projects},
                              {"archives", archives},
                              {"images", images}};

// libFuzzer's callback takes no context.
const Target *chosen = nullptr;

void choose(ArrayRef<char *> arguments) {
  for (StringRef argument : arguments)
    for (const Target &target : targets)
      if (argument == "--target=" + target.name.str())
        chosen = &target;
  if (chosen)
    return;
  for (const Target &target : targets)
    fmt::print(stderr, "usage: fuzz --target={} [OPTIONS] CORPUS\n", target.name);
  std::exit(2);
}

} // namespace

void require(bool holds, StringRef promise) {
  if (holds)
    return;
  fmt::print(stderr, "ERROR: broken promise: {}\n", promise);
  std::abort();
}

void touch(StringRef bytes) { require(bytes.str() == bytes, "a view stays as it is"); }

} // namespace defsmith::fuzz

extern "C" int LLVMFuzzerInitialize(int *count, char ***arguments) {
  defsmith::fuzz::choose({*arguments, static_cast<size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  defsmith::fuzz::chosen->run({reinterpret_cast<const char *>(data), size});
  return 0;
}
