// What programs and DLLs import and whether they load: as a sentence, as JSON and as a tree.

#include "report/audit_parts.h"
#include "support/path.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

namespace json = llvm::json;

StringRef sourceId(const DllLocation &location) {
  if (location.file)
    return location.file->image ? "file" : "damaged";
  if (location.isInstalled())
    return location.origin.isWindows() ? "windows" : "redistributable";
  return location.ofOtherMachine ? "other-machine" : "absent";
}

json::Array textsOf(ArrayRef<const ImportRef *> imports) {
  return json::Array(
      llvm::map_range(imports, [](const ImportRef *import) { return jsonText(import->text()); }));
}

json::Object toJson(const DllUse &use) {
  // In the order of the enumeration.
  constexpr const char *bindings[] = {"load", "delay", "forward"};
  std::vector<const ImportRef *> missing = use.missing;
  llvm::append_range(missing, use.endless);
  return json::Object{{"dll", jsonText(use.name)},
                      {"binding", bindings[static_cast<size_t>(use.binding)]},
                      {"source", sourceId(use.location)},
                      {"path", use.location.file ? jsonText(use.location.file->path) : nullptr},
                      {"names", textsOf(use.imports)},
                      {"missing", textsOf(missing)}};
}

json::Object toJson(const ImageFile &file, bool isGiven, bool fails, ArrayRef<DllUse> uses) {
  json::Array imports;
  for (const DllUse &use : uses)
    imports.push_back(toJson(use));
  return json::Object{
      {"path", jsonText(file.path)},
      {"kind", file.image ? json::Value(file.isProgram() ? "program" : "dll") : nullptr},
      {"machine", file.image ? json::Value(machineName(file.machine())) : nullptr},
      {"given", isGiven},
      {"status", fails ? "fails" : "loads"},
      {"imports", std::move(imports)}};
}

json::Array imagesOf(const LoadGraph &graph) {
  json::Array images;
  llvm::DenseSet<const ImageFile *> listed;
  for (const LoadedImage *image : graph.images) {
    images.push_back(toJson(image->file, image->isGiven, image->fails, image->uses));
    listed.insert(&image->file);
  }
  for (const ImageFile *file : graph.given)
    if (!listed.contains(file))
      images.push_back(toJson(*file, /*isGiven=*/true, graph.fails(*file), {}));
  return images;
}

class TreeWriter {
public:
  TreeWriter(bool showsNames, std::vector<std::string> &lines)
      : showsNames(showsNames), lines(lines) {}

  void write(const LoadedImage &root) {
    const ImageFile &file = root.file;
    lines.push_back(
        fmt::format("{} ({})", file.path,
                    joinPresent({machineName(file.machine()).str(), file.runtime.library})));
    shown = {&root};
    writeUses(root, "  ");
  }

private:
  static constexpr size_t nameColumn = 44;

  void writeUses(const LoadedImage &image, const std::string &indent) {
    for (const DllUse &use : image.uses) {
      bool hasBranch = use.target && !use.target->uses.empty();
      bool isRepeat = hasBranch && !shown.insert(use.target).second;
      lines.push_back(fmt::format("{:<{}}  {}{}", indent + use.name, nameColumn,
                                  describeUse(image, use), isRepeat ? "; see above" : ""));
      for (const ImportRef *import : showsNames ? use.imports : use.missing)
        lines.push_back(
            fmt::format("{}    {}{}", indent, demangle(import->text()),
                        std::ranges::binary_search(use.missing, import) ? "  (MISSING)" : ""));
      if (hasBranch && !isRepeat)
        writeUses(*use.target, indent + "  ");
    }
  }

  bool showsNames;
  std::vector<std::string> &lines;
  llvm::DenseSet<const LoadedImage *> shown;
};

} // namespace

std::string describeUse(const LoadedImage &image, const DllUse &use) {
  const DllOrigin &origin = use.location.origin;
  const ImageFile *file = use.location.file;
  const ImageFile *ofOtherMachine = use.location.ofOtherMachine;
  std::string place = "NOT FOUND";
  if (file)
    place = file->image ? file->path : "UNREADABLE: " + file->path;
  else if (origin.source == DllSource::Redistributable)
    place = "redistributable";
  else if (origin.isWindows())
    place = origin.source == DllSource::ApiSet ? "Windows (API set)" : "Windows";
  else if (ofOtherMachine)
    place = fmt::format("FOR {}: {}", machineName(ofOtherMachine->machine()), ofOtherMachine->path);
  size_t missing = use.missing.size() + use.endless.size();
  // In the order of the enumeration.
  constexpr const char *nouns[] = {"import", "delayed import", "forwarded export"};
  return joinPresent({place, counted(use.imports.size(), nouns[static_cast<size_t>(use.binding)]),
                      missing == 0 ? "" : fmt::format("{} MISSING", withCommas(missing)),
                      origin.source == DllSource::DebugRuntime ? "Debug runtime" : "",
                      image.mixesRuntimes(use) ? "built with " + file->runtime.library : ""});
}

void reportLoading(const LoadGraph &graph, const ReportOptions &options, Report &report) {
  ArrayRef<const ImageFile *> given = graph.given;
  size_t programs = llvm::count_if(given, std::mem_fn(&ImageFile::isProgram));
  std::vector<std::string> failing;
  for (bool wantsPrograms : {true, false})
    for (const ImageFile *file : given)
      if (graph.fails(*file) && file->isProgram() == wantsPrograms)
        failing.push_back(file->path);
  report.summary["images"] = given.size();
  report.summary["programs"] = programs;
  report.summary["failing"] = failing.size();
  if (options.format == Format::Json)
    report.images = imagesOf(graph);

  if (given.size() == 1)
    report.outcome.push_back(fmt::format("{} {} load.", fileNameOf(given.front()->path),
                                         failing.empty() ? "can" : "cannot"));
  else if (failing.empty())
    report.outcome.push_back(fmt::format(
        "All {} files can load: {}.", withCommas(given.size()),
        joinPresent({programs == 0 ? "" : counted(programs, "program"),
                     programs == given.size() ? "" : counted(given.size() - programs, "DLL")})));
  else
    report.outcome.push_back(fmt::format("{} of {} programs and DLLs cannot load: {}.",
                                         withCommas(failing.size()), withCommas(given.size()),
                                         firstFew(failing, options.isVerbose ? SIZE_MAX : 5)));
}

Report reportOn(const ImportsRequest & /*request*/, const ImportsResult &result,
                const ReportOptions &options) {
  const LoadGraph &graph = *result.loading.graph;
  Report report = startReport(result.diagnostics);
  report.mainFile = graph.given.front()->path;
  if (options.format == Format::Text) {
    for (const ImageFile *file : graph.given) {
      auto root = llvm::find_if(graph.images, [&](auto *image) { return &image->file == file; });
      if (root == graph.images.end())
        continue;
      TreeWriter(options.isVerbose, report.outcome).write(**root);
      report.outcome.emplace_back();
    }
  }
  reportLoading(graph, options, report);
  return report;
}

} // namespace defsmith
