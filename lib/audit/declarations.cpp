// The DLL against its public headers, in both directions.

#include "audit/checks.h"
#include "support/path.h"
#include "symbol/demangle.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

// Inline code also calls the runtime, the system and other libraries.
bool isPromised(Context &context, const HeaderSymbol &symbol) {
  Machine machine = context.subject.machine();
  if (symbol.need <= HeaderNeed::IfDefined || symbol.isThreadLocal ||
      isRuntimeName(symbol.name, machine))
    return false;
  if (symbol.need == HeaderNeed::Declared)
    return true;
  std::optional<Shape> shape = shapeOfName(symbol.name, machine);
  return shape && familyOf(*shape) != globalFamily && context.twins.hasFamily(familyOf(*shape));
}

void reportUnexported(Context &context, const HeaderSymbol &symbol, bool headersUseMacro) {
  const SourceLine &place = symbol.declarations.front();
  Finding finding{.id = FindingId::NotExported,
                  .message = {symbol.need == HeaderNeed::Declared ? Msg::DeclaredNotExported
                                                                  : Msg::UsedInlineNotExported,
                              demangle(symbol.name), context.subject.path()},
                  .symbol = symbol.name,
                  .file = shortPath(place.file),
                  .line = place.line};
  if (symbol.isMarked)
    finding.more = {Msg::DefineMarkedName};
  // Where others have the macro, one without it may be internal on purpose.
  else if (headersUseMacro)
    finding.severity = Severity::Warning;
  if (context.twins.mentionTwins(finding) && isMsvcMangled(symbol.name) &&
      !isMsvcMangled(finding.candidates.front()) && !isItaniumMangled(finding.candidates.front()))
    finding.more.emplace_back(Msg::HeadersMayBeC);
  context.add(std::move(finding));
}

// A C name is the same for a function and a variable, so no linker sees this.
void checkKind(Context &context, const HeaderSymbol &symbol, const Export &exported) {
  if (isMsvcMangled(symbol.name) ||
      exported.kind != (symbol.isData ? SymbolKind::Code : SymbolKind::Data))
    return;
  const SourceLine &place = symbol.declarations.front();
  context.add(
      {.id = symbol.isData ? FindingId::CodeAsData : FindingId::DataAsCode,
       .message = {Msg::DeclaredAsOtherKind, exported.name, symbol.isData ? "variable" : "function",
                   context.subject.path(), kindName(exported.kind)},
       .symbol = symbol.name,
       .file = shortPath(place.file),
       .line = place.line,
       // A constant can lie among the code.
       .severity = symbol.isData ? Severity::Warning : Severity::Error});
}

// A dllexport class also exports what the compiler writes for it, which no header spells out:
// constructors, destructors, assignments, tables, its base templates' members and static locals.
bool mayBeImplicit(StringRef symbol, Machine machine) {
  for (StringRef prefix : {"??0", "??1", "??4", "??_7", "??_8", "??_D", "??_F", "??_O", "??_B"})
    if (symbol.starts_with(prefix))
      return true;
  if (!isMsvcMangled(symbol))
    return false;
  std::string name = qualifiedName(symbol, machine);
  return StringRef(name).contains(">::") || StringRef(name).contains("'::");
}

} // namespace

void checkDeclarations(Context &context, const ParsedHeaders &parsed) {
  HeaderIndex headers = readHeaderDemand(parsed);
  const Subject &subject = context.subject;
  bool headersUseMacro = llvm::any_of(headers.symbols, [](const HeaderSymbol &symbol) {
    return symbol.isMarked && symbol.need == HeaderNeed::Declared;
  });
  llvm::DenseSet<const Export *> declared;
  llvm::StringSet<> twinsNamed;
  for (const HeaderSymbol &symbol : headers.symbols) {
    if (const Export *exported = subject.serving(symbol.name)) {
      declared.insert(exported);
      checkKind(context, symbol, *exported);
    } else if (isPromised(context, symbol)) {
      reportUnexported(context, symbol, headersUseMacro);
      if (ArrayRef<std::string> twins = context.diagnostics.findings.back().candidates;
          !twins.empty())
        twinsNamed.insert(twins.front());
    }
  }

  if (!parsed.failures.empty()) {
    context.diagnostics.note(Msg::UndeclaredNotSought);
    return;
  }
  TemplateFinder templateOf = templateFinder(headers.declaredTemplates);
  for (const Export &exported : subject.exports()) {
    ExportFacts &facts = context.factsOf(exported);
    const Export *entry = subject.entryOf(exported);
    if (declared.contains(&exported) || facts.symbol.empty() || templateOf(facts.symbol) ||
        facts.isNeedless || (entry && entry->isPrivate) || twinsNamed.contains(facts.symbol) ||
        mayBeImplicit(facts.symbol, subject.machine()))
      continue;
    facts.isUndeclared = true;
    context.add({.id = FindingId::UndeclaredExport,
                 .message = {Msg::ExportedNotDeclared, subject.describe(exported)},
                 .symbol = facts.symbol,
                 .file = entry ? subject.list->path : subject.path(),
                 .line = entry ? entry->line : 0});
  }
}

} // namespace defsmith
