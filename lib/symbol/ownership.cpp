#include "symbol/ownership.h"

#include "symbol/c_runtime.h"

namespace defsmith {
namespace {

constexpr llvm::StringLiteral runtimeScopes[] = {"std",       "stdext",     "type_info",
                                                 "__gnu_cxx", "__cxxabiv1", "Concurrency"};

// All that MSVC's headers put in `stdext`, apart from reserved names.
constexpr llvm::StringLiteral stdextPrefixes[] = {"_",
                                                  "allocators",
                                                  "bad_",
                                                  "checked_array_iterator",
                                                  "cvt",
                                                  "exception",
                                                  "hash_",
                                                  "make_checked_array_iterator",
                                                  "make_unchecked_array_iterator",
                                                  "threads",
                                                  "unchecked_array_iterator",
                                                  "operator"};

// Whether the qualified name that starts `tokens` is in one of the runtime's namespaces. Libraries
// do have a `stdext` of their own, and the C++ REST SDK has `Concurrency::streams`.
bool isRuntimeScope(ArrayRef<std::string> tokens) {
  StringRef outermost = tokens.front();
  StringRef inner = tokens.size() > 2 && tokens[1] == "::" ? StringRef(tokens[2]) : "";
  if (outermost == "stdext")
    return llvm::any_of(stdextPrefixes,
                        [&](StringRef prefix) { return inner.starts_with(prefix); });
  if (outermost == "Concurrency")
    return inner != "streams";
  return llvm::is_contained(runtimeScopes, outermost);
}

// The outermost name of the first class or enumeration in `tokens` that is not the runtime's.
StringRef firstOutsideType(ArrayRef<std::string> tokens) {
  for (size_t i = 1; i < tokens.size(); ++i) {
    StringRef name = tokens[i];
    if (isTypeTag(tokens[i - 1]) && !isRuntimeScope(tokens.drop_front(i)) && !isCRuntimeType(name))
      return name;
  }
  return {};
}

StringRef firstOutsideType(const Shape &shape) {
  for (const Tokens *part : {&shape.name, &shape.after, &shape.before})
    if (StringRef name = firstOutsideType(*part); !name.empty())
      return name;
  return {};
}

// A library may add its own forms of `new`, such as one that takes a tag.
bool hasRuntimesParameters(const Shape &allocator) {
  std::string parameters = llvm::join(allocator.after, "");
  StringRef rest = StringRef(parameters).split(',').second;
  for (StringRef size : {"unsigned __int64", "unsigned int", "unsigned long"})
    if (rest.consume_front(size))
      rest.consume_front(",");
  return rest.empty() || rest == ")" || rest == "void*)" || rest.contains("std::") ||
         rest == "int,charconst*,int)" || rest == "long)";
}

// `float sin(float)`, but not a library's `void log(const char *)` or `Vector sin(Vector)`. Those
// of double are C functions, or instances of a template for mixed arguments.
bool isMathOverload(const Shape &shape) {
  if (shape.kind != SymbolKind::Code || !isMathFunction(shape.name.front()) ||
      shape.before.empty() || llvm::any_of(shape.after, isTypeTag))
    return false;
  StringRef result = shape.before.front();
  return result == "float" || result == "long double" ||
         (result == "double" && shape.name.size() > 1);
}

// "TF_" of TF_NewGraph, or "xr" of xrCreateSession.
StringRef cPrefix(StringRef identifier) {
  size_t underscore = identifier.find('_', identifier.find_first_not_of('_'));
  if (underscore != StringRef::npos)
    return identifier.take_front(underscore + 1);
  StringRef lowerCase = identifier.take_while([](char c) { return !llvm::isUpper(c); });
  return lowerCase.size() > 1 && lowerCase.size() < identifier.size() ? lowerCase : "";
}

struct UselessPrefix {
  llvm::StringLiteral prefix;
  llvm::StringLiteral what;
};

constexpr UselessPrefix uselessMangledPrefixes[] = {
    {"??_G", "deleting destructor"},  {"??_E", "deleting destructor"},
    {"??_C@", "string literal"},      {"??_R", "RTTI record"},
    {"??__E", "dynamic initialiser"}, {"??__F", "dynamic destructor"},
    {"??_9", "virtual call thunk"},   {"?__autoclassinit", "compiler's helper"},
};

constexpr UselessPrefix uselessPlainPrefixes[] = {
    {"__real@", "compiler constant"},    {"__xmm@", "compiler constant"},
    {"__ymm@", "compiler constant"},     {"__zmm@", "compiler constant"},
    {"__mask@", "compiler constant"},    {"__imp_", "import pointer"},
    {".weak.", "compiler's alias"},      {".refptr.", "compiler's alias"},
    {"$ientry_thunk$", "ARM64EC thunk"}, {"$iexit_thunk$", "ARM64EC thunk"},
    {"__t2m@", "managed name"},          {"__m2mep@", "managed name"},
    {"__mep@", "managed name"},          {"__unep@", "managed name"},
};

StringRef byPrefix(StringRef name, ArrayRef<UselessPrefix> prefixes) {
  for (const UselessPrefix &useless : prefixes)
    if (name.starts_with(useless.prefix))
      return useless.what;
  return {};
}

// _TI2?AVerror@@, _CTA2?AVerror@@, _CT??_R0?AVerror@@@8, and for a thrown int, _TI1H.
bool isThrowDescriptor(StringRef identifier) {
  if (identifier.starts_with("_CT??_R"))
    return true;
  if (!identifier.consume_front("_TI") && !identifier.consume_front("_CTA"))
    return false;
  identifier = identifier.ltrim("CVU");
  return !identifier.empty() && llvm::isDigit(identifier.front());
}

StringRef whyMangledIsUseless(StringRef name) {
  if (StringRef what = byPrefix(name, uselessMangledPrefixes); !what.empty())
    return what;
  if (name.contains("?A0x"))
    return "name in an unnamed namespace";
  for (size_t at = name.find("@$$"); at != StringRef::npos; at = name.find("@$$", at + 1))
    if (at > 0 && name[at - 1] == '@' && name.substr(at + 3).find_first_of("FHJ") == 0)
      return "managed name";
  return {};
}

} // namespace

bool isRuntimeShape(const Shape &shape, Linkage linkage) {
  StringRef outermost = shape.name.front();
  if (shape.mangling == Mangling::C)
    return isCRuntimeName(outermost);
  if (outermost.starts_with("operator new") || outermost.starts_with("operator delete"))
    return firstOutsideType(shape).empty() && hasRuntimesParameters(shape);
  if (isRuntimeScope(shape.name))
    return firstOutsideType(shape).empty();
  if (outermost == "terminate" && llvm::join(shape.after, "") != "(void)")
    return false;
  return identifiersOf(shape.name).size() == 1 &&
         (isGlobalCxxRuntimeName(outermost) ||
          (linkage != Linkage::Strong && isMathOverload(shape)));
}

bool isRuntimeName(StringRef name, Machine machine, Linkage linkage) {
  if (isMsvcMangled(name)) {
    // Most names can be cleared without demangling: their outermost scope is not the runtime's, or
    // none of their scopes is.
    if (StringRef outermost = guessFamily(name, machine).value_or("");
        !outermost.empty() && !llvm::is_contained(runtimeScopes, outermost))
      return false;
    auto isNamed = [text = std::string_view(name)](std::string_view scope) {
      return text.find(scope) != std::string_view::npos;
    };
    StringRef afterFirstName = name.substr(name.find('@'));
    bool isGlobal = afterFirstName.starts_with("@@") || afterFirstName.starts_with("@Y") ||
                    name.starts_with("??$");
    if (!isGlobal && llvm::none_of(runtimeScopes, isNamed))
      return false;
  } else if (!isItaniumMangled(name)) {
    return isCRuntimeName(splitCName(name, machine).identifier);
  }
  std::optional<Shape> shape = shapeOfName(name, machine);
  return shape && isRuntimeShape(*shape, linkage);
}

bool isDeletingDestructor(StringRef name) {
  return name.starts_with("??_G") || name.starts_with("??_E");
}

StringRef whyNeverUseful(StringRef name, Machine machine) {
  if (machine == Machine::Arm64EC && (name.contains("$exit_thunk") || name.contains("$hybpatch")))
    return "ARM64EC thunk";
  if (isMsvcMangled(name))
    return whyMangledIsUseless(name);
  if (StringRef what = byPrefix(name, uselessPlainPrefixes); !what.empty())
    return what;
  if (name.contains("_PchSym_"))
    return "precompiled header marker";
  if (isThrowDescriptor(name.drop_front(machine == Machine::X86 && !name.empty())))
    return "throw descriptor";
  return {};
}

std::string familyOf(const Shape &shape) {
  StringRef outermost = shape.name.front();
  if (shape.mangling == Mangling::C)
    return cPrefix(outermost).str();
  if (isRuntimeScope(shape.name) && !firstOutsideType(shape).empty())
    return firstOutsideType(shape).str() + "::";
  return identifiersOf(shape.name).size() == 1 ? "::" : outermost.str() + "::";
}

std::optional<StringRef> guessFamily(StringRef name, Machine machine) {
  if (isItaniumMangled(name)) {
    // _ZN, perhaps K for const, then the outermost name after its length.
    StringRef rest = name.ltrim('_').drop_front();
    size_t length = 0;
    if (!rest.consume_front("N"))
      return "";
    rest.consume_front("K");
    return rest.consumeInteger(10, length) ? std::nullopt : std::optional(rest.take_front(length));
  }
  if (!isMsvcMangled(name))
    return cPrefix(splitCName(name, machine).identifier);

  // The scopes run from the inside out, each ended by an @, and the list by another.
  bool isSpecial = name.starts_with("??");
  StringRef rest = isSpecial ? name.drop_front(2).ltrim('_').substr(1) : name.split('@').second;
  StringRef outermost;
  for (; !rest.empty() && rest.front() != '@'; rest = rest.substr(outermost.size() + 1)) {
    if (rest.front() == '?' || name.starts_with("??$"))
      return std::nullopt;
    rest = rest.drop_while(llvm::isDigit);
    outermost = rest.split('@').first;
    if (outermost.empty())
      return std::nullopt;
  }
  return outermost;
}

bool looksLikeSystemName(const Shape &shape) {
  StringRef name = shape.name.front();
  return shape.mangling == Mangling::C && !name.empty() &&
         (name.front() == '_' || (llvm::isUpper(name.front()) && !name.contains('_')));
}

} // namespace defsmith
