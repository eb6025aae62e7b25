// Conditions, with a third answer for what cannot be evaluated. `false and unknown` is still false,
// which settles most of those that have an unknown part.

#include "msbuild/expression.h"

#include <llvm/Support/VersionTuple.h>

namespace defsmith {
namespace {

constexpr unsigned deepestCondition = 32;

std::optional<bool> asBoolean(const Value &value) {
  if (value.is("true") || value.is("on") || value.is("yes"))
    return true;
  if (value.is("false") || value.is("off") || value.is("no"))
    return false;
  return std::nullopt;
}

// Nothing if the two cannot be ordered.
std::optional<std::partial_ordering> compareNumbers(const Value &left, const Value &right) {
  double first = 0;
  double second = 0;
  if (!left.plain().empty() && !right.plain().empty() && llvm::to_float(left.plain(), first) &&
      llvm::to_float(right.plain(), second))
    return first <=> second;
  llvm::VersionTuple versions[2];
  if (versions[0].tryParse(left.plain()) || versions[1].tryParse(right.plain()))
    return std::nullopt;
  return int{versions[0] > versions[1]} <=> int{versions[0] < versions[1]};
}

bool areEqual(const Value &left, const Value &right) {
  return left.is(right.plain()) ||
         compareNumbers(left, right) == std::partial_ordering::equivalent ||
         (asBoolean(left) && asBoolean(left) == asBoolean(right));
}

class ConditionParser {
public:
  ConditionParser(StringRef text, const Scope &scope) : whole(text), rest(text), scope(scope) {}

  Truth parse() {
    Truth truth = parseChain("or");
    return isMalformed || !rest.trim().empty() ? unknown() : truth;
  }

private:
  Truth unknown() const { return {false, {{Doubt::Kind::Expression, whole.str(), scope.place}}}; }

  static Truth dependingOn(bool holds, ArrayRef<Value> values) {
    Truth truth;
    for (const Value &value : values)
      addOpenDoubts(truth.doubts, value.doubts);
    truth.holds = holds && truth.doubts.empty();
    return truth;
  }

  bool consume(StringRef token) {
    rest = rest.ltrim();
    bool runsOn = llvm::isAlpha(token.back()) && rest.size() > token.size() &&
                  llvm::isAlnum(rest[token.size()]);
    return !runsOn && rest.consume_front_insensitive(token);
  }

  // `joiner` is "or" or "and". One part that is known to be true, or false, decides the whole.
  Truth parseChain(StringRef joiner) {
    bool deciding = joiner == "or";
    Truth all{!deciding};
    bool isDecided = false;
    do {
      Truth part = deciding ? parseChain("and") : parseFactor();
      isDecided |= part.doubts.empty() && part.holds == deciding;
      all.doubts.merge(part.doubts);
    } while (consume(joiner));
    all.holds &= all.doubts.empty();
    return isDecided ? Truth{deciding} : all;
  }

  Truth parseFactor() {
    isMalformed |= ++depth > deepestCondition;
    Truth truth;
    if (isMalformed) {
      rest = "";
    } else if (consume("!")) {
      truth = parseFactor();
      truth.holds = !truth.holds && truth.doubts.empty();
    } else if (consume("(")) {
      truth = parseChain("or");
      isMalformed |= !consume(")");
    } else if (consume("exists")) {
      Value path = parseArgument();
      truth = dependingOn(!path.plain().empty() &&
                              pathExists(resolveProjectPath(scope.projectFolder, path.plain())),
                          path);
    } else if (consume("hastrailingslash")) {
      Value path = parseArgument();
      truth =
          dependingOn(!path.plain().empty() && withFinalSlash(path.plain()) == path.plain(), path);
    } else {
      truth = parseComparison();
    }
    --depth;
    return truth;
  }

  Value parseArgument() {
    isMalformed |= !consume("(");
    Value value = parseOperand();
    isMalformed |= !consume(")");
    return value;
  }

  Truth parseComparison() {
    Value left = parseOperand();
    for (StringRef sign : {"==", "!=", "<=", ">=", "<", ">"}) {
      if (!consume(sign))
        continue;
      Value right = parseOperand();
      if (sign == "==" || sign == "!=")
        return dependingOn(areEqual(left, right) == (sign == "=="), {left, right});
      std::optional<std::partial_ordering> order = compareNumbers(left, right);
      bool holds = order && (std::is_eq(*order) ? sign.ends_with("=")
                                                : std::is_lt(*order) == sign.starts_with("<"));
      Truth truth = dependingOn(holds, {left, right});
      return order || !truth.doubts.empty() ? truth : unknown();
    }
    Truth truth = dependingOn(asBoolean(left).value_or(false), left);
    return asBoolean(left) || !truth.doubts.empty() ? truth : unknown();
  }

  // In quotes, or else one word. Either may hold `$(...)`, which may hold quotes of its own.
  Value parseOperand() {
    bool isQuoted = consume("'");
    size_t size = 0;
    while (size < rest.size()) {
      size_t end = endOfReference(rest, size);
      if (end == StringRef::npos &&
          (isQuoted ? rest[size] == '\'' : StringRef(" \t\r\n()<>=!").contains(rest[size])))
        break;
      size = end == StringRef::npos ? size + 1 : end;
    }
    Value value = expand(rest.take_front(size), scope);
    rest = rest.drop_front(size);
    isMalformed |= isQuoted ? !rest.consume_front("'") : size == 0;
    // An item's own path is not filled in until its metadata is read.
    if (StringRef(value.text).contains("%("))
      value.doubts.merge(unknown().doubts);
    return value;
  }

  StringRef whole;
  StringRef rest;
  const Scope &scope;
  unsigned depth = 0;
  bool isMalformed = false;
};

} // namespace

Truth evaluateCondition(StringRef condition, const Scope &scope) {
  return condition.trim().empty() ? Truth{true} : ConditionParser(condition.trim(), scope).parse();
}

} // namespace defsmith
