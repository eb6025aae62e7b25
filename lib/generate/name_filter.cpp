#include "generate/name_filter.h"

#include "support/path.h"
#include "symbol/decoration.h"
#include "symbol/demangle.h"
#include "symbol/linux_name.h"

namespace defsmith {
namespace {

using Origin = Pattern::Origin;

// GNU ld's order, below an exact name: a global wildcard, a local one, a global `*`, a local `*`.
int rankOf(const Pattern &wildcard) {
  return (wildcard.text == "*" ? 2 : 0) + (wildcard.origin == Origin::Local ? 1 : 0);
}

} // namespace

void NameFilter::addWildcards(ArrayRef<std::string> include, ArrayRef<std::string> exclude) {
  for (const std::string &text : include)
    includes.push_back(&patterns.emplace_back(Pattern{Origin::Include, text}));
  for (const std::string &text : exclude)
    excludes.push_back(&patterns.emplace_back(Pattern{Origin::Exclude, text}));
}

void NameFilter::addVersionScript(ArrayRef<VersionPattern> script, StringRef path) {
  for (const VersionPattern &entry : script) {
    const Pattern &pattern = patterns.emplace_back(Pattern{
        entry.isGlobal ? Origin::Global : Origin::Local, entry.text, path.str(), entry.line});
    Literal literal{patterns.size(), &pattern};
    if (!entry.isLiteral)
      scriptWildcards.push_back(
          {&pattern, entry.isCxx,
           llvm::expectedToOptional(llvm::GlobPattern::create(pattern.text))});
    else if (entry.isCxx || isItaniumMangled(entry.text))
      textLiterals[portableText(linuxText(entry.text))].push_back(literal);
    else
      plainLiterals[entry.text].push_back(literal);
    needsText |= entry.isCxx || !textLiterals.empty();
  }
}

void NameFilter::applyWildcards(StringRef name, Machine machine, FilterResult &result) const {
  std::string qualified = qualifiedName(name, machine);
  auto firstMatch = [&](ArrayRef<const Pattern *> among) {
    size_t before = result.matches.size();
    for (const Pattern *pattern : among)
      if (pattern->text == name || matchesWildcard(pattern->text, qualified))
        result.matches.push_back(pattern);
    return result.matches.size() > before ? result.matches[before] : nullptr;
  };
  const Pattern *included = firstMatch(includes);
  const Pattern *excluded = firstMatch(excludes);
  result.passes = !excluded && (included || includes.empty());
  result.decider = excluded ? excluded : included;
}

void NameFilter::applyScripts(StringRef name, Machine machine, FilterResult &result) const {
  std::string mangled = linuxName(name, machine);
  std::string text = needsText ? linuxText(mangled) : "";

  const Pattern *best = nullptr;
  for (const auto &[pattern, isCxx, glob] : scriptWildcards) {
    StringRef subject = isCxx ? text : mangled;
    if (glob ? !glob->match(subject) : !matchesWildcard(pattern->text, subject))
      continue;
    result.matches.push_back(pattern);
    if (!best || rankOf(*pattern) < rankOf(*best))
      best = pattern;
  }
  std::vector<Literal> literals = plainLiterals.lookup(mangled);
  if (!textLiterals.empty())
    llvm::append_range(literals, textLiterals.lookup(portableText(text)));
  llvm::sort(literals, llvm::less_first());
  llvm::append_range(result.matches, llvm::make_second_range(literals));
  if (!literals.empty())
    best = literals.front().second;

  // ld exports what no pattern matches.
  if (best && result.passes) {
    result.passes = best->origin == Origin::Global;
    result.decider = best;
  }
}

FilterResult NameFilter::apply(StringRef name, Machine machine) const {
  FilterResult result;
  if (!includes.empty() || !excludes.empty())
    applyWildcards(name, machine, result);
  if (patterns.size() > includes.size() + excludes.size())
    applyScripts(name, machine, result);
  return result;
}

std::vector<const Pattern *>
NameFilter::findUnmatched(ArrayRef<const FilterResult *> results) const {
  llvm::DenseSet<const Pattern *> matched;
  for (const FilterResult *result : results)
    matched.insert(result->matches.begin(), result->matches.end());
  std::vector<const Pattern *> unmatched;
  for (const Pattern &pattern : patterns)
    if (!matched.contains(&pattern) && (pattern.keeps() || pattern.text != "*"))
      unmatched.push_back(&pattern);
  return unmatched;
}

} // namespace defsmith
