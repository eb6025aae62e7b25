// Walks the syntax tree and gives each function and variable its name in an object file.

#include "headers/ast.h"
#include "symbol/decoration.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/VTableBuilder.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Basic/TargetInfo.h>

namespace defsmith::headers {
namespace {

using namespace clang;

struct Walk {
  Tree &tree;
  const UnitRequest &request;
  Unit &unit;
  std::unique_ptr<MicrosoftMangleContext> mangler;
  llvm::SetVector<const DeclaratorDecl *> declarations;
  llvm::SetVector<const CXXRecordDecl *> classes;
  std::map<const CXXRecordDecl *, std::shared_ptr<const Owner>> owners;
};

TemplateSpecializationKind kindOf(const DeclaratorDecl &declaration) {
  if (const auto *function = dyn_cast<FunctionDecl>(&declaration))
    return function->getTemplateSpecializationKind();
  return cast<VarDecl>(declaration).getTemplateSpecializationKind();
}

const CXXRecordDecl *classOf(const Decl &member) {
  return dyn_cast<CXXRecordDecl>(member.getDeclContext());
}

bool hasDllAttribute(const Decl &declaration) {
  return declaration.hasAttr<DLLImportAttr>() || declaration.hasAttr<DLLExportAttr>();
}

StringRef wordOf(const NamedDecl &declaration) {
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(declaration))
    return classOf(declaration)->getName();
  return declaration.getIdentifier() ? declaration.getName() : "operator";
}

bool isWanted(const Walk &walk, const NamedDecl &declaration) {
  const UnitRequest &request = walk.request;
  return request.readsDemand || request.words.contains("") ||
         request.words.contains(wordOf(declaration));
}

void visit(Walk &walk, const Decl *declaration);

template <typename Template>
void visitInstances(Walk &walk, const Template *declaration) {
  if (declaration->isCanonicalDecl())
    for (const Decl *instance : declaration->specializations())
      for (const Decl *redeclaration : instance->redecls())
        visit(walk, redeclaration);
}

void noteMacroEnd(Tree &tree, const Decl &declaration) {
  const auto *tag = dyn_cast<TagDecl>(&declaration);
  if (declaration.isImplicit() || (tag && tag->isEmbeddedInDeclarator()))
    return;
  if (SourceLocation end = declaration.getEndLoc(); end.isMacroID())
    tree.macroEnds.insert(tree.files.manager.getExpansionRange(end).getEnd());
}

void visit(Walk &walk, const Decl *declaration) {
  if (!declaration || declaration->isInvalidDecl() || isa<CXXDeductionGuideDecl>(declaration))
    return;
  noteMacroEnd(walk.tree, *declaration);
  if (const auto *friendship = dyn_cast<FriendDecl>(declaration)) {
    // To befriend another class's member does not declare it again.
    if (const NamedDecl *named = friendship->getFriendDecl(); named && !classOf(*named))
      visit(walk, named);
  } else if (const auto *generic = dyn_cast<RedeclarableTemplateDecl>(declaration)) {
    visit(walk, generic->getTemplatedDecl());
    if (const auto *function = dyn_cast<FunctionTemplateDecl>(generic))
      visitInstances(walk, function);
    else if (const auto *record = dyn_cast<ClassTemplateDecl>(generic))
      visitInstances(walk, record);
    else if (const auto *variable = dyn_cast<VarTemplateDecl>(generic))
      visitInstances(walk, variable);
  } else if (isa<FunctionDecl, VarDecl>(declaration)) {
    if (isWanted(walk, *cast<DeclaratorDecl>(declaration)))
      walk.declarations.insert(cast<DeclaratorDecl>(declaration));
  } else if (const auto *record = dyn_cast<CXXRecordDecl>(declaration)) {
    if (record->isThisDeclarationADefinition() && walk.classes.insert(record))
      for (const Decl *member : record->decls())
        visit(walk, member);
  } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, TranslationUnitDecl>(declaration)) {
    for (const Decl *member : cast<DeclContext>(declaration)->decls())
      visit(walk, member);
  }
}

std::string objectName(const Walk &walk, GlobalDecl declaration) {
  const auto *named = cast<NamedDecl>(declaration.getDecl());
  std::string name;
  llvm::raw_string_ostream stream(name);
  if (walk.mangler->shouldMangleDeclName(named))
    walk.mangler->mangleName(declaration, stream);
  else
    stream << named->getName();
  // A leading \1 means that the name is final; any other C name still gets x86's underscore.
  if (StringRef(name).starts_with("\1"))
    return name.substr(1);
  return isMsvcMangled(name) ? name : walk.tree.context.getTargetInfo().getUserLabelPrefix() + name;
}

llvm::SmallVector<std::string, 2> objectNames(const Walk &walk, const DeclaratorDecl &declaration) {
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&declaration))
    return {objectName(walk, {constructor, Ctor_Complete})};
  if (const auto *destructor = dyn_cast<CXXDestructorDecl>(&declaration)) {
    // With virtual bases, users of a dllimport destructor also import the one that destroys those.
    if (destructor->getParent()->getNumVBases() > 0)
      return {objectName(walk, {destructor, Dtor_Base}),
              objectName(walk, {destructor, Dtor_Complete})};
    return {objectName(walk, {destructor, Dtor_Base})};
  }
  if (const auto *function = dyn_cast<FunctionDecl>(&declaration))
    return {objectName(walk, function)};
  return {objectName(walk, cast<VarDecl>(&declaration))};
}

std::shared_ptr<const Owner> sharedOwner(Walk &walk, const CXXRecordDecl *record) {
  if (!record || !record->hasDefinition())
    return nullptr;
  std::shared_ptr<const Owner> &owner = walk.owners[record->getDefinition()];
  if (!owner)
    owner = std::make_shared<Owner>(ownerOf(walk.tree, *record->getDefinition()));
  return owner;
}

// A friend that a class template declares is an ordinary function, if its type is not dependent.
bool isPattern(const DeclaratorDecl &declaration) {
  if (declaration.getFriendObjectKind() && !declaration.getDescribedTemplate())
    return declaration.getType()->isDependentType() || declaration.getDeclName().isDependentName();
  return declaration.isTemplated();
}

HeaderTemplate describePattern(const DeclaratorDecl &declaration) {
  HeaderTemplate pattern{.leaf = declaration.getNameAsString()};
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(declaration))
    pattern.leaf = (isa<CXXDestructorDecl>(declaration) ? "~" : "") + wordOf(declaration).str();
  else if (isa<CXXConversionDecl>(declaration))
    pattern.leaf = "operator ";
  if (declaration.getFriendObjectKind() && !declaration.getDescribedTemplate())
    for (const DeclContext *scope = declaration.getLexicalDeclContext(); scope;
         scope = scope->getParent())
      if (const auto *record = dyn_cast<CXXRecordDecl>(scope))
        pattern.friendOf = record->getNameAsString();
  for (const DeclContext *scope = declaration.getDeclContext(); scope; scope = scope->getParent())
    if (const auto *named = dyn_cast<NamedDecl>(scope))
      pattern.scopes.insert(pattern.scopes.begin(), named->getNameAsString());
  if (const auto *function = dyn_cast<FunctionDecl>(&declaration))
    if (llvm::none_of(function->parameters(), [](auto *each) { return each->isParameterPack(); }))
      pattern.parameterCount = function->getNumParams();
  return pattern;
}

HeaderSymbol describe(const DeclaratorDecl &declaration) {
  const auto *variable = dyn_cast<VarDecl>(&declaration);
  const CXXRecordDecl *record = classOf(declaration);
  return {.isData = variable != nullptr,
          .isThreadLocal = variable && variable->getTLSKind() != VarDecl::TLS_None,
          .isMarked = hasDllAttribute(*declaration.getMostRecentDecl()) ||
                      (record && hasDllAttribute(*record) && !declaration.isTemplated()),
          .isInline = isDefinedInHeaders(declaration),
          .isTemplateInstance = kindOf(declaration) != TSK_Undeclared};
}

void record(Walk &walk, const DeclaratorDecl &declaration, HeaderNeed need) {
  Declaration entry{.symbol = describe(declaration),
                    .isFriend = declaration.getFriendObjectKind() != Decl::FOK_None,
                    .isImported = declaration.getMostRecentDecl()->hasAttr<DLLImportAttr>(),
                    .needsClassMark = declaration.isImplicit() && classOf(declaration) != nullptr};
  entry.symbol.need = need;

  // An instance that nothing declares takes its attributes from the template.
  const DeclaratorDecl *written = patternOf(declaration);
  std::vector<Site> sites;
  if (isExternTemplate(declaration)) {
    sites.push_back(siteOfExternTemplate(walk.tree, declaration));
  } else if (written && !entry.isFriend) {
    entry.isOnTemplate = true;
    for (const Decl *each : written->redecls())
      sites.push_back(siteOf(walk.tree, *cast<DeclaratorDecl>(each)));
  } else {
    sites.push_back(siteOf(walk.tree, declaration));
  }
  // A class's attribute does not reach its member templates, or a specialisation of a member.
  const auto *function = dyn_cast<FunctionDecl>(&declaration);
  if (kindOf(declaration) != TSK_ExplicitSpecialization && !declaration.getDescribedTemplate() &&
      !(function && function->getPrimaryTemplate()))
    entry.owner = sharedOwner(walk, classOf(declaration));

  llvm::SmallVector<std::string, 2> names;
  if (isPattern(declaration)) {
    auto [file, offset] = walk.tree.files.manager.getDecomposedExpansionLoc(
        declaration.getCanonicalDecl()->getLocation());
    names = {fmt::format("{}:{}:{}", walk.tree.files.pathOf(file), offset,
                         declaration.getNameAsString())};
    entry.pattern = describePattern(declaration);
    entry.isOnTemplate = true;
  } else {
    DiagnosticErrorTrap trap(walk.tree.context.getDiagnostics());
    names = objectNames(walk, declaration);
    if (trap.hasErrorOccurred()) {
      if (need > HeaderNeed::IfDefined)
        walk.unit.unmangled.push_back({declaration.getQualifiedNameAsString(), sites[0].place});
      return;
    }
  }
  for (auto [index, name] : llvm::enumerate(names)) {
    entry.symbol.name = name;
    if (index > 0) // Consumers make their own second destructor, unless it is dllimport.
      entry.symbol.need = entry.symbol.isMarked ? need : HeaderNeed::None;
    for (const Site &site : sites) {
      entry.site = site;
      walk.unit.declarations.push_back(entry);
    }
  }
}

void recordTables(Walk &walk, const CXXRecordDecl &record) {
  if (record.isDependentContext() || !record.isCompleteDefinition() || !record.isDynamicClass())
    return;
  Declaration entry{.symbol = {.isData = true, .isMarked = hasDllAttribute(record)},
                    .site = {.place = walk.tree.files.lineOf(record.getLocation())},
                    .needsClassMark = true,
                    .owner = sharedOwner(walk, &record)};
  // Consumers make their own tables, unless the class is dllimport.
  entry.symbol.isInline = !entry.symbol.isMarked;
  auto add = [&](const VPtrInfoVector &tables, auto mangle) {
    for (const std::unique_ptr<VPtrInfo> &table : tables) {
      entry.symbol.name.clear();
      llvm::raw_string_ostream stream(entry.symbol.name);
      (walk.mangler.get()->*mangle)(&record, table->MangledPath, stream);
      walk.unit.declarations.push_back(entry);
    }
  };
  auto *layouts = cast<MicrosoftVTableContext>(walk.tree.context.getVTableContext());
  add(layouts->getVFPtrOffsets(&record), &MicrosoftMangleContext::mangleCXXVFTable);
  add(layouts->enumerateVBTables(&record), &MicrosoftMangleContext::mangleCXXVBTable);
}

bool hasSymbol(const DeclaratorDecl &declaration) {
  const auto *function = dyn_cast<FunctionDecl>(&declaration);
  if (function && (function->isDeleted() || function->isConsteval() ||
                   (function->isImplicit() && !classOf(*function))))
    return false;
  // Before a specialisation, Clang instantiates a declaration that nobody wrote.
  if (kindOf(declaration) == TSK_ExplicitSpecialization && declaration.isFirstDecl() &&
      declaration.getMostRecentDecl() != &declaration &&
      !isa<VarTemplateSpecializationDecl>(declaration))
    return false;
  return declaration.isExternallyVisible() &&
         (isPattern(declaration) || !declaration.getType()->isUndeducedType());
}

// Template code can call a constructor, a destructor or an operator without naming it.
bool mayBeCalledUnnamed(const CXXMethodDecl &method) {
  if (method.getIdentifier())
    return false;
  return method.isTemplated() || llvm::any_of(method.getParent()->decls(), [](const Decl *each) {
           return isa<FriendDecl, RedeclarableTemplateDecl>(each) ||
                  (isa<CXXRecordDecl>(each) && !each->isImplicit());
         });
}

HeaderNeed needOf(const Walk &walk, const DeclaratorDecl &declaration, const InlineUses &uses,
                  bool isGiven) {
  if (isDefinedInHeaders(declaration))
    return HeaderNeed::None;
  const auto *method = dyn_cast<CXXMethodDecl>(&declaration);
  bool isAbstract = method && method->isPureVirtual() && !isa<CXXDestructorDecl>(method);
  bool isPrivate = declaration.getAccess() == AS_private && !(method && method->isVirtual());
  // Whether the library has such an instance is its own affair.
  bool isImplicitInstance = kindOf(declaration) == TSK_ImplicitInstantiation;
  if (isGiven &&
      (isExternTemplate(declaration) || !(isAbstract || isPrivate || isImplicitInstance)))
    return HeaderNeed::Declared;
  bool mayBeMeant = isGiven && isPrivate && !isAbstract && declaration.getIdentifier() &&
                    (uses.dependentNames.contains(declaration.getName()) ||
                     walk.tree.unparsedWords.contains(declaration.getName()));
  bool isUsed = uses.declarations.contains(cast<DeclaratorDecl>(declaration.getCanonicalDecl()));
  if (isUsed || mayBeMeant)
    return HeaderNeed::InlineCode;
  // An override may call a pure virtual function's body.
  bool isPossible = isGiven && method && !isImplicitInstance &&
                    (isAbstract ? !method->isTemplated() : mayBeCalledUnnamed(*method));
  return isPossible ? HeaderNeed::IfDefined : HeaderNeed::None;
}

bool isGiven(const Walk &walk, const DeclaratorDecl &declaration) {
  if (isExternTemplate(declaration))
    if (const auto *instance =
            dyn_cast<ClassTemplateSpecializationDecl>(declaration.getDeclContext()))
      if (instance->getExternKeywordLoc().isValid())
        return walk.tree.files.isGiven(instance->getExternKeywordLoc());
  return walk.tree.files.isGiven(declaration.getLocation());
}

void noteOtherDeclaration(Walk &walk, const DeclaratorDecl &declaration) {
  SourceFiles &files = walk.tree.files;
  if (!declaration.isImplicit() && !isPattern(declaration) &&
      !files.manager.isInSystemHeader(declaration.getLocation()) &&
      !isDefinedInHeaders(declaration) && hasSymbol(declaration))
    walk.unit.declaredElsewhere.try_emplace(objectNames(walk, declaration).front(),
                                            files.lineOf(declaration.getLocation()).file);
}

// A DLL has a copy of every inline member of a class that it exports, used or not.
void recordClassNeeds(Walk &walk, const CXXRecordDecl &record) {
  auto need = [&](const DeclaratorDecl &declaration) {
    if (!isPattern(declaration) && hasSymbol(declaration) &&
        !declaration.hasAttr<DLLImportAttr>() &&
        !walk.tree.files.manager.isInSystemHeader(declaration.getLocation()))
      walk.unit.classNeeds.emplace(record.getQualifiedNameAsString(),
                                   objectNames(walk, declaration).front());
  };
  std::vector<const Decl *> roots{&record};
  for (const CXXMethodDecl *method : record.methods()) {
    if (method->isImplicit() || method->isDefaulted() || !isDefinedInHeaders(*method))
      continue;
    if (method->isDefined())
      roots.push_back(method);
    else
      need(*method);
  }
  InlineUses uses = findInlineUses(roots);
  for (const DeclaratorDecl *used : uses.declarations)
    if (!isDefinedInHeaders(*used))
      need(*used);
}

void recordDemand(Walk &walk) {
  std::vector<const Decl *> roots;
  for (const DeclaratorDecl *declaration : walk.declarations)
    if (isGiven(walk, *declaration))
      roots.push_back(declaration);
  for (const CXXRecordDecl *record : walk.classes)
    if (walk.tree.files.isGiven(record->getLocation())) {
      roots.push_back(record);
      recordTables(walk, *record);
    }
  InlineUses uses = findInlineUses(roots);

  // What inline code declares for itself, inside a function, has not been met yet.
  walk.declarations.insert(uses.declarations.begin(), uses.declarations.end());
  walk.unit.declarations.reserve(walk.declarations.size());
  for (const DeclaratorDecl *declaration : walk.declarations) {
    bool given = isGiven(walk, *declaration);
    bool isUsed = uses.declarations.contains(declaration) && !isPattern(*declaration) &&
                  !walk.tree.files.manager.isInSystemHeader(declaration->getLocation());
    // A patch must know of every declaration of a name, in whichever file.
    bool hasGivenDeclaration = llvm::any_of(declaration->redecls(), [&](const Decl *each) {
      return isGiven(walk, *cast<DeclaratorDecl>(each));
    });
    if (!hasGivenDeclaration && !isUsed) {
      noteOtherDeclaration(walk, *declaration);
      continue;
    }
    if (!hasSymbol(*declaration))
      continue;
    HeaderNeed need = given || isUsed ? needOf(walk, *declaration, uses, given) : HeaderNeed::None;
    if (hasGivenDeclaration || need != HeaderNeed::None)
      record(walk, *declaration, need);
  }
}

} // namespace

const DeclaratorDecl *patternOf(const DeclaratorDecl &declaration) {
  if (!isTemplateInstantiation(kindOf(declaration)))
    return nullptr;
  if (const auto *function = dyn_cast<FunctionDecl>(&declaration))
    return function->getTemplateInstantiationPattern();
  return cast<VarDecl>(declaration).getTemplateInstantiationPattern();
}

bool isExternTemplate(const DeclaratorDecl &declaration) {
  return kindOf(declaration) == TSK_ExplicitInstantiationDeclaration && !declaration.isImplicit() &&
         !declaration.getFriendObjectKind();
}

bool isDefinedInHeaders(const DeclaratorDecl &declaration) {
  const DeclaratorDecl *pattern = patternOf(declaration);
  const DeclaratorDecl &written = pattern ? *pattern : declaration;
  if (const auto *function = dyn_cast<FunctionDecl>(&written))
    return function->isImplicit() || function->isDefaulted() ||
           (!isExternTemplate(declaration) && (function->isDefined() || function->isInlined()));
  // To cl.exe, a constant with an initialiser in its class is a definition.
  const auto &variable = cast<VarDecl>(written);
  return (variable.isStaticDataMember() && variable.getFirstDecl()->hasInit()) ||
         (!isExternTemplate(declaration) && variable.hasDefinition() != VarDecl::DeclarationOnly);
}

void collectDeclarations(Tree &tree, const UnitRequest &request, Unit &unit) {
  Walk walk{tree, request, unit};
  walk.mangler.reset(MicrosoftMangleContext::create(tree.context, tree.context.getDiagnostics()));
  visit(walk, tree.context.getTranslationUnitDecl());
  if (request.readsDemand)
    return recordDemand(walk);
  for (const DeclaratorDecl *declaration : walk.declarations)
    if (hasSymbol(*declaration))
      record(walk, *declaration, HeaderNeed::None);
  for (const CXXRecordDecl *record : walk.classes)
    if (record->getIdentifier() && isWanted(walk, *record))
      recordTables(walk, *record);
  for (const CXXRecordDecl *record : walk.classes)
    if (request.findsClassNeeds && record->hasAttr<DLLExportAttr>() &&
        !record->isDependentContext())
      recordClassNeeds(walk, *record);
}

} // namespace defsmith::headers
