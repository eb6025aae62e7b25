#include "diagnose/build_diagnosis.h"

#include "diagnose/diagnose.h"
#include "diagnose/duplicated_state.h"
#include "diagnose/evidence.h"
#include "diagnose/link_faults.h"
#include "diagnose/resolve.h"
#include "diagnose/routing.h"
#include "diagnose/side_effects.h"
#include "link/absent_system.h"
#include "link/current_exports.h"
#include "link/new_entries.h"
#include "symbol/c_runtime.h"
#include "symbol/demangle.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

using Routes = std::map<std::string, Route>;
/// By what sets a route apart in the report: the first module that needs it, and the route.
using MergedRoutes = std::map<std::vector<std::string>, std::pair<size_t, Route>>;

class BuildDiagnoser {
public:
  BuildDiagnoser(const Project &project, Diagnostics &diagnostics)
      : project(project), modules(project.modules), diagnostics(diagnostics), build(project) {}

  Expected<BuildDiagnosis> run(const DiagnosisOptions &options) {
    if (options.marked)
      for (const auto &[key, isExported] : *options.marked)
        build.markVariable(key.first, key.second, isExported);
    TRY(modelAndRoute());
    for (size_t i : llvm::seq(modules.size())) {
      result.links[i].today = statusOf(i);
      rememberExports(i);
      TRY(checkOwnList(i, options.repairs));
    }
    std::vector<ModelledLink> before = build.links;
    for (addEntries(); !editedLists.empty(); addEntries()) {
      TRY(applyEdits());
      TRY(modelAndRoute());
    }
    if (!options.marked)
      TRY(markVariables(options.macro));
    for (size_t i : llvm::seq(modules.size())) {
      result.links[i].afterEdits = statusOf(i);
      result.links[i].isPastExportLimit = build.links[i].outcome.exports.size() > exportLimit;
      result.links[i].providers = build.links[i].providers;
    }
    if (!options.marked || options.marked->empty())
      doubtUnexplainedFailures();
    TRY(resolveSymbols());
    result.sideEffects = findSideEffects(before, build, result);
    reportLinkFaults(build, diagnostics);
    reportDoubts(
        build.project, [&](size_t i) { return result.links[i].afterEdits != LinkStatus::Links; },
        diagnostics);
    reportUnexplainedLogs(before);
    TRY(reportDuplicatedState(build, diagnostics));
    for (auto [link, modelled] : llvm::zip(result.links, build.links))
      link.outcome = std::move(modelled.outcome);
    return std::move(result);
  }

private:
  Error modelAndRoute() {
    // The next round will no longer lack what has been cured, but the report needs those routes.
    for (auto [latest, kept] : llvm::zip(unresolved, cured)) {
      std::erase_if(latest, [](const auto &entry) { return !entry.second.isCured; });
      kept.merge(latest);
    }
    TRY(build.update());
    TRY_SET(unresolved, routeUnresolved(build));
    return Error::success();
  }

  // Its objects, or those of a DLL that it links with, may define anything.
  bool isBlind(size_t index) const {
    return build.isUnread(index) ||
           llvm::any_of(build.links[index].providers, [&](size_t i) { return build.isUnread(i); });
  }

  // The libraries that were not found, and that could have the name. A linker that has failed on
  // it has shown that the system's do not.
  std::vector<std::string> librariesThatMayHave(size_t index, const NeededSymbol &need) const {
    const LinkOutcome &outcome = build.links[index].outcome;
    std::vector<std::string> libraries = outcome.missingLibraries;
    llvm::append_range(libraries, outcome.assumedLibraries);
    std::string imported = "__imp_" + need.name;
    if (need.isEntryPoint || build.loggedNames.contains(need.name) ||
        build.loggedNames.contains(imported))
      llvm::erase_if(libraries, isSystemLibrary);
    return librariesThatMayOffer(std::move(libraries),
                                 need.hasDirectReference() ? need.name : imported,
                                 modules[index].machine);
  }

  LinkStatus statusOf(size_t index) const {
    if (modules[index].kind == ModuleKind::StaticLibrary)
      return LinkStatus::Links;
    const LinkOutcome &outcome = build.links[index].outcome;
    bool isCertainlyUnresolved = llvm::any_of(outcome.unresolved, [&](const UnresolvedSymbol &one) {
      auto route = unresolved[index].find(one.plainName().str());
      bool isRouted = route != unresolved[index].end();
      return (isRouted && route->second.isFound) ||
             (!isBlind(index) &&
              librariesThatMayHave(index, isRouted ? route->second.need
                                                   : NeededSymbol{.name = one.plainName().str()})
                  .empty());
    });
    if (isCertainlyUnresolved || !modules[index].link->filesNotFound.empty() ||
        !faultsOfLink(build, index).empty())
      return LinkStatus::Fails;
    return isBlind(index) || !outcome.unresolved.empty() || !outcome.missingLibraries.empty() ||
                   modules[index].list.isAheadOfImage
               ? LinkStatus::Unknown
               : LinkStatus::Links;
  }

  void rememberExports(size_t index) {
    const Module &dll = modules[index];
    if (dll.isBuiltApart)
      exportsApart.emplace(dll);
    for (const Export &entry : build.links[index].outcome.exports)
      if (!entry.isPrivate)
        exportedToday[{index, objectSpelling(entry.name, dll.machine)}] = entry.kind;
  }

  // Whether the list of a DLL that is built apart has gained a sound entry since its last link.
  bool hasEntriesToLink(size_t index, ArrayRef<ListEntry> entries, const ListCheck &check) const {
    return llvm::any_of(entries, [&](const ListEntry &entry) {
      std::string name = objectSpelling(entry.name, modules[index].machine);
      return !entry.isPrivate && !exportedToday.contains({index, name}) &&
             std::ranges::count(check.findings, name, &Finding::symbol) == 0;
    });
  }

  // The model knows whether an entry fails the link, and the check of the list knows why.
  Error checkOwnList(size_t index, bool repairs) {
    const Module &dll = modules[index];
    if (!dll.isSelected || build.isUnread(index) || dll.kind == ModuleKind::StaticLibrary)
      return Error::success();
    std::set<std::string> stale;
    for (const UnresolvedSymbol &symbol : build.links[index].outcome.unresolved)
      if (symbol.isExport && !isPythonModuleInit(symbol.name))
        stale.insert(symbol.name);
    ArrayRef<ListEntry> entries;
    if (dll.list.feedsLink)
      entries = dll.list.content.entries;
    TRY_SET(ListCheck check,
            entries.empty() ? ListCheck() : checkList({project, dll, dll}, entries));
    DiagnosedLink &link = result.links[index];
    std::map<std::string, const ListEntry *> entryOf;
    for (const ListEntry &entry : entries)
      entryOf[objectSpelling(entry.name, dll.machine)] = &entry;
    if (dll.isBuiltApart && hasEntriesToLink(index, entries, check)) {
      link.awaitsRelink = true;
      editedLists.insert(index);
    }
    std::set<std::string> explained;
    for (Finding &fault : check.findings) {
      const ListEntry &entry = *entryOf.at(fault.symbol);
      std::string target = objectSpelling(entry.definedName(), dll.machine);
      // A DLL that is built apart may have had the entry since its last link.
      bool breaksLink = fault.id == FindingId::StaleEntry &&
                        (stale.contains(target) ||
                         (dll.isBuiltApart && !exportedToday.contains({index, fault.symbol})));
      if (!breaksLink && (fault.id == FindingId::StaleEntry || dll.list.isUpstream)) {
        check.repair.spare(entry.name);
        continue;
      }
      explained.insert(target);
      if (dll.list.isGenerated)
        fault.more.push_back(adviceOnGeneratedList(fault));
      bool isMended = repairs && fault.repair && dll.list.isEditable();
      (isMended ? link.repairs : diagnostics.findings).push_back(std::move(fault));
    }
    for (const std::string &name : stale)
      if (!explained.contains(name))
        diagnostics.add({.id = FindingId::StaleEntry,
                         .message = {Msg::ExportIsUndefined, demangle(name), dll.name},
                         .symbol = name,
                         .file = dll.outputs.image});
    if (!link.repairs.empty()) {
      link.edit = std::move(check.repair);
      editedLists.insert(index);
    }
    return Error::success();
  }

  Resolution resolutionOf(size_t consumer, Route route) const {
    if (route.exporter && modules[*route.exporter].isBuiltApart) {
      route.evidence.exported = exportsApart->find(route.need.name);
    } else if (auto exported =
                   exportedToday.find({route.exporter.value_or(SIZE_MAX), route.need.name});
               exported != exportedToday.end()) {
      const Module &dll = modules[*route.exporter];
      route.evidence.exported = {.inList = true,
                                 .isDataInOtherList = !dll.list.feedsLink || !dll.list.isEditable(),
                                 .kind = exported->second,
                                 .importKind = exported->second,
                                 .file = dll.name};
    }
    Resolution symbol = resolve(std::move(route.need), std::move(route.evidence), modules[consumer],
                                modules[route.exporter.value_or(consumer)]);
    symbol.consumer = consumer;
    return symbol;
  }

  void addEntries() {
    for (auto [consumer, routes] : llvm::enumerate(unresolved)) {
      for (auto &[name, route] : routes) {
        if (!route.exporter)
          continue;
        const Module &dll = modules[*route.exporter];
        Resolution symbol = resolutionOf(consumer, route);
        if (dll.isBuiltApart && symbol.awaitsRelink) {
          route.isCured = true;
          if (!std::exchange(result.links[*route.exporter].awaitsRelink, true))
            editedLists.insert(*route.exporter);
        }
        if (!symbol.needsEntry || dll.list.path.empty())
          continue;
        route.isCured = true;
        if (result.links[*route.exporter]
                .edit.add
                .try_emplace(listSpelling(symbol.need.name, dll.machine).str(),
                             symbol.kind == SymbolKind::Data)
                .second)
          editedLists.insert(*route.exporter);
      }
    }
  }

  Error applyEdits() {
    for (size_t index : std::exchange(editedLists, {})) {
      const ExportListFile &list = modules[index].list;
      TRY_SET(std::string bytes, inFile(list.path, list.format.edit(list.bytes.value_or(""),
                                                                    result.links[index].edit)));
      TRY_SET(ExportList content, inFile(list.path, list.format.parse(bytes)));
      build.setList(index, content);
    }
    return Error::success();
  }

  std::map<VariableKey, SharedVariable> findSharedVariables() const {
    std::map<VariableKey, SharedVariable> variables;
    for (const Routes &routes : unresolved) {
      for (const auto &[name, route] : routes) {
        const std::optional<SymbolDefinition> &definition = route.evidence.definition;
        if (!route.exporter || route.evidence.howToLink || definition->kind != SymbolKind::Data)
          continue;
        for (const Reference &reference : route.need.references) {
          if (!reference.isDirect)
            continue;
          SharedVariable &variable = variables[{*route.exporter, route.need.name}];
          variable.definer = definition->object;
          variable.readers.insert(reference.from);
        }
      }
    }
    return variables;
  }

  Error markVariables(const std::string &macro) {
    std::map<VariableKey, SharedVariable> variables = findSharedVariables();
    if (variables.empty())
      return Error::success();
    // The verdicts stand without the patch.
    if (Expected<VariableMarks> marks = planVariableMarks(build, variables, macro))
      result.marks = std::move(*marks);
    else
      diagnostics.note(Msg::NoPatchOffered, messageOf(marks.takeError()));

    for (auto &[key, isExported] : result.marks.variables) {
      const auto &[dll, name] = key;
      // An entry is what pulls an archive's member in. Beside dllexport, link.exe warns of one.
      isExported &= variables[key].definer.member.empty();
      if (isExported &&
          result.links[dll].edit.add.erase(listSpelling(name, modules[dll].machine).str()))
        editedLists.insert(dll);
      build.markVariable(dll, name, isExported);
      result.links[dll].awaitsCompile = true;
      for (auto [consumer, routes] : llvm::enumerate(unresolved)) {
        if (auto route = routes.find(name);
            route != routes.end() && route->second.exporter == dll) {
          route->second.isCured = true;
          result.links[consumer].awaitsCompile = true;
        }
      }
    }
    TRY(applyEdits());
    return modelAndRoute();
  }

  // Looks for twins and internal definitions in all the build's objects of one machine.
  Error explainUnfound(Machine machine, ArrayRef<Route *> routes) const {
    Module whole{.machine = machine, .inputs = {.files = objectFilesOf(build)}};
    llvm::erase_if(whole.inputs.files,
                   [&](const InputFile &file) { return !canLinkTogether(file.machine, machine); });
    // Many links may lack one name.
    std::vector<NeededSymbol> needs;
    llvm::StringMap<size_t> positions;
    for (const Route *route : routes)
      if (auto [place, isNew] = positions.try_emplace(route->need.name, needs.size()); isNew)
        needs.push_back(route->need);
      else
        mergeNeeds(needs[place->second], route->need);
    Module consumer{.machine = machine};
    TRY_SET(GatheredEvidence gathered, gatherEvidence({project, consumer, whole}, needs, {}));
    for (Route *route : routes) {
      Evidence evidence = gathered.evidence[positions[route->need.name]];
      evidence.definition.reset();
      evidence.unreadLibraries = std::move(route->evidence.unreadLibraries);
      route->evidence = std::move(evidence);
    }
    return Error::success();
  }

  // The routes that the report is about, with those that differ only in their link made one.
  MergedRoutes mergeRoutes() {
    MergedRoutes merged;
    for (size_t consumer : llvm::seq(modules.size())) {
      Routes routes = std::move(unresolved[consumer]);
      if (isBlind(consumer) && modules[consumer].loggedSymbols.empty())
        std::erase_if(routes, [](const auto &entry) { return !entry.second.isFound; });
      routes.merge(cured[consumer]);
      for (auto &[name, route] : routes) {
        Evidence &evidence = route.evidence;
        if (!route.isFound)
          evidence.unreadLibraries = librariesThatMayHave(consumer, route.need);
        bool hasOwnCure = evidence.howToLink || evidence.staticMember || !route.isFound;
        std::vector<std::string> key{
            route.need.name, evidence.module, machineName(modules[consumer].machine).str(),
            hasOwnCure ? modules[consumer].outputs.image : "", llvm::join(evidence.rivalDlls, "/")};
        llvm::sort(route.need.references);
        if (auto [place, isNew] = merged.try_emplace(std::move(key), consumer, std::move(route));
            !isNew)
          mergeNeeds(place->second.second.need, route.need);
      }
    }
    return merged;
  }

  Error resolveSymbols() {
    MergedRoutes routes = mergeRoutes();
    std::map<Machine, std::vector<Route *>> unfound;
    for (auto &[consumer, route] : llvm::make_second_range(routes))
      if (!route.isFound)
        unfound[modules[consumer].machine].push_back(&route);
    for (const auto &[machine, some] : unfound)
      TRY(explainUnfound(machine, some));

    std::map<size_t, std::vector<std::string>> weak;
    result.symbols.reserve(routes.size());
    for (auto &[consumer, route] : llvm::make_second_range(routes)) {
      if (route.exporter && route.evidence.definition->isWeakExternal)
        weak[*route.exporter].push_back(route.need.name);
      result.symbols.push_back(resolutionOf(consumer, std::move(route)));
    }
    for (const auto &[index, names] : weak)
      reportWeakEntries(modules[index], names, diagnostics);
    return Error::success();
  }

  // The build's records show a link to have failed, where the model finds nothing wrong.
  void doubtUnexplainedFailures() {
    for (auto [module, link] : llvm::zip(modules, result.links)) {
      if (!module.isSelected || !module.hasJustFailed || link.today != LinkStatus::Links)
        continue;
      link.today = link.afterEdits = LinkStatus::Unknown;
      Finding failure{.id = FindingId::UnexplainedFailure,
                      .message = {Msg::LastLinkFailed, module.name},
                      .file = module.outputs.image};
      if (const std::optional<Command> &command = module.target->command;
          module.isBuiltApart && command)
        failure.message = {Msg::DllIsAbsent, module.name, displayCommand(command->arguments),
                           command->folder};
      diagnostics.add(std::move(failure));
    }
  }

  // A log is the linker's own word. Where the model finds less, that must not pass for success.
  void reportUnexplainedLogs(ArrayRef<ModelledLink> before) {
    auto allAre = [&](LinkStatus DiagnosedLink::*status) {
      return llvm::all_of(llvm::seq(modules.size()), [&](size_t i) {
        return !modules[i].isSelected || result.links[i].*status == LinkStatus::Links;
      });
    };
    // No file shows that it was locked.
    for (const LinkLog &log : project.logs)
      for (const LoggedFault &fault : log.faults)
        if (fault.kind == LoggedFault::Kind::CannotWrite)
          diagnostics.add(findingFor(fault, log.path));
    if (project.logs.empty() || !allAre(&DiagnosedLink::afterEdits))
      return;
    llvm::StringSet<> unresolvedToday;
    for (const ModelledLink &link : before)
      for (const UnresolvedSymbol &symbol : link.outcome.unresolved)
        unresolvedToday.insert(symbol.plainName());
    for (const LinkLog &log : project.logs) {
      std::vector<std::string> errors;
      for (const LoggedSymbol &symbol : log.symbols)
        if (!unresolvedToday.contains(symbol.name))
          errors.push_back(symbol.name.empty() ? symbol.text : qualifiedName(symbol.name));
      if (allAre(&DiagnosedLink::today)) {
        llvm::append_range(errors, llvm::make_first_range(log.gaps.otherErrors));
        for (const LoggedFault &fault : log.faults)
          if (fault.kind != LoggedFault::Kind::CannotWrite)
            errors.push_back(fault.file);
      }
      if (!errors.empty())
        diagnostics.add({.id = FindingId::UnexplainedFailure,
                         .message = {Msg::LogHasOtherErrors, errors},
                         .file = log.path});
    }
  }

  const Project &project;
  const std::vector<Module> &modules;
  Diagnostics &diagnostics;
  BuildModel build;
  BuildDiagnosis result{std::vector<DiagnosedLink>(modules.size())};

  /// For each module: what its link lacks in the latest round, and what earlier rounds cured.
  std::vector<Routes> unresolved;
  std::vector<Routes> cured{modules.size()};
  /// The modules whose edits the model has yet to take in.
  std::set<size_t> editedLists;
  /// Before any edit: each module's exports with their kinds.
  std::map<std::pair<size_t, std::string>, SymbolKind> exportedToday;
  /// Of the DLL that is built apart, if there is one: which of its files have each name.
  std::optional<CurrentExports> exportsApart;
};

} // namespace

Expected<BuildDiagnosis> diagnoseBuild(const Project &project, const DiagnosisOptions &options,
                                       Diagnostics &diagnostics) {
  return BuildDiagnoser(project, diagnostics).run(options);
}

} // namespace defsmith
