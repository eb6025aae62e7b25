#include "msbuild/xml.h"

#include "support/read_file.h"

#include <expat.h>
#include <llvm/Support/JSON.h>

namespace defsmith {
namespace {

// Whatever walks the tree is recursive.
constexpr size_t deepestElement = 200;

struct TreeBuilder {
  size_t tagBegin() const { return XML_GetCurrentByteIndex(parser); }
  size_t tagEnd() const { return tagBegin() + XML_GetCurrentByteCount(parser); }

  static void start(void *data, const char *name, const char **attributes) {
    auto &self = *static_cast<TreeBuilder *>(data);
    XmlElement &element = self.open.emplace_back();
    element.name = name;
    for (; *attributes; attributes += 2)
      element.attributes.emplace_back(attributes[0], attributes[1]);
    element.line = XML_GetCurrentLineNumber(self.parser);
    element.begin = self.tagBegin();
    element.contentBegin = self.tagEnd();
    if (self.open.size() > deepestElement)
      XML_StopParser(self.parser, /*resumable=*/XML_FALSE);
  }

  static void finish(void *data, const char * /*name*/) {
    auto &self = *static_cast<TreeBuilder *>(data);
    XmlElement element = std::move(self.open.back());
    self.open.pop_back();
    element.contentEnd = self.tagBegin();
    element.end = self.tagEnd();
    self.open.back().children.push_back(std::move(element));
  }

  static void characters(void *data, const char *text, int size) {
    static_cast<TreeBuilder *>(data)->open.back().text.append(text, size);
  }

  XML_Parser parser;
  /// The elements that have yet to end, after one that stands for the document.
  std::vector<XmlElement> open = std::vector<XmlElement>(1);
};

} // namespace

StringRef XmlElement::attribute(StringRef wanted) const {
  for (const auto &[key, value] : attributes)
    if (key == wanted)
      return value;
  return "";
}

Expected<XmlElement> parseXml(StringRef text) {
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(
      XML_ParserCreate(llvm::json::isUTF8(text) ? "UTF-8" : "ISO-8859-1"), XML_ParserFree);
  TreeBuilder builder{parser.get()};
  XML_SetUserData(parser.get(), &builder);
  XML_SetElementHandler(parser.get(), TreeBuilder::start, TreeBuilder::finish);
  XML_SetCharacterDataHandler(parser.get(), TreeBuilder::characters);
  if (XML_Parse(parser.get(), text.data(), static_cast<int>(text.size()), XML_TRUE) ==
      XML_STATUS_OK)
    return std::move(builder.open.front().children.front());
  XML_Error code = XML_GetErrorCode(parser.get());
  return fail("line {} is not well-formed XML: {}", XML_GetCurrentLineNumber(parser.get()),
              code == XML_ERROR_ABORTED ? "elements nest too deeply" : XML_ErrorString(code));
}

Expected<XmlElement> readXmlFile(StringRef path) {
  TRY_SET(Text text, readTextFile(path));
  return inFile(path, parseXml(text.content));
}

std::string escapeForXml(StringRef text) {
  std::string escaped;
  for (uint32_t c : charactersOf(text))
    escaped += c == '&'   ? "&amp;"
               : c == '<' ? "&lt;"
               : c == '"' ? "&quot;"
               : c > 0x7F ? fmt::format("&#x{:X};", c)
                          : std::string(1, static_cast<char>(c));
  return escaped;
}

} // namespace defsmith
