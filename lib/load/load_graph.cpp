#include "load/load_graph.h"

#include "support/path.h"

#include <llvm/ADT/MapVector.h>

namespace defsmith {

class Loader {
public:
  explicit Loader(LoadGraph &graph) : graph(graph), given(graph.given.begin(), graph.given.end()) {}

  void run() {
    loadPrograms();
    loadPlugIns();
    loadTheRest();
    spreadFailures();
  }

private:
  // A forwarder that takes more steps than this is taken for a loop.
  static constexpr int mostForwarders = 32;

  // The images that one needs at load time, each with the image whose forwarder leads there.
  using Needs = llvm::SmallMapVector<LoadedImage *, const LoadedImage *, 8>;

  void loadPrograms() {
    std::vector<LoadedImage *> programs;
    for (const ImageFile *file : graph.given)
      if (file->isProgram())
        programs.push_back(&imageIn(graph.search.scopeOfProgram(*file), *file));
    require(programs);
    for (const LoadedImage *image : graph.images) {
      image->scope.loadedAtStart.insert(image->file.key());
      settled.insert(&image->file);
    }
    // To judge a wrong build's own imports by its own machine would only blame the DLLs around it.
    for (const LoadedImage *image : graph.images)
      for (const DllUse &use : image->uses)
        if (const ImageFile *wrong = use.location.ofOtherMachine;
            wrong && !use.location.canLoad() && settled.insert(wrong).second)
          graph.failing.insert(wrong);
  }

  // Those that nothing imports go first, so that a chain starts at its top.
  void loadPlugIns() {
    std::vector<const ImageFile *> dlls;
    llvm::StringSet<> imported;
    for (const ImageFile *file : graph.given) {
      if (!file->image || settled.contains(file))
        continue;
      dlls.push_back(file);
      StringRef last;
      for (const ImportRef &import : file->image->imports)
        if (import.module != std::exchange(last, import.module))
          imported.insert(moduleKey(import.module));
    }
    std::ranges::stable_partition(
        dlls, [&](const ImageFile *file) { return !imported.contains(file->key()); });
    for (const ImageFile *dll : dlls)
      require(&imageIn(graph.search.scopeOfPlugIn(*dll), *dll));
  }

  void loadTheRest() {
    // NOLINTNEXTLINE(modernize-loop-convert): binding an image adds it to the list.
    for (size_t next = 0; next < graph.images.size(); ++next)
      for (const DllUse &use : graph.images[next]->uses)
        if (use.target && !bound.contains(use.target))
          bind(*use.target);
  }

  void require(ArrayRef<LoadedImage *> roots) {
    std::deque<LoadedImage *> pending;
    for (LoadedImage *root : roots)
      if (!std::exchange(root->isRequired, true))
        pending.push_back(root);
    for (; !pending.empty(); pending.pop_front()) {
      for (auto [needed, forwarder] : bind(*pending.front())) {
        if (std::exchange(needed->isRequired, true))
          continue;
        needed->importer = pending.front();
        needed->forwarder = forwarder;
        pending.push_back(needed);
      }
    }
  }

  LoadedImage &imageIn(SearchScope &scope, const ImageFile &file, bool isInSystemFolder = false) {
    LoadedImage *&image = byScope[{&scope, &file}];
    if (!image) {
      bool isGiven = given.contains(&file);
      image = &graph.storage.emplace_back(
          LoadedImage{file, scope, isGiven, /*isTrusted=*/!isGiven && isInSystemFolder});
    }
    return *image;
  }

  // Sorts an image's imports and forwarders by DLL, and locates each DLL.
  MutableArrayRef<DllUse> usesOf(LoadedImage &image) {
    if (!image.uses.empty() || image.isTrusted)
      return image.uses;
    std::map<std::pair<std::string, Binding>, size_t> positions;
    DllUse *use = nullptr;
    auto add = [&](const ImportRef &import, Binding binding) {
      if (!use || use->binding != binding || use->imports.back()->module != import.module) {
        auto [entry, isNew] =
            positions.try_emplace({moduleKey(import.module), binding}, image.uses.size());
        if (isNew)
          image.uses.push_back(locate(image, import.module, binding));
        use = &image.uses[entry->second];
      }
      use->imports.push_back(&import);
    };
    for (const ImportRef &import : image.file.image->imports)
      add(import, import.isDelayed ? Binding::Delayed : Binding::AtLoad);
    for (const ImportRef &import : image.file.forwarded)
      add(import, Binding::Forwarded);
    return image.uses;
  }

  DllUse locate(const LoadedImage &image, StringRef module, Binding binding) {
    DllUse use{.name = binding == Binding::Forwarded ? fileNameOfModule(module) : module.str(),
               .binding = binding,
               .location = graph.search.locate(image.scope, module)};
    if (const ImageFile *file = use.location.file; file && file->image)
      use.target = &imageIn(*use.location.scope, *file, use.location.isInSystemFolder);
    return use;
  }

  // Looks up each of the image's imports, and returns what it needs in order to load.
  Needs bind(LoadedImage &image) {
    bound.insert(&image);
    graph.images.push_back(&image);
    Needs needs;
    for (DllUse &use : usesOf(image)) {
      bool isNeeded = use.binding == Binding::AtLoad;
      image.fails |= isNeeded && !use.location.canLoad();
      if (!use.target)
        continue;
      if (!use.target->importer && !use.target->isRequired && !bound.contains(use.target))
        use.target->importer = &image;
      if (isNeeded)
        needs.insert({use.target, nullptr});
      for (const ImportRef *import : use.imports) {
        const ExportRef *exported = use.target->file.exportFor(*import);
        if (!exported)
          use.missing.push_back(import);
        Outcome outcome = follow(use.target, exported, isNeeded ? &image : nullptr, needs);
        if (outcome == Outcome::Endless && use.binding == Binding::Forwarded)
          use.endless.push_back(import);
        image.fails |= isNeeded && outcome != Outcome::Bound;
      }
    }
    for (const LoadedImage *needed : llvm::make_first_range(needs))
      neededBy[needed].push_back(&image);
    return needs;
  }

  enum class Outcome { Bound, Missing, Endless };

  // Follows an export of `dll` through its forwarders. `user` is set if it needs that export at
  // load time, and it then needs each DLL on the way.
  Outcome follow(LoadedImage *dll, const ExportRef *exported, const LoadedImage *user,
                 Needs &needs) {
    for (int step = 0; exported && !exported->forwarder.empty() && !dll->isTrusted; ++step) {
      if (step == mostForwarders)
        return Outcome::Endless;
      const ImportRef &import = dll->file.targetOf(*exported);
      const DllUse &use = *llvm::find_if(usesOf(*dll), [&](const DllUse &one) {
        return one.binding == Binding::Forwarded && llvm::binary_search(one.imports, &import);
      });
      if (user)
        dll->forwarderUsers.try_emplace(&import, user);
      if (!use.target)
        return use.location.canLoad() ? Outcome::Bound : Outcome::Missing;
      if (user)
        needs.insert({use.target, dll});
      dll = use.target;
      exported = dll->file.exportFor(import);
    }
    return exported ? Outcome::Bound : Outcome::Missing;
  }

  void spreadFailures() {
    std::vector<const LoadedImage *> pending;
    llvm::copy_if(graph.images, std::back_inserter(pending), std::mem_fn(&LoadedImage::fails));
    while (!pending.empty()) {
      const LoadedImage *failed = pending.back();
      pending.pop_back();
      graph.failing.insert(&failed->file);
      for (LoadedImage *user : neededBy.lookup(failed))
        if (!std::exchange(user->fails, true))
          pending.push_back(user);
    }
    for (const ImageFile *file : graph.given)
      if (!file->image)
        graph.failing.insert(file);
  }

  LoadGraph &graph;
  llvm::DenseSet<const ImageFile *> given;
  /// The programs have shown how these load, so they are no plug-ins.
  llvm::DenseSet<const ImageFile *> settled;
  llvm::DenseSet<const LoadedImage *> bound;
  llvm::DenseMap<std::pair<const SearchScope *, const ImageFile *>, LoadedImage *> byScope;
  llvm::DenseMap<const LoadedImage *, std::vector<LoadedImage *>> neededBy;
};

const LoadedImage *LoadedImage::victimOf(const DllUse &use, const ImportRef *import) const {
  if (use.binding != Binding::Forwarded)
    return use.binding == Binding::AtLoad ? this : nullptr;
  for (const ImportRef *forwarded : import ? ArrayRef(import) : ArrayRef(use.imports))
    if (auto user = forwarderUsers.find(forwarded); user != forwarderUsers.end())
      return user->second;
  return nullptr;
}

bool LoadedImage::mixesRuntimes(const DllUse &use) const {
  if (!use.target || use.binding == Binding::Forwarded ||
      use.location.origin.source != DllSource::Unknown)
    return false;
  StringRef theirs = use.target->file.runtime.library;
  return !file.runtime.library.empty() && !theirs.empty() && file.runtime.library != theirs;
}

LoadGraph::LoadGraph(ImageFiles opened, std::vector<const ImageFile *> given,
                     ArrayRef<std::string> searchPath)
    : files(std::move(opened)), given(std::move(given)), search(files, searchPath) {
  Loader(*this).run();
}

std::vector<std::string> chainTo(const LoadedImage &image) {
  std::vector<std::string> chain;
  for (const LoadedImage *link = &image; link; link = link->importer) {
    chain.push_back(link->file.path);
    if (link->forwarder)
      chain.push_back(link->forwarder->file.path);
  }
  std::ranges::reverse(chain);
  return chain;
}

} // namespace defsmith
