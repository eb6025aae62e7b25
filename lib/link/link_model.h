// What a linker would make of a link, worked out from the symbol tables alone: which members it
// takes, what it exports, and which names it leaves unresolved or finds twice.
//
// The steps are lld-link's, in its order, because the order decides which of two archives supplies
// a name. Files are read from a queue. An undefined name takes a member from the first archive that
// has it, and that member joins the back of the queue, as does each default library. When the queue
// is empty, the entry point, the exports and the alternate names may fill it again.

#pragma once

#include "link/name_index.h"
#include "link/symbol_table.h"

namespace defsmith {

struct LinkJob {
  /// Gives the machine, and the folders in which default libraries are looked for.
  const Module &module;
  std::vector<InputFile> files = module.inputs.files;
  /// Only the options count. Without any, the link has no entry point.
  std::vector<std::string> arguments =
      module.link ? module.link->arguments : std::vector<std::string>();
  /// The entries of its export list.
  std::vector<Export> entries = module.listedExports();
  /// The names that a linker has failed on. No absent library is assumed to offer these.
  const llvm::StringSet<> *knownMissing = nullptr;
};

struct UnresolvedSymbol {
  /// As the objects spell it, `__imp_` included.
  std::string name;
  /// Empty if only the link's options or its list ask for it.
  std::vector<ObjectId> referrers;
  /// The name that /ALTERNATENAME would let stand in for it.
  std::string alternate;
  bool isExport = false;
  bool isEntryPoint = false;

  /// Without `__imp_`.
  StringRef plainName() const {
    StringRef plain = name;
    consumeImportPrefix(plain);
    return plain;
  }
};

/// Two objects that demand different values of one /FAILIFMISMATCH key.
struct SettingMismatch {
  std::string key;
  std::array<std::string, 2> values;
  std::array<ObjectId, 2> objects;
};

struct LinkOutcome {
  /// The job's files, then the default libraries. An ObjectId is a place among these.
  std::vector<InputFile> files;
  std::set<ObjectId> linked;
  /// Both are empty under /FORCE.
  std::vector<UnresolvedSymbol> unresolved;
  std::vector<DuplicateSymbol> duplicates;
  std::vector<SettingMismatch> mismatches;
  /// Each has the name that consumers link against as its `symbol`.
  std::vector<Export> exports;
  /// The libraries that the link asks for, and that were not found. The default ones of the runtime
  /// and the SDK are assumed to offer their well-known names, which are not among `unresolved`.
  std::vector<std::string> assumedLibraries;
  std::vector<std::string> missingLibraries;
  /// Under /WX: the names that are declared dllimport, and that the link itself defines.
  std::vector<std::string> refusedImports;
  /// The aliases in its list that lld-link cannot name, since their targets are weak definitions.
  std::vector<std::string> refusedAliases;
  /// The first /GL object that it takes whose symbols cannot be read.
  std::optional<ObjectId> opaqueObject;
  /// The writable data that its objects define inline. The names last as long as the LinkModel.
  std::vector<std::pair<Definition, ObjectId>> inlineData;

  ObjectSet objects() const { return ObjectSet(files); }
};

/// Keeps what it has read, since the links of one build share most of their libraries.
class LinkModel {
public:
  Expected<LinkOutcome> link(LinkJob job);

  /// From now on, a link that names this file's path gets these contents, whatever is on the disk.
  void substitute(InputFile file);

  /// How many members have the name, among the archives that its links have searched.
  size_t countDefiners(StringRef name) const;

private:
  class Linker;

  NameIndex index;
  std::map<std::pair<std::shared_ptr<LoadedArchive>, uint32_t>, Object> members;
  /// Both are by pathKey.
  std::map<std::string, InputFile> substitutes;
  std::map<std::string, InputFile> defaultLibraries;
};

} // namespace defsmith
