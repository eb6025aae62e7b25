#include "headers/header_set.h"

#include "headers/file_system.h"
#include "support/limits.h"
#include "support/parallel.h"
#include "support/path.h"
#include "support/read_file.h"

#include <llvm/Support/Path.h>

namespace defsmith::headers {
namespace {

bool hasExtension(StringRef path, std::initializer_list<StringRef> extensions) {
  return llvm::is_contained(extensions, llvm::sys::path::extension(path).lower());
}

bool isFragmentName(StringRef path) { return hasExtension(path, {".inc", ".inl", ".ipp", ".tcc"}); }

struct Found {
  std::set<std::string> files;
  std::vector<std::string> folders;
  std::vector<std::string> named;
};

Error addFolder(Found &found, const std::string &folder) {
  TRY_SET(std::vector<std::string> files, filesBelow(folder));
  llvm::erase_if(files, [](StringRef file) { return !isHeaderName(file); });
  if (files.empty())
    return fail("{}: this folder holds no headers", folder);
  for (const std::string &file : files)
    found.files.insert(realPath(file));
  found.folders.push_back(realPath(folder));
  return Error::success();
}

Error addPath(Found &found, StringRef path, size_t nesting) {
  if (path.starts_with("@") && !pathExists(path)) {
    if (nesting == limits::fileNesting)
      return fail("{}: lists of files are nested too deeply", path.drop_front());
    TRY_SET(Text list, readTextFile(path.drop_front()));
    for (StringRef line : splitLines(list.content))
      if (!line.trim().empty())
        TRY(addPath(found, line.trim().trim('"'), nesting + 1));
    return Error::success();
  }
  TRY_SET(std::vector<std::string> matches, expandWildcards(path));
  for (const std::string &match : matches) {
    if (isFolder(match))
      TRY(addFolder(found, match));
    else
      found.files.insert(found.named.emplace_back(realPath(match)));
  }
  return Error::success();
}

} // namespace

void HeaderSet::add(std::unique_ptr<Header> header) {
  auto place = std::ranges::lower_bound(all, header->path, {}, &Header::path);
  if (find(header->path))
    *place = header.get();
  else
    all.insert(place, header.get());
  std::unique_ptr<Header> &owner = byPath[header->path];
  owner = std::move(header);
}

std::unique_ptr<Header> makeHeader(StringRef path, Text written) {
  auto header = std::make_unique<Header>(path.str(), std::move(written));
  header->text = withoutFalseBackslashes(header->written.content);
  header->outline = outlineOf(header->text);
  return header;
}

Expected<std::unique_ptr<Header>> readHeader(StringRef path) {
  TRY_SET(std::string bytes, readTextBytes(path));
  TRY_SET(Text text, inFile(path, decodeText(bytes)));
  return makeHeader(path, std::move(text));
}

Expected<HeaderSet> readHeaderSet(ArrayRef<std::string> paths) {
  Found found;
  for (const std::string &path : paths)
    TRY(addPath(found, path, 0));
  if (found.files.empty())
    return fail("no headers were given; name them with --header");

  std::vector<std::string> files(found.files.begin(), found.files.end());
  std::vector<std::unique_ptr<Header>> headers(files.size());
  TRY(forEachInParallel(files.size(), "Reading headers", [&](size_t index) -> Error {
    TRY_SET(headers[index], readHeader(files[index]));
    return Error::success();
  }));

  HeaderSet set{.folders = std::move(found.folders), .named = std::move(found.named)};
  for (std::unique_ptr<Header> &header : headers)
    set.add(std::move(header));
  return set;
}

HeaderSet readHeadersAmong(ArrayRef<std::string> files) {
  std::vector<std::optional<std::unique_ptr<Header>>> headers(files.size());
  runInParallel(files.size(), "Reading headers", [&](size_t index) {
    if (isHeaderName(files[index]))
      headers[index] = llvm::expectedToOptional(readHeader(realPath(files[index])));
  });
  HeaderSet set;
  for (std::optional<std::unique_ptr<Header>> &header : headers)
    if (header)
      set.add(std::move(*header));
  return set;
}

bool isHeaderName(StringRef path) {
  return hasExtension(path, {".h", ".hh", ".hpp", ".hxx", ".h++"}) || isFragmentName(path);
}

bool isFragment(const Header &header) { return isFragmentName(header.path); }

} // namespace defsmith::headers
