#include "tensorflow/consumer.h"

#include "buildtree/bazel_command.h"
#include "link/export_file.h"
#include "support/read_file.h"

namespace defsmith::tensorflow {
namespace {

// The file may be a link, or yet to make.
std::string stablePath(StringRef file) {
  return joinPath(realPath(parentOf(absolutePath(file))), fileNameOf(file));
}

// Of the checkout's own options for Windows, those that change what its headers mean. The others,
// such as NOGDI, would break a program's use of windows.h.
void takeOptionsOfBuild(const Checkout &checkout, ConsumerSettings &settings) {
  std::string bazelrc =
      llvm::expectedToOptional(readTextBytes(joinPath(checkout.root, ".bazelrc"))).value_or("");
  for (StringRef line : splitLines(bazelrc)) {
    auto [command, option] = line.split('#').first.trim().split(" --copt=");
    option = option.split(' ').first.substr(1);
    if (command != "build:windows" && command != "common:windows")
      continue;
    if (option.starts_with("Zc:"))
      settings.options.push_back(option.str());
    else if (option.starts_with("D_"))
      settings.defines.push_back(option.drop_front().str());
  }
}

// A DLL with a static runtime shows none in its imports, and only the link's arguments do.
Expected<std::string> runtimeOfDll(const BazelDll &dll) {
  if (pathExists(dll.path)) {
    TRY_SET(Image image, readImageFile(dll.path));
    if (std::string library = runtimeOf(image).library; !library.empty())
      return library.substr(1);
  }
  std::string arguments = llvm::expectedToOptional(readTextBytes(dll.argumentFile)).value_or("");
  return fmt::format("{}{}", StringRef(arguments).contains("/DEFAULTLIB:libcmt") ? "MT" : "MD",
                     StringRef(dll.configuration).contains("-dbg") ? "d" : "");
}

Expected<std::string> runTimeNameOf(const ConsumerSettings &settings) {
  if (!pathExists(settings.importLibrary))
    return fileNameOf(settings.dll);
  TRY_SET(ExportFile file, readExportFile(settings.importLibrary));
  return file.table.module.empty() ? fileNameOf(settings.dll) : file.table.module;
}

void noteAbsentHeaders(const BazelTree &tree, ConsumerSettings &settings) {
  constexpr std::pair<const char *, const char *> dependencies[] = {
      {"Abseil", "absl"}, {"Eigen", "Eigen"}, {"Protobuf", "google/protobuf"}};
  for (auto [name, folder] : dependencies)
    if (llvm::none_of(settings.includeFolders,
                      [&](StringRef root) { return isFolder(joinPath(root, folder)); }))
      settings.notes.emplace_back(Msg::NoHeadersOfDependency, name, externalFolder(tree));
}

} // namespace

Expected<ConsumerSettings> consumerSettingsOf(const Checkout &checkout, const DllChoice &choice) {
  if (checkout.generation == Generation::Unknown)
    return unknownLayout(checkout, /*canNameList=*/false);
  std::optional<BazelTree> tree = findBazelTree(checkout.root);
  std::optional<BazelDll> dll;
  if (tree) {
    TRY_SET(dll, chooseBuiltDll(checkout, *tree, choice));
  }
  if (!dll) {
    TRY_SET(std::vector<std::string> targets, targetsToBuild(checkout, choice.target));
    return fail(Msg::NoDllForFlags, checkout.root,
                displayCommand(bazelCommand("", "build", {}, targets).arguments));
  }

  std::vector<std::string> generated = generatedFoldersOf(*tree, dll->configuration);
  TRY_SET(Preset preset, presetFor(checkout, dll->label, nullptr, generated));
  HeaderDefaults headers = headerDefaults(checkout, &*tree, generated);
  ConsumerSettings settings{.defines = {"NOMINMAX", "PLATFORM_WINDOWS"},
                            .standard = headers.standard == "c++17" ? 17U : 14U,
                            .dll = stablePath(dll->path)};
  for (const std::string &folder : headers.includeFolders)
    if (std::string real = realPath(folder); !llvm::is_contained(settings.includeFolders, real))
      settings.includeFolders.push_back(std::move(real));
  // Without it, the headers' inline code calls checks that only a debug build defines.
  if (StringRef(dll->configuration).contains("-opt"))
    settings.defines.emplace_back("NDEBUG");
  takeOptionsOfBuild(checkout, settings);
  TRY_SET(settings.runtime, runtimeOfDll(*dll));

  std::string own = importLibraryBeside(dll->path);
  settings.importLibrary =
      stablePath(pathExists(preset.importLibraryCopy) ? preset.importLibraryCopy
                 : own.empty()                        ? dll->path + ".if.lib"
                                                      : own);
  TRY_SET(settings.runTimeName, runTimeNameOf(settings));
  if (!pathExists(dll->path))
    settings.notes.emplace_back(Msg::DllIsNotLinked, fileNameOf(dll->path), checkout.root);
  noteAbsentHeaders(*tree, settings);
  return settings;
}

} // namespace defsmith::tensorflow
