// Which of a library's objects its link takes in.

#pragma once

#include "link/name_index.h"

namespace defsmith {

/// The loose objects, and the members of whole archives.
std::set<ObjectId> alwaysLinked(const ObjectSet &library);

/// The members that `names` pull into a link that has `linked`, directly or through each other.
Expected<std::set<ObjectId>> membersPulledBy(const ObjectSet &library, const NameIndex &index,
                                             ArrayRef<std::string> names,
                                             const std::set<ObjectId> &linked);

/// Whether the entries of a module's lists count as reasons to link a member.
enum class ListEntries { Count, Ignore };

/// The objects that are always linked, and the members that they or today's lists pull in.
Expected<std::set<ObjectId>> linkedMembers(const Module &dll, const NameIndex &index,
                                           ListEntries entries = ListEntries::Count);
Expected<std::set<ObjectId>> linkedMembers(const Module &dll,
                                           ListEntries entries = ListEntries::Count);

} // namespace defsmith
