// Twins share a key that can be read off the front of a mangled name: the entity's own identifier,
// or for a constructor, an operator or a table, that of its innermost scope.

#include "symbol/twin_filter.h"

#include "symbol/twins.h"
#include "symbol/windows_macros.h"

namespace defsmith {
namespace {

// Template constructors and operators put their arguments before any scope, and so share this key.
constexpr llvm::StringLiteral noKey = "";

StringRef keyOfMangledName(StringRef name) {
  if (name.starts_with("??$?"))
    return noKey;
  if (name.consume_front("??$") || !name.starts_with("??"))
    return name.drop_while([](char c) { return c == '?'; }).split('@').first;
  // Past the operator's code, which is a character after up to two underscores.
  name = name.drop_front(2).ltrim('_').substr(1);
  while (isVersionNamespace(name.split('@').first))
    name = name.split('@').second;
  name.consume_front("?$");
  return name.split('@').first;
}

size_t sketchOf(StringRef key) {
  return key.empty() ? 0 : key.size() % 64 * 64 + key.bytes_begin()[0] % 64;
}

bool isSpecial(StringRef identifier) {
  StringRef rest = identifier;
  if (rest.consume_front("operator"))
    return !rest.empty() && !llvm::isAlnum(rest.front()) && rest.front() != '_';
  return identifier.starts_with("~") || identifier.starts_with("`");
}

bool holdsAnyOf(const std::set<Tokens> &scopeLists, std::string_view name) {
  // Demangling the name costs less than trying more lists than this, and keeps the time linear.
  constexpr size_t mostLists = 256;
  // The innermost scope rules out the most. StringRef's own search builds a table on each call.
  return scopeLists.size() > mostLists || llvm::any_of(scopeLists, [&](const Tokens &scopes) {
           return llvm::all_of(llvm::reverse(scopes), [&](const std::string &scope) {
             return name.find(scope) != std::string_view::npos;
           });
         });
}

} // namespace

void TwinFilter::add(const Shape &wanted) {
  Tokens scopes = identifiersOf(
      eraseDetail(eraseDetail(wanted, Cause::InlineNamespace), Cause::WindowsMacro).name);
  std::string own = scopes.back();
  scopes.pop_back();
  llvm::erase_if(scopes, [](StringRef scope) { return scope.starts_with("`"); });

  bool special = isSpecial(own);
  bool isConstructor = !scopes.empty() && scopes.back() == own;
  std::string key = !special ? own : scopes.empty() ? noKey.str() : scopes.back();
  scopesByKey[key].insert(scopes);
  keySketches.set(sketchOf(key)).set(sketchOf(noKey));
  if ((special || isConstructor) && wanted.name.back() == ">")
    scopesByKey[noKey].insert(scopes);
  scopes.push_back(fmt::format("{}{}", key.size(), key));
  itaniumScopes.insert(std::move(scopes));
}

bool TwinFilter::mayBeTwin(StringRef name) const {
  if (isItaniumMangled(name))
    return holdsAnyOf(itaniumScopes, name);
  StringRef key =
      isMsvcMangled(name) ? keyOfMangledName(name) : splitCName(name, machine).identifier;
  key = beforeWindowsMacros(key);
  if (!keySketches[sketchOf(key)])
    return false;
  auto found = scopesByKey.find(key);
  return found != scopesByKey.end() && holdsAnyOf(found->second, name);
}

} // namespace defsmith
