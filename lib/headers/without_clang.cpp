// This folder's interface, for a build with DEFSMITH_WITH_CLANG off.

#include "headers/source_scan.h"
#include "headers/variables.h"

namespace defsmith {

namespace {

Error noClang() {
  return fail("this build of defsmith has no Clang, so it cannot read headers; use one built with "
              "-DDEFSMITH_WITH_CLANG=ON");
}

} // namespace

Expected<ParsedHeaders> parseHeaders(const HeaderOptions &, const HeaderQuery &) {
  return noClang();
}

Expected<VariablePatch> planVariablePatch(const VariableRequest &) { return noClang(); }

// Without Clang's lexer, a diagnosis goes without the sources.
bool isSourceOrHeader(StringRef) { return false; }

std::vector<std::vector<SourceMention>> scanSources(ArrayRef<std::string>,
                                                    ArrayRef<const Shape *> wanted) {
  return std::vector<std::vector<SourceMention>>(wanted.size());
}

std::map<std::string, ImportSwitch> findImportSwitches(ArrayRef<std::string>) { return {}; }

// The rest is never reached, since nothing can be parsed.
HeaderIndex findDeclarations(const ParsedHeaders &, ArrayRef<std::string>) { return {}; }

HeaderIndex readHeaderDemand(const ParsedHeaders &) { return {}; }

TemplateFinder templateFinder(ArrayRef<HeaderTemplate>) {
  return [](StringRef) { return nullptr; };
}

Expected<HeaderPatch> planPatch(const ParsedHeaders &, ArrayRef<std::string>,
                                const PatchContext &) {
  return HeaderPatch();
}

PatchDiff diffOf(const HeaderPatch &) { return {}; }

Error applyPatch(const HeaderPatch &) { return Error::success(); }

} // namespace defsmith
