#include "buildtree/last_build.h"

#include "buildtree/relocator.h"
#include "support/read_file.h"

#include <llvm/ADT/SetVector.h>

namespace defsmith {
namespace {

// These files only add to what the project says, so one that cannot be read counts as empty.
std::string textOf(StringRef folder, StringRef name) {
  std::optional<std::string> path = findIgnoringCase(folder, name);
  return path ? llvm::expectedToOptional(readTextFile(*path)).value_or(Text()).content : "";
}

// A line that starts with `^` has a tool's inputs, and those after it the files that the tool read.
struct Reads {
  llvm::SmallVector<StringRef> inputs;
  std::vector<StringRef> files;
};

std::vector<Reads> splitReads(StringRef text) {
  std::vector<Reads> records;
  for (StringRef line : splitLines(text)) {
    line = line.trim();
    if (line.consume_front("^"))
      line.split(records.emplace_back().inputs, '|', -1, /*KeepEmpty=*/false);
    else if (!records.empty())
      records.back().files.push_back(line);
  }
  return records;
}

} // namespace

std::optional<LastBuild> readLastBuild(StringRef tlogFolder) {
  std::vector<std::string> names = namesInFolder(tlogFolder);
  auto state =
      llvm::find_if(names, [](StringRef name) { return name.ends_with(".lastbuildstate"); });
  if (state == names.end())
    return std::nullopt;
  // PlatformToolSet=v143:VCToolsVersion=14.44.35207:TargetPlatformVersion=10.0.26100.0:
  // Release|x64|C:\work\|
  std::string text = textOf(tlogFolder, *state);
  auto [settings, place] = StringRef(text).split('\n');
  LastBuild build{.configuration = place.take_front(place.find('|', place.find('|') + 1)).str(),
                  .time = modificationTime(joinPath(tlogFolder, *state)),
                  .hasFailed = llvm::is_contained(names, "unsuccessfulbuild")};
  for (StringRef setting : llvm::split(settings.trim(), ':')) {
    auto [key, value] = setting.split('=');
    if (key == "VCToolsVersion" || (key == "PlatformToolSet" && build.tools.toolset.empty()))
      build.tools.toolset = value;
    if (key.ends_with("TargetPlatformVersion"))
      build.tools.sdk = value;
    build.usedVcpkg |= key == "VcpkgTriplet";
  }
  return build;
}

std::vector<std::string> foldersOfLibrariesRead(StringRef tlogFolder) {
  constexpr StringRef name = "link.read.1.tlog";
  std::string text = textOf(tlogFolder, name);
  std::vector<Reads> records = splitReads(text);
  if (records.empty())
    return {};
  Relocator relocator(joinPath(tlogFolder, name), records.back().inputs);
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> folders;
  for (StringRef file : records.back().files)
    if (auto found = file.ends_with(".LIB") ? relocator.find(file) : std::nullopt)
      folders.insert(parentOf(absolutePath(*found)));
  return folders.takeVector();
}

std::map<std::string, FileTime> timesOfIncludedFiles(StringRef tlogFolder) {
  constexpr StringRef name = "CL.read.1.tlog";
  std::string text = textOf(tlogFolder, name);
  std::vector<Reads> records = splitReads(text);
  if (records.empty())
    return {};
  Relocator relocator(joinPath(tlogFolder, name), records.front().inputs);
  llvm::StringMap<FileTime> times;
  auto timeOf = [&](StringRef file) {
    auto [known, isNew] = times.try_emplace(file);
    // The compiler also reads its own files, and those that it shares between sources.
    bool isOwn = !file.contains("\\PROGRAM FILES") && !file.contains(":\\WINDOWS\\") &&
                 !file.ends_with(".PDB") && !file.ends_with(".IDB");
    if (auto found = isNew && isOwn ? relocator.find(file) : std::nullopt)
      known->second = modificationTime(*found);
    return known->second;
  };
  std::map<std::string, FileTime> bySource;
  for (const Reads &record : records) {
    FileTime newest;
    for (StringRef file : record.files)
      newest = std::max(newest, timeOf(file));
    for (StringRef input : record.inputs)
      if (std::optional<std::string> source = relocator.find(input))
        bySource[pathKey(*source)] = newest;
  }
  return bySource;
}

} // namespace defsmith
