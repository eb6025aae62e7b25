// One needed symbol, the evidence on it, and the verdict that follows from that evidence.

#pragma once

#include "headers/index.h"
#include "linklog/link_log.h"
#include "model/message.h"
#include "symbol/twins.h"

namespace defsmith {

struct NeededSymbol {
  /// Empty if a log gave only demangled text, and no name of the library fits it.
  std::string name;
  std::string loggedText;
  /// Sorted.
  std::vector<Reference> references;
  /// The DLL from which a linked consumer imports it.
  std::string importedFrom;
  /// In a whole build: the outputs whose links fail for want of it.
  std::vector<std::string> links;
  /// The name that /ALTERNATENAME would let stand in for it.
  std::string alternate;
  /// A source line that refers to it, if debug information shows one.
  std::optional<SourceLine> usedAt;
  SymbolClues clues;
  /// Where it is declared, if the headers stand for the consumers.
  std::optional<SourceLine> headerLine;
  /// A program that includes the headers could need it, whether or not a consumer does.
  bool isNeededByHeader = false;
  /// The headers stand for the consumers, and declare it without defining it.
  bool isPromisedByHeader = false;
  /// It is one that `why` was asked about, and perhaps nothing needs it.
  bool isAskedAbout = false;
  bool isFromLog = false;
  /// The log's spelling was damaged, and exactly one name of the library fits it.
  bool isRecovered = false;
  /// The log's spelling was damaged past repair.
  bool isDamaged = false;
  /// Its name is in an opaque object, which may only declare it.
  bool isInferred = false;
  /// A consumer is seen to call it. Looked up only where the definition's kind is unknown.
  bool isCalled = false;
  /// It is needed through `__imp_`, and nothing else makes the link take a definition of it.
  bool needsImport = false;
  /// It is where a program or a DLL starts.
  bool isEntryPoint = false;

  bool hasDirectReference() const {
    return llvm::any_of(references, std::mem_fn(&Reference::isDirect));
  }
  /// An object, a linked program or a log needs it, and not only a header.
  bool isNeededByConsumer() const { return !references.empty() && !references.front().isHeader; }
};

/// Adds the references and the links of another need for the same name.
void mergeNeeds(NeededSymbol &need, const NeededSymbol &other);

/// The declaration, for a person to read.
std::string demangledText(const NeededSymbol &need);
/// The qualified name.
std::string shortName(const NeededSymbol &need, Machine machine);
std::optional<Shape> shapeOf(const NeededSymbol &need, Machine machine);

struct SymbolDefinition {
  std::string name;
  ObjectRef object;
  SymbolKind kind = SymbolKind::Unknown;
  Linkage linkage = Linkage::Strong;
  bool isWeakExternal = false;
  /// It is in an opaque object, so its kind comes from the mangling.
  bool isOpaque = false;
};

struct Twin {
  SymbolDefinition definition;
  Likeness likeness;
};

/// Which of a DLL's files export a symbol today.
struct ExportState {
  bool inImportLibrary = false;
  bool inImage = false;
  bool inList = false;
  /// A list that this run does not edit, such as a generated one, tags it DATA.
  bool isDataInOtherList = false;
  /// By dllexport or /EXPORT.
  bool inDirective = false;
  /// The entry stands for a symbol of another name, or forwards to another DLL.
  bool isAlias = false;
  SymbolKind kind = SymbolKind::Unknown;
  /// As the import library has it, which is what a consumer's link goes by.
  SymbolKind importKind = SymbolKind::Unknown;
  /// The most telling file that has it: the DLL, else the import library, else a list or an object.
  std::string file;
};

/// Whose a symbol is, going by the library's headers alone.
enum class HeaderOwner { Unknown, Library, OtherLibrary };

struct Evidence {
  ExportState exported;
  /// In the DLL's link.
  std::optional<SymbolDefinition> definition;
  /// Another object of the link that defines it too: as data where `definition` is code, or the
  /// other way round.
  std::optional<ObjectRef> conflict;
  /// In a file that is built but not linked, and the build's label for that file, if it has one.
  std::optional<SymbolDefinition> outside;
  std::string outsideLabel;
  /// Where that label would go, as a phrase.
  std::optional<Message> placeForLabel;
  /// In the link, with internal linkage.
  std::optional<SymbolDefinition> internal;
  /// Another library on the link line that has it.
  std::string otherLibrary;
  /// In a static library on the link line, where `__imp_` cannot reach it.
  std::optional<ObjectRef> staticMember;
  /// The DLL that has `definition`, or `outside` where that is a sibling's.
  std::string module;
  /// A library of the build that offers it and is not on the link line, and how to put it there.
  std::string provider;
  std::optional<Message> howToLink;
  /// Several DLLs that define it, with nothing to choose between them.
  std::vector<std::string> rivalDlls;
  /// The link's libraries that were not found, and that could have it.
  std::vector<std::string> unreadLibraries;
  /// A loose opaque object of the library that holds the name, and so may define it.
  std::string opaqueObject;
  /// The closest first.
  std::vector<Twin> twins;
  /// They are in a library whose sources the user may not have.
  bool twinsArePrebuilt = false;
  /// For an entry without decoration: the functions of that name within namespaces.
  std::vector<SymbolDefinition> inNamespaces;
  bool isRuntime = false;
  /// Its namespace or C prefix, if the library defines other names in that.
  std::string ownedFamily;

  /// The rest comes from the headers, and is set only if they were searched for it.
  bool wasSoughtInHeaders = false;
  std::optional<SourceLine> declaration;
  std::vector<Lookalike> lookalikes;
  HeaderOwner headerOwner = HeaderOwner::Unknown;
};

/// In the order of a report.
enum class Verdict {
  WrongRuntime,
  EntryPoint,
  Mismatch,
  NeedsDllimport,
  NotLinked,
  NotOnLinkLine,
  OtherDll,
  Ambiguous,
  StaticImport,
  NeedlessImport,
  NotInstantiated,
  NotExportable,
  NotOffered,
  Undefined,
  Unverified,
  Foreign,
  Exported,
  AddExport,
};

inline constexpr size_t verdictCount = static_cast<size_t>(Verdict::AddExport) + 1;

/// The verdict on a whole link.
enum class LinkStatus { Links, Unknown, Fails };

/// `resolve` makes one, and lib/explain may then find its cause. What a command does about the
/// symbol is in that command's result.
struct Resolution {
  NeededSymbol need;
  Evidence evidence;
  Verdict verdict = Verdict::Undefined;
  /// What is the case, and the next step.
  Message reason;
  SymbolKind kind = SymbolKind::Unknown;
  /// The definition that the verdict is about, in the link or outside it.
  std::optional<SymbolDefinition> definition;
  std::optional<Cause> cause;
  /// The verdict rests on a name or on a file that may not be meant, and is not proved.
  bool isLikely = false;
  /// In a whole build: the first of the modules that need it.
  size_t consumer = 0;
  /// How many of the evidence's twins the verdict rests on.
  size_t candidateCount = 0;
  /// One change cures every symbol that has the same reason.
  bool sharesCure = false;
  /// The export list needs an entry for it.
  bool needsEntry = false;
  /// It is exported, but the DLL or the import library may have been built before it was.
  bool awaitsRelink = false;
  /// An entry in the list is not enough to cure it.
  bool needsUserAction = false;

  /// Twins, or a template's other instances; the closest first.
  ArrayRef<Twin> candidates() const { return ArrayRef(evidence.twins).take_front(candidateCount); }
};

} // namespace defsmith
