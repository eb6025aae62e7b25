// The DLLs that Bazel has built, and how each was linked.

#pragma once

#include "buildtree/bazel_tree.h"
#include "buildtree/link_command.h"

namespace defsmith {

struct BazelDll {
  /// It does not exist after a link that failed.
  std::string path;
  /// Empty if Bazel kept none.
  std::string argumentFile;
  std::string configuration;
  BazelLabel label;
};

/// `a.dll` for `a.dll-2.params`; empty for any other kind of name.
StringRef outputOfArgumentFile(StringRef path);

/// The import library that Bazel has made with a DLL; empty if there is none.
std::string importLibraryBeside(const std::string &dll);

/// The DLLs in the tree; if that is narrowed to a package, those right in its folder.
Expected<std::vector<BazelDll>> findBazelDlls(const BazelTree &tree);

/// The labels of the links that left their argument file and no output. An empty `configuration`
/// stands for all.
Expected<std::set<std::string>> findFailedLinks(const BazelTree &tree, StringRef configuration);

/// What tells DLLs apart, the strongest first.
struct DllChoice {
  /// The values of --target and --configuration.
  std::string target;
  std::string configuration;
  /// Files that the user named elsewhere, such as an import library on the consumer's link line.
  std::vector<std::string> hints;
  /// File names, the likeliest first. If there are any, no other DLL is taken unasked.
  std::vector<std::string> preferred;
};

/// Nothing if no DLL fits. If several do, the error lists them and names the option that chooses.
Expected<std::optional<BazelDll>> chooseDll(std::vector<BazelDll> dlls, const DllChoice &choice);

struct BazelLink {
  LinkCommand command;
  /// The options on which the last link and Bazel's answer differ. The flags that Bazel was asked
  /// with are then not the build's, and the linker and LIB may be another toolchain's.
  std::vector<std::string> disputedOptions;
};

/// From the argument file alone, which names neither the linker nor its LIB.
Expected<BazelLink> readBazelLink(const BazelTree &tree, const BazelDll &dll);

/// Runs `bazel aquery` with `flags`. What the argument file has comes from that file, since it
/// records the last link and Bazel describes the next, whose inputs may be yet to build.
Expected<BazelLink> queryBazelLink(const BazelTree &tree, const BazelDll &dll,
                                   ArrayRef<std::string> flags);

/// Whether the DLL's BUILD file was written after the link, which may then be out of date.
bool buildFileIsNewer(const BazelTree &tree, const BazelDll &dll);

/// Whether a file is one of Bazel's outputs, which the next build may write over.
bool isBazelOutput(StringRef path);

} // namespace defsmith
