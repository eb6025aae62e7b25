#include "diagnose/link_advice.h"

#include "support/read_file.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace defsmith {
namespace {

namespace paths = llvm::sys::path;

std::optional<BuildTarget> targetOfObject(StringRef path) {
  for (StringRef part :
       llvm::make_range(paths::rbegin(path, paths::Style::windows), paths::rend(path))) {
    if (part.consume_back(".dir"))
      return BuildTarget{.label = part.str(), .system = BuildSystem::CMake};
    if (part == "bazel-out")
      return BuildTarget{.system = BuildSystem::Bazel};
    if (part.ends_with(".rlib") || part.ends_with(".rcgu.o"))
      return BuildTarget{.system = BuildSystem::Cargo};
  }
  return std::nullopt;
}

// CMake refuses to mix calls with and without a keyword for one target. A call that names its
// target by a variable counts only if none names it outright.
bool usesPlainSignature(const BuildTarget &target) {
  std::optional<Text> file = llvm::expectedToOptional(readTextFile(target.buildFile));
  for (const std::string &name :
       {llvm::Regex::escape(target.label), std::string(R"(\$\{[^}]*\})")}) {
    llvm::Regex call(R"(target_link_libraries *\([[:space:]]*)" + name +
                         "[[:space:]]+([^[:space:])]+)",
                     llvm::Regex::IgnoreCase);
    if (llvm::SmallVector<StringRef> parts; file && call.match(file->content, &parts))
      return !llvm::is_contained<StringRef>({"PRIVATE", "PUBLIC", "INTERFACE"}, parts[1]);
  }
  return false;
}

std::string withSlashes(StringRef path) { return paths::convert_to_slash(absolutePath(path)); }

Message cmakeFileOf(const BuildTarget &target) {
  return {Msg::Verbatim, target.buildFile.empty() ? "CMakeLists.txt" : target.buildFile};
}

Message howToLinkInto(const BuildTarget &target, StringRef library) {
  bool isBare = !paths::has_parent_path(library) && !pathExists(library);
  std::string path = isBare ? library.str() : withSlashes(library);
  StringRef stem = paths::stem(library);
  std::string forCMake = isBare ? stem.str() : '"' + path + '"';
  switch (target.system) {
  case BuildSystem::CMake:
    return {Msg::LinkFileInCMake, target.label, usesPlainSignature(target) ? "" : "PRIVATE ",
            forCMake, cmakeFileOf(target)};
  case BuildSystem::MsBuild:
    return {target.buildFile.empty() ? Msg::LinkFileInMsBuild : Msg::LinkFileInProject, path,
            target.label, forCMake};
  case BuildSystem::Bazel:
    return {isBare ? Msg::LinkNameInBazel : Msg::ImportInBazel, library, target.label};
  case BuildSystem::Cargo:
    return {isBare ? Msg::LinkNameInCargo : Msg::LinkPathInCargo, stem, parentOf(path)};
  case BuildSystem::Meson:
    return {Msg::LinkFileInMeson, path, target.label};
  case BuildSystem::Gn:
    return {Msg::LinkFileInGn, path, target.label};
  case BuildSystem::Other:
    break;
  }
  return {isBare ? Msg::LinkByNameOrPragma : Msg::LinkByName, library, target.label};
}

} // namespace

std::vector<BuildTarget> targetsOf(const Module &module, const NeededSymbol &need) {
  BuildTarget known = module.target.value_or(BuildTarget{.system = BuildSystem::Other});
  if (known.system == BuildSystem::CMake && known.label.empty())
    known.system = BuildSystem::Other;
  if (known.system == BuildSystem::Other && module.link && module.link->tools)
    known.system = BuildSystem::MsBuild;
  std::map<std::string, BuildTarget> byLabel;
  if (known.system == BuildSystem::Other)
    for (const Reference &reference : need.references)
      if (std::optional<BuildTarget> target = targetOfObject(reference.from.file))
        byLabel.try_emplace(target->label, *target);
  for (StringRef project : need.clues.projects) {
    std::string name = paths::stem(project, paths::Style::windows).str();
    byLabel.try_emplace(name, name == known.label
                                  ? known
                                  : BuildTarget{.label = name, .system = BuildSystem::MsBuild});
  }
  if (byLabel.empty())
    byLabel[""] = known;
  std::vector<BuildTarget> targets;
  for (auto &[label, target] : byLabel) {
    if (target.label.empty())
      target.label = module.name.empty() ? "the program" : module.name;
    targets.push_back(std::move(target));
  }
  return targets;
}

Message howToLinkFile(ArrayRef<BuildTarget> targets, StringRef library) {
  Message first = howToLinkInto(targets.front(), library);
  return targets.size() == 1
             ? first
             : Message(Msg::TwoSentences, first, howToLinkFile(targets.drop_front(), library));
}

Message howToCompile(const BuildTarget &target, StringRef source) {
  if (target.system == BuildSystem::CMake && !target.buildFile.empty())
    return {Msg::CompileInCMake, target.label,
            relativePath(parentOf(absolutePath(target.buildFile)), absolutePath(source)),
            cmakeFileOf(target)};
  return {target.system == BuildSystem::Other ? Msg::CompileAndLink : Msg::CompileInTarget, source,
          target.label};
}

Message howToSetSubsystem(const BuildTarget &target, bool hasWindows) {
  if (target.system == BuildSystem::CMake)
    return {Msg::SetSubsystemInCMake, target.label, hasWindows ? "ON" : "OFF", cmakeFileOf(target)};
  return {target.system == BuildSystem::MsBuild ? Msg::SetSubsystemInMsBuild : Msg::SetSubsystem,
          hasWindows ? "WINDOWS" : "CONSOLE", target.label};
}

std::string implibCommand(StringRef dll, StringRef library, ArrayRef<std::string> options) {
  std::vector<std::string> command{"defsmith", "implib", dll.str()};
  if (library != withExtension(dll, "lib"))
    llvm::append_values(command, "--out", library.str());
  llvm::append_range(command, options);
  return displayCommand(command);
}

} // namespace defsmith
