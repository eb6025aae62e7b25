#include "link/link_model.h"

#include "link/absent_system.h"
#include "link/link_options.h"
#include "support/parallel.h"
#include "support/path.h"
#include "symbol/c_runtime.h"
#include "symbol/ownership.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

namespace defsmith {

class LinkModel::Linker : LinkOutcome {
public:
  Linker(LinkModel &model, LinkJob job)
      : model(model), job(std::move(job)), machine(this->job.module.machine),
        command(this->job.module.link ? *this->job.module.link : plainCommand),
        options(readLinkOptions(this->job.arguments, machine)) {}

  Expected<LinkOutcome> run() {
    for (const std::string &name : command.librariesNotFound)
      (isDefaultLibrary(name) ? assumedLibraries : missingLibraries).push_back(name);
    addSettings(options, std::nullopt);
    TRY(addFiles(std::move(job.files)));
    for (const std::string &name : options.includes)
      addRoot(name);
    TRY(drainQueue());
    for (const std::string &library : options.libraries)
      TRY(addDefaultLibrary(library));
    TRY(drainQueue());

    addListedExports();
    chooseEntryPoint();
    if (!options.delayedDlls.empty())
      addRoot(machine == Machine::X86 ? "___delayLoadHelper2@8" : "__delayLoadHelper2");
    TRY(addRootsAndAliases());
    do {
      TRY(drainQueue());
      TRY(addRootsAndAliases());
    } while (!queue.empty() || assumeStartUpCode());

    if (options.refusesLocalImports)
      for (const LinkSymbol &symbol : table.symbols)
        if (!symbol.resolved() && table.isSatisfied(symbol))
          refusedImports.push_back(symbol.name.str());
    collectUnresolved();
    collectExports();
    if (!options.forcesDuplicates && machine != Machine::Arm64EC)
      duplicates = std::move(table.duplicates);
    return LinkOutcome(std::move(*this));
  }

private:
  // In the queue, this stands for the reading of an archive's index.
  static constexpr uint32_t indexOfArchive = UINT32_MAX;

  Error addFiles(std::vector<InputFile> added) {
    if (!model.substitutes.empty())
      for (InputFile &file : added)
        if (auto other = model.substitutes.find(pathKey(file.path));
            other != model.substitutes.end())
          file.archive = other->second.archive;
    TRY(model.index.add(added));
    size_t known = queue.size();
    for (InputFile &file : added) {
      auto position = static_cast<uint32_t>(files.size());
      knownLibraries.insert(StringRef(fileNameOf(file.path)).lower());
      if (isSearched(file) && positions.try_emplace(model.index.numberOf(file), position).second)
        queue.push_back({position, indexOfArchive});
      for (auto [member, content] : llvm::enumerate(file.archive->members))
        if (file.isAlwaysLinked() &&
            (isObject(content.kind) || content.kind == FileKind::ShortImport))
          take({position, static_cast<uint32_t>(member)});
      files.push_back(std::move(file));
    }
    // link.exe reads every object before it searches any library.
    if (command.isMicrosofts())
      std::stable_partition(queue.begin() + static_cast<ptrdiff_t>(known), queue.end(),
                            [](ObjectId id) { return id.member != indexOfArchive; });
    for (LinkSymbol *symbol : std::exchange(withoutDefiner, {}))
      seek(*symbol);
    return Error::success();
  }

  static std::string withLibExtension(StringRef name) {
    return name.contains('.') ? name.str() : name.str() + ".lib";
  }

  Error addDefaultLibrary(StringRef written) {
    std::string name = withLibExtension(written);
    std::string lowered = StringRef(fileNameOf(name)).lower();
    if (options.ignoresDefaultLibraries || !knownLibraries.insert(lowered).second)
      return Error::success();
    std::optional<std::string> path = findLinkInput(
        command, name, [&](StringRef path) { return model.substitutes.contains(pathKey(path)); });
    if (!path) {
      (isSystemLibrary(name) ? assumedLibraries : missingLibraries).push_back(name);
      return Error::success();
    }
    std::string key = pathKey(*path);
    if (auto other = model.substitutes.find(key); other != model.substitutes.end())
      return addFiles({other->second});
    if (!model.defaultLibraries.contains(key)) {
      TRY_SET(std::vector<InputFile> opened, openInputFiles(InputPath{*path}));
      model.defaultLibraries[key] = std::move(opened.front());
    }
    return addFiles({model.defaultLibraries[key]});
  }

  void take(ObjectId id) {
    if (linked.insert(id).second)
      queue.push_back(id);
  }

  // The entry of the first archive of this link that has the name.
  const NameIndex::Entry *firstDefiner(StringRef name) const {
    const NameIndex::Entry *first = nullptr;
    auto rank = [&](const NameIndex::Entry *entry) {
      return std::pair(positions.lookup(entry->archive), entry);
    };
    model.index.forEachDefiner(name, [&](const NameIndex::Entry &entry) {
      if (positions.contains(entry.archive) && (!first || rank(&entry) < rank(first)))
        first = &entry;
    });
    return first;
  }

  // A name that has a fallback takes no member, even where an archive defines it.
  void takeFor(LinkSymbol &symbol, const NameIndex::Entry &entry) {
    if (symbol.isDefined() || symbol.alias)
      return;
    ObjectId id{positions.lookup(entry.archive), entry.member};
    if (objects().isOpaque(id))
      symbol.state = LinkSymbol::State::Weak;
    take(id);
  }

  void seek(LinkSymbol &symbol) {
    symbol.wasSought = true;
    if (symbol.isDefined())
      return;
    const NameIndex::Entry *entry = firstDefiner(symbol.name);
    symbol.hasDefiner = entry;
    if (!entry)
      withoutDefiner.push_back(&symbol);
    else if (uint32_t position = positions.lookup(entry->archive); position < searchedFiles)
      takeFor(symbol, *entry);
    else
      waiting[position].emplace_back(entry, &symbol);
  }

  LinkSymbol &need(StringRef name) {
    LinkSymbol &symbol = table[name];
    if (!symbol.wasSought)
      seek(symbol);
    return symbol;
  }

  LinkSymbol &addRoot(StringRef name) {
    return need(table.find(name) ? name : llvm::StringSaver(storage).save(name));
  }

  void searchArchive(uint32_t position) {
    searchedFiles = position + 1;
    // Members are taken in the order of the index. One that is yet to be written will be sorted.
    if (files[position].archive->index)
      llvm::sort(waiting[position]);
    else
      std::ranges::sort(waiting[position], {}, [](const auto &one) { return one.second->name; });
    for (auto [entry, symbol] : waiting[position])
      takeFor(*symbol, *entry);
  }

  void addSettings(const Directives &directives, std::optional<ObjectId> id) {
    for (const std::string &library : directives.ignoredLibraries)
      knownLibraries.insert(StringRef(withLibExtension(library)).lower());
    alternateNames.insert(directives.alternateNames.begin(), directives.alternateNames.end());
    if (!id)
      return;
    for (const auto &[key, value] : directives.mismatchKeys) {
      const auto &[firstValue, firstId] = settings.try_emplace(key, value, *id).first->second;
      if (value != firstValue && std::ranges::count(mismatches, key, &SettingMismatch::key) == 0)
        mismatches.push_back({key, {firstValue, value}, {firstId, *id}});
    }
    if (options.entry.empty())
      options.entry = directives.entry;
    if (options.subsystem.empty())
      options.subsystem = directives.subsystem;
  }

  Error addObject(const Object &object, ObjectId id) {
    if (object.role == ObjectRole::Opaque && !opaqueObject)
      opaqueObject = id;
    table.addDefinitions(object, id);
    for (const Definition &definition : object.definitions)
      if (definition.isWritable && definition.linkage == Linkage::Inline)
        inlineData.emplace_back(definition, id);
    for (StringRef name : llvm::concat<const StringRef>(
             object.references, llvm::to_vector_of<StringRef>(object.directives.includes)))
      if (LinkSymbol &symbol = need(name); !symbol.isDefined())
        symbol.referrers.push_back(id);
    llvm::append_range(exportDirectives, object.directives.exports);
    addSettings(object.directives, id);
    for (const std::string &library : object.directives.libraries)
      TRY(addDefaultLibrary(library));
    return Error::success();
  }

  // Reading is most of the work, and the order does not matter to it.
  Expected<std::vector<const Object *>> readObjects(ArrayRef<ObjectId> ids) {
    std::vector<const Object *> read;
    std::vector<std::pair<ObjectId, Object *>> unread;
    for (ObjectId id : ids) {
      const LoadedArchive &archive = *files[id.file].archive;
      if (id.member == indexOfArchive) {
        read.push_back(nullptr);
      } else if (!archive.objects.empty()) {
        read.push_back(&archive.objects[id.member]);
      } else {
        auto [place, isNew] = model.members.try_emplace({files[id.file].archive, id.member});
        read.push_back(&place->second);
        if (isNew)
          unread.emplace_back(id, &place->second);
      }
    }
    TRY(forEachInParallel(unread.size(), "Reading objects", [&](size_t i) -> Error {
      auto [id, object] = unread[i];
      Expected<Object> result = readObject(objects().memberOf(id).bytes, {.internal = false});
      if (!result)
        return inFile(objects().nameOf(id), result.takeError());
      *object = std::move(*result);
      return Error::success();
    }));
    return read;
  }

  Error drainQueue() {
    while (!queue.empty()) {
      std::vector<ObjectId> ids = std::exchange(queue, {});
      TRY_SET(std::vector<const Object *> read, readObjects(ids));
      for (auto [id, object] : llvm::zip(ids, read)) {
        if (object)
          TRY(addObject(*object, id));
        else
          searchArchive(id.file);
      }
    }
    return Error::success();
  }

  void addListedExports() {
    for (const Export &entry : job.entries) {
      std::string name = objectSpelling(entry.name, machine);
      std::string target = entry.symbol.empty() ? name : objectSpelling(entry.symbol, machine);
      options.exports.push_back({name, entry.forwarder.empty() ? target : entry.forwarder,
                                 entry.kind == SymbolKind::Data, entry.isPrivate});
    }
  }

  bool isAvailable(StringRef name) const {
    const LinkSymbol *symbol = table.find(name);
    return (symbol && (symbol->isDefined() || symbol->alias)) || firstDefiner(name);
  }

  std::string mainFunction(StringRef name) const {
    std::string symbol = objectSpelling(name, machine);
    return machine == Machine::X86 && name.ends_with("WinMain") ? symbol + "@16" : symbol;
  }

  void chooseEntryPoint() {
    if (!options.hasEntryPoint)
      return;
    auto has = [&](StringRef name) { return isAvailable(mainFunction(name)); };
    std::string name = options.entry;
    if (name.empty() && options.isDll) {
      name = machine == Machine::X86 ? "_DllMainCRTStartup@12" : "_DllMainCRTStartup";
    } else if (name.empty()) {
      bool hasWindows = options.subsystem.empty()
                            ? !has("main") && !has("wmain") && (has("WinMain") || has("wWinMain"))
                            : options.subsystem == "windows";
      name = hasWindows ? "WinMain" : "main";
      // With no main function of any kind, nothing shows the subsystem, and the linker stops.
      name = has(name)                   ? name + "CRTStartup"
             : has("w" + name)           ? "w" + name + "CRTStartup"
             : options.subsystem.empty() ? name
                                         : name + "CRTStartup";
    }
    entryPoint = &addRoot(machine == Machine::X86 && !isMsvcMangled(name) ? "_" + name : name);
  }

  // The runtime's entry point, where its library is absent, is known to call the main function.
  bool assumeStartUpCode() {
    if (!entryPoint || entryPoint->resolved() || assumedLibraries.empty())
      return false;
    auto [function, rest] = listSpelling(entryPoint->name, machine).split("CRTStartup");
    if (function == listSpelling(entryPoint->name, machine))
      return false;
    entryPoint->state = LinkSymbol::State::Weak;
    entryPoint = options.isDll ? nullptr : &addRoot(mainFunction(function));
    return true;
  }

  static bool isForwarder(const ExportDirective &entry) {
    return entry.target != entry.name && StringRef(entry.target).contains('.');
  }

  Error addRootsAndAliases() {
    std::vector<LinkSymbol *> undecorated;
    if (entryPoint)
      undecorated.push_back(entryPoint);
    for (const ExportDirective &entry : exportDirectives)
      if (!isForwarder(entry))
        addRoot(entry.target);
    for (const ExportDirective &entry : options.exports)
      if (!isForwarder(entry))
        undecorated.push_back(&addRoot(entry.target));
    TRY(bindToDecoratedNames(undecorated));

    for (const auto &[name, alternate] : alternateNames)
      if (LinkSymbol *symbol = table.find(name); symbol && !symbol->isDefined() && !symbol->alias &&
                                                 !symbol->hasDefiner && isAvailable(alternate))
        symbol->alias = &addRoot(alternate);
    if (std::string name = objectSpelling("_load_config_used", machine); isAvailable(name))
      addRoot(name);
    return Error::success();
  }

  Error bindToDecoratedNames(ArrayRef<LinkSymbol *> roots) {
    llvm::StringMap<LinkSymbol *> unbound;
    for (LinkSymbol *root : roots)
      if (!root->isDefined() && !root->alias && !root->hasDefiner && !isMsvcMangled(root->name))
        unbound[listSpelling(root->name, machine)] = root;
    if (unbound.empty())
      return Error::success();
    auto fits = [&](StringRef name) {
      return unbound.contains(undecoratedFunction(name, machine));
    };
    std::vector<StringRef> names;
    for (const LinkSymbol &symbol : table.symbols)
      if (fits(symbol.name))
        names.push_back(symbol.name);
    TRY_SET(std::vector<Hit> hits, objects().search(fits));
    llvm::append_range(names, llvm::map_range(hits, std::mem_fn(&Hit::name)));
    for (StringRef name : names)
      if (LinkSymbol *root = unbound.lookup(undecoratedFunction(name, machine)); !root->alias)
        root->alias = &addRoot(name);
    return Error::success();
  }

  bool isAssumed(StringRef name) const {
    return !assumedLibraries.empty() && !(job.knownMissing && job.knownMissing->contains(name)) &&
           isWellKnown(name, machine) &&
           !librariesThatMayOffer(assumedLibraries, name, machine).empty();
  }

  void collectUnresolved() {
    if (options.forcesUnresolved)
      return;
    llvm::DenseSet<StringRef> exported;
    for (const ExportDirective &entry :
         llvm::concat<ExportDirective>(options.exports, exportDirectives))
      exported.insert(entry.target);
    for (LinkSymbol &symbol : table.symbols) {
      if (table.isSatisfied(symbol) || isLinkerDefined(symbol.name, machine))
        continue;
      auto found = alternateNames.find(symbol.name.str());
      std::string alternate = found == alternateNames.end() ? "" : found->second;
      if (&symbol != entryPoint &&
          (isAssumed(symbol.name) || (!alternate.empty() && isAssumed(alternate))))
        continue;
      unresolved.push_back({symbol.name.str(), std::move(symbol.referrers), alternate,
                            exported.contains(symbol.name), &symbol == entryPoint});
    }
  }

  // The import library has the symbol that an entry was bound to, with any alias put into it.
  // lld-link does that for a weak definition too: see weakNameOfBody.
  std::string importNameOf(const ExportDirective &entry) {
    const LinkSymbol *target = table.find(entry.target);
    const LinkSymbol *bound = target ? target->resolved() : nullptr;
    if (!bound || bound == target || entry.isPrivate ||
        (command.isMicrosofts() && undecoratedFunction(bound->name, machine).empty()))
      return entry.name;
    if (entry.name == entry.target)
      return bound->name.str();
    auto [before, after] = bound->name.split(listSpelling(entry.target, machine));
    if (before == bound->name)
      refusedAliases.push_back(entry.name);
    return (before + listSpelling(entry.name, machine) + after).str();
  }

  // A list or an option wins over a dllexport of the same name.
  void collectExports() {
    llvm::DenseSet<StringRef> names;
    for (auto [i, entry] :
         llvm::enumerate(llvm::concat<ExportDirective>(options.exports, exportDirectives))) {
      if (!names.insert(entry.name).second)
        continue;
      std::string symbol = i < options.exports.size() ? importNameOf(entry) : entry.name;
      exports.push_back({.name = listSpelling(entry.name, machine).str(),
                         .symbol = std::move(symbol),
                         .kind = entry.isData ? SymbolKind::Data : SymbolKind::Code,
                         .isPrivate = entry.isPrivate});
    }
  }

  LinkModel &model;
  LinkJob job;
  Machine machine;
  const LinkCommand plainCommand{.libraryFolders = foldersOfLibVariable()};
  const LinkCommand &command;
  LinkOptions options;

  SymbolTable table;
  llvm::BumpPtrAllocator storage;
  std::vector<ObjectId> queue;
  /// Where each archive of the index is among `files`.
  llvm::DenseMap<uint32_t, uint32_t> positions;
  /// The archives before this position have had their turn in the queue.
  uint32_t searchedFiles = 0;
  /// For each archive that has not, the symbols that it is the first to define.
  std::map<uint32_t, std::vector<std::pair<const NameIndex::Entry *, LinkSymbol *>>> waiting;
  /// A default library may yet define these.
  std::vector<LinkSymbol *> withoutDefiner;
  /// File names in lower case, which /DEFAULTLIB is not to add: known already, or ignored.
  llvm::StringSet<> knownLibraries;

  LinkSymbol *entryPoint = nullptr;
  std::vector<ExportDirective> exportDirectives;
  std::map<std::string, std::string> alternateNames;
  std::map<std::string, std::pair<std::string, ObjectId>> settings;
};

Expected<LinkOutcome> LinkModel::link(LinkJob job) { return Linker(*this, std::move(job)).run(); }

void LinkModel::substitute(InputFile file) {
  std::string key = pathKey(file.path);
  substitutes[key] = std::move(file);
}

size_t LinkModel::countDefiners(StringRef name) const {
  size_t count = 0;
  index.forEachDefiner(name, [&](const NameIndex::Entry &) { ++count; });
  return count;
}

} // namespace defsmith
