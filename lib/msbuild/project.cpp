// MSBuild goes through a project three times: for properties and imports, for item definitions, and
// for items. So a definition sees each property's last value, wherever it stands.

#include "msbuild/project.h"

#include "msbuild/cpp_defaults.h"
#include "msbuild/expression.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

namespace paths = llvm::sys::path;

constexpr unsigned deepestImport = 64;

// The attributes of an item that are not metadata.
bool isOperation(StringRef attribute) {
  return llvm::is_contained<StringRef>({"Include", "Exclude", "Update", "Remove", "Condition",
                                        "Label", "KeepDuplicates", "KeepMetadata",
                                        "RemoveMetadata"},
                                       attribute);
}

// An element, the file that has it, and the doubts about whether it counts at all.
struct Placed {
  const XmlElement *element;
  std::string file;
  Doubts doubts;
};

class Evaluation {
public:
  Evaluation(ProjectEvaluator &files, StringRef path, const GlobalProperties &globals)
      : files(files), project{.path = absolutePath(path)}, folder(parentOf(project.path)) {
    setFixed("MSBuildProjectDirectory", folder);
    setFixed("MSBuildProjectFullPath", project.path);
    setFixed("MSBuildProjectFile", fileNameOf(path));
    setFixed("MSBuildProjectName", paths::stem(path));
    for (const auto &[name, value] : globals)
      setFixed(name, value);
  }

  Expected<EvaluatedProject> run() {
    TRY(importFile(project.path));
    for (const Placed &group : definitionGroups)
      forEachChild(group, [&](const Placed &type) {
        setMetadata(type, project.definitions[StringRef(type.element->name).lower()]);
      });
    for (const Placed &group : itemGroups)
      forEachChild(group, [&](const Placed &item) { changeItems(item); });
    for (const Placed &target : targets)
      noteTarget(target);
    return std::move(project);
  }

private:
  void setFixed(StringRef name, StringRef value) {
    project.properties[name] = {escapeForMsBuild(value)};
    fixedNames.insert(name.lower());
  }

  Scope scopeOf(const Placed &placed, const Values *metadata = nullptr) {
    if (placed.file != currentFile) {
      currentFile = placed.file;
      setFixed("MSBuildThisFileDirectory", withFinalSlash(parentOf(currentFile)));
      setFixed("MSBuildThisFileFullPath", currentFile);
      setFixed("MSBuildThisFile", fileNameOf(currentFile));
      setFixed("MSBuildThisFileName", paths::stem(currentFile));
    }
    return {project.properties, folder, {placed.file, placed.element->line}, metadata};
  }

  // Nothing if its condition is known to be false.
  std::optional<Placed> ifItMayCount(const XmlElement &element, const Placed &parent,
                                     const Values *metadata = nullptr) {
    Placed placed{&element, parent.file, parent.doubts};
    Scope scope = scopeOf(placed, metadata);
    std::string ownFolder = parentOf(placed.file);
    if (StringRef(element.name).starts_with("Import"))
      scope.projectFolder = ownFolder;
    Truth truth = evaluateCondition(element.attribute("Condition"), scope);
    if (!truth.holds && truth.doubts.empty())
      return std::nullopt;
    placed.doubts.merge(truth.doubts);
    return placed;
  }

  void forEachChild(const Placed &group, llvm::function_ref<void(const Placed &)> visit) {
    if (std::optional<Placed> counted = ifItMayCount(*group.element, group))
      for (const XmlElement &child : group.element->children)
        if (std::optional<Placed> placed = ifItMayCount(child, *counted))
          visit(*placed);
  }

  // What may or may not count leaves the old text, in doubt.
  void assign(Values &values, StringRef name, StringRef text, const Placed &placed,
              const Values *metadata = nullptr) {
    Value value =
        placed.doubts.empty() ? expand(text, scopeOf(placed, metadata)) : values.get(name);
    std::erase_if(value.doubts, [&](const Doubt &doubt) {
      return doubt.kind == Doubt::Kind::Unset && name.equals_insensitive(doubt.text);
    });
    value.doubts.insert(placed.doubts.begin(), placed.doubts.end());
    values[name] = std::move(value);
  }

  Error importFile(const std::string &path) {
    // MSBuild ignores a second import of one file.
    if (llvm::is_contained(project.files, path))
      return Error::success();
    project.files.push_back(path);
    TRY_SET(const XmlElement *root, files.parsed(path));
    return readChildren({root, path});
  }

  Error readImport(const Placed &import) {
    StringRef written = import.element->attribute("Project");
    Value value = expand(written, scopeOf(import));
    Doubts doubts = import.doubts;
    addOpenDoubts(doubts, value.doubts);
    std::string folderOfImport = parentOf(import.file);
    if (const XmlElement *standIn = standInForCppFile(value.plain()))
      return readChildren({standIn, project.path});
    for (const std::string &pattern : value.list()) {
      std::vector<std::string> matches{resolveProjectPath(folderOfImport, pattern)};
      if (pattern.find_first_of("*?") != std::string::npos)
        matches = expandProjectWildcards(folderOfImport, pattern);
      for (const std::string &path : matches) {
        if (doubts.empty() && pathExists(path))
          TRY(importFile(path));
        else
          project.doubts.insert({Doubt::Kind::Import, written.str(), scopeOf(import).place});
      }
    }
    return Error::success();
  }

  Error readChoice(const Placed &choice) {
    Placed remaining = choice;
    for (const XmlElement &branch : choice.element->children) {
      std::optional<Placed> taken = ifItMayCount(branch, remaining);
      if (!taken)
        continue;
      TRY(readChildren(*taken));
      if (taken->doubts == remaining.doubts)
        break;
      remaining.doubts = taken->doubts;
    }
    return Error::success();
  }

  Error readChildren(const Placed &parent) {
    if (++depth > deepestImport)
      return fail("{}: its imports nest too deeply", parent.file);
    for (const XmlElement &element : parent.element->children) {
      Placed placed{&element, parent.file, parent.doubts};
      if (element.name == "PropertyGroup") {
        forEachChild(placed, [&](const Placed &property) {
          if (StringRef name = property.element->name; !fixedNames.contains(name.lower()))
            assign(project.properties, name, property.element->text, property);
        });
      } else if (element.name == "ItemDefinitionGroup") {
        definitionGroups.push_back(placed);
      } else if (element.name == "ItemGroup") {
        itemGroups.push_back(placed);
      } else if (element.name == "Target") {
        targets.push_back(placed);
      } else if (element.name == "Choose") {
        TRY(readChoice(placed));
      } else if (std::optional<Placed> import = StringRef(element.name).starts_with("Import")
                                                    ? ifItMayCount(element, parent)
                                                    : std::nullopt) {
        TRY(element.name == "Import" ? readImport(*import) : readChildren(*import));
      }
    }
    --depth;
    return Error::success();
  }

  void setMetadata(const Placed &owner, Values &metadata) {
    for (const auto &[name, text] : owner.element->attributes)
      if (!isOperation(name))
        assign(metadata, name, text, owner, &metadata);
    for (const XmlElement &child : owner.element->children)
      if (std::optional<Placed> placed = ifItMayCount(child, owner, &metadata))
        assign(metadata, child.name, child.text, *placed, &metadata);
  }

  // The items that an attribute names, without metadata.
  std::vector<ProjectItem> itemsIn(const Placed &placed, StringRef attribute, Doubts &doubts) {
    Value value = expand(placed.element->attribute(attribute), scopeOf(placed));
    doubts.merge(value.doubts);
    std::vector<ProjectItem> items;
    for (const std::string &include : value.list()) {
      if (include.find_first_of("*?") == std::string::npos)
        items.push_back({include, project.resolve(include)});
      else
        for (const std::string &path : expandProjectWildcards(folder, include))
          items.push_back({relativePath(folder, path), path});
    }
    return items;
  }

  void changeItems(const Placed &placed) {
    std::string type = StringRef(placed.element->name).lower();
    if (!matterToLinks(type))
      return;
    Doubts &doubts = project.doubtsByType[type];
    doubts.insert(placed.doubts.begin(), placed.doubts.end());
    if (!placed.doubts.empty())
      return;
    auto namedBy = [&](StringRef attribute) {
      return [named = itemsIn(placed, attribute, doubts)](const ProjectItem &item) {
        return std::ranges::count(named, item.path, &ProjectItem::path) > 0;
      };
    };
    std::vector<ProjectItem> &items = project.itemsByType[type];
    if (!placed.element->attribute("Remove").empty())
      std::erase_if(items, namedBy("Remove"));
    if (!placed.element->attribute("Update").empty())
      for (ProjectItem &item : llvm::make_filter_range(items, namedBy("Update")))
        setMetadata(placed, item.metadata);
    std::vector<ProjectItem> added = itemsIn(placed, "Include", doubts);
    std::erase_if(added, namedBy("Exclude"));
    for (ProjectItem &item : added) {
      item.metadata = project.definitions[type];
      setMetadata(placed, item.metadata);
      items.push_back(std::move(item));
    }
  }

  // A target may pass flags to the compiler without changing which objects there are.
  void noteTarget(const Placed &target) {
    if (!ifItMayCount(*target.element, target))
      return;
    for (const XmlElement &group : target.element->children) {
      for (const XmlElement &item : group.children) {
        std::string type =
            StringRef(group.name == "ItemGroup" ? item.name : item.attribute("ItemName")).lower();
        bool changesWhich = item.name == "Output" || !item.attribute("Include").empty() ||
                            !item.attribute("Remove").empty();
        if (matterToLinks(type) && (changesWhich || type == "link"))
          project.doubtsByType[type].insert({Doubt::Kind::Target,
                                             target.element->attribute("Name").str(),
                                             {target.file, item.line}});
      }
    }
  }

  ProjectEvaluator &files;
  EvaluatedProject project;
  std::string folder;
  /// In lower case.
  std::set<std::string> fixedNames;
  /// The file that `$(MSBuildThisFile)` now names.
  std::string currentFile;
  unsigned depth = 0;
  std::vector<Placed> definitionGroups;
  std::vector<Placed> itemGroups;
  std::vector<Placed> targets;
};

} // namespace

Value ProjectItem::get(StringRef name) const {
  StringRef written = include;
  Value value = metadata.get(name);
  for (auto [key, text] : {std::pair("%(Identity)", written),
                           {"%(FullPath)", path},
                           {"%(Filename)", paths::stem(written, paths::Style::windows)},
                           {"%(Extension)", paths::extension(written, paths::Style::windows)},
                           {"%(RelativeDir)", written.take_front(written.find_last_of("/\\") + 1)}})
    for (size_t at; (at = StringRef(value.text).find_insensitive(key)) != StringRef::npos;)
      value.text.replace(at, std::strlen(key), escapeForMsBuild(text));
  return value;
}

Value EvaluatedProject::setting(StringRef type, StringRef name) const {
  auto found = definitions.find(type.lower());
  return found == definitions.end() ? Value() : found->second.get(name);
}

ArrayRef<ProjectItem> EvaluatedProject::items(StringRef type) const {
  auto found = itemsByType.find(type.lower());
  return found == itemsByType.end() ? ArrayRef<ProjectItem>() : ArrayRef(found->second);
}

Expected<const XmlElement *> ProjectEvaluator::parsed(const std::string &path) {
  if (auto known = documents.find(path); known != documents.end())
    return &known->second;
  TRY_SET(XmlElement root, readXmlFile(shortPath(path)));
  if (root.name != "Project")
    return fail("{}: is no MSBuild project: it starts with <{}>", shortPath(path), root.name);
  return &(documents[path] = std::move(root));
}

Expected<EvaluatedProject> ProjectEvaluator::evaluate(StringRef path,
                                                      const GlobalProperties &globals) {
  return Evaluation(*this, path, globals).run();
}

} // namespace defsmith
