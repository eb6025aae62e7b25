#include "diagnose/side_effects.h"

namespace defsmith {
namespace {

// The objects that a link takes, leaving out imports.
std::set<ObjectRef> objectsIn(const LinkOutcome &outcome) {
  std::set<ObjectRef> objects;
  for (ObjectId id : outcome.linked)
    if (!outcome.files[id.file].memberIsImport(id.member))
      objects.insert(outcome.objects().refOf(id));
  return objects;
}

std::vector<std::string> namesOfThoseNotIn(const std::set<ObjectRef> &objects,
                                           const std::set<ObjectRef> &others) {
  std::vector<std::string> names;
  for (const ObjectRef &object : objects)
    if (!others.contains(object))
      names.push_back(object.text());
  return names;
}

} // namespace

Diagnostics findSideEffects(ArrayRef<ModelledLink> before, const BuildModel &after,
                            const BuildDiagnosis &diagnosis) {
  Diagnostics effects;
  auto isEdited = [&](size_t index) { return !diagnosis.links[index].edit.add.empty(); };
  for (auto [index, module] : llvm::enumerate(after.project.modules)) {
    const DiagnosedLink &link = diagnosis.links[index];
    if (!isEdited(index) && llvm::none_of(link.providers, isEdited))
      continue;
    if (isEdited(index))
      for (const OtherList &other : module.list.otherConfigurations)
        effects.note(Msg::ListHasOtherConfiguration, other.configuration, module.list.path);
    std::set<ObjectRef> today = objectsIn(before[index].outcome);
    std::set<ObjectRef> edited = objectsIn(after.links[index].outcome);
    if (std::vector<std::string> added = namesOfThoseNotIn(edited, today);
        link.today == LinkStatus::Links && link.afterEdits == LinkStatus::Fails && !added.empty())
      effects.add({.id = FindingId::UnlinkableMember,
                   .message = {Msg::EntriesFailDll, module.name, added},
                   .file = module.list.path});

    // An import library that comes first on the link line wins over a static library. That changes
    // nothing if the DLL has the very same object.
    for (size_t provider : link.providers)
      edited.merge(objectsIn(after.links[provider].outcome));
    if (std::vector<std::string> replaced = namesOfThoseNotIn(today, edited);
        !replaced.empty() && link.edit.remove.empty() && link.edit.rename.empty())
      effects.add({.id = FindingId::DuplicateSymbol,
                   .message = {Msg::ExportsReplaceMember, module.name, replaced},
                   .file = module.outputs.image,
                   .severity = Severity::Warning});
  }

  std::vector<std::string> inlineOnly;
  for (const Resolution &symbol : diagnosis.symbols)
    if (symbol.needsEntry && symbol.definition->linkage == Linkage::Inline)
      inlineOnly.push_back(shortName(symbol.need, after.project.modules.front().machine));
  if (!inlineOnly.empty())
    effects.note(Msg::EntriesAreInline, inlineOnly);
  return effects;
}

} // namespace defsmith
