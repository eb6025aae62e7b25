// What the library's headers say of a needed symbol: where it is declared, and whose it is.

#include "diagnose/evidence.h"
#include "diagnose/resolve.h"
#include "support/path.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

struct HeaderQuestion {
  const NeededSymbol &need;
  Evidence &evidence;
};

// A C++ name that is defined nowhere is the library's, whatever its namespace, if a header declares
// it beside one that the library does define.
void claimDeclaredNames(const HeaderIndex &index, ArrayRef<HeaderQuestion> sought,
                        ArrayRef<HeaderQuestion> unclaimed) {
  std::set<std::string> files;
  for (const auto &[need, evidence] : sought)
    if (evidence.declaration && (evidence.definition || evidence.outside || evidence.internal))
      files.insert(evidence.declaration->file);
  for (const auto &[need, evidence] : unclaimed) {
    const HeaderSymbol *found = index.find(need.name);
    if (found && files.contains(shortPath(found->declarations.front().file))) {
      evidence.declaration = {shortPath(found->declarations[0].file), found->declarations[0].line};
      evidence.headerOwner = HeaderOwner::Library;
    }
  }
}

// With no objects to ask, a name is another library's unless it shares a namespace or a C prefix
// with one that the headers declare.
void disownUndeclaredNames(const HeaderIndex &index, ArrayRef<HeaderQuestion> sought,
                           Machine machine) {
  auto familyOfNeed = [&](const NeededSymbol &need) {
    std::optional<Shape> shape = shapeOfName(need.name, machine);
    return shape ? familyOf(*shape) : "";
  };
  auto isDeclared = [&](const NeededSymbol &need) {
    const HeaderSymbol *found = index.find(need.name);
    return (found && found->isInGivenHeader) || index.lookalikes.contains(need.name);
  };
  std::set<std::string> families;
  for (const HeaderQuestion &question : sought)
    if (isDeclared(question.need))
      families.insert(familyOfNeed(question.need));
  // If they declare none at all, the headers or the flags are more likely wrong than complete.
  if (families.empty())
    return;
  families.erase("");
  for (const auto &[need, evidence] : sought)
    if (!isDeclared(need) && !families.contains(familyOfNeed(need)))
      evidence.headerOwner = HeaderOwner::OtherLibrary;
}

} // namespace

Error addHeaderEvidence(const Dependency &use, GatheredEvidence &gathered,
                        std::optional<ParsedHeaders> &parsed) {
  if (use.dll.headers.paths.empty())
    return Error::success();
  // Parsing is slow, so no header is parsed for a name that is foreign without the headers' word.
  std::vector<HeaderQuestion> sought;
  std::vector<HeaderQuestion> unclaimed;
  HeaderQuery query;
  for (auto [need, evidence] :
       llvm::zip(ArrayRef(gathered.needs).take_front(gathered.consumerNeeds), gathered.evidence)) {
    if (need.name.empty() || need.isDamaged)
      continue;
    if (need.isPromisedByHeader)
      evidence.headerOwner = HeaderOwner::Library;
    Resolution soFar = resolve(need, evidence, use.consumer, use.dll);
    if (soFar.verdict != Verdict::Foreign) {
      sought.push_back({need, evidence});
      query.names.push_back(need.name);
    } else if (soFar.reason.id == Msg::OfOtherNamespace && isMsvcMangled(need.name)) {
      // Not C names: a header often declares another library's function, to spare an #include.
      unclaimed.push_back({need, evidence});
      query.otherNames.push_back(need.name);
    }
    evidence.declaration = need.headerLine;
  }
  if (sought.empty())
    return Error::success();
  if (!parsed) {
    TRY_SET(parsed, parseHeaders(use.dll.headers, query));
  }

  llvm::append_range(query.names, query.otherNames);
  HeaderIndex index = findDeclarations(*parsed, query.names);
  for (const auto &[need, evidence] : sought) {
    evidence.wasSoughtInHeaders = true;
    if (const HeaderSymbol *found = index.find(need.name); found && !evidence.declaration)
      evidence.declaration = {shortPath(found->declarations[0].file), found->declarations[0].line};
    else if (auto others = index.lookalikes.find(need.name); others != index.lookalikes.end())
      evidence.lookalikes = others->second;
  }
  if (use.dll.hasObjects())
    claimDeclaredNames(index, sought, unclaimed);
  else if (parsed->failures.empty())
    disownUndeclaredNames(index, sought, use.consumer.machine);
  return Error::success();
}

} // namespace defsmith
