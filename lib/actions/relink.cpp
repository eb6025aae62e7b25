#include "actions/relink.h"

#include "actions/linker.h"
#include "actions/losses.h"
#include "link/export_file.h"
#include "support/parallel.h"
#include "support/path.h"
#include "support/write_file.h"

namespace defsmith {
namespace {

// One list with the entries of all. Where two have a name, the user's entry wins. The statements
// come from the list that the build links with, so that the DLL keeps its name.
Expected<std::string> mergeLists(const LinkPlan &plan, const ExportList &own) {
  std::vector<ExportList> lists;
  for (const std::string &path : plan.otherLists) {
    TRY_SET(lists.emplace_back(), readExportList(path));
  }
  if (lists.empty() && own.exportsEnd)
    return own.text.content;

  ListEdit overridden{.remove = plan.dropped};
  for (const ListEntry &entry : own.entries)
    overridden.remove.insert(entry.name);
  std::string merged;
  if (!lists.empty()) {
    TRY_SET(merged, editExportList(lists.front().text.content, overridden));
    for (const ListEntry &entry : lists.front().entries)
      overridden.remove.insert(entry.name);
  }
  merged += "\nEXPORTS\n";
  auto append = [&](const ExportList &list, const ListEntry &entry) {
    merged += StringRef(list.text.content).slice(entry.whole.begin, entry.whole.end);
    merged += '\n';
  };
  for (const ListEntry &entry : own.entries)
    append(own, entry);
  for (const ExportList &list : llvm::drop_begin(lists, std::min<size_t>(1, lists.size())))
    for (const ListEntry &entry : list.entries)
      if (overridden.remove.insert(entry.name).second)
        append(list, entry);
  return merged;
}

// Runs a linker or a librarian with its own arguments and `more`, through a file in `scratch`.
Expected<CommandResult> runTool(Command command, ArrayRef<std::string> more, StringRef scratch) {
  // link.exe and lld-link know only from their first argument that they are to be a librarian.
  bool isMadeLibrarian =
      command.arguments.size() > 1 && hasLinkerOption(command.arguments[1], "lib");
  size_t onCommandLine = isMadeLibrarian ? 2 : 1;
  std::vector<std::string> arguments = ArrayRef(command.arguments).drop_front(onCommandLine);
  llvm::append_range(arguments, more);
  std::string responseFile = joinPath(scratch, "link.rsp");
  TRY_SET(std::string response, formatResponseFile(arguments));
  TRY(replaceFile(responseFile, response));
  command.arguments.resize(onCommandLine);
  command.arguments.push_back("@" + responseFile);
  command.endsWithCaller = true;
  CommandResult result;
  TRY(forEachInParallel(1, "Linking", [&](size_t) -> Error {
    TRY_SET(result, runLinker(command));
    return Error::success();
  }));
  return result;
}

std::vector<Message> sayOldPairIsUntouched(const LinkPlan &plan) {
  return pathExists(plan.dll) ? std::vector<Message>{Msg::OldPairIsUntouched}
                              : std::vector<Message>();
}

Finding failureOf(const LinkPlan &plan, Msg id, const CommandResult &result) {
  return {
      .id = FindingId::RelinkFailed,
      .message = {id, fileNameOf(plan.linker.arguments.front()), std::to_string(result.exitCode)},
      .file = plan.dll,
      .quote = result.output + result.errors};
}

// One link into a scratch folder.
class StagedLink {
public:
  StagedLink(const LinkPlan &plan, StringRef scratch)
      : plan(plan), scratch(scratch), dll(staged(plan.dll)),
        importLibrary(plan.importLibrary.empty() ? dll + ".lib" : staged(plan.importLibrary)),
        pdb(staged(plan.pdb)) {}

  Expected<CommandResult> link(StringRef list) const {
    Command command = plan.linker;
    std::vector<std::string> outputs{"/OUT:" + dll, "/IMPLIB:" + importLibrary};
    if (plan.usesList || !plan.otherLists.empty()) {
      std::string listFile = joinPath(scratch, "exports.def");
      TRY(replaceFile(listFile, list));
      outputs.push_back("/DEF:" + listFile);
    }
    if (!plan.pdb.empty()) {
      outputs.push_back("/PDB:" + pdb);
      // In front, so that the build's own choice wins.
      command.arguments.insert(command.arguments.begin() + 1,
                               "/PDBALTPATH:" + absolutePath(plan.pdb));
    }
    return runTool(std::move(command), outputs, scratch);
  }

  // Nothing if the linker failed.
  Expected<std::optional<LinkedPair>> run(StringRef list, Diagnostics &diagnostics) const {
    TRY_SET(CommandResult result, link(list));
    if (result.exitCode == 0 && pathExists(dll) && pathExists(importLibrary))
      return readLinkedPair(dll, importLibrary);
    // link.exe writes no import library for a DLL that exports nothing, such as one of resources.
    if (result.exitCode == 0 && pathExists(dll) && !plan.usesList) {
      TRY_SET(Image image, readImageFile(dll));
      return LinkedPair{std::move(image)};
    }
    Finding failure =
        failureOf(plan, result.exitCode != 0 ? Msg::LinkerFailed : Msg::LinkerWroteNoPair, result);
    failure.more = sayOldPairIsUntouched(plan);
    diagnostics.add(std::move(failure));
    return std::nullopt;
  }

  // The DLL goes first: it is the one that a running program may hold, and a new DLL still serves
  // the old import library.
  Error install() const {
    std::vector<std::pair<std::string, std::string>> moves{{dll, plan.dll},
                                                           {importLibrary, plan.importLibrary}};
    for (const std::string &copy : plan.importLibraryCopies)
      moves.emplace_back(importLibrary, copy);
    if (!plan.pdb.empty())
      moves.emplace_back(pdb, plan.pdb);
    std::erase_if(moves,
                  [](const auto &move) { return !pathExists(move.first) || move.second.empty(); });
    std::vector<FileBytes> contents;
    std::vector<FileWrite> writes;
    for (const auto &[from, to] : moves) {
      TRY_SET(contents.emplace_back(), mapFile(from));
      writes.push_back({to, contents.back()->getBuffer()});
    }
    return replaceFiles(writes);
  }

private:
  // Under its final name, which the linker writes into both files.
  std::string staged(StringRef path) const { return joinPath(scratch, fileNameOf(path)); }

  const LinkPlan &plan;
  std::string scratch;
  std::string dll;
  std::string importLibrary;
  std::string pdb;
};

} // namespace

Expected<std::optional<LinkedPair>> replayLink(const LinkPlan &plan, const ExportList &list,
                                               Diagnostics &diagnostics) {
  const Module &dll = *plan.module;
  const std::optional<Image> &old = dll.outputs.previous;
  TRY_SET(std::string merged, mergeLists(plan, list));
  TRY_SET(TemporaryFolder scratch, TemporaryFolder::create());
  StagedLink link(plan, scratch.path());
  TRY_SET(std::optional<LinkedPair> pair, link.run(merged, diagnostics));

  if (pair && old && plan.keepsOldExports) {
    TRY_SET(auto kept, entriesToKeep(dll, lostExports(*old, pair->dll, plan.dropped), merged));
    if (!kept.empty()) {
      diagnostics.note(dll.link && dll.link->lacksOptions ? Msg::KeptExportsOfUnreadList
                                                          : Msg::KeptUnlistedExports,
                       kept.size(), kept);
      TRY_SET(pair, link.run(merged + "\nEXPORTS\n" + llvm::join(kept, "\n") + "\n", diagnostics));
    }
  }
  if (!pair)
    return std::nullopt;

  std::vector<Finding> problems = verifyPair(*pair, list.entries, plan);
  std::optional<Message> losses = old ? findLosses(*old, pair->dll, plan.dropped) : std::nullopt;
  // The build's own link would lose the same. One that was only pieced together may be at fault.
  if (losses && plan.keepsOldExports && plan.isGuessed && plan.dll == dll.outputs.image)
    problems.push_back({.id = FindingId::RemovedExport,
                        .message = *losses,
                        .more = {Msg::GiveWholeLink},
                        .file = plan.dll});
  if (!problems.empty()) {
    llvm::append_range(diagnostics.findings, problems);
    diagnostics.add({.id = FindingId::RelinkFailed,
                     .message = Msg::NewPairFailedCheck,
                     .more = sayOldPairIsUntouched(plan),
                     .file = plan.dll});
    return std::nullopt;
  }
  if (old)
    TRY(reportLeftOutInitialisers(plan, pair->dll.table, diagnostics));
  TRY(link.install());
  if (losses)
    diagnostics.notes.push_back(*losses);
  return pair;
}

Expected<std::optional<LinkedPair>> runBuild(const LinkPlan &plan, const ExportList &list,
                                             Diagnostics &diagnostics) {
  TRY_SET(CommandResult result, runCommand(*plan.build));
  auto failed = [&](Msg id, const std::string &fact) {
    diagnostics.add({.id = FindingId::RelinkFailed,
                     .message = {id, displayCommand(plan.build->arguments), fact},
                     .file = plan.dll});
    return std::nullopt;
  };
  if (result.exitCode != 0)
    return failed(Msg::BuildFailed, std::to_string(result.exitCode));

  std::optional<LinkedPair> pair;
  for (const std::string &importLibrary :
       llvm::concat<const std::string>(plan.importLibraryCopies, ArrayRef(plan.importLibrary))) {
    if (!pathExists(plan.dll) || !pathExists(importLibrary))
      return failed(Msg::BuildWroteNoPair, importLibrary);
    TRY_SET(pair, readLinkedPair(plan.dll, importLibrary));
    std::vector<Finding> problems = verifyPair(*pair, list.entries, plan);
    llvm::append_range(diagnostics.findings, problems);
    if (!problems.empty())
      return failed(Msg::BuiltPairFailedCheck, importLibrary);
  }
  return pair;
}

Expected<bool> tryLink(const LinkPlan &plan, const ExportList &list, Diagnostics &diagnostics) {
  TRY_SET(std::string merged, mergeLists(plan, list));
  TRY_SET(TemporaryFolder scratch, TemporaryFolder::create());
  TRY_SET(CommandResult result, StagedLink(plan, scratch.path()).link(merged));
  if (result.exitCode != 0)
    diagnostics.add(failureOf(plan, Msg::TrialFailed, result));
  return result.exitCode == 0;
}

Expected<bool> remakeArchive(const LinkPlan &plan, Diagnostics &diagnostics) {
  TRY_SET(TemporaryFolder scratch, TemporaryFolder::create());
  std::string staged = joinPath(scratch.path(), fileNameOf(plan.dll));
  TRY_SET(CommandResult result, runTool(plan.linker, "/OUT:" + staged, scratch.path()));
  if (result.exitCode != 0) {
    diagnostics.add(failureOf(plan, Msg::TrialFailed, result));
    return false;
  }
  TRY_SET(FileBytes bytes, mapFile(staged));
  TRY(replaceFile(plan.dll, bytes->getBuffer()));
  return true;
}

} // namespace defsmith
