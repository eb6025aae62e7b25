#include "actions/apply.h"

#include "actions/relink.h"
#include "support/read_file.h"
#include "support/write_file.h"

namespace defsmith {
namespace {

Expected<FileChange> planChange(const std::string &path, std::optional<std::string> before,
                                TextEdit edit) {
  TRY(inFile(path, decodeText(before.value_or("")).takeError()));
  TRY_SET(std::string after, inFile(path, edit(before.value_or(""))));
  return FileChange{path, std::move(before), std::move(after), std::move(edit)};
}

Error applySteps(const Plan &plan, Applied &applied, Diagnostics &diagnostics) {
  for (const FileChange &change : llvm::concat<const FileChange>(plan.lists, plan.buildFiles)) {
    TRY_SET(bool isChanged, updateFile(change.path, [&](const std::optional<std::string> &bytes) {
              return bytes == change.before ? Expected<std::string>(change.after)
                                            : inFile(change.path, change.edit(bytes.value_or("")));
            }));
    if (isChanged)
      applied.written.insert(change.path);
  }
  if (plan.headerPatch) {
    TRY(applyPatch(*plan.headerPatch));
    for (const PatchedFile &file : plan.headerPatch->files)
      applied.written.insert(file.path);
  }
  for (const LinkPlan &link : plan.links) {
    // Read again, since another run may have added entries of its own.
    const ExportListFile &file = link.module->list;
    TRY_SET(std::string bytes, readTextBytes(file.path));
    TRY_SET(ExportList list, inFile(file.path, file.format.parse(bytes)));
    TRY_SET(auto pair, (link.build ? runBuild : replayLink)(link, list, diagnostics));
    applied.links.push_back(std::move(pair));
  }
  return Error::success();
}

} // namespace

Expected<FileChange> planListChange(const ExportListFile &list, ListEdit edit) {
  edit.module = list.libraryName;
  return planChange(list.path, list.bytes,
                    [apply = list.format.edit, edit = std::move(edit)](StringRef bytes) {
                      return apply(bytes, edit);
                    });
}

Error planWiring(const ExportListFile &list, Plan &plan) {
  if (!list.editBuildFile)
    return Error::success();
  TRY_SET(std::string bytes, readTextBytes(list.buildFile));
  TRY_SET(FileChange change, planChange(list.buildFile, std::move(bytes), list.editBuildFile));
  if (change.changesFile())
    plan.buildFiles.push_back(std::move(change));
  return Error::success();
}

Applied applyPlan(const Plan &plan, Diagnostics &diagnostics) {
  Applied applied;
  if (Error error = applySteps(plan, applied, diagnostics))
    applied.error = messageOf(std::move(error));
  return applied;
}

} // namespace defsmith
