// From a load graph to findings. Fifty programs that lack one DLL are one finding, which shows the
// chain of the first and names the others.

#include "audit/load_faults.h"

#include "audit/export_twins.h"
#include "audit/stand_ins.h"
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

class FaultReporter {
public:
  FaultReporter(LoadGraph &graph, StringRef baseline, Diagnostics &diagnostics)
      : graph(graph), standIns(graph, baseline), diagnostics(diagnostics) {}

  void run() {
    for (const LoadedImage *image : graph.images)
      for (const DllUse &use : image->uses)
        collect({*image, use});
    for (const auto &[wording, occurrences] : faults)
      report((this->*wording)(occurrences), occurrences);
    for (const ImageFile *file : graph.given)
      if (!file->image && !reportedAsDamaged.contains(file))
        diagnostics.add(damagedImage(*file));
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
    const DllOrigin &origin = use.location.origin;
    const ImageFile *file = use.location.file;
    const ImageFile *ofOtherMachine = use.location.ofOtherMachine;
    if (ofOtherMachine &&
        (!use.location.canLoad() || parentOf(ofOtherMachine->path) == image.scope.folder))
      add(&FaultReporter::otherMachine,
          ofOtherMachine->path + machineName(image.file.machine()).str(), at);
    // A runtime's DLLs import each other, which matters only if one is absent and needed at once.
    bool isRuntime =
        origin.source == DllSource::DebugRuntime || origin.source == DllSource::Redistributable;
    bool isWithinRuntime = isRuntime && (file || use.binding != Binding::AtLoad) &&
                           originOfDll(image.file.key()).source == origin.source;
    if (origin.source == DllSource::DebugRuntime && !isWithinRuntime) {
      add(&FaultReporter::debugRuntime, "", at);
    } else if (!file && isRuntime && !isWithinRuntime) {
      add(&FaultReporter::redistributable,
          fmt::format("{} {}", origin.package, machineName(image.file.machine())), at);
    } else if (!file && !ofOtherMachine && !isRuntime && !origin.isWindows()) {
      add(&FaultReporter::missingDll, joinPath(destinationFor(image), moduleKey(use.name)), at);
    }
    if (const ImageFile *hidden = hiddenByWindows(image, use))
      add(&FaultReporter::windowsName, hidden->path, at);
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
    if (finding.file.empty()) {
      finding.file = importers.front();
      finding.otherFiles.assign(importers.begin() + 1, importers.end());
    }
    if (!finding.severity && !first.stopsLoading()) {
      finding.severity = Severity::Warning;
      if (first.victim())
        finding.more.emplace_back(Msg::LoadedOnFirstUse);
      else if (!first.import || first.use.binding == Binding::Forwarded)
        finding.more.emplace_back(first.use.binding == Binding::Delayed ? Msg::FailsOnFirstUse
                                                                        : Msg::ForwarderIsUnused);
    }
    finding.module = first.use.name;
    finding.chain = first.chain();
    diagnostics.add(std::move(finding));
  }

  // Beside the program, a DLL is found however the plug-in that needs it was loaded.
  static std::string destinationFor(const LoadedImage &image) {
    const SearchScope *host = image.scope.onlyHost();
    std::string folder = folderInWords((host ? *host : image.scope).folder);
    return folder == "." ? "the current folder" : folder;
  }

  // A DLL of the user's that is called like one of Windows', and lies where Windows' comes first.
  const ImageFile *hiddenByWindows(const LoadedImage &image, const DllUse &use) {
    const DllLocation &found = use.location;
    if (found.origin.source != DllSource::Windows || (found.file && !found.isOnPath))
      return nullptr;
    if (std::string key = moduleKey(use.name); isPinnedByWindows(key) || mayBeShippedToo(key))
      return nullptr;
    if (found.file && !found.isInSystemFolder)
      return found.file;
    std::vector<const ImageFile *> copies;
    if (!found.file)
      copies = standIns.copiesOf(image, use);
    return !copies.empty() && servesAll(*copies.front(), use) ? copies.front() : nullptr;
  }

  Finding windowsName(const Occurrences &all) {
    const auto &[image, use, noImport] = all.front();
    return {.id = FindingId::MissingDll,
            .message = {Msg::WindowsHasThatName, all.front().verb(), use.name,
                        hiddenByWindows(image, use)->path, destinationFor(image)},
            .severity = Severity::Warning,
            .isLikely = true};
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
    std::vector<const ImageFile *> copies = standIns.copiesOf(image, use);
    auto copy = llvm::find_if(copies, [&](const ImageFile *dll) { return servesEach(*dll); });
    if (copy != copies.end()) {
      finding.more = {
          {Msg::DllIsElsewhere, (*copy)->path, folder, folderInWords(parentOf((*copy)->path))}};
    } else if (!copies.empty()) {
      finding.more = {{Msg::DllElsewhereIsOther, copies.front()->path}};
    } else if (const ImageFile *renamed = standIns.findNeighbour(image, use, wasLinkedAsIt)) {
      finding.more = {{Msg::DllHasOtherName, renamed->path, use.name}};
    } else if (use.location.origin.source == DllSource::MinGwRuntime) {
      finding.more = {{Msg::DllIsMinGws, use.name, folder}};
    } else if (const ImageFile *other =
                   hasNames ? standIns.findNeighbour(image, use, servesEach) : nullptr) {
      finding.more = {{Msg::OtherDllHasTheNames, other->path}};
      finding.isLikely = true;
    }
    return finding;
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
    if (const ImageFile *copy = standIns.betterCopyOf(image, use)) {
      finding.more = {{Msg::OtherCopyHasIt, copy->path, dll.path}};
    } else if (twinsIn(dll).mentionTwins(finding)) {
      if (use.binding != Binding::Forwarded)
        finding.more.emplace_back(Msg::RebuildConsumer);
    } else if (!import->name.empty() && use.binding != Binding::Forwarded) {
      if (const ImageFile *other = standIns.findNeighbour(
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
    std::vector<const ImageFile *> copies = standIns.copiesOf(image, use);
    if (use.location.canLoad()) {
      finding.severity = Severity::Warning;
      finding.more = {{Msg::LoaderPassesOver, other.path}};
    } else if (other.isProgram()) {
      finding.more = {
          {Msg::PlugInIsForOtherMachine, machineName(other.machine()), use.name, machine}};
    } else if (standIns.isImported(other)) {
      finding.more = {{Msg::BothMachinesNeedIt, machineName(other.machine()), machine}};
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
    if (llvm::is_contained(graph.given, &file))
      finding.severity = Severity::Error;
    reportedAsDamaged.insert(&file);
    return finding;
  }

  const LoadGraph &graph;
  StandIns standIns;
  Diagnostics &diagnostics;
  std::vector<std::pair<Wording, Occurrences>> faults;
  llvm::StringMap<llvm::SmallVector<size_t, 1>> bySubject;
  llvm::DenseSet<const ImageFile *> reportedAsDamaged;
  std::map<const ImageFile *, ExportTwins> twins;
};

// What the answer rests on, and the files do not show.
void noteAssumptions(const LoadGraph &graph, Diagnostics &diagnostics) {
  bool usesWindows = false;
  std::set<std::string> besidePlugIns;
  std::set<std::string> besideOtherPrograms;
  for (const LoadedImage *image : graph.images) {
    const SearchScope &scope = image->scope;
    for (const DllUse &use : image->uses) {
      const DllLocation &found = use.location;
      usesWindows |= !found.file && found.origin.source == DllSource::Windows;
      if (!use.target || found.isOnPath)
        continue;
      if (found.scope == &scope && !scope.hosts.empty() && use.binding == Binding::AtLoad)
        besidePlugIns.insert(found.file->path);
      bool isGivenHost =
          llvm::is_contained(scope.hosts, found.scope) && !found.scope->programs.empty();
      if (found.scope != &scope && !isGivenHost)
        besideOtherPrograms.insert(found.file->path);
    }
  }
  for (auto [id, files] : {std::pair(Msg::PlugInsNeedOtherFolder, &besideOtherPrograms),
                           std::pair(Msg::PlugInsNeedOwnFolder, &besidePlugIns)})
    if (!files->empty())
      diagnostics.note(id, std::vector(files->begin(), files->end()));
  if (usesWindows)
    diagnostics.note(Msg::WindowsNamesNotChecked);
}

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

void reportLoadFaults(LoadGraph &graph, StringRef baseline, Diagnostics &diagnostics) {
  FaultReporter(graph, baseline, diagnostics).run();
  noteAssumptions(graph, diagnostics);
}

} // namespace defsmith
