#include "report/wording.h"

namespace defsmith {
namespace {

constexpr size_t contextBefore = 72;
constexpr size_t contextAfter = 40;
constexpr size_t longestDifference = 80;

bool isInsideWord(StringRef text, size_t at) {
  auto isWordCharacter = [](char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); };
  return at > 0 && at < text.size() && isWordCharacter(text[at - 1]) && isWordCharacter(text[at]);
}

std::string shortened(StringRef text, size_t limit) {
  return text.size() <= limit ? text.str() : text.take_front(limit).str() + "...";
}

} // namespace

Difference markDifference(StringRef wanted, StringRef defined) {
  size_t shorter = std::min(wanted.size(), defined.size());
  size_t prefix = 0;
  while (prefix < shorter && wanted[prefix] == defined[prefix])
    ++prefix;
  while (isInsideWord(wanted, prefix) || isInsideWord(defined, prefix))
    --prefix;
  size_t suffix = 0;
  while (prefix + suffix < shorter &&
         wanted.drop_back(suffix).back() == defined.drop_back(suffix).back())
    ++suffix;
  while (suffix > 0 && (isInsideWord(wanted, wanted.size() - suffix) ||
                        isInsideWord(defined, defined.size() - suffix)))
    --suffix;

  StringRef common = wanted.take_front(prefix);
  std::string before =
      (prefix > contextBefore ? "..." : "") + common.take_back(contextBefore).str();
  auto show = [&](StringRef text) {
    StringRef middle = text.drop_front(prefix).drop_back(suffix);
    return before + shortened(middle, longestDifference) +
           (middle.size() > longestDifference ? ""
                                              : shortened(text.take_back(suffix), contextAfter));
  };
  size_t width = std::min(defined.size() - prefix - suffix, longestDifference);
  return {show(wanted), show(defined),
          std::string(before.size(), ' ') + std::string(std::max<size_t>(width, 1), '^')};
}

} // namespace defsmith
