// A .vcxproj as MSBuild evaluates it for one configuration: its properties, and its items with
// their metadata. No target is run.

#pragma once

#include "msbuild/value.h"
#include "msbuild/xml.h"

namespace defsmith {

struct ProjectItem {
  /// As the project has it.
  std::string include;
  std::string path;
  Values metadata;

  /// With `%(Filename)` and the like filled in.
  Value get(StringRef name) const;
};

struct EvaluatedProject {
  /// Absolute.
  std::string path;
  /// The project and all that it imports.
  std::vector<std::string> files;
  Values properties;
  /// These three are by the type of item, in lower case. The last has the doubts about which items
  /// there are.
  std::map<std::string, Values> definitions;
  std::map<std::string, std::vector<ProjectItem>> itemsByType;
  std::map<std::string, Doubts> doubtsByType;
  /// About imports, which could hold anything.
  Doubts doubts;

  Value property(StringRef name) const { return properties.get(name); }
  /// What an ItemDefinitionGroup gives every item of a type, such as `Link`.
  Value setting(StringRef type, StringRef name) const;
  ArrayRef<ProjectItem> items(StringRef type) const;
  std::string resolve(StringRef relative) const {
    return resolveProjectPath(parentOf(path), relative);
  }
};

/// `NAME=value` as MSBuild's -p gives it. A project cannot change such a property.
using GlobalProperties = std::vector<std::pair<std::string, std::string>>;

/// Parses each file once, however many projects and configurations import it.
class ProjectEvaluator {
public:
  /// Fails if the project, or a file that it imports, is no MSBuild project.
  Expected<EvaluatedProject> evaluate(StringRef path, const GlobalProperties &globals);

  Expected<const XmlElement *> parsed(const std::string &path);

private:
  std::map<std::string, XmlElement> documents;
};

} // namespace defsmith
