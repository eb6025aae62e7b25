// Every .vcxproj imports Microsoft's build files for C++. They come only with Visual Studio and
// need .NET to evaluate, so defsmith has stand-ins, which set what bears on a link.

#pragma once

#include "msbuild/xml.h"

namespace defsmith {

/// For a path such as `$(VCTargetsPath)\Microsoft.Cpp.props`; null if there is no stand-in.
const XmlElement *standInForCppFile(StringRef path);

/// Whether items of a type, in lower case, can be or give a link's input.
bool matterToLinks(StringRef type);

} // namespace defsmith
