#include "diagnose/link_faults.h"

#include "diagnose/export_limit.h"
#include "link/link_options.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

using Names = std::set<std::string>;

std::vector<std::string> inOrder(const Names &names) { return {names.begin(), names.end()}; }

// One finding for each pair of objects, however many names they share.
void addDuplicates(const Module &module, const LinkOutcome &outcome, std::vector<Finding> &faults) {
  ObjectSet objects = outcome.objects();
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> byPair;
  for (const DuplicateSymbol &symbol : outcome.duplicates)
    byPair[{objects.nameOf(symbol.first), objects.nameOf(symbol.second)}].push_back(symbol.name);
  for (const auto &[pair, names] : byPair)
    faults.push_back({.id = FindingId::DuplicateSymbol,
                      .message = {Msg::DefinedTwice, pair.first, pair.second,
                                  qualifiedNames(names, module.machine)},
                      .symbol = names.front()});
}

void addMismatches(const Module &module, const LinkOutcome &outcome, std::vector<Finding> &faults) {
  ObjectSet objects = outcome.objects();
  for (const auto &[key, values, ids] : outcome.mismatches)
    faults.push_back({FindingId::RuntimeMismatch,
                      {Msg::SettingsDiffer, key, objects.nameOf(ids[0]), values[0],
                       objects.nameOf(ids[1]), values[1]}});
  auto other = llvm::find_if(outcome.linked, [&](ObjectId id) {
    return !canLinkTogether(objects.fileOf(id).machine, module.machine);
  });
  if (other != outcome.linked.end())
    faults.push_back({FindingId::MachineMismatch,
                      {Msg::InputOfOtherMachine, objects.fileOf(*other).path,
                       machineName(objects.fileOf(*other).machine), machineName(module.machine)}});
}

// A delayed import is a call that loads the DLL, and reading a variable makes no call.
std::vector<std::string> delayedVariables(const BuildModel &build, size_t index) {
  const Module &module = build.project.modules[index];
  const LinkOutcome &outcome = build.links[index].outcome;
  std::set<std::string> libraries;
  for (const std::string &delayed :
       readLinkOptions(module.link->arguments, module.machine).delayedDlls)
    for (size_t provider : build.links[index].providers)
      if (const Module &dll = build.project.modules[provider]; isSameModule(dll.name, delayed))
        libraries.insert(dll.outputs.importLibrary);
  std::vector<std::string> names;
  for (ObjectId id : outcome.linked)
    if (const InputFile &file = outcome.files[id.file]; libraries.contains(file.path))
      if (ArrayRef<Definition> offered = file.archive->objects[id.member].definitions;
          offered.size() == 1)
        names.push_back(offered.front().name.str());
  return names;
}

void addRefusals(const BuildModel &build, size_t index, std::vector<Finding> &faults) {
  const LinkOutcome &outcome = build.links[index].outcome;
  auto add = [&](FindingId id, Msg message, std::vector<std::string> names) {
    for (std::string &name : names) {
      StringRef plain = name;
      consumeImportPrefix(plain);
      name = qualifiedName(plain, build.project.modules[index].machine);
    }
    if (!names.empty())
      faults.push_back({.id = id, .message = {message, names}, .severity = Severity::Error});
  };
  add(FindingId::RefusedImport, Msg::LocalImportIsError, outcome.refusedImports);
  add(FindingId::RefusedImport, Msg::VariableIsDelayed, delayedVariables(build, index));
  add(FindingId::WeakDefinition, Msg::AliasOfWeakDefinition, outcome.refusedAliases);
}

std::optional<Finding> checkExportCount(const Module &module, const LinkOutcome &outcome) {
  return checkExportLimit(
      llvm::to_vector_of<StringRef>(llvm::map_range(outcome.exports, std::mem_fn(&Export::name))),
      module.outputs.image);
}

// The links that share a gap get one finding.
struct Gap {
  std::vector<std::string> links;
  Names files;

  void add(const Module &module, ArrayRef<std::string> missing) {
    if (!missing.empty())
      links.push_back(module.name);
    files.insert(missing.begin(), missing.end());
  }
};

void reportUnbuilt(const Project &project, Diagnostics &diagnostics) {
  std::map<std::string, Gap> byCommand;
  for (const Module &module : project.modules) {
    const std::optional<Command> &command = module.target->command;
    if (!module.isSelected || module.unbuiltInputs.empty() || !command ||
        module.kind == ModuleKind::StaticLibrary)
      continue;
    std::string text = "`" + displayCommand(command->arguments) + "`";
    if (!command->folder.empty() && command->folder != ".")
      text += " in " + command->folder;
    byCommand[text].add(module, module.unbuiltInputs);
  }
  for (const auto &[command, gap] : byCommand)
    diagnostics.add(
        {FindingId::MissingInput, {Msg::InputsAreUnbuilt, gap.links, inOrder(gap.files), command}});
}

} // namespace

std::vector<Finding> faultsOfLink(const BuildModel &build, size_t index) {
  const Module &module = build.project.modules[index];
  const LinkOutcome &outcome = build.links[index].outcome;
  std::vector<Finding> faults;
  addDuplicates(module, outcome, faults);
  addMismatches(module, outcome, faults);
  addRefusals(build, index, faults);
  for (size_t provider : build.links[index].providers) {
    const Module &exporter = build.project.modules[provider];
    if (build.links[provider].outcome.exports.empty() && !build.isUnread(provider) &&
        (exporter.link->isMicrosofts() || exporter.kind == ModuleKind::Program))
      faults.push_back({FindingId::NoImportLibrary,
                        {Msg::ExportsNothing, exporter.name, exporter.outputs.importLibrary}});
  }
  if (outcome.exports.size() > exportLimit)
    faults.push_back(*checkExportCount(module, outcome));
  for (Finding &fault : faults)
    fault.file = module.outputs.image;
  return faults;
}

void reportDoubts(const Project &project, llvm::function_ref<bool(size_t)> mayFail,
                  Diagnostics &diagnostics) {
  std::map<Doubt, std::vector<std::string>> linksByDoubt;
  for (auto [index, module] : llvm::enumerate(project.modules))
    if (module.isSelected && mayFail(index))
      for (const Doubt &doubt : module.link->doubts)
        linksByDoubt[doubt].push_back(module.name);
  for (const auto &[doubt, links] : linksByDoubt) {
    // In the order of Doubt::Kind.
    constexpr Msg messages[] = {Msg::PropertyIsUnset,   Msg::PropertyIsOfVisualStudio,
                                Msg::CannotEvaluate,    Msg::ImportIsUnread,
                                Msg::TargetChangesLink, Msg::SourcesShareObject};
    diagnostics.add({.id = FindingId::UnevaluatedSetting,
                     .message = {messages[static_cast<size_t>(doubt.kind)], doubt.text, links},
                     .file = shortPath(doubt.place.file),
                     .line = doubt.place.line});
  }
}

void reportLinkFaults(const BuildModel &build, Diagnostics &diagnostics) {
  Gap ofSystem;
  std::optional<Finding> opaque;
  std::vector<std::string> opaqueLinks;
  for (auto [index, module] : llvm::enumerate(build.project.modules)) {
    if (!module.isSelected || module.kind == ModuleKind::StaticLibrary)
      continue;
    llvm::append_range(diagnostics.findings, faultsOfLink(build, index));
    const LinkOutcome &outcome = build.links[index].outcome;
    if (std::optional<Finding> warning = outcome.exports.size() <= exportLimit
                                             ? checkExportCount(module, outcome)
                                             : std::nullopt)
      diagnostics.add(std::move(*warning));
    ofSystem.add(module, outcome.assumedLibraries);
    if (module.list.isAheadOfImage)
      diagnostics.add({.id = FindingId::UnwiredList,
                       .message = {Msg::ListIsNotTracked, module.name},
                       .file = module.list.path});
    if (std::optional<ObjectId> id = outcome.opaqueObject) {
      ObjectSet objects = outcome.objects();
      opaque = {FindingId::UnreadableMember,
                {Msg::CannotReadLtcgCode, objects.nameOf(*id), objects.whyOpaque(*id)}};
      opaqueLinks.push_back(module.name);
    }
  }
  reportUnbuilt(build.project, diagnostics);
  llvm::append_range(diagnostics.notes, build.project.notes);
  if (opaque) {
    opaque->more.emplace_back(Msg::OpaqueLinks, opaqueLinks);
    diagnostics.add(std::move(*opaque));
  }
  if (!ofSystem.links.empty())
    diagnostics.note(Msg::SystemLibrariesAssumed, inOrder(ofSystem.files));
}

} // namespace defsmith
