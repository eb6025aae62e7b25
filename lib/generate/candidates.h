// One pass over a library's objects, for the names that a generated list could hold. Most of a C++
// library's names are inline copies, which are passed over without being stored or demangled.

#pragma once

#include "generate/rules.h"
#include "link/object_set.h"

namespace defsmith {

struct Candidates {
  /// Sorted by name, each name once.
  std::vector<Candidate> all;
  /// The names that the DLL exports whatever its list says, as objects spell them.
  llvm::StringSet<> dllexports;
  /// Holds the names that are not views of the library's files.
  std::vector<llvm::BumpPtrAllocator> storage;

  Candidate *find(StringRef name);
  const Candidate *find(StringRef name) const;
};

/// Every name of `ids` that is `wanted`, and every other that `options` could keep.
Expected<Candidates> gatherCandidates(const Module &dll, ArrayRef<ObjectId> ids,
                                      const SelectionOptions &options, const NameSet &wanted);

} // namespace defsmith
