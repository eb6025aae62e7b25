#include "generate/rules.h"

#include "deffile/list_edit.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

// The loader or the runtime calls these, and not by way of the export table.
bool isEntryPoint(StringRef name, Machine machine) {
  constexpr llvm::StringLiteral entryPoints[] = {
      "DllMain", "_DllMainCRTStartup", "main", "wmain", "WinMain", "wWinMain"};
  return !isMsvcMangled(name) &&
         llvm::is_contained(entryPoints, splitCName(name, machine).identifier);
}

// The vftable or vbtable of a class that is neither a template's instance nor local to a function.
bool isTableOfPlainClass(StringRef name) {
  // MinGW's consumers import a class's vtable, its table of vtables and its type information.
  if (isItaniumMangled(name))
    return llvm::is_contained<StringRef>({"ZTV", "ZTT", "ZTI"}, name.ltrim('_').take_front(3));
  if (!name.consume_front("??_7") && !name.consume_front("??_8"))
    return false;
  // `?$` opens a template's name, and `@?` the scope of a function.
  StringRef owner = name.split("@@").first;
  return !owner.contains("?$") && !owner.contains("@?");
}

// Whether the name of some data is that of a variable at namespace scope, and of no template.
bool isPlainVariable(StringRef name, Machine machine) {
  // The compiler's own, such as the _GUID_ of each __uuidof, have reserved names.
  if (!name.consume_front("?"))
    return !listSpelling(name, machine).starts_with("_");
  // Each part of the qualified name is a digit or ends in @; one that starts with ? is not plain.
  while (!name.empty() && name.front() != '@' && name.front() != '?')
    name = llvm::isDigit(name.front()) ? name.drop_front() : name.split('@').second;
  return name.starts_with("@3");
}

Rule ruleOfAll(const Candidate &candidate, const SelectionOptions &options, Machine machine) {
  if (candidate.isOpaque)
    return Rule::Opaque;
  if (candidate.linkage != Linkage::Inline)
    return candidate.linkage == Linkage::Strong ? Rule::Strong : Rule::Weak;
  if (std::optional<Rule> rule = ruleKeepingUnasked(candidate.name, candidate.kind, machine))
    return *rule;
  if (candidate.isAskedFor)
    return Rule::AskedFor;
  if (candidate.isInstantiated)
    return Rule::Instantiation;
  return options.keepInline ? Rule::KeepInline : Rule::InlineCopy;
}

Rule ruleBeforeFilter(const Candidate &candidate, const SelectionOptions &options,
                      Machine machine) {
  StringRef name = candidate.name;
  if (candidate.isDllexport)
    return Rule::Dllexport;
  if (candidate.kind == SymbolKind::ThreadLocal || !canBeListed(listSpelling(name, machine)))
    return Rule::NotExportable;
  // The verdict has shown that such a need is real, whatever the name looks like.
  if (candidate.isNeededByConsumer)
    return Rule::Consumer;
  if (!whyUseless(name, machine).empty())
    return Rule::NeverUseful;
  if (candidate.isNeededByHeader)
    return Rule::Header;
  // The last test, because it may have to demangle.
  if (isRuntimeName(name, machine, candidate.linkage))
    return Rule::Runtime;
  return options.all ? ruleOfAll(candidate, options, machine) : Rule::NotNeeded;
}

Rule ruleOfFilter(const FilterResult &result) {
  if (!result.decider)
    return Rule::NotIncluded;
  return result.decider->origin == Pattern::Origin::Exclude ? Rule::Excluded : Rule::VersionScript;
}

} // namespace

StringRef whyUseless(StringRef name, Machine machine) {
  return isEntryPoint(name, machine) ? "module's entry point" : whyNeverUseful(name, machine);
}

std::optional<Rule> ruleKeepingUnasked(StringRef name, SymbolKind kind, Machine machine) {
  if (isTableOfPlainClass(name))
    return Rule::Vftable;
  if (kind == SymbolKind::Data && isPlainVariable(name, machine))
    return Rule::SelectAny;
  return std::nullopt;
}

Choice choose(const Candidate &candidate, const SelectionOptions &options, const NameFilter &filter,
              Machine machine) {
  Choice choice{ruleBeforeFilter(candidate, options, machine)};
  // No pattern can drop what dllexport exports, but one that matches it is not in vain.
  if (keeps(choice.rule) || choice.rule == Rule::Dllexport)
    choice.filter = filter.apply(candidate.name, machine);
  if (keeps(choice.rule) && !choice.filter.passes)
    choice.rule = ruleOfFilter(choice.filter);
  if (!keeps(choice.rule) && candidate.isPinned)
    choice.rule = Rule::Pinned;
  return choice;
}

} // namespace defsmith
