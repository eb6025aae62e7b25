#include "symbol/linux_name.h"

#include "symbol/decoration.h"
#include "symbol/demangle.h"
#include "symbol/parsed_name.h"

namespace defsmith {
namespace {

namespace ms = llvm::ms_demangle;
using ms::NodeKind;

// In the order of IntrinsicFunctionKind, from `new` to the destructor of a whole object.
constexpr llvm::StringLiteral operatorCodes[] = {
    "nw", "dl", "aS", "rs", "ls", "nt", "eq", "ne", "ix", "pt", "ml", "pp", "mm", "mi",
    "pl", "an", "pm", "dv", "rm", "lt", "le", "gt", "ge", "cm", "cl", "co", "eo", "or",
    "aa", "oo", "mL", "pL", "mI", "dV", "rM", "rS", "lS", "aN", "oR", "eO", "D1"};

// In the order of PrimitiveKind. Most 64-bit integers are size_t or int64_t, which are `long`
// there.
constexpr llvm::StringLiteral primitiveCodes[] = {"v", "b", "c", "a", "h",  "Du", "Ds", "Di",
                                                  "s", "t", "i", "j", "l",  "m",  "l",  "m",
                                                  "w", "f", "d", "e", "Dn", "Da", "Dc"};

StringRef primitiveCode(ms::PrimitiveKind kind) {
  auto index = static_cast<size_t>(kind);
  return index < std::size(primitiveCodes) ? primitiveCodes[index] : "7unknown";
}

StringRef operatorCode(ms::IntrinsicFunctionKind kind) {
  using enum ms::IntrinsicFunctionKind;
  if (kind >= New && kind <= VbaseDtor)
    return operatorCodes[static_cast<size_t>(kind) - static_cast<size_t>(New)];
  if (kind == ArrayNew || kind == ArrayDelete)
    return kind == ArrayNew ? "na" : "da";
  return kind == Spaceship ? "ss" : "";
}

ArrayRef<ms::Node *> elementsOf(const ms::NodeArrayNode *array) {
  return array ? ArrayRef(array->Nodes, array->Count) : ArrayRef<ms::Node *>();
}

template <typename T>
const T &as(const ms::Node *node) {
  return *static_cast<const T *>(node);
}

bool isStd(const ms::Node *node) {
  return node->kind() == NodeKind::NamedIdentifier &&
         as<ms::NamedIdentifierNode>(node).Name == "std";
}

class Mangler {
public:
  void symbol(const ms::SymbolNode &node) {
    ArrayRef<ms::Node *> parts = elementsOf(node.Name->Components);
    if (node.kind() == NodeKind::FunctionSymbol) {
      function(parts, *as<ms::FunctionSymbolNode>(&node).Signature);
    } else if (node.kind() == NodeKind::SpecialTableSymbol && parts.size() > 1) {
      out += "_ZTV";
      name(parts.drop_back());
    } else if (parts.size() == 1 && !as<ms::IdentifierNode>(parts[0]).TemplateParams) {
      out += parts[0]->toString();
    } else {
      out += "_Z";
      name(parts);
    }
  }

  std::string out;

private:
  void function(ArrayRef<ms::Node *> parts, const ms::FunctionSignatureNode &signature) {
    std::string ofThis = qualifiers(signature.Quals);
    if (signature.RefQualifier != ms::FunctionRefQualifier::None)
      ofThis += signature.RefQualifier == ms::FunctionRefQualifier::Reference ? "R" : "O";
    out += "_Z";
    name(parts, ofThis);
    // Only a template's name holds its return type.
    const auto &last = as<ms::IdentifierNode>(parts.back());
    if (last.TemplateParams && signature.ReturnType &&
        last.kind() != NodeKind::ConversionOperatorIdentifier)
      type(signature.ReturnType);
    parameters(signature);
  }

  static std::string qualifiers(ms::Qualifiers bits) {
    return std::string(bits & ms::Q_Volatile ? "V" : "") + (bits & ms::Q_Const ? "K" : "");
  }

  void name(ArrayRef<ms::Node *> parts, StringRef ofThis = {}) {
    bool isInStd = parts.size() > 1 && isStd(parts.front());
    parts = parts.drop_front(isInStd);
    bool isNested = parts.size() > 1;
    if (isNested)
      out += "N" + ofThis.str();
    if (isInStd)
      out += "St";
    for (const ms::Node *part : parts)
      identifier(as<ms::IdentifierNode>(part));
    if (isNested)
      out += 'E';
  }

  void word(StringRef text) { out += fmt::format("{}{}", text.size(), text); }

  void identifier(const ms::IdentifierNode &node) {
    StringRef code;
    if (node.kind() == NodeKind::IntrinsicFunctionIdentifier)
      code = operatorCode(as<ms::IntrinsicFunctionIdentifierNode>(&node).Operator);
    else if (node.kind() == NodeKind::StructorIdentifier)
      code = as<ms::StructorIdentifierNode>(&node).IsDestructor ? "D1" : "C1";

    if (!code.empty()) {
      out += code;
    } else if (node.kind() == NodeKind::ConversionOperatorIdentifier) {
      out += "cv";
      type(as<ms::ConversionOperatorIdentifierNode>(&node).TargetType);
    } else if (node.kind() == NodeKind::NamedIdentifier) {
      word(as<ms::NamedIdentifierNode>(&node).Name);
    } else {
      word(node.toString());
      return;
    }
    if (!node.TemplateParams)
      return;
    out += 'I';
    for (const ms::Node *argument : elementsOf(node.TemplateParams))
      type(argument);
    out += 'E';
  }

  void parameters(const ms::FunctionSignatureNode &signature) {
    ArrayRef<ms::Node *> list = elementsOf(signature.Params);
    for (const ms::Node *parameter : list)
      type(parameter, /*isQualified=*/false);
    if (signature.IsVariadic || list.empty())
      out += signature.IsVariadic ? 'z' : 'v';
  }

  void pointer(const ms::PointerTypeNode &node) {
    if (node.ClassParent) {
      out += 'M';
      name(elementsOf(node.ClassParent->Components));
    } else if (node.Affinity == ms::PointerAffinity::Pointer) {
      out += 'P';
    } else {
      out += node.Affinity == ms::PointerAffinity::Reference ? 'R' : 'O';
    }
    type(node.Pointee);
  }

  // Also takes a template argument that is a value.
  void type(const ms::Node *node, bool isQualified = true) {
    auto qualify = [&] { out += isQualified ? qualifiers(as<ms::TypeNode>(node).Quals) : ""; };
    switch (node ? node->kind() : NodeKind::Unknown) {
    case NodeKind::PrimitiveType:
      qualify();
      out += primitiveCode(as<ms::PrimitiveTypeNode>(node).PrimKind);
      break;
    case NodeKind::TagType:
      qualify();
      name(elementsOf(as<ms::TagTypeNode>(node).QualifiedName->Components));
      break;
    case NodeKind::PointerType:
      qualify();
      pointer(as<ms::PointerTypeNode>(node));
      break;
    case NodeKind::FunctionSignature:
      qualify();
      out += as<ms::FunctionSignatureNode>(node).IsNoexcept ? "DoF" : "F";
      type(as<ms::FunctionSignatureNode>(node).ReturnType);
      parameters(as<ms::FunctionSignatureNode>(node));
      out += 'E';
      break;
    case NodeKind::ArrayType:
      for (const ms::Node *extent : elementsOf(as<ms::ArrayTypeNode>(node).Dimensions))
        out += fmt::format("A{}_", extent->toString());
      qualify();
      type(as<ms::ArrayTypeNode>(node).ElementType);
      break;
    case NodeKind::IntegerLiteral:
      out += fmt::format("Li{}{}E", as<ms::IntegerLiteralNode>(node).IsNegative ? "n" : "",
                         as<ms::IntegerLiteralNode>(node).Value);
      break;
    default:
      word("unknown");
    }
  }
};

void replaceAll(std::string &text, StringRef from, StringRef to) {
  if (!StringRef(text).contains(from))
    return;
  llvm::SmallVector<StringRef> parts;
  StringRef(text).split(parts, from);
  text = llvm::join(parts, to);
}

} // namespace

std::string linuxName(StringRef name, Machine machine) {
  if (!isMsvcMangled(name))
    return splitCName(name, machine).identifier.str();
  ParsedName parsed(name);
  if (!parsed.symbol() || !parsed.symbol()->Name || parsed.symbol()->kind() == NodeKind::Md5Symbol)
    return name.str();
  Mangler mangler;
  mangler.symbol(*parsed.symbol());
  return std::move(mangler.out);
}

std::string linuxText(StringRef linuxName) {
  std::string text = isItaniumMangled(linuxName) ? demangle(linuxName) : linuxName.str();
  // GNU's demangler keeps closing brackets apart, as C++98 had to.
  for (size_t at = 0; (at = text.find(">>", at)) != std::string::npos; ++at)
    if (!StringRef(text).take_front(at).ends_with("operator"))
      text.insert(at + 1, " ");
  return text;
}

std::string portableText(StringRef text) {
  constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> replacements[] = {
      // Microsoft's demangler gives a template that it has seen before as text, in its own words.
      {"class ", ""},
      {"struct ", ""},
      {"union ", ""},
      {"enum ", ""},
      {"__int64", "long"},
      {"decltype(nullptr)", "std::nullptr_t"},
      {"long long", "long"},
      {" ", ""},
      {"[abi:cxx11]", ""},
      {"std::__cxx11::", "std::"},
      {"std::__1::", "std::"},
      {"std::basic_string<char,std::char_traits<char>,std::allocator<char>>", "std::string"},
      {"std::basic_ostream<char,std::char_traits<char>>", "std::ostream"},
      {"std::basic_istream<char,std::char_traits<char>>", "std::istream"},
      {"std::basic_iostream<char,std::char_traits<char>>", "std::iostream"}};
  std::string portable = text.str();
  for (auto [from, to] : replacements)
    replaceAll(portable, from, to);
  return portable;
}

} // namespace defsmith
