// The order of the questions is the precedence of the evidence. A name that is exported needs
// nothing else; a definition in the link beats one outside it; any definition beats a twin; and
// what a namespace or a header suggests counts only if nothing defines anything like the name.

#include "diagnose/resolve.h"

#include "symbol/demangle.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

// The first type that one declaration calls a class and the other a struct.
Message typeWithOtherTag(const NeededSymbol &wanted, const SymbolDefinition &twin) {
  Tokens ours = tokenize(demangledText(wanted));
  Tokens theirs = tokenize(demangle(twin.name));
  for (size_t i = 0; i + 1 < std::min(ours.size(), theirs.size()); ++i) {
    if (ours[i] != theirs[i] && isTypeTag(ours[i])) {
      ArrayRef<std::string> name = ArrayRef(ours).take_front(skipQualifiedName(ours, i + 1));
      return {Msg::Verbatim, llvm::join(identifiersOf(name.drop_front(i + 1)), "::")};
    }
  }
  return Msg::SomeType;
}

Message mismatchReason(const NeededSymbol &need, const Twin &twin) {
  // In the order of the enumeration.
  constexpr Msg reasons[] = {Msg::PointerWidthDiffers,
                             Msg::ClassOrStruct,
                             Msg::AccessDiffers,
                             Msg::VersionDiffers,
                             Msg::StringViewDiffers,
                             Msg::WcharTDiffers,
                             Msg::RenamedByWindowsMacro,
                             Msg::QualifierDiffers,
                             Msg::IntegerTypeDiffers,
                             Msg::ConventionDiffers,
                             Msg::CompilersDiffer,
                             Msg::DefinedAsC,
                             Msg::AbiDiffers,
                             Msg::SignatureDiffers};
  static_assert(std::size(reasons) == static_cast<size_t>(Cause::TemplateArguments));
  Cause cause = twin.likeness.cause;
  Msg reason = reasons[static_cast<size_t>(cause)];
  if (cause == Cause::ClassStruct)
    return {reason, typeWithOtherTag(need, twin.definition)};
  bool isNeededAsC =
      !need.name.empty() && !isMsvcMangled(need.name) && !isItaniumMangled(need.name);
  return cause == Cause::ExternC && isNeededAsC ? Msg::DefinedAsCxx : reason;
}

// Code from other systems takes `long` for a 64-bit type, which on Windows is `long long`.
bool isInstanceForLongLong(const NeededSymbol &need, const Twin &twin) {
  Tokens wanted = tokenize(demangledText(need));
  for (std::string &token : wanted)
    if (token == "long" || token == "unsigned long")
      token.replace(token.size() - 4, 4, "__int64");
  return tokenize(demangle(twin.definition.name)) == wanted;
}

class Resolver {
public:
  Resolver(Resolution &result, const Module &consumer, const Module &dll)
      : result(result), need(result.need), evidence(result.evidence), consumer(consumer), dll(dll) {
  }

  void decide() {
    result.definition = evidence.definition;
    result.kind = evidence.definition ? evidence.definition->kind : evidence.exported.kind;
    if (result.kind == SymbolKind::Unknown && need.isCalled)
      result.kind = SymbolKind::Code;

    if (need.isDamaged)
      return giveShared(Verdict::Unverified, Msg::NameIsDamaged);
    if (need.isEntryPoint)
      return giveShared(Verdict::EntryPoint, Msg::NoEntryPoint);
    if (evidence.isRuntime)
      return foreign(Msg::OfRuntime);
    if (machinesDiffer(consumer, dll) && !evidence.twins.empty())
      return mismatch();
    // If the DLL has a definition of its own, an export cures the link as it stands.
    if (!need.clues.staticLibrary.empty() &&
        (!evidence.definition || StringRef(need.clues.staticLibrary)
                                     .ends_with(fileNameOf(evidence.definition->object.file))))
      return staticImport(need.clues.staticLibrary);
    if (!evidence.rivalDlls.empty())
      return giveShared(Verdict::Ambiguous, {Msg::DefinedInSeveralDlls, evidence.rivalDlls});
    if (evidence.howToLink)
      return notOnLinkLine();
    if (isExported())
      return exported();
    if (!evidence.otherLibrary.empty())
      return foreign(
          {need.isFromLog ? Msg::OfUnlinkedLibrary : Msg::OfOtherLibrary, evidence.otherLibrary});
    if (!need.importedFrom.empty())
      return foreign({Msg::ImportedFromOtherDll, need.importedFrom});
    if (evidence.definition)
      return defined(*evidence.definition);
    if (evidence.staticMember)
      return staticImport(evidence.staticMember->file);
    return notDefined();
  }

private:
  bool isOfWholeLink() const { return !need.links.empty(); }

  void give(Verdict verdict, Message reason) {
    result.verdict = verdict;
    result.reason = std::move(reason);
    // A log or the model shows that a link fails on this name, however well things look from here.
    bool looksSettled = verdict == Verdict::Exported || verdict == Verdict::Foreign;
    result.needsUserAction |=
        looksSettled ? need.isFromLog || isOfWholeLink() : verdict != Verdict::AddExport;
  }

  void giveShared(Verdict verdict, Message reason) {
    result.sharesCure = true;
    give(verdict, std::move(reason));
  }

  void foreign(Message reason) {
    result.definition.reset();
    giveShared(Verdict::Foreign, std::move(reason));
  }

  void staticImport(StringRef library) {
    giveShared(Verdict::StaticImport,
               {Msg::ImportedFromStaticLibrary, library, Message(Msg::DropDllimport)});
  }

  bool isExported() const {
    const ExportState &state = evidence.exported;
    bool isAskedFor = state.inList || state.inDirective;
    if ((dll.list.feedsLink || dll.hasKnownExports) && evidence.definition)
      return isAskedFor;
    // Only the whole link shows that a name of the old DLL is gone, and not in a file left out.
    if (dll.hasKnownExports && dll.link && !dll.link->output.empty() &&
        dll.inputs.unreadFiles.empty() && !isAskedFor)
      return false;
    // An import library without the DLL behind it links, and then fails to load.
    if (state.inImportLibrary && (state.inImage || dll.exportFile(ExportSource::Image).empty()))
      return true;
    if (evidence.definition || state.isAlias || !dll.hasObjects())
      return state.inImage || isAskedFor;
    // An entry that nothing defines exports nothing, and `f` in a DLL may be `_f` or `_f@8`.
    return state.inImage && dll.exportFile(ExportSource::ImportLibrary).empty() &&
           (evidence.twins.empty() || isMsvcMangled(need.name) ||
            isMsvcMangled(evidence.twins.front().definition.name));
  }

  bool isReadDirectly() const {
    return result.kind == SymbolKind::Data && need.hasDirectReference();
  }

  void exported() {
    const ExportState &state = evidence.exported;
    StringRef image = dll.exportFile(ExportSource::Image);
    StringRef importLibrary = dll.exportFile(ExportSource::ImportLibrary);
    bool imageLacksIt = !image.empty() && !state.inImage;
    bool importLibraryLacksIt = !importLibrary.empty() && !state.inImportLibrary;
    result.awaitsRelink =
        imageLacksIt || importLibraryLacksIt || (!state.inImage && !state.inImportLibrary);
    if (result.kind == SymbolKind::ThreadLocal)
      return give(Verdict::NotExportable, Msg::ThreadLocal);
    if (isReadDirectly())
      return needsDllimport();

    if (result.kind == SymbolKind::Code && state.importKind == SymbolKind::Data &&
        need.hasDirectReference()) {
      result.needsUserAction = true;
      result.awaitsRelink = !state.isDataInOtherList;
      return giveShared(
          Verdict::Exported,
          {state.isDataInOtherList ? Msg::FunctionIsDataInBuildsList : Msg::FunctionIsDataInList,
           importLibrary.empty() ? state.file : importLibrary});
    }
    if (state.inImage && importLibraryLacksIt) {
      result.needsUserAction = true;
      return giveShared(Verdict::Exported, {Msg::ImportLibraryIsStale, image, importLibrary});
    }
    if (imageLacksIt || importLibraryLacksIt)
      return giveShared(Verdict::Exported,
                        {Msg::BuiltBeforeExport, state.file, imageLacksIt ? image : importLibrary});
    giveShared(Verdict::Exported,
               {need.isFromLog ? Msg::ExportedYetLogged : Msg::AlreadyExported, state.file});
  }

  void needsDllimport() {
    std::vector<Reference> readers = need.references;
    llvm::erase_if(readers, std::not_fn(&Reference::isDirect));
    if (!evidence.definition &&
        (isOfWholeLink() || (dll.headers.paths.empty() && dll.list.path.empty())))
      return giveShared(Verdict::NeedsDllimport,
                        {Msg::PrebuiltVariableReadDirectly, evidence.exported.file, readers,
                         Message(Msg::AddDllimport)});
    bool linksAnyway = evidence.exported.importKind == SymbolKind::Code;
    give(Verdict::NeedsDllimport, {Msg::VariableReadDirectly, readers,
                                   Message(linksAnyway ? Msg::ReadsGarbage : Msg::Nothing)});
  }

  void defined(const SymbolDefinition &definition) {
    std::string object = definition.object.text();
    StringRef spelling = listSpelling(definition.name, dll.machine);
    if (definition.kind == SymbolKind::ThreadLocal)
      return give(Verdict::NotExportable, Msg::ThreadLocal);
    if (isDeletingDestructor(definition.name))
      return give(Verdict::NotExportable, Msg::DeletingDestructor);
    if (!canBeListed(spelling) || objectSpelling(spelling, dll.machine) != definition.name)
      return give(Verdict::NotExportable, Msg::NameCannotBeListed);
    if (evidence.conflict)
      return giveShared(Verdict::Unverified,
                        {Msg::DefinedAsCodeAndData, object, evidence.conflict->text()});
    if (result.kind == SymbolKind::Unknown && need.hasDirectReference())
      return giveShared(Verdict::Unverified, {Msg::KindIsUnknown, object});
    if (!dll.list.isEditable()) {
      result.needsUserAction = true;
      return giveShared(Verdict::AddExport,
                        {dll.list.isGenerated ? Msg::ListIsGenerated : Msg::ListHasOtherUser,
                         dll.name, dll.list.path, dll.list.otherUser});
    }
    for (const OtherList &other : dll.list.otherConfigurations) {
      if (isFor64Bits(definition.name) == !other.is64Bit) {
        result.needsUserAction = true;
        return giveShared(Verdict::AddExport, {Msg::ListHasOtherPlatform, dll.name, dll.list.path,
                                               other.configuration});
      }
    }
    result.needsEntry = true;
    if (isReadDirectly())
      return needsDllimport();
    give(Verdict::AddExport, {Msg::DefinedNotExported, object});
  }

  // If it is a DLL's, that may need an entry as well.
  void notOnLinkLine() {
    if (evidence.definition && !isExported())
      defined(*evidence.definition);
    if (result.verdict == Verdict::NotExportable)
      return;
    if (evidence.outside)
      result.definition = evidence.outside;
    giveShared(Verdict::NotOnLinkLine,
               {Msg::ProviderNotLinked,
                evidence.module.empty() ? evidence.provider : evidence.module, consumer.name,
                *evidence.howToLink});
  }

  void mismatch() {
    resolveByTwins(result);
    if (!machinesDiffer(consumer, dll))
      return;
    result.cause = Cause::Machine;
    result.isLikely = false;
    giveShared(Verdict::Mismatch,
               {Msg::MachineDiffers, machineName(consumer.machine), machineName(dll.machine)});
  }

  void notLinked(const SymbolDefinition &outside) {
    result.definition = outside;
    result.kind = outside.kind;
    std::string object = outside.object.text();
    if (!evidence.module.empty())
      return giveShared(Verdict::OtherDll, {Msg::DefinedInSibling, evidence.module});
    Message reason(Msg::FileNotLinked, object, outside.object.file);
    if (evidence.placeForLabel)
      reason = {Msg::LabelNotInTarget, object, evidence.outsideLabel, *evidence.placeForLabel};
    else if (isOfWholeLink())
      reason = {Msg::DefinedInOtherProgram, object};
    else if (!evidence.outsideLabel.empty())
      reason = {Msg::LabelNotLinked, object, evidence.outsideLabel};
    giveShared(Verdict::NotLinked, std::move(reason));
  }

  void notDefined() {
    if (!dll.hasObjects() && evidence.headerOwner == HeaderOwner::OtherLibrary) {
      // The library may define more than these headers declare, and its objects were not given.
      result.needsUserAction = true;
      return foreign(Msg::NotInHeaders);
    }
    if (!dll.hasObjects() && !isOfWholeLink())
      return giveShared(Verdict::Unverified, Msg::NoLibrary);
    if (!evidence.opaqueObject.empty())
      return giveShared(Verdict::Unverified, {Msg::OnlyInLtcgObject, evidence.opaqueObject});
    if (evidence.outside)
      return notLinked(*evidence.outside);
    if (evidence.internal) {
      result.definition = evidence.internal;
      result.kind = evidence.internal->kind;
      return give(Verdict::NotExportable, {Msg::InternalLinkage, evidence.internal->object.text()});
    }
    if (!evidence.twins.empty())
      return mismatch();
    if (!evidence.unreadLibraries.empty())
      return giveShared(Verdict::Unverified, {Msg::MayBeInAbsentLibrary, evidence.unreadLibraries});
    if (isOfWholeLink())
      return giveShared(Verdict::Undefined, Msg::DefinedNowhereInBuild);
    if (evidence.headerOwner == HeaderOwner::Library)
      return giveShared(Verdict::Undefined, Msg::DeclaredNotDefined);
    if (!shapeOf(need, consumer.machine))
      return giveShared(Verdict::Unverified, Msg::OwnerIsUnknown);
    if (evidence.ownedFamily.empty())
      return foreign(Msg::OfOtherNamespace);
    giveShared(Verdict::Undefined, {evidence.ownedFamily == globalFamily ? Msg::OtherGlobalsDefined
                                                                         : Msg::FamilyDefined,
                                    evidence.ownedFamily});
  }

  Resolution &result;
  const NeededSymbol &need;
  const Evidence &evidence;
  const Module &consumer;
  const Module &dll;
};

} // namespace

void resolveByTwins(Resolution &symbol) {
  Evidence &evidence = symbol.evidence;
  Cause cause = evidence.twins.front().likeness.cause;
  bool isInstance = cause == Cause::TemplateArguments;
  symbol.definition.reset();
  symbol.candidateCount =
      llvm::count_if(evidence.twins, [&](auto &twin) { return twin.likeness.cause == cause; });
  symbol.needsUserAction = true;
  symbol.sharesCure = !isInstance && cause != Cause::Qualifier && cause != Cause::Signature;
  symbol.isLikely = cause == Cause::Signature;
  symbol.verdict = isInstance ? Verdict::NotInstantiated : Verdict::Mismatch;
  if (!isInstance) {
    symbol.cause = cause;
    symbol.reason = mismatchReason(symbol.need, evidence.twins.front());
  } else if (auto meant = llvm::find_if(
                 evidence.twins,
                 [&](const Twin &twin) { return isInstanceForLongLong(symbol.need, twin); });
             meant != evidence.twins.end()) {
    std::rotate(evidence.twins.begin(), meant, meant + 1);
    symbol.reason = Msg::InstanceIsForLongLong;
  } else {
    symbol.reason = evidence.twinsArePrebuilt ? Msg::OtherPrebuiltInstances : Msg::OtherInstances;
  }
}

void leaveToLibrary(Resolution &symbol, StringRef library) {
  symbol.verdict = Verdict::Foreign;
  symbol.reason = {Msg::OfOtherLibrary, library};
  symbol.needsUserAction = false;
}

Resolution resolve(NeededSymbol need, Evidence evidence, const Module &consumer,
                   const Module &dll) {
  Resolution result{std::move(need), std::move(evidence)};
  Resolver(result, consumer, dll).decide();
  return result;
}

} // namespace defsmith
