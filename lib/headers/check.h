// Checking a patch before anything is written.

#pragma once

#include "headers/draft.h"

namespace defsmith::headers {

/// A parse with the text of a patch.
struct PatchedUnit {
  Unit unit;
  /// Those that the files on disk do not have.
  std::vector<std::string> newErrors;
};

PatchedUnit parsePatched(const HeaderSet &set, UnitRequest request, const Draft &draft);

/// What to say of a source in which Clang finds errors with or without the patch.
std::string partialCheckNote(const Unit &unit);

struct SourceToCheck {
  std::string path;
  /// What the export macro is forced to be; empty to leave that to the source's own flags.
  StringRef attribute;
  /// The marked names that it defines, and that only their marks would export.
  std::set<std::string> defined;
};

std::vector<SourceToCheck> sourcesToCheck(const Survey &survey, const Marks &marks,
                                          const PatchContext &context);

struct PatchCheck {
  /// A mark that Clang ignores, or that changes a name, counts as one. So does an exported class
  /// whose inline code needs what the library lacks.
  std::vector<std::string> newErrors;
  std::set<std::string> brokenSources;
  std::vector<PatchDoubt> doubts;
  /// On what was not checked.
  std::vector<std::string> notes;
};

PatchCheck checkPatch(const Survey &survey, const ExportMacros &macros, const Marks &marks,
                      const Draft &draft, ArrayRef<SourceToCheck> sources,
                      const PatchContext &context);

/// The headers that can take the address of something marked where it must be a constant, which
/// the address of an import is not.
HeaderList findDependents(const Survey &survey, const Marks &marks, const Draft &draft);

/// What a parse of the patched text cannot show: other configurations, and the consumer's own code.
std::vector<PatchDoubt> findDoubts(const Survey &survey, const ExportMacros &macros,
                                   const Marks &marks, ArrayRef<PatchedFile> files);

/// Of some items that fail together, those that fail by themselves. If none does, it is all.
template <typename Item>
std::vector<Item> findCulprits(ArrayRef<Item> items,
                               llvm::function_ref<bool(ArrayRef<Item>)> fails) {
  std::vector<Item> culprits;
  size_t half = items.size() / 2;
  if (half > 0)
    for (ArrayRef<Item> part : {items.take_front(half), items.drop_front(half)})
      if (fails(part))
        llvm::append_range(culprits, findCulprits(part, fails));
  return culprits.empty() ? items.vec() : culprits;
}

} // namespace defsmith::headers
