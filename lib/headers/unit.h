// One run of Clang over some headers, and what it leaves behind once the syntax tree is gone.

#pragma once

#include "headers/flags.h"
#include "headers/header_set.h"
#include "headers/patch.h"

namespace defsmith::headers {

/// A word as written in a file.
struct Word {
  std::string text;
  size_t offset = 0;
};

/// Where the macro would go.
struct Site {
  SourceLine place;
  size_t offset = 0;
  /// Zero if the macro does not go in front of a name.
  size_t nameOffset = 0;
  /// For a member of an `extern template class`, which starts at `offset`: the declaration to add
  /// before that, without `extern template` and the macro.
  std::string member;
  /// The words among which the macro would be, if the declaration had it.
  std::vector<Word> specifiers;
  /// The other names that it declares, as `b` in `extern int a, b;`. A mark reaches those too.
  std::vector<std::string> otherNames;
  /// This declaration itself is dllexport or dllimport.
  bool hasAttribute = false;
  /// Marked if the macro can go here; else why not.
  PatchOutcome outcome = PatchOutcome::Marked;
  std::string advice;
};

/// The class of a member.
struct Owner {
  std::string name;
  Site site;
  /// The words before `class` or `struct`, where a macro has no effect.
  std::vector<Word> misplaced;
  /// The specifiers of all its members, which must lose the macro if the class gains it.
  std::vector<Word> memberSpecifiers;
};

/// One declaration. A symbol that is declared twice has two.
struct Declaration {
  /// Its `declarations` is empty. For a pattern, `name` only tells one from another.
  HeaderSymbol symbol;
  Site site;
  bool isFriend = false;
  /// After its last declaration, it is dllimport.
  bool isImported = false;
  /// A vftable or an implicit member: it has no declaration but its class's.
  bool needsClassMark = false;
  /// The site is a template's, so a mark there reaches every instance.
  bool isOnTemplate = false;
  std::shared_ptr<const Owner> owner;
  /// For a template, whose instances the headers may never mention.
  std::optional<HeaderTemplate> pattern;
};

struct Inclusion {
  std::string file;
  size_t offset = 0;
  /// With its quotes or angle brackets.
  std::string spelling;
  /// Found through an include folder, so the same spelling works from any file.
  bool isPortable = false;
};

struct ParseError {
  /// Empty for an error in the command line.
  std::string file;
  std::string message;
  /// With file, line and column.
  std::string text;
  /// An #include names a file that is not there.
  bool isMissingFile = false;
  /// The header of the request that was being read, if any.
  const Header *header = nullptr;
};

struct UnitRequest {
  ParseCommand command;
  /// A source file to read before the headers, as far as its errors allow; empty for none.
  std::string source;
  HeaderList headers;
  /// Files to read after the headers, for the macros that they define.
  std::vector<std::string> macroFiles;
  /// Where to look for an include that is nowhere else, besides the set's folders.
  std::set<std::string> lastFolders;
  /// Finds only what is included and defined.
  bool onlyPreprocesses = false;
  /// Only declarations that are named by one of these, as WantedName::word is. An empty word
  /// stands for all.
  llvm::StringSet<> words;
  /// Reads what the headers given declare and what their inline code uses, and nothing else.
  bool readsDemand = false;
  bool findsClassNeeds = false;
  bool skipsBodies = false;
  /// Text to read instead of a file's own.
  std::map<std::string, std::string> replacements;
  /// Macros that expand to `forcedAttribute`, however the headers define them.
  std::vector<std::string> forcedMacros;
  std::string forcedAttribute;
};

struct Unit {
  ParseCommand command;
  std::string source;
  HeaderList headers;
  std::vector<Declaration> declarations;
  /// These two come only with the demand. The second has each name that is declared and not defined
  /// in a file that is neither given nor the system's, and that file.
  std::vector<UnmangledDeclaration> unmangled;
  std::map<std::string, std::string> declaredElsewhere;
  /// Each dllexport class, with a name that its inline members need and that is not defined here.
  std::set<std::pair<std::string, std::string>> classNeeds;
  std::vector<ParseError> errors;
  /// For each file that was read, what it includes.
  std::map<std::string, std::vector<Inclusion>> inclusions;
  /// For each header given, what the preprocessor skipped.
  std::map<std::string, std::set<Span>> skipped;
  std::set<std::string> systemFiles;
  std::vector<std::string> includeFolders;
  /// Macros without parameters that the command line defines.
  std::set<std::string> commandLineMacros;
  /// Macros that expand to "dllexport" or "dllimport" after the last header, and to which.
  std::map<std::string, std::string> dllMacros;
};

Unit parseUnit(const HeaderSet &set, const UnitRequest &request);

/// `starts`, and every file that one of them includes, directly or not.
std::set<std::string> filesReachedFrom(const Unit &unit, std::vector<std::string> starts);

} // namespace defsmith::headers
