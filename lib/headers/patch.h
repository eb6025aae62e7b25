// Putting the export macro on declarations. Planning reads and checks; it writes nothing.

#pragma once

#include "headers/index.h"

namespace defsmith {

enum class PatchOutcome {
  Marked,
  AlreadyMarked,
  /// The headers define it, and inline code is left alone.
  Inline,
  /// Declared in a file that was not given.
  OutsideHeaders,
  DeclaredByMacro,
  ThreadLocal,
  /// Declared, but there is no safe place for the macro.
  Unsupported,
  /// A declaration has its qualified name, and another mangled name.
  MangledDifferently,
  NotDeclared,
  /// Its author gave it a macro for hidden visibility.
  Hidden,
};

/// A way in which the marks may fall short, though they compile.
struct PatchDoubt {
  SourceLine place;
  std::string message;
  std::string advice;
  bool isCertain = false;
};

struct PatchedSymbol {
  std::string name;
  PatchOutcome outcome = PatchOutcome::NotDeclared;
  /// No file if it is not declared.
  SourceLine place;
  /// Why it was not marked and what to do instead; or what is unusual about the mark.
  std::string advice;
  /// The mark is, or would be, on a template that the symbol is an instance of.
  bool isOnTemplate = false;

  bool hasMark() const { return outcome <= PatchOutcome::AlreadyMarked; }
};

struct PatchedFile {
  std::string path;
  /// The file's bytes, in its own encoding.
  std::string before;
  std::string after;
  std::string macro;
  /// How many declarations gain the macro.
  size_t marks = 0;
  /// For a generated header, the cure that outlasts the next build. Otherwise empty.
  std::string lastingCure;
  /// It is an export header that defsmith adds.
  bool isNew = false;
};

struct HeaderPatch {
  /// One for each name, sorted.
  std::vector<PatchedSymbol> symbols;
  /// Sorted by path.
  std::vector<PatchedFile> files;
  /// Errors that only the patched text has. With any, the patch must not be applied.
  std::vector<std::string> newErrors;
  std::vector<PatchDoubt> doubts;
  /// What the user should know about the patch as a whole.
  std::vector<std::string> notes;

  const PatchedSymbol *find(StringRef name) const {
    auto found = std::ranges::lower_bound(symbols, name, std::less(), &PatchedSymbol::name);
    return found != symbols.end() && found->name == name ? &*found : nullptr;
  }
  bool canBeApplied() const { return newErrors.empty() && !files.empty(); }
};

/// A source file that a mark could break.
struct UsingSource {
  std::string path;
  /// The wanted names that its object uses or defines.
  std::set<std::string> names;
  /// It is the library's, and defines them. Otherwise it is a consumer's.
  bool isDefiner = false;
};

/// What the objects show, where there are any.
struct PatchContext {
  std::vector<UsingSource> sources;
  /// The wanted names that the library exports already.
  std::set<std::string> exported;
  /// All that the library's objects define or need. Absent if it is not known.
  std::optional<llvm::StringSet<>> libraryNames;
};

/// Plans the edits that export `names`, and checks them by parsing the edited headers, and the
/// sources of the context and of the compilation database that use what is marked.
Expected<HeaderPatch> planPatch(const ParsedHeaders &parsed, ArrayRef<std::string> names,
                                const PatchContext &context = {});

struct PatchDiff {
  std::string text;
  /// Where `git apply` takes it: the current folder, if every file is below that.
  std::string folder;
};

PatchDiff diffOf(const HeaderPatch &patch);

/// Writes every file or none. Refuses a patch with new errors, or a file that has since changed.
Error applyPatch(const HeaderPatch &patch);

} // namespace defsmith
