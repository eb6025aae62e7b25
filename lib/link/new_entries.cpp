#include "link/new_entries.h"

#include "link/implied_names.h"
#include "link/linked_members.h"
#include "symbol/c_runtime.h"
#include "symbol/demangle.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

struct NewMember {
  ObjectId id;
  /// What it needs, and neither the library nor the system seems to have.
  std::vector<std::string> needs;
  /// What it allows no second definition of, and another of the library's objects defines.
  std::vector<std::string> contested;
  /// Its names among the entries.
  std::vector<std::string> listed;
};

bool isSystemName(StringRef name, Machine machine) {
  std::optional<Shape> shape = shapeOfName(name, machine);
  if (!shape || shape->mangling != Mangling::C)
    return shape && isRuntimeShape(*shape);
  StringRef identifier = shape->name.front();
  // The runtime's checked functions, such as fopen_s.
  return identifier.ends_with("_s") || isRuntimeShape(*shape) || looksLikeSystemName(*shape) ||
         isCommonSystemFunction(identifier);
}

// Those of the members that may fail a link.
Expected<std::vector<NewMember>> findSuspects(const Module &dll, const NameIndex &index,
                                              const std::set<ObjectId> &ids,
                                              const NameSet &listed) {
  std::vector<ObjectId> inOrder(ids.begin(), ids.end());
  std::vector<NewMember> members(ids.size());
  ObjectSet library(dll);
  TRY(library.forEachObject(inOrder, {.internal = false}, [&](size_t i, const Object &object) {
    NewMember &member = members[i];
    member.id = inOrder[i];
    // A C name from some DLL is most likely from one of the system's, which are not at hand.
    for (StringRef name : object.references)
      if ((!consumeImportPrefix(name) || isMsvcMangled(name)) && index.definersOf(name).empty() &&
          !isSystemName(name, dll.machine))
        member.needs.push_back(name.str());
    for (const Definition &definition : object.definitions) {
      if (definition.linkage == Linkage::Strong && index.definersOf(definition.name).size() > 1)
        member.contested.push_back(definition.name.str());
      if (listed.contains(definition.name))
        member.listed.push_back(definition.name.str());
    }
  }));
  llvm::erase_if(members, [](const NewMember &member) {
    return member.needs.empty() && member.contested.empty();
  });
  return members;
}

NameSet unionOf(ArrayRef<NewMember> members, std::vector<std::string> NewMember::*part) {
  NameSet names;
  for (const NewMember &member : members)
    for (const std::string &name : member.*part)
      names.insert(name);
  return names;
}

// The objects of the link, without the entries and with them.
struct Links {
  std::set<ObjectId> before;
  std::set<ObjectId> after;
};

// A name with a fallback needs no definition, and what the link needed before, it got somewhere.
std::vector<StringRef> namesKnownToResolve(const Object &object, bool wasLinked) {
  std::vector<StringRef> names = object.aliases;
  for (const auto &[name, alternate] : object.directives.alternateNames)
    names.emplace_back(name);
  if (wasLinked)
    llvm::append_range(names, object.references);
  return names;
}

// Those of `needs` that the link has, although none of the library's objects defines them.
Expected<llvm::StringSet<>> findSupplied(const Module &dll, const Links &links,
                                         const NameSet &needs) {
  llvm::StringSet<> supplied;
  if (needs.empty())
    return supplied;
  ObjectSet library(dll);
  auto isNeeded = [&](StringRef name) { return needs.contains(name); };
  TRY_SET(std::vector<Hit> imported, library.searchImports(isNeeded));
  for (const Hit &hit : imported)
    supplied.insert(hit.name);

  TRY_SET(ImpliedNames implied, findImpliedNames(dll, needs, /*isThorough=*/true));
  for (const auto &[name, file] : implied.inDefaultLibraries)
    supplied.insert(name);

  std::vector<ObjectId> ids(links.after.begin(), links.after.end());
  std::vector<std::vector<std::string>> used(ids.size());
  TRY(library.forEachObject(ids, {false, false, true}, [&](size_t i, const Object &object) {
    for (StringRef name : namesKnownToResolve(object, links.before.contains(ids[i]))) {
      consumeImportPrefix(name);
      if (isNeeded(name))
        used[i].push_back(name.str());
    }
  }));
  for (const std::vector<std::string> &names : used)
    supplied.insert(names.begin(), names.end());
  return supplied;
}

// For each of `names`, the linked objects that allow no second definition of it.
Expected<llvm::StringMap<std::vector<std::string>>>
findStrongDefiners(const ObjectSet &library, const std::set<ObjectId> &linked,
                   const NameSet &names) {
  llvm::StringMap<std::vector<std::string>> definers;
  if (names.empty())
    return definers;
  TRY_SET(auto hits, library.search(names));
  llvm::erase_if(hits, [&](const Hit &hit) { return !linked.contains(hit.id); });
  TRY_SET(std::vector<SymbolDefinition> definitions, library.locate(hits));
  for (const SymbolDefinition &definition : definitions)
    if (definition.linkage == Linkage::Strong && !definition.isOpaque)
      definers[definition.name].push_back(definition.object.text());
  return definers;
}

// `fault` is "unresolved" or "multiple".
bool isForced(const LinkCommand &link, StringRef fault) {
  return llvm::any_of(link.arguments, [&](const std::string &argument) {
    auto option = asLinkerOption(argument);
    return option && option->name == "force" &&
           (option->value.empty() || StringRef(option->value).equals_insensitive(fault));
  });
}

std::vector<std::string> qualifiedNames(std::vector<std::string> names, Machine machine) {
  for (std::string &name : names)
    name = qualifiedName(name, machine);
  return names;
}

// The message gets the member, its entries, `howToDrop`, and then `facts`.
template <typename... Facts>
Finding warningFor(const Module &dll, const NewMember &member, Msg id, Msg howToDrop,
                   const Facts &...facts) {
  ObjectRef object = ObjectSet(dll).refOf(member.id);
  Message entries = member.listed.empty()
                        ? Message(Msg::NamesThatUseMember)
                        : Message(Msg::Verbatim, qualifiedNames(member.listed, dll.machine));
  return {.id = FindingId::UnlinkableMember,
          .message = {id, object.text(), entries, Message(howToDrop), facts...},
          .file = object.file};
}

Error checkNeeds(const Module &dll, const Links &links, ArrayRef<NewMember> members, Msg howToDrop,
                 Diagnostics &diagnostics) {
  TRY_SET(auto supplied, findSupplied(dll, links, unionOf(members, &NewMember::needs)));
  for (const NewMember &member : members) {
    std::vector<std::string> unmet = member.needs;
    llvm::erase_if(unmet, [&](const std::string &name) { return supplied.contains(name); });
    if (!unmet.empty())
      diagnostics.add(warningFor(dll, member, Msg::MemberHasUnmetNeeds, howToDrop,
                                 qualifiedNames(unmet, dll.machine)));
  }
  return Error::success();
}

Error checkDuplicates(const Module &dll, const Links &links, ArrayRef<NewMember> members,
                      Msg howToDrop, Diagnostics &diagnostics) {
  TRY_SET(auto definers,
          findStrongDefiners(ObjectSet(dll), links.after, unionOf(members, &NewMember::contested)));
  for (const NewMember &member : members) {
    auto twice = llvm::find_if(member.contested, [&](const std::string &name) {
      return definers.lookup(name).size() > 1;
    });
    if (twice != member.contested.end())
      diagnostics.add(warningFor(dll, member, Msg::MemberDefinesDuplicate, howToDrop,
                                 qualifiedName(*twice, dll.machine), definers[*twice]));
  }
  return Error::success();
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

  ObjectSet library(dll);
  TRY_SET(NameIndex index, NameIndex::build(library));
  NameSet listed;
  for (const std::string &name : entries)
    listed.insert(name);
  // To know what the link has today takes reading all of it, which few runs need.
  TRY_SET(auto reached, membersPulledBy(library, index, entries, alwaysLinked(library)));
  TRY_SET(std::vector<NewMember> members, findSuspects(dll, index, reached, listed));
  if (members.empty())
    return Error::success();

  Links links;
  TRY_SET(links.before, linkedMembers(dll, index));
  TRY_SET(links.after, membersPulledBy(library, index, entries, links.before));
  llvm::erase_if(members, [&](const NewMember &one) { return !links.after.contains(one.id); });
  links.after.insert(links.before.begin(), links.before.end());

  if (!isForced(*link, "unresolved"))
    TRY(checkNeeds(dll, links, members, howToDrop, diagnostics));
  if (!isForced(*link, "multiple"))
    TRY(checkDuplicates(dll, links, members, howToDrop, diagnostics));
  return Error::success();
}

} // namespace defsmith
