# Takes fixtures/solution through the whole cure with Visual Studio's own tools, in each of its four
# configurations. Run it from a plain shell: defsmith must find those tools itself.
param([Parameter(Mandatory)] [string] $Installed)
. "$PSScriptRoot/common.ps1"
if ($env:VSCMD_VER) { throw 'This is a developer prompt. Run the script from a plain shell.' }
$defsmith = Join-Path $Installed 'bin/defsmith'
$targets = Join-Path $Installed 'share/defsmith/msbuild/defsmith.targets'
$msbuild = Join-Path (Find-VisualStudio) 'MSBuild/Current/Bin/MSBuild.exe'

function Invoke-Expecting([int] $Code, [string[]] $Command) {
  $program, [string[]] $arguments = $Command
  $output = & $program @arguments | Out-String
  if ($LASTEXITCODE -ne $Code) { throw "$Command exited with $LASTEXITCODE, not ${Code}:`n$output" }
  $output
}

foreach ($configuration in 'Debug', 'Release') {
  foreach ($platform in 'x86', 'x64') {
    foreach ($cure in 'apply', 'relink', 'generate') {
      Write-Host "$configuration|$platform, $cure"
      $work = Join-Path $Root "build/solution/$configuration $platform $cure"
      Remove-Item -Recurse -Force -ErrorAction Ignore -LiteralPath $work
      Copy-Item -Recurse -LiteralPath (Join-Path $Root 'fixtures/solution') $work
      Set-Content -LiteralPath "$work/Directory.Build.targets" "<Project><Import Project='$targets'/></Project>"
      $build = $msbuild, "$work/Shop.sln", '-nologo', '-nodeReuse:false',
        "-p:Configuration=$configuration", "-p:Platform=$platform"

      $log = Invoke-Expecting 1 $build
      if ($log -notmatch 'error add-export: .*shapes::area') { throw "The log has no diagnosis:`n$log" }
      if ($cure -eq 'generate') {
        $build += '-p:DefsmithGenerateExports=true'
      } else {
        Invoke-Expecting 0 @($defsmith, 'fix', $work, "--$cure") | Write-Host
      }
      Invoke-Expecting 0 $build | Out-Null
      $outputs = if ($platform -eq 'x86') { $configuration } else { "$platform/$configuration" }
      Invoke-Expecting 42 @("$work/$outputs/App.exe") | Out-Null
    }
  }
}
# The last program's 42 must not become the script's.
exit 0
