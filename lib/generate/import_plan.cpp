#include "generate/import_plan.h"

#include "support/path.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// MinGW exports the __stdcall function `_f@8` as `f@8`.
std::string symbolOf(StringRef name, Machine machine) {
  bool isOfMinGW = machine == Machine::X86 && llvm::isAlpha(name.front()) && name.count('@') == 1;
  return isOfMinGW ? "_" + name.str() : objectSpelling(name, machine);
}

std::string nameForOrdinal(StringRef dll, uint32_t ordinal) {
  std::string stem = llvm::sys::path::stem(dll).str();
  std::ranges::replace_if(stem, std::not_fn(llvm::isAlnum), '_');
  return fmt::format("{}{}_ordinal_{}", stem.empty() || llvm::isDigit(stem[0]) ? "_" : "", stem,
                     ordinal);
}

} // namespace

ImportPlan planImports(const ExportTable &dll, ArrayRef<Export> earlier,
                       ArrayRef<std::string> needed) {
  Machine machine = dll.machine;
  using Symbols = llvm::SmallSetVector<StringRef, 2>;
  llvm::DenseMap<StringRef, Symbols> symbolsByName(earlier.size());
  std::map<uint32_t, Symbols> symbolsByOrdinal;
  for (const Export &entry : earlier)
    (entry.name.empty() ? symbolsByOrdinal[entry.ordinal.value_or(0)] : symbolsByName[entry.name])
        .insert(entry.symbol);
  for (const std::string &symbol : needed)
    if (machine == Machine::X86 && !isMsvcMangled(symbol))
      symbolsByName[splitCName(symbol, machine).identifier].insert(symbol);

  ImportPlan plan{
      {.source = ExportSource::ImportLibrary, .module = fileNameOf(dll.path), .machine = machine}};
  // With room for every symbol, the entries stay where `offered` points.
  plan.table.exports.reserve(dll.exports.size() + earlier.size() + needed.size());
  llvm::DenseSet<StringRef> offered(dll.exports.size());
  for (Export entry : dll.exports) {
    entry.noName = entry.name.empty();
    Symbols known =
        entry.noName ? symbolsByOrdinal[*entry.ordinal] : symbolsByName.lookup(entry.name);
    std::set<std::string> symbols(known.begin(), known.end());
    if (symbols.empty() && entry.noName) {
      plan.inventedNames.push_back(nameForOrdinal(dll.path, *entry.ordinal));
      symbols = {objectSpelling(plan.inventedNames.back(), machine)};
    } else if (symbols.empty()) {
      symbols = {symbolOf(entry.name, machine)};
      if (machine == Machine::X86 && entry.kind != SymbolKind::Data &&
          !StringRef(entry.name).contains('@'))
        plan.assumedCdecl.push_back(entry.name);
    }
    if (symbols.size() > 1 && machine == Machine::X86 && !entry.noName)
      plan.disputed.push_back(entry.name);
    for (const std::string &symbol : symbols) {
      entry.symbol = symbol;
      if (!offered.contains(symbol))
        offered.insert(plan.table.exports.emplace_back(entry).symbol);
    }
  }
  for (const Export &entry : earlier)
    if (!offered.contains(entry.symbol))
      plan.dropped.push_back(entry.symbol);
  return plan;
}

} // namespace defsmith
