name: Test

on:
  push:
    branches: [main]
  pull_request:
  # release.yml publishes the packages that these jobs make.
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    name: Debian 12
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    steps:
      # Without Git, the checkout is a plain folder, and scripts/lint finds no files.
      - run: apt-get update && apt-get install --yes bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run
      - run: cpack --config build/CPackConfig.cmake
      - uses: actions/upload-artifact@v4
        with:
          name: packages-linux
          path: |
            build/packages/*.tar.gz
            build/packages/*.deb
          if-no-files-found: error

  windows:
    name: Windows, cl.exe and link.exe
    runs-on: windows-2022
    timeout-minutes: 90
    defaults:
      run:
        shell: pwsh
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/demo.ps1
      - run: scripts/test.ps1
      - run: scripts/package.ps1 "$env:RUNNER_TEMP/defsmith"
      - name: Cure a solution from a plain shell
        run: scripts/check-solution.ps1 "$env:RUNNER_TEMP/defsmith"
      - uses: actions/upload-artifact@v4
        with:
          name: packages-windows
          path: build/packages/*.zip
          if-no-files-found: error
