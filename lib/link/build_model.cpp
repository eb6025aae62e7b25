#include "link/build_model.h"

#include "support/path.h"

namespace defsmith {
namespace {

bool offerTheSame(ArrayRef<Export> first, ArrayRef<Export> second) {
  return std::ranges::equal(first, second, [](const Export &a, const Export &b) {
    return a.symbol == b.symbol && a.kind == b.kind && a.isPrivate == b.isPrivate;
  });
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
    setList(index, module.list.feedsLink ? module.list.content : ExportList());
    if (const std::string &path = module.outputs.importLibrary; !path.empty()) {
      exporters[pathKey(path)] = index;
      model.substitute(importLibraryOf(path, {}));
    }
  }
}

void BuildModel::setList(size_t module, const ExportList &list) {
  entries[module] = exportTableOf(list, "").exports;
  llvm::append_range(entries[module], project.modules[module].listedExports());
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
  TRY_SET(outcome, model.link(std::move(job)));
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

std::set<size_t> BuildModel::dllsLoadedBy(size_t module) const {
  std::set<size_t> reached;
  for (std::vector<size_t> pending = links[module].providers; !pending.empty();) {
    size_t next = pending.back();
    pending.pop_back();
    if (reached.insert(next).second)
      llvm::append_range(pending, links[next].providers);
  }
  return reached;
}

bool BuildModel::isUnread(size_t module) const {
  return !project.modules[module].unbuiltInputs.empty() || links[module].outcome.opaqueObject ||
         project.modules[module].link->isIncomplete();
}

} // namespace defsmith
