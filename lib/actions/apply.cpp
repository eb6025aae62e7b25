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

Expected<LinkRun> runLink(const LinkPlan &link, Diagnostics &diagnostics) {
  const Module &module = *link.module;
  LinkRun run{.hasRun = true};
  if (module.kind == ModuleKind::StaticLibrary) {
    TRY_SET(run.hasSucceeded, remakeArchive(link, diagnostics));
    return run;
  }
  // Another run may have added entries of its own. Whichever links last must have them all, so the
  // list is read again, and only once it is this run's turn.
  FileLock turn(link.dll);
  if (!link.build && module.kind == ModuleKind::Dll)
    TRY(turn.acquire());
  ExportList list;
  if (link.usesList) {
    TRY_SET(std::string bytes, readTextBytes(module.list.path));
    TRY_SET(list, inFile(module.list.path, module.list.format.parse(bytes)));
  }
  if (module.kind == ModuleKind::Program) {
    TRY_SET(run.hasSucceeded, tryLink(link, list, diagnostics));
    return run;
  }
  TRY_SET(run.pair, (link.build ? runBuild : replayLink)(link, list, diagnostics));
  run.hasSucceeded = run.pair.has_value();
  return run;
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
    bool canRun = llvm::all_of(link.prerequisites,
                               [&](size_t other) { return applied.links[other].hasSucceeded; });
    TRY_SET(LinkRun run, canRun ? runLink(link, diagnostics) : LinkRun());
    applied.links.push_back(std::move(run));
  }
  return Error::success();
}

} // namespace

Expected<FileChange> planListChange(const ExportListFile &list, ListEdit edit) {
  edit.module = list.libraryName;
  bool keepsList = edit.empty() && !list.content.entries.empty() && list.bytes;
  TextEdit change = [apply = list.format.edit, edit = std::move(edit)](StringRef bytes) {
    return apply(bytes, edit);
  };
  if (keepsList)
    return FileChange{list.path, list.bytes, *list.bytes, std::move(change)};
  return planChange(list.path, list.bytes, std::move(change));
}

Error planWiring(ArrayRef<BuildFileEdit> edits, Plan &plan) {
  for (auto [path, edit] : edits) {
    // Several lists may need an edit to one file.
    auto earlier = std::ranges::find(plan.buildFiles, path, &FileChange::path);
    if (earlier != plan.buildFiles.end()) {
      TRY_SET(earlier->after, inFile(path, edit(earlier->after)));
      earlier->edit = [first = std::move(earlier->edit),
                       edit = std::move(edit)](StringRef bytes) -> Expected<std::string> {
        TRY_SET(std::string edited, first(bytes));
        return edit(edited);
      };
      continue;
    }
    TRY_SET(std::optional<std::string> bytes, readIfPresent(path));
    TRY_SET(FileChange change, planChange(path, std::move(bytes), edit));
    if (change.changesFile())
      plan.buildFiles.push_back(std::move(change));
  }
  return Error::success();
}

Applied applyPlan(const Plan &plan, Diagnostics &diagnostics) {
  Applied applied;
  if (Error error = applySteps(plan, applied, diagnostics))
    applied.error = messageOf(std::move(error));
  return applied;
}

} // namespace defsmith
