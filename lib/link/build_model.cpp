#include "link/build_model.h"

#include "support/path.h"

namespace defsmith {
namespace {

bool offerTheSame(ArrayRef<Export> first, ArrayRef<Export> second) {
  return std::ranges::equal(first, second, [](const Export &a, const Export &b) {
    return a.symbol == b.symbol && a.kind == b.kind && a.isPrivate == b.isPrivate;
  });
}

// With the entries of the lists that feed it besides its own.
std::vector<Export> entriesOf(const Module &module, const ExportList &own) {
  std::vector<Export> entries = exportTableOf(own, "").exports;
  for (const ExportTable &table : module.exports)
    if (table.source == ExportSource::List && table.path != module.list.path)
      llvm::append_range(entries, table.exports);
  return entries;
}

// What every copy of its import library offers. A stale copy fails the link that takes it.
std::vector<Export> exportsOnDisk(const Module &dll) {
  std::vector<Export> exports;
  bool isFirst = true;
  for (const ExportTable &table : dll.exports) {
    if (table.source != ExportSource::ImportLibrary)
      continue;
    if (std::exchange(isFirst, false)) {
      exports = table.exports;
      continue;
    }
    llvm::DenseSet<StringRef> offered;
    for (const Export &entry : table.exports)
      offered.insert(entry.symbol);
    std::erase_if(exports, [&](const Export &entry) { return !offered.contains(entry.symbol); });
  }
  return exports;
}

// What the DLL exports today, and what `entries` add to that.
std::vector<Export> exportsAfterRelink(const Module &dll, std::vector<Export> entries) {
  for (const ExportTable &table : dll.exports)
    if (table.source == ExportSource::Image)
      llvm::append_range(entries, table.exports);
  llvm::StringSet<> names;
  std::erase_if(entries, [&](const Export &entry) { return !names.insert(entry.name).second; });
  for (Export &entry : entries)
    entry.symbol = objectSpelling(entry.name, dll.machine);
  return entries;
}

} // namespace

BuildModel::BuildModel(const Project &project)
    : project(project), links(project.modules.size()), entries(links.size()) {
  for (const LinkLog &log : project.logs)
    for (const LoggedSymbol &symbol : log.symbols)
      loggedNames.insert((symbol.imported ? "__imp_" : "") + symbol.name);
  for (auto [index, module] : llvm::enumerate(project.modules)) {
    // A #pragma may name one that is out of date, or yet to be made.
    if (module.kind == ModuleKind::StaticLibrary) {
      for (const InputFile &file : module.inputs.files)
        model.substitute(file);
      continue;
    }
    entries[index] = entriesOf(module, module.list.feedsLink ? module.list.content : ExportList());
    outdated.insert(index);
    if (const std::string &path = module.outputs.importLibrary; !path.empty()) {
      exporters[pathKey(path)] = index;
      model.substitute(importLibraryOf(path, {}));
    }
  }
}

void BuildModel::setList(size_t module, const ExportList &list) {
  entries[module] = entriesOf(project.modules[module], list);
  edited.insert(module);
  outdated.insert(module);
}

void BuildModel::markVariable(size_t module, StringRef name, bool isExported) {
  marked[module][listSpelling(name, project.modules[module].machine).str()] = isExported;
  outdated.insert(module);
}

void BuildModel::findProviders(size_t index) {
  ModelledLink &link = links[index];
  link.providers.clear();
  for (const InputFile &file : link.outcome.files)
    if (auto exporter = file.contents == Contents::ImportLibrary
                            ? exporters.find(pathKey(file.path))
                            : exporters.end();
        exporter != exporters.end() && exporter->second != index)
      link.providers.push_back(exporter->second);
}

// A DLL that is built apart and has linked needs no model, which for TensorFlow's would read two
// million names. Nor can a link be modelled without its options.
Expected<LinkOutcome> BuildModel::outcomeOf(size_t index, LinkJob job) {
  const Module &module = project.modules[index];
  if (!module.isBuiltApart || (module.hasJustFailed && !module.link->lacksOptions))
    return model.link(std::move(job));
  return LinkOutcome{.files = module.inputs.files,
                     .exports = edited.contains(index)
                                    ? exportsAfterRelink(module, std::move(job.entries))
                                    : exportsOnDisk(module)};
}

Error BuildModel::modelLink(size_t index) {
  const Module &module = project.modules[index];
  LinkJob job{.module = module, .entries = entries[index], .knownMissing = &loggedNames};
  // The objects still use a marked variable by its plain name, which an export of code offers too.
  for (const auto &[name, isExported] : marked[index])
    if (isExported || std::ranges::count(job.entries, name, &Export::name) > 0)
      job.entries.insert(job.entries.begin(), {.name = name, .kind = SymbolKind::Code});
  // Of a link that lacks some of its files, only what a log says that it needed is certain.
  llvm::StringSet<> logged;
  for (const LoggedSymbol &symbol : module.loggedSymbols) {
    if (module.unbuiltInputs.empty() || symbol.name.empty() || symbol.damaged)
      continue;
    std::string name = (symbol.imported ? "__imp_" : "") + symbol.name;
    logged.insert(name);
    job.arguments.push_back("/include:" + name);
  }
  LinkOutcome &outcome = links[index].outcome;
  std::vector<Export> before = std::move(outcome.exports);
  TRY_SET(outcome, outcomeOf(index, std::move(job)));
  if (!module.unbuiltInputs.empty()) {
    std::erase_if(outcome.unresolved, [&](auto &symbol) { return !logged.contains(symbol.name); });
    outcome.duplicates.clear();
    outcome.mismatches.clear();
  }
  findProviders(index);

  if (module.outputs.importLibrary.empty() || offerTheSame(before, outcome.exports))
    return Error::success();
  model.substitute(importLibraryOf(module.outputs.importLibrary, outcome.exports));
  for (auto [other, link] : llvm::enumerate(links))
    if (llvm::is_contained(link.providers, index))
      outdated.insert(other);
  return Error::success();
}

Error BuildModel::update() {
  // DLLs that link with each other could change each other's exports without end.
  for (size_t budget = 100 * links.size(); !outdated.empty(); --budget) {
    // Programs come last, since they seldom change another link.
    auto next = llvm::find_if(
        outdated, [&](size_t index) { return project.modules[index].kind == ModuleKind::Dll; });
    size_t index = outdated.extract(next == outdated.end() ? outdated.begin() : next).value();
    if (budget == 0)
      return fail("{}: its exports and those of the DLLs that it links with never settle",
                  project.modules[index].name);
    TRY(modelLink(index));
  }
  return Error::success();
}

llvm::BitVector BuildModel::dllsLoadedBy(size_t module) const {
  llvm::BitVector reached(links.size());
  for (std::vector<size_t> pending = links[module].providers; !pending.empty();) {
    size_t next = pending.back();
    pending.pop_back();
    if (!reached[next])
      llvm::append_range(pending, links[next].providers);
    reached.set(next);
  }
  return reached;
}

bool BuildModel::isUnread(size_t module) const {
  return !project.modules[module].unbuiltInputs.empty() || links[module].outcome.opaqueObject ||
         project.modules[module].link->isIncomplete();
}

} // namespace defsmith
