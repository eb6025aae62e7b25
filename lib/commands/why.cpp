// why: all that is known about one symbol.

#include "commands/commands.h"
#include "diagnose/query.h"

namespace defsmith {
namespace {

// The rule that `def` applies to a name that no consumer needs depends on whether the headers do.
Error addHeaderNeeds(const Module &dll, Demand &asked) {
  std::vector<NeededSymbol> needs = Demand(asked).take();
  if (dll.headers.paths.empty() ||
      llvm::all_of(needs, std::mem_fn(&NeededSymbol::isNeededByConsumer)))
    return Error::success();
  Demand ofHeaders;
  Diagnostics aboutOtherSymbols;
  TRY(addHeaderDemand(dll, ofHeaders, aboutOtherSymbols));
  for (const NeededSymbol &need : needs)
    if (!need.name.empty())
      asked[need.name].isNeededByHeader = ofHeaders[need.name].isNeededByHeader;
  asked.headers = ofHeaders.headers;
  return Error::success();
}

} // namespace

Expected<WhyResult> why(const WhyRequest &request) {
  WhyResult result;
  Diagnostics &diagnostics = result.diagnostics;
  TRY_SET(result.project,
          discoverProject(request.project, {.searchesBuildTree = true}, diagnostics));
  Dependency use = dependencyOf(result.project);
  const Module &dll = use.dll;

  // Reading every header is slow, so they name the symbols only if nothing else can.
  bool onlyHeadersHaveNames = !dll.hasObjects() && dll.exports.empty();
  TRY_SET(Demand all,
          (onlyHeadersHaveNames ? collectDemand : collectConsumerDemand)(use, diagnostics));
  TRY_SET(Demand asked, demandForQuery(use, request.symbol, all.take(), diagnostics));
  asked.headers = all.headers;
  asked.isFromHeaders = all.isFromHeaders;
  if (dll.hasObjects())
    TRY(addHeaderNeeds(dll, asked));
  TRY_SET(result.diagnosis, diagnose(use, std::move(asked), diagnostics));

  ArrayRef<Resolution> symbols = result.diagnosis.symbols;
  for (const Finding &fault : result.diagnosis.list.findings)
    if (llvm::any_of(symbols, [&](auto &symbol) { return symbol.need.name == fault.symbol; }))
      diagnostics.add(fault);
  if (dll.hasObjects() && !symbols.empty()) {
    TRY_SET(result.selection,
            selectAmong(dll, withAllImplied(request.selection, request.project), symbols));
  }
  return result;
}

} // namespace defsmith
