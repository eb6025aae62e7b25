# Shared by the scripts here: the Windows counterpart of common.sh.

$ErrorActionPreference = 'Stop'
$Root = Split-Path $PSScriptRoot

# PowerShell does not stop when a program fails.
function Invoke-Checked([string[]] $Command) {
  $program, [string[]] $arguments = $Command
  & $program @arguments
  if ($LASTEXITCODE -ne 0) { throw "$program exited with $LASTEXITCODE" }
}

function Find-VisualStudio {
  $vswhere = "${env:ProgramFiles(x86)}/Microsoft Visual Studio/Installer/vswhere.exe"
  $studio = if (Test-Path -LiteralPath $vswhere) {
    & $vswhere -latest -products '*' -property installationPath `
      -requires Microsoft.VisualStudio.Component.VC.Tools.x86.x64
  }
  if (-not $studio) { throw 'Install the C++ tools of Visual Studio 2022 or later, and run this again.' }
  $studio
}

# Does what an x64 developer prompt does, unless this is one. The default prompt is for x86.
function Use-VisualStudio {
  if ($env:VSCMD_ARG_TGT_ARCH -in 'x64', 'amd64') { return }
  & "$(Find-VisualStudio)/Common7/Tools/Launch-VsDevShell.ps1" -Arch amd64 -HostArch amd64 -SkipAutomaticLocation
}

# Creates the environment of environment.yml in .cache/conda, and puts it on PATH.
function Use-Conda {
  $prefix = Join-Path $Root '.cache/conda'
  $installed = Get-Content -LiteralPath "$prefix/environment.yml" -Raw -ErrorAction Ignore
  if ($installed -cne (Get-Content environment.yml -Raw)) {
    $client = Get-Command micromamba, mamba, conda -ErrorAction Ignore | Select-Object -First 1
    if (-not $client) { throw 'Put micromamba, mamba or conda on PATH, and run this again.' }
    if (Test-Path -LiteralPath $prefix) { Remove-Item -LiteralPath $prefix -Recurse -Force }
    Invoke-Checked @($client.Name, 'env', 'create', '--yes', '--prefix', $prefix, '--file', 'environment.yml')
    Copy-Item environment.yml $prefix
  }
  $env:CONDA_PREFIX = $prefix
  $env:PATH = (Join-Path $prefix 'Library/bin'), $env:PATH -join [IO.Path]::PathSeparator
}

# Installs what the build needs, builds $Target, and runs $Command in the repository's root.
function Invoke-AfterBuild([string] $Target, [string[]] $Command) {
  Push-Location -LiteralPath $Root
  try {
    Use-VisualStudio
    Use-Conda
    if (-not (Test-Path build/build.ninja)) { Invoke-Checked @('cmake', '--preset', 'windows') }
    Invoke-Checked @('cmake', '--build', 'build', '--target', $Target)
    Invoke-Checked $Command
  } finally {
    Pop-Location
  }
}
