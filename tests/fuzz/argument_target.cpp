// Argument files name other files, which the reader opens. So each input is read in a scratch
// folder, and one that could name anything outside that is passed over.

#include "buildtree/link_command.h"
#include "fuzz/targets.h"
#include "support/path.h"
#include "support/text.h"
#include "support/write_file.h"

#include <llvm/ADT/StringExtras.h>

#include <fstream>
#include <set>

namespace defsmith::fuzz {
namespace {

// Stands for the scratch folder, so that an input can hold absolute paths.
constexpr char folderMark = '%';

struct Scratch {
  TemporaryFolder folder = llvm::cantFail(TemporaryFolder::create());
  /// The reader also tries relative paths from the current folder, and from each folder above the
  /// argument file.
  std::set<std::string> namesOutside;

  Scratch() {
    for (const char *name : {"a.obj", "b c.obj", "sub/D.lib", "sub dir/e.lo.lib", "list.def"})
      llvm::cantFail(replaceFile(joinPath(folder.path(), name), "x"));
    llvm::cantFail(replaceFile(joinPath(folder.path(), "inner.rsp"), "a.obj \"b c.obj\""));
    std::vector<std::string> outside{".", parentOf(realPath(folder.path()))};
    while (!parentOf(outside.back()).empty())
      outside.push_back(parentOf(outside.back()));
    for (const std::string &other : outside)
      for (StringRef name : namesInFolder(other))
        namesOutside.insert(name.lower());
  }

  bool couldBeLeftBy(std::string text) const {
    std::erase(text, '"');
    if (StringRef(text).contains(".."))
      return true;
    for (size_t i = 0; i < text.size(); ++i) {
      bool followsName = i > 0 && (llvm::isAlnum(text[i - 1]) || text[i - 1] == folderMark);
      // A .tlog has drives, which here are folders like any other.
      followsName |= StringRef(text).take_front(i).ends_with("C:");
      if ((text[i] == '/' || text[i] == '\\') && !followsName && !isOption(text.c_str() + i))
        return true;
    }
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(text, words, " \t\r\n\x1A/\\@:=|^'");
    return llvm::any_of(words, [&](StringRef word) { return namesOutside.contains(word.lower()); });
  }

  static bool isOption(StringRef text) {
    constexpr StringRef options[] = {"/DLL", "/OUT:", "/DEF:", "/IMPLIB:", "/LIBPATH:", "/WHOLE"};
    return llvm::any_of(options, [&](StringRef option) { return text.starts_with(option); });
  }
};

} // namespace

void argumentFiles(StringRef bytes) {
  static const Scratch scratch;
  Expected<Text> text = decodeText(bytes);
  if (!succeeded(text) || scratch.couldBeLeftBy(text->content))
    return;
  llvm::SmallVector<StringRef> parts;
  StringRef(text->content).split(parts, folderMark);
  Expected<std::string> placed =
      encodeText(llvm::join(parts, scratch.folder.path()), text->encoding);
  require(succeeded(placed), "decoded text can be encoded");
  std::string path = joinPath(scratch.folder.path(), "input.rsp");
  std::ofstream(path, std::ios::binary) << *placed;

  Expected<LinkCommand> link = readLinkCommand(path);
  if (!succeeded(link))
    return;
  require(!link->inputs.empty(), "a link has inputs");
  for (const LinkInput &input : link->inputs)
    require(pathExists(input.path), "each input exists");
}

} // namespace defsmith::fuzz
