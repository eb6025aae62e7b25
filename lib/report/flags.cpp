// The three files that `flags` prints. Each names its format's version, and defsmith never reads
// one back but to see whether --out may replace it.

#include "actions/linker.h"
#include "msbuild/value.h"
#include "msbuild/xml.h"
#include "report/results.h"
#include "report/wording.h"

namespace defsmith {
namespace {

using tensorflow::ConsumerSettings;

constexpr llvm::StringLiteral heading = "Written by `defsmith flags`, format 1.";
// A response file has no comments.
constexpr llvm::StringLiteral versionDefine = "DEFSMITH_FLAGS_FORMAT";

// As both MSBuild and CMake spell it.
std::string runtimeName(StringRef runtime) {
  return fmt::format("MultiThreaded{}{}", runtime.ends_with("d") ? "Debug" : "",
                     runtime.starts_with("MD") ? "DLL" : "");
}

std::string forMsBuild(StringRef text) { return escapeForXml(escapeForMsBuild(text)); }

std::string listForMsBuild(ArrayRef<std::string> items) {
  return llvm::join(llvm::map_range(items, forMsBuild), ";");
}

std::string propertySheet(const ConsumerSettings &settings) {
  std::string options;
  for (const std::string &option : settings.options)
    options += "/" + forMsBuild(option) + " ";
  return fmt::format(
      R"xml(<?xml version="1.0" encoding="utf-8"?>
<!-- {heading} -->
<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <ItemDefinitionGroup>
    <ClCompile>
      <AdditionalIncludeDirectories>{folders};%(AdditionalIncludeDirectories)</AdditionalIncludeDirectories>
      <PreprocessorDefinitions>{defines};%(PreprocessorDefinitions)</PreprocessorDefinitions>
      <LanguageStandard>stdcpp{standard}</LanguageStandard>
      <RuntimeLibrary>{runtime}</RuntimeLibrary>
      <AdditionalOptions>{options}%(AdditionalOptions)</AdditionalOptions>
    </ClCompile>
    <Link>
      <AdditionalDependencies>{library};%(AdditionalDependencies)</AdditionalDependencies>
    </Link>
  </ItemDefinitionGroup>
  <Target Name="CopyTensorFlowDll" AfterTargets="Build">
    <Copy SourceFiles="{dll}" DestinationFiles="$(OutDir){name}" SkipUnchangedFiles="true" OverwriteReadOnlyFiles="true" />
  </Target>
</Project>
)xml",
      fmt::arg("heading", StringRef(heading)),
      fmt::arg("folders", listForMsBuild(settings.includeFolders)),
      fmt::arg("defines", listForMsBuild(settings.defines)),
      fmt::arg("standard", settings.standard), fmt::arg("runtime", runtimeName(settings.runtime)),
      fmt::arg("options", options), fmt::arg("library", forMsBuild(settings.importLibrary)),
      fmt::arg("dll", forMsBuild(settings.dll)),
      fmt::arg("name", forMsBuild(settings.runTimeName)));
}

// Only an item of a list has its semicolons escaped.
std::string forCMake(StringRef text, bool isListItem = false) {
  std::string quoted = "\"";
  for (char c : text) {
    if (c == '"' || c == '$' || (c == ';' && isListItem))
      quoted += '\\';
    quoted += c == '\\' ? '/' : c;
  }
  return quoted + '"';
}

std::string oneALine(ArrayRef<std::string> items, StringRef prefix = "") {
  std::string lines;
  for (const std::string &item : items)
    lines += "\n    " + forCMake(prefix.str() + item, /*isListItem=*/true);
  return lines;
}

// A runtime is no usage requirement in CMake, and a copy is a step of the program's target.
std::string cmakeTarget(const ConsumerSettings &settings) {
  return fmt::format(
      R"cmake(# {heading}
# Include this file, and call target_use_tensorflow(app) for each program.

if(NOT TARGET TensorFlow::TensorFlow)
  add_library(TensorFlow::TensorFlow SHARED IMPORTED GLOBAL)
  set_target_properties(TensorFlow::TensorFlow PROPERTIES
    IMPORTED_LOCATION {dll}
    IMPORTED_IMPLIB {library})
  target_include_directories(TensorFlow::TensorFlow INTERFACE{folders})
  target_compile_definitions(TensorFlow::TensorFlow INTERFACE{defines})
  target_compile_options(TensorFlow::TensorFlow INTERFACE{options})
  target_compile_features(TensorFlow::TensorFlow INTERFACE cxx_std_{standard})
endif()

# Links the target with the DLL, gives it the DLL's C runtime, and copies the DLL beside it.
function(target_use_tensorflow target)
  set_property(TARGET ${{target}} APPEND PROPERTY LINK_LIBRARIES TensorFlow::TensorFlow)
  set_property(TARGET ${{target}} PROPERTY MSVC_RUNTIME_LIBRARY {runtime})
  add_custom_command(TARGET ${{target}} POST_BUILD VERBATIM
    COMMAND "${{CMAKE_COMMAND}}" -E copy_if_different "$<TARGET_FILE:TensorFlow::TensorFlow>"
      "$<TARGET_FILE_DIR:${{target}}>/{name})
endfunction()
)cmake",
      fmt::arg("heading", StringRef(heading)), fmt::arg("dll", forCMake(settings.dll)),
      fmt::arg("library", forCMake(settings.importLibrary)),
      fmt::arg("folders", oneALine(settings.includeFolders)),
      fmt::arg("defines", oneALine(settings.defines)),
      fmt::arg("options", oneALine(settings.options, "/")), fmt::arg("standard", settings.standard),
      fmt::arg("runtime", runtimeName(settings.runtime)),
      fmt::arg("name", forCMake(settings.runTimeName).substr(1)));
}

Expected<std::string> responseFile(const ConsumerSettings &settings) {
  std::vector<std::string> arguments{fmt::format("/std:c++{}", settings.standard), "/EHsc",
                                     "/" + settings.runtime};
  for (const std::string &option : settings.options)
    arguments.push_back("/" + option);
  arguments.push_back(fmt::format("/D{}=1", StringRef(versionDefine)));
  for (const std::string &define : settings.defines)
    arguments.push_back("/D" + define);
  for (const std::string &folder : settings.includeFolders)
    arguments.push_back("/I" + folder);
  llvm::append_values(arguments, "/link", settings.importLibrary);
  return formatResponseFile(arguments);
}

Error checkReplaceable(const std::string &path) {
  TRY_SET(std::optional<std::string> bytes, readIfPresent(path));
  TRY_SET(Text old, inFile(path, decodeText(bytes.value_or(""))));
  StringRef text = old.content;
  bool isResponseFile = text.ltrim('"').starts_with("/std:c++") && text.contains(versionDefine);
  if (text.empty() || text.contains(heading) || isResponseFile)
    return Error::success();
  return fail("{}: --out would replace this file, which `defsmith flags` did not write", path);
}

} // namespace

Expected<ExitCode> printFlags(const FlagsRequest &request, const ConsumerSettings &settings) {
  std::vector<Message> notes = settings.notes;
  std::string text;
  if (request.format == FlagsFormat::ResponseFile) {
    TRY_SET(text, responseFile(settings));
    notes.emplace_back(Msg::CopyDllByHand, settings.dll, settings.runTimeName);
  } else {
    text = request.format == FlagsFormat::CMake ? cmakeTarget(settings) : propertySheet(settings);
  }
  if (request.output.empty()) {
    llvm::outs() << text;
  } else {
    TRY(checkReplaceable(request.output));
    TRY(replaceFile(request.output, text));
    llvm::outs() << "Wrote " << printable(request.output) << ".\n";
  }
  for (const Message &note : notes)
    llvm::errs() << "note: " << printable(textOf(note)) << '\n';
  return pathExists(settings.dll) ? ExitCode::NothingLeft : ExitCode::SomethingLeft;
}

} // namespace defsmith
