// A patch as a diff, and as files.

#include "headers/patch.h"

#include "support/diff.h"
#include "support/path.h"
#include "support/write_file.h"

#include <llvm/Support/Path.h>

namespace defsmith::headers {
namespace {

// git apply refuses a path that leaves the folder in which it runs.
std::string folderAbove(ArrayRef<PatchedFile> files) {
  auto holdsAll = [&](StringRef folder) {
    return llvm::all_of(files, [&](const PatchedFile &file) {
      StringRef rest = file.path;
      return rest.consume_front(folder) && (llvm::sys::path::is_separator(rest.front()) ||
                                            !llvm::sys::path::has_relative_path(folder));
    });
  };
  if (std::string here = realPath("."); holdsAll(here))
    return here;
  StringRef common = llvm::sys::path::parent_path(files.front().path);
  while (!common.empty() && !holdsAll(common))
    common = llvm::sys::path::parent_path(common);
  for (StringRef folder = common; !folder.empty(); folder = llvm::sys::path::parent_path(folder))
    if (pathExists(joinPath(folder, ".git")))
      return folder.str();
  return common.str();
}

} // namespace
} // namespace defsmith::headers

namespace defsmith {

PatchDiff diffOf(const HeaderPatch &patch) {
  PatchDiff diff{.folder = headers::folderAbove(patch.files)};
  for (const PatchedFile &file : patch.files)
    diff.text +=
        unifiedDiff(StringRef(file.path).drop_front(diff.folder.size()).ltrim("/\\"),
                    file.isNew ? std::nullopt : std::optional<StringRef>(file.before), file.after);
  return diff;
}

Error applyPatch(const HeaderPatch &patch) {
  if (!patch.newErrors.empty())
    return fail("the code would not compile with the patch, so nothing was written: {}",
                patch.newErrors.front());
  std::vector<FileWrite> writes;
  for (const PatchedFile &file : patch.files) {
    TRY_SET(std::optional<std::string> bytes, readIfPresent(file.path));
    if (bytes.value_or("") != file.before)
      return fail("{}: it changed while the patch was being made, so nothing was written",
                  file.path);
    writes.push_back({file.path, file.after});
  }
  return replaceFiles(writes);
}

} // namespace defsmith
