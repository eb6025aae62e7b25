#include "explain/inquiry.h"

#include "symbol/ownership.h"

#include <llvm/ADT/SetVector.h>

namespace defsmith {
namespace {

// A log may not show its machine. Only on x86 is `_main` the C name `main`.
std::optional<Shape> likelyShapeOf(const NeededSymbol &need, Machine machine) {
  std::optional<Shape> shape = shapeOf(need, machine);
  bool isKnownAsItStands = shape && (findKnownName(*shape) || isRuntimeShape(*shape));
  return machine == Machine::Unknown && !isKnownAsItStands ? shapeOf(need, Machine::X86) : shape;
}

bool isOrdinaryFunction(const Missing &missing) {
  return missing.shape.kind == SymbolKind::Code && !missing.isTemplate() &&
         !missing.identifier().starts_with('~');
}

} // namespace

std::vector<std::string> Missing::referrers() const {
  std::set<std::string> files;
  for (const Reference &reference : need().references)
    files.insert(reference.isLog ? "(an unnamed object)" : reference.from.file);
  return {files.begin(), files.end()};
}

bool Missing::canUse(const Offer &offer) const {
  if (isMainFunction(*this))
    return offer.form == Offer::Form::StaticLibrary &&
           StringRef(stemOf(offer.file())).contains("main");
  return offer.definition.linkage != Linkage::Inline || isTemplate() ||
         offer.definition.kind == SymbolKind::Data;
}

void Missing::conclude(Verdict verdict, std::optional<Cause> cause, Certainty certainty,
                       Message reason) {
  symbol.verdict = verdict;
  symbol.cause = cause;
  symbol.isLikely = certainty == Certainty::Likely;
  symbol.reason = std::move(reason);
  symbol.sharesCure = symbol.needsUserAction = isSettled = true;
  symbol.needsEntry = symbol.awaitsRelink = false;
}

void Inquiry::add(Resolution &symbol, const FailedLink &link, bool isSettled) {
  std::optional<Shape> shape = likelyShapeOf(symbol.need, link.module.machine);
  if (!shape || symbol.need.isDamaged)
    return;
  const Missing &missing =
      symbols.emplace_back(Missing{symbol, link, *shape, findKnownName(*shape), isSettled});
  if (!isSettled && isOrdinaryFunction(missing))
    ++ordinaryCounts[{&link, familyOf(*shape)}];
}

const Surroundings &Inquiry::surroundings() {
  if (!nearby) {
    llvm::SetVector<const FailedLink *> links;
    std::vector<ObjectRef> referrers;
    for (const Missing &missing : symbols) {
      links.insert(&missing.link);
      for (const Reference &reference : missing.need().references)
        if (!missing.link.isWhole)
          referrers.push_back(reference.from);
    }
    nearby = lookAround(project, links.getArrayRef(), referrers);
  }
  return *nearby;
}

bool Inquiry::lacksItsFamily(const Missing &missing) const {
  std::string family = familyOf(missing.shape);
  auto count = ordinaryCounts.find({&missing.link, family});
  return family != globalFamily && count != ordinaryCounts.end() &&
         count->second > (isOrdinaryFunction(missing) ? 1 : 0);
}

} // namespace defsmith
