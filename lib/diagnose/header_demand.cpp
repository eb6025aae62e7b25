// The demand of any program that includes the library's headers.

#include "diagnose/demand.h"
#include "support/path.h"

namespace defsmith {
namespace {

void addNeed(StringRef name, const SourceLine &place, bool isMarked, const HeaderSymbol *symbol,
             Demand &demand) {
  NeededSymbol &need = demand[name];
  need.isNeededByHeader = true;
  if (need.isNeededByConsumer())
    return;
  need.headerLine = shortened(place);
  need.references = {{.from = {need.headerLine->file}, .isDirect = !isMarked, .isHeader = true}};
  need.isCalled = symbol && !symbol->isData;
  need.isPromisedByHeader = symbol && symbol->need == HeaderNeed::Declared;
}

void addNeed(const HeaderSymbol &symbol, Demand &demand) {
  addNeed(symbol.name, symbol.declarations.front(), symbol.isMarked, &symbol, demand);
}

// A pure virtual or private function is needed only if the library gives it a body.
Error addOptionalFunctions(const HeaderIndex &index, const Module &dll, Demand &demand,
                           Diagnostics &diagnostics) {
  NameSet names;
  size_t count = 0;
  for (const HeaderSymbol &symbol : index.symbols) {
    if (symbol.need == HeaderNeed::IfDefined) {
      names.insert(symbol.name);
      ++count;
    }
  }
  if (count == 0)
    return Error::success();
  if (!dll.hasObjects())
    diagnostics.note(Msg::OptionalFunctionsLeftOut, count);
  TRY_SET(std::vector<Hit> hits, ObjectSet(dll).search(names));
  for (const Hit &hit : hits)
    addNeed(*index.find(hit.name), demand);
  return Error::success();
}

// Consumers can need any instance that the library has of a template that is only declared.
Error addTemplateInstances(const HeaderIndex &index, const Module &dll, Demand &demand,
                           Diagnostics &diagnostics) {
  if (index.declaredTemplates.empty())
    return Error::success();
  if (!dll.hasObjects()) {
    std::vector<std::string> places;
    places.reserve(index.declaredTemplates.size());
    for (const HeaderTemplate &each : index.declaredTemplates)
      places.push_back(
          fmt::format("{} ({}:{})", each.leaf, shortPath(each.place.file), each.place.line));
    diagnostics.note(Msg::TemplatesLeftOut, places);
  }
  TemplateFinder templateOf = templateFinder(index.declaredTemplates);
  TRY_SET(auto hits, ObjectSet(dll).search([&](StringRef name) { return templateOf(name); }));
  for (const Hit &hit : hits) {
    // An overload of the template, or a specialisation, may be defined in the headers after all.
    const HeaderSymbol *known = index.find(hit.name);
    if (known && (known->isInline || known->need != HeaderNeed::None))
      continue;
    const HeaderTemplate &pattern = *templateOf(hit.name);
    addNeed(hit.name, pattern.place, pattern.isMarked, nullptr, demand);
  }
  return Error::success();
}

// The included headers, other than those given, that declare something which the library defines.
Expected<std::set<std::string>> findOtherHeaders(const ParsedHeaders &headers, const Module &dll) {
  NameSet names;
  for (const std::string &name : llvm::make_first_range(headers.declaredElsewhere))
    names.insert(name);
  std::set<std::string> files;
  if (names.empty())
    return files;
  TRY_SET(std::vector<Hit> hits, ObjectSet(dll).search(names));
  for (const Hit &hit : hits)
    files.insert(headers.declaredElsewhere.at(hit.name.str()));
  return files;
}

Expected<ParsedHeaders> parseDemand(const Module &dll, HeaderQuery query,
                                    Diagnostics &diagnostics) {
  TRY_SET(ParsedHeaders headers, parseHeaders(dll.headers, query));
  TRY_SET(query.ownFiles, findOtherHeaders(headers, dll));
  if (query.ownFiles.empty())
    return headers;
  if (headers.hasOnlyUmbrellas)
    return parseHeaders(dll.headers, query);
  std::vector<std::string> files;
  llvm::append_range(files, llvm::map_range(query.ownFiles, shortPath));
  diagnostics.add({.id = FindingId::HeaderLeftOut,
                   .message = {Msg::IncludedHeadersLeftOut, files},
                   .file = files.front()});
  return headers;
}

} // namespace

Error addHeaderDemand(const Module &dll, Demand &demand, Diagnostics &diagnostics,
                      ArrayRef<std::string> namesToFind) {
  TRY_SET(demand.headers,
          parseDemand(dll, {.names = namesToFind, .readsDemand = true}, diagnostics));
  demand.isFromHeaders = true;
  HeaderIndex index = readHeaderDemand(*demand.headers);
  for (const HeaderSymbol &symbol : index.symbols)
    if (symbol.need > HeaderNeed::IfDefined)
      addNeed(symbol, demand);
  TRY(addOptionalFunctions(index, dll, demand, diagnostics));
  return addTemplateInstances(index, dll, demand, diagnostics);
}

} // namespace defsmith
