#include "msbuild/project_edit.h"

#include "msbuild/value.h"
#include "msbuild/xml.h"
#include "support/text.h"

namespace defsmith {
namespace {

std::string conditionFor(StringRef configuration) {
  return fmt::format("'$(Configuration)|$(Platform)'=='{}'", configuration);
}

bool isSameCondition(StringRef first, StringRef second) {
  auto squeezed = [](StringRef text) {
    std::string lowered = text.lower();
    std::erase(lowered, ' ');
    return lowered;
  };
  return squeezed(first) == squeezed(second);
}

// The last one wins.
const XmlElement *lastChild(const XmlElement &parent, StringRef name, StringRef condition = "") {
  for (const XmlElement &child : llvm::reverse(parent.children))
    if (name.equals_insensitive(child.name) &&
        isSameCondition(child.attribute("Condition"), condition))
      return &child;
  return nullptr;
}

class Editor {
public:
  Editor(StringRef text, const XmlElement &root) : text(text), lineEnd(lineEndOf(text)) {
    if (!root.children.empty())
      step = indentOf(root.children.front());
  }

  // `lines` become the last child of `parent`, or come before `next`, which is one of its children.
  std::string insert(ArrayRef<std::string> lines, const XmlElement &parent,
                     const XmlElement *next = nullptr) const {
    std::string outer = (lineEnd + indentOf(parent)).str();
    std::string inner = parent.children.empty()
                            ? outer + step.str()
                            : (lineEnd + indentOf(parent.children.back())).str();
    std::string added = inner + llvm::join(lines, inner);
    if (parent.isSelfClosing())
      return replace(text.take_front(parent.end - 2).rtrim().size(), parent.end,
                     fmt::format(">{}{}</{}>", added, outer, writtenName(parent)));
    size_t at = text.take_front(next ? next->begin : parent.contentEnd).rtrim().size();
    return replace(at, at, added);
  }

  std::vector<std::string> wrap(std::vector<std::string> lines, StringRef name,
                                StringRef attributes = "") const {
    for (std::string &line : lines)
      line.insert(0, step);
    lines.insert(lines.begin(), fmt::format("<{}{}>", name, attributes));
    lines.push_back(fmt::format("</{}>", name));
    return lines;
  }

  std::string replace(size_t begin, size_t end, StringRef with) const {
    return (text.take_front(begin) + with + text.substr(end)).str();
  }

private:
  // In the text's own code page, which `element.name` is not.
  StringRef writtenName(const XmlElement &element) const {
    return text.slice(element.begin + 1, text.find_first_of(" \t\r\n/>", element.begin));
  }

  StringRef indentOf(const XmlElement &element) const {
    StringRef before = text.take_front(element.begin);
    return before.substr(before.rtrim(" \t").size());
  }

  StringRef text;
  StringRef lineEnd;
  StringRef step = "  ";
};

} // namespace

Expected<std::string> setModuleDefinitionFile(StringRef text, StringRef configuration,
                                              StringRef list) {
  TRY_SET(XmlElement root, parseXml(text));
  std::string path = escapeForMsBuild(list);
  std::ranges::replace(path, '/', '\\');
  std::string setting =
      fmt::format("<ModuleDefinitionFile>{}</ModuleDefinitionFile>", escapeForXml(path));
  Editor editor(text, root);

  std::string condition = conditionFor(configuration);
  const XmlElement *group = lastChild(root, "ItemDefinitionGroup", condition);
  const XmlElement *link = group ? lastChild(*group, "Link") : nullptr;
  if (const XmlElement *old = link ? lastChild(*link, "ModuleDefinitionFile") : nullptr)
    return editor.replace(old->begin, old->end, setting);
  if (link)
    return editor.insert(setting, *link);
  if (group)
    return editor.insert(editor.wrap({setting}, "Link"), *group);

  auto targets = llvm::find_if(root.children, [](const XmlElement &child) {
    return child.attribute("Project").ends_with_insensitive("Microsoft.Cpp.targets");
  });
  return editor.insert(editor.wrap(editor.wrap({setting}, "Link"), "ItemDefinitionGroup",
                                   fmt::format(" Condition=\"{}\"", escapeForXml(condition))),
                       root, targets == root.children.end() ? nullptr : &*targets);
}

} // namespace defsmith
