// What the export table shows by itself.

#include "audit/checks.h"
#include "diagnose/export_limit.h"
#include "support/parallel.h"
#include "support/path.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

// The runtime's own DLLs are the right place for its names.
bool isRuntimeModule(StringRef module) {
  constexpr llvm::StringLiteral stems[] = {"msvcp",     "msvcr",    "vcruntime", "ucrtbase",
                                           "concrt",    "vccorlib", "ntdll",     "api-ms-win-",
                                           "libstdc++", "libc++",   "libgcc_s"};
  return llvm::any_of(stems, [&](StringRef stem) { return module.starts_with_insensitive(stem); });
}

// Nothing if the export may stay.
std::optional<Msg> whyNeedless(StringRef symbol, Machine machine, bool isRuntime) {
  if (isDeletingDestructor(symbol))
    return Msg::ExportsDeletingDestructor;
  if (!whyNeverUseful(symbol, machine).empty())
    return Msg::ExportsUselessName;
  if (!isRuntime && isRuntimeName(symbol, machine))
    return Msg::ExportsRuntimeName;
  return std::nullopt;
}

void checkNeedless(Context &context) {
  const Subject &subject = context.subject;
  ArrayRef<Export> exports = subject.exports();
  bool isRuntime =
      isRuntimeModule(fileNameOf(subject.path())) || isRuntimeModule(subject.dll().table.module);
  std::vector<std::optional<Msg>> reasons(exports.size());
  runInParallel(exports.size(), "Demangling", [&](size_t i) {
    if (StringRef symbol = context.audit.facts[i].symbol;
        !symbol.empty() && exports[i].forwarder.empty())
      reasons[i] = whyNeedless(symbol, subject.machine(), isRuntime);
  });

  llvm::StringSet<> reported;
  for (const Finding &finding : context.diagnostics.findings)
    if (finding.id == FindingId::ShouldNotExport)
      reported.insert(finding.symbol);
  for (auto [exported, facts, reason] : llvm::zip(exports, context.audit.facts, reasons)) {
    facts.isNeedless = reason.has_value();
    if (!reason || reported.contains(facts.symbol))
      continue;
    const Export *entry = subject.entryOf(exported);
    context.add({.id = FindingId::ShouldNotExport,
                 .message = {*reason, subject.describe(exported),
                             whyNeverUseful(facts.symbol, subject.machine())},
                 .more = {entry ? Msg::RemoveEntry : Msg::RemoveExport},
                 .symbol = facts.symbol,
                 .file = entry ? subject.list->path : subject.path(),
                 .line = entry ? entry->line : 0});
  }
}

// A list that has outgrown the DLL shows what the next link will meet.
void checkLimit(Context &context) {
  const Subject &subject = context.subject;
  std::vector<StringRef> names;
  for (auto [exported, facts] : llvm::zip(subject.exports(), context.audit.facts))
    names.emplace_back(exported.noName ? facts.symbol : exported.name);
  StringRef file = subject.path();
  if (subject.list) {
    llvm::DenseSet<StringRef> pending;
    for (const Export &entry : subject.list->exports)
      if (!subject.reachedBy(entry, ExportSource::List) && pending.insert(entry.name).second)
        names.emplace_back(entry.name);
    if (!pending.empty())
      file = subject.list->path;
  }
  if (std::optional<Finding> limit = checkExportLimit(names, file))
    context.add(std::move(*limit));
}

} // namespace

void checkExports(Context &context) {
  checkNeedless(context);
  checkLimit(context);
}

} // namespace defsmith
