#include "binary/import_library.h"
#include "buildtree/bazel_link.h"
#include "discover/file_set.h"
#include "discover/logs.h"
#include "discover/steps.h"
#include "link/recorded_options.h"
#include "support/path.h"
#include "support/write_file.h"
#include "symbol/c_runtime.h"

namespace defsmith {
namespace {

Error checkHasObjects(const Module &module, ArrayRef<std::string> values) {
  const FileSet &set = module.inputs;
  auto isLinkedConsumer = [&](const InputFile &file) {
    return set.role == Role::Consumer && file.image;
  };
  if (values.empty() || module.hasObjects() || llvm::any_of(set.files, isLinkedConsumer))
    return Error::success();
  return fail(set.files.empty() ? Msg::NoFilesOfItsOwn : Msg::NoObjects, values.front(), set.role);
}

// Returns whether the library has any files that say what it exports.
bool takeAsExports(Module &dll, std::vector<std::string> &exports) {
  return std::erase_if(dll.inputs.files, [&](const InputFile &file) {
           bool isPrebuilt = file.contents == Contents::ImportLibrary || file.image;
           if (isPrebuilt && !llvm::is_contained(exports, file.path))
             exports.push_back(file.path);
           return isPrebuilt;
         }) > 0;
}

// A consumer's link line holds the other libraries too, and its folder holds its earlier outputs.
void sortConsumerFiles(Module &consumer, FileSet &otherLibraries) {
  if (!consumer.hasObjects())
    return;
  for (InputFile &file : std::exchange(consumer.inputs.files, {})) {
    bool wasNamed = file.folder.empty();
    bool isOtherLibrary = file.contents == Contents::ImportLibrary ||
                          (consumer.link && file.kind == FileKind::Archive && !file.isWholeArchive);
    if (isOtherLibrary && wasNamed)
      otherLibraries.files.push_back(std::move(file));
    else if (wasNamed || file.contents != Contents::Image)
      consumer.inputs.files.push_back(std::move(file));
  }
}

// The link names its own list, and its outputs, which stand in if the user named no exports.
Error addExportsOfLink(const Module &dll, std::vector<ExportFile> &files) {
  std::vector<std::string> paths{dll.link->list};
  if (files.empty())
    paths = {dll.link->output, dll.link->importLibrary, dll.link->list};
  for (const std::string &path : paths) {
    if (hasContent(path) && !isSameFile(path, dll.list.path) &&
        llvm::none_of(files, [&](auto &file) { return isSameFile(path, file.table.path); })) {
      TRY_SET(files.emplace_back(), readExportFile(path));
    }
  }
  return Error::success();
}

Expected<BuildSettings> settingsOfExports(ArrayRef<ExportFile> files) {
  BuildSettings built;
  for (const ExportFile &file : files) {
    const ExportTable &table = file.table;
    if (built.machine == Machine::Unknown)
      built = {table.machine, table.path, built.runtime, built.runtimeFile};
    if (!canLinkTogether(built.machine, table.machine))
      return fail(Msg::ExportsMixMachines, built.machineFile, machineName(built.machine),
                  table.path, machineName(table.machine));
    if (Runtime runtime = file.image ? runtimeOf(*file.image) : Runtime(); !runtime.library.empty())
      built = {built.machine, built.machineFile, runtime, table.path};
  }
  return built;
}

Error takeExports(Module &dll, MutableArrayRef<ExportFile> files) {
  ExportListFile &list = dll.list;
  for (ExportFile &file : files) {
    ExportTable &table = file.table;
    if (table.source == ExportSource::List) {
      if (isSameFile(table.path, list.path))
        continue;
      // The last build's copy of our own list says nothing of what the next build will export.
      std::erase_if(table.exports,
                    [&](auto &entry) { return list.formerEntries.contains(entry.name); });
    }
    // An image's table is copied, since a relink compares the new DLL with the whole old one.
    dll.exports.push_back(file.image ? table : std::move(table));
  }
  if (list.path.empty())
    return Error::success();
  TRY(readList(list));
  const ExportList onlyName{.module = list.content.module};
  dll.exports.push_back(exportTableOf(list.isRegenerated ? onlyName : list.content, list.path));
  return Error::success();
}

// A folder of exports may hold other DLLs too.
void dropExportsOfOtherDlls(Module &dll, Diagnostics &diagnostics) {
  bool knowsOutput = dll.link && !dll.link->output.empty();
  std::string own = knowsOutput ? fileNameOf(dll.link->output) : dll.list.content.module;
  auto isOwn = [&](const ExportTable &table) {
    return isSameModule(table.module, own) || isSameModule(fileNameOf(table.path), own);
  };
  for (ExportSource source : {ExportSource::Image, ExportSource::ImportLibrary}) {
    if (own.empty() ||
        llvm::none_of(dll.exports, [&](auto &t) { return t.source == source && isOwn(t); }))
      continue;
    llvm::erase_if(dll.exports, [&](const ExportTable &table) {
      bool isOther = table.source == source && !isOwn(table);
      if (isOther)
        diagnostics.note(Msg::ExportsOfOtherDll, table.path, own);
      return isOther;
    });
  }
}

// The consumer may link with a copy of the import library. What that copy lacks is then missing.
Error adoptConsumersImportLibrary(Module &dll, FileSet &otherLibraries) {
  if (!dll.link || dll.link->output.empty())
    return Error::success();
  auto isImportLibrary = [](auto &table) { return table.source == ExportSource::ImportLibrary; };
  auto built = llvm::find_if(dll.exports, isImportLibrary);
  std::string name = built == dll.exports.end() ? fileNameOf(dll.link->output) : built->module;
  std::vector<InputFile> &files = otherLibraries.files;
  for (auto file = files.begin(); file != files.end(); ++file) {
    if (file->contents != Contents::ImportLibrary || !file->folder.empty())
      continue;
    TRY_SET(ExportTable table, readImportLibrary(*file->archive, file->path));
    if (!isSameModule(table.module, name))
      continue;
    llvm::erase_if(dll.exports, isImportLibrary);
    dll.exports.insert(dll.exports.begin(), std::move(table));
    files.erase(file);
    break;
  }
  return Error::success();
}

// Narrows each set to one build, and gives the two modules their machines.
Error chooseMachines(Discovery &discovery, const BuildSettings &built) {
  auto &[request, intent, diagnostics, project, dll, consumer] = discovery;
  TRY(chooseBuilds(consumer.inputs, dll.inputs, built, diagnostics));
  BuildSettings ofConsumer = settingsOf(consumer.inputs);
  BuildSettings ofDll = settingsOf(dll.inputs, ofConsumer.runtime);
  if (ofDll.machine == Machine::Unknown)
    ofDll = built;
  if (ofDll.runtime.library.empty())
    ofDll = {ofDll.machine, ofDll.machineFile, built.runtime, built.runtimeFile};
  if (!canLinkTogether(ofDll.machine, built.machine))
    return fail("{}: is built for {}, but the library's {} is for {}", built.machineFile,
                machineName(built.machine), ofDll.machineFile, machineName(ofDll.machine));
  if (consumer.inputs.files.empty()) {
    TRY_SET(ofConsumer, settingsOfLogs(project.logs, ObjectSet(dll), ofDll.machine));
  }
  keepMatching(project.unlinked, ofDll, diagnostics);
  keepMatching(project.otherLibraries, ofConsumer, diagnostics);
  if (std::optional<Finding> mismatch = compareBuilds(ofConsumer, ofDll))
    diagnostics.add(std::move(*mismatch));

  dll.runtime = ofDll.runtime;
  consumer.runtime = ofConsumer.runtime;
  dll.machine = ofDll.machine == Machine::Unknown ? ofConsumer.machine : ofDll.machine;
  consumer.machine = ofConsumer.machine == Machine::Unknown ? dll.machine : ofConsumer.machine;
  // The names to find in the headers are the consumer's.
  dll.headers.machine = consumer.machine;
  return Error::success();
}

void reportOpaqueFiles(const FileSet &set, Diagnostics &diagnostics) {
  std::map<std::pair<Msg, std::string>, std::vector<std::string>> filesByCause;
  for (const InputFile &file : set.files)
    if (const Object *member = file.opaqueMember())
      filesByCause[{set.role == Role::Consumer ? Msg::OpaqueConsumer
                    : file.archive->index      ? Msg::OpaqueArchives
                                               : Msg::OpaqueObjects,
                    member->whyOpaque}]
          .push_back(file.path);
  for (const auto &[cause, files] : filesByCause)
    diagnostics.add({.id = FindingId::UnreadableMember,
                     .message = {Msg::CannotReadLtcgCode, files, cause.second},
                     .more = {cause.first},
                     .file = files[0],
                     .severity = Severity::Error});
}

void reportMissingLibraries(Module &module, Diagnostics &diagnostics) {
  if (!module.link || module.link->librariesNotFound.empty())
    return;
  const std::vector<std::string> &missing = module.link->librariesNotFound;
  diagnostics.note(Msg::LibrariesNotFound, module.link->source, missing);
  llvm::copy_if(missing, std::back_inserter(module.inputs.unreadFiles),
                std::not_fn(isSystemLibrary));
}

// The DLL that a relink replaces has usually been read already, as exports or among the inputs.
std::optional<Image> previousImage(const Module &dll, MutableArrayRef<ExportFile> exports) {
  for (ExportFile &file : exports) {
    if (file.image && isSameFile(file.table.path, dll.outputs.image)) {
      file.image->table = std::move(file.table);
      return std::move(file.image);
    }
  }
  for (const InputFile &file : dll.inputs.files)
    if (file.image && isSameFile(file.path, dll.outputs.image))
      return file.image;
  return llvm::expectedToOptional(readImageFile(dll.outputs.image));
}

// A list for the next link, or that link itself, leaves the old DLL nothing to add. An opaque
// object hides its dllexports, and TensorFlow's build has a list of its own, which only its link
// shows.
bool knowsAllExports(const Module &dll, const Project &project) {
  bool knowsLink = dll.link && !dll.link->output.empty();
  return dll.hasObjects() && (knowsLink || (!dll.list.path.empty() && !project.isTensorFlow)) &&
         !(knowsLink && dll.link->lacksOptions) && !dll.inputs.hasOpaqueCode();
}

} // namespace

Error openInputs(Discovery &discovery) {
  auto &[request, intent, diagnostics, project, dll, consumer] = discovery;
  TRY_SET(consumer.inputs,
          openFileSet(Role::Consumer, request.consumers, consumer.link, diagnostics));
  TRY_SET(dll.inputs, openFileSet(Role::Library, request.libraries, dll.link, diagnostics));
  for (auto [set, values] : {std::pair(&project.unlinked, &request.unlinked),
                             std::pair(&project.otherLibraries, &request.otherLibraries)}) {
    std::optional<LinkCommand> unusedLink;
    TRY_SET(*set, openFileSet(set->role, *values, unusedLink, diagnostics, dll.inputs.files));
  }

  sortConsumerFiles(consumer, project.otherLibraries);
  separate(consumer.inputs, dll.inputs);
  for (FileSet *set : {&project.unlinked, &project.otherLibraries}) {
    subtract(*set, consumer.inputs);
    separate(dll.inputs, *set);
  }
  TRY(checkHasObjects(consumer, request.consumers));
  if (intent.takesPrebuilt && !dll.hasObjects() && takeAsExports(dll, request.exports))
    return Error::success();
  return checkHasObjects(dll, request.libraries);
}

Error completeProject(Discovery &discovery, std::vector<ExportFile> exports) {
  auto &[request, intent, diagnostics, project, dll, consumer] = discovery;
  if (dll.link)
    TRY(addExportsOfLink(dll, exports));
  TRY_SET(BuildSettings built, settingsOfExports(exports));
  TRY(takeExports(dll, exports));
  dropExportsOfOtherDlls(dll, diagnostics);
  TRY(adoptConsumersImportLibrary(dll, project.otherLibraries));
  for (const ExportTable &table : dll.exports)
    if (dll.name.empty())
      dll.name = table.module;

  project.logs = request.logsAlreadyRead;
  TRY_SET(std::vector<std::string> logs, expandFileValues(request.logs));
  for (const std::string &log : logs) {
    TRY_SET(project.logs.emplace_back(), readLinkLog(log));
  }
  TRY(chooseMachines(discovery, built));
  for (Module *module : {&dll, &consumer})
    TRY(restoreCaseOfSymbols(*module));
  for (const FileSet *set : {&consumer.inputs, &dll.inputs, &project.unlinked})
    reportOpaqueFiles(*set, diagnostics);
  for (Module &module : project.modules)
    reportMissingLibraries(module, diagnostics);

  TRY(identifyOutputs(dll));
  if (intent.relinks)
    dll.outputs.previous = previousImage(dll, exports);
  if (intent.regeneratesList)
    dll.exports.clear();
  return recoverLoggedNames(project);
}

Expected<Project> discoverProject(const ProjectRequest &request, const Intent &intent,
                                  Diagnostics &diagnostics) {
  Discovery discovery{request, intent, diagnostics};
  TRY(useBuildTree(discovery));
  TRY(openInputs(discovery));
  TRY(setSiblingDllsApart(discovery));

  Module &dll = discovery.dll;
  if (intent.relinks && dll.list.path.empty()) {
    // An edit to a list that the build generates would be gone after the next build.
    if (!dll.link || dll.link->list.empty() || isBazelOutput(realPath(dll.link->list)))
      return fail(Msg::RelinkNeedsList);
    dll.list = {.path = dll.link->list, .libraryName = request.libraryName};
  }
  dll.list.isRegenerated = intent.regeneratesList;
  dll.list.feedsLink =
      dll.link && (dll.list.feedsLink || isSameFile(dll.link->list, dll.list.path));

  TRY_SET(std::vector<ExportFile> exports, readExportFiles(discovery.request.exports));
  TRY(completeProject(discovery, std::move(exports)));
  dll.hasKnownExports = knowsAllExports(dll, discovery.project);
  return std::move(discovery.project);
}

} // namespace defsmith
