#include "msbuild/expression.h"

#include "msbuild/functions.h"
#include "support/limits.h"
#include "support/text.h"

#include <llvm/Support/Process.h>

namespace defsmith {
namespace {

constexpr unsigned deepestExpression = 32;

bool isNameCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '-'; }

bool isSetByVisualStudio(StringRef name) {
  static const llvm::DenseSet<StringRef> patterns = wordsOf(
      "msbuild*version msbuild*path* visualstudioversion defaultplatformtoolset devenvdir "
      "vs*installdir "
      "vsinstallroot vc*installdir* vctargetspath* vctoolsversion vc_* windowssdk* universalcrt* "
      "ucrt* netfx* framework*dir");
  return llvm::any_of(patterns, [lowered = name.lower()](StringRef pattern) {
    return matchesWildcard(pattern, lowered);
  });
}

bool isOfItemPath(StringRef name) {
  static const llvm::DenseSet<StringRef> names =
      wordsOf("identity filename extension relativedir fullpath");
  return names.contains(name.lower());
}

// The offset just after the `)` that closes the `(` at `open`; npos if there is none.
size_t endOfBrackets(StringRef text, size_t open) {
  size_t depth = 0;
  for (size_t i = open; i < text.size(); ++i) {
    depth += text[i] == '(';
    if (text[i] == ')' && --depth == 0)
      return i + 1;
  }
  return StringRef::npos;
}

class Expander {
public:
  explicit Expander(const Scope &scope) : scope(scope) {}

  Value expand(StringRef text) {
    Value value;
    while (!text.empty()) {
      size_t end = endOfReference(text, 0);
      if (end == StringRef::npos) {
        end = std::min(text.find_first_of("$%@", 1), text.size());
        value.text += text.take_front(end);
      } else {
        value.append(reference(text.take_front(end)));
      }
      // A property that doubles itself a few times over would fill the memory.
      if (value.text.size() > limits::lineBytes)
        return unevaluated(text.take_front(end));
      text = text.drop_front(end);
    }
    return value;
  }

private:
  Value unevaluated(StringRef text, Doubt::Kind kind = Doubt::Kind::Expression) const {
    return {text.str(), {{kind, text.str(), scope.place}}};
  }

  Value reference(StringRef whole) {
    StringRef inner = whole.drop_front(2).drop_back().trim();
    if (whole[0] == '%')
      return metadata(whole, inner.contains('.') ? inner.split('.').second : inner);
    if (whole[0] == '@' || depth == deepestExpression)
      return unevaluated(whole);
    ++depth;
    std::optional<Value> value = propertyOrCall(inner);
    --depth;
    return value ? *value : unevaluated(whole);
  }

  Value metadata(StringRef whole, StringRef name) const {
    if (!scope.metadata || isOfItemPath(name))
      return {whole.str()};
    if (llvm::is_contained({"rootdir", "directory", "recursivedir"}, name.lower()))
      return unevaluated(whole);
    return scope.metadata->get(name);
  }

  Value property(StringRef name) const {
    if (const Value *value = scope.properties.find(name))
      return *value;
    if (std::optional<std::string> variable = llvm::sys::Process::GetEnv(name))
      return {escapeForMsBuild(*variable)};
    if (isSetByVisualStudio(name))
      return unevaluated(fmt::format("$({})", name), Doubt::Kind::Installation);
    return {"", {{Doubt::Kind::Unset, name.str(), scope.place}}};
  }

  // Takes `(a, 'b')` from the front of `text`, if it starts with that.
  std::vector<std::string> takeArguments(StringRef &text, Doubts &doubts) {
    size_t end = text.starts_with("(") ? endOfBrackets(text, 0) : StringRef::npos;
    if (end == StringRef::npos)
      return {};
    StringRef rest = text.slice(1, end - 1).trim();
    text = text.drop_front(end);
    std::vector<std::string> arguments;
    while (!rest.empty()) {
      size_t size = 0;
      for (char quote = 0; size < rest.size() && (quote || rest[size] != ','); ++size) {
        if (rest[size] == '(' && endOfBrackets(rest, size) != StringRef::npos)
          size = endOfBrackets(rest, size) - 1;
        else if (quote ? rest[size] == quote : StringRef("'\"`").contains(rest[size]))
          quote = quote ? '\0' : rest[size];
      }
      StringRef argument = rest.take_front(size).trim();
      if (argument.size() >= 2 && StringRef("'\"`").contains(argument[0]))
        argument = argument.drop_front().drop_back();
      Value value = expand(argument);
      arguments.push_back(unescapeForMsBuild(value.text));
      doubts.merge(value.doubts);
      rest = rest.substr(size + 1).ltrim();
    }
    return arguments;
  }

  // `Name`, or `[Type]::Function(...)`, and then any number of `.Method(...)`.
  std::optional<Value> propertyOrCall(StringRef text) {
    auto takeName = [&] {
      StringRef name = text.take_while(isNameCharacter);
      text = text.drop_front(name.size()).ltrim();
      return name;
    };
    Value value;
    auto take = [&](const std::optional<std::string> &result) {
      value.text = escapeForMsBuild(result.value_or(""));
      return result.has_value();
    };
    if (text.consume_front("[")) {
      StringRef type = text.split("]::").first;
      text = text.split("]::").second;
      std::string function = fmt::format("{}::{}", type, takeName());
      if (!take(callFunction(function, takeArguments(text, value.doubts), scope)))
        return std::nullopt;
    } else {
      value = property(takeName());
    }
    while (text.consume_front(".")) {
      StringRef method = takeName();
      std::vector<std::string> arguments = takeArguments(text, value.doubts);
      if (!take(callMethod(unescapeForMsBuild(value.text), method, arguments)))
        return std::nullopt;
    }
    return text.trim().empty() ? std::optional(value) : std::nullopt;
  }

  const Scope &scope;
  unsigned depth = 0;
};

} // namespace

size_t endOfReference(StringRef text, size_t start) {
  return StringRef("$%@").contains(text[start]) && text.substr(start + 1).starts_with("(")
             ? endOfBrackets(text, start + 1)
             : StringRef::npos;
}

Value expand(StringRef text, const Scope &scope) { return Expander(scope).expand(text); }

} // namespace defsmith
