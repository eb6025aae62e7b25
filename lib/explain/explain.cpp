#include "explain/explain.h"

#include "diagnose/resolve.h"
#include "explain/absent_file.h"
#include "explain/inquiry.h"
#include "symbol/c_runtime.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

// The order is the precedence of the evidence: what the link itself shows, then what the files
// around it show, and last what the name suggests. Each step takes the symbols that are left.
void runSteps(Inquiry &inquiry) {
  if (inquiry.symbols.empty())
    return;
  explainLinkedConsumers(inquiry);
  explainOtherEntryPoint(inquiry);
  explainRuntime(inquiry);

  searchLibraries(inquiry);
  explainByOffers(inquiry, [](auto &missing, auto &best) { return missing.isOnLink(best); });
  explainLocalImports(inquiry);
  explainByTwins(inquiry, Origin::Link);
  explainObjectsOfDlls(inquiry);
  explainByOffers(inquiry, [](auto &missing, auto &best) {
    return missing.isImported() || best.origin == Origin::Given;
  });

  explainByLargerDll(inquiry);

  // The project's own `connect` is meant before that of some library on the machine.
  searchSources(inquiry);
  explainBySources(inquiry);
  explainByOffers(inquiry, [](auto &, auto &) { return true; });
  explainByTwins(inquiry, Origin::System);
  explainInlineImports(inquiry);
  nameImportSwitches(inquiry);

  explainAbsentEntryPoint(inquiry);
  explainKnownNames(inquiry);
  explainTemplates(inquiry);
  explainByConditions(inquiry);
  explainNotOffered(inquiry);
  explainByShape(inquiry);
  listPossibleCauses(inquiry);
}

// Whether the verdict says only that nothing was found.
bool lacksCause(const Resolution &symbol) {
  using enum Msg;
  return symbol.verdict == Verdict::Undefined || symbol.verdict == Verdict::EntryPoint ||
         llvm::is_contained({NoLibrary, MayBeInAbsentLibrary, OwnerIsUnknown, OfOtherNamespace,
                             OfRuntime, NotInHeaders},
                            symbol.reason.id);
}

// The advice to relink is of no use for a DLL that came without its objects.
bool isOfPrebuiltDll(const Resolution &symbol, const Project &project) {
  const ExportState &state = symbol.evidence.exported;
  return symbol.verdict == Verdict::Exported && state.inImage && !state.inImportLibrary &&
         !project.isWholeBuild && !project.dll().hasObjects();
}

void consider(Resolution &symbol, const FailedLink &link, Inquiry &inquiry) {
  bool isOpen = lacksCause(symbol) || isOfPrebuiltDll(symbol, inquiry.project);
  bool canBeRefined = symbol.verdict == Verdict::StaticImport ||
                      symbol.verdict == Verdict::Mismatch ||
                      symbol.reason.id == Msg::PrebuiltVariableReadDirectly;
  if (symbol.needsUserAction && symbol.need.isNeededByConsumer() && (isOpen || canBeRefined))
    inquiry.add(symbol, link, /*isSettled=*/!isOpen);
}

// Gives each symbol the first line that refers to it, where an object has debug information.
void findUsingLines(const FailedLink &link, ArrayRef<Resolution *> symbols, bool ofAll) {
  std::map<ObjectRef, std::vector<NeededSymbol *>> byObject;
  for (Resolution *symbol : symbols)
    if (NeededSymbol &need = symbol->need;
        (ofAll || symbol->needsUserAction) && !need.usedAt && !need.references.empty())
      byObject[need.references.front().from].push_back(&need);
  for (const InputFile &file : link.files) {
    auto needs = byObject.find({file.path});
    if (needs == byObject.end() || !file.isLooseObject())
      continue;
    llvm::StringSet<> names;
    for (const NeededSymbol *need : needs->second)
      names.insert(need->name);
    std::map<std::string, SourceLine> uses = findUses(file.archive->members.front().bytes, names);
    for (NeededSymbol *need : needs->second)
      if (auto use = uses.find(need->name); use != uses.end())
        need->usedAt = shortened(use->second);
  }
}

Expected<FailedLink> linkOfConsumer(const Dependency &use) {
  const Module &consumer = use.consumer;
  FailedLink link{consumer, consumer.inputs.files};
  llvm::append_range(link.files, use.project.otherLibraries.files);
  if (consumer.link)
    link.otherLibraries = consumer.link->librariesNotFound;
  ObjectSet objects(consumer);
  for (ObjectId id : objects.all()) {
    TRY_SET(ObjectHeader header, objects.headerOf(id));
    llvm::append_range(link.otherLibraries, header.directives.libraries);
  }
  return link;
}

// A consumer's objects do not show which libraries it links. --search asks to have the system's
// named all the same, but for those that every build links.
void nameSearchedSystemLibraries(const Dependency &use, const FailedLink &link,
                                 std::vector<Resolution> &symbols) {
  std::vector<InputFile> searched = use.project.unlinked.files;
  std::erase_if(searched, [&](const InputFile &file) {
    std::string name = fileNameOf(file.path);
    return !isSystemLibrary(name) || isDefaultLibrary(name) || link.namesLibrary(name);
  });
  llvm::StringMap<Resolution *> foreign;
  for (Resolution &symbol : symbols)
    if (!symbol.needsUserAction && symbol.reason.id == Msg::OfOtherNamespace)
      foreign[symbol.need.name] = &symbol;
  for (const Offer &offer :
       findOffers(searched, [&](StringRef name) { return foreign.contains(name); })) {
    Missing missing{*foreign[offer.definition.name], link};
    missing.symbol.evidence.provider = offer.file();
    missing.conclude(Verdict::NotOnLinkLine, Cause::SystemLibrary, Certainty::Likely,
                     {Msg::LibraryNotLinked, offer.file(), missing.referrers(),
                      howToLinkFile(missing.targets(), offer.file())});
  }
}

// Links that lack one name for one reason share an entry of the report.
void mergeAlike(std::vector<Resolution> &symbols) {
  size_t kept = 0;
  for (auto [index, symbol] : llvm::enumerate(symbols)) {
    llvm::MutableArrayRef<Resolution> earlier(symbols.data(), kept);
    const std::string &name = symbol.need.name;
    const Message &reason = symbol.reason;
    auto alike = llvm::find_if(llvm::reverse(earlier), [&](const Resolution &other) {
      return other.need.name != name || other.reason == reason;
    });
    if (alike != earlier.rend() && alike->need.name == name) {
      mergeNeeds(alike->need, symbol.need);
      continue;
    }
    if (kept != index)
      symbols[kept] = std::move(symbol);
    ++kept;
  }
  symbols.resize(kept);
}

} // namespace

Error explainDependency(const Dependency &use, std::vector<Resolution> &symbols,
                        Diagnostics &diagnostics) {
  auto isForeignTemplate = [](const Resolution &symbol) {
    const NeededSymbol &need = symbol.need;
    return !symbol.needsUserAction && symbol.reason.id == Msg::OfOtherNamespace &&
           need.hasDirectReference() && StringRef(qualifiedName(need.name)).contains('<');
  };
  bool searches = !use.project.unlinked.files.empty();
  if (use.project.logs.empty() && !searches &&
      llvm::none_of(symbols, std::mem_fn(&Resolution::needsUserAction)) &&
      llvm::none_of(symbols, isForeignTemplate))
    return Error::success();
  TRY_SET(FailedLink link, linkOfConsumer(use));
  Inquiry inquiry(use.project, diagnostics);
  for (Resolution &symbol : symbols)
    consider(symbol, link, inquiry);
  runSteps(inquiry);
  Inquiry ofTemplates(use.project, diagnostics);
  for (Resolution &symbol : llvm::make_filter_range(symbols, isForeignTemplate))
    ofTemplates.add(symbol, link, /*isSettled=*/false);
  if (!ofTemplates.symbols.empty())
    explainLibrarysTemplates(ofTemplates);
  if (searches)
    nameSearchedSystemLibraries(use, link, symbols);
  findUsingLines(link, llvm::to_vector(llvm::make_pointer_range(symbols)), /*ofAll=*/false);
  explainLoggedFiles(use.project, link, diagnostics);
  return Error::success();
}

void explainBuild(const Project &project, BuildDiagnosis &diagnosis, Diagnostics &diagnostics) {
  std::vector<FailedLink> links;
  for (auto [module, link] : llvm::zip(project.modules, diagnosis.links)) {
    links.push_back({module, link.outcome.files, link.outcome.missingLibraries,
                     /*isWhole=*/module.unbuiltInputs.empty()});
    llvm::append_range(links.back().otherLibraries, link.outcome.assumedLibraries);
  }
  std::map<Machine, Inquiry> inquiries;
  std::map<size_t, std::vector<Resolution *>> byLink;
  for (Resolution &symbol : diagnosis.symbols) {
    const FailedLink &link = links[symbol.consumer];
    consider(symbol, link,
             inquiries.try_emplace(link.module.machine, project, diagnostics).first->second);
    byLink[symbol.consumer].push_back(&symbol);
  }
  for (auto &[machine, inquiry] : inquiries)
    runSteps(inquiry);
  for (const auto &[index, symbols] : byLink)
    findUsingLines(links[index], symbols, project.findsEveryLine);
  mergeAlike(diagnosis.symbols);
  reportAbsentInputs(project, links, diagnosis, diagnostics);
}

} // namespace defsmith
