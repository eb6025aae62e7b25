#include "link/current_exports.h"

#include "link/link_model.h"
#include "link/link_options.h"

namespace defsmith {

std::vector<ExportDirective> exportOptions(const Module &dll) {
  return dll.link ? readLinkOptions(dll.link->arguments, dll.machine).exports
                  : std::vector<ExportDirective>();
}

CurrentExports::CurrentExports(const Module &dll) : dll(dll) {
  for (const ExportTable &table : dll.exports) {
    for (const Export &entry : table.exports) {
      if (table.source == ExportSource::ImportLibrary) {
        importLibraries.try_emplace(entry.symbol, Source{&table, &entry});
        importedSymbols[entry.name] = entry.symbol;
      } else if (table.source == ExportSource::Image) {
        images.try_emplace(entry.name, Source{&table, &entry});
        imageOrdinals.insert(*entry.ordinal % 0x10000);
      } else if (entry.isPrivate) {
        privateNames.insert(entry.name);
      } else {
        lists.try_emplace(entry.name, Source{&table, &entry});
      }
    }
  }
  for (const InputFile &file : dll.inputs.files)
    if (file.isLooseObject() && file.contents == Contents::Objects)
      addDirectives(file.archive->objects.front().directives, file.path);
  if (dll.link)
    addDirectives({.exports = exportOptions(dll)}, dll.link->source);
}

void CurrentExports::addDirectives(const Directives &directives, StringRef file) {
  for (const ExportDirective &directive : directives.exports)
    if (!directive.isPrivate)
      bySymbol.try_emplace(
          directive.name,
          ExportState{.inDirective = true,
                      .isAlias = directive.target != directive.name,
                      .kind = directive.isData ? SymbolKind::Data : SymbolKind::Code,
                      .file = file.str()});
}

Error CurrentExports::addMemberDirectives(ArrayRef<Hit> needed) {
  ObjectSet library(dll);
  std::vector<ObjectId> members = objectsOf(needed);
  llvm::erase_if(members, [&](ObjectId id) { return library.fileOf(id).isLooseObject(); });
  TRY_SET(std::vector<Directives> ofMembers, library.directivesOf(members));

  std::optional<LinkOutcome> link;
  for (auto [id, directives] : llvm::zip(members, ofMembers)) {
    if (directives.exports.empty())
      continue;
    // A DLL that has been linked shows by itself which members it pulled in.
    bool isLinked = library.fileOf(id).isWholeArchive ||
                    llvm::any_of(directives.exports, [&](const ExportDirective &directive) {
                      ExportState built = find(directive.name);
                      return (built.inImage || built.inImportLibrary) && !built.inList;
                    });
    if (!isLinked && (!dll.isBuilt() || dll.hasKnownExports) && !link) {
      TRY_SET(link, LinkModel().link({dll}));
    }
    if (isLinked || (link && link->linked.contains(id)))
      addDirectives(directives, library.nameOf(id));
  }
  return Error::success();
}

void CurrentExports::addBoundEntry(StringRef name, const ListEntry &entry) {
  if (!entry.isPrivate && entry.target.empty())
    bySymbol[name] = {.inImage = images.contains(entry.name),
                      .inList = true,
                      .kind = SymbolKind::Code,
                      .file = dll.list.path};
}

void CurrentExports::withdraw(StringRef entry) {
  lists.erase(entry);
  images.erase(entry);
  importLibraries.erase(importedSymbols.lookup(entry));
  importLibraries.erase(objectSpelling(entry, dll.machine));
}

bool CurrentExports::imageHas(const Export &imported) const {
  return imported.noName ? imageOrdinals.contains(*imported.ordinal)
                         : images.contains(imported.name);
}

ExportState CurrentExports::find(StringRef name) const {
  ExportState state = bySymbol.lookup(name);
  auto take = [&](const Source &source) {
    if (source.entry->kind != SymbolKind::Unknown)
      state.kind = source.entry->kind;
    state.file = source.table->path;
  };
  auto spellings = exportSpellings(name, dll.machine);
  // With `f=_f@8`, the import library has `_f`, which no caller of `_f@8` can use.
  llvm::erase_if(spellings, [&, own = spellings.front()](StringRef spelling) {
    const Export *entry = lists.lookup(spelling).entry;
    return spelling != own && entry && entry->symbol.find('@') != std::string::npos;
  });
  for (StringRef spelling : spellings) {
    if (auto listed = lists.find(spelling); listed != lists.end()) {
      const Export &entry = *listed->second.entry;
      state.inList = true;
      state.isDataInOtherList =
          entry.kind == SymbolKind::Data && listed->second.table->path != dll.list.path;
      state.isAlias = !entry.symbol.empty() || !entry.forwarder.empty();
      state.inImage |= entry.noName && entry.ordinal && imageOrdinals.contains(*entry.ordinal);
      take(listed->second);
    }
  }
  if (auto imported = importLibraries.find(name); imported != importLibraries.end()) {
    state.inImportLibrary = true;
    state.importKind = imported->second.entry->kind;
    state.inImage |= imageHas(*imported->second.entry);
    take(imported->second);
  }
  // The DLL comes last, because its sections are the best witness of the kind.
  for (StringRef spelling : spellings) {
    auto exported = images.find(spelling);
    // On x86 the import library may show that `f` stands for `_f`, and not for `_f@4`.
    StringRef symbol = importedSymbols.lookup(spelling);
    if (exported != images.end() && !name.empty() && !privateNames.contains(spelling) &&
        (symbol.empty() || symbol == name)) {
      state.inImage = true;
      take(exported->second);
    }
  }
  return state;
}

std::vector<StringRef> CurrentExports::allNames() const {
  Machine machine = dll.machine;
  llvm::DenseSet<StringRef> names = privateNames;
  names.reserve(std::max(images.size(), lists.size()));
  for (const auto *table : {&images, &lists})
    for (const auto &entry : *table)
      names.insert(entry.first());
  for (const auto &entry : importLibraries)
    names.insert(entry.second.entry->noName ? listSpelling(entry.first(), machine)
                                            : entry.second.entry->name);
  for (const auto &entry : bySymbol)
    if (entry.second.inDirective)
      names.insert(listSpelling(entry.first(), machine));
  names.erase("");
  return {names.begin(), names.end()};
}

} // namespace defsmith
