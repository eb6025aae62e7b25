#include "audit/export_twins.h"

#include "symbol/demangle.h"
#include "symbol/ownership.h"

namespace defsmith {

TwinIndex &ExportTwins::index() {
  if (!builtIndex)
    builtIndex.emplace(std::vector<StringRef>(symbols.begin(), symbols.end()), machine);
  return *builtIndex;
}

std::vector<NamedTwin> ExportTwins::twinsOf(StringRef symbol) {
  std::vector<NamedTwin> twins;
  if (std::optional<Shape> wanted = symbol.empty() ? std::nullopt : shapeOfName(symbol, machine))
    for (auto [likeness, position] : index().twinsOf(*wanted))
      if (likeness.cause != Cause::TemplateArguments && symbols[position] != symbol &&
          twins.size() < mostTwins)
        twins.push_back({symbols[position], likeness});
  return twins;
}

bool ExportTwins::hasFamily(StringRef family) {
  if (families.empty())
    for (const std::optional<Shape> &shape : index().shapes())
      families.insert(shape ? familyOf(*shape) : "");
  return !family.empty() && families.contains(family);
}

bool ExportTwins::mentionTwins(Finding &finding) {
  std::vector<NamedTwin> twins = twinsOf(finding.symbol);
  if (twins.empty())
    return false;
  finding.more.emplace_back(Msg::NearestExport, demangle(twins.front().name),
                            causeId(twins.front().likeness.cause));
  for (NamedTwin &twin : twins)
    finding.candidates.push_back(std::move(twin.name));
  return true;
}

} // namespace defsmith
