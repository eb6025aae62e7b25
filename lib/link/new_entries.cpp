#include "link/new_entries.h"

#include "link/link_model.h"
#include "symbol/c_runtime.h"
#include "symbol/demangle.h"
#include "symbol/ownership.h"

#include <atomic>

namespace defsmith {
namespace {

// The system's libraries are seldom at hand, and a C name from some DLL is most likely theirs.
bool isLikelyOfSystem(StringRef name, Machine machine) {
  if (consumeImportPrefix(name) && !isMsvcMangled(name))
    return true;
  std::optional<Shape> shape = shapeOfName(name, machine);
  if (!shape || shape->mangling != Mangling::C)
    return shape && isRuntimeShape(*shape);
  StringRef identifier = shape->name.front();
  // The runtime's checked functions, such as fopen_s.
  return identifier.ends_with("_s") || isRuntimeShape(*shape) || looksLikeSystemName(*shape) ||
         isCommonSystemFunction(identifier);
}

/// How a member that only the new entries bring in fails the link.
struct MemberFaults {
  std::vector<std::string> unmetNeeds;
  const DuplicateSymbol *duplicate = nullptr;
};

std::map<ObjectId, MemberFaults> findFaults(const LinkOutcome &link, Machine machine) {
  std::map<ObjectId, MemberFaults> faults;
  for (const UnresolvedSymbol &symbol : link.unresolved) {
    if (isLikelyOfSystem(symbol.name, machine) ||
        (!symbol.alternate.empty() && isLikelyOfSystem(symbol.alternate, machine)))
      continue;
    for (ObjectId id : symbol.referrers)
      faults[id].unmetNeeds.push_back(symbol.plainName().str());
  }
  for (const DuplicateSymbol &symbol : llvm::reverse(link.duplicates))
    for (ObjectId id : {symbol.first, symbol.second})
      faults[id].duplicate = &symbol;
  return faults;
}

// To model the whole link takes reading all of it, which few runs need. Without /WHOLEARCHIVE and
// the old entries a link is small, and still shows whether a member that the new ones reach needs
// what nothing defines, or defines what another member does.
Expected<bool> mayBringFault(LinkModel &model, const Module &dll, ArrayRef<Export> newEntries) {
  LinkJob job{.module = dll, .entries = newEntries};
  for (InputFile &file : job.files)
    file.isWholeArchive = false;
  TRY_SET(LinkOutcome link, model.link(std::move(job)));
  std::atomic<bool> isContested = false;
  std::vector<ObjectId> ids(link.linked.begin(), link.linked.end());
  TRY(link.objects().forEachObject(ids, {.internal = false}, [&](size_t, const Object &object) {
    for (const Definition &definition : object.definitions)
      if (definition.linkage == Linkage::Strong && model.countDefiners(definition.name) > 1)
        isContested = true;
  }));
  return isContested || !findFaults(link, dll.machine).empty();
}

// What the link had before, it got somewhere, if only from a library that is not at hand.
void dropOldFaults(std::map<ObjectId, MemberFaults> &faults, const LinkOutcome &before) {
  llvm::StringSet<> neededBefore;
  for (const UnresolvedSymbol &symbol : before.unresolved)
    neededBefore.insert(symbol.plainName());
  std::erase_if(faults, [&](const auto &entry) { return before.linked.contains(entry.first); });
  for (auto &[id, member] : faults)
    llvm::erase_if(member.unmetNeeds, [&](StringRef name) { return neededBefore.contains(name); });
}

} // namespace

void reportWeakEntries(const Module &dll, ArrayRef<std::string> names, Diagnostics &diagnostics) {
  if (!names.empty())
    diagnostics.add({.id = FindingId::WeakDefinition,
                     .message = {Msg::EntriesAreWeak, qualifiedNames(names, dll.machine)},
                     .more = {Msg::AvoidWeakDefinition},
                     .file = dll.list.path});
}

Error checkNewMembers(const Module &dll, ArrayRef<std::string> entries, Msg howToDrop,
                      Diagnostics &diagnostics) {
  const std::optional<LinkCommand> &link = dll.link;
  auto mayBeLeftOut = [](const InputFile &file) {
    return file.contents == Contents::Objects && !file.isAlwaysLinked();
  };
  if (entries.empty() || !link || !link->hasOptions ||
      llvm::none_of(dll.inputs.files, mayBeLeftOut))
    return Error::success();

  NameSet listed;
  std::vector<Export> newEntries;
  for (const std::string &name : entries) {
    listed.insert(name);
    newEntries.push_back({listSpelling(name, dll.machine).str()});
  }
  LinkModel model;
  TRY_SET(bool isSuspect, mayBringFault(model, dll, newEntries));
  if (!isSuspect)
    return Error::success();

  LinkJob job{dll};
  llvm::append_range(job.entries, newEntries);
  TRY_SET(LinkOutcome after, model.link(std::move(job)));
  std::map<ObjectId, MemberFaults> faults = findFaults(after, dll.machine);
  if (faults.empty())
    return Error::success();
  TRY_SET(LinkOutcome before, model.link({dll}));
  dropOldFaults(faults, before);

  TRY_SET(std::vector<Hit> hits, ObjectSet(dll).search(listed));
  std::map<ObjectId, std::vector<std::string>> entriesOf;
  for (const Hit &hit : hits)
    entriesOf[hit.id].push_back(qualifiedName(hit.name, dll.machine));
  ObjectSet objects = after.objects();
  for (const auto &[id, member] : faults) {
    auto warn = [&](Msg message, const auto &...facts) {
      Message names = entriesOf[id].empty() ? Message(Msg::NamesThatUseMember)
                                            : Message(Msg::Verbatim, entriesOf[id]);
      diagnostics.add(
          {.id = FindingId::UnlinkableMember,
           .message = {message, objects.nameOf(id), names, Message(howToDrop), facts...},
           .file = objects.fileOf(id).path});
    };
    if (!member.unmetNeeds.empty())
      warn(Msg::MemberHasUnmetNeeds, qualifiedNames(member.unmetNeeds, dll.machine));
    if (const DuplicateSymbol *twice = member.duplicate)
      warn(Msg::MemberDefinesDuplicate, qualifiedName(twice->name, dll.machine),
           std::vector{objects.nameOf(twice->first), objects.nameOf(twice->second)});
  }
  return Error::success();
}

} // namespace defsmith
