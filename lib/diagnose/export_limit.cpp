#include "diagnose/export_limit.h"

#include "support/parallel.h"
#include "support/text.h"
#include "symbol/export_table.h"
#include "symbol/ownership.h"

namespace defsmith {

std::string namespaceOf(StringRef name) {
  if (name.empty())
    return "(no name)";
  std::optional<Shape> shape = shapeOfName(name, Machine::Unknown);
  if (!shape)
    return "(not demangled)";
  if (shape->mangling != Mangling::C)
    return identifiersOf(shape->name).size() > 1 ? shape->name.front() + "::" : "(global C++)";
  std::string prefix = familyOf(*shape);
  return prefix.empty() ? "(other C)" : prefix + "*";
}

std::vector<Share> sharesByNamespace(ArrayRef<StringRef> names) {
  std::vector<std::string> namespaces(names.size());
  runInParallel(names.size(), "Demangling",
                [&](size_t i) { namespaces[i] = namespaceOf(names[i]); });
  std::map<std::string, size_t> counts;
  for (const std::string &name : namespaces)
    ++counts[name];
  return sortedShares(counts);
}

std::vector<Share> sortedShares(const std::map<std::string, size_t> &counts) {
  std::vector<Share> shares;
  shares.reserve(counts.size());
  for (const auto &[name, count] : counts)
    shares.push_back({name, count});
  llvm::stable_sort(shares, [](const Share &a, const Share &b) { return a.count > b.count; });
  return shares;
}

std::vector<std::string> labelsOf(ArrayRef<Share> shares) {
  std::vector<std::string> items;
  for (const Share &share : shares)
    items.push_back(fmt::format("{} ({})", share.name, withCommas(share.count)));
  return items;
}

std::optional<Finding> checkExportLimit(ArrayRef<StringRef> names, StringRef file) {
  if (names.size() * 10 < exportLimit * 9)
    return std::nullopt;
  bool isPast = names.size() > exportLimit;
  return Finding{.id = FindingId::ExportLimit,
                 .message = {isPast ? Msg::PastExportLimit : Msg::NearExportLimit, names.size(),
                             exportLimit, labelsOf(sharesByNamespace(names))},
                 .file = file.str(),
                 .severity = isPast ? Severity::Error : Severity::Warning};
}

} // namespace defsmith
