// Walks the grammar of Microsoft's mangling without building anything. It takes all that LLVM's
// demangler takes, and need not refuse the rest: the demangler will.

#include "symbol/expansion.h"

namespace defsmith {
namespace {

/// A back-reference is one digit.
constexpr size_t slotCount = 10;

struct RememberedName {
  StringRef text;
  size_t size = 0;
  /// A plain identifier prints like no other name.
  bool isPlain = false;
  /// The demangler gives no slot to a name that prints like an earlier one.
  bool mayHaveNoSlot = false;
};

// What digits refer to. The arguments of each template start afresh.
struct Memory {
  llvm::SmallVector<RememberedName, slotCount> names;
  llvm::SmallVector<size_t, slotCount> parameters;
};

bool isIdentifier(StringRef text) {
  return llvm::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

class Walker {
public:
  explicit Walker(StringRef text) : rest(text), length(text.size()) {}

  bool isBounded() {
    symbol();
    return !failed;
  }

private:
  // The own name of a symbol, without its scopes.
  struct Leaf {
    StringRef text;
    bool isStructor = false;
    bool isConversion = false;
  };

  size_t position() const { return length - rest.size() + added; }
  bool take(StringRef prefix) { return rest.consume_front(prefix); }
  bool startsWithOneOf(StringRef set) const {
    return !rest.empty() && llvm::is_contained(set, rest.front());
  }
  bool startsWithDigit() const { return !rest.empty() && llvm::isDigit(rest.front()); }
  bool takeOneOf(StringRef set) { return startsWithOneOf(set) && takeAny(); }

  // With nothing left to read, every loop and every recursion ends.
  void stop() {
    failed = true;
    rest = {};
  }

  char takeAny() {
    char c = rest.empty() ? '\0' : rest.front();
    rest = rest.substr(1);
    if (c == '\0')
      stop();
    return c;
  }

  StringRef takeThroughAt() {
    size_t end = rest.find('@');
    if (end == StringRef::npos)
      stop();
    StringRef text = rest.take_front(end);
    rest = rest.substr(end + 1);
    return text;
  }

  void repeat(size_t size) {
    added += size;
    if (added > longestExpansion)
      stop();
  }

  // The demangler prints each template and local scope on the spot, once for every level.
  void notePrinted(size_t start) {
    printed += position() - start;
    if (printed > 16 * longestExpansion)
      stop();
  }

  size_t number() {
    take("?");
    if (startsWithDigit())
      return takeAny() - '0' + 1;
    size_t value = 0;
    for (char c : takeThroughAt())
      value = value * 16 + (c - 'A');
    return value;
  }

  void numbers(size_t count) {
    for (; count > 0 && !failed; --count)
      number();
  }

  void remember(StringRef text, size_t size, bool mayRepeatAny = false) {
    bool isPlain = isIdentifier(text);
    bool mayRepeat = mayRepeatAny;
    for (const RememberedName &name : memory->names) {
      if (name.text == text && !mayRepeatAny)
        return;
      mayRepeat |= !isPlain && !name.isPlain;
    }
    memory->names.push_back({text, size, isPlain, mayRepeat});
  }

  // The largest of the names that could be in the slot.
  void nameReference() {
    size_t slot = takeAny() - '0';
    size_t largest = 0;
    size_t sureSlots = 0;
    for (size_t i = 0; i < memory->names.size() && sureSlots <= slot; ++i) {
      if (i >= slot)
        largest = std::max(largest, memory->names[i].size);
      sureSlots += !memory->names[i].mayHaveNoSlot;
    }
    repeat(largest);
  }

  void simpleName() {
    StringRef text = takeThroughAt();
    remember(text, text.size());
  }

  Leaf templateName(bool isRemembered) {
    StringRef from = rest;
    size_t start = position();
    take("?$");
    Memory inner;
    Memory *outer = std::exchange(memory, &inner);
    Leaf leaf = symbolLeaf();
    while (!failed && !take("@"))
      templateArgument();
    memory = outer;
    if (isRemembered) {
      remember(from.drop_back(rest.size()), position() - start);
      notePrinted(start);
    }
    return leaf;
  }

  void templateArgument() {
    if (take("$S") || take("$$V") || take("$$$V") || take("$$Z"))
      return;
    // The value of an `auto` parameter follows its type, and has no `$`.
    bool isAuto = take("$M");
    if (isAuto)
      type();
    auto takeValue = [&](StringRef code) { return take(code.drop_front(isAuto)); };
    if (take("$$Y")) {
      typeName();
    } else if (take("$$C")) {
      takeAny();
      type();
    } else if (takeValue("$1")) {
      symbolArgument(0);
    } else if (takeValue("$H")) {
      symbolArgument(1);
    } else if (takeValue("$I")) {
      symbolArgument(2);
    } else if (takeValue("$J")) {
      symbolArgument(3);
    } else if (take("$E")) {
      symbol();
    } else if (takeValue("$F")) {
      numbers(2);
    } else if (takeValue("$G")) {
      numbers(3);
    } else if (takeValue("$0")) {
      number();
    } else {
      take("$$B");
      type();
    }
  }

  void symbolArgument(size_t offsets) {
    if (rest.starts_with("?")) {
      size_t start = position();
      // The demangler remembers the symbol's own name, as it did already if that is a simple one.
      if (StringRef leaf = symbol().text; leaf.empty() || leaf.starts_with("?"))
        remember("?", position() - start, /*mayRepeatAny=*/true);
      notePrinted(start);
    }
    numbers(offsets);
  }

  void typeLeaf() {
    if (startsWithDigit())
      nameReference();
    else if (rest.starts_with("?$"))
      templateName(/*isRemembered=*/true);
    else
      simpleName();
  }

  Leaf symbolLeaf() {
    Leaf leaf{rest};
    if (rest.starts_with("?$")) {
      Leaf inner = templateName(/*isRemembered=*/false);
      return {leaf.text, inner.isStructor, inner.isConversion};
    }
    if (take("?__K")) {
      takeThroughAt();
    } else if (take("?__") || take("?_")) {
      takeAny();
    } else if (take("?")) {
      leaf.isStructor = startsWithOneOf("01");
      leaf.isConversion = takeAny() == 'B';
    } else {
      typeLeaf();
    }
    return leaf;
  }

  // `?1?` or `?BA@?`, before the function that a local name is in.
  bool takeLocalScope() {
    if (!rest.starts_with("?"))
      return false;
    StringRef index = rest.drop_front().split('?').first;
    bool isShort = index.size() == 1 && (index == "@" || llvm::isDigit(index.front()));
    bool isLong =
        index.ends_with("@") && index.find_first_not_of("ABCDEFGHIJKLMNOP") == index.size() - 1;
    if (isShort || isLong)
      rest = rest.substr(index.size() + 2);
    return isShort || isLong;
  }

  void scopes(bool firstIsRepeated = false) {
    while (!failed && !take("@")) {
      size_t start = position();
      if (take("?A")) {
        simpleName();
      } else if (takeLocalScope()) {
        symbol();
        notePrinted(start);
      } else {
        typeLeaf();
      }
      if (std::exchange(firstIsRepeated, false) && !failed)
        repeat(position() - start);
    }
  }

  void typeName() {
    typeLeaf();
    scopes();
  }

  void pointerQualifiers() {
    for (StringRef qualifier : {"E", "I", "F"})
      take(qualifier);
  }

  // Returns whether it points to a member.
  bool pointee() {
    if (take("6")) {
      functionType(/*hasThis=*/false);
      return false;
    }
    pointerQualifiers();
    if (take("8")) {
      typeName();
      functionType(/*hasThis=*/true);
      return true;
    }
    if (take("__ptrauth"))
      numbers(3);
    bool isMember = startsWithOneOf("QRST");
    takeAny();
    if (isMember)
      typeName();
    type();
    return isMember;
  }

  void type() {
    if (takeOneOf("TUV") || take("W4")) {
      typeName();
    } else if (takeOneOf("APQRS") || take("$$Q")) {
      pointee();
    } else if (take("Y")) {
      numbers(number());
      if (take("$$C"))
        takeAny();
      type();
    } else if (take("$$A8@@")) {
      functionType(/*hasThis=*/true);
    } else if (take("$$A6")) {
      functionType(/*hasThis=*/false);
    } else if (take("?")) {
      typeLeaf();
      take("@");
    } else if (!take("$$T")) {
      take("_");
      takeAny();
    }
  }

  void resultType() {
    if (take("?"))
      takeAny();
    type();
  }

  void parameters() {
    if (take("X"))
      return;
    while (!failed && !takeOneOf("@Z")) {
      size_t start = position();
      if (!startsWithDigit()) {
        type();
        if (position() - start > 1 && memory->parameters.size() < slotCount)
          memory->parameters.push_back(position() - start);
      } else if (size_t slot = takeAny() - '0'; slot < memory->parameters.size()) {
        repeat(memory->parameters[slot]);
      } else {
        stop();
      }
    }
  }

  void functionType(bool hasThis) {
    if (hasThis) {
      pointerQualifiers();
      takeOneOf("GH");
      takeAny();
    }
    takeAny(); // The calling convention.
    if (!take("@"))
      resultType();
    parameters();
    if (!take("_E") && !take("Z"))
      stop();
  }

  void function() {
    take("$$J0");
    if (take("9"))
      return;
    bool hasThis = !startsWithOneOf("CDKLSTYZ");
    size_t offsets = take("$R") ? 4 : take("$") ? 2 : startsWithOneOf("GHOPWX");
    takeAny();
    numbers(offsets);
    functionType(hasThis);
  }

  void variable() {
    bool isMemberPointer = false;
    if (takeOneOf("APQRS") || take("$$Q")) {
      isMemberPointer = pointee();
      pointerQualifiers();
    } else {
      type();
    }
    takeAny();
    if (isMemberPointer)
      typeName();
  }

  Leaf declaration(bool &isVariable) {
    Leaf leaf = symbolLeaf();
    // A constructor prints its class again, and a conversion its result.
    scopes(leaf.isStructor);
    size_t start = position();
    isVariable = takeOneOf("01234");
    isVariable ? variable() : function();
    if (leaf.isConversion && !failed)
      repeat(position() - start);
    return leaf;
  }

  // Tables, guards, initialisers and the like, after their first `?`.
  bool takeCompilerSymbol() {
    if (take("?_7") || take("?_8") || take("?_S") || take("?_R4")) {
      scopes();
      rest = rest.substr(2);
      while (!rest.empty() && !take("@"))
        typeName();
    } else if (take("?_9")) {
      scopes();
      take("$B");
      number();
      rest = rest.substr(2);
    } else if (take("?_B") || take("?__J")) {
      scopes();
      if ((take("4IA") || take("5")) && !rest.empty())
        number();
    } else if (take("?_R0")) {
      resultType();
      take("@8");
    } else if (take("?_R")) {
      numbers(takeAny() == '1' ? 4 : 0);
      scopes();
      take("8");
    } else if (take("?__E") || take("?__F")) {
      bool isMember = take("?");
      bool isVariable = false;
      declaration(isVariable);
      if (isVariable) {
        rest = rest.substr(isMember ? 2 : 1);
        function();
      }
    } else {
      return false;
    }
    return true;
  }

  Leaf symbol() {
    if (take("??@")) {
      takeThroughAt();
      take("??_R4@");
    } else if (take("??_C@_")) {
      takeAny();
      number();
      takeThroughAt();
      takeThroughAt();
    } else if (!take("?")) {
      stop();
    } else if (!takeCompilerSymbol()) {
      bool isVariable = false;
      return declaration(isVariable);
    }
    return {};
  }

  StringRef rest;
  size_t length;
  size_t added = 0;
  size_t printed = 0;
  bool failed = false;
  Memory outermost;
  Memory *memory = &outermost;
};

} // namespace

bool isMsvcExpansionBounded(StringRef text) {
  // Only a digit or a conversion's `B` repeats anything, and at most doubles what is there.
  size_t doublings = 0;
  for (char c : text)
    doublings += (c >= '0' && c <= '9') || c == 'B';
  if (doublings < 20 && text.size() << doublings <= longestExpansion)
    return true;
  return Walker(text).isBounded();
}

} // namespace defsmith
