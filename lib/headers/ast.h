// What the files that read Clang's syntax tree share.

#pragma once

#include "headers/tokens.h"
#include "headers/unit.h"

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/SetVector.h>

namespace clang {
class ASTContext;
class CXXRecordDecl;
class Decl;
class DeclaratorDecl;
class SourceManager;
} // namespace clang

namespace defsmith::headers {

/// Paths and tokens of the files of one parse, each worked out once.
class SourceFiles {
public:
  SourceFiles(const clang::SourceManager &manager, const HeaderSet &set)
      : manager(manager), set(set) {}

  /// Absolute, with links followed. Empty for text that is in no file.
  const std::string &pathOf(clang::FileID file);
  const std::string &pathOf(StringRef nameInClang);
  SourceLine lineOf(clang::SourceLocation location);
  bool isGiven(clang::SourceLocation location);
  ArrayRef<Token> tokensOf(clang::FileID file);

  const clang::SourceManager &manager;

private:
  const HeaderSet &set;
  llvm::StringMap<std::string> paths;
  std::map<clang::FileID, std::vector<Token>> tokens;
};

struct Tree {
  clang::ASTContext &context;
  SourceFiles &files;
  /// The words in template bodies that Clang, like cl.exe, has put off parsing.
  llvm::StringSet<> unparsedWords;
  /// The last token of each use of a macro that ends a declaration, and so may need no `;`.
  std::set<clang::SourceLocation> macroEnds;
};

/// What inline code needs.
struct InlineUses {
  /// Canonical declarations of functions and variables.
  llvm::SetVector<const clang::DeclaratorDecl *> declarations;
  /// Names that templates use, whose meaning depends on their arguments.
  llvm::StringSet<> dependentNames;
};

void collectDeclarations(Tree &tree, const UnitRequest &request, Unit &unit);

/// Follows the code of `roots`, and of each inline function that they reach.
InlineUses findInlineUses(ArrayRef<const clang::Decl *> roots);

/// Whether a consumer can make its own copy from what the headers hold.
bool isDefinedInHeaders(const clang::DeclaratorDecl &declaration);

bool isExternTemplate(const clang::DeclaratorDecl &declaration);

/// The template's own declaration that an instance was made from, or null.
const clang::DeclaratorDecl *patternOf(const clang::DeclaratorDecl &declaration);

Site siteOf(Tree &tree, const clang::DeclaratorDecl &declaration);
Site siteOfExternTemplate(Tree &tree, const clang::DeclaratorDecl &declaration);
Owner ownerOf(Tree &tree, const clang::CXXRecordDecl &record);

} // namespace defsmith::headers
