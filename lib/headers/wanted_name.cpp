#include "headers/wanted_name.h"

#include "symbol/decoration.h"
#include "symbol/demangle.h"
#include "symbol/parsed_name.h"

namespace defsmith::headers {
namespace {

namespace ms = llvm::ms_demangle;

std::string identifierOf(const ms::Node &part) {
  if (part.kind() != ms::NodeKind::NamedIdentifier)
    return "";
  return std::string(static_cast<const ms::NamedIdentifierNode &>(part).Name);
}

std::string classOf(const ms::Node *type) {
  while (type && type->kind() == ms::NodeKind::PointerType)
    type = static_cast<const ms::PointerTypeNode *>(type)->Pointee;
  if (!type || type->kind() != ms::NodeKind::TagType)
    return "";
  return identifierOf(
      *static_cast<const ms::TagTypeNode *>(type)->QualifiedName->getUnqualifiedIdentifier());
}

void readParameters(WantedName &name, const ms::FunctionSignatureNode &signature) {
  name.parameterCount = signature.Params ? signature.Params->Count : 0;
  for (size_t index = 0; index < *name.parameterCount; ++index)
    if (std::string operand = classOf(signature.Params->Nodes[index]); !operand.empty())
      name.operandClasses.push_back(std::move(operand));
}

// LLVM cannot demangle a template argument of a class type, such as that of `get<Point{1, 2}>`. The
// mangled name still starts with the function's own, and has each of its scopes.
bool spellsInstanceOf(StringRef mangled, const HeaderTemplate &pattern) {
  StringRef leaf = pattern.leaf;
  bool isStructor = !pattern.scopes.empty() && leaf.ltrim('~') == pattern.scopes.back();
  std::string opening = isStructor                     ? leaf.starts_with("~") ? "?1" : "?0"
                        : leaf.starts_with("operator") ? "?"
                                                       : pattern.leaf + "@";
  StringRef own = mangled.drop_front(mangled.starts_with("??$") ? 3 : 1);
  return mangled.contains("?$") && own.starts_with(opening) &&
         llvm::all_of(pattern.scopes,
                      [&](const std::string &scope) { return mangled.contains(scope + "@"); });
}

} // namespace

WantedName takeApart(StringRef mangled, Machine machine) {
  WantedName name{.mangled = mangled.str()};
  if (!isMsvcMangled(mangled)) {
    name.word = name.leaf = splitCName(mangled, machine).identifier.str();
    return name;
  }
  ParsedName parsed(mangled);
  const ms::SymbolNode *symbol = parsed.symbol();
  if (!symbol || !symbol->Name || symbol->kind() == ms::NodeKind::Md5Symbol)
    return name;

  ArrayRef<ms::Node *> parts(symbol->Name->Components->Nodes, symbol->Name->Components->Count);
  for (const ms::Node *part : parts)
    name.isTemplateInstance |=
        static_cast<const ms::IdentifierNode *>(part)->TemplateParams != nullptr;
  for (const ms::Node *part : parts.drop_back())
    name.scopes.push_back(identifierOf(*part));
  name.leaf = parts.back()->toString();

  bool isNamedAfterClass = parts.back()->kind() == ms::NodeKind::StructorIdentifier ||
                           StringRef(name.leaf).starts_with("`");
  if (isNamedAfterClass && !name.scopes.empty())
    name.word = name.scopes.back();
  else if (parts.back()->kind() == ms::NodeKind::NamedIdentifier)
    name.word = identifierOf(*parts.back());
  else
    name.word = "operator";
  if (symbol->kind() == ms::NodeKind::FunctionSymbol)
    readParameters(name, *static_cast<const ms::FunctionSymbolNode *>(symbol)->Signature);
  return name;
}

bool isInstanceOf(const WantedName &name, const HeaderTemplate &pattern) {
  if (name.word.empty())
    return spellsInstanceOf(name.mangled, pattern);
  StringRef arguments = name.leaf;
  bool isOfItsKind = pattern.friendOf.empty()
                         ? name.isTemplateInstance
                         : !name.isTemplateInstance &&
                               StringRef(name.mangled).contains("?$" + pattern.friendOf + "@");
  if (!isOfItsKind || name.scopes != pattern.scopes || !arguments.consume_front(pattern.leaf) ||
      (pattern.parameterCount && pattern.parameterCount != name.parameterCount))
    return false;
  // What follows must be template arguments, and not the rest of `operator<<` or `operator<=`.
  return arguments.empty() || pattern.leaf == "operator " ||
         (arguments.starts_with("<") && arguments.ends_with(">") && !arguments.starts_with("<<"));
}

} // namespace defsmith::headers
