// What a name suggests by itself, once no file has shown its cause.

#include "diagnose/resolve.h"
#include "explain/inquiry.h"
#include "symbol/c_runtime.h"
#include "symbol/ownership.h"
#include "symbol/windows_macros.h"

namespace defsmith {
namespace {

// Returns whether the table was all that there was to go by.
bool explainSystemName(Missing &missing) {
  StringRef library = missing.known->cure;
  bool isProbablyLinked =
      missing.link.namesLibrary(library) || (!missing.failsLink() && isDefaultLibrary(library));
  if (isProbablyLinked) {
    missing.isSettled = !missing.failsLink();
    if (missing.isSettled)
      leaveToLibrary(missing.symbol, library);
    return false;
  }
  missing.symbol.evidence.provider = library;
  missing.conclude(Verdict::NotOnLinkLine, Cause::SystemLibrary, Certainty::Likely,
                   {Msg::SystemLibraryNotLinked, library, missing.referrers(),
                    howToLinkFile(missing.targets(), library)});
  return true;
}

// A member of a library's class looks the same, so something must show that the class is the
// user's.
bool isOfOwnClass(const Missing &missing) {
  std::string name = StringRef(identifiersOf(missing.shape.name).end()[-2]).lower();
  return !missing.symbol.evidence.ownedFamily.empty() || !missing.mentions.empty() ||
         llvm::any_of(missing.need().references,
                      [&](const Reference &reference) { return stemOf(reference.from) == name; });
}

// moc also writes a class's signals, which look like any other member. It writes no constructor.
void explainMoc(Inquiry &inquiry) {
  std::set<std::string> classes;
  for (const Missing &missing : inquiry.unsettled())
    if (missing.isKnownAs(Cause::QtMoc) && !missing.isImported() &&
        (missing.shape.kind != SymbolKind::Data || isOfOwnClass(missing)))
      classes.insert(classOf(missing.shape));
  for (const Missing &missing : inquiry.unsettled())
    if (std::string owner = classOf(missing.shape);
        StringRef("::" + owner).ends_with("::" + missing.identifier()))
      classes.erase(owner);
  for (Missing &missing : inquiry.unsettled())
    if (std::string owner = classOf(missing.shape); classes.contains(owner))
      missing.conclude(Verdict::Undefined, Cause::QtMoc, Certainty::Likely,
                       {Msg::MocWasNotRun, owner});
}

// A C++ function at global scope that has the name of a well-known C function.
bool isCFunctionDeclaredAsCxx(const Missing &missing) {
  if (missing.shape.mangling != Mangling::Msvc || missing.shape.name.size() != 1)
    return false;
  const KnownName *known = findKnownName({.mangling = Mangling::C, .name = missing.shape.name});
  return known && known->cause == Cause::StaticMacro;
}

// As glfwInit is for glfw3.lib.
bool isNamedAfter(const Missing &missing, StringRef library) {
  std::string name = libraryNameOf(library);
  StringRef letters = StringRef(name).take_while(llvm::isAlpha);
  return letters.size() > 2 &&
         StringRef(missing.shape.name.front()).starts_with_insensitive(letters);
}

// The libraries that the linker ignored, and after which some missing symbol is named.
std::set<std::string> librariesWithNamesakes(Inquiry &inquiry) {
  std::set<std::string> libraries;
  for (const Missing &missing : inquiry.unsettled())
    for (const std::string &library : missing.need().clues.ofOtherMachine)
      if (isNamedAfter(missing, library))
        libraries.insert(library);
  return libraries;
}

// A library that the linker ignored does not account for every symbol that the link lacks.
bool mayBeIn(StringRef ignoredLibrary, const Missing &missing,
             const std::set<std::string> &withNamesakes) {
  if (missing.isKnownAs(Cause::SystemLibrary))
    return libraryNameOf(ignoredLibrary) == libraryNameOf(missing.known->cure);
  if (withNamesakes.contains(ignoredLibrary.str()))
    return isNamedAfter(missing, ignoredLibrary);
  return !missing.isTemplate() && (classOf(missing.shape).empty() || !isOfOwnClass(missing));
}

bool isStaticMember(const Missing &missing) {
  return missing.shape.kind == SymbolKind::Data &&
         llvm::is_contained(missing.shape.before, "static");
}

// `int Box::count;` for `public: static int Box::count`. An array is mangled as a pointer is.
Message staticMemberDefinition(const Missing &missing) {
  std::string text = StringRef(demangledText(missing.need())).split("static ").second.str();
  return StringRef(text).contains('*') ? Message(Msg::ItsDefinition)
                                       : Message(Msg::Verbatim, "`" + text + ";`");
}

// Where a file that was not read may define it, its shape shows nothing.
bool isJudgedByShape(const Inquiry &inquiry, const Missing &missing) {
  return !missing.isImported() && missing.symbol.evidence.unreadLibraries.empty() &&
         !inquiry.lacksItsFamily(missing) &&
         (missing.failsLink() || missing.symbol.verdict == Verdict::Undefined);
}

Message possibleCauses(const Missing &missing) {
  if (!missing.failsLink())
    return Msg::NotInGivenFiles;
  if (missing.isImported())
    return missing.isKnownAs(Cause::StaticMacro)
               ? Message(Msg::LoggedImportMayBeStatic, missing.known->cure)
               : Message(Msg::LoggedImportHasCauses);
  if (isStaticMember(missing))
    return {Msg::LoggedStaticMemberHasCauses, staticMemberDefinition(missing)};
  return missing.shape.kind == SymbolKind::Data ? Msg::LoggedVariableHasCauses
                                                : Msg::LoggedNameHasCauses;
}

} // namespace

void explainByLargerDll(Inquiry &inquiry) {
  const Module &dll = inquiry.project.dll();
  if (!dll.largerDll)
    return;
  const auto &[name, onlyClass, build] = *dll.largerDll;
  for (Missing &missing : inquiry.unsettled()) {
    if (classOf(missing.shape) != onlyClass)
      continue;
    missing.symbol.evidence.module = name;
    missing.conclude(Verdict::OtherDll, std::nullopt, Certainty::Likely,
                     {Msg::OnlyInLargerDll, onlyClass, fileNameOf(dll.outputs.image), name,
                      displayCommand(build.arguments), build.folder});
  }
}

void explainKnownNames(Inquiry &inquiry) {
  for (Missing &missing : inquiry.symbols) {
    if (!missing.isKnownAs(Cause::LibrarySetting))
      continue;
    Message setting(Msg::LibrarySetting, missing.known->meaning, missing.known->cure);
    // A twin shows how two names differ, and the row shows why.
    if (!missing.symbol.candidates().empty() && missing.symbol.cause != Cause::Machine)
      missing.symbol.reason = setting;
    else if (!missing.isSettled)
      missing.conclude(Verdict::Undefined, Cause::LibrarySetting, Certainty::Likely, setting);
  }

  bool wentByTable = false;
  std::set<std::string> withNamesakes = librariesWithNamesakes(inquiry);
  for (Missing &missing : inquiry.unsettled()) {
    std::vector<std::string> libraries;
    llvm::copy_if(missing.need().clues.ofOtherMachine, std::back_inserter(libraries),
                  [&](StringRef library) { return mayBeIn(library, missing, withNamesakes); });
    if (!libraries.empty())
      missing.conclude(Verdict::Mismatch, Cause::Machine, Certainty::Likely,
                       {Msg::LoggedLibraryWasPassedOver, libraries});
    else if (missing.isKnownAs(Cause::SystemLibrary))
      wentByTable |= explainSystemName(missing);
    else if (isCFunctionDeclaredAsCxx(missing))
      missing.conclude(Verdict::Mismatch, Cause::ExternC, Certainty::Likely, Msg::DefinedAsC);
  }
  if (wentByTable && !inquiry.surroundings().hasSdk)
    inquiry.diagnostics.note(Msg::NoSdkHere);
  explainMoc(inquiry);
}

void explainTemplates(Inquiry &inquiry) {
  for (Missing &missing : inquiry.unsettled())
    if (missing.isTemplate() && isJudgedByShape(inquiry, missing))
      missing.conclude(Verdict::NotInstantiated, std::nullopt, Certainty::Likely,
                       llvm::is_contained(missing.shape.name, "long") ? Msg::TemplateOverLong
                                                                      : Msg::TemplateHasNoInstance);
}

void explainByShape(Inquiry &inquiry) {
  for (Missing &missing : inquiry.unsettled()) {
    std::string identifier = missing.identifier();
    StringRef unrenamed = beforeWindowsMacros(identifier);
    std::string owner = classOf(missing.shape);
    if (!owner.empty() && unrenamed != identifier && !inquiry.lacksItsFamily(missing))
      missing.conclude(Verdict::Mismatch, Cause::WindowsMacro, Certainty::Likely,
                       {Msg::NameOfWindowsMacro, unrenamed, identifier});
    else if (owner.empty() || !isJudgedByShape(inquiry, missing))
      continue;
    else if (isStaticMember(missing) && isOfOwnClass(missing) && !missing.known)
      missing.conclude(Verdict::Undefined, Cause::StaticMember, Certainty::Likely,
                       {Msg::StaticMemberIsUndefined, staticMemberDefinition(missing)});
    else if (identifier.starts_with('~') &&
             (isOfOwnClass(missing) || llvm::is_contained(missing.shape.before, "virtual")))
      missing.conclude(Verdict::Undefined, Cause::Destructor, Certainty::Likely,
                       {Msg::DestructorIsUndefined, owner, identifier});
  }
}

void listPossibleCauses(Inquiry &inquiry) {
  std::optional<Machine> unusualMachine;
  for (Missing &missing : inquiry.unsettled()) {
    Resolution &symbol = missing.symbol;
    Machine machine = missing.link.module.machine;
    if (symbol.reason.id == Msg::NoLibrary && !awaitsObjectsOfDll(inquiry.project)) {
      symbol.reason = possibleCauses(missing);
      if (missing.failsLink() && (machine == Machine::X86 || machine == Machine::Arm64EC))
        unusualMachine = machine;
    } else if (symbol.reason.id == Msg::OfOtherNamespace && familyOf(missing.shape).empty() &&
               !missing.isImported()) {
      missing.conclude(Verdict::Undefined, std::nullopt, Certainty::Proved, Msg::NotInGivenFiles);
    }
  }
  if (unusualMachine)
    inquiry.diagnostics.note(Msg::LogIsOfMachine, machineName(*unusualMachine));
}

} // namespace defsmith
