// Editing a BUILD file so that every byte outside the change stays as it was.

#pragma once

#include "buildtree/build_file.h"
#include "support/text.h"

namespace defsmith {

/// Changes to one content, placed by views of it. New text is written with "\n".
class Splicer {
public:
  explicit Splicer(StringRef content) : content(content), lineEnd(lineEndOf(content)) {}

  void replace(StringRef old, StringRef text) {
    llvm::SmallVector<StringRef> lines;
    text.split(lines, '\n');
    for (StringRef &line : lines)
      line.consume_back("\r");
    splices.emplace_back(old, llvm::join(lines, lineEnd));
  }
  void insertBefore(StringRef place, StringRef text) { replace(place.take_front(0), text); }
  void insertAfter(StringRef place, StringRef text) { replace({place.end(), 0}, text); }

  /// The white space before `place`, if that starts its line.
  std::optional<StringRef> indentOf(StringRef place) const {
    StringRef before = content.take_front(place.data() - content.data());
    StringRef rest = before.rtrim(" \t");
    return rest.ends_with("\n") ? std::optional(before.substr(rest.size())) : std::nullopt;
  }

  /// Puts `item` in front of a list's element or a rule's attribute, in the same layout.
  void insertItemBefore(StringRef next, StringRef item) {
    std::optional<StringRef> indent = indentOf(next);
    insertBefore(next, fmt::format("{},{}", item, indent ? "\n" + indent->str() : " "));
  }

  std::string result() {
    llvm::stable_sort(splices, [](auto &a, auto &b) { return a.first.data() < b.first.data(); });
    std::string text;
    const char *copied = content.begin();
    for (const auto &[old, added] : splices) {
      text.append(copied, old.begin()).append(added);
      copied = old.end();
    }
    return text.append(copied, content.end());
  }

private:
  StringRef content;
  StringRef lineEnd;
  std::vector<std::pair<StringRef, std::string>> splices;
};

inline void addAttribute(Splicer &splicer, const BuildRule &rule, StringRef name, StringRef value) {
  const BuildAttribute &last = rule.attributes.back();
  splicer.insertItemBefore(last.name.empty() ? last.value.front().text : last.name,
                           fmt::format("{} = {}", name, value));
}

} // namespace defsmith
