// The names that these tests ask for are the ones that clang-cl leaves undefined in an object.

#pragma once

#include "harness/workspace.h"
#include "headers/patch.h"
#include "support/text.h"
#include "symbol/decoration.h"
#include "symbol/demangle.h"

namespace defsmith::test {

inline const std::string importFlag = "-DAPI=__declspec(dllimport)";

// Each of these parses, and then asks one question.

struct FoundInHeaders : HeaderIndex, ParsedHeaders {};

inline Expected<FoundInHeaders> findDeclarations(const HeaderOptions &options,
                                                 ArrayRef<std::string> names) {
  TRY_SET(ParsedHeaders parsed, parseHeaders(options, {names}));
  return FoundInHeaders{defsmith::findDeclarations(parsed, names), parsed};
}

inline Expected<FoundInHeaders> readHeaderDemand(const HeaderOptions &options) {
  TRY_SET(ParsedHeaders parsed, parseHeaders(options, {.readsDemand = true}));
  return FoundInHeaders{defsmith::readHeaderDemand(parsed), parsed};
}

inline Expected<HeaderPatch> planPatch(const HeaderOptions &options, ArrayRef<std::string> names) {
  TRY_SET(ParsedHeaders parsed, parseHeaders(options, {names}));
  return defsmith::planPatch(parsed, names);
}

class HeadersTest : public WorkspaceTest {
protected:
  /// What `code`, after including api.h, needs from elsewhere.
  Strings needsOf(const std::string &code, const Strings &flags = {importFlag}) const {
    compile("use.cpp", "#include \"include/api.h\"\n" + code, Strings{"/std:c++17"} + flags);
    Strings names;
    for (StringRef name : externalNames("--undefined-only", {"use.obj"})) {
      consumeImportPrefix(name);
      if (!StringRef(qualifiedName(name)).starts_with("operator delete") &&
          !name.ends_with("fltused") && !name.contains("tls_") && !name.contains("purecall"))
        names.push_back(name.str());
    }
    return names;
  }

  HeaderOptions options(const Strings &flags = {importFlag}) const {
    return {.paths = {path("include")}, .flags = Strings{"-std=c++17"} + flags, .machine = machine};
  }

  HeaderPatch plan(const std::string &header, const std::string &code) const {
    write("include/api.h", header);
    return valueOf(planPatch(options(), needsOf(code)));
  }
};

} // namespace defsmith::test
