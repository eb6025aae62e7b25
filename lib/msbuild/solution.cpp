#include "msbuild/solution.h"

#include "msbuild/value.h"
#include "msbuild/xml.h"
#include "support/read_file.h"

namespace defsmith {
namespace {

Expected<Solution> parseOldFormat(StringRef text, StringRef folder) {
  if (!text.contains("Microsoft Visual Studio Solution File"))
    return fail("is no solution: it lacks the line 'Microsoft Visual Studio Solution File'");
  Solution solution;
  llvm::StringMap<size_t> byId;
  StringRef section;
  bool isWhole = false;
  for (StringRef line : splitLines(text)) {
    line = line.trim();
    auto [key, value] = line.split('=');
    key = key.rtrim();
    isWhole |= line == "EndGlobal";
    if (line.starts_with("<<<<<<<"))
      return fail("has a merge conflict");
    if (line.starts_with("Project(")) {
      // Project("{type}") = "name", "path", "{id}"
      llvm::SmallVector<StringRef> parts;
      value.split(parts, '"');
      if (parts.size() > 5 && isProjectFile(parts[3])) {
        byId[parts[5].upper()] = solution.projects.size();
        solution.projects.push_back({resolveProjectPath(folder, parts[3])});
      }
    } else if (line.contains("GlobalSection")) {
      section = line.split('(').second.split(')').first;
    } else if (section == "SolutionConfigurationPlatforms" && !key.empty()) {
      solution.configurations.push_back(key.str());
    } else if (auto project = byId.find(key.split('.').first.upper());
               section == "ProjectConfigurationPlatforms" && project != byId.end()) {
      // {id}.Release|x86.ActiveCfg = Release|Win32
      StringRef name = key.split('.').second;
      auto &uses = solution.projects[project->second].uses;
      if (name.consume_back(".ActiveCfg"))
        uses[name.str()].configuration = value.trim();
      else if (name.consume_back(".Build.0"))
        uses[name.str()].isBuilt = true;
    }
  }
  if (!isWhole)
    return fail("is cut short: it lacks the line 'EndGlobal'");
  return solution;
}

// A project takes the solution's own build type and platform, unless one of its rules says
// otherwise.
SolutionProject::Use useOf(const XmlElement &project, StringRef configuration) {
  auto [type, platform] = configuration.split('|');
  platform = platform == "x86" ? "Win32" : platform == "Any CPU" ? "x64" : platform;
  bool isBuilt = true;
  for (const XmlElement &rule : project.children) {
    StringRef pattern = rule.attribute("Solution");
    if (!pattern.empty() && !matchesWildcard(pattern.lower(), configuration.lower()))
      continue;
    StringRef value = rule.attribute("Project");
    if (rule.name == "BuildType")
      type = value;
    else if (rule.name == "Platform")
      platform = value;
    else if (rule.name == "Build")
      isBuilt = value != "false";
  }
  return {fmt::format("{}|{}", type, platform), isBuilt};
}

void addProjects(const XmlElement &parent, StringRef folder, Solution &solution) {
  for (const XmlElement &element : parent.children) {
    if (element.name == "Folder")
      addProjects(element, folder, solution);
    if (element.name != "Project" || !isProjectFile(element.attribute("Path")))
      continue;
    SolutionProject project{resolveProjectPath(folder, element.attribute("Path"))};
    for (const std::string &configuration : solution.configurations)
      project.uses[configuration] = useOf(element, configuration);
    solution.projects.push_back(std::move(project));
  }
}

Expected<Solution> parseXmlFormat(StringRef text, StringRef folder) {
  TRY_SET(XmlElement root, parseXml(text));
  if (root.name != "Solution")
    return fail("is no solution: it starts with <{}>", root.name);
  auto named = [&](StringRef kind, const std::vector<StringRef> &otherwise) {
    std::vector<StringRef> names;
    for (const XmlElement &section : root.children)
      for (const XmlElement &element : section.children)
        if (section.name == "Configurations" && element.name == kind)
          names.push_back(element.attribute("Name"));
    return names.empty() ? otherwise : names;
  };
  Solution solution;
  for (StringRef type : named("BuildType", {"Debug", "Release"}))
    for (StringRef platform : named("Platform", {StringRef("Any CPU")}))
      solution.configurations.push_back(fmt::format("{}|{}", type, platform));
  addProjects(root, folder, solution);
  return solution;
}

} // namespace

Expected<Solution> parseSolution(StringRef text, StringRef folder) {
  return text.ltrim().starts_with("<") && !text.ltrim().starts_with("<<")
             ? parseXmlFormat(text, folder)
             : parseOldFormat(text, folder);
}

Expected<Solution> readSolution(StringRef path) {
  TRY_SET(Text text, readTextFile(path));
  return inFile(path, parseSolution(text.content, parentOf(absolutePath(path))));
}

} // namespace defsmith
