// A message's sentence as words, told apart by their shape alone.

#pragma once

#include "linklog/message.h"

namespace defsmith::linklog {

struct Word {
  enum class Kind {
    /// `"demangled" (mangled)`, or whichever half survives.
    CxxSymbol,
    /// A C name: quoted, or spelled as no language spells a word.
    CName,
    /// ASCII letters: a C name or a word of the sentence.
    Plain,
    /// Cannot be a name.
    Other,
  };
  Kind kind = Kind::Other;
  /// For a C++ symbol, the mangled name.
  StringRef spelling;
  StringRef demangled;
  /// It may belong to the next column.
  bool mayBeProject = false;

  bool isSymbol() const { return kind == Kind::CxxSymbol || kind == Kind::CName; }
  bool mayBeSymbol() const { return kind != Kind::Other; }
};

struct Sentence {
  /// The first few dozen.
  std::vector<Word> words;
  /// If it is not in Latin script, every ASCII word in it is a name.
  bool isLatin = true;
};

Sentence splitSentence(const Message &message);

bool isNameCharacter(char c);

/// Whether a text that is known to be one whole symbol is a C name, which may be in any script.
bool isWholeCName(StringRef text);

} // namespace defsmith::linklog
