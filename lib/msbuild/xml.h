// An XML document as a tree, in which each element knows where it lies in the text. That lets an
// edit keep every other byte.

#pragma once

#include "support/error.h"

namespace defsmith {

struct XmlElement {
  std::string name;
  std::vector<std::pair<std::string, std::string>> attributes;
  /// The characters directly inside it, with entities replaced.
  std::string text;
  std::vector<XmlElement> children;
  unsigned line = 0;
  /// Offsets of its first `<`, of what lies between its tags, and of the byte after its last `>`.
  size_t begin = 0;
  size_t contentBegin = 0;
  size_t contentEnd = 0;
  size_t end = 0;

  /// Whether it is written `<a/>`.
  bool isSelfClosing() const { return contentBegin == end; }
  /// Empty if it has none of that name.
  StringRef attribute(StringRef wanted) const;
};

/// `text` has been decoded, so the encoding that it declares does not count. A legacy code page is
/// read as Latin-1.
Expected<XmlElement> parseXml(StringRef text);

Expected<XmlElement> readXmlFile(StringRef path);

/// The result is ASCII, so it means the same in a document of any code page.
std::string escapeForXml(StringRef text);

} // namespace defsmith
