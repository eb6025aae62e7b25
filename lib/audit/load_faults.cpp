// From a load graph to findings. Fifty programs that lack one DLL are one finding, which shows the
// chain of the first and names the others.

#include "audit/load_faults.h"

#include "audit/export_twins.h"
#include "discover/build_settings.h"
#include "support/path.h"
#include "symbol/demangle.h"

#include <llvm/ADT/SetVector.h>

namespace defsmith {
namespace {

// One place where a fault shows.
struct Occurrence {
  const LoadedImage &image;
  const DllUse &use;
  /// Set if the fault is one name's, and not the whole DLL's.
  const ImportRef *import = nullptr;

  const LoadedImage *victim() const { return image.victimOf(use, import); }
  bool stopsLoading() const { return image.stopsLoading(use, import); }

  Message verb() const {
    // In the order of the enumeration.
    constexpr Msg verbs[] = {Msg::VerbImports, Msg::VerbDelayLoads, Msg::VerbForwardsTo};
    return verbs[static_cast<size_t>(use.binding)];
  }

  std::vector<std::string> chain() const {
    const LoadedImage *top = victim() ? victim() : &image;
    std::vector<std::string> paths = chainTo(*top);
    if (top != &image)
      paths.push_back(image.file.path);
    paths.push_back(use.location.file ? use.location.file->path : use.name);
    return paths;
  }
};

using Occurrences = std::vector<Occurrence>;

std::string folderInWords(StringRef folder) { return folder.empty() ? "." : folder.str(); }

bool servesAll(const ImageFile &dll, const DllUse &use) {
  return llvm::all_of(use.imports, [&](const ImportRef *import) { return dll.exportFor(*import); });
}

class FaultReporter {
public:
  FaultReporter(LoadGraph &graph, Diagnostics &diagnostics)
      : graph(graph), diagnostics(diagnostics) {}

  void run() {
    for (const LoadedImage *image : graph.images)
      for (const DllUse &use : image->uses)
        collect({*image, use});
    for (const auto &[wording, occurrences] : faults)
      report((this->*wording)(occurrences), occurrences);
    for (const ImageFile *file : graph.given)
      if (file->isDamaged && !reportedAsDamaged.contains(file))
        diagnostics.add(damagedImage(*file));
    noteAssumptions();
  }

private:
  using Wording = Finding (FaultReporter::*)(const Occurrences &);

  // Occurrences with the same wording and the same `subject` are one fault.
  void add(Wording wording, StringRef subject, const Occurrence &occurrence) {
    llvm::SmallVector<size_t, 1> &positions =
        bySubject[fmt::format("{} {}", occurrence.stopsLoading(), subject)];
    auto *same = llvm::find_if(positions, [&](size_t at) { return faults[at].first == wording; });
    if (same != positions.end()) {
      faults[*same].second.push_back(occurrence);
      return;
    }
    positions.push_back(faults.size());
    faults.emplace_back(wording, Occurrences{occurrence});
  }

  void collect(const Occurrence &at) {
    const auto &[image, use, noImport] = at;
    const auto &[origin, file, owner, ofOtherMachine] = use.location;
    if (ofOtherMachine &&
        (!use.location.canLoad() || parentOf(ofOtherMachine->path) == image.scope.folder))
      add(&FaultReporter::otherMachine,
          ofOtherMachine->path + machineName(image.file.machine()).str(), at);
    // A runtime's DLLs import each other, which matters only if one is absent and needed at once.
    bool isRuntime =
        origin.source == DllSource::DebugRuntime || origin.source == DllSource::Redistributable;
    bool isWithinRuntime =
        isRuntime && (file || use.binding != Binding::AtLoad) &&
        originOfDll(moduleKey(fileNameOf(image.file.path))).source == origin.source;
    if (origin.source == DllSource::DebugRuntime && !isWithinRuntime) {
      add(&FaultReporter::debugRuntime, "", at);
    } else if (!file && isRuntime && !isWithinRuntime) {
      add(&FaultReporter::redistributable,
          fmt::format("{} {}", origin.package, machineName(image.file.machine())), at);
    } else if (!file && !ofOtherMachine && !isRuntime && !origin.isWindows()) {
      add(&FaultReporter::missingDll, joinPath(destinationFor(image), moduleKey(use.name)), at);
    }
    if (file && !file->image)
      add(&FaultReporter::unloadableFile, file->path, at);
    if (image.mixesRuntimes(use))
      add(&FaultReporter::otherRuntime, file->path, at);
    for (const ImportRef *import : use.missing)
      add(&FaultReporter::missingName, file->path + " " + import->text(), {image, use, import});
    for (const ImportRef *import : use.endless)
      add(&FaultReporter::endlessForwarder, file->path + " " + import->text(),
          {image, use, import});
  }

  void report(Finding finding, const Occurrences &occurrences) {
    const Occurrence &first = occurrences.front();
    llvm::SmallSetVector<StringRef, 4> importers;
    for (const Occurrence &occurrence : occurrences)
      importers.insert(occurrence.image.file.path);
    if (finding.file.empty())
      finding.file = first.image.file.path;
    if (!finding.severity && !first.stopsLoading()) {
      finding.severity = Severity::Warning;
      if (first.victim())
        finding.more.emplace_back(Msg::LoadedOnFirstUse);
      else if (!first.import || first.use.binding == Binding::Forwarded)
        finding.more.emplace_back(first.use.binding == Binding::Delayed ? Msg::FailsOnFirstUse
                                                                        : Msg::ForwarderIsUnused);
    }
    if (importers.size() > 1)
      finding.more.emplace_back(Msg::SameForOthers,
                                std::vector<std::string>(importers.begin() + 1, importers.end()));
    finding.module = first.use.name;
    finding.chain = first.chain();
    diagnostics.add(std::move(finding));
  }

  // Beside the program, a DLL is found however the plug-in that needs it was loaded.
  static std::string destinationFor(const LoadedImage &image) {
    return folderInWords((image.scope.isHostCertain ? *image.scope.hosts[0] : image.scope).folder);
  }

  // The other images that could stand in for the DLL of `use`, going by their name and machine.
  std::vector<const ImageFile *> otherCopies(const LoadedImage &image, const DllUse &use) {
    if (givenByName.empty())
      for (const ImageFile *file : graph.given)
        if (file->image)
          givenByName[moduleKey(fileNameOf(file->path))].push_back(file);
    std::vector<const ImageFile *> copies = graph.search.copiesOf(image.scope, use.name);
    llvm::append_range(copies, givenByName.lookup(moduleKey(use.name)));
    llvm::erase_if(copies, [&](const ImageFile *copy) {
      return copy == use.location.file || !canLinkTogether(copy->machine(), image.file.machine());
    });
    return copies;
  }

  // The first image beside `image` that fits, and that is neither it nor the DLL of `use`.
  const ImageFile *findNeighbour(const LoadedImage &image, const DllUse &use,
                                 llvm::function_ref<bool(const ImageFile &)> fits) {
    for (const ImageFile *other : graph.search.imagesNear(image.scope))
      if (other != &image.file && other != use.location.file &&
          canLinkTogether(other->machine(), image.file.machine()) && fits(*other))
        return other;
    return nullptr;
  }

  Finding missingDll(const Occurrences &all) {
    const auto &[image, use, noImport] = all.front();
    std::string folder = destinationFor(image);
    bool isProgram = StringRef(use.name).ends_with_insensitive(".exe");
    Finding finding{FindingId::MissingDll,
                    {isProgram ? Msg::HostIsAbsent : Msg::ImportedDllIsAbsent, all.front().verb(),
                     use.name, folder}};
    auto servesEach = [&](const ImageFile &dll) {
      return llvm::all_of(all, [&](const Occurrence &one) { return servesAll(dll, one.use); });
    };
    auto wasLinkedAsIt = [&](const ImageFile &dll) {
      return isSameModule(dll.image->module, use.name) && servesEach(dll);
    };
    bool hasNames = llvm::any_of(use.imports, [](auto *import) { return !import->name.empty(); });
    std::vector<const ImageFile *> copies = otherCopies(image, use);
    auto copy = llvm::find_if(copies, [&](const ImageFile *dll) { return servesEach(*dll); });
    if (copy != copies.end()) {
      finding.more = {
          {Msg::DllIsElsewhere, (*copy)->path, folder, folderInWords(parentOf((*copy)->path))}};
    } else if (!copies.empty()) {
      finding.more = {{Msg::DllElsewhereIsOther, copies.front()->path}};
    } else if (const ImageFile *renamed = findNeighbour(image, use, wasLinkedAsIt)) {
      finding.more = {{Msg::DllHasOtherName, renamed->path, use.name}};
    } else if (use.location.origin.source == DllSource::MinGwRuntime) {
      finding.more = {{Msg::DllIsMinGws, use.name, folder}};
    } else if (const ImageFile *other =
                   hasNames ? findNeighbour(image, use, servesEach) : nullptr) {
      finding.more = {{Msg::OtherDllHasTheNames, other->path}};
      finding.isLikely = true;
    }
    return finding;
  }

  // A copy that has all that the images of this scope take from the one that the loader found.
  const ImageFile *betterCopy(const LoadedImage &image, const DllUse &use) {
    auto [known, isNew] = betterCopies.try_emplace(use.target);
    if (!isNew)
      return known->second;
    for (const ImageFile *copy : otherCopies(image, use))
      if (llvm::all_of(graph.images, [&](const LoadedImage *user) {
            return llvm::all_of(user->uses, [&](const DllUse &other) {
              return other.target != use.target || servesAll(*copy, other);
            });
          }))
        return known->second = copy;
    return nullptr;
  }

  ExportTwins &twinsIn(const ImageFile &dll) {
    if (auto known = twins.find(&dll); known != twins.end())
      return known->second;
    std::vector<std::string> symbols;
    for (const ExportRef &exported : dll.image->exports)
      symbols.push_back(exported.noName ? "" : objectSpelling(exported.name, dll.machine()));
    return twins.try_emplace(&dll, std::move(symbols), dll.machine()).first->second;
  }

  Finding missingName(const Occurrences &all) {
    const auto &[image, use, import] = all.front();
    const ImageFile &dll = *use.location.file;
    Finding finding = missingImport(*import, dll.path, dll.machine());
    if (use.binding == Binding::Forwarded)
      finding.message.id = Msg::ForwardedNameIsMissing;
    if (const ImageFile *copy = betterCopy(image, use)) {
      finding.more = {{Msg::OtherCopyHasIt, copy->path, dll.path}};
    } else if (twinsIn(dll).mentionTwins(finding)) {
      if (use.binding != Binding::Forwarded)
        finding.more.emplace_back(Msg::RebuildConsumer);
    } else if (!import->name.empty() && use.binding != Binding::Forwarded) {
      if (const ImageFile *other = findNeighbour(
              image, use, [&](const ImageFile &one) { return one.exportFor(*import); }))
        finding.more = {{Msg::NameHasMoved, other->path}};
    }
    return finding;
  }

  Finding endlessForwarder(const Occurrences &all) {
    const auto &[image, use, import] = all.front();
    Finding finding = missingImport(*import, use.location.file->path, image.file.machine());
    finding.message.id = Msg::ForwardersNeverEnd;
    return finding;
  }

  Finding otherMachine(const Occurrences &all) {
    const auto &[image, use, noImport] = all.front();
    const ImageFile &other = *use.location.ofOtherMachine;
    StringRef machine = machineName(image.file.machine());
    Finding finding{FindingId::MachineMismatch,
                    {Msg::DllIsForOtherMachine, all.front().verb(), use.name, other.path,
                     machineName(other.machine()), machine}};
    std::vector<const ImageFile *> copies = otherCopies(image, use);
    if (use.location.canLoad()) {
      finding.severity = Severity::Warning;
      finding.more = {{Msg::LoaderPassesOver, other.path}};
    } else if (other.isProgram()) {
      finding.more = {
          {Msg::PlugInIsForOtherMachine, machineName(other.machine()), use.name, machine}};
    } else if (!copies.empty() && servesAll(*copies.front(), use)) {
      finding.more = {{Msg::CopyIsForThisMachine, copies.front()->path, machine, other.path}};
    }
    return finding;
  }

  Finding otherRuntime(const Occurrences &all) {
    auto settingsOf = [](const ImageFile &file) {
      return BuildSettings{file.machine(), file.path, file.runtime, file.path};
    };
    const auto &[image, use, noImport] = all.front();
    Finding finding = *compareBuilds(settingsOf(image.file), settingsOf(*use.location.file));
    finding.severity = all.front().stopsLoading() ? Severity::Error : Severity::Warning;
    return finding;
  }

  static std::vector<std::string> dllsOf(const Occurrences &all) {
    std::set<std::string> names;
    for (const Occurrence &one : all)
      names.insert(moduleKey(one.use.name));
    return {names.begin(), names.end()};
  }

  Finding debugRuntime(const Occurrences &all) {
    return {FindingId::DebugRuntime, {Msg::ImportsDebugRuntime, dllsOf(all)}};
  }

  Finding redistributable(const Occurrences &all) {
    const auto &[image, use, noImport] = all.front();
    return {.id = FindingId::Redistributable,
            .message = {Msg::NeedsRedistributable, dllsOf(all), use.location.origin.package,
                        machineName(image.file.machine())},
            .severity = Severity::Note};
  }

  Finding unloadableFile(const Occurrences &all) {
    const ImageFile &file = *all.front().use.location.file;
    Finding finding = damagedImage(file);
    if (file.isDamaged && llvm::is_contained(graph.given, &file))
      finding.severity = Severity::Error;
    reportedAsDamaged.insert(&file);
    return finding;
  }

  void noteAssumptions() {
    bool usesWindows = false;
    std::set<std::string> besidePlugIns;
    std::set<std::string> hostsAbove;
    for (const LoadedImage *image : graph.images) {
      for (const DllUse &use : image->uses) {
        const DllLocation &found = use.location;
        usesWindows |= !found.file && found.origin.source == DllSource::Windows;
        if (found.scope != &image->scope && use.target && found.scope->programs.empty() &&
            found.file->isProgram())
          hostsAbove.insert(found.file->path);
        if (image->scope.isHostCertain && found.file && use.binding == Binding::AtLoad &&
            parentOf(found.file->path) == image->scope.folder)
          besidePlugIns.insert(found.file->path);
      }
    }
    for (const std::string &host : hostsAbove)
      diagnostics.note(Msg::HostWasFoundAbove, host);
    if (!besidePlugIns.empty())
      diagnostics.note(Msg::PlugInsNeedOwnFolder,
                       std::vector(besidePlugIns.begin(), besidePlugIns.end()));
    if (usesWindows)
      diagnostics.note(Msg::WindowsNamesNotChecked);
  }

  LoadGraph &graph;
  Diagnostics &diagnostics;
  std::vector<std::pair<Wording, Occurrences>> faults;
  llvm::StringMap<llvm::SmallVector<size_t, 1>> bySubject;
  llvm::DenseSet<const ImageFile *> reportedAsDamaged;
  llvm::StringMap<std::vector<const ImageFile *>> givenByName;
  llvm::DenseMap<const LoadedImage *, const ImageFile *> betterCopies;
  std::map<const ImageFile *, ExportTwins> twins;
};

} // namespace

Finding damagedImage(const ImageFile &file) {
  return {.id = FindingId::DamagedImage,
          .message = {Msg::ImageIsUnreadable, fileNameOf(file.path), file.fault},
          .file = file.path};
}

Finding missingImport(const ImportRef &import, StringRef dll, Machine machine) {
  bool isOrdinal = import.name.empty();
  return {.id = FindingId::MissingImport,
          .message = {import.isDelayed ? Msg::DelayedImportIsMissing : Msg::ImportIsMissing,
                      isOrdinal ? fmt::format("ordinal {}", import.ordinal) : demangle(import.name),
                      dll},
          .symbol = isOrdinal ? "" : objectSpelling(import.name, machine),
          .exportName = import.text()};
}

void reportLoadFaults(LoadGraph &graph, Diagnostics &diagnostics) {
  FaultReporter(graph, diagnostics).run();
}

} // namespace defsmith
