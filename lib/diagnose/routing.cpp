#include "diagnose/routing.h"

#include "diagnose/link_advice.h"
#include "support/path.h"
#include "symbol/c_runtime.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

/// A definition, as one module's link has it.
struct Candidate {
  size_t module;
  const SymbolDefinition *definition;
  /// The link takes the object today.
  bool isLinked;
};

/// All that a build has of one name.
struct Definers {
  std::vector<std::pair<ObjectId, SymbolDefinition>> definitions;
  /// The import libraries of DLLs outside the build.
  std::vector<const InputFile *> importers;
};

std::map<std::string, Route> routesOf(const Module &module, const LinkOutcome &outcome) {
  std::map<std::string, Route> routes;
  for (const UnresolvedSymbol &symbol : outcome.unresolved) {
    if (!module.isSelected ||
        (symbol.isExport && symbol.referrers.empty() && !isPythonModuleInit(symbol.name)))
      continue;
    StringRef name = symbol.name;
    bool isDirect = !consumeImportPrefix(name);
    NeededSymbol &need = routes[name.str()].need;
    need.name = name;
    need.links = {module.name};
    need.isEntryPoint |= symbol.isEntryPoint;
    need.alternate = symbol.alternate;
    for (ObjectId id : symbol.referrers)
      need.references.push_back({outcome.objects().refOf(id), isDirect});
    if (symbol.referrers.empty())
      need.references.push_back({{module.name}, isDirect});
  }
  return routes;
}

class Router {
public:
  explicit Router(const BuildModel &build)
      : build(build), modules(build.project.modules), files(objectFilesOf(build)) {
    std::set<const LoadedArchive *> known;
    for (auto [index, link] : llvm::enumerate(build.links)) {
      for (auto [position, file] : llvm::enumerate(link.outcome.files)) {
        users[file.archive.get()].emplace_back(index, position);
        if (file.contents == Contents::ImportLibrary && file.archive->index &&
            known.insert(file.archive.get()).second)
          files.push_back(file);
      }
      if (modules[index].kind == ModuleKind::StaticLibrary)
        for (const InputFile &file : modules[index].inputs.files)
          staticLibraries[file.archive.get()] = index;
    }
  }

  Expected<std::vector<std::map<std::string, Route>>> run() {
    std::vector<std::map<std::string, Route>> routes;
    routes.reserve(modules.size());
    NameSet names;
    for (auto [module, link] : llvm::zip(modules, build.links)) {
      for (const auto &[name, route] : routes.emplace_back(routesOf(module, link.outcome))) {
        names.insert(name);
        names.insert(route.need.alternate);
      }
    }
    if (!names.empty())
      TRY(findDefiners(names));
    for (auto [index, ofLink] : llvm::enumerate(routes))
      for (auto &[name, route] : ofLink)
        chooseSource(index, route);
    return routes;
  }

private:
  Error findDefiners(const NameSet &names) {
    ObjectSet objects(files);
    TRY_SET(std::vector<Hit> hits, objects.search(names));
    TRY_SET(std::vector<SymbolDefinition> definitions, objects.locate(hits));
    for (auto [hit, definition] : llvm::zip(hits, definitions))
      definers[hit.name].definitions.emplace_back(hit.id, std::move(definition));
    TRY_SET(hits, objects.searchImports([&](StringRef name) {
      return consumeImportPrefix(name) && names.contains(name);
    }));
    for (Hit hit : hits) {
      consumeImportPrefix(hit.name);
      definers[hit.name].importers.push_back(&objects.fileOf(hit.id));
    }
    return Error::success();
  }

  // A DLL is not meant to pass on a library that came from outside the build, such as the runtime.
  bool isOwnCode(const InputFile &file, const Module &module) const {
    return file.isAlwaysLinked() || staticLibraries.contains(file.archive.get()) ||
           ((module.isBuiltApart || !module.target->command) &&
            !isSystemLibrary(fileNameOf(file.path)));
  }

  std::vector<Candidate> candidatesFor(const Definers &found, Machine machine) {
    std::vector<Candidate> candidates;
    for (const auto &[id, definition] : found.definitions) {
      if (!canLinkTogether(files[id.file].machine, machine))
        continue;
      for (auto [module, position] : users[files[id.file].archive.get()])
        if (const LinkOutcome &outcome = build.links[module].outcome;
            isOwnCode(outcome.files[position], modules[module]))
          candidates.push_back(
              {module, &definition,
               modules[module].isBuiltApart || outcome.linked.contains({position, id.member})});
    }
    return candidates;
  }

  // Gives the route to the best of some DLLs, unless two have an equal claim with different code.
  bool routeToDll(std::vector<Candidate> candidates, Route &route) const {
    if (candidates.empty())
      return false;
    auto rank = [&](const Candidate &candidate) {
      bool isExported =
          candidates.size() > 1 && std::ranges::count(build.links[candidate.module].outcome.exports,
                                                      route.need.name, &Export::symbol) > 0;
      return std::tuple(isExported, candidate.definition->linkage == Linkage::Strong,
                        candidate.isLinked);
    };
    Candidate best = *std::ranges::max_element(candidates, {}, rank);
    std::set<std::string> rivals;
    for (const Candidate &other : candidates)
      if (other.module != best.module && best.definition->linkage == Linkage::Strong &&
          other.definition != best.definition && rank(other) == rank(best))
        rivals.insert({modules[best.module].name, modules[other.module].name});
    route.evidence.rivalDlls.assign(rivals.begin(), rivals.end());
    if (rivals.empty()) {
      route.exporter = best.module;
      route.evidence.definition = *best.definition;
      route.evidence.module = modules[best.module].name;
    }
    return true;
  }

  static Message howToLink(const Module &consumer, const Module *provider, StringRef library) {
    const BuildTarget &target = *consumer.target;
    if (provider && !provider->target->label.empty() && target.system == BuildSystem::CMake)
      return {Msg::LinkInCMake, provider->target->label, target.label};
    if (provider && target.system == BuildSystem::Bazel)
      return {provider->kind == ModuleKind::Dll ? Msg::ImportInBazel : Msg::LinkInBazel,
              provider->target->label, target.label};
    if (provider && target.system == BuildSystem::MsBuild)
      return {Msg::ReferInProject, absolutePath(library), target.label, provider->target->label};
    return provider ? Message(Msg::LinkByName, library, consumer.name)
                    : howToLinkFile(targetsOf(consumer, {}), library);
  }

  void routeOffLinkLine(size_t consumer, const Module *provider, StringRef library,
                        Route &route) const {
    route.evidence.provider = library;
    route.evidence.howToLink = howToLink(modules[consumer], provider, library);
  }

  bool routeToDllElsewhere(size_t consumer, std::vector<Candidate> candidates, Route &route) const {
    std::erase_if(candidates, [&](const Candidate &candidate) {
      const Module &module = modules[candidate.module];
      return module.kind != ModuleKind::Dll || !candidate.isLinked || candidate.module == consumer;
    });
    if (!routeToDll(std::move(candidates), route))
      return false;
    if (!route.exporter)
      return true;
    const Module &dll = modules[*route.exporter];
    const Outputs &outputs = dll.outputs;
    // The consumer's build has no target for a DLL that is built apart.
    if (dll.isBuiltApart)
      routeOffLinkLine(consumer, nullptr, outputs.importLibraryForUsers(), route);
    else
      routeOffLinkLine(consumer, &dll, outputs.importLibrary, route);
    if (build.dllsLoadedBy(*route.exporter).test(consumer)) {
      route.evidence.howToLink = {Msg::LinkWouldBeCircular, dll.name, modules[consumer].name};
      route.exporter.reset();
    }
    return true;
  }

  // Only `__imp_f` stays unresolved where a library of the link itself has `f`.
  bool routeToOwnArchive(size_t consumer, const Definers &found, Route &route) {
    for (const auto &[id, definition] : found.definitions)
      for (auto [module, position] : users[files[id.file].archive.get()])
        if (module == consumer && !route.need.hasDirectReference())
          route.evidence.staticMember = definition.object;
    return route.evidence.staticMember.has_value();
  }

  bool routeToOtherLibrary(size_t consumer, const Definers &found, Route &route) const {
    Machine machine = modules[consumer].machine;
    for (const auto &[id, definition] : found.definitions) {
      const InputFile &file = files[id.file];
      if (file.isLooseObject() || !canLinkTogether(file.machine, machine))
        continue;
      auto library = staticLibraries.find(file.archive.get());
      route.evidence.outside = definition;
      routeOffLinkLine(consumer,
                       library == staticLibraries.end() ? nullptr : &modules[library->second],
                       file.path, route);
      return true;
    }
    for (const InputFile *file : found.importers) {
      if (!canLinkTogether(file->machine, machine))
        continue;
      // On the link line already, it lacks only the plain name, which a variable never has.
      if (std::ranges::count(build.links[consumer].outcome.files, file->archive,
                             &InputFile::archive) > 0)
        route.evidence.exported = {.inImportLibrary = true,
                                   .kind = SymbolKind::Data,
                                   .importKind = SymbolKind::Data,
                                   .file = file->path};
      else
        routeOffLinkLine(consumer, nullptr, file->path, route);
      return true;
    }
    return false;
  }

  void chooseSource(size_t consumer, Route &route) {
    NeededSymbol &need = route.need;
    Machine machine = modules[consumer].machine;
    if (need.isEntryPoint || isMainName(need.name, machine) || isPythonModuleInit(need.name) ||
        isRuntimeName(need.name, machine))
      return;
    if (!definers.contains(need.name) && definers.contains(need.alternate))
      need.name = need.alternate;
    const Definers &found = definers.contains(need.name) ? definers[need.name] : noDefiners;
    std::vector<Candidate> candidates = candidatesFor(found, machine);
    std::vector<Candidate> onLinkLine;
    for (size_t provider : build.links[consumer].providers)
      llvm::copy_if(candidates, std::back_inserter(onLinkLine),
                    [&](const Candidate &candidate) { return candidate.module == provider; });

    route.isFound = routeToDll(std::move(onLinkLine), route) ||
                    routeToOwnArchive(consumer, found, route) ||
                    routeToDllElsewhere(consumer, candidates, route) ||
                    routeToOtherLibrary(consumer, found, route);
    if (!route.isFound && !candidates.empty()) {
      route.evidence.outside = *candidates.front().definition;
      route.isFound = true;
    }
  }

  const BuildModel &build;
  const std::vector<Module> &modules;
  std::vector<InputFile> files;
  /// For each file, the modules that link with it, and its place among the files of each.
  std::map<const LoadedArchive *, std::vector<std::pair<size_t, uint32_t>>> users;
  std::map<const LoadedArchive *, size_t> staticLibraries;
  llvm::StringMap<Definers> definers;
  const Definers noDefiners;
};

} // namespace

Expected<std::vector<std::map<std::string, Route>>> routeUnresolved(const BuildModel &build) {
  return Router(build).run();
}

std::vector<InputFile> objectFilesOf(const BuildModel &build) {
  std::vector<InputFile> files;
  std::set<const LoadedArchive *> known;
  for (auto [module, link] : llvm::zip(build.project.modules, build.links))
    for (const InputFile &file :
         llvm::concat<const InputFile>(module.inputs.files, link.outcome.files))
      if (file.contents == Contents::Objects && known.insert(file.archive.get()).second)
        files.push_back(file);
  return files;
}

} // namespace defsmith
