# Installs what the build needs, builds, and runs the tests that suit Windows. Arguments go to ctest.
. "$PSScriptRoot/common.ps1"
$results = Join-Path $Root 'build/test-results.xml'
Invoke-AfterBuild all (@('ctest', '--preset', 'windows', '--output-junit', $results) + $args)

# ctest is content with windows.Toolchain alone. A GoogleTest case is named program.Suite.Case.
$cases = ([xml](Get-Content -LiteralPath $results -Raw)).testsuite.testcase |
  Where-Object { $_.status -eq 'run' -and $_.name -like '*.*.*' }
if (-not $cases) { throw 'No GoogleTest case ran.' }
