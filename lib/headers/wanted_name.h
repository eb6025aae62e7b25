// A mangled name, taken apart into the words that its declaration must spell.

#pragma once

#include "headers/index.h"

namespace defsmith::headers {

struct WantedName {
  std::string mangled;
  /// Namespaces and classes, outermost first, without template arguments.
  std::vector<std::string> scopes;
  /// An identifier; "operator" for any operator; the class's name for a constructor, a destructor
  /// or a vftable. Empty for a name that does not demangle, such as a hashed one.
  std::string word;
  /// For an operator, the classes among its parameters.
  std::vector<std::string> operandClasses;
  bool isTemplateInstance = false;
  std::optional<size_t> parameterCount;
  /// The last part of the qualified name, as written: "~Box<int>", "operator==".
  std::string leaf;
};

WantedName takeApart(StringRef mangled, Machine machine);

/// Judged by the name and the number of parameters alone.
bool isInstanceOf(const WantedName &name, const HeaderTemplate &pattern);

} // namespace defsmith::headers
