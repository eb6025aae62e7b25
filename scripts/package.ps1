# Builds the .zip in build/packages, unpacks it into $Folder, and runs it with only Windows on PATH.
param([Parameter(Mandatory)] [string] $Folder)
. "$PSScriptRoot/common.ps1"
Remove-Item -Recurse -Force -ErrorAction Ignore -LiteralPath (Join-Path $Root 'build/packages')
Invoke-AfterBuild defsmith @('cpack', '--config', 'build/CPackConfig.cmake', '-G', 'ZIP')

$Folder = (New-Item -ItemType Directory $Folder).FullName
Add-Type -AssemblyName System.IO.Compression.FileSystem
[IO.Compression.ZipFile]::ExtractToDirectory((Get-Item "$Root/build/packages/*.zip").FullName, "$Folder/unpacked")
Move-Item "$Folder/unpacked/*/*" $Folder
$defsmith = Join-Path $Folder 'bin/defsmith.exe'

# Windows' own folder has these only where some other program has installed them.
foreach ($dll in 'vcruntime140.dll', 'msvcp140.dll') {
  if (-not (Test-Path -LiteralPath "$Folder/bin/$dll")) { throw "The package lacks $dll." }
}

Set-Content -LiteralPath "$Folder/probe.h" '#include <stddef.h>', 'size_t probe(void);'
Set-Content -LiteralPath "$Folder/probe.cpp" '#include "probe.h"', 'size_t probe(void) { return 1; }'
Invoke-Checked @('cl', '/nologo', '/c', "/Fo$Folder/probe.obj", "$Folder/probe.cpp")

$env:PATH = "$env:SystemRoot\System32"
$list = Invoke-Checked @($defsmith, 'def', '--library', "$Folder/probe.obj", '--header', "$Folder/probe.h")
if (-not ($list -match '\?probe@@')) { throw "Clang did not read the header: $list" }
$audit = Invoke-Checked @($defsmith, 'audit', "$Folder/bin/msvcp140.dll", '--fail-on', 'never')
if (-not ($audit -match 'Visual Studio')) { throw "LIEF did not read the DLL: $audit" }
