#include "actions/losses.h"

#include "link/link_model.h"

namespace defsmith {

std::vector<const Export *> lostExports(const Image &old, const Image &linked,
                                        const std::set<std::string> &dropped) {
  llvm::DenseSet<StringRef> names;
  std::set<uint32_t> namelessOrdinals;
  for (const Export &entry : linked.table.exports) {
    names.insert(entry.name);
    if (entry.noName)
      namelessOrdinals.insert(*entry.ordinal);
  }
  std::vector<const Export *> lost;
  for (const Export &entry : old.table.exports)
    if (entry.noName ? !namelessOrdinals.contains(*entry.ordinal)
                     : !names.contains(entry.name) && !dropped.contains(entry.name))
      lost.push_back(&entry);
  return lost;
}

Expected<std::vector<std::string>> entriesToKeep(const Module &dll, ArrayRef<const Export *> lost,
                                                 StringRef list) {
  if (lost.empty())
    return std::vector<std::string>();
  llvm::StringMap<const Export *> byName;
  for (const Export *entry : lost)
    byName[entry->name] = entry;
  auto entryFor = [&](StringRef name) -> const Export * {
    for (StringRef spelling : exportSpellings(name, dll.machine))
      if (const Export *entry = byName.lookup(spelling))
        return entry;
    return nullptr;
  };
  TRY_SET(auto hits, ObjectSet(dll).search([&](StringRef name) { return entryFor(name); }));
  llvm::DenseSet<const Export *> defined;
  for (const Hit &hit : hits)
    defined.insert(entryFor(hit.name));

  TRY_SET(ExportList linked, parseExportList(list));
  std::set<uint32_t> taken{0};
  for (const ListEntry &entry : linked.entries)
    taken.insert(entry.ordinal.value_or(0));
  std::vector<std::string> entries;
  for (const Export *entry : lost) {
    bool forwards = canBeListed(entry->forwarder);
    if (!canBeListed(entry->name) || !(forwards || defined.contains(entry)))
      continue;
    std::string &text = entries.emplace_back(formatEntry(entry->name, false));
    if (forwards)
      text += "=" + formatEntry(entry->forwarder, false);
    if (*entry->ordinal <= 0xFFFF && taken.insert(*entry->ordinal).second)
      text += fmt::format(" @{}", *entry->ordinal);
    if (entry->kind == SymbolKind::Data)
      text += " DATA";
  }
  return entries;
}

std::optional<Message> findLosses(const Image &old, const Image &linked,
                                  const std::set<std::string> &dropped) {
  std::vector<std::string> names;
  for (const Export *entry : lostExports(old, linked, dropped))
    names.push_back(entry->noName ? fmt::format("@{}", *entry->ordinal) : entry->name);
  std::vector<Message> parts;
  if (!names.empty())
    parts.emplace_back(Msg::LostExports, names.size(), names);
  if (old.hasResources && !linked.hasResources)
    parts.emplace_back(Msg::LostResources);
  for (const std::string &option : old.options)
    if (!llvm::is_contained(linked.options, option))
      parts.emplace_back(option == "/DEBUG" ? Msg::LostPdb : Msg::LostOption, option);
  if (parts.empty())
    return std::nullopt;
  Message all = parts.front();
  for (const Message &part : llvm::drop_begin(parts))
    all = {Msg::Both, all, part};
  return Message(Msg::NewDllLacks, all);
}

Error reportLeftOutInitialisers(const LinkPlan &plan, const ExportTable &linked,
                                Diagnostics &diagnostics) {
  const Module &dll = *plan.module;
  if (hasLinkerOption(plan.linker.arguments, "wholearchive") ||
      (dll.link && !dll.link->output.empty()))
    return Error::success();

  ObjectSet library(dll);
  std::vector<ObjectId> members = library.all();
  llvm::erase_if(members, [&](ObjectId id) { return library.fileOf(id).isAlwaysLinked(); });
  if (members.empty())
    return Error::success();
  TRY_SET(LinkOutcome link,
          LinkModel().link(
              {.module = dll, .arguments = plan.linker.arguments, .entries = linked.exports}));

  std::vector<Reference> leftOut;
  for (ObjectId id : members) {
    if (link.linked.contains(id))
      continue;
    TRY_SET(ObjectHeader header, library.headerOf(id));
    if (header.hasInitialisers)
      leftOut.push_back({library.refOf(id)});
  }
  if (!leftOut.empty())
    diagnostics.add({.id = FindingId::UnlinkedInitialiser,
                     .message = {Msg::InitialisersLeftOut, leftOut, leftOut.front().from.file},
                     .file = plan.dll});
  return Error::success();
}

} // namespace defsmith
