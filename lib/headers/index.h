// What headers declare, by mangled name. Names are spelled as in an object, without `__imp_`.
// Files are absolute, with links followed.

#pragma once

#include "headers/options.h"
#include "support/path.h"

namespace defsmith {

/// Why a consumer that includes the headers might need a symbol from the library.
enum class HeaderNeed {
  /// It cannot: the headers define it, or it is private and never called.
  None,
  /// Only if the library defines it: it is pure virtual, or private and open to template code.
  IfDefined,
  /// Inline code uses it, though it is private or declared outside the headers given.
  InlineCode,
  /// The headers declare it and do not define it. That includes `extern template`.
  Declared,
};

struct HeaderSymbol {
  std::string name;
  bool isData = false;
  bool isThreadLocal = false;
  /// It, or its class, carries dllexport or dllimport under the flags given.
  bool isMarked = false;
  /// The headers hold its definition, so each consumer makes its own copy.
  bool isInline = false;
  /// An instance of a template, or a member of one.
  bool isTemplateInstance = false;
  /// From findDeclarations: a header given declares it, and not only a file that they include.
  bool isInGivenHeader = false;
  /// Only readHeaderDemand sets this.
  HeaderNeed need = HeaderNeed::None;
  /// Never empty. Those in the headers given come first, and friend declarations last.
  std::vector<SourceLine> declarations;
};

/// A declaration with a wanted symbol's qualified name that Clang mangles differently.
struct Lookalike {
  /// Empty for one of several templates that the symbol could be an instance of.
  std::string name;
  SourceLine place;
};

/// A function or variable template, or a member of a class template.
struct HeaderTemplate {
  /// Namespaces and classes, outermost first.
  std::vector<std::string> scopes;
  std::string leaf;
  std::optional<size_t> parameterCount;
  /// For a plain function that a class template befriends, one for each instance: that class.
  std::string friendOf;
  bool isMarked = false;
  SourceLine place;
};

struct ParseFailure {
  std::string header;
  /// Clang's first error, with its place.
  std::string error;
};

struct UnmangledDeclaration {
  std::string qualifiedName;
  SourceLine place;

  auto operator<=>(const UnmangledDeclaration &) const = default;
};

/// What a compilation database has that the headers were read without.
struct UnappliedFlags {
  std::string database;
  std::set<std::string> unknown;
  /// A folder of its commands that cannot be one of this system, such as C:/build on Linux.
  std::string foreignFolder;
};

/// Which headers to parse, and what to keep of them.
struct HeaderQuery {
  /// The headers that can declare these are parsed.
  std::vector<std::string> names;
  /// These are found if those headers declare them, but no header is parsed for their sake.
  std::vector<std::string> otherNames;
  /// Parse every header, with the bodies of its functions, as readHeaderDemand needs.
  bool readsDemand = false;
  /// Headers of the library's, for which an umbrella stands wherever they lie.
  std::set<std::string> ownFiles;
};

namespace headers {
struct Survey;
} // namespace headers

/// What Clang has read. A run parses once, and asks this all its questions.
struct ParsedHeaders {
  std::shared_ptr<const headers::Survey> survey;
  std::vector<ParseFailure> failures;
  size_t headersGiven = 0;
  size_t headersParsed = 0;
  UnappliedFlags unapplied;
  /// None of the headers given has declarations of its own.
  bool hasOnlyUmbrellas = false;
  /// These two come only with the demand. The second has each name that is declared and not defined
  /// in an included header that is neither given nor the system's, and that header.
  std::set<UnmangledDeclaration> unmangled;
  std::map<std::string, std::string> declaredElsewhere;
};

Expected<ParsedHeaders> parseHeaders(const HeaderOptions &options, const HeaderQuery &query);

struct HeaderIndex {
  /// Sorted by name.
  std::vector<HeaderSymbol> symbols;
  /// For each wanted name that was not found but has some.
  std::map<std::string, std::vector<Lookalike>> lookalikes;
  /// From readHeaderDemand: those that the headers declare and do not define. Consumers can need
  /// any instance, and only the library shows which exist.
  std::vector<HeaderTemplate> declaredTemplates;

  const HeaderSymbol *find(StringRef name) const {
    auto found = llvm::partition_point(
        symbols, [&](const HeaderSymbol &symbol) { return StringRef(symbol.name) < name; });
    return found != symbols.end() && found->name == name ? &*found : nullptr;
  }
};

HeaderIndex findDeclarations(const ParsedHeaders &parsed, ArrayRef<std::string> names);

/// Every function and variable with external linkage that the headers declare or that their inline
/// code uses. The demand is those whose `need` is not None.
HeaderIndex readHeaderDemand(const ParsedHeaders &parsed);

/// Gives the template that a mangled name is an instance of, or null. It is quick to turn other
/// names away, may run on several threads, and refers to `templates`.
using TemplateFinder = std::function<const HeaderTemplate *(StringRef name)>;
TemplateFinder templateFinder(ArrayRef<HeaderTemplate> templates);

} // namespace defsmith
