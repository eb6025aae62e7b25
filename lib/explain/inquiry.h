// The state that the steps of an explanation share, and the steps. explain.cpp gives their order.

#pragma once

#include "diagnose/link_advice.h"
#include "explain/offers.h"
#include "headers/source_scan.h"
#include "model/finding.h"
#include "symbol/known_names.h"

namespace defsmith {

enum class Certainty { Proved, Likely };

struct OfferedTwin {
  Likeness likeness;
  const Offer *offer;
};

/// A symbol that a link lacks.
struct Missing {
  Resolution &symbol;
  const FailedLink &link;
  Shape shape;
  /// Its row of the well-known names, if it has one.
  const KnownName *known = nullptr;
  /// Its verdict names a cause.
  bool isSettled = false;

  /// These are filled in by searchLibraries and searchSources.
  std::vector<const Offer *> offers;
  std::vector<OfferedTwin> twins;
  std::vector<SourceMention> mentions;
  /// The switch behind the export macro on its declaration.
  std::optional<ImportSwitch> importSwitch;

  const NeededSymbol &need() const { return symbol.need; }
  /// A linker or the model has shown it, and not only a part of the link's files.
  bool failsLink() const { return need().isFromLog || link.isWhole; }
  /// Every reference is through `__imp_`.
  bool isImported() const { return !need().references.empty() && !need().hasDirectReference(); }
  bool isKnownAs(Cause cause) const { return known && known->cause == cause; }
  bool isTemplate() const { return llvm::is_contained(shape.name, "<"); }
  /// The last part of its qualified name.
  std::string identifier() const { return identifiersOf(shape.name).back(); }
  std::vector<BuildTarget> targets() const { return targetsOf(link.module, need()); }
  /// The files that need it, each once.
  std::vector<std::string> referrers() const;

  bool fitsMachine(const Offer &offer) const {
    return canLinkTogether(link.module.machine, offer.machine);
  }
  /// Without the whole link, what was given as its library counts as being on it.
  bool isOnLink(const Offer &offer) const {
    return offer.origin == Origin::Link && (!link.isWhole || link.takes(offer.file()));
  }
  /// Any library may hold a copy of an inline function, and any program a main function.
  bool canUse(const Offer &offer) const;

  void conclude(Verdict verdict, std::optional<Cause> cause, Certainty certainty, Message reason);
};

/// The missing symbols of the links for one machine.
class Inquiry {
public:
  Inquiry(const Project &project, Diagnostics &diagnostics)
      : project(project), diagnostics(diagnostics) {}

  void add(Resolution &symbol, const FailedLink &link, bool isSettled);

  auto unsettled() {
    return llvm::make_filter_range(symbols, [](const Missing &one) { return !one.isSettled; });
  }
  Machine machine() const { return symbols.front().link.module.machine; }
  /// Looks around at the first call.
  const Surroundings &surroundings();

  /// Whether its link also lacks an ordinary function of the same namespace or outermost class. A
  /// whole library is then the likelier gap, whatever the shape of this name suggests.
  bool lacksItsFamily(const Missing &missing) const;

  const Project &project;
  Diagnostics &diagnostics;
  std::vector<Missing> symbols;
  /// What Missing points into.
  std::vector<Offer> offers;

private:
  std::optional<Surroundings> nearby;
  /// For each link and family, how many ordinary functions are missing.
  std::map<std::pair<const FailedLink *, std::string>, size_t> ordinaryCounts;
};

// entry_point.cpp
bool isMainFunction(const Missing &missing);
void explainOtherEntryPoint(Inquiry &inquiry);
void explainAbsentEntryPoint(Inquiry &inquiry);

// runtime.cpp
void explainRuntime(Inquiry &inquiry);

// imports.cpp
void explainLinkedConsumers(Inquiry &inquiry);
void explainLocalImports(Inquiry &inquiry);
void explainInlineImports(Inquiry &inquiry);
void nameImportSwitches(Inquiry &inquiry);

// libraries.cpp
void searchLibraries(Inquiry &inquiry);
/// Null if no file has the name in a form that its link could use.
const Offer *bestOfferFor(const Missing &missing);
using OfferTest = llvm::function_ref<bool(const Missing &, const Offer &best)>;
void explainByOffers(Inquiry &inquiry, OfferTest counts);

// lone_dll.cpp
void explainDllWithoutImports(Inquiry &inquiry, const Offer &dll, ArrayRef<Missing *> symbols);

// near_names.cpp
/// Takes only the files whose origin is `farthest` or nearer.
void explainByTwins(Inquiry &inquiry, Origin farthest);
void explainObjectsOfDlls(Inquiry &inquiry);
void explainNotOffered(Inquiry &inquiry);

// sources.cpp
void searchSources(Inquiry &inquiry);
void explainBySources(Inquiry &inquiry);
void explainByConditions(Inquiry &inquiry);
/// For template instances that may be any library's: looks only in the sources of this one.
void explainLibrarysTemplates(Inquiry &inquiry);

// names.cpp
void explainByLargerDll(Inquiry &inquiry);
void explainKnownNames(Inquiry &inquiry);
void explainTemplates(Inquiry &inquiry);
void explainByShape(Inquiry &inquiry);
void listPossibleCauses(Inquiry &inquiry);

} // namespace defsmith
