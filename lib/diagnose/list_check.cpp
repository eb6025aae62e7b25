#include "diagnose/list_check.h"

#include "symbol/demangle.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

// The twin to put in a stale entry's place, if one stands out.
const SymbolDefinition *replacementFor(const ListEntry &entry, const Evidence &evidence) {
  ArrayRef<Twin> twins = evidence.twins;
  if (twins.empty() || !entry.target.empty() || twins[0].definition.kind == SymbolKind::ThreadLocal)
    return nullptr;
  Cause cause = twins[0].likeness.cause;
  if (cause == Cause::TemplateArguments || (twins.size() > 1 && twins[1].likeness.cause == cause))
    return nullptr;
  // Programs that import by ordinal would go on calling it the old way.
  bool isCalledAlike = cause == Cause::ClassStruct || cause == Cause::Access ||
                       StringRef(entry.name).equals_insensitive(twins[0].definition.name);
  return !entry.ordinal || isCalledAlike ? &twins[0].definition : nullptr;
}

class Checker {
public:
  Checker(ArrayRef<ListEntry> entries, const Module &dll)
      : machine(dll.machine), unreadInputs(dll.inputs.unreadFiles),
        hasOpaqueObjects(dll.inputs.hasOpaqueCode()) {
    for (const ListEntry &entry : entries)
      listed.insert(entry.name);
  }

  std::optional<Finding> check(const ListEntry &entry, const Evidence &evidence) {
    if (entry.isForwarder())
      return std::nullopt;
    const SymbolDefinition *definition = boundDefinition(entry, evidence);
    if (!definition) {
      if (evidence.isRuntime || hasOpaqueObjects || !evidence.otherLibrary.empty())
        return std::nullopt;
      return staleEntry(entry, evidence);
    }
    if (definition->kind == SymbolKind::ThreadLocal || isDeletingDestructor(definition->name)) {
      Finding finding{.id = FindingId::ShouldNotExport,
                      .message = {Msg::EntryIsUnusable, qualifiedName(definition->name, machine)}};
      planRemoval(entry, finding);
      return finding;
    }
    std::optional<Finding> finding =
        checkKind(definition->name, entry.isData, definition->kind, machine);
    if (finding) {
      repair.retag[entry.name] = !entry.isData;
      finding->repair = entry.isData ? Msg::LostData : Msg::GainedData;
    }
    return finding;
  }

  ListEdit repair;

private:
  void planRemoval(const ListEntry &entry, Finding &finding) {
    repair.remove.insert(entry.name);
    finding.repair = Msg::WasRemoved;
  }

  // A name that was copied from a consumer's log is for that consumer's machine.
  bool isForOtherWidth(const ListEntry &entry) const {
    return machine != Machine::Arm && machine != Machine::Unknown &&
           isFor64Bits(entry.definedName()) == (machine == Machine::X86);
  }

  // Programs find it by its plain name, so a repair keeps that. It cannot choose among overloads.
  Finding entryInNamespace(const ListEntry &entry, ArrayRef<SymbolDefinition> functions) {
    Finding finding{FindingId::StaleEntry,
                    {functions.size() == 1 ? Msg::EntryIsInNamespace : Msg::EntryIsInNamespaces,
                     entry.name, qualifiedName(functions[0].name), functions[0].name}};
    for (const SymbolDefinition &function : functions)
      finding.candidates.push_back(function.name);
    if (functions.size() == 1) {
      repair.retarget[entry.name] = functions[0].name;
      finding.repair = {Msg::IsNow, entry.name + "=" + functions[0].name};
    }
    return finding;
  }

  Finding staleEntry(const ListEntry &entry, const Evidence &evidence) {
    std::string name = qualifiedName(entry.definedName());
    Finding finding{FindingId::StaleEntry, {Msg::EntryIsStale, name}};
    if (entry.target.empty())
      for (const Twin &twin : evidence.twins)
        finding.candidates.push_back(twin.definition.name);
    if (entry.target.empty() && !evidence.inNamespaces.empty())
      return entryInNamespace(entry, evidence.inNamespaces);
    if (isForOtherWidth(entry))
      finding.more.emplace_back(Msg::EntryIsOfOtherMachine, machine == Machine::X86 ? "x64" : "x86",
                                machineName(machine));
    if (!unreadInputs.empty() && evidence.twins.empty()) {
      finding.message = {Msg::EntryMayBeInUnreadFile, name, unreadInputs};
      return finding;
    }

    const SymbolDefinition *twin = replacementFor(entry, evidence);
    StringRef spelling = twin ? listSpelling(twin->name, machine) : "";
    if (canBeListed(spelling) && listed.insert(spelling).second) {
      repair.rename[entry.name] = spelling;
      repair.retag[entry.name] = twin->kind == SymbolKind::Data;
      finding.repair = {Msg::IsNow, spelling};
      finding.more.insert(finding.more.begin(), Msg::ListItsTwin);
      return finding;
    }
    planRemoval(entry, finding);
    if (evidence.outside)
      finding.more.emplace_back(Msg::LinkItsDefinition, evidence.outside->object.file);
    return finding;
  }

  Machine machine;
  const std::vector<std::string> &unreadInputs;
  /// Such an object may define any entry.
  bool hasOpaqueObjects;
  llvm::StringSet<> listed;
};

} // namespace

const SymbolDefinition *boundDefinition(const ListEntry &entry, const Evidence &evidence) {
  if (evidence.definition)
    return &*evidence.definition;
  StringRef name = entry.definedName();
  if (isMsvcMangled(name) || name.contains('@') || evidence.twins.size() != 1)
    return nullptr;
  const Twin &twin = evidence.twins.front();
  bool onlyDecorated =
      twin.likeness.cause == Cause::CallingConvention ||
      (twin.likeness.cause == Cause::ExternC && isMsvcMangled(twin.definition.name));
  return onlyDecorated && twin.definition.kind == SymbolKind::Code ? &twin.definition : nullptr;
}

std::optional<Finding> checkKind(StringRef name, bool isTaggedData, SymbolKind actual,
                                 Machine machine) {
  if (actual == SymbolKind::Data && !isTaggedData)
    return Finding{.id = FindingId::DataAsCode,
                   .message = {Msg::VariableLacksData, qualifiedName(name, machine)},
                   .symbol = name.str()};
  if (actual == SymbolKind::Code && isTaggedData)
    return Finding{.id = FindingId::CodeAsData,
                   .message = {Msg::FunctionHasData, qualifiedName(name, machine)},
                   .symbol = name.str()};
  return std::nullopt;
}

ListCheck checkEntries(ArrayRef<ListEntry> entries, ArrayRef<Evidence> evidence,
                       const Module &dll) {
  Checker checker(entries, dll);
  std::vector<Finding> findings;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (std::optional<Finding> finding = checker.check(entries[i], evidence[i])) {
      finding->symbol = objectSpelling(entries[i].name, dll.machine);
      finding->file = dll.list.path;
      finding->line = entries[i].line;
      findings.push_back(std::move(*finding));
    }
  }
  return {std::move(findings), std::move(checker.repair)};
}

} // namespace defsmith
