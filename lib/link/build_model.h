// All the links of a build, modelled together: each takes the import libraries that the others
// would write, and not those that lie on the disk.

#pragma once

#include "link/link_model.h"

#include <llvm/ADT/BitVector.h>

namespace defsmith {

struct ModelledLink {
  LinkOutcome outcome;
  /// The modules whose import libraries it takes, in the order of its link line.
  std::vector<size_t> providers;
};

class BuildModel {
public:
  explicit BuildModel(const Project &project);

  /// Has a module's link take these entries in place of those of its own list.
  void setList(size_t module, const ExportList &list);

  /// Has the model take a DLL's variable as its readers will once they are compiled with dllimport.
  /// `isExported` says that its mark also exports it, so that it needs no entry.
  void markVariable(size_t module, StringRef name, bool isExported);

  /// Models each link that a change has touched, until no import library changes.
  Error update();

  /// For each module, whether `module` links with it, directly or through further DLLs.
  llvm::BitVector dllsLoadedBy(size_t module) const;

  /// Whether nothing is known of some of the module's own objects.
  bool isUnread(size_t module) const;

  const Project &project;
  /// One for each module. That of a static library is empty.
  std::vector<ModelledLink> links;
  /// The names that the logs show to be missing, as the objects spell them.
  llvm::StringSet<> loggedNames;

private:
  Error modelLink(size_t index);
  Expected<LinkOutcome> outcomeOf(size_t index, LinkJob job);
  void findProviders(size_t index);

  LinkModel model;
  /// By the pathKey of its import library.
  std::map<std::string, size_t> exporters;
  std::vector<std::vector<Export>> entries;
  /// For each module: its marked variables as a list spells them, and whether each is exported.
  std::map<size_t, std::map<std::string, bool>> marked;
  std::set<size_t> outdated;
  /// The modules for which setList has been called.
  std::set<size_t> edited;
};

} // namespace defsmith
