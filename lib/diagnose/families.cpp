#include "diagnose/undefined_symbols.h"
#include "support/parallel.h"
#include "symbol/ownership.h"

#include <atomic>

namespace defsmith {
namespace {

// One pass serves all the families, and drops each as soon as it is known to be owned.
class FamilySearch {
public:
  FamilySearch(const std::set<std::string> &families, Machine machine) : machine(machine) {
    for (StringRef family : families) {
      if (family.empty())
        continue;
      bool isCxx = family.consume_back("::");
      (isCxx ? scopes : prefixes)[family] = false;
      ++remaining;
    }
  }

  Error searchFile(const ObjectSet &library, uint32_t file) {
    if (remaining == 0)
      return Error::success();
    TRY_SET(auto hits,
            library.searchFile(file, [&](StringRef name) { return isOfUnownedFamily(name); }));
    llvm::stable_sort(hits, [](const Hit &a, const Hit &b) { return a.id < b.id; });
    for (ArrayRef<Hit> rest = hits; !rest.empty();) {
      ArrayRef<Hit> ofObject = rest.take_while([&](const Hit &h) { return h.id == rest[0].id; });
      rest = rest.drop_front(ofObject.size());
      if (llvm::none_of(ofObject, [&](const Hit &hit) { return isOfUnownedFamily(hit.name); }))
        continue;
      TRY_SET(std::vector<SymbolDefinition> definitions, library.locate(ofObject));
      for (const SymbolDefinition &definition : definitions)
        if (definition.linkage != Linkage::Inline && isOfUnownedFamily(definition.name) &&
            !isRuntimeName(definition.name, machine) &&
            whyNeverUseful(definition.name, machine).empty())
          remaining -= !flagOf(definition.name)->exchange(true);
    }
    return Error::success();
  }

  std::set<std::string> owned() const {
    std::set<std::string> families;
    for (auto [flags, suffix] : {std::pair(&scopes, "::"), std::pair(&prefixes, "")})
      for (const auto &flag : *flags)
        if (flag.second)
          families.insert(flag.first().str() + suffix);
    return families;
  }

private:
  using Flags = llvm::StringMap<std::atomic<bool>>;

  std::atomic<bool> *flagOf(StringRef name) {
    Flags &flags = isMsvcMangled(name) || isItaniumMangled(name) ? scopes : prefixes;
    std::optional<StringRef> family = flags.empty() ? std::nullopt : guessFamily(name, machine);
    auto found = family ? flags.find(*family) : flags.end();
    return found == flags.end() ? nullptr : &found->second;
  }

  bool isOfUnownedFamily(StringRef name) {
    std::atomic<bool> *isOwned = flagOf(name);
    return isOwned && !*isOwned;
  }

  Machine machine;
  Flags scopes;
  Flags prefixes;
  std::atomic<size_t> remaining = 0;
};

} // namespace

Expected<std::set<std::string>>
ownedFamilies(const ObjectSet &library, const std::set<std::string> &families, Machine machine) {
  FamilySearch search(families, machine);
  TRY(forEachInParallel(library.files.size(), "Searching names",
                        [&](size_t file) { return search.searchFile(library, file); }));
  return search.owned();
}

} // namespace defsmith
