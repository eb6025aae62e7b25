// Names that are declared dllimport, and that no DLL is there to export.

#include "explain/inquiry.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

std::optional<Shape> shapeOfLogged(const LocalImport &import, Machine machine) {
  return StringRef(import.symbol).contains(' ') ? shapeOfText(import.symbol)
                                                : shapeOfName(import.symbol, machine);
}

void concludeOwnClass(Missing &missing, StringRef object) {
  missing.conclude(Verdict::NeedlessImport, Cause::OwnClass, Certainty::Proved,
                   {Msg::OwnClassIsImported, classOf(missing.shape), object});
}

// Linkers take `__imp_f` from code that is in the link anyway, with a warning. So the warnings are
// about the rest of the class or of the library that the missing names belong to.
void explainByWarnings(Inquiry &inquiry, const LinkLog &log) {
  std::map<std::string, std::string> archiveOfFamily;
  std::map<std::string, std::string> objectOfClass;
  for (const LocalImport &import : log.localImports) {
    std::optional<Shape> shape = shapeOfLogged(import, inquiry.machine());
    size_t member = startOfMember(import.definer);
    if (shape && member != StringRef::npos)
      archiveOfFamily.try_emplace(familyOf(*shape), import.definer.substr(0, member));
    else if (shape)
      objectOfClass.try_emplace(classOf(*shape),
                                import.definer.empty() ? log.path : import.definer);
  }
  archiveOfFamily.erase("");
  archiveOfFamily.erase(globalFamily.str());
  objectOfClass.erase("");
  for (Missing &missing : inquiry.unsettled()) {
    if (!missing.isImported())
      continue;
    if (auto object = objectOfClass.find(classOf(missing.shape)); object != objectOfClass.end())
      concludeOwnClass(missing, object->second);
    else if (auto archive = archiveOfFamily.find(familyOf(missing.shape));
             archive != archiveOfFamily.end())
      missing.conclude(
          Verdict::StaticImport, std::nullopt, Certainty::Likely,
          {Msg::FamilyIsInStaticLibrary, archive->second, Message(Msg::DropDllimport)});
  }
}

// For each class of which a link's own objects define a member out of line, one such object.
std::map<std::string, std::string> ownClassesOf(const FailedLink &link,
                                                const llvm::StringSet<> &identifiers) {
  std::vector<InputFile> objects;
  llvm::copy_if(link.files, std::back_inserter(objects), std::mem_fn(&InputFile::isLooseObject));
  std::map<std::string, std::string> classes;
  for (const Offer &offer : findOffers(objects, [&](StringRef name) {
         // The class's name follows the member's, or the code of a constructor or a destructor.
         return identifiers.contains(name.starts_with("??")
                                         ? name.substr(3).split('@').first
                                         : name.split('@').second.split('@').first);
       }))
    if (std::optional<Shape> shape = shapeOfName(offer.definition.name, offer.machine);
        shape && offer.definition.linkage == Linkage::Strong)
      classes.try_emplace(classOf(*shape), offer.file());
  return classes;
}

} // namespace

// A program that is linked already names the DLL of each import, so no link is at fault.
void explainLinkedConsumers(Inquiry &inquiry) {
  StringRef dll = inquiry.project.dll().exportFile(ExportSource::Image);
  if (dll.empty() || inquiry.project.dll().hasObjects())
    return;
  for (Missing &missing : inquiry.unsettled()) {
    auto isLinked = [&](const Reference &reference) {
      return llvm::any_of(missing.link.files, [&](const InputFile &file) {
        return file.image && file.path == reference.from.file;
      });
    };
    if (missing.need().importedFrom.empty() && !missing.need().isFromLog &&
        llvm::all_of(missing.need().references, isLinked))
      missing.conclude(Verdict::NotOffered, std::nullopt, Certainty::Proved,
                       {Msg::LinkedImportIsMissing, dll, missing.referrers()});
  }
}

void explainLocalImports(Inquiry &inquiry) {
  for (const LinkLog &log : inquiry.project.logs)
    explainByWarnings(inquiry, log);
  std::map<const FailedLink *, std::vector<Missing *>> members;
  for (Missing &missing : inquiry.unsettled())
    if (missing.isImported() && !classOf(missing.shape).empty())
      members[&missing.link].push_back(&missing);
  for (const auto &[link, some] : members) {
    llvm::StringSet<> identifiers;
    for (const Missing *missing : some)
      identifiers.insert(identifiersOf(missing->shape.name).end()[-2]);
    std::map<std::string, std::string> classes = ownClassesOf(*link, identifiers);
    for (Missing *missing : some)
      if (auto own = classes.find(classOf(missing->shape)); own != classes.end())
        concludeOwnClass(*missing, own->second);
  }
}

void explainInlineImports(Inquiry &inquiry) {
  auto inlineBodyOf = [](const Missing &missing) {
    return llvm::find_if(missing.mentions, [](const SourceMention &mention) {
      return mention.isInHeader && mention.isDefinition && mention.isInline;
    });
  };
  // Where a function without a body in the header is missing too, the DLL is what the link lacks.
  std::set<std::string> needingDll;
  for (const Missing &missing : inquiry.unsettled())
    if (!missing.mentions.empty() && inlineBodyOf(missing) == missing.mentions.end())
      needingDll.insert(familyOf(missing.shape));
  for (Missing &missing : inquiry.unsettled()) {
    auto body = inlineBodyOf(missing);
    if (!missing.isImported() || body == missing.mentions.end() ||
        needingDll.contains(familyOf(missing.shape)))
      continue;
    std::string owner = classOf(missing.shape);
    missing.conclude(
        Verdict::NeedlessImport, Cause::Inline, Certainty::Likely,
        {Msg::InlineIsImported,
         owner.empty() ? shortName(missing.need(), missing.link.module.machine) : owner,
         body->place.file,
         body->macros.empty() ? Message(Msg::TheImportMacro)
                              : Message(Msg::Verbatim, body->macros.back())});
  }
}

void nameImportSwitches(Inquiry &inquiry) {
  for (Missing &missing : inquiry.symbols) {
    Resolution &symbol = missing.symbol;
    std::optional<ImportSwitch> found = missing.importSwitch;
    if (!found && missing.isKnownAs(Cause::StaticMacro))
      found = {.define = missing.known->cure, .meansStatic = true};
    if (!found)
      continue;
    auto set = [&](bool isDefined) {
      return Message(isDefined ? Msg::CompileWithDefine : Msg::CompileWithoutDefine, found->define);
    };
    // Each reason of this verdict has the way to drop dllimport as its last argument.
    if (symbol.verdict == Verdict::StaticImport)
      symbol.reason.arguments.back() = std::vector{set(found->meansStatic)};
    else if (symbol.reason.id == Msg::PrebuiltVariableReadDirectly)
      symbol.reason.arguments.back() = std::vector{set(!found->meansStatic)};
  }
}

} // namespace defsmith
