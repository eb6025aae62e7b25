// A TensorFlow checkout: which generation it is, which DLL a program links with, and where that
// DLL's extra exports go.

#pragma once

#include "buildtree/bazel_link.h"
#include "model/project.h"

namespace defsmith::tensorflow {

enum class Generation {
  Unknown,
  /// 1.11 to 1.13: a list beside tensorflow/BUILD.
  Script,
  /// 1.14 and 2.x: a Python template that filters a generated list.
  Filter,
  /// The pywrap rules: a list kept by hand in tensorflow/python.
  Pywrap,
};

struct Checkout {
  std::string root;
  /// What a plain `bazel build` makes of it.
  Generation generation = Generation::Unknown;
  /// 2.18 and later hold the files of two generations, and can be built as either.
  bool hasFilter = false;
  bool hasPywrapList = false;
};

/// Whether `folder` is a workspace with TensorFlow's sources, of a known generation or not.
bool isCheckout(StringRef folder);

/// Whether a label or a file's name stands for one of TensorFlow's own DLLs.
bool namesOwnDll(StringRef target);

/// Whether a list is the one that TensorFlow keeps by hand for its Python modules.
bool isPywrapList(StringRef path);

/// Fails only if `root` is no folder, or a file in it cannot be read.
Expected<Checkout> openCheckout(StringRef root);

/// Says what an Unknown checkout lacks. `canNameList` offers --def as a way round.
Error unknownLayout(const Checkout &checkout, bool canNameList);

/// The label of the DLL to build if there is none yet; empty for an unknown layout.
std::string defaultTarget(const Checkout &checkout);

/// What to build for the DLL called `wanted`, a label or a file's name, or else for the default
/// one: that DLL, and the copy of its import library. None for an unknown layout.
Expected<std::vector<std::string>> targetsToBuild(const Checkout &checkout, StringRef wanted);

/// Of several DLLs that nothing else tells apart, takes the one with the C++ API.
Expected<std::optional<BazelDll>> chooseBuiltDll(const Checkout &checkout, BazelTree tree,
                                                 DllChoice choice);

/// How one DLL gets its exports and reaches its users.
struct Preset {
  /// Its path is empty if it is not known how this DLL gets its list.
  ExportListFile list;
  /// The user has made it the list of more DLLs than this one.
  bool listIsShared = false;
  /// The C++ API's DLL, if that is built too and this is the Python one.
  std::string passedOver;
  /// The link's own list is only the last build's copy of this one.
  bool linkTakesCopy = false;
  /// The list that the build has generated for this DLL; empty if there is none.
  std::string generatedList;

  /// The copy of the import library that the build makes, and the target that makes it.
  std::string importLibraryCopy;
  std::string importLibraryTarget;

  /// The rule to add a dependency to, where that is not the DLL's own.
  std::optional<BazelLabel> ruleForDependencies;
  /// The DLL to turn to for a class that this one lacks, and that class.
  std::string largerDll;
  std::string classOfLargerDll;
};

/// `link` is null if the DLL's link is not known, and `folders` then empty too: they are where
/// Bazel puts generated files, the likeliest first.
Expected<Preset> presetFor(const Checkout &checkout, const BazelLabel &dll, const LinkCommand *link,
                           ArrayRef<std::string> folders);

/// The framework's import library, if the link takes that in place of the framework's objects, as
/// the stock tensorflow_cc.dll of 2.12 to 2.18 does; else empty.
std::string frameworkLibraryIn(const LinkCommand &link);

/// The checkout's tensorflow/BUILD.
std::string buildFileOf(const Checkout &checkout);

/// The names in the marked block when Bazel last filled the template in; none for other lists.
std::set<std::string> entriesAtLastBuild(const ExportListFile &list, const BazelTree &tree);

/// The export macro, and the flags under which the headers parse. `tree` may be null.
HeaderDefaults headerDefaults(const Checkout &checkout, const BazelTree *tree,
                              ArrayRef<std::string> generatedFolders);

/// The folders of the headers that a patch may edit.
std::vector<std::string> headerFolders(const Checkout &checkout,
                                       ArrayRef<std::string> generatedFolders);

} // namespace defsmith::tensorflow
