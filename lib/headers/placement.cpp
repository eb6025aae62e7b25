// Where the macro goes. The tree says where a declaration starts and what it names; the tokens as
// written say what stands there, since an attribute's macro may expand to nothing under these
// flags.

#include "headers/ast.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

namespace defsmith::headers {
namespace {

using namespace clang;

/// The tokens of the file that holds a declaration.
struct Written {
  Written(Tree &tree, SourceLocation location)
      : tree(tree), file(tree.files.manager.getDecomposedExpansionLoc(location).first),
        text(tree.files.manager.getBufferData(file)), tokens(tree.files.tokensOf(file)) {}

  size_t offsetOf(size_t index) const { return tokens[index].text.begin() - text.begin(); }

  /// The token at a location, or the macro that it comes from. Nothing if that is in another file.
  std::optional<size_t> indexOf(SourceLocation location) const {
    auto [inFile, offset] = tree.files.manager.getDecomposedExpansionLoc(location);
    const char *position = text.begin() + offset;
    size_t index = llvm::partition_point(
                       tokens, [&](const Token &token) { return token.text.end() <= position; }) -
                   tokens.begin();
    return inFile == file && index < tokens.size() ? std::optional(index) : std::nullopt;
  }

  /// The first token after the previous declaration, label or preprocessor line.
  size_t statementStart(size_t index) const {
    auto endsOne = [&](size_t at) {
      const Token &token = tokens[at];
      return token.inDirective || token == ";" || token == "{" || token == "}" || token == ":" ||
             tree.macroEnds.contains(tree.files.manager.getComposedLoc(file, offsetOf(at)));
    };
    while (index > 0 && !endsOne(index - 1))
      --index;
    return index;
  }

  /// Steps over a bracket and all up to its partner; over nothing if `index` is not one.
  size_t skipBrackets(size_t index) const {
    for (int depth = 0; index < tokens.size(); ++index) {
      depth += int{tokens[index] == "(" || tokens[index] == "["};
      if (depth == 0)
        break;
      depth -= int{tokens[index] == ")" || tokens[index] == "]"};
      if (depth == 0)
        return index + 1;
    }
    return index;
  }

  bool isMacro(size_t index) const {
    auto found = tree.context.Idents.find(tokens[index].text);
    return found != tree.context.Idents.end() && found->second->hadMacroDefinition();
  }

  /// A word in parentheses is some macro's argument, and not the declaration's own.
  std::vector<Word> words(size_t from, size_t to) const {
    std::vector<Word> list;
    for (size_t index = from; index < to; ++index) {
      if (tokens[index].inDirective)
        continue;
      if (tokens[index] == "(")
        index = skipBrackets(index) - 1;
      else if (tokens[index] == ")") // They began before `from`.
        list.clear();
      else if (tokens[index].isWord)
        list.push_back({tokens[index].text.str(), offsetOf(index)});
    }
    return list;
  }

  Tree &tree;
  FileID file;
  StringRef text;
  ArrayRef<Token> tokens;
};

// `[[nodiscard]]` must come before the macro, and any leading macro may be that on some compiler.
size_t skipAttributes(const Written &written, size_t index, size_t limit) {
  while (index < limit) {
    const Token &token = written.tokens[index];
    size_t next = index + 1;
    bool isLinkage = written.tokens[token == "extern" ? next : index].text.starts_with("\"");
    if (token == "[")
      next = written.skipBrackets(index);
    else if (token == "alignas" || (token.isWord && written.isMacro(index)))
      next = written.tokens[next] == "(" ? written.skipBrackets(next) : next;
    else if (token != "friend" && !isLinkage)
      break;
    if (next > limit)
      break;
    index = next;
  }
  return index;
}

bool hasOwnDllAttribute(const Decl &declaration) {
  return llvm::any_of(declaration.attrs(), [](const Attr *attribute) {
    return isa<DLLImportAttr, DLLExportAttr>(attribute) && !attribute->isInherited() &&
           !attribute->isImplicit();
  });
}

Site refuse(Site site, PatchOutcome outcome, std::string advice) {
  site.outcome = outcome;
  site.advice = std::move(advice);
  return site;
}

Site refuseMacro(Site site, StringRef macro) {
  return refuse(std::move(site), PatchOutcome::DeclaredByMacro,
                fmt::format("The macro {0} writes this declaration. Put the export macro into {0}, "
                            "or write the declaration out.",
                            macro));
}

bool sharesItsSpecifiers(const DeclaratorDecl &declaration, const Written &written, size_t start,
                         size_t name) {
  const auto *next = dyn_cast_or_null<DeclaratorDecl>(declaration.getNextDeclInContext());
  if (next && !next->isImplicit() && next->getInnerLocStart() == declaration.getInnerLocStart())
    return true;
  int depth = 0;
  for (const Token &token : written.tokens.slice(start, name - start)) {
    depth += int{token == "(" || token == "<" || token == "["} - int{token == ")" || token == "]"} -
             static_cast<int>(token.text.count('>'));
    if (token == "," && depth == 0)
      return true;
  }
  return false;
}

// It goes through the whole scope, so it is asked only where there are some.
std::vector<std::string> otherNamesOf(const DeclaratorDecl &declaration) {
  std::vector<std::string> names;
  for (const Decl *each : declaration.getLexicalDeclContext()->decls())
    if (const auto *other = dyn_cast<DeclaratorDecl>(each);
        other && other != &declaration && !other->isImplicit() &&
        other->getInnerLocStart() == declaration.getInnerLocStart())
      names.push_back(other->getNameAsString());
  return names;
}

bool isClassKey(const Token &token) {
  return token == "class" || token == "struct" || token == "union" || token == "__interface";
}

// With a trailing return type, every name in the signature is looked up inside the class.
std::pair<std::string, std::string> spellMember(const DeclaratorDecl &member, std::string scope) {
  PrintingPolicy policy = member.getASTContext().getPrintingPolicy();
  policy.SuppressTagKeyword = true;
  const auto *method = dyn_cast<CXXMethodDecl>(&member);
  if (!method) {
    std::string name = scope + "::" + member.getNameAsString();
    return {fmt::format("decltype({})", name), name};
  }
  std::vector<std::string> parameters;
  for (const ParmVarDecl *parameter : method->parameters())
    parameters.push_back(parameter->getType().getAsString(policy));
  if (method->isVariadic())
    parameters.emplace_back("...");
  std::string name = method->getNameAsString();
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(method))
    name = (isa<CXXDestructorDecl>(method) ? "~" : "") + method->getParent()->getNameAsString();
  std::string declarator =
      fmt::format("{}::{}({}){}{}{}", scope, name, llvm::join(parameters, ", "),
                  method->isConst() ? " const" : "", method->isVolatile() ? " volatile" : "",
                  std::array{"", " &", " &&"}[method->getRefQualifier()]);
  if (isa<CXXConstructorDecl, CXXDestructorDecl, CXXConversionDecl>(method))
    return {"", declarator};
  return {"auto", declarator + " -> " + method->getReturnType().getAsString(policy)};
}

// clang-cl ignores dllexport on `extern template class`, and warns. It honours it on a member that
// is declared first.
Site declareMemberBefore(Site site, const Written &written, size_t start, size_t key,
                         const DeclaratorDecl &member, const Decl &instance) {
  size_t end = key + 1;
  while (end + 1 < written.tokens.size() && written.tokens[end] != ";")
    ++end;
  std::string nested;
  for (const Decl *scope = cast<Decl>(member.getDeclContext());
       scope->getCanonicalDecl() != instance.getCanonicalDecl();
       scope = cast<Decl>(scope->getDeclContext()))
    nested = "::" + cast<NamedDecl>(scope)->getNameAsString() + nested;
  StringRef className = written.text.slice(written.offsetOf(key + 1), written.offsetOf(end)).trim();
  auto [type, declarator] = spellMember(member, className.str() + nested);

  site.offset = written.offsetOf(start);
  site.member = type.empty() ? declarator : type + " " + declarator;
  return site;
}

const ClassTemplateSpecializationDecl *externClassAround(const Decl &member) {
  for (const DeclContext *scope = member.getDeclContext(); scope; scope = scope->getParent())
    if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(scope))
      for (const Decl *each : instance->redecls())
        if (cast<ClassTemplateSpecializationDecl>(each)->getExternKeywordLoc().isValid())
          return cast<ClassTemplateSpecializationDecl>(each);
  return nullptr;
}

/// The `extern` of the `extern template` that holds `location`.
std::optional<size_t> externBefore(const Written &written, SourceLocation location) {
  if (std::optional<size_t> index = written.indexOf(location))
    for (size_t at = written.statementStart(*index); at <= *index && at + 2 < written.tokens.size();
         ++at)
      if (written.tokens[at] == "extern" && written.tokens[at + 1] == "template")
        return at;
  return std::nullopt;
}

} // namespace

Site siteOf(Tree &tree, const DeclaratorDecl &declaration) {
  Site site{.place = tree.files.lineOf(declaration.getLocation()),
            .hasAttribute = hasOwnDllAttribute(declaration)};
  if (!tree.files.isGiven(declaration.getLocation()) || declaration.isImplicit())
    return refuse(site, PatchOutcome::OutsideHeaders, "");
  Written written(tree, declaration.getLocation());
  std::optional<size_t> start = written.indexOf(declaration.getInnerLocStart());
  std::optional<size_t> name = written.indexOf(declaration.getLocation());
  if (!start || !name || *start > *name)
    return refuse(site, PatchOutcome::Unsupported,
                  "The declaration starts in another file. Mark it there.");

  size_t first = written.statementStart(*start);
  site.specifiers = written.words(first, *name);
  if (*start == *name && declaration.getLocation().isMacroID())
    return refuseMacro(site, written.tokens[*name].text);

  // For a specialisation of a function template, Clang's start is before `template <>`.
  for (size_t at = *start;
       at + 2 < *name && written.tokens[at] == "template" && written.tokens[at + 2] == ">"; at += 3)
    start = at + 3;
  size_t type = *name;
  if (SourceLocation location = declaration.getTypeSpecStartLoc(); location.isValid())
    type = std::clamp(written.indexOf(location).value_or(*name), *start, *name);
  site.offset = written.offsetOf(skipAttributes(written, *start, type));
  site.nameOffset = written.offsetOf(*name);
  if (sharesItsSpecifiers(declaration, written, *start, *name)) {
    site.advice = "The macro also marks the other names in this declaration.";
    site.otherNames = otherNamesOf(declaration);
  }
  return site;
}

Site siteOfExternTemplate(Tree &tree, const DeclaratorDecl &declaration) {
  const auto *function = dyn_cast<FunctionDecl>(&declaration);
  SourceLocation location = function ? function->getPointOfInstantiation()
                                     : cast<VarDecl>(declaration).getPointOfInstantiation();
  const ClassTemplateSpecializationDecl *instance = externClassAround(declaration);
  // Clang remembers only the first point of instantiation, which may be a use.
  if (instance && (location.isInvalid() || !externBefore(Written(tree, location), location)))
    location = instance->getExternKeywordLoc();
  if (location.isInvalid())
    location = declaration.getLocation();

  Site site{.place = tree.files.lineOf(location), .hasAttribute = hasOwnDllAttribute(declaration)};
  if (!tree.files.isGiven(location))
    return refuse(site, PatchOutcome::OutsideHeaders, "");
  Written written(tree, location);
  std::optional<size_t> start = externBefore(written, location);
  size_t name = written.indexOf(location).value_or(0);
  if (!start && location.isMacroID())
    return refuseMacro(site, written.tokens[name].text);
  if (!start)
    return refuse(site, PatchOutcome::Unsupported,
                  "This instance is used before its `extern template`, where an attribute would "
                  "come too late. Move that declaration above the first use.");

  site.specifiers = written.words(*start, name);
  if (instance && written.indexOf(instance->getExternKeywordLoc()) == start)
    return declareMemberBefore(site, written, *start, *start + 2, declaration, *instance);
  site.offset = written.offsetOf(*start + 2);
  return site;
}

Owner ownerOf(Tree &tree, const CXXRecordDecl &record) {
  Owner owner{
      .name = record.getQualifiedNameAsString(),
      .site = {.place = tree.files.lineOf(record.getLocation()),
               .hasAttribute = record.hasAttr<DLLImportAttr>() || record.hasAttr<DLLExportAttr>()}};
  if (!tree.files.isGiven(record.getLocation())) {
    owner.site.outcome = PatchOutcome::OutsideHeaders;
    return owner;
  }
  Written written(tree, record.getLocation());
  size_t name = written.indexOf(record.getLocation()).value_or(0);
  size_t first = written.statementStart(name);
  size_t key = name;
  while (key > first && !isClassKey(written.tokens[key]))
    --key;
  if (!isClassKey(written.tokens[key])) {
    owner.site = refuseMacro(owner.site, written.tokens[name].text);
    return owner;
  }
  owner.site.specifiers = written.words(key + 1, name);
  owner.site.offset = written.offsetOf(skipAttributes(written, key + 1, name));
  if (isTemplateInstantiation(record.getTemplateSpecializationKind()) || record.isTemplated()) {
    owner.site = refuse(owner.site, PatchOutcome::Unsupported,
                        "Only a mark on the whole class template would export this. List it in "
                        "a .def instead.");
    return owner;
  }
  // In `MACRO struct X {} x;` the macro is the variable's.
  if (record.isFreeStanding())
    owner.misplaced = written.words(first, key);
  for (const Decl *member : record.decls())
    if (isa<FunctionDecl, VarDecl>(member) && !member->isImplicit())
      if (Site site = siteOf(tree, *cast<DeclaratorDecl>(member));
          site.place.file == owner.site.place.file)
        llvm::append_range(owner.memberSpecifiers, site.specifiers);
  return owner;
}

} // namespace defsmith::headers
