// The DLL against the objects that it is said to be linked from. lib/diagnose has checked the
// list's entries against them already.

#include "audit/checks.h"
#include "link/current_exports.h"
#include "link/object_set.h"
#include "symbol/demangle.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

using ExportSet = llvm::DenseSet<const Export *>;

// Follows each dllexport and /EXPORT to the DLL. Returns the exports that they account for.
Expected<ExportSet> checkDirectives(Context &context, const Module &dll) {
  const Subject &subject = context.subject;
  ExportSet directed;
  auto follow = [&](const ExportDirective &directive) {
    const Export *exported = subject.serving(directive.name);
    if (!exported)
      exported = subject.withName(directive.name);
    directed.insert(exported);
    if (directive.isPrivate)
      context.privateByOption.insert(exported);
    return exported != nullptr;
  };

  ObjectSet library(dll);
  // Without a list, an export may be there under an ordinal that nothing here can name.
  bool allAreNamed = llvm::none_of(context.audit.facts, [](auto &f) { return f.symbol.empty(); });
  llvm::StringSet<> reported;
  for (ObjectId id : library.all()) {
    TRY_SET(ObjectHeader header, library.headerOf(id));
    // A link need not take in an archive's member, nor all that lies in a folder.
    const InputFile &file = library.fileOf(id);
    bool isLinked = file.folder.empty() && file.isAlwaysLinked();
    for (const ExportDirective &directive : header.directives.exports)
      if (!follow(directive) && isLinked && allAreNamed && reported.insert(directive.name).second)
        context.add({.id = FindingId::ImplibDrift,
                     .message = {Msg::DllexportNotExported, library.nameOf(id),
                                 demangle(directive.name), subject.path()},
                     .symbol = directive.name,
                     .file = file.path});
  }
  llvm::for_each(exportOptions(dll), follow);
  return directed;
}

// Returns the exports that the objects define, and takes the kind of each that the DLL left open.
Expected<ExportSet> findDefinitions(Context &context, const Module &dll) {
  Subject &subject = context.subject;
  ObjectSet library(dll);
  TRY_SET(auto hits, library.search([&](StringRef name) { return subject.serving(name); }));
  ExportSet defined;
  llvm::erase_if(hits, [&](const Hit &hit) {
    const Export &exported = *subject.serving(hit.name);
    defined.insert(&exported);
    const Export *entry = subject.entryOf(exported);
    bool isAlias = !exported.forwarder.empty() || (entry && !entry->symbol.empty());
    // No function lies in a data section, but a constant can lie among the code.
    return isAlias || exported.kind == SymbolKind::Data;
  });
  TRY_SET(std::vector<SymbolDefinition> definitions, library.locate(hits));
  for (const SymbolDefinition &definition : definitions)
    if (definition.kind == SymbolKind::Code || definition.kind == SymbolKind::Data)
      subject.setKind(*subject.serving(definition.name), definition.kind);
  return defined;
}

} // namespace

Error checkLibrary(Context &context, const Module &dll) {
  const Subject &subject = context.subject;
  TRY_SET(ExportSet directed, checkDirectives(context, dll));
  TRY_SET(ExportSet defined, findDefinitions(context, dll));
  if (dll.inputs.hasOpaqueCode())
    return Error::success();

  // An alias or an option that was not shown explains either of these, so they are only notes.
  std::vector<std::string> undefined;
  std::vector<std::string> unasked;
  for (const Export &exported : subject.exports()) {
    StringRef symbol = context.factsOf(exported).symbol;
    if (symbol.empty() || !exported.forwarder.empty() || subject.entryOf(exported) ||
        directed.contains(&exported) || isRuntimeName(symbol, subject.machine()))
      continue;
    if (!defined.contains(&exported))
      undefined.push_back(qualifiedName(symbol, subject.machine()));
    else if (subject.list)
      unasked.push_back(qualifiedName(symbol, subject.machine()));
  }
  if (!undefined.empty())
    context.diagnostics.note(Msg::ExportsNotDefined, undefined.size(), undefined);
  if (!unasked.empty())
    context.diagnostics.note(Msg::ExportsNotAskedFor, unasked.size(), unasked);
  return Error::success();
}

} // namespace defsmith
