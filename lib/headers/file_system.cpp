#include "headers/file_system.h"

#include "support/path.h"
#include "support/text.h"

#include <llvm/Support/JSON.h>

namespace defsmith::headers {
namespace {

namespace vfs = llvm::vfs;

struct Content {
  vfs::Status status;
  std::string text;
};

class SourceFile : public vfs::File {
public:
  SourceFile(const Content &content, const llvm::Twine &name)
      : content(content), name(name.str()) {}

  llvm::ErrorOr<vfs::Status> status() override {
    return vfs::Status::copyWithNewName(content.status, name);
  }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine &, int64_t, bool,
                                                               bool) override {
    return llvm::MemoryBuffer::getMemBuffer(content.text, name);
  }
  std::error_code close() override { return {}; }

private:
  const Content &content;
  std::string name;
};

class SourceFileSystem : public vfs::ProxyFileSystem {
public:
  SourceFileSystem(std::map<std::string, std::string> replacements, Charset charset)
      : ProxyFileSystem(vfs::createPhysicalFileSystem()), replacements(std::move(replacements)),
        charset(charset) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine &path) override {
    const Content *content = contentOf(path);
    return content ? SourceFile(*content, path).status() : ProxyFileSystem::status(path);
  }

  bool exists(const llvm::Twine &path) override { return static_cast<bool>(status(path)); }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine &path) override {
    if (const Content *content = contentOf(path))
      return std::make_unique<SourceFile>(*content, path);
    return ProxyFileSystem::openFileForRead(path);
  }

private:
  // Null for a folder, for a file that is absent, and for one that is not text.
  const Content *contentOf(const llvm::Twine &path) {
    llvm::SmallString<256> absolute;
    path.toVector(absolute);
    llvm::ErrorOr<vfs::Status> status = ProxyFileSystem::status(absolute);
    if (makeAbsolute(absolute) || (status ? !status->isRegularFile() : !mayBeNew(absolute)))
      return nullptr;
    std::string real =
        status ? realPath(absolute) : joinPath(realPath(parentOf(absolute)), fileNameOf(absolute));
    if (auto known = contents.find(real); known != contents.end())
      return &known->second;
    std::optional<std::string> text = textOf(real);
    if (!text)
      return nullptr;
    if (!status)
      status = vfs::Status(real, vfs::getNextVirtualUniqueID(), {}, 0, 0, 0,
                           llvm::sys::fs::file_type::regular_file, llvm::sys::fs::all_read);
    return &(contents[real] = {vfs::Status::copyWithNewSize(*status, text->size()),
                               withoutFalseBackslashes(std::move(*text), charset)});
  }

  // Most paths that Clang tries are absent, and are not worth resolving.
  bool mayBeNew(StringRef path) const {
    std::string name = fileNameOf(path);
    return llvm::any_of(replacements,
                        [&](const auto &entry) { return StringRef(entry.first).ends_with(name); });
  }

  std::optional<std::string> textOf(const std::string &path) {
    if (auto replaced = replacements.find(path); replaced != replacements.end())
      return replaced->second;
    auto bytes = getUnderlyingFS().getBufferForFile(path);
    std::optional<Text> text =
        bytes ? llvm::expectedToOptional(decodeText((*bytes)->getBuffer())) : std::nullopt;
    return text ? std::optional(std::move(text->content)) : std::nullopt;
  }

  std::map<std::string, std::string> replacements;
  Charset charset;
  /// By real path.
  std::map<std::string, Content> contents;
};

} // namespace

std::string withoutFalseBackslashes(std::string text, Charset charset) {
  // It is an error outside a comment or a literal, so no name changes unnoticed.
  constexpr char filler = '`';
  if (llvm::json::isUTF8(text))
    return text;
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    StringRef rest = StringRef(text).drop_front(at + 1);
    if (!llvm::isASCII(text[at]) && rest.consume_front("\\") &&
        rest.ltrim(" \t").find_first_of("\r\n") == 0)
      text[at + 1] = filler;
  }
  // Both bytes go, since Clang takes only UTF-8 in a wide literal.
  for (size_t at = 0; charset != Charset::Other && at + 1 < text.size(); ++at) {
    if (llvm::isASCII(text[at]))
      continue;
    auto first = static_cast<unsigned char>(std::exchange(text[at], filler));
    bool isHalfWidthKana = charset == Charset::ShiftJis && first >= 0xA1 && first <= 0xDF;
    if (!isHalfWidthKana && static_cast<unsigned char>(text[at + 1]) >= '@')
      text[++at] = filler;
  }
  return text;
}

llvm::IntrusiveRefCntPtr<vfs::FileSystem>
makeSourceFileSystem(std::map<std::string, std::string> replacements, Charset charset) {
  return llvm::makeIntrusiveRefCnt<SourceFileSystem>(std::move(replacements), charset);
}

} // namespace defsmith::headers
