// The data of an audit's web page: each image with its exports, and the picture's boxes and arrows.

#include "diagnose/export_limit.h"
#include "report/audit_parts.h"
#include "support/parallel.h"
#include "support/path.h"
#include "symbol/demangle.h"

namespace defsmith {
namespace {

namespace json = llvm::json;

json::Array rowOf(const Audit &audit, size_t i, StringRef name,
                  const llvm::StringMap<size_t> &groups) {
  const Export &exported = audit.table.exports[i];
  const ExportFacts &facts = audit.facts[i];
  std::string remarks =
      joinPresent({exported.forwarder.empty() ? "" : "to " + exported.forwarder,
                   exported.noName ? "ordinal only" : "", facts.isNeedless ? "needless" : "",
                   audit.hasConsumers && !facts.isUsed ? "unused" : "", facts.isNew ? "new" : "",
                   facts.isUndeclared ? "undeclared" : ""});
  std::optional<std::string> declaration = tryDemangle(name);
  return json::Array{*exported.ordinal,
                     exported.forwarder.empty() ? kindName(exported.kind) : "forwarder",
                     htmlText(name),
                     htmlText(declaration.value_or("")),
                     htmlText(declaration ? qualifiedName(name) : ""),
                     groups.lookup(namespaceOf(name)),
                     htmlText(remarks)};
}

json::Object imageOf(const Audit &audit, const Facts &facts) {
  json::Array factRows;
  for (const auto &[label, value] : facts)
    factRows.push_back(json::Array{label, htmlText(value)});
  std::vector<StringRef> names = namesOf(audit);
  json::Array groupRows;
  llvm::StringMap<size_t> groups;
  for (const Share &share : sharesByNamespace(names)) {
    groups.try_emplace(share.name, groups.size());
    groupRows.push_back(json::Array{htmlText(share.name), share.count});
  }
  std::vector<json::Value> rows(names.size(), nullptr);
  runInParallel(rows.size(), "Demangling",
                [&](size_t i) { rows[i] = rowOf(audit, i, names[i], groups); });
  return json::Object{{"name", htmlText(fileNameOf(audit.table.path))},
                      {"path", htmlText(audit.table.path)},
                      {"facts", std::move(factRows)},
                      {"groups", std::move(groupRows)},
                      {"rows", rows}};
}

// A box for each file, however many programs load it, and for each DLL that is not here. Windows'
// own DLLs get none, since nearly everything would point at them.
class Picture {
public:
  Picture(const AuditResult &result, const Facts &factsOfOneImage) : graph(*result.loading->graph) {
    if (result.audit)
      audits[result.audit->table.path] = {&*result.audit, factsOfOneImage};
    if (const std::optional<ReleaseChanges> &release = result.loading->release)
      for (const Audit &audit : release->compared)
        audits[audit.table.path] = {&audit, {}};
    for (const LoadedImage *image : graph.images)
      loaded.try_emplace(&image->file, image);

    for (const LoadedImage *image : graph.images) {
      size_t from = boxOf(image->file);
      for (const DllUse &use : image->uses)
        if (use.location.file || !use.location.origin.isWindows())
          addArrow(from, *image, use);
    }
    for (const ImageFile *file : graph.given)
      boxOf(*file);
  }

  json::Array boxes;
  json::Array arrows;

private:
  static Facts factsOf(const ImageFile &file) {
    return {{"Image", joinPresent({file.isProgram() ? "EXE" : "DLL",
                                   machineName(file.machine()).str(), file.runtime.library})},
            {"Exports", withCommas(file.image->exports.size())}};
  }

  json::Object describe(const ImageFile &file) const {
    if (!file.image)
      return imageOf({.table = {.path = file.path}}, {{"Fault", file.fault}});
    auto [audit, facts] = audits.lookup(file.path);
    if (facts.empty())
      facts = factsOf(file);
    std::vector<ExportFacts> noFacts(file.image->exports.size());
    json::Object box =
        audit ? imageOf(*audit, facts) : imageOf({file.exportTable(), noFacts}, facts);
    json::Array imports;
    if (const LoadedImage *image = loaded.lookup(&file))
      for (const DllUse &use : image->uses)
        imports.push_back(json::Array{htmlText(use.name), htmlText(describeUse(*image, use))});
    box["imports"] = std::move(imports);
    return box;
  }

  size_t boxOf(const ImageFile &file) {
    auto [entry, isNew] = positions.try_emplace("file " + file.path, boxes.size());
    if (isNew) {
      json::Object box = describe(file);
      box["isProgram"] = file.isProgram();
      box["state"] = !file.image ? "damaged" : graph.fails(file) ? "fails" : "loads";
      boxes.push_back(std::move(box));
    }
    return entry->second;
  }

  size_t boxOf(const LoadedImage &image, const DllUse &use) {
    const DllLocation &location = use.location;
    if (location.file || (location.ofOtherMachine && !location.canLoad()))
      return boxOf(location.file ? *location.file : *location.ofOtherMachine);
    auto [entry, isNew] = positions.try_emplace("name " + moduleKey(use.name), boxes.size());
    if (isNew) {
      json::Object box = imageOf({.table = {.path = use.name}},
                                 {{"First use", image.file.path + ": " + describeUse(image, use)}});
      box["state"] = location.isInstalled() ? "installed" : "absent";
      boxes.push_back(std::move(box));
    }
    return entry->second;
  }

  void addArrow(size_t from, const LoadedImage &image, const DllUse &use) {
    size_t to = boxOf(image, use);
    std::string text = describeUse(image, use);
    if (!drawn.emplace(from, to, text).second)
      return;
    bool isFaulty = use.isBroken() || image.mixesRuntimes(use) ||
                    use.location.origin.source == DllSource::DebugRuntime;
    arrows.push_back(json::Object{{"from", from},
                                  {"to", to},
                                  {"isLate", use.binding != Binding::AtLoad},
                                  {"level", !isFaulty                 ? ""
                                            : image.stopsLoading(use) ? "error"
                                                                      : "warning"},
                                  {"text", htmlText(text)}});
  }

  const LoadGraph &graph;
  llvm::StringMap<std::pair<const Audit *, Facts>> audits;
  llvm::DenseMap<const ImageFile *, const LoadedImage *> loaded;
  llvm::StringMap<size_t> positions;
  std::set<std::tuple<size_t, size_t, std::string>> drawn;
};

} // namespace

std::vector<StringRef> namesOf(const Audit &audit) {
  std::vector<StringRef> names;
  for (auto [exported, facts] : llvm::zip(audit.table.exports, audit.facts))
    names.emplace_back(exported.noName ? facts.symbol : exported.name);
  return names;
}

json::Object pageOf(StringRef title, const AuditResult &result, const Facts &facts) {
  json::Object page{{"title", htmlText(result.audit ? fileNameOf(title) : title)}};
  if (!result.loading) {
    page["images"] = json::Array{imageOf(*result.audit, facts)};
    return page;
  }
  Picture picture(result, facts);
  page["images"] = std::move(picture.boxes);
  page["arrows"] = std::move(picture.arrows);
  return page;
}

} // namespace defsmith
