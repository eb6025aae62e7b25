// What a header patch needs to know about TensorFlow.

#include "support/path.h"
#include "support/read_file.h"
#include "tensorflow/checkout.h"

namespace defsmith::tensorflow {
namespace {

// TSL and XLA were split off in 2.x, and are kept in the checkout as repositories of their own.
constexpr llvm::StringLiteral vendoredRoots[] = {"third_party/xla",
                                                 "third_party/xla/third_party/tsl"};

// The include root of each dependency that the public headers use, under every name it has had.
constexpr llvm::StringLiteral externalRoots[] = {"com_google_absl",
                                                 "com_google_protobuf/src",
                                                 "com_google_protobuf/third_party/utf8_range",
                                                 "com_googlesource_code_re2",
                                                 "eigen_archive",
                                                 "local_tsl",
                                                 "local_xla",
                                                 "ml_dtypes",
                                                 "ml_dtypes_py",
                                                 "nsync/public",
                                                 "protobuf_archive/src",
                                                 "tsl",
                                                 "xla"};

void addIfPresent(std::vector<std::string> &folders, StringRef root, StringRef below) {
  if (std::string folder = joinPath(root, below); isFolder(folder))
    folders.push_back(std::move(folder));
}

// For a rule with an include_prefix, as ml_dtypes has, Bazel links the headers into a new folder.
void addRepository(std::vector<std::string> &folders, const std::string &root) {
  if (isFolder(root))
    folders.push_back(root);
  std::string linked = joinPath(root, "_virtual_includes");
  for (const std::string &rule : namesInFolder(linked))
    addIfPresent(folders, linked, rule);
}

} // namespace

HeaderDefaults headerDefaults(const Checkout &checkout, const BazelTree *tree,
                              ArrayRef<std::string> generatedFolders) {
  std::string bazelrc =
      llvm::expectedToOptional(readTextBytes(joinPath(checkout.root, ".bazelrc"))).value_or("");
  // Versions before 2.10 have a --config=c++17 too, but do not use it unasked.
  bool usesCxx17 = StringRef(bazelrc).contains("windows --cxxopt=/std:c++17") ||
                   isFolder(joinPath(checkout.root, vendoredRoots[0]));
  HeaderDefaults defaults{
      .macro = "TF_EXPORT",
      .macroHeader = "tensorflow/core/platform/macros.h",
      .includeFolders = {checkout.root},
      // Eigen's vector code changes no name, and needs the intrinsics of the compiler that built
      // it.
      .defines = {"NDEBUG", "NOMINMAX", "PLATFORM_WINDOWS", "EIGEN_DONT_VECTORIZE"},
      .exportDefine = "TF_COMPILE_LIBRARY",
      .standard = usesCxx17 ? "c++17" : "c++14"};
  for (StringRef root : vendoredRoots)
    addIfPresent(defaults.includeFolders, checkout.root, root);
  llvm::append_range(defaults.includeFolders, generatedFolders);

  std::vector<std::string> holders;
  if (tree)
    holders.push_back(externalFolder(*tree));
  for (const std::string &generated : generatedFolders)
    holders.push_back(joinPath(generated, "external"));
  for (const std::string &holder : holders)
    for (StringRef root : externalRoots)
      addRepository(defaults.includeFolders, joinPath(holder, root));
  return defaults;
}

std::vector<std::string> headerFolders(const Checkout &checkout,
                                       ArrayRef<std::string> generatedFolders) {
  std::vector<std::string> folders;
  for (StringRef below : {"tensorflow/cc", "tensorflow/core", "tensorflow/tsl",
                          "third_party/xla/xla/tsl", "third_party/xla/third_party/tsl/tsl"})
    addIfPresent(folders, checkout.root, below);
  for (const std::string &generated : generatedFolders)
    for (StringRef below : {"tensorflow/cc", "tensorflow/core"})
      addIfPresent(folders, generated, below);
  // An output folder may hold nothing but objects.
  llvm::erase_if(folders, [](const std::string &folder) {
    auto files = llvm::expectedToOptional(
        filesBelow(folder, [](StringRef below) { return fileNameOf(below) == "_objs"; }));
    return files && llvm::none_of(*files, [](StringRef file) { return file.ends_with(".h"); });
  });
  return folders;
}

} // namespace defsmith::tensorflow
