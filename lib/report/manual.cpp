#include "report/manual.h"

#include "support/text.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

constexpr unsigned char manualBytes[] = {
#include "manual_text.inc"
};

struct Page {
  StringRef topic;
  StringRef text;
  bool isOnDiagnostic = false;
};

StringRef topicOf(StringRef path) {
  return llvm::sys::path::stem(path.split('#').first, llvm::sys::path::Style::posix);
}

std::vector<Page> allPages() {
  std::vector<Page> pages;
  for (StringRef record : llvm::split(llvm::toStringRef(ArrayRef(manualBytes)).drop_back(), '\f')) {
    auto [path, text] = record.split('\n');
    // The index of the ids is no topic: `explain` lists those itself.
    if (topicOf(path) != "README")
      pages.push_back({topicOf(path), text, path.starts_with("diagnostics/")});
  }
  return pages;
}

// Leaves the words of each link, and adds the page that it leads to to `linked`.
std::string withoutLinks(StringRef prose, std::set<StringRef> &linked) {
  std::string text;
  for (size_t middle = 0; (middle = prose.find("](")) != StringRef::npos;) {
    auto [before, words] = prose.take_front(middle).rsplit('[');
    text += (before + words).str();
    StringRef target;
    std::tie(target, prose) = prose.drop_front(middle + 2).split(')');
    linked.insert(topicOf(target));
  }
  return text + prose.str();
}

std::string forTerminal(const Page &page, ArrayRef<Page> pages) {
  std::string text;
  std::set<StringRef> linked;
  bool isCode = false;
  for (StringRef part : llvm::split(page.text, "\n```")) {
    if (isCode) {
      // The first line names the language.
      for (StringRef line : llvm::drop_begin(llvm::split(part, '\n')))
        text += line.empty() ? "\n" : "\n    " + line.str();
    } else {
      text += withoutLinks(part, linked);
    }
    isCode = !isCode;
  }
  std::vector<StringRef> related;
  for (const Page &other : pages)
    if (linked.contains(other.topic) && other.topic != page.topic)
      related.push_back(other.topic);
  if (!related.empty())
    text += fmt::format("\nFor more, run `defsmith explain` with one of: {}.\n",
                        llvm::join(related, ", "));
  return text;
}

// The title of a page on a diagnostic is only its id.
std::string rowOf(const Page &page) {
  StringRef title = page.text.split('\n').first.ltrim("# ");
  return page.isOnDiagnostic ? fmt::format("  {}\n", page.topic)
                             : fmt::format("  {:<16}{}\n", page.topic, title);
}

} // namespace

Expected<std::string> manualPage(StringRef topic) {
  std::vector<Page> pages = allPages();
  std::vector<std::string> topics;
  std::vector<const Page *> mentions;
  for (const Page &page : pages) {
    if (page.topic.equals_insensitive(topic))
      return forTerminal(page, pages);
    topics.push_back(page.topic.str());
    if (page.text.contains_insensitive(topic))
      mentions.push_back(&page);
  }
  if (mentions.empty())
    return fail("the manual has nothing on '{}'.{} `defsmith explain` lists its pages.", topic,
                didYouMean(topic, topics));
  if (mentions.size() == 1)
    return forTerminal(*mentions.front(), pages);
  std::ranges::stable_partition(mentions, [](const Page *page) { return !page->isOnDiagnostic; });
  std::string text = fmt::format("These pages mention {}. `defsmith explain NAME` prints one.\n\n",
                                 printable(topic));
  for (const Page *page : mentions)
    text += rowOf(*page);
  return text;
}

std::string listOfPages() {
  std::string guides;
  std::string ids;
  for (const Page &page : allPages())
    (page.isOnDiagnostic ? ids : guides) += rowOf(page);
  return fmt::format("`defsmith explain NAME` prints one of these.\n\nThe manual:\n{}\n"
                     "The ids in reports:\n{}",
                     guides, ids);
}

} // namespace defsmith
