// Changing an export list in place. Every byte outside the change stays as it was.

#pragma once

#include "deffile/export_list.h"

namespace defsmith {

/// A change, in terms of names as the list spells them. Applying it twice changes nothing more.
struct ListEdit {
  /// Each name with whether it is data. One that is listed as PRIVATE loses that tag.
  std::map<std::string, bool> add;
  std::set<std::string> remove;
  /// Whether each name should have the DATA tag.
  std::map<std::string, bool> retag;
  /// From the old name to the new. The entry keeps its place and its ordinal.
  std::map<std::string, std::string> rename;
  /// The symbol that each name is to stand for, as `name=symbol`.
  std::map<std::string, std::string> retarget;
  /// The LIBRARY name, for a list that is new.
  std::string module;

  /// Leaves an entry that is there as it is.
  void spare(const std::string &name) {
    remove.erase(name);
    retag.erase(name);
    rename.erase(name);
    retarget.erase(name);
  }

  /// The names that the list will no longer have.
  std::set<std::string> droppedNames() const {
    std::set<std::string> dropped = remove;
    for (const auto &renamed : rename)
      dropped.insert(renamed.first);
    return dropped;
  }

  bool empty() const {
    return add.empty() && remove.empty() && retag.empty() && rename.empty() && retarget.empty();
  }
};

/// Whether a list can hold the name at all. The syntax has no way to escape a quote or a line end.
bool canBeListed(StringRef name);

/// `name`, in quotes where it needs them, and ` DATA` if it is data.
std::string formatEntry(StringRef name, bool isData);

/// The new bytes of a list; `bytes` is empty for a list that does not exist yet. New entries go in
/// order if the list is sorted, or has a block between `keep-sorted` comments, and else at the end.
Expected<std::string> editExportList(StringRef bytes, const ListEdit &edit);

/// How a file holds its entries. A build system may keep them in a file of its own kind.
struct ListFormat {
  std::function<Expected<ExportList>(StringRef bytes)> parse = parseExportList;
  std::function<Expected<std::string>(StringRef bytes, const ListEdit &)> edit = editExportList;
};

} // namespace defsmith
