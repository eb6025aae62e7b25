#include "symbol/shape.h"

#include "symbol/demangle.h"
#include "symbol/parsed_name.h"

namespace defsmith {
namespace {

// What the qualified name that ends at `end` declares, or Unknown if it is only part of a type.
SymbolKind declaredKind(ArrayRef<std::string> tokens, size_t end) {
  if (end == tokens.size() || tokens[end] == ")" || tokens[end] == "[" || tokens[end] == "{")
    return SymbolKind::Data;
  // A thunk's adjustment stands between its name and its parameters.
  if (StringRef(tokens[end]).starts_with("`"))
    return end + 1 < tokens.size() && tokens[end + 1] == "(" ? SymbolKind::Code
                                                             : SymbolKind::Unknown;
  if (tokens[end] != "(" || end + 1 == tokens.size())
    return SymbolKind::Unknown;
  StringRef next = tokens[end + 1];
  bool opensDeclarator = isCallingConvention(next) || next == "*" || next == "&";
  return opensDeclarator ? SymbolKind::Unknown : SymbolKind::Code;
}

Shape shapeOfCName(StringRef name, Machine machine) {
  CName parts = splitCName(name, machine);
  Shape shape{
      .mangling = Mangling::C, .cConvention = parts.convention, .name = {parts.identifier.str()}};
  if (parts.convention != CConvention::Cdecl) {
    shape.kind = SymbolKind::Code;
    shape.after = {name.rsplit('@').second.str()};
  }
  return shape;
}

} // namespace

std::optional<Shape> shapeOfText(StringRef declaration) {
  Tokens all = tokenize(declaration);
  ArrayRef<std::string> tokens = all;
  for (size_t start = 0; start < tokens.size();) {
    if (!isWord(tokens[start]) || isCallingConvention(tokens[start])) {
      ++start;
      continue;
    }
    size_t end = skipQualifiedName(tokens, start);
    if (SymbolKind kind = declaredKind(tokens, end); kind != SymbolKind::Unknown)
      return Shape{.kind = kind,
                   .before = tokens.take_front(start),
                   .name = tokens.slice(start, end - start),
                   .after = tokens.drop_front(end)};
    start = end;
  }
  return std::nullopt;
}

std::optional<Shape> shapeOfName(StringRef name, Machine machine) {
  if (name.starts_with("??@"))
    return std::nullopt;
  std::optional<std::string> text = tryDemangle(name);
  if (!text)
    return isMsvcMangled(name) ? std::nullopt : std::optional(shapeOfCName(name, machine));
  std::optional<Shape> shape = shapeOfText(*text);
  if (shape && !isMsvcMangled(name))
    shape->mangling = Mangling::Itanium;
  return shape;
}

Tokens identifiersOf(ArrayRef<std::string> name) {
  Tokens identifiers;
  for (size_t i = 0; i < name.size(); i = name[i] == "<" ? skipTemplateArguments(name, i) : i + 1)
    if (isWord(name[i]))
      identifiers.push_back(name[i]);
  // A damaged name may have none, and every caller takes the last.
  if (identifiers.empty())
    identifiers.push_back(name.empty() ? "" : name.front());
  return identifiers;
}

std::string classOf(const Shape &shape) {
  Tokens scopes = identifiersOf(shape.name);
  // Only a member has an access, and the tables of a class are named in quotes.
  bool isMember = StringRef(scopes.back()).starts_with("`v") ||
                  (!shape.before.empty() &&
                   llvm::is_contained<StringRef>({"public", "protected", "private"},
                                                 StringRef(shape.before.front()).rtrim(':')));
  scopes.pop_back();
  return isMember ? llvm::join(scopes, "::") : "";
}

SymbolKind kindFromMangling(StringRef name) {
  using llvm::ms_demangle::NodeKind;
  if (!isMsvcMangled(name))
    return shapeOfName(name, Machine::Unknown).value_or(Shape()).kind;
  ParsedName parsed(name);
  if (!parsed.symbol() || parsed.symbol()->kind() == NodeKind::Md5Symbol)
    return SymbolKind::Unknown;
  return parsed.symbol()->kind() == NodeKind::FunctionSymbol ? SymbolKind::Code : SymbolKind::Data;
}

} // namespace defsmith
