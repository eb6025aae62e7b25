// What the library's headers say of a needed symbol: where it is declared, and whose it is.

#include "diagnose/evidence.h"
#include "diagnose/resolve.h"
#include "support/path.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

/// A symbol to look up, with the verdict that it would get without the headers.
struct Lookup {
  Resolution withoutHeaders;
  Evidence &evidence;
};

// A C++ name that is defined nowhere is the library's, whatever its namespace, if a header declares
// it beside a needed one that the library does define.
void claimDeclaredNames(const HeaderIndex &index, ArrayRef<Lookup> own,
                        ArrayRef<Lookup> ofOtherNamespaces) {
  std::set<std::string> files;
  for (const auto &[symbol, evidence] : own)
    if (evidence.declaration && symbol.definition && !symbol.need.references.empty())
      files.insert(evidence.declaration->file);
  for (const auto &[symbol, evidence] : ofOtherNamespaces) {
    const HeaderSymbol *found = index.find(symbol.need.name);
    if (found && files.contains(shortPath(found->declarations.front().file))) {
      evidence.declaration = shortened(found->declarations.front());
      evidence.headerOwner = HeaderOwner::Library;
    }
  }
}

// With no objects to ask, a name is another library's unless it shares a namespace or a C prefix
// with one that the headers declare.
void disownUndeclaredNames(const HeaderIndex &index, ArrayRef<Lookup> own, Machine machine) {
  auto familyOfNeed = [&](const NeededSymbol &need) {
    std::optional<Shape> shape = shapeOf(need, machine);
    return shape ? familyOf(*shape) : "";
  };
  std::set<std::string> families;
  std::vector<const Lookup *> undeclared;
  bool declaresAMissingName = false;
  for (const Lookup &lookup : own) {
    const NeededSymbol &need = lookup.withoutHeaders.need;
    const HeaderSymbol *found = index.find(need.name);
    if ((found && found->isInGivenHeader) || index.lookalikes.contains(need.name)) {
      families.insert(familyOfNeed(need));
      declaresAMissingName |= lookup.withoutHeaders.verdict != Verdict::Exported;
    } else {
      undeclared.push_back(&lookup);
    }
  }
  families.erase("");
  // If they declare none at all, the headers or the flags are more likely wrong than complete.
  for (const Lookup *lookup : undeclared)
    if (declaresAMissingName && !families.contains(familyOfNeed(lookup->withoutHeaders.need)))
      lookup->evidence.headerOwner = HeaderOwner::OtherLibrary;
}

} // namespace

Error addHeaderEvidence(const Dependency &use, GatheredEvidence &gathered,
                        std::optional<ParsedHeaders> &parsed) {
  if (use.dll.headers.paths.empty())
    return Error::success();
  // Parsing is slow, so no header is parsed for a name that is foreign without the headers' word.
  std::vector<Lookup> own;
  own.reserve(gathered.consumerNeeds);
  std::vector<Lookup> ofOtherNamespaces;
  HeaderQuery query;
  for (auto [need, evidence] :
       llvm::zip(ArrayRef(gathered.needs).take_front(gathered.consumerNeeds), gathered.evidence)) {
    if (need.name.empty() || need.isDamaged)
      continue;
    evidence.declaration = need.headerLine;
    evidence.headerOwner = need.isPromisedByHeader ? HeaderOwner::Library : HeaderOwner::Unknown;
    Resolution symbol = resolve(need, evidence, use.consumer, use.dll);
    if (symbol.verdict != Verdict::Foreign) {
      own.push_back({std::move(symbol), evidence});
      query.names.push_back(need.name);
    } else if (symbol.reason.id == Msg::OfOtherNamespace && isMsvcMangled(need.name)) {
      // Not C names: a header often declares another library's function, to spare an #include.
      ofOtherNamespaces.push_back({std::move(symbol), evidence});
      query.otherNames.push_back(need.name);
    }
  }
  if (own.empty())
    return Error::success();
  if (!parsed) {
    TRY_SET(parsed, parseHeaders(use.dll.headers, query));
  }

  llvm::append_range(query.names, query.otherNames);
  HeaderIndex index = findDeclarations(*parsed, query.names);
  for (auto &[symbol, evidence] : own) {
    evidence.wasSoughtInHeaders = true;
    if (const HeaderSymbol *found = index.find(symbol.need.name); found && !evidence.declaration)
      evidence.declaration = shortened(found->declarations.front());
    else if (index.lookalikes.contains(symbol.need.name))
      evidence.lookalikes = index.lookalikes.at(symbol.need.name);
  }
  if (use.dll.hasObjects())
    claimDeclaredNames(index, own, ofOtherNamespaces);
  else if (parsed->failures.empty())
    disownUndeclaredNames(index, own, use.consumer.machine);
  return Error::success();
}

} // namespace defsmith
