#include "msbuild/cpp_defaults.h"

#include "support/path.h"
#include "support/text.h"

namespace defsmith {
namespace {

// Microsoft.Cpp.Default.props, which a project imports before it says what it makes.
constexpr const char *firstDefaults = R"xml(<Project>
<PropertyGroup>
  <DirectoryBuildPropsPath Condition="'$(DirectoryBuildPropsPath)' == ''"
    >$([MSBuild]::GetPathOfFileAbove(Directory.Build.props))</DirectoryBuildPropsPath>
</PropertyGroup>
<Import Project="$(DirectoryBuildPropsPath)" Condition="'$(ImportDirectoryBuildProps)' != 'false'"/>
<PropertyGroup>
  <OS>Windows_NT</OS>
  <ProjectName Condition="'$(ProjectName)' == ''">$(MSBuildProjectName)</ProjectName>
  <ProjectDir>$([MSBuild]::EnsureTrailingSlash($(MSBuildProjectDirectory)))</ProjectDir>
  <ProjectPath>$(MSBuildProjectFullPath)</ProjectPath>
  <ProjectFileName>$(MSBuildProjectFile)</ProjectFileName>
  <SolutionDir Condition="'$(SolutionDir)' == ''">$(ProjectDir)</SolutionDir>
  <TargetName Condition="'$(TargetName)' == ''">$(ProjectName)</TargetName>
  <ConfigurationType Condition="'$(ConfigurationType)' == ''">Application</ConfigurationType>
  <ConfigurationName>$(Configuration)</ConfigurationName>
  <PlatformName>$(Platform)</PlatformName>
  <PlatformTarget>$(Platform.ToLower().Replace(win32, x86))</PlatformTarget>
  <PlatformShortName>$(PlatformTarget)</PlatformShortName>
  <PlatformArchitecture>32</PlatformArchitecture>
  <PlatformArchitecture Condition="$(Platform.Contains(64))">64</PlatformArchitecture>
  <UserRootDir>$(LOCALAPPDATA)\Microsoft\MSBuild\v4.0\</UserRootDir>
  <_Vcpkg>$(LOCALAPPDATA)\vcpkg\vcpkg.user</_Vcpkg>
</PropertyGroup>
<Import Project="$(ForceImportAfterCppDefaultProps)"/>
</Project>)xml";

// Microsoft.Cpp.props. Since 17.8 the default folder of objects may have the project's name in
// front, and only the disk shows which version built it.
constexpr const char *laterDefaults = R"xml(<Project>
<Import Project="$(ForceImportBeforeCppProps)"/>
<PropertyGroup>
  <PlatformToolsetVersion>$(PlatformToolset.TrimStart(v).Replace(_xp, ''))</PlatformToolsetVersion>
  <ShortProjectName>$(ProjectName)</ShortProjectName>
  <ShortProjectName Condition="$(ProjectName.Length) > 16"
    >$(ProjectName.Substring(0, 8)).$(ProjectGuid.Substring(1, 8))</ShortProjectName>
  <_Folder>$(Platform)\$(Configuration)\</_Folder>
  <_Folder Condition="'$(Platform)' == 'Win32'">$(Configuration)\</_Folder>
  <OutDir Condition="'$(OutDir)' == ''">$(SolutionDir)$(_Folder)</OutDir>
  <IntDir Condition="'$(IntDir)' == '' and
    Exists('$(ShortProjectName)\$(_Folder)$(ShortProjectName).tlog')"
    >$(ShortProjectName)\$(_Folder)</IntDir>
  <IntDir Condition="'$(IntDir)' == ''">$(_Folder)</IntDir>
  <_Extension>.exe</_Extension>
  <_Extension Condition="'$(ConfigurationType)' == 'DynamicLibrary'">.dll</_Extension>
  <_Extension Condition="'$(ConfigurationType)' == 'StaticLibrary'">.lib</_Extension>
  <TargetExt Condition="'$(TargetExt)' == ''">$(_Extension)</TargetExt>
  <IgnoreImportLibrary Condition="'$(IgnoreImportLibrary)' == '' and
    '$(ConfigurationType)' == 'Application'">true</IgnoreImportLibrary>
  <CoreLibraryDependencies Condition="'$(CoreLibraryDependencies)' == ''">
    kernel32.lib;user32.lib;gdi32.lib;winspool.lib;comdlg32.lib;advapi32.lib;shell32.lib;ole32.lib;
    oleaut32.lib;uuid.lib;odbc32.lib;odbccp32.lib</CoreLibraryDependencies>
</PropertyGroup>
<ItemDefinitionGroup>
  <ClCompile><ObjectFileName>$(IntDir)</ObjectFileName></ClCompile>
  <MASM><ObjectFileName>$(IntDir)%(Filename).obj</ObjectFileName></MASM>
  <MARMASM><ObjectFileName>$(IntDir)%(Filename).obj</ObjectFileName></MARMASM>
  <ResourceCompile>
    <ResourceOutputFileName>$(IntDir)%(Filename).res</ResourceOutputFileName>
  </ResourceCompile>
  <Lib><OutputFile>$(OutDir)$(TargetName)$(TargetExt)</OutputFile></Lib>
  <Link>
    <OutputFile>$(OutDir)$(TargetName)$(TargetExt)</OutputFile>
    <ImportLibrary>$(OutDir)$(TargetName).lib</ImportLibrary>
    <ProgramDatabaseFile>$(OutDir)$(TargetName).pdb</ProgramDatabaseFile>
    <AdditionalDependencies Condition="'$(UseOfMfc)' != 'Dynamic' and '$(UseOfMfc)' != 'Static'"
      >$(CoreLibraryDependencies)</AdditionalDependencies>
  </Link>
  <ProjectReference>
    <LinkLibraryDependencies Condition="'$(ConfigurationType)' == 'StaticLibrary'"
      >false</LinkLibraryDependencies>
  </ProjectReference>
</ItemDefinitionGroup>
<Import Project="$(_Vcpkg).props" Condition="Exists('$(_Vcpkg).props')"/>
<Import Project="$(ForceImportAfterCppProps)"/>
</Project>)xml";

// Microsoft.Cpp.targets, which comes last.
constexpr const char *lastDefaults = R"xml(<Project>
<Import Project="$(ForceImportBeforeCppTargets)"/>
<Import Project="$(MSBuildProjectFullPath).user" Condition="Exists('$(MSBuildProjectFullPath).user')"/>
<PropertyGroup>
  <OutDir>$([MSBuild]::EnsureTrailingSlash($(OutDir)))</OutDir>
  <IntDir>$([MSBuild]::EnsureTrailingSlash($(IntDir)))</IntDir>
  <TargetDir>$([MSBuild]::NormalizeDirectory($(OutDir)))</TargetDir>
  <TargetFileName>$(TargetName)$(TargetExt)</TargetFileName>
  <TargetPath Condition="'$(TargetPath)' == ''">$(TargetDir)$(TargetFileName)</TargetPath>
  <TLogLocation Condition="'$(TLogLocation)' == ''">$(IntDir)$(ShortProjectName).tlog\</TLogLocation>
  <DirectoryBuildTargetsPath Condition="'$(DirectoryBuildTargetsPath)' == ''"
    >$([MSBuild]::GetPathOfFileAbove(Directory.Build.targets))</DirectoryBuildTargetsPath>
</PropertyGroup>
<Import Project="$(DirectoryBuildTargetsPath)"
  Condition="'$(ImportDirectoryBuildTargets)' != 'false'"/>
<Import Project="$(_Vcpkg).targets" Condition="Exists('$(_Vcpkg).targets')"/>
<Import Project="$(ForceImportAfterCppTargets)"/>
</Project>)xml";

// What they set has no line in the user's files.
void forgetLines(XmlElement &element) {
  element.line = 0;
  for (XmlElement &child : element.children)
    forgetLines(child);
}

XmlElement standIn(StringRef text) {
  XmlElement root = llvm::cantFail(parseXml(text));
  forgetLines(root);
  return root;
}

} // namespace

const XmlElement *standInForCppFile(StringRef path) {
  static const std::pair<StringRef, XmlElement> files[] = {
      {"microsoft.cpp.default.props", standIn(firstDefaults)},
      {"microsoft.cpp.props", standIn(laterDefaults)},
      {"microsoft.cpp.targets", standIn(lastDefaults)},
      // The assemblers' defaults are among those above.
      {"buildcustomizations?m*asm.*", {}},
      {"microsoft.cpp.upgradefrom*", {}},
  };
  for (const auto &[pattern, root] : files)
    if (matchesWildcard(("*" + pattern).str(), path.lower()))
      return &root;
  return nullptr;
}

bool matterToLinks(StringRef type) {
  static const llvm::DenseSet<StringRef> types =
      wordsOf("clcompile masm marmasm resourcecompile custombuild object library resource link lib "
              "projectreference projectconfiguration");
  return types.contains(type);
}

} // namespace defsmith
