#include "buildtree/project_compilation.h"

#include "buildtree/project_link.h"
#include "buildtree/shell_line.h"

namespace defsmith {
namespace {

// A setting of ClCompile, a value, and the option that those give.
constexpr std::array<StringRef, 3> optionRules[] = {
    {"CompileAs", "CompileAsC", "/TC"},
    {"CompileAs", "CompileAsCpp", "/TP"},
    {"LanguageStandard", "stdcpp17", "/std:c++17"},
    {"LanguageStandard", "stdcpp20", "/std:c++20"},
    {"LanguageStandard", "stdcpp23", "/std:c++latest"},
    {"LanguageStandard", "stdcpplatest", "/std:c++latest"},
    {"RuntimeLibrary", "MultiThreadedDebug", "/MTd"},
    {"RuntimeLibrary", "MultiThreadedDLL", "/MD"},
    {"RuntimeLibrary", "MultiThreadedDebugDLL", "/MDd"},
    {"TreatWChar_tAsBuiltInType", "false", "/Zc:wchar_t-"},
};

std::vector<std::string> commandFor(const EvaluatedProject &project, const ProjectItem &item) {
  std::vector<std::string> words{"cl.exe"};
  auto addEach = [&](StringRef option, const Value &values, bool areFolders) {
    for (StringRef value : values.list())
      if (!value.contains("$("))
        words.push_back(option.str() +
                        (areFolders ? project.resolve(value.trim('"')) : value.str()));
  };
  addEach("/I", item.get("AdditionalIncludeDirectories"), /*areFolders=*/true);
  addEach("/I", project.property("IncludePath"), /*areFolders=*/true);
  addEach("/D", item.get("PreprocessorDefinitions"), /*areFolders=*/false);
  addEach("/FI", item.get("ForcedIncludeFiles"), /*areFolders=*/false);
  if (project.property("CharacterSet").is("Unicode"))
    llvm::append_values(words, "/DUNICODE", "/D_UNICODE");
  if (project.property("CharacterSet").is("MultiByte"))
    words.emplace_back("/D_MBCS");
  if (project.property("ConfigurationType").is("DynamicLibrary"))
    words.emplace_back("/D_WINDLL");
  for (const auto &[setting, value, option] : optionRules)
    if (item.get(setting).is(value))
      words.push_back(option.str());
  llvm::append_range(words, splitShellWords(item.get("AdditionalOptions").plain()));
  return words;
}

} // namespace

std::vector<Compilation> compilationsOf(const EvaluatedProject &project) {
  std::vector<Compilation> compilations;
  Doubts ignored;
  for (const CompiledFile &file : compiledFilesOf(project, ignored))
    if (file.item)
      compilations.push_back({realPath(file.source),
                              realPath(file.path),
                              {commandFor(project, *file.item), parentOf(project.path)}});
  return compilations;
}

} // namespace defsmith
