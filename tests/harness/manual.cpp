#include "harness/manual.h"

#include "support/read_file.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

namespace defsmith::test {
namespace {

std::string textOf(StringRef page) { return valueOf(readTextFile(page)).content; }

// GitHub names a heading in lower case, with dashes for spaces and without other punctuation.
bool hasHeading(StringRef page, StringRef anchor) {
  std::string text = textOf(page);
  return llvm::any_of(splitLines(text), [&](StringRef line) {
    std::string name = line.ltrim('#').trim().lower();
    std::ranges::replace(name, ' ', '-');
    std::erase_if(name, [](char c) { return !llvm::isAlnum(c) && c != '-' && c != '_'; });
    return line.starts_with("#") && name == anchor;
  });
}

} // namespace

Strings pagesIn(StringRef folder) {
  Strings found = valueOf(filesBelow(joinPath(folder, "docs")));
  llvm::erase_if(found, [](StringRef file) { return !file.ends_with(".md"); });
  return found + Strings{joinPath(folder, "README.md"), joinPath(folder, "CONTRIBUTING.md")};
}

Strings usageLinesOf(StringRef page) {
  Strings lines;
  std::string text = textOf(page);
  for (StringRef line : splitLines(text))
    if (line.starts_with("    defsmith "))
      lines.push_back(line.trim().str());
  return lines;
}

Strings argumentsOf(StringRef usageLine) {
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  llvm::SmallVector<StringRef> words;
  llvm::cl::TokenizeWindowsCommandLineNoCopy(usageLine, saver, words);
  Strings arguments(words.begin() + 1, words.end());
  std::ranges::replace(arguments, std::string("C:/src/tensorflow"), std::string("src"));
  return arguments;
}

Strings deadLinksIn(StringRef folder) {
  Strings dead;
  for (const std::string &page : pagesIn(folder)) {
    std::string text = textOf(page);
    for (StringRef rest : llvm::drop_begin(llvm::split(text, "]("))) {
      StringRef target = rest.split(')').first;
      auto [file, anchor] = target.split('#');
      std::string path = file.empty() ? page : joinPath(parentOf(page), file);
      if (!target.contains("://") &&
          (!pathExists(path) || (!anchor.empty() && !hasHeading(path, anchor))))
        dead.push_back(fmt::format("{}: {}", page, target));
    }
  }
  return dead;
}

} // namespace defsmith::test
