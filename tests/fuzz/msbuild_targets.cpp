#include "fuzz/targets.h"
#include "msbuild/expression.h"
#include "msbuild/project_edit.h"
#include "msbuild/solution.h"
#include "msbuild/xml.h"

namespace defsmith::fuzz {
namespace {

// An import could open any file, so the elements are gone through here and not by the evaluator.
void evaluateAll(const XmlElement &element, StringRef document, Values &properties) {
  require(element.begin < element.contentBegin && element.contentBegin <= element.contentEnd &&
              element.contentEnd <= element.end && element.end <= document.size(),
          "an element lies within the text");
  Scope scope{properties, "", {"fuzz.vcxproj", element.line}, &properties};
  Truth truth = evaluateCondition(element.attribute("Condition"), scope);
  require(!truth.holds || truth.doubts.empty(), "a condition in doubt does not hold");
  Value value = expand(element.text, scope);
  for (const std::string &part : value.list())
    touch(part);
  properties[element.name] = std::move(value);
  for (const XmlElement &child : element.children)
    evaluateAll(child, document, properties);
}

} // namespace

void projects(StringRef bytes) {
  Expected<Solution> solution = parseSolution(bytes, "");
  succeeded(solution);
  Expected<XmlElement> root = parseXml(bytes);
  if (!succeeded(root))
    return;
  Values properties;
  evaluateAll(*root, bytes, properties);

  Expected<std::string> once = setModuleDefinitionFile(bytes, "Release|x64", "a & b.def");
  if (!succeeded(once))
    return;
  Expected<std::string> twice = setModuleDefinitionFile(*once, "Release|x64", "a & b.def");
  require(succeeded(twice) && *twice == *once, "an edit is XML, and a second changes nothing");
}

} // namespace defsmith::fuzz
